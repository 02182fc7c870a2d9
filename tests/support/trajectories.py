"""PDDL3 in plain Python, from its definitions over whole trajectories.

A trajectory lists each state with the time at which it comes about. A state lasts until the next
one, and the last one for ever. In a sequential task the state after k steps comes about at time k.
"""

from collections import Counter
from itertools import groupby
from math import inf
from typing import NamedTuple

from interpreter import Interpreter, parse, typed
from timed_interpreter import TimedInterpreter

_MOMENTS = (("at", "start"), ("over", "all"), ("at", "end"))


class Outcome(NamedTuple):
    valid: bool
    value: float | None = None
    violations: Counter | None = None  # of the preferences, by name


def _meets(modality, limits, times, first, second):
    """`first` and `second` have the truths of its conditions in each state."""
    states = range(len(times))
    match modality, *limits:
        case ("at",):
            return first[-1]
        case ("always",):
            return all(first)
        case ("sometime",):
            return any(first)
        case ("at-most-once",):
            return sum(truth for truth, _ in groupby(first)) <= 1
        case ("sometime-after",):
            return all(any(second[i:]) for i in states if first[i])
        case ("sometime-before",):
            return all(any(second[:i]) for i in states if first[i])
        case "within", limit:
            return any(first[i] and times[i] <= limit for i in states)
        case "always-within", limit:
            return all(
                any(second[j] and times[j] - times[i] <= limit for j in states[i:])
                for i in states
                if first[i]
            )
        case "hold-after", start:
            return _meets("hold-during", [start, inf], times, first, second)
        case "hold-during", start, end:
            ends = [*times[1:], inf]
            return all(first[i] for i in states if max(times[i], start) < min(ends[i], end))
    raise ValueError(modality)


class _Judge:
    """What sequential and timed plans share."""

    def outcome_of(self, trajectory, violations):
        """`violations` counts those of the steps' own preferences."""
        last = trajectory[-1][1]
        rules = ("and", *self.constraints)
        if not all(self.goals_met(last)) or not self.keeps(rules, trajectory, {}):
            return Outcome(False)
        for name, body, binding in self.preferences(("and", *self.goals), {}):
            violations[name] += not self.holds(body, last, binding)
        for name, body, binding in self.preferences(rules, {}):
            violations[name] += not self.keeps(body, trajectory, binding)
        counts = {("is-violated", name): violations[name] for name in self.preference_names()}
        last = last._replace(values=last.values | counts)
        value = self.value(self.metric[1], last, {}) if self.metric else last.steps
        return Outcome(True, value, +violations)

    def preference_names(self):
        def names(part):
            if isinstance(part, tuple) and part[0] == "is-violated":
                return [part[1]]
            return (
                [name for inner in part for name in names(inner)] if isinstance(part, tuple) else []
            )

        return names(tuple(self.metric)) if self.metric else []

    def keeps(self, constraint, trajectory, binding):
        head, *rest = constraint
        if head == "preference":
            return True
        if head == "and":
            return all(self.keeps(part, trajectory, binding) for part in rest)
        if head == "forall":
            return all(self.keeps(rest[1], trajectory, b) for b in self.bindings(rest[0], binding))
        limits = [float(word) for word in rest if isinstance(word, str) and word != "end"]
        truths = [
            [self.holds(part, state, binding) for _, state in trajectory]
            for part in rest
            if isinstance(part, tuple)
        ]
        return _meets(head, limits, [time for time, _ in trajectory], truths[0], truths[-1])

    def preferences(self, formula, binding):
        """The name, the body and the binding of each instance. A moment goes into the body."""
        head, *rest = formula
        if head == "preference":
            yield *rest, binding
        elif head == "and":
            for part in rest:
                yield from self.preferences(part, binding)
        elif head == "forall":
            for inner in self.bindings(rest[0], binding):
                yield from self.preferences(rest[1], inner)
        elif formula[:2] in _MOMENTS:
            for name, body, inner in self.preferences(formula[2], binding):
                yield name, (*formula[:2], body), inner

    def preferences_of(self, step):
        name, *arguments = parse(step)
        action = self.actions[name]
        binding = dict(zip(dict(typed(action[":parameters"])), arguments, strict=True))
        return self.preferences(action.get(":condition") or action[":precondition"], binding)


class SequentialJudge(_Judge, Interpreter):
    def outcome(self, plan):
        states = [self.initial]
        for step in plan:
            states.append(self.apply(states[-1], step))
            if states[-1] is None:
                return Outcome(False)
        return self.outcome_along(plan, states)

    def outcome_along(self, plan, states):
        states = [self.closure(state) for state in states]
        violations = Counter()
        for step, before in zip(plan, states, strict=False):
            for name, body, binding in self.preferences_of(step):
                violations[name] += not self.holds(body, before, binding)
        return self.outcome_of(list(enumerate(states)), violations)

    def short_plans(self, most):
        """The first `most` applicable plans by length, each with its outcome."""
        paths = [([], [self.initial])]
        for plan, states in paths:
            if len(paths) < most:
                successors = self.successors(states[-1]).items()
                paths += [([*plan, step], [*states, state]) for step, state in successors]
        return [(plan, self.outcome_along(plan, states)) for plan, states in paths[:most]]


class TimedJudge(_Judge, TimedInterpreter):
    def outcome(self, plan):
        trajectory, failure = self.trajectory(plan)
        if failure is not None:
            return Outcome(False)

        def state_before(moment):
            earlier = [state for time, state in trajectory[1:] if time < moment]
            return earlier[-1] if earlier else trajectory[0][1]

        violations = Counter()
        for start, step, duration in plan:
            end = start + duration
            states = {
                ("at", "start"): [state_before(start)],
                ("over", "all"): [state for time, state in trajectory[1:] if start <= time < end],
                ("at", "end"): [state_before(end)],
            }
            for name, body, binding in self.preferences_of(step):
                *moment, condition = body if body[:2] in states else ("at", "start", body)
                truths = (self.holds(condition, state, binding) for state in states[tuple(moment)])
                violations[name] += not all(truths)
        return self.outcome_of(trajectory, violations)
