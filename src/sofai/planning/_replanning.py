"""Planning again with an earlier plan in hand. The repair itself is in csrc/repair.

For one solve, the earlier plan is the first of the fast solvers. The agent then decides as ever
whether to call the others, and whether to look for a cheaper plan.
"""

from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING, Any

from sofai.core import (
    Agent,
    Attempt,
    Budget,
    Choice,
    Context,
    Decision,
    GaveUp,
    Outcome,
    OutOfTime,
    Policy,
    Proposal,
    Status,
    Trace,
)
from sofai.pddl import Task
from sofai.pddl._derive import derive, state_after
from sofai.pddl._internal import Plan, check_plan, compiled, is_temporal, planning_form
from sofai.pddl._text import plan_text
from sofai.planning._result import KEPT
from sofai.planning._world import Answer, PlanSolver, judge, signed

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike

# Nothing says that a plan made for an earlier world is near the best now. With this confidence,
# experience decides how often to look for a cheaper one.
_CONFIDENCE = 0.5
# These start at no cost, so they can be asked to finish a repair. That gets a wait too short to
# notice, since the repaired steps may have led into a dead end.
_FINISHERS = ("plansformer", "search")
_MOST_FINISHING_SECONDS = 0.1

_HOLDS = "the earlier plan still holds"
_NO_IMPROVEMENT = Choice(1, "kept the earlier plan, since no cheaper one is wanted")


class Kept:
    """The solver `previous`: what is left of the earlier plan, which still reaches the goal."""

    name = KEPT

    def __init__(self, remainder: Plan) -> None:
        self._remainder = remainder

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return Proposal(self._remainder, _CONFIDENCE, _HOLDS)


class Repair:
    """The solver `repair`. What it cannot make whole is still a start for the slow solvers."""

    name = "repair"

    def __init__(self, plan: str, agent: Agent[Task, Any]) -> None:
        self._plan = plan
        self._agent = agent

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        task = planning_form(task)
        budget = context.budget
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
        later = derive(task, state=state_after(task, plan, budget.left), seconds=budget.left)
        finisher: Agent[Task, Any] = Agent(
            judge,
            s1=_finishers(self._agent.s1),
            s2=_finishers(self._agent.s2),
            policy=Policy(improve="off"),
        )
        steps = finisher.solve(later, budget).answer
        if steps is None:
            raise GaveUp("no steps lead on to the goal")
        return check_plan(later, steps, budget.left).plan


class Settled:
    """Stands in for the agent when the earlier plan holds and no cheaper one is wanted.

    Nothing is left to decide then, and deliberating would take longer than the check did.
    """

    def __init__(self, remainder: Plan) -> None:
        self._remainder = remainder

    def solve(
        self,
        task: Task,
        budget: Budget,
        *,
        on_answer: Callable[[Decision[Any]], object] | None,
        progress: object,
    ) -> Decision[Any]:
        steps = self._remainder.steps()
        cost = signed(task, self._remainder.cost)
        attempt = Attempt(KEPT, 1, Outcome.PROPOSED, 0.0, steps, _CONFIDENCE, 1.0, _HOLDS, cost)
        trace = Trace((attempt, _NO_IMPROVEMENT))
        decision = Decision(Status.SOLVED, steps, 1.0, KEPT, 1, 0.0, trace, cost, first_seconds=0.0)
        if on_answer is not None:
            on_answer(decision)
        return decision


def starting_from(
    agent: Agent[Task, Any], task: Task, previous: "PlanLike", budget: Budget
) -> tuple[Agent[Task, Any] | Settled, tuple[str, ...]]:
    """The agent for one solve, which shares all that `agent` knows, and warnings for the result."""
    text = plan_text(previous)
    try:
        remainder, unreadable = compiled(planning_form(task)).remainder_of(text, budget.left)
        if is_temporal(task):
            remainder = _timed(task, remainder, text, budget)
    except OutOfTime:
        return agent, ()
    warnings: tuple[str, ...] = ()
    if unreadable is not None:
        warnings = (f"the previous plan has {unreadable!r:.80}, which is no step of this domain",)
    if remainder is not None and agent.policy.improve == "off":
        return Settled(remainder), warnings
    replanner = copy(agent)
    replanner.s1 = (Repair(text, agent) if remainder is None else Kept(remainder), *agent.s1)
    return replanner, warnings


def _timed(task: Task, remainder: Plan | None, previous: str, budget: Budget) -> Plan | None:
    """The remainder scheduled from time 0, or else the earlier plan as it is, if either holds."""
    for candidate in (remainder, previous):
        if candidate is not None and (checked := check_plan(task, candidate, budget.left)).valid:
            return checked.plan
    return None


def _finishers(solvers: tuple[PlanSolver, ...]) -> list[PlanSolver]:
    return [solver for solver in solvers if solver.name in _FINISHERS]
