"""Vehicle routing with time windows: Solomon's instances as plain PDDL, beside PyVRP.

Each solver has one thread and the same limit. Ours includes reading and grounding, and PyVRP's
does not include making its model.
"""

import json
import re
import subprocess
from statistics import geometric_mean

import pytest
from cpu_times import VAL

from sofai.pddl import load
from sofai.planning import Planner

SECONDS = 5


@pytest.fixture(scope="module")
def best_known(data):
    """The best known distance, by the problem's file."""
    folder = data / "scheduling"
    values = json.loads((folder / "reference.json").read_text())
    return {folder / name: value for name, value in values.items() if name.startswith("routing/")}


@pytest.fixture(scope="module")
def results(best_known):
    planner = Planner(improve="full", threads=1)
    return {path: planner.solve_files(domain_of(path), path, SECONDS) for path in best_known}


def domain_of(problem):
    return problem.with_name("domain.pddl")


def mean_ratio(costs, best_known):
    return geometric_mean(costs[path] / best for path, best in best_known.items())


def pyvrp_distance(problem, seconds):
    """A window's closing time is rounded down, which takes away the room to keep steps apart."""
    import pyvrp
    from pyvrp.stop import MaxRuntime

    text = problem.read_text()
    objects = load(domain_of(problem), problem).objects
    numbers = {
        tuple(fluent.split()): int(value)
        for fluent, value in re.findall(r"\(= \(([^()]+)\) (\d+)\)", text)
    }
    opens = {name: int(time) for time, name in re.findall(r"\(at (\d+) \(open (\w+)\)\)", text)}
    closes = {
        atom: int(time)
        for time, atom in re.findall(r"\(at (\d+)[.\d]* \(not \(([^()]+)\)\)\)", text)
    }

    model = pyvrp.Model()
    places = {name: model.add_location(0, 0) for name in ("depot", *objects["customer"])}
    model.add_depot(places["depot"])
    vehicles = objects["vehicle"]
    model.add_vehicle_type(
        len(vehicles), numbers["capacity", vehicles[0]], tw_late=closes["working-hours"]
    )
    for name in objects["customer"]:
        model.add_client(
            places[name],
            delivery=numbers["demand", name],
            service_duration=numbers["service-time", name],
            tw_early=opens.get(name, 0),
            tw_late=closes[f"open {name}"],
        )
    for (function, *ends), value in numbers.items():
        if function == "distance":
            model.add_edge(places[ends[0]], places[ends[1]], value, value)
    return model.solve(MaxRuntime(seconds), collect_stats=False, display=False).cost()


def test_all_are_solved_near_the_best_known(benchmark, at_most, results, best_known):
    costs = benchmark.pedantic(lambda: {path: result.cost for path, result in results.items()})
    assert {result.status for result in results.values()} == {"solved"}
    at_most("routing, distance", mean_ratio(costs, best_known), 1.15, noise=0, unit="x best known")
    at_most("routing, the latest first plan", max(r.first_seconds for r in results.values()), 1)


@pytest.mark.skipif(VAL is None, reason="VAL's Validate is not on PATH")
def test_val_accepts_every_plan(results, tmp_path):
    for problem, result in results.items():
        (tmp_path / "plan").write_text(f"{result}\n")
        command = [VAL, "-t", "0.001", domain_of(problem), problem, tmp_path / "plan"]
        assert "Plan valid" in subprocess.check_output(command, text=True), problem


def test_beside_pyvrp(benchmark, ratio, results, best_known):
    pytest.importorskip("pyvrp")
    theirs = benchmark.pedantic(lambda: {path: pyvrp_distance(path, SECONDS) for path in results})
    ours = {path: result.cost for path, result in results.items()}
    for path in results:
        ratio(f"routing {path.stem}", "PyVRP", ours[path], theirs[path], unit="tenths")
    means = [mean_ratio(costs, best_known) for costs in (ours, theirs)]
    ratio("routing, distance", "PyVRP", *means, 1, noise=0.005, unit="x best known")
