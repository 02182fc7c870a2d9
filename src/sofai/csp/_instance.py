"""Puts an instance together from JSON, CSV tables and single values."""

import difflib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sofai._system.text import read_text
from sofai.csp._expectations import Instance, as_instance
from sofai.csp._problem import Problem
from sofai.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv")
_WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


def read_instance(given: Any, problem: Problem) -> Instance | None:
    """The instance from one part or a list of parts, of which a later one overrides an earlier.

    A part is a dict, JSON, a file of JSON, NAME=VALUE, NAME=TABLE.csv, or a table that is named
    after its key. The problem's own instances show the form of each value.
    """
    if given is None:
        return None
    examples = [test.instance for test in problem.tests]
    instance: Instance = {}
    for part in given if isinstance(given, list | tuple) and given else [given]:
        if not isinstance(part, str | os.PathLike):
            instance |= as_instance(part, "the instance")
        elif assignment := _assignment_in(part):
            _assign(instance, examples, *assignment)
        else:
            instance |= as_instance(_json_in(os.fspath(part)), "the instance")
    return instance


def files_of(parts: list[str]) -> list[Path]:
    """The files that these parts may name."""
    assignments = [_assignment_in(part) or ("", part) for part in parts]
    names = [os.path.expanduser(value) for _, value in assignments]  # noqa: PTH111
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "["))


def _assignment_in(part: str | os.PathLike[str]) -> tuple[str, str] | None:
    text = os.fspath(part)
    if _is_json(text):
        return None
    if text.lower().endswith(_WORKBOOK_SUFFIXES):
        raise InputError(f"{text} is a workbook: save each sheet as CSV")
    # Unlike `Path.exists`, this also answers for a text that is too long for a path.
    if isinstance(part, str) and "=" in text and not os.path.exists(text):  # noqa: PTH110
        name, _, value = text.partition("=")
        return name.strip(), value.strip()
    return (Path(text).stem, text) if text.lower().endswith(_TABLE_SUFFIXES) else None


def _json_in(argument: str) -> Any:
    is_file = not _is_json(argument)
    text = read_text(Path(argument).expanduser(), "instance") if is_file else argument
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        what = f"the instance {argument}" if is_file else "the instance"
        raise InputError(f'{what} must be JSON such as {{"n": 8}}: {error}') from error


def _assign(holder: Instance, examples: list[Any], name: str, text: str, outer: str = "") -> None:
    """Set one value. A name such as cover.N goes into a dict."""
    from sofai.csp._instance_table import read_value, value_of  # Most runs have no use for it.

    known = {key: None for each in [holder, *examples] if isinstance(each, Mapping) for key in each}
    first, _, rest = (name, "", "") if name in known else name.partition(".")
    key = _key_meant(first, list(known), outer, is_open=not examples)
    alike = [each[key] for each in examples if isinstance(each, Mapping) and key in each]
    if key in holder:
        alike.append(holder[key])

    if rest:
        if not isinstance(holder.setdefault(key, {}), dict):
            raise InputError(f"{outer}{key} is no dict, so it has no {rest!r}")
        _assign(holder[key], alike, rest, text, f"{outer}{key}.")
    elif text.lower().endswith(_TABLE_SUFFIXES):
        holder[key] = read_value(Path(text).expanduser(), key, alike)
    elif _is_json(text) or text.lower().endswith(".json"):
        holder[key] = _json_in(text)
    else:
        holder[key] = value_of(text, alike, f"{outer}{key}")


def _key_meant(name: str, known: list[str], outer: str, is_open: bool) -> str:
    """A mistyped name would leave the earlier value in place, and nobody would notice."""
    if name in known:
        return name
    same = [key for key in known if key.casefold() == name.casefold()]
    if same or (is_open and name):
        return same[0] if same else name
    suggestions = difflib.get_close_matches(name, known, n=1) or known
    advice = f": use {' or '.join(outer + key for key in suggestions)}" if suggestions else ""
    raise InputError(
        f"the instance has no {outer + name!r}{advice}, as in NAME=VALUE or NAME=FILE.csv"
    )
