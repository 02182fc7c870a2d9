import json

import pytest
from csp_models import FAULTY, QUEENS, edit
from csp_server import HANG, block, calls, error, says

from sofai import InputError, csp

KEY = "sk-made-up/0123456789"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


def lasting(result):
    return {
        k: v for k, v in result.to_json().items() if k not in ("seconds", "trace", "transcript")
    }


def test_a_run_replays_offline(solve, sandbox, path):
    script = says("Hello"), error(429, "wait"), calls(FAULTY["unposted"][1]), block(QUEENS)
    result, server = solve(*script, transcript=path, fast_model="cheap", instance={"n": 5})
    server.close()
    assert result.status == "solved"
    assert lasting(csp.solve("queens", replay=path, sandbox=sandbox)) == lasting(result)


def test_a_run_from_memory_replays(solve, sandbox, path, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    result, _ = solve(memory=tmp_path, transcript=path)
    assert lasting(csp.solve("queens", replay=path, sandbox=sandbox)) == lasting(result)


def test_a_run_that_timed_out_replays(solve, sandbox, path):
    solve(HANG, transcript=path, time_limit=0.3)
    assert csp.solve("queens", replay=path, sandbox=sandbox).status == "timeout"


def test_a_replay_runs_the_models_again(solve, sandbox, path):
    solve(block(QUEENS), transcript=path)
    path.write_text(edit(path.read_text(), "(n, 1, n)", "(n, 2, n)"))
    result = csp.solve("queens", replay=path, sandbox=sandbox)
    assert (result.status, result.solutions) == ("failed", None)
    with pytest.raises(InputError, match="another description"):
        csp.solve("tsp", replay=path, sandbox=sandbox)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ('"rounds": 8', '"rounds": "8"', "damaged at line 1"),
        ('"rounds": 8', '"rounds": 8, "sandbox": "none"', "damaged at line 1"),
        ('"status": 200', '"status": null', "damaged at line 2"),
        ('{"format"', "def", "no transcript"),
    ],
)
def test_a_bad_transcript(solve, sandbox, path, old, new, words):
    solve(block(QUEENS), transcript=path)
    path.write_text(edit(path.read_text(), old, new))
    with pytest.raises(InputError, match=words):
        csp.solve("queens", replay=path, sandbox=sandbox)


def test_another_file_is_not_overwritten(solve, path):
    path.write_text(QUEENS)
    with pytest.raises(InputError, match="not overwritten"):
        solve(block(QUEENS), transcript=path)
    assert path.read_text() == QUEENS


@pytest.mark.parametrize("echo", [error(401, f"Wrong key {KEY}"), block(f"# {KEY}\n{QUEENS}")])
def test_a_key_that_the_server_echoes_is_stored_nowhere(solve, path, tmp_path, monkeypatch, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    lines = []
    result, server = solve(echo, transcript=path, memory=tmp_path, progress=lines.append)
    assert server.keys == [f"Bearer {KEY}"]
    assert "[key]" in path.read_text()
    assert KEY not in json.dumps([result.to_json(), str(result), lines])
    assert not any(KEY.encode() in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_an_earlier_transcript_stays_if_the_run_breaks_off_before_any_request(
    solve, path, tmp_path, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    solve(block(QUEENS), memory=tmp_path, transcript=path)
    earlier = path.read_text()
    monkeypatch.setattr("sofai.csp._judge.ModelJudge.report", interrupt)
    with pytest.raises(KeyboardInterrupt):
        solve(memory=tmp_path, transcript=path)
    assert path.read_text() == earlier
