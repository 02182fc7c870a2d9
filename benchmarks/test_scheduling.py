"""Job shops, projects and Solomon's routing problems as plain PDDL, beside CP-SAT and PyVRP.

Each solver has one thread and the same limit. Ours includes reading and grounding, and theirs does
not include making the model. Our makespans include the gaps that PDDL needs between steps.
"""

import json
import runpy
from functools import cache
from pathlib import Path
from statistics import geometric_mean

import pytest
from cpu_times import assert_that_val_accepts

from sofai.planning import Planner

specialists = runpy.run_path(str(Path(__file__).with_name("specialists.py")))

SECONDS = 5
# By family: the peer's name, its package, and the function that runs it.
PEERS = {
    "jobshop": ("CP-SAT", "ortools", specialists["cp_sat_makespan"]),
    "project": ("CP-SAT", "ortools", specialists["cp_sat_makespan"]),
    "routing": ("PyVRP", "pyvrp", specialists["pyvrp_distance"]),
}


def best_known_in(data, family):
    """The best known cost, by the problem's file."""
    folder = data / "scheduling"
    values = json.loads((folder / "reference.json").read_text())
    return {folder / name: value for name, value in values.items() if name.startswith(f"{family}/")}


@cache
def solved(problem):
    files = problem.with_name("domain.pddl"), problem
    result = Planner(improve="full", threads=1).solve_files(*files, SECONDS)
    assert result.status == "solved", problem
    assert_that_val_accepts(*files, result)
    return result


def mean_ratio(costs, best_known):
    return geometric_mean(costs[path] / best for path, best in best_known.items())


@pytest.mark.parametrize("family", PEERS)
def test_all_are_solved_near_the_best_known(benchmark, at_most, data, family):
    best_known = best_known_in(data, family)
    costs = benchmark.pedantic(lambda: {path: solved(path).cost for path in best_known})
    at_most(f"{family}, cost", mean_ratio(costs, best_known), 1.15, noise=0, unit="x best known")
    latest = max(solved(path).first_seconds for path in best_known)
    at_most(f"{family}, the latest first plan", latest, 1)


@pytest.mark.parametrize("family", PEERS)
def test_beside_the_specialist(benchmark, ratio, data, family):
    peer, package, cost_of = PEERS[family]
    pytest.importorskip(package)
    best_known = best_known_in(data, family)
    theirs = benchmark.pedantic(lambda: {path: cost_of(path, SECONDS) for path in best_known})
    ours = {path: solved(path).cost for path in best_known}
    for path in best_known:
        ratio(f"{family} {path.stem}", peer, ours[path], theirs[path], unit="units")
    means = [mean_ratio(costs, best_known) for costs in (ours, theirs)]
    ratio(f"{family}, cost", peer, *means, 1, noise=0.005, unit="x best known")
