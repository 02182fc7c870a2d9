"""Fixed numbers for the steps, facts and numeric fluents of an environment's tasks."""

from collections.abc import Iterable, Sequence

from sofai import _native
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import compiled, facts_and_numbers

# Each step of an environment fills a mask and an observation of this size. Past a million entries,
# no agent could learn from them.
_MOST_NAMES = 1 << 20


class Numbering:
    """Names in sorted order, so that their numbers do not depend on the order of the PDDL."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(sorted(set(names)))
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return name in self._numbers

    def numbers(self, names: Iterable[str]) -> list[int]:
        try:
            return [self._numbers[name] for name in names]
        except KeyError as error:
            raise InputError(
                f"{error.args[0]} has no number: a sampler's tasks must all have the objects of "
                "its first. Pass a list of tasks if they differ"
            ) from None


# In each function, `are_all` says that no other task will come. Otherwise, any task with the same
# objects may, whatever its static facts are.


def number_steps(tasks: Sequence[Task], are_all: bool) -> Numbering:
    steps: set[str] = set()
    for task in tasks:
        steps.update(_native.all_steps(compiled(task), are_all, _MOST_NAMES))
        _check_count(steps, "steps")
    return Numbering(steps)


def number_atoms(tasks: Sequence[Task], are_all: bool, *, numeric: bool) -> Numbering:
    atoms: set[str] = set()
    for task in tasks:
        facts, numbers = facts_and_numbers(task.initial_state.facts, task.initial_state.values)
        atoms.update(numbers if numeric else facts)
        atoms.update(_native.all_atoms(compiled(task), numeric, are_all, _MOST_NAMES))
        _check_count(atoms, "atoms")
    return Numbering(atoms)


def _check_count(names: set[str], what: str) -> None:
    if len(names) > _MOST_NAMES:
        raise InputError(f"the tasks have over {_MOST_NAMES} possible {what}")
