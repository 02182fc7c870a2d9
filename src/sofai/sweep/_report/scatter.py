"""Scatter plots that set two configurations against each other, with a point for each problem."""

import math
from collections.abc import Callable
from itertools import combinations, islice
from textwrap import fill

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sofai.sweep._model import Row
from sofai.sweep._report.drawing import (
    COLOURS,
    WIDTH_INCHES,
    Picture,
    label_times,
    shortened,
    to_svg,
)
from sofai.sweep._report.results import grouped, is_solved
from sofai.sweep._report.scores import RunKey, best_cost, has_cost, run_key

_MOST_PAIRS = 15  # all the pairs of six configurations
_COLUMNS = 3
_PANEL_INCHES = 3.8
_LONGEST_LABEL = 48
_LINE_CHARACTERS = 32  # of a title or a label, which are then no wider than their plot
_MOST_SHAPES = 1000  # more points than this are drawn as an image, which keeps the page light
_MARGIN = 1.4  # a factor, between the outermost point and the frame
_UNSOLVED_GAP = 2.0  # a factor, between the latest time and the line of the unsolved runs
_GREY = "#888888"

_Pair = tuple[Row, Row]  # the runs of the configurations on the x and y axes
_Wins = tuple[int, int]  # of the same two
_Painter = Callable[[Axes, list[_Pair]], _Wins]


def draw(rows: list[Row]) -> list[Picture]:
    planning = grouped((row for row in rows if row["kind"] == "planning"), "config")
    runs = {config: {run_key(row): row for row in part} for config, part in planning.items()}
    names = list(islice(combinations(runs, 2), _MOST_PAIRS))
    if not names:
        return []
    pairs = {(x, y): _matched(runs[x], runs[y]) for x, y in names}
    omitted = ""
    if len(names) < math.comb(len(runs), 2):
        omitted = f" Only the first {len(names)} pairs are here."
    time_caption = (
        "The time of the first valid plan, for each problem. A point above the diagonal is a win "
        "for the configuration below the plot. Unsolved runs lie on the dashed lines."
    )
    cost_caption = "The cost of the plan, for each problem that both configurations solved."
    times, costs = _svg(pairs, _paint_times, "faster"), _svg(pairs, _paint_costs, "better")
    return [
        Picture("time-pairs", "Time by pairs", time_caption + omitted, times),
        Picture("cost-pairs", "Cost by pairs", cost_caption + omitted, costs),
    ]


def _matched(x: dict[RunKey, Row], y: dict[RunKey, Row]) -> list[_Pair]:
    return [(row, y[key]) for key, row in x.items() if key in y]


def _svg(pairs: dict[tuple[str, str], list[_Pair]], paint: _Painter, comparative: str) -> bytes:
    lines = math.ceil(len(pairs) / _COLUMNS)
    figure = Figure(figsize=(WIDTH_INCHES, lines * _PANEL_INCHES), layout="constrained")
    for number, (configs, matched) in enumerate(pairs.items(), 1):
        axes = figure.add_subplot(lines, min(_COLUMNS, len(pairs)), number, box_aspect=1)
        x, y = (shortened(config, _LONGEST_LABEL) for config in configs)
        x_wins, y_wins = paint(axes, matched)
        title = [f"{x} {comparative} on {x_wins:,}", f"{y} {comparative} on {y_wins:,}"]
        axes.set_title("\n".join(fill(line, _LINE_CHARACTERS) for line in title))
        axes.set(xlabel=fill(x, _LINE_CHARACTERS), ylabel=fill(y, _LINE_CHARACTERS))
    return to_svg(figure)


def _paint_times(axes: Axes, pairs: list[_Pair]) -> _Wins:
    runs = [row for pair in pairs for row in pair]
    times = [row["first_seconds"] for row in runs if is_solved(row)]
    latest = max([*times, *(row["time_limit"] for row in runs)], default=1.0)
    earliest = max(min([*times, latest / 10]), 1e-12)
    unsolved = latest * _UNSOLVED_GAP
    points = [
        [row["first_seconds"] if is_solved(row) else unsolved for row in pair] for pair in pairs
    ]
    axes.set(xscale="log", yscale="log")
    axes.axhline(unsolved, color=_GREY, linewidth=0.8, linestyle="--")
    axes.axvline(unsolved, color=_GREY, linewidth=0.8, linestyle="--")
    _paint_points(axes, points, (earliest / _MARGIN, unsolved * _MARGIN))
    for axis in (axes.xaxis, axes.yaxis):
        label_times(axis, 5)
        # No time must seem to belong to the line of the unsolved runs.
        axis.set_ticks([tick for tick in axis.get_ticklocs() if earliest <= tick <= latest])
    x_wins = sum(x < y for x, y in points)
    y_wins = sum(y < x for x, y in points)
    return x_wins, y_wins


def _paint_costs(axes: Axes, pairs: list[_Pair]) -> _Wins:
    pairs = [pair for pair in pairs if all(map(has_cost, pair))]
    points = [[x["cost"], y["cost"]] for x, y in pairs]
    least = min(map(min, points), default=1.0)
    most = max(map(max, points), default=1.0)
    if least > 0:
        axes.set(xscale="log", yscale="log")
        # From one power of ten to another, so that the axes have labels.
        span = (
            10 ** math.floor(math.log10(least)) / _MARGIN,
            10 ** math.ceil(math.log10(most)) * _MARGIN,
        )
    else:
        axes.set(xscale="symlog", yscale="symlog")
        span = (least * _MARGIN - 1, max(most, 0) * _MARGIN + 1)
    _paint_points(axes, points, span)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.EngFormatter(sep=""))
        axis.set_minor_locator(ticker.NullLocator())
    unequal = [(x, y) for x, y in pairs if x["cost"] != y["cost"]]
    x_wins = sum(best_cost([x["cost"], y["cost"]], x["metric"]) == x["cost"] for x, y in unequal)
    return x_wins, len(unequal) - x_wins


def _paint_points(axes: Axes, points: list[list[float]], span: tuple[float, float]) -> None:
    axes.plot(span, span, color=_GREY, linewidth=0.8)
    x, y = np.array(points, dtype=float).reshape(-1, 2).T
    dense = len(points) > _MOST_SHAPES
    size, opacity = (1.5, 0.25) if dense else (4, 0.6)
    axes.plot(
        x,
        y,
        "o",
        color=COLOURS[0],
        alpha=opacity,
        markersize=size,
        markeredgewidth=0,
        rasterized=dense,
    )
    axes.set(xlim=span, ylim=span)
