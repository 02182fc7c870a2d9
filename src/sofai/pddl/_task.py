"""A domain and a problem, parsed once."""

from __future__ import annotations

import os
from math import inf

from sofai import _native
from sofai.errors import InputError
from sofai.pddl._text import encodable, plan_text, read_text, without_colours
from sofai.pddl._verdict import Verdict, fault, timed_reason

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from sofai.pddl._clock import RunningStep
    from sofai.pddl._text import Fact, FilePath, Goal, PlanLike, TimedLiteral

_FAMILY_BYTES = 8


def load(domain_path: FilePath, problem_path: FilePath, *, time_limit: float = inf) -> Task:
    """Read a task from files. A fault in them raises `ParseError`, with its place."""
    for path in (domain_path, problem_path):
        if isinstance(path, str) and "(define " in path:
            raise InputError("load takes the paths of files; loads takes PDDL text")
    files = (encodable(os.fsdecode(domain_path)), encodable(os.fsdecode(problem_path)))
    return Task(read_text(domain_path), read_text(problem_path), files, time_limit)


def loads(domain: str, problem: str, *, time_limit: float = inf) -> Task:
    """Read a task from text."""
    if not (isinstance(domain, str) and isinstance(problem, str)):
        raise InputError("loads takes the domain and the problem as str; load takes their paths")
    return Task(encodable(domain), encodable(problem), ("<domain>", "<problem>"), time_limit)


class Task(_native.Judge):
    """A domain and a problem, as `load` and `loads` return them.

    A task never changes, so threads can share it, and it can be pickled. A method that takes a
    `time_limit` raises `OutOfTime` after that many seconds, and Ctrl-C interrupts it.
    """

    __slots__ = (
        "__weakref__",
        "_begun",
        "_domain_text",
        "_family",
        "_files",
        "_native",
        "_problem_text",
    )

    def __init__(
        self, domain: str, problem: str, files: tuple[str, str], time_limit: float = inf, /
    ) -> None:
        self._set_up(_native.Task(domain, problem, *files, time_limit), domain, problem, files)
        # Derived and unpickled tasks inherit this mark, and take each other's states.
        self._family = os.urandom(_FAMILY_BYTES)

    def _set_up(
        self, native: _native.Task, domain: str, problem: str | None, files: tuple[str, str]
    ) -> None:
        native.attach(self, Verdict, plan_text)  # the compiled `validate` needs these
        self._native = native
        self._domain_text = domain
        self._problem_text = problem
        self._files = files
        # Without a clock, the steps that a dispatcher has seen start. They have had no effect yet.
        self._begun: tuple[str, ...] = ()

    def _derived(self, native: _native.Task) -> Task:
        """Wrap a compiled task that was derived from this one."""
        task = Task.__new__(Task)
        task._set_up(native, self._domain_text, None, (self._files[0], "<problem>"))
        task._family = self._family
        return task

    @property
    def _texts(self) -> tuple[str, str]:
        if self._problem_text is None:
            self._problem_text = self._native.write_problem(inf)
        return self._domain_text, self._problem_text

    @property
    def domain_name(self) -> str:
        """The name in the domain's `define`, in lower case."""
        return self._native.domain_name()

    @property
    def problem_name(self) -> str:
        """The name in the problem's `define`, in lower case."""
        return self._native.problem_name()

    @property
    def domain_text(self) -> str:
        """The domain's PDDL, as it was read."""
        return self._domain_text

    @property
    def problem_text(self) -> str:
        """The problem's PDDL: as it was read, or written out for a task that was made from data."""
        return self._texts[1]

    @property
    def objects(self) -> dict[str, list[str]]:
        """The problem's objects by their declared type, without the domain's constants."""
        by_type: dict[str, list[str]] = {}
        for name, kind in self._native.object_types().items():
            by_type.setdefault(kind, []).append(name)
        return by_type

    @property
    def goals(self) -> list[str]:
        """The distinct conjuncts of the goal, such as "(at r0 w2)", and then its preferences."""
        return self._native.goal_texts()

    @property
    def constraints(self) -> list[str]:
        """The conjuncts of the problem's `:constraints`, such as "(always (safe))"."""
        return self._native.constraint_texts()

    @property
    def time(self) -> float:
        """What the clock reads in the initial state. No step of a plan can start earlier."""
        return self._native.time()

    @property
    def running(self) -> list[RunningStep]:
        """The steps that have started and not yet ended."""
        from sofai.pddl._clock import RunningStep

        return [RunningStep(*step) for step in self._native.running()]

    @property
    def timed(self) -> list[TimedLiteral]:
        """The timed literals that are still to come, such as (20.0, ("not", "(open)"))."""
        return self._native.timed()

    def after(self, plan: PlanLike, time: float, *, time_limit: float = inf) -> Task:
        """The task as it stands at `time`, when all that is due by then has happened.

        The plan's durations are taken as they are, so it can be a record of what really happened.
        Steps that this task has seen start are passed over, and one that does not apply raises
        `InputError`. A task that is not temporal has no clock, and `time` counts its steps.
        """
        from sofai.pddl._clock import checked_time, moved_on

        if self._native.is_temporal():
            return self._derived(moved_on(self._native, plan_text(plan), time, time_limit))
        count = int(checked_time(time))
        steps, _, _, failed_step = self._native.check_text(plan_text(plan), time_limit)
        if failed_step is not None and failed_step <= count:
            raise InputError(str(self.validate(plan, time_limit=time_limit).reason))
        taken = steps.prefix(min(count, len(steps)))
        return self.replace(state=State(self, self._native.state_after(taken, time_limit)))

    def replace(
        self,
        state: State | None = None,
        add: Iterable[Fact] = (),
        remove: Iterable[Fact] = (),
        values: Mapping[Any, float | str | None] | None = None,
        goals: Iterable[Goal] | None = None,
        objects: Mapping[str, Iterable[str]] | None = None,
        *,
        constraints: Iterable[str] | None = None,
        metric: str | None = None,
        timed: Iterable[TimedLiteral] | None = None,
        time: float | None = None,
        running: Iterable[tuple[Fact, float, float]] | None = None,
        ends: Mapping[Any, float] | None = None,
        failed: Iterable[Any] = (),
    ) -> Task:
        """A new task, like this one but for what is given. `Domain.task` describes the forms.

        It starts from `state`, less the facts `remove`, with the facts `add` and with `values`.
        `goals` replaces all goals, and `constraints` all those of the problem. Each type in
        `objects` gets exactly the objects listed, and an object that goes takes its facts and
        values with it.

        `timed` replaces all timed literals, and `running` all running steps. `ends` gives running
        steps new ends, and those in `failed` stop without their effects at the end. `time` then
        moves the clock on, before the facts and values are changed.
        """
        from sofai.pddl._replace import replaced

        native, start = self._native, None
        begun = self._begun if state is None else ()
        if begun and failed:
            from sofai.pddl._clock import without_failed

            begun, failed = without_failed(begun, failed), ()
        if state is not None and self._has_clock(state):
            native = self._with_clock_of(state)
        elif state is not None:
            start = self._own(state)
        clock: dict[str, Any] = {"timed": timed, "running": running}
        if ends is not None or failed or time is not None:
            from sofai.pddl._clock import moved_on, with_news

            if ends is not None or failed:
                native = with_news(native, ends, failed)
            if time is not None and not native.is_temporal():
                clock["time"] = time
            elif time is not None:
                if timed is not None:  # some may be due on the way
                    native = replaced(
                        native, None, (), (), None, goals, objects, None, constraints, timed=timed
                    )
                    goals = objects = constraints = clock["timed"] = None
                native = moved_on(native, "", time)
        changes = (add, remove, values, goals, objects, metric, constraints)
        task = self._derived(replaced(native, start, *changes, **clock))
        task._begun = begun
        return task

    @property
    def warnings(self) -> list[str]:
        """Oddities that did not stop the files from being read, each with its place.

        A task from data or from `replace` has only the slips of logic in its domain.
        """
        return self._native.warnings()

    @property
    def features(self) -> frozenset[str]:
        """What the task uses beyond typed STRIPS, such as "conditional-effects"."""
        return frozenset(self._native.features())

    def validate_many(
        self,
        plans: Iterable[PlanLike],
        *,
        threads: int = 1,
        time_limit: float = inf,
        tolerance: float = _native.DEFAULT_TOLERANCE,
    ) -> list[Verdict]:
        """Judge plans without the GIL, on `threads` threads. `time_limit` covers them all."""
        if isinstance(plans, str):
            raise InputError("validate_many takes a list of plans; validate takes one")
        if not isinstance(threads, int) or threads < 1:
            raise InputError(f"threads must be a whole number from 1, not {threads!r}")
        plans = tuple(plans)
        threads = min(threads, len(plans))
        return self._native.judge_many(
            Verdict, plan_text, self, plans, threads, time_limit, tolerance
        )

    def extract_plan(self, reply: str) -> list[str]:
        """The steps of the final plan in a language model's reply or a planner's log, or [].

        Wrong steps are kept, and validity plays no part in choosing among drafts. In a temporal
        task the steps keep their times.
        """
        if not isinstance(reply, str):
            raise InputError(f"a reply is text, not {reply!r:.80}")
        steps = _native.extract_plan(self._native, encodable(without_colours(reply)))
        return steps.split("\n") if steps else []

    @property
    def initial_state(self) -> State:
        """The state that the problem's `:init` describes."""
        return State(self, self._native.initial_state())

    def applicable_actions(self, state: State, *, time_limit: float = inf) -> list[str]:
        """The steps that can be applied in `state`, such as "(stack a b)", in a fixed order.

        In a temporal task they are those that `apply` takes without times, now or after a wait.
        """
        if not self._has_clock(state):
            return self._native.applicable(self._own(state), time_limit)
        now = self._at(state)
        steps = now.one_step_form(time_limit).applicable(now.initial_state(), time_limit)
        if not now.running() and not now.timed():
            return steps
        hopeful = now.planning_form(time_limit)
        steps += hopeful.applicable(hopeful.initial_state(), time_limit)
        tried = ((step, now.after_step(step, time_limit)) for step in dict.fromkeys(steps))
        return [step for step, outcome in tried if not isinstance(outcome, dict)]

    def apply(self, state: State, step: str | Iterable[str], *, time_limit: float = inf) -> State:
        """The state after one step. A step that cannot be applied raises `InputError`.

        In a temporal task, a line of a plan starts its step: the clock moves on to that start, and
        the step is then running. A step without times is taken whole, as soon as it can be.
        """
        if self._has_clock(state):
            later = self._at(state).after_step(plan_text([step]), time_limit)
            if isinstance(later, dict):
                raise InputError(timed_reason(later))
            return State(self._derived(later), later.initial_state(), self)
        result = self._native.apply(self._own(state), plan_text([step]), time_limit)
        if isinstance(result, dict):
            raise InputError(f"The step, {fault(result)}")
        return State(self, result)

    def is_goal(self, state: State, *, time_limit: float = inf) -> bool:
        """Whether a plan can end in `state`, once running steps and timed literals are over."""
        if self._has_clock(state):
            return self._at(state).check_text("", time_limit)[1]
        return self._native.is_goal(self._own(state), time_limit)

    def _has_clock(self, state: State) -> bool:
        if isinstance(state, State) and state._task is not self and state._is_timed:
            return True
        return self._native.is_temporal()

    def _at(self, state: State) -> _native.Task:
        """This task, in a state that has a clock."""
        if isinstance(state, State) and (state._task is self or state._stepped_in is self):
            return state._task._native
        return self._with_clock_of(state)

    def _with_clock_of(self, state: State) -> _native.Task:
        start = self._own(state)
        return self._native.derive(
            start, (), (), {}, None, {}, (), None, inf, clock_of=state._task._native
        )

    def _own(self, state: State) -> _native.State:
        """The state in this task's numbers."""
        if not isinstance(state, State) or state._task._family != self._family:
            raise InputError("the state does not come from this task, or from one related to it")
        if state._task is self:
            return state._native
        return self._native.adopt_state(state._task._native, state._native)

    def __reduce__(self) -> tuple[Any, ...]:
        slots = {"_family": self._family, "_begun": self._begun}
        return Task, (*self._texts, self._files), (None, slots)

    def __deepcopy__(self, memo: object) -> Task:
        return self

    def __repr__(self) -> str:
        return f"<Task {self.problem_name} of {self.domain_name}>"

    def _repr_html_(self) -> str:
        from sofai.pddl._display import task_html

        return task_html(self)


class State:
    """An immutable, hashable state, which can be pickled.

    It leaves out derived atoms, and counters such as (total-cost) that only the metric reads, so
    two routes to one situation give equal states. It can be used with any task that is related to
    its own through `replace` or a `Domain`. What no action changes is then that task's.

    A state of a temporal task also has a time, and the steps that are running then.
    """

    __slots__ = ("_native", "_stepped_in", "_task")

    def __init__(
        self, task: Task, native: _native.State, stepped_in: Task | None = None, /
    ) -> None:
        """A temporal `task` begins in this state. `stepped_in` is the one whose `apply` made it."""
        self._task = task
        self._native = native
        self._stepped_in = stepped_in

    @property
    def time(self) -> float:
        """What the clock reads, or 0 in a task that is not temporal."""
        return self._task.time

    @property
    def running(self) -> list[RunningStep]:
        """The steps that have started and not yet ended."""
        return self._task.running

    @property
    def _is_timed(self) -> bool:
        return self._task._native.is_temporal()

    def _clock(self) -> object:
        """The time matters only while something is due."""
        native = self._task._native
        is_anything_due = native.running() or native.timed()
        return self._is_timed, is_anything_due and (native.time(), sorted(native.running()))

    @property
    def facts(self) -> frozenset[str]:
        """The true atoms, such as "(on a b)"."""
        return frozenset(self._task._native.facts(self._native))

    @property
    def values(self) -> dict[str, float | str]:
        """The functions that have a value, such as {"(fuel t1)": 3.0, "(loc t1)": "depot"}."""
        return self._task._native.values(self._native)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or self._task._family != other._task._family:
            return False
        if self._task is other._task:
            return self._native == other._native
        if self._clock() != other._clock():
            return False
        return self.facts == other.facts and self.values == other.values

    def __hash__(self) -> int:
        if self._is_timed:  # related tasks may differ in what their timed literals make fluent
            return hash(self.facts)
        return self._task._native.state_hash(self._native)

    def __reduce__(self) -> tuple[Any, ...]:
        return _state_from_names, (self._task, *self._task._native.state_names(self._native))

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __repr__(self) -> str:
        return f"<State {' '.join(sorted(self.facts)):.400}>"


def _state_from_names(
    task: Task, facts: list[list[str]], values: list[tuple[list[str], float]]
) -> State:
    """Stored pickles name this function."""
    return State(task, task._native.named_state(facts, values))
