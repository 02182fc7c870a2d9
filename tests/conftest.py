import os
import signal
import subprocess
import sys
from math import inf

import pytest
from csp_server import Server

from sofai.cli import main
from sofai.planning._practising_plansformer import PractisingPlansformer


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A background job ignores SIGINT, and so would every process that a test interrupts."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(autouse=True)
def _no_ambient_server(monkeypatch):
    """A test talks to no LLM server but its own."""
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI_", "SOFAI_FAST_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_chance_practice(request, monkeypatch):
    """Practice starts by the clock, so on a busy machine it would join any solve."""
    if request.node.get_closest_marker("practises") is None:
        monkeypatch.setattr(PractisingPlansformer, "practice_seconds", lambda self, task: inf)


@pytest.fixture
def serve():
    """Starts scripted LLM servers, and closes them after the test."""
    servers = []

    def start(*script):
        servers.append(Server(*script))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def cli():
    """Runs `sofai ARGUMENT...` as a process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "sofai", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def run_sofai():
    """Runs `sofai ARGUMENT...` in this process, and returns its exit status."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code

    return run
