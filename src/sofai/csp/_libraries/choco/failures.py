"""Puts into words how a model that uses PyChoco failed."""

import re

from sofai.csp._libraries.choco import api
from sofai.csp._libraries.choco.traps import TRAPS
from sofai.csp._libraries.interface import Raised
from sofai.csp._report import Fault

_JAVA_EXCEPTION = re.compile(r"Unhandled exception: (?:\w+\.)*(.{1,400})")
_WRONG_ARGUMENTS = re.compile(r"\w+\.(\w+)\(\) (?:missing|takes|got)")

# Words in an exception's message, and the trap or the advice that they point to.
_JAVA_TRAPS = {
    "lower bound > upper bound": "reversed-bounds",
    "already posted": "posted-twice",
    "null or empty": "empty-list",
}
_NONE_ADVICE = "find_solution gives None for no solution"
_RESTART_ADVICE = "the calls for restarts are broken in this PyChoco: leave them out"
_PYTHON_ADVICE = {
    "has no attribute '_handle'": "a plain value or a list stands where a variable is needed",
    "'NoneType' object has no attribute 'get_int_val'": _NONE_ADVICE,
    "[distance] op must be": TRAPS["distance-operator"],
    "is not instantiated": "read values with solution.get_int_val(variable)",
    "unhashable type: 'IntVar'": "variables cannot be dict keys or set members",
    "_restart() missing": _RESTART_ADVICE,
    "_restarts() missing": _RESTART_ADVICE,
    "No module named": "only the standard library, pychoco and numpy can be imported",
}


def abort_fault(printed: str, line: int | None) -> Fault | None:
    exception = _JAVA_EXCEPTION.search(printed)
    if exception is None:
        return None
    message = exception[1]
    if "already defined" in message and ".cumulative(" in printed:
        # Choco's own message blames a reified constraint.
        return Fault("java", TRAPS["shared-task"], line)
    parts = [f"Choco threw a Java exception, {message.rstrip('.')}"]
    parts += [TRAPS[trap] for words, trap in _JAVA_TRAPS.items() if words in message]
    return Fault("java", "; ".join(parts), line)


def exception_fault(raised: Raised) -> Fault:
    """The fault for a Python exception, with advice and the signature of the failing call."""
    call = raised.call
    # The model itself, and not a PyChoco function that it called, asked for a missing attribute.
    if raised.owner in api.classes() and not call.isidentifier():
        text = api.no_such_member(raised.owner, raised.attribute)
        return Fault("unknown-name", text, raised.line)

    advice = raised.advice_from(_PYTHON_ADVICE)
    if "second-search" in raised.traps:
        advice = [each for each in advice if each != _NONE_ADVICE]  # The warning has the cause.
    if wrong_call := _WRONG_ARGUMENTS.match(raised.message):
        call = wrong_call[1]  # It was never entered, so the traceback does not name it.
    if usage := _usage_of(call):
        if call == "arithm" and raised.error == "AssertionError":
            usage += ', with the operators = != < <= > >= + - * / (write "=", not "==")'
        advice.append(f"the signature is {usage}")
    return raised.fault(advice)


def _usage_of(name: str) -> str | None:
    """The signature of the public PyChoco method of this name, if it takes arguments."""
    if name.startswith("_"):
        return None
    for owner in api.classes():
        if api.method(owner, name) and api.signature(owner, name).parameters:
            return api.usage(owner, name)
    return None
