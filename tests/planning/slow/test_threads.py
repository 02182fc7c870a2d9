"""The search on several threads: the same first plan, and the same limits, as on one."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
from math import inf
from pathlib import Path

import pytest
from random_tasks import random_task
from random_timed_tasks import random_timed_task
from small_tasks import pigeons_task, puzzle_task

from sofai import _native
from sofai.pddl import load, loads
from sofai.pddl._internal import check_plan, compiled
from sofai.planning import Planner, domains

SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "100")))
MEMORY = 1 << 30
PATIENCE = 120  # seconds, which no test should need
# Further threads start after 4 million ticks, and each of these takes more.
LARGE_TASKS = {
    "puzzle": lambda: puzzle_task(4),
    "timed puzzle": lambda: puzzle_task(4, seed=1, is_timed=True),
    "blocksworld": lambda: generated("blocksworld", 50),
    "hanoi": lambda: generated("hanoi", 9),
}


def generated(domain, size):
    return loads(domains.domain_text(domain), domains.generate(domain, size))


def first_plan(task, pauses=None, **options):
    """Its steps and its worker, or the status without one. `pauses` draws the slices' lengths."""
    engine = _native.Search(compiled(task), MEMORY, **options)
    while engine.status == "searching":
        seconds = (
            PATIENCE if pauses is None else pauses.choice([1e-5, 1e-4, 2e-3]) * pauses.random()
        )
        plan = engine.run(seconds, grace=inf)
        if plan is not None:
            checked = check_plan(task, plan)
            assert checked.valid
            return tuple(checked.plan.steps()), engine.worker
        assert pauses is not None or engine.status != "searching"
    return engine.status


def first_plans(task, **options):
    """On 1, 2 and 5 threads, each with and without pauses."""
    return {
        first_plan(task, pauses, threads=threads, **options)
        for threads in (1, 2, 5)
        for pauses in (None, random.Random(threads))
    }


@pytest.mark.parametrize("name", LARGE_TASKS)
@pytest.mark.parametrize("seed", [0, 7])
def test_a_large_task_has_one_first_plan(name, seed):
    ((steps, _),) = first_plans(LARGE_TASKS[name](), seed=seed)
    assert len(steps) > 50


@pytest.mark.parametrize("make", [random_task, random_timed_task])
def test_a_random_task_has_one_first_plan(make):
    solved = 0
    for seed in SEEDS:
        task = loads(*make(random.Random(seed)))
        # Some have endless states and no plan.
        if _native.Search(compiled(task), MEMORY).run(0.02) is not None:
            solved += 1
            assert len(first_plans(task)) == 1, seed
    assert solved > len(SEEDS) / 10


def test_the_lifted_search_wins_its_race_with_the_grounding_on_any_threads():
    objects = " ".join(f"o{number}" for number in range(130))
    task = loads(
        """(define (domain wide) (:predicates (ready) (done) (junk ?a ?b ?c))
             (:action prepare :effect (ready))
             (:action finish :precondition (ready) :effect (done))
             (:action tidy :parameters (?a ?b ?c) :precondition (done) :effect (junk ?a ?b ?c)))""",
        f"(define (problem p) (:domain wide) (:objects {objects}) (:init) (:goal (done)))",
    )
    assert first_plans(task) == {(("(prepare)", "(finish)"), "parts")}


def test_the_optimal_search_and_a_proof_of_no_plan_are_the_same_on_any_threads():
    assert len(first_plans(puzzle_task(3), optimal=True)) == 1
    assert first_plans(pigeons_task(7)) == {"unsolvable"}


def test_a_warehouse_with_batteries_has_one_first_plan(data):
    folder = data / "warehouse" / "battery"
    task = load(folder / "domain.pddl", min(folder.glob("large-*.pddl")))
    ((steps, _),) = first_plans(task)
    for threads in (1, 2):
        planner = Planner(s2="search", improve="off", threads=threads)
        assert tuple(planner.solve(task, PATIENCE).plan) == steps


def test_a_plan_that_is_still_being_shortened_is_given_when_the_time_is_over():
    task = puzzle_task(4)
    engine = _native.Search(compiled(task), MEMORY)
    while (rough := engine.run(1e-5)) is None:
        pass
    assert check_plan(task, rough).valid
    shortened, _ = first_plan(task)
    assert len(rough) > len(shortened)
    assert tuple(engine.run(PATIENCE).steps()) == shortened


def test_the_seed_varies_the_first_plan():
    task = puzzle_task(4)

    def plan(seed, threads):
        planner = Planner("none", "search", improve="off", seed=seed, threads=threads)
        return tuple(planner.solve(task, PATIENCE).plan)

    plans = [plan(seed, threads=1) for seed in range(4)]
    assert len(set(plans)) == 4
    assert [plan(seed, threads=3) for seed in range(4)] == plans


def test_threads_improve_a_plan_until_it_is_optimal():
    task = puzzle_task(3)
    result = Planner("none", "search", improve="full", threads=4).solve(task, PATIENCE)
    assert result.optimal
    assert result.cost == Planner("none", "search-opt").solve(task, PATIENCE).cost


def printed_by(program):
    """A new process has no other threads, and no memory to spare."""
    support = Path(sys.modules[puzzle_task.__module__].__file__).parent
    head = f"""
import json, os, sys, time
sys.path.append({str(support)!r})
from small_tasks import pigeons_task, puzzle_task, roads_task
from sofai.planning import Planner
"""
    done = subprocess.run([sys.executable, "-c", head + program], capture_output=True, check=True)
    return json.loads(done.stdout)


def test_only_a_hard_task_starts_threads_and_only_if_it_may():
    program = """
def have_other_threads_worked(task, threads):
    assert Planner("none", "search", improve="off", threads=threads).solve(task).status == "solved"
    return time.process_time() > time.thread_time()

easy, hard = roads_task("ab bc cd", "a", "d"), puzzle_task(4)
print(json.dumps([have_other_threads_worked(*run) for run in [(easy, 8), (hard, 1), (hard, 2)]]))
"""
    assert printed_by(program) == [False, False, True]


def test_a_forked_child_can_search_on_threads_too():
    program = """
planner, task = Planner("none", "search", improve="off", threads=3), puzzle_task(4)
plan = planner.solve(task).plan
if os.fork() == 0:
    os._exit(0 if planner.solve(task).plan == plan else 1)
print(os.wait()[1])
"""
    assert printed_by(program) == 0


@pytest.fixture
def planner():
    return Planner("none", "search", threads=4)


def test_threads_end_at_the_deadline(planner):
    result = planner.solve(pigeons_task(20), 0.2)  # exhausting it would take hours
    assert result.status == "timeout"
    assert 0.2 <= result.seconds < PATIENCE


def test_threads_end_at_a_stop(planner):
    stop = threading.Event()
    threading.Timer(0.2, stop.set).start()
    result = planner.solve(pigeons_task(20), 10 * PATIENCE, stop=stop)
    assert "asked to stop" in str(result.trace)
    assert result.seconds < PATIENCE


def test_threads_end_at_ctrl_c_and_lose_no_work():
    task = puzzle_task(5)
    engine = _native.Search(compiled(task), MEMORY, threads=4)

    def ctrl_c():
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        engine.run(PATIENCE, ctrl_c)
    assert (tuple(engine.run(PATIENCE).steps()), engine.worker) == first_plan(task)


def test_a_signal_ends_a_solve_on_threads(planner):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        planner.solve(pigeons_task(20), 10 * PATIENCE)


def test_threads_share_one_memory_limit():
    result = Planner("none", "search", threads=4, memory_limit=8).solve(pigeons_task(20), PATIENCE)
    assert result.status == "failed"
    assert "memory limit of 8 MiB" in str(result.trace)
