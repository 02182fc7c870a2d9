"""The problems that a model learns from: those that were given, and those made from them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import exp, log
from random import Random

from sofai import _native
from sofai.core import Budget, OutOfTime
from sofai.pddl import Task
from sofai.pddl._derive import derived_from, objects_of
from sofai.pddl._internal import Plan, compiled, size_of
from sofai.planning.training._shrinking import quick_plan, with_reachable_goals
from sofai.planning.training._variants import GoalForms, with_random_goal

# A round has only seconds for labelling, so no single search may take much of it.
SEARCH_SECONDS = 0.1
_SAMPLING_SECONDS = 0.5  # for one sample of a large problem
# The search that shows that a made problem has a plan gets this long, and more for each object.
_CHECK_SECONDS = 0.002
_CHECK_SECONDS_PER_OBJECT = 0.0003
_MOST_MADE = 400  # after that, a new problem takes the place of an old one

# The latest of those that the check could not decide stay too. The model may come to solve them.
_MOST_HARD = 6
_SECONDS_FOR_A_HARD_PROBLEM = 0.02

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

# A large task is first cut down to this many objects, from which several miniatures are made.
_OBJECTS_OF_A_SAMPLE = 150
_FIRST_MOST_OBJECTS, _FEWEST_OBJECTS = 16.0, 4
_OWN_GOAL_CHANCE = 0.8  # of a miniature
# The two ways share the time by what each has given a second. A problem is worth the square of its
# plan's steps, up to a limit, since the shortest ones teach little.
_MOST_STEPS_COUNTED = 20
_WORTH_ON_TRUST, _SECONDS_ON_TRUST = 1000, 0.05  # since setting up may come first
_LEAST_TIME_SHARE = 0.15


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

    New problems are made from `sources`.
    """

    def __init__(self, given: Sequence[Problem], sources: Sequence[Task]) -> None:
        self.by_size = sorted(given, key=lambda problem: problem.size)
        self.made: list[Problem] = []
        self._given = list(given)
        self._hard: deque[Problem] = deque(maxlen=_MOST_HARD)
        self._ways = [_Way(_Subproblems(sources).make), _Way(_Miniatures(sources).make)]
        self._lock = threading.Lock()

    def make_one(self, budget: Budget, rng: Random) -> Problem | None:
        """Make a problem, and give it if a short search solves it."""
        least = _LEAST_TIME_SHARE * max(way.merit for way in self._ways)
        way = min(self._ways, key=lambda way: way.seconds / max(way.merit, least))
        began = time.thread_time()
        try:
            problem = way.make(budget, rng)
        finally:
            way.seconds += time.thread_time() - began
        if problem is None:
            return None
        self._add(problem, rng)
        if problem.plan is None:
            return None
        way.worth += min(len(problem.plan), _MOST_STEPS_COUNTED) ** 2
        return problem

    @property
    def count(self) -> int:
        """Of those that were given, or made and solved."""
        return len(self._given) + len(self.made)

    def largest_solved(self, count: int) -> list[Task]:
        return [problem.task for problem in self.by_size if problem.plan is not None][-count:]

    def _add(self, problem: Problem, rng: Random) -> None:
        with self._lock:
            if problem.plan is None:
                self._hard.append(problem)
            elif len(self.made) < _MOST_MADE:
                self.made.append(problem)
            else:
                self.made[rng.randrange(_MOST_MADE)] = problem
            problems = [*self._given, *self.made, *self._hard]
            self.by_size = sorted(problems, key=lambda each: each.size)


@dataclass
class _Way:
    """A way to make problems, the time that it has had, and the worth of its problems."""

    make: Callable[[Budget, Random], Problem | None]
    seconds: float = 0.0
    worth: int = 0

    @property
    def merit(self) -> float:
        return (self.worth + _WORTH_ON_TRUST) / (self.seconds + _SECONDS_ON_TRUST)


class _Subproblems:
    """Problems for a few goals, with the objects of their relaxed plans."""

    def __init__(self, sources: Sequence[Task]) -> None:
        self._sources = sources
        self._shares = [1.0] * len(sources)
        self._most_goals = _FIRST_MOST_GOALS
        self._latest: tuple[int, _native.SubproblemMaker] | None = None

    def make(self, budget: Budget, rng: Random) -> Problem | None:
        if (sample := self._sample(budget, rng)) is None:
            return None
        source, maker = self._sources[sample[0]], sample[1]
        goals, spares = _draw_size(min(size_of(source).goals, self._most_goals), rng)
        seed = rng.getrandbits(63)
        for _ in range(_TRIES_WITH_MORE_SPARES):
            task = derived_from(source, maker.subproblem(goals, spares, seed, budget.left))
            check = _time_to_check(task, budget)
            plan = quick_plan(task, check)
            if plan is not None or check.left == 0:
                self._adapt_size(goals, is_solved=plan is not None)
                return Problem(task, plan) if plan else None
            spares += 1 + spares + goals // 2
        return None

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


class _Miniatures:
    """Problems with a few objects of each kind, which need no grounding of their source."""

    def __init__(self, sources: Sequence[Task]) -> None:
        self._sources = sources
        self._goal_forms = GoalForms(sources)
        self._most_objects = _FIRST_MOST_OBJECTS
        self._sample: Task | None = None

    def make(self, budget: Budget, rng: Random) -> Problem | None:
        if self._sample is None or rng.random() < _NEW_SAMPLE_CHANCE:
            source = rng.choice(self._sources)
            is_large = size_of(source).objects > 2 * _OBJECTS_OF_A_SAMPLE
            self._sample = (
                _miniature(source, _OBJECTS_OF_A_SAMPLE, budget, rng) if is_large else source
            )
        size = _log_uniform(_FEWEST_OBJECTS, self._most_objects, rng)
        task = with_reachable_goals(_miniature(self._sample, size, budget, rng))
        check = _time_to_check(task, budget)
        if size_of(task).goals == 0 or rng.random() >= _OWN_GOAL_CHANCE:
            task = with_random_goal(task, self._goal_forms, budget, rng)
        plan = quick_plan(task, check)
        if plan is None and check.left == 0:
            self._most_objects = max(_FALL * (self._most_objects + size) / 2, 2 * _FEWEST_OBJECTS)
            return Problem(task, None, _SECONDS_FOR_A_HARD_PROBLEM)
        self._most_objects = min(max(self._most_objects, _RISE * size), _OBJECTS_OF_A_SAMPLE)
        return Problem(task, plan) if plan else None


def _miniature(task: Task, size: int, budget: Budget, rng: Random) -> Task:
    return derived_from(
        task, _native.miniature(compiled(task), size, rng.getrandbits(63), budget.left)
    )


def _time_to_check(task: Task, budget: Budget) -> Budget:
    """It counts the thread's own time, since practice may share its core with the search."""
    seconds = _CHECK_SECONDS + _CHECK_SECONDS_PER_OBJECT * size_of(task).objects
    return Budget(min(seconds, budget.left), time.thread_time, stop=budget.stop)


def _draw_size(most_goals: float, rng: Random) -> tuple[int, int]:
    """The numbers of goals and of spare objects."""
    if rng.random() < _TINY_CHANCE:
        return rng.randint(1, _MOST_TINY_GOALS), rng.randint(0, _MOST_TINY_SPARES)
    goals = _log_uniform(2, max(most_goals, _MOST_TINY_GOALS), rng)
    return goals, _log_uniform(2, _MOST_SPARES_PER_GOAL * (goals + 2), rng)


def _log_uniform(least: float, most: float, rng: Random) -> int:
    """Each doubling is as likely as any other."""
    return round(exp(rng.uniform(log(least), log(most))))
