"""Replanning in the middle of a shift, in the medium and large hospitals, on one thread."""

import random
from functools import cache
from statistics import median

import pytest
from hospital_shifts import Shift, delay_in, hospital, moments, order_for
from stopwatch import resident_kib, timed

from sofai.planning import Planner

SIZES = ["medium", "large"]
FORMS = ["plain", "windows", "doors", "escort"]
SHIFTS, DISTURBANCES = 200, 8
REPLAN_SECONDS, AFRESH_SECONDS = 0.1, 5


@cache
def planned(data, size, form):
    task = hospital(data, size, form)
    return task, Planner(improve="off", threads=1).solve(task).plan


def delayed(task, rng):
    delay = delay_in(task, rng)
    return delay and task.replace(ends=dict([delay]))


def with_new_order(task, rng):
    return order_for(task, rng).added_to(task)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("disturbed", "limit"), [(delayed, 0.002), (with_new_order, 0.02)], ids=["delay", "order"]
)
def test_a_repair(benchmark, at_most, data, size, form, disturbed, limit):
    """The time includes changing the task."""
    task, plan = planned(data, size, form)
    planner = Planner(threads=1)

    def replan(now, rng):
        changed = disturbed(now, rng)
        return changed and planner.solve(changed, REPLAN_SECONDS, plan)

    def measure():
        runs = [timed(replan, task.after(plan, time), rng) for time, rng in moments(plan, 40, 0)]
        return [(seconds, result) for seconds, result in runs if result is not None]

    runs = benchmark.pedantic(measure)
    solved = sum(result.status == "solved" for _, result in runs)
    assert solved >= 0.9 * len(runs)  # a few orders cannot be in time
    column = f"{'A delay' if disturbed is delayed else 'A new order'}, {size}"
    at_most(f"`{form}`", median(seconds for seconds, _ in runs), limit, column=column)


def test_shifts(benchmark, at_most, measured, data):
    planner = Planner(threads=1)
    replans, misses, lost = [], [], []

    def replan(task, previous):
        result = planner.solve(task, REPLAN_SECONDS, previous)
        replans.append(result.seconds)
        if result.plan is None and Planner(threads=1).solve(task, AFRESH_SECONDS).plan is not None:
            misses.append(task.time)
        return result.plan

    def resident_kib_after(seeds):
        for seed in seeds:
            shift = Shift(*planned(data, SIZES[seed % 2], "windows"), replan)
            shift.run(random.Random(seed), DISTURBANCES)
            verdict = shift.verdict()
            assert verdict.valid, (seed, verdict.reason)
            lost.append(shift.deadlines_lost)
        return resident_kib()

    settled = SHIFTS // 4  # by when the allocator has its full size
    before = resident_kib_after(range(settled))
    after = benchmark.pedantic(resident_kib_after, (range(settled, SHIFTS),))
    measured("Replans", len(replans), unit="")
    measured("The slowest replan", max(replans))
    measured("Deadlines lost", sum(lost), unit="")
    what = f"Replans that found nothing, where planning afresh for {AFRESH_SECONDS} s finds a plan"
    at_most(what, len(misses), 0, unit="")
    what = f"Growth of resident memory over the last {SHIFTS - settled} shifts"
    at_most(what, after - before, 8192, noise=0, unit="KiB")
