"""What grounding finds reachable, against the plain Python interpreter, on random tasks."""

import random
from math import inf

import pytest
from interpreter import Interpreter, text
from random_tasks import FEATURES, Maker

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

pytestmark = pytest.mark.seeded

SEEDS = range(100)


class EveryAtomMaker(Maker):
    """The goal is every ground atom, so the goals that are out of reach show all that is."""

    def goals(self):
        return list(self.ground(self.predicates))


def changeable_atoms_and_those_out_of_reach(domain, problem):
    """Grounding is only asked about the predicates that some effect mentions."""
    task, interpreter = loads(domain, problem), Interpreter(domain, problem)
    effects = " ".join(text(action[":effect"]) for action in interpreter.actions.values())
    atoms = {text(goal) for goal in interpreter.goals if f"({goal[0]}" in effects}
    return atoms, set(_native.goals_out_of_reach(compiled(task), inf, 64 << 20))


def reachable_without_deletes(interpreter):
    state = interpreter.initial
    while True:
        added = [after.facts for after in interpreter.successors(state).values()]
        facts = state.facts.union(*added)
        if facts == state.facts:
            return set(map(text, facts))
        state = state._replace(facts=facts)


def test_in_strips_it_reaches_just_what_is_reachable_without_deletes():
    tasks_with_both = 0
    for seed in SEEDS:
        texts = EveryAtomMaker(random.Random(seed), {"types"}).task()
        interpreter = Interpreter(*texts)
        atoms, out_of_reach = changeable_atoms_and_those_out_of_reach(*texts)
        reachable = reachable_without_deletes(interpreter)
        assert out_of_reach == atoms - reachable, seed
        tasks_with_both += bool(out_of_reach) and len(reachable) > len(interpreter.initial.facts)
    assert tasks_with_both > len(SEEDS) / 5


def test_no_fact_that_a_walk_makes_true_is_out_of_reach():
    tasks_with_both = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        features = {name for name in sorted(FEATURES) if rng.random() < 0.7}
        texts = EveryAtomMaker(rng, features).task()
        interpreter = Interpreter(*texts)
        _, out_of_reach = changeable_atoms_and_those_out_of_reach(*texts)
        state, seen = interpreter.initial, set()
        for _ in range(6):
            successors = list(interpreter.successors(state).values())
            seen.update(*(after.facts for after in successors))
            state = rng.choice(successors or [state])
        assert out_of_reach.isdisjoint(map(text, seen)), seed
        tasks_with_both += bool(out_of_reach and seen - interpreter.initial.facts)
    assert tasks_with_both > len(SEEDS) / 5
