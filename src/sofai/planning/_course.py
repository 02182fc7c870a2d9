"""Keeps a caller on course who plans afresh after every step, and passes no earlier plan.

A solver that is not optimal can send a robot from here to there, and on the next call back again.
So no new plan is returned that costs more than what is left of the last one. The cost then falls
with every step that is taken.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from sofai._records import replace
from sofai.core import Budget, Choice, Decision, OutOfTime, Status
from sofai.pddl import Task
from sofai.pddl._internal import check_plan, is_temporal
from sofai.planning._result import KEPT
from sofai.planning._world import signed

_NOTE = Choice(2, "kept to the rest of the last plan, since no better one was found")
_GRACE_SECONDS = 0.001  # a short plan can be checked even after the limit


class Course:
    def __init__(self) -> None:
        self._steps: list[str] = []  # of the last plan

    def held(
        self,
        task: Task,
        decision: Decision[Any],
        budget: Budget,
        announce: Callable[[Decision[Any]], object],
    ) -> Decision[Any]:
        """The decision, with the last plan less its first step in its place if that is better."""
        if is_temporal(task) or decision.status not in (Status.SOLVED, Status.TIMEOUT):
            return decision
        rest = self._steps[1:]
        steps = list(decision.answer or ())
        if decision.status is Status.SOLVED:
            self._steps = steps
        cost = None if not rest or rest == steps else _cost_if_valid(task, rest, budget)
        new_cost = inf if decision.cost is None else decision.cost
        if cost is None or (cost, len(rest)) >= (new_cost, len(steps)):
            return decision
        self._steps = rest
        decision = replace(
            decision,
            status=Status.SOLVED,
            answer=rest,
            quality=1.0,
            cost=cost,
            solver=KEPT,
            system=1,
            trace=replace(decision.trace, events=(*decision.trace.events, _NOTE)),
            first_seconds=decision.first_seconds or decision.seconds,
        )
        announce(decision)
        return decision


def _cost_if_valid(task: Task, steps: list[str], budget: Budget) -> float | None:
    try:
        checked = check_plan(task, steps, budget.left + _GRACE_SECONDS)
    except OutOfTime:
        return None
    return signed(task, checked.plan.cost) if checked.valid else None
