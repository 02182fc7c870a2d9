"""Carrying out a plan: which steps may start, as the world reports starts and ends."""

from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

from sofai import _native
from sofai._native import SEPARATION, timed_line
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._clock import RunningStep, checked_time, moved_on, text_and_start, with_running
from sofai.pddl._derive import derived_from
from sofai.pddl._internal import (
    begun_steps,
    check_plan,
    compiled,
    is_temporal,
    is_under_way,
    remains_of,
    with_begun_steps,
)
from sofai.pddl._verdict import timed_reason
from sofai.planning._result import Result
from sofai.planning._steps import Step, schedule_of, step_of

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike

_SAME_TIME = 1e-6


class Dispatcher:
    """Says which steps of a result's plan may start, as it is told of starts and ends.

    Steps start as soon as all that they wait for has happened, be that earlier or later than
    planned. Any order of starts and ends that it allows is valid. A step is given as a `Step` or as
    text. A time that is left out, or that lies before the latest one, stands for that one. It
    serves one thread.
    """

    def __init__(self, result: Result) -> None:
        if not isinstance(result, Result):
            raise InputError(f"a Dispatcher takes the Result of a solve, not {result!r:.80}")
        if result.task is None or result.schedule is None:
            raise InputError(f"there is no plan to dispatch: the status is {result.status}")
        self._run = _run_of(result.task, result.schedule)

    def ready(self, time: float | None = None) -> list[Step]:
        """The steps that may start at this time. Each has the duration that it should now take.

        Steps that depend on each other keep 0.002 apart, so `next_time` is often that much later.
        Without a time, the steps that wait only for that are ready too.
        """
        return self._run.ready(self._time(time), SEPARATION if time is None else 0.0)

    def started(self, step: Step | str, time: float | None = None) -> None:
        """A step has started. If it cannot have, this raises `InputError` and changes nothing."""
        self._run.start(_find(step, self._run.waiting, "waiting to start"), self._time(time))

    def ended(self, step: Step | str, time: float | None = None) -> None:
        """A running step has ended. One that takes no time ends as it starts, and is not told."""
        self._run.end(_find(step, self._run.running, "running"), self._time(time))

    def expect(self, step: Step | str, end: float, time: float | None = None) -> None:
        """It is known at `time` that a running step will end at `end`.

        Otherwise a step is taken to be on time, and one that is overdue to be about to end.
        """
        now = self._time(time)
        index = _find(step, self._run.running, "running")
        self._run.expect(index, max(checked_time(end), now), now)

    def may_end(self, step: Step | str) -> bool:
        """False while others need this running step to go on, as when it holds a door for them."""
        return self._run.may_end(_find(step, self._run.running, "running"))

    @property
    def next_time(self) -> float | None:
        """When the next step may start if nothing is heard meanwhile, or None if none will."""
        return self._run.next_time()

    @property
    def threat(self) -> str | None:
        """Why the plan can no longer be finished as things stand, or None while it can."""
        return self._run.threat()

    @property
    def late(self) -> list[Step]:
        """The steps that can no longer meet their deadlines, at the times that they could make."""
        return self._run.late()

    @property
    def running(self) -> list[Step]:
        """The steps that have started and not ended, with their real starts."""
        return list(self._run.running.values())

    @property
    def is_done(self) -> bool:
        """Whether every step has ended."""
        return not self._run.waiting and not self._run.running

    @property
    def task(self) -> Task:
        """The task as it now stands, to be changed and solved again."""
        return self._run.task

    @property
    def remaining(self) -> list[str]:
        """The steps that have not started, at their expected times: the `previous` of a replan."""
        return self._run.remaining()

    @property
    def history(self) -> list[str]:
        """The steps that have ended, as a plan with their real times."""
        return self._run.history()

    def _time(self, time: float | None) -> float:
        now = self._run.now
        return now if time is None else max(checked_time(time), now)


def _run_of(task: Task, schedule: list[Step]) -> "_InOrder | _InTime":
    return _InTime(task, schedule) if is_temporal(task) else _InOrder(task, schedule)


def dispatcher_of(task: Task, plan: "PlanLike", seconds: float) -> Dispatcher:
    """For a plan from any source. Steps that have started since it was made are passed over."""
    steps, is_valid, _, _ = check_plan(task, plan, seconds)
    if not is_valid and is_under_way(task):
        remains = remains_of(task, plan, seconds)
        if remains is not None and remains.unreadable is None:
            steps, is_valid = remains.plan, remains.valid
    if not is_valid:
        reason = task.validate(plan, time_limit=seconds).reason
        raise InputError(f"an invalid plan cannot be dispatched. {reason}")
    dispatcher = Dispatcher.__new__(Dispatcher)
    dispatcher._run = _run_of(task, schedule_of(task, steps.steps()))  # noqa: SLF001
    return dispatcher


def _find(step: Any, among: dict[int, Step], state: str) -> int:
    """The index of the step. Of equal ones it is the first, unless it is a `Step` of these."""
    text, _ = text_and_start(step)
    if isinstance(step, Step) and step.index in among and among[step.index].text == text:
        return step.index
    for index, candidate in among.items():
        if candidate.text == text:
            return index
    raise InputError(f"the step {text:.200} is not {state}")


class _InOrder:
    """A plan without times. A step takes effect when it ends."""

    now = 0.0

    def __init__(self, task: Task, schedule: list[Step]) -> None:
        self.waiting = {step.index: step for step in schedule}
        self.running: dict[int, Step] = {}
        self._first_task = task
        self._state = task.initial_state
        self._ended: dict[int, Step] = {}
        for text in begun_steps(task):
            self._take_over(text)

    @property
    def task(self) -> Task:
        task = self._first_task.replace(state=self._state)
        return with_begun_steps(task, [step.text for step in self.running.values()])

    def ready(self, time: float, leeway: float) -> list[Step]:
        return [step for step in self.waiting.values() if not self._awaited_by(step)]

    def start(self, index: int, time: float) -> None:
        step = self.waiting[index]
        if awaited := self._awaited_by(step):
            other = self.waiting.get(awaited[0]) or self.running[awaited[0]]
            raise InputError(f"the step {step.text} must wait for {other.text}")
        self.running[index] = self.waiting.pop(index)

    def end(self, index: int, time: float) -> None:
        self._state = self._first_task.apply(self._state, self.running[index].text)
        self._ended[index] = self.running.pop(index)

    def expect(self, index: int, end: float, time: float) -> None:
        """Nothing depends on when a step ends."""

    def may_end(self, index: int) -> bool:
        return True

    def next_time(self) -> float | None:
        return 0.0 if self.ready(0.0, 0.0) else None

    def threat(self) -> str | None:
        return None

    def late(self) -> list[Step]:
        return []

    def remaining(self) -> list[str]:
        """With the running steps, since the task has not seen them."""
        return [step.text for step in (*self.running.values(), *self.waiting.values())]

    def history(self) -> list[str]:
        return [step.text for step in self._ended.values()]

    def _take_over(self, text: str) -> None:
        for step in self.ready(0.0, 0.0):
            if step.text == text:
                self.start(step.index, 0.0)
                return
        raise InputError(
            f"the plan does not begin with the running step {text}: "
            "replan when that has ended, or name it in replace(failed=)"
        )

    def _awaited_by(self, step: Step) -> list[int]:
        return [other for other in step.waits_for if other not in self._ended]


class _Forecast(NamedTuple):
    steps: dict[int, Step]  # those that are waiting, each as early as it can be
    free: list[Step]
    late: list[Step]
    held: list[int]
    threat: str | None


class _InTime:
    """A timed plan. The task moves on with each report, and the steps that wait are timed anew."""

    def __init__(self, task: Task, schedule: list[Step]) -> None:
        self.task = task
        # The times of `waiting` and `_planned_ends` are those of the latest forecast that held.
        # They may be out of date, but their order is right.
        self.waiting = {step.index: step for step in schedule}
        self.running = {
            index: step_of(index, text, start, round(end - start, 9))
            for index, (text, start, end) in enumerate(task.running, len(schedule))
        }
        self._planned_ends = {index: step.end for index, step in self.running.items()}
        self._offered: dict[int, Step] = {}
        self._ended: list[Step] = []
        self._breach: str | None = None  # what has gone wrong already
        self._latest: _Forecast | None = None

    @property
    def now(self) -> float:
        return self.task.time

    def ready(self, time: float, leeway: float) -> list[Step]:
        if time > self.now:
            self._move_on(time)
        steps = [step for step in self._forecast().free if step.start <= time + leeway + _SAME_TIME]
        self._offered = {step.index: step for step in steps}
        return steps

    def start(self, index: int, time: float) -> None:
        step = self._offered.get(index) or self._forecast().steps[index]
        if time < step.start <= time + SEPARATION + _SAME_TIME:
            time = step.start
        try:
            step, running, later = self._with_start(step, time)
        except InputError as error:
            try:  # it may only have been too close to the happening before it
                step, running, later = self._with_start(step, round(time + SEPARATION, 9))
            except InputError:
                raise error from None
        self._planned_ends[index] = self.waiting.pop(index).end
        self._offered.pop(index, None)
        if len(later.running()) > len(running):
            running[index] = step
        else:
            self._ended.append(step)
        self._adopt(later, running)

    def end(self, index: int, time: float) -> None:
        try:
            self._move_on(time, ending=index, tolerates=False)
        except InputError:
            try:
                self._move_on(round(time + SEPARATION, 9), ending=index, tolerates=False)
            except InputError:
                self._move_on(time, ending=index)

    def expect(self, index: int, end: float, time: float) -> None:
        running = self.running | {index: _ending_at(self.running[index], end)}
        self._adopt(self._task_with(running), running)
        if time > self.now:
            self._move_on(time)

    def may_end(self, index: int) -> bool:
        return index not in self._forecast().held

    def next_time(self) -> float | None:
        return min((step.start for step in self._forecast().free), default=None)

    def threat(self) -> str | None:
        return self._breach or self._forecast().threat

    def late(self) -> list[Step]:
        return list(self._forecast().late)

    def remaining(self) -> list[str]:
        return _lines(sorted(self._forecast().steps.values(), key=lambda step: step.start))

    def history(self) -> list[str]:
        return _lines(sorted(self._ended, key=lambda step: step.start))

    def _forecast(self) -> _Forecast:
        if self._latest is not None:
            return self._latest
        waiting = sorted(self.waiting.values(), key=lambda step: step.start)
        ends = [self._planned_ends[index] for index in self.running]
        timings, free, late, held, fault = compiled(self.task).forecast(
            "\n".join(_lines(waiting)), ends, inf
        )
        steps = [_moved(step, *timing) for step, timing in zip(waiting, timings, strict=True)]
        running = list(self.running)
        self._latest = _Forecast(
            {step.index: step for step in steps},
            [steps[place] for place in free if fault is None or self._can_start(steps[place])],
            [steps[place] for place in late],
            [running[place] for place in held],
            None if fault is None else timed_reason(fault),
        )
        if fault is None:
            self.waiting = dict(self._latest.steps)
            self._planned_ends = {index: step.end for index, step in self.running.items()}
        return self._latest

    def _can_start(self, step: Step) -> bool:
        try:
            self._with_start(step, step.start)
        except InputError:
            return False
        return True

    def _with_start(self, step: Step, time: float) -> tuple[Step, dict[int, Step], _native.Task]:
        """The step as it starts, the others that are running, and the task then."""
        step = _moved(step, time, step.duration)
        running = self._still_running_at(time)
        later = moved_on(self._task_with(running), _lines([step])[0], time, is_new=True)
        return step, running, later

    def _move_on(self, time: float, ending: int | None = None, *, tolerates: bool = True) -> None:
        """What breaks a condition has happened all the same, if it `tolerates` that."""
        running = self._still_running_at(time)
        if ending is not None:
            running[ending] = _ending_at(running[ending], time)
        now = self._task_with(running)
        try:
            later = moved_on(now, "", time)
        except InputError as error:
            regardless = now.after("", time, False, False, inf) if tolerates else None
            if not isinstance(regardless, _native.Task):
                raise
            later, self._breach = regardless, self._breach or str(error)
        if ending is not None:
            self._ended.append(running.pop(ending))
        self._adopt(later, running)

    def _still_running_at(self, time: float) -> dict[int, Step]:
        """Those that are overdue are taken to end in a moment, in their planned order."""
        overdue = [index for index, step in self.running.items() if step.end <= time + _SAME_TIME]
        overdue.sort(key=self._planned_ends.__getitem__)
        return self.running | {
            index: _ending_at(self.running[index], time + SEPARATION * place)
            for place, index in enumerate(overdue, 2)
        }

    def _task_with(self, running: dict[int, Step]) -> _native.Task:
        if running == self.running:
            return compiled(self.task)
        steps = [RunningStep(step.text, step.start, step.end) for step in running.values()]
        return with_running(compiled(self.task), steps)

    def _adopt(self, task: _native.Task, running: dict[int, Step]) -> None:
        self.task = derived_from(self.task, task)
        self.running = running
        self._latest = None


def _lines(steps: list[Step]) -> list[str]:
    return [timed_line(step.text, step.start, step.duration) for step in steps]


def _moved(step: Step, start: float, duration: float) -> Step:
    """It loses as much slack as it starts later."""
    if start == step.start and duration == step.duration:
        return step
    slack = round(step.slack + step.start - start, 9)
    return replace(step, start=start, duration=duration, slack=slack)


def _ending_at(step: Step, end: float) -> Step:
    return replace(step, duration=round(end - step.start, 9))
