"""What stands at a line of a model: its statement, its comment and the loops around it."""

import ast
import io
import tokenize
import warnings
from contextlib import suppress
from typing import Any

from sofai.csp._report import Conflicting
from sofai.csp._syntax.scopes import Function, Scopes

_CODE_CHARACTERS = 200
_VALUE_CHARACTERS = 120


class Places:
    def __init__(self, source: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            self._scopes = Scopes(ast.parse(source))
        self._lines = io.StringIO(source, newline=None).readlines()
        self._comments: dict[int, str] = {}
        with suppress(tokenize.TokenError):
            for token in tokenize.generate_tokens(iter(self._lines).__next__):
                if token.type == tokenize.COMMENT:
                    self._comments[token.start[0]] = token.string.lstrip("#").strip()

    def describe(self, line: int, cases: list[Any]) -> Conflicting:
        """Each of the `cases` has the values of the local names when the line ran."""
        holders = [
            node
            for node in self._scopes.nodes
            if isinstance(node, ast.stmt) and node.lineno <= line <= _last_line(node)
        ]
        if not holders:
            return Conflicting(line, "", [], len(cases), [])
        statement = holders[-1]  # The nodes are listed from the outside in.
        around = self._around(statement)
        loops = [node for node in reversed(around) if isinstance(node, ast.For)]
        code = [f"for {self._text(each.target)} in {self._text(each.iter)}:" for each in loops]
        comments = filter(None, map(self._comment_on, [statement, *around]))
        return Conflicting(
            line=line,
            comment=next(comments, "")[:_CODE_CHARACTERS],
            code=[*code, self._text(statement)],
            count=len(cases),
            cases=_in_words(cases, [loop.target for loop in loops] + _inner_targets(statement)),
        )

    def _text(self, node: ast.AST) -> str:
        text = " ".join((ast.get_source_segment("".join(self._lines), node) or "").split())
        return text if len(text) <= _CODE_CHARACTERS else text[:_CODE_CHARACTERS] + "..."

    def _around(self, statement: ast.AST) -> list[ast.stmt]:
        """The statements that hold this one within its function, the innermost first."""
        around = []
        node = self._scopes.parent[statement]
        while not isinstance(node, Function | ast.Module):
            if isinstance(node, ast.stmt):
                around.append(node)
            node = self._scopes.parent[node]
        return around

    def _comment_on(self, statement: ast.stmt) -> str:
        """The comment beside or above it. One above a run of simple statements is for them all."""
        last = statement.lineno if hasattr(statement, "body") else _last_line(statement)
        if comment := self._comments_in(range(statement.lineno, last + 1)):
            return comment
        siblings = list(ast.iter_child_nodes(self._scopes.parent[statement]))
        for node in reversed(siblings[: siblings.index(statement) + 1]):
            is_in_run = node is statement or not (
                hasattr(node, "body") or hasattr(statement, "body")
            )
            if not (isinstance(node, ast.stmt) and is_in_run):
                break
            first = node.lineno
            while first - 1 in self._comments and self._lines[first - 2].lstrip().startswith("#"):
                first -= 1
            if first < node.lineno or not self._lines[first - 2].strip():
                return self._comments_in(range(first, node.lineno))
        return ""

    def _comments_in(self, lines: range) -> str:
        return " ".join(self._comments[line] for line in lines if line in self._comments)


def _last_line(statement: ast.stmt) -> int:
    return statement.end_lineno or statement.lineno


def _inner_targets(statement: ast.stmt) -> list[ast.expr]:
    """The variables of a comprehension that is itself the statement, and so serves as a loop."""
    match statement:
        case ast.Expr(value=ast.ListComp(generators=generators)):
            return [generator.target for generator in generators]
    return []


def _in_words(cases: list[Any], targets: list[ast.expr]) -> list[str]:
    """The values of the loops' variables in each case, as in "nurse = 'Ada', day = 2"."""
    nodes = [node for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)]
    names = [node.id for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset))]
    texts = []
    for values in cases:
        known = [name for name in names if isinstance(values, dict) and name in values]
        texts.append(", ".join(f"{n} = {str(values[n])[:_VALUE_CHARACTERS]}" for n in known))
    return list(dict.fromkeys(filter(None, texts)))
