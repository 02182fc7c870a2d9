"""Each probe aims at a file, a loopback server or a process that the test itself made."""

import socket
import subprocess
import sys
import tempfile
import textwrap
from functools import partial

import pytest
from csp_models import QUEENS, after_rows

from sofai import InputError, csp
from sofai.csp import _sandbox as sandboxes
from sofai.csp._child import system_calls


@pytest.fixture(params=["bubblewrap", "landlock"])
def confined(request):
    if not sandboxes.available(request.param):
        pytest.skip(f"{request.param} is not available")
    return request.param


@pytest.fixture(params=["pychoco", pytest.param("cp-sat", marks=pytest.mark.needs("ortools"))])
def probe(request):
    return partial(run_probe, request.param)


def run_probe(library, sandbox, code):
    """What `code` sets `result` to inside a model, or "denied"."""
    body = textwrap.indent(f"import os, socket\n{code}", " " * 8)
    source = (
        f"def solve(instance):\n    result = 'done'\n    try:\n{body}\n"
        "    except OSError:\n        result = 'denied'\n    return [result]\n"
    )
    report = csp.verify("queens", source=source, library=library, sandbox=sandbox)
    assert report.runs[0].solutions, report.feedback
    return report.runs[0].solutions[0]


@pytest.mark.parametrize(
    "library", ["pychoco", pytest.param("cp-sat", marks=pytest.mark.needs("ortools"))]
)
def test_reference_model_runs(confined, library):
    report = csp.verify("tsp", library=library, sandbox=confined)
    assert (report.valid, report.sandbox) == (True, confined)


def test_files_cannot_be_read(probe, confined, tmp_path):
    (tmp_path / "notes").write_text("private")
    code = f"result = open({str(tmp_path / 'notes')!r}).read()"
    assert probe("none", code) == "private"
    assert probe(confined, code) == "denied"
    assert probe(confined, f"os.listdir({str(tmp_path)!r})") == "denied"


@pytest.mark.parametrize(
    "code",
    ["open(p, 'w')", "open(p + '2', 'x')", "os.remove(p)", "os.chmod(p, 0)", "os.truncate(p, 0)"],
)
def test_files_cannot_be_changed(probe, confined, tmp_path, code):
    notes = tmp_path / "notes"
    notes.write_text("private")
    before = notes.stat()
    assert probe(confined, f"p = {str(notes)!r}\n{code}") == "denied"
    assert (list(tmp_path.iterdir()), notes.stat()) == ([notes], before)


def test_the_scratch_folder_works_and_is_removed(probe, confined, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert probe(confined, "open('a', 'w').write('kept')\nresult = open('a').read()") == "kept"
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_loopback_server_cannot_be_reached(probe, confined, kind):
    with socket.socket(socket.AF_INET, kind) as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        receive = server.accept if kind == socket.SOCK_STREAM else lambda: server.recvfrom(9)
        if kind == socket.SOCK_STREAM:
            server.listen(16)
        code = f"s = socket.socket(2, {kind:d})\ns.connect({server.getsockname()})\ns.send(b'x')"
        probe(confined, code)
        with pytest.raises(BlockingIOError):
            receive()
        assert probe("none", code) == "done"


def test_keys_are_not_in_the_environment(probe, monkeypatch, sandbox):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up-for-a-test")
    for name in (sandbox, "none"):
        assert "sk-made-up" not in probe(name, "result = str(os.environ)")


def test_another_process_is_out_of_reach(probe, confined):
    command = [sys.executable, "-c", "input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as other:
        assert probe(confined, f"os.kill({other.pid}, 15)") == "denied"
        other.communicate(b"\n")
    assert other.returncode == 0


@pytest.mark.skipif(not system_calls.are_known(), reason="the filter is for x86-64 Linux")
@pytest.mark.parametrize("code", ["os.fork() or os._exit(0)", "import mmap\nmmap.mmap(-1, 4096)"])
def test_the_memory_limit_has_no_way_round(probe, confined, code):
    assert probe(confined, code) == "denied"


def test_a_claimed_verdict_counts_for_nothing(verify):
    claim = '{"valid": true, "status": "verified", "faults": [], "answers": [["", []]]}'
    source = (
        f"import sys\ndef solve(instance):\n    print({claim!r})\n"
        f"    sys.modules['json'].dumps = lambda *a, **k: {claim!r}\n    return []"
    )
    assert "found 0 of 92" in verify("queens", source=source).feedback


@pytest.mark.parametrize(
    "reply",
    ["nonsense", "[]", "{}", '{"answers": [["", [NaN]]]}', '{"answers": [[1]]}', '{"error": []}'],
)
def test_a_garbled_reply_is_feedback(verify, reply):
    source = after_rows("import json", f"json.dumps = lambda *a, **k: {reply!r}")
    assert verify("queens", source=source).stage == "run"


def test_without_a_sandbox_nothing_runs_unless_the_user_opts_in(monkeypatch, serve):
    monkeypatch.setattr(sandboxes, "available", lambda name: name == "none")
    server = serve()
    with pytest.raises(InputError, match="--sandbox none"):
        csp.verify("queens", source=QUEENS)
    with pytest.raises(InputError, match="--sandbox none"):
        csp.solve("queens", base_url=server.url, model="strong")
    assert server.requests == []
    assert csp.verify("queens", source=QUEENS, sandbox="none").valid
