"""Draws the Gantt chart: a lane for each robot or machine, and a colour for each action."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from sofai.pddl import Task
from sofai.planning._gantt.lanes import lanes_of
from sofai.planning._gantt.steps import Step, read_steps
from sofai.planning._gantt.waits import Window, critical_path, windows_of

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Sizes in inches.
_NARROWEST, _WIDEST = 8, 16
_WIDTH_PER_STEP = 0.45  # of the fullest row
_ROW_HEIGHT = 0.34
_HIGHEST = 24  # a chart with more rows than fit in this has lower rows
_MARGIN = 1.3
_CHARACTER_WIDTH = 0.056  # of a bar's label

# Sizes in rows.
_BAR_HEIGHT = 0.56
_WINDOW_OFFSETS = (0.37, 0.47, 0.57)  # below the bar's middle; neighbours take turns

_LONGEST_NAME = 32
_MOST_IN_LEGEND = 20  # which is as many colours as the palette has
_MOST_LINES_ACROSS = 12
# A deadline is shown if it comes within this multiple of the makespan.
_FARTHEST_DEADLINE = 1.5

_LABEL_STYLE: dict[str, Any] = {"va": "center", "fontsize": 6, "in_layout": False}
_CRITICAL, _GREY = "black", "#9e9e9e"


class _Edge(NamedTuple):
    """How one end of a window is drawn."""

    label: str
    marker: str
    colour: str

    def style(self) -> dict[str, Any]:
        return {"marker": self.marker, "color": self.colour, "markersize": 3.5, "linestyle": ""}


_OPENING = _Edge("window opens", ">", "#1a9850")
_DEADLINE = _Edge("deadline", "<", "#d7191c")
_CHANGE = _Edge("due date or new value", "o", "#7b3294")


class GanttChart:
    """`plan` has at least one step. `width` and `height` are the inches that the chart needs."""

    def __init__(self, task: Task, plan: list[str]) -> None:
        self.steps, timed_items = read_steps(task, plan)
        self.windows = windows_of(self.steps, timed_items)
        self.lanes = lanes_of(self.steps, self.windows)
        self.critical_path = critical_path(self.steps, self.windows)

        rows = [row for lane in self.lanes for row in lane.rows]
        self._row_of = {step: number for number, row in enumerate(rows) for step in row}
        self._row_count = len(rows)
        self.width = min(max(_WIDTH_PER_STEP * max(map(len, rows)), _NARROWEST), _WIDEST)
        self.height = min(_MARGIN + _ROW_HEIGHT * len(rows), _HIGHEST)

        makespan = max(step.end for step in self.steps) or 1
        deadlines = (window.closes or 0 for window in self.windows)
        near_deadlines = [time for time in deadlines if time <= _FARTHEST_DEADLINE * makespan]
        self._last_time = max([makespan, *near_deadlines])

    def draw(self, axes: "Axes") -> None:
        axes.set_xlim(0, 1.02 * self._last_time)
        axes.set_ylim(self._row_count - 0.3, -0.5)
        axes.set_xlabel("time in the plan")
        self._draw_lanes(axes)
        legend = self._draw_steps(axes) + self._draw_critical_path(axes) + self._draw_windows(axes)
        self._label_steps(axes)
        axes.legend(
            [artist for artist, _ in legend],
            [label for _, label in legend],
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=int(self.width / 1.5),
            fontsize=8,
            frameon=False,
        )

    def _draw_lanes(self, axes: "Axes") -> None:
        middles = []
        top = -0.35
        for number, lane in enumerate(self.lanes):
            bottom = top + len(lane.rows)
            middles.append((top + bottom) / 2 - 0.15)
            if number % 2 == 1:
                axes.axhspan(top, bottom, color="#f4f4f4", linewidth=0, zorder=0)
            top = bottom
        axes.set_yticks(middles, [lane.name[:_LONGEST_NAME] for lane in self.lanes], fontsize=8)
        axes.tick_params(axis="y", length=0)

    def _draw_steps(self, axes: "Axes") -> list[tuple["Artist", str]]:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        by_action: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            by_action[step.action].append(step)
        palette = colormaps["tab20"]
        legend: list[tuple[Artist, str]] = []
        for index, (action, steps) in enumerate(by_action.items()):
            # The palette has pairs of a dark and a light shade. Labels read better on the light.
            colour = palette((2 * index + 1 - index // 10 % 2) % palette.N)
            lasting = [step for step in steps if step.duration > 0]
            self._draw_bars(axes, lasting, color=colour, edgecolor="white", linewidth=0.4)
            instants = [(step.start, self._row_of[step]) for step in steps if step.duration == 0]
            _draw_marks(
                axes, instants, marker="D", color=colour, markeredgecolor=_GREY, linestyle=""
            )
            legend.append((Patch(color=colour), action[:_LONGEST_NAME]))
        return legend if len(legend) <= _MOST_IN_LEGEND else []

    def _draw_bars(self, axes: "Axes", steps: list[Step], **style: Any) -> None:
        rows = [self._row_of[step] for step in steps]
        durations = [step.duration for step in steps]
        axes.barh(rows, durations, _BAR_HEIGHT, [step.start for step in steps], **style)

    def _draw_critical_path(self, axes: "Axes") -> list[tuple["Artist", str]]:
        from matplotlib.patches import Patch

        path = self.critical_path
        style: dict[str, Any] = {"fill": False, "edgecolor": _CRITICAL, "linewidth": 1.1}
        self._draw_bars(axes, path, zorder=3, **style)
        for earlier, later in pairwise(path):
            row, next_row = self._row_of[earlier], self._row_of[later]
            edge = _BAR_HEIGHT / 2 * ((next_row > row) - (next_row < row))
            times = (min(earlier.end, later.start), later.start, later.start)
            heights = (row + edge, row + edge, next_row - edge)
            axes.plot(times, heights, color=_CRITICAL, linewidth=0.6, zorder=3)
        return [(Patch(**style), "critical path")]

    def _draw_windows(self, axes: "Axes") -> list[tuple["Artist", str]]:
        """Windows that bear on several rows go across the chart, unless they are too many."""
        rows: dict[tuple[str, float, _Edge], set[int]] = defaultdict(set)
        for window in self.windows:
            for time, edge in self._edges(window):
                rows[window.name, time, edge].add(self._row_of[window.step])
        shared = {name for (name, _, _), own in rows.items() if len(own) > 1}
        lines = [line for line in rows if line[0] in shared]
        if len(lines) > _MOST_LINES_ACROSS:
            return self._draw_under_steps(axes, self.windows)
        for name, time, edge in lines:
            _draw_across(axes, time, name, edge.colour)
        return self._draw_under_steps(axes, [w for w in self.windows if w.name not in shared])

    def _draw_under_steps(self, axes: "Axes", windows: list[Window]) -> list[tuple["Artist", str]]:
        """A thin line leads from the step to when its window opens, and to when it closes."""
        from matplotlib.collections import LineCollection
        from matplotlib.lines import Line2D

        lines = []
        marks: dict[_Edge, list[tuple[float, float]]] = defaultdict(list)
        drawn_in_row: dict[int, int] = defaultdict(int)
        for window in filter(self._edges, windows):
            row = self._row_of[window.step]
            height = row + _WINDOW_OFFSETS[drawn_in_row[row] % len(_WINDOW_OFFSETS)]
            drawn_in_row[row] += 1
            for time, edge in self._edges(window):
                lines.append([(window.time, row), (window.time, height), (time, height)])
                marks[edge].append((time, height))
        axes.add_collection(LineCollection(lines, colors=_GREY, linewidths=0.5, zorder=0.9))
        for edge, points in marks.items():
            _draw_marks(axes, points, **edge.style())
        return [(Line2D([], [], **edge.style()), edge.label) for edge in marks]

    def _edges(self, window: Window) -> list[tuple[float, _Edge]]:
        """Those that lie within the chart."""
        edges = (_OPENING, _DEADLINE) if window.is_needed else (_CHANGE, _CHANGE)
        both = zip((window.opens, window.closes), edges, strict=True)
        return [(time, edge) for time, edge in both if time and time <= self._last_time]

    def _label_steps(self, axes: "Axes") -> None:
        """A bar shows its step's other arguments, or else the most telling one, if that fits."""
        if self.height == _HIGHEST:
            return
        characters_per_time = (self.width - _MARGIN) / _CHARACTER_WIDTH / self._last_time
        telling = _most_telling_arguments(self.steps, {lane.name for lane in self.lanes})
        for lane in self.lanes:
            for step in (step for row in lane.rows for step in row):
                others = " ".join(name for name in step.arguments if name != lane.name)
                room = step.duration * characters_per_time
                fitting = (text for text in (others, telling[step]) if 0 < len(text) <= room)
                if text := next(fitting, None):
                    middle = step.start + step.duration / 2, self._row_of[step]
                    axes.text(*middle, text, ha="center", **_LABEL_STYLE)
                elif step.duration == 0 and lane.name == step.action:
                    axes.text(step.start, self._row_of[step], f"   {telling[step]}", **_LABEL_STYLE)


def _draw_across(axes: "Axes", time: float, name: str, colour: str) -> None:
    axes.axvline(time, color=colour, linestyle="--", linewidth=0.9)
    axes.annotate(
        name[:_LONGEST_NAME],
        (time, 0),
        xycoords=axes.get_xaxis_transform(),
        xytext=(-2, 2),
        textcoords="offset points",
        rotation=90,
        ha="right",
        va="bottom",
        color=colour,
        fontsize=7,
    )


def _draw_marks(axes: "Axes", points: Sequence[tuple[float, float]], **style: Any) -> None:
    if points:
        axes.plot(*zip(*points, strict=True), zorder=4, clip_on=False, **style)


def _most_telling_arguments(steps: list[Step], lane_names: set[str]) -> dict[Step, str]:
    """The argument that has no lane and varies most in its action. Of two places, the second."""
    objects: dict[tuple[str, int], set[str]] = defaultdict(set)
    for step in steps:
        for position, argument in enumerate(step.arguments):
            objects[step.action, position].update({argument} - lane_names)
    telling = {}
    for step in steps:
        varieties = [objects[step.action, position] for position in range(len(step.arguments))]
        most = max(varieties, key=len, default=set())
        alike = [name for name, own in zip(step.arguments, varieties, strict=True) if own & most]
        telling[step] = alike[-1] if alike else ""
    return telling
