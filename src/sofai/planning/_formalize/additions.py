"""Whether a plan rests on initial facts or on effects that a repair has slipped in.

Most repairs add such things rightly, and more of them than a test needs, as with the way back on
every road. So they are not refused like a weakening. A plan is found that does without those that
no test calls for, and that plan is right whether the description states them or not.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sofai.core import Budget
from sofai.pddl import Task
from sofai.planning._formalize import trees
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.outline import INIT, Change, Outline
from sofai.planning._formalize.plan_tests import PlanTests


class Avoidance(NamedTuple):
    plan: list[str] | None  # It is None if there is none without the avoided changes.
    avoided: list[Change]
    called_for: list[Change]  # The plan rests on them, and so does one that must be valid.


def avoid_additions(
    draft: Draft,
    plan: list[str],
    earlier: Iterable[Draft],
    tests: PlanTests,
    find_plan: Callable[[Task], list[str] | None],
    budget: Budget,
) -> Avoidance:
    """`plan` is valid in `draft`, and so are all the tests that must be."""
    now = Outline(draft)
    changes = dict.fromkeys(each for old in earlier for each in _additions(Outline(old), now))
    avoided: list[Change] = []

    def holds(steps: str | list[str], task: Task) -> bool:
        return task.validate(steps, time_limit=budget.left).valid

    while True:
        called_for, cautious_task = [], None
        for change in [each for each in changes if each not in avoided]:
            alone = now.task_without([change], budget.left)
            if alone is None or holds(plan, alone):
                continue
            task = now.task_without([*avoided, change], budget.left)
            if task is not None and all(holds(test.text, task) for test in tests.valid):
                avoided.append(change)
                cautious_task = task
            else:
                called_for.append(change)
        if cautious_task is None:
            return Avoidance(plan, avoided, called_for)
        cautious_plan = find_plan(cautious_task)
        if cautious_plan is None:
            return Avoidance(None, avoided, [])
        plan = cautious_plan


def _additions(before: Outline, now: Outline) -> Iterator[Change]:
    """A fact that is gone counts too, since a condition can need it to be false.

    What is about a new predicate belongs to a new rule, and loosens no old one. A draft for a
    given domain has no predicates of its own.
    """
    new_symbols = now.symbols - before.symbols if before.symbols else set()
    for place, old_parts in before.parts_like(now):
        if place != INIT and place.keyword != ":effect":
            continue
        old, new = set(old_parts), now.parts.get(place, [])
        for part in new:
            if part not in old and new_symbols.isdisjoint(trees.words_of(part)):
                yield Change(place, None, part)
        if place == INIT:
            facts = (part for part in old_parts if trees.is_fact(part))
            yield from (Change(place, fact, None) for fact in facts if fact not in new)
