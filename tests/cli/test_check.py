"""`sofai check`, and its warnings and the reason for no plan in the other commands."""

import json
from pathlib import Path

import pytest
from timed_samples import BAKERY

KEYS = Path(__file__).parents[2] / "examples" / "keys"
DOMAIN = KEYS / "domain.pddl"
NO_HAND = (
    f"{DOMAIN}:9:45: {{}}the action 'take' needs (handempty), but no action makes 'handempty' true "
    "and :init has no such fact"
)


@pytest.fixture
def run(run_sofai, capsys):
    def run(*arguments):
        return run_sofai(*arguments), *capsys.readouterr()

    return run


def test_correct_files_get_no_word(run):
    assert run("check", DOMAIN) == run("check", DOMAIN, KEYS / "solvable.pddl") == (0, "", "")


def test_a_warning_has_its_place_and_the_status_1(run):
    no_hand = KEYS / "no-hand.pddl"
    status, output, _ = run("check", DOMAIN, no_hand, KEYS / "solvable.pddl")
    assert status == 1
    assert output.splitlines()[:2] == [
        NO_HAND.format("warning: "),
        f"{no_hand}:5:14: warning: the goals (at vault) and (has k1) cannot be reached",
    ]


def test_a_note_leaves_the_status_0(run, tmp_path):
    path = tmp_path / "a:1:2: b.pddl"
    path.write_text(DOMAIN.read_text().replace("(handempty))\n", "(handempty) (lit))\n", 1))
    status, output, _ = run("check", path, "--json")
    assert status == 0
    assert json.loads(output) == {
        "file": str(path),
        "line": 4,
        "column": 149,
        "severity": "note",
        "message": "no action, rule or goal uses the predicate 'lit'",
        "end_line": 4,
        "end_column": 152,
    }


def test_files_that_cannot_be_read_do_not_stop_the_others(run, tmp_path):
    (tmp_path / "cut").write_text("(define (problem p)")
    problems = tmp_path / "absent", tmp_path / "cut", KEYS / "no-hand.pddl"
    status, output, _ = run("check", DOMAIN, *problems, "--json")
    rows = [json.loads(line) for line in output.splitlines()]
    assert status == 2
    assert {(Path(row["file"]).name, row["severity"]) for row in rows} == {
        ("absent", "error"),
        ("cut", "error"),
        ("domain.pddl", "warning"),
        ("domain.pddl", "note"),
        ("no-hand.pddl", "warning"),
    }
    absent = tmp_path / "absent"
    assert run("check", absent) == (2, f"{absent}: error: No such file or directory\n", "")


def test_plan_warns_and_gives_its_reason_without_explain(run):
    status, output, errors = run("plan", DOMAIN, KEYS / "no-hand.pddl", "--s2", "search")
    assert (status, errors) == (1, f"sofai: warning: {NO_HAND.format('')}\n")
    assert output.startswith("; unsolvable after ")
    assert output.endswith("; (handempty) is not in :init, and no action makes it true.\n")


def test_validate_warns(run, tmp_path):
    (tmp_path / "plan").write_text("(move hall kitchen)")
    _, _, errors = run("validate", DOMAIN, KEYS / "no-hand.pddl", tmp_path / "plan")
    assert errors == f"sofai: warning: {NO_HAND.format('')}\n"


def test_a_temporal_task_is_checked(run_sofai, capsys, tmp_path):
    domain, problem = BAKERY
    assert run_sofai("check", domain, problem) == 0
    dark = tmp_path / "dark.pddl"
    dark.write_text(problem.read_text().replace("(at 8 (power))", ""))
    assert run_sofai("check", domain, dark) == 1
    assert "(power)" in capsys.readouterr().out


def test_standard_input_can_be_the_domain_or_a_problem(cli, run):
    misspelt = "\ufeff" + DOMAIN.read_text().replace("(not (handempty))", "(not (handemty))")
    done = cli("check", "-", KEYS / "solvable.pddl", input=misspelt)
    assert done.returncode == 2
    assert done.stdout.startswith("<stdin>:10:")
    assert "undeclared predicate 'handemty'" in done.stdout

    problem = (KEYS / "no-hand.pddl").read_text()
    done = cli("check", DOMAIN, "-", "--stdin-name", "open.pddl", input=problem)
    assert done.returncode == 1
    assert "open.pddl:5:14: warning: the goals" in done.stdout
    assert run("check", "-", "-") == (2, "", "sofai: only one file can come from standard input\n")
