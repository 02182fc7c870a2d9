"""Job shops and projects as plain PDDL, beside CP-SAT, and workshops beside a greedy dispatcher.

Each solver has one thread and the same limit. Ours includes reading and grounding, and CP-SAT's
does not include making its model.
"""

import json
import subprocess
from collections import defaultdict
from functools import cache
from statistics import geometric_mean

import pytest
from cpu_times import VAL

from sofai.pddl import load
from sofai.planning import Planner

SECONDS = 5
FAMILIES = ("jobshop", "project")
WORKSHOPS = ("shop-makespan", "shop-deadlines", "shop-late", "shop-fines")


def references(folder, family):
    """The values to compare with, by the problem's file."""
    values = json.loads((folder / "reference.json").read_text())
    return {folder / name: value for name, value in values.items() if name.startswith(f"{family}/")}


def domain_of(problem):
    return problem.with_name("domain.pddl")


@cache
def solved(problem, improve):
    seconds = SECONDS if improve == "full" else 1
    result = Planner(improve=improve, threads=1).solve_files(domain_of(problem), problem, seconds)
    assert result.status == "solved", problem
    return result


def mean_ratio(costs, others):
    return geometric_mean(costs[path] / other for path, other in others.items())


def initial_state_of(problem):
    """The arguments of the facts, by predicate, and the values, by function and arguments."""
    state = load(domain_of(problem), problem).initial_state
    facts, values = defaultdict(list), defaultdict(dict)
    for name, *arguments in (fact.strip("()").split() for fact in sorted(state.facts)):
        facts[name].append(tuple(arguments))
    for fluent, value in state.values.items():
        name, *arguments = fluent.strip("()").split()
        values[name][tuple(arguments)] = int(value)
    return facts, values


def intervals_in(model, lengths):
    horizon = sum(lengths.values())
    return {
        key: model.new_fixed_size_interval_var(model.new_int_var(0, horizon, ""), length, "")
        for key, length in lengths.items()
    }


def job_shop_model(model, facts, values):
    """Adds the resources. Returns the intervals, and the pairs of them that have a precedence."""
    intervals = intervals_in(model, values["processing-time"])
    by_stage = {(job, stage): each for (job, stage, _), each in intervals.items()}
    for (machine,) in facts["free"]:
        model.add_no_overlap(each for key, each in intervals.items() if key[2] == machine)
    following = dict(facts["next"])
    pairs = [
        (each, by_stage[job, following[stage]])
        for (job, stage), each in by_stage.items()
        if (job, following[stage]) in by_stage
    ]
    return intervals.values(), pairs


def project_model(model, facts, values):
    intervals = intervals_in(model, values["length"])
    for resource, size in values["available"].items():
        demands = [values["demand"][*activity, *resource] for activity in intervals]
        model.add_cumulative(intervals.values(), demands, size)
    pairs = [(intervals[(first,)], intervals[(second,)]) for first, second in facts["precedes"]]
    return intervals.values(), pairs


def cp_sat_makespan(problem, seconds):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    add_resources = {"jobshop": job_shop_model, "project": project_model}[problem.parent.name]
    intervals, pairs = add_resources(model, *initial_state_of(problem))
    for first, second in pairs:
        model.add(first.end_expr() <= second.start_expr())
    makespan = model.new_int_var(0, sum(each.size_expr() for each in intervals), "")
    model.add_max_equality(makespan, [each.end_expr() for each in intervals])
    model.minimize(makespan)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    assert solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE), problem
    return solver.objective_value


@pytest.mark.parametrize("family", FAMILIES)
def test_all_are_solved_near_the_best_known(benchmark, at_most, data, family):
    best_known = references(data / "scheduling", family)
    costs = benchmark.pedantic(lambda: {path: solved(path, "full").cost for path in best_known})
    mean = mean_ratio(costs, best_known)
    at_most(f"{family}, makespan", mean, 1.15, noise=0, unit="x best known")
    latest = max(solved(path, "full").first_seconds for path in best_known)
    at_most(f"{family}, the latest first plan", latest, 0.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_beside_cp_sat(benchmark, ratio, data, family):
    """Our makespans include the gaps of 0.002 that PDDL needs between steps."""
    pytest.importorskip("ortools")
    best_known = references(data / "scheduling", family)
    theirs = benchmark.pedantic(lambda: {p: cp_sat_makespan(p, SECONDS) for p in best_known})
    ours = {path: solved(path, "full").cost for path in best_known}
    for path in best_known:
        ratio(f"{family} {path.stem}", "CP-SAT", ours[path], theirs[path], unit="time units")
    means = [mean_ratio(costs, best_known) for costs in (ours, theirs)]
    ratio(f"{family}, makespan", "CP-SAT", *means, 1, noise=0.005, unit="x best known")


@pytest.mark.parametrize("family", WORKSHOPS)
@pytest.mark.parametrize(("improve", "target"), [("auto", 1), ("full", 0.9)])
def test_beside_a_dispatcher(benchmark, at_most, data, family, improve, target):
    """The costs are summed, since some are 0."""
    theirs = references(data / "operations", family)
    ours = benchmark.pedantic(lambda: {p: solved(p, improve).cost for p in theirs})
    assert [path for path in theirs if ours[path] > theirs[path]] == []
    share = sum(ours.values()) / sum(theirs.values())
    at_most(f"{family}, --improve {improve}", share, target, noise=0, unit="x the dispatcher")


@pytest.mark.skipif(VAL is None, reason="VAL's Validate is not on PATH")
@pytest.mark.parametrize("family", FAMILIES + WORKSHOPS)
def test_val_accepts_every_plan(data, tmp_path, family):
    for problem in references(
        data / ("scheduling" if family in FAMILIES else "operations"), family
    ):
        (tmp_path / "plan").write_text(f"{solved(problem, 'full')}\n")
        command = [VAL, "-t", "0.001", domain_of(problem), problem, tmp_path / "plan"]
        assert "Plan valid" in subprocess.check_output(command, text=True), problem
