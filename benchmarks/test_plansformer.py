"""The compact Plansformer: beside Kairos, on two threads, beside ONNX Runtime and the peak."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from math import inf
from statistics import fmean, geometric_mean, median

import pytest
from stopwatch import timed

from sofai import _native
from sofai.pddl import load, loads
from sofai.pddl._internal import compiled
from sofai.planning import Planner, domains
from sofai.planning.fast._model import BUNDLED, Model

TURNS = 5  # each side runs this often, by turns, so that a drift in the machine's speed hits both


def published(data, domain):
    """The domain's file, and its problems' files."""
    folder = data / "paper" / domain
    return folder / "domain.pddl", sorted((folder / "problems").iterdir())


def blocks(count, seed=0):
    problem = domains.generate("blocksworld", count, seed=seed)
    return loads(domains.domain_text("blocksworld"), problem)


def test_read_solve_and_validate_beside_kairos(benchmark, ratio, data):
    ours, theirs, lengths = times_beside_kairos(benchmark, data, between_calls=lambda: None)
    for domain in domains.NAMES:
        ratio(domain.title(), "Kairos", median(ours[domain]), median(theirs[domain]))
        assert fmean(lengths[domain]) < 1.002
    ratio("Geometric mean", "Kairos", overall(ours), overall(theirs), 5)


def test_beside_kairos_with_other_work_between_calls(benchmark, ratio, data):
    """A real program does other things between solves, so each call finds the caches cold."""
    readings = [{"sensor": number, "position": [number / 7, 0.5]} for number in range(2000)]
    frames, copy = bytes(range(256)) * (32 * 2**20 // 256), bytearray(32 * 2**20)

    def other_work():
        json.loads(json.dumps(readings))
        memoryview(copy)[:] = frames

    ours, theirs, _ = times_beside_kairos(benchmark, data, between_calls=other_work)
    ratio("The same, with other work between calls", "Kairos", overall(ours), overall(theirs))


def overall(seconds_by_domain):
    return geometric_mean(map(median, seconds_by_domain.values()))


def times_beside_kairos(benchmark, data, between_calls):
    """By domain: our seconds, Kairos's seconds, and our plans' lengths over the best known.

    `between_calls` runs before each call of either planner, and is not timed.
    """
    kairos = pytest.importorskip("kairos")
    reference = json.loads((data / "paper/reference.json").read_text())
    planner = Planner()
    ours = {domain: [] for domain in domains.NAMES}
    theirs = {domain: [] for domain in domains.NAMES}
    lengths = {domain: [] for domain in domains.NAMES}

    def take_turn():
        for domain in domains.NAMES:
            domain_file, problems = published(data, domain)
            for problem in problems:
                between_calls()
                seconds, result = timed(planner.solve_files, domain_file, problem)
                assert (result.status, result.system) == ("solved", 1)
                ours[domain].append(seconds)
                lengths[domain].append(result.cost / reference[f"{domain}/problems/{problem.name}"])
            for problem in problems:
                options = {"anytime": False, "threads": 1, "timeout": 60}
                between_calls()
                seconds, result = timed(kairos.solve, domain_file, problem, **options)
                assert result.status == kairos.Status.SOLVED
                theirs[domain].append(seconds)

    benchmark.pedantic(take_turn, rounds=TURNS)
    return ours, theirs, lengths


# Python's own share of a solve runs on one thread at a time, and it is a third of a published one.
@pytest.mark.parametrize(("problems", "target"), [("50 blocks", 1.8), ("published", None)])
def test_two_threads_on_one_planner(benchmark, ratio, request, problems, target):
    if os.cpu_count() < 2:
        pytest.skip("there is only one core")
    if problems == "published":
        files = [published(request.getfixturevalue("data"), name) for name in domains.NAMES]
        tasks = [load(domain, problem) for domain, each in files for problem in each]
    else:
        tasks = [blocks(50, seed) for seed in range(40)]
    planner, seconds = Planner(), {1: [], 2: []}

    def solve_all(_):
        return all(planner.solve(task).system == 1 for task in tasks)

    def take_turn():
        for threads, record in seconds.items():
            with ThreadPoolExecutor(threads) as pool:
                spent, solved = timed(lambda: all(pool.map(solve_all, range(2))))
            assert solved
            record.append(spent / (2 * len(tasks)))

    benchmark.pedantic(take_turn, rounds=2 * TURNS)
    kind = "the published problems" if problems == "published" else problems
    what = f"A solve by S1 when threads share a `Planner`, on {kind}"
    ratio(what, "One thread", median(seconds[2]), median(seconds[1]), target, column="Two threads")


@pytest.mark.parametrize("count", [10, 100, 1000])
def test_a_step_beside_onnx_runtime_and_the_peak(benchmark, ratio, measured, count):
    task, kernel = blocks(count), _native.kernels()[0]
    shape = _native.Shape(compiled(task), inf)
    models = {name: Model(f"{BUNDLED}/blocksworld.onnx", name) for name in ("auto", "cpu")}
    steps, rates, peaks = {name: [] for name in models}, [], []

    def take_turn():
        for name, model in models.items():
            decoder = _native.Decoder(compiled(task), shape, model.compiled)
            seconds, rollout = timed(decoder.greedy)
            assert task.validate(rollout.plan.steps()).valid
            steps[name].append(seconds / decoder.passes())
            if name == "auto":
                rates.append(decoder.multiply_adds() / seconds)
        seconds, multiply_adds = timed(_native.saturate_kernel, kernel, 1_000_000)
        peaks.append(multiply_adds / seconds)

    benchmark.pedantic(take_turn, rounds=max(3, 1000 // count))
    what = f"{count:,} blocks, with the kernel `{kernel}`"
    ratio(what, "ONNX Runtime", median(steps["auto"]), median(steps["cpu"]), 1)
    # The rate is that of whole steps, with their graphs, moves and successors.
    measured(what, 100 * median(rates) / median(peaks), column="Share of the peak", unit="%")
