"""Exact labels from small problems, whose states can all be listed."""

from bisect import bisect_right
from math import inf
from random import Random

from sofai import _native
from sofai.core import Budget
from sofai.pddl import State, Task
from sofai.pddl._derive import derive, objects_of
from sofai.pddl._internal import compiled
from sofai.planning.fast._model import Model
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._problems import Problems
from sofai.planning.training._shrinking import MOST_TRIALS, shrink
from sofai.planning.training._training_set import TrainingSet
from sofai.planning.training._variants import GoalForms

# The most transitions in a state space. Many small problems teach more than a few large ones in the
# same time. The limit starts low and grows with each space, so that the first labels come soon.
_FIRST_TRANSITIONS, _MOST_TRANSITIONS = 40_000, 300_000
_GROWTH_OF_TRANSITIONS = 1.06
# Neighbouring states teach much the same, so each start and goal gives only a few.
_STATES_PER_VARIANT = 30
_MOST_VARIANTS = 16  # of one state space, so that no single problem fills the training set
_DECODING_SECONDS = 0.1  # ample for a small problem; it ends a model that wanders
# Most variants get new goals and most get a new start. The rest keep what the problem had, which
# is what users' problems will look like.
_NEW_GOAL_CHANCE = 0.7
_NEW_START_CHANCE = 0.6

# The number of objects that a state space can afford depends on the domain, and is found by trial.
_FIRST_SIZE = 8  # small enough for most domains
_SHRINK_TRIALS = 16  # and one more for each object too many, up to the usual limit
_SIZE_SPREAD = 0.8  # of the sizes that are tried, so that those one above and below come up too
# A space that is too large wastes its whole expansion, so the size falls faster than it rises.
_RISE = 0.15
_FALL = 0.3
_FIRST_FALL = 1.0  # until there are exact labels
# Where a problem does not shrink that far, it is tried as it is with this chance.
_OVERSIZE_CHANCE = 0.3
_GROWTH_PER_OBJECT = 6  # the size rises only if a space this many times as large would still fit

# Shrinking is quickest and surest from a problem of about the right size. Half of the time, the
# choice is among a few problems around that size. Otherwise it is among all, for variety.
_NEAR_CHANCE = 0.5
_NEAR_PROBLEMS = 8
_NEAR_LARGER_PROBLEMS = 3


class ExactLabeller:
    """Threads can share one. Each call of `label` adds a few examples to `examples`, or none."""

    def __init__(self, problems: Problems, goal_forms: GoalForms, examples: TrainingSet) -> None:
        self._problems = problems
        self._goal_forms = goal_forms
        self._examples = examples
        # About the most objects for which all states can be listed.
        self.affordable_size = float(_FIRST_SIZE)
        self._most_transitions = _FIRST_TRANSITIONS

    def label(self, model: Model | None, budget: Budget, rng: Random) -> None:
        """Shrink a problem, list its states, and label them for several starts and goals."""
        size = max(1, round(self.affordable_size + rng.gauss(0, _SIZE_SPREAD)))
        task = self._choose_task(size, rng)
        trials = min(_SHRINK_TRIALS + _object_count(task) - size, MOST_TRIALS)
        task = shrink(task, size, budget, rng, trials)
        if _object_count(task) > size + 1 and rng.random() >= _OVERSIZE_CHANCE:
            return
        space = self._expand(task, size, budget)
        if space is None:
            return
        self._examples.label_walks(task, space, 2 * _STATES_PER_VARIANT, rng.getrandbits(63))
        # A larger space holds more different situations, and took longer to expand.
        for _ in range(min(round(len(space) ** 0.5 / 4), _MOST_VARIANTS)):
            self._label_variant(task, space, model, budget, rng)

    def _label_variant(
        self,
        task: Task,
        space: _native.StateSpace,
        model: Model | None,
        budget: Budget,
        rng: Random,
    ) -> None:
        def random_state() -> State:
            return State(task, space[rng.randrange(len(space))])

        goals = None
        if rng.random() < _NEW_GOAL_CHANCE:
            goals = self._goal_forms.drawn_from(task, random_state(), rng)
        variant = derive(task, goals=goals) if goals else task
        cost = space.compute_costs(compiled(variant), budget.left)
        if cost is None or cost == inf:
            return
        has_new_start = rng.random() < _NEW_START_CHANCE
        seed = rng.getrandbits(63)
        self._examples.label_walks(variant, space, _STATES_PER_VARIANT, seed, has_new_start)
        if model is not None:
            moved = (
                derive(task, state=random_state(), goals=goals or None)
                if has_new_start
                else variant
            )
            is_advised = rng.random() < self._examples.advice_share
            seconds = min(budget.left, _DECODING_SECONDS)
            self._examples.label_mistakes(moved, space, model, seconds, is_advised)

    def _choose_task(self, size: int, rng: Random) -> Task:
        problems = self._problems.by_size
        if rng.random() < _NEAR_CHANCE:
            small_enough = bisect_right(problems, size, key=lambda problem: problem.size)
            problems = problems[: small_enough + _NEAR_LARGER_PROBLEMS][-_NEAR_PROBLEMS:]
        return rng.choice(problems).task

    def _expand(self, task: Task, size: int, budget: Budget) -> _native.StateSpace | None:
        """List the states of a task that was shrunk towards `size`, and adapt the size to try."""
        most = self._most_transitions
        self._most_transitions = min(round(_GROWTH_OF_TRANSITIONS * most), _MOST_TRANSITIONS)
        labeller = Labeller(most_steps=most)
        count = _object_count(task)
        try:
            labeller.optimal_cost(task, budget.left)
        except MemoryError:
            if count <= size + 1:
                fall = _FALL if len(self._examples.exact) else _FIRST_FALL
                self.affordable_size = max(self.affordable_size - fall, 1)
            return None
        has_room = labeller.space.steps() * _GROWTH_PER_OBJECT < most
        if count > size + 1:
            self.affordable_size += 1
        elif has_room and size > self.affordable_size - 1:
            largest = self._problems.by_size[-1].size
            self.affordable_size = min(self.affordable_size + _RISE, largest)
        return labeller.space


def _object_count(task: Task) -> int:
    return len(objects_of(task))
