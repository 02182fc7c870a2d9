"""Smaller problems from a larger one, checked by short searches."""

from contextlib import suppress
from random import Random

from sofai import _native
from sofai.core import Budget, OutOfTime
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._derive import derive, goals_of, has_literal_goals, objects_of
from sofai.pddl._internal import Plan, compiled, size_of
from sofai.planning.slow._search import first_plan

_SEARCH_BYTES = 256 << 20  # for one search; eight threads may each run one
# One shrinking makes dozens of checks, so each is short. A check that runs out counts as passed.
_CHECK_SECONDS = 0.01
_GROUNDING_SECONDS = 0.05  # longer, since a grounding that is cut off tells nothing
# The first trials accept only problems that keep all their remaining goals. Where that fails this
# often, goals that can no longer be reached are dropped too.
_STRICT_TRIALS = 12
MOST_TRIALS = 80  # keeps one shrinking to about a second of checks


def quick_plan(task: Task, budget: Budget, most_bytes: int = _SEARCH_BYTES) -> Plan | None:
    """The search's first plan, or None if it finds none within the budget."""
    with suppress(OutOfTime, MemoryError):
        engine = _native.Search(compiled(task), most_bytes)
        while engine.status == "searching" and budget.left > 0:  # its clock may run slower
            if (plan := engine.run(budget.left, budget.check)) is not None:
                return plan
    return None


def improved(task: Task, plan: Plan, budget: Budget) -> Plan:
    """The cheapest plan that the search makes of this one within the budget."""
    with suppress(OutOfTime, MemoryError):
        engine = _native.Search(compiled(task), _SEARCH_BYTES)
        engine.offer(plan)
        while (cheaper := engine.run(budget.left, budget.check)) is not None:
            plan = cheaper
    return plan


def teaches_nothing(task: Task) -> bool:
    """Whether a short search shows that there is no plan, or that none is needed."""
    with suppress(OutOfTime, MemoryError):
        return not first_plan(task, _CHECK_SECONDS, _SEARCH_BYTES)
    return False


def shrink(task: Task, size: int, budget: Budget, rng: Random, trials: int = MOST_TRIALS) -> Task:
    """Drop random objects until `size` are left, as far as the problem stays solvable.

    The number of objects dropped at once grows after a success, and is halved after a failure.
    """
    objects = list(objects_of(task))
    count = len(objects)
    for trial in range(trials):
        budget.check()
        excess = len(objects) - max(size, 0)
        if excess <= 0:
            break
        # Few problems survive the loss of over a third of their objects at once.
        count = max(1, min(count, excess, len(objects) // 3))
        smaller = _without(task, rng.sample(objects, count), strict=trial < _STRICT_TRIALS)
        if smaller is None:
            count //= 2
        else:
            task = smaller
            objects = list(objects_of(task))
            count += 1
    return task


def _without(task: Task, objects: list[str], strict: bool) -> Task | None:
    """The task without these objects, if that leaves something to learn from."""
    try:
        smaller = derive(task, remove_objects=objects)
    except InputError:  # the domain names one of them
        return None
    if not strict:
        smaller = with_reachable_goals(smaller)
    if size_of(smaller).goals == 0 or teaches_nothing(smaller):
        return None
    return smaller


def with_reachable_goals(task: Task) -> Task:
    """The task without the goals that are out of reach even without deletes."""
    if not has_literal_goals(task):
        return task
    try:
        lost = set(_native.goals_out_of_reach(compiled(task), _GROUNDING_SECONDS, _SEARCH_BYTES))
    except (OutOfTime, MemoryError):
        return task
    goals = [
        goal for goal in goals_of(task) if goal.negated or f"({' '.join(goal.atom)})" not in lost
    ]
    return derive(task, goals=goals)
