"""New orders, breakdowns and long delays in a hospital."""

import random
from pathlib import Path

import pytest
from clock_samples import start_of
from hospital_shifts import Order, Shift, breakdown_in, hospital, robots_by_order

from sofai.pddl import load
from sofai.planning import Planner

FOLDER = Path(__file__).with_name("new_order")
DOMAIN = Path(__file__).parents[2] / "examples/hospital/domain.pddl"
# The order `stat` has come in since the plan was made.
TASK = load(DOMAIN, FOLDER / "problem.pddl")
PREVIOUS = (FOLDER / "previous.plan").read_text().splitlines()


def solve(task, previous, improve="auto"):
    return Planner("none", "search", improve=improve, threads=1).solve(task, 20, previous)


@pytest.fixture(scope="module")
def plan():
    return solve(TASK, PREVIOUS, "off").plan


def test_a_new_order_is_inserted_and_the_others_stay_with_their_robots():
    result = solve(TASK, PREVIOUS, "off")
    assert (result.status, result.solver) == ("solved", "repair")
    assert result.cost < 774  # which is what appending it costs
    assert robots_by_order(result.plan).items() > robots_by_order(PREVIOUS).items()


def test_an_urgent_order_goes_ahead_of_others(plan):
    order = Order("blood", "clean", "pharmacy", "ward1a", deadline=330)
    result = solve(order.added_to(TASK.after(plan, 30)), plan)
    assert (result.status, result.solver) == ("solved", "repair")
    assert min(map(start_of, result.plan)) >= 30


def test_an_order_that_no_robot_can_meet_is_refused_with_the_reason(plan):
    order = Order("blood", "clean", "pharmacy", "ward3a", deadline=90)
    result = solve(order.added_to(TASK.after(plan, 30)), plan)
    assert result.status == "unsolvable"
    assert "(in-time blood)" in result.reason


def drive_of_a_robot_with_work(plan):
    for time in range(5, 200, 5):
        now = TASK.after(plan, time)
        drive = breakdown_in(now, random.Random(0))
        robot = drive and drive.step.split()[1]
        if robot in robots_by_order(line for line in plan if start_of(line) > time).values():
            return now, drive, robot
    raise AssertionError("no robot drives empty")


def test_the_work_of_a_broken_robot_goes_to_others(plan):
    now, drive, robot = drive_of_a_robot_with_work(plan)
    result = solve(now.replace(failed=[drive]), plan)
    assert (result.status, result.solver) == ("solved", "repair")
    before = robots_by_order(plan)
    moved = robots_by_order(result.plan).items() - before.items()
    assert {before[order] for order, _ in moved} == {robot}


def test_so_does_that_of_a_robot_that_is_stuck_for_long(plan):
    now, drive, robot = drive_of_a_robot_with_work(plan)
    releases = [(time, change) for time, change in now.timed if change[0] != "not"]
    result = solve(now.replace(timed=releases, ends={drive: 1500}), plan)
    assert (result.solver, result.cost) == ("repair", 1500)
    assert robot not in robots_by_order(result.plan).values()


def test_by_default_a_short_delay_changes_no_step(plan):
    schedule = solve(TASK, plan, "off").schedule
    drive = next(step for step in schedule if step.action == "drive" and step.slack < 1)
    now = TASK.after(plan, drive.start + 1)
    result = solve(now.replace(ends={drive: drive.end + 10}), plan)
    rest = [line.partition(":")[2] for line in plan if start_of(line) > now.time]
    assert sorted(line.partition(":")[2] for line in result.plan) == sorted(rest)
    assert [attempt.solver for attempt in result.trace.attempts] == ["repair"]


@pytest.mark.parametrize("form", ["windows", "doors", "escort"])
def test_what_is_carried_out_in_a_shift_is_valid(data, form):
    task = hospital(data, "small", form)
    first = solve(task, None, "off").plan
    for seed in range(4):
        shift = Shift(task, first, lambda now, previous: solve(now, previous, "off").plan)
        shift.run(random.Random(seed), 6)
        verdict = shift.verdict()
        assert verdict.valid, verdict.reason
