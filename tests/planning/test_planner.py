import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_tasks import feature_task, pigeons_task

from sofai import InputError
from sofai.core import Proposal
from sofai.core.budget import usable_cores
from sofai.pddl import loads
from sofai.planning import Planner, domains

BLOCKS = loads(
    domains.domain_text("blocksworld"),
    """(define (problem two) (:domain blocksworld) (:objects a b c d)
         (:init (arm-empty) (on-table a) (on-table b) (on-table c) (on-table d)
                (clear a) (clear b) (clear c) (clear d))
         (:goal (and (on a b) (on c d))))""",
)
HALF = ["(pickup a)", "(stack a b)"]


class Fixed:
    def __init__(self, plan, name="fixed"):
        self.plan, self.name = plan, name

    def solve(self, task, context):
        return Proposal(self.plan)


def test_a_known_domain_is_answered_by_s1():
    result = Planner().solve(BLOCKS)
    assert (result.status, result.solver, result.system) == ("solved", "plansformer", 1)
    assert (result.cost, result.correctness) == (4, 1)
    assert BLOCKS.validate(str(result)).valid


def test_an_unknown_domain_goes_to_s2():
    result = Planner().solve(feature_task())
    assert (result.status, result.solver, result.system) == ("solved", "search", 2)
    assert "no model" in str(result.trace)


@pytest.mark.parametrize("system", ["s1", "s2"])
@pytest.mark.parametrize("plan", [HALF, ["(stack a b)"], ["Done!"], [], None, [3]])
def test_no_plan_is_solved_unless_the_validator_says_so(system, plan):
    result = Planner(**{"s1": [], "s2": [], system: Fixed(plan)}).solve(BLOCKS)
    assert (result.status, result.plan, result.cost) == ("failed", None, None)


def test_a_partial_plan_is_its_applicable_prefix():
    fast = Fixed(["PICKUP A", "stack(a, b)", "(pickup b)", "(pickup c)"])
    result = Planner(fast, "none", min_correctness=0.5).solve(BLOCKS)
    assert (result.status, result.plan) == ("partial", HALF)
    assert (result.cost, result.correctness, result.system) == (2, 0.5, 1)
    assert Planner(fast, "none", min_correctness=0.6).solve(BLOCKS).status == "failed"


def test_search_completes_the_prefix_of_s1():
    result = Planner(Fixed(HALF), "search", min_correctness=0.5).solve(BLOCKS)
    assert (result.status, result.system, result.plan[:2]) == ("solved", 2, HALF)
    assert "completed a prefix of 2 steps" in str(result.trace)


def test_unsolvable_and_out_of_time_are_told_apart():
    planner = Planner(s2="search")
    assert planner.solve(pigeons_task(3)).status == "unsolvable"
    assert planner.solve(pigeons_task(14), time_limit=0.05).status == "timeout"


def test_reading_counts_towards_the_limit(tmp_path):
    (tmp_path / "d.pddl").write_text(domains.domain_text("ferry"))
    (tmp_path / "p.pddl").write_text(domains.generate("ferry", 10, places=300))
    result = Planner().solve_files(tmp_path / "d.pddl", tmp_path / "p.pddl", 1e-6)
    assert result.status == "timeout"
    assert "reading" in str(result.trace)


def test_memory_turns_an_s2_answer_into_an_s1_answer(tmp_path):
    assert Planner(memory=tmp_path).solve(feature_task()).system == 2
    again = Planner(memory=tmp_path).solve(feature_task())
    assert (again.status, again.solver, again.system) == ("solved", "cases", 1)


def test_threads_share_a_planner_that_prints_nothing(capfd):
    tasks = [
        loads(domains.domain_text(name), domains.generate(name, 5, seed=seed))
        for name in domains.NAMES
        for seed in range(10)
    ] + [feature_task()] * 10
    planner = Planner(s2="search")
    with ThreadPoolExecutor(4) as pool:
        plans = [result.plan for result in pool.map(planner.solve, tasks)]
    assert plans == [planner.solve(task).plan for task in tasks]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"s1": "fd"}, "no S1 solver 'fd'; choose from plansformer"),
        ({"s2": ["search", "none"]}, "'none' cannot stand beside"),
        ({"s1": "none", "s2": "none"}, "no solver"),
        ({"s2": [3]}, "a solver is a name"),
        ({"min_correctness": 50}, "from 0 to 1, not 50"),
        ({"memory_limit": 0}, "memory limit"),
        ({"threads": 0}, "threads must be a whole number from 1"),
        ({"threads": 1.5}, "threads must be a whole number from 1"),
        ({"seed": -1}, "seed must be a whole number from 0"),
        ({"seed": None}, "seed must be a whole number from 0"),
        ({"provider": "abacus"}, "'abacus' is not available"),
    ],
)
def test_wrong_settings_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        Planner(**options)


@pytest.mark.parametrize("name", ["search", "search-opt"])
def test_the_search_gets_the_threads_and_the_seed(name):
    [search] = Planner(s2=name, threads=3, seed=7).agent.s2
    assert (search.threads, search.seed) == (3, 7)
    [search] = Planner(s2=name).agent.s2
    assert (search.threads, search.seed) == (usable_cores(), 0)


def test_planning_loads_nothing_that_it_does_not_need_and_stores_nothing(tmp_path):
    script = """
import sys, sofai
assert not {"numpy", "onnxruntime", "typer", "sofai._native"} & set(sys.modules)
texts = sofai.planning.domains.domain_text("ferry"), sofai.planning.domains.generate("ferry", 3)
assert sofai.planning.Planner().solve(sofai.pddl.loads(*texts)).system == 1
assert not {"torch", "numba", "unified_planning", "sqlite3"} & set(sys.modules)
"""
    environment = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
