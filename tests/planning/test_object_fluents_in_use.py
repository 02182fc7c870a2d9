"""Planning with object fluents, and what builds on it."""

import random
from collections import Counter

import pytest
from haulage import DOMAIN, NESTED_DOMAIN, PLAN, PROBLEM, haulage
from interpreter import Interpreter
from random_object_tasks import ObjectMaker
from random_tasks import FEATURES
from serve_client import served

from sofai import rl
from sofai.pddl import loads
from sofai.planning import Planner


def test_the_search_finds_the_shortest_plan():
    assert Planner(s2="search-opt").solve(haulage()).plan == PLAN


def test_the_search_minimises_a_cost_that_reads_a_term():
    task = loads(NESTED_DOMAIN, PROBLEM).replace(metric="minimize (total-cost)")
    assert task.validate(Planner(s2="search-opt").solve(task).plan).value == 4


def test_a_temporal_task_is_planned_around_a_timed_value():
    task = haulage(timed=True).replace(timed=[(1, ("=", "(dest box)", "harbour"))])
    task = task.replace(add=["(road depot harbour)"], values={"(length depot harbour)": 9})
    task = task.replace(goals=["(= (holder box) harbour)"])
    assert task.validate(Planner(s2="search", improve="off").solve(task).plan).valid


def shortest(interpreter, most=300):
    """The length of the shortest plan, None if there is none, or ... if the task is too large."""
    layer, seen, length = [interpreter.initial], set(), 0
    while layer and len(seen) < most:
        if any(all(interpreter.goals_met(state)) for state in layer):
            return length
        following = [new for state in layer for new in interpreter.successors(state).values()]
        keyed = {(new.facts, frozenset(new.values.items())): new for new in following}
        layer = [state for key, state in keyed.items() if key not in seen]
        seen |= keyed.keys()
        length += 1
    return ... if layer else None


@pytest.mark.seeded
def test_the_optimal_search_agrees_with_the_interpreter():
    planner, statuses = Planner(s2="search-opt"), Counter()
    for seed in range(150):
        rng = random.Random(seed)
        features = {name for name in sorted(FEATURES - {"numbers", "costs"}) if rng.random() < 0.6}
        texts = ObjectMaker(rng, features).task()
        length = shortest(Interpreter(*texts), most=60)
        if length is ...:
            continue
        result = planner.solve(loads(*texts))
        assert result.status == ("unsolvable" if length is None else "solved"), seed
        assert length is None or len(result.plan) == length, seed
        statuses[result.status] += 1
    assert min(statuses["solved"], statuses["unsolvable"]) > 20


def test_serve_takes_and_gives_their_values():
    task = haulage()
    data = {"objects": task.objects, "facts": sorted(task.initial_state.facts)}
    data |= {"values": task.initial_state.values, "goals": task.goals}
    with served("--s2", "search") as client:
        client.ask({"op": "domain", "name": "haulage", "domain": DOMAIN})
        assert task.validate(client.ask({"op": "plan", "domain": "haulage"} | data)["plan"]).valid
        change = {"replace": {"values": {"(loc t1)": "market", "(loc t2)": None}}}
        values = client.ask({"op": "task", "domain": "haulage"} | data | change)["values"]
    assert (values["(loc t1)"], "(loc t2)" in values) == ("market", False)


def test_an_environment_observes_them_as_facts():
    env = rl.Env(haulage())
    observation, _ = env.reset(seed=0)
    assert observation["facts"][env.facts.index("(= (loc t1) depot)")] == 1
    assert observation["goal"][env.facts.index("(= (holder box) market)")] == 1
