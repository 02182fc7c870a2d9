"""The problems that a model learns from: those that were given, and those made from them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log
from random import Random

from sofai import _native
from sofai.core import Budget, OutOfTime
from sofai.pddl import Task
from sofai.pddl._derive import derived_from, objects_of
from sofai.pddl._internal import Plan, compiled, size_of
from sofai.planning.training._shrinking import quick_plan

# A round has only seconds for labelling, so no single search may take much of it.
SEARCH_SECONDS = 0.1
_SAMPLING_SECONDS = 0.5  # for one sample of a large problem
# The search that shows that a made problem has a plan gets this long, and more for each object.
_CHECK_SECONDS = 0.002
_CHECK_SECONDS_PER_OBJECT = 0.0003
_MOST_MADE = 400  # after that, a new problem takes the place of an old one

# Some problems are as small as can be, for exact labels. The others spread over all sizes.
_TINY_CHANCE = 0.5
_MOST_TINY_GOALS = 3
_MOST_TINY_SPARES = 3
_MOST_SPARES_PER_GOAL = 4
_TRIES_WITH_MORE_SPARES = 3
# The most goals to try rise after a success near that number, and fall when a check runs out.
_FIRST_MOST_GOALS = 12.0
_RISE = 1.25
_FALL = 0.9

_NEW_SAMPLE_CHANCE = 0.15  # for each problem that is made
# How the share of objects in a sample changes when that is too large, and when it is not.
_THINNING = 0.5
_THICKENING = 1.3


@dataclass
class Problem:
    """A task, the best plan known for it, and the time that the search gets to find a first one."""

    task: Task
    plan: Plan | None = None
    seconds: float = SEARCH_SECONDS

    def __post_init__(self) -> None:
        self.size = len(objects_of(self.task))


class Problems:
    """Threads can share it. `by_size` has the smallest first, and is replaced when it changes.

    New problems are subproblems of `sources`.
    """

    def __init__(self, given: Sequence[Problem], sources: Sequence[Task]) -> None:
        self.by_size = sorted(given, key=lambda problem: problem.size)
        self.made: list[Problem] = []
        self._given = list(given)
        self._sources = sources
        self._shares = [1.0] * len(sources)
        self._most_goals = _FIRST_MOST_GOALS
        self._latest: tuple[int, _native.SubproblemMaker] | None = None
        self._lock = threading.Lock()

    def make_one(self, budget: Budget, rng: Random) -> None:
        """Make a subproblem, and keep it if a short search solves it."""
        if (sample := self._sample(budget, rng)) is None:
            return
        source, maker = self._sources[sample[0]], sample[1]
        goals, spares = _draw_size(min(size_of(source).goals, self._most_goals), rng)
        seed = rng.getrandbits(63)
        for _ in range(_TRIES_WITH_MORE_SPARES):
            task = derived_from(source, maker.subproblem(goals, spares, seed, budget.left))
            check = budget.portion(
                _CHECK_SECONDS + _CHECK_SECONDS_PER_OBJECT * size_of(task).objects
            )
            if plan := quick_plan(task, check):
                self._add(Problem(task, plan), rng)
            if plan is not None or check.left == 0:
                self._adapt_size(goals, is_solved=plan is not None)
                return
            spares += 1 + spares + goals // 2

    def _adapt_size(self, goals: int, is_solved: bool) -> None:
        if is_solved:
            self._most_goals = max(self._most_goals, min(2 * goals, _RISE * self._most_goals))
        elif goals > _MOST_TINY_GOALS:
            self._most_goals *= _FALL

    def _sample(self, budget: Budget, rng: Random) -> tuple[int, _native.SubproblemMaker] | None:
        """A source's index, and a maker of its subproblems."""
        latest = self._latest
        index = rng.randrange(len(self._sources))
        if latest is not None:
            is_whole_already = latest[0] == index and self._shares[index] == 1
            if is_whole_already or rng.random() >= _NEW_SAMPLE_CHANCE:
                return latest
        task, share = compiled(self._sources[index]), self._shares[index]
        try:
            maker = _native.SubproblemMaker(
                task, share, rng.getrandbits(63), min(budget.left, _SAMPLING_SECONDS)
            )
        except (MemoryError, OutOfTime):
            budget.check()
            self._shares[index] = share * _THINNING
            return latest
        self._shares[index] = min(share * _THICKENING, 1)
        if not maker.has_targets():
            return latest
        self._latest = index, maker
        return index, maker

    def _add(self, problem: Problem, rng: Random) -> None:
        with self._lock:
            if len(self.made) < _MOST_MADE:
                self.made.append(problem)
            else:
                self.made[rng.randrange(_MOST_MADE)] = problem
            self.by_size = sorted(self._given + self.made, key=lambda each: each.size)


def _draw_size(most_goals: float, rng: Random) -> tuple[int, int]:
    """The numbers of goals and of spare objects."""
    if rng.random() < _TINY_CHANCE:
        return rng.randint(1, _MOST_TINY_GOALS), rng.randint(0, _MOST_TINY_SPARES)
    goals = _log_uniform(max(most_goals, _MOST_TINY_GOALS), rng)
    return goals, _log_uniform(_MOST_SPARES_PER_GOAL * (goals + 2), rng)


def _log_uniform(most: float, rng: Random) -> int:
    """From 2 to `most`, with each doubling as likely as any other."""
    return round(exp(rng.uniform(log(2), log(most))))
