"""The search proves what `sofai check` proves, although its states never run out."""

import pytest

from sofai.pddl import loads
from sofai.planning import Planner

KITS = """(define (domain kits) (:predicates (packed)) (:functions (bolts) (nuts))
  (:action fetch-bolt :effect (increase (bolts) 1))
  (:action fetch-nut :effect (increase (nuts) 1))
  (:action pack :precondition (and (>= (bolts) 1) (>= (nuts) 1))
    :effect (and (packed) (decrease (bolts) 1))))"""
TIMED_KITS = """(define (domain kits) (:predicates (packed)) (:functions (bolts) (nuts))
  (:durative-action fetch-bolt :duration (= ?duration 1) :effect (at end (increase (bolts) 1)))
  (:durative-action fetch-nut :duration (= ?duration 1) :effect (at end (increase (nuts) 1)))
  (:durative-action pack :duration (= ?duration 1)
    :condition (and (at start (>= (bolts) 1)) (at start (>= (nuts) 1)))
    :effect (and (at end (packed)) (at end (decrease (bolts) 1)))))"""
OVEN = """(define (domain oven) (:predicates (on) (ready)) (:functions (target) (now))
  (:durative-action preheat :duration (= ?duration (- (target) (now)))
    :condition (at start (on)) :effect (at end (ready))))"""


def task_of(domain, init, goal):
    return loads(domain, f"(define (problem p) (:init {init}) (:goal {goal}))")


HOPELESS = {
    "no value": (KITS, "(= (bolts) 0)", "(packed)", "(nuts) has no value"),
    "no value, timed": (TIMED_KITS, "(= (bolts) 0)", "(packed)", "(nuts) has no value"),
    "only grows": (KITS, "(= (bolts) 0) (= (nuts) 5)", "(< (* 2 (nuts)) 3)", "(nuts)"),
    "negative duration": (OVEN, "(on) (= (target) 160) (= (now) 200)", "(ready)", "(target)"),
}


@pytest.mark.parametrize("s2", [None, "search"])
@pytest.mark.parametrize("name", HOPELESS)
def test_a_goal_that_is_out_of_reach_is_unsolvable(name, s2):
    *parts, cause = HOPELESS[name]
    result = Planner(s2=s2).solve(task_of(*parts), 30)
    assert (result.status, result.trace.attempts[-1].solver) == ("unsolvable", "search")
    assert cause in result.reason


def test_the_optimal_search_proves_it_too():
    task = task_of(*HOPELESS["no value"][:3])
    assert Planner(s2="search-opt").solve(task, 30).status == "unsolvable"
