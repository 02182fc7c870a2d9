"""Puts into words why a run gave no solutions, and which traps it met.

The model can forge all that its process sends, so each value is checked or cut to length here.
"""

import re
from typing import Any

from sofai.csp._child import MODEL_FILE
from sofai.csp._libraries.interface import Library, Raised
from sofai.csp._process import MOST_PRINTED_BYTES, MOST_REPLY_BYTES, End, Reply
from sofai.csp._report import Fault

# The kinds of fault that a correct model can have on an instance that is too big.
LIMIT_FAULTS = ("timeout", "memory", "output")

# Solutions are compared by recursion. No real one is this deep, and the stack is far deeper.
_MOST_NESTING = 32

# These keep a fault to a few lines of feedback, whatever the model sends.
_NAME_CHARACTERS = 100
_RESULT_MESSAGE_CHARACTERS = 500
_EXCEPTION_CHARACTERS = 1000
_LINE_NUMBERS = range(1, 10**9)

_TRACEBACK_LINE = re.compile(rf'File "{MODEL_FILE}", line (\d{{1,9}})')
# Choco and CP-SAT print one of these when their memory runs out.
_OUT_OF_MEMORY = ("OutOfMemoryError", "std::bad_alloc", "Resource temporarily unavailable")


def run_failure(library: Library, reply: Reply, seconds: float, mebibytes: int) -> Fault | None:
    """Why the run failed, or None if the reply holds pairs of a name and a list of solutions."""
    if fault := _exceeded_limit(reply, seconds, mebibytes):
        return fault
    if reply.end is End.EXITED:
        return _exit_fault(library, reply)
    data = reply.data
    if "error" in data:
        return library.exception_fault(_raised(library, data))
    if "bad_result" in data:
        return Fault("result", str(data["bad_result"])[:_RESULT_MESSAGE_CHARACTERS])
    answers = data.get("answers")
    if not (isinstance(answers, list) and answers and all(map(_is_answer, answers))):
        return Fault("result", "the model wrote to the channel that carries its solutions")
    if any(_is_too_deep(solutions) for _, solutions in answers):
        return Fault("result", f"a solution is nested more than {_MOST_NESTING} deep")
    return None


def run_warnings(library: Library, data: dict[str, Any]) -> list[Fault]:
    """The traps that were noticed during a run. A correct model may step into any of them."""
    warnings = []
    if data.get("stopped"):
        warnings.append(
            Fault("cut-short", library.traps["cut-short"], _line_number(data["stopped"]))
        )
    if data.get("unproved"):
        warnings.append(Fault("unproved", library.traps["unproved"]))
    traps = data.get("traps")
    if isinstance(traps, list):
        for trap in traps:
            match trap:
                case [str(kind), line] if kind in library.traps:
                    warnings.append(Fault(kind, library.traps[kind], _line_number(line)))
    return warnings


def checker_failure(reply: Reply, seconds: float) -> Fault | None:
    """Why a call of a drafted checker failed, or None if the reply holds its value."""
    data = reply.data
    if reply.end is End.REPLIED and "value" in data:
        if _is_too_deep([data["value"]]):
            return Fault("result", f"a value is nested more than {_MOST_NESTING} deep")
        return None
    if reply.end is End.TIMEOUT:
        return Fault("timeout", f"no end within the time limit of {seconds:.3g} s")
    if data.get("error") == "MemoryError":
        return Fault("memory", "MemoryError")
    if "error" in data:
        text = f"{data['error']}: {data.get('text', '')}"[:_EXCEPTION_CHARACTERS]
        return Fault("exception", text, _line_number(data.get("line")))
    if "bad_result" in data:
        return Fault("result", "a value that is not made of numbers, strings, lists and dicts")
    return Fault("crash", "too much output, or the end of its process")


def found_before_timeout(data: dict[str, Any]) -> int:
    """How many solutions a search had found when the time limit ended it."""
    found = data.get("timeout")
    return found if type(found) is int else 0


def _still_running(seconds: float) -> str:
    return f"the model was still running at the time limit of {seconds:.3g} s"


def _search_timeout(data: dict[str, Any], seconds: float) -> Fault:
    found = found_before_timeout(data)
    if not found:
        progress = "no solution"
    elif data.get("optimised"):
        progress = "a solution, but had not proved one optimal"
    else:
        progress = f"{found} solution{'' if found == 1 else 's'}"
    text = f"{_still_running(seconds)}; its search had found {progress}"
    return Fault("timeout", text, _line_number(data.get("line")))


def _exceeded_limit(reply: Reply, seconds: float, mebibytes: int) -> Fault | None:
    if reply.end is End.TIMEOUT:
        # The child prints its stack shortly before the limit.
        frame = _TRACEBACK_LINE.search(reply.printed)
        return Fault("timeout", _still_running(seconds), int(frame[1]) if frame else None)
    if "timeout" in reply.data:
        return _search_timeout(reply.data, seconds)
    if reply.end is End.PRINTED_TOO_MUCH:
        return Fault("output", f"the model printed over {MOST_PRINTED_BYTES >> 20} MiB of output")
    if reply.end is End.RETURNED_TOO_MUCH:
        text = f"the solutions are over the output limit of {MOST_REPLY_BYTES >> 20} MiB"
        return Fault("output", text)

    python_ran_out = reply.data.get("error") == "MemoryError"
    solver_ran_out = reply.end is End.EXITED and any(
        each in reply.printed for each in _OUT_OF_MEMORY
    )
    if python_ran_out or solver_ran_out:
        text = f"the model ran out of memory ({mebibytes} MiB); are constraints missing?"
        line = reply.data.get("line", reply.data.get("aborted"))
        return Fault("memory", text, _line_number(line))
    return None


def _is_answer(value: Any) -> bool:
    match value:
        case [str(), list()]:
            return True
    return False


def _line_number(value: Any) -> int | None:
    return value if type(value) is int and value in _LINE_NUMBERS else None


def _is_too_deep(solutions: list[Any]) -> bool:
    level = solutions
    for _ in range(_MOST_NESTING):
        next_level: list[Any] = []
        for value in level:
            if type(value) is list:
                next_level += value
            elif type(value) is dict:
                next_level += value.values()
        level = next_level
    return bool(level)


def _exit_fault(library: Library, reply: Reply) -> Fault:
    line = _line_number(reply.data.get("aborted"))
    text = f"the model's process ended with exit status {reply.exit_status} and gave no solutions"
    return library.abort_fault(reply.printed, line) or Fault("crash", text, line)


def _raised(library: Library, data: dict[str, Any]) -> Raised:
    return Raised(
        error=str(data["error"])[:_NAME_CHARACTERS],
        message=str(data.get("text", ""))[:_EXCEPTION_CHARACTERS],
        line=_line_number(data.get("line")),
        call=str(data.get("call")),
        owner=str(data.get("owner")),
        attribute=str(data.get("attribute"))[:_NAME_CHARACTERS],
        traps=frozenset(trap.kind for trap in run_warnings(library, data)),
    )
