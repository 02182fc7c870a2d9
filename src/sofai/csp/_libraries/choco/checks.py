"""Finds the faults that are certain from a model's text. The rest show when it runs."""

import ast
import importlib
from collections.abc import Iterator
from itertools import pairwise

from sofai.csp._libraries.choco import api
from sofai.csp._libraries.choco.calls import call_faults
from sofai.csp._libraries.choco.inference import VARIABLE_TYPES, Types, item_type
from sofai.csp._libraries.choco.traps import TRAPS
from sofai.csp._report import Fault
from sofai.csp._syntax.scopes import Scopes
from sofai.csp._syntax.uses import conditions_of, is_guarded, own_attributes


def check(scopes: Scopes) -> tuple[list[Fault], list[Fault]]:
    """The faults, and as warnings those wrong uses that the model may be prepared for."""
    types = Types(scopes)
    set_by_model = own_attributes(scopes)
    faults: list[Fault] = []
    warnings: list[Fault] = []
    for node in scopes.nodes:
        faults += _ineffective_statements(node, scopes, types)
        faults += _posted_twice(node)

        wrong_uses = list(_unknown_names(node, types, set_by_model))
        if isinstance(node, ast.Call):
            wrong_uses += call_faults(node, types)
        wrong_uses += _truth_tests_of_variables(node, types)
        if wrong_uses and is_guarded(node, scopes):
            warnings += wrong_uses
        else:
            faults += wrong_uses
    by_line = sorted(dict.fromkeys(faults), key=lambda fault: fault.line or 0)
    return by_line, warnings


def _trap(kind: str, line: int) -> Fault:
    return Fault(kind, TRAPS[kind], line)


def _unknown_names(node: ast.AST, types: Types, set_by_model: set[str]) -> Iterator[Fault]:
    """Names that PyChoco lacks, apart from the attributes that the model sets itself."""
    match node:
        case ast.Attribute(value=value, attr=name):
            if name in set_by_model or name.startswith("_"):
                return
            owner = types.of(value) or ""
            if owner in api.classes() and not hasattr(api.classes()[owner], name):
                yield Fault("unknown-name", api.no_such_member(owner, name), node.lineno)
            elif owner == "pychoco":
                yield from _unknown_import("pychoco", name, node.lineno)
        case ast.ImportFrom(module=str(module), names=aliases, level=0):
            # The check imports the module outside the sandbox, so it must be one of PyChoco's.
            if module.partition(".")[0] == "pychoco":
                for alias in aliases:
                    yield from _unknown_import(module, alias.name, node.lineno)


def _unknown_import(module: str, name: str, line: int) -> Iterator[Fault]:
    if not _can_import(module):
        lack = f"there is no module {module}"
    elif name == "*" or _module_has(module, name):
        return
    else:
        lack = f"{module} has no {name!r}"

    if name in api.classes():
        advice = f"it is in {api.classes()[name].__module__}"
    elif similar := api.nearest_members("Model", name):
        advice = f"the nearest name is the Model method {api.usage('Model', similar[0])}"
    else:
        advice = "all that a model needs is: from pychoco import Model"
    yield Fault("unknown-name", f"{lack}; {advice}", line)


def _module_has(module: str, name: str) -> bool:
    return hasattr(importlib.import_module(module), name) or _can_import(f"{module}.{name}")


def _can_import(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


def _ineffective_statements(node: ast.AST, scopes: Scopes, types: Types) -> Iterator[Fault]:
    """Statements that seem to constrain the model, and do nothing."""
    match node:
        case ast.Expr(value=ast.Call() | ast.ListComp() as value):
            if "Constraint" in (types.of(value), item_type(types.of(value))):
                yield _trap("unposted", node.lineno)
        case ast.Expr(value=ast.Attribute(attr="post")):  # The parentheses are missing.
            yield _trap("unposted", node.lineno)
        case ast.Expr(value=ast.Compare()):
            yield _trap("bare-comparison", node.lineno)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call() as value):
            if types.of(value) == "Constraint" and not scopes.reads(name):
                yield _trap("unposted", node.lineno)


def _truth_tests_of_variables(node: ast.AST, types: Types) -> Iterator[Fault]:
    match node:
        # Python reads a < b < c as (a < b) and (b < c).
        case ast.Compare(left=left, ops=[ast.Lt() | ast.LtE() | ast.NotEq(), _, *_]):
            if {types.of(left), types.of(node.comparators[0])} & VARIABLE_TYPES:
                yield _trap("always-true", node.lineno)
    for condition in conditions_of(node):
        if isinstance(condition, ast.Compare) and types.of(condition) == "BoolVar":
            yield _trap("always-true", condition.lineno)


def _posted_twice(node: ast.AST) -> Iterator[Fault]:
    """Two statements in a row that post the same name."""
    body = getattr(node, "body", None)
    if isinstance(body, list):
        for first, second in pairwise(body):
            name = _posted_name(first)
            if name and name == _posted_name(second):
                yield _trap("posted-twice", second.lineno)


def _posted_name(statement: ast.AST) -> str | None:
    match statement:
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="post"), args=[])
        ):
            return name
    return None
