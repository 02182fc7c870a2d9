"""Whether a draft owes its plan to something that an earlier draft had, and that it has given up.

Each such part is put back, one at a time. If the plan then fails, it depends on the change, and the
tests must call for that: a plan that must be valid has to fail too. A condition that was dropped
outright must also be one that could hold. If it never can, a fact or an effect is missing, and
dropping the condition only hides that.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sofai import _native
from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import Task, Verdict
from sofai.pddl._internal import compiled
from sofai.planning._formalize import trees
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.outline import INIT, Change, Outline, Place
from sofai.planning._formalize.plan_tests import PlanTests, steps_in
from sofai.planning._formalize.trees import Tree
from sofai.planning._world import DEFAULT_MEMORY_LIMIT

_NUMERIC = ("=", "<", "<=", ">", ">=", "assign", "increase", "decrease", "scale-up", "scale-down")
_CONDITIONS = (":goal", ":constraints", ":precondition")


class Weakenings(NamedTuple):
    """What the plan depends on, in words."""

    refused: list[str]
    allowed: list[str]  # since a test calls for them


def weakenings(
    draft: Draft, plan: list[str], earlier: Iterable[Draft], tests: PlanTests, budget: Budget
) -> Weakenings:
    """`plan` is valid in `draft`, and so are all the tests that must be."""
    now = Outline(draft)
    found = Weakenings([], [])
    for before in map(Outline, earlier):
        for place, parts in before.parts_like(now):
            _judge_place(now, place, parts, plan, tests, budget, found)
        found.refused.extend(_shortcuts(now, before, plan, tests))
    return Weakenings(*(list(dict.fromkeys(each)) for each in found))


def _judge_place(
    now: Outline,
    place: Place,
    old_parts: list[Tree],
    plan: list[str],
    tests: PlanTests,
    budget: Budget,
    found: Weakenings,
) -> None:
    if place == INIT:  # Its numbers and times are judged here, and its facts as additions.
        old_parts = [part for part in old_parts if not trees.is_fact(part)]
    changes, others = _changes(place, old_parts, now.parts.get(place, []))
    spare = sum(place.keyword != ":goal" or part not in now.parts[INIT] for part in others)
    for change in changes:
        task = now.task_without([change], budget.left)
        if task is None:  # It had an error, or its names are gone. Any new part may stand for it.
            spare -= change.new is None
            if change.new is None and spare < 0 and place.keyword in _CONDITIONS:
                found.refused.append(f"{change}, and nothing takes its place")
            continue
        if task.validate(plan, time_limit=budget.left).valid:
            continue
        verdicts = [task.validate(test.text, time_limit=budget.left) for test in tests.valid]
        failures = [verdict for verdict in verdicts if not verdict.valid]
        if not failures:
            found.refused.append(f"{change}, though no test calls for that")
        elif not _is_correction(change, now) and (lack := _never_true(task, failures[0], budget)):
            found.refused.append(
                f"{change}, which only hides that {lack} can never be true: a fact of :init or "
                "an effect is missing"
            )
        else:
            found.allowed.append(str(change))


def _changes(place: Place, old: list[Tree], new: list[Tree]) -> tuple[list[Change], list[Tree]]:
    """What is gone, and the new parts that stand in for none of that."""
    gained = [part for part in new if part not in old]
    changes = []
    for part in (part for part in old if part not in new):
        twin = next((each for each in gained if _kind_of(each) == _kind_of(part)), None)
        if twin is not None:
            gained.remove(twin)
        changes.append(Change(place, part, twin))
    return changes, gained


def _kind_of(part: Tree) -> Tree:
    """What stays the same when only arguments or numbers change."""
    match part:
        case ("at" | "over", "start" | "end" | "all" as moment, tuple(inner)):
            return moment, _kind_of(inner)
        case ("at", str(), tuple(literal)):
            return "at", literal
        case ("not", inner):
            return "not", _kind_of(inner)
        case (operator, subject, _) if operator in _NUMERIC:
            return "number", subject
    return part[:1]


def _is_correction(change: Change, now: Outline) -> bool:
    """A goal is corrected only to another fact that still takes work, and never to a lower bar."""
    if change.new is None or change.place.keyword != ":goal":
        return change.new is not None
    return trees.is_fact(change.new) and change.new not in now.parts[INIT]


def _never_true(task: Task, verdict: Verdict, budget: Budget) -> str | None:
    """A condition at which a plan has failed, and that no plan at all could meet."""
    lacks = verdict.unmet_goals if verdict.failed_step is None else verdict.failed_literals
    for lack in lacks:
        try:
            aimed = task.replace(goals=[lack])
        except InputError:  # it is about ?duration
            continue
        if _native.is_hopeless(compiled(aimed), budget.left, DEFAULT_MEMORY_LIMIT << 20):
            return lack
    return None


def _shortcuts(now: Outline, before: Outline, plan: list[str], tests: PlanTests) -> list[str]:
    """Actions that were added to all the earlier ones, and that no test knows of."""
    if not before.parameters or not before.parameters.keys() <= now.parameters.keys():
        return []
    used = {step[0] for step in steps_in("\n".join(plan))}
    unknown = used - before.parameters.keys() - tests.action_names
    return [f"the action '{name}' is new, and no test uses it" for name in sorted(unknown)]
