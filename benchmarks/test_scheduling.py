"""Job shops, projects and Solomon's routing problems as plain PDDL, beside CP-SAT and PyVRP.

Each solver has one thread and the same limit. Ours includes reading and grounding, and theirs does
not include making the model. Our makespans include the gaps that PDDL needs between steps.
"""

import json
from functools import cache
from statistics import geometric_mean

import pytest
import specialists
from cpu_times import assert_that_val_accepts

from sofai.planning import Planner

SECONDS = 5
# By family: the peer's name, its package, and the function that runs it.
PEERS = {
    "jobshop": ("CP-SAT", "ortools", specialists.cp_sat_makespan),
    "project": ("CP-SAT", "ortools", specialists.cp_sat_makespan),
    "routing": ("PyVRP", "pyvrp", specialists.pyvrp_distance),
}
TITLES = {"jobshop": "Job shops", "project": "Projects", "routing": "Routes with time windows"}

pytestmark = pytest.mark.one_core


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


def percent_above(costs, best_known):
    return 100 * (geometric_mean(costs[path] / best for path, best in best_known.items()) - 1)


@pytest.mark.parametrize("family", PEERS)
def test_all_are_solved_near_the_best_known(benchmark, at_most, data, family):
    best_known = best_known_in(data, family)
    costs = benchmark.pedantic(lambda: {path: solved(path).cost for path in best_known})
    at_most(TITLES[family], percent_above(costs, best_known), 15, noise=0, unit="%")
    latest = max(solved(path).first_seconds for path in best_known)
    at_most(TITLES[family], latest, 1, column="sofai's latest first plan")


@pytest.mark.parametrize("family", PEERS)
def test_beside_the_specialist(benchmark, measured, data, family):
    peer, package, cost_of = PEERS[family]
    pytest.importorskip(package)
    best_known = best_known_in(data, family)
    theirs = benchmark.pedantic(lambda: {path: cost_of(path, SECONDS) for path in best_known})
    ours = {path: solved(path).cost for path in best_known}
    for path in best_known:
        print(f"{path.stem}: sofai {ours[path]}, {peer} {theirs[path]}")
    our_excess, their_excess = (percent_above(costs, best_known) for costs in (ours, theirs))
    most = their_excess + 0.5  # half a percent of the cost is noise
    measured(
        TITLES[family], our_excess, unit="%", peer=peer, theirs=their_excess, most=most, noise=0
    )
