"""The embedded slow solvers, `search` and `search-opt`. The engine itself is in csrc/engine."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING

from sofai import _native
from sofai.core import Context, Declined, GaveUp, OutOfTime, Proposal, Unsolvable
from sofai.pddl import Task
from sofai.pddl._internal import (
    Plan,
    check_plan,
    compiled,
    is_temporal,
    is_under_way,
    least_cost_of,
    needs_compiling,
    planning_form,
    size_of,
)
from sofai.planning._world import DEFAULT_MEMORY_LIMIT, Answer

if TYPE_CHECKING:
    from sofai.planning.slow._compiled import CompiledSearch, SearchesInTurn
    from sofai.planning.slow._under_way import SearchUnderWay

_OUT_OF_REACH = "the goal is out of reach even without deletes"


class Search:
    """The solver `search`. It takes every task, and can go on from its first plan to cheaper ones.

    Given a hint that is not a whole plan, it also tries to complete that.
    """

    name = "search"
    anytime = True
    optimal = False

    def __init__(self, memory_limit: int | None = None, threads: int = 1, seed: int = 0) -> None:
        self.threads = threads
        self.seed = seed
        self.memory_limit = memory_limit or DEFAULT_MEMORY_LIMIT

    def open_session(
        self, task: Task
    ) -> "SearchSession | SearchUnderWay | CompiledSearch | SearchesInTurn":
        if self.optimal and is_temporal(task):
            raise Declined("it does not prove timed plans optimal")
        if not needs_compiling(task):
            return self._open_engines(task)
        from sofai.planning.slow._compiled import CompiledSearch, SearchesInTurn, StrictSearch

        search = CompiledSearch(task, self._open_engines, self.memory_limit << 20)
        if not is_temporal(task):
            return search
        from sofai.planning.slow._simulation import SimulationSession

        strict = [StrictSearch(task, only_goals, self.open_session) for only_goals in (True, False)]
        return SearchesInTurn(task, [*strict, search, SimulationSession(task, self)])

    def _open_engines(self, task: Task) -> "SearchSession | SearchUnderWay":
        if is_under_way(task):
            from sofai.planning.slow._under_way import SearchUnderWay

            return SearchUnderWay(task, lambda form: SearchSession(form, self))
        return SearchSession(task, self)

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return self.open_session(task).resume(context)


class OptimalSearch(Search):
    """The solver `search-opt`. It answers only with a plan that it has proved optimal."""

    name = "search-opt"
    anytime = False
    optimal = True


class SearchSession:
    """One engine's work on one task. Each `resume` ends with a better plan or with the slice."""

    def __init__(self, task: Task, solver: Search) -> None:
        self._task = task
        self._sequential = planning_form(task)
        self._least_cost = least_cost_of(task)
        self._solver = solver
        self._engine: _native.Search | None = None
        self._latest_hint: Answer | None = None
        self._prefix_length = 0
        self._prefix_correctness = -inf
        self._best: Plan | None = None  # the latest plan that the engine gave or was given

    @property
    def lower_bound(self) -> float:
        proved = -inf if self._engine is None else self._engine.lower_bound
        return max(proved, self._least_cost)

    @property
    def headway(self) -> float:
        """The largest share of the goals that any state has met."""
        if self._engine is None or self._engine.open_goals is None:
            return 0.0
        return max(1 - self._engine.open_goals / max(size_of(self._task).goals, 1), 0.0)

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        engine = self._prepare(context)
        plan = engine.run(context.budget.left, grace=context.spare_seconds)
        context.work.update(engine.work)
        note = f"expanded {engine.expansions} states"
        is_optimal = engine.status == "optimal"
        if plan is not None:
            if engine.worker == "prefix":
                note = f"completed a prefix of {self._prefix_length} steps and {note}"
            self._best = plan
            return Proposal(plan, note=note, optimal=is_optimal, worker=engine.worker)
        if is_optimal and self._best is not None:
            return Proposal(self._best, note=note, optimal=True, worker=engine.worker)
        if engine.status == "unsolvable":
            raise Unsolvable(note if engine.expansions else _OUT_OF_REACH)
        if engine.status != "searching":
            raise GaveUp(self._why_given_up(engine))
        if not engine.is_grounded:
            note += ", and had not yet grounded the task"
        elif engine.open_goals:
            note += f", one of which lacked only {engine.open_goals} of the goal's facts"
        raise OutOfTime(note)

    def close(self) -> None:
        self._engine = None

    def _why_given_up(self, engine: _native.Search) -> str:
        if engine.status == "out of memory":
            return f"it reached its memory limit of {self._solver.memory_limit} MiB"
        if engine.status == "unbounded":
            return "no plan is the cheapest, since repeating some steps lowers the cost without end"
        if self._best is not None:
            return "it has nothing more to try"
        return "it has run out of plans to try"

    def _prepare(self, context: Context[Answer]) -> _native.Search:
        """Start the engine, and pass on to it what the other solvers have found."""
        solver = self._solver
        if self._engine is None:
            self._engine = _native.Search(
                compiled(self._task),
                solver.memory_limit << 20,
                solver.optimal,
                solver.threads,
                solver.seed,
            )
        self._pass_on_hint(self._engine, context)
        for source in context.guidance:
            if isinstance(source, _native.Model):
                self._engine.guide(source)
        return self._engine

    def _pass_on_hint(self, engine: _native.Search, context: Context[Answer]) -> None:
        """The engine improves a whole plan, and completes the part that meets the most goals."""
        hint = context.hint if context.checked_hint is None else context.checked_hint
        if hint is None or hint is self._latest_hint or hint == self._best:
            return
        plan, _, correctness, _ = check_plan(self._sequential, hint, context.budget.left)
        self._latest_hint = hint
        if correctness >= 1:
            engine.offer(plan)
            self._best = plan
        elif correctness > self._prefix_correctness:
            engine.suggest(plan)
            self._prefix_length, self._prefix_correctness = len(plan), correctness


def first_plan(
    task: Task, seconds: float, memory_cap: int, check: Callable[[], None] | None = None
) -> Plan | None:
    """The engine's first plan, or None if there is none. `check` can stop it by raising."""
    engine = _native.Search(compiled(task), memory_cap)
    plan = engine.run(seconds, check)
    if plan is None and engine.status != "unsolvable":
        raise OutOfTime("the search did not finish")
    return plan
