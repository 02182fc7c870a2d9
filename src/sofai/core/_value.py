"""The turn with the highest expected value. That of each turn comes from csrc/agent/outlook.h."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple, TypeVar

from sofai._native import Outlook
from sofai.core.self_model import CHANCE_PER_DOUBLING, Span

T = TypeVar("T")


class Plan(NamedTuple):
    """A turn of `length` seconds, and its `value` with that of the turn after it."""

    length: float
    value: float
    score: float


def best_plan(
    outlooks: Mapping[T, Outlook],
    first: Sequence[T],
    left: float,
    leaves_money_for: Callable[[T, T], bool],
) -> tuple[T, Plan]:
    """The best turn of those that may go `first`, each with the best other solver after it."""
    ranked = sorted(outlooks, key=lambda key: -outlooks[key].value)
    rival = outlooks[ranked[0]].value if len(ranked) > 2 else None

    def fallback_of(key: T) -> Outlook | None:
        for other in ranked:
            if other is not key and leaves_money_for(key, other):
                return outlooks[other]
        return None

    plans = {key: outlooks[key].plan(fallback_of(key), left, rival) for key in first}
    best = max(plans, key=lambda key: plans[key][-1])  # by its score
    plan = Plan(*plans[best])
    if rival is not None and left < 2 * plan.length:  # the rest is worth more to this solver
        plan = plan._replace(length=left)
    return best, plan


def with_tail(spans: Sequence[Span], tried: float, horizon: float) -> Sequence[Span]:
    """The spans, carried on to the `horizon`, of a solver that has run for `tried` in vain."""
    reach = spans[-1][1] if spans else tried
    return spans if reach >= horizon else [*spans, *_tail(reach, tried, horizon)]


def _tail(reach: float, tried: float, horizon: float) -> Iterator[Span]:
    """Beyond all experience, the prior holds. Ever longer spans keep a far horizon cheap."""
    start, doublings = max(reach, tried), 1
    while 0 < start < horizon and doublings <= 32:
        end = min(start * 2.0**doublings, max(horizon, 2 * start))
        yield start, end, 1 - (1 - CHANCE_PER_DOUBLING) ** log2(end / start), 0.0
        start, doublings = end, 2 * doublings
