"""PDDL 2.1's timed plans in plain Python, on top of `interpreter`.

A step is (start, text, duration), and events are simultaneous only if their times are equal.
"""

import operator
from itertools import combinations
from typing import NamedTuple

from interpreter import Interpreter, Judgement, parse, typed

_MOMENTS = {("at", "start"): "start", ("over", "all"): "all", ("at", "end"): "end"}
_RELATIONS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}
_CONNECTIVES = {"and", "or", "not", "imply", "+", "-", "*", "/", "<", "<=", "=", ">=", ">"}
_ADDITIVE = {"increase", "decrease"}
_CHANGES = {*_ADDITIVE, "not", "assign", "scale-up", "scale-down"}


class Event(NamedTuple):
    """`reads` has atoms and fluents, and `effects` is as `Interpreter.effects` gives them."""

    reads: set
    effects: list

    def uses(self):
        writes = {("sum" if kind in _ADDITIVE else kind, item) for kind, item, *_ in self.effects}
        return writes | {("read", item) for item in self.reads}


class Failure(Exception):
    pass


def timed_text(plan):
    return [f"{start}: {step} [{duration}]" for start, step, duration in plan]


def _interfere(one, other):
    return any(
        item == other_item and (kind != other_kind or kind not in ("read", "add", "delete", "sum"))
        for kind, item in one.uses()
        for other_kind, other_item in other.uses()
    )


def _with_duration(formula, duration):
    if isinstance(formula, tuple):
        return tuple(_with_duration(part, duration) for part in formula)
    return float(duration) if formula == "?duration" else formula


class RunningStep:
    """A step's formulas, as lists of (moment, formula, binding)."""

    def __init__(self, task, start, text, duration):
        name, *arguments = parse(text)
        action = {key: _with_duration(part, duration) for key, part in task.actions[name].items()}
        binding = dict(zip(dict(typed(action[":parameters"])), arguments, strict=True))
        self.task, self.binding, self.start = task, binding, start
        self.is_durative = ":duration" in action
        self.end = start + duration * self.is_durative
        if not self.is_durative:
            action = {
                ":duration": ("and",),
                ":condition": ("at", "start", action[":precondition"]),
                ":effect": ("at", "start", action[":effect"]),
            }
        constraints = action[":duration"]
        self.constraints = constraints[1:] if constraints[0] == "and" else (constraints,)
        self.conditions = list(self._timed(action[":condition"], binding))
        self.effects = list(self._effects(action[":effect"], binding, []))

    def _timed(self, formula, binding):
        if formula[:2] in _MOMENTS:
            yield _MOMENTS[formula[:2]], formula[2], binding
        elif formula[0] == "forall":
            for inner in self.task.bindings(formula[1], binding):
                yield from self._timed(formula[2], inner)
        elif formula[0] != "preference":
            for part in formula[1:]:
                yield from self._timed(part, binding)

    def _effects(self, formula, binding, guards):
        """Each also has the timed conditions that it depends on."""
        if formula[:2] in _MOMENTS:
            yield _MOMENTS[formula[:2]], formula[2], binding, guards
        elif formula[0] == "forall":
            for inner in self.task.bindings(formula[1], binding):
                yield from self._effects(formula[2], inner, guards)
        elif formula[0] == "when":
            yield from self._effects(
                formula[2], binding, [*guards, *self._timed(formula[1], binding)]
            )
        else:
            for part in formula[1:]:
                yield from self._effects(part, binding, guards)

    def observe(self, moment, state):
        """Check the conditions of a moment, and forget the effects whose guards fail."""

        def all_hold(conditions):
            return all(self.task.holds(f, state, b) for when, f, b in conditions if when == moment)

        if not all_hold(self.conditions):
            raise Failure
        self.effects = [effect for effect in self.effects if all_hold(effect[3])]

    def event(self, moment, state):
        self.observe(moment, state)
        reads = set()
        for relation, duration, bound in self.constraints if moment == "start" else ():
            value = self.task.value(bound, state, self.binding)
            if value is None or not _RELATIONS[relation](round(duration, 6), round(value, 6)):
                raise Failure
            reads |= self.task.reads(bound, state, self.binding)
        guards = [guard for effect in self.effects for guard in effect[3]]
        for when, formula, binding in self.conditions + guards:
            if when == moment:
                reads |= self.task.reads(formula, state, binding)
        effects = []
        for when, formula, binding, _ in self.effects:
            if when == moment:
                effects += self.task.effects(formula, state, binding)
                reads |= self.task.effect_reads(formula, state, binding)
        return Event(reads, effects)


class TimedInterpreter(Interpreter):
    """It takes no derived predicates."""

    def __init__(self, domain, problem):
        super().__init__(domain, problem)
        literals = {fact for fact in self.initial.facts if isinstance(fact[-1], tuple)}
        self.literals = [
            (float(time), ("assign", *effect[1:]) if effect[0] == "=" else effect)
            for _, time, effect in literals
        ]
        self.initial = self.initial._replace(facts=self.initial.facts - literals)

    def run(self, plan):
        """The last state, or None with the time of the failure."""
        trajectory, failure = self.trajectory(plan)
        return (trajectory[-1][1] if failure is None else None), failure

    def trajectory(self, plan):
        """Each state with the time at which it comes about, and the time of a failure or None."""
        steps = [RunningStep(self, *step) for step in plan]
        times = {time for step in steps for time in (step.start, step.end)}
        state = self.initial._replace(steps=max(times, default=0))  # which is (total-time)
        trajectory = [(0, state)]
        for now in sorted(times | {time for time, _ in self.literals}):
            try:
                trajectory.append((now, self.after_happening(steps, now, trajectory[-1][1])))
            except Failure:
                return trajectory, now
        return trajectory, None

    def judge(self, plan):
        """Simultaneous steps can share the blame, so `failed_step` is the time of the failure."""
        state, failure = self.run(plan)
        if state is None:
            return Judgement(False, failure, None, None)
        met = self.goals_met(state)
        value = self.value(self.metric[1], state, {}) if self.metric else state.steps
        return Judgement(
            all(met), None, sum(met) / len(met) if met else 1, value if all(met) else None
        )

    def after_happening(self, steps, now, state):
        """The state after all that happens at one time. It raises `Failure` if that cannot be."""
        events = [step.event("start", state) for step in steps if step.start == now]
        events += [
            step.event("end", state) for step in steps if step.is_durative and step.end == now
        ]
        for time, effect in self.literals:
            if time == now:
                events.append(Event(set(), list(self.effects(effect, state, {}))))
        if any(_interfere(*pair) for pair in combinations(events, 2)):
            raise Failure
        following = self.changed(state, [effect for event in events for effect in event.effects])
        if following is None:
            raise Failure
        for step in steps:
            if step.start <= now < step.end:
                step.observe("all", following)
        return following._replace(steps=state.steps)

    def reads(self, formula, state, binding):
        """The atoms and fluents that a condition or an expression mentions."""
        if not isinstance(formula, tuple) or formula[0] == "preference":
            return set()
        head, *rest = formula
        if head in ("forall", "exists"):
            inners = self.bindings(rest[0], binding)
            return set().union(*(self.reads(rest[1], state, inner) for inner in inners))
        inside = set().union(*(self.reads(part, state, binding) for part in rest))
        if head in _CONNECTIVES:
            return inside
        return inside | {self.atom(formula, state, binding)} - {None}

    def effect_reads(self, effect, state, binding):
        """What the parts of an effect read that do happen."""
        head, *rest = effect
        if head == "and":
            return set().union(*(self.effect_reads(part, state, binding) for part in rest))
        if head == "forall":
            inners = self.bindings(rest[0], binding)
            return set().union(*(self.effect_reads(rest[1], state, inner) for inner in inners))
        if head == "when":
            if not self.holds(rest[0], state, binding):
                return set()
            return self.reads(rest[0], state, binding) | self.effect_reads(rest[1], state, binding)
        changed, *amount = rest if head in _CHANGES else [effect]
        return set().union(*(self.reads(part, state, binding) for part in (*changed[1:], *amount)))
