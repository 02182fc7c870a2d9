"""The picture of a solve: when each solver ran, and the cost of the best plan.

A timed plan adds its Gantt chart.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from sofai.core.trace import duration, exact_duration
from sofai.pddl._text import encodable, timed_parts
from sofai.planning._gantt.chart import GanttChart

if TYPE_CHECKING:
    from sofai.planning import Result

_COLOURS = {1: "#e66101", 2: "#5e3c99"}  # by system, as in the pictures of `sofai grid`
_GREY = "#9e9e9e"
# If the first plan came within this share of the time, a linear axis would hide how it was found.
_EARLY_SHARE = 0.02
_FILE_DPI, _NOTEBOOK_DPI = 150, 100
_WIDTH, _HEIGHT = 8, 4.8  # in inches, without a Gantt chart
_LONGEST_NAME = 40


class Point(NamedTuple):
    seconds: float
    cost: float
    system: int


@contextmanager
def _plain_text() -> Iterator[None]:
    """A $ in a name is a dollar sign, and a character that the font lacks is no fault."""
    settings = mpl.rc_context(
        {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}
    )
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class PlainFigure(Figure):
    """Its names stay text, and a notebook shows it without pyplot."""

    def encoded(self, file_format: str, dpi: int = _FILE_DPI) -> bytes:
        picture = io.BytesIO()
        with _plain_text():
            self.savefig(picture, format=file_format, dpi=dpi)
        return picture.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encoded("png", _NOTEBOOK_DPI)


@_plain_text()
def figure_of(result: "Result", name: str, points: list[Point]) -> PlainFigure:
    """`points` are the plans that were the best so far."""
    chart = _gantt_chart(result)
    heights = (_HEIGHT, chart.height) if chart else (_HEIGHT,)
    width = max(_WIDTH, chart.width) if chart else _WIDTH
    figure = PlainFigure(figsize=(width, sum(heights)), layout="constrained")
    panels = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    above, below = panels[0].subplots(2, 1, sharex=True, height_ratios=(2, 3))
    if chart:
        chart.draw(panels[1].subplots())
    figure.suptitle(f"{name}: {_summary(result)}")
    _draw_slices(above, result)
    _draw_costs(below, points, result)
    below.set_xlim(0, 1.02 * result.seconds)
    below.set_xlabel("time")
    if points and points[0].seconds < _EARLY_SHARE * result.seconds:
        below.set_xscale("log")
        below.set_xlim(result.trace.slices[0][2] / 2, 1.2 * result.seconds)
        below.set_xlabel("time, on a logarithmic scale")
    below.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: exact_duration(seconds)))
    below.xaxis.set_minor_formatter(NullFormatter())
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", color="#e8e8e8")
        axes.set_axisbelow(True)
    return figure


def _gantt_chart(result: "Result") -> GanttChart | None:
    if result.task is None or not result.plan or not timed_parts(result.plan[0])[0]:
        return None
    return GanttChart(result.task, result.plan)


def _summary(result: "Result") -> str:
    summary = f"{result.status} after {duration(result.seconds)}"
    if result.cost is not None:
        summary += f", cost {result.cost:.15g}"
    return f"{summary}, which is optimal" if result.optimal else summary


def _draw_slices(axes: Axes, result: "Result") -> None:
    """A row for reading the files, one for each solver, and one for explaining a failure."""
    slices = result.trace.slices
    rows = {("reading", _GREY): [(0.0, slices[0][2] if slices else result.seconds)]}
    for solver, system, start, end in slices:
        label = f"S{system} {encodable(solver):.{_LONGEST_NAME}}"
        rows.setdefault((label, _COLOURS[system]), []).append((start, end - start))
    if result.status == "unsolvable" and slices:
        end = slices[-1][3]
        rows["explaining", _GREY] = [(end, result.seconds - end)]
    for row, ((_, colour), spans) in enumerate(rows.items()):
        # The edge keeps a slice of microseconds visible.
        axes.broken_barh(spans, (row - 0.35, 0.7), color=colour, linewidth=0.6)
    axes.set_yticks(range(len(rows)), [label for label, _ in rows])
    axes.invert_yaxis()


def _draw_costs(axes: Axes, points: list[Point], result: "Result") -> None:
    axes.set_ylabel("cost of the best plan")
    if not points:
        text = "the plan's cost is undefined" if result.status == "solved" else "no whole plan"
        axes.text(0.5, 0.5, text, ha="center", color=_GREY, transform=axes.transAxes)
        axes.set_yticks([])
        return
    times = [point.seconds for point in points]
    costs = [point.cost for point in points]
    axes.step([*times, result.seconds], [*costs, costs[-1]], where="post", color=_GREY)
    for system, colour in _COLOURS.items():
        if own := [point for point in points if point.system == system]:
            own_times, own_costs, _ = zip(*own, strict=True)
            axes.plot(own_times, own_costs, "o", color=colour, label=f"a plan from S{system}")
    if result.gap:
        label = f"the bound, at a gap of {result.gap:.1%}"
        axes.axhline(result.lower_bound or 0, color=_GREY, linestyle="--", label=label)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.legend(frameon=False)
