"""Carrying out a plan on a problem of unified-planning, in exact fractions.

The validators of unified-planning would not do. The one for timed plans is quadratic, and misses
an `over all` condition if nothing happens during its step. Neither tells what each step reads and
changes, which the rules of time and the rescheduling need.
"""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from typing import Any

from unified_planning.model import DurativeAction, Effect, FNode, Problem
from unified_planning.plans import ActionInstance, Plan, PlanKind, SequentialPlan, TimeTriggeredPlan

from sofai.planning._up.constraints import Trajectory, has_timed_goals
from sofai.planning._up.state import Atom, Binding, ExactState, shown

_ROUNDING_ERROR = Fraction(1, 10**6)


class InvalidPlan(Exception):
    """Why a plan is invalid. `step` is at fault, or is None if the goal is not reached."""

    def __init__(self, reason: str, step: ActionInstance | None = None) -> None:
        super().__init__(reason)
        self.step = step


@dataclass(eq=False)
class Happening:
    """The start or the end of a step, or the timed effects of one time, which have no `step`."""

    time: Fraction
    step: "Step | None"
    conditions: list[FNode] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    reads: set[Atom] = field(default_factory=set)
    assignments: dict[Atom, Any] = field(default_factory=dict)
    increases: dict[Atom, Any] = field(default_factory=dict)  # a decrease is a negative one

    @property
    def changes(self) -> set[Atom]:
        return {*self.assignments, *self.increases}

    @property
    def is_start(self) -> bool:
        return self.step is not None and self is self.step.start

    def __str__(self) -> str:
        return "a timed effect" if self.step is None else str(self.step.instance)

    def fault(self, reason: str) -> InvalidPlan:
        return InvalidPlan(f"{self} {reason}", self.step and self.step.instance)


class Step:
    """A step of the plan. If it takes no time, its `start` is also its `end`."""

    def __init__(self, time: Fraction, instance: ActionInstance, duration: Fraction | None) -> None:
        self.instance = instance
        self.duration = duration
        self.start = self.end = Happening(time, self)
        names = [argument.object().name for argument in instance.actual_parameters]
        self.key = (instance.action.name, *names)
        self.binding = dict(zip(instance.action.parameters, names, strict=True))
        self.shortest = self.longest = Fraction(0)  # it could have any duration between these
        self.invariants: list[FNode] = []
        self.invariant_reads: set[Atom] = set()


class Timetable:
    """The times of a plan that is not carried out here, since its problem has continuous change."""

    is_timed = True

    def __init__(self, problem: Problem, plan: TimeTriggeredPlan) -> None:
        self.problem = problem
        self.steps = [Step(*timed_action) for timed_action in plan.timed_actions]
        happenings = [Happening(Fraction(timing.delay), None) for timing in problem.timed_effects]
        for step in self.steps:
            happenings.append(step.start)
            if step.duration:
                step.end = Happening(step.start.time + step.duration, step)
                happenings.append(step.end)
        self.happenings = sorted(happenings, key=lambda each: each.time)


class Execution:
    """A plan, carried out to its goal. A plan that fails raises `InvalidPlan`.

    The steps of a sequential plan get their numbers as times. With `is_rounded`, a duration that
    misses a bound is set to that bound, and a start waits for what comes a rounding error later.
    """

    def __init__(self, problem: Problem, plan: Plan, *, is_rounded: bool = False) -> None:
        self.problem = problem
        self.is_timed = plan.kind is PlanKind.TIME_TRIGGERED_PLAN
        self.happenings: list[Happening] = []  # in the order of their times
        self._is_rounded = is_rounded
        self._state = ExactState(problem)
        self._trajectory = Trajectory(problem, self._state)
        self._agenda: list[tuple[Fraction, int, Happening]] = []
        self._arrivals = count()
        self._running: list[Step] = []
        self._total_cost: Any = 0
        if self.is_timed:
            self.steps = [Step(*timed_action) for timed_action in plan.timed_actions]
        elif problem.timed_effects or has_timed_goals(problem):
            raise InvalidPlan("a problem with timed effects or goals needs a time-triggered plan")
        else:
            numbered = enumerate(plan.actions, 1)
            self.steps = [Step(Fraction(number), step, None) for number, step in numbered]
        self._run()

    def plan(self) -> Plan:
        """The plan as it was carried out."""
        environment = self.problem.environment
        if not self.is_timed:
            return SequentialPlan([step.instance for step in self.steps], environment)
        timed_actions = [(step.start.time, step.instance, step.duration) for step in self.steps]
        return TimeTriggeredPlan(timed_actions, environment)

    def metric_value(self, metric: Any) -> Any:
        """The exact value of the problem's metric, or None if it is undefined."""
        if metric.is_minimize_action_costs():
            return self._total_cost
        if metric.is_minimize_sequential_plan_length():
            return len(self.steps)
        if metric.is_minimize_makespan():
            return self.happenings[-1].time if self.happenings else 0
        if metric.is_oversubscription():
            gains = metric.goals.items()
            return sum(gain for goal, gain in gains if self._state.value(goal, {}, set()))
        if metric.is_temporal_oversubscription():
            gains = metric.goals.items()
            return sum(gain for goal, gain in gains if self._trajectory.holds_during(*goal))
        return self._state.value(metric.expression, {}, set())

    def _run(self) -> None:
        for timing, effects in self.problem.timed_effects.items():
            self._schedule(Happening(Fraction(timing.delay), None, effects=effects))
        for step in self.steps:
            self._schedule(step.start)
        while self._agenda:
            if self._is_rounded:
                self._align_next_starts()
            self._advance_to(self._agenda[0][0])
        for goal in self.problem.goals:
            if not self._state.value(goal, {}, set()):
                raise InvalidPlan(f"the goal {goal} is not reached")
        if violation := self._trajectory.violation():
            raise InvalidPlan(violation)

    def _schedule(self, happening: Happening) -> None:
        heapq.heappush(self._agenda, (happening.time, next(self._arrivals), happening))

    def _align_next_starts(self) -> None:
        """A step may start at the very end of another, whose exact time no decimal gives."""
        horizon = self._agenda[0][0] + _ROUNDING_ERROR
        close = []
        while self._agenda and self._agenda[0][0] <= horizon:
            close.append(heapq.heappop(self._agenda)[-1])
        for happening in close:
            if happening.is_start:
                happening.time = close[-1].time
            self._schedule(happening)

    def _advance_to(self, now: Fraction) -> None:
        """All happenings of one time read the state before any of them changes it."""
        simultaneous = []
        while self._agenda and self._agenda[0][0] == now:
            happening = heapq.heappop(self._agenda)[-1]
            if happening.step is not None and happening.is_start:
                self._begin(happening.step)
            self._read(happening)
            simultaneous.append(happening)
        changed: set[Atom] = set()
        for happening in simultaneous:
            self._state.values.update(happening.assignments)
            for atom, amount in happening.increases.items():
                self._state.values[atom] = self._state[atom] + amount
            changed |= happening.changes
        self.happenings += simultaneous
        self._trajectory.observe(now)
        self._running = [step for step in self._running if step.end.time > now]
        for step in self._running:
            if step.start.time == now or not changed.isdisjoint(step.invariant_reads):
                self._require(step.invariants, step.start, now, step.invariant_reads)

    def _begin(self, step: Step) -> None:
        """Give the step's happenings their conditions and effects."""
        action = step.instance.action
        require_known(self.problem, step.instance)
        if step.start.time < 0:
            raise step.start.fault("starts before time 0")
        self._add_cost(step)
        if not isinstance(action, DurativeAction):
            if step.duration:
                raise step.start.fault("takes no time, but has a duration")
            step.start.conditions, step.start.effects = action.preconditions, action.effects
            return
        if duration := self._settle_duration(step):
            step.end = Happening(step.start.time + duration, step)
            self._schedule(step.end)
            self._running.append(step)
        for interval, conditions in action.conditions.items():
            if interval.lower.is_from_start() and not interval.is_left_open():
                step.start.conditions += conditions
            if interval.upper.is_from_end() and not interval.is_right_open():
                step.end.conditions += conditions
            if interval.lower != interval.upper:
                step.invariants += conditions
        for timing, effects in action.effects.items():
            (step.start if timing.is_from_start() else step.end).effects += effects

    def _settle_duration(self, step: Step) -> Fraction:
        if step.duration is None:
            raise step.start.fault("has no duration")
        interval = step.instance.action.duration
        lower = self._number(interval.lower, step.binding, step.start)
        upper = self._number(interval.upper, step.binding, step.start)
        if self._is_rounded:
            step.duration = min(max(step.duration, lower), upper)
        duration = step.duration
        is_too_short = duration <= lower if interval.is_left_open() else duration < lower
        is_too_long = duration >= upper if interval.is_right_open() else duration > upper
        if is_too_short or is_too_long or duration < 0:
            raise step.start.fault(f"lasts {duration}, but its duration is {interval}")
        step.shortest = duration if interval.is_left_open() else lower
        step.longest = (duration + upper) / 2 if interval.is_right_open() else upper
        return duration

    def _add_cost(self, step: Step) -> None:
        for metric in self.problem.quality_metrics:
            if metric.is_minimize_action_costs():
                cost = metric.get_action_cost(step.instance.action)
                if cost is None:
                    raise step.start.fault("has no cost, and the metric has no default")
                self._total_cost += self._number(cost, step.binding, step.start)

    def _read(self, happening: Happening) -> None:
        """Check the happening's conditions, and work out what it changes."""
        outer = happening.step.binding if happening.step else {}
        self._require(happening.conditions, happening, happening.time, happening.reads)
        for effect in happening.effects:
            for binding in self._state.bindings(effect.forall, outer):
                if self._state.value(effect.condition, binding, happening.reads):
                    self._note_change(effect, binding, happening)

    def _note_change(self, effect: Effect, binding: Binding, happening: Happening) -> None:
        atom = self._state.atom(effect.fluent, binding, happening.reads)
        assignments, increases = happening.assignments, happening.increases
        if effect.fluent.type.is_bool_type():
            is_made_true = self._state.value(effect.value, binding, happening.reads)
            if is_made_true is not None:
                assignments[atom] = is_made_true or assignments.get(atom, False)  # an add wins
            return
        amount = self._defined(effect.value, binding, happening)
        if effect.is_assignment():
            clashes = atom in increases or assignments.setdefault(atom, amount) != amount
        elif self._state[atom] is None:
            raise happening.fault(f"changes {shown(atom)}, which has no value")
        else:
            clashes = atom in assignments
            increases[atom] = increases.get(atom, 0) + (amount if effect.is_increase() else -amount)
        if clashes:
            raise happening.fault(f"has conflicting effects on {shown(atom)}")

    def _number(self, expression: FNode, binding: Binding, happening: Happening) -> Fraction:
        return Fraction(self._defined(expression, binding, happening))

    def _defined(self, expression: FNode, binding: Binding, happening: Happening) -> Any:
        value = self._state.value(expression, binding, happening.reads)
        if value is None:
            raise happening.fault(f"reads {expression}, which is undefined")
        return value

    def _require(
        self, conditions: Iterable[FNode], happening: Happening, now: Fraction, reads: set[Atom]
    ) -> None:
        binding = happening.step.binding if happening.step else {}
        for condition in conditions:
            if not self._state.value(condition, binding, reads):
                when = f"at time {now}" if self.is_timed else f"as step {now}"
                raise happening.fault(f"fails {when}: it needs {condition}")


def require_known(problem: Problem, step: ActionInstance) -> None:
    """A plan may have been made for another problem."""
    action = step.action
    if not problem.has_action(action.name) or not _is_same(problem.action(action.name), action):
        raise InvalidPlan(f"the action of {step} is not the problem's", step)
    for argument in step.actual_parameters:
        if argument.object() not in problem.all_objects:
            raise InvalidPlan(f"the object {argument} of {step} is not the problem's", step)


def _is_same(one: Any, other: Any) -> bool:
    return one is other or bool(one == other)  # comparing two actions is slow
