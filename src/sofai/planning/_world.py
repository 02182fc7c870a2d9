"""The planning instance's model of the world: how good a plan is, and how hard a task."""

from math import inf
from typing import Any

from sofai.core import Budget, Judgement, Situation, Solver
from sofai.pddl import Task
from sofai.pddl._internal import (
    CheckedPlan,
    Plan,
    check_plan,
    compiled,
    domain_key,
    is_temporal,
    is_under_way,
    metric_of,
    planning_form,
    remains_of,
)

DEFAULT_MEMORY_LIMIT = 2048  # MiB

# The built-in solvers answer with a `Plan`, and users' solvers with a list of steps.
Answer = Plan | list[str]
PlanSolver = Solver[Task, Any]

# A plan that arrives at the last moment is still worth validating.
_GRACE_SECONDS = 0.003
# The gaps between steps add at most this much to a cost, and at most this share.
_COST_OF_GAPS = 0.05
_SHARE_OF_GAPS = 0.001


def judge(task: Task, answer: Answer, budget: Budget) -> Judgement[Answer]:
    """Keep the applicable prefix. Its quality is the share of the goals that it meets.

    Users read the judged answer in hints and traces, so it is a list of steps. The `Plan` goes
    with it as its checked form.
    """
    check = _check_timed if is_temporal(task) else check_plan
    plan, _, correctness, failed_step = check(task, answer, budget.left + _GRACE_SECONDS)
    note = "1 step" if len(plan) == 1 else f"{len(plan)} steps"
    if failed_step is not None:
        note += f" kept, since step {failed_step} cannot be applied"
    return Judgement(plan.steps(), correctness, note, signed(task, plan.cost), plan)


def _check_timed(task: Task, answer: Answer, seconds: float) -> CheckedPlan:
    """Steps in text count as they are timed, or scheduled anew in their order if that is better."""
    as_given = check_plan(task, answer, seconds)
    if isinstance(answer, Plan):
        return as_given
    if is_under_way(task) and not as_given.valid:  # it may only have to wait for a running step
        remains = remains_of(task, answer, seconds)
        if remains is not None and remains.valid:
            as_given = check_plan(task, remains.plan, seconds)
    sequence = check_plan(planning_form(task, seconds), answer, seconds).plan
    scheduled = check_plan(task, sequence, seconds)

    def merit(checked: CheckedPlan) -> tuple[float, int, float]:
        length = 0 if checked.correctness >= 1 else len(checked.plan)
        return checked.correctness, length, -(signed(task, checked.plan.cost) or 0.0)

    return max(as_given, scheduled, key=merit)


def signed(task: Task, value: float | None) -> float | None:
    """A value of the task's metric as the agent's cost, of which less is better, or the reverse."""
    if value and metric_of(task) == "maximize":
        return -value
    return value


def cost_of(task: Task, plan: Plan) -> float:
    """As the agent counts it. One that is undefined is the worst."""
    cost = signed(task, plan.cost)
    return inf if cost is None else cost


def is_worth_more(task: Task, plan: Plan, old: Plan) -> bool:
    """Whether a timed plan is cheaper by more than the gaps between its steps can account for."""
    cost = cost_of(task, plan)
    return cost_of(task, old) - cost > min(_COST_OF_GAPS, _SHARE_OF_GAPS * abs(cost))


def describe(task: Task) -> Situation:
    """Tasks of one domain are of one kind. Difficulty grows with the square of their size."""
    counts = compiled(task).counts()  # twice as fast as size_of, and a solve asks several times
    richness = counts["actions"] + counts["predicates"]
    return Situation(domain_key(task), richness * (1 + counts["fluents"]) * (1 + counts["goals"]))
