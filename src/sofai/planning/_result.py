"""What the planner returns."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from sofai._records import field, record
from sofai.core import Choice, Decision, Outcome, Status, Trace
from sofai.core.trace import duration
from sofai.pddl import Task
from sofai.pddl._internal import has_constraints, is_temporal
from sofai.pddl._verdict import violation_text
from sofai.planning._world import signed

if TYPE_CHECKING:
    from os import PathLike
    from pathlib import Path

    from matplotlib.figure import Figure

    from sofai.pddl import Violation
    from sofai.planning._steps import Step

KEPT = "previous"  # the `solver` of an earlier plan that still holds

# Why a temporal backup declines a task. Nobody asked for that solver, so a trace leaves it out.
NOT_TEMPORAL = "unless it is asked for by name, it takes only temporal tasks"


@record
class Result:
    """`plan`, `cost`, `solver` and `system` are None unless the status is solved or partial.

    `cost` is the plan's `:metric`, or its length without one. Every step of a partial plan
    applies, and `correctness` is the share of the goals that it meets. `optimal` says that
    no plan is better, by proof. The first valid plan came after `first_seconds`. Where there
    is no plan, `reason` says why, with one sentence to a line. `rounds` and `tokens` are what LLMs
    spent, or None if no solver is an LLM. `task` is the task that was solved.

    No plan's `cost` is better than `lower_bound`, which is None where nothing is known. Under
    `maximize` it is therefore at or above the cost.
    """

    status: Status
    plan: list[str] | None
    cost: float | None
    correctness: float
    solver: str | None
    system: int | None
    seconds: float
    trace: Trace[list[str]]
    warnings: tuple[str, ...] = ()
    optimal: bool = False
    first_seconds: float | None = None
    reason: str | None = None
    rounds: int | None = None
    tokens: int | None = None
    task: Task | None = field(default=None, repr=False, compare=False)
    lower_bound: float | None = None

    @property
    def gap(self) -> float | None:
        """How far a whole plan's cost is from `lower_bound`, as a share of the larger."""
        return gap_of(self.cost, self.lower_bound) if self.status is Status.SOLVED else None

    @cached_property
    def schedule(self) -> "list[Step] | None":
        """The plan's steps in its order, each with its slack and the steps that it waits for."""
        from sofai.planning._steps import schedule_of

        if self.plan is None or self.task is None:
            return None
        return schedule_of(self.task, self.plan)

    @cached_property
    def violations(self) -> "list[Violation]":
        """The preferences that the plan gives up. A partial plan may miss constraints too."""
        if self.plan is None or self.task is None or not has_constraints(self.task):
            return []
        return self.task.validate(self.plan).violations

    def to_json(self, *, schedule: bool = False) -> dict[str, Any]:
        """What `sofai plan --json` prints, with or without `--schedule`."""
        spent = {} if self.rounds is None else {"rounds": self.rounds, "tokens": self.tokens}
        details: dict[str, object] = {}
        if self.task is not None and has_constraints(self.task):
            details["violations"] = [each._asdict() for each in self.violations]
        if schedule:
            details["schedule"] = (
                None if self.schedule is None else [s.to_json() for s in self.schedule]
            )
        return {
            "status": self.status.value,
            "reason": self.reason,
            "plan": self.plan,
            "cost": self.cost,
            "optimal": self.optimal,
            "lower_bound": self.lower_bound,
            "correctness": self.correctness,
            "solver": self.solver,
            "system": self.system,
            "seconds": self.seconds,
            "first_seconds": self.first_seconds,
            **spent,
            **details,
            "trace": self.trace.to_json(),
        }

    def plot(self, path: "str | PathLike[str] | None" = None) -> "Figure":
        """Draw when each solver ran, the cost over time, and the Gantt chart of a timed plan.

        A notebook shows the figure. With `path` it is also saved, as PNG, SVG, PDF or JPEG. This
        needs the extra `sweep`.
        """
        from sofai.planning._plot import plot

        return plot(self, path)

    def _repr_html_(self) -> str:
        from sofai.planning._display import result_html

        return result_html(self)

    def __str__(self) -> str:
        """A plan file: the steps, and comments on what they give up and how they were found."""
        took = duration(self.seconds)
        if self.plan is None:
            lines = [f"{self.status} after {took}", *(self.reason or "").splitlines()]
            return "\n".join(f"; {line}" for line in lines)
        cost = "undefined" if self.cost is None else f"{self.cost:.15g}"
        summary = f"; {self.status} by {self.solver} (S{self.system}) in {took}: cost {cost}"
        if self.status is Status.PARTIAL:
            summary += f", correctness {self.correctness:.3g}"
        elif self.gap:
            summary += f", bound {self.lower_bound:.15g} (gap {self.gap:.1%})"
        has_clock = self.task is not None and is_temporal(self.task)
        given_up = [f"; gives up {violation_text(each, has_clock)}" for each in self.violations]
        return "\n".join([*self.plan, *given_up, summary])


def gap_of(cost: float | None, bound: float | None) -> float | None:
    if cost is None or bound is None:
        return None
    return 0.0 if cost == bound else min(abs(cost - bound) / max(abs(cost), abs(bound)), 1.0)


def result_of(task: Task, decision: Decision[Any], seconds: float, before: float = 0.0) -> Result:
    """The result of a call that took `seconds`, of which `before` passed before the agent began."""
    first_seconds = decision.first_seconds
    warnings = tuple(task.warnings)
    if decision.late_seconds:
        warnings += (f"the plan came {duration(decision.late_seconds)} after the time limit",)
    return Result(
        decision.status,
        None if decision.answer is None else list(decision.answer),
        signed(task, decision.cost),
        decision.quality,
        decision.solver,
        decision.system,
        seconds,
        _without_idle_backups(decision.trace),
        warnings,
        decision.optimal,
        None if first_seconds is None else before + first_seconds,
        task=task,
        lower_bound=signed(task, decision.lower_bound),
    )


def _without_idle_backups(trace: Trace[list[str]]) -> Trace[list[str]]:
    events = [each for each in trace if isinstance(each, Choice) or each.note != NOT_TEMPORAL]
    return Trace(tuple(events), trace.slices, trace.costs)


def result_without_plan(status: Status, seconds: float, reason: str) -> Result:
    """The result of a problem that never reached the agent."""
    trace: Trace[list[str]] = Trace((Choice(1, reason),))
    sentence = f"{reason[:1].upper()}{reason[1:]}."
    return Result(status, None, None, 0.0, None, None, seconds, trace, reason=sentence)


def crashed(result: Result) -> bool:
    """Whether there is no plan because a solver broke down."""
    outcomes = (attempt.outcome for attempt in result.trace.attempts)
    return result.status is Status.FAILED and Outcome.CRASHED in outcomes


@record
class Learning:
    """What came of learning one domain.

    Of the `problems`, the `held_out` largest were kept out of training. S1 solved `held_out_before`
    of those, and the best new model `held_out_after`. `model` is that model's file, or None if it
    was not adopted. S1 now solves `solved` of all the problems.
    """

    domain: str
    problems: int
    solved: int
    held_out: int
    held_out_before: int
    held_out_after: int
    model: "Path | None"

    def __str__(self) -> str:
        sentences = [f"{self.domain}: S1 now solves {self.solved} of the {self.problems} problems."]
        if self.held_out:
            sentences.append(
                f"Of the {self.held_out} largest, kept out of training, it solved "
                f"{self.held_out_before} before, and the best new model {self.held_out_after}."
            )
        if self.model:
            sentences.append(f"The new model is {self.model}.")
        else:
            sentences.append("No new model was adopted.")
        return " ".join(sentences)
