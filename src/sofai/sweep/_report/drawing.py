"""What all the plots of a report share."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib import ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from sofai.core.trace import exact_duration
from sofai.sweep._report.table import printable

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
WIDTH_INCHES = 10.0  # about that of the page

_STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sofai",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
}
_RASTER_DPI = 150  # for the parts of a plot that are too dense to be shapes


class Picture(NamedTuple):
    name: str  # of its file
    title: str
    caption: str
    svg: bytes


@contextmanager
def report_style() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        yield


def to_svg(figure: Figure) -> bytes:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=_RASTER_DPI, metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def time_formatter() -> ticker.Formatter:
    return ticker.FuncFormatter(lambda seconds, _: exact_duration(seconds))


def label_times(axis: Axis, most: int) -> None:
    """Give a logarithmic axis at most this many labels, such as "10 ms"."""
    axis.set_major_locator(ticker.LogLocator(numticks=most))
    axis.set_major_formatter(time_formatter())
    axis.set_minor_locator(ticker.NullLocator())


def shortened(name: str, most: int) -> str:
    name = printable(name)
    if len(name) <= most:
        return name
    return f"{name[: most // 2]}…{name[-most // 2 + 1 :]}"
