"""Finds the faults that are certain from a model's text. CP-SAT refuses most others itself."""

import ast
from collections.abc import Iterator

from sofai.csp._libraries.cp_sat import api
from sofai.csp._libraries.cp_sat.traps import TRAPS
from sofai.csp._report import Fault
from sofai.csp._syntax.scopes import Scopes
from sofai.csp._syntax.uses import is_guarded, own_attributes, unpacks_arguments


def check(scopes: Scopes) -> tuple[list[Fault], list[Fault]]:
    """The faults, and as warnings those wrong uses that the model may be prepared for."""
    set_by_model = own_attributes(scopes)
    faults: list[Fault] = []
    warnings: list[Fault] = []
    for node in scopes.nodes:
        match node:
            case ast.Expr(value=ast.Compare()):
                faults.append(Fault("bare-comparison", TRAPS["bare-comparison"], node.lineno))
            case ast.Attribute(attr=name) if name not in set_by_model and name[0] != "_":
                found = warnings if is_guarded(node, scopes) else faults
                found += _wrong_uses(node, scopes)
    return sorted(faults, key=lambda fault: fault.line or 0), warnings


def _wrong_uses(node: ast.Attribute, scopes: Scopes) -> Iterator[Fault]:
    owner = _class_of(node.value, scopes)
    if owner is None:
        return
    name = api.own_name(owner, node.attr)
    if name is None:
        yield Fault("unknown-name", api.no_such_member(owner, node.attr), node.lineno)
        return

    call = scopes.parent[node]
    signature = api.signature(owner, name)
    if not (signature and isinstance(call, ast.Call) and call.func is node):
        return
    if not unpacks_arguments(call):
        try:
            signature.bind(*call.args, **{str(each.arg): each for each in call.keywords})
        except TypeError as error:
            text = f"wrong call of {node.attr}: {error}; the signature is {api.usage(owner, name)}"
            yield Fault("signature", text, call.lineno)


def _class_of(node: ast.AST, scopes: Scopes) -> str | None:
    """The class of a name, if all its bindings make a model, or all make a solver."""
    if not isinstance(node, ast.Name):
        return None
    made = {_class_made_by(scopes.parent[binding], scopes) for binding in scopes.bindings(node)}
    return made.pop() if len(made) == 1 else None


def _class_made_by(statement: ast.AST, scopes: Scopes) -> str | None:
    match statement:
        case (
            ast.Assign(value=ast.Call(func=function)) | ast.AnnAssign(value=ast.Call(func=function))
        ):
            match function:
                case ast.Attribute(attr=api.MODEL | api.SOLVER as name):
                    return name
                case ast.Name(id=api.MODEL | api.SOLVER as name):
                    is_imported = all(isinstance(b, ast.alias) for b in scopes.bindings(function))
                    return name if is_imported else None
    return None
