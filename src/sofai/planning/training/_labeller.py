"""All states of a small task, and their exact costs."""

import sys
from math import inf

from sofai import _native
from sofai.pddl import Task
from sofai.pddl._internal import compiled
from sofai.planning._world import DEFAULT_MEMORY_LIMIT


class Labeller:
    """Exact costs from a state space. Consecutive tasks with the same objects share one space.

    A task with more than `most_steps` transitions, or past `memory_limit` MiB, raises
    `MemoryError`.
    """

    def __init__(self, memory_limit: int | None = None, most_steps: int = sys.maxsize) -> None:
        self._most_bytes = (memory_limit or DEFAULT_MEMORY_LIMIT) << 20
        self._most_steps = most_steps
        self._space: _native.StateSpace | None = None

    @property
    def space(self) -> _native.StateSpace:
        """The states of the latest task, with their costs to its goal."""
        assert self._space is not None
        return self._space

    def optimal_cost(self, task: Task, seconds: float = inf) -> float:
        """Compute the costs of all states to the task's goal. Infinity means there is no plan."""
        native = compiled(task)
        cost = None if self._space is None else self._space.compute_costs(native, seconds)
        if cost is None:
            self._space = None  # free the old space before the new one grows
            self._space = _native.StateSpace(native, seconds, self._most_bytes, self._most_steps)
            cost = self._space.compute_costs(native, seconds)
        assert cost is not None  # a space covers the task that it was made for
        return cost
