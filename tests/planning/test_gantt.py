"""The Gantt chart of a timed plan: its lanes, its windows and its critical path."""

import pytest
from timed_samples import BEST_PLAN, GATE, bakery

from sofai.pddl import loads
from sofai.planning._gantt.chart import GanttChart

# It has no types, and the machine is not the first parameter.
SHOP = """(define (domain shop)
  (:requirements :adl :durative-actions :fluents :timed-initial-literals)
  (:predicates (stage ?j ?s) (free ?m) (overdue ?j) (shipped ?j) (crane))
  (:functions (fines))
  (:durative-action run :parameters (?j ?s ?t ?m) :duration (= ?duration 10)
    :condition (and (at start (stage ?j ?s)) (at start (free ?m)))
    :effect (and (at start (not (stage ?j ?s))) (at start (not (free ?m)))
                 (at end (stage ?j ?t)) (at end (free ?m))))
  (:durative-action lift :parameters (?j) :duration (= ?duration 2)
    :condition (at start (crane))
    :effect (and (at start (not (crane))) (at end (crane))))
  (:durative-action cool :parameters (?j) :duration (= ?duration 10) :condition () :effect ())
  (:action ship :parameters (?j) :precondition (and)
    :effect (and (shipped ?j) (when (overdue ?j) (increase (fines) 1)))))"""
ORDERS = """(define (problem p) (:domain shop) (:objects a b c s0 s1 s2 m2 m10)
  (:init (stage a s0) (stage b s0) (free m2) (free m10) (crane) (= (fines) 0) (at 15 (overdue a)))
  (:goal (and)))"""
RUNS = [
    "0: (run a s0 s1 m10) [10]",
    "1: (run b s0 s1 m2) [10]",
    "11.002: (run a s1 s2 m2) [10]",
    "11.002: (run b s1 s2 m10) [10]",
]

VANS = (
    """(define (domain vans) (:requirements :durative-actions)
      (:predicates (at ?v ?p) (served ?p))
      (:durative-action drive :parameters (?from ?to ?v) :duration (= ?duration 3)
        :condition (at start (at ?v ?from))
        :effect (and (at start (not (at ?v ?from))) (at end (at ?v ?to))))
      (:durative-action serve :parameters (?p ?v) :duration (= ?duration 1)
        :condition (over all (at ?v ?p)) :effect (at end (served ?p))))""",
    """(define (problem p) (:domain vans) (:objects v w home x y)
      (:init (at v home) (at w home)) (:goal (and (served x) (served y))))""",
)


def lanes(task, plan):
    return [(lane.name, [len(row) for row in lane.rows]) for lane in GanttChart(task, plan).lanes]


def critical_path(task, plan):
    return [(step.action, *step.arguments) for step in GanttChart(task, plan).critical_path]


def test_bakers_and_ovens_get_lanes_and_loaves_do_not():
    assert dict(lanes(bakery(), BEST_PLAN)) == {"ada": [3], "left": [1], "right": [2]}


def test_machines_get_the_lanes_though_jobs_never_overlap_either():
    assert lanes(loads(SHOP, ORDERS), RUNS) == [("m2", [2]), ("m10", [2])]


def test_vehicles_without_a_lock_get_the_lanes_and_places_do_not():
    plan = ["0: (drive home x v) [3]", "3: (serve x v) [1]"]
    plan += ["4: (drive home y w) [3]", "7: (serve y w) [1]", "8: (drive y home w) [3]"]
    assert lanes(loads(*VANS), plan) == [("v", [2]), ("w", [3])]


def test_a_machine_that_is_only_a_lock_gets_a_lane():
    plan = ["0: (lift a) [2]", "3: (lift b) [2]", "6: (lift a) [2]"]
    assert lanes(loads(SHOP, ORDERS), plan) == [("lift", [3])]


def test_steps_without_a_machine_share_as_few_rows_as_they_can():
    plan = ["0: (cool a) [10]", "5: (cool b) [10]", "10: (cool c) [10]"]
    assert lanes(loads(SHOP, ORDERS), plan) == [("cool", [2, 1])]


def test_a_step_has_the_window_in_which_it_runs():
    task = bakery(("(at 8 (power))", "(at 1 (power)) (at 2 (not (power))) (at 8 (power))"))
    windows = GanttChart(task, BEST_PLAN).windows
    assert [window.step.action for window in windows] == ["bake"] * 3
    assert {(w.name, w.opens, w.closes, w.is_needed) for w in windows} == {("(power)", 8, 70, True)}


def test_a_due_date_that_has_passed_is_no_window_that_has_opened():
    (window,) = GanttChart(loads(SHOP, ORDERS), ["20: (ship a)"]).windows
    assert window[1:] == ("(overdue a)", 20, 15, None, False)


def test_the_critical_path_begins_where_a_step_waits_for_a_window():
    assert critical_path(bakery(), BEST_PLAN) == [("bake", "left", "rye")]


def test_the_critical_path_follows_what_steps_wait_for_and_not_what_ends_just_before():
    plan = [*RUNS[:3], "1.001: (cool c) [10]"]
    assert critical_path(loads(SHOP, ORDERS), plan) == [
        ("run", "b", "s0", "s1", "m2"),
        ("run", "a", "s1", "s2", "m2"),
    ]


def test_an_envelope_and_the_step_inside_it_do_not_make_an_endless_path():
    plan = ["1: (hold) [5]", "4: (enter) [2]"]
    assert sorted(critical_path(loads(*GATE), plan)) == [("enter",), ("hold",)]


def test_each_bar_lies_in_its_lane_at_its_time():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    axes = figure.subplots()
    GanttChart(bakery(), BEST_PLAN).draw(axes)
    names = [label.get_text() for label in axes.get_yticklabels()]
    bars = {
        (names[round(bar.get_center()[1])], bar.get_x(), round(bar.get_width(), 3), bar.get_fill())
        for group in axes.containers
        for bar in group
    }
    assert {bar[:3] for bar in bars if not bar[3]} == {("left", 8, 40)}
    assert {bar[:3] for bar in bars} == {
        *(("ada", start, 5) for start in (0, 5.002, 10.004)),
        ("left", 8, 40),
        ("right", 10.004, 25),
        ("right", 35.006, 12),
    }
