"""How late `solve` returns, and whether memory grows."""

import random
import resource
import time
from pathlib import Path
from statistics import quantiles

import pytest
from small_tasks import feature_task, pigeons_task

from sofai.pddl import load, loads
from sofai.planning import Planner, domains


def bundled(domain, size, **options):
    return loads(domains.domain_text(domain), domains.generate(domain, size, **options))


def lateness(solve, *problem, limit):
    """Seconds past the limit, and the result."""
    began = time.perf_counter()
    result = solve(*problem, limit)
    return time.perf_counter() - began - limit, result


def assert_honest(result, read_task):
    """A solve either ran out of time, or gave a valid plan."""
    if result.status == "solved":
        assert read_task().validate(result.plan).valid
    else:
        assert (result.status, result.plan) == ("timeout", None), result.trace


@pytest.mark.parametrize("stored", [False, True], ids=["in memory", "stored"])
def test_short_limits(benchmark, at_most, tmp_path, stored):
    """These tasks are large or hard enough that most solves run into the limit."""
    tasks = [pigeons_task(14), bundled("blocksworld", 200), bundled("blocksworld", 900)]
    tasks += [bundled("hanoi", 18), bundled("ferry", 500, places=200)]
    planner = Planner(s2="search", memory=tmp_path if stored else None)
    rng, late, statuses = random.Random(0), [], []

    def solve():
        task = rng.choice(tasks)
        seconds, result = lateness(planner.solve, task, limit=rng.uniform(0.01, 0.1))
        assert_honest(result, lambda: task)
        late.append(seconds)
        statuses.append(result.status)

    benchmark.pedantic(solve, rounds=400)
    assert statuses.count("timeout") > len(statuses) / 2
    what = "Limits of 10 to 100 ms, 99th percentile of 400 solves" + ", with `memory=`" * stored
    at_most(what, quantiles(late, n=100)[98], 0.005)


@pytest.mark.parametrize("stage", ["parsing", "inference", "grounding", "search"])
def test_worst_lateness(benchmark, at_most, tmp_path, stage):
    domain, problem = tmp_path / "d", tmp_path / "p"
    name, options, solvers, limits = {
        "parsing": ("ferry", {"size": 10, "places": 1000}, {}, [0.02, 0.05, 0.1]),
        "inference": ("blocksworld", {"size": 1000}, {"s2": []}, [0.05, 0.2, 0.5, 1]),
        "grounding": ("gripper", {"size": 3000, "places": 300}, {"s1": []}, [0.3, 1, 3]),
        "search": ("hanoi", {"size": 25}, {"s1": []}, [1, 10]),
    }[stage]
    domain.write_text(domains.domain_text(name))
    problem.write_text(domains.generate(name, **options))
    planner, late = Planner(**{"s2": "search"} | solvers), []

    def solve():
        seconds, result = lateness(planner.solve_files, domain, problem, limit=limits[len(late)])
        assert_honest(result, lambda: load(domain, problem))
        late.append(seconds)

    benchmark.pedantic(solve, rounds=len(limits))
    at_most(f"The worst during {stage}", max(late), 0.05)


def test_memory_over_100_000_solves(benchmark, at_most):
    texts = [
        (domains.domain_text(name), domains.generate(name, 2, seed=seed))
        for name in domains.NAMES
        for seed in range(10)
    ]
    planner, unknown = Planner(), feature_task()

    def resident_kib_after(solves):
        for index in range(solves // 2):
            assert planner.solve(loads(*texts[index % len(texts)])).system == 1
            assert planner.solve(unknown).system == 2
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * resource.getpagesize() // 1024

    before = resident_kib_after(2000)
    growth = benchmark.pedantic(resident_kib_after, (100_000,), rounds=1) - before
    at_most("100,000 solves", growth, 2048, noise=0, unit="KiB")
