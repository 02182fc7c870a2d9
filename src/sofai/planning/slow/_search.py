"""The embedded slow solvers, `search` and `search-opt`. The engine itself is in csrc/search."""

from collections.abc import Callable
from math import inf

from sofai import _native
from sofai.core import Budget, Context, Declined, GaveUp, OutOfTime, Proposal, Unsolvable
from sofai.pddl import Task
from sofai.pddl._internal import Plan, check_plan, compiled, is_temporal, planning_form, size_of
from sofai.planning._world import Answer

DEFAULT_MEMORY_LIMIT = 2048  # MiB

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
        self._memory_limit = memory_limit or DEFAULT_MEMORY_LIMIT

    def open_session(self, task: Task) -> "SearchSession":
        if is_temporal(task):
            if self.optimal:
                raise Declined("it does not prove timed plans optimal")
            return TemporalSession(task, self._memory_limit)
        return SearchSession(task, self._memory_limit, self.optimal)

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return self.open_session(task).resume(context)


class OptimalSearch(Search):
    """The solver `search-opt`. It answers only with a plan that it has proved optimal."""

    name = "search-opt"
    anytime = False
    optimal = True


class ReachabilityTest:
    """The proof of `sofai check` that a goal is out of reach, as a search tries it now and then.

    It sees more than the engine's own relaxation does, such as the ranges of numbers. It cannot be
    paused, so each try starts anew and gets a share of the time that the search has had.
    """

    _FIRST_TRY_SECONDS = 0.016  # easy tasks are solved by then, and never pay for it
    _GROWTH = 4  # of the search's time from one try to the next
    _SHARE_OF_TIME = 1 / 8
    _SHARE_OF_MEMORY = 1 / 8  # the engine holds its own memory meanwhile

    def __init__(self, task: Task, memory_limit: int) -> None:
        self._task = task
        self._memory_cap = memory_limit << 20
        self._searched = 0.0
        # Without further features, the engine's grounding proves just as much.
        self._next_try = self._FIRST_TRY_SECONDS if task.features - {"equality"} else inf

    @property
    def seconds_to_next_try(self) -> float:
        return max(self._next_try - self._searched, 0.0)

    def after_searching(self, seconds: float, budget: Budget) -> None:
        """Make a try if one is due, and raise `Unsolvable` if it finds the proof."""
        self._searched += seconds
        if self._searched < self._next_try or budget.left == 0:
            return
        allowance = self._SHARE_OF_TIME * self._searched
        try:
            self.prove(min(allowance, budget.left), self._SHARE_OF_MEMORY)
        except OutOfTime:
            self._next_try = self._searched * self._GROWTH
        else:
            self._next_try = inf

    def prove(self, seconds: float, share_of_memory: float = 1.0) -> None:
        """Raise `Unsolvable` if there is such a proof, and the memory is enough to find it."""
        memory_cap = int(share_of_memory * self._memory_cap)
        try:
            is_hopeless = _native.is_hopeless(compiled(self._task), seconds, memory_cap)
        except MemoryError:
            return
        if is_hopeless:
            raise Unsolvable(_OUT_OF_REACH)


class SearchSession:
    """One engine's work on one task. Each `resume` ends with a better plan or with the slice."""

    def __init__(self, task: Task, memory_limit: int, optimal: bool) -> None:
        self._task = task
        self._sequential = planning_form(task)
        self._memory_limit = memory_limit
        self._optimal = optimal
        self._engine: _native.Search | None = None
        self._latest_hint: Answer | None = None
        self._prefix_length = 0
        self._prefix_correctness = -inf
        self._best: Plan | None = None  # the latest plan that the engine gave or was given
        self._reachability = ReachabilityTest(task, memory_limit)

    @property
    def lower_bound(self) -> float | None:
        return None if self._engine is None else self._engine.lower_bound

    @property
    def headway(self) -> float:
        """The largest share of the goals that any state has met."""
        if self._engine is None or self._engine.open_goals is None:
            return 0.0
        return max(1 - self._engine.open_goals / max(size_of(self._task).goals, 1), 0.0)

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        engine = self._prepare(context)
        plan = self._run(engine, context.budget)
        work = f"expanded {engine.expansions} states"
        if plan is not None:
            if self._best is None and engine.completes_prefix:
                work = f"completed a prefix of {self._prefix_length} steps and {work}"
            self._best = plan
            return Proposal(plan, note=work, optimal=engine.optimal)
        if engine.optimal and self._best is not None:
            return Proposal(self._best, note=work, optimal=True)
        if engine.unsolvable:
            raise Unsolvable(work if engine.expansions else _OUT_OF_REACH)
        raise self._unfinished(engine)

    def close(self) -> None:
        self._engine = None

    def _run(self, engine: _native.Search, budget: Budget) -> Plan | None:
        """Run the engine. Until there is a plan, it pauses for the test of reachability."""
        if self._best is not None:
            return engine.run(budget.left)
        while True:
            stretch = budget.portion(self._reachability.seconds_to_next_try)
            plan = engine.run(stretch.left)
            if plan is not None or engine.unsolvable or engine.optimal or engine.out_of_memory:
                return plan
            self._reachability.after_searching(stretch.spent, budget)
            if budget.left == 0:
                return None

    def _unfinished(self, engine: _native.Search) -> GaveUp | OutOfTime:
        """Why a run ended with neither a plan nor a proof."""
        if engine.out_of_memory:
            return GaveUp(f"it reached its memory limit of {self._memory_limit} MiB")
        work = f"expanded {engine.expansions} states"
        if not engine.is_grounded:
            work += ", and had not yet grounded the task"
        elif engine.open_goals:
            work += f", one of which lacked only {engine.open_goals} of the goal's facts"
        return OutOfTime(work)

    def _prepare(self, context: Context[Answer]) -> _native.Search:
        """Start the engine, and pass on to it what the other solvers have found."""
        if self._engine is None:
            memory_cap = self._memory_limit << 20
            self._engine = _native.Search(compiled(self._task), None, memory_cap, self._optimal)
        if not self._optimal:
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


class TemporalSession(SearchSession):
    """The engine searches the planning form, so its proofs say nothing of the temporal task."""

    def __init__(self, task: Task, memory_limit: int) -> None:
        super().__init__(task, memory_limit, optimal=False)

    @property
    def lower_bound(self) -> float | None:
        return None

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        engine = self._prepare(context)
        plan = self._run(engine, context.budget)
        if plan is not None:
            self._best = plan
            return Proposal(plan, note=f"expanded {engine.expansions} states")
        if not (engine.unsolvable or engine.optimal):
            raise self._unfinished(engine)
        if self._best is not None:
            raise GaveUp("it has nothing more to try")
        self._reachability.prove(context.budget.left)
        raise GaveUp("it found no plan whose steps could also be taken one after another")


def first_plan(
    task: Task, seconds: float, memory_cap: int, check: Callable[[], None] | None = None
) -> Plan | None:
    """The engine's first plan, or None if there is none. `check` can stop it by raising."""
    engine = _native.Search(compiled(task), None, memory_cap)
    plan = engine.run(seconds, check)
    if plan is None and not engine.unsolvable:
        raise OutOfTime("the search did not finish")
    return plan
