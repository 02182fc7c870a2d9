"""How a model uses an expression, as far as the checks of any library need to know."""

import ast

from sofai.csp._syntax.scopes import Scopes


def own_attributes(scopes: Scopes) -> set[str]:
    """The attributes that the model sets itself, and that a library need not have."""
    return {
        node.attr
        for node in scopes.nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }


def is_guarded(node: ast.AST, scopes: Scopes) -> bool:
    """Whether the node's failure may be caught, or a test of types may keep it from running."""
    while node in scopes.parent:
        if isinstance(node, ast.Try) and node.handlers:
            return True
        conditions = "".join(map(ast.dump, conditions_of(node)))
        if "'hasattr'" in conditions or "'isinstance'" in conditions:
            return True
        node = scopes.parent[node]
    return False


def conditions_of(node: ast.AST) -> list[ast.expr]:
    """The expressions whose truth this node asks for."""
    match node:
        case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
            return [node.test]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return [operand]
        case ast.BoolOp(values=conditions) | ast.comprehension(ifs=conditions):
            return conditions
    return []


def unpacks_arguments(call: ast.Call) -> bool:
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return True
    return any(keyword.arg is None for keyword in call.keywords)
