"""SOFAI for grid navigation: an agent picks one move at a time, from habit or by deliberation."""

from typing import TYPE_CHECKING, Any

from sofai._extras import require_dependency
from sofai._lazy import exports

if TYPE_CHECKING:
    from sofai.grid._comparison import Comparison, compare, experiment
    from sofai.grid._grid import Grid, Move
    from sofai.grid._mdft import MDFT
    from sofai.grid._navigator import Navigator, Step
    from sofai.grid._run import Run, simulate
    from sofai.grid._settings import Settings
    from sofai.grid._solvers import Position

__all__ = [
    "MDFT",
    "Comparison",
    "Grid",
    "Move",
    "Navigator",
    "Position",
    "Run",
    "Settings",
    "Step",
    "compare",
    "experiment",
    "simulate",
]

# The command line reads `Settings` without importing Numba.
_attribute, __dir__ = exports(
    __name__,
    {
        "_comparison": ("Comparison", "compare", "experiment"),
        "_grid": ("Grid", "Move"),
        "_mdft": ("MDFT",),
        "_navigator": ("Navigator", "Step"),
        "_run": ("Run", "simulate"),
        "_settings": ("Settings",),
        "_solvers": ("Position",),
    },
)


def __getattr__(name: str) -> Any:
    if name in __all__ and name != "Settings":
        require_dependency("numpy", "numba", purpose="Grid navigation")
    return _attribute(name)
