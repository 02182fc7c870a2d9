"""Timed plans: validation beside VAL (when `Validate` is on PATH), and planning for robots.

The comparisons with Kairos are the sweeps in sweeps/temporal.toml and sweeps/makespan.toml.
"""

import json
from collections import defaultdict

import pytest
from cpu_times import VAL, assert_that_val_accepts, best, cpu_seconds

from sofai.pddl import load, loads
from sofai.pddl._text import timed_parts
from sofai.planning import Planner
from sofai.sweep._kinds.planning_domains import find_domain

COPIES = 100  # of each plan in a batch
VAL_FLAGS = ("-t", "0.001")
needs_val = pytest.mark.skipif(VAL is None, reason="VAL's Validate is not on PATH")


@pytest.fixture(scope="module")
def cases(data):
    """The public cases, by their domain and problem files."""
    folder = data / "temporal"
    cases = defaultdict(list)
    for row in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        cases[folder / row["domain"], folder / row["problem"]].append(row)
    return cases


@needs_val
def test_the_public_cases_beside_val(benchmark, ratio, cases, tmp_path):
    """Tasks with timed literals are left out, since VAL crashes on a second plan for one."""
    cases = {
        files: rows
        for files, rows in cases.items()
        if "timed-initial-literals" not in load(*files).features
    }

    def seconds_of_both(files, rows):
        task, plans = load(*files), [row["plan"] for row in rows]
        assert [task.validate(plan).valid for plan in plans] == [row["valid"] for row in rows]
        for number, plan in enumerate(plans):
            (tmp_path / str(number)).write_text(plan)
        failures = COPIES * sum(not row["valid"] for row in rows)
        names = [str(number) for number in range(len(plans))] * COPIES
        theirs = cpu_seconds(
            VAL, *VAL_FLAGS, *files, *names, cwd=tmp_path, repeat=1, status=failures % 256
        )
        return best(lambda: [task.validate(plan).valid for plan in plans * COPIES], 3), theirs

    times = benchmark.pedantic(lambda: [seconds_of_both(*case) for case in cases.items()])
    count = COPIES * sum(map(len, cases.values()))
    ours, theirs = (sum(column) / count for column in zip(*times, strict=True))
    ratio("Timed plans", "VAL, in batches", ours, theirs, 20)
    by_plan = (
        (ours / (COPIES * len(rows)), theirs / (COPIES * len(rows)))
        for (ours, theirs), rows in zip(times, cases.values(), strict=True)
    )
    ours, theirs = min(by_plan, key=lambda pair: pair[1] / pair[0])
    ratio("Timed plans, of the task with the smallest lead", "VAL, in batches", ours, theirs)


@needs_val
def test_val_accepts_every_plan(benchmark, data):
    """Airport is left out. There VAL reads no plan at all, from any planner."""
    planner = Planner(s2="search")

    def solve_and_check(problem):
        files = find_domain(problem), problem
        result = planner.solve_files(*files, 1)
        if result.status != "solved":
            return False
        assert_that_val_accepts(*files, result)
        return True

    problems = sorted(data.glob("temporal/*/instance-*[0-9].pddl"))
    problems = [problem for problem in problems if not problem.parent.name.startswith("airport")]
    assert benchmark.pedantic(lambda: sum(map(solve_and_check, problems))) > len(problems) / 2


def test_the_warehouses_within_a_tenth_of_a_second(benchmark, at_most, data):
    folder = data / "warehouse/durations"
    problems = sorted(folder.glob("*-*.pddl"))
    planner = Planner()
    results = benchmark.pedantic(
        lambda: [planner.solve_files(folder / "domain.pddl", each, 0.1) for each in problems]
    )
    for problem, result in zip(problems, results, strict=True):
        task = load(folder / "domain.pddl", problem)
        assert task.validate(result.plan).value == result.cost
        work = sum(float(timed_parts(line)[2]) for line in result.plan)
        assert len(task.objects["robot"]) == 1 or result.cost < work, problem
    slowest = max(result.first_seconds for result in results)
    at_most("warehouse durations, the latest first plan", slowest, 0.1, noise=0)


@pytest.mark.parametrize("invariant", ["(and)", "(over all (power))", "(over all (>= (heat) 0))"])
def test_validation_is_linear_in_overlapping_steps(ratio, invariant):
    def seconds(count):
        jobs = [f"j{number}" for number in range(count)]
        task = loads(
            f"""(define (domain jobs) (:predicates (power) (done ?j)) (:functions (heat))
              (:durative-action run :parameters (?j) :duration (= ?duration 1000)
                :condition {invariant}
                :effect (and (at start (power)) (at start (increase (heat) 1))
                  (at end (done ?j)))))""",
            f"""(define (problem p) (:domain jobs) (:objects {" ".join(jobs)})
              (:init (= (heat) 0)) (:goal (done j0)))""",
        )
        plan = "\n".join(f"{at / 100}: (run {job}) [1000]" for at, job in enumerate(jobs))
        assert task.validate(plan).value == pytest.approx(1000 + (count - 1) / 100)
        return best(lambda: task.validate(plan))

    ratio("20,000 steps", "10 x 2,000 steps", seconds(20_000), 10 * seconds(2000), 0.5)
