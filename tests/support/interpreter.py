"""PDDL's semantics in plain Python: slow, obvious, and sharing nothing with the compiled core.

It reads tidy lower-case PDDL only. Formulas are nested tuples of words. The value of an object
fluent is the name of an object, kept among those of the numeric ones.
"""

import operator
import re
from itertools import product
from math import isfinite
from typing import NamedTuple

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_UPDATES = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/", "assign": None}
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, ">=": {0, 1}, ">": {1}}


class State(NamedTuple):
    facts: frozenset
    values: dict
    steps: int = 0


class Judgement(NamedTuple):
    valid: bool
    failed_step: int | None
    correctness: float
    value: float | None


def parse(pddl):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", pddl):
        if token == "(":
            stack.append([])
        else:
            item = tuple(stack.pop()) if token == ")" else token
            stack[-1].append(item)
    return stack[0][0]


def text(formula):
    return f"({' '.join(map(text, formula))})" if isinstance(formula, tuple) else str(formula)


def typed(items, default="object"):
    """(name, type) for each name of "a b - t c"."""
    if "-" not in items:
        return [(name, default) for name in items]
    dash = items.index("-")
    return [(name, items[dash + 1]) for name in items[:dash]] + typed(items[dash + 2 :], default)


def _calculate(symbol, left, right):
    """None stands for an undefined number."""
    if left is None or right is None or (symbol == "/" and right == 0):
        return None
    result = _ARITHMETIC[symbol](left, right)
    return result if isfinite(result) else None


class Interpreter:
    def __init__(self, domain, problem):
        sections = parse(domain)[2:] + parse(problem)[2:]

        def items(*keywords):
            return [item for head, *rest in sections if head in keywords for item in rest]

        self.parents = typed(items(":types"))
        self.objects = typed(items(":constants", ":objects"))
        functions = typed(items(":functions"), "number")
        self.value_types = {head[0]: kind for head, kind in functions if kind != "number"}
        self.constraints = items(":constraints")
        self.rules = [section[1:] for section in sections if section[0] == ":derived"]
        self.actions = {
            section[1]: dict(zip(section[2::2], section[3::2], strict=True))
            for section in sections
            if section[0] in (":action", ":durative-action")
        }
        (goal,) = items(":goal")
        self.goals = goal[1:] if goal[0] == "and" else (goal,)
        self.metric = items(":metric")
        self.strata = self._stratify()
        self.initial = State(
            frozenset(fact for fact in items(":init") if fact[0] != "="),
            {
                fact[1]: fact[2] if self.is_object_term(fact[1]) else float(fact[2])
                for fact in items(":init")
                if fact[0] == "="
            },
        )

    def judge(self, plan):
        state, failed_step = self.initial, None
        for number, step in enumerate(plan, 1):
            if (following := self.apply(state, step)) is None:
                failed_step = number
                break
            state = following
        met = self.goals_met(state)
        valid = failed_step is None and all(met)
        value = self.value(self.metric[1], state, {}) if self.metric else len(plan)
        correctness = sum(met) / len(met) if met else 1
        return Judgement(valid, failed_step, correctness, value if valid else None)

    def goals_met(self, state):
        state = self.closure(state)
        return [self.holds(goal, state, {}) for goal in self.goals]

    def steps(self):
        """Every well-typed step."""
        return [
            text((name, *binding.values()))
            for name, action in self.actions.items()
            for binding in self.bindings(action[":parameters"], {})
        ]

    def successors(self, state):
        closed = self.closure(state)
        results = {step: self._apply(state, closed, step) for step in self.steps()}
        return {step: result for step, result in results.items() if result is not None}

    def apply(self, state, step):
        """The next state, or None."""
        return self._apply(state, self.closure(state), step) if step in self.steps() else None

    def _apply(self, state, closed, step):
        name, *arguments = parse(step)
        action = self.actions[name]
        binding = dict(zip(dict(typed(action[":parameters"])), arguments, strict=True))
        if not self.holds(action[":precondition"], closed, binding):
            return None
        return self.changed(state, list(self.effects(action[":effect"], closed, binding)))

    def changed(self, state, effects):
        """The state after effects that happen at once, or None."""
        if any(effect[1] is None for effect in effects):
            return None
        adds, deletes = ({e[1] for e in effects if e[0] == kind} for kind in ("add", "delete"))
        updates = [effect for effect in effects if effect[0] in _UPDATES]
        values = dict(state.values)
        for kind, fluent, amount in updates:
            rivals = [update for update in updates if update[1] == fluent]
            additive = all(rival[0] in ("increase", "decrease") for rival in rivals)
            if len(rivals) > 1 and not additive and set(rivals) != {("assign", fluent, amount)}:
                return None
            if kind != "assign":
                amount = _calculate(_UPDATES[kind], values.get(fluent), amount)
            if amount is None:
                return None
            values[fluent] = amount
            if amount == "undefined":
                del values[fluent]
            elif self.is_object_term(fluent) and not self._can_have(fluent, amount):
                return None
        return State(state.facts - deletes | adds, values, state.steps + 1)

    def effects(self, effect, state, binding):
        head, *rest = effect
        if head == "and":
            for part in rest:
                yield from self.effects(part, state, binding)
        elif head == "forall":
            for inner in self.bindings(rest[0], binding):
                yield from self.effects(rest[1], state, inner)
        elif head == "when":
            if self.holds(rest[0], state, binding):
                yield from self.effects(rest[1], state, binding)
        elif head in _UPDATES:
            evaluate = self.object if self.is_object_term(rest[0]) else self.value
            yield head, self.atom(rest[0], state, binding), evaluate(rest[1], state, binding)
        elif head == "not":
            yield "delete", self.atom(rest[0], state, binding)
        else:
            yield "add", self.atom(effect, state, binding)

    def is_object_term(self, formula):
        return isinstance(formula, tuple) and formula[0] in self.value_types

    def _can_have(self, fluent, value):
        return value in self.members(self.value_types[fluent[0]])

    def object(self, term, state, binding):
        """The object that a term stands for, or None."""
        if isinstance(term, tuple):
            return state.values.get(self.atom(term, state, binding))
        return binding.get(term, term)

    def atom(self, atom, state, binding):
        """The atom or fluent with objects for its terms, or None if one of them is undefined."""
        objects = [self.object(term, state, binding) for term in atom[1:]]
        return None if None in objects else (atom[0], *objects)

    def holds(self, formula, state, binding, wanted=True):
        """Whether the formula's truth is `wanted`. An undefined comparison has neither truth."""
        head, *rest = formula
        if head == "not":
            return self.holds(rest[0], state, binding, not wanted)
        if head == "preference":  # which `trajectories` judges
            return True
        if head == "imply":
            return self.holds(("or", ("not", rest[0]), rest[1]), state, binding, wanted)
        combine = all if (head in ("and", "forall")) == wanted else any
        if head in ("and", "or"):
            return combine(self.holds(part, state, binding, wanted) for part in rest)
        if head in ("forall", "exists"):
            inners = self.bindings(rest[0], binding)
            return combine(self.holds(rest[1], state, inner, wanted) for inner in inners)
        if head == "=" and all(isinstance(s, str) or self.is_object_term(s) for s in rest):
            objects = {self.object(side, state, binding) for side in rest}
            is_true = objects == {None, "undefined"} or (len(objects) == 1 and None not in objects)
            return is_true == wanted
        if head in _SIGNS:
            left, right = (self.value(side, state, binding) for side in rest)
            if left is None or right is None:
                return False
            close = abs(left - right) <= 1e-9 + 1e-13 * min(abs(left), abs(right))
            return ((0 if close else 1 if left > right else -1) in _SIGNS[head]) == wanted
        return (self.atom(formula, state, binding) in state.facts) == wanted

    def value(self, expression, state, binding):
        if not isinstance(expression, tuple):
            return float(expression)
        head, *rest = expression
        if head == "total-time":
            return state.steps
        if head not in _ARITHMETIC:
            return state.values.get(self.atom(expression, state, binding))
        operands = [self.value(operand, state, binding) for operand in rest]
        result, *others = operands if len(operands) > 1 else [0, *operands]
        for operand in others:
            result = _calculate(head, result, operand)
        return result

    def closure(self, state):
        """The state with its derived atoms."""
        for level in sorted(set(self.strata.values())):
            while True:
                derived = {
                    (head[0], *binding.values())
                    for head, body in self.rules
                    if self.strata[head[0]] == level
                    for binding in self.bindings(head[1:], {})
                    if self.holds(body, state, binding)
                }
                if derived <= state.facts:
                    break
                state = state._replace(facts=state.facts | derived)
        return state

    def _stratify(self):
        strata = {head[0]: 0 for head, _ in self.rules}

        def least(formula, negated):
            head, *rest = formula
            if head in strata:
                return strata[head] + negated
            flips = {"not": [True], "imply": [True, False]}.get(head, [False] * len(rest))
            parts = zip(rest, flips, strict=True)
            return max(
                (
                    least(part, negated != flip)
                    for part, flip in parts
                    if isinstance(part, tuple) and part
                ),
                default=0,
            )

        for _ in self.rules:
            for head, body in self.rules:
                strata[head[0]] = max(strata[head[0]], least(body, False))
        return strata

    def bindings(self, variables, outer):
        pairs = typed(variables)
        for objects in product(*(self.members(kind) for _, kind in pairs)):
            yield outer | dict(zip(dict(pairs), objects, strict=True))

    def members(self, wanted):
        return list({name: 0 for name, kind in self.objects if self._is(kind, wanted)})

    def _is(self, kind, wanted):
        if isinstance(wanted, tuple):
            return any(self._is(kind, option) for option in wanted[1:])
        parents = (parent for child, parent in self.parents if child == kind)
        return wanted in (kind, "object") or any(self._is(parent, wanted) for parent in parents)
