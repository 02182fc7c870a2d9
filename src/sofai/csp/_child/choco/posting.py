"""Lets a probe leave out any of the constraints that a PyChoco model posts."""

from collections.abc import Callable
from sys import _getframe
from typing import Any

from .. import MODEL_FILE
from ..watcher import Watcher

_CONSTRAINT_METHODS = ("post", "reify_with", "implies", "implied_by")
# The methods of a model that post what they are given start with one of these.
_MODEL_PREFIXES = ("if_", "reify_", "add_clause", "add_constructive_")


def ask_probe_before_posting(watcher: Watcher) -> None:
    from pychoco.constraints.constraint import Constraint
    from pychoco.model import Model

    def asking(original: Callable[..., Any]) -> Callable[..., Any]:
        def method(*arguments: Any, **options: Any) -> Any:
            # What PyChoco posts itself, as for x + y, only defines a variable.
            is_models_own = _getframe(1).f_code.co_filename == MODEL_FILE
            if watcher.probe is not None and is_models_own and not watcher.probe.keeps_next():
                return None
            return original(*arguments, **options)

        return method

    for name in _CONSTRAINT_METHODS:
        setattr(Constraint, name, asking(getattr(Constraint, name)))
    for name in dir(Model):
        if name.startswith(_MODEL_PREFIXES):
            setattr(Model, name, asking(getattr(Model, name)))
