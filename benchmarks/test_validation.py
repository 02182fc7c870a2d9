"""Plan validation beside VAL (when `Validate` is on PATH) and unified-planning.

Times are CPU times, except for threads. For VAL, that is less than its caller waits.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import time
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from cpu_times import VAL, best, cpu_seconds

from sofai.pddl import load

BATCH = 2000
IPC_DOMAINS = [
    *("blocks", "logistics00", "miconic", "zenotravel", "sokoban-opt08-strips"),
    *("openstacks-opt08-strips", "citycar-opt14-adl", "miconic-fulladl", "assembly", "psr-middle"),
]
LONG_PLANS = ["blocksworld", "ferry", "miconic", "spanner", "transport"]
ROADS = """
(define (domain roads) (:predicates (at ?x) (seen ?x) (road ?x ?y))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
    :effect (and (not (at ?x)) (at ?y) (seen ?y))))
"""
# Prints the growth of peak memory in MiB from a bare interpreter, and from one that has imported
# sofai, and the CPU seconds from files to verdict.
MEASURE = """
import sys, time
def peak():
    with open("/proc/self/status") as status:
        return int(status.read().split("VmHWM:")[1].split()[0]) / 1024
bare = peak()
from sofai.pddl import load
imported, began = peak(), time.process_time()
with open(sys.argv[3]) as plan:
    assert load(*sys.argv[1:3]).validate(plan.read()).failed_step is None
seconds = time.process_time() - began
print(peak() - bare, peak() - imported, seconds)
"""
pytestmark = pytest.mark.benchmark(timer=time.process_time)
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def public_case(data, name):
    """The files of a task, and a valid plan for it."""
    folder = data / "validation"
    rows = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    row = next(row for row in rows if row["valid"] and row["domain"].startswith(f"{name}/"))
    return (folder / row["domain"], folder / row["problem"]), row["plan"]


def long_case(data, name):
    stem = data / "ipc2023" / name / "testing/hard/p28"
    return stem.parents[2] / "domain.pddl", stem.with_suffix(".pddl"), stem.with_suffix(".plan")


def ring(places, steps):
    """A problem and a plan that goes round a ring of places."""
    objects = " ".join(f"p{n}" for n in range(places))
    roads = " ".join(f"(road p{n} p{(n + 1) % places})" for n in range(places))
    goals = " ".join(f"(seen p{n})" for n in range(places))
    problem = f"(define (problem ring) (:objects {objects}) (:init (at p0) {roads})"
    plan = "".join(f"(go p{n % places} p{(n + 1) % places})\n" for n in range(steps))
    return f"{problem} (:goal (and {goals})))", plan


@pytest.mark.parametrize("shape", ["valid", "first step fails", "one step"])
@pytest.mark.parametrize("name", IPC_DOMAINS)
def test_text_to_verdict(benchmark, ratio, data, tmp_path, name, shape):
    files, steps = public_case(data, name)
    task = load(*files)
    if shape == "first step fails":
        steps = [next(step for step in steps if task.validate(step).failed_step), *steps]
    text = "\n".join(steps[:1] if shape == "one step" else steps) + "\n"
    texts = [text] * BATCH

    def one_by_one():
        valid = 0
        for text in texts:
            valid += task.validate(text).valid
        return valid

    def take_turns():
        """VAL runs before every tenth round, so that a slow spell falls on both."""
        if VAL and next(rounds) % 10 == 0:
            status = 0 if shape == "valid" else BATCH % 256  # VAL exits with the number of failures
            command = [VAL, *files, *["plan"] * BATCH]
            theirs.append(cpu_seconds(*command, cwd=tmp_path, repeat=1, status=status))

    (tmp_path / "plan").write_text(text)
    rounds, theirs = count(), []
    assert benchmark.pedantic(one_by_one, setup=take_turns, rounds=30) == BATCH * (shape == "valid")
    if VAL is None:
        return
    ours = benchmark.stats.stats.min / BATCH
    what = f"`{name}`" if shape == "valid" else f"`{name}`, {shape}"
    ratio(what, "VAL, in batches", ours, min(theirs) / BATCH, 50)
    if shape == "valid":
        ratio(what, "VAL, one plan a call", ours, cpu_seconds(VAL, *files, "plan", cwd=tmp_path))


# VAL crashes on the one other domain that has a valid plan, solar-rover.
@pytest.mark.parametrize("name", ["linear-generator", "generator-nonlinear"])
def test_continuous_time(benchmark, ratio, data, tmp_path, name):
    folder = data / "hybrid"
    rows = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    rows = [row for row in rows if row["valid"] and row["domain"].startswith(f"{name}/")]
    row = max(rows, key=lambda row: len(row["plan"]))
    files, text = (folder / row["domain"], folder / row["problem"]), row["plan"]
    task = load(*files)
    assert benchmark(lambda: sum(task.validate(text).valid for _ in range(BATCH))) == BATCH
    if VAL is None:
        return
    (tmp_path / "plan").write_text(text)
    theirs = cpu_seconds(VAL, "-t", "0.001", *files, *["plan"] * BATCH, cwd=tmp_path)
    ours = benchmark.stats.stats.min
    ratio(f"Continuous change: `{name}`", "VAL, in batches", ours / BATCH, theirs / BATCH, 20)


def test_preferences(benchmark, ratio, data, tmp_path):
    """Each valid plan of the folder, with one call of VAL for each."""
    folder = data / "preferences"
    rows = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    cases = [
        ((folder / row["domain"], folder / row["problem"]), row["plan"])
        for row in rows
        if row["valid"]
    ]
    tasks = [load(*files) for files, _ in cases]

    def validate(task, text):
        return all(task.validate(text).valid for _ in range(BATCH))

    texts = [text for _, text in cases]
    assert benchmark(lambda: all(map(validate, tasks, texts)))
    if VAL is None:
        return
    times = {}  # by domain: ours and VAL's
    for task, (files, text) in zip(tasks, cases, strict=True):
        (tmp_path / "plan").write_text(text)
        theirs = cpu_seconds(VAL, "-t", "0.001", *files, *["plan"] * BATCH, cwd=tmp_path, repeat=1)
        ours = best(partial(validate, task, text), 3)
        times.setdefault(files[0].parent.name, []).append((ours / BATCH, theirs / BATCH))
    for name, pairs in times.items():
        ratio(f"Preferences: `{name}`", "VAL, in batches", *np.mean(pairs, axis=0), 20)


@pytest.mark.parametrize("name", ["blocks", "miconic-fulladl"])
def test_beside_unified_planning(benchmark, ratio, data, name):
    engines = pytest.importorskip("unified_planning.engines")
    reader = pytest.importorskip("unified_planning.io").PDDLReader()
    files, steps = public_case(data, name)
    task, problem, text = load(*files), reader.parse_problem(*map(str, files)), "\n".join(steps)
    validator = engines.SequentialPlanValidator()

    def theirs():
        result = validator.validate(problem, reader.parse_plan_string(problem, text))
        assert result.status.name == "VALID"

    assert benchmark(task.validate, text).valid
    ratio(
        f"validate {name}, valid", "unified-planning", benchmark.stats.stats.median, best(theirs, 3)
    )


def test_explaining_a_failure(benchmark, data):
    files, steps = public_case(data, "blocks")
    task, text = load(*files), "\n".join(steps[:5] + steps[6:])
    assert "cannot be applied" in benchmark(lambda: str(task.validate(text)))


@pytest.mark.parametrize("name", LONG_PLANS)
def test_long_plan_from_files(benchmark, ratio, data, name):
    domain, problem, plan = files = long_case(data, name)
    verdict = benchmark.pedantic(
        lambda: load(domain, problem).validate(plan.read_text()), rounds=30
    )
    assert verdict.valid
    if VAL:
        ratio(name.title(), "VAL", benchmark.stats.stats.min, cpu_seconds(VAL, *files), 10)


def in_fresh_process(*files):
    command = [sys.executable, "-c", MEASURE, *files]
    return list(map(float, subprocess.check_output(command).split()))


def val_memory(files, folder):
    """VAL's peak, read while it waits on a named pipe that it takes for a second plan. The peak
    that getrusage gives would include this process's own."""
    os.mkfifo(pipe := folder / "pipe")
    with subprocess.Popen([VAL, *files, pipe], stdout=subprocess.DEVNULL) as val, pipe.open("w"):
        status = Path(f"/proc/{val.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@needs_proc
@pytest.mark.skipif(VAL is None, reason="VAL's Validate is not on PATH")
@pytest.mark.parametrize("name", LONG_PLANS)
def test_long_plan_memory(ratio, data, tmp_path, name):
    files = long_case(data, name)
    ours, _, _ = in_fresh_process(*files)
    theirs = val_memory(files, tmp_path)
    ratio(name.title(), "VAL's memory", ours, theirs, 1, unit="MiB", column="sofai's memory")


@pytest.mark.benchmark(timer=time.perf_counter)
def test_sofai_val_as_a_process(benchmark, ratio, data, tmp_path):
    files, steps = public_case(data, "blocks")
    (plan := tmp_path / "plan").write_text("\n".join(steps))
    command = [Path(sysconfig.get_path("scripts"), "sofai-val"), *files]
    benchmark.pedantic(cpu_seconds, (*command, plan), {"repeat": 1}, rounds=5)
    ours = cpu_seconds(*command, plan)
    ratio("One small plan", "Starting Python", ours, cpu_seconds(sys.executable, "-c", "pass"))
    if VAL:
        ratio("One small plan", "VAL", ours, cpu_seconds(VAL, *files, plan))
        many = [plan] * BATCH
        ratio(
            "2,000 of them in one call",
            "VAL",
            cpu_seconds(*command, *many),
            cpu_seconds(VAL, *files, *many),
        )


@pytest.mark.benchmark(timer=time.perf_counter)
def test_threads(benchmark, ratio, data):
    files, steps = public_case(data, "sokoban-opt08-strips")
    task, texts = load(*files), ["\n".join(steps)] * BATCH
    assert all(benchmark.pedantic(task.validate_many, (texts,), {"threads": 2}, rounds=20))
    alone = best(lambda: task.validate_many(texts), 20, time.perf_counter)
    what = f"`validate_many` on {BATCH:,} Sokoban plans"
    ratio(what, "One thread", benchmark.stats.stats.min, alone, column="Two threads")


GROWTH = {"plan": [(100, 50_000), (100, 500_000)], "problem": [(10_000, 100), (100_000, 100)]}


@needs_proc
@pytest.mark.parametrize("part", GROWTH)
def test_scaling(ratio, tmp_path, part):
    """Each run has a fresh process. In a used one, the small task alone would find its memory
    mapped already. The two sizes take turns."""
    tasks = []
    for index, size in enumerate(GROWTH[part]):
        tasks.append([tmp_path / f"{name}{index}" for name in ("domain", "problem", "plan")])
        for file, text in zip(tasks[-1], (ROADS, *ring(*size)), strict=True):
            file.write_text(text)
    turns = [[in_fresh_process(*files) for files in tasks] for _ in range(9)]
    (_, small, short), (_, large, long) = np.median(turns, axis=0)
    ratio(f"ten times the {part}", "10 x the small one", long, 10 * short, 0.75)
    what = f"ten times the {part}, peak memory"
    ratio(what, "10 x the small one", large, 10 * small, 0.75, unit="MiB")
