"""A goal that cannot be reached in time, or only with an impossible duration, has a reason."""

import pytest
from timed_steps import action, timed_task, timed_texts

from sofai.pddl import loads
from sofai.pddl._check import check_texts
from sofai.planning import Planner

DONE = "(at end (done))"
WRAP = action("wrap", 10, "(at end (free))")
HAND_IN = action("hand-in", 10, DONE, "(and (at start (free)) (over all (open)))")

COURIER = """(define (domain courier)
  (:requirements :typing :durative-actions :timed-initial-literals) (:types robot place)
  (:predicates (at ?r - robot ?p - place) (road ?a ?b - place) (source ?p - place)
               (sink ?p - place) (released) (in-time) (aboard ?r - robot) (done))
  (:durative-action drive :parameters (?r - robot ?a ?b - place) :duration (= ?duration 30)
    :condition (and (at start (at ?r ?a)) (at start (road ?a ?b)))
    :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b))))
  (:durative-action load :parameters (?r - robot ?p - place) :duration (= ?duration 20)
    :condition (and (at start (released)) (at start (source ?p)) (over all (at ?r ?p)))
    :effect (at end (aboard ?r)))
  (:durative-action unload :parameters (?r - robot ?p - place) :duration (= ?duration 20)
    :condition (and (at start (aboard ?r)) (at start (sink ?p)) (over all (at ?r ?p))
                    (at end (in-time)))
    :effect (at end (done))))"""


def courier(due, more=""):
    """The order is released at 100, and takes 100 more."""
    problem = f"""(define (problem p) (:domain courier) (:objects r0 r1 - robot a b c - place)
      (:init (at r0 b) (at r1 c) (road a b) (road b a) (road b c) (road c b) (source a) (sink c)
             (at 100 (released)) (in-time) (at {due} (not (in-time))) {more})
      (:goal (done)))"""
    return COURIER, problem


def solve(task):
    return Planner(s1="none", s2="search", improve="off").solve(task, 20)


def reason_of(task):
    result = solve(task)
    assert result.status == "unsolvable"
    return result.reason.splitlines()


def findings(texts):
    return "\n".join(finding.message for finding in check_texts(texts[0], [texts[1]]))


def test_the_reason_has_the_earliest_time_and_the_deadline():
    assert reason_of(timed_task([WRAP, HAND_IN], "(open) (at 15 (not (open)))")) == [
        "The goal (done) cannot be reached in time.",
        "(wrap) cannot end before 10.",
        "(hand-in) cannot end before 20, but it needs (open), which holds only until 15.",
    ]


def test_the_trip_between_loading_and_unloading_counts():
    assert reason_of(loads(*courier(due=150))) == [
        "The goal (done) cannot be reached in time.",
        "(released) comes only at 100.",
        "(load r0 a) cannot end before 120.",
        "Getting from (at r0 a) to (at r0 c) takes at least 60.",
        "(unload r0 c) cannot end before 200, but it needs (in-time), which holds only until 150.",
    ]


def test_a_robot_that_is_in_two_places_needs_no_trip():
    assert solve(loads(*courier(due=150, more="(at r1 a)"))).status == "solved"


def test_a_deadline_that_can_just_be_met_is_met():
    assert solve(loads(*courier(due=200.01))).status == "solved"


def test_a_window_that_is_too_short_is_named():
    task = timed_task(
        [WRAP, HAND_IN], "(open) (at 15 (not (open))) (at 40 (open)) (at 45 (not (open)))"
    )
    assert "needs (open) for 10, which is longer than any window" in reason_of(task)[-1]


def test_a_deadline_that_a_tolerance_lets_a_plan_meet_is_not_called_impossible():
    go = action("go", 10, DONE, "(over all (open))")
    texts = timed_texts([go], "(open) (at 9.995 (not (open)))")
    assert loads(*texts).validate(["0: (go) [9.995]"], tolerance=0.01).valid
    assert solve(loads(*texts)).status == "failed"
    assert "in time" not in findings(texts)


def test_check_finds_an_impossible_deadline():
    assert "the goal (done) cannot be reached in time" in findings(courier(due=199))
    assert "in time" not in findings(courier(due=201))


@pytest.mark.parametrize(
    ("init", "ending"),
    [
        ("", "That duration reads (pace), which has no value."),
        ("(= (pace) -4)", "That duration would be -5: (pace) is always -4."),
        ("(= (pace) 0)", "That duration divides by 0: (pace) is always 0."),
    ],
)
def test_an_impossible_duration_is_spoken_of_as_it_is_written(init, ending):
    task = timed_task([action("roll", "(= ?duration (/ 20 (pace)))", DONE)], init)
    assert reason_of(task)[1:] == [
        "(done) would come from (roll), which needs the duration (/ 20 (pace)).",
        ending,
    ]


@pytest.mark.parametrize(
    ("constraint", "need", "ending"),
    [
        ("(<= ?duration -3)", "of at most -3", "would be at most -3."),
        ("(>= ?duration (pace))", "of at least (pace)", "reads (pace), which has no value."),
        (
            "(and (>= ?duration 10) (<= ?duration (+ (level) 5)))",
            "from 10 to (+ (level) 5)",
            "would be at most 5 and at least 10: (level) is always 0.",
        ),
    ],
)
def test_bounds_that_leave_no_duration_are_named(constraint, need, ending):
    assert reason_of(timed_task([action("roll", constraint, DONE)]))[1:] == [
        f"(done) would come from (roll), which needs a duration {need}.",
        f"That duration {ending}",
    ]


def test_a_goal_that_a_timed_literal_takes_away_for_good_is_named():
    task = timed_task([WRAP], "(open) (at 50 (not (open)))", "(and (free) (open))")
    assert reason_of(task)[1] == (
        "A goal must hold after all timed literals, and this one holds only until 50."
    )
