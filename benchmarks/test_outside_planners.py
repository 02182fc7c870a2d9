"""Planners behind sofai's solvers, beside the same planners run by hand."""

import statistics
import subprocess
import time

import pytest
from small_tasks import pigeons_task

from sofai.core import Budget, Context, OutOfTime
from sofai.pddl import load
from sofai.planning.slow._downward import FastDownward
from sofai.planning.slow._lpg import Lpg

SOLVERS = {"fd": FastDownward, "lpg": Lpg}


@pytest.mark.parametrize("name", SOLVERS)
def test_time_over_the_bare_planner(benchmark, ratio, bare_planner, data, tmp_path, name):
    solver, folder = SOLVERS[name](), data / "paper" / "blocksworld"
    problems = iter(sorted((folder / "problems").iterdir()))
    domain, problem, bare = tmp_path / "d.pddl", tmp_path / "p.pddl", []
    domain.write_bytes((folder / "domain.pddl").read_bytes())

    def run_by_hand():
        problem.write_bytes(next(problems).read_bytes())
        command = bare_planner(name, domain.name, problem.name)
        start = time.perf_counter()
        subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        bare.append(time.perf_counter() - start)

    def solve():
        task = load(domain, problem)
        assert task.validate(solver.solve(task, Context(Budget(60))).answer).valid

    benchmark.pedantic(solve, setup=run_by_hand, rounds=20)
    ours = benchmark.stats.stats.median
    ratio(f"`{name}`", "Run by hand", ours, statistics.median(bare), 0.9)


@pytest.mark.parametrize("limit", [0.02, 0.3])
@pytest.mark.parametrize("name", SOLVERS)
def test_return_at_the_deadline(benchmark, at_most, name, limit):
    solver, task = SOLVERS[name](), pigeons_task(20)

    def solve():
        with pytest.raises(OutOfTime):
            solver.solve(task, Context(Budget(limit)))

    benchmark.pedantic(solve, rounds=15, warmup_rounds=1)
    at_most(
        f"The worst with `{name}`, at a limit of {limit} s", benchmark.stats.stats.max - limit, 0.05
    )
