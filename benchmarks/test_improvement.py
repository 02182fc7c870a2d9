"""What the agent makes of its time: cheaper plans, and no wait where none is to be had.

The comparison with Kairos's anytime search is the sweep in sweeps/improvement.toml.
"""

import json
import time
from statistics import geometric_mean, median

import pytest

from sofai.core import Proposal
from sofai.pddl import load, loads
from sofai.pddl._internal import check_plan
from sofai.planning import Planner, domains


def checked(task, result):
    verdict = task.validate(result.plan)
    assert (result.status, verdict.valid, verdict.value) == ("solved", True, result.cost)
    return result


def warehouses(data):
    folder = data / "warehouse/costs"
    problems = sorted(folder.glob("*-*.pddl"))
    return {problem.name: load(folder / "domain.pddl", problem) for problem in problems}


def test_warehouse_costs_at_a_tenth_of_a_second(benchmark, ratio, data):
    reference = json.loads((data / "warehouse/reference.json").read_text())
    tasks = warehouses(data)
    results = benchmark.pedantic(lambda: [Planner().solve(task, 0.1) for task in tasks.values()])
    ours = geometric_mean(result.cost for result in map(checked, tasks.values(), results))
    theirs = geometric_mean(reference[f"costs/{name}"] for name in tasks)
    what = "All of them, with default settings and 0.1 s"
    ratio(what, "A greedy dispatcher", ours, theirs, 1, noise=0, unit="")


def test_a_long_limit_is_not_used_up(benchmark, at_most, data):
    tasks = warehouses(data).values()
    results = benchmark.pedantic(lambda: [Planner().solve(task, 60) for task in tasks])
    longest = max(result.seconds for result in map(checked, tasks, results))
    at_most("warehouse costs with 60 s, the longest solve", longest, 3)


@pytest.mark.parametrize("limit", [0.05, 1])
def test_a_full_improvement_keeps_its_deadline(benchmark, at_most, data, limit):
    planner, tasks = Planner(improve="full"), list(warehouses(data).values())

    def timed(task):
        began = time.perf_counter()
        result = planner.solve(task, limit)
        seconds = time.perf_counter() - began
        if result.plan is not None:
            checked(task, result)
        return seconds

    times = benchmark.pedantic(lambda: [timed(task) for task in tasks])
    at_most(f"--improve full with {limit} s, the longest solve", max(times), limit + 0.01, noise=0)


def test_the_published_problems_do_not_wait_for_improvement(benchmark, ratio, data):
    planners = {mode: Planner(improve=mode) for mode in ("auto", "off")}
    times = {mode: [] for mode in planners}

    def solve_all():
        for problem in sorted(data.glob("paper/*/problems/*")):
            task = load(problem.parents[1] / "domain.pddl", problem)
            planners["off"].solve(task)  # so that both find the caches warm
            for mode, planner in planners.items():
                times[mode].append(checked(task, planner.solve(task)).seconds)

    benchmark.pedantic(solve_all)
    ratio(
        "the published problems, geometric mean",
        "--improve off",
        *map(geometric_mean, times.values()),
        1,
    )


def test_the_agent_s_own_time(benchmark, at_most):
    task = loads(domains.domain_text("ferry"), domains.generate("ferry", 6))
    proposal = Proposal(check_plan(task, Planner().solve(task).plan).plan)

    class Ready:
        name = "ready"

        def solve(self, task, context):
            return proposal

    checked(task, benchmark(Planner(Ready()).solve, task))
    at_most(
        "A whole solve of a `Planner` whose S1 has its plan ready",
        median(benchmark.stats.stats.data),
        100e-6,
    )
