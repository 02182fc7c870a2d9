"""The Gantt chart of a timed plan: a row for each step, and a colour for each action."""

from typing import TYPE_CHECKING, NamedTuple

from sofai.pddl._text import encodable, timed_parts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELLED = 60  # rows; a longer plan has its steps' numbers in place of their names
_ROW_INCHES = 0.16
_MARGIN_INCHES = 1.2
_LONGEST_LABEL = 48
_MOST_IN_LEGEND = 20  # which is as many colours as the palette has
_LEGEND_COLUMNS = 4


class Bar(NamedTuple):
    start: float
    duration: float
    step: str

    @property
    def action(self) -> str:
        return self.step.strip("()").split()[0]


def bars_of(plan: list[str]) -> list[Bar]:
    """A sequential plan has none."""
    return [
        Bar(float(start), float(duration or 0), encodable(step))
        for start, step, duration in map(timed_parts, plan)
        if start
    ]


def height_of(bars: list[Bar]) -> float:
    """The inches that the chart needs."""
    return _MARGIN_INCHES + _ROW_INCHES * min(len(bars), _MOST_LABELLED)


def draw_gantt(axes: "Axes", bars: list[Bar]) -> None:
    from matplotlib import colormaps

    actions = list(dict.fromkeys(bar.action for bar in bars))
    palette = colormaps["tab10" if len(actions) <= 10 else "tab20"]
    groups = []
    for index, action in enumerate(actions):
        own = {row: bar for row, bar in enumerate(bars, 1) if bar.action == action}
        colour = palette(index % palette.N)
        group = axes.barh(
            list(own),
            [bar.duration for bar in own.values()],
            left=[bar.start for bar in own.values()],
            height=0.7,
            color=colour,
            edgecolor=colour,  # which keeps a step that takes no time visible
        )
        groups.append(group)
    if len(bars) <= _MOST_LABELLED:
        labels = [bar.step[:_LONGEST_LABEL] for bar in bars]
        axes.set_yticks(range(1, len(bars) + 1), labels, fontsize=7)
    else:
        axes.set_ylabel("step")
    if len(actions) <= _MOST_IN_LEGEND:
        names = [action[:_LONGEST_LABEL] for action in actions]
        axes.legend(
            groups,
            names,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=_LEGEND_COLUMNS,
            fontsize=8,
            frameon=False,
        )
    axes.set_ylim(len(bars) + 0.7, 0.3)
    axes.set_xlim(left=0)
    axes.set_xlabel("time in the plan")
