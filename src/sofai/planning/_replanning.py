"""Planning again with an earlier plan in hand. The repair itself is in csrc/repair, and that of a
timed plan in csrc/execution and csrc/dispatch.

For one solve, the earlier plan becomes a fast solver. The agent then decides as ever whether to
call the others, and whether to look for a cheaper plan.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from sofai.core import Agent, Budget, Context, GaveUp, OutOfTime, Policy, Proposal
from sofai.core._candidate import is_anytime, is_resumable, startup_seconds
from sofai.pddl import Task
from sofai.pddl._derive import derive, state_after
from sofai.pddl._internal import (
    Plan,
    Remains,
    begun_steps,
    check_plan,
    compiled,
    is_temporal,
    is_under_way,
    planning_form,
    remains_of,
)
from sofai.pddl._text import plan_text, timed_parts
from sofai.planning._result import KEPT
from sofai.planning._world import Answer, PlanSolver, cost_of, is_worth_more, judge

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike

# Nothing says that a plan made for an earlier world is near the best now. With this confidence,
# experience decides how often to look for a cheaper one.
_CONFIDENCE = 0.5
# Once a plan is under way, people count on its steps, so a repair is returned at once.
_CONFIDENCE_UNDER_WAY = 1.0
# If a timed plan has come to take this share longer, its last orders may go to others.
_TOLERATED_GROWTH = 0.25
# A window that stays open for less than this share of the plan's time can save little.
_LONG_WINDOW = 0.1
# Finishing a repair gets a wait too short to notice, since its steps may have led into a dead end.
_MOST_FINISHING_SECONDS = 0.1
# Each end of a timed plan that is tried takes a whole validation.
_MOST_TIMED_ENDS = 4
# Choosing among those leaves the rest of the time for the agent to return the best.
_CHOOSING_SHARE = 0.8


def _confidence_in(task: Task) -> float:
    return _CONFIDENCE_UNDER_WAY if begun_steps(task) else _CONFIDENCE


class Kept:
    """The solver `previous`: what is left of an earlier plan, which still reaches the goal."""

    name = KEPT

    def __init__(self, remainder: Plan) -> None:
        self._remainder = remainder

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return Proposal(self._remainder, _confidence_in(task), "the earlier plan still holds")


class Repair:
    """The solver `repair`. What it cannot make whole is still a start for the slow solvers."""

    name = "repair"

    def __init__(self, plan: str, agent: Agent[Task, Any]) -> None:
        self._plan = plan
        self._agent = agent

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        budget = context.budget
        confidence = _confidence_in(task)
        task = planning_form(task, budget.left)
        plan, bridges = compiled(task).repaired(self._plan, budget.left)
        note = f"bridged {bridges} {'gap' if bridges == 1 else 'gaps'} in the earlier plan"
        if check_plan(task, plan, budget.left).valid:
            return Proposal(plan, confidence, note)
        if not plan:
            raise GaveUp("nothing of the earlier plan is of use")
        try:
            rest = self._rest_after(task, plan, budget.portion(_MOST_FINISHING_SECONDS))
            whole = plan.followed_by(rest, budget.left)
        except (GaveUp, OutOfTime):
            return Proposal(plan, _CONFIDENCE, f"{note}, but could not finish it")
        return Proposal(whole, confidence, f"{note}, and added {len(rest)} steps at its end")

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


class RepairInTime:
    """The solver `repair` for a timed plan. It tries new times, new errands, and a new sequence."""

    name = "repair"

    def __init__(self, remains: Remains, agent: Agent[Task, Any]) -> None:
        self._remains = remains
        self._agent = agent

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        if compiled(task).is_doomed():
            raise GaveUp("a running step cannot go on")
        remains = self._remains
        confidence = _CONFIDENCE_UNDER_WAY if is_under_way(task) else _CONFIDENCE
        due_by = remains.old_end + _TOLERATED_GROWTH * (remains.old_end - task.time)
        if not remains.valid or remains.end > due_by:
            plan, count = self._mended(task, due_by, context.budget)
            if plan is not None and (not remains.valid or is_worth_more(task, plan, remains.plan)):
                orders = "1 order" if count == 1 else f"{count} orders"
                note = f"mended the errands of the earlier plan, and inserted {orders}"
                if self._reopens_a_window(task, plan):
                    confidence = _CONFIDENCE
                return Proposal(plan, confidence, note)
        if remains.valid:
            return Proposal(remains.plan, confidence, "gave the earlier plan's steps new times")
        return Repair(remains.plan.text(), self._agent).solve(task, context)

    def _reopens_a_window(self, task: Task, plan: Plan) -> bool:
        """Mending takes running steps to have ended, so the search may do without the new one."""
        windows = compiled(task).open_windows()
        soon = task.time + _LONG_WINDOW * (self._remains.old_end - task.time)
        long_ones = [each.step for each in task.running if each.step in windows and each.end > soon]
        return any(
            plan.text().count(step) > self._remains.plan.text().count(step) for step in long_ones
        )

    def _mended(self, task: Task, due_by: float, budget: Budget) -> tuple[Plan | None, int]:
        """A valid plan or None, and the number of orders that were inserted."""
        with suppress(OutOfTime):
            found = compiled(task).repaired_in_time(self._remains.plan, due_by, budget.left)
            if found is not None and (checked := check_plan(task, found[0])).valid:
                return checked.plan, found[1]
        return None, 0


def solvers_of_previous(
    previous: "PlanLike", task: Task, agent: Agent[Task, Any], budget: Budget
) -> tuple[Sequence[PlanSolver], tuple[str, ...]]:
    """The solver that keeps or repairs the caller's earlier plan, and warnings for the result."""
    text = plan_text(previous)
    try:
        if is_temporal(task):
            solver, unreadable = _solver_in_time(text, task, agent, budget)
        else:
            remainder, unreadable = compiled(task).remainder_of(text, budget.left)
            solver = Repair(text, agent) if remainder is None else Kept(remainder)
    except OutOfTime:
        return (), ()
    warnings: tuple[str, ...] = ()
    if unreadable is not None:
        warnings = (f"the previous plan has {unreadable!r:.80}, which is no step of this domain",)
    return [solver], warnings


def solvers_of_rest(last: list[str], task: Task, budget: Budget) -> Sequence[PlanSolver]:
    """The solver that keeps the rest of the planner's own last plan, if that holds.

    It is for a caller who plans afresh after every step. A solver that is not optimal could send a
    robot from here to there, and on the next call back again. If no new plan is returned unless it
    is cheaper than this rest, then every step that is taken brings the goal nearer.
    """
    try:
        if is_temporal(task):
            rest = remains_of(task, last, budget.left) if is_under_way(task) else None
            return [Kept(rest.plan)] if rest and rest.valid and rest.unreadable is None else ()
        checked = check_plan(task, last[1:], budget.left)
    except OutOfTime:
        return ()
    return [Kept(checked.plan)] if checked.valid else ()


def _solver_in_time(
    previous: str, task: Task, agent: Agent[Task, Any], budget: Budget
) -> tuple[PlanSolver, str | None]:
    """The solver for a temporal task, and the first text in the plan that is no step."""
    remains = remains_of(task, previous, budget.left)
    if remains is not None and is_under_way(task):
        best: Remains | None = remains
        unreadable = remains.unreadable
    else:
        sequential = compiled(planning_form(task, budget.left))
        sequence, unreadable = sequential.remainder_of(previous, budget.left)
        choosing = budget.portion(_CHOOSING_SHARE * budget.left)
        best = _best_of(task, remains, _other_remains(task, previous, sequence, choosing))
    if best is None:
        return Repair(previous, agent), unreadable
    if best.valid and not best.has_moved:
        return Kept(best.plan), unreadable
    return RepairInTime(best, agent), unreadable


def _best_of(task: Task, whole: Remains | None, others: Iterator[Remains | None]) -> Remains | None:
    """The cheapest that is valid, and of those the shortest. If none is, it is the whole."""
    found = [whole]
    with suppress(OutOfTime):
        found.extend(others)

    def cost_and_length(remains: Remains) -> tuple[float, int]:
        return cost_of(task, remains.plan), len(remains.plan)

    return min((each for each in found if each and each.valid), key=cost_and_length, default=whole)


def _other_remains(
    task: Task, previous: str, sequence: Plan | None, budget: Budget
) -> Iterator[Remains | None]:
    """Where no clock tells which steps have been taken: the likeliest ends of the plan.

    `sequence` is its remainder in the planning form. Scheduling that chooses the durations anew,
    which can be better or much worse than the plan's own.
    """
    lines = _timed_lines(previous)
    if sequence is not None:
        if 0 < len(sequence) < len(lines):
            yield remains_of(task, lines[-len(sequence) :], budget.left)
        scheduled = check_plan(task, sequence, budget.left)
        yield Remains(scheduled.plan, scheduled.valid, has_moved=False, unreadable=None)
    # The steps before the first one that applies have been taken, and perhaps a few more.
    firsts = (
        first
        for first in range(1, len(lines))
        if check_plan(task, [lines[first]], budget.left).failed_step is None
    )
    for first in islice(firsts, _MOST_TIMED_ENDS):
        yield remains_of(task, lines[first:], budget.left)


def _timed_lines(plan: str) -> list[str]:
    """The lines that have a start, in the order of those."""
    timed = []
    for line in plan.splitlines():
        with suppress(ValueError):
            timed.append((float(timed_parts(line)[0]), line))
    return [line for _, line in sorted(timed, key=lambda each: each[0])]
