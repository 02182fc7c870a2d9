"""The heuristics' values on tasks where they can be worked out by hand."""

import math

import pytest
from small_tasks import roads_task

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled


def estimates(task):
    return _native.estimates(compiled(task), 64 << 20)


def task_with(actions, goal, init="", functions="", metric=""):
    """A task over the facts a to e. Each action is its precondition and its effect."""
    schemas = " ".join(
        f"(:action act{number} :precondition (and {precondition}) :effect (and {effect}))"
        for number, (precondition, effect) in enumerate(actions)
    )
    return loads(
        f"(define (domain d) (:predicates (a) (b) (c) (d) (e)) (:functions {functions}) {schemas})",
        f"(define (problem p) (:domain d) (:init {init}) (:goal (and {goal})) {metric})",
    )


def test_on_a_single_road_every_heuristic_is_exact():
    found = estimates(roads_task("ab bc cd de", "a", "e"))
    assert (found["ff"], found["landmarks"], found["lm_cut"]) == (4, 4, 4)


def test_a_fork_leaves_only_the_places_on_both_ways_as_landmarks():
    found = estimates(roads_task("ab ac bd cd de", "a", "e"))
    assert (found["ff"], found["landmarks"], found["lm_cut"]) == (3, 2, 3)


def test_a_step_that_serves_two_goals_counts_once():
    found = estimates(task_with([("", "(a)"), ("(a)", "(b)"), ("(a)", "(c)")], "(b) (c)"))
    assert (found["ff"], found["lm_cut"]) == (3, 3)


def test_lm_cut_adds_up_cuts_where_h_max_takes_the_dearest_goal():
    # Each action adds two of the three goals. h^max is 4, and a cheapest plan costs 7.
    actions = [
        ("", f"{facts} (increase (total-cost) {cost})")
        for facts, cost in [("(a) (b)", 3), ("(a) (c)", 4), ("(b) (c)", 5)]
    ]
    task = task_with(
        actions,
        "(a) (b) (c)",
        "(= (total-cost) 0)",
        "(total-cost)",
        "(:metric minimize (total-cost))",
    )
    assert estimates(task)["lm_cut"] == 5


def test_lm_cut_loses_nothing_of_decimal_costs():
    actions = [
        ("", "(a) (increase (total-cost) 0.7)"),
        ("(a)", "(b) (increase (total-cost) 473.2)"),
    ]
    metric = "(:metric minimize (total-cost))"
    task = task_with(actions, "(b)", "(= (total-cost) 0)", "(total-cost)", metric)
    assert estimates(task)["lm_cut"] == pytest.approx(473.9, abs=1e-10)


def test_conditional_effects_of_one_action_are_paid_for_once():
    both = ("", "(when (a) (b)) (when (a) (c))")
    assert estimates(task_with([("", "(a)"), both], "(b) (c)"))["lm_cut"] == 2


@pytest.mark.parametrize(
    ("goal", "repetitions"),
    [("(>= (x) 9)", 3), ("(> (x) 9)", 4), ("(>= (x) 10)", 4), ("(>= (* 2 (x)) 12)", 2)],
)
def test_ff_counts_how_often_a_numeric_effect_must_repeat(goal, repetitions):
    task = task_with([("", "(increase (x) 3)")], goal, "(= (x) 0)", "(x)")
    assert estimates(task)["ff"] == repetitions


@pytest.mark.parametrize(
    ("goal", "bound"), [("(>= (x) 9)", 3), ("(>= (x) 10)", 4), ("(> (x) 0)", 1)]
)
def test_lm_cut_counts_how_often_a_numeric_effect_must_repeat(goal, bound):
    actions = [("", "(increase (x) 3)"), ("", "(increase (x) 1)")]
    assert estimates(task_with(actions, goal, "(= (x) 0)", "(x)"))["lm_cut"] == bound


def test_lm_cut_sees_that_a_slow_effect_can_open_the_way_to_a_quick_one():
    actions = [("", "(increase (x) 1) (a)"), ("(a)", "(increase (x) 100)")]
    assert 1 <= estimates(task_with(actions, "(>= (x) 50)", "(= (x) 0)", "(x)"))["lm_cut"] <= 2


def test_lm_cut_sees_that_an_assignment_can_go_most_of_the_way():
    actions = [("", "(increase (x) 1)"), ("", "(assign (x) 9)")]
    assert estimates(task_with(actions, "(>= (x) 10)", "(= (x) 0)", "(x)"))["lm_cut"] <= 2


def test_ff_takes_a_non_linear_condition_by_its_present_gain():
    task = task_with([("", "(increase (x) 1)")], "(>= (* (x) (x)) 10)", "(= (x) 1)", "(x)")
    assert estimates(task)["ff"] == 3  # the square must rise by 9, and the next step adds 3


def test_ff_first_raises_a_rate_that_is_zero():
    actions = [("", "(increase (x) (rate))"), ("", "(increase (rate) 1)")]
    task = task_with(actions, "(>= (x) 4)", "(= (x) 0) (= (rate) 0)", "(x) (rate)")
    assert estimates(task)["ff"] == 1 + 4


def test_an_effect_in_the_wrong_direction_is_no_achiever():
    task = task_with([("", "(decrease (x) 1)")], "(>= (x) 1)", "(= (x) 0)", "(x)")
    assert math.isinf(estimates(task)["ff"])


@pytest.mark.parametrize(("charge", "steps"), [(10, 2), (6, 4)])
def test_ff_plans_to_recharge_only_if_the_battery_would_run_down(charge, steps):
    actions = [
        ("(>= (charge) 5)", "(a) (decrease (charge) 5)"),
        ("(>= (charge) 5)", "(b) (decrease (charge) 5)"),
        ("", "(c)"),
        ("(c)", "(assign (charge) 10)"),
    ]
    task = task_with(actions, "(a) (b)", f"(= (charge) {charge})", "(charge)")
    assert estimates(task)["ff"] == steps


def test_mutexes_see_goals_that_cannot_hold_together_where_ff_does_not():
    actions = [("(a)", "(b) (not (a))"), ("(a)", "(c) (not (a))")]
    found = estimates(task_with(actions, "(b) (c)", "(a)"))
    assert found["ff"] == 2
    assert found["mutex_dead_end"]


def test_actions_with_no_bearing_on_the_goal_are_left_out():
    assert estimates(task_with([("", "(a)"), ("", "(b)"), ("(b)", "(c)")], "(a)"))["operators"] == 1
