"""The plot of quality against time and against money, with a point for each configuration."""

from itertools import cycle

from matplotlib import ticker
from matplotlib.figure import Figure

from sofai.sweep._report.drawing import (
    COLOURS,
    WIDTH_INCHES,
    Picture,
    shortened,
    time_formatter,
    to_svg,
)
from sofai.sweep._report.measures import Summary

_HEIGHT_INCHES = 3.8
_LONGEST_LABEL = 40
_MARKERS = "osD^v"
_CAPTION = "Means over all runs. Higher and further left is better."


def draw(summaries: list[Summary]) -> list[Picture]:
    return [_picture(summary) for summary in summaries if summary.kind == "agent"]


def _picture(summary: Summary) -> Picture:
    figure = Figure(figsize=(WIDTH_INCHES, _HEIGHT_INCHES), layout="constrained")
    by_time, by_money = figure.subplots(1, 2, sharey=True)
    points = []
    for measures, colour, marker in zip(summary.total.values(), cycle(COLOURS), cycle(_MARKERS)):
        # Hollow markers show through one another where two configurations are level.
        style = {"color": colour, "marker": marker, "markersize": 9, "fillstyle": "none"}
        style |= {"linestyle": "none", "markeredgewidth": 2, "clip_on": False}
        points += by_time.plot(measures["mean_seconds"], measures["correctness"], **style)
        by_money.plot(measures["mean_money"] or 0.0, measures["correctness"], **style)
    by_time.set(xlabel="time", ylabel="quality", xlim=(0, None), ylim=(-0.03, 1.03))
    by_time.xaxis.set_major_formatter(time_formatter())
    by_money.set(xlabel="money", xlim=(0, None))
    for axes in (by_time, by_money):
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5))
    labels = [shortened(name, _LONGEST_LABEL) for name in summary.total]
    figure.legend(points, labels, loc="outside right upper", frameon=False)
    return Picture("trade-offs", "Quality against time and money", _CAPTION, to_svg(figure))
