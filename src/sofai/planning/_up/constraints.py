"""Trajectory constraints and timed goals, judged on the states that a plan passes through."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from math import inf
from typing import Any

from unified_planning.model import FNode, Problem

from sofai.planning._up.state import Binding, ExactState

_Watched = tuple[FNode, Binding, list[bool]]  # a condition, with its truth in each state


class Trajectory:
    """It keeps the truth of each condition that matters in each state, and not the states."""

    def __init__(self, problem: Problem, state: ExactState) -> None:
        self._problem = problem
        self._state = state
        self._times: list[Fraction | float] = []  # at which the states come about
        self._constraints: list[tuple[FNode, list[_Watched]]] = [
            (modality, [(condition, binding, []) for condition in modality.args])
            for constraint in problem.trajectory_constraints
            for modality, binding in self._instances(constraint, {})
        ]
        self._timed_goals: dict[FNode, list[bool]] = {
            goal: [] for _, goal in (*timed_goals(problem), *_rewarded_timed_goals(problem))
        }
        self.observe(-inf)

    def observe(self, time: Fraction | float) -> None:
        """Note the state, which has just come about."""
        self._times.append(time)
        for _, conditions in self._constraints:
            for condition, binding, truths in conditions:
                truths.append(bool(self._state.value(condition, binding, set())))
        for goal, truths in self._timed_goals.items():
            truths.append(bool(self._state.value(goal, {}, set())))

    def violation(self) -> str | None:
        """The first constraint or timed goal that the states so far do not meet, in words."""
        for modality, conditions in self._constraints:
            if not _meets(modality, *(truths for _, _, truths in conditions)):
                return f"the constraint {modality} is violated"
        for interval, goal in timed_goals(self._problem):
            if not self.holds_during(interval, goal):
                return f"the goal {goal} does not hold during {interval}"
        return None

    def holds_during(self, interval: Any, goal: FNode) -> bool:
        """Like a condition, a goal at some time is read before the effects of that time."""
        truths = self._timed_goals[goal]
        if interval.lower.is_from_end():
            return truths[-1]
        start, end = bounds(interval)
        spans = zip(self._times, [*self._times[1:], inf], truths, strict=True)
        return all(
            truth
            for first, last, truth in spans
            if first < end and (last > start if interval.is_left_open() else last >= start)
        )

    def _instances(self, constraint: FNode, binding: Binding) -> Iterator[tuple[FNode, Binding]]:
        if constraint.is_and():
            for part in constraint.args:
                yield from self._instances(part, binding)
        elif constraint.is_forall():
            for inner in self._state.bindings(constraint.variables(), binding):
                yield from self._instances(constraint.arg(0), inner)
        else:
            yield constraint, binding


def timed_goals(problem: Problem) -> list[tuple[Any, FNode]]:
    """Each with its interval."""
    return [(interval, goal) for interval, goals in problem.timed_goals.items() for goal in goals]


def has_timed_goals(problem: Problem) -> bool:
    return bool(problem.timed_goals or _rewarded_timed_goals(problem))


def bounds(interval: Any) -> tuple[Fraction, Fraction | float]:
    """Those of an interval that does not begin at the end of the plan."""
    end = inf if interval.upper.is_from_end() else Fraction(interval.upper.delay)
    return Fraction(interval.lower.delay), end


def _rewarded_timed_goals(problem: Problem) -> list[tuple[Any, FNode]]:
    metrics = [each for each in problem.quality_metrics if each.is_temporal_oversubscription()]
    return [timed_goal for metric in metrics for timed_goal in metric.goals]


def _meets(modality: FNode, *truths: list[bool]) -> bool:
    if modality.is_bool_constant():  # unified-planning simplifies a constraint as it is added
        return bool(modality.is_true())
    first, second = truths[0], truths[-1]
    if modality.is_always():
        return all(first)
    if modality.is_sometime():
        return any(first)
    if modality.is_at_most_once():
        return sum(truth for truth, _ in groupby(first)) <= 1
    if not any(first):
        return True
    if modality.is_sometime_before():
        return any(second[: first.index(True)])
    return any(second[len(first) - 1 - first[::-1].index(True) :])
