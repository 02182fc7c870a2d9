import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sofai.pddl import load
from sofai.planning import domains

EXAMPLE = Path(__file__).parents[2] / "examples" / "blocksworld"
DOMAIN, PROBLEM = EXAMPLE / "domain.pddl", EXAMPLE / "problem.pddl"


@pytest.fixture
def impossible(tmp_path):
    path = tmp_path / "impossible.pddl"
    path.write_text(
        "(define (problem p) (:objects a b) (:goal (and (on a b) (on b a)))"
        " (:init (arm-empty) (on-table a) (on-table b) (clear a) (clear b)))"
    )
    return path


def test_the_output_is_a_plan_file_even_with_the_explanation(cli, tmp_path):
    done = cli("plan", DOMAIN, PROBLEM, "--explain", "--plan-file", tmp_path / "plan")
    assert (done.returncode, done.stderr) == (0, "")
    assert "; Phase 1: adopted the answer of plansformer" in done.stdout
    task = load(DOMAIN, PROBLEM)
    assert task.validate(done.stdout).valid
    assert task.validate((tmp_path / "plan").read_text()).valid


def test_json_has_a_line_a_problem_in_order(cli, impossible, tmp_path):
    done = cli("plan", DOMAIN, impossible, tmp_path / "absent", PROBLEM, "--json", "--explain")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["status"] for row in rows] == ["unsolvable", "failed", "solved"]
    assert rows[2]["cost"] == len(rows[2]["plan"])
    assert {"correctness", "solver", "system", "seconds", "trace"} < rows[2].keys()
    assert "No such file" in rows[1]["error"]
    assert done.returncode == 2


def test_a_partial_plan_exits_1(cli, impossible):
    done = cli("plan", DOMAIN, impossible, "--min-correctness", 0.5, "--s2", "none", "--json")
    row = json.loads(done.stdout)
    assert (done.returncode, row["status"], row["correctness"]) == (1, "partial", 0.5)


def test_a_fault_in_a_file_is_one_message_with_its_place(cli, tmp_path):
    broken = tmp_path / "broken.pddl"
    broken.write_text("(define (problem p)\n  (:objects a)\n  (:goal (on a z)))")
    done = cli("plan", DOMAIN, broken)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"sofai: {broken}:3:16: undeclared object 'z'\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--s2", "ff"], "no S2 solver 'ff'"),
        (["--time-limit", "0"], "above 0"),
        (["--plan-file", PROBLEM], "would overwrite"),
        (["--plan-file", "absent/plan"], "a folder that exists"),
        (["--plan-file", EXAMPLE], "a folder that exists"),
        ([PROBLEM, "--plan-file", "plan"], "one problem"),
    ],
)
def test_a_wrong_call_exits_2(cli, flags, message):
    done = cli("plan", DOMAIN, PROBLEM, *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_generated_problems_can_be_planned_and_are_never_overwritten(cli, tmp_path):
    assert cli("generate", "gripper", "--out", tmp_path, "--count", 3).returncode == 0
    problems = sorted((tmp_path / "problems").iterdir())
    done = cli("plan", tmp_path / "domain.pddl", *problems, "--json")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 3)
    again = cli("generate", "ferry", "--out", tmp_path)
    assert again.returncode == 2
    assert "gripper" in (tmp_path / "domain.pddl").read_text()


@pytest.fixture
def earlier_plan(run_sofai, tmp_path):
    file = tmp_path / "plan"
    file.touch(mode=0o600)
    assert run_sofai("plan", DOMAIN, PROBLEM, "--plan-file", file) == 0
    assert "; solved" in file.read_text()
    return file


@pytest.mark.parametrize(
    ("words", "status", "content"),
    [
        (["impossible.pddl"], 1, "; unsolvable"),
        ([PROBLEM, "--time-limit", "1e-9"], 1, "; timeout"),
        (["absent.pddl"], 2, "; no plan"),
        ([PROBLEM, "--s2", "ff"], 2, "; no plan"),
    ],
)
def test_a_run_without_a_plan_leaves_none_in_the_plan_file(
    run_sofai, earlier_plan, impossible, monkeypatch, words, status, content
):
    monkeypatch.chdir(impossible.parent)
    assert run_sofai("plan", DOMAIN, *words, "--plan-file", earlier_plan) == status
    assert earlier_plan.read_text().startswith(content)
    assert earlier_plan.stat().st_mode & 0o777 == 0o600
    assert run_sofai("plan", DOMAIN, *words, "--plan-file", "new") == status
    assert not Path("new").exists()


def test_ctrl_c_before_a_plan_leaves_none_in_the_plan_file(run_sofai, earlier_plan, monkeypatch):
    def interrupt(*arguments, **keywords):
        raise KeyboardInterrupt

    earlier_plan.write_text("0.000: (move r0 w1) [5.000]\n\n(stop r0) ; by another planner\n")
    monkeypatch.setattr("sofai.planning.Planner.solve_files", interrupt)
    assert run_sofai("plan", DOMAIN, PROBLEM, "--plan-file", earlier_plan) == 130
    assert earlier_plan.read_text() == "; no plan\n"


def test_bad_input_spares_a_plan_file_that_holds_no_plan(run_sofai, impossible):
    before = impossible.read_text()
    assert run_sofai("plan", DOMAIN, "--plan-file", impossible, "plan") == 2
    assert impossible.read_text() == before


def test_ctrl_c_returns_the_best_plan_so_far_and_the_plan_file_is_always_whole(tmp_path):
    problem, plan_file = tmp_path / "problem.pddl", tmp_path / "plan"
    problem.write_text(domains.generate("blocksworld", 30))
    task = load(DOMAIN, problem)
    options = ["--s1", "none", "--improve", "full", "--time-limit", "600", "--json"]
    command = [sys.executable, "-m", "sofai", "plan", DOMAIN, problem, "--plan-file", plan_file]
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job may ignore it
    process = subprocess.Popen([*command, *options], stdout=subprocess.PIPE)
    signal.signal(signal.SIGINT, previous)
    try:
        while process.poll() is None and not plan_file.exists():
            time.sleep(0.002)
        for _ in range(50):
            assert task.validate(plan_file.read_text()).valid
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        row = json.loads(process.communicate(timeout=60)[0])
    finally:
        process.kill()
    assert (process.returncode, row["status"], row["optimal"]) == (0, "solved", False)
    assert "asked to stop" in row["trace"][-1]["reason"]
    assert plan_file.read_text().splitlines()[:-1] == row["plan"]
    assert sorted(tmp_path.iterdir()) == [plan_file, problem]


def test_the_plan_file_may_be_a_link_or_the_standard_output(cli, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    assert cli("plan", DOMAIN, PROBLEM, "--plan-file", tmp_path / "link").returncode == 0
    assert (tmp_path / "link").is_symlink()
    assert load(DOMAIN, PROBLEM).validate((tmp_path / "target").read_text()).valid
    assert cli("plan", DOMAIN, PROBLEM, "--plan-file", "/dev/stdout").stdout.count("; solved") == 2


def test_a_wrong_improve_mode_names_the_right_ones(cli):
    done = cli("plan", DOMAIN, PROBLEM, "--improve", "yes")
    assert done.returncode == 2
    assert "off, auto or full, not 'yes'" in done.stderr


@pytest.mark.needs("kairos")
def test_the_explanation_names_a_temporal_planner_only_if_it_was_asked_for(cli):
    fast = "plan", DOMAIN, PROBLEM, "--s1", "none", "--explain"
    assert "passed over" not in cli(*fast).stdout
    assert "S2 kairos" in cli(*fast, "--s2", "kairos").stdout
