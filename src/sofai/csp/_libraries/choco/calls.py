"""Checks one call against the real signature of the PyChoco method."""

import ast
import re
from collections.abc import Iterator
from inspect import Parameter

from sofai.csp._libraries.choco import api
from sofai.csp._libraries.choco.inference import VARIABLE_TYPES, Type, Types, item_type
from sofai.csp._libraries.choco.traps import TRAPS
from sofai.csp._report import Fault
from sofai.csp._syntax.uses import unpacks_arguments

_OPERATOR_PARAMETERS = ("op", "op1", "op2", "operator")
_OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/")
_DISTANCE_OPERATORS = ("=", "!=", "<", ">")

_DURATION = re.compile(r"(\s*\d+(\.\d+)?[dhms])+\s*")
# Choco reads a bare number as milliseconds. Below one second, seconds were surely meant.
_LEAST_PLAUSIBLE_MILLISECONDS = 1000

# Choco ends the process if one of these is given no variables.
_NEED_VARIABLES = ("all_different", "sum")

# An annotation is relied on only if it allows nothing but these.
_CHECKED_CATEGORIES = {"list", "variable", "int", "str", "bool", "Constraint"}
_INNERMOST_BRACKETS = re.compile(r"\[[^\[\]]*\]")


def call_faults(call: ast.Call, types: Types) -> Iterator[Fault]:
    called = types.called_method(call)
    if called is None or unpacks_arguments(call):
        return
    owner, method = called
    signature = api.signature(owner, method)
    usage = f"the signature is {api.usage(owner, method)}".replace("__init__", "Model")
    keywords = {str(keyword.arg): keyword.value for keyword in call.keywords}
    try:
        arguments = signature.bind(*call.args, **keywords).arguments
    except TypeError as error:
        yield Fault("signature", f"wrong call of {method}: {error}; {usage}", call.lineno)
        return

    for name, node in arguments.items():
        if not isinstance(node, ast.expr):  # It holds all of *args or **kwargs.
            continue
        if mismatch := _describe_mismatch(signature.parameters[name], types.of(node)):
            yield Fault("argument-type", f"{mismatch}; {usage}", node.lineno)
        else:
            yield from _value_faults(method, name, node)
    match arguments:
        case {"lb": ast.Constant(value=int(lower)), "ub": ast.Constant(value=int(upper))}:
            if lower > upper and method.startswith("intvar"):
                yield Fault("reversed-bounds", TRAPS["reversed-bounds"], call.lineno)


def _describe_mismatch(parameter: Parameter, given: Type) -> str | None:
    declared = api.annotation(parameter)
    if not given or not declared or not _cannot_match(declared, given):
        return None
    text = f"{parameter.name} must be {declared}, not {given}"
    if given == "int" and declared == "IntVar":
        text += " (model.intvar(3) is a constant)"
    return text


def _cannot_match(declared: str, given: str) -> bool:
    """PyChoco's annotations are loose about plain values, so only sure failures count."""
    given_item = item_type(given)
    if declared == "list[IntVar]" and given_item:
        return _category(given_item) != "variable"
    allowed = {_category(member) for member in _without_brackets(declared).split("|")}
    if not allowed <= _CHECKED_CATEGORIES:
        return False
    if "bool" in allowed:  # Any value is true or false.
        return False
    if given == "int" and "list[bool" in declared:
        return False
    return _category(given) not in allowed


def _without_brackets(annotation: str) -> str:
    while "[" in annotation:
        annotation = _INNERMOST_BRACKETS.sub("", annotation)
    return annotation


def _category(type_name: str) -> str:
    """All collections count as one type, and so do all variables."""
    if type_name.startswith(("list", "tuple", "set")):
        return "list"
    if type_name in VARIABLE_TYPES or type_name in ("Variable", "SetVar"):
        return "variable"
    return type_name


def _value_faults(method: str, parameter: str, node: ast.expr) -> Iterator[Fault]:
    """The faults of a literal argument that has the right type."""
    match node:
        case ast.Constant(value=str(text)) if parameter in _OPERATOR_PARAMETERS:
            if text not in _OPERATORS:
                advice = 'write "="' if text == "==" else f"use one of {' '.join(_OPERATORS)}"
                yield Fault("operator", f'"{text}" is no PyChoco operator: {advice}', node.lineno)
            elif method == "distance" and text not in _DISTANCE_OPERATORS:
                yield Fault("operator", TRAPS["distance-operator"], node.lineno)
        case ast.Constant(value=str(text)) if parameter == "time_limit":
            means_milliseconds = text.isdigit() and int(text) >= _LEAST_PLAUSIBLE_MILLISECONDS
            if not _DURATION.fullmatch(text) and not means_milliseconds:
                message = (
                    f'Choco misreads the time limit "{text}": "5" is 5 milliseconds and "500ms" '
                    'is 500 minutes; write "5s", or leave the limit out'
                )
                yield Fault("time-limit", message, node.lineno)
        case ast.List(elts=[]) if method in _NEED_VARIABLES:
            yield Fault("empty-list", TRAPS["empty-list"], node.lineno)
