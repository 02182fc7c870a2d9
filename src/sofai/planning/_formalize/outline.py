"""A draft cut into the parts that a repair can change, and its task with changes undone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sofai.errors import InputError
from sofai.pddl import Task, loads
from sofai.planning._formalize import trees
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.trees import Tree, conjuncts, written

_NOUNS = {
    ":goal": "the goal",
    ":constraints": "the constraint",
    ":init": "the initial entry",
    ":parameters": "the parameters",
    ":precondition": "the condition",
    ":duration": "the duration",
    ":effect": "the effect",
}


class Place(NamedTuple):
    """A section of a file, or a field of an action. A :condition counts as a :precondition."""

    file: trees.Kind
    keyword: str
    action: str | None = None


INIT = Place("problem", ":init")


class Change(NamedTuple):
    """A part that is gone, one that is new, or a new one that stands in the place of an old one."""

    place: Place
    old: Tree | None
    new: Tree | None

    def __str__(self) -> str:
        text = f"{_NOUNS[self.place.keyword]} {written(self.old or self.new or ())}"
        if self.place.action:
            text += f" of '{self.place.action}'"
        if self.old is None:
            return f"{text} is new"
        return f"{text} is gone" if self.new is None else f"{text} became {written(self.new)}"


class Outline:
    """The parts of a draft, by their places."""

    def __init__(self, draft: Draft) -> None:
        self.parts: dict[Place, list[Tree]] = {INIT: []}
        self.parameters: dict[str, list[str]] = {}
        self.symbols: set[Tree] = set()  # its predicates and functions
        self._sections = {
            "domain": trees.sections_of(draft.domain, "domain"),
            "problem": trees.sections_of(draft.problem, "problem"),
        }
        for section in self._sections["domain"]:
            self._read("domain", section)
        for section in self._sections["problem"]:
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
            parts = conjuncts(("and", *section[1:]))
            self.parts.setdefault(Place(file, keyword), []).extend(parts)
        elif keyword in (":predicates", ":functions"):
            self.symbols.update(each[0] for each in conjuncts(("and", *section[1:])))

    def parts_like(self, other: "Outline") -> Iterator[tuple[Place, list[Tree]]]:
        """Those of the actions that both have, under the other's names for the parameters."""
        for place, parts in self.parts.items():
            if place.action is None:
                yield place, parts
            elif place.action in other.parameters:
                own, others = self.parameters[place.action], other.parameters[place.action]
                is_renamed = len(own) == len(others) and set(own) != set(others)
                if place.keyword == ":parameters" and not is_renamed and own != others:
                    continue  # Only their types can be put back.
                names = dict(zip(own, others, strict=True)) if is_renamed else {}
                yield place, [trees.renamed(part, names) for part in parts]

    def task_without(self, changes: Iterable[Change], seconds: float) -> Task | None:
        """The task with the changes undone, or None if an old part has no meaning in it."""
        undone: dict[Place, list[Tree]] = {}
        for place, old, new in changes:
            kept = [part for part in undone.get(place, self.parts.get(place, [])) if part != new]
            undone[place] = kept if old is None else [*kept, old]
        sections = {file: list(own) for file, own in self._sections.items()}
        for place, parts in undone.items():
            _put(sections[place.file], place, parts)
        domain = trees.file_of(sections["domain"], "domain")
        try:
            return loads(domain, trees.file_of(sections["problem"], "problem"), time_limit=seconds)
        except InputError:
            return None


def _put(sections: list[tuple[Tree, ...]], place: Place, parts: list[Tree]) -> None:
    whole: Tree = parts[-1] if place.keyword == ":parameters" else ("and", *parts)
    if place.action is None:
        sections[:] = [section for section in sections if section[0] != place.keyword]
        sections.append((place.keyword, whole))
        return
    at = [trees.action_name(section) for section in sections].index(place.action)
    action, keyword = sections[at], place.keyword
    if keyword == ":precondition" and action[0] == ":durative-action":
        keyword = ":condition"
    fields = trees.fields_of(action) | {keyword: whole}
    sections[at] = (*action[:2], *(item for pair in fields.items() for item in pair))
