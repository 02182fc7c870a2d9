"""Small tasks with preferences and constraints, whose best plans can be worked out by hand."""

from sofai import pddl

# A robot on a ring a-b-c-d. The way from a to c costs 2 through b, and 6 through d.
RING = """
(define (domain ring)
  (:types place)
  (:predicates (at ?p - place) (road ?a ?b - place) (seen ?p - place) (lamp) (dark))
  (:functions (length ?a ?b - place) (total-cost) (fuel))
  (:derived (dark) (not (lamp)))
  (:action go :parameters (?a ?b - place)
    :precondition (and (at ?a) (road ?a ?b))
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (length ?a ?b))
                 (decrease (fuel) 1)))
  (:action look :parameters (?p - place)
    :precondition (and (at ?p) (preference lit (lamp)))
    :effect (and (seen ?p) (increase (total-cost) 1)))
  (:action switch-on :effect (and (lamp) (increase (total-cost) 2)))
  (:action switch-off :effect (and (not (lamp)) (increase (total-cost) 2))))
"""

TIMED_RING = """
(define (domain timed-ring)
  (:types robot place)
  (:predicates (at ?r - robot ?p - place) (road ?a ?b - place) (seen ?p - place))
  (:functions (length ?a ?b - place) (charge ?r - robot))
  (:durative-action go :parameters (?r - robot ?a ?b - place)
    :duration (= ?duration (length ?a ?b))
    :condition (and (at start (at ?r ?a)) (at start (road ?a ?b)))
    :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b)) DRAIN))
  (:durative-action look :parameters (?r - robot ?p - place)
    :duration (= ?duration 1)
    :condition (over all (at ?r ?p))
    :effect (at end (seen ?p))))
"""

_LENGTHS = {("a", "b"): 1, ("b", "c"): 1, ("c", "d"): 3, ("d", "a"): 3}
_ROADS = " ".join(
    f"(road {x} {y}) (= (length {x} {y}) {length})"
    for (a, b), length in _LENGTHS.items()
    for x, y in ((a, b), (b, a))
)


def ring(goal="(at c)", constraints="", metric="minimize (total-cost)"):
    problem = f"""(define (problem p) (:domain ring) (:objects a b c d - place)
      (:init (at a) (= (fuel) 9) {_ROADS}) (:goal {goal}) (:constraints (and {constraints}))
      {metric and f"(:metric {metric})"})"""
    return pddl.loads(RING, problem)


def timed_ring(goal="(at r c)", constraints="", metric="minimize (total-time)", drains=False):
    """The robot r starts at a, and s at c."""
    problem = f"""(define (problem p) (:domain timed-ring) (:objects r s - robot a b c d - place)
      (:init (at r a) (at s c) (= (charge r) 10) (= (charge s) 10) {_ROADS}) (:goal {goal})
      (:constraints (and {constraints})) (:metric {metric}))"""
    drain = "(decrease (charge ?r) (* #t 2))" if drains else ""
    return pddl.loads(TIMED_RING.replace("DRAIN", drain), problem)
