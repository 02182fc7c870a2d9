"""What the installed PyChoco offers, read from the package itself."""

import difflib
import inspect
import linecache
import re
from functools import cache
from types import NoneType, UnionType
from typing import Any

_POST = "create the constraint and post it, as in model.all_different(xs).post()"
_OPTIMIZE = "use model.get_solver().find_all_optimal_solutions(objective, maximize)"
_ABSOLUTE = "use abs(x), or absolute(x, y), or distance(x, y, op, z)"
_COMPARE = 'use arithm(x, "!=", y) or "="'
_IMPLY = "use if_then(condition, constraint)"
_VALUE = "read a value with solution.get_int_val(variable)"

# Names from other solvers and from Choco's Java API, for which the nearest name would mislead.
# They are written in lower case and without underscores.
_ADVICE = {
    "Model": {
        **dict.fromkeys(("add", "addconstraint", "addconstraints", "post", "constraint"), _POST),
        **dict.fromkeys(("minimize", "maximize"), _OPTIMIZE),
        **dict.fromkeys(("abs", "absdiff"), _ABSOLUTE),
        **dict.fromkeys(("notequal", "equal", "ne", "eq", "neq"), _COMPARE),
        **dict.fromkeys(("implies", "implication"), _IMPLY),
    },
    "Solution": dict.fromkeys(("getvalue", "value", "get"), _VALUE),
    "Solver": dict.fromkeys(("getvalue", "value", "getintval"), _VALUE),
    "BoolVar": {"post": 'a comparison is no constraint; write model.arithm(x, ">", y).post()'},
}

# The methods that make a list of variables, and the class of those.
VARIABLE_LIST_METHODS = {"intvars": "IntVar", "boolvars": "BoolVar"}

# Each suggestion comes with its signature, so more would bury the fault.
_MOST_SUGGESTIONS = 2


@cache
def classes() -> dict[str, type]:
    """The classes whose use is checked, by name. An `owner` below is one of these names."""
    from pychoco.constraints.constraint import Constraint
    from pychoco.model import Model
    from pychoco.solution import Solution
    from pychoco.solver import Solver
    from pychoco.variables.boolvar import BoolVar
    from pychoco.variables.intvar import IntVar
    from pychoco.variables.setvar import SetVar

    checked = (Model, Solver, Solution, Constraint, IntVar, BoolVar, SetVar)
    return {cls.__name__: cls for cls in checked}


def method(owner: str, name: str) -> Any:
    """The function, or None if the class has no such method."""
    function = getattr(classes().get(owner), name, None)
    return function if inspect.isfunction(function) else None


@cache
def signature(owner: str, name: str) -> inspect.Signature:
    """A method's signature, without `self`."""
    whole = inspect.signature(method(owner, name))
    return whole.replace(parameters=list(whole.parameters.values())[1:])


@cache
def annotation(parameter: inspect.Parameter) -> str:
    """A parameter's type, such as "int|list[IntVar]". It is empty where PyChoco gives none."""
    if parameter.annotation is parameter.empty:
        return ""
    return _type_text(parameter.annotation)


def _type_text(hint: Any) -> str:
    arguments = [_type_text(part) for part in getattr(hint, "__args__", ()) if part is not NoneType]
    name = getattr(hint, "__forward_arg__", None) or getattr(hint, "__name__", str(hint))
    if name in ("Union", "Optional") or isinstance(hint, UnionType):
        return "|".join(arguments)
    if name == "Callable":
        return "function"
    if arguments:
        return f"{name.lower()}[{', '.join(arguments)}]"
    return name


def usage(owner: str, name: str, omit: tuple[str, ...] = ()) -> str:
    """A signature on one short line, without the parameters in `omit`."""
    if method(owner, name) is None:
        return name
    parameters = [
        _parameter_text(parameter)
        for parameter in signature(owner, name).parameters.values()
        if parameter.name not in omit and parameter.kind is not parameter.VAR_KEYWORD
    ]
    return f"{name}({', '.join(parameters)})"


def _parameter_text(parameter: inspect.Parameter) -> str:
    text = parameter.name
    if parameter.kind is parameter.VAR_POSITIONAL:
        text = f"*{text}"
    default_shows_type = parameter.default not in (None, parameter.empty)
    if annotation(parameter) and not default_shows_type:
        text += f": {annotation(parameter)}"
    if parameter.default is not parameter.empty:
        text += f"={parameter.default!r}"
    return text


@cache
def return_type(owner: str, name: str) -> str | None:
    """The type that a method returns, or None if that is unknown."""
    if name in VARIABLE_LIST_METHODS:
        return f"list[{VARIABLE_LIST_METHODS[name]}]"
    declared = signature(owner, name).return_annotation
    if declared is not inspect.Signature.empty:
        return _type_text(declared)
    # PyChoco annotates few results, but most of its methods end in `return SomeClass(...)`.
    returned = set(re.findall(r"^\s+return (\w+)", _body_text(method(owner, name)), re.MULTILINE))
    if len(returned) == 1 and returned <= classes().keys():
        return str(returned.pop())
    return None


def _body_text(function: Any) -> str:
    """A function's source. `inspect.getsource` would tokenize it, which is slow."""
    code = function.__code__
    last_line = max(line or 0 for _, _, line in code.co_lines())
    return "".join(linecache.getlines(code.co_filename)[code.co_firstlineno : last_line])


def nearest_members(owner: str, name: str) -> list[str]:
    """The members of a class whose names are most like this one."""
    by_letters = {_letters(member): member for member in _public_members(owner)}
    letters = _letters(name)
    if letters in by_letters:
        return [by_letters[letters]]
    similar = difflib.get_close_matches(letters, by_letters, _MOST_SUGGESTIONS)
    return [by_letters[match] for match in similar]


def no_such_member(owner: str, name: str) -> str:
    """A message that `name` does not exist, with what was probably meant."""
    lack = f"{owner} has no {name!r}"
    if advice := _ADVICE.get(owner, {}).get(_letters(name)):
        return f"{lack}: {advice}"
    for other_owner in (owner, *classes()):
        for member in _public_members(other_owner):
            if _letters(member) == _letters(name):
                where = "the name is" if other_owner == owner else f"it belongs to {other_owner}:"
                return f"{lack}; {where} {usage(other_owner, member)}"
    if similar := nearest_members(owner, name):
        usages = " or ".join(usage(owner, member) for member in similar)
        return f"{lack}; the nearest name is {usages}"
    return lack


def _public_members(owner: str) -> list[str]:
    return [name for name in dir(classes()[owner]) if not name.startswith("_")]


def _letters(name: str) -> str:
    """The same for Java's allDifferent and Python's all_different."""
    return name.replace("_", "").lower()
