"""The problem file that is made of a description, a drafted checker and its survey."""

import ast
import itertools
import pprint
import textwrap
import warnings
from pathlib import Path
from typing import Any

from sofai._llm.text import printable
from sofai._options import PathLike
from sofai._system.files import check_writable
from sofai.csp._drafting.survey import SETTINGS, BadDraft, Enumeration, Survey
from sofai.csp._libraries import LIBRARIES
from sofai.csp._problem_file import DRAFT_MARK
from sofai.csp._syntax.scopes import Scopes
from sofai.errors import InputError

_HEADER = f"""\
# An LLM drafted this file from a description. Read its code, and see that it states your problem.
# To adopt it, delete the next line. Its code will then run with your rights, outside the sandbox,
# and its tests will count as yours. Their counts and optima come from brute force with that code.
{DRAFT_MARK} = True
"""

# These have a meaning of their own in a problem file.
_RESERVED_NAMES = ("description", "tests", "version", "all_solutions", DRAFT_MARK)

# The text is analysed outside the sandbox and its limits. Real checkers are far shorter.
_MOST_CHARACTERS = 200_000
_LINE_WIDTH = 95


def free_path(description: Path, wanted: PathLike | None) -> Path:
    """Where a draft can be saved. No file is ever overwritten, as the user may have edited it."""
    if wanted is not None:
        path = Path(wanted)
        if path.exists():
            raise InputError(f"{path} exists already: name a new file for the draft")
    else:
        suffixes = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
        paths = (description.with_name(f"{description.stem}_draft{each}.py") for each in suffixes)
        path = next(each for each in paths if not each.exists())
    try:
        check_writable(path.parent)
    except InputError as error:
        raise InputError(f"{error}; name another place with --draft") from error
    return path


def code_for_file(source: str) -> str:
    """The draft without what the file's head replaces. `BadDraft` is raised if it is unfit."""
    if len(source) > _MOST_CHARACTERS:
        raise BadDraft(f"the file is over {_MOST_CHARACTERS} characters long")
    if printable(source) != source:  # They could hide code from the person who reads it.
        raise BadDraft("the file holds control characters or invisible ones")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError as error:
        raise BadDraft(f"line {error.lineno}: SyntaxError: {error.msg}") from error
    except (RecursionError, MemoryError) as error:
        raise BadDraft("the file is nested too deeply") from error
    scopes = Scopes(tree)
    _check_names(tree, scopes)

    dropped: set[int] = set()
    kept: set[int] = set()
    for statement in tree.body:
        numbers = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        (dropped if _is_replaced(statement, scopes) else kept).update(numbers)
    dropped -= kept  # Two statements may share a line.
    lines = [line for number, line in enumerate(source.split("\n"), 1) if number not in dropped]
    return "\n".join(lines).replace("\n\n\n\n", "\n\n\n").strip("\n") + "\n"


def _check_names(tree: ast.Module, scopes: Scopes) -> None:
    for name in _RESERVED_NAMES:
        if scopes.is_global(name):
            raise BadDraft(f"the name {name} is taken: use another")
    functions = {each.name for each in tree.body if isinstance(each, ast.FunctionDef)}
    for name in ("check", "objective"):
        if scopes.is_global(name) and name not in functions:
            raise BadDraft(f"define {name} with def, at the top level")
    for node in scopes.nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and _imports_solver(node):
            raise BadDraft("the checker must be plain Python, with no solver")


def _imports_solver(node: ast.AST) -> bool:
    return any(library.module in ast.unparse(node) for library in LIBRARIES.values())


def _is_replaced(statement: ast.stmt, scopes: Scopes) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id="find")]):
            return True
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name in SETTINGS and not scopes.reads(name)
        case ast.ImportFrom(module="__future__"):  # It could not stand after the head.
            return True
    return False


def problem_text(description: str, code: str, survey: Survey, *, is_users_instance: bool) -> str:
    """A problem file, whose `solve` answers the main instance unless that is the user's to give."""
    lines = [_HEADER, f"description = {_long_text(description, survey.formats)}", ""]
    lines += [f'find = "{survey.find}"', "", "tests = ["]
    for test in _tests(survey, is_users_instance):
        literal = pprint.pformat(test, width=_LINE_WIDTH, compact=True, sort_dicts=False)
        lines.append(textwrap.indent(f"{literal},", "    "))
    return "\n".join([*lines, "]", "", code])


def _long_text(*paragraphs: str) -> str:
    text = "\n\n".join(paragraphs).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""\n{printable(text)}\n"""'


def _tests(survey: Survey, is_users_instance: bool) -> list[dict[str, Any]]:
    """The first small instance is shown, and the main one only if there is no other."""
    tests = [_test(each, survey.find) for each in survey.enumerations]
    small = [test for test in tests if test["instance"] != survey.main_instance]
    if len(small) == len(tests):
        if survey.find == "one" and not any(each.count for each in survey.enumerations):
            # No other test would fail a model that finds nothing.
            tests.insert(0, {"instance": survey.main_instance})
        elif not is_users_instance or not tests:
            tests.append({"instance": survey.main_instance, "asked": True})
    if small and small[0] is not tests[0]:
        tests[0]["shown"] = False
        small[0]["shown"] = True
    return tests


def _test(enumeration: Enumeration, find: str) -> dict[str, Any]:
    test: dict[str, Any] = {"instance": enumeration.instance, "count": enumeration.count}
    if enumeration.optimum is not None:
        test["optimum"] = enumeration.optimum
    if find == "all" and enumeration.solutions:
        test["solutions"] = enumeration.solutions
    return test
