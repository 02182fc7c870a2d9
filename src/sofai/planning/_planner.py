"""The metacognitive agent, set up for PDDL tasks."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from math import inf
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

from sofai import _native, pddl
from sofai._records import replace
from sofai.core import Agent, Budget, Decision, Experience, OutOfTime, Policy, Status
from sofai.core.budget import usable_cores
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import compiled, is_temporal, planning_form
from sofai.planning._result import KEPT, Learning, Result, result_of, result_without_plan
from sofai.planning._solvers import Catalogue, LlmSettings, Solvers, reusable
from sofai.planning._world import DEFAULT_MEMORY_LIMIT, PlanSolver, describe, judge

if TYPE_CHECKING:
    from sofai._system.memory import MemoryFolder
    from sofai.pddl._text import PlanLike
    from sofai.planning._episodes import Episodes
    from sofai.planning.fast._model import Model

MOST_PLANS = 1000  # of `alternatives`
_MOST_MIB = 1 << 40  # as bytes, any more would come near the range of a 64-bit integer
_MOST_THREADS = 4096
_LARGEST_SEED = 1_000_000_000  # which every solver can take, as a signed 32-bit integer

OnPlan = Callable[[Result], object]
Progress = Callable[[str], object]


class Listeners(NamedTuple):
    on_plan: OnPlan | None
    progress: Progress | None


class _Memory(NamedTuple):
    folder: "MemoryFolder"
    episodes: "Episodes"


class Planner:
    """Plans with fast solvers where they suffice, and slow ones where not.

    `s1` and `s2` take solver names or objects, one or a list, and "none" or [] for none. By default
    S1 is `plansformer`, and `cases` too with `memory`; S2 is `search`, and where installed
    `fd`, or `kairos` and `lpg` for a temporal task.
    `memory` is a folder for experience; without it nothing is stored.

    A plan that meets a share `threshold` of the goals is adopted at once. One that meets
    `min_correctness` is returned if nothing better is worth waiting for. `provider` is ONNX
    Runtime's, or "auto" for the fastest way. `memory_limit`, in MiB, caps what one solve adds to
    this process, and each outside planner.

    `improve` says how long to look for a cheaper plan than the first: "off" not at all, "auto"
    while that is worth the time, and "full" until the limit or a proof of optimality.
    With `practice` on "auto", the Plansformer learns from a task that search is not on course to
    solve, if the limit is long enough. The planner keeps that model. "off" never does so.

    `threads` is the most threads that the search and practice run on. None stands for the cores
    that the process may use. `seed` varies the choices of `search`, of `lpg` and of an LLM.

    The other keywords, such as `base_url` and `rounds`, are the options of the solver `llm:MODEL`.

    Models load here, so that `solve` keeps its deadline. Threads can share a planner, and it
    is pickled as its settings.
    """

    _loads_models_on_demand = False

    def __init__(
        self,
        s1: Solvers = None,
        s2: Solvers = None,
        memory: str | os.PathLike[str] | None = None,
        *,
        min_correctness: float = 1.0,
        threshold: float = 1.0,
        provider: str = "auto",
        memory_limit: int | None = None,
        improve: str = "auto",
        practice: str = "auto",
        threads: int | None = None,
        seed: int = 0,
        **llm_options: Any,
    ) -> None:
        if not 0 <= min_correctness <= 1:
            raise InputError(f"the minimum correctness must be from 0 to 1, not {min_correctness}")
        if memory_limit is not None and not 1 <= memory_limit <= _MOST_MIB:
            raise InputError(f"the memory limit must be a number of MiB from 1, not {memory_limit}")
        if threads is not None:
            threads = _whole_number("the number of threads", threads, 1, _MOST_THREADS)
        seed = _whole_number("the seed", seed, 0, _LARGEST_SEED)
        policy = Policy(
            threshold=threshold, min_quality=min_correctness, improve=improve, practice=practice
        )
        llms = LlmSettings(llm_options, seed, has_memory=memory is not None)
        folder = None
        if memory is not None:
            from sofai._system.memory import MemoryFolder

            folder = MemoryFolder(memory)
        s1, s2 = reusable(s1), reusable(s2)
        self._settings = {
            "s1": s1,
            "s2": s2,
            "memory": None if folder is None else os.fspath(folder),
            "min_correctness": min_correctness,
            "threshold": threshold,
            "provider": provider,
            "memory_limit": memory_limit,
            "improve": improve,
            "practice": practice,
            "threads": threads,
            "seed": seed,
            **llm_options,
        }
        catalogue = Catalogue(
            memory=folder,
            provider=provider,
            memory_limit=memory_limit and int(memory_limit),
            threads=threads or usable_cores(),
            seed=seed,
            on_demand=self._loads_models_on_demand,
            llms=llms,
        )
        self._catalogue = catalogue
        self._memory_limit = catalogue.memory_limit
        self._last_plan: list[str] = []
        if not self._loads_models_on_demand:
            for module in ("_reason", "_replanning"):  # a solve may have no time to import them
                __import__(f"sofai.planning.{module}")
        with _tolerating_outages(folder):  # each solve will warn of them
            slow = catalogue.solvers(s2, 2)
            fast = catalogue.solvers(s1, 1)
            if not fast and not slow:
                raise InputError("there is no solver: S1 and S2 are both none")
            # Whoever names only optimal solvers wants their proof, even with an earlier plan.
            if improve == "auto" and not fast and all(map(_is_optimal, slow)):
                policy = replace(policy, improve="full")
            self.agent: Agent[Task, Any] = Agent(
                judge, s1=fast, s2=slow, policy=policy, self_model=Experience(describe, folder)
            )
            self._memory: _Memory | None = None
            if folder is not None:
                from sofai.planning._episodes import Episodes
                from sofai.planning._reflection import StoredRegrets

                self._memory = _Memory(folder, Episodes(folder))
                self.agent.regrets = StoredRegrets(folder, catalogue.memory_limit)
        self._llm_client = llms.client
        if self._llm_client is not None:
            self._llm_client.start(self._memory.episodes if self._memory else None)

    def solve(
        self,
        task: Task,
        time_limit: float = 60.0,
        previous: "PlanLike | None" = None,
        on_plan: OnPlan | None = None,
        stop: Event | None = None,
        *,
        progress: Progress | None = None,
    ) -> Result:
        """Plan within `time_limit` seconds. Any plan returned has passed the validator.

        `previous` is an earlier plan, whole or without the steps that have been taken. What is left
        of it is kept if it still holds and nothing cheaper is found, and repaired if it is broken.

        `on_plan` is called with a `Result` for the first valid plan, and for each cheaper one.
        Setting `stop`, from any thread, ends the call with the best plan so far. `progress` is told
        of each stage of practice.
        """
        if not isinstance(task, Task):
            raise InputError(f"solve takes a task from sofai.pddl.load, not {task!r:.80}")
        _check_hooks(on_plan, stop, progress)
        with _StoppedBy(stop):
            return self._solve(
                task, Budget(time_limit, stop=stop), Listeners(on_plan, progress), previous
            )

    def solve_files(
        self,
        domain: str | os.PathLike[str],
        problem: str | os.PathLike[str],
        time_limit: float = 60.0,
        *,
        on_plan: OnPlan | None = None,
        stop: Event | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Like `solve`, with the reading of the files inside the limit and inside `seconds`."""
        _check_hooks(on_plan, stop, progress)
        budget = Budget(time_limit, stop=stop)
        with _StoppedBy(stop):
            try:
                task = pddl.load(domain, problem, time_limit=time_limit)
            except OutOfTime:
                reason = "reading was stopped" if budget.stopped else "reading took all the time"
                return result_without_plan(Status.TIMEOUT, budget.spent, reason)
            return self._solve(task, budget, Listeners(on_plan, progress))

    def alternatives(
        self, task: Task, count: int, time_limit: float = 60.0, *, stop: Event | None = None
    ) -> list[Result]:
        """Results with up to `count` plans that really differ, the cheapest first.

        None is another in a new order, or with idle steps added. There are fewer if the task has
        no more, or if the time runs out. If there are none, `solve` says why.
        """
        _check_hooks(None, stop, None)
        results = plans_from(self, partial(self.solve, task), count, time_limit, stop=stop)
        return [result for result in results if result.plan is not None]

    def reflect(self, time_limit: float = 60.0) -> dict[str, float]:
        """Solve S1's recent problems again with an optimal S2, and keep the better plans.

        It returns the reflection factor by domain name: the share of problems on which S2 did
        better. From then on, phase 2 pays for a cheaper plan where that is worth the time.
        """
        from sofai.planning._reflection import reflect

        return reflect(self.agent, self._needing_memory("reflect").episodes, Budget(time_limit))

    def learn(
        self,
        tasks: Iterable[Task] | None = None,
        time_limit: float = 600.0,
        *,
        seed: int = 0,
        progress: Callable[[str], None] | None = None,
    ) -> list[Learning]:
        """Train a Plansformer on `tasks` of one domain, or on each domain in the memory.

        A model that is no worse than the one in use replaces it, here and in the memory, unless
        it makes the planner slower or its plans dearer than `search` alone. `progress`
        is told of each stage.
        """
        if not 0 < time_limit < inf:
            raise InputError(f"learning needs a time limit above 0, not {time_limit}")
        from sofai.planning._learning import learn_domains

        folder, episodes = self._needing_memory("learn")
        report = progress or (lambda stage: None)
        solve = self._solve_for_comparison if self.agent.s2 else None
        budget = Budget(time_limit)
        return learn_domains(self.agent, folder, episodes, tasks, budget, seed, report, solve)

    def _solve_for_comparison(
        self, model: "Model | None", task: Task, seconds: float, stop: Event
    ) -> Result:
        """Solve with `search`, and with this model or no S1. Nothing is remembered."""
        from sofai.planning.fast._plansformer import Plansformer

        fast = Plansformer(on_demand=True, memory_limit=self._memory_limit)
        if model is not None:
            fast.models[model.card.fingerprint] = model
        improve = "off" if self._settings["improve"] == "off" else "auto"
        s1 = fast if model else "none"
        planner = Planner(
            s1,
            "search",
            memory_limit=self._memory_limit,
            improve=improve,
            practice="off",
            threads=1,
        )
        return planner.solve(task, seconds, stop=stop)

    def _needing_memory(self, verb: str) -> _Memory:
        if self._memory is None:
            raise InputError(f"to {verb}, a planner needs a memory: Planner(memory=FOLDER)")
        return self._memory

    def _solve(
        self, task: Task, budget: Budget, listeners: Listeners, previous: "PlanLike | None" = None
    ) -> Result:
        def decide() -> Result:
            return self._decide(task, budget, listeners, previous)

        # All solvers share one model of the task, and one count of memory.
        memory_cap = (self._memory_limit or DEFAULT_MEMORY_LIMIT) << 20
        token = _native.current_solve.set(_native.Solve(compiled(task), memory_cap))
        try:
            if self._llm_client is None:
                return decide()
            return self._llm_client.accounted(task, decide)
        finally:
            _native.current_solve.reset(token)

    def _decide(
        self, task: Task, budget: Budget, listeners: Listeners, previous: "PlanLike | None"
    ) -> Result:
        # A plan in hand may need no solver, and making the form would double the time.
        if is_temporal(task) and previous is None:
            with suppress(OutOfTime):  # the agent then finds that no time is left
                planning_form(task, budget.left)  # which the task keeps for all solvers
        s1_first: Sequence[PlanSolver] = ()
        s1_last: Sequence[PlanSolver] = ()
        warnings: tuple[str, ...] = ()
        if previous is not None:
            from sofai.planning._replanning import solvers_of_previous

            s1_first, warnings = solvers_of_previous(previous, task, self.agent, budget)
        elif len(self._last_plan) > 1:
            from sofai.planning._replanning import solvers_of_rest

            s1_last = solvers_of_rest(self._last_plan, task, budget)
        before = budget.spent
        on_plan, progress = listeners

        def on_answer(decision: Decision[Any]) -> None:
            if on_plan is not None:
                with _StoppedBy(None):  # the caller's own calls are not ours to stop
                    on_plan(result_of(task, decision, budget.spent, before))

        with _tolerating_outages(self._memory) as outages:
            decision = self.agent.solve(
                task,
                budget,
                on_answer=None if on_plan is None else on_answer,
                progress=progress,
                s1_first=s1_first,
                s1_last=s1_last,
            )
            if previous is None and decision.status is Status.SOLVED:
                self._last_plan = list(decision.answer or [])
            # A loop that replans after each step would otherwise store every state on its way.
            is_new = decision.solver != KEPT
            if is_new:
                self.agent.learn(task, decision)
            result = result_of(task, decision, budget.spent, before)
            if result.plan is None:
                from sofai.planning._reason import reason_for

                reason = reason_for(task, decision, budget, self._memory_limit)
                result = replace(result, reason=reason, seconds=budget.spent)
            if is_new and self._memory is not None:
                self._memory.episodes.add(task, result)
        if outages:
            warnings += (f"{outages[0]}; planning went on without it",)
        return replace(result, warnings=result.warnings + warnings) if warnings else result

    def __getstate__(self) -> dict[str, Any]:
        """A copy has no transcript, since it would overwrite that of the original."""
        return {name: value for name, value in self._settings.items() if name != "transcript"}

    def __setstate__(self, settings: dict[str, Any]) -> None:
        Planner.__init__(self, **settings)

    def __copy__(self) -> "Planner":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


def plans_from(
    planner: Planner,
    solve: Callable[..., Result],
    count: int,
    time_limit: float,
    on_plan: OnPlan | None = None,
    stop: Event | None = None,
) -> list[Result]:
    """Up to `count` results, the cheapest first. If there is no plan, the only one says why.

    `solve(time_limit, on_plan=, stop=)` is the call of the planner that gives the first.
    """
    count = _whole_number("the number of plans", count, 1, MOST_PLANS)
    if count == 1:
        return [solve(time_limit, on_plan=on_plan, stop=stop)]
    from sofai.planning._alternatives import find_alternatives
    from sofai.planning.slow._search import Search

    # Other solvers know a domain by its text, which cannot ban a step.
    solvers = [*planner.agent.s2, *planner._catalogue.solvers("search", 2)]  # noqa: SLF001
    search = next(solver for solver in solvers if isinstance(solver, Search))
    budget, improve = Budget(time_limit, stop=stop), planner.agent.policy.improve
    with _StoppedBy(stop):
        return find_alternatives(solve, count, budget, on_plan, search, improve)


def _tolerating_outages(memory: object) -> AbstractContextManager[Sequence[str]]:
    """A block in which a memory that cannot be written is only noted, in the list that it gives."""
    if memory is None:
        return nullcontext(())
    from sofai._system.stores.outage import tolerating_outages

    return tolerating_outages()


class _StoppedBy:
    """Inside this block, compiled code gives up once `stop` is set, as it does at a deadline."""

    def __init__(self, stop: Event | None) -> None:
        self._stop = stop

    def __enter__(self) -> None:
        self._token = _native.stop_event.set(self._stop)

    def __exit__(self, *exception: object) -> None:
        _native.stop_event.reset(self._token)


def _is_optimal(solver: PlanSolver) -> bool:
    return getattr(solver, "optimal", False) is True


def _whole_number(subject: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, SupportsIndex) or not least <= int(value) <= most:
        raise InputError(
            f"{subject} must be a whole number from {least} to {most:,}, not {value!r:.80}"
        )
    return int(value)


def _check_hooks(on_plan: object, stop: object, progress: object) -> None:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of a text, not {progress!r:.80}")
    if on_plan is not None and not callable(on_plan):
        raise InputError(f"on_plan must be a function of a Result, not {on_plan!r:.80}")
    if stop is not None and not hasattr(stop, "is_set"):
        raise InputError(f"stop must be a threading.Event, not {stop!r:.80}")
