"""Shares the time for labelling between making problems, small ones and large ones."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from random import Random

from sofai.core import Budget, OutOfTime
from sofai.planning.fast._model import Model
from sofai.planning.training._exact import ExactLabeller
from sofai.planning.training._imitation import PlanLabeller
from sofai.planning.training._problems import Problems
from sofai.planning.training._training_set import TrainingSet
from sofai.planning.training._variants import GoalForms

_MOST_THREADS = 8  # labelling holds the GIL between its native calls, which limits what more gain
_FOREVER = 1e12  # seconds

# The shares of the time for making problems, for exact labels and for plans. Before there is a
# model, plans come from the search alone and are far from optimal, so they get little.
_SHARES_WITH_FEW_PROBLEMS = (0.6, 0.3, 0.1)
_SHARES_WITH_MODEL_AND_FEW = (0.45, 0.25, 0.3)
_SHARES_WITHOUT_MODEL = (0.15, 0.7, 0.15)
_SHARES_WITH_MODEL = (0.1, 0.35, 0.55)
_SHARES_WITHOUT_EXACT_LABELS = (0.15, 0.15, 0.7)
_FEW_PROBLEMS = 20
_FEW_EXACT_EXAMPLES = 200
_FEW_PLAN_EXAMPLES = 1000


class Labelling:
    def __init__(
        self,
        problems: Problems,
        goal_forms: GoalForms,
        examples: TrainingSet,
        seed: int,
        threads: int,
    ) -> None:
        self._problems = problems
        self._examples = examples
        self._exact = ExactLabeller(problems, goal_forms, examples)
        self._plans = PlanLabeller(problems, self._exact, examples)
        self._rng = Random(seed)
        self._threads = min(threads, _MOST_THREADS)

    def run(self, model: Model | None, budget: Budget) -> None:
        stop = threading.Event()

        def clock() -> float:
            """Ctrl-C reaches only the calling thread, so for the others it ends the time."""
            return budget.clock() + (_FOREVER if stop.is_set() else 0)

        shared = Budget(budget.left, clock, stop=budget.stop)
        rngs = [Random(self._rng.getrandbits(63)) for _ in range(self._threads)]
        with ThreadPoolExecutor(len(rngs)) as pool:
            try:
                workers = [
                    pool.submit(copy_context().run, self._work, model, shared, rng) for rng in rngs
                ]
                for worker in workers:
                    worker.result()
            finally:
                stop.set()

    def _work(self, model: Model | None, budget: Budget, rng: Random) -> None:
        jobs: list[Callable[[], None]] = [
            lambda: self._make_problem(budget, rng),
            lambda: self._exact.label(model, budget, rng),
            lambda: self._plans.label(model, budget, rng),
        ]
        spent = [0.0] * len(jobs)
        while budget.left > 0:
            shares = self._shares(model)
            behind = min(range(len(jobs)), key=lambda job: spent[job] / shares[job])
            due = behind if self._problems.by_size else 0
            began = budget.spent
            with suppress(OutOfTime, MemoryError):
                jobs[due]()
            spent[due] += budget.spent - began

    def _make_problem(self, budget: Budget, rng: Random) -> None:
        """While examples are scarce, even the plan that checked the problem is worth labelling."""
        problem = self._problems.make_one(budget, rng)
        if problem and problem.plan and len(self._examples.plans) < _FEW_PLAN_EXAMPLES:
            self._plans.label_plan(problem.plan, 0, budget, rng)

    def _shares(self, model: Model | None) -> tuple[float, float, float]:
        if self._problems.count < _FEW_PROBLEMS:
            return _SHARES_WITH_FEW_PROBLEMS if model is None else _SHARES_WITH_MODEL_AND_FEW
        if model is not None and len(self._examples.exact) < _FEW_EXACT_EXAMPLES:
            return _SHARES_WITHOUT_EXACT_LABELS
        return _SHARES_WITHOUT_MODEL if model is None else _SHARES_WITH_MODEL
