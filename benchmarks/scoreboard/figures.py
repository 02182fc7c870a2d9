"""A benchmark's figures, their targets, and the file in which a run keeps them."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

# The share by which a target may be missed. Figures that are taken by turns with their peer's
# differ by about this much from run to run on a shared virtual machine.
NOISE = 0.15
SECONDS = "s"

_FILE = "figures.jsonl"
_TIME_UNITS = (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))


@dataclass(frozen=True)
class Figure:
    """One measurement. In the manual, `what` names its row and `column` its column."""

    what: str
    ours: float
    unit: str = SECONDS  # empty for a plain number
    column: str = "sofai"
    peer: str | None = None
    theirs: float | None = None
    most: float | None = None  # the target, where less is better
    least: float | None = None  # the target, where more is better
    noise: float = NOISE

    @property
    def lead(self) -> float:
        """How many times as large the peer's figure is."""
        assert self.theirs is not None
        return self.theirs / self.ours

    def meets_target(self, noise: float = 0) -> bool:
        if self.most is not None:
            return self.ours * (1 - noise) <= self.most
        return self.least is None or self.ours >= self.least * (1 - noise)

    @property
    def verdict(self) -> str:
        if self.most is None and self.least is None:
            return ""
        if self.meets_target():
            return "met"
        return "within noise" if self.meets_target(self.noise) else "MISSED"


def number(value: float) -> str:
    """Three significant digits, or all those of a large or whole number."""
    if isinstance(value, int) or abs(value) >= 99.95:
        text = f"{value:,.0f}"
    else:
        text = f"{value:#.3g}" if abs(value) >= 0.001 else "0"
    return text.replace("-", "\N{MINUS SIGN}")


def amount(value: float, unit: str) -> str:
    if unit == SECONDS:
        fitting = ((name, scale) for name, scale in _TIME_UNITS if abs(value) >= 0.9995 * scale)
        unit, scale = next(fitting, ("ms", 1))
        return f"{number(value / scale)} {unit}"
    if unit == "%":
        digits = 0 if abs(value) >= 9.95 else 1
        return f"{value:z.{digits}f}%".replace("-", "\N{MINUS SIGN}")
    return f"{number(value)} {unit}".rstrip()


def target_lines(figures: list[Figure]) -> list[str]:
    """A table in plain text, with each figure beside its peer's and its target."""
    rows = [("what", "", "ours", "peer", "theirs", "target", ""), *map(_cells, figures)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cells(figure: Figure) -> tuple[str, ...]:
    def shown(value: float | None, prefix: str = "") -> str:
        return "" if value is None else prefix + amount(value, figure.unit)

    target = shown(figure.most, "at most ") or shown(figure.least, "at least ")
    beside = figure.peer or "", shown(figure.theirs)
    return figure.what, figure.column, shown(figure.ours), *beside, target, figure.verdict


def save(out: Path, benchmark: str, figures: list[Figure]) -> None:
    """Add a line for a benchmark that has finished, by its pytest node id."""
    line = {"benchmark": benchmark, "figures": list(map(asdict, figures))}
    with (out / _FILE).open("a", encoding="utf-8") as file:
        file.write(f"\n{json.dumps(line)}")  # an editor may have dropped the last line's end


def load(out: Path) -> dict[str, list[Figure]]:
    """The figures of each benchmark that has finished, by its pytest node id."""
    if not (out / _FILE).exists():
        return {}
    text = (out / _FILE).read_text(encoding="utf-8-sig")
    lines = (json.loads(line) for line in text.splitlines() if line.strip())
    return {line["benchmark"]: [Figure(**each) for each in line["figures"]] for line in lines}
