"""Feedback names the real cause, be that the model, PyChoco, a table or the user's own check."""

import signal
import threading

import pytest
from csp_server import block

from sofai import InputError, csp
from sofai.csp import _prompt as prompt
from sofai.csp._libraries import PYCHOCO
from sofai.csp._semantics import solution_faults

DIFFERENT = "def check(instance, x): return len(set(x)) == instance['n']\n"
NUMBERS = "x = model.intvars(instance['n'], 1, 50); model.all_different(x).post()"


@pytest.fixture
def problem_file(tmp_path):
    def write(tests, rest="", table=""):
        (tmp_path / "t.csv").write_text(table, encoding="utf-8")
        (tmp_path / "p.py").write_text(f"description = 'Numbers'\ntests = {tests}\n{rest}")
        return tmp_path / "p.py"

    return write


def model(*lines, search="solver.find_all_solutions()"):
    """The lines start at line 4, and make the list `x`."""
    body = [
        "model = Model(); solver = model.get_solver()",
        *lines,
        f"return [[found.get_int_val(v) for v in x] for found in {search}]",
    ]
    return "from pychoco import Model\ndef solve(instance):\n    " + "\n    ".join(body)


def findings(path, solutions):
    problem = csp.load(path)
    return solution_faults(problem, problem.tests[0], solutions)


def kinds(faults):
    return [fault.kind for fault in faults]


@pytest.mark.parametrize("table", ["a;watts\nx;1.000", "a\twatts\nx\t12.500.000", "watts\n1.000"])
def test_a_point_that_may_separate_thousands_is_refused(problem_file, table):
    with pytest.raises(InputError, match=r"line 2: [\d.]+ is ambiguous"):
        csp.load(problem_file([{"forbidden": "t.csv"}], table=table))


@pytest.mark.parametrize(
    ("table", "watts"),
    [
        ("a,watts\nx,1.000", 1),
        ("a;watts\nx;0.125", 0.125),
        ("a;watts\nx;1\u00a0000", 1000),
        ("a;watts\nx;1'000", 1000),
        ("sep=,\na,watts\nx,7", 7),
        ('\ufeff"sep=;"\r\na;watts\r\nx;7', 7),
    ],
)
def test_a_table_that_is_not_ambiguous_is_read(problem_file, table, watts):
    path = problem_file([{"forbidden": "t.csv"}], table=table)
    line = len(table.splitlines())
    assert f"line {line} of t.csv forbids" in str(findings(path, [{"a": "x", "watts": watts}])[0])


def test_a_column_of_notes_is_a_fault_of_the_table(problem_file):
    path = problem_file([{"allowed": "t.csv"}], table="top,Remarks\noak,checked")
    [fault] = findings(path, [{"top": "oak"}])
    assert fault.kind == "table"
    assert "t.csv has a column 'Remarks'" in fault.message


def test_a_test_with_only_a_check(verify, problem_file):
    path = problem_file([{"instance": {"n": 10}}], DIFFERENT + "find = 'one'")
    source = model(NUMBERS, search="solver.find_all_solutions(solution_limit=1)")
    assert verify(path, source=source).status == "verified"


@pytest.mark.parametrize(
    "search", ["solver.find_all_solutions(solution_limit=1)", "[solver.find_solution()]"]
)
def test_both_ways_to_take_the_first_solution_get_one_verdict(verify, problem_file, search):
    tests = [{"instance": {"n": n}, "optimum": 0} for n in (10, 9)]
    path = problem_file(tests, DIFFERENT + "def objective(instance, x): return 0")
    report = verify(path, source=model(NUMBERS, search=search))
    assert (report.status, kinds(report.warnings)) == ("verified", ["first-only"])


def test_a_fault_is_not_repeated_as_its_own_cause(verify, problem_file):
    path = problem_file([{"instance": {"n": 2}, "optimum": 0}], "objective = lambda i, x: 0")
    source = model(NUMBERS, search="solver.find_all_solutions(solution_limit=2)")
    assert verify(path, source=source).feedback.count("a limit stopped this search") == 1


def test_a_timeout_says_how_many_solutions_were_found(verify, problem_file):
    path = problem_file([{"instance": {"n": 10}, "count": 1}])
    [fault] = verify(path, source=model(NUMBERS), instance_limit=0.5).faults
    assert (fault.kind, fault.line) == ("timeout", 5)
    assert int(fault.message.split("its search had found ")[1].split()[0]) > 1


def test_an_exception_in_check_names_its_line(problem_file):
    path = problem_file([{"count": 1}], "def check(instance, x):\n    return x < instance['limt']")
    [fault] = findings(path, [1])
    assert "KeyError('limt') in check, at line 4 of p.py" in fault.message
    assert "`check` or `objective` is at fault" in fault.message


@pytest.mark.parametrize(
    "function", ["check(instance, x): time.sleep(600)", "all_solutions(instance): time.sleep(600)"]
)
def test_the_time_limit_interrupts_the_problems_functions(solve, problem_file, function):
    path = problem_file([{"count": 3}], f"import time\ndef {function}")
    handler = signal.getsignal(signal.SIGALRM)
    result, _ = solve(block(model("x = [model.intvar(1, 3)]")), problem=path, time_limit=2)
    assert result.status == "timeout"
    assert result.seconds < 60
    assert signal.getsignal(signal.SIGALRM) == handler


def test_on_another_thread_the_time_limit_holds_between_checks(solve, problem_file):
    check = "import time\ndef check(instance, x): return time.sleep(0.2) or True"
    path = problem_file([{"count": 999}], check)
    results = []
    reply = block(model("x = [model.intvar(1, 999)]"))
    thread = threading.Thread(
        target=lambda: results.extend(solve(reply, problem=path, time_limit=2))
    )
    thread.start()
    thread.join()
    assert results[0].status == "timeout"
    assert results[0].seconds < 60


def test_a_model_with_its_data_written_in_gets_warnings(solve, problem_file):
    path = problem_file([{"instance": {"limit": 3}, "count": 3}])
    result, _ = solve(block(model("x = [model.intvar(1, 3)]")), problem=path, instance={"limit": 9})
    assert "warning: the model never reads `instance`" in str(result)
    assert "warning: there is no unshown test" in str(result)


def test_an_unread_key_that_sets_the_asked_instance_apart(verify, problem_file):
    tests = [{"instance": {"low": 1, "high": high}, "count": high} for high in (2, 3)]
    source = model("x = [model.intvar(1, instance['high'])]")
    report = verify(problem_file(tests), source=source, instance={"low": 2, "high": 3})
    assert [each.message for each in report.warnings] == [
        'the model never reads "low", and no test varies it'
    ]


@pytest.mark.parametrize("is_shared", [True, False])
def test_tasks_that_serve_two_cumulatives(verify, problem_file, is_shared):
    make = "[model.task(start, 1, end) for start, end in zip(x, ends)]"
    source = model(
        f"x = model.intvars(2, 0, 1); ends = model.intvars(2, 0, 2); tasks = {make}",
        "one = model.intvar(1)",
        f"for _ in x: model.cumulative({'tasks' if is_shared else make}, [one, one], one).post()",
    )
    report = verify(problem_file([{"solutions": [[0, 1], [1, 0]]}]), source=source)
    assert report.valid != is_shared
    assert ("line 6: a task with an end" in report.feedback) == is_shared
    assert "reified" not in report.feedback


@pytest.mark.parametrize(
    "search", ["solver.find_all_solutions()", "[solver.find_optimal_solution(x[0], False)]"]
)
def test_a_second_search(verify, problem_file, search):
    source = model(
        "x = [model.intvar(2, 9)]; solver.find_optimal_solution(x[0], False)", search=search
    )
    feedback = verify(problem_file([{"solutions": [[2]]}]), source=source).feedback
    assert "line 5: this model has been searched before" in feedback
    assert "None for no solution" not in feedback


@pytest.mark.parametrize(
    ("bounds", "expression", "count"),
    [("0, 9", "x[0] % 3", 3), ("-3, 4", "x[0] ** 2", 2), ("0, 6000", "x[0] % 2000", 3)],
)
def test_an_operator_that_loses_values(verify, problem_file, bounds, expression, count):
    source = model(f"x = [model.intvar({bounds})]", f"model.arithm({expression}, '=', 1).post()")
    feedback = verify(problem_file([{"count": count}]), source=source).feedback
    assert "line 5: PyChoco bounds the result of % and **" in feedback


def test_lost_values_are_a_fault_where_no_test_could_tell(verify, problem_file):
    path = problem_file([{"instance": {"n": n}, "count": (n + 2) // 3} for n in (5, 8)])
    source = model("x = [model.intvar(0, instance['n'])]; model.arithm(x[0] % 3, '=', 1).post()")
    report = verify(path, source=source, instance={"n": 9})
    assert [(fault.kind, fault.test) for fault in report.faults] == [("lost-values", 2)]


@pytest.mark.parametrize(
    ("search", "kinds"), [("energy, True", []), ("weight, False", ["knapsack-objective"])]
)
def test_a_knapsack_under_another_objective_proves_no_optimum(verify, tmp_path, search, kinds):
    """Choco would call a weight of 1 the least, though the empty knapsack has 0."""
    (tmp_path / "p.py").write_text(
        "description = 'Pack'\nfind = 'one'\ntests = [{'instance': {'room': 7}}]\n"
        "def check(instance, weight): return weight <= instance['room']\n"
    )
    source = f"""\
from pychoco import Model
def solve(instance):
    model = Model()
    weight, energy = model.intvar(0, instance["room"]), model.intvar(0, 3)
    model.knapsack(model.boolvars(3), weight, energy, [2, 4, 1], [1, 1, 3]).post()
    return [model.get_solver().find_optimal_solution({search}).get_int_val(weight)]
"""
    assert [fault.kind for fault in verify(tmp_path / "p.py", source=source).faults] == kinds


@pytest.mark.parametrize("operator", ["'>='", "'<' + '='"])
def test_an_operator_that_distance_refuses(verify, problem_file, operator):
    source = model(f"x = model.intvars(2, 0, 3); model.distance(x[0], x[1], {operator}, 2).post()")
    assert "distance takes only" in verify(problem_file([{"count": 6}]), source=source).feedback


@pytest.mark.parametrize("find", ["one", "all"])
def test_the_prompt_warns_of_the_traps(find):
    text = prompt.system_prompt(PYCHOCO, find, True)
    for words in ("Never use % or **", "op is only = < >", "make new tasks", "Model only once"):
        assert words in text
