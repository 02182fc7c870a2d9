"""Solutions as a table, for a terminal or a spreadsheet."""

import csv
import io
import json
import unicodedata
from typing import Any

from sofai._llm.text import printable
from sofai._system.spreadsheet import as_text, csv_bytes

# A row maps its columns to its values. Where a solution has no word for a column, it is a position
# counted from 1, or one of these.
_Row = dict[Any, Any]
_SOLUTION = ("solution",)
_KEY = ("key",)
_VALUE = ("value",)


def as_table(solutions: list[Any]) -> str:
    """The solutions in aligned columns."""
    rows = [[_shown(value) for value in row] for row in _cells(solutions)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = [
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        ]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def as_csv(solutions: list[Any]) -> bytes:
    """The solutions as a CSV file, in which no text can be taken for a formula or a number."""
    file = io.StringIO()
    for row in _cells(solutions):
        csv.writer(file).writerow(as_text(each) if isinstance(each, str) else each for each in row)
    return csv_bytes(file.getvalue())


def _cells(solutions: list[Any]) -> list[list[Any]]:
    """The header, and then the rows. What is nested deeper than a table goes is written as JSON."""
    rows = _rows(solutions)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    header = [column[0] if isinstance(column, tuple) else column for column in columns]
    return [header, *([_cell(row.get(column)) for column in columns] for row in rows)]


def _rows(solutions: list[Any]) -> list[_Row]:
    if len(solutions) == 1:
        return _rows_of(solutions[0])
    if all(map(_is_flat, solutions)):
        return [_row_of(solution) for solution in solutions]
    return [
        {_SOLUTION: number} | row
        for number, solution in enumerate(solutions, 1)
        for row in _rows_of(solution)
    ]


def _rows_of(solution: Any) -> list[_Row]:
    if isinstance(solution, dict):
        return [{_KEY: key} | _row_of(value) for key, value in solution.items()]
    if _is_flat(solution):
        return [_row_of(solution)]
    return [_row_of(item) for item in solution]


def _row_of(value: Any) -> _Row:
    if isinstance(value, list):
        return dict(enumerate(value, 1))
    return value if isinstance(value, dict) else {_VALUE: value}


def _is_flat(value: Any) -> bool:
    return not any(isinstance(item, list | dict) for item in _row_of(value).values())


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _shown(value: Any) -> str:
    return "" if value is None else printable(str(value)).replace("\n", "\\n").replace("\t", "\\t")


def _width(text: str) -> int:
    """The columns that the text takes in a terminal."""
    shown = [character for character in text if not unicodedata.combining(character)]
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in shown)
