"""Small numeric tasks on which relaxed plans give no guidance."""

from itertools import pairwise

from sofai.pddl import loads

TRAM = """(define (domain tram) (:requirements :typing :fluents) (:types stop)
  (:predicates (served ?s - stop))
  (:functions (position) (speed) (thrust) (place ?s - stop))
  (:action push :parameters () :precondition (< (thrust) 1) :effect (increase (thrust) 1))
  (:action ease :parameters () :precondition (> (thrust) -1) :effect (decrease (thrust) 1))
  (:action roll :parameters ()
    :effect (and (increase (position) (speed))
                 (assign (speed) (+ (* 0.9 (speed)) (* 0.3 (thrust))))))
  (:action serve :parameters (?s - stop)
    :precondition (and (>= (speed) -0.05) (<= (speed) 0.05)
                       (>= (position) (place ?s)) (<= (position) (+ (place ?s) 4)))
    :effect (served ?s)))"""

CLIMB = """(define (domain climb) (:requirements :typing :fluents) (:types camp)
  (:predicates (at ?c - camp) (trail ?from ?to - camp))
  (:functions (pack) (store ?c - camp))
  (:action walk :parameters (?from ?to - camp)
    :precondition (and (at ?from) (trail ?from ?to) (>= (pack) 2))
    :effect (and (not (at ?from)) (at ?to) (decrease (pack) 2)))
  (:action take :parameters (?c - camp)
    :precondition (and (at ?c) (>= (store ?c) 1) (< (pack) 7))
    :effect (and (decrease (store ?c) 1) (increase (pack) 1)))
  (:action leave :parameters (?c - camp) :precondition (and (at ?c) (>= (pack) 1))
    :effect (and (increase (store ?c) 1) (decrease (pack) 1))))"""

FERRY = """(define (domain ferry) (:requirements :typing :fluents) (:types port cargo)
  (:predicates (at ?p - port))
  (:functions (cash) (room) (aboard ?c - cargo) (price ?c - cargo ?p - port))
  (:action sail :parameters (?from ?to - port) :precondition (and (at ?from) (>= (cash) 15))
    :effect (and (not (at ?from)) (at ?to) (decrease (cash) 15)))
  (:action buy :parameters (?c - cargo ?p - port)
    :precondition (and (at ?p) (>= (room) 1) (>= (cash) (price ?c ?p)))
    :effect (and (increase (aboard ?c) 1) (decrease (room) 1) (decrease (cash) (price ?c ?p))))
  (:action sell :parameters (?c - cargo ?p - port) :precondition (and (at ?p) (>= (aboard ?c) 1))
    :effect (and (decrease (aboard ?c) 1) (increase (room) 1) (increase (cash) (price ?c ?p)))))"""


def tram_task(*places):
    """A tram with inertia must come to rest at each stop. It covers at most 3 in a step."""
    stops = {f"s{place}": place for place in places}
    facts = " ".join(f"(= (place {stop}) {place})" for stop, place in stops.items())
    goals = " ".join(f"(served {stop})" for stop in stops)
    return loads(
        TRAM,
        f"""(define (problem p) (:domain tram) (:objects {" ".join(stops)} - stop)
              (:init (= (position) 0) (= (speed) 0) (= (thrust) 0) {facts})
              (:goal (and {goals})))""",
    )


def climb_task(stages, rations=2000):
    """A pack holds the rations for three stages, so a longer climb needs stores on the way."""
    camps = [f"c{number}" for number in range(stages + 1)]
    trails = " ".join(f"(trail {low} {high}) (trail {high} {low})" for low, high in pairwise(camps))
    stores = " ".join(f"(= (store {camp}) 0)" for camp in camps[1:])
    return loads(
        CLIMB,
        f"""(define (problem p) (:domain climb) (:objects {" ".join(camps)} - camp)
              (:init (at c0) (= (pack) 0) (= (store c0) {rations}) {stores} {trails})
              (:goal (at {camps[-1]})))""",
    )


def ferry_task(target):
    """A round trip with a full load of tea gains 70 in 22 steps. Salt and wool gain less."""
    prices = {"salt": (3, 7), "wool": (11, 16), "tea": (20, 30), "rum": (41, 40)}
    facts = " ".join(
        f"(= (aboard {cargo}) 0) (= (price {cargo} east) {east}) (= (price {cargo} west) {west})"
        for cargo, (east, west) in prices.items()
    )
    return loads(
        FERRY,
        f"""(define (problem p) (:domain ferry)
              (:objects east west - port {" ".join(prices)} - cargo)
              (:init (at east) (= (cash) 250) (= (room) 10) {facts})
              (:goal (>= (cash) {target})))""",
    )
