"""Tables of configurations in CSV: a column for each key of a solution, a row for each case."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sofai._system.text import read_text
from sofai.errors import InputError

Cell = str | float

_DELIMITERS = ",;\t|"
TRUTH_VALUES = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_WILDCARDS = ("", "*")
# A comma in a number is a decimal point in some countries, and separates thousands in others.
_NUMBER_WITH_COMMA = re.compile(r"-?[\d.]+,[\d.,]+")
# Where cells are not separated by commas, a point may separate thousands.
_NUMBER_WITH_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
# A space or an apostrophe in a number can only separate thousands.
_NUMBER_IN_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}([ '\u2019]\d{3})+")
# Excel takes the delimiter from a first line of this form.
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
# By difflib's measure this is one wrong letter in five. Less alike words are usually both meant.
_MISSPELLING_SIMILARITY = 0.8


def normal_text(text: str) -> str:
    """One form for texts that differ only in case, spacing or Unicode representation."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def without_groups(text: str) -> str:
    """A number such as 1 000 as plain digits. Any other text stays as it is."""
    is_grouped = _NUMBER_IN_GROUPS.fullmatch(unicodedata.normalize("NFKC", text))
    return re.sub(r"[^-\d]", "", text) if is_grouped else text


def _normal_cell(value: Any) -> Cell:
    """One form for 2, "2.0" and " 2 ", for "Red" and "red", and for True, "yes" and 1."""
    text = without_groups(normal_text(str(value)))
    try:
        number = float(text)
    except ValueError:
        return TRUTH_VALUES.get(text, text)
    return number if math.isfinite(number) else text


def cells_of(solution: Mapping[str, Any]) -> dict[str, Cell]:
    """A solution or a row, in the form in which they are compared."""
    return {normal_text(key): _normal_cell(value) for key, value in solution.items()}


# The fields of `Row` and `Table` are part of the repr of a `Test`, which must not change.
@dataclass(frozen=True, slots=True)
class Row:
    """One case, without the cells that stand for any value."""

    line: int
    text: dict[str, str]  # The cells as they were written.
    cells: dict[str, Cell]

    def matches(self, solution_cells: dict[str, Cell]) -> bool:
        return self.cells.items() <= solution_cells.items()


@dataclass(frozen=True, slots=True)
class Table:
    """The contents of one CSV file."""

    name: str
    columns: list[str]
    rows: list[Row]
    texts: dict[str, str]  # A sample from each column that holds no number.
    path: Path = field(repr=False, compare=False)

    def unknown_column(self, solutions: list[Any]) -> str | None:
        """A message if no solution has some column, though they have the table's other columns."""
        if not all(isinstance(solution, dict) for solution in solutions):
            return None
        keys = {normal_text(key) for key in set().union(*solutions)}
        unknown = [column for column in self.columns if normal_text(column) not in keys]
        if not unknown or unknown == self.columns:
            return None
        return (
            f"the table {self.name} has a column {unknown[0]!r}, and the solutions have no key "
            f"{unknown[0]!r}. If that column holds notes, remove it from the table. Otherwise each "
            "solution needs that key"
        )

    def why_incomparable(self, solution: Any) -> str | None:
        """Why a solution cannot be compared with the rows, or None if it can.

        Such a solution matches no row, so it would pass any table of forbidden cases.
        """
        if not isinstance(solution, dict):
            return f"a solution must be a dict with the keys {', '.join(self.columns)}"
        cells = cells_of(solution)
        for column in self.columns:
            cell = cells.get(normal_text(column))
            if cell is None:
                return f"it has no key {column!r}, which is a column of {self.name}"
            if column in self.texts and not isinstance(cell, str):
                sample = self.texts[column]
                return f"its {column!r} is a number, and {self.name} has text such as {sample!r}"
        return None

    def likely_misspellings(self, solutions: list[Any]) -> Iterator[str]:
        """A message for each word that no solution has, if they have a similar one or numbers."""
        if not solutions:
            return
        all_cells = [cells_of(solution) for solution in solutions]
        for column in self.columns:
            key = normal_text(column)
            values = {cells[key] for cells in all_cells}
            words = [value for value in values if isinstance(value, str)]
            first_rows = {row.cells.get(key): row for row in reversed(self.rows)}
            for value, row in first_rows.items():
                if not isinstance(value, str) or value in values:
                    continue
                similar = difflib.get_close_matches(value, words, 1, _MISSPELLING_SIMILARITY)
                if similar or not words:
                    instead = repr(similar[0]) if similar else "numbers"
                    yield (
                        f"line {row.line} of {self.name} matches no solution: its {column} is "
                        f"{row.text[column]!r}, and they have {instead}"
                    )


def read_table(path: Path) -> Table:
    delimiter, lines = read_lines(path)
    if len(lines) < 2:
        raise InputError(f"{path} needs a header with the column names, and at least one row")
    header_line, header = lines[0]
    columns = [name for name in header if name]
    check_header(header, f"{path}, line {header_line}")

    has_decimal_points = delimiter == "," and len(header) > 1
    rows = []
    for line, values in lines[1:]:
        check_row(values, header, header_line, f"{path}, line {line}", "; write * for any value")
        check_numbers(values, has_decimal_points, f"{path}, line {line}")
        if values == header:  # Tables that were joined repeat their header.
            continue
        pairs = zip(header, values, strict=False)
        text = {column: value for column, value in pairs if value not in _WILDCARDS}
        rows.append(Row(line, text, cells_of(text)))
    return Table(path.name, columns, rows, _samples_of_text_columns(columns, rows), path)


def read_lines(path: Path) -> tuple[str, list[tuple[int, list[str]]]]:
    """The delimiter, and the number and the values of each line that holds any."""
    text = read_text(path, "table")
    header = next((line for line in text.splitlines() if line.strip(" ,;\t")), "")
    delimiter = max(_DELIMITERS, key=header.count)
    if declared := _DELIMITER_LINE.fullmatch(header):
        if declared[1] not in _DELIMITERS:
            raise InputError(f"{path}: the line {header!r} must name a comma, semicolon or tab")
        delimiter = declared[1]
        text = text.replace(header, "", 1)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    lines = []
    try:
        for row in reader:
            values = [value.strip() for value in row]
            if any(values):
                lines.append((reader.line_num, values))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error
    return delimiter, lines


def check_header(header: list[str], where: str) -> None:
    columns = [normal_text(name) for name in header if name]
    if len(set(columns)) < len(columns):
        raise InputError(f"{where}: two columns have the same name")


def check_row(
    values: list[str], header: list[str], header_line: int, where: str, advice: str
) -> None:
    named_places = {place for place, name in enumerate(header) if name}
    filled_places = {place for place, value in enumerate(values) if value}
    if not filled_places <= named_places:
        raise InputError(
            f"{where}: a value stands under no column name. The first line with text "
            f"(line {header_line}) must be the header, with no title above it"
        )
    if len(values) < len(named_places):
        raise InputError(f"{where}: {len(values)} of {len(named_places)} cells{advice}")


def check_numbers(values: list[str], has_decimal_points: bool, where: str) -> None:
    for value in values:
        may_be_thousands = not has_decimal_points and _NUMBER_WITH_POINTS.fullmatch(value)
        if may_be_thousands or _NUMBER_WITH_COMMA.fullmatch(value):
            raise InputError(f"{where}: {value} is ambiguous; write 1.5 or 1500")


def _samples_of_text_columns(columns: list[str], rows: list[Row]) -> dict[str, str]:
    samples = {}
    for column in columns:
        values = [row.text[column] for row in rows if column in row.text]
        if values and all(isinstance(_normal_cell(value), str) for value in values):
            samples[column] = values[0]
    return samples
