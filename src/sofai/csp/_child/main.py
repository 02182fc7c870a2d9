"""Runs a model on one instance after another, or else the calls of a drafted checker.

Each request and each reply is one line of JSON.
"""

import ctypes
import faulthandler
import gc
import json
import marshal
import os
import sys
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from . import MODEL_FILE, confine, seccomp, system_calls
from .checker import Checker
from .watcher import Watcher, model_line

# The stack is printed after this share of the model's time to return, so that the parent has its
# line before it kills the process. Printing a stack that is changing can crash Python, so this must
# not be the moment at which a search ends.
_STACK_DUMP_SHARE = 0.7

# The parent shows no more of an exception's message.
_MESSAGE_CHARACTERS = 1000

_LIBRARY_PACKAGES = ("pychoco", "ortools")


class _BadResult(Exception):
    """The model ran, and what it gave is no list of solutions."""


def main(settings: dict[str, Any]) -> NoReturn:
    # The model finds its stdin empty, so that an input() there cannot take a request.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    replies = os.fdopen(settings["replies"], "w", encoding="ascii")

    def send(line: str) -> None:
        replies.write(line + "\n")
        replies.flush()

    _confine(settings)
    sys.path += settings["packages"]
    watcher = _watcher_of(settings["library"])
    checker = Checker(_as_plain_data)

    # A Java exception calls exit() from inside Choco, while the Python stack is still there.
    @ctypes.CFUNCTYPE(None, ctypes.c_void_p)  # type: ignore[untyped-decorator]
    def report_abort(_: object) -> None:
        send(json.dumps({"aborted": model_line()}))

    getattr(system_calls.libc, "__cxa_atexit")(report_abort, None, None)

    gc.freeze()  # Collections need not go through the library's own objects.
    send("{}")  # The greeting, after which the parent starts the model's clock.
    for line in requests:
        request = json.loads(line)
        searching = request.get("search_seconds", 0)
        returning = request["seconds"] - searching
        faulthandler.dump_traceback_later(searching + _STACK_DUMP_SHARE * returning)
        if "call" in request:
            reply = _call_checker(request, checker)
        else:
            reply = _run_model(request, watcher)
        faulthandler.cancel_dump_traceback_later()
        send(reply)
    os._exit(0)


def _confine(settings: dict[str, Any]) -> None:
    confine.limit_resources(settings["memory"])
    if settings["sandbox"] == "landlock":
        confine.landlock(settings["readable"], settings["packages"])
    if settings["sandbox"] != "none" and system_calls.are_known():
        seccomp.filter_system_calls()


def _watcher_of(library: str | None) -> Watcher:
    """Load and patch a library. A drafted checker uses none."""
    if library == "pychoco":
        from .choco.searches import ChocoWatcher

        return ChocoWatcher()
    if library == "cp-sat":
        from .cp_sat import CpSatWatcher

        return CpSatWatcher()
    return Watcher()


def _run_model(request: dict[str, Any], watcher: Watcher) -> str:
    watcher.reset(request)
    try:
        answers = _execute(request)
        reply = _as_json({"answers": answers, "traps": watcher.traps(), **watcher.facts})
    except BaseException as error:
        notes = {"traps": watcher.traps(ran_to_end=False), **watcher.facts}
        reply = json.dumps(_failure(error) | notes)
    # A model that has caught the end of its search has still run out of time.
    return reply if watcher.ending is None else json.dumps(watcher.ending)


def _call_checker(request: dict[str, Any], checker: Checker) -> str:
    try:
        return _as_json({"value": getattr(checker, request["call"])(*request["arguments"])})
    except BaseException as error:
        return json.dumps(_failure(error))


def _as_json(reply: dict[str, Any]) -> str:
    return json.dumps(reply, default=_as_plain_data, allow_nan=False)


def _failure(error: BaseException) -> dict[str, Any]:
    if isinstance(error, _BadResult):
        return {"bad_result": str(error)}
    failure = {"error": type(error).__name__, "text": str(error)[:_MESSAGE_CHARACTERS]}
    if isinstance(error, AttributeError) and error.name:
        failure |= {"owner": type(error.obj).__name__, "attribute": error.name}
    return failure | _origin(error.__traceback__)


def _execute(request: dict[str, Any]) -> list[tuple[str, list[Any]]]:
    """A name and solutions for each call of `verify_solutions`, or once for `solve`."""
    is_script = request["script"]
    instance = request["instance"]
    module = ModuleType("__main__" if is_script else "model")
    sys.modules[module.__name__] = module
    answers: list[tuple[str, list[Any]]] = []

    def verify_solutions(solutions: Any, name: Any = "") -> bool:
        answers.append((str(name), _as_list(solutions)))
        return True

    vars(module).update(verify_solutions=verify_solutions, exit=sys.exit, quit=sys.exit)
    if is_script:
        vars(module).update(instance=instance, __instance__=instance)
    try:
        exec(marshal.loads(bytes.fromhex(request["code"])), vars(module))
    except SystemExit:
        if not answers:  # A script may exit once it has answered.
            raise
    if not is_script:
        return [("", _as_list(module.solve(instance)))]
    if not answers:
        raise _BadResult("the script ended without calling verify_solutions(solutions, name)")
    return answers


def _as_list(solutions: Any) -> list[Any]:
    is_collection = isinstance(solutions, list | tuple | set)
    is_iterator = hasattr(solutions, "__next__")
    is_array = getattr(solutions, "ndim", 0)
    if not (is_collection or is_iterator or is_array):
        what = "None" if solutions is None else f"a {type(solutions).__name__}"
        raise _BadResult(f"the model gave {what}, not a list of solutions (give [] for none)")
    return list(solutions)


def _as_plain_data(value: Any) -> Any:
    """What JSON is given for a set, a range or a NumPy value."""
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise _BadResult(
        f"a solution holds a {type(value).__name__} object, not plain numbers, strings, lists or "
        "dicts; read a variable's value with solution.get_int_val(variable) in PyChoco, or "
        "solver.value(variable) in CP-SAT"
    )


def _origin(trace: TracebackType | None) -> dict[str, Any]:
    """The model's last line in a traceback, and the library's function that it had called."""
    line = 0
    call = ""
    while trace is not None:
        frame = trace.tb_frame
        if frame.f_code.co_filename == MODEL_FILE:
            line = trace.tb_lineno
            call = ""
        elif not call and frame.f_globals.get("__name__", "").startswith(_LIBRARY_PACKAGES):
            call = frame.f_code.co_name
        trace = trace.tb_next
    return {"line": line, "call": call}
