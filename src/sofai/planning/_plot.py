"""A result's picture, and its file. Matplotlib is imported only once there is something to draw."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from sofai._extras import require
from sofai._system.files import write_file
from sofai.errors import InputError
from sofai.planning._world import signed

if TYPE_CHECKING:
    from sofai.planning import Result
    from sofai.planning._figure import PlainFigure

_FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")

# The time at which a plan was the best so far, its cost and the system that found it.
Costs = list[tuple[float, float, int]]


def check_plot(path: Path | None) -> None:
    require("sweep", "matplotlib", purpose="A plot")
    if path is not None and path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(_FORMATS)}")


def plot(
    result: "Result",
    path: str | os.PathLike[str] | None = None,
    name: str | None = None,
    costs: Costs | None = None,
) -> "PlainFigure":
    """By default, `name` is the problem's, and the `costs` are those of the result's trace."""
    file = None if path is None else Path(path)
    check_plot(file)
    from sofai.planning._figure import Point, figure_of

    if name is None:
        name = "The problem" if result.task is None else result.task.problem_name
    points = [Point(*each) for each in (_costs_of(result) if costs is None else costs)]
    figure = figure_of(result, name, points)
    if file is not None:
        write_file(file.resolve(), figure.encoded(file.suffix[1:].lower()), sync=False)
    return figure


def _costs_of(result: "Result") -> Costs:
    if result.task is None:
        return list(result.trace.costs)
    values = [(at, signed(result.task, cost), system) for at, cost, system in result.trace.costs]
    return [(at, value, system) for at, value, system in values if value is not None]
