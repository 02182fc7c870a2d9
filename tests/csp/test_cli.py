import json
import os

import pytest
from csp_models import FAULTY, QUEENS
from csp_server import block, error


@pytest.fixture
def run(cli, sandbox):
    return lambda *arguments: cli("csp", *arguments, "--sandbox", sandbox)


def test_verify(run, verify, tmp_path):
    model = tmp_path / "model.py"
    model.write_text(QUEENS, encoding="utf-8-sig", newline="\r\n")
    done = run("verify", "queens", model, "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["status"]) == (0, "verified")
    assert printed.keys() == verify("queens", model).to_json().keys()
    model.write_text(FAULTY["over-constrained"][1])
    done = run("verify", "queens", model)
    assert done.returncode == 1
    assert "88 of 92; this one is missing" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["verify", "kings"], "built-in problem"),
        (["verify", "queens", "absent.py"], "cannot read the model"),
        (["verify", "queens", "--instance", "{n: 8}"], "must be JSON"),
        (["solve", "queens"], "--base-url"),
    ],
)
def test_bad_input_exits_2(run, arguments, words):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_solve(run, serve, tmp_path):
    server = serve(block(FAULTY["unposted"][1]), block(QUEENS))
    store = "--memory", tmp_path / "memory"
    llm = "--base-url", server.url, "--model", "strong"
    done = run("solve", "queens", *llm, *store, "--json", "--output", tmp_path / "model.py")
    assert (done.returncode, len(json.loads(done.stdout)["solutions"])) == (0, 92)
    assert "round 1: line 9: this constraint is never posted" in done.stderr
    assert (tmp_path / "model.py").read_text() == QUEENS
    done = run("solve", "queens", *store, "--instance", '{"n": 4}', "--explain")
    assert done.stdout.startswith(QUEENS)
    assert "[2, 4, 1, 3]" in done.stdout
    assert "adopted the answer of stored" in done.stderr


@pytest.mark.parametrize(("step", "status"), [(block("import pychoco"), 1), (error(401, "no"), 3)])
def test_solve_fails(run, serve, monkeypatch, step, status):
    monkeypatch.setenv("OPENAI_BASE_URL", serve(step).url)
    done = run("solve", "queens", "--model", "strong", "--rounds", 1, "--json")
    assert (done.returncode, json.loads(done.stdout)["solutions"]) == (status, None)
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("step", [block("import pychoco"), error(401, "no")])
def test_a_run_without_a_model_leaves_no_earlier_one_and_loses_nothing(run, serve, tmp_path, step):
    output = tmp_path / "model.py"
    output.write_text(QUEENS)
    llm = "--base-url", serve(*[step] * 3).url, "--model", "strong", "--rounds", 1
    assert run("solve", "kings", *llm, "--output", output).returncode == 2
    revision = "--start", output, "--revise", "Shorter."
    assert run("solve", "queens", *llm, *revision, "--output", output).returncode in (1, 3)
    assert output.read_text() == QUEENS
    for _ in range(2):
        assert run("solve", "queens", *llm, "--output", output).returncode in (1, 3)
        heading, *lines = output.read_text().splitlines()
        assert heading.startswith("# The last run found no model.")
        assert lines == [f"# {line}" for line in QUEENS.splitlines()]


@pytest.mark.skipif("SOFAI_TEST_LLM_URL" not in os.environ, reason="SOFAI_TEST_LLM_URL is not set")
def test_a_real_local_llm_ends_cleanly_within_budget(run, tmp_path):
    transcript = tmp_path / "run.jsonl"
    llm = "--base-url", os.environ["SOFAI_TEST_LLM_URL"]
    llm += "--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--context-tokens", 8192
    budgets = "--rounds", 2, "--reply-tokens", 100, "--max-tokens", 6000, "--time-limit", 400
    done = run("solve", "queens", *llm, *budgets, "--transcript", transcript, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["error"]) in ((0, None), (1, None))
    assert 1 <= result["rounds"] <= 2
    assert result["tokens"] <= 6000
    again = json.loads(run("solve", "queens", "--replay", transcript, "--json").stdout)
    assert (again["solutions"], again["tokens"]) == (result["solutions"], result["tokens"])
