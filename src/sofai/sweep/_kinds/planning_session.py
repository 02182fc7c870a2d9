"""Planning runs that sofai's own planner makes."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sofai._records import replace
from sofai._system.cpu_use import total_cpu_use
from sofai.core import Attempt, Budget, Decision, Outcome, Status, Trace
from sofai.errors import OutOfTime
from sofai.pddl._internal import metric_of
from sofai.planning import Planner, Result
from sofai.planning._practising_plansformer import PractisingPlansformer
from sofai.planning.llm._solver import LlmPlanner
from sofai.planning.slow._lpg import Lpg
from sofai.planning.slow._search import Search
from sofai.sweep._kinds import Session
from sofai.sweep._kinds.planning_content import expansions_in, texts_of
from sofai.sweep._memory import copy_of
from sofai.sweep._model import Config, Failure, Problem, Row, failed_row, held_to_limit, outage_row
from sofai.sweep._starvation import cpu_columns


class PlannerSession(Session):
    def __init__(self, config: Config) -> None:
        self._config = config
        self._options: dict[str, Any] = {"threads": 1} | config.options  # a worker has one core
        self._options["memory_limit"] = config.memory_limit
        self._kept = ExitStack()
        self._planner = self._kept.enter_context(self._new_planner())
        # From now on, solvers that learn nothing are shared, with the models that they loaded.
        agent = self._planner.agent
        for system, solvers in (("s1", agent.s1), ("s2", agent.s2)):
            self._options[system] = [
                solver if _can_be_shared(solver) else solver.name for solver in solvers
            ]

    def run(self, problem: Problem, seed: int) -> Row:
        if self._config.learn:
            return self._solve(self._planner, problem, seed)
        # With a new planner, a row does not depend on what its worker ran before.
        with self._new_planner() as planner:
            return self._solve(planner, problem, seed)

    def recall(self, problem: Problem, row: Row) -> None:
        if row.get("trace") is None:
            return
        attempts = []
        for event in json.loads(row["trace"]):
            if event.pop("event") == "attempt":
                event["outcome"] = Outcome(event["outcome"])
                attempts.append(Attempt(**event))
        decision = Decision(
            status=Status(row["status"]),
            answer=row["plan"],
            quality=row["correctness"],
            solver=row["solver"],
            system=row["system"],
            seconds=row["seconds"],
            trace=Trace(tuple(attempts)),
        )
        task = texts_of(problem).task(problem.name)
        self._planner.agent.self_model.remember(task, decision)
        self._planner.agent.learn(task, decision)

    def _solve(self, planner: Planner, problem: Problem, seed: int) -> Row:
        for solver in planner.agent.s1 + planner.agent.s2:
            if isinstance(solver, Lpg):
                solver.seed = seed + 1
            elif isinstance(solver, LlmPlanner | Search):
                solver.seed = seed
        texts = texts_of(problem)
        budget = Budget(self._config.time_limit)
        used_before = total_cpu_use()
        try:
            task = texts.task(problem.name, budget.left)
        except OutOfTime:
            return failed_row(Failure.TIME, budget.spent)
        parsing_seconds = budget.spent
        plans: list[tuple[Result, bool]] = []  # each cheaper one, and whether it came in time
        result = planner.solve(
            task, budget.left, on_plan=lambda plan: plans.append((plan, budget.left > 0))
        )
        use = total_cpu_use().since(used_before)
        seconds = budget.spent
        result = _without_late_plans(result, plans)
        first_seconds = None
        if result.first_seconds is not None:
            first_seconds = parsing_seconds + result.first_seconds

        attempts = result.trace.attempts
        crashes = [str(attempt) for attempt in attempts if attempt.outcome is Outcome.CRASHED]
        row = result.to_json() | cpu_columns(use, seconds)
        row.update(
            seconds=seconds,
            first_seconds=first_seconds,
            metric=metric_of(task),
            expansions=_expansions(result),
            trace=json.dumps(row["trace"]),
            failure=_failure(result),
            error="\n".join(crashes) or None,
        )
        row = held_to_limit(row, self._config.time_limit)
        outages = _server_failures(planner, result)
        return outage_row(row, outages) if outages else row

    @contextmanager
    def _new_planner(self) -> Iterator[Planner]:
        options = dict(self._options)
        if "s1" in options:
            options["s1"] = [
                each.apart() if isinstance(each, PractisingPlansformer) else each
                for each in options["s1"]
            ]
        if "memory" not in options:
            yield Planner(**options)
            return
        with copy_of(options.pop("memory")) as folder:
            yield Planner(memory=folder, **options)


def _without_late_plans(result: Result, plans: list[tuple[Result, bool]]) -> Result:
    """If a cheaper plan came after the limit, the result with the last one before it."""
    in_time = [plan for plan, is_in_time in plans if is_in_time]
    if not in_time or len(in_time) == len(plans):
        return result
    last = in_time[-1]
    return replace(
        result,
        plan=last.plan,
        cost=last.cost,
        solver=last.solver,
        system=last.system,
        optimal=False,
    )


def _server_failures(planner: Planner, result: Result) -> list[str]:
    """An LLM whose server fails leaves a warning in its name, whatever plan it had by then."""
    solvers = planner.agent.s1 + planner.agent.s2
    prefixes = tuple(f"{each.name}: " for each in solvers if isinstance(each, LlmPlanner))
    return [warning for warning in result.warnings if warning.startswith(prefixes)]


def _can_be_shared(solver: object) -> bool:
    """An LLM takes its examples from its own planner's memory."""
    return not (hasattr(solver, "learn") or isinstance(solver, LlmPlanner))


def _expansions(result: Result) -> int | None:
    """The sum over the solvers. One that had several turns counts from its start in each."""
    counts = {}
    for attempt in result.trace.attempts:
        count = expansions_in(attempt.note)
        if count is not None:
            counts[attempt.solver] = count
    return sum(counts.values()) if counts else None


def _failure(result: Result) -> Failure | None:
    if result.status is Status.SOLVED:
        return None
    if result.status is not Status.FAILED:
        return Failure.of(result.status, None)
    attempts = result.trace.attempts
    if any(attempt.outcome is Outcome.CRASHED for attempt in attempts):
        return Failure.ERROR
    if all(attempt.outcome is Outcome.DECLINED for attempt in attempts):
        return Failure.UNSUPPORTED
    if any(each.outcome is Outcome.GAVE_UP and "memory" in each.note for each in attempts):
        return Failure.MEMORY
    return Failure.GAVE_UP
