"""Planning again with an earlier plan in hand. The repair itself is in csrc/repair.

For one solve, the earlier plan becomes a fast solver. The agent then decides as ever whether to
call the others, and whether to look for a cheaper plan.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, Any

from sofai.core import Agent, Budget, Context, GaveUp, OutOfTime, Policy, Proposal
from sofai.core._schedule import is_anytime, is_resumable, startup_seconds
from sofai.pddl import Task
from sofai.pddl._derive import derive, state_after
from sofai.pddl._internal import (
    Plan,
    check_plan,
    compiled,
    is_temporal,
    left_shifted,
    planning_form,
)
from sofai.pddl._text import plan_text, timed_parts
from sofai.planning._result import KEPT
from sofai.planning._world import Answer, PlanSolver, judge, signed

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike

# Nothing says that a plan made for an earlier world is near the best now. With this confidence,
# experience decides how often to look for a cheaper one.
_CONFIDENCE = 0.5
# Finishing a repair gets a wait too short to notice, since its steps may have led into a dead end.
_MOST_FINISHING_SECONDS = 0.1
# Each end of a timed plan that is tried takes a whole validation.
_MOST_TIMED_ENDS = 4
# Choosing among those leaves the rest of the time for the agent to return the best.
_CHOOSING_SHARE = 0.8


class Kept:
    """The solver `previous`: what is left of an earlier plan, which still reaches the goal."""

    name = KEPT

    def __init__(self, remainder: Plan) -> None:
        self._remainder = remainder

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return Proposal(self._remainder, _CONFIDENCE, "the earlier plan still holds")


class Repair:
    """The solver `repair`. What it cannot make whole is still a start for the slow solvers."""

    name = "repair"

    def __init__(self, plan: str, agent: Agent[Task, Any]) -> None:
        self._plan = plan
        self._agent = agent

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        budget = context.budget
        task = planning_form(task, budget.left)
        plan, bridges = compiled(task).repaired(self._plan, budget.left)
        note = f"bridged {bridges} {'gap' if bridges == 1 else 'gaps'} in the earlier plan"
        if check_plan(task, plan, budget.left).valid:
            return Proposal(plan, _CONFIDENCE, note)
        if not plan:
            raise GaveUp("nothing of the earlier plan is of use")
        try:
            rest = self._rest_after(task, plan, budget.portion(_MOST_FINISHING_SECONDS))
            whole = plan.followed_by(rest, budget.left)
        except (GaveUp, OutOfTime):
            return Proposal(plan, _CONFIDENCE, f"{note}, but could not finish it")
        return Proposal(whole, _CONFIDENCE, f"{note}, and added {len(rest)} steps at its end")

    def _rest_after(self, task: Task, plan: Plan, budget: Budget) -> Plan:
        """Steps from the end of `plan` to the goal, from the solvers that can be this quick."""
        later = derive(task, state=state_after(task, plan, budget.left), seconds=budget.left)
        finisher: Agent[Task, Any] = Agent(
            judge,
            s1=[s for s in self._agent.s1 if is_resumable(s) and startup_seconds(s) == 0],
            s2=[s for s in self._agent.s2 if is_anytime(s) and startup_seconds(s) == 0],
            policy=Policy(improve="off"),
        )
        steps = finisher.solve(later, budget).answer
        if steps is None:
            raise GaveUp("no steps lead on to the goal")
        return check_plan(later, steps, budget.left).plan


def solvers_of_previous(
    previous: "PlanLike", task: Task, agent: Agent[Task, Any], budget: Budget
) -> tuple[Sequence[PlanSolver], tuple[str, ...]]:
    """The solver that keeps or repairs the caller's earlier plan, and warnings for the result."""
    text = plan_text(previous)
    try:
        sequential = planning_form(task, budget.left)
        remainder, unreadable = compiled(sequential).remainder_of(text, budget.left)
    except OutOfTime:
        return (), ()
    if is_temporal(task):
        choosing = budget.portion(_CHOOSING_SHARE * budget.left)
        remainder = _best_timed_remainder(task, text, remainder, choosing)
    warnings: tuple[str, ...] = ()
    if unreadable is not None:
        warnings = (f"the previous plan has {unreadable!r:.80}, which is no step of this domain",)
    return [Repair(text, agent) if remainder is None else Kept(remainder)], warnings


def solvers_of_rest(rest: list[str], task: Task, budget: Budget) -> Sequence[PlanSolver]:
    """The solver that keeps the rest of the planner's own last plan, if that holds.

    It is for a caller who plans afresh after every step. A solver that is not optimal could send a
    robot from here to there, and on the next call back again. If no new plan is returned unless it
    is cheaper than this rest, then every step that is taken brings the goal nearer.
    """
    try:
        checked = check_plan(task, rest, budget.left)
    except OutOfTime:
        return ()
    return [Kept(checked.plan)] if checked.valid else ()


def _best_timed_remainder(
    task: Task, previous: str, sequence: Plan | None, budget: Budget
) -> Plan | None:
    """The cheapest timed plan that is left of `previous`, and of those the shortest.

    `sequence` is its remainder in the planning form. Scheduling that chooses the durations anew,
    which can be better or much worse than the plan's own.
    """
    valid = []
    with suppress(OutOfTime):
        for candidate in _timed_candidates(task, previous, sequence, budget):
            checked = check_plan(task, candidate, budget.left)
            if checked.valid:
                valid.append(checked.plan)
                shifted = left_shifted(task, checked.plan, budget.left)
                if shifted.valid:
                    valid.append(shifted.plan)

    def cost_and_length(plan: Plan) -> tuple[float, int]:
        cost = signed(task, plan.cost)
        return inf if cost is None else cost, len(plan)

    return min(valid, key=cost_and_length, default=None)


def _timed_candidates(
    task: Task, previous: str, sequence: Plan | None, budget: Budget
) -> Iterator["Plan | PlanLike"]:
    """The whole plan, the sequence, and the likeliest ends of the plan with their own times."""
    yield previous
    lines = _timed_lines(previous)
    if sequence is not None:
        yield sequence
        if 0 < len(sequence) < len(lines):
            yield lines[-len(sequence) :]
    # The steps before the first one that applies have been taken, and perhaps a few more.
    firsts = (
        first
        for first in range(1, len(lines))
        if check_plan(task, [lines[first]], budget.left).failed_step is None
    )
    for first in islice(firsts, _MOST_TIMED_ENDS):
        yield lines[first:]


def _timed_lines(plan: str) -> list[str]:
    """The lines that have a start, in the order of those."""
    timed = []
    for line in plan.splitlines():
        with suppress(ValueError):
            timed.append((float(timed_parts(line)[0]), line))
    return [line for _, line in sorted(timed, key=lambda each: each[0])]
