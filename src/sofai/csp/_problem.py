"""A problem: a description for the LLM, and tests that the LLM cannot change."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import NoneType
from typing import Any

from sofai._options import PathLike
from sofai.csp._expectations import EXPECTATIONS, Instance, Test, as_instance, check_find
from sofai.csp._problem_file import is_description, read_problem_file
from sofai.errors import InputError

BUILT_IN = ("queens", "coloring", "magic-square", "tsp", "bicycle")
_BUILT_IN_FOLDER = Path(__file__).parent / "_builtin"

_TYPE_NAMES = {
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a dict",
    bool: "true or false",
    NoneType: "null",
}


@dataclass(frozen=True, slots=True)
class Problem:
    """A constraint problem in words, with its tests. `load` makes one.

    Attributes:
        name: A built-in problem's name, or the file's name without its suffix.
        description: What the LLM reads.
        tests: The instances, each with what is expected of its solutions.
        check: Gives True for a right solution of an instance, and else False or the reason.
        objective: Gives the value of a solution that a test's optimum refers to.
        all_solutions: Gives all solutions of an instance, or all optimal ones.
        reference: The file of a built-in problem's reference model for PyChoco.
        find: "all" for all solutions, or all optimal ones. "one" for any one, or one best one.
        draft: The text of the file, if an LLM drafted it and nobody has adopted it. `check` and
            `objective` then run only in the sandbox, and cannot be called from here.
    """

    name: str
    description: str
    tests: tuple[Test, ...]
    check: Callable[[Instance, Any], Any] | None = None
    objective: Callable[[Instance, Any], float] | None = None
    all_solutions: Callable[[Instance], Iterable[Any]] | None = None
    reference: Path | None = None
    find: str = "all"
    draft: str | None = None

    def reference_in(self, library: str) -> Path | None:
        """The file of a built-in problem's reference model for "pychoco" or "cp-sat"."""
        if self.reference is None or library == "pychoco":
            return self.reference
        return self.reference.parent / library.replace("-", "_") / self.reference.name

    def as_many_as_asked(self, solutions: list[Any] | None) -> list[Any] | None:
        """The solutions, or only the first if the problem asks for one."""
        return solutions[:1] if solutions and self.find == "one" else solutions

    def asking(self, instance: Mapping[str, Any] | None) -> tuple["Problem", int]:
        """The problem with this instance among its tests, and the index of that test.

        None stands for the first instance that is marked as asked, or else the first of all. A new
        instance must have each key that all the tests' instances have, with a value of the same
        type, or an `InputError` is raised.
        """
        if instance is None:
            asked = [index for index, test in enumerate(self.tests) if test.asked]
            return self, asked[0] if asked else 0
        instance = as_instance(instance, "the instance")
        tests = [test for test in self.tests if not test.asked or test.instance == instance]
        known = [test.instance for test in tests]
        if instance in known:
            return replace(self, tests=tuple(tests)), known.index(instance)
        _check_resembles(instance, [test.instance for test in self.tests])
        return replace(self, tests=(*tests, Test(instance, asked=True))), len(tests)


def _check_resembles(instance: Instance, known: list[Instance]) -> None:
    """Catch a mistyped instance here, or the model would be blamed for failing on it."""
    for key in known[0]:
        if not all(key in other for other in known):
            continue
        types = {type(other[key]) for other in known}
        if float in types:
            types.add(int)
        if type(instance.get(key)) not in types:
            wanted = " or ".join(sorted(_TYPE_NAMES[each] for each in types))
            raise InputError(
                f"the instance needs {key!r} as {wanted}, as in {json.dumps(known[0])}"
            )


def load(problem: Problem | PathLike, *, find: str | None = None) -> Problem:
    """Load a built-in problem by its name, or a problem file.

    A problem file is Python, and runs with your rights, outside the sandbox. A draft that has
    not been adopted is only read.

    Args:
        problem: "queens", "coloring", "magic-square", "tsp", "bicycle", or the path of a file.
            A `Problem` is returned as it is.
        find: "one" or "all", in place of what the problem asks for.

    Raises:
        InputError: There is no such problem, or its file or one of its tables is wrong.
    """
    if find is not None:
        check_find(find)
    if isinstance(problem, Problem):
        if find in (None, problem.find):
            return problem
        return _checked(replace(problem, find=str(find)), problem.name)
    if problem in BUILT_IN:
        file_name = f"{problem}.py".replace("-", "_")
        contents = read_problem_file(_BUILT_IN_FOLDER / file_name, find)
        reference = _BUILT_IN_FOLDER / "reference" / file_name
        return Problem(str(problem), **contents, reference=reference)
    path = Path(problem)
    if not path.exists():
        raise InputError(
            f"{problem} is neither a file nor a built-in problem ({', '.join(BUILT_IN)})"
        )
    if is_description(path):
        raise InputError(f"{path} is a description with no tests: `sofai csp solve` can draft them")
    return _checked(Problem(path.stem, **read_problem_file(path, find)), str(path))


def _checked(problem: Problem, name: str) -> Problem:
    """Refuse a test that no model could fail, or whose expectation could not be checked."""
    if problem.draft is None and all(test.asked for test in problem.tests):
        raise InputError(f"{name}: every instance is asked, so a model that finds nothing passes")
    for number, test in enumerate(problem.tests, 1):
        where = f"{name}, test {number}"
        if test.optimum is not None and not problem.objective:
            raise InputError(f"{where}: an optimum needs a function objective(instance, solution)")
        if test.asked or test.expects_something or problem.all_solutions:
            continue
        if problem.find == "all" or problem.check is None:
            with_check = "" if problem.check else ", and define check(instance, solution)"
            raise InputError(
                f"{where} expects nothing, so a model that finds nothing would pass: give one of "
                f'{", ".join(EXPECTATIONS)}; or set find = "one"{with_check}'
            )
    return problem
