"""Fleets that share a charger, with goals of several forms, for each worker that takes them."""

import math

import operations
import pytest

from sofai import _native
from sofai.pddl._internal import compiled
from sofai.pddl._text import timed_parts

MOST_WORK = 2e8  # ticks
GAPS = 0.05  # the most that the gaps between happenings add to a makespan here


@pytest.fixture(params=["routing", "dispatcher"])
def worker(request):
    return request.param


def plans_of(task, worker):
    """The worker's ever cheaper plans, each with its value."""
    shares = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", worker}, 0)
    engine = _native.Search(compiled(task), 256 << 20, shares=shares)
    while engine.status == "searching" and engine.work.get(worker, 0) < MOST_WORK:
        if (plan := engine.run(0.1)) is not None:
            verdict = task.validate(plan.steps(), tolerance=0.01)
            assert verdict.valid
            yield [timed_parts(step) for step in plan.steps()], verdict.value


def plan_with_value(task, worker, value):
    """The first plan that is as good as this, which must be the best possible."""
    seen = []
    for steps, own in plans_of(task, worker):
        if math.isclose(own, value, abs_tol=GAPS):
            return steps
        seen.append(own)
    pytest.fail(f"The plans have the values {seen}, and the best is {value}.")


@pytest.mark.parametrize(
    "goal",
    [
        "(not (unseen s0)) (not (unseen s1)) (not (unseen s2)) (not (unseen s3))",
        "(>= (photos) 4)",
        "(= (photos) 4)",
        "(> (income) 9)",
    ],
)
def test_drones_take_turns_at_the_charger_and_take_only_what_they_need(worker, goal):
    # Each makes two flights of 32, with a charge of 10 in between. The second waits for the first.
    plan = plan_with_value(operations.drones(2, 4, [goal]), worker, 84)
    charges = [float(duration) for _, step, duration in plan if step.startswith("(charge")]
    assert charges == pytest.approx([10, 10], abs=0.01)


def test_the_best_rewards_are_taken_that_leave_time_to_get_home(worker):
    task = operations.drones(2, 7, metric="maximize (income)", dusk=100)
    plan_with_value(task, worker, 7 + 6 + 5 + 4)


def test_a_count_that_takes_only_some_jobs_does_not_get_them_all():
    plan_with_value(operations.drones(2, 4, ["(>= (photos) 2)"]), "dispatcher", 32)


def test_one_forklift_charges_in_few_steps():
    task = operations.forklifts(1, 6, 7)
    plan = plan_with_value(task, "routing", 359.11)
    assert sum(step.startswith("(plug-in") for _, step, _ in plan) == 1


def test_a_shared_budget_does_not_make_vehicles_wait_for_each_other(worker):
    assert next(plans_of(operations.carers(3, 12, pairs=False), worker), None)


@pytest.mark.parametrize("seed", range(4))
def test_tight_windows_are_met_where_some_visits_take_two(seed):
    assert next(plans_of(operations.carers(6, 30, seed=seed), "dispatcher"), None)


def test_a_crew_may_change_in_size():
    plan_with_value(operations.shifts(), "dispatcher", 50)
