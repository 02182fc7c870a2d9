"""A timed plan that still holds is never returned dearer."""

import pytest
from timed_samples import BEST_PLAN, GATE, bakery

from sofai.pddl import load, loads
from sofai.planning import Planner

# Charging for 20 is enough, and the domain allows 320.
BATTERY = loads(
    """(define (domain battery) (:predicates (idle) (loaded) (delivered)) (:functions (charge))
      (:durative-action load :parameters () :duration (= ?duration 5)
        :condition (at start (not (loaded))) :effect (at end (loaded)))
      (:durative-action recharge :parameters ()
        :duration (and (>= ?duration 10) (<= ?duration (* 4 (- 100 (charge)))))
        :condition (and (at start (idle)) (at start (loaded)))
        :effect (and (at start (not (idle))) (at end (idle))
                     (at end (increase (charge) (* 0.25 ?duration)))))
      (:durative-action deliver :parameters () :duration (= ?duration 60)
        :condition (and (at start (idle)) (at start (>= (charge) 25)))
        :effect (and (at start (not (idle))) (at end (idle))
                     (at start (decrease (charge) 15)) (at end (delivered)))))""",
    """(define (problem p) (:domain battery) (:init (idle) (= (charge) 20))
      (:goal (delivered)) (:metric minimize (total-time)))""",
)
PLAN = ["0: (load) [5]", "5.01: (recharge) [20]", "25.02: (deliver) [60]"]
MODES = ["off", "auto", "full"]


def replan(task, previous, improve="off", seconds=0.3):
    result = Planner(s2="search", improve=improve).solve(task, seconds, previous)
    assert task.validate(result.plan).value == pytest.approx(result.cost)
    return result


@pytest.mark.parametrize("improve", MODES)
def test_a_plan_keeps_its_own_durations(improve):
    assert replan(BATTERY, PLAN, improve).cost <= BATTERY.validate(PLAN).value


@pytest.mark.parametrize("previous", [PLAN, PLAN[1:], PLAN[::-1]], ids=["whole", "rest", "mixed"])
def test_so_does_what_is_left_of_it_after_a_step(previous):
    result = replan(BATTERY.replace(add=["(loaded)"]), previous)
    assert (result.solver, len(result.plan)) == ("previous", 2)
    assert result.cost == pytest.approx(80, abs=0.011)


def test_a_plan_with_needless_waits_is_scheduled_anew():
    task = bakery(("(at 70 ", "(at 200 "))
    late = [f"{float(start) + 50}:{rest}" for start, rest in (s.split(":") for s in BEST_PLAN)]
    assert task.validate(late).value == 98
    assert replan(task, late).cost == pytest.approx(48, abs=0.05)


def test_a_plan_whose_steps_must_overlap_is_kept():
    task = loads(*GATE)
    plan = ["0: (hold) [5]", "1: (enter) [2]"]
    result = replan(task, plan)
    assert (result.solver, result.cost) == ("previous", task.validate(plan).value)


@pytest.mark.parametrize("improve", MODES)
def test_a_dispatcher_s_plan_for_a_hospital(data, improve):
    folder = data / "operations/hospital-plain"
    task, plan = load(folder / "domain.pddl", folder / "large.pddl"), (folder / "large.plan")
    cost = task.validate(plan.read_text()).value
    assert replan(task, plan.read_text(), improve, seconds=1).cost <= cost
