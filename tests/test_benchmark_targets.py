"""A benchmark fails if it misses its target by more than the noise."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from scoreboard import figures

BENCHMARKS = """
def test_met(ratio):
    ratio("met", "peer", 1.0, 10.0, 10)

def test_within_noise(ratio):
    ratio("close", "peer", 1.0, 9.0, 10)

def test_no_target(ratio):
    ratio("free", "peer", 1.0, 0.1)

def test_early(at_most):
    at_most("early", -0.001, 0.005)

def test_missed(ratio):
    ratio("slow", "peer", 1.0, 8.0, 10)
    ratio("taken after a miss", "peer", 1.0, 20.0, 10)

def test_missed_with_less_noise(ratio):
    ratio("strict", "peer", 1.0, 9.0, 10, noise=0.05)

def test_over_a_limit(at_most):
    at_most("large", 13, 10, unit="MiB")

def test_too_few(measured):
    measured("solved", 8, least=10, unit="")

def test_wrong_result(at_most):
    at_most("quick", 1, 10)
    assert False
"""


@pytest.fixture
def run_benchmarks(pytestconfig, tmp_path):
    """Gives the names of the benchmarks that failed, and all that pytest printed."""
    folder = pytestconfig.rootpath / "benchmarks"
    shutil.copy(folder / "conftest.py", tmp_path)
    (tmp_path / "test_speed.py").write_text(BENCHMARKS)

    def run(**variables):
        command = [sys.executable, "-m", "pytest", "-q", "-rf"]
        environment = os.environ | {"PYTHONPATH": str(folder)} | variables
        options = {"cwd": tmp_path, "env": environment, "encoding": "utf-8"}
        output = subprocess.run(command, capture_output=True, **options).stdout
        return re.findall(r"^FAILED test_speed.py::test_(\w+)", output, re.MULTILINE), output

    return run


def test_only_a_miss_beyond_the_noise_fails(run_benchmarks):
    failed, output = run_benchmarks()
    assert failed == ["missed", "missed_with_less_noise", "over_a_limit", "too_few", "wrong_result"]
    assert "taken after a miss" in output


def test_a_run_keeps_a_missed_target_but_repeats_a_wrong_result(run_benchmarks, tmp_path):
    run_benchmarks(SOFAI_SCOREBOARD=str(tmp_path))
    failed, output = run_benchmarks(SOFAI_SCOREBOARD=str(tmp_path))
    assert failed == ["wrong_result"]
    assert "8 deselected" in output
    saved = figures.load(tmp_path)
    assert [each.verdict for each in saved["test_speed.py::test_missed"]] == ["MISSED", "met"]
    assert "test_speed.py::test_wrong_result" not in saved
