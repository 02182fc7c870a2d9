"""Other starts and other goals for a problem."""

from collections.abc import Iterable
from random import Random

from sofai import _native
from sofai.core import Budget
from sofai.pddl import State, Task
from sofai.pddl._derive import (
    Literal,
    derive,
    derived_from,
    facts_of,
    goals_of,
    has_literal_goals,
    objects_of,
    random_walk,
)
from sofai.pddl._internal import compiled, size_of
from sofai.planning.training._shrinking import teaches_nothing

# The share of a state's fitting facts that become goals is drawn from these. Most problems state
# their goal in full, but a model must also cope with objects that no goal mentions.
_GOAL_SHARES = (1, 1, 1, 0.7, 0.4)
# A random walk takes up to this many steps for each object, so that any of them may have moved.
_WALK_STEPS_PER_OBJECT = 4


class GoalForms:
    """The predicates that some tasks' goals have, and the kinds of object in each place."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._predicates: set[str] = set()
        self._places: set[tuple[str, int, int]] = set()
        for task in filter(has_literal_goals, tasks):
            kinds = _native.object_kinds(compiled(task))
            for (predicate, *arguments), negated in goals_of(task):
                if not negated:
                    self._predicates.add(predicate)
                    self._places.update(
                        (predicate, place, kinds[name]) for place, name in enumerate(arguments)
                    )

    def drawn_from(self, task: Task, state: State, rng: Random) -> list[Literal]:
        """Some facts of `state` that have such a form."""
        kinds = _native.object_kinds(compiled(task))

        def fits(predicate: str, *arguments: str) -> bool:
            places = ((predicate, place, kinds[name]) for place, name in enumerate(arguments))
            return predicate in self._predicates and self._places.issuperset(places)

        share = rng.choice(_GOAL_SHARES)
        return [Literal(fact) for fact in facts_of(state) if fits(*fact) and rng.random() < share]


def with_one_goal(task: Task, rng: Random) -> Task:
    count = size_of(task).goals
    if count < 2:
        return task
    return derived_from(task, _native.with_one_goal(compiled(task), rng.randrange(count)))


def with_random_goal(task: Task, forms: GoalForms, budget: Budget, rng: Random) -> Task:
    """The task with a goal that holds at the end of a random walk."""
    length = 2 * _WALK_STEPS_PER_OBJECT * len(objects_of(task))
    state = random_walk(task, length, rng.getrandbits(63), budget.left)
    return derive(task, goals=forms.drawn_from(task, state, rng))


def with_random_start(task: Task, budget: Budget, rng: Random) -> Task:
    """The task from the end of a random walk, unless that is a goal state or a known dead end."""
    length = rng.randint(0, _WALK_STEPS_PER_OBJECT * len(objects_of(task)))
    state = random_walk(task, length, rng.getrandbits(63), budget.left)
    moved = derive(task, state=state)
    return task if teaches_nothing(moved) else moved
