"""A task has a time, running steps and timed literals as data."""

import pickle
import random

import pytest
from clock_samples import BATTERY, DOOR_PLAN, ERRAND, battery, door, errand, start_of, started
from operations import cellar, crews, forklifts, kitchen, tankers

from sofai.errors import InputError, ParseError
from sofai.pddl import RunningStep, loads, loads_domain
from sofai.planning import Planner

PLAN = ["0: (walk) [10]", "12: (buy) [5]"]


def test_a_new_task_is_at_time_0():
    task = errand()
    assert (task.time, task.running) == (0, [])
    assert task.timed == [(12, "(shop-open)"), (20, ("not", "(shop-open)"))]


@pytest.mark.parametrize(
    ("time", "facts", "running", "literals"),
    [
        (0, set(), [("(walk)", 0, 10)], 2),
        (4, set(), [("(walk)", 0, 10)], 2),
        (10, {"(at-shop)"}, [], 2),
        (12, {"(at-shop)", "(shop-open)"}, [("(buy)", 12, 17)], 1),
        (30, {"(at-shop)", "(bought)"}, [], 0),
    ],
)
def test_after_gives_the_task_as_it_then_stands(time, facts, running, literals):
    for task in (errand().after(PLAN, time), errand().after(PLAN, time / 2).after(PLAN, time)):
        assert (task.time, task.initial_state.facts) == (time, facts)
        assert (task.running, len(task.timed)) == (running, literals)


def test_times_stay_absolute():
    task = errand().after(PLAN, 4)
    assert task.validate(PLAN[1:]).value == 17
    assert task.validate("9: (buy) [5]").cause == "unmet-precondition"
    past = task.validate(PLAN)
    assert past.cause == "in-the-past"
    assert past.reason == "Step 1, (walk), cannot start at time 0: the clock already reads 4."


def test_a_step_cannot_start_at_the_instant_of_what_it_needs():
    task = errand("(shop-open)").after(PLAN[:1], 10)
    assert task.validate("10: (buy) [5]").cause == "interference"
    assert task.validate("10.002: (buy) [5]")


def test_after_takes_durations_as_they_were():
    assert errand().after(["0: (walk) [14]"], 11).running == [("(walk)", 0, 14)]


@pytest.mark.parametrize(
    ("plan", "time", "message"),
    [
        (PLAN, -1, "a time is a number from 0"),
        (PLAN, "5", "a time is a number from 0"),
        (PLAN, float("nan"), "a time is a number from 0"),
        (["0: (buy) [5]"], 3, r"\(buy\), cannot start at time 0: it needs \(at-shop\)"),
        (["0: (wakl) [5]"], 3, "Did you mean 'walk'"),
        (["(walk)"], 3, "it has no start time"),
    ],
)
def test_after_refuses_what_cannot_have_happened(plan, time, message):
    with pytest.raises(InputError, match=message):
        errand().after(plan, time)


def test_the_clock_does_not_go_back():
    with pytest.raises(InputError, match="cannot go back to 3"):
        errand().after(PLAN, 4).after(PLAN, 3)


def test_without_a_clock_the_time_counts_steps(pytestconfig):
    domain = loads_domain("""(define (domain d) (:predicates (a) (b))
        (:action one :effect (a)) (:action two :precondition (a) :effect (b)))""")
    task = domain.task(goals=["(b)"])
    later = task.after(["(one)", "(two)"], 1)
    assert (later.initial_state.facts, later.time) == ({"(a)"}, 0)
    with pytest.raises(InputError, match="needs"):
        task.after(["(two)"], 1)


def test_timed_literals_are_added_removed_and_shifted():
    task = battery()
    plan = ["0: (recharge) [20]", "20.002: (deliver) [60]"]
    assert task.validate(plan)
    assert not task.replace(timed=[*task.timed, (70, ("not", "(in-time)"))]).validate(plan)
    assert not task.replace(timed=[(time - 150, what) for time, what in task.timed]).validate(plan)
    late = ["200: (recharge) [20]", "220.002: (deliver) [60]"]
    assert not task.validate(late)
    assert task.replace(timed=[]).validate(late)


@pytest.mark.parametrize(
    "timed",
    [
        [(30, "(idle)"), (30, ("=", "(charge)", 100)), (99, ("not", "(in-time)"))],
        [[30, ["idle"]], [30, "(= (charge) 100)"], [99, "(not (in-time))"]],
    ],
)
def test_timed_literals_are_data_of_a_new_task(timed):
    task = loads_domain(BATTERY).task(
        facts=["(in-time)"], values={"(charge)": 20}, goals=["(delivered)"], timed=timed
    )
    assert task.timed == [(30, "(idle)"), (30, ("=", "(charge)", 100)), (99, ("not", "(in-time)"))]
    assert task.validate("30.01: (deliver) [60]")
    assert not task.validate("40: (deliver) [60]")
    assert loads(task.domain_text, task.problem_text).timed == task.timed


def test_running_steps_are_data_of_a_new_task():
    task = loads_domain(BATTERY).task(
        facts=["(in-time)"],
        values={"(charge)": 20},
        goals=["(delivered)"],
        time=100,
        running=[("(recharge)", 90, 130)],
    )
    assert task.running == [RunningStep("(recharge)", 90, 130)]
    assert task.replace(time=130).initial_state.values == {"(charge)": 30}
    assert task.validate("130.002: (deliver) [60]")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"add": ["(at 150 (not (in-time)))"]}, "a timed literal belongs in `timed`"),
        ({"timed": [(150, "(in-tme)")]}, "did you mean 'in-time'"),
        ({"timed": ["(in-time)"]}, "a timed literal is a pair"),
        ({"timed": [("soon", "(in-time)")]}, "a time is a number"),
        ({"timed": [(2, "(in-time)")]}, "lies in the past"),
        ({"timed": [(9, ("=", "(charge)", float("inf")))]}, "finite"),
        ({"running": [("(recharge)", 6, 9)]}, "it starts at 6, but the clock reads 5"),
        ({"running": [("(recharg)", 0, 9)]}, "did you mean 'recharge'"),
        ({"running": [("(recharge)", 0)]}, r"is \(step, start, end\)"),
        ({"ends": {"(recharge)": 4}}, "it ends at 4, but the clock reads 5"),
        ({"ends": {"(deliver)": 9}}, r"\(deliver\) is not running"),
        ({"ends": ["(recharge)"]}, "ends is a dictionary"),
        ({"failed": ["(recharg)"]}, r"did you mean \(recharge\)"),
        ({"time": 4}, "cannot go back"),
    ],
)
def test_mistakes_in_a_change_of_the_clock(change, message):
    with pytest.raises(InputError, match=message):
        battery().after(["0: (recharge) [20]"], 5).replace(**change)


@pytest.mark.parametrize(
    "step", ["(walk)", "Walk", ("walk",), "0: (walk) [10]", RunningStep("(walk)", 0, 10)]
)
def test_a_running_step_ends_late_or_fails(step):
    task = errand().after(PLAN, 4)
    late = task.replace(ends={step: 14}, time=13)
    assert (late.running, late.initial_state.facts) == ([("(walk)", 0, 14)], {"(shop-open)"})
    failed = task.replace(failed=[step], time=13)
    assert (failed.running, failed.initial_state.facts) == ([], {"(shop-open)"})


def test_a_plan_must_let_running_steps_go_on():
    task = errand().after(PLAN, 13).replace(ends={"(buy)": 25})
    verdict = task.validate([])
    assert (verdict.valid, verdict.cause, verdict.time) == (False, "running-step", 20)
    assert verdict.reason.startswith("The running step, (buy), cannot go on after time 20")


WASH = """(define (domain wash) (:predicates (dirty ?x) (clean ?x) (shut))
  (:action soil :parameters (?x) :effect (dirty ?x))
  (:durative-action wash :parameters () :duration (= ?duration 10) :condition (and)
    :effect (forall (?x)
      (when (and (at start (dirty ?x)) (over all (shut))) (at end (clean ?x))))))"""


def test_effects_that_the_start_has_decided_survive_every_change():
    task = loads_domain(WASH).task({"object": ["a", "b", "c"]}, ["(dirty b)", "(shut)"])
    task = task.after(["0: (wash) [10]", "1: (soil c)"], 2)
    for each in (
        task,
        pickle.loads(pickle.dumps(task)),
        task.replace(ends={"(wash)": 12}),
        task.replace(objects={"object": ["b", "c", "d"]}),
        task.replace(goals=["(clean b)"]).replace(state=task.initial_state),
    ):
        facts = each.replace(time=20).initial_state.facts
        assert {fact for fact in facts if "clean" in fact} == {"(clean b)"}


def test_an_object_of_a_running_step_cannot_go():
    task = forklifts(2, 1, 2)
    step = next(step for step in task.applicable_actions(task.initial_state) if "drive t0" in step)
    task = task.after([f"0: {step} [5]"], 1)
    with pytest.raises(InputError, match="say that this step has failed"):
        task.replace(objects={"truck": ["t1"]})
    assert task.replace(objects={"truck": ["t1"]}, failed=[step]).objects["truck"] == ["t1"]


def test_the_problem_text_has_the_clock():
    task = errand().after(PLAN, 12)
    copy = loads(task.domain_text, task.problem_text)
    assert (copy.time, copy.running, copy.timed) == (task.time, task.running, task.timed)
    assert copy.problem_text == task.problem_text


@pytest.mark.parametrize(
    "clock",
    [
        "",
        "-1",
        "30",
        "5 (running 0 (walk))",
        "5 (running 0 (wal) 9)",
        "5 (running 0 (walk) 2)",
        "5 (running 0 (walk) 9 (due (7)))",
        "5 (walks 5 (home))",
        "5 (adds 5 (hom))",
    ],
)
def test_a_faulty_clock_has_a_place(clock):
    problem = f"(define (problem p) (:init (at 20 (home))) (:clock {clock}) (:goal (bought)))"
    with pytest.raises(ParseError, match="<problem>:1:"):
        loads(ERRAND, problem)


def test_a_line_of_a_plan_starts_its_step():
    task = door()
    state = task.initial_state
    for line in DOOR_PLAN:
        assert not task.is_goal(state)
        state = task.apply(state, line)
    assert (state.time, [step.step for step in state.running]) == (24.02, ["(hold-door)", "(pass)"])
    assert task.is_goal(state)
    assert pickle.loads(pickle.dumps(state)) == state


def test_a_step_without_times_is_taken_whole_and_waits_for_its_window():
    task = errand()
    state = task.apply(task.initial_state, "(walk)")
    assert (state.time, state.facts) == (10, {"(at-shop)"})
    assert task.applicable_actions(state) == ["(buy)"]
    assert task.apply(state, "(buy)").time == 17


@pytest.mark.parametrize("closes", [1, 12])
@pytest.mark.parametrize("buy", ["10.002: (buy) [5]", "(buy)"])
def test_stepping_does_not_buy_from_a_shop_that_has_closed(closes, buy):
    task = errand(f"(shop-open) (at {closes} (not (shop-open)))")
    state = task.apply(task.initial_state, "0: (walk) [10]")
    assert task.applicable_actions(state) == []
    with pytest.raises(InputError, match=r"it needs \(shop-open\) over all"):
        task.apply(state, buy)


def test_a_state_brings_its_clock_to_a_related_task():
    domain = loads_domain(ERRAND)
    always = domain.task(facts=["(home)", "(shop-open)"], goals=["(bought)"])
    closing = always.replace(timed=[(12, ("not", "(shop-open)"))])
    state = always.apply(always.initial_state, "(walk)")
    moved = closing.replace(state=state)
    assert (moved.time, moved.timed) == (10, closing.timed)
    assert moved.initial_state.facts == {"(at-shop)", "(shop-open)"}
    assert closing.replace(time=15).replace(state=closing.initial_state).timed == closing.timed
    assert always.apply(closing.apply(closing.initial_state, "(walk)"), "(buy)").time > 15


@pytest.mark.seeded
@pytest.mark.parametrize(
    "task",
    [forklifts(2, 3, 3, due=400), kitchen(2, 4, 1), cellar(2), tankers(2, 4), crews(1, 3)],
    ids=["forklifts", "kitchen", "cellar", "tankers", "crews"],
)
def test_the_rest_of_a_plan_is_judged_as_the_whole_is(task):
    plan = Planner("none", "search", improve="off").solve(task).plan
    rng = random.Random(0)
    outcomes = set()
    for _ in range(60):
        time = rng.choice([start_of(rng.choice(plan)), rng.uniform(0, start_of(plan[-1]))])
        first = started(plan, time)
        rest = plan[len(first) :]
        if rest and rng.random() < 0.7:
            start, _, step = rest.pop(rng.randrange(len(rest))).partition(":")
            rest.append(f"{max(time, float(start) + rng.choice([-0.002, -3, 0.002, 4]))}:{step}")
        whole, later = task.validate(first + rest), task.after(first, time).validate(rest)
        assert later.valid == whole.valid
        assert not whole.valid or later.value == pytest.approx(whole.value)
        outcomes.add(whole.valid)
    assert outcomes == {True, False}
