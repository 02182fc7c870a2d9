"""A delivery task with object fluents, sequential or temporal."""

from sofai.pddl import loads

_DECLARATIONS = """
  (:requirements :typing :object-fluents)
  (:types truck parcel place)
  (:predicates (road ?from ?to - place) (visited ?p - place))
  (:functions (loc ?t - truck) (dest ?c - parcel) - place
              (holder ?c - parcel) - (either truck place)
              (length ?from ?to - place) - number)
  (:action load
    :parameters (?c - parcel ?t - truck ?p - place)
    :precondition (and (= (holder ?c) ?p) (= (loc ?t) ?p))
    :effect (assign (holder ?c) ?t))
  (:action unload
    :parameters (?c - parcel ?t - truck ?p - place)
    :precondition (and (= (holder ?c) ?t) (= (loc ?t) ?p) (= (dest ?c) ?p))
    :effect (assign (holder ?c) (loc ?t)))"""
DOMAIN = f"""(define (domain haulage) {_DECLARATIONS}
  (:action drive
    :parameters (?t - truck ?from ?to - place)
    :precondition (and (= (loc ?t) ?from) (road ?from ?to) (> (length ?from ?to) 0))
    :effect (and (assign (loc ?t) ?to) (visited ?to))))"""
# The same, with terms in place of parameters.
NESTED_DOMAIN = f"""(define (domain haulage) {_DECLARATIONS}
  (:action drive
    :parameters (?t - truck ?to - place)
    :precondition (road (loc ?t) ?to)
    :effect (and (assign (loc ?t) ?to) (visited ?to)
                 (increase (total-cost) (length (loc ?t) ?to)))))"""
TIMED_DOMAIN = f"""(define (domain haulage) {_DECLARATIONS}
  (:durative-action drive
    :parameters (?t - truck ?from ?to - place)
    :duration (= ?duration (length (loc ?t) ?to))
    :condition (at start (and (= (loc ?t) ?from) (road ?from ?to)))
    :effect (and (at start (assign (loc ?t) undefined))
                 (at end (and (assign (loc ?t) ?to) (visited ?to))))))"""
PROBLEM = """(define (problem monday) (:domain haulage)
  (:objects t1 t2 - truck box - parcel depot market harbour - place)
  (:init (= (loc t1) depot) (= (loc t2) harbour) (= (holder box) depot) (= (dest box) market)
         (road depot market) (road market depot) (road harbour depot)
         (= (length depot market) 4) (= (length market depot) 4) (= (length harbour depot) 9))
  (:goal (= (holder box) market)))"""
PLAN = ["(load box t1 depot)", "(drive t1 depot market)", "(unload box t1 market)"]


def haulage(*, timed=False):
    return loads(TIMED_DOMAIN if timed else DOMAIN, PROBLEM)
