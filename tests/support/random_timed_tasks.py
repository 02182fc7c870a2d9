"""Small random temporal tasks and timed plans, for `timed_interpreter.TimedInterpreter`.

All times are multiples of a half, so that events often coincide, and do so exactly.
"""

from random_tasks import FEATURES, Maker

_START, _ALL, _END = ("at", "start"), ("over", "all"), ("at", "end")


def random_timed_task(rng, features=FEATURES):
    chosen = {name for name in sorted(features - {"derived"}) if rng.random() < 0.6}
    return TimedMaker(rng, chosen).task()


def random_dense_task(rng):
    """Its few atoms and fluents have no arguments, so that its steps often depend on each other."""
    chosen = {"negation", "disjunction", "conditional-effects"}
    features = {"numbers", *(name for name in sorted(chosen) if rng.random() < 0.6)}
    return DenseMaker(rng, features).task()


def random_timed_plan(rng, interpreter, most=5):
    """Each new step is drawn again a few times if it makes the plan fail.

    Some draws add two steps, since steps that must overlap fail alone.
    """
    plan = []
    steps = interpreter.steps()

    def step_at(start):
        return start, rng.choice(steps), rng.choice((1, 1, 2, 2, 0.5, 0))

    for _ in range(rng.randint(0, most) if steps else 0):
        for _ in range(rng.choice((1, 12, 12))):
            start = rng.randint(0, 8) / 2
            more = [step_at(start + offset) for offset in rng.choice(([0], [0, 0.5]))]
            if interpreter.judge(plan + more).failed_step is None:
                break
        plan += more
    return plan


class TimedMaker(Maker):
    def action(self, name):
        rng = self.rng
        if name != "a0" and rng.random() < 0.15:
            return super().action(name)
        variables = ["?x", "?y"][: rng.choice((0, 1, 1, 2))]
        terms = variables * 2 + self.constants
        conditions = [self.timed_condition(terms) for _ in range(rng.randint(0, 2))]
        effects = [self.timed_effect(terms) for _ in range(rng.randint(1, 4))]
        if "costs" in self.features:
            effects.append((*_END, ("increase", ("total-cost",), rng.choice((1, "?duration")))))
        return self.durative_action(name, variables, self.duration(terms), conditions, effects)

    def durative_action(self, name, variables, duration, conditions, effects):
        return (
            *(":durative-action", name, ":parameters", self.declared(variables)),
            *(":duration", duration),
            *(":condition", ("and", *conditions), ":effect", ("and", *effects)),
        )

    def duration(self, terms):
        choices = [
            ("=", "?duration", 1),
            ("=", "?duration", 2),
            ("and", (">=", "?duration", 1), ("<=", "?duration", 2)),
            self.rng.choice((("=", "?duration", 0), ("<=", "?duration", 2))),
        ]
        if self.functions:
            choices.append(("=", "?duration", self.atom(self.functions, terms)))
        return self.rng.choice(choices)

    def timed_condition(self, terms, moments=(_START, _ALL, _END)):
        if "quantifiers" in self.features and self.rng.random() < 0.1:
            variables = self.fresh_variables()
            return (
                "forall",
                self.declared(variables),
                self.timed_condition(terms + variables, moments),
            )
        return (*self.rng.choice(moments), self.condition(terms, 1))

    def timed_effect(self, terms):
        rng = self.rng
        if "quantifiers" in self.features and rng.random() < 0.1:
            variables = self.fresh_variables()
            return ("forall", self.declared(variables), self.timed_effect(terms + variables))
        moment = rng.choice((_START, _END))
        effect = (*moment, self.effect(terms, 1))
        if "conditional-effects" in self.features and rng.random() < 0.3:
            earlier = (_START,) if moment == _START else (_START, _ALL, _END)
            return ("when", self.timed_condition(terms, earlier), effect)
        return effect

    def timed_literals(self):
        atoms = self.rng.sample(self.ground(self.predicates), self.rng.choice((0, 0, 1, 2)))
        literals = [self.rng.choice((atom, ("not", atom))) for atom in atoms]
        return [("at", self.rng.randint(1, 8) / 2, literal) for literal in literals]


class DenseMaker(TimedMaker):
    """The end of a0 reads (late), which a1 can set only once a0 has started."""

    def __init__(self, rng, features):
        super().__init__(rng, features)
        self.predicates = dict.fromkeys([*self.predicates, "busy"], 0)
        self.functions = dict.fromkeys([*self.functions, "late"], 0)

    def ground(self, symbols):
        """Those that :init may set."""
        return [atom for atom in super().ground(symbols) if atom not in (("busy",), ("late",))]

    def action(self, name):
        rng = self.rng
        if name not in ("a0", "a1") or rng.random() < 0.3:
            return super().action(name)
        terms = self.constants
        conditions = [self.timed_condition(terms) for _ in range(rng.choice((0, 0, 1)))]
        effects = [self.timed_effect(terms) for _ in range(rng.randint(0, 1))]
        setting = ("assign", ("late",), rng.randint(0, 2))
        if name == "a0":
            reading = ("assign", ("f2",), rng.choice((("late",), ("/", 1, ("late",)))))
            effects += [(*_START, rng.choice((("busy",), ("busy",), setting))), (*_END, reading)]
        else:
            conditions.append((*_START, ("busy",)))
            effects.append((*rng.choice((_START, _END)), setting))
        duration = rng.choice(
            (("<=", "?duration", 2), ("<=", "?duration", 2), self.duration(terms))
        )
        return self.durative_action(name, [], duration, conditions, effects)
