"""One line of the protocol, read and checked."""

import json
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

from sofai.errors import InputError

PROTOCOL_VERSION = 1

# The parts of a problem that is sent as data. They are the arguments of `Domain.task`.
DATA_FIELDS = ("objects", "facts", "values", "goals", "metric")

_COMMON_FIELDS = ("id", "op", "version")
_TASK_FIELDS = ("domain", "problem", *DATA_FIELDS, "time_limit")


class _Operation(NamedTuple):
    fields: tuple[str, ...]
    required: tuple[str, ...]


_OPERATIONS = {
    "plan": _Operation((*_TASK_FIELDS, "previous", "improve", "stream"), ("domain",)),
    "validate": _Operation((*_TASK_FIELDS, "plan", "tolerance"), ("domain", "plan")),
    "check": _Operation(_TASK_FIELDS, ("domain",)),
    "domain": _Operation(("name", "domain"), ("name", "domain")),
    "cancel": _Operation(("target",), ("target",)),
    "version": _Operation((), ()),
}


class _Form(NamedTuple):
    types: tuple[type, ...]
    description: str


_TEXT = _Form((str,), "a string")
_ID = _Form((str, int), "a string or a whole number")
_LIST = _Form((list,), "an array")
_TABLE = _Form((dict,), "an object")
_PLAN = _Form((str, list), "a string or an array of steps")
_FORMS = {
    "id": _ID,
    "op": _TEXT,
    "version": _Form((int,), "a whole number"),
    "domain": _TEXT,
    "problem": _TEXT,
    "objects": _TABLE,
    "facts": _LIST,
    "values": _TABLE,
    "goals": _LIST,
    "metric": _TEXT,
    "time_limit": _Form((int, float), "a number"),
    "tolerance": _Form((int, float), "a number"),
    "previous": _PLAN,
    "improve": _TEXT,
    "stream": _Form((bool,), "true or false"),
    "plan": _PLAN,
    "name": _TEXT,
    "target": _ID,
}

Request = dict[str, Any]


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def decoded(line: bytes) -> Request:
    """The line's object. A field that is null counts as absent."""
    try:
        request = _DECODER.decode(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not JSON in UTF-8: {error}") from None
    if not isinstance(request, dict):
        raise InputError('a request is a JSON object, such as {"id": 1, "op": "version"}')
    return {name: value for name, value in request.items() if value is not None}


def id_of(request: Request) -> str | int | None:
    found = request.get("id")
    return found if type(found) in _ID.types else None


def check(request: Request) -> None:
    """Raise `InputError` unless the request has the fields of its operation, in the right forms."""
    if request.get("version", PROTOCOL_VERSION) != PROTOCOL_VERSION:
        raise InputError(
            f"this server speaks version {PROTOCOL_VERSION} of the protocol, "
            f"not {request['version']!r:.80}"
        )
    op = request.get("op")
    if not isinstance(op, str) or op not in _OPERATIONS:
        raise InputError(f"'op' must be one of {', '.join(_OPERATIONS)}, not {op!r:.80}")
    fields, required = _OPERATIONS[op]
    for name, value in request.items():
        if name not in fields and name not in _COMMON_FIELDS:
            raise InputError(f"{op} takes no field {name!r:.80}{hint(name, fields)}")
        if type(value) not in _FORMS[name].types:
            raise InputError(f"{name!r} must be {_FORMS[name].description}, not {value!r:.80}")
    for name in required:
        if name not in request:
            raise InputError(f"{op} needs the field {name!r}")
    if not 0 < request.get("time_limit", 1) <= sys.float_info.max:
        raise InputError(f"'time_limit' must be finite and above 0, not {request['time_limit']}")
    _check_problem(request)


def hint(name: str, known: Iterable[str]) -> str:
    near = get_close_matches(name[:80], known, n=1)
    return f"; did you mean {near[0]!r}?" if near else ""


def _check_problem(request: Request) -> None:
    """A problem comes as text or as data. Only `check` can do without one."""
    has_data = not request.keys().isdisjoint(DATA_FIELDS)
    if "problem" in request:
        if has_data:
            raise InputError(f"give either 'problem' or its parts: {', '.join(DATA_FIELDS)}")
    elif "goals" not in request and (has_data or request["op"] in ("plan", "validate")):
        raise InputError(f"{request['op']} needs 'problem', or 'goals' with the other parts")
