"""Fleets that share a charger, with goals of several forms, for each worker that takes them."""

import operations
import pytest
from lone_workers import plan_with_value, plans_of


@pytest.fixture(params=["routing", "dispatcher"])
def worker(request):
    return request.param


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
