"""Tiny random temporal tasks, and a solver that tries all their plans with times on a grid."""

from contextlib import suppress
from functools import cache
from itertools import combinations_with_replacement

from interpreter import State, text
from timed_interpreter import Failure, RunningStep

GRID = 0.5
_QUIET = 1000  # a time at which no timed literal happens
_DURATIONS = (0, 0.5, 1, 1.5, 2, 3)
_START, _ALL, _END = ("at", "start"), ("over", "all"), ("at", "end")


def shortest_plan(interpreter, horizon=6, most_steps=4):
    """Of the plans within these limits, one with the least makespan, or None.

    At most two steps start at one time.
    """
    assert all(time % GRID == 0 for time, _ in interpreter.literals)
    if interpreter.judge([]).valid:
        return []
    happenings = _Happenings(interpreter)
    layer = {(_frozen(interpreter.initial), ()): []}
    for tick in range(round(horizon / GRID) + 1):
        now, next_layer = tick * GRID, {}
        for (state, running), earlier in layer.items():
            for count in range(min(2, most_steps - len(earlier)) + 1):
                for new, after in happenings.at(now, state, running, count):
                    plan = [*earlier, *((now, *step) for step in new)]
                    ends_now = (new or running) and not after[1]
                    if ends_now and happenings.reaches_goal(now, after[0]):
                        return plan
                    if after not in next_layer or len(plan) < len(next_layer[after]):
                        next_layer[after] = plan
        layer = next_layer
    return None


def _frozen(state):
    return state.facts, frozenset(state.values.items())


class _Happenings:
    """A running step is (the time since its start, its text, its duration)."""

    def __init__(self, interpreter):
        self.interpreter = interpreter
        self.literal_times = sorted({time for time, _ in interpreter.literals})
        self.step = cache(lambda *step: RunningStep(interpreter, *step))
        self.outcomes = cache(self._outcomes)
        self.reaches_goal = cache(self._reaches_goal)

    def at(self, now, state, running, count):
        """Each way to start `count` steps, with the state and the running steps after it."""
        return self.outcomes(now if now in self.literal_times else _QUIET, state, running, count)

    def _outcomes(self, now, frozen, running, count):
        state = State(frozen[0], dict(frozen[1]))
        choices = [(step, length) for step in self.interpreter.steps() for length in _DURATIONS]
        choices = [each for each in choices if count and self._may_start(*each, state)]
        outcomes = []
        for new in combinations_with_replacement(choices, count):
            active = [*running, *((0, *step) for step in new)]
            steps = [self.step(now - age, step, length) for age, step, length in active]
            with suppress(Failure):
                after = self.interpreter.after_happening(steps, now, state)
                left = [(age + GRID, step, length) for age, step, length in active if age < length]
                outcomes.append((new, (_frozen(after), tuple(sorted(left)))))
        return outcomes

    def _may_start(self, name, duration, state):
        step = self.step(0, name, duration)
        try:
            step.event("start", state)
        except Failure:
            return False
        return step.is_durative or duration == 0

    def _reaches_goal(self, now, frozen):
        """Whether the goal holds after the timed literals that are still to come."""
        state = State(frozen[0], dict(frozen[1]))
        try:
            for time in self.literal_times:
                if time > now:
                    state = self.interpreter.after_happening([], time, state)
        except Failure:
            return False
        return all(self.interpreter.goals_met(state))


def random_tiny_task(rng):
    """A domain and a problem. Each action gives a goal of its own, or helps another in some way."""
    return _TinyMaker(rng).task()


class _TinyMaker:
    ATOMS = (("p",), ("q",), ("r",))
    WINDOW, LEVEL = ("window",), ("level",)

    def __init__(self, rng):
        self.rng = rng
        self.has_numbers = rng.random() < 0.4
        self.has_window = rng.random() < 0.6

    def task(self):
        rng = self.rng
        names = [f"a{n}" for n in range(rng.randint(2, 3))]
        goals = [(f"did-{name}",) for name in names]
        domain = [
            (":predicates", *self.ATOMS, self.WINDOW, *goals),
            (":functions", self.LEVEL),
            *map(self.action, names),
        ]
        init = [atom for atom in self.ATOMS if rng.random() < 0.4]
        init += [("=", self.LEVEL, 0), *self.timed_literals()]
        goal = rng.sample(goals, rng.randint(1, len(goals)))
        if rng.random() < 0.3:
            goal.append(self.condition())
        problem = [(":domain", "tiny"), (":init", *init), (":goal", ("and", *goal))]
        return tuple(
            f"(define ({kind} tiny)\n" + "\n".join(map(text, sections)) + ")"
            for kind, sections in (("domain", domain), ("problem", problem))
        )

    def timed_literals(self):
        rng = self.rng
        literals, is_open = [], rng.random() < 0.5
        if is_open:
            literals.append(self.WINDOW)
        for tick in sorted(rng.sample(range(1, 10), rng.randint(1, 3) * self.has_window)):
            is_open = not is_open
            literals.append(("at", tick * GRID, self.WINDOW if is_open else ("not", self.WINDOW)))
        if rng.random() < 0.2:
            literals.append(("at", rng.randint(1, 8) * GRID, self.literal()))
        if self.has_numbers and rng.random() < 0.2:
            literals.append(("at", rng.randint(1, 8) * GRID, ("=", self.LEVEL, rng.randint(0, 3))))
        return literals

    def literal(self, atoms=ATOMS):
        atom = self.rng.choice(atoms)
        return atom if self.rng.random() < 0.7 else ("not", atom)

    def condition(self):
        rng = self.rng
        if rng.random() < 0.1:
            return ("or", self.condition(), self.condition())
        if self.has_numbers and rng.random() < 0.3:
            return (rng.choice((">=", ">=", "<=", "=")), self.LEVEL, rng.randint(1, 3))
        return self.literal(
            (self.WINDOW,) if self.has_window and rng.random() < 0.4 else self.ATOMS
        )

    def effect(self, amounts):
        rng = self.rng
        effect = self.literal()
        if self.has_numbers and rng.random() < 0.5:
            kind = rng.choice(("increase", "increase", "increase", "decrease", "assign"))
            effect = (kind, self.LEVEL, rng.choice(amounts))
        return ("when", self.condition(), effect) if rng.random() < 0.1 else effect

    def action(self, name):
        rng = self.rng
        done = (f"did-{name}",)
        if name != "a0" and rng.random() < 0.1:
            effect = ("and", done, self.effect((1, 2)))
            return (
                ":action",
                name,
                ":parameters",
                (),
                ":precondition",
                self.condition(),
                ":effect",
                effect,
            )
        moments = (_START, _ALL, _ALL, _END)
        conditions = [(*rng.choice(moments), self.condition()) for _ in range(rng.randint(0, 2))]
        effects = [(*_END, done)]
        effects += [
            (*rng.choice((_START, _END)), self.effect((1, "?duration", "?duration")))
            for _ in range(rng.randint(0, 2))
        ]
        atom = rng.choice(self.ATOMS)
        if (shape := rng.random()) < 0.4:  # an envelope
            effects += [(*_START, atom), (*_END, ("not", atom))]
        elif shape < 0.55:  # a lock
            conditions.append((*_START, atom))
            effects += [(*_START, ("not", atom)), (*_END, atom)]
        duration = rng.choice(
            (
                *(("=", "?duration", length) for length in (0, 1, 1, 2, 2, 3)),
                ("and", (">=", "?duration", 1), ("<=", "?duration", 3)),
                ("<=", "?duration", 2),
                (">=", "?duration", 1),
            )
        )
        return (
            *(":durative-action", name, ":parameters", (), ":duration", duration),
            *(":condition", ("and", *conditions), ":effect", ("and", *effects)),
        )
