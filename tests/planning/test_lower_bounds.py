"""`result.lower_bound`: no plan is below it, and it is of some use."""

import math
import os
import random

import pytest
from constrained_tasks import ring, timed_ring
from exhaustive_timed import random_tiny_task
from random_shops import ENCODINGS, FEATURES, Writer, least_cost, random_shop

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled, least_cost_of
from sofai.planning import Planner

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))
ONLY_THE_BOUND = {"timed-bound": 1e6}


def bound_and_cost(task):
    """The engine's own bound, which the agent would cut down to the cost, and its best plan's."""
    engine = _native.Search(compiled(task), 1 << 28, shares=ONLY_THE_BOUND)
    plans = [engine.run(seconds) for seconds in (0.02, 0.002, 0.002, 0.002)]
    costs = [plan.cost for plan in plans if plan is not None and plan.cost is not None]
    return engine.lower_bound, min(costs, default=math.inf)


@pytest.mark.seeded
def test_no_schedule_of_a_random_shop_is_below_the_bound():
    reached = 0
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        encoding = {part: rng.choice(ways) for part, ways in ENCODINGS.items()}
        shop = random_shop(rng, set(rng.sample(FEATURES, seed % 4)))
        shop.are_setups_included = encoding["setup"] == "included"
        writer = Writer(shop, encoding)
        if math.isfinite(cost := least_cost(shop)):
            bound, _ = bound_and_cost(loads(writer.domain(), writer.problem()))
            assert bound <= cost + 1e-9, seed
            reached += bound > cost - 1e-9
    assert reached > EXAMPLES / 20


@pytest.mark.seeded
def test_no_plan_with_overlapping_steps_is_below_the_bound():
    reached = 0
    for seed in range(EXAMPLES):
        texts = random_tiny_task(random.Random(seed))
        bound, cost = bound_and_cost(loads(*texts))
        assert bound <= cost + 1e-9, seed
        reached += bound > cost - 1e-9
    assert reached > EXAMPLES / 20


def test_the_load_of_a_pool_of_machines_bounds_the_makespan():
    domain = """(define (domain pool) (:types job machine)
      (:predicates (free ?m - machine) (done ?j - job))
      (:durative-action run :parameters (?j - job ?m - machine) :duration (= ?duration 4)
        :condition (at start (free ?m))
        :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j)))))"""
    problem = """(define (problem p) (:domain pool) (:objects a b c - job m n - machine)
      (:init (free m) (free n)) (:goal (and (done a) (done b) (done c))))"""
    result = Planner(improve="full").solve(loads(domain, problem), 0.2)
    assert (result.lower_bound, result.cost, result.optimal) == (6, 8.002, False)
    assert str(result).endswith("cost 8.002, bound 6 (gap 25.0%)")
    assert result.to_json()["lower_bound"] == 6


def test_an_optimal_plan_is_its_own_bound():
    result = Planner(s1="none", s2="search-opt").solve(ring(), 10)
    assert (result.lower_bound, result.gap) == (2, 0)
    assert str(result).endswith("cost 2")


def test_under_maximize_the_bound_is_the_most_that_a_plan_could_be_worth():
    task = timed_ring(metric="maximize (- 10 (total-time))")
    result = Planner(improve="full").solve(task, 0.2)
    assert (result.cost, result.lower_bound) == (7.998, 8)


@pytest.mark.parametrize(
    ("metric", "cost"),
    [
        ("", 0),
        ("minimize (+ 3 (total-cost))", 3),
        ("maximize (fuel)", -9),
        ("minimize (fuel)", -math.inf),
        ("minimize (* (total-cost) (total-cost))", -math.inf),
    ],
)
def test_a_cost_that_nothing_lowers_is_bounded_by_where_it_starts(metric, cost):
    assert least_cost_of(ring(metric=metric)) == cost
