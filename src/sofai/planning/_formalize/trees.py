"""A draft as nested tuples of words, which can be had even where its names have errors."""

from collections.abc import Iterator
from math import inf
from typing import Any, Literal

from sofai import _native
from sofai.errors import ParseError

Tree = str | tuple["Tree", ...]
Kind = Literal["domain", "problem"]

_ACTIONS = (":action", ":durative-action")
_KEYWORDS = {
    "domain": [
        *(":types", ":constants", ":predicates", ":functions", ":derived", *_ACTIONS),
        *(":process", ":event", ":constraints"),
    ],
    "problem": [":objects", ":init", ":clock", ":goal", ":constraints", ":metric"],
}


def sections_of(text: str, kind: Kind) -> list[tuple[Tree, ...]]:
    """There are none if the parentheses do not match."""
    try:
        found = _native.outline(text, kind, _KEYWORDS[kind], 2 * _native.MAX_TEXT_BYTES, inf)
    except ParseError:
        return []
    return [tuple(map(_frozen, section)) for section in found or ()]


def file_of(sections: list[tuple[Tree, ...]], kind: Kind) -> str:
    return written(("define", (kind, "draft"), *sections))


def written(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(written, tree))})"


def action_name(section: tuple[Tree, ...]) -> str | None:
    """None for any other section."""
    name = section[1] if section[0] in _ACTIONS and len(section) > 1 else None
    return name if isinstance(name, str) else None


def fields_of(action: tuple[Tree, ...]) -> dict[Tree, Tree]:
    """Its :parameters, :effect and so on."""
    return dict(zip(action[2::2], action[3::2], strict=False))


def parameters_of(action: tuple[Tree, ...]) -> list[str]:
    words = fields_of(action).get(":parameters", ())
    return [word for word in words if isinstance(word, str) and word.startswith("?")]


def actions_of(domain: str) -> dict[str, tuple[Tree, ...]]:
    named = ((action_name(section), section) for section in sections_of(domain, "domain"))
    return {name: section for name, section in named if name}


def arities_of(domain: str) -> dict[str, int]:
    return {name: len(parameters_of(action)) for name, action in actions_of(domain).items()}


def conjuncts(tree: Tree) -> Iterator[Tree]:
    """Each one under `at start` or the like gets that moment around it."""
    match tree:
        case ("and", *parts):
            for part in parts:
                yield from conjuncts(part)
        case ("at" | "over" as word, "start" | "end" | "all" as moment, tuple(inner)):
            yield from ((word, moment, part) for part in conjuncts(inner))
        case (_, *_):
            yield tree


def is_fact(tree: Tree) -> bool:
    return all(isinstance(word, str) for word in tree)


def words_of(tree: Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    else:
        for item in tree:
            yield from words_of(item)


def renamed(tree: Tree, names: dict[str, str]) -> Tree:
    if isinstance(tree, str):
        return names.get(tree, tree)
    return tuple(renamed(item, names) for item in tree)


def _frozen(tree: Any) -> Tree:
    return tree if isinstance(tree, str) else tuple(map(_frozen, tree))
