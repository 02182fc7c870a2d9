"""The second library: the same problems, checks and limits as for PyChoco."""

import pytest
from csp_models import QUEENS as CHOCO_QUEENS
from csp_server import block

from sofai import InputError, _extras, csp
from sofai.csp._libraries import CP_SAT
from sofai.csp._problem import BUILT_IN

pytestmark = pytest.mark.needs("ortools")

QUEENS = csp.load("queens").reference_in("cp-sat").read_text()
ROWS = "    model.add_all_different(rows)\n"
ENUMERATE = "    solver.parameters.enumerate_all_solutions = True\n"

RULER = """
description = 'A shortest Golomb ruler with instance["n"] marks.'
find = "one"
tests = [{"instance": {"n": 4}, "optimum": 6}]
def check(instance, marks):
    gaps = [b - a for at, a in enumerate(marks) for b in marks[at + 1 :]]
    return len(marks) == instance["n"] and min(gaps) > 0 and len(set(gaps)) == len(gaps)
def objective(instance, marks):
    return marks[-1] - marks[0]
"""
RULER_MODEL = """\
from ortools.sat.python import cp_model
def solve(instance):
    n = instance["n"]
    model = cp_model.CpModel()
    marks = [model.NewIntVar(0, 2**n, "") for _ in range(n)]
    for at in range(n):
        model.AddHint(marks[at], 2**at - 1)
    for a, b in zip(marks, marks[1:]):
        model.Add(a < b)
    model.AddAllDifferent(b - a for at, a in enumerate(marks) for b in marks[at + 1 :])
    model.Minimize(marks[-1])
    solver = cp_model.CpSolver()
    if solver.Solve(model) not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return []
    return [[solver.Value(mark) for mark in marks]]
"""


def after_rows(code):
    return QUEENS.replace(ROWS, f"{ROWS}    {code}\n")


@pytest.mark.parametrize("find", ["all", "one"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_problem_passes(verify, name, find):
    report = verify(name, library="cp-sat", find=find)
    assert (report.feedback, report.warnings, report.library) == ("", [], "cp-sat")


def test_a_model_for_all_solutions_gives_one_of_a_large_instance(verify):
    report = verify("queens", source=QUEENS, find="one", instance={"n": 20})
    assert (report.library, len(report.solutions)) == ("cp-sat", 1)


@pytest.mark.parametrize(
    ("code", "stage", "kind", "words"),
    [
        ("rows[0] > 2", "syntax", "bare-comparison", "model.add(x > 2)"),
        ("model.add_all_diferent(rows)", "syntax", "unknown-name", "add_all_different("),
        ("model.intvar(0, 1)", "syntax", "unknown-name", "new_int_var"),
        ("model.solve()", "syntax", "unknown-name", "belongs to CpSolver"),
        ("model.NewIntVar(0, 1)", "syntax", "signature", "new_int_var(lb, ub, name)"),
        ("[model][0].arithm()", "run", "unknown-name", "model.add("),
        ("model.add(max(rows) > 2)", "run", "exception", "add_max_equality"),
        ("model.add(rows[0] * rows[1] > 2)", "run", "exception", "add_multiplication_equality"),
        ("model.add(rows[0] % 2 == 1)", "run", "exception", "add_modulo_equality"),
        ("model.add(0.5 * rows[0] > 2)", "run", "exception", "scale the numbers"),
        ("model.add([1, 2][rows[0]] > 1)", "run", "exception", "add_element"),
        ("model.new_int_var(3, 1, '')", "run", "exception", "bounds may be reversed"),
        ("import pandas", "run", "exception", "only the standard library"),
        ("bytearray(1 << 32)", "run", "memory", "ran out of memory"),
    ],
)
def test_a_fault_is_named_with_its_line(verify, code, stage, kind, words):
    source = after_rows(code)
    report = verify("queens", source=source)
    fault = report.faults[0]
    assert (report.stage, fault.kind) == (stage, kind)
    assert words in fault.message
    assert "InvalidModel" in fault.message or code in source.splitlines()[fault.line - 1]


def test_an_exception_in_the_callback_is_the_models(verify):
    report = verify("queens", source=QUEENS.replace("[value(row) for", "[value(row) / 0 for"))
    assert "ZeroDivisionError" in report.faults[0].message


@pytest.mark.parametrize(
    ("source", "trap"),
    [
        (QUEENS.replace(ENUMERATE, ""), "no-enumeration"),
        (after_rows("model.minimize(rows[0])"), "enumerates-objective"),
        (after_rows("model.minimize(rows[0]); model.Maximize(rows[1])"), "second-objective"),
        (
            QUEENS.replace("self.value))\n", "self.value))\n        self.stop_search()\n"),
            "cut-short",
        ),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_trap_is_given_as_a_possible_cause(verify, source, trap):
    report = verify("queens", source=source)
    assert not report.valid
    assert trap in [warning.kind for warning in report.warnings]


def test_a_search_is_ended_at_the_limit_and_its_solutions_are_counted(verify):
    source = after_rows("[model.new_bool_var('') for _ in range(40 * (n == 5))]")
    report = verify("queens", source=source, instance={"n": 5}, instance_limit=2)
    assert report.faults[0].kind == "timeout"
    assert report.runs[-1].tries[0].found > 10


def test_a_best_solution_so_far_is_not_called_optimal_or_none(verify, tmp_path):
    (tmp_path / "ruler.py").write_text(RULER)
    options = {"instance": {"n": 13}, "instance_limit": 2, "threads": 1}
    report = verify(tmp_path / "ruler.py", source=RULER_MODEL, **options)
    assert [run.optimal for run in report.runs] == [True, False]
    picky = RULER_MODEL.replace(", cp_model.FEASIBLE", ",")
    [fault] = verify(tmp_path / "ruler.py", source=picky, **options).faults
    assert (fault.kind, "returned none" in fault.message) == ("timeout", True)


def test_the_roster_is_proved_optimal(verify, examples, ward):
    run = verify(examples / "roster.py", examples / "roster_cp_sat.py", instance=ward).runs[-1]
    assert (run.objective, run.optimal) == (5, True)


@pytest.mark.parametrize("find", ["one", "all"])
def test_the_example_in_the_prompt_is_right(verify, tmp_path, find):
    (tmp_path / "coins.py").write_text(
        "description = 'Coins'\n"
        "tests = [{'instance': {'coins': [1, 3, 4], 'amount': 6}, 'solutions': [[0, 2, 0]]},"
        "{'instance': {'coins': [2], 'amount': 3}, 'count': 0}]"
    )
    assert verify(tmp_path / "coins.py", source=CP_SAT.examples[find], find=find).valid


def test_the_loop_writes_and_repairs_in_the_named_library(solve, tmp_path, sandbox):
    transcript = tmp_path / "run.jsonl"
    script = block(CHOCO_QUEENS), block(QUEENS)
    result, server = solve(*script, library="cp-sat", transcript=transcript)
    assert (result.library, len(result.solutions)) == ("cp-sat", 92)
    system = server.requests[0]["messages"][0]["content"]
    assert ("new_int_var(lb, ub, name)" in system, "choco" in system.lower()) == (True, False)
    assert "uses PyChoco, and must be written for CP-SAT" in server.last_message(1)
    assert csp.solve("queens", replay=transcript, sandbox=sandbox).model == result.model


def test_a_stored_model_is_translated_on_request(solve, tmp_path, sandbox):
    solve(block(CHOCO_QUEENS), memory=tmp_path)
    with pytest.raises(InputError, match="no stored model for CP-SAT"):
        csp.solve("queens", memory=tmp_path, library="cp-sat", sandbox=sandbox)
    result, server = solve(block(QUEENS), memory=tmp_path, library="cp-sat", send_memory=True)
    assert CHOCO_QUEENS in server.requests[0]["messages"][-2]["content"]
    assert result.library == "cp-sat"


@pytest.mark.parametrize(("missing", "left"), [("pychoco", "cp-sat"), ("ortools", "pychoco")])
def test_either_library_serves_alone(verify, monkeypatch, missing, left):
    monkeypatch.setattr(_extras, "find_spec", lambda name: None if name == missing else name)
    assert verify("coloring").library == left
    with pytest.raises(InputError, match=f"needs {missing}"):
        verify("coloring", library="cp-sat" if left == "pychoco" else "pychoco")


def test_an_unknown_library(verify):
    with pytest.raises(InputError, match="library must be pychoco or cp-sat"):
        verify("queens", library="gecode")
