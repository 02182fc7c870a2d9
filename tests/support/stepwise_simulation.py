"""Continuous change in plain Python, by small steps of time, and random tasks to try it on.

The tasks have no parameters and only constant rates, so their fluents are piecewise linear.
"""

from interpreter import parse, text
from timed_interpreter import Failure, RunningStep, TimedInterpreter

STEP = 1 / 256
# The steps make an error of about STEP in the time of each change. Within this of each other, two
# changes may come in either order.
MARGIN = 0.05
FLAGS = [("p0",), ("p1",), ("p2",)]
NUMBERS = [("x0",), ("x1",)]


class NearTie(Exception):
    pass


def random_hybrid_task(rng):
    def flag():
        return rng.choice((rng.choice(FLAGS), ("not", rng.choice(FLAGS))))

    def comparison():
        relation = rng.choice(("<", "<=", ">=", ">"))
        return (relation, rng.choice(NUMBERS), round(rng.uniform(-3, 6), 3))

    def condition():
        return rng.choice((flag(), comparison(), (rng.choice(("and", "or")), flag(), comparison())))

    def flow():
        rate = ("*", "#t", rng.choice((0.5, 1, 2)))
        return (rng.choice(("increase", "increase", "decrease")), rng.choice(NUMBERS), rate)

    def event(number):
        """It has a flag of its own, so that it fires once and is in no other event's way."""
        fired = (f"fired{number}",)
        change = rng.choice((FLAGS[number], ("not", FLAGS[number]), ("assign", NUMBERS[number], 0)))
        needs = ("and", ("not", fired), comparison())
        return (":event", f"e{number}", ":precondition", needs, ":effect", ("and", fired, change))

    def action(name):
        parts = (":precondition", rng.choice((("and",), condition())), ":effect", flag())
        return (":action", name, ":parameters", (), *parts)

    def durative_action(name):
        return (
            *(":durative-action", name, ":parameters", (), ":duration", ("<=", "?duration", 3)),
            *(":condition", ("and", ("over", "all", rng.choice((("and",), condition()))))),
            *(":effect", ("and", flow(), ("at", "end", flag()))),
        )

    domain = [
        (":predicates", *FLAGS, ("fired0",), ("fired1",)),
        (":functions", *NUMBERS),
        *(action(name) for name in ("a0", "a1")),
        *(durative_action(name) for name in ("d0", "d1")),
        *((":process", f"r{n}", ":precondition", condition(), ":effect", flow()) for n in range(3)),
        *(event(number) for number in range(rng.randint(0, 2))),
    ]
    facts = [atom for atom in FLAGS if rng.random() < 0.5]
    values = [("=", number, rng.randint(0, 2)) for number in NUMBERS]
    problem = [(":init", *facts, *values), (":goal", condition())]
    return tuple(
        f"(define ({kind} random)\n" + "\n".join(map(text, sections)) + ")"
        for kind, sections in (("domain", domain), ("problem", problem))
    )


def random_hybrid_plan(rng):
    """No two of its happenings coincide."""
    plan = []
    for quarter in rng.sample(range(1, 16), rng.randint(1, 4)):
        name = rng.choice(("a0", "a1", "d0", "d1"))
        duration = rng.randint(1, 2) + (1 + len(plan)) / 32 if name[0] == "d" else 0
        plan.append((quarter / 4, f"({name})", duration))
    return plan


def _parts(formula):
    if isinstance(formula, tuple):
        yield formula
        for part in formula:
            yield from _parts(part)


def _flows(effect):
    """Each fluent that it changes continuously, with the rate."""
    for part in _parts(effect):
        if len(part) == 3 and part[2][:2] == ("*", "#t"):
            yield part[1], float(part[2][2]) * (1 if part[0] == "increase" else -1)


class Simulation(TimedInterpreter):
    def __init__(self, domain, problem):
        super().__init__(domain, problem)
        sections = parse(domain)[2:]
        self.processes, self.events = (
            [(section[3], section[5]) for section in sections if section[0] == keyword]
            for keyword in (":process", ":event")
        )
        self.comparisons = {
            part
            for part in _parts((sections, self.goals))
            if len(part) == 3 and part[0] in ("<", "<=", ">=", ">") and part[1] in NUMBERS
        }
        self.flows = {}
        for name, action in self.actions.items():
            if ":duration" in action:
                self.flows[f"({name})"] = action[":effect"][1]
                action[":effect"] = action[":effect"][2]

    def last_state(self, plan):
        """None if a step fails. It raises `NearTie` where steps of time cannot tell."""
        steps = [RunningStep(self, *step) for step in plan]
        happenings = {time for step in steps for time in (step.start, step.end)}
        state, now, latest_crossing = self.after_events(self.initial), 0, -1
        try:
            while now < max(happenings):
                running = [i for i, step in enumerate(steps) if step.start <= now < step.end]
                moved = self.after_waiting(state, [self.flows[plan[i][1]] for i in running])
                now += STEP
                crossings = sum(
                    self.holds(each, state, {}) != self.holds(each, moved, {})
                    for each in self.comparisons
                )
                if crossings:
                    others = (latest_crossing, *happenings)
                    if crossings > 1 or any(abs(now - time) < MARGIN for time in others):
                        raise NearTie
                    latest_crossing = now
                if now in happenings and self.is_about_to_cross(state, moved):
                    raise NearTie
                state = self.after_events(moved)
                for i in running:
                    steps[i].observe("all", state)
                if now in happenings:
                    state = self.after_events(self.after_happening(steps, now, state))
        except Failure:
            return None
        return state

    def after_waiting(self, state, flows):
        active = [effect for needs, effect in self.processes if self.holds(needs, state, {})]
        values = dict(state.values)
        for fluent, rate in _flows((*flows, *active)):
            values[fluent] += rate * STEP
        return state._replace(values=values)

    def after_events(self, state):
        while due := [effect for needs, effect in self.events if self.holds(needs, state, {})]:
            if len(due) > 1:
                raise NearTie
            state = self.changed(state, list(self.effects(due[0], state, {})))
        return state

    def is_about_to_cross(self, before, state):
        return any(
            before.values[fluent] != state.values[fluent]
            and abs(state.values[fluent] - float(bound)) < 4 * MARGIN
            for _, fluent, bound in self.comparisons
        )
