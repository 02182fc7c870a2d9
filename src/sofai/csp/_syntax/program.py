"""Turns a model's text into code to run: a `solve(instance)` function, or a script."""

import ast
import marshal
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sofai.csp._child import MODEL_FILE
from sofai.csp._report import Fault
from sofai.csp._syntax.reads import keys_read
from sofai.csp._syntax.scopes import Scopes

# The text is analysed outside the sandbox and its limits. Real models are far shorter.
_MOST_CHARACTERS = 200_000
# A line with a syntax error is quoted, and may be the whole model.
_QUOTED_CHARACTERS = 200

# A library's checks, which give the faults and the warnings.
_Check = Callable[[Scopes], tuple[list[Fault], list[Fault]]]


@dataclass(frozen=True, slots=True)
class Program:
    """A model as it is sent to its process, with what its text alone has shown."""

    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)
    code: str = ""  # The marshalled code object, in hexadecimal.
    is_script: bool = False
    has_fixed_data: bool = False  # A script that gives the same answers whatever the instance.
    keys_read: frozenset[str] | None = None  # Those of the instance, if the text tells.


def prepare(source: str, instances: Sequence[dict[str, Any]], check: _Check) -> Program:
    """Check and compile a model. `instances` are those that a script may have written in."""
    if len(source) > _MOST_CHARACTERS:
        return Program([Fault("python", f"the model is over {_MOST_CHARACTERS} characters long")])
    try:
        with warnings.catch_warnings(action="ignore"):
            return _prepare_tree(ast.parse(source, MODEL_FILE), instances, check)
    except SyntaxError as error:
        text = f"{type(error).__name__}: {error.msg}"
        if error.text:
            text += f", in: {error.text.strip()[:_QUOTED_CHARACTERS]}"
        return Program([Fault("python", text, error.lineno)])
    except (ValueError, RecursionError, MemoryError) as error:
        return Program([Fault("python", f"Python cannot compile the model: {error!r}")])


def _prepare_tree(tree: ast.Module, instances: Sequence[dict[str, Any]], check: _Check) -> Program:
    _DropVerifierImports().visit(tree)
    scopes = Scopes(tree)
    statements = list(_top_level(tree.body))
    faults, syntax_warnings = check(scopes)

    is_script = scopes.is_free("verify_solutions") and not _solve_takes_instance(statements)
    if not is_script and not _solve_takes_one_argument(statements):
        text = (
            "the model must define solve(instance), or be a script that ends in "
            "verify_solutions(solutions, name)"
        )
        faults.append(Fault("entry-point", text))
    has_fixed_data = False
    if is_script and not scopes.is_free("instance"):
        has_fixed_data = not _replace_written_instance(statements, instances)

    code = compile(ast.fix_missing_locations(tree), MODEL_FILE, "exec", dont_inherit=True)
    return Program(
        faults=faults,
        warnings=syntax_warnings,
        code=marshal.dumps(code).hex(),
        is_script=is_script,
        has_fixed_data=has_fixed_data,
        keys_read=None if is_script else keys_read(statements, scopes),
    )


class _DropVerifierImports(ast.NodeTransformer):
    """`verify_solutions` is supplied, wherever a script meant to import it from."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        node.names = [alias for alias in node.names if alias.name != "verify_solutions"]
        return node if node.names else ast.copy_location(ast.Pass(), node)


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of a module, with those under an `if` or a `try`."""
    for statement in body:
        if isinstance(statement, ast.If | ast.Try):
            yield from _top_level(statement.body + statement.orelse)
        else:
            yield statement


def _solve_takes_instance(statements: list[ast.stmt]) -> bool:
    """A script may have a helper named `solve`, so the parameter's name tells the two apart."""
    for statement in reversed(statements):
        match statement:
            case ast.FunctionDef(name="solve", args=parameters):
                positional = parameters.posonlyargs + parameters.args
                return bool(positional) and positional[0].arg == "instance"
    return False


def _solve_takes_one_argument(statements: list[ast.stmt]) -> bool:
    for statement in reversed(statements):
        match statement:
            case ast.FunctionDef(name="solve", args=parameters):
                positional = len(parameters.posonlyargs) + len(parameters.args)
                required = positional - len(parameters.defaults)
                return required <= 1 and (positional > 0 or parameters.vararg is not None)
            case ast.Assign(targets=[ast.Name(id="solve")]):
                return True  # Only running it can tell.
    return False


class _Literal(NamedTuple):
    assignment: ast.Assign
    value: Any


def _replace_written_instance(
    statements: list[ast.stmt], instances: Sequence[dict[str, Any]]
) -> bool:
    """If a script sets a known instance, make it read any instance there. Tell whether it does.

    It may set the whole, as in `instance = {"n": 8}`, or each key, as in `n = 8` or `N = 8`. The
    model's process supplies `__instance__`.
    """
    literals = _first_literals(statements)

    def is_set_to(name: str, value: Any) -> bool:
        return name in literals and bool(literals[name].value == value)

    def replace(name: str, expression: str) -> None:
        literals[name].assignment.value = ast.parse(expression, mode="eval").body

    for instance in instances:
        if is_set_to("instance", instance):
            replace("instance", "__instance__")
            return True
        keys = {key.lower(): key for key in instance}
        if keys and all(is_set_to(name, instance[key]) for name, key in keys.items()):
            for name, key in keys.items():
                replace(name, f"__instance__[{key!r}]")
            return True
    return False


def _first_literals(statements: list[ast.stmt]) -> dict[str, _Literal]:
    """The first literal that is assigned to each name, by the name in lower case."""
    literals: dict[str, _Literal] = {}
    for statement in statements:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=expression):
                try:
                    value = _tuples_as_lists(ast.literal_eval(expression))
                except (ValueError, TypeError):
                    continue
                literals.setdefault(name.lower(), _Literal(statement, value))
    return literals


def _tuples_as_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tuples_as_lists(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_tuples_as_lists(item) for item in value]
    return value
