"""SOFAI for PDDL planning."""

from importlib import import_module
from typing import TYPE_CHECKING

from sofai.planning._planner import Planner
from sofai.planning._result import Learning, Result

if TYPE_CHECKING:
    from sofai.planning import domains
    from sofai.planning._dispatcher import Dispatcher
    from sofai.planning._formalize.result import Formalization
    from sofai.planning._formalize.running import formalize
    from sofai.planning._steps import Step

__all__ = [
    "Dispatcher",
    "Formalization",
    "Learning",
    "Planner",
    "Result",
    "Step",
    "domains",
    "formalize",
]

_HOMES = {
    "Dispatcher": "_dispatcher",
    "Formalization": "_formalize.result",
    "Step": "_steps",
    "formalize": "_formalize.running",
}


def __getattr__(name: str) -> object:
    """Import on first use what planning itself does not need."""
    if name == "domains":
        return import_module("sofai.planning.domains")
    if name in _HOMES:
        return getattr(import_module(f"sofai.planning.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'sofai.planning' has no attribute {name!r}")
