"""A problem of unified-planning as a task of sofai, and steps from one to the other."""

import math
import re
from collections.abc import Collection, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from unified_planning.engines.compilers.utils import get_fresh_name
from unified_planning.model import (
    DurativeAction,
    Effect,
    EndTiming,
    Fluent,
    FNode,
    GlobalStartTiming,
    InstantaneousAction,
    MinimizeActionCosts,
    Problem,
    StartTiming,
)
from unified_planning.plans import ActionInstance, Plan, SequentialPlan, TimeTriggeredPlan

from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import loads
from sofai.pddl._text import timed_parts
from sofai.planning._up.constraints import has_timed_goals
from sofai.planning._up.writer import Writer

_NUMBER = r"(?<=[ (])-?\d[\d.]*(?:e[-+]?\d+)?(?=[ )])"
# Ten times the absolute and the relative difference up to which sofai takes numbers for equal.
_ABSOLUTE_RESOLUTION = 1e-8
_RELATIVE_RESOLUTION = 1e-12
# Steps start at multiples of 0.001, and 0.002 or more from a timed literal that they depend on. A
# window with these margins around a time therefore leaves a step only that time, rounded up.
_OPENS_BEFORE = Fraction(2, 1000)
_CLOSES_AFTER = Fraction(3, 1000)


class Translation:
    """`task` is the problem as sofai takes it. No action in `locked` can overlap its own copy."""

    def __init__(self, problem: Problem, budget: Budget, locked: Collection[str] = ()) -> None:
        self._problem = problem
        self._copy = problem.clone()
        self._replace_constant_goals()
        self._timed_actions = self._replace_timed_effects()
        if has_timed_goals(problem):  # without a timed literal, time might only count the steps
            self._copy.add_timed_effect(GlobalStartTiming(), self._new_fact("begun"), True)
        for action in (*self._copy.actions, *self._copy.events):
            _replace_boolean_assignments(action)
            if action.name in locked:
                self._add_lock(action)
        self._renew_costs()
        self._is_stricter = bool(locked or self._timed_actions or problem.timed_goals)
        self._writer = Writer(self._copy)
        self.task = loads(*self._writer.texts(), time_limit=budget.left)

    def plan_from(self, lines: list[str]) -> Plan:
        """The problem's plan for one of the task."""
        timed_actions = []
        for number, (start, text, duration) in enumerate(map(timed_parts, lines)):
            action, *objects = map(self._writer.get_item_named, text.strip("()").split())
            if action.name in self._timed_actions:
                continue
            step = ActionInstance(self._problem.action(action.name), objects)
            length = Fraction(duration) if isinstance(action, DurativeAction) else None
            timed_actions.append((Fraction(start or number), step, length))
        if has_time(self._problem):
            return TimeTriggeredPlan(timed_actions, self._problem.environment)
        return SequentialPlan([step for _, step, _ in timed_actions], self._problem.environment)

    def text_of(self, plan: Plan) -> str:
        """The task's plan for one of the problem. Steps for timed effects come last."""
        copy = self._copy

        def own(step: ActionInstance) -> ActionInstance:
            return ActionInstance(copy.action(step.action.name), step.actual_parameters)

        if isinstance(plan, SequentialPlan):
            steps = [own(step) for step in plan.actions]
            return str(self._writer.get_plan(SequentialPlan(steps, copy.environment)))
        timed = [(start, own(step), duration) for start, step, duration in plan.timed_actions]
        for name, time in self._timed_actions.items():
            timed.append((time, ActionInstance(copy.action(name)), None))
        return str(self._writer.get_plan(TimeTriggeredPlan(timed, copy.environment)))

    def doubt(self) -> str | None:
        """Why a proof that the task has no plan need not hold for the problem, or None."""
        if self._is_stricter:
            return "sofai planned with stricter rules of time than the problem has"
        if "numeric-fluents" in self.task.features and not self._keeps_numbers_apart():
            return "the problem's numbers may come too close together for sofai to tell them apart"
        return None

    def _keeps_numbers_apart(self) -> bool:
        """Whether all values stay multiples of a unit that doubles can resolve."""
        text = self.task.domain_text + self.task.problem_text
        if "(* " in text or "(/ " in text or self._can_double_a_number():
            return False
        numbers = {Fraction(0), *map(Fraction, set(re.findall(_NUMBER, text)))}
        unit = Fraction(1, math.lcm(*(number.denominator for number in numbers)))
        return unit > _ABSOLUTE_RESOLUTION + _RELATIVE_RESOLUTION * max(map(abs, numbers))

    def _can_double_a_number(self) -> bool:
        """Whether an effect adds up changing numbers, which can outgrow doubles in a few steps."""
        static = self._copy.get_static_fluents()

        def changing_terms(expression: FNode) -> int:
            if expression.is_fluent_exp():
                return expression.fluent() not in static
            return sum(map(changing_terms, expression.args))

        return any(
            changing_terms(effect.value) > (1 if effect.is_assignment() else 0)
            for action in (*self._copy.actions, *self._copy.events)
            for _, effect in _effects_of(action)
        )

    def _replace_constant_goals(self) -> None:
        """The writer has no words for true and false."""
        self._copy.clear_goals()
        for goal in self._problem.goals:
            simple = goal.simplify()
            if simple.is_false():
                self._copy.add_goal(self._new_fact("impossible"))
            elif not simple.is_true():
                self._copy.add_goal(goal)

    def _replace_timed_effects(self) -> dict[str, Fraction]:
        """Turn what is more than a timed literal into a step that every plan must take on time.

        The result has the times of those steps, by the names of their actions.
        """
        copy = self._copy
        copy.clear_timed_effects()
        times = {}
        for timing, effects in self._problem.timed_effects.items():
            if all(map(_is_literal, effects)):
                for effect in effects:
                    copy.add_timed_effect(timing, effect.fluent, effect.value)
                continue
            is_due, is_done = self._new_fact("due"), self._new_fact("happened")
            if timing.delay > _OPENS_BEFORE:
                copy.add_timed_effect(GlobalStartTiming(timing.delay - _OPENS_BEFORE), is_due, True)
            else:
                copy.set_initial_value(is_due, True)
            copy.add_timed_effect(GlobalStartTiming(timing.delay + _CLOSES_AFTER), is_due, False)
            action = InstantaneousAction(get_fresh_name(copy, "timed"), _env=copy.environment)
            action.add_precondition(is_due() & ~is_done())
            action.add_effect(is_done, True)
            for effect in effects:
                _add_effect(action, (), effect)
            copy.add_action(action)
            copy.add_goal(is_done)
            times[action.name] = Fraction(timing.delay)
        return times

    def _add_lock(self, action: DurativeAction) -> None:
        is_running = self._new_fact("running", action.parameters)(*action.parameters)
        action.add_condition(StartTiming(), ~is_running)
        action.add_effect(StartTiming(), is_running, True)
        action.add_effect(EndTiming(), is_running, False)

    def _renew_costs(self) -> None:
        """Costs are looked up by the action, and so are lost when it changes."""
        self._copy.clear_quality_metrics()
        for metric in self._problem.quality_metrics:
            if not metric.is_minimize_action_costs():
                self._copy.add_quality_metric(metric)
                continue
            costs = {}
            for action in self._problem.actions:
                cost = metric.get_action_cost(action)
                if cost is None:
                    raise InputError(f"{action.name} has no cost, and the metric has no default")
                costs[self._copy.action(action.name)] = cost
            self._copy.add_quality_metric(MinimizeActionCosts(costs, 0, self._copy.environment))

    def _new_fact(self, name: str, parameters: Collection[Any] = ()) -> Fluent:
        copy = self._copy
        fluent = Fluent(get_fresh_name(copy, name), None, list(parameters), copy.environment)
        return copy.add_fluent(fluent, default_initial_value=False)


def has_time(problem: Problem) -> bool:
    is_durative = (isinstance(action, DurativeAction) for action in problem.actions)
    has_clock = bool(problem.timed_effects) or has_timed_goals(problem)
    return has_clock or any(is_durative) or is_hybrid(problem)


def is_hybrid(problem: Problem) -> bool:
    """Whether it has continuous effects, processes or events."""
    durative = (action for action in problem.actions if isinstance(action, DurativeAction))
    return bool(problem.processes or problem.events) or any(a.continuous_effects for a in durative)


def _is_literal(effect: Effect) -> bool:
    """Whether it sets one fluent to a constant."""
    is_plain = effect.is_assignment() and not (effect.is_conditional() or effect.is_forall())
    return is_plain and effect.value.is_constant()


def _assigns_a_formula(effect: Effect) -> bool:
    return effect.value.type.is_bool_type() and not effect.value.is_bool_constant()


def _effects_of(action: Any) -> Iterator[tuple[tuple[Any, ...], Effect]]:
    """Each effect, after the arguments that say when it happens: a timing, or none."""
    if isinstance(action, DurativeAction):
        for timing, effects in action.effects.items():
            yield from (((timing,), effect) for effect in effects)
    else:
        yield from (((), effect) for effect in action.effects)


def _replace_boolean_assignments(action: Any) -> None:
    """The writer can do this too, but it then writes faulty PDDL for a durative action."""
    effects = list(_effects_of(action))
    if any(_assigns_a_formula(effect) for _, effect in effects):
        action.clear_effects()
        for when, effect in effects:
            _add_effect(action, when, effect)


def _add_effect(action: Any, when: tuple[Any, ...], effect: Effect) -> None:
    """A formula that is assigned to a fact becomes the condition of an add and of a delete."""
    if effect.is_increase():
        method = action.add_increase_effect
    elif effect.is_decrease():
        method = action.add_decrease_effect
    else:
        method = action.add_effect
    add = partial(method, *when, effect.fluent, forall=effect.forall)
    if _assigns_a_formula(effect):
        add(True, effect.condition & effect.value)
        add(False, effect.condition & ~effect.value)
    else:
        add(effect.value, effect.condition)
