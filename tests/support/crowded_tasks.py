"""Random tasks whose predicates have dozens or hundreds of facts.

Joins scan a predicate with up to 16 facts. Their indexes, rival atoms and semi-joins come into play
only beyond that, which the tasks of `random_tasks` seldom reach.
"""

from itertools import product

from random_tasks import FEATURES, Maker


def crowded_task(rng, features=FEATURES):
    return CrowdedMaker(rng, {name for name in sorted(features) if rng.random() < 0.6}).task()


class CrowdedMaker(Maker):
    def __init__(self, rng, features):
        super().__init__(rng, features)
        self.objects = [f"o{n}" for n in range(rng.randint(6, 8))]
        self.predicates = {f"p{n}": rng.choice((1, 2, 2, 2, 3, 3)) for n in range(4)}

    def precondition(self, terms):
        atoms = [self.atom(self.predicates, terms) for _ in range(self.rng.randint(1, 4))]
        return atoms + [self.condition(terms) for _ in range(self.rng.randint(0, 1))]

    def ground(self, symbols):
        """Some predicates are sparse, so that a semi-join often fails."""
        if symbols is not self.predicates:
            return super().ground(symbols)
        names = self.constants + self.objects
        shares = {name: self.rng.choice((0.2, 0.6, 1)) for name in symbols}
        return [
            (name, *arguments)
            for name, arity in symbols.items()
            for arguments in product(names, repeat=arity)
            if self.rng.random() < shares[name]
        ]
