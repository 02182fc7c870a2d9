"""Small random tasks over the whole language, for comparison with `interpreter.Interpreter`.

`random_task(random.Random(seed), features)` gives a domain and a problem as text, and
`tasks(features)` is the Hypothesis strategy. Without "numbers", the state space is finite.
"""

import random
from itertools import product

from hypothesis import strategies
from interpreter import text

FEATURES = frozenset(
    {"types", "negation", "equality", "disjunction", "quantifiers", "conditional-effects"}
    | {"derived", "costs", "numbers"}
)
_NUMBERS = ("0", "1", "1", "2", "3", "0.5", "-1")


def random_task(rng, features=FEATURES):
    """A task that uses some of `features`, and no others."""
    return Maker(rng, {name for name in sorted(features) if rng.random() < 0.7}).task()


def tasks(features=FEATURES):
    return strategies.integers(0, 2**32).map(lambda n: random_task(random.Random(n), features))


def random_plan(rng, interpreter, most=6):
    """A walk through applicable steps, with now and then a step that may be wrong."""
    state, plan = interpreter.initial, []
    names = interpreter.members("object")
    for _ in range(rng.randint(0, most)):
        successors = interpreter.successors(state)
        if successors and rng.random() < 0.9:
            plan.append(rng.choice(list(successors)))
        elif interpreter.steps() and rng.random() < 0.7:
            plan.append(rng.choice(interpreter.steps()))
        else:
            action = rng.choice([*interpreter.actions, "unknown"])
            plan.append(text((action, *rng.choices([*names, "stranger"], k=rng.randint(0, 2)))))
        state = successors.get(plan[-1], state)
    return plan


class Maker:
    share_of_values = 0.9  # of the numeric fluents, in :init

    def __init__(self, rng, features):
        self.rng, self.features = rng, features
        self.types = ["t0", "t1", "t2"] if "types" in features else []
        self.constants = [f"c{n}" for n in range(rng.randint(1, 2))]
        self.objects = [f"o{n}" for n in range(rng.randint(1, 2))]
        self.predicates = {f"p{n}": rng.choice((0, 1, 1, 2, 2, 3)) for n in range(4)}
        self.derived = {f"d{n}": rng.randint(0, 2) for n in range(3) if "derived" in features}
        self.functions = {f"f{n}": rng.randint(0, 2) for n in range(3) if "numbers" in features}

    def task(self):
        rng = self.rng
        parents = [rng.choice(["object", *self.types[:n]]) for n in range(len(self.types))]
        types = [
            w for pair in zip(self.types, parents, strict=True) for w in (pair[0], "-", pair[1])
        ]
        if self.types and rng.random() < 0.2:
            types += ["t2", "-", "t1"]
        costs = {"total-cost": 0, "price": 1} if "costs" in self.features else {}
        domain = [
            (":types", *types),
            (":constants", *self.declared(self.constants, either=False)),
            (":predicates", *self.signatures(self.predicates | self.derived)),
            (":functions", *self.object_fluents(), *self.signatures(self.functions | costs)),
            *(self.rule(name) for name in self.derived for _ in range(rng.randint(1, 2))),
            *(self.action(f"a{n}") for n in range(rng.randint(2, 4))),
        ]
        init = [atom for atom in self.ground(self.predicates) if rng.random() < 0.5]
        init += [
            ("=", f, rng.choice(_NUMBERS))
            for f in self.ground(self.functions)
            if rng.random() < self.share_of_values
        ]
        init += [("=", f, rng.randint(0, 3) * (len(f) - 1)) for f in self.ground(costs)]
        problem = [
            (":domain", "random"),
            (":objects", *self.declared(self.objects, either=False)),
            (":init", *init, *self.object_values(), *self.timed_literals()),
            (":goal", ("and", *self.goals())),
        ]
        domain += self.constraints(self.constants)
        problem += self.constraints(self.constants + self.objects) + self.metric()
        return tuple(
            f"(define ({kind} random)\n" + "\n".join(map(text, sections)) + ")"
            for kind, sections in (("domain", domain), ("problem", problem))
        )

    def metric(self):
        if self.functions and self.rng.random() < 0.5:
            measure = ("+", self.expression(self.constants), ("total-time",))
            return [(":metric", self.rng.choice(("minimize", "maximize")), measure)]
        return [(":metric", "minimize", ("total-cost",))] if "costs" in self.features else []

    def constraints(self, terms):
        return []

    def object_fluents(self):
        return []

    def object_values(self):
        return []

    def timed_literals(self):
        return []

    def goals(self):
        """Each has its own predicate, or is the one compound goal, so that none is repeated."""
        names = self.constants + self.objects
        symbols = self.predicates | self.derived
        chosen = self.rng.sample(list(symbols), self.rng.randint(1, 2))
        goals = [self.maybe_negated(self.atom({name: symbols[name]}, names)) for name in chosen]
        if "disjunction" in self.features and self.rng.random() < 0.5:
            goals.append(("or", self.condition(names), self.condition(names), goals.pop()))
        return goals

    def rule(self, name):
        """d0 and d1 may depend on each other. d2 may negate them, and depend on itself."""
        variables = ["?x", "?y"][: self.derived[name]]
        usable = {True: ["d0", "d1"], False: []}
        if name == "d2":
            usable = {True: ["d0", "d1", "d2"], False: ["d0", "d1"]}
        body = self.condition(variables + self.constants[:1], 3, usable)
        return (":derived", (name, *self.declared(variables)), body)

    def action(self, name):
        variables = ["?x", "?y", "?z"][: self.rng.choice((0, 1, 1, 2, 2, 3))]
        terms = variables * 2 + self.constants
        precondition = self.precondition(terms)
        effects = [self.effect(terms) for _ in range(self.rng.randint(1, 4))]
        if "costs" in self.features and self.rng.random() < 0.8:
            cost = self.rng.choice((self.rng.randint(0, 3), self.atom({"price": 1}, terms)))
            effects.append(("increase", ("total-cost",), cost))
        return (
            *(":action", name, ":parameters", self.declared(variables)),
            *(":precondition", ("and", *precondition), ":effect", ("and", *effects)),
        )

    def precondition(self, terms):
        return [self.condition(terms) for _ in range(self.rng.randint(0, 2))]

    def condition(self, terms, depth=2, usable=None, positive=True):
        """`usable` names the derived predicates that may stand in each polarity."""
        rng = self.rng

        def part(terms=terms, positive=positive):
            return self.condition(terms, depth - 1, usable, positive)

        kinds = {"equality": ["="], "numbers": ["compare"]}
        if depth > 0:
            kinds |= {"disjunction": ["or", "and"], "quantifiers": ["exists", "forall"]}
            if {"negation", "disjunction"} <= self.features:
                kinds |= {"negation": ["not", "imply"]}
        kind = self.kind(["atom"] * 4, kinds)
        if kind in ("and", "or"):
            return (kind, *(part() for _ in range(rng.choice((0, 1, 2, 2, 2, 3)))))
        if kind in ("not", "imply"):
            return (kind, part(positive=not positive), *([part()] if kind == "imply" else []))
        if kind in ("exists", "forall"):
            variables = self.fresh_variables()
            return (kind, self.declared(variables), part(terms + variables * 3))
        negated = "negation" in self.features and rng.random() < 0.3
        if kind == "=":
            literal = ("=", *rng.choices(terms, k=2))
        elif kind == "compare":
            relation = rng.choice(("<", "<=", "=", ">=", ">"))
            literal = (relation, self.atom(self.functions, terms), self.expression(terms))
        else:
            derived = usable[positive != negated] if usable else self.derived
            literal = self.atom(self.predicates | {d: self.derived[d] for d in derived}, terms)
        return ("not", literal) if negated else literal

    def effect(self, terms, depth=2):
        kinds = {"numbers": ["update"]}
        if depth > 0:
            kinds |= {"conditional-effects": ["when"], "quantifiers": ["forall"]}
        kind = self.kind(["add", "add", "delete"], kinds)
        if kind == "when":
            inner = (self.effect(terms, depth - 1) for _ in range(self.rng.randint(1, 2)))
            return ("when", self.condition(terms, 1), ("and", *inner))
        if kind == "forall":
            variables = self.fresh_variables()
            inner = self.effect(terms + variables * 3, depth - 1)
            return ("forall", self.declared(variables), inner)
        if kind == "update":
            word = self.rng.choice(
                ("assign", "increase", "increase", "decrease", "scale-up", "scale-down")
            )
            target = self.atom({f: self.functions[f] for f in ("f0", "f1")}, terms)
            return (word, target, self.expression(terms))
        atom = self.atom({p: self.predicates[p] for p in ("p0", "p1", "p2")}, terms)  # p3 is static
        return atom if kind == "add" else ("not", atom)

    def expression(self, terms, depth=1):
        symbol, count = self.rng.choice(
            (("+", 2), ("+", 3), ("-", 1), ("-", 2), ("*", 2), ("/", 2))
        )
        if depth > 0 and self.rng.random() < 0.3:
            return (symbol, *(self.expression(terms, depth - 1) for _ in range(count)))
        return self.rng.choice((self.rng.choice(_NUMBERS), self.atom(self.functions, terms)))

    def kind(self, always, by_feature):
        extra = [
            kind for name, kinds in by_feature.items() if name in self.features for kind in kinds
        ]
        return self.rng.choice(always + extra)

    def fresh_variables(self):
        return self.rng.sample(["?u", "?v", "?w", "?x"], self.rng.choice((1, 1, 2)))  # may shadow

    def maybe_negated(self, atom):
        return ("not", atom) if "negation" in self.features and self.rng.random() < 0.3 else atom

    def atom(self, symbols, terms):
        name = self.rng.choice(list(symbols))
        return (name, *self.rng.choices(terms, k=symbols[name]))

    def declared(self, names, either=True):
        if not self.types:
            return tuple(names)
        kinds = ["object", *self.types, *([("either", *self.rng.sample(self.types, 2))] * either)]
        return tuple(word for name in names for word in (name, "-", self.rng.choice(kinds)))

    def signatures(self, symbols):
        return [(name, *["?a", "?b", "?c"][:arity]) for name, arity in symbols.items()]

    def ground(self, symbols):
        names = self.constants + self.objects
        return [(s, *rest) for s, arity in symbols.items() for rest in product(names, repeat=arity)]
