"""A domain, read once, from which tasks are made as data."""

from __future__ import annotations

import os

from sofai.errors import InputError
from sofai.pddl._task import Task
from sofai.pddl._text import encodable, read_text

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from sofai.pddl._text import Fact, FilePath, Goal, TimedLiteral

_EMPTY_PROBLEM = "(define (problem task) (:goal (and)))"


def load_domain(path: FilePath) -> Domain:
    """Read a domain from a file. A fault in it raises `ParseError`, with its place."""
    if isinstance(path, str) and "(define " in path:
        raise InputError("load_domain takes the path of a file; loads_domain takes PDDL text")
    return Domain(read_text(path), encodable(os.fsdecode(path)))


def loads_domain(text: str) -> Domain:
    """Read a domain from text."""
    if not isinstance(text, str):
        raise InputError("loads_domain takes the domain as a str; load_domain takes its path")
    return Domain(encodable(text), "<domain>")


class Domain:
    """A domain, as `load_domain` and `loads_domain` return it.

    It never changes, so threads can share it, and it can be pickled.
    """

    def __init__(self, text: str, file: str, /) -> None:
        self._empty = Task(text, _EMPTY_PROBLEM, (file, "<problem>"))

    @property
    def name(self) -> str:
        """The name in its `define`, in lower case."""
        return self._empty.domain_name

    @property
    def text(self) -> str:
        """Its PDDL."""
        return self._empty.domain_text

    @property
    def warnings(self) -> list[str]:
        """Oddities that did not stop it from being read, each with its place."""
        return self._empty.warnings

    def task(
        self,
        objects: Mapping[str, Iterable[str]] | None = None,
        facts: Iterable[Fact] = (),
        values: Mapping[Any, float | str | None] | None = None,
        goals: Iterable[Goal] = (),
        metric: str | None = None,
        *,
        constraints: Iterable[str] = (),
        timed: Iterable[TimedLiteral] = (),
        time: float = 0.0,
        running: Iterable[tuple[Fact, float, float]] = (),
    ) -> Task:
        """A task of this domain. A mistake raises `InputError`, with a near name if there is one.

        `objects` maps types to names, and an untyped domain has the one type "object". A fact is
        "(at r0 w1)" or ("at", "r0", "w1"), and so is a key of `values`. A goal is a fact,
        ("not", fact), or the text of any condition. `metric` is text, such as
        "minimize (total-cost)". Without it, a plan's cost is its length. If the domain names
        objects that are not among its constants, `objects` must list them.

        A goal can also be a preference, as in "(preference early (at r0 w1))". A constraint is
        text, such as "(always (safe r0))", and can be a preference too.

        The value of an object fluent is the name of an object, or None for undefined.

        A timed literal is (10, fact), (20, ("not", fact)) or (5, ("=", function, 3)). The facts and
        values are those of `time`. A step that is running then is (step, start, end).
        """
        from sofai.pddl._replace import listed_objects, replaced

        objects = listed_objects({} if objects is None else objects)  # they are read twice
        base = self._with_named_objects(objects)
        native = replaced(
            base._native,
            None,
            facts,
            (),
            values,
            goals,
            objects,
            metric,
            constraints,
            timed=timed,
            time=time,
            running=running,
        )
        return self._empty._derived(native)

    def _with_named_objects(self, objects: Mapping[str, Iterable[str]]) -> Task:
        """The task that has only the objects which the domain leaves to its problems."""
        named = self._empty._native.object_types()
        if not named:
            return self._empty
        from sofai.pddl._replace import types_by_object

        types = types_by_object(self._empty._native, objects)
        for name in named:
            if name not in types:
                raise InputError(f"the domain names the object {name!r}, so objects must list it")
        declarations = " ".join(f"{name} - {types[name]}" for name in named)
        problem = f"(define (problem task) (:objects {declarations}) (:goal (and)))"
        return Task(self.text, problem, self._empty._files)

    def __repr__(self) -> str:
        return f"<Domain {self.name}>"
