"""`Result.schedule`, and the `Dispatcher` that carries it out."""

import pickle
import random

import pytest
from clock_samples import DOOR_PLAN, door, errand, with_free_durations
from operations import cellar, crews, forklifts, kitchen, mine, tankers

from sofai.errors import InputError
from sofai.pddl import load, loads
from sofai.planning import Dispatcher, Planner, domains


def solve(task, previous=None):
    return Planner("none", "search", improve="off", threads=1).solve(task, 20, previous)


def carry_out(dispatcher, rng, stretch):
    """Start some of what is ready, and end each step after `stretch(step)` times its duration."""
    ends, now = {}, 0.0
    for _ in range(40 * len(dispatcher.remaining)):
        ready = dispatcher.ready(now)
        if ready:
            step = rng.choice(ready)
            dispatcher.started(step, now)
            if step.duration:
                ends[step.index] = now + step.duration * stretch(step)
            continue
        may_end = [step for step in dispatcher.running if dispatcher.may_end(step)]
        first = min(may_end, key=lambda step: ends[step.index], default=None)
        wake = dispatcher.next_time
        if first is not None and (wake is None or ends[first.index] <= wake):
            now = max(now, ends[first.index])
            dispatcher.ended(first, now)
        elif wake is None:
            return
        else:
            now = max(now, wake)


def test_the_steps_of_a_timed_plan():
    walk, buy = solve(errand()).schedule
    assert (walk.index, walk.action, walk.arguments, walk.text) == (0, "walk", (), "(walk)")
    assert (walk.start, walk.duration, walk.end, walk.waits_for) == (0, 10, 10, ())
    assert (buy.waits_for, buy.slack) == ((0,), 0)
    assert walk.slack == pytest.approx(2, abs=0.005)


def test_slack_ends_at_a_deadline():
    domain = (
        errand().domain_text[:-1]
        + """(:durative-action nap :parameters ()
        :duration (= ?duration 99) :condition (and) :effect (at end (home))))"""
    )
    problem = errand().problem_text.replace("(bought)", "(and (bought) (home))")
    plan = ["0: (walk) [10]", "0: (nap) [99]", "12: (buy) [5]"]
    schedule = solve(loads(domain, problem), plan).schedule
    assert [step.slack for step in schedule] == pytest.approx([5, 0, 3], abs=0.005)


def test_a_door_must_outlast_the_step_that_needs_it():
    drive, hold, passing = sorted(solve(door(), DOOR_PLAN).schedule, key=lambda step: step.text)
    assert (passing.waits_for, passing.waits_for_start_of) == ((drive.index,), (hold.index,))
    assert hold.outlasts == (passing.index,)


def test_a_step_names_the_running_step_that_it_waits_for():
    (buy,) = solve(errand().after(["0: (walk) [10]"], 3)).schedule
    assert (buy.waits_for, buy.waits_for_running) == ((), ("(walk)",))


def test_without_a_plan_there_is_no_schedule():
    result = solve(errand(""))
    assert result.schedule is None
    with pytest.raises(InputError, match="no plan to dispatch: the status is unsolvable"):
        Dispatcher(result)


def test_a_result_keeps_its_schedule_through_pickling():
    result = solve(errand().after(["0: (walk) [10]"], 3))
    assert pickle.loads(pickle.dumps(result)).schedule == result.schedule


@pytest.mark.parametrize("task", [forklifts(3, 4, 3, due=300), crews(2, 3)], ids=["a", "b"])
def test_a_step_can_be_late_by_its_slack_and_no_more(task):
    result = solve(task, solve(task).plan)
    for step in result.schedule[::3]:
        for extra, fits in ((-0.01, True), (1, False)):
            late = step.end + step.slack + extra
            now = task.after(result.plan, step.start).replace(ends={step: max(late, step.end)})
            again = Planner([], "search-opt", improve="off").solve(now, 20, result.plan)
            same_steps = sorted(s.text for s in again.schedule or []) == sorted(
                s.text for s in result.schedule if s.start > step.start
            )
            assert (same_steps and again.cost <= result.cost + 1e-6) == fits, step


def sequential_task(name):
    return loads(domains.domain_text(name), domains.generate(name, 6, seed=1))


def test_a_sequential_plan_has_steps_that_can_run_side_by_side():
    result = solve(sequential_task("ipc-logistics"))
    schedule = result.schedule
    assert [step.text for step in schedule] == result.plan
    assert max(step.end for step in schedule) < len(schedule)
    for step in schedule:
        assert step.start == max((schedule[other].end for other in step.waits_for), default=0)


@pytest.mark.parametrize("name", ["gripper", "ipc-logistics", "blocksworld"])
def test_any_order_of_a_sequential_plan_is_valid(name):
    task = sequential_task(name)
    result = solve(task)
    for seed in range(10):
        rng, dispatcher = random.Random(seed), Dispatcher(result)
        while not dispatcher.is_done:
            step = rng.choice(dispatcher.ready() + dispatcher.running)
            (dispatcher.ended if step in dispatcher.running else dispatcher.started)(step)
            assert dispatcher.task.validate(dispatcher.remaining)
        assert task.validate(dispatcher.history)


TASKS = {
    "door": door(),
    "forklifts": forklifts(3, 4, 3),
    "kitchen": kitchen(2, 5, 1, racks=2),
    "cellar": cellar(2),
    "tankers": tankers(2, 4),
    "mine": mine(2, 3),
}


def check_random_delays(task, runs, may_run_out):
    result, judge = solve(task), with_free_durations(task)
    for seed in range(runs):
        rng, dispatcher = random.Random(seed), Dispatcher(result)
        # Charging for longer than planned would overfill a battery.
        carry_out(
            dispatcher,
            rng,
            lambda step, rng=rng: (
                1 if step.action in ("recharge", "plug-in") else rng.choice([1, 1, 0.8, 1.5, 3])
            ),
        )
        if not dispatcher.is_done:  # a match has burnt out, say, and what needs it is held back
            assert may_run_out, dispatcher.threat
            assert "over all" in dispatcher.threat
            running = [
                f"{step.start}: {step.text} [{step.duration}]" for step in dispatcher.running
            ]
            judge.after(dispatcher.history + running, dispatcher.task.time)
            continue
        verdict = judge.validate(dispatcher.history)
        assert verdict.valid, verdict.reason


@pytest.mark.seeded
@pytest.mark.parametrize("name", TASKS)
def test_any_order_under_random_delays_is_valid(name):
    check_random_delays(TASKS[name], 20, may_run_out=name in ("door", "kitchen", "cellar"))


@pytest.mark.parametrize(
    "name", ["hospital-plain", "hospital-doors", "hospital-escort", "lab-waits", "shop-makespan"]
)
def test_so_it_is_in_operations(data, name):
    folder = data / "operations" / name
    check_random_delays(
        load(folder / "domain.pddl", folder / "small.pddl"), 5, name.endswith(("doors", "waits"))
    )


@pytest.mark.parametrize("task", [*TASKS.values(), crews(2, 3)], ids=[*TASKS, "crews"])
def test_without_delays_a_plan_costs_no_more_than_planned(task):
    result = solve(task)
    dispatcher = Dispatcher(result)
    carry_out(dispatcher, random.Random(0), lambda step: 1)
    assert dispatcher.threat is None
    assert task.validate(dispatcher.history).value <= result.cost + 0.05


def test_it_waits_for_a_timed_literal():
    dispatcher = Dispatcher(solve(errand()))
    dispatcher.started("(walk)", 0)
    assert (dispatcher.ready(5), dispatcher.next_time) == ([], None)
    dispatcher.ended("(walk)", 8)
    assert dispatcher.ready() == []
    assert dispatcher.next_time == pytest.approx(12, abs=0.005)
    assert [step.text for step in dispatcher.ready(12)] == ["(buy)"]


def test_it_says_early_that_a_deadline_will_be_missed():
    dispatcher = Dispatcher(solve(errand()))
    dispatcher.started("(walk)", 0)
    dispatcher.expect("(walk)", 14.9)
    assert (dispatcher.threat, dispatcher.late) == (None, [])
    dispatcher.expect("(walk)", 16)
    assert [step.text for step in dispatcher.late] == ["(buy)"]
    assert "(buy), cannot go on after time 20: it needs (shop-open)" in dispatcher.threat
    dispatcher.expect("(walk)", 11)
    assert dispatcher.threat is None


def test_silence_is_enough_for_that():
    dispatcher = Dispatcher(solve(errand()))
    dispatcher.started("(walk)", 0)
    assert (dispatcher.ready(14), dispatcher.threat) == ([], None)
    assert dispatcher.ready(15.5) == []
    assert "(shop-open)" in dispatcher.threat
    dispatcher.ended("(walk)", 16)
    assert dispatcher.ready() == []


def test_a_door_that_closes_too_soon_is_a_threat():
    dispatcher = Dispatcher(solve(door().replace(add=["(outside)"]), DOOR_PLAN[1:]))
    dispatcher.started("(hold-door)", 0)
    dispatcher.started("(pass)", 1)
    assert not dispatcher.may_end("(hold-door)")
    dispatcher.ended("(hold-door)", 5)
    assert "(pass), cannot go on after time 5" in dispatcher.threat


def test_a_new_plan_takes_over_the_running_steps():
    first = Dispatcher(solve(errand()))
    (walk,) = first.ready(0)
    first.started(walk, 1)
    second = Dispatcher(solve(first.task, first.remaining))
    assert [(step.text, step.start) for step in second.running] == [("(walk)", 1)]
    second.ended(walk, 13)
    second.started(*second.ready())
    second.ended("(buy)", 18.002)
    assert second.is_done
    assert with_free_durations(errand()).validate(first.history + second.history)


def test_a_wrong_report_changes_nothing():
    dispatcher = Dispatcher(solve(errand()))
    with pytest.raises(InputError, match=r"needs \(at-shop\)"):
        dispatcher.started("(buy)", 3)
    with pytest.raises(InputError, match=r"\(walk\) is not running"):
        dispatcher.ended("(walk)", 3)
    with pytest.raises(InputError, match="a time is a number"):
        dispatcher.started("(walk)", "now")
    assert (dispatcher.task.time, [step.text for step in dispatcher.ready()]) == (0, ["(walk)"])
