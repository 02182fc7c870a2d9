"""The steps of a plan as data, with the order that they need."""

from dataclasses import dataclass
from math import inf
from typing import Any

from sofai.pddl import Task
from sofai.pddl._internal import compiled
from sofai.pddl._text import plan_text, timed_parts


@dataclass(frozen=True, slots=True)
class Step:
    """One step of `Result.schedule`. Steps name each other by their `index` there.

    It may start once the steps in `waits_for` have ended, those in `waits_for_start_of` have
    started, and the task's running steps in `waits_for_running` have ended. It must go on until
    those in `outlasts` have started or ended. `slack` is how much later it can start without
    delaying the end of the plan or missing a timed literal. In a task that is not temporal, each
    step lasts 1.
    """

    index: int
    action: str
    arguments: tuple[str, ...]
    start: float
    duration: float
    slack: float = 0.0
    waits_for: tuple[int, ...] = ()
    waits_for_start_of: tuple[int, ...] = ()
    waits_for_running: tuple[str, ...] = ()
    outlasts: tuple[int, ...] = ()

    @property
    def end(self) -> float:
        """Its start plus its duration."""
        return round(self.start + self.duration, 9)

    @property
    def text(self) -> str:
        """Such as "(drive r0 w1 w2)"."""
        return f"({' '.join((self.action, *self.arguments))})"

    def to_json(self) -> dict[str, Any]:
        """Its fields, with its `text`."""
        return {"text": self.text} | {name: getattr(self, name) for name in self.__match_args__}


def step_of(index: int, text: str, start: float, duration: float, *rest: Any) -> Step:
    action, *arguments = text[1:-1].split()
    return Step(index, action, tuple(arguments), start, duration, *rest)


def schedule_of(task: Task, plan: list[str]) -> list[Step]:
    """The plan must be in the standard form, and all its steps must apply."""
    running, count = task.running, len(plan)
    steps = []
    entries = compiled(task).schedule(plan_text(plan), inf)
    for index, (start, duration, slack, ends, starts, outlasts) in enumerate(entries):
        order = (
            tuple(other for other in ends if other < count),
            tuple(starts),
            tuple(running[other - count].step for other in ends if other >= count),
            tuple(other for other in outlasts if other < count),
        )
        steps.append(step_of(index, timed_parts(plan[index])[1], start, duration, slack, *order))
    return steps
