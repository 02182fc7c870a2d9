"""Tasks as data: the parts of a problem, and new tasks made by changing them.

Nothing here prints or parses PDDL. csrc/pddl/editor.h says what a derived task keeps of its base.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from sofai import _native
from sofai.errors import InputError
from sofai.pddl._internal import Plan
from sofai.pddl._task import State, Task

# The name of a predicate or a function, and those of its arguments: ("on", "a", "b").
Atom = tuple[str, ...]


class Literal(NamedTuple):
    atom: Atom
    negated: bool = False


def derive(
    task: Task,
    *,
    state: State | None = None,
    add: Sequence[Atom] = (),
    remove: Sequence[Atom] = (),
    values: Mapping[Atom, float] | None = None,
    goals: Sequence[Literal] | None = None,
    add_objects: Mapping[str, str] | None = None,
    remove_objects: Sequence[str] = (),
    seconds: float = inf,
) -> Task:
    """A new task of the same domain. What is not given stays as it is in `task`.

    It starts from `state`, less the facts `remove`, with the facts `add` and with `values`. Static
    facts and values can be changed too. `add_objects` maps names to types, and the other arguments
    may use those names. Every fact, value and goal that names one of `remove_objects` goes with it.
    A change that does not fit the domain raises `InputError`.
    """
    native = task._native.derive(
        None if state is None else task._own(state),
        add,
        remove,
        dict(values or {}),
        None if goals is None else [("not", atom) if negated else atom for atom, negated in goals],
        dict(add_objects or {}),
        remove_objects,
        None,
        seconds,
    )
    return task._derived(native)


def objects_of(task: Task) -> dict[str, str]:
    """The problem's objects, without the domain's constants, each with its declared type.

    An object that is declared several times has the last of its types here.
    """
    return task._native.object_types()


def facts_of(state: State) -> list[Atom]:
    """The true atoms, including the static ones, in a fixed order."""
    return state._task._native.named_facts(state._native)


def goals_of(task: Task) -> list[Literal]:
    goals = task._native.literal_goals()
    if goals is None:
        raise InputError("the goal is not a conjunction of literals")
    return [Literal(atom, negated) for atom, negated in goals]


def has_literal_goals(task: Task) -> bool:
    return task._native.literal_goals() is not None


def with_plain_goals(task: Task, seconds: float = inf) -> Task:
    """The task with a goal of literals and comparisons that implies its own."""
    plain = _native.plain_goals(task._native, seconds)
    return task if plain is task._native else task._derived(plain)


def derived_from(task: Task, native: _native.Task) -> Task:
    """Wrap a compiled task of the same domain."""
    return task._derived(native)


def state_after(task: Task, plan: Plan, seconds: float = inf) -> State:
    return State(task, task._native.state_after(plan, seconds))


def random_walk(task: Task, length: int, seed: int, seconds: float = inf) -> State:
    """The state after `length` random steps from the start, or the first in which none applies."""
    return State(task, task._native.random_walk(length, seed, seconds))
