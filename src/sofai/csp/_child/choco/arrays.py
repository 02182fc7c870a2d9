"""Frees the Java arrays that PyChoco makes for its calls.

PyChoco never does, and each keeps its whole model alive. A process that runs a model many times
would slow down, and then run out of memory.
"""

from collections.abc import Callable
from typing import Any


class Arrays:
    def __init__(self) -> None:
        from pychoco import backend

        self._destroy: Any = backend.chocosolver_handles_destroy
        self._handles: list[Any] = []
        for name, function in list(vars(backend).items()):
            if name.startswith("create_") and name.endswith("_array"):
                setattr(backend, name, self._keeping(function))

    def free(self) -> None:
        """Call this between two runs."""
        while self._handles:
            self._destroy(self._handles.pop())

    def _keeping(self, create: Callable[..., Any]) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            self._handles.append(create(*arguments))
            return self._handles[-1]

        return function
