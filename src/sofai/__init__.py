"""SOFAI: fast solvers answer from experience, slow ones reason, and an agent chooses."""

from importlib import import_module
from types import ModuleType

from sofai.errors import InputError, SofaiError, ToolError

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from sofai import core, csp, grid, llm, pddl, planning, rl, sweep

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "SofaiError",
    "ToolError",
    "core",
    "csp",
    "grid",
    "llm",
    "pddl",
    "planning",
    "rl",
    "sweep",
]


def __getattr__(name: str) -> ModuleType:
    """Import a subpackage on first use, so that `import sofai` loads nothing heavy."""
    if name in __all__:
        return import_module(f"sofai.{name}")
    raise AttributeError(f"module 'sofai' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
