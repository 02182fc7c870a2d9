"""Tables for notebooks. All that is not `Markup` is escaped, so users' names stay text."""

from collections.abc import Iterable, Sequence
from html import escape

# Of a longer table, only the two ends are shown.
_MOST_ROWS = 60
_MOST_LISTED = 40

# Jupyter aligns cells to the right. Its MathJax would read the text between two $ as a formula,
# and these classes tell versions 2 and 3 not to.
_CELL = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'
_NO_FORMULAS = 'class="tex2jax_ignore mathjax_ignore"'


class Markup(str):
    """Text that is HTML already."""


def _html_of(value: object) -> str:
    if isinstance(value, Markup):
        return value
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else escape(str(value))


def code(text: str) -> Markup:
    return Markup(f'<code style="white-space: pre-wrap">{escape(text)}</code>')


def listing(texts: Iterable[str]) -> Markup:
    """Names or facts in a row."""
    items = list(texts)
    rest = len(items) - _MOST_LISTED
    shown = "&ensp; ".join(
        f'<span style="display: inline-block">{code(item)}</span>' for item in items[:_MOST_LISTED]
    )
    return Markup(f"{shown} and {rest:,} more" if rest > 0 else shown)


def properties(rows: Iterable[tuple[str, object]]) -> Markup:
    """A name and a value to a row. One without a value is left out."""
    lines = [
        f"<tr><th {_CELL}>{escape(name)}</th><td {_CELL}>{_html_of(value)}</td></tr>"
        for name, value in rows
        if value not in (None, "")
    ]
    return Markup(f"<table><tbody>{''.join(lines)}</tbody></table>")


def table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Markup:
    """A column without any value is left out, and so is a table without rows."""
    if not rows:
        return Markup()
    used = [at for at in range(len(headings)) if any(row[at] not in (None, "") for row in rows)]

    def line(row: Sequence[object], tag: str = "td") -> str:
        cells = "".join(f"<{tag} {_CELL}>{_html_of(row[at])}</{tag}>" for at in used)
        return f"<tr>{cells}</tr>"

    if len(rows) > _MOST_ROWS:
        half = _MOST_ROWS // 2
        gap = f'<tr><td colspan="{len(used)}" {_CELL}>{len(rows) - 2 * half:,} more rows</td></tr>'
        body = [*map(line, rows[:half]), gap, *map(line, rows[-half:])]
    else:
        body = list(map(line, rows))
    head = line(headings, "th")
    return Markup(f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>")


def display(title: str, *parts: Markup) -> str:
    """What `_repr_html_` returns."""
    return f"<div {_NO_FORMULAS}><p><strong>{escape(title)}</strong></p>{''.join(parts)}</div>"
