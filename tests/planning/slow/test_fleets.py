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


def plan_with_value(task, worker, value):
    """The worker's first plan that is as good as this, which must be the best possible."""
    shares = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", worker}, 0)
    engine = _native.Search(compiled(task), 256 << 20, shares=shares)
    seen = []
    while engine.status == "searching" and engine.work.get(worker, 0) < MOST_WORK:
        if (plan := engine.run(0.1)) is not None:
            seen.append(task.validate(plan.steps(), tolerance=0.01).value)
            if math.isclose(seen[-1], value, abs_tol=GAPS):
                return [timed_parts(step) for step in plan.steps()]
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
