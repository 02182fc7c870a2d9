"""The agent on recorded and on simulated solvers, and the time that a decision takes."""

import json
import random
import time
from statistics import fmean, median

import pytest
from scripted_solvers import Clock
from simulated_solvers import (
    gap_closed,
    recorded_problems,
    selecting_agent,
    shortfall,
    values_of_a_pair,
)

from sofai.core import Budget

SOLVERS, FEATURES, REMEMBERED = 20, 100, 10_000
ORDERS = 10
RULES = {"agent": "The agent", "s1 then s2": "The cascade", "s1": "S1 alone", "s2": "S2 alone"}


@pytest.mark.one_core
def test_selection_among_recorded_solvers(benchmark, measured, data):
    limits = json.loads((data / "selection/limits.json").read_text())

    def replay():
        return {
            name: gap_closed(*recorded_problems(data / "selection" / name), limit)
            for name, limit in limits.items()
        }

    closed = benchmark.pedantic(replay)
    details = {"column": "In the data's order", "unit": "%", "noise": 0}
    for name, share in closed.items():
        measured(name.removesuffix(".csv"), 100 * share, least=-10, **details)
    measured("Mean", 100 * fmean(closed.values()), least=55, **details)


@pytest.mark.one_core
def test_selection_in_other_orders(benchmark, measured, data):
    """A few timeouts decide the figure for one order, so this one is the steadier."""
    limits = json.loads((data / "selection/limits.json").read_text())

    def mean_over_orders(name):
        names, problems = recorded_problems(data / "selection" / name)
        closed = []
        for seed in range(1, ORDERS + 1):
            shuffled = list(problems)
            random.Random(seed).shuffle(shuffled)
            closed.append(gap_closed(names, shuffled, limits[name]))
        return fmean(closed)

    closed = benchmark.pedantic(lambda: {name: mean_over_orders(name) for name in limits})
    for name, share in {**closed, "Mean": fmean(closed.values())}.items():
        column = f"The mean of {ORDERS} other orders"
        measured(name.removesuffix(".csv"), 100 * share, column=column, unit="%")


@pytest.mark.one_core
@pytest.mark.parametrize("with_features", [False, True])
def test_random_pairs_beside_the_best_simple_rule(benchmark, measured, with_features):
    def replay():
        return [values_of_a_pair(seed, with_features) for seed in range(200)]

    pairs = benchmark.pedantic(replay)
    features = "two features that tell nothing" if with_features else "no features"
    for rule, title in RULES.items():
        shortfalls = [100 * shortfall(values, rule) for values in pairs]
        details = {"column": title, "unit": "%", "most": 10 if rule == "agent" else None}
        measured(f"Mean, with {features}", fmean(shortfalls), noise=0, **details)
        measured(f"Worst, with {features}", max(shortfalls), noise=0, **details)


def problem_of(rng, names):
    """Each solver is quickest where its own feature is high."""
    features = [rng.random() for _ in range(FEATURES)]
    hardness = rng.lognormvariate(0, 1.5)
    problem = {"features": features}
    for name, feature in zip(names, features, strict=False):
        problem[name] = (hardness * 100 ** (1 - feature) * rng.lognormvariate(0, 1), 1.0, 0.0)
    return problem


def test_a_decision_among_many_solvers(benchmark, at_most):
    rng, names = random.Random(0), [f"solver {number}" for number in range(SOLVERS)]
    agent = selecting_agent(names)
    for _ in range(REMEMBERED):
        agent.solve(problem_of(rng, names), Budget(300, Clock()))

    def decide():
        """The solvers take no real time, so all of it is the agent's."""
        seconds = {}
        for _ in range(500):
            problem = problem_of(rng, names)
            start = time.perf_counter()
            decision = agent.solve(problem, Budget(300, Clock()))
            took = time.perf_counter() - start
            seconds.setdefault(len(decision.trace.attempts), []).append(took)
        return seconds

    seconds = benchmark.pedantic(decide)
    each = [took / turns for turns, times in seconds.items() for took in times]
    at_most(f"A solve with one decision among {SOLVERS} solvers", median(seconds[1]), 1e-3, noise=0)
    at_most("Each decision of any solve among them, on average", fmean(each), 1e-3, noise=0)
