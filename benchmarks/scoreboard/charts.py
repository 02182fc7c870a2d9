"""The charts of docs/performance.md, as SVG in the style of a sweep's report."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scoreboard.run_folder import RunFolder
from scoreboard.sweeps import TITLES, Sweep
from sofai.sweep._report.drawing import COLOURS, label_times, report_style, to_svg

_WIDTH_INCHES = 8.5  # about that of a page of the manual
_PANEL_INCHES = 2.5
_PANELS_ACROSS = 3
_EARLIEST_SECONDS = 0.001
# A planner has the same colour in every panel. Those that share one never meet.
_COLOUR_OF = {
    "sofai": COLOURS[0],
    "Kairos": COLOURS[1],
    "NOLAN": COLOURS[2],
    "Scorpion": COLOURS[2],
    "lama-first": COLOURS[3],
    "SymK": COLOURS[3],
    "ENHSP": COLOURS[4],
    "Powerlifted": COLOURS[4],
    "sofai's search alone": COLOURS[5],
}


def coverage(run: RunFolder, *names: str) -> bytes:
    """A panel for each sweep, with the problems that each planner has solved by each time."""
    rows = math.ceil(len(names) / _PANELS_ACROSS)
    with report_style():
        figure = Figure((_WIDTH_INCHES, rows * _PANEL_INCHES), layout="constrained")
        for place, name in enumerate(names, 1):
            _paint_coverage(figure.add_subplot(rows, _PANELS_ACROSS, place), run.sweep(name))
        figure.supylabel("Problems solved", fontsize="medium")
        return to_svg(figure)


def _paint_coverage(axes: Axes, sweep: Sweep) -> None:
    for config in [sweep.ours, *sweep.others]:
        times = sorted(row["first_seconds"] for row in sweep.solved_runs(config))
        seconds = np.clip([0, *times, math.inf], _EARLIEST_SECONDS, sweep.time_limit)
        solved = [*range(len(times) + 1), len(times)]
        planner = sweep.planner(config)
        axes.step(seconds, solved, where="post", label=planner, color=_COLOUR_OF[planner])
    axes.set(title=TITLES[sweep.name], xscale="log", ylim=(0, 1.02 * sweep.problems))
    axes.set_xlim(_EARLIEST_SECONDS, sweep.time_limit)
    label_times(axes.xaxis, 5)
    axes.legend(loc="best", fontsize="small", frameon=False, handlelength=1)


def costs(run: RunFolder, benchmark: str) -> bytes:
    """Bars for sofai's costs over the dispatchers', with a colour for each setting."""
    taken = run.figures(benchmark)
    families = list(dict.fromkeys(figure.what for figure in taken))
    settings = list(dict.fromkeys(figure.column for figure in taken))
    height = 0.8 / len(settings)
    with report_style():
        chart = Figure((_WIDTH_INCHES, 1.2 * _PANEL_INCHES), layout="constrained")
        axes = chart.add_subplot()
        for place, setting in enumerate(settings):
            bars = [figure for figure in taken if figure.column == setting]
            tops = [families.index(bar.what) - 0.4 + place * height for bar in bars]
            style = {"label": setting.replace("`", ""), "color": COLOURS[place], "align": "edge"}
            axes.barh(tops, [bar.ours for bar in bars], height, **style)
        axes.axvline(1, color="black", linestyle="--", label="The dispatcher")
        axes.set_yticks(range(len(families)), families)
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
        axes.set_xlabel("sofai's cost over the dispatcher's")
        chart.legend(loc="outside upper center", ncols=len(settings) + 1, frameon=False)
        return to_svg(chart)
