"""Puts into words why a run gave no solutions, and which traps it met.

The model can forge all that its process sends, so each value is checked or cut to length here.
"""

import re
from typing import Any

from sofai.csp._child import MODEL_FILE
from sofai.csp._process import MOST_PRINTED_BYTES, MOST_REPLY_BYTES, End, Reply
from sofai.csp._report import Fault
from sofai.csp._syntax import api
from sofai.csp._syntax.traps import TRAPS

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
_JAVA_EXCEPTION = re.compile(r"Unhandled exception: (?:\w+\.)*(.{1,400})")
_WRONG_ARGUMENTS = re.compile(r"\w+\.(\w+)\(\) (?:missing|takes|got)")

# Words in an exception's message, and the trap or the advice that they point to.
_JAVA_TRAPS = {
    "lower bound > upper bound": "reversed-bounds",
    "already posted": "posted-twice",
    "null or empty": "empty-list",
}
_NONE_ADVICE = "find_solution gives None for no solution"
_PYTHON_ADVICE = {
    "has no attribute '_handle'": "a plain value or a list stands where a variable is needed",
    "'NoneType' object has no attribute 'get_int_val'": _NONE_ADVICE,
    "[distance] op must be": TRAPS["distance-operator"],
    "is not instantiated": "read values with solution.get_int_val(variable)",
    "unhashable type: 'IntVar'": "variables cannot be dict keys or set members",
    "No module named": "only the standard library, pychoco and numpy can be imported",
    "Permission denied": "a model has no network, no other processes and no files of the user's",
}


def run_failure(reply: Reply, seconds: float, mebibytes: int) -> Fault | None:
    """Why the run failed, or None if the reply holds pairs of a name and a list of solutions."""
    if fault := _exceeded_limit(reply, seconds, mebibytes):
        return fault
    if reply.end is End.EXITED:
        return _exit_fault(reply)
    data = reply.data
    if "error" in data:
        return _exception_fault(data)
    if "bad_result" in data:
        return Fault("result", str(data["bad_result"])[:_RESULT_MESSAGE_CHARACTERS])
    answers = data.get("answers")
    if not (isinstance(answers, list) and answers and all(map(_is_answer, answers))):
        return Fault("result", "the model wrote to the channel that carries its solutions")
    if any(_is_too_deep(solutions) for _, solutions in answers):
        return Fault("result", f"a solution is nested more than {_MOST_NESTING} deep")
    return None


def run_warnings(data: dict[str, Any]) -> list[Fault]:
    """The traps that were noticed during a run. A correct model may step into any of them."""
    warnings = []
    if data.get("stopped"):
        warnings.append(Fault("cut-short", TRAPS["cut-short"], _line_number(data["stopped"])))
    if data.get("unproved"):
        warnings.append(Fault("unproved", TRAPS["unproved"]))
    traps = data.get("traps")
    if isinstance(traps, list):
        for trap in traps:
            match trap:
                case [str(kind), line] if kind in TRAPS:
                    warnings.append(Fault(kind, TRAPS[kind], _line_number(line)))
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


def _still_running(seconds: float) -> str:
    return f"the model was still running at the time limit of {seconds:.3g} s"


def _search_timeout(data: dict[str, Any], seconds: float) -> Fault:
    found = data["timeout"] if type(data["timeout"]) is int else 0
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
    choco_ran_out = reply.end is End.EXITED and "OutOfMemoryError" in reply.printed
    if python_ran_out or choco_ran_out:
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


def _exit_fault(reply: Reply) -> Fault:
    line = _line_number(reply.data.get("aborted"))
    if exception := _JAVA_EXCEPTION.search(reply.printed):
        message = exception[1]
        if "already defined" in message and ".cumulative(" in reply.printed:
            # Choco's own message blames a reified constraint.
            return Fault("java", TRAPS["shared-task"], line)
        parts = [f"Choco threw a Java exception, {message.rstrip('.')}"]
        parts += [TRAPS[trap] for words, trap in _JAVA_TRAPS.items() if words in message]
        return Fault("java", "; ".join(parts), line)
    text = f"the model's process ended with exit status {reply.exit_status} and gave no solutions"
    return Fault("crash", text, line)


def _exception_fault(data: dict[str, Any]) -> Fault:
    """The fault for a Python exception, with advice and the signature of the failing call."""
    error = str(data["error"])[:_NAME_CHARACTERS]
    message = str(data.get("text", ""))[:_EXCEPTION_CHARACTERS]
    line = _line_number(data.get("line"))
    call = str(data.get("call"))

    # The model itself, and not a PyChoco function that it called, asked for a missing attribute.
    owner = str(data.get("owner"))
    if owner in api.classes() and not call.isidentifier():
        attribute = str(data.get("attribute"))[:_NAME_CHARACTERS]
        return Fault("unknown-name", api.no_such_member(owner, attribute), line)

    parts = [f"{error}: {message}" if message else error]
    parts += [advice for words, advice in _PYTHON_ADVICE.items() if words in message]
    if any(trap.kind == "second-search" for trap in run_warnings(data)):
        parts = [part for part in parts if part != _NONE_ADVICE]  # The warning has the cause.
    if wrong_call := _WRONG_ARGUMENTS.match(message):
        call = wrong_call[1]  # It was never entered, so the traceback does not name it.
    if usage := _usage_of(call):
        if call == "arithm" and error == "AssertionError":
            usage += ', with the operators = != < <= > >= + - * / (write "=", not "==")'
        parts.append(f"the signature is {usage}")
    return Fault("exception", "; ".join(parts), line)


def _usage_of(name: str) -> str | None:
    """The signature of the public PyChoco method of this name, if it takes arguments."""
    if name.startswith("_"):
        return None
    for owner in api.classes():
        if api.method(owner, name) and api.signature(owner, name).parameters:
            return api.usage(owner, name)
    return None
