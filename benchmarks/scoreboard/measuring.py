"""Makes the measurements that a run's folder lacks.

Work on one thread comes first, with a job pinned to each core. So all planners of a sweep have the
same core, in turn. The other benchmarks then have the machine to themselves.
"""

import os
import queue
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from scoreboard.machine import ROOT, SWEEP_FILES, RunError
from scoreboard.sweeps import TITLES

# The arguments of ablation.py for each of its tables.
ABLATIONS = {
    "first-plans": ("--seconds", "1", "classical", "numeric", "large"),
    "cheaper-plans": ("--seconds", "0.3", "--every", "2", "classical", "numeric", "warehouse"),
}

Job = Callable[[list[str]], None]  # it takes the command that starts Python on its core


def measure(out: Path) -> None:
    files = sorted(ROOT.glob("benchmarks/test_*.py"))
    files = [file for file in files if "mark.one_core" in file.read_text(encoding="utf-8")]
    _run_side_by_side(
        [
            *(partial(_sweep, out, name) for name in TITLES),
            *(partial(_benchmarks, out, ["-m", "one_core", str(file)]) for file in files),
            *(partial(_ablation, out, table) for table in ABLATIONS),
        ]
    )
    _benchmarks(out, [], [sys.executable])
    left = _pytest(out, ["--collect-only"], [sys.executable])
    if left != pytest.ExitCode.NO_TESTS_COLLECTED:
        raise RunError("The benchmarks above went wrong or were skipped, so no page was written.")


def ablation_file(out: Path, table: str) -> Path:
    return out / f"ablation-{table}.md"


def _run_side_by_side(jobs: list[Job]) -> None:
    cores = sorted(os.sched_getaffinity(0))
    idle_cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in cores:
        idle_cores.put(core)

    def run_on_an_idle_core(job: Job) -> None:
        core = idle_cores.get()
        try:
            job(["taskset", "--cpu-list", str(core), sys.executable])
        finally:
            idle_cores.put(core)

    with ThreadPoolExecutor(len(cores)) as pool:
        list(pool.map(run_on_an_idle_core, jobs))


def _sweep(out: Path, name: str, python: list[str]) -> None:
    print(f"The sweep {name} starts.", flush=True)
    arguments = [SWEEP_FILES / f"{name}.toml", "--out", out / "sweeps" / name]
    if subprocess.run([*python, "-m", "sofai", "sweep", *arguments]).returncode != 0:
        raise RunError(f"The sweep {name} did not finish.")


def _benchmarks(out: Path, selection: list[str], python: list[str]) -> None:
    """A benchmark that only misses its target fails too, and still saves its figures."""
    status = _pytest(out, selection, python)
    if status == pytest.ExitCode.INTERRUPTED:
        raise RunError("The benchmarks were interrupted.")


def _pytest(out: Path, arguments: list[str], python: list[str]) -> int:
    command = [*python, "-m", "pytest", "--benchmark", "--quiet", "-rfEs", *arguments]
    environment = os.environ | {"SOFAI_SCOREBOARD": str(out)}
    environment["SOFAI_DATA"] = str(Path(environment["SOFAI_DATA"]).resolve())
    return subprocess.run(command, cwd=ROOT, env=environment).returncode


def _ablation(out: Path, table: str, python: list[str]) -> None:
    if ablation_file(out, table).exists():
        return
    print(f"The ablation {table} starts.", flush=True)
    command = [*python, ROOT / "benchmarks/ablation.py", table, *ABLATIONS[table]]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode != 0:
        raise RunError(f"The ablation {table} did not finish.")
    ablation_file(out, table).write_bytes(done.stdout)
