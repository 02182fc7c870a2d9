"""Planning and replanning while steps are running."""

import pytest
from clock_samples import DOOR_PLAN, battery, door, errand, start_of, started
from operations import cellar, crews, forklifts, kitchen, mine, tankers

from sofai.pddl import load, loads_domain
from sofai.planning import Planner

TASKS = {
    "errand": errand(),
    "door": door(),
    "battery": battery(),
    "forklifts": forklifts(2, 3, 3, due=400),
    "kitchen": kitchen(2, 4, 1),
    "cellar": cellar(2),
    "tankers": tankers(2, 4),
    "crews": crews(1, 3),
    "mine": mine(2, 3),
}
each_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def solve(task, previous=None, improve="off", seconds=20):
    return Planner("none", "search", improve=improve, threads=1).solve(task, seconds, previous)


@each_task
def test_the_loop_of_the_manual_is_right_for_every_task(task):
    first, taken, plan = task, [], None
    while not task.is_goal(task.initial_state):
        step, *plan = solve(task, plan).plan
        taken.append(step)
        task = task.replace(state=task.apply(task.initial_state, step))
    assert first.validate(taken, tolerance=0.01)


@each_task
def test_a_new_plan_goes_on_from_the_running_steps(task):
    plan = solve(task).plan
    for time in sorted({start_of(line) + delay for line in plan[::3] for delay in (0, 1.5)}):
        result = solve(task.after(plan, time))
        assert result.status == "solved", (time, result.reason)
        whole = task.validate(started(plan, time) + result.plan, tolerance=0.01)
        assert whole.valid, (time, whole.reason)
        assert whole.value == pytest.approx(result.cost) or not result.plan


@each_task
def test_a_plan_that_holds_is_kept_from_the_clock_on(task):
    plan = solve(task, solve(task).plan).plan
    time = start_of(plan[len(plan) // 2 - 1]) + 0.5
    rest = plan[len(started(plan, time)) :]
    for previous in (plan, rest):
        result = solve(task.after(plan, time), previous)
        assert (result.solver, result.plan) == ("previous", rest)


def test_the_shop_keeps_its_hours_after_the_walk():
    task = errand()
    plan = solve(task).plan
    later = task.replace(state=task.apply(task.initial_state, "(walk)"))
    assert task.validate([plan[0], *solve(later, plan[1:]).plan])


def test_an_impossible_task_stays_so_and_is_explained_in_absolute_times():
    task = errand("(shop-open) (at 12 (not (shop-open)))")
    for later in (
        task.replace(state=task.apply(task.initial_state, "(walk)")),
        task.after(["0: (walk) [10]"], 3),
    ):
        result = solve(later)
        assert result.status == "unsolvable"
        assert "holds only until 12" in result.reason


def test_a_running_step_that_cannot_end_leaves_no_plan():
    task = errand().after(["0: (walk) [10]", "12: (buy) [5]"], 13).replace(ends={"(buy)": 25})
    result = solve(task)
    assert result.status == "unsolvable"
    assert "(buy)" in result.reason


def test_nor_does_a_door_that_will_shut_on_a_late_robot():
    result = solve(door().after(DOOR_PLAN, 25).replace(ends={"(pass)": 60}), DOOR_PLAN)
    assert result.status == "unsolvable"
    assert result.reason.startswith("The running step, (pass), cannot go on after time 54.01")


def test_a_plan_that_is_under_way_gives_way_only_to_one_that_is_really_cheaper():
    domain = loads_domain("""(define (domain d) (:predicates (there))
      (:durative-action left :parameters () :duration (= ?duration 100.01) :condition (and)
        :effect (at end (there)))
      (:durative-action right :parameters () :duration (= ?duration 100) :condition (and)
        :effect (at end (there)))
      (:durative-action round :parameters () :duration (= ?duration 101) :condition (and)
        :effect (at end (there))))""")
    task = domain.task(goals=["(there)"], time=5)
    for line, action in (("5: (left) [100.01]", "left"), ("5: (round) [101]", "right")):
        assert solve(task, [line], improve="full", seconds=0.3).schedule[0].action == action


def test_a_running_step_that_needs_help_gets_it():
    domain = """(define (domain d) (:predicates (caught) (net) (spare))
      (:durative-action jump :parameters () :duration (= ?duration 9)
        :condition (at end (net)) :effect (at end (caught)))
      (:durative-action spread :parameters () :duration (= ?duration 3)
        :condition (and) :effect (at end (net))))"""
    task = loads_domain(domain).task(goals=["(caught)"], time=2, running=[("(jump)", 0, 9)])
    result = solve(task)
    assert [step.text for step in result.schedule] == ["(spread)"]
    again = solve(task, result.plan, improve="full", seconds=0.1)
    assert again.plan == result.plan
    assert "crashed" not in str(again.trace)


def test_a_robot_that_is_charging_by_timed_literals():
    result = solve(battery("(at 30 (idle)) (at 30 (= (charge) 100))"))
    assert result.plan == ["30.002: (deliver) [60.000]"]


def test_a_slower_drive_moves_the_door_too():
    result = solve(door().replace(values={"(way)": 26}), DOOR_PLAN)
    assert result.solver == "repair"
    assert [
        line.partition(": ")[2] for line in sorted(result.plan, key=lambda line: line[-8:])
    ] == [
        "(pass) [10.000]",
        "(drive) [26.000]",
        "(hold-door) [30.000]",
    ]
    assert result.cost <= 56.01


@pytest.mark.parametrize("previous", [DOOR_PLAN, DOOR_PLAN[1:]], ids=["whole", "rest"])
@pytest.mark.parametrize("now", [20, 40])
def test_a_delay_is_absorbed_by_the_same_steps(previous, now):
    task = door().after(DOOR_PLAN, 20).replace(ends={"(drive)": 50}, time=now)
    result = solve(task, previous)
    assert result.solver == "repair"
    assert [step.text for step in result.schedule] == ["(hold-door)", "(pass)"]
    assert result.schedule[1].start == pytest.approx(50, abs=0.01)


def test_a_delay_moves_only_the_steps_that_it_must():
    task = forklifts(3, 4, 3)
    plan = solve(task, solve(task).plan).plan
    now = task.after(plan, 1)
    late = now.running[0]
    truck = late.step.split()[1]
    result = solve(now.replace(ends={late: late.end + 4}), plan)
    moved = set(result.plan) - set(plan)
    assert moved
    assert all(truck in line for line in moved)


def test_a_step_that_misses_its_window_takes_the_next():
    task = errand("(at 12 (shop-open)) (at 20 (not (shop-open))) (at 40 (shop-open))")
    plan = ["0: (walk) [10]", "12: (buy) [5]"]
    result = solve(task.after(plan, 5).replace(ends={"(walk)": 16}), plan)
    assert (result.solver, result.plan) == ("repair", ["40.000: (buy) [5.000]"])


def test_a_door_is_held_longer_for_a_slower_robot():
    text = door().domain_text.replace("(= ?duration 30)", "(<= ?duration 99)")
    text = text.replace("(= ?duration 10)", "(= ?duration (way))")
    task = loads_domain(text).task(facts=["(outside)"], values={"(way)": 26}, goals=["(inside)"])
    result = solve(task, ["0: (hold-door) [24]", "0: (pass) [24]"])
    assert (result.solver, result.cost) == ("repair", 26)


@pytest.mark.parametrize("solver", ["kairos", "lpg"])
def test_outside_planners_take_a_task_that_is_under_way(solver):
    pytest.importorskip({"kairos": "kairos", "lpg": "up_lpg"}[solver])
    task = errand()
    result = Planner("none", solver).solve(task.after(["0: (walk) [10]"], 4))
    assert task.validate(["0: (walk) [10]", *result.plan])


@pytest.mark.parametrize(
    "name", ["hospital-doors", "hospital-escort", "lab-waits", "shop-deadlines"]
)
def test_operations_are_planned_afresh_in_mid_course(data, name):
    folder = data / "operations" / name
    task = load(folder / "domain.pddl", folder / "small.pddl")
    plan = task.extract_plan((folder / "small.plan").read_text())
    for share in (0.2, 0.5, 0.8):
        time = share * start_of(plan[-1])
        result = solve(task.after(plan, time))
        assert task.validate(started(plan, time) + result.plan, tolerance=0.01)
