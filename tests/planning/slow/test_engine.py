"""The engine against an exhaustive search in the plain Python interpreter, on random tasks."""

import heapq
import itertools
import math
import os
import random
from functools import cache

import pytest
from interpreter import Interpreter, text
from lifting import without_grounding
from random_tasks import FEATURES, random_task

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled, metric_of
from sofai.planning.training._labeller import Labeller

pytestmark = pytest.mark.seeded

# The interpreter is slow. Set SOFAI_RANDOM_TASKS for a longer run.
SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "160")))
MOST_STATES = 40
MEMORY = 256 << 20
TOTAL_COST = ("total-cost",)
LANGUAGES = {
    "whole": FEATURES,
    "classical": FEATURES - {"numbers"},
    "strips": {"types", "negation", "costs"},
}


def optimal_cost(interpreter):
    """Dijkstra's algorithm over every state. None if there are too many, and infinite if there is
    no plan. Under `maximize` the cost is the metric with its sign changed.
    """
    counts_steps = not interpreter.metric or "total-time" in text(interpreter.metric[1])
    sign = -1 if interpreter.metric and interpreter.metric[0] == "maximize" else 1
    order = itertools.count()
    queue, seen, best = [(0, next(order), interpreter.initial)], set(), math.inf
    while queue:
        *_, state = heapq.heappop(queue)
        values = {name: value for name, value in state.values.items() if name != TOTAL_COST}
        # Where longer plans are better, the number of steps is part of the state.
        key = (state.facts, frozenset(values.items()), state.steps if sign < 0 else 0)
        if key in seen:
            continue
        seen.add(key)
        if len(seen) > MOST_STATES:
            return None
        if all(interpreter.goals_met(state)):
            metric = interpreter.metric[1] if interpreter.metric else ("total-time",)
            value = interpreter.value(metric, state, {})
            if value is None:
                return None
            best = min(best, sign * value)
        for after in interpreter.successors(state).values():
            spent = after.steps if counts_steps else after.values[TOTAL_COST]
            heapq.heappush(queue, (spent, next(order), after))
    return best


@cache
def solved_by_exhaustion(language):
    """Each task with its optimal cost. A random walk supplies goals that take several steps."""
    found = []
    for seed in SEEDS:
        rng = random.Random(seed)
        domain, problem = random_task(rng, LANGUAGES[language])
        if seed % 2:
            problem = with_goals_from_a_walk(rng, domain, problem)
        cost = optimal_cost(Interpreter(domain, problem))
        if cost is not None:
            found.append((seed, loads(domain, problem), cost))
    assert sum(math.isinf(cost) for *_, cost in found) > len(SEEDS) / 30
    assert sum(math.isfinite(cost) for *_, cost in found) > len(SEEDS) / 10
    return found


def with_goals_from_a_walk(rng, domain, problem):
    interpreter = Interpreter(domain, problem)
    state = interpreter.initial
    for _ in range(6):
        state = rng.choice([state, *interpreter.successors(state).values()])
    goals = sorted(state.facts - interpreter.initial.facts)
    goals += [("not", fact) for fact in sorted(interpreter.initial.facts - state.facts)]
    for fluent, value in sorted(state.values.items()):
        if fluent != TOTAL_COST and value != interpreter.initial.values.get(fluent):
            goals.append(("=", fluent, f"{value:.12f}"))
    if not goals:
        return problem
    old = text((":goal", ("and", *interpreter.goals)))
    return problem.replace(old, text((":goal", ("and", *goals))))


def cost_of(task, plan):
    verdict = task.validate(plan.steps())
    assert verdict.valid
    return -verdict.value if metric_of(task) == "maximize" else verdict.value


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_optimal_search_finds_the_optimal_cost_or_proves_that_there_is_no_plan(language):
    for seed, task, cost in solved_by_exhaustion(language):
        engine = _native.Search(compiled(task), MEMORY, optimal=True)
        plan = engine.run(20)
        if math.isinf(cost):
            assert plan is None, seed
            assert engine.status == "unsolvable", seed
        else:
            assert engine.status == "optimal", seed
            assert cost_of(task, plan) == pytest.approx(cost), seed


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_anytime_search_gives_ever_cheaper_plans_and_ends_with_a_proof(language):
    for seed, task, cost in solved_by_exhaustion(language):
        engine = _native.Search(compiled(task), MEMORY)
        costs = []
        while (plan := engine.run(20)) is not None:
            costs.append(cost_of(task, plan))
            assert engine.lower_bound <= cost + 1e-9, seed
        assert (engine.status == "unsolvable") == math.isinf(cost), seed
        if math.isfinite(cost):
            assert engine.status == "optimal", seed
            assert costs == sorted(costs, reverse=True), seed
            assert costs[-1] == pytest.approx(cost), seed


@pytest.mark.parametrize("language", LANGUAGES)
def test_lm_cut_never_overestimates_and_no_dead_end_is_false(language):
    for seed, task, cost in solved_by_exhaustion(language):
        if math.isinf(cost):
            continue
        estimates = _native.estimates(compiled(task), MEMORY)
        assert estimates["lower_bound"] <= cost + 1e-9, seed
        assert math.isfinite(estimates["ff"]), seed
        assert not estimates["mutex_dead_end"], seed


@pytest.mark.parametrize("worker", ["lifted", "lifted-width"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_lifted_search_is_sound_and_complete(language, worker):
    for seed, task, cost in solved_by_exhaustion(language):
        engine = without_grounding(task, worker)
        plan = engine.run(20)
        assert (plan is None) == (engine.status == "unsolvable") == math.isinf(cost), seed
        assert set(engine.work) <= {worker}, seed
        assert plan is None or check_plan(task, plan).valid, seed


@pytest.mark.parametrize("worker", ["numeric-distance", "numeric-width", "numeric-supplies"])
def test_each_numeric_search_is_sound_and_complete(worker):
    others = dict.fromkeys(set(_native.worker_names()) - {"grounding", worker}, 0)
    searched = 0
    for seed, task, cost in solved_by_exhaustion("whole"):
        engine = _native.Search(compiled(task), MEMORY, shares=others)
        plan = engine.run(20)
        if worker not in engine.work:
            continue  # it does not suit the task
        searched += 1
        assert (plan is None) == (engine.status == "unsolvable") == math.isinf(cost), seed
        assert plan is None or check_plan(task, plan).valid, seed
    assert searched > 0 or worker == "numeric-supplies"  # few random tasks use anything up


@pytest.mark.parametrize("language", LANGUAGES)
def test_plans_from_parts_are_valid_and_their_failure_proves_nothing(language):
    solvable = solved = 0
    for seed, task, cost in solved_by_exhaustion(language):
        engine = without_grounding(task, "parts")
        plan = engine.run(20)
        assert engine.status != "unsolvable", seed
        assert plan is None or check_plan(task, plan).valid, seed
        solvable += math.isfinite(cost)
        solved += plan is not None
    assert solved >= 0.9 * solvable


def test_the_state_space_for_training_labels_has_the_same_optimal_costs():
    for seed, task, cost in solved_by_exhaustion("classical"):
        if metric_of(task) is None:
            assert Labeller().optimal_cost(task) == cost, seed
