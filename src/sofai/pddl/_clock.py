"""A task's clock: moving it on, and changing the steps that are running."""

from collections.abc import Iterable, Mapping
from math import inf, isfinite
from numbers import Real
from typing import Any, NamedTuple

from sofai import _native
from sofai.errors import InputError
from sofai.pddl._replace import dictionary, items
from sofai.pddl._text import plan_text, timed_parts
from sofai.pddl._verdict import timed_reason


class RunningStep(NamedTuple):
    """A step that has started, such as "(drive r0 w1 w2)", and when it is expected to end."""

    step: str
    start: float
    end: float


def checked_time(time: object) -> float:
    if isinstance(time, bool) or not isinstance(time, Real) or not isfinite(time) or time < 0:
        raise InputError(f"a time is a number from 0, not {time!r:.80}")
    return float(time)


def moved_on(
    task: _native.Task, plan: str, time: object, seconds: float = inf, *, is_new: bool = False
) -> _native.Task:
    """The temporal task at a later time. With `is_new`, it has seen none of the steps start."""
    until = checked_time(time)
    if until < task.time():
        raise InputError(f"the clock reads {task.time():.15g}, and cannot go back to {until:.15g}")
    later = task.after(plan, until, not is_new, True, seconds)
    if isinstance(later, dict):
        raise InputError(timed_reason(later))
    return later


def with_running(task: _native.Task, running: Iterable[RunningStep]) -> _native.Task:
    return task.derive(None, (), (), {}, None, {}, (), None, inf, running=running)


def with_news(task: _native.Task, ends: Any, failed: Any) -> _native.Task:
    """The task in which some running steps end at other times, and the `failed` ones never do."""
    running = _without([RunningStep(*step) for step in task.running()], failed)
    new_ends: Mapping[Any, Any] = {}
    if ends is not None:
        new_ends = dictionary(ends, "ends", '{"(drive r0 w1 w2)": 30}')
    for step, end in new_ends.items():
        place = find_running(running, step)
        running[place] = running[place]._replace(end=checked_time(end))
    return with_running(task, running)


def without_failed(begun: Iterable[str], failed: Any) -> tuple[str, ...]:
    """The same for the steps that have begun in a task without a clock."""
    running = _without([RunningStep(step, 0, 0) for step in begun], failed)
    return tuple(each.step for each in running)


def _without(running: list[RunningStep], failed: Any) -> list[RunningStep]:
    for step in items(failed, "steps") if not isinstance(failed, RunningStep) else [failed]:
        del running[find_running(running, step)]
    return running


def find_running(running: list[RunningStep], step: Any) -> int:
    """The place of a step among these. Of equal ones, it is that with the nearest start."""
    text, start = text_and_start(step)
    places = [place for place, each in enumerate(running) if each.step == text]
    if not places:
        from difflib import get_close_matches

        near = get_close_matches(text[:200], [each.step for each in running], n=1)
        hint = f"; did you mean {near[0]}?" if near else ""
        raise InputError(f"the step {text:.200} is not running{hint}")
    return min(places, key=lambda place: abs(running[place].start - start))


def text_and_start(step: Any) -> tuple[str, float]:
    """A step in the standard form, and its start or 0.

    It is text, a line of a plan, a tuple of names, a `RunningStep`, or a step of a schedule.
    """
    if isinstance(step, RunningStep):
        return step.step, step.start
    if hasattr(step, "waits_for"):
        return step.text, step.start
    line = plan_text([step])
    label, call, _ = timed_parts(line if "(" in line else f"({line})")
    try:
        start = float(label)
    except ValueError:
        start = 0.0
    return f"({' '.join(call.strip('()').lower().split())})", start
