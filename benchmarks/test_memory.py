"""Experience and cases: look-ups as they grow, and the tail of a write's time."""

import random
import sqlite3
import subprocess
import sys
import time
import timeit
from array import array
from contextlib import closing

import pytest

from sofai.core._runs import SAMPLE, Run, StoredRuns
from sofai.planning.fast._case_index import CaseIndex, Solution
from sofai.planning.fast._similarity import signature

GROUPS = [
    (f"{kind:032x}", solver, band)
    for kind in range(5)
    for solver in ("plansformer", "search")
    for band in range(10)
]
RIVAL = """
import sys, time
from sofai.core._runs import Run, StoredRuns
store = StoredRuns(sys.argv[1])
print(flush=True)
while True:
    store.add([Run("rival", "search", 1, 1.0, 2, "proposed", 1.0, 0.1, True)])
    time.sleep(0.001)
"""


def run(n):
    return Run(*GROUPS[n % len(GROUPS)], 10.0, 1, "proposed", 1.0, 0.001, True)


def filled(folder, count):
    store = StoredRuns(folder)
    store.add([run(n) for n in range(count)])
    store.close()
    return store


def test_look_up_among_a_million_runs(benchmark, measured, tmp_path):
    def look_up(store):
        return sum(len(store.latest(group)) for group in GROUPS)

    def seconds(store):
        return min(timeit.repeat(lambda: look_up(store), number=1, repeat=100)) / len(GROUPS)

    small, large = filled(tmp_path / "small", 1000), filled(tmp_path / "large", 1_000_000)
    assert benchmark(look_up, large) == look_up(small) == SAMPLE * len(GROUPS)
    among_few = seconds(small)
    measured("A look-up of experience among 1,000 runs", among_few)
    measured("The same among 1,000,000 runs", seconds(large), most=1.25 * among_few)


@pytest.mark.parametrize("rivals", [0, 2])
def test_write_at_the_99th_percentile(benchmark, at_most, tmp_path, rivals):
    store = filled(tmp_path, 100_000)
    command = [sys.executable, "-c", RIVAL, tmp_path]
    others = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(rivals)]
    try:
        for other in others:
            other.stdout.readline()
        runs = [run(0), run(10)]
        benchmark.pedantic(store.add, setup=lambda: time.sleep(0.001) or ((runs,), {}), rounds=3000)
    finally:
        for other in others:
            other.kill()
            other.communicate()
    store.close()
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as connection:
        [(stored,)] = connection.execute("SELECT count(*) FROM runs WHERE kind != 'rival'")
    assert stored == 100_000 + 3000 * len(runs)

    times = benchmark.stats.stats.sorted_data
    what = f"Storing a solve's runs beside {rivals} other writers, 99th percentile"
    at_most(what, times[len(times) * 99 // 100], 0.005)


@pytest.mark.parametrize(
    ("shared", "drawn", "pool"),
    [(0, 30, 250), (200, 40, 2000), (0, 100, 200)],
    ids=["30 facts of 250", "200 static facts and 40 of 2,000", "100 facts of 200"],
)
def test_nearest_of_ten_thousand_cases(benchmark, at_most, request, shared, drawn, pool):
    rng = random.Random(0)
    hashes = [rng.getrandbits(64) for _ in range(shared + pool)]

    def problem():
        facts = hashes[:shared] + rng.sample(hashes[shared:], drawn)
        return signature(array("Q", facts).tobytes(), b"")

    index, known, query = CaseIndex(), [problem() for _ in range(10_000)], problem()
    for n, case in enumerate(known):
        index.add("domain", b"%d" % n, case, Solution(1, "(step)"))
    similarity, _ = benchmark(index.nearest, "domain", query)
    wanted = set(array("Q", query))
    overlap = max(len(wanted.intersection(array("Q", case))) for case in known)
    assert similarity == overlap / (2 * len(wanted) - overlap)
    what = f"The nearest of 10,000 cases, each with {request.node.callspec.id}"
    at_most(what, benchmark.stats.stats.median, 0.001)
