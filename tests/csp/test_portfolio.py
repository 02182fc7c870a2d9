"""A model that is right but too slow: first other settings, then a faster model."""

import json
import socket
import textwrap

import psutil
import pytest
from csp_models import QUEENS
from csp_server import block, error
from csp_slow import IN_CP_SAT, LARGE, QUICK, THRASHING

from sofai import InputError, csp
from sofai.csp import _sandbox as sandboxes
from sofai.csp._libraries import PYCHOCO

SLOW = {"instance": LARGE, "instance_limit": 0.5, "portfolio": False}


def on_large(code, source=THRASHING):
    """The model, with code that only a setting which gets through the large instance reaches."""
    body = textwrap.indent(code, " " * 8)
    return source.replace(
        "    return [answer]", f"    if len(bits) > 9:\n{body}\n    return [answer]"
    )


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_another_setting_answers_and_no_process_is_left(verify, bits, threads):
    before = set(psutil.Process().children(recursive=True))
    report = verify(bits, source=THRASHING, instance=LARGE, threads=threads, instance_limit=6)
    assert report.valid, report.feedback
    assert report.runs[-1].setting in PYCHOCO.settings[1:]
    assert report.solutions[0][0] == 1
    left = set(psutil.Process().children(recursive=True)) - before
    assert not [each for each in left if each.is_running() and "_child" in str(each.cmdline())]


def test_the_portfolio_can_be_turned_off(verify, bits):
    report = verify(bits, source=THRASHING, **SLOW)
    assert report.faults[0].kind == "timeout"
    assert [each.setting for each in report.runs[-1].tries] == ["as-written"]


@pytest.mark.parametrize("setting", PYCHOCO.settings[2:])
@pytest.mark.parametrize(("name", "find"), [("queens", "all"), ("tsp", "all"), ("tsp", "one")])
def test_no_setting_loses_or_repeats_a_solution(verify, monkeypatch, name, find, setting):
    instances = {
        "queens": {"n": 5},
        "tsp": {"distances": [[(i + 1) * (j + 3) % 7 for j in range(6)] for i in range(6)]},
    }
    options = {"instance": instances[name], "find": find}
    plain = verify(name, **options).runs[-1]
    monkeypatch.setattr(PYCHOCO, "settings", (setting,))
    run = verify(name, **options).runs[-1]
    drops_out = (name, find) == ("tsp", "all") and "learning" in setting
    assert run.tries[0].outcome == ("failed (exception)" if drops_out else "finished")
    assert (run.objective, run.optimal) == (plain.objective, plain.optimal)
    assert find == "one" or sorted(run.solutions) == sorted(plain.solutions)


def test_restarts_take_place(verify, monkeypatch, bits):
    pigeons = """\
hard = Model()
holes = hard.intvars(8, 0, 6)
for at, hole in enumerate(holes):
    for other in holes[:at]:
        hard.arithm(hole, "!=", other).post()
hard.get_solver().find_solution()
answer[1] = hard.get_solver().get_restart_count()"""
    monkeypatch.setattr(PYCHOCO, "settings", ("weighted-degree",))
    assert verify(bits, source=on_large(pigeons), instance=LARGE).solutions[0][1] > 0


def test_a_wrong_solution_of_another_setting_is_a_fault(verify, bits):
    source = on_large("answer[0] = 0")
    report = verify(bits, source=source, instance=LARGE, instance_limit=1.5, threads=2)
    assert (report.faults[0].kind, report.solutions) == ("wrong", None)


@pytest.mark.parametrize("result", ["[]", "[[0]]"])
def test_a_setting_that_fails_the_tests_is_not_believed(verify, bits, monkeypatch, result):
    """Under a search of the portfolio's, this model finds nothing right on any instance."""
    source = THRASHING.replace(
        "    answer =",
        f"    if '_searched_variables' in vars(model):\n        return {result}\n    answer =",
    )
    monkeypatch.setattr(PYCHOCO, "settings", ("as-written", "weighted-degree"))
    report = verify(bits, source=source, instance=LARGE, instance_limit=2, threads=2)
    assert report.faults[0].kind == "timeout"
    assert "could not be confirmed" in str(report.runs[-1].tries[0])


@pytest.mark.parametrize("confined", ["bubblewrap", "landlock"])
def test_each_setting_runs_in_the_sandbox(bits, tmp_path, confined):
    if not sandboxes.available(confined):
        pytest.skip(f"{confined} is not available")
    (tmp_path / "notes").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = f"""\
import socket
for place, attempt in enumerate([
    lambda: open({str(tmp_path / "notes")!r}),
    lambda: socket.create_connection({server.getsockname()}),
    lambda: bytearray(600 << 20),
], 1):
    try:
        attempt()
    except (OSError, MemoryError):
        answer[place] = "denied"
"""
        options = {"instance": LARGE, "threads": 2, "memory_limit": 512, "sandbox": confined}
        report = csp.verify(bits, source=on_large(attempts), **options)
    assert report.runs[-1].setting != "as-written"
    assert report.solutions[0][1:4] == ["denied"] * 3


def test_the_best_of_the_settings_solutions_is_given(verify, examples, ward):
    model = examples / "roster_model.py"
    run = verify(examples / "roster.py", model, instance=ward, instance_limit=3).runs[-1]
    found = [int(each.outcome.split()[-1]) for each in run.tries if "objective" in each.outcome]
    assert run.optimal is False
    assert len(set(found)) > 1
    assert run.objective == min(found)


def test_an_optimisation_goes_on_from_the_first_solution(verify, tmp_path, monkeypatch):
    """The model's own search stops at its first solution, which would be all zeros."""
    (tmp_path / "p.py").write_text(
        "description = 'Large'\nfind = 'one'\ntests = [{'instance': {'n': 1}}]\n"
        "def check(instance, xs): return len(xs) == instance['n']\n"
        "def objective(instance, xs): return sum(xs)"
    )
    source = """\
from pychoco import Model
def solve(instance):
    model = Model()
    xs = model.intvars(instance["n"], 0, 9)
    total = model.intvar(0, 1000)
    model.sum([*xs, model.intvar(0)], "=", total).post()
    solver = model.get_solver()
    solver.set_input_order_lb_search(*xs)
    limit = 1 if len(xs) > 1 else None
    best = solver.find_optimal_solution(-total, False, solution_limit=limit)
    return [[best.get_int_val(x) for x in xs]]
"""
    monkeypatch.setattr(PYCHOCO, "settings", ("random-start", "as-written"))
    run = verify(tmp_path / "p.py", source=source, instance="n=50", threads=1).runs[-1]
    assert run.setting == "as-written"
    assert run.objective > 0
    assert run.tries[0].outcome == f"found a solution with the objective {run.objective}"


def test_the_winner_is_remembered_and_goes_first(solve, bits, tmp_path, sandbox):
    options = {"instance": LARGE, "memory": tmp_path / "memory", "threads": 2}
    first, server = solve(block(THRASHING), problem=bits, **options)
    assert (first.status, len(server.requests)) == ("solved", 1)
    assert first.setting != "as-written"
    transcript = tmp_path / "run.jsonl"
    again = csp.solve(bits, sandbox=sandbox, transcript=transcript, **options | {"threads": 1})
    assert (again.solver, again.setting) == ("stored", first.setting)
    replayed = csp.solve(bits, sandbox=sandbox, replay=transcript, threads=1)
    assert "several settings" not in f"{again.trace} {replayed.trace}"


def test_the_llm_is_asked_for_a_faster_model_which_must_be_right(solve, bits, tmp_path, sandbox):
    wrong = QUICK.replace("return [answer]", "return [answer[1:]]")
    transcript = tmp_path / "run.jsonl"
    script = block(THRASHING), block(wrong), block(QUICK)
    result, server = solve(*script, problem=bits, memory=tmp_path, transcript=transcript, **SLOW)
    assert (result.status, result.solver, result.model) == ("solved", "speed-up", QUICK)
    assert "set_dom_over_w_deg_search" in server.requests[1]["messages"][0]["content"]
    for words in ("too slow", '{"n": 60}', "had found no solution"):
        assert words in server.last_message(1)
    assert "failed the tests" in server.last_message(2)
    [file] = (tmp_path / "csp").iterdir()
    assert json.loads(file.read_text())["models"] == [QUICK, THRASHING]
    limits = {"instance_limit": 0.5, "portfolio": False}
    assert csp.solve(bits, replay=transcript, sandbox=sandbox, **limits).model == QUICK


def test_the_llm_hears_which_settings_were_tried(solve, bits):
    endless = on_large("import time\ntime.sleep(99)")
    options = {"instance": LARGE, "instance_limit": 1, "threads": 2}
    _, server = solve(block(endless), block(QUICK), problem=bits, **options)
    assert "random-start ran out of time" in server.last_message(1)


@pytest.mark.needs("ortools")
def test_then_the_model_is_translated(solve, bits, tmp_path, sandbox):
    script = block(THRASHING), block(THRASHING), block(IN_CP_SAT)
    result, server = solve(*script, problem=bits, memory=tmp_path, rounds=1, **SLOW)
    assert (result.status, result.solver, result.library) == ("solved", "translate", "cp-sat")
    system, _, model, request = (each["content"] for each in server.requests[2]["messages"])
    assert ("add_all_different" in system, THRASHING in model) == (True, True)
    assert "Translate it to CP-SAT" in request
    assert csp.solve(bits, memory=tmp_path, sandbox=sandbox).model == IN_CP_SAT
    assert csp.solve(bits, memory=tmp_path, sandbox=sandbox, library="pychoco").model == THRASHING


def test_a_named_library_is_kept_and_so_is_the_slow_model(solve, bits):
    script = [block(THRASHING)] * 2
    result, server = solve(*script, problem=bits, library="pychoco", rounds=1, **SLOW)
    assert (result.status, result.model, len(server.requests)) == ("timeout", THRASHING, 2)


def test_a_failure_of_the_server_loses_no_model(solve, bits, tmp_path, sandbox):
    result, _ = solve(block(THRASHING), error(401, "no"), problem=bits, memory=tmp_path, **SLOW)
    assert (result.model, "401" in result.error) == (THRASHING, True)
    assert csp.solve(bits, memory=tmp_path, sandbox=sandbox).model == THRASHING


def test_a_slow_stored_model_is_not_shown_to_another_server(solve, bits, tmp_path):
    solve(block(THRASHING), problem=bits, memory=tmp_path)
    result, other = solve(block(QUICK), problem=bits, memory=tmp_path, **SLOW)
    assert result.model == QUICK
    assert "pigeons" not in json.dumps(other.requests)


def test_too_many_solutions_are_no_reason_to_ask_again(solve):
    every_row = QUEENS.replace(
        "def solve(instance):",
        "def solve(instance):\n    if instance['n'] > 20:\n        many = Model()\n"
        "        many.boolvars(50)\n        many.get_solver().find_all_solutions()",
    )
    result, server = solve(block(every_row), instance={"n": 25}, instance_limit=0.5)
    assert (result.status, len(server.requests)) == ("timeout", 1)


@pytest.mark.parametrize("threads", [0, 1.5, "2"])
def test_a_wrong_number_of_threads(verify, threads):
    with pytest.raises(InputError, match="threads must be"):
        verify("queens", threads=threads)
