"""The dispatcher on its own, on fleets and workshops of several kinds."""

import json
import os
import random
from collections import Counter

import operations
import pytest
from random_timed_tasks import random_dense_task, random_timed_task
from timed_interpreter import TimedInterpreter

from sofai import _native
from sofai.pddl import load, loads
from sofai.pddl._internal import compiled
from sofai.pddl._text import timed_parts

ALONE = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", "dispatcher"}, 0)
SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "160")))


def plan_within(task, cost):
    """The first plan that costs no more. It must hold at VAL's tolerance too."""
    engine = _native.Search(compiled(task), 1 << 30, shares=ALONE)
    while (plan := engine.run(60)).cost > cost:
        pass
    assert task.validate(plan.steps(), tolerance=0.01).value == pytest.approx(plan.cost)
    assert task.validate(plan.steps()).valid
    return [
        (float(start), step.strip("()").split(), float(duration))
        for start, step, duration in map(timed_parts, plan.steps())
    ]


def steps_named(name, plan):
    return [(start, words, duration) for start, words, duration in plan if words[0] == name]


@pytest.mark.seeded
def test_every_truck_works_and_charges_only_for_what_it_needs():
    task = operations.forklifts(trucks=4, pallets=16, side=6)
    plan = plan_within(task, 330)
    assert {words[1] for _, words, _ in steps_named("lift", plan)} == set(task.objects["truck"])
    assert len(steps_named("lift", plan)) == 16
    charges = steps_named("plug-in", plan)
    assert charges
    for truck in {words[1] for _, words, _ in charges}:
        drives = sum(words[1] == truck for _, words, _ in steps_named("drive", plan))
        durations = [duration for _, words, duration in charges if words[1] == truck]
        left = task.initial_state.values[f"(battery {truck})"] + 2 * sum(durations) - 4 * drives
        assert left < 0.01 or min(durations) == 1


def test_deadlines_are_met():
    plan = plan_within(operations.forklifts(trucks=6, pallets=20, side=6, due=400), 400)
    assert len(steps_named("lower", plan)) >= 20


@pytest.mark.seeded
def test_dishes_share_an_oven_and_its_firing():
    plan = plan_within(operations.kitchen(cooks=3, dishes=12, ovens=1), 180)
    bakes = steps_named("bake", plan)
    at_once = [
        sum(start <= moment < start + duration for start, _, duration in bakes)
        for moment, _, _ in bakes
    ]
    assert max(at_once) == 3
    assert len(steps_named("fire", plan)) <= 3


@pytest.mark.seeded
def test_an_envelope_that_cannot_be_opened_again_is_used_to_the_full():
    plan = plan_within(operations.cellar(matches=5), 21)
    assert set(Counter(words[2] for _, words, _ in steps_named("mend", plan)).values()) == {2}


def test_it_waits_for_a_lower_price_where_time_costs_nothing():
    task = operations.tankers(count=1, sites=2)
    first_cost = _native.Search(compiled(task), 1 << 30, shares=ALONE).run(60).cost
    plan = plan_within(task, first_cost - 45)
    assert all(start > 100 for start, _, _ in steps_named("fill", plan))


def test_crews_work_side_by_side_and_keep_their_break():
    plan = plan_within(operations.crews(pairs=3, jobs=12), 300)
    assert len({words[1] for _, words, _ in steps_named("fix", plan)}) == 3
    assert all(start + duration <= 120 or start >= 150 for start, _, duration in plan)


def test_a_number_as_the_goal_is_shared_among_all_who_can_raise_it():
    plan = plan_within(operations.mine(lorries=4, loads_wanted=8), 110)
    assert len(steps_named("tip", plan)) == 8


@pytest.mark.parametrize(
    "family",
    ["hospital-doors", "hospital-escort", "hospital-windows", "hospital-optional", "lab-waits"],
)
def test_it_beats_a_dispatcher_that_was_written_for_the_domain(data, family):
    folder = data / "operations"
    reference = json.loads((folder / "reference.json").read_text())[f"{family}/medium.pddl"]
    task = load(folder / family / "domain.pddl", folder / family / "medium.pddl")
    assert plan_within(task, 0.9 * reference)


@pytest.mark.seeded
@pytest.mark.parametrize("random_task", [random_timed_task, random_dense_task])
def test_its_plans_for_random_tasks_hold_in_the_plain_interpreter(random_task):
    solved = 0
    for seed in SEEDS:
        texts = random_task(random.Random(seed))
        plan = _native.Search(compiled(loads(*texts)), 1 << 28, shares=ALONE).run(60)
        if plan is None:
            continue
        solved += 1
        interpreter = TimedInterpreter(*texts)
        steps = [(float(a), step, float(b)) for a, step, b in map(timed_parts, plan.steps())]
        state = interpreter.run(steps)[0]
        assert state is not None and all(interpreter.goals_met(state)), seed
    assert solved > len(SEEDS) / 20
