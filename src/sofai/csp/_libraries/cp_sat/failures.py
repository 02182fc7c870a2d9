"""Puts into words how a model that uses CP-SAT failed."""

import re

from sofai.csp._libraries.cp_sat import api
from sofai.csp._libraries.interface import Raised
from sofai.csp._report import Fault

_FAILED_CHECK = re.compile(r"Check failed: (.{1,400})")

_TRUTH_TEST = (
    "Python's if, and, or, not, in, min, max and a < b < c cannot test variables: use "
    "only_enforce_if, add_bool_or, add_min_equality or add_max_equality"
)
_NOT_LINEAR = (
    "add takes only sums of variables times whole numbers: make a new variable, and use "
    "add_multiplication_equality, add_division_equality, add_modulo_equality or add_abs_equality"
)
_IMPORTS = "only the standard library, ortools.sat.python.cp_model and numpy can be imported"
# Words in an exception's message, and the advice that they point to.
_ADVICE = {
    "as a Boolean": _TRUTH_TEST,
    "__mul__(): incompatible": _NOT_LINEAR,
    "unsupported operand": _NOT_LINEAR,
    "on a linear expression is not supported": _NOT_LINEAR,
    "only accept integer": "scale the numbers, so that all are whole",
    "__index__": "to look up a list by a variable, use add_element",
    "list indices must be": "to look up a list by a variable, use add_element",
    "has no domain": "the bounds may be reversed: the lower bound comes first",
    "No module named": _IMPORTS,
    "import of pandas": _IMPORTS,
}


def exception_fault(raised: Raised) -> Fault:
    if raised.owner in (api.MODEL, api.SOLVER):
        text = api.no_such_member(raised.owner, raised.attribute)
        return Fault("unknown-name", text, raised.line)
    advice = list(dict.fromkeys(raised.advice_from(_ADVICE)))
    if api.signature(api.MODEL, raised.call):
        advice.append(f"the signature is {api.usage(api.MODEL, raised.call)}")
    return raised.fault(advice)


def abort_fault(printed: str, line: int | None) -> Fault | None:
    if failed := _FAILED_CHECK.search(printed):
        return Fault("crash", f"CP-SAT ended the process, as a check failed: {failed[1]}", line)
    return None
