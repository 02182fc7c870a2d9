"""Reads a CSV table as one value of an instance, in the form that the problem's tests give it."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

from sofai._system.spreadsheet import from_text
from sofai.csp._tables import (
    TRUTH_VALUES,
    check_header,
    check_numbers,
    check_row,
    normal_text,
    read_lines,
    without_groups,
)
from sofai.errors import InputError

_Types = frozenset[type]  # Those that the tests have in one place. It is empty if they have none.
_TEXT: _Types = frozenset({str})

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", re.IGNORECASE | re.ASCII)
# With nothing to go by, a number that is written like a code stays text.
_CODE = re.compile(r"0\d.*|\+.*|.*e.*|\d{16,}", re.IGNORECASE)
# A first line that starts with one of these, or with the name of the value, is a header.
_HEADINGS = ("name", "id", "key", "value", "from")
_TOTALS = ("total", "totals", "grand total", "sum")


class _Line(NamedTuple):
    number: int
    cells: list[str]


def read_value(path: Path, name: str, examples: list[Any]) -> Any:
    """`examples` are the values that the tests' instances have under this `name`."""
    table = _Table(path, name)
    dicts = [example for example in examples if isinstance(example, dict)]
    if dicts:
        return table.as_dict(dicts)
    if not all(isinstance(example, list) for example in examples):
        raise InputError(f"{name} is a single value, and no table: write {name}={examples[0]}")
    return table.as_list(examples)


def value_of(text: str, examples: Iterable[Any], where: str) -> Any:
    """A single value, of a type that the examples have."""
    types = _types_of(examples) or _guess([text])
    return _convert(text, types, where)


class _Table:
    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        self._delimiter, lines = read_lines(path)
        if not lines:
            raise InputError(f"{path} is empty. For a table with no rows, keep its header")
        filled = max(place for _, cells in lines for place, cell in enumerate(cells, 1) if cell)
        self._lines = [
            # macOS may store an accent apart from its letter, and the name would match no other.
            _Line(number, [unicodedata.normalize("NFC", cell) for cell in cells[:filled]])
            for number, cells in lines
        ]
        self._width = filled
        if len(lines) > 2 and filled > 1 and _heading(self._lines[-1].cells[0]) in _TOTALS:
            where = self._where(self._lines[-1])
            raise InputError(f"{where} looks like a row of totals: remove it, or move it up")

    def as_list(self, examples: list[list[Any]]) -> list[Any]:
        items = [item for example in examples for item in example]
        if all(isinstance(item, dict) for item in items):
            return self._records(items)
        if not all(isinstance(item, list) for item in items):
            return [value for [value] in self._rows([_types_of(items)])]
        widths = {len(item) for item in items}
        is_square = all(len(row) == len(example) for example in examples for row in example)
        types = _types_of(cell for item in items for cell in item)
        if len(widths) > 1 or (is_square and types <= {int, float}):
            return [values for _, values in self._matrix(types, has_keys=False)]
        return self._rows([_types_of(column) for column in zip(*items, strict=True)])

    def as_dict(self, examples: list[dict[str, Any]]) -> dict[str, Any]:
        """The first column has the keys. Single values may also stand in one row, under theirs."""
        values = [value for example in examples for value in example.values()]
        keys = {key for example in examples for key in example}
        if values and all(isinstance(value, dict) for value in values):
            records = self._records(values, has_keys=True)
            first_cells = [from_text(line.cells[0]) for line in self._body()]
            pairs = list(zip(first_cells, records, strict=True))
        elif values and all(isinstance(value, list) for value in values):
            types = _types_of(cell for value in values for cell in value)
            pairs = self._matrix(types, has_keys=True)
        elif len(self._lines) == 2 and (self._width > 2 or set(self._lines[0].cells) <= keys):
            [row] = self._converted(self._body(), [_types_of(values)] * self._width)
            pairs = list(zip(self._lines[0].cells, row, strict=True))
        else:
            pairs = [(key, value) for key, value in self._rows([_TEXT, _types_of(values)])]

        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"{self._path}: {key!r} has two rows")
            found[key] = value
        return found

    def _body(self) -> list[_Line]:
        """The lines under the header. Tables that were joined repeat it."""
        header, *lines = self._lines
        for line in lines:
            check_row(line.cells, header.cells, header.number, self._where(line), "")
        return [line for line in lines if line.cells != header.cells]

    def _records(self, examples: list[dict[str, Any]], has_keys: bool = False) -> list[Any]:
        header = self._lines[0]
        if has_keys and not header.cells[0]:
            header.cells[0] = self._name
        check_header(header.cells, self._where(header))
        body = self._body()
        known = {_heading(key): key for example in examples for key in example}
        columns = {
            known.get(_heading(heading), heading): place
            for place, heading in enumerate(header.cells)
            if heading and not (has_keys and place == 0)
        }
        for key in known.values():
            if key not in columns and all(key in example for example in examples):
                raise InputError(
                    f"{self._where(header)}: the header has no column {key!r}; {self._name} needs "
                    f"{', '.join(examples[0])}"
                )

        records: list[dict[str, Any]] = [{} for _ in body]
        for key, place in columns.items():
            cells = [line.cells[place] if place < len(line.cells) else "" for line in body]
            types = _types_of(each[key] for each in examples if key in each) or _guess(cells)
            is_optional = any(key not in example for example in examples)
            for record, line, cell in zip(records, body, cells, strict=True):
                if cell or not is_optional:
                    record[key] = self._value(cell, types, line, place)
        return records

    def _rows(self, columns: list[_Types]) -> list[list[Any]]:
        """Rows whose columns are known by their order. They need no header if they hold numbers."""
        for line in self._lines:
            is_title = line is self._lines[0] and sum(map(bool, line.cells)) < min(len(columns), 2)
            if is_title and len(self._lines) > 1:
                raise InputError(f"{self._where(line)} has only one cell: remove any title")
            if len(line.cells) != len(columns):
                wanted = f"{len(columns)} column{'s' if len(columns) > 1 else ''}"
                raise InputError(
                    f"{self._where(line)}: {self._name} needs {wanted}, in the order of the "
                    f"problem's description, and this line has {len(line.cells)}"
                )
        return self._converted(self._body() if self._has_header(columns) else self._lines, columns)

    def _has_header(self, columns: list[_Types]) -> bool:
        first = self._lines[0]
        corner = _heading(first.cells[0]).removesuffix("s")
        if corner == _heading(self._name).removesuffix("s"):
            return True
        numeric = [
            cell for cell, types in zip(first.cells, columns, strict=False) if str not in types
        ]
        if corner in _HEADINGS:
            # In "key,3" or "Keys,2,5", the word may well be an item or a person.
            if _counts_up(numeric) or not all(map(_NUMBER.fullmatch, numeric)):
                return True
        elif numeric and not _may_number_columns(first.cells):
            return all(_is_word(cell) for cell in numeric)
        raise InputError(
            f"{self._where(first)}: {first.cells[0]!r} may be a heading or data. Start the file "
            f"with a header whose first cell is {self._name}"
        )

    def _matrix(self, types: _Types, has_keys: bool) -> list[tuple[str, list[Any]]]:
        """Rows of any length, each with its label if it has one."""
        lines = self._lines
        first = lines[0].cells
        columns = [_TEXT if has_keys or len(first) > 1 else types, *[types] * (len(first) - 1)]
        if not first[0] or self._has_header(columns):
            lines = lines[1:]
        has_labels = has_keys or not first[0]
        has_labels |= str not in types and all(_is_word(line.cells[0]) for line in lines)
        rows = []
        for line in lines:
            last = max(place for place, cell in enumerate(line.cells) if cell)
            places = range(int(has_labels), last + 1)
            values = [self._value(line.cells[place], types, line, place) for place in places]
            rows.append((from_text(line.cells[0]), values))
        return rows

    def _converted(self, lines: list[_Line], columns: list[_Types]) -> list[list[Any]]:
        return [
            [self._value(line.cells[at], types, line, at) for at, types in enumerate(columns)]
            for line in lines
        ]

    def _value(self, cell: str, types: _Types, line: _Line, place: int) -> Any:
        where = f"{self._where(line)}, column {place + 1}"
        if types & {int, float}:
            check_numbers([cell], self._delimiter == "," and self._width > 1, where)
        return _convert(from_text(cell), types or _guess([cell]), where)

    def _where(self, line: _Line) -> str:
        return f"{self._path}, line {line.number}"


def _heading(text: str) -> str:
    return normal_text(text.replace("_", " "))


def _is_word(cell: str) -> bool:
    """Whether the cell cannot be a number or a truth value, not even a mistyped one."""
    return cell[:1].isalpha() and cell.casefold() not in TRUTH_VALUES


def _may_number_columns(cells: list[str]) -> bool:
    return len(cells) > 3 and _is_word(cells[0]) and _counts_up(cells[1:])


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or 1, 2, 3. A single number does not count up."""
    counts = [list(map(str, range(first, first + len(cells)))) for first in (0, 1)]
    return len(cells) != 1 and cells in counts


def _types_of(values: Iterable[Any]) -> _Types:
    return frozenset(map(type, values))


def _guess(cells: list[str]) -> _Types:
    filled = [without_groups(cell) for cell in cells if cell]
    if filled and all(_NUMBER.fullmatch(cell) and not _CODE.fullmatch(cell) for cell in filled):
        return frozenset({int, float, NoneType})
    return _TEXT


def _convert(text: str, types: _Types, where: str) -> Any:
    if not text and NoneType in types:
        return None
    digits = without_groups(text)
    if types & {int, float} and _NUMBER.fullmatch(digits):
        if digits.lstrip("+-").isdigit():
            return int(digits)
        if float in types:
            return float(digits)
        if float(digits).is_integer():
            return int(float(digits))
    if bool in types and text.casefold() in TRUTH_VALUES | {"1": 1, "0": 0}:
        return text == "1" or bool(TRUTH_VALUES.get(text.casefold()))
    if str in types or types == {NoneType}:
        return text
    wanted = {float: "a number", int: "a whole number", bool: "yes or no"}
    what = next((words for kind, words in wanted.items() if kind in types), None)
    if what is None:
        raise InputError(f"{where}: the problem has a list or a dict here, which needs JSON")
    raise InputError(f"{where}: {text!r} is not {what}, which the problem's tests have here")
