"""The workers for tasks whose difficulty lies in their numbers."""

import time
from itertools import groupby
from math import inf

import pytest
from numeric_tasks import climb_task, ferry_task, tram_task

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled

MEMORY = 1 << 30
MOST_WORK = 1.5e9  # ticks
WORKERS = ["numeric-distance", "numeric-width", "numeric-supplies"]


def alone(worker):
    return dict.fromkeys(set(_native.worker_names()) - {"grounding", worker}, 0)


def plans_of(task, engine):
    """The steps of each plan that the engine finds within a fixed amount of work."""
    while engine.status == "searching" and sum(engine.work.values()) < MOST_WORK:
        if (plan := engine.run(0.05, grace=inf)) is not None:
            checked = check_plan(task, plan)
            assert checked.valid
            yield checked.plan.steps()


def first_plan(task, **options):
    engine = _native.Search(compiled(task), MEMORY, **options)
    return next(plans_of(task, engine), None), engine


def run_lengths(steps, action):
    return [len(list(run)) for step, run in groupby(steps) if step.startswith(f"({action} ")]


def test_a_tram_with_inertia_comes_to_rest_at_its_stops():
    steps, engine = first_plan(tram_task(300, 900))
    assert engine.worker in WORKERS
    assert len(steps) < 2 * 900 / 3


def test_supplies_are_carried_ahead_and_few_are_left_behind():
    steps, engine = first_plan(climb_task(7))
    assert engine.worker in WORKERS
    # About 130 rations are needed, of the 2000 that there are.
    assert steps.count("(take c0)") < 260


def test_a_round_trip_is_repeated_hundreds_of_times_with_full_loads():
    steps, engine = first_plan(ferry_task(30_000), shares=alone("numeric-supplies"))
    assert engine.expansions < len(steps)
    assert len(steps) < 1.1 * 22 * 30_000 / 70
    loads_of_tea = run_lengths(steps, "buy tea")
    assert loads_of_tea.count(10) > 0.95 * len(loads_of_tea)


@pytest.mark.parametrize("worker", WORKERS)
def test_a_step_is_repeated_up_to_an_exact_value(worker):
    task = loads(
        """(define (domain d) (:requirements :fluents) (:functions (level))
             (:action fill :precondition (< (level) 90000) :effect (increase (level) 0.25))
             (:action drain :precondition (> (level) 0) :effect (decrease (level) 0.25)))""",
        """(define (problem p) (:domain d) (:init (= (level) 0)) (:goal (= (level) 15000.5)))""",
    )
    steps, engine = first_plan(task, shares=alone(worker))
    assert steps == ["(fill)"] * 60_002
    assert engine.expansions < len(steps) / 2


def test_a_first_plan_gives_way_to_one_that_raises_its_rate_first():
    task = loads(
        """(define (domain d) (:requirements :fluents) (:functions (dug) (diggers))
             (:action dig :effect (increase (dug) (diggers)))
             (:action hire :precondition (< (diggers) 50) :effect (increase (diggers) 1)))""",
        """(define (problem p) (:domain d) (:init (= (dug) 0) (= (diggers) 1))
             (:goal (>= (dug) 2500)))""",
    )
    engine = _native.Search(compiled(task), MEMORY, shares=alone("numeric-distance"))
    assert any(len(steps) <= 110 for steps in plans_of(task, engine))  # the best has 99


@pytest.mark.parametrize("worker", WORKERS)
def test_running_out_of_states_proves_that_there_is_no_plan(worker):
    steps, engine = first_plan(climb_task(4, rations=11), shares=alone(worker))
    assert (steps, engine.status) == (None, "unsolvable")


def test_the_first_plan_is_the_same_on_any_number_of_threads():
    found = [first_plan(ferry_task(3000), threads=threads) for threads in (1, 2, 5)]
    assert len({(tuple(steps), engine.worker) for steps, engine in found}) == 1
    assert found[0][1].worker in WORKERS


def test_thinning_can_be_paused_where_each_step_changes_thousands_of_numbers():
    herd = [f"a{number}" for number in range(4000)]
    task = loads(
        """(define (domain herd) (:functions (age ?x))
             (:action wait :effect (forall (?x) (increase (age ?x) 1))))""",
        f"""(define (problem p) (:domain herd) (:objects {" ".join(herd)})
             (:init {" ".join(f"(= (age {one}) 0)" for one in herd)})
             (:goal (and {" ".join(f"(>= (age {one}) 1000)" for one in herd)})))""",
    )
    engine = _native.Search(compiled(task), MEMORY, shares=alone("numeric-distance"))
    while engine.run(0.001) is None:
        pass
    began = time.thread_time()
    while engine.work["numeric-distance"] < 3e8:
        engine.run(0.001)
        assert time.thread_time() - began < 2  # comparing all effects of all steps takes longer
        began = time.thread_time()


def test_an_easy_task_is_solved_before_they_start():
    steps, engine = first_plan(climb_task(3))
    assert len(steps) == 9
    assert not set(engine.work) & set(WORKERS)
