"""What `sofai sweep` costs beyond its runs, from the command's start to its exit."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import distributed
import psutil
import pytest
from dask.system import CPU_COUNT
from pyarrow import parquet

TINY = 'generate = "hanoi"\nsize = 1'
SMALL = 'generate = "ferry"\nsize = 60'
SEARCH = '[[config]]\nname = "search"\ns1 = []\ns2 = ["search"]\n'


class Cost(NamedTuple):
    seconds: float
    overhead: float  # seconds a run that lie outside the rows' own, with one worker
    mebibytes: float  # the most that the command and its children held together


@pytest.fixture
def sweep(tmp_path_factory):
    def run(suite, runs, *options):
        folder = tmp_path_factory.mktemp("sweep")
        (folder / "sweep.toml").write_text(f"[[suite]]\n{suite}\ncount = {runs}\n{SEARCH}")
        command = [sys.executable, "-m", "sofai", "sweep", "sweep.toml", "--out", ".", *options]
        start, peak = time.perf_counter(), 0
        with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as driver:
            while driver.poll() is None:
                with suppress(psutil.Error):
                    family = [driver, *driver.children()]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                    driver.wait(0.25)
        seconds = time.perf_counter() - start
        rows = parquet.read_table(folder / "results.parquet", columns=["status", "seconds"])
        assert rows["status"].to_pylist() == ["solved"] * runs
        return Cost(seconds, (seconds - sum(rows["seconds"].to_pylist())) / runs, peak / 2**20)

    return run


def test_overhead_and_memory_over_many_runs(benchmark, measured, at_most, sweep):
    few = sweep(TINY, 20_000, "--workers", "1")
    many = benchmark.pedantic(sweep, (TINY, 100_000, "--workers", "1"))
    at_most("Overhead a run, over 100,000 runs", many.overhead, 0.001)
    measured("Peak memory of all processes, at 20,000 runs", few.mebibytes, unit="MiB")
    at_most("The same at 100,000 runs", many.mebibytes, few.mebibytes / 0.9, unit="MiB")


def test_overhead_through_a_scheduler(benchmark, at_most, sweep):
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        cost = benchmark.pedantic(sweep, (TINY, 20_000, "--scheduler", cluster.scheduler_address))
    at_most("Overhead a run through a Dask scheduler, over 20,000 runs", cost.overhead, 0.001)


@pytest.mark.skipif(CPU_COUNT < 2, reason="there is one core")
def test_two_workers(benchmark, ratio, sweep):
    pilot = sweep(SMALL, 100, "--workers", "1")
    runs = round(15 / (pilot.seconds / 100 - pilot.overhead))  # about 15 s of search
    one = sweep(SMALL, runs, "--workers", "1")
    two = benchmark.pedantic(sweep, (SMALL, runs, "--workers", "2"))
    what = f"A sweep of {runs:,} searches, with a worker for each thread"
    ratio(what, "One thread", two.seconds, one.seconds, 1.7, column="Two threads")
