"""Finds the robots and machines of a timed plan, by what its steps do and never by names.

A *role* is a parameter of an action, and roles that share objects form a *family*. A family can
give lanes to an action if the steps of that action never overlap on one of its objects. Of such
families, those that behave like machines go first, and then those that cover the most steps.
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from sofai.planning._gantt.steps import ROUNDING, Kind, Step
from sofai.planning._gantt.waits import Window


class Lane(NamedTuple):
    name: str
    rows: list[list[Step]]  # more than one where its steps overlap


Role = tuple[str, int]  # an action, and the position of a parameter
# The name of a lane for each of some steps.
Assignment = dict[Step, str]


def lanes_of(steps: list[Step], windows: list[Window]) -> list[Lane]:
    """`steps` are in the order of their starts. Those that have no machine go by their action."""
    # Neither an instant nor an envelope shows that an object is busy.
    left = [step for step in steps if step.duration > 0 and not step.is_envelope]
    families = _families(steps)
    judge = _Judge(steps, families)
    assigned: Assignment = {}
    names: list[str] = []
    while True:
        candidates = [_by_objects(family, left) for family in families] + _by_locks(left)
        candidates = [candidate for candidate in candidates if judge.is_worth_lanes(candidate)]
        if not candidates:
            break
        best = max(candidates, key=judge.merit)
        assigned |= best
        names += sorted(set(best.values()) - set(names), key=_natural_order)
        left = [step for step in left if step not in best]

    members: dict[str, list[Step]] = {name: [] for name in names}
    for step in steps:
        mentioned = (argument for argument in step.arguments if argument in names)
        members.setdefault(assigned.get(step) or next(mentioned, step.action), []).append(step)
    # Steps that have no machine are spread out, so that their windows do not overlap either.
    return [
        Lane(name, _rows(own, [] if name in names else windows)) for name, own in members.items()
    ]


def _families(steps: list[Step]) -> list[set[Role]]:
    roles_by_object: dict[str, set[Role]] = defaultdict(set)
    for step in steps:
        for position, argument in enumerate(step.arguments):
            roles_by_object[argument].add((step.action, position))
    families: list[set[Role]] = []
    for roles in roles_by_object.values():
        joined = roles.union(*(family for family in families if family & roles))
        families = [family for family in families if not family & roles] + [joined]
    return sorted(families, key=min)


def _is_of_places(family: set[Role]) -> bool:
    """A step with two objects of one family goes from one to the other."""
    return len({action for action, _ in family}) < len(family)


def _by_objects(family: set[Role], steps: list[Step]) -> Assignment:
    positions: dict[str, list[int]] = defaultdict(list)
    for action, position in sorted(family):
        positions[action].append(position)
    assignment: Assignment = {}
    for action, (position, *others) in positions.items():
        if others:
            continue
        own = {step: step.arguments[position] for step in steps if step.action == action}
        if not _has_overlap(own):
            assignment |= own
    return assignment


def _by_locks(steps: list[Step]) -> list[Assignment]:
    """A machine of which there is only one may be no object, but just a lock."""
    holders: dict[int, list[Step]] = defaultdict(list)
    for step in steps:
        for lock in sorted(step.locks):
            holders[lock].append(step)
    assignments = []
    for lock, own in holders.items():
        if _shared_arguments(own):
            continue
        users = [step for step in steps if lock in step.items(Kind.READ)]
        name = ", ".join(dict.fromkeys(step.action for step in users))
        assignments.append(dict.fromkeys(users, name))
    return assignments


class _Judge:
    """Tells machines, which are taken and given back, from jobs, which move on for good."""

    def __init__(self, steps: list[Step], families: list[set[Role]]) -> None:
        of_places = {role for family in families if _is_of_places(family) for role in family}
        self._places = {
            argument
            for step in steps
            for position, argument in enumerate(step.arguments)
            if (step.action, position) in of_places
        }
        self._holders: dict[int, list[Step]] = defaultdict(list)
        self._last_adder: dict[int, Step] = {}
        for step in steps:
            for lock in step.locks:
                self._holders[lock].append(step)
            self._last_adder |= dict.fromkeys(step.items(Kind.ADD), step)

    def is_worth_lanes(self, assignment: Assignment) -> bool:
        has_fewer_lanes_than_steps = len(set(assignment.values())) < len(assignment)
        return has_fewer_lanes_than_steps or self._has_locks(assignment)

    def merit(self, assignment: Assignment) -> tuple[bool, int, bool, int]:
        names = set(assignment.values())
        moving_on = sum(self._moves_on(step, assignment) for step in assignment)
        is_job = 2 * moving_on > len(assignment)
        is_machine = self._has_locks(assignment) and not is_job and not names & self._places
        return is_machine, len(assignment), not is_job, -len(names)

    def _has_locks(self, assignment: Assignment) -> bool:
        """Whether, in some action, each step holds a lock that only its own lane uses."""
        verdicts: dict[str, bool] = {}
        for step, name in assignment.items():
            has_lock = any(
                all(assignment.get(holder, name) == name for holder in self._holders[lock])
                for lock in step.locks
            )
            verdicts[step.action] = verdicts.get(step.action, True) and has_lock
        return any(verdicts.values())

    def _moves_on(self, step: Step, assignment: Assignment) -> bool:
        """Whether it uses up for good what an earlier step with its object has provided."""
        adders = (self._last_adder.get(item) for item in step.items(Kind.DELETE))
        return any(
            adder is not None and adder.start < step.start and assignment[step] in adder.arguments
            for adder in adders
        )


def _shared_arguments(steps: list[Step]) -> set[str]:
    return set(steps[0].arguments).intersection(*(step.arguments for step in steps))


def _has_overlap(assignment: Assignment) -> bool:
    free_from: dict[str, float] = {}
    for step, name in assignment.items():
        if step.start < free_from.get(name, 0) - ROUNDING:
            return True
        free_from[name] = step.end
    return False


def _rows(steps: list[Step], windows: list[Window]) -> list[list[Step]]:
    """Each step goes into the first row that is free for it and for its own windows."""
    times = {step: [step.start, step.end] for step in steps}
    readers = Counter(window.name for window in windows)
    for window in windows:
        if window.step in times and readers[window.name] == 1:
            times[window.step] += [time for time in (window.opens, window.closes) if time]
    rows: list[list[Step]] = []
    for step in sorted(steps, key=lambda step: min(times[step])):
        first = min(times[step]) + ROUNDING
        free = next((row for row in rows if max(times[row[-1]]) <= first), None)
        if free is None:
            rows.append([step])
        else:
            free.append(step)
    return rows


def _natural_order(name: str) -> list[tuple[int, str]]:
    """It puts r2 ahead of r10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", name)]
