"""The expected value of a turn: its chance of an answer, less what its time and money cost.

All values are in answers, so 1 is a sure answer at no cost.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from math import inf, log2
from typing import NamedTuple, TypeVar

from sofai.core.self_model import CHANCE_PER_DOUBLING, Span

T = TypeVar("T")

# Among many solvers, a turn counts as longer by this share of the time, or ever shorter ones win.
_OVERHEAD = 0.03


class Plan(NamedTuple):
    """A turn of `length` seconds, and its `value` with that of the turn after it."""

    length: float
    value: float
    score: float


class Outlook:
    """What one solver is expected to bring, for each length of turn up to `left` seconds.

    It has already run for `tried` seconds in vain, which a solver that `resumes` need not repeat.
    A second costs `price`, and a call costs `fee`. `stalled` has the times for which other solvers
    have run in vain, in ascending order. They show that this problem is harder than its like, so
    the chance within a time is divided by one more than the number that have failed in as much.
    """

    __slots__ = ("_fee", "_steps", "_turns", "chance", "value")

    def __init__(
        self,
        spans: Sequence[Span],
        left: float,
        price: float,
        fee: float = 0.0,
        *,
        tried: float = 0.0,
        resumes: bool = False,
        stalled: Sequence[float] = (),
    ) -> None:
        # For each span: when it starts and ends, the value and the expected time of a turn until
        # then, and the chances that the solver has failed within it and that it is still running.
        turns: list[tuple[float, float, float, float, float, float]] = []
        saved = tried if resumes else 0.0
        horizon = left + saved
        running, chance, seconds, now, best = 1.0, 0.0, 0.0, saved, 0.0
        for start, end, success, failure in _with_tail(spans, tried, horizon):
            if start < tried or end > horizon:
                whole = end - start
                start, end = max(start, tried), min(end, horizon)
                if end <= start:
                    continue
                success *= (end - start) / whole
                failure *= (end - start) / whole
            if stalled:
                success /= 1 + len(stalled) - bisect_right(stalled, (start + end) / 2)
            ending = running * (success + failure)
            seconds += running * (end - now) - ending * (end - start) / 2
            chance += running * success
            value = chance - price * seconds - fee
            failed = running * failure
            running -= ending
            now = end
            turns.append((start - saved, end - saved, value, seconds, failed, running))
            if value > best:
                best = value
        self._turns = turns
        self._fee = fee
        self._steps: tuple[list[float], list[float]] | None = None
        self.chance = chance
        self.value = best  # of its best turn, if no other solver is left

    @property
    def rate(self) -> float:
        """The most chance a second that any turn gives (Gittins, 1979). Time must have no price."""
        rates = (value / seconds for _, _, value, seconds, _, _ in self._turns if seconds > 0)
        return max(rates, default=0.0)

    def within(self, seconds: float) -> float:
        """The value of its best turn, if it is the last solver and has only this long."""
        times, values = self._steps or self._best_by_time()
        place = bisect_right(times, seconds)
        if place == len(times):
            return values[-1]
        start, low = times[place - 1], values[place - 1]
        return low + (values[place] - low) * (seconds - start) / (times[place] - start)

    def plan(self, fallback: "Outlook | None", left: float, rival: float | None = None) -> Plan:
        """Its best turn, where `fallback` gets the time after it.

        Among many solvers, the time that a turn leaves is of use to more than the fallback. Then
        the score is what a turn adds to the `rival` value for its time (Streeter and Golovin,
        2008). Otherwise it is the value.
        """
        best = (left, 0.0, -inf)
        after_failures = 0.0
        overhead = _OVERHEAD * min(left, self._turns[-1][1]) if self._turns else 0.0
        for _, length, value, seconds, failed, running in self._turns:
            if fallback is not None:
                rest = fallback.within(left - length) if left > length else 0.0
                after_failures += failed * rest
                value += after_failures + running * rest
            score = value if rival is None else (value - rival) / (seconds + overhead)
            if score >= best[2]:
                best = (length, value, score)
        return Plan(*best)

    def _best_by_time(self) -> tuple[list[float], list[float]]:
        """The corners of a line that gives the best value within each time."""
        times, values = [0.0], [0.0]
        before = -self._fee
        for start, end, value, *_ in self._turns:
            if value > (best := values[-1]):
                times += [start + (end - start) * (best - before) / (value - before), end]
                values += [best, value]
            before = value
        self._steps = times, values
        return self._steps


def best_plan(outlooks: Mapping[T, Outlook], first: Sequence[T], left: float) -> tuple[T, Plan]:
    """The best turn of those that may go `first`, each with the best other solver after it."""
    ranked = sorted(outlooks.values(), key=lambda outlook: -outlook.value)
    leader, runner_up = ranked[0], ranked[1] if len(ranked) > 1 else None
    rival = leader.value if len(ranked) > 2 else None
    plans = {
        key: outlooks[key].plan(runner_up if outlooks[key] is leader else leader, left, rival)
        for key in first
    }
    best = max(plans, key=lambda key: plans[key].score)
    plan = plans[best]
    if rival is not None and left < 2 * plan.length:  # the rest is worth more to this solver
        plan = plan._replace(length=left)
    return best, plan


def _with_tail(spans: Sequence[Span], tried: float, horizon: float) -> Sequence[Span]:
    reach = spans[-1][1] if spans else tried
    return spans if reach >= horizon else [*spans, *_tail(reach, tried, horizon)]


def _tail(reach: float, tried: float, horizon: float) -> Iterator[Span]:
    """Beyond all experience, the prior holds. Ever longer spans keep a far horizon cheap."""
    start, doublings = max(reach, tried), 1
    while 0 < start < horizon and doublings <= 32:
        end = min(start * 2.0**doublings, max(horizon, 2 * start))
        yield start, end, 1 - (1 - CHANCE_PER_DOUBLING) ** log2(end / start), 0.0
        start, doublings = end, 2 * doublings
