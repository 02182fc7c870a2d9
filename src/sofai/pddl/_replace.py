"""Tasks from users' data: what `Task.replace` and `Domain.task` take, checked and applied."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any

from sofai import _native
from sofai.errors import InputError


def replaced(
    task: _native.Task,
    state: _native.State | None,
    add: Any,
    remove: Any,
    values: Any,
    goals: Any,
    objects: Any,
    metric: Any = None,
    constraints: Any = None,
    *,
    timed: Any = None,
    time: Any = None,
    running: Any = None,
) -> _native.Task:
    """The task with these changes. Anything of the wrong form raises `InputError`."""
    add = items(add, "facts")
    remove = items(remove, "facts")
    values = {} if values is None else dictionary(values, "values", '{"(battery r0)": 60}')
    goals = None if goals is None else items(goals, "goals")
    if metric is not None and not isinstance(metric, str):
        raise InputError(f'a metric is text such as "minimize (total-cost)", not {metric!r:.80}')
    more = {} if time is None else {"time": time}
    if constraints is not None:
        more["constraints"] = items(constraints, "constraints")
    if timed is not None:
        more["timed"] = items(timed, "timed literals")
    if running is not None:
        more["running"] = items(running, "running steps")
    added: dict[str, str] = {}
    if objects is not None:
        added, gone = _changes_of_objects(task, objects)
        if gone:
            # In a step of its own, so that whatever still names such an object is refused.
            smaller = task.derive(state, (), remove, {}, None, {}, gone, None, inf)
            if goals is None:
                _require_kept("goal", task.goal_texts(), smaller.goal_texts())
            if constraints is None:
                _require_kept("constraint", task.constraint_texts(), smaller.constraint_texts())
            task, state, remove = smaller, None, ()
    return task.derive(state, add, remove, values, goals, added, (), metric, inf, **more)


def items(given: Any, what: str) -> Iterable[Any]:
    """One text stands for a list of one."""
    if isinstance(given, (list, tuple)):
        return given
    if isinstance(given, str):
        return (given,)
    if not isinstance(given, Iterable) or isinstance(given, (bytes, Mapping)):
        raise InputError(f"expected a list of {what}, not {given!r:.80}")
    return given


def dictionary(given: Any, what: str, example: str) -> dict[Any, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"{what} is a dictionary such as {example}, not {given!r:.80}")
    return dict(given)


def listed_objects(objects: Any) -> dict[str, Iterable[str]]:
    """The names of each type as a list, whatever iterable they came in."""
    listed = dictionary(objects, "objects", '{"robot": ["r0"]}')
    return {kind: list(items(names, "objects")) for kind, names in listed.items()}


def types_by_object(task: _native.Task, listed: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """The type of each listed object, with both names in lower case."""
    wanted: dict[str, str] = {}
    for kind, names in listed.items():
        task.require_type(kind)
        for name in names:
            if not isinstance(name, str):
                raise InputError(f"the name of an object is a str, not {name!r:.80}")
            if wanted.setdefault(_folded(name), _folded(kind)) != _folded(kind):
                raise InputError(f"the object {name!r} is listed under two types")
    return wanted


def _changes_of_objects(task: _native.Task, objects: Any) -> tuple[dict[str, str], list[str]]:
    """The objects to add, with their types, and those to remove. One of a new type is in both."""
    listed = listed_objects(objects)
    wanted = types_by_object(task, listed)
    present = task.object_types()
    kinds = set(map(_folded, listed))
    gone = [
        name
        for name, kind in present.items()
        if wanted.get(name) != kind and (kind in kinds or name in wanted)
    ]
    constants = set(task.object_names()) - set(present)
    added = {
        name: kind
        for name, kind in wanted.items()
        if present.get(name) != kind and name not in constants
    }
    return added, gone


def _folded(name: str) -> str:
    """In lower case, as PDDL has it: only A to Z change."""
    return name.encode(errors="replace").lower().decode()


def _require_kept(kind: str, before: list[str], after: list[str]) -> None:
    kept = set(after)
    for text in before:
        if text not in kept:
            raise InputError(
                f"the {kind} {text} names an object that would be removed. List every object of "
                f"each type that you give, or give new {kind}s"
            )
