"""One line of the protocol, read and checked."""

import json
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple, NoReturn

from sofai.errors import InputError

PROTOCOL_VERSION = 1

MOST_NAMES = 1024  # a client that makes up a new name each time must not fill the memory

_CLOCK_FIELDS = ("timed", "time", "running")
# The parts of a problem that is sent as data. They are the arguments of `Domain.task`.
DATA_FIELDS = ("objects", "facts", "values", "goals", "constraints", "metric", *_CLOCK_FIELDS)

_COMMON_FIELDS = ("id", "op", "version")
_FILE_FIELDS = ("domain", "problem", *DATA_FIELDS, "time_limit")
_TASK_FIELDS = (*_FILE_FIELDS, "dispatcher", "after", "replace")
_EVENTS = ("started", "ended", "expect")


class _Operation(NamedTuple):
    fields: tuple[str, ...]
    required: tuple[str, ...]


_OPERATIONS = {
    "plan": _Operation((*_TASK_FIELDS, "previous", "improve", "stream", "plans", "schedule"), ()),
    "validate": _Operation((*_TASK_FIELDS, "plan", "tolerance"), ("plan",)),
    "check": _Operation(_FILE_FIELDS, ("domain",)),
    "step": _Operation((*_TASK_FIELDS, "plan"), ()),
    "task": _Operation(_TASK_FIELDS, ()),
    "dispatch": _Operation((*_TASK_FIELDS, "name", "plan"), ("name", "plan")),
    "report": _Operation(("name", "time", *_EVENTS, "end"), ("name",)),
    "domain": _Operation(("name", "domain"), ("name", "domain")),
    "cancel": _Operation(("target",), ("target",)),
    "version": _Operation((), ()),
}
# The fields that hold the arguments of the methods of `Task` with these names.
_CHANGES = {
    "after": _Operation(("plan", "time"), ("plan", "time")),
    "replace": _Operation(
        ("add", "remove", *(name for name in DATA_FIELDS if name != "facts"), "ends", "failed"), ()
    ),
}


class _Form(NamedTuple):
    types: tuple[type, ...]
    description: str


_TEXT = _Form((str,), "a string")
_ID = _Form((str, int), "a string or a whole number")
_LIST = _Form((list,), "an array")
_TABLE = _Form((dict,), "an object")
_PLAN = _Form((str, list), "a string or an array of steps")
_NUMBER = _Form((int, float), "a number")
_WHOLE_NUMBER = _Form((int,), "a whole number")
_TRUTH = _Form((bool,), "true or false")
_FORMS = {
    "id": _ID,
    "op": _TEXT,
    "version": _WHOLE_NUMBER,
    "domain": _TEXT,
    "problem": _TEXT,
    "objects": _TABLE,
    "facts": _LIST,
    "values": _TABLE,
    "goals": _LIST,
    "constraints": _LIST,
    "metric": _TEXT,
    "timed": _LIST,
    "time": _NUMBER,
    "running": _LIST,
    "dispatcher": _TEXT,
    "after": _TABLE,
    "replace": _TABLE,
    "add": _LIST,
    "remove": _LIST,
    "ends": _TABLE,
    "failed": _LIST,
    "time_limit": _NUMBER,
    "tolerance": _NUMBER,
    "previous": _PLAN,
    "improve": _TEXT,
    "stream": _TRUTH,
    "plans": _WHOLE_NUMBER,
    "schedule": _TRUTH,
    "started": _TEXT,
    "ended": _TEXT,
    "expect": _TEXT,
    "end": _NUMBER,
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
    for name in _CHANGES:
        if isinstance(request.get(name), dict):
            request[name] = _without_nulls(request[name])
    return _without_nulls(request)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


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
    _check_fields(op, request, _OPERATIONS[op], also=_COMMON_FIELDS)
    for name, change in _CHANGES.items():
        if name in request:
            _check_fields(repr(name), request[name], change)
    if not 0 < request.get("time_limit", 1) <= sys.float_info.max:
        raise InputError(f"'time_limit' must be finite and above 0, not {request['time_limit']}")
    if op == "report":
        _check_event(request)
    elif "problem" in _OPERATIONS[op].fields:
        _check_task(request)


def hint(name: str, known: Iterable[str]) -> str:
    near = get_close_matches(name[:80], known, n=1)
    return f"; did you mean {near[0]!r}?" if near else ""


def _check_fields(
    subject: str, given: dict[str, Any], known: _Operation, also: tuple[str, ...] = ()
) -> None:
    for name, value in given.items():
        if name not in known.fields and name not in also:
            raise InputError(f"{subject} takes no field {name!r:.80}{hint(name, known.fields)}")
        if type(value) not in _FORMS[name].types:
            raise InputError(f"{name!r} must be {_FORMS[name].description}, not {value!r:.80}")
    for name in known.required:
        if name not in given:
            raise InputError(f"{subject} needs the field {name!r}")


def _check_task(request: Request) -> None:
    """A task is a dispatcher's, or comes as text or as data. Only `check` needs no problem."""
    has_data = not request.keys().isdisjoint(DATA_FIELDS)
    if "dispatcher" in request:
        if has_data or "domain" in request or "problem" in request:
            raise InputError("a 'dispatcher' has its own task; change that with 'replace'")
    elif "domain" not in request:
        raise InputError(f"{request['op']} needs the field 'domain'")
    elif "problem" in request:
        if has_data:
            raise InputError(f"give either 'problem' or its parts: {', '.join(DATA_FIELDS)}")
    elif "goals" not in request and (has_data or request["op"] != "check"):
        raise InputError(f"{request['op']} needs 'problem', or 'goals' with the other parts")


def _check_event(request: Request) -> None:
    if sum(name in request for name in _EVENTS) > 1:
        raise InputError(f"a report has at most one of {', '.join(_EVENTS)}")
    if ("expect" in request) != ("end" in request):
        raise InputError("'expect' and 'end' go together")
