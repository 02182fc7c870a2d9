"""Job shops, projects and Solomon's routing problems as plain PDDL, beside CP-SAT and PyVRP.

Each solver has one thread and the same limit. Ours includes reading and grounding, and theirs does
not include making the model. Our makespans include the gaps that PDDL needs between steps.
"""

import json
from functools import partial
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


def solved(problem):
    files = problem.with_name("domain.pddl"), problem
    result = Planner(improve="full", threads=1).solve_files(*files, SECONDS)
    assert result.status == "solved", problem
    assert_that_val_accepts(*files, result)
    return result


def percent_above(costs, best_known):
    return 100 * (geometric_mean(costs[path] / best for path, best in best_known.items()) - 1)


@pytest.mark.parametrize("family", PEERS)
def test_beside_the_specialist(benchmark, measured, data, family):
    best_known = best_known_in(data, family)
    results = benchmark.pedantic(lambda: {path: solved(path) for path in best_known})
    ours = percent_above({path: result.cost for path, result in results.items()}, best_known)
    record = partial(measured, TITLES[family], noise=0)
    record(ours, unit="%", most=15)
    latest = max(result.first_seconds for result in results.values())
    record(latest, column="sofai's slowest first plan", most=1)

    peer, package, cost_of = PEERS[family]
    pytest.importorskip(package)
    theirs = percent_above({path: cost_of(path, SECONDS) for path in best_known}, best_known)
    most = theirs + 0.5  # half a percent of the cost is noise
    record(ours, unit="%", peer=peer, theirs=theirs, most=most)
