"""What the installed CP-SAT offers. Its source is read, because importing it is slow."""

import ast
import difflib
from functools import cache
from importlib.util import find_spec
from inspect import Parameter, Signature
from pathlib import Path

MODEL = "CpModel"
SOLVER = "CpSolver"

# A model has these from its compiled base class.
_INHERITED = {
    MODEL: (
        *("model_proto", "is_boolean_value", "rebuild_constant_map"),
        *("get_or_make_boolean_index", "get_or_make_index_from_constant"),
        "get_or_make_variable_index",
    ),
    SOLVER: (),
}

_NEW_VARIABLE = 'use new_int_var(lb, ub, "") or new_bool_var("")'
_ADD = "write the comparison in add, as in model.add(sum(xs) <= 5)"
_IMPLY = "use model.add(x <= 5).only_enforce_if(literal)"
# Names from other solvers, for which the nearest name would mislead.
_ADVICE = {
    **dict.fromkeys(("intvar", "intvars", "boolvar", "boolvars", "newintvars"), _NEW_VARIABLE),
    **dict.fromkeys(("arithm", "sum", "scalar", "post", "addconstraint", "addsum"), _ADD),
    **dict.fromkeys(("ifthen", "implies", "addifthen"), _IMPLY),
    "getsolver": "use cp_model.CpSolver().solve(model)",
}
_MOST_SUGGESTIONS = 2


@cache
def _classes() -> dict[str, ast.ClassDef]:
    spec = find_spec("ortools")
    assert spec is not None and spec.origin is not None
    source = Path(spec.origin).with_name("sat").joinpath("python", "cp_model.py").read_bytes()
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)}


@cache
def _members(owner: str) -> dict[str, ast.FunctionDef | None]:
    """The public names of a class, each with its definition if it is a method."""
    members: dict[str, ast.FunctionDef | None] = dict.fromkeys(_INHERITED[owner])
    for node in ast.walk(_classes()[owner]):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store(), attr=name):
                members.setdefault(name, None)
    for node in _classes()[owner].body:
        if isinstance(node, ast.FunctionDef):  # The last of several overloads is the real one.
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            is_property = decorators == "property" or decorators.endswith(".setter")
            members[node.name] = None if is_property else node
    return {name: member for name, member in members.items() if not name.startswith("_")}


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def own_name(owner: str, name: str) -> str | None:
    """The member that `name` stands for. A model's methods also have older names, as in `Add`."""
    if name in _members(owner):
        return name
    if owner == MODEL and name[:1].isupper() and "_" not in name:
        return next((each for each in _members(owner) if _letters(each) == name.lower()), None)
    return None


def signature(owner: str, name: str) -> Signature | None:
    """A method's parameters without `self`, or None if there is no such method."""
    function = _members(owner).get(name)
    if function is None:
        return None
    arguments = function.args
    names = [each.arg for each in (arguments.posonlyargs + arguments.args)[1:]]
    required = len(names) - len(arguments.defaults)
    parameters = [
        Parameter(
            each,
            Parameter.POSITIONAL_OR_KEYWORD,
            default=Parameter.empty if place < required else None,
        )
        for place, each in enumerate(names)
    ]
    if arguments.vararg:
        parameters.append(Parameter(arguments.vararg.arg, Parameter.VAR_POSITIONAL))
    for each in arguments.kwonlyargs:
        parameters.append(Parameter(each.arg, Parameter.KEYWORD_ONLY, default=None))
    return Signature(parameters)


def usage(owner: str, name: str) -> str:
    return f"{name}{signature(owner, name) or ''}"


def no_such_member(owner: str, name: str) -> str:
    """A message that `name` does not exist, with what was probably meant."""
    lack = f"{owner} has no {name!r}"
    letters = _letters(name)
    if owner == MODEL and letters in _ADVICE:
        return f"{lack}: {_ADVICE[letters]}"
    other = SOLVER if owner == MODEL else MODEL
    if member := own_name(other, name):
        return f"{lack}; it belongs to {other}: {usage(other, member)}"
    current = {_letters(each): each for each in _members(owner) if each.islower()}
    if similar := difflib.get_close_matches(letters, current, _MOST_SUGGESTIONS):
        usages = " or ".join(usage(owner, current[each]) for each in similar)
        return f"{lack}; the nearest name is {usages}"
    return lack
