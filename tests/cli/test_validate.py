import json
import os

import pytest
from pddl_samples import PLAN, PROBLEM, tiny_texts, write_files


@pytest.fixture
def validate(cli, tmp_path):
    write_files(tmp_path, good=PLAN, stuck=PLAN[1:], prose="[bold]Voilà → done")
    return lambda *words, **options: cli(
        "validate", "domain", "problem", *words, cwd=tmp_path, **options
    )


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_valid_plans_exit_0_and_warnings_go_to_stderr(validate, tmp_path):
    write_files(tmp_path, problem=PROBLEM.replace(":domain post", ":domain mail"))
    result = validate("good")
    assert (result.returncode, result.stdout) == (0, "good: The plan is valid. Its value is 4.\n")
    assert result.stderr.startswith("sofai: warning: problem:2:12: ")


def test_json_has_one_object_a_plan_in_order(validate):
    result = validate("stuck", "good", "--json")
    fields = ("file", "valid", "failed_step", "correctness", "value", "failed_literals")
    assert result.returncode == 1
    assert [[found[name] for name in fields] for found in objects(result)] == [
        ["stuck", False, 2, 0, None, ["(in box van1)"]],
        ["good", True, None, 1, 4, []],
    ]


def test_an_unreadable_plan_loses_no_other(validate):
    result = validate("good", "absent", "stuck", "--json")
    good, absent, stuck = objects(result)
    assert result.returncode == 2
    assert result.stderr == "sofai: absent: No such file or directory\n"
    assert (good["valid"], absent["cause"], stuck["failed_step"]) == (True, "bad-input", 2)
    assert absent.keys() == good.keys()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_plan_in_utf_16_is_bad_input(run_sofai, capsys, tmp_path, encoding):
    files = write_files(tmp_path)
    (tmp_path / "plan").write_text("\n".join(PLAN), encoding)
    assert run_sofai("validate", *files.values(), tmp_path / "plan", "--json") == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["cause"] == "bad-input"
    assert "UTF-16; save it as UTF-8" in printed.err


def test_plan_text_stays_text_in_any_encoding(validate):
    result = validate("prose", env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (1, "")
    assert r"[bold]Voil\xe0 \u2192 done" in result.stdout


def test_a_bad_task_exits_2(validate, tmp_path):
    write_files(tmp_path, domain="(define (domain d)\n (:method fly))")
    result = validate("good", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("sofai: domain:2:2: hierarchical tasks are not supported")


def test_a_plan_out_of_time_loses_no_other(validate, tmp_path):
    variables = " ".join(f"?v{n}" for n in range(60))
    domain, problem = tiny_texts(pre=f"(exists ({variables}) (q ?v0 ?v59))")
    write_files(tmp_path, domain=domain, problem=problem, slow="(a i)", empty="")
    result = validate("slow", "empty", "--time-limit", "0.2", "--json")
    assert result.returncode == 1
    assert [found["cause"] for found in objects(result)] == ["timeout", None]
