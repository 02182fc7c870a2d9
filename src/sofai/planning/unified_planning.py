"""SOFAI as an engine of unified-planning: a one-shot planner and a plan validator."""
# mypy: disable-error-code="import-untyped", allow-subclassing-any

import math
import re
import threading
import warnings
from fractions import Fraction
from itertools import pairwise
from typing import IO, Any

from sofai._extras import require
from sofai.core import Budget, Outcome, Status
from sofai.errors import InputError, OutOfTime
from sofai.pddl import Task, loads
from sofai.pddl._internal import is_temporal, source_of
from sofai.pddl._text import timed_parts
from sofai.planning import Planner

require("planners", "unified_planning", purpose="sofai.planning.unified_planning")

from unified_planning import engines, plans  # noqa: E402
from unified_planning.engines import PlanGenerationResultStatus as Solving  # noqa: E402
from unified_planning.environment import Environment, get_environment  # noqa: E402
from unified_planning.exceptions import UPException  # noqa: E402
from unified_planning.io import PDDLWriter  # noqa: E402
from unified_planning.io.pddl_writer import ConverterToPDDLString  # noqa: E402
from unified_planning.model import Problem, ProblemKind  # noqa: E402

__all__ = ["SofaiEngine", "register"]

_NAME = "sofai"
_FEATURES = """
    ACTION_BASED FLAT_TYPING HIERARCHICAL_TYPING
    NEGATIVE_CONDITIONS DISJUNCTIVE_CONDITIONS EQUALITIES
    EXISTENTIAL_CONDITIONS UNIVERSAL_CONDITIONS CONDITIONAL_EFFECTS FORALL_EFFECTS
    STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS FLUENTS_IN_BOOLEAN_ASSIGNMENTS
    SIMPLE_NUMERIC_PLANNING GENERAL_NUMERIC_PLANNING INT_FLUENTS REAL_FLUENTS
    INCREASE_EFFECTS DECREASE_EFFECTS UNDEFINED_INITIAL_NUMERIC
    STATIC_FLUENTS_IN_NUMERIC_ASSIGNMENTS FLUENTS_IN_NUMERIC_ASSIGNMENTS
    PLAN_LENGTH FINAL_VALUE ACTIONS_COST STATIC_FLUENTS_IN_ACTIONS_COST FLUENTS_IN_ACTIONS_COST
    INT_NUMBERS_IN_ACTIONS_COST REAL_NUMBERS_IN_ACTIONS_COST
    CONTINUOUS_TIME DURATION_INEQUALITIES TIMED_EFFECTS SELF_OVERLAPPING MAKESPAN
    STATIC_FLUENTS_IN_DURATIONS FLUENTS_IN_DURATIONS INT_TYPE_DURATIONS REAL_TYPE_DURATIONS
"""
_STATUSES = {
    Status.SOLVED: Solving.SOLVED_SATISFICING,
    Status.UNSOLVABLE: Solving.UNSOLVABLE_PROVEN,
    Status.TIMEOUT: Solving.TIMEOUT,
}
# The writer rounds a fraction to this many digits and then to a double, which has 17 at most.
_WRITTEN_DIGITS = 30
_PRECISION_LOCK = threading.Lock()
_NUMBER = r"(?<=[ (])-?\d[\d.]*(?:e[-+]?\d+)?(?=[ )])"
# Ten times the absolute and the relative difference up to which sofai takes numbers for equal.
_ABSOLUTE_RESOLUTION = 1e-8
_RELATIVE_RESOLUTION = 1e-12
# unified-planning's times are exact fractions, so only the rounding of doubles is tolerated.
_TOLERANCE = 1e-8
_LARGEST_DENOMINATOR = 10**6  # of a fraction that is recognised from its digits


def register(environment: Environment | None = None) -> None:
    """Add the engine `sofai` to an environment, by default the global one. Twice does no harm."""
    factory = get_environment(environment).factory
    if _NAME not in factory.engines:
        factory.add_engine(_NAME, __name__, SofaiEngine.__name__)


class SofaiEngine(
    engines.Engine, engines.mixins.OneshotPlannerMixin, engines.mixins.PlanValidatorMixin
):
    """The engine `sofai`: a one-shot planner and a plan validator.

    `options`, which unified-planning calls `params`, are those of `sofai.planning.Planner`.
    """

    def __init__(self, **options: Any) -> None:
        engines.Engine.__init__(self)
        engines.mixins.OneshotPlannerMixin.__init__(self)
        self._planner = Planner(**options)

    @property
    def name(self) -> str:
        """The name by which unified-planning knows this engine."""
        return _NAME

    @staticmethod
    def supported_kind() -> ProblemKind:
        """The features of problems that it takes."""
        return ProblemKind(_FEATURES.split(), version=2)

    @staticmethod
    def supports(problem_kind: ProblemKind) -> bool:
        """Whether it takes every feature of this kind of problem."""
        return bool(problem_kind <= SofaiEngine.supported_kind())

    @staticmethod
    def supports_plan(plan_kind: plans.PlanKind) -> bool:
        """Whether it validates this kind of plan. It takes sequential and time-triggered ones."""
        return plan_kind in (plans.PlanKind.SEQUENTIAL_PLAN, plans.PlanKind.TIME_TRIGGERED_PLAN)

    @staticmethod
    def satisfies(optimality_guarantee: engines.OptimalityGuarantee) -> bool:
        """Whether its plans come with this guarantee. They need not be optimal."""
        return bool(optimality_guarantee == engines.OptimalityGuarantee.SATISFICING)

    def _solve(
        self,
        problem: Any,
        heuristic: Any = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> engines.PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("sofai ignores the heuristic that it was given", stacklevel=3)
        budget = Budget(math.inf if timeout is None else timeout)
        try:
            writer, task = _translate(problem, budget)
        except OutOfTime:
            return engines.PlanGenerationResult(Solving.TIMEOUT, None, _NAME)
        except (InputError, UPException) as error:
            log = [engines.LogMessage(engines.LogLevel.ERROR, str(error))]
            return engines.PlanGenerationResult(Solving.UNSUPPORTED_PROBLEM, None, _NAME, None, log)
        result = self._planner.solve(task, time_limit=budget.left)
        if output_stream is not None:
            print(result.trace, file=output_stream)
        plan = None
        metrics = {"engine_internal_time": str(result.seconds)}
        if result.status is Status.SOLVED:
            plan = _plan(problem, writer, task, result.plan or [])
            metrics |= {"solver": str(result.solver), "system": str(result.system)}
        status = _STATUSES.get(result.status)
        if status is None:
            status = _failure({attempt.outcome for attempt in result.trace.attempts})
        log = [engines.LogMessage(engines.LogLevel.INFO, str(result.trace))]
        has_verdict = plan is not None or status is Solving.UNSOLVABLE_PROVEN
        if has_verdict and _needs_exact_numbers(task) and not _is_exactly_valid(problem, plan):
            plan, status = None, Solving.UNSOLVABLE_INCOMPLETELY
            doubt = "the problem's numbers are too close together for sofai to tell them apart"
            log.append(engines.LogMessage(engines.LogLevel.WARNING, doubt))
        return engines.PlanGenerationResult(status, plan, _NAME, metrics, log)

    def _validate(self, problem: Any, plan: Any) -> engines.ValidationResult:
        writer, task = _translate(problem, Budget(math.inf))
        if _needs_exact_numbers(task):
            return _exact_verdict(problem, plan)
        verdict = task.validate(writer.get_plan(plan), tolerance=_TOLERANCE)
        if verdict.valid:
            values = None
            if problem.quality_metrics and verdict.value is not None:
                values = {problem.quality_metrics[0]: _number(verdict.value)}
            return engines.ValidationResult(engines.ValidationResultStatus.VALID, _NAME, [], values)
        reasons = engines.FailedValidationReason
        step = None if verdict.failed_step is None else _steps_of(plan)[verdict.failed_step - 1]
        return engines.ValidationResult(
            engines.ValidationResultStatus.INVALID,
            _NAME,
            [engines.LogMessage(engines.LogLevel.INFO, str(verdict.reason))],
            reason=reasons.UNSATISFIED_GOALS if step is None else reasons.INAPPLICABLE_ACTION,
            inapplicable_action=step,
        )


def _translate(problem: Problem, budget: Budget) -> tuple[PDDLWriter, Task]:
    writer = PDDLWriter(problem, rewrite_bool_assignments=True)
    # The writer keeps 10 digits of a number, and only this attribute of a class changes that.
    with _PRECISION_LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The PDDL printer cannot exactly represent")
        usual_digits = ConverterToPDDLString.DECIMAL_PRECISION
        ConverterToPDDLString.DECIMAL_PRECISION = _WRITTEN_DIGITS
        try:
            texts = writer.get_domain(), writer.get_problem()
        finally:
            ConverterToPDDLString.DECIMAL_PRECISION = usual_digits
    return writer, loads(*texts, time_limit=budget.left)


def _needs_exact_numbers(task: Task) -> bool:
    """Whether two of the task's numbers could pass for equal. In unified-planning they never do."""
    if "numeric-fluents" not in task.features:
        return False
    source = source_of(task)
    written = {"0", *re.findall(_NUMBER, source.domain), *re.findall(_NUMBER, source.problem)}
    sizes = sorted({abs(float(number)) for number in written})
    resolution = _ABSOLUTE_RESOLUTION + _RELATIVE_RESOLUTION * sizes[-1]
    has_close_pair = any(larger - smaller <= resolution for smaller, larger in pairwise(sizes))
    return has_close_pair or resolution >= 1


def _exact_verdict(problem: Problem, plan: Any) -> engines.ValidationResult:
    is_timed = plan.kind is plans.PlanKind.TIME_TRIGGERED_PLAN
    kind = engines.TimeTriggeredPlanValidator if is_timed else engines.SequentialPlanValidator
    return kind(environment=problem.environment).validate(problem, plan)


def _is_exactly_valid(problem: Problem, plan: Any) -> bool:
    if plan is None:
        return False
    return bool(_exact_verdict(problem, plan).status is engines.ValidationResultStatus.VALID)


def _plan(problem: Problem, writer: PDDLWriter, task: Task, lines: list[str]) -> plans.Plan:
    if not is_temporal(task):
        return plans.SequentialPlan([_step(writer, line) for line in lines], problem.environment)
    timed_steps = [
        (Fraction(start), _step(writer, step), _duration(duration) if duration else None)
        for start, step, duration in map(timed_parts, lines)
    ]
    return plans.TimeTriggeredPlan(timed_steps, problem.environment)


def _duration(digits: str) -> Fraction:
    """The fraction that the digits stand for, such as 1/3 for 0.333333333333333."""
    written = Fraction(digits)
    simple = written.limit_denominator(_LARGEST_DENOMINATOR)
    return simple if math.isclose(simple, written, rel_tol=1e-14) else written


def _steps_of(plan: Any) -> list[plans.ActionInstance]:
    if plan.kind is plans.PlanKind.TIME_TRIGGERED_PLAN:
        return [step for _, step, _ in plan.timed_actions]
    return list(plan.actions)


def _step(writer: PDDLWriter, step: str) -> plans.ActionInstance:
    """The writer renames things, so the step is looked up under the names that it gave."""
    items: list[Any] = [writer.get_item_named(name) for name in step.strip("()").split()]
    return plans.ActionInstance(items[0], tuple(items[1:]))


def _failure(outcomes: set[Outcome]) -> Solving:
    """The status of a solve that gave no plan, from how its solvers ended."""
    if outcomes <= {Outcome.DECLINED}:
        return Solving.UNSUPPORTED_PROBLEM
    if outcomes <= {Outcome.DECLINED, Outcome.CRASHED}:
        return Solving.INTERNAL_ERROR
    return Solving.UNSOLVABLE_INCOMPLETELY


def _number(value: float) -> int | Fraction:
    exact = Fraction(f"{value:.15g}")  # drops the rounding error of summing doubles
    return exact.numerator if exact.denominator == 1 else exact
