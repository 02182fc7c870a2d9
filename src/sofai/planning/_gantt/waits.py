"""What the steps of a timed plan wait for: the windows of timed literals, and each other."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from sofai.planning._gantt.steps import ROUNDING, Access, Kind, Step, TimedItem

# Waits that differ by less than this share of the makespan are equally tight.
_NEGLIGIBLE_SHARE = 0.001


class Window(NamedTuple):
    """The span in which timed literals leave an item as it is when a step reads it."""

    step: Step
    name: str
    time: float  # of the reading
    opens: float | None
    closes: float | None
    is_needed: bool  # or else the step only turns out differently, as after a due date


def windows_of(steps: list[Step], timed_items: dict[int, TimedItem]) -> list[Window]:
    windows = []
    for step in steps:
        for access in sorted(step.accesses):
            if access.item not in timed_items or access.kind not in (Kind.READ, Kind.HOLD):
                continue
            name, times = timed_items[access.item]
            time = step.time_of(access)
            last_time = step.end - ROUNDING if access.kind is Kind.HOLD else time
            earlier = times[: bisect_right(times, time + ROUNDING)]
            later = times[bisect_right(times, max(last_time, time + ROUNDING)) :]
            opens = earlier[-1] if earlier else None
            closes = later[0] if later else None
            windows.append(Window(step, name, time, opens, closes, access.item in step.needs))
    return windows


def critical_path(steps: list[Step], windows: list[Window]) -> list[Step]:
    """The step that ends last, preceded by the one that holds it up most, and so on.

    The path begins with a step that waits rather for a window, or for the start of the plan.
    """
    users: dict[int, list[tuple[Step, Access]]] = defaultdict(list)
    for step in steps:
        for access in step.accesses:
            users[access.item].append((step, access))
    own_slack = {step: step.start for step in steps}
    for window in windows:
        if window.opens is not None:
            own_slack[window.step] = min(own_slack[window.step], window.time - window.opens)

    path: dict[Step, None] = {}
    step = max(steps, key=lambda step: step.end)
    tolerance = _NEGLIGIBLE_SHARE * step.end
    while True:
        path[step] = None
        waits = [(slack, other) for slack, other in _waits(step, users) if other not in path]
        least = min((slack for slack, _ in waits), default=inf)
        if least >= own_slack[step]:
            return list(reversed(path))
        # Steps that start together are kept apart a little. The real wait is for an end.
        tight = [(slack, other) for slack, other in waits if slack <= least + tolerance]
        ended = [(slack, other) for slack, other in tight if other.end <= step.start + ROUNDING]
        _, step = min(ended or tight, key=lambda wait: (wait[0], wait[1].start))


def _waits(step: Step, users: dict[int, list[tuple[Step, Access]]]) -> Iterator[tuple[float, Step]]:
    """The steps that it must follow, each with the time by which it could move up to that one."""
    for access in sorted(step.accesses):
        for other, earlier in users[access.item]:
            if not _interfere(access.kind, earlier.kind):
                continue
            released = other.end if earlier.kind is Kind.HOLD else other.time_of(earlier)
            slack = step.time_of(access) - released
            if slack > -ROUNDING:
                yield slack, other


def _interfere(one: Kind, other: Kind) -> bool:
    return one is not other and max(one, other) >= Kind.ADD
