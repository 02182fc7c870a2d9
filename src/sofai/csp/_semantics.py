"""Judges the solutions that a model gave for one instance."""

import math
import traceback
from collections import Counter
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sofai.csp._alarm import IN_CHECK
from sofai.csp._checker import CheckerFailure
from sofai.csp._expectations import Test, as_json_data
from sofai.csp._problem import Problem
from sofai.csp._report import Fault, brief
from sofai.csp._tables import Table, cells_of
from sofai.errors import InputError, OutOfTime, ToolError

if TYPE_CHECKING:
    from sofai.core import Budget

# Distinct solutions in their first order, each under its `_key`.
_SolutionSet = dict[Hashable, Any]

# How the reason starts if the problem's functions gave no verdict on a solution.
_CHECK_RAISED = "checking it raised"


def can_test_one(problem: Problem) -> bool:
    """Whether the tests can tell that a single solution is right. A count alone cannot."""
    if problem.check or problem.all_solutions:
        return True
    return all(
        test.asked or test.count == 0 or test.solutions is not None or test.optimum is not None
        for test in problem.tests
    )


def asks_for_one(problem: Problem, test: Test) -> bool:
    """Whether one solution is enough for this test."""
    return problem.find == "one" and (test.asked or can_test_one(problem))


def knows_optimum(problem: Problem, test: Test) -> bool:
    """Whether a solution that passes this test is thereby optimal."""
    sources = (test.optimum, test.solutions, problem.all_solutions)
    return not test.asked and any(source is not None for source in sources)


def solution_faults(
    problem: Problem, test: Test, solutions: list[Any], budget: "Budget | None" = None
) -> list[Fault]:
    """What is wrong, repeated, surplus or missing among the solutions.

    `OutOfTime` is raised if `budget` ends between two calls of the problem's functions.
    """
    for table in test.tables:
        if text := table.unknown_column(solutions):
            return [Fault("table", text)]

    keys = [_key(solution) for solution in solutions]
    distinct = dict(zip(keys, solutions, strict=True))
    expected = _expected(problem, test)
    right: _SolutionSet = {}
    wrong = []
    for key, solution in distinct.items():
        if budget is not None and not budget.left:
            raise OutOfTime(IN_CHECK)
        reason = _why_wrong(problem, test, solution)
        if reason is None and expected is not None and key not in expected:
            reason = "it is not among the expected solutions"
        if reason is None:
            right[key] = solution
        else:
            wrong.append((solution, reason))

    faults = []
    if wrong:
        solution, reason = wrong[0]
        text = f"{len(wrong)} of {len(distinct)} solutions are wrong; this one is wrong: "
        faults.append(_fault_showing("wrong", text, solution, f" ({reason})"))
        if reason.startswith(_CHECK_RAISED):
            return faults  # Solutions that could not be judged must not be counted as missing.
    if asks_for_one(problem, test):
        return faults or list(_one_solution_faults(problem, test, right, expected))
    if len(distinct) < len(solutions):
        key, times = Counter(keys).most_common(1)[0]
        text = (
            f"only {len(distinct)} of {len(solutions)} solutions differ; "
            f"this one is repeated {times} times: "
        )
        faults.append(_fault_showing("repeated", text, distinct[key]))
    faults += _count_faults(problem, test, right, expected)
    for listing in (test.allowed, test.solutions):
        if isinstance(listing, Table):
            faults += _missing_rows(listing, list(right.values()))
    return faults


def table_warnings(test: Test, solutions: list[Any]) -> list[Fault]:
    """A misspelt value keeps a forbidden row from matching, and no test would fail for it."""
    if test.forbidden is None:
        return []
    return [Fault("table-value", text) for text in test.forbidden.likely_misspellings(solutions)]


def _fault_showing(kind: str, before: str, solution: Any, after: str = "") -> Fault:
    return Fault(kind, before + brief(solution) + after, counterexample=solution)


def _key(value: Any) -> Hashable:
    """Equal for equal solutions, whatever the order of their keys, and for 1, 1.0 and True."""
    if isinstance(value, list):
        return tuple(map(_key, value))
    if isinstance(value, dict):
        return frozenset((name, _key(item)) for name, item in value.items())
    scalar: Hashable = value
    return scalar


def _expected(problem: Problem, test: Test) -> _SolutionSet | None:
    """The expected solutions, or None if they are unknown or not needed."""
    if isinstance(test.solutions, list):
        return {_key(solution): solution for solution in test.solutions}
    if test.asked:
        return None
    # The right number of solutions that each pass the checks are all of them.
    can_check_optimality = problem.objective is None or test.optimum is not None
    if test.count is not None and problem.check is not None and can_check_optimality:
        return None
    return _enumerate(problem, test)


def _enumerate(problem: Problem, test: Test) -> _SolutionSet | None:
    if problem.all_solutions is None:
        return None
    try:
        solutions = list(problem.all_solutions(test.instance))
    except Exception as error:
        raise InputError(f"{problem.name}: all_solutions raised {error!r}") from error
    solutions = as_json_data(solutions, f"{problem.name}: all_solutions")
    return {_key(solution): solution for solution in solutions}


def _why_wrong(problem: Problem, test: Test, solution: Any) -> str | None:
    """Why the problem's functions or tables reject a solution, or None if they do not."""
    try:
        verdict = problem.check(test.instance, solution) if problem.check else True
        if isinstance(verdict, str):
            return verdict or "it fails the check"
        if verdict is not None and not verdict:
            return "it fails the check"
        if problem.objective and (test.optimum is not None or asks_for_one(problem, test)):
            value = problem.objective(test.instance, solution)
            if not math.isfinite(value):
                return f"its objective is {value}"
            if test.optimum is not None and not math.isclose(value, test.optimum):
                return f"not optimal: its objective is {value}, and the optimum is {test.optimum}"
    except (NameError, ImportError) as error:  # No solution can cause these.
        raise InputError(f"{problem.name}: the problem file has a bug: {error}") from error
    except (OutOfTime, ToolError):  # These come from the sandbox of a drafted checker.
        raise
    except Exception as error:
        return (
            f"{_CHECK_RAISED} {_raised(error)}: either the problem's `check` or `objective` is at "
            "fault, or the solution is not of the form that the description asks for"
        )
    if verdict is None:
        raise InputError(
            f"{problem.name}: check returned None for {brief(solution)}; it must return True, "
            "False, or a reason as text"
        )
    return _why_tables_reject(test, solution)


def _raised(error: Exception) -> str:
    """An exception, with the last line of the problem's file that it passed through."""
    if isinstance(error, CheckerFailure):
        line = error.fault.line
        return error.fault.message + (f" at line {line} of the draft" if line else "")
    frames = traceback.extract_tb(error.__traceback__)[1:]  # The first is that of the caller here.
    own_frames = [frame for frame in frames if frame.filename == frames[0].filename]
    if not own_frames:
        return repr(error)
    last = own_frames[-1]
    return f"{error!r} in {last.name}, at line {last.lineno} of {Path(last.filename).name}"


def _why_tables_reject(test: Test, solution: Any) -> str | None:
    tables = test.tables
    if not tables:
        return None
    for table in tables:
        if reason := table.why_incomparable(solution):
            return reason
    cells = cells_of(solution)
    if test.forbidden:
        for row in test.forbidden.rows:
            if row.matches(cells):
                return f"line {row.line} of {test.forbidden.name} forbids {brief(row.text)}"
    complete = test.solutions
    if isinstance(complete, Table) and not any(row.matches(cells) for row in complete.rows):
        return f"it is in no row of {complete.name}"
    return None


def _one_solution_faults(
    problem: Problem, test: Test, right: _SolutionSet, expected: _SolutionSet | None
) -> Iterator[Fault]:
    """An instance has a solution, unless its test says that it has none."""
    solutions = list(right.values())
    has_none = test.count == 0 or expected == {}
    if solutions and has_none:
        yield _fault_showing("surplus", "there is no solution, but the model gave ", solutions[0])
    elif not solutions and not has_none and not test.asked:
        text = "no solution was found, but there is one"
        if expected:
            yield _fault_showing("missing", f"{text}, such as ", next(iter(expected.values())))
        else:
            yield Fault("missing", text)
    elif problem.objective and len(solutions) > 1:
        values = [problem.objective(test.instance, solution) for solution in solutions]
        if not math.isclose(min(values), max(values)):
            text = f"the objectives run from {min(values)} to {max(values)}: give one best solution"
            yield Fault("wrong", text)


def _count_faults(
    problem: Problem, test: Test, right: _SolutionSet, expected: _SolutionSet | None
) -> Iterator[Fault]:
    count = test.count
    if count is None and expected is not None:
        count = len(expected)

    if count is None:
        # An optimum or a forbidden table would be passed by finding nothing.
        if not right and (test.optimum is not None or test.forbidden):
            wanted = "one" if test.optimum is None else f"one with the objective {test.optimum}"
            yield Fault("missing", f"no right solution was found; at least {wanted} is missing")
    elif len(right) > count:
        text = f"found {len(right)} solutions, which is too many: there are {count}"
        yield Fault("surplus", text)
    elif len(right) < count:
        found = f"found {len(right)} of {count}"
        all_solutions = expected or _enumerate(problem, test) or {}
        missing = [solution for key, solution in all_solutions.items() if key not in right]
        if missing:
            yield _fault_showing("missing", f"{found}; this one is missing: ", missing[0])
        else:
            yield Fault("missing", f"{found}; {count - len(right)} missing")


def _missing_rows(table: Table, solutions: list[Any]) -> Iterator[Fault]:
    all_cells = [cells_of(solution) for solution in solutions]
    missing = [row for row in table.rows if not any(map(row.matches, all_cells))]
    if missing:
        found = f"found {len(table.rows) - len(missing)} of {len(table.rows)} rows of {table.name}"
        first = missing[0]
        yield _fault_showing("missing", f"{found}; line {first.line} is missing: ", first.text)
