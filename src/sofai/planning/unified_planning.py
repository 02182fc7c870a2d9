"""SOFAI as an engine of unified-planning: a one-shot planner and a plan validator."""
# mypy: disable-error-code="import-untyped", allow-subclassing-any

import math
import warnings
from fractions import Fraction
from typing import IO, Any

from sofai._extras import require
from sofai.core import Budget, Outcome, Status
from sofai.errors import InputError, OutOfTime
from sofai.planning import Planner

require("planners", "unified_planning", purpose="sofai.planning.unified_planning")

from unified_planning import engines, plans  # noqa: E402
from unified_planning.engines import PlanGenerationResultStatus as Solving  # noqa: E402
from unified_planning.environment import Environment, get_environment  # noqa: E402
from unified_planning.exceptions import UPException  # noqa: E402
from unified_planning.model import Problem, ProblemKind  # noqa: E402

from sofai.planning._up.execution import (  # noqa: E402
    Execution,
    InvalidPlan,
    Timetable,
    require_known,
)
from sofai.planning._up.rescheduling import rescheduled  # noqa: E402
from sofai.planning._up.timing import overlapping_copies, timing_fault  # noqa: E402
from sofai.planning._up.translation import Translation, has_time, is_hybrid  # noqa: E402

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
    OBJECT_FLUENTS STATIC_FLUENTS_IN_OBJECT_ASSIGNMENTS FLUENTS_IN_OBJECT_ASSIGNMENTS
    TRAJECTORY_CONSTRAINTS STATE_INVARIANTS TIMED_GOALS OVERSUBSCRIPTION TEMPORAL_OVERSUBSCRIPTION
    INT_NUMBERS_IN_OVERSUBSCRIPTION REAL_NUMBERS_IN_OVERSUBSCRIPTION
    INCREASE_CONTINUOUS_EFFECTS DECREASE_CONTINUOUS_EFFECTS NON_LINEAR_CONTINUOUS_EFFECTS
    PROCESSES EVENTS
"""
_STATUSES = {
    Status.UNSOLVABLE: Solving.UNSOLVABLE_PROVEN,
    Status.TIMEOUT: Solving.TIMEOUT,
}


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
        return ProblemKind(_FEATURES.split(), version=3)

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
        log: list[engines.LogMessage] = []
        metrics: dict[str, str] = {}
        try:
            status, plan = self._search(problem, budget, log, metrics)
        except OutOfTime:
            status, plan = Solving.TIMEOUT, None
        except (InputError, UPException) as error:
            status, plan = Solving.UNSUPPORTED_PROBLEM, None
            log.append(engines.LogMessage(engines.LogLevel.ERROR, str(error)))
        except InvalidPlan as fault:
            status, plan = Solving.UNSOLVABLE_INCOMPLETELY, None
            reason = f"the plan that sofai found does not hold for the exact problem: {fault}"
            log.append(engines.LogMessage(engines.LogLevel.WARNING, reason))
        if output_stream is not None:
            for entry in log:
                print(entry.message, file=output_stream)
        return engines.PlanGenerationResult(status, plan, _NAME, metrics, log)

    def _search(
        self,
        problem: Problem,
        budget: Budget,
        log: list[engines.LogMessage],
        metrics: dict[str, str],
    ) -> tuple[Solving, plans.Plan | None]:
        """Plan, and fill `log` and `metrics`.

        Few actions ever overlap their own copies, and a lock makes the task harder. So an action
        gets one only once a plan has shown the need.
        """
        locked: set[str] = set()
        seconds = 0.0
        while True:
            translation = Translation(problem, budget, locked)
            result = self._planner.solve(translation.task, time_limit=budget.left)
            log.append(engines.LogMessage(engines.LogLevel.INFO, str(result.trace)))
            seconds += result.seconds
            metrics["engine_internal_time"] = str(seconds)
            if result.status is Status.UNSOLVABLE and (doubt := translation.doubt()):
                log.append(engines.LogMessage(engines.LogLevel.WARNING, doubt))
                return Solving.UNSOLVABLE_INCOMPLETELY, None
            if result.status is not Status.SOLVED:
                outcomes = {attempt.outcome for attempt in result.trace.attempts}
                return _STATUSES.get(result.status) or _failure(outcomes), None
            metrics |= {"solver": str(result.solver), "system": str(result.system)}
            plan = translation.plan_from(result.plan or [])
            if _is_classical(problem):
                return Solving.SOLVED_SATISFICING, plan
            execution = (
                Timetable(problem, plan)
                if is_hybrid(problem)
                else Execution(problem, plan, is_rounded=True)
            )
            try:
                if isinstance(execution, Timetable):
                    _judge_in_continuous_time(problem, plan)
                    return Solving.SOLVED_SATISFICING, plan
                return Solving.SOLVED_SATISFICING, _well_timed(execution)
            except InvalidPlan:
                unlocked = {step.instance.action.name for step in overlapping_copies(execution)}
                if unlocked <= locked:
                    raise
                locked |= unlocked

    def _validate(self, problem: Any, plan: Any) -> engines.ValidationResult:
        is_sequential = plan.kind is plans.PlanKind.SEQUENTIAL_PLAN
        judge = _judge_as_pddl if is_sequential and _is_classical(problem) else _judge_exactly
        if is_hybrid(problem):
            judge = _judge_in_continuous_time
        try:
            values = judge(problem, plan)
        except InvalidPlan as fault:
            reasons = engines.FailedValidationReason
            is_unfinished = fault.step is None
            return engines.ValidationResult(
                engines.ValidationResultStatus.INVALID,
                _NAME,
                [engines.LogMessage(engines.LogLevel.INFO, str(fault))],
                reason=reasons.UNSATISFIED_GOALS if is_unfinished else reasons.INAPPLICABLE_ACTION,
                inapplicable_action=fault.step,
            )
        defined = {metric: value for metric, value in values.items() if value is not None}
        valid = engines.ValidationResultStatus.VALID
        return engines.ValidationResult(valid, _NAME, [], defined or None)


def _is_classical(problem: Problem) -> bool:
    """Whether the problem has neither time nor numbers, so that its PDDL says just what it does."""
    has_only_facts = all(fluent.type.is_bool_type() for fluent in problem.fluents)
    only_counts_steps = all(
        metric.is_minimize_sequential_plan_length() for metric in problem.quality_metrics
    )
    return has_only_facts and only_counts_steps and not has_time(problem)


def _judge_as_pddl(problem: Problem, plan: plans.SequentialPlan) -> dict[Any, Any]:
    """Like `_judge_exactly`, by the compiled validator, which is quick on quantifiers."""
    _value_as_pddl(problem, plan, plan.actions)
    return dict.fromkeys(problem.quality_metrics, len(plan.actions))


def _judge_in_continuous_time(problem: Problem, plan: plans.Plan) -> dict[Any, Any]:
    """Like `_judge_exactly`, in doubles. Fractions cannot follow change that is not linear."""
    if plan.kind is not plans.PlanKind.TIME_TRIGGERED_PLAN:
        raise InvalidPlan("a problem with continuous change needs a time-triggered plan")
    steps = [step for _, step, _ in plan.timed_actions]
    value = _value_as_pddl(problem, plan, steps)
    if fault := timing_fault(Timetable(problem, plan)):
        raise fault
    fraction = None if value is None else Fraction(f"{value:.15g}")
    return dict.fromkeys(problem.quality_metrics, fraction)


def _value_as_pddl(problem: Problem, plan: plans.Plan, steps: list[Any]) -> float | None:
    """What the compiled validator gives for a plan with these steps, or `InvalidPlan`."""
    for step in steps:
        require_known(problem, step)
    translation = Translation(problem, Budget(math.inf))
    verdict = translation.task.validate(translation.text_of(plan))
    if not verdict.valid:
        culprit = dict(enumerate(steps, 1)).get(verdict.failed_step or 0)
        raise InvalidPlan(str(verdict.reason), culprit)
    return verdict.value


def _judge_exactly(problem: Problem, plan: plans.Plan) -> dict[Any, Any]:
    """The value of each metric, or `InvalidPlan`."""
    execution = Execution(problem, plan)
    if fault := timing_fault(execution):
        raise fault
    return {metric: execution.metric_value(metric) for metric in problem.quality_metrics}


def _well_timed(execution: Execution) -> plans.Plan:
    """The plan, moved if need be to keep the rules of time, or `InvalidPlan`."""
    fault = timing_fault(execution)
    if fault is None:
        return execution.plan()
    plan = rescheduled(execution)
    if plan is None:
        raise InvalidPlan(f"{fault}, and moving its steps did not help")
    _judge_exactly(execution.problem, plan)
    return plan


def _failure(outcomes: set[Outcome]) -> Solving:
    """The status of a solve that gave no plan, from how its solvers ended."""
    if outcomes <= {Outcome.DECLINED}:
        return Solving.UNSUPPORTED_PROBLEM
    if outcomes <= {Outcome.DECLINED, Outcome.CRASHED}:
        return Solving.INTERNAL_ERROR
    return Solving.UNSOLVABLE_INCOMPLETELY
