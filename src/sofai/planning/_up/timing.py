"""The rules of time that a plan must keep, besides its conditions."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise

from sofai.planning._up.execution import Execution, Happening, InvalidPlan, Step, Timetable
from sofai.planning._up.state import Atom, shown

READ, INCREASE, ASSIGN = "read", "increase", "assign"


def timing_fault(execution: Execution | Timetable) -> InvalidPlan | None:
    """A breach of the problem's `epsilon` or `self_overlapping`, or a clash at one time."""
    if not execution.is_timed:
        return None
    return _interference(execution) or _self_overlap(execution) or _crowding(execution)


def uses_of(happening: Happening) -> Iterator[tuple[Atom, str]]:
    """Each atom that a happening uses, and how. Only two reads, or two increases, commute."""
    for atom in sorted(happening.reads | happening.changes):
        if atom not in happening.changes:
            yield atom, READ
        elif atom in happening.assignments or atom in happening.reads:
            yield atom, ASSIGN
        else:
            yield atom, INCREASE


def successive_copies(execution: Execution | Timetable) -> Iterator[tuple[Step, Step]]:
    """Each step that must end before the next one with its action and arguments starts."""
    if execution.problem.self_overlapping:
        return
    lasting = (step for step in execution.steps if step.duration)
    in_order = sorted(lasting, key=lambda step: (step.key, step.start.time))
    for earlier, later in pairwise(in_order):
        if earlier.key == later.key:
            yield earlier, later


def overlapping_copies(execution: Execution | Timetable) -> list[Step]:
    """The steps that start during a copy of themselves, where the problem forbids that."""
    pairs = successive_copies(execution)
    return [later for earlier, later in pairs if later.start.time < earlier.end.time]


def _interference(execution: Execution | Timetable) -> InvalidPlan | None:
    for time, simultaneous in groupby(execution.happenings, key=lambda each: each.time):
        first_uses: dict[Atom, tuple[Happening, str]] = {}
        for happening in simultaneous:
            for atom, use in uses_of(happening):
                first, first_use = first_uses.setdefault(atom, (happening, use))
                if first is not happening and (use != first_use or use == ASSIGN):
                    culprit, other = (happening, first) if happening.step else (first, happening)
                    return culprit.fault(f"clashes with {other} over {shown(atom)} at time {time}")
    return None


def _self_overlap(execution: Execution | Timetable) -> InvalidPlan | None:
    copies = overlapping_copies(execution)
    if not copies:
        return None
    start = copies[0].start
    return start.fault(
        f"starts at time {start.time} during a copy of itself, but self_overlapping is False"
    )


def _crowding(execution: Execution | Timetable) -> InvalidPlan | None:
    """As in `TimeTriggeredPlan.extract_epsilon`, time 0 counts, and equal times are one event."""
    epsilon = execution.problem.epsilon
    origin = Happening(Fraction(0), None)
    for earlier, later in pairwise([origin, *execution.happenings]):
        if epsilon is not None and 0 < later.time - earlier.time < epsilon:
            return (later if later.step else earlier).fault(
                f"leaves less than the epsilon of {epsilon} between the times {earlier.time} and "
                f"{later.time}"
            )
    return None
