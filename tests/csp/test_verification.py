import json

import pytest
from csp_models import CORRECT, FAULTY, QUEENS, ROWS, SCRIPT, SEARCH, after_rows, edit, queens

from sofai import InputError, csp
from sofai.csp._problem import BUILT_IN
from sofai.csp._semantics import solution_faults


@pytest.mark.parametrize("name", BUILT_IN)
def test_reference_model_verifies(verify, name):
    report = verify(name)
    assert (report.feedback, report.warnings) == ("", [])
    assert [len(run.solutions) for run in report.runs] == [t.count for t in csp.load(name).tests]


@pytest.mark.parametrize("name", BUILT_IN)
def test_expectations_agree_with_plain_enumeration(name):
    problem = csp.load(name)
    assert any(not test.shown for test in problem.tests)
    for test in problem.tests:
        assert solution_faults(problem, test, list(problem.all_solutions(test.instance))) == []


@pytest.mark.parametrize("name", CORRECT)
def test_correct_model_raises_no_alarm(verify, name):
    report = verify("queens", source=CORRECT[name])
    assert (report.feedback, report.warnings) == ("", [])
    assert len(report.runs) == len(csp.load("queens").tests)


@pytest.mark.parametrize("name", FAULTY)
def test_faulty_model_is_rejected_with_its_fault_named(verify, name):
    problem, source, kind, words = FAULTY[name]
    report = verify(problem, source=source)
    assert report.status == "rejected"
    assert report.faults[0].kind == kind, report.feedback
    assert words in report.feedback
    assert json.loads(json.dumps(report.to_json()))["feedback"] == report.feedback


def test_a_syntax_fault_keeps_the_model_from_running(verify):
    report = verify("queens", source=FAULTY["unposted"][1])
    assert (report.stage, report.runs) == ("syntax", [])


def test_a_branch_that_cannot_run_is_no_fault(verify):
    source = after_rows("if isinstance(qs[0], int) and qs[0] > 0:", "    model.intvar(qs[0])")
    assert verify("queens", source=source).valid


def test_a_harmless_unused_constraint_is_only_a_warning(verify):
    report = verify("queens", source=after_rows("spare = [model.all_different(qs)]"))
    assert report.valid
    assert [(each.kind, each.line) for each in report.warnings] == [("unposted", 10)]


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("while True: pass", 10),
        ("model.all_different(model.intvars(30, 1, 29), 'NEQS').post()", 16),
    ],
)
def test_a_hang_is_feedback_with_its_line(verify, code, line):
    report = verify("queens", source=after_rows(code), instance_limit=1)
    assert (report.stage, len(report.runs)) == ("run", 1)
    assert "still running at the time limit of 1 s" in report.feedback
    assert report.faults[0].line in (line, None)  # None if the machine was too busy to say


def test_choco_running_out_of_memory_is_feedback(verify):
    source = queens(ROWS, "model.intvars(300, 0, 9)")
    report = verify("queens", source=source, memory_limit=200, instance_limit=60)
    assert report.faults[0].kind == "memory"


def test_a_search_that_was_cut_short_proves_nothing(verify):
    source = queens(SEARCH, "solver.find_all_solutions(solution_limit=400)")
    report = verify("queens", source=source, instance={"n": 10})
    assert [(fault.kind, fault.test) for fault in report.faults] == [("cut-short", 7)]


def test_a_script_with_fixed_data_is_tested_on_the_instance_that_it_names(verify):
    source = edit(edit(SCRIPT, "n = 8", "n = 2 + 2"), '(solutions, "queens")', '(solutions, "4-q")')
    report = verify("queens", source=source)
    assert report.valid
    assert [run.instance for run in report.runs] == [{"n": 4}]
    assert [each.kind for each in report.warnings] == ["one-instance"]
    assert not verify("queens", source=edit(source, '"4-q"', '"queens"')).valid


def test_each_answer_of_a_script_is_judged(verify):
    def script(*calls):
        lines = [f"verify_solutions(answer({{'n': {n}}}), '{name}')" for n, name in calls]
        return verify("queens", source="\n".join([edit(QUEENS, "def solve", "def answer"), *lines]))

    report = script((4, "4-queens"), (5, "5-queens"), (6, "6-queens"))
    assert report.valid
    assert [run.instance for run in report.runs] == [{"n": 4}, {"n": 6}]
    assert '["5-queens"], so those solutions were not checked' in str(report)
    assert "found 0 of 92" in script((3, "8-queens"), (4, "4-queens")).feedback
    assert 'no test is named "5-queens", so the first was used' in script((5, "5-queens")).feedback


def test_solutions_may_be_an_array(verify):
    source = (
        edit(QUEENS, "def solve", "def rows")
        + "import numpy\nsolve = lambda i: numpy.array(rows(i))"
    )
    assert verify("queens", source=source).valid


def test_what_a_model_says_cannot_steer_the_terminal(verify):
    report = verify("queens", source=after_rows(r"raise ValueError('\x1b[2J\ud800')"))
    assert r"\x1b[2J\ud800" in str(report)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"instance_limit": 0}, "instance limit"),
        ({"instance_limit": float("nan")}, "instance limit"),
        ({"memory_limit": 1}, "memory limit"),
        ({"sandbox": "jail"}, "sandbox must be"),
        ({"instance": {"size": 8}}, "needs 'n' as a whole number"),
        ({"instance": [8]}, "must be a dict"),
        ({"model": "also.py"}, "not both"),
    ],
)
def test_bad_options(verify, options, words):
    with pytest.raises(InputError, match=words):
        verify("queens", source=QUEENS, **options)
