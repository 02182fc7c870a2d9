"""A task in the most conventional PDDL, so that outside planners never see users' spelling."""

from collections.abc import Iterable
from itertools import takewhile
from math import inf
from typing import Literal

from sofai.errors import ToolError
from sofai.pddl._task import Task
from sofai.pddl._text import timed_parts

Numbers = Literal["as-written", "none", "whole-costs"]


class PlainTask:
    """In the texts `domain` and `problem`, action i is named `a<i>` and object j `o<j>`.

    A task that has only counters can do without its `numbers`. If its `Survey` also shows no
    obstacle, it can have one whole cost for each step in their place. With `goal_as_action`, a
    goal that is not a conjunction of literals becomes the precondition of one more action.

    A task that is beyond PDDL 2.2 stays as it was written.
    """

    def __init__(
        self,
        task: Task,
        seconds: float = inf,
        numbers: Numbers = "as-written",
        goal_as_action: bool = False,
    ) -> None:
        self._is_as_written = task._native.needs_compiling()
        if self._is_as_written:
            self.domain, self.problem = task.domain_text, task.problem_text
            return
        self.domain, self.problem = task._native.write_rewritten(numbers, goal_as_action, seconds)
        self._actions = _numbered("a", task._native.action_names())
        self._objects = _numbered("o", task._native.object_names())

    def encode(self, plan: Iterable[str]) -> list[str]:
        """Steps in the standard form, with the generated names."""
        if self._is_as_written:
            return list(plan)
        actions = {name: code for code, name in self._actions.items()}
        objects = {name: code for code, name in self._objects.items()}
        return [_renamed(step, actions, objects) for step in plan]

    def decode(self, steps: Iterable[str]) -> list[str]:
        """Steps such as "(A3 O1 O7)", with the task's own names. Times stay as they are."""
        if self._is_as_written:
            return list(steps)
        goal_step = f"a{len(self._actions)}"
        own_steps = takewhile(lambda step: step.strip("() ").lower() != goal_step, steps)
        return [_renamed(step, self._actions, self._objects) for step in own_steps]


def _numbered(letter: str, names: list[str]) -> dict[str, str]:
    return {f"{letter}{index}": name for index, name in enumerate(names)}


def _renamed(step: str, actions: dict[str, str], objects: dict[str, str]) -> str:
    try:
        lowered = step.encode().lower().decode()  # as bytes, so that only A to Z change
        start, call, duration = timed_parts(lowered) if "(" in step else ("", lowered, "")
        action, *arguments = call.strip("()").split()
        words = [actions[action], *(objects[name] for name in arguments)]
        renamed = f"({' '.join(words)})"
        return f"{start}: {renamed} [{duration or 0}]" if start else renamed
    except (KeyError, ValueError):
        raise ToolError(f"the planner wrote {step!r}, which is no step of this task") from None
