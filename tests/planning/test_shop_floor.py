"""Replanning where a window is open, a step takes no time, or a truck carries several orders."""

import pickle

import pytest

from sofai import InputError
from sofai.pddl import loads, loads_domain
from sofai.planning import Dispatcher, Planner

OVEN = loads_domain("""(define (domain oven) (:types part)
  (:predicates (raw ?p - part) (baked ?p - part) (hot) (idle) (power)) (:functions (stock))
  (:durative-action fire :parameters () :duration (= ?duration 15) :condition (at start (idle))
    :effect (and (at start (not (idle))) (at start (hot)) (at end (not (hot))) (at end (idle))))
  (:durative-action bake :parameters (?p - part) :duration (= ?duration 6)
    :condition (and (at start (raw ?p)) (over all (hot)) (over all (power)))
    :effect (and (at start (not (raw ?p))) (at end (baked ?p))))
  (:action take :parameters (?p - part) :effect (decrease (stock) 1)))""")
OVEN_PLAN = ["0: (fire) [15]", "3: (bake a) [6]"]

TRUCKS = loads_domain("""(define (domain trucks) (:types truck place parcel)
  (:predicates (at ?t - truck ?p - place) (waits ?k - parcel ?p - place) (in ?k - parcel ?t - truck)
               (for ?k - parcel ?p - place) (done ?k - parcel))
  (:functions (total-cost))
  (:durative-action drive :parameters (?t - truck ?a ?b - place) :duration (= ?duration 10)
    :condition (at start (at ?t ?a))
    :effect (and (at start (not (at ?t ?a))) (at end (at ?t ?b))
                 (at end (increase (total-cost) 1))))
  (:durative-action load :parameters (?t - truck ?k - parcel ?p - place) :duration (= ?duration 2)
    :condition (and (over all (at ?t ?p)) (at start (waits ?k ?p)))
    :effect (and (at start (not (waits ?k ?p))) (at end (in ?k ?t))))
  (:durative-action unload :parameters (?t - truck ?k - parcel ?p - place) :duration (= ?duration 2)
    :condition (and (over all (at ?t ?p)) (at start (in ?k ?t)) (at start (for ?k ?p)))
    :effect (and (at start (not (in ?k ?t))) (at end (done ?k))))
  (:durative-action wash :parameters (?t - truck ?p - place) :duration (= ?duration 1)
    :condition (over all (at ?t ?p)) :effect (at end (increase (total-cost) 5))))""")

LAMPS = loads_domain("""(define (domain lamps) (:predicates (lit ?l))
  (:action light :parameters (?l) :effect (lit ?l)))""")


def planner(improve="auto"):
    return Planner("none", "search", improve=improve, threads=1)


def oven():
    facts = ["(raw a)", "(idle)", "(power)"]
    return OVEN.task({"part": ["a", "b"]}, facts, values={"(stock)": 10}, goals=["(baked a)"])


def trucks():
    facts = ["(at t a)", "(waits j a)", "(for j c)", "(waits k c)", "(for k d)"]
    return TRUCKS.task(
        {"truck": ["t"], "place": list("abcd"), "parcel": ["j", "k", "new"]},
        facts,
        values={"(total-cost)": 0},
        goals=["(done j)", "(done k)"],
        metric="minimize (total-cost)",
    )


TOUR = [
    "0: (load t j a) [2]",
    "3: (drive t a c) [10]",
    "14: (unload t j c) [2]",
    "14: (load t k c) [2]",
    "17: (drive t c d) [10]",
    "28: (unload t k d) [2]",
]


@pytest.mark.parametrize("stop", [0, 1, 2, 3])
def test_a_step_that_takes_no_time_is_taken_once_wherever_the_clock_stops(stop):
    plan = ["0: (take a)", "2: (take a)", "2: (take a)", *OVEN_PLAN]
    now = oven().after(plan, stop)
    for same in (now, now.after(plan, stop), loads(now.domain_text, now.problem_text)):
        later = same.after(plan, 4)
        assert "(= (stock) 7)" in later.problem_text


def test_a_task_is_stored_after_the_object_of_such_a_step_has_gone():
    now = oven().after(["2: (take b)"], 2).replace(objects={"part": ["a"]})
    assert pickle.loads(pickle.dumps(now)).time == 2


def test_a_search_uses_the_window_that_a_running_step_holds_open():
    result = planner("full").solve(oven().after(OVEN_PLAN, 1), 2)
    assert [step.text for step in result.schedule] == ["(bake a)"]


def test_so_does_a_new_order():
    now = oven().after(OVEN_PLAN, 1).replace(add=["(raw b)"], goals=["(baked a)", "(baked b)"])
    result = planner("full").solve(now, 2, OVEN_PLAN)
    assert sorted(step.text for step in result.schedule) == ["(bake a)", "(bake b)"]


def test_a_loop_that_plans_afresh_after_each_start_reaches_the_goal():
    task, one, taken = oven(), planner("off"), []
    while (plan := one.solve(task, 20).plan) and len(taken) < 5:
        taken.append(plan[0])
        task = task.replace(state=task.apply(task.initial_state, plan[0]))
    assert len(taken) == 2


def test_a_running_step_that_has_lost_what_it_needs_is_named():
    now = oven().after(OVEN_PLAN, 4).replace(remove=["(power)"])
    result = planner().solve(now, 20, OVEN_PLAN)
    assert result.status == "unsolvable"
    assert "(bake a), cannot go on" in result.reason


def test_a_new_order_rides_along_where_the_truck_goes_anyway():
    now = trucks().after(TOUR, 1)
    now = now.replace(add=["(waits new a)", "(for new d)"], goals=[*now.goals, "(done new)"])
    result = planner("off").solve(now, 20, TOUR)
    assert (result.solver, result.cost) == ("repair", 2)


def test_a_step_at_a_place_that_the_truck_has_left_is_not_taken_again():
    plan = ["0: (wash t a) [1]", *TOUR]
    now = trucks().after(plan, 15).replace(failed=["(load t k c)"], add=["(waits k c)"])
    result = planner("off").solve(now, 20, plan)
    assert result.status == "solved"
    assert "gave the earlier plan's steps new times" in str(result.trace)
    assert [step.action for step in result.schedule] == ["load", "drive", "unload"]


def lamps_with_one_running():
    task = LAMPS.task({"object": ["a", "b"]}, [], goals=["(lit a)", "(lit b)"])
    dispatcher = Dispatcher(planner().solve(task, 20))
    dispatcher.started("(light a)")
    return dispatcher


def test_a_new_dispatcher_takes_over_the_running_steps_of_a_sequential_plan():
    old = lamps_with_one_running()
    new = Dispatcher(planner().solve(old.task.replace(add=["(lit b)"]), 20, old.remaining))
    assert "(light a)" not in [step.text for step in new.ready()]
    new.ended("(light a)")
    assert new.history == ["(light a)"]


def test_such_a_step_is_offered_again_if_it_has_failed():
    old = lamps_with_one_running()
    new = Dispatcher(planner().solve(old.task.replace(failed=["(light a)"]), 20, old.remaining))
    assert (len(new.ready()), new.running) == (2, [])


def test_a_plan_without_that_step_cannot_take_over():
    result = planner().solve(lamps_with_one_running().task.replace(goals=["(lit b)"]), 20)
    with pytest.raises(InputError, match=r"does not begin with the running step \(light a\)"):
        Dispatcher(result)


def test_steps_that_only_must_not_share_an_instant_are_no_threat():
    task = loads(
        """(define (domain d) (:constants a b) (:predicates (made ?p) (wanted ?p) (shipped))
          (:durative-action make :parameters (?p) :duration (= ?duration 5)
            :condition (and) :effect (at end (made ?p)))
          (:durative-action ship :parameters () :duration (= ?duration 1)
            :condition (at start (forall (?p) (imply (wanted ?p) (made ?p))))
            :effect (at end (shipped))))""",
        "(define (problem p) (:domain d) (:init (wanted a)) (:goal (and (shipped) (made b))))",
    )
    dispatcher = Dispatcher(planner("off").solve(task, 20))
    for step in ("(make a)", "(make b)"):
        dispatcher.started(step, 0)
    assert dispatcher.ready(6) == []
    assert dispatcher.threat is None
