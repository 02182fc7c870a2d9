"""Infers the type of an expression in a model, where that is certain.

A type is text: the name of a PyChoco class, "int", "float", "str", or "list[TYPE]", which is
"list[]" if the items are unknown. PyChoco's modules have their names as types, and the class
`Model` itself has "class Model". None means unknown, and never leads to a fault. A name has a type
only if all its bindings in its scope agree.
"""

import ast
from collections.abc import Iterable

from sofai.csp._libraries.choco import api
from sofai.csp._syntax.scopes import Function, Scopes

Type = str | None

VARIABLE_TYPES = frozenset({"IntVar", "BoolVar"})
_MODEL_CLASS = "class Model"
_MODEL_CONSTRUCTOR = ("Model", "__init__")


def item_type(list_type: Type) -> Type:
    """The type of a list's items, or None if they are unknown or this is no list."""
    if list_type is None or not list_type.startswith("list["):
        return None
    return list_type.removeprefix("list[").removesuffix("]") or None


def _list_of(item: Type) -> str:
    return f"list[{item or ''}]"


def _common(types: Iterable[Type]) -> Type:
    distinct = set(types)
    return distinct.pop() if len(distinct) == 1 else None


class Types:
    """The types of one model's expressions. Each is inferred when it is first asked for."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._parent = scopes.parent
        self._known: dict[ast.AST, Type] = {}

    def of(self, node: ast.AST) -> Type:
        if node not in self._known:
            self._known[node] = None  # A binding that depends on itself is unknown.
            self._known[node] = self._infer(node)
        return self._known[node]

    def called_method(self, call: ast.Call) -> tuple[str, str] | None:
        """The PyChoco class and method that are called, if that is known."""
        if isinstance(call.func, ast.Attribute):
            owner = self.of(call.func.value)
            if owner and api.method(owner, call.func.attr):
                return owner, call.func.attr
        return _MODEL_CONSTRUCTOR if self.of(call.func) == _MODEL_CLASS else None

    def _infer(self, node: ast.AST) -> Type:
        match node:
            case ast.Constant(value=value) if type(value) in (int, float, str):
                return type(value).__name__
            case ast.Name(ctx=ast.Load()):
                return self._of_read(node)
            case ast.Name() | ast.arg() | ast.alias():
                return self._of_binding(node)
            case ast.Attribute(value=value, attr="Model"):
                if self.of(value) in ("pychoco", "pychoco.model"):
                    return _MODEL_CLASS
            case ast.Call():
                return self._of_call(node)
            case ast.List(elts=items):
                return _list_of(_common(map(self.of, items)))
            case ast.ListComp(elt=item):
                return _list_of(self.of(item))
            case ast.Subscript(value=value, slice=ast.Slice()) if item_type(self.of(value)):
                return self.of(value)
            case ast.Subscript(value=value):
                return item_type(self.of(value))
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult(), right=right):
                operands = {self.of(left), self.of(right)}
                if operands & VARIABLE_TYPES and operands <= VARIABLE_TYPES | {"int"}:
                    return "IntVar"
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                is_overloaded = not isinstance(operator, ast.Is | ast.IsNot | ast.In | ast.NotIn)
                if is_overloaded and {self.of(left), self.of(right)} & VARIABLE_TYPES:
                    return "BoolVar"
        return None

    def _of_read(self, name: ast.Name) -> Type:
        bound_type = _common(map(self.of, self._scopes.bindings(name)))
        if item_type(bound_type) and any(map(self._may_add_items, self._scopes.reads(name.id))):
            return _list_of(None)
        return bound_type

    def _may_add_items(self, name: ast.Name) -> bool:
        """Whether this use of a list may put other items into it, or into a list inside it."""
        node = self._parent[name]
        while isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
            node = self._parent[node]
        if isinstance(node, ast.Attribute):
            return node.attr in ("append", "extend", "insert")
        return isinstance(node, ast.Subscript)

    def _of_binding(self, node: ast.Name | ast.arg | ast.alias) -> Type:
        """The type that an import, an assignment, a loop or a call gives a name."""
        match node, self._parent[node]:
            case ast.alias(name="pychoco" | "pychoco.model" as module, asname=alias), ast.Import():
                return module if alias else "pychoco"
            case ast.alias(name="Model" | "*"), ast.ImportFrom(module="pychoco" | "pychoco.model"):
                return _MODEL_CLASS
            case _, ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return self.of(value)
            case _, ast.For(iter=source) | ast.comprehension(iter=source):
                return item_type(self.of(source))
            case ast.Name() as target, ast.Tuple(elts=targets) as all_targets:
                assignment = self._parent[all_targets]
                if isinstance(assignment, ast.Assign):
                    return self._of_unpacked(target, targets, assignment.value)
            case ast.arg() as parameter, ast.arguments(args=parameters, posonlyargs=[]) as holder:
                function = self._parent[holder]
                if isinstance(function, Function) and parameter in parameters:
                    return self._of_parameter(function, parameters.index(parameter))
        return None

    def _of_unpacked(self, target: ast.Name, targets: list[ast.expr], value: ast.expr) -> Type:
        if any(isinstance(other, ast.Starred) for other in targets):
            return None
        if isinstance(value, ast.Tuple) and len(value.elts) == len(targets):
            return self.of(value.elts[targets.index(target)])
        return item_type(self.of(value))

    def _of_parameter(self, function: Function, index: int) -> Type:
        """What every call passes in this position, if the model's own calls are the only ones."""
        if function.decorator_list or function.name == "solve":
            return None
        passed = []
        for name in self._scopes.reads(function.name):
            call = self._parent[name]
            if not isinstance(call, ast.Call) or call.func is not name or len(call.args) <= index:
                return None
            unpacks = any(isinstance(argument, ast.Starred) for argument in call.args)
            if unpacks or self._scopes.bindings(name) != [function]:
                return None
            passed.append(self.of(call.args[index]))
        return _common(passed)

    def _of_call(self, call: ast.Call) -> Type:
        called = self.called_method(call)
        if called is None:
            return self._of_builtin_call(call)
        if called == _MODEL_CONSTRUCTOR:
            return "Model"
        owner, name = called
        returned = api.return_type(owner, name)
        if name in api.VARIABLE_LIST_METHODS:
            size = call.args[0] if call.args else None
            if isinstance(size, ast.Tuple):
                return _list_of(returned)
            # Any other size might still be a pair, which makes a matrix.
            return returned if size and self._is_whole_number(size) else _list_of(None)
        class_name = item_type(returned) or returned
        return returned if class_name in api.classes() else None

    def _of_builtin_call(self, call: ast.Call) -> Type:
        function = call.func
        if not isinstance(function, ast.Name) or self._scopes.bindings(function):
            return None
        match function.id, call.args:
            case "len", [_]:
                return "int"
            case "abs", [argument] if self.of(argument) in VARIABLE_TYPES:
                return "IntVar"
            case "sum", [argument] if item_type(self.of(argument)) in VARIABLE_TYPES:
                return "IntVar"
        return None

    def _is_whole_number(self, size: ast.AST) -> bool:
        """Instances are JSON and hold no tuples, so a size that is read from one is a number."""
        if self.of(size) == "int":
            return True
        match size:
            case ast.BinOp(left=left, right=right):
                return self._is_whole_number(left) and self._is_whole_number(right)
            case ast.Subscript(value=ast.Name(id="instance")):
                return True
            case ast.Name():
                bindings = self._scopes.bindings(size)
                return bool(bindings) and all(map(self._is_read_from_instance, bindings))
        return False

    def _is_read_from_instance(self, binding: ast.AST) -> bool:
        match self._parent[binding]:
            case ast.Assign(value=ast.Subscript() as value):
                return self._is_whole_number(value)
        return False
