"""Small random tasks with the constraints and preferences of PDDL3. See `random_tasks`."""

from random_tasks import FEATURES, Maker
from random_timed_tasks import TimedMaker

# With the numbers of their times and of their conditions.
MODALITIES = {
    ("at", "end"): (0, 1),
    ("always",): (0, 1),
    ("sometime",): (0, 1),
    ("at-most-once",): (0, 1),
    ("sometime-after",): (0, 2),
    ("sometime-before",): (0, 2),
    ("within",): (1, 1),
    ("always-within",): (1, 2),
    ("hold-during",): (2, 1),
    ("hold-after",): (1, 1),
}


def random_constrained_task(rng, features=FEATURES):
    return ConstrainedMaker(rng, {name for name in sorted(features) if rng.random() < 0.5}).task()


def random_timed_constrained_task(rng):
    features = {name for name in sorted(FEATURES - {"derived"}) if rng.random() < 0.4}
    return TimedConstrainedMaker(rng, features).task()


class ConstrainedMaker(Maker):
    """It has few atoms and easy goals, so that the constraints decide."""

    share_of_values = 1

    def __init__(self, rng, features):
        super().__init__(rng, features | {"negation"})
        self.predicates = {name: rng.choice((0, 0, 1, 1, 2)) for name in self.predicates}
        self.names = []  # of the preferences so far

    def expression(self, terms, depth=1):
        """It always has a value."""
        return super().expression(terms, 0)

    def quantified(self, terms, make):
        """make(terms), perhaps for all values of one more variable."""
        if self.rng.random() < 0.7:
            return make(terms)
        variable = self.fresh_variables()[:1]
        return ("forall", self.declared(variable), make(terms + variable * 3))

    def preference(self, terms, make_body):
        self.names.append(f"w{self.rng.randint(0, 3)}")
        name = self.names[-1]
        return self.quantified(terms, lambda inner: ("preference", name, make_body(inner)))

    def simple_condition(self, terms):
        return self.condition(terms, self.rng.choice((0, 0, 1)))

    def modality(self, terms):
        words = self.rng.choice(list(MODALITIES))
        times, conditions = MODALITIES[words]
        limits = sorted(self.rng.choice((0, 0.5, 1, 1, 1.5, 2, 2, 3, 4)) for _ in range(times))
        return (*words, *limits, *(self.simple_condition(terms) for _ in range(conditions)))

    def constraint(self, terms):
        if self.rng.random() < 0.15:
            return ("and", *(self.quantified(terms, self.modality) for _ in range(2)))
        return self.quantified(terms, self.modality)

    def constraints(self, terms):
        rng = self.rng
        if terms is self.constants and rng.random() < 0.8:  # the domain's
            return []
        hard = [self.constraint(terms) for _ in range(rng.choice((0, 0, 1)))]
        soft = [self.preference(terms, self.constraint) for _ in range(rng.randint(0, 3))]
        return [(":constraints", ("and", *hard, *soft))]

    def precondition(self, terms):
        wishes = [self.preference(terms, self.simple_condition)] if self.rng.random() < 0.2 else []
        return super().precondition(terms)[:1] + wishes

    def goals(self):
        terms = self.constants + self.objects
        count = self.rng.randint(0, 2)
        wishes = [self.preference(terms, self.simple_condition) for _ in range(count)]
        return super().goals()[: self.rng.randint(0, 1)] + wishes

    def metric(self):
        rng = self.rng
        if rng.random() < 0.1:
            return []
        penalties = [
            ("*", rng.choice((0.5, 1, 2, 5, 9)), ("is-violated", name))
            for name in sorted(set(self.names))
        ]
        effort = ("total-cost",) if "costs" in self.features else rng.choice((("total-time",), 1))
        total = ("+", 0, effort, *penalties)
        return [
            rng.choice(
                [(":metric", "minimize", total)] * 3 + [(":metric", "maximize", ("-", 50, total))]
            )
        ]


class TimedConstrainedMaker(ConstrainedMaker, TimedMaker):
    def durative_action(self, name, variables, duration, conditions, effects):
        rng, terms = self.rng, variables * 2 + self.constants
        moment = rng.choice((("at", "start"), ("over", "all"), ("at", "end")))
        draw = rng.random()
        if draw < 0.2:
            conditions.append((*moment, self.preference(terms, self.simple_condition)))
        elif draw < 0.4:
            conditions.append(
                self.preference(terms, lambda inner: (*moment, self.simple_condition(inner)))
            )
        return super().durative_action(name, variables, duration, conditions, effects)
