"""Asking for one solution, or for one best solution."""

import json

import pytest
from csp_models import QUEENS, RETURN, SCRIPT, SEARCH, edit, queens
from csp_server import block

from sofai import InputError, csp
from sofai.csp import _prompt as prompt
from sofai.csp._libraries import PYCHOCO
from sofai.csp._libraries.choco.prompt import EXAMPLE_MODEL_FOR_ONE
from sofai.csp._semantics import solution_faults

ONE_QUEENS = queens(SEARCH, "filter(None, [solver.find_solution()])")

RULER = """
description = "Place marks from 0 so that all their distances differ, and the last is least."
find = "one"
def check(instance, marks):
    distances = [b - a for i, a in enumerate(marks) for b in marks[i + 1:]]
    in_order = len(marks) == instance["n"] and marks[0] == 0 and min(distances) > 0
    return in_order and len(set(distances)) == len(distances)
def objective(instance, marks):
    return marks[-1]
"""
BEST = "[solver.find_optimal_solution(marks[-1], False)]"
RULER_MODEL = f"""
from pychoco import Model
def solve(instance):
    n = instance["n"]
    model = Model()
    marks = [model.intvar(0), *model.intvars(n - 1, 1, n ** 3)]
    model.increasing(marks, 1).post()
    model.all_different([b - a for i, a in enumerate(marks) for b in marks[i + 1:]], "NEQS").post()
    solver = model.get_solver()
    solver.set_input_order_lb_search(*marks)
    return [[found.get_int_val(mark) for mark in marks] for found in {BEST}]
"""
SMALL_RULERS = [{"instance": {"n": 4}, "optimum": 6}, {"instance": {"n": 3}}]


@pytest.fixture
def problem_file(tmp_path):
    def write(tests, rest=RULER):
        (tmp_path / "p.py").write_text(f"tests = {tests}\n{rest}")
        return tmp_path / "p.py"

    return write


@pytest.mark.parametrize("source", [QUEENS, SCRIPT, ONE_QUEENS], ids=["all", "loop", "one"])
def test_any_style_of_model_gives_one_solution_of_a_large_instance(verify, source):
    report = verify("queens", source=source, find="one", instance={"n": 20})
    assert (report.feedback, report.warnings) == ("", [])
    assert [len(run.solutions) for run in report.runs] == [1, 0, 1, 1, 1, 1, 1, 1]


def test_a_model_that_sifts_its_solutions_gets_them_all(verify):
    diagonals = "[q for q in rows if len({r + c for c, r in enumerate(q)}) == n]"
    source = queens(RETURN, f"{edit(RETURN, 'return', 'rows =')}\n    return {diagonals}")
    source = edit(source, "distance(qs[i], qs[j],", "arithm(qs[j], '-', qs[i],")
    assert verify("queens", source=source, find="one").feedback == ""


def test_one_solution_must_be_right_and_must_exist():
    problem = csp.load("queens", find="one")
    eight, three = problem.tests[:2]
    assert solution_faults(problem, eight, [[1, 5, 8, 6, 3, 7, 2, 4]]) == []
    assert solution_faults(problem, three, []) == []
    assert [fault.kind for fault in solution_faults(problem, eight, [])] == ["missing"]
    assert [fault.kind for fault in solution_faults(problem, eight, [[1] * 8])] == ["wrong"]


def test_one_best_solution_from_a_model_for_all(verify):
    report = verify("tsp", find="one")
    assert (report.feedback, report.warnings) == ("", [])
    found = [(len(run.solutions), run.objective, run.optimal) for run in report.runs]
    assert found == [(1, test.optimum, True) for test in csp.load("tsp").tests]


def test_the_best_must_be_the_known_optimum(verify, problem_file):
    source = edit(RULER_MODEL, "False)", "True)")
    assert "the optimum is 6" in verify(problem_file(SMALL_RULERS), source=source).feedback


def test_without_a_known_optimum_the_model_must_optimise(verify, problem_file):
    problem = problem_file([{"instance": {"n": 4}}, {"instance": {"n": 3}}])
    report = verify(problem, source=RULER_MODEL)
    assert [(run.objective, run.optimal) for run in report.runs] == [(6, True), (3, True)]
    assert [each.kind for each in report.warnings] == ["no-optimum"]
    report = verify(problem, source=edit(RULER_MODEL, BEST, "[solver.find_solution()]"))
    assert [fault.kind for fault in report.faults] == ["no-objective"]


def test_at_the_time_limit_the_best_so_far_is_returned(solve, problem_file):
    problem = problem_file(SMALL_RULERS)
    result, _ = solve(block(RULER_MODEL), problem=problem, instance={"n": 14}, instance_limit=2)
    assert (result.status, result.optimal) == ("solved", False)
    assert result.objective == result.solutions[0][-1] >= 127
    assert "not proved optimal:" in str(result)


def test_a_missed_optimum_at_the_time_limit_is_a_timeout(verify, problem_file):
    problem = problem_file([{"instance": {"n": 14}, "optimum": 127}])
    report = verify(problem, source=RULER_MODEL, instance_limit=1.5)
    assert (report.stage, report.faults[0].kind) == ("run", "timeout")


def test_a_stored_model_for_all_gives_one_without_an_llm(solve, sandbox, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    result = csp.solve("queens", memory=tmp_path, find="one", instance={"n": 20}, sandbox=sandbox)
    assert (result.solver, result.requests, result.optimal) == ("stored", 0, None)
    assert csp.load("queens").check({"n": 20}, *result.solutions) is True
    assert 'One solution of {"n": 20}:' in str(result)


def test_a_model_for_one_is_not_offered_for_all(solve, sandbox, tmp_path):
    path = tmp_path / "run.jsonl"
    result, server = solve(block(ONE_QUEENS), memory=tmp_path, find="one", transcript=path)
    assert "find_all" not in json.dumps(server.requests[0])
    assert "92" not in server.last_message(0)
    assert csp.solve("queens", replay=path, sandbox=sandbox).solutions == result.solutions
    assert solve(memory=tmp_path, find="one")[0].model == ONE_QUEENS
    with pytest.raises(InputError, match="no stored model can answer"):
        csp.solve("queens", memory=tmp_path, sandbox=sandbox)


def test_tests_that_only_count_are_still_counted(solve, problem_file):
    problem = problem_file([{"instance": {"n": 4}, "count": 2}], "description = 'Queens'")
    result, server = solve(block(QUEENS), problem=problem, find="one", instance={"n": 20})
    assert "find_all_solutions" in json.dumps(server.requests[0])
    assert len(result.solutions) == 1


def test_what_a_file_asks_for(problem_file):
    only_check = "description = 'Any'\ndef check(instance, x): return True\n"
    assert csp.load(problem_file([{}], only_check)).find == "one"
    assert csp.load(problem_file([{"count": 1}], only_check)).find == "all"
    assert csp.load(problem_file([{"count": 1}], only_check + "def find(): pass")).find == "all"
    mixed = problem_file([{"count": 1}, {"instance": {"n": 2}}], only_check)
    assert csp.load(mixed, find="one").find == "one"
    with pytest.raises(InputError, match=r'test 2 expects nothing.*set find = "one"'):
        csp.load(mixed)
    with pytest.raises(InputError, match='find must be "one" or "all", not \'best\''):
        csp.load(problem_file([{}], only_check + "find = 'best'"))
    with pytest.raises(InputError, match="every instance is asked"):
        csp.load(problem_file([{"asked": True}], only_check))


def test_the_template_in_the_prompt_is_a_correct_model(verify, problem_file):
    tests = [
        {"instance": {"coins": [1, 3, 4], "amount": 6}, "solutions": [[0, 2, 0]]},
        {"instance": {"coins": [2], "amount": 3}, "count": 0},
    ]
    problem = problem_file(tests, "description = 'Coins'\nfind = 'one'")
    assert verify(problem, source=EXAMPLE_MODEL_FOR_ONE).feedback == ""
    assert EXAMPLE_MODEL_FOR_ONE in prompt.system_prompt(PYCHOCO, "one", True)


def test_the_flag(cli, sandbox):
    done = cli("csp", "verify", "tsp", "--find", "one", "--json", "--sandbox", sandbox)
    assert json.loads(done.stdout)["runs"][0]["objective"] == 80
