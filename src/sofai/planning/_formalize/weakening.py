"""Whether a draft owes its plan to something that an earlier draft had, and that it has given up.

Each such part is put back, one at a time. If the plan then fails, it depends on the change, and the
tests must call for that: a plan that must be valid has to fail too. A condition that was dropped
outright must also be one that could hold. If it never can, a fact or an effect is missing, and
dropping the condition only hides that.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sofai import _native
from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import Task, Verdict, loads
from sofai.pddl._internal import compiled
from sofai.planning._formalize import trees
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.plan_tests import PlanTests, steps_in
from sofai.planning._formalize.trees import Tree, conjuncts, written
from sofai.planning._world import DEFAULT_MEMORY_LIMIT

_NUMERIC = ("=", "<", "<=", ">", ">=", "assign", "increase", "decrease", "scale-up", "scale-down")
_CONDITIONS = (":goal", ":constraints", ":precondition")
_NOUNS = {
    ":goal": "the goal",
    ":constraints": "the constraint",
    ":init": "the initial entry",
    ":precondition": "the condition",
    ":duration": "the duration",
    ":effect": "the effect",
}


class Place(NamedTuple):
    """A section of a file, or a field of an action. A :condition counts as a :precondition."""

    file: trees.Kind
    keyword: str
    action: str | None = None


class Change(NamedTuple):
    """A part that is gone, and the new one of its kind that stands in its place, if any."""

    place: Place
    old: Tree
    new: Tree | None

    def __str__(self) -> str:
        text = f"{_NOUNS[self.place.keyword]} {written(self.old)}"
        if self.place.action:
            text += f" of '{self.place.action}'"
        return f"{text} is gone" if self.new is None else f"{text} became {written(self.new)}"


class Weakenings(NamedTuple):
    """What the plan depends on, in words."""

    refused: list[str]
    allowed: list[str]  # since a test calls for them
    doubted: list[str]


class _Outline:
    """The parts of a draft, by their places."""

    def __init__(self, draft: Draft) -> None:
        self.sections = {
            "domain": trees.sections_of(draft.domain, "domain"),
            "problem": trees.sections_of(draft.problem, "problem"),
        }
        self.parts: dict[Place, list[Tree]] = {}
        self.parameters: dict[str, list[str]] = {}
        self.initial_facts: set[Tree] = set()
        for section in self.sections["domain"]:
            self._read("domain", section)
        for section in self.sections["problem"]:
            self._read("problem", section)

    def _read(self, file: trees.Kind, section: tuple[Tree, ...]) -> None:
        keyword = str(section[0])
        if action := trees.action_name(section):
            self.parameters[action] = trees.parameters_of(section)
            for key, value in trees.fields_of(section).items():
                field = ":precondition" if key == ":condition" else str(key)
                if field in _NOUNS:
                    self.parts[Place(file, field, action)] = list(conjuncts(value))
        elif keyword in _NOUNS:
            parts = list(conjuncts(("and", *section[1:])))
            if keyword == ":init":  # Its plain facts allow, and only its numbers and times forbid.
                self.initial_facts.update(parts)
                parts = [part for part in parts if any(isinstance(item, tuple) for item in part)]
            self.parts.setdefault(Place(file, keyword), []).extend(parts)

    def parts_like(self, other: "_Outline") -> Iterator[tuple[Place, list[Tree]]]:
        """Those of the actions that both have, under the other's names for the parameters."""
        for place, parts in self.parts.items():
            if place.action is None:
                yield place, parts
            elif place.action in other.parameters:
                own, others = self.parameters[place.action], other.parameters[place.action]
                is_renamed = len(own) == len(others) and set(own) != set(others)
                names = dict(zip(own, others, strict=True)) if is_renamed else {}
                yield place, [trees.renamed(part, names) for part in parts]

    def task_without(self, change: Change, seconds: float) -> Task | None:
        """The task with the change undone, or None if the old part has no meaning in it."""
        place = change.place
        sections = {file: list(own) for file, own in self.sections.items()}
        kept = [part for part in self.parts.get(place, []) if part != change.new]
        whole: Tree = ("and", *kept, change.old)
        own = sections[place.file]
        if place.action is not None:
            at = [trees.action_name(section) for section in own].index(place.action)
            own[at] = _with_field(own[at], place.keyword, whole)
        else:
            if place.keyword == ":init":
                whole = ("and", *(self.initial_facts - {change.new}), change.old)
            own[:] = [section for section in own if section[0] != place.keyword]
            own.append((place.keyword, whole))
        domain = trees.file_of(sections["domain"], "domain")
        try:
            return loads(domain, trees.file_of(sections["problem"], "problem"), time_limit=seconds)
        except InputError:
            return None


def weakenings(
    draft: Draft, plan: list[str], earlier: Iterable[Draft], tests: PlanTests, budget: Budget
) -> Weakenings:
    """`plan` is valid in `draft`, and so are all the tests that must be."""
    now = _Outline(draft)
    found = Weakenings([], [], [])
    for before in map(_Outline, earlier):
        for place, parts in before.parts_like(now):
            _judge_place(now, place, parts, plan, tests, budget, found)
        found.refused.extend(_shortcuts(now, before, plan, tests))
        found.doubted.extend(_goals_given_away(now, before))
    return Weakenings(*(list(dict.fromkeys(each)) for each in found))


def _judge_place(
    now: _Outline,
    place: Place,
    old_parts: list[Tree],
    plan: list[str],
    tests: PlanTests,
    budget: Budget,
    found: Weakenings,
) -> None:
    changes, others = _changes(place, old_parts, now.parts.get(place, []))
    spare = sum(place.keyword != ":goal" or part not in now.initial_facts for part in others)
    for change in changes:
        task = now.task_without(change, budget.left)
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


def _is_correction(change: Change, now: _Outline) -> bool:
    """A goal is corrected only to another fact that still takes work, and never to a lower bar."""
    if change.new is None or change.place.keyword != ":goal":
        return change.new is not None
    is_fact = all(isinstance(word, str) for word in change.new)
    return is_fact and change.new not in now.initial_facts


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


def _shortcuts(now: _Outline, before: _Outline, plan: list[str], tests: PlanTests) -> list[str]:
    """Actions that were added to all the earlier ones, and that no test knows of."""
    if not before.parameters or not before.parameters.keys() <= now.parameters.keys():
        return []
    used = {step[0] for step in steps_in("\n".join(plan))}
    unknown = used - before.parameters.keys() - tests.action_names
    return [f"the action '{name}' is new, and no test uses it" for name in sorted(unknown)]


def _goals_given_away(now: _Outline, before: _Outline) -> list[str]:
    goals = before.parts.get(Place("problem", ":goal"), [])
    given = [goal for goal in goals if goal in now.initial_facts - before.initial_facts]
    return [f"the goal {written(goal)} has been added to :init" for goal in given]


def _with_field(action: tuple[Tree, ...], keyword: str, value: Tree) -> tuple[Tree, ...]:
    if keyword == ":precondition" and action[0] == ":durative-action":
        keyword = ":condition"
    fields = trees.fields_of(action) | {keyword: value}
    return (*action[:2], *(item for pair in fields.items() for item in pair))
