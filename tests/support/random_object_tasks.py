"""Small random tasks with object fluents, sequential or temporal. See `random_tasks`."""

from interpreter import typed
from random_tasks import FEATURES, Maker
from random_timed_tasks import TimedMaker


def random_object_task(rng):
    features = {name for name in sorted(FEATURES) if rng.random() < 0.6}
    return ObjectMaker(rng, features).task()


def random_timed_object_task(rng):
    features = {name for name in sorted(FEATURES - {"derived"}) if rng.random() < 0.4}
    return TimedObjectMaker(rng, features).task()


class ObjectMaker(Maker):
    """Effects change g0 and g1, and g2 is static."""

    share_of_values = 1

    def __init__(self, rng, features):
        super().__init__(rng, features)
        self.fluents = {f"g{n}": rng.choice((0, 1, 1, 2)) for n in range(3)}
        self.value_types = {name: rng.choice(["object", *self.types[:1]]) for name in self.fluents}
        self.declared_types = {}

    def declared(self, names, either=True):
        words = super().declared(names, either)
        self.declared_types |= dict(typed(words))
        return words

    def object_fluents(self):
        heads = self.signatures(self.fluents)
        return [word for head in heads for word in (head, "-", self.value_types[head[0]])]

    def values_of(self, fluent):
        kind = self.value_types[fluent[0]]
        names = self.constants + self.objects
        return [name for name in names if kind in ("object", self.declared_types.get(name))]

    def object_values(self):
        return [
            ("=", fluent, self.rng.choice(self.values_of(fluent)))
            for fluent in self.ground(self.fluents)
            if self.values_of(fluent) and self.rng.random() < 0.85
        ]

    def atom(self, symbols, terms):
        name, *arguments = super().atom(symbols, terms)
        return (name, *(self.term(terms) if self.rng.random() < 0.15 else a for a in arguments))

    def term(self, terms):
        return self.atom(self.fluents, terms)

    def value(self, terms):
        """Something to compare a term with, or to assign."""
        draw = self.rng.random()
        if draw < 0.7:
            return self.rng.choice(terms)
        return self.term(terms) if draw < 0.9 else "undefined"

    def condition(self, terms, depth=2, usable=None, positive=True):
        if self.rng.random() < 0.7:
            return super().condition(terms, depth, usable, positive)
        sides = self.rng.sample([self.term(terms), self.value(terms)], 2)
        return self.maybe_negated(("=", *sides))

    def effect(self, terms, depth=2):
        if self.rng.random() < 0.6:
            return super().effect(terms, depth)
        fluent = self.atom({name: self.fluents[name] for name in ("g0", "g1")}, terms)
        return ("assign", fluent, self.value(terms))

    def expression(self, terms, depth=1):
        """It has no division, and the metric, which has only constants, has no terms."""
        if terms is self.constants:
            return Maker.atom(self, self.functions, terms)
        return self.rng.choice((str(self.rng.randint(0, 3)), self.atom(self.functions, terms)))


class TimedObjectMaker(ObjectMaker, TimedMaker):
    """Some of its actions hold g0 from start to end."""

    def action(self, name):
        rng = self.rng
        if rng.random() < 0.5:
            return super().action(name)
        variables = ["?x", "?y"]
        fluent = ("g0", *rng.choices(variables + self.constants, k=self.fluents["g0"]))
        old, new = rng.choices(variables + self.constants, k=2)
        meanwhile = rng.choice(("undefined", "undefined", self.constants[0]))
        conditions = [("at", "start", ("=", fluent, old))]
        effects = [
            ("at", "start", ("assign", fluent, meanwhile)),
            ("at", "end", ("assign", fluent, new)),
        ]
        return self.durative_action(name, variables, ("=", "?duration", 1), conditions, effects)

    def duration(self, terms):
        choices = [("=", "?duration", 1), ("<=", "?duration", 2)]
        if self.functions:
            static_term = Maker.atom(self, {"g2": self.fluents["g2"]}, terms)
            arguments = self.rng.choices([static_term, *terms[:1]], k=self.functions["f2"])
            choices.append(("<=", "?duration", ("f2", *arguments)))
        return self.rng.choice(choices)

    def timed_literals(self):
        literals = super().timed_literals()
        if self.rng.random() < 0.3:
            fluent = self.rng.choice(self.ground({g: self.fluents[g] for g in ("g0", "g1")}))
            value = self.rng.choice([*self.values_of(fluent), "undefined"])
            literals.append(("at", self.rng.randint(1, 8) / 2, ("=", fluent, value)))
        return literals
