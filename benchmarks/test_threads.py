"""The time to the first plan on two threads beside one. It needs two idle cores."""

import time

import pytest
from suites import problems_in

from sofai.core.budget import usable_cores
from sofai.pddl import load
from sofai.planning import Planner

LEAST_SECONDS, MOST_SECONDS = 0.3, 5


def timed_plan(task, threads, time_limit):
    planner = Planner("none", "search", improve="off", threads=threads, memory_limit=4096)
    began = time.perf_counter()
    plan = planner.solve(task, time_limit).plan
    return time.perf_counter() - began, plan


@pytest.mark.skipif(usable_cores() < 2, reason="it needs two cores")
def test_two_threads_find_the_same_plan_sooner(ratio, data):
    pairs = []
    for name, domain, problem in problems_in(data / "classical"):
        task = load(domain, problem)
        alone, plan = timed_plan(task, 1, MOST_SECONDS)
        # A plan that comes at the limit has not been shortened.
        if LEAST_SECONDS <= alone < MOST_SECONDS and plan is not None:
            together, same_plan = timed_plan(task, 2, 3 * MOST_SECONDS)
            assert same_plan == plan, name
            pairs.append((together, alone))
    pairs.sort(key=lambda pair: pair[0] / pair[1])
    what = f"A first plan of `search`, at the median gain of {len(pairs)} problems"
    ratio(what, "One thread", *pairs[len(pairs) // 2], 1.5, noise=0, column="Two threads")
    ratio("The same, at the least gain", "One thread", *pairs[-1], column="Two threads")
