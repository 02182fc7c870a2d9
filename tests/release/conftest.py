"""What earlier releases stored. These tests use public interfaces alone.

Each `write_*.py` made its fixtures with the release that it is named for. They never change: when
a test here fails, it is the code that must be mended.
"""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

FIXTURES = Path(__file__).with_name("fixtures")


class Call(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    """Each test runs in a copy of the fixtures, and knows of no LLM server."""
    folder = shutil.copytree(FIXTURES, tmp_path / "stored")
    monkeypatch.chdir(folder)
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI_", "SOFAI_FAST_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture
def settled(cli):
    """The memory's backlogs move in behind the scenes, at the latest when a process ends."""
    files = ("inputs/couriers/domain.pddl", "inputs/couriers/p1.pddl")
    assert cli("plan", *files, "--memory", "memory", "--s1", "cases").returncode == 0


@pytest.fixture
def run(run_sofai, capsys):
    """Runs `sofai WORDS MORE...` in this process, and checks the exit status."""

    def call(words, *more, status=0):
        result = Call(run_sofai(*words.split(), *more) or 0, *capsys.readouterr())
        assert result.status == status, result
        return result

    return call
