"""A table, whatever it is later written as, and its form for a terminal."""

from dataclasses import dataclass
from textwrap import fill

from rich.cells import cell_len

NO_VALUE = "-"
_BEST_MARK = "*"
_NOTE_WIDTH = 96


class Best(str):
    """The text of a cell whose value is the best among the configurations."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Table:
    """Its lines come in groups. The first `names` columns hold text, and the others figures.

    With `has_total`, the last group sums up the others.
    """

    title: str
    header: list[str]
    groups: list[list[list[str]]]
    note: str = ""
    names: int = 2
    has_total: bool = False

    def __str__(self) -> str:
        marked = any(isinstance(cell, Best) for line in self._lines() for cell in line)
        header = self._with_marks(self.header, marked)
        groups = [[self._with_marks(line, marked) for line in group] for group in self.groups]
        lines = [header, *(line for group in groups for line in group)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        body = ["\n".join(self._aligned(line, widths) for line in group) for group in groups]
        rule = self._aligned(["-" * width for width in widths], widths)
        rule = rule[: max(len(self._aligned(header, widths)), _NOTE_WIDTH)]  # past a long last cell
        parts = [self.title, "", self._aligned(header, widths), rule, "\n\n".join(body)]
        note = f"{_BEST_MARK} The best value. {self.note}" if marked else self.note
        if note:
            parts += ["", wrapped(note)]
        return "\n".join(parts)

    def _lines(self) -> list[list[str]]:
        return [line for group in self.groups for line in group]

    def _with_marks(self, line: list[str], marked: bool) -> list[str]:
        """A figure without the mark gets a space in its place, so that digits line up."""
        if not marked:
            return line
        figures = line[self.names :]
        endings = [_BEST_MARK if isinstance(cell, Best) else " " for cell in figures]
        return [*line[: self.names], *map("".join, zip(figures, endings, strict=True))]

    def _aligned(self, line: list[str], widths: list[int]) -> str:
        cells = []
        for index, (cell, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(cell + padding if index < self.names else padding + cell)
        return "  ".join(cells).rstrip()


def wrapped(text: str) -> str:
    return fill(text, _NOTE_WIDTH, break_on_hyphens=False)


def printable(text: str) -> str:
    """A user's name, with nothing left that a terminal or an XML parser would act on."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def duration(seconds: float) -> str:
    for unit, scale in (("µs", 1e-6), ("ms", 1e-3), ("s", 1.0)):
        if seconds < 999.5 * scale:  # from there on, three digits would round to 1000
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds:,.0f} s"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
