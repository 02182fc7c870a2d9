"""What the other packages of sofai may know of a task, beyond its public interface.

These are functions and not methods, so that `Task` shows users only what they can rely on.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sofai import _native
from sofai.pddl._task import Task
from sofai.pddl._text import plan_text

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike

Plan = _native.Plan


class CheckedPlan(NamedTuple):
    """A plan's applicable prefix, and the fields of its `Verdict` that are ready at once."""

    plan: Plan
    valid: bool
    correctness: float
    failed_step: int | None


class Remains(NamedTuple):
    """What is left of a timed plan. `unreadable` is its first text that is no step."""

    plan: Plan
    valid: bool
    has_moved: bool  # its old times no longer hold
    unreadable: str | None
    old_end: float = inf  # it is infinite where time does not count in the metric
    end: float = 0.0


class Source(NamedTuple):
    """A task's PDDL texts, and the names under which messages mention them.

    The problem of a derived task is printed when it is first asked for.
    """

    domain: str
    problem: str
    domain_file: str
    problem_file: str


class Size(NamedTuple):
    """`predicates` includes functions. `fluents` counts the initial atoms that can change."""

    actions: int
    predicates: int
    objects: int
    fluents: int
    goals: int


class Survey(NamedTuple):
    """What decides whether an outside planner can be given a task."""

    only_counters: bool  # it is classical, but for counters that only the metric reads
    cost_obstacle: str  # if so, why the metric is no sum of fixed costs, or ""
    largest_cost: float  # if it is, once the costs are scaled to the least whole numbers
    recurses_through_forall: bool
    negates_derived: bool


def compiled(task: Task) -> _native.Task:
    """The task as the functions of `sofai._native` take it."""
    return task._native


def is_temporal(task: Task) -> bool:
    """Whether it has durative actions, timed literals or a clock."""
    return task._native.is_temporal()


def planning_form(task: Task, seconds: float = inf) -> Task:
    """The task as sequential solvers take it, with each durative action as one step.

    It has no constraints, and no preferences but those of its actions. Its plans are only
    candidates for the task, and its lack of one proves nothing of a temporal task.
    """
    if not is_temporal(task) and not needs_compiling(task):
        return task
    return task._derived(task._native.planning_form(seconds))


def has_constraints(task: Task) -> bool:
    """Whether it has any, hard or soft."""
    return task._native.has_constraints()


def is_broken(task: Task) -> bool:
    """Whether its initial state, or the way there, violates a hard constraint."""
    return task._native.is_broken()


def needs_compiling(task: Task) -> bool:
    """Whether it has constraints, preferences outside its actions, or continuous change."""
    return task._native.needs_compiling()


def compiled_form(task: Task, seconds: float = inf) -> Task:
    """The task in PDDL 2.2, as csrc/compile/compile.h describes. `check_plan` takes its plans."""
    return task._derived(task._native.compiled_form(seconds))


def strict_form(task: Task, only_goals: bool, seconds: float = inf) -> Task | None:
    """The task with its preferences made hard, as csrc/compile/compile.h describes."""
    strict = task._native.strict_form(only_goals, seconds)
    return None if strict is None else task._derived(strict)


def check_plan(task: Task, plan: "Plan | PlanLike", seconds: float = inf) -> CheckedPlan:
    """Validate a plan, and keep the steps that apply.

    A `Plan` of this task is checked as it is. One of another task is matched by its names. A
    temporal task schedules a `Plan` of its planning form.

    A timed plan keeps its durations. It also keeps its starts, unless it would fail at VAL's
    default tolerance: its steps are then moved apart, or dropped if there is no room. In a
    sequential task, steps with equal stamps are taken one after another. So the result speaks of
    the plan in it, and `Task.validate` of the text.
    """
    if not isinstance(plan, Plan):
        checked = task._native.check_text(plan_text(plan), seconds)
    elif plan.belongs_to(task._native):
        checked = task._native.check_plan(plan, seconds)
    else:
        checked = task._native.check_text(plan.text(), seconds)
    return CheckedPlan(*checked)


def standard_steps(task: Task, plan: "PlanLike") -> list[str]:
    """A plan that `Task.validate` accepts, in the standard form and with exactly its own times."""
    return task._native.standard_steps(plan_text(plan))


def footprints(
    task: Task, plan: "PlanLike"
) -> tuple[list[list[tuple[int, int, bool, bool]]], list[tuple[int, str, float]]]:
    """What each step of a timed plan touches, in order of time, and what each timed literal does.

    An item is the number of an atom or a fluent. A step has (item, kind of access, is at its end,
    needs one truth value), with the kinds of csrc/temporal/footprints.h. A literal has (item, the
    item's text, time).
    """
    return task._native.footprints(plan_text(plan))


def is_under_way(task: Task) -> bool:
    """Whether its clock has left 0, or steps are running."""
    return task._native.is_under_way()


def has_deadlines(task: Task) -> bool:
    """Whether a timed literal that is still to come deletes a fact."""
    return task._native.has_deadlines()


def begun_steps(task: Task) -> tuple[str, ...]:
    """Of a task without a clock: the steps that have started, and have had no effect yet."""
    return task._begun


def with_begun_steps(task: Task, steps: list[str]) -> Task:
    marked = task._derived(task._native)
    marked._begun = tuple(steps)
    return marked


def settled_form(task: Task, seconds: float = inf) -> Task | None:
    """The task as it will be once its running steps have ended, or None if they need help to.

    csrc/execution/forms.h describes this form and the next. `check_plan` takes their plans.
    """
    native = task._native
    return task._derived(native.settled_form(seconds)) if native.can_settle(seconds) else None


def resumed_form(task: Task, seconds: float = inf) -> Task:
    """The task with the rest of each running step as an action."""
    return task._derived(task._native.resumed_form(seconds))


def with_bans(task: Task, steps: "PlanLike", seconds: float = inf) -> Task:
    """The task in which these steps cannot be taken. Its `domain_text` does not show that."""
    return task._derived(task._native.with_bans(plan_text(steps), seconds))


def remains_of(task: Task, plan: "PlanLike", seconds: float = inf) -> Remains | None:
    """What has not started of a timed plan, at times that suit the task. None if it lacks times."""
    found = task._native.remains(plan_text(plan), seconds)
    return None if found is None else Remains(*found)


def source_of(task: Task) -> Source:
    return Source(*task._texts, *task._files)


def domain_key(task: Task) -> str:
    """A name for the domain that comments, spacing and letter case do not change.

    Memory folders store it, so it must stay the same from release to release.
    """
    return f"{task._native.domain_digest():016x}"


def size_of(task: Task) -> Size:
    return Size(**task._native.counts())


def survey_of(task: Task, seconds: float = inf) -> Survey:
    return Survey(*task._native.survey(seconds))


def least_cost_of(task: Task) -> float:
    """The cost that a plan starts from, if nothing can lower it, and otherwise -inf.

    Under `maximize`, a cost is the metric with its sign changed.
    """
    cost = task._native.least_cost()
    return -inf if cost is None else cost


def metric_of(task: Task) -> Literal["minimize", "maximize"] | None:
    """The direction of the task's `:metric`, or None if it has none."""
    return task._native.metric()


def fact_hashes(task: Task) -> tuple[bytes, bytes]:
    """A 64-bit hash of each initial fact and value, and of each goal, in the machine's byte order.

    They depend on names alone, so the hashes of different tasks can be compared.
    """
    return task._native.fact_hashes()


def outline(
    task: Task,
    part: Literal["domain", "problem"],
    keywords: Sequence[str],
    room: int,
    seconds: float,
) -> list[list[Any]] | None:
    """The sections with these keywords as nested lists of words, in the order of the text.

    The result is None if their words take more than `room` bytes.
    """
    source = source_of(task)
    text = source.domain if part == "domain" else source.problem
    return _native.outline(text, part, keywords, room, seconds)


def facts_and_numbers(
    facts: Iterable[str], values: Mapping[str, float | str]
) -> tuple[set[str], dict[str, float]]:
    """A state's facts and values, with those of object fluents as facts: "(= (loc t1) depot)"."""
    objects = {f"(= {name} {value})" for name, value in values.items() if isinstance(value, str)}
    numbers = {name: value for name, value in values.items() if not isinstance(value, str)}
    return objects.union(facts), numbers
