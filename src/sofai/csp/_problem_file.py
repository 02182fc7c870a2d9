"""Runs a problem file, and checks what it defines. A draft is read without being run."""

import ast
import difflib
import inspect
import warnings
from pathlib import Path
from typing import Any, NoReturn

from sofai._system.scripts import run_as_module
from sofai._system.text import read_text
from sofai.csp._expectations import EXPECTATIONS, Test, as_instance, as_json_data, check_find
from sofai.csp._tables import read_table
from sofai.errors import InputError

_VERSION = 1

# The file runs as a module of this name. Dataclasses and pickles look for it in `sys.modules`.
MODULE_NAME = "_sofai_problem"

# A file that sets this holds code that nobody has read, so its functions run only in the sandbox.
DRAFT_MARK = "drafted_by_llm"
_DRAFT_LITERALS = ("version", "description", "find", "tests")

_DESCRIPTION_SUFFIXES = (".txt", ".md")

# The functions that a file may define, with their parameters.
_FUNCTIONS = {
    "check": ("instance", "solution"),
    "objective": ("instance", "solution"),
    "all_solutions": ("instance",),
}

_TEST_KEYS: dict[str, Any] = {
    "instance": object,  # `as_instance` has a better message for a wrong one.
    "name": str,
    "shown": bool,
    "asked": bool,
    "count": int,
    "solutions": list | str | Path,
    "optimum": int | float,
    "allowed": str | Path,
    "forbidden": str | Path,
}


def is_description(path: Path) -> bool:
    """Whether this is a problem in words alone. A problem file may have any suffix."""
    if path.suffix.lower() not in _DESCRIPTION_SUFFIXES or not path.is_file():
        return False
    text = read_text(path, "problem")
    try:
        _parse(text, path)
    except InputError:
        return True
    return False


def read_problem_file(path: Path, find: str | None = None) -> dict[str, Any]:
    """The fields of a `Problem` that a file gives. `find` takes the place of the file's own."""
    return read_problem_text(read_text(path, "problem file"), path, find)


def read_problem_text(text: str, path: Path, find: str | None = None) -> dict[str, Any]:
    tree = _parse(text, path)
    is_draft = DRAFT_MARK in _assigned_names(tree)
    defined = _read_draft(tree, path) if is_draft else vars(run_as_module(tree, path, MODULE_NAME))
    version = defined.get("version", _VERSION)
    if version != _VERSION:
        raise InputError(f"{path} has version {version!r}; this sofai reads {_VERSION}")
    description = defined.get("description")
    if not isinstance(description, str) or not description.strip():
        raise InputError(f"{path}: description must be the problem in words")
    entries = defined.get("tests")
    if not isinstance(entries, list | tuple) or not entries:
        raise InputError(f"{path}: tests must be a list of at least one dict")

    functions = {name: defined.get(name) for name in _FUNCTIONS}
    for name, function in functions.items():
        if function is not None:
            _check_parameters(name, function, path)
    tests = [_read_test(entry, path, number) for number, entry in enumerate(entries, 1)]
    return {
        "description": description.strip(),
        "tests": tuple(tests),
        **functions,
        "find": find or _find_of(defined, tests, path),
        "draft": text if is_draft else None,
    }


def _find_of(defined: dict[str, Any], tests: list[Test], path: Path) -> str:
    """What the file asks for. Where only `check` can judge a solution, that can only be one."""
    find = defined.get("find")
    if isinstance(find, str):  # Anything else of this name is a helper of the file's own.
        check_find(find, f"{path}: find")
        return find
    expects_something = any(test.expects_something for test in tests)
    return "all" if expects_something or defined.get("all_solutions") else "one"


def _parse(text: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: not Python: {error.msg}") from error
    except (RecursionError, MemoryError) as error:
        raise InputError(f"{path}: not Python: it is nested too deeply") from error
    # A model that was given by mistake must not run here, outside the sandbox.
    if not {"description", "tests"} <= _assigned_names(tree):
        raise InputError(f"{path} is no problem file: it must set `description` and `tests`")
    return tree


def _read_draft(tree: ast.Module, path: Path) -> dict[str, Any]:
    """The literals of a draft, and a stand-in for each of its functions."""
    defined: dict[str, Any] = {}
    for statement in tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in _DRAFT_LITERALS:
                try:
                    defined[name] = ast.literal_eval(value)
                except (ValueError, TypeError) as error:
                    raise InputError(
                        f"{path}, line {statement.lineno}: while the file sets {DRAFT_MARK}, "
                        f"{name} must be written out as a plain value"
                    ) from error
            case ast.FunctionDef(name="check" | "objective" as name):
                defined[name] = _only_in_sandbox
    return defined


def _only_in_sandbox(instance: Any, solution: Any) -> NoReturn:
    raise InputError(f"a draft's code runs only in the sandbox: read it, and delete {DRAFT_MARK}")


def _assigned_names(tree: ast.Module) -> set[str]:
    """The names that statements at the top level assign to."""
    names = set()
    for statement in tree.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    names.add(node.id)
    return names


def _check_parameters(name: str, function: Any, path: Path) -> None:
    parameters = _FUNCTIONS[name]
    try:
        inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: {name} must take ({', '.join(parameters)})") from error


def _read_test(entry: Any, path: Path, number: int) -> Test:
    where = f"{path}, test {number}"
    if not isinstance(entry, dict):
        raise InputError(f'{where} must be a dict such as {{"instance": {{"n": 8}}, "count": 92}}')
    for key in entry:
        if key not in _TEST_KEYS:
            suggestions = difflib.get_close_matches(str(key), _TEST_KEYS, n=1) or _TEST_KEYS
            raise InputError(f"{where}: unknown key {key!r}; use {' or '.join(suggestions)}")

    fields: dict[str, Any] = {"shown": number == 1} | entry
    for key, value in entry.items():
        if not isinstance(value, _TEST_KEYS[key]) or (key == "count" and value < 0):
            raise InputError(f"{where}: {key} cannot be {value!r}")
        if key in EXPECTATIONS and isinstance(value, str | Path):
            fields[key] = read_table(path.parent / value)
        elif key == "solutions":
            fields[key] = as_json_data(value, f"{where}: solutions")
    fields["instance"] = as_instance(entry.get("instance", {}), f"{where}: the instance")
    test = Test(**fields)
    if test.asked and test.expects_something:
        raise InputError(f"{where}: nothing can be expected of an instance that is asked")
    return test
