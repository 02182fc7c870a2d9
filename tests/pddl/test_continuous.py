"""What continuous effects, processes and events mean, and how their faults are explained."""

import json
import math
import random

import pytest
from hybrid_samples import BATTERIES, LANDER, SOLAR, THERMOSTAT, event, process, robots, sample

from sofai.errors import ParseError
from sofai.pddl import load, loads
from sofai.pddl._internal import check_plan
from sofai.pddl._val import main

IDLE = "(:action idle :parameters () :precondition (and) :effect (and))"
SYMBOLS = "(:predicates (p) (q) (r)) (:functions (x) (y) (z))"


def task_of(schemas, init="(= (x) 0)", goal="(and)", metric="(x)", rest=""):
    problem = f"(:init {init}) (:goal {goal}) {rest} (:metric minimize {metric})"
    return loads(*sample(f"{SYMBOLS} {IDLE} {schemas}", problem))


def step(condition="", effect=""):
    return f"""(:durative-action work :parameters () :duration (>= ?duration 0)
        :condition (and {condition}) :effect (and {effect}))"""


def value_at(task, time):
    verdict = task.validate(f"{time}: (idle)")
    assert verdict.valid, verdict.reason
    return verdict.value


CLOCK = process("tick", "(and)", x=1)
# (x) is t * (4 - t), which is highest at time 2.
THROW = process("fly", "(and)", x="(y)", y=-2), "(= (x) 0) (= (y) 4) (= (z) 0)"
DRAIN = "(decrease (x) (* #t 1))"


@pytest.mark.parametrize(
    ("rates", "solution"),
    [
        ({"x": 3}, lambda t: 1 + 3 * t),
        ({"x": "(* (y) (y))", "y": 1}, lambda t: 1 + t**3 / 3),
        ({"x": "(* -0.5 (x))"}, lambda t: math.exp(-t / 2)),
        ({"x": "(y)", "y": "(- 0 (x))"}, math.cos),
        ({"x": "(/ 1 (x))"}, lambda t: math.sqrt(1 + 2 * t)),
        ({"x": "(- 0 (* (x) (x)))"}, lambda t: 1 / (1 + t)),
        ({"x": "(* -200 (- (x) 3))"}, lambda t: 3 - 2 * math.exp(-200 * t)),
        ({"x": "(* -3 (y) (y) (x))", "y": 0.1}, lambda t: math.exp(-0.01 * t**3)),
    ],
)
@pytest.mark.parametrize("time", [0.01, 3, 40])
def test_values_follow_their_differential_equations(rates, solution, time):
    task = task_of(process("flow", "(and)", **rates), "(= (x) 1) (= (y) 0)")
    assert value_at(task, time) == pytest.approx(solution(time), rel=1e-10, abs=1e-10)


def test_the_rates_of_steps_and_processes_add_up():
    task = task_of(CLOCK + step(effect="(increase (x) (* #t ?duration))"))
    assert task.validate("1: (work) [3]\n2: (work) [4]").value == 6 + 9 + 16


@pytest.mark.parametrize(
    ("condition", "duration", "failure"),
    [
        ("(>= (x) 0)", 10, None),
        ("(> (x) 0)", 10, None),
        ("(>= (x) 0)", 10.00005, None),
        ("(>= (x) 0)", 10.001, 10),
        ("(> (x) 0)", 11, 10),
        ("(< (x) 10)", 5, None),
        ("(> (x) 10)", 5, 0),
        ("(or (> (x) 6) (< (x) 7))", 9, None),
        ("(or (> (x) 6) (< (x) 5.9999))", 9, 4),
        ("(not (= (x) 3))", 9, 7),
        ("(> (/ 1 (- (x) 5)) 0)", 9, 5),
    ],
)
def test_a_condition_over_all_holds_on_the_open_interval(condition, duration, failure):
    task = task_of(step(f"(over all {condition})", DRAIN), "(= (x) 10)")
    verdict = task.validate(f"0: (work) [{duration}]")
    assert (verdict.valid, verdict.time) == (failure is None, failure)


def test_a_strict_condition_over_all_cannot_stay_on_its_boundary():
    task = task_of(step("(over all (> (x) 0))") + process("wait", "(p)", x=1))
    assert task.validate("0: (work) [5]").time == 0


@pytest.mark.parametrize(
    ("condition", "time"),
    [("(>= (x) 4)", 2), ("(> (x) 4)", 0), ("(> (x) 3.999999)", 1.999), ("(= (x) 3)", 1)],
)
def test_an_event_is_set_off_by_a_touch_or_a_brief_crossing(condition, time):
    note = event("note", f"(and (not (p)) {condition})", "(and (p) (assign (z) (/ (- 4 (y)) 2)))")
    task = task_of(THROW[0] + note, THROW[1], metric="(z)")
    assert value_at(task, 10) == pytest.approx(time, abs=1e-5)


def test_an_event_may_read_a_derived_predicate():
    rule = "(:derived (r) (> (x) 5))"
    stop = event("stop", "(and (r) (not (p)))", "(p)")
    task = task_of(rule + process("tick", "(not (p))", x=1) + stop)
    assert value_at(task, 9) == pytest.approx(5)


def test_opposite_events_on_one_boundary_take_turns():
    up = event("up", "(and (not (p)) (> (x) 3))", "(and (p) (increase (z) 1))")
    down = event("down", "(and (p) (<= (x) 3))", "(and (not (p)) (increase (z) 10))")
    assert value_at(task_of(THROW[0] + up + down, THROW[1], metric="(z)"), 5) == 11


@pytest.mark.parametrize("condition", ["(< (x) 5)", "(<= (x) 5)"])
def test_a_process_that_switches_itself_off_does_not_overshoot(condition):
    spill = event("spill", "(and (not (p)) (> (x) 5))", "(p)")
    assert value_at(task_of(process("fill", condition, x=2) + spill, goal="(not (p))"), 9) == 5


def test_a_process_starts_where_a_strict_condition_is_about_to_hold():
    task = task_of(CLOCK + process("late", "(> (x) 2)", y=1), "(= (x) 0) (= (y) 0)", metric="(y)")
    assert value_at(task, 5) == 3


def test_events_come_before_a_step_of_the_same_time_and_after_the_last_step():
    ring = event("ring", "(and (not (p)) (>= (x) 5))", "(p)")
    answer = "(:action answer :parameters () :precondition (p) :effect (q))"
    task = task_of(CLOCK + ring + answer + event("end", "(and (q) (not (r)))", "(r)"), goal="(r)")
    assert task.validate("5: (answer)").valid
    assert task.validate("4.999: (answer)").failed_step == 1


def test_time_passes_until_the_last_step_or_timed_literal():
    assert task_of(CLOCK).validate("").value == 0
    assert value_at(task_of(CLOCK, "(= (x) 0) (at 9 (p))"), 2) == 9


@pytest.mark.parametrize(
    ("condition", "time", "is_valid"),
    [("=", 3.00005, True), ("=", 3.0005, False), (">=", 2.99995, True), (">", 3, False)],
)
def test_a_step_or_a_goal_may_just_miss_a_moving_value(condition, time, is_valid):
    test = f"(:action test :parameters () :precondition ({condition} (x) 3) :effect (p))"
    assert task_of(CLOCK + test).validate(f"{time}: (test)").valid == is_valid
    assert task_of(CLOCK, goal=f"({condition} (x) 3)").validate(f"{time}: (idle)").valid == is_valid


def test_a_fluent_without_a_value_starts_from_0_once_it_has_a_rate():
    assert value_at(task_of(process("run", "(and)", x="(y)", y=1), ""), 4) == 8


@pytest.mark.parametrize(
    ("condition", "value"), [("(at start (p))", 10), ("(over all (p))", 8), ("(at start (q))", 0)]
)
def test_a_continuous_effect_may_have_conditions(condition, value):
    effect = f"(when {condition} (increase (x) (* #t 1)))"
    task = task_of(step(effect=effect), "(= (x) 0) (p) (at 3 (not (p))) (at 5 (p)) (at 6 (q))")
    assert task.validate("0: (work) [10]").value == value


@pytest.mark.parametrize(("limit", "value"), [(4.1, 1), (3.9, 0)])
def test_an_effect_at_the_end_sees_its_condition_fail_between_happenings(limit, value):
    effect = f"(when (over all (< (x) {limit})) (at end (increase (z) 1)))"
    task = task_of(THROW[0] + step(effect=effect), THROW[1], metric="(z)")
    assert task.validate("0: (work) [4]").value == value


@pytest.mark.parametrize(
    ("constraint", "is_valid"),
    [
        ("(always (<= (x) 4))", True),
        ("(always (< (x) 3.99))", False),
        ("(sometime (>= (x) 4))", True),
        ("(within 1 (>= (x) 3))", True),
        ("(within 0.9 (>= (x) 3))", False),
        ("(hold-during 1.5 2.5 (> (x) 3))", True),
        ("(hold-during 1.5 3.5 (> (x) 3))", False),
    ],
)
def test_constraints_see_what_happens_between_happenings(constraint, is_valid):
    task = task_of(*THROW, rest=f"(:constraints {constraint})")
    assert task.validate("4: (idle)").valid == is_valid


def test_a_failing_invariant_is_explained_with_its_time_and_values():
    task = task_of(step("(over all (>= (x) 2))", DRAIN), "(= (x) 10)")
    assert task.validate("1: (work) [20]").reason == (
        "Step 1, (work), cannot go on after time 9: it needs (>= (x) 2) where (x) = 2 over all, "
        "and (x) is falling by 1 per time unit."
    )


def test_the_event_that_undid_something_is_named():
    trip = event("trip", "(and (p) (>= (x) 2.5))", "(not (p))")
    task = task_of(CLOCK + trip + step("(over all (p))"), "(= (x) 0) (p)", "(p)")
    remark = ", and the event (trip) deleted (p) at time 2.5."
    assert task.validate("0: (work) [4]").reason.endswith(f"it needs (p) over all{remark}")
    assert task.validate("4: (idle)").reason.endswith(f"does not reach (p){remark}")


BOUNCE = event("bounce", "(and (<= (x) 0) (< (y) 0))", "(assign (y) (* -0.5 (y)))")


@pytest.mark.parametrize(
    ("schemas", "time", "words"),
    [
        (CLOCK + event("ring", "(>= (x) 3)", "(p)"), 2, "(ring) still fires after 1000 rounds"),
        (
            process("move", "(and)", x="(y)")
            + process("push", "(<= (x) 1)", y=1)
            + process("pull", "(> (x) 1)", y=-1),
            0,
            "the rate of (x) switches back and forth",
        ),
        (process("fall", "(and)", x="(y)", y=-2) + BOUNCE, 3, "more than 10000 times"),
        (process("boom", "(and)", x="(* (x) (x))"), 1, "the rate of (x) reads"),
        (process("lost", "(and)", x="(z)"), 0, "the rate of (x) reads"),
        (CLOCK + event("bad", "(>= (x) 2)", "(assign (x) (z))"), 1, "(bad) changes (x)"),
    ],
)
def test_change_without_a_meaning_is_a_fault(schemas, time, words):
    verdict = task_of(schemas, "(= (x) 1) (= (y) 0)").validate("9: (idle)")
    assert (verdict.valid, verdict.cause, verdict.failed_step) == (False, "faulty-dynamics", None)
    assert verdict.time == pytest.approx(time, abs=1e-3)
    assert words in verdict.reason


PLANS = [
    (LANDER, "27.451: (ignite)\n44.034: (land)"),
    (THERMOSTAT, "2: (on)\n6: (off)\n9.5: (on)\n13: (off)\n30: (leave)"),
    (BATTERIES, "0: (connect b1)\n8: (switch b1 b2)\n14.7: (switch b2 b1)\n21: (finish)"),
    (SOLAR, "0: (unfold)\n90: (fold)\n90.5: (sample) [10]\n101: (unfold)\n140: (send)"),
    (robots(1, 2), "0: (recharge r0 p0) [7]\n8: (drive r0 p0 p1) [6]\n15: (look r0 p1) [3]"),
]


@pytest.mark.parametrize(("texts", "plan"), PLANS)
def test_a_later_task_judges_the_rest_as_the_first_judges_the_whole(texts, plan):
    task = loads(*texts)
    whole = task.validate(plan)
    starts = [float(line.split(":")[0]) for line in plan.splitlines()]
    chance = random.Random(1)
    for time in [*starts[:-1], *(round(chance.uniform(0, starts[-1]), 3) for _ in range(20))]:
        lines = zip(plan.splitlines(), starts, strict=True)
        rest = task.after(plan, time).validate([line for line, start in lines if start > time])
        assert (rest.valid, rest.unmet_goals) == (whole.valid, whole.unmet_goals)
        assert rest.value == pytest.approx(whole.value)


def test_a_valid_plan_keeps_its_times_when_it_is_checked_for_the_planner():
    texts, plan = PLANS[0]
    checked = check_plan(loads(*texts), plan)
    assert checked.valid
    assert checked.plan.steps() == ["27.451: (ignite) [0.000]", "44.034: (land) [0.000]"]


def test_sofai_val_shows_events_and_moving_values(tmp_path, capsys):
    ring = event("ring", "(and (not (p)) (>= (x) 5))", "(p)")
    texts = (*sample(SYMBOLS + IDLE + CLOCK + ring, "(:init (= (x) 0)) (:goal (p))"), "6: (idle)")
    paths = [tmp_path / name for name in ("domain", "problem", "plan")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    with pytest.raises(SystemExit, match="0"):
        main(["-v", *map(str, paths)])
    assert (
        "Checking next happening (time 5)\nUpdating (x) (0) by 5 assignment\n\n"
        "EVENT triggered at (time 5)\nTriggered event (ring)\nAdding (p)\n"
    ) in capsys.readouterr().out


def test_the_public_cases_get_vals_verdicts(data):
    folder = data / "hybrid"
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        task = load(folder / case["domain"], folder / case["problem"])
        verdict = task.validate(case["plan"])
        assert verdict.valid == case["valid"], case
        if verdict.valid and ":metric" in task.problem_text:
            assert verdict.value == pytest.approx(case["value"]), case


def test_time_passing_is_refused_in_an_instant_effect():
    with pytest.raises(ParseError, match="#t belongs in a process"):
        task_of("(:action jump :parameters () :effect (increase (x) (* #t 2)))")


@pytest.mark.parametrize(("end", "is_valid"), [("3.000", True), ("4.000", False)])
def test_the_end_mark_of_other_planners_is_taken_unless_it_waits(end, is_valid):
    domain = """(define (domain d) (:predicates (done))
      (:durative-action work :duration (= ?duration 2) :effect (at end (done))))"""
    task = loads(domain, "(define (problem p) (:init) (:goal (done)))")
    verdict = task.validate(f"1.000: (work) [2.000]\n{end}: @PlanEND\n")
    assert verdict.valid == is_valid
    assert is_valid or "cannot wait for a later time" in verdict.reason
