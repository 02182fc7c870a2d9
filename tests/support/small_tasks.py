"""Small planning tasks, each built around one feature of PDDL."""

import math
import random

from sofai.pddl import loads

_COST = {
    "declare": "(:functions (total-cost))",
    "init": "(= (total-cost) 0)",
    "metric": "(:metric minimize (total-cost))",
}
FEATURES = {
    "strips": {},
    "empty precondition": {"pre": "(and)"},
    "empty effect": {"declare": "(:action rest :parameters () :precondition (done) :effect ())"},
    "goal that holds": {"goal": "(fresh one)"},
    "empty goal": {"goal": "(and)"},
    "negation": {"pre": "(not (fresh ?x))"},
    "equality": {"pre": "(and (used ?x) (used ?y) (not (= ?x ?y)))"},
    "disjunction": {"pre": "(or (used ?x) (never))"},
    "disjunctive goal": {"goal": "(or (done) (never))"},
    "exists": {"pre": "(exists (?z - thing) (used ?z))"},
    "forall": {"pre": "(forall (?z - thing) (used ?z))"},
    "forall effect": {"effect": "(and (done) (forall (?z - thing) (fresh ?z)))"},
    "when": {"effect": "(when (used ?y) (done))"},
    "derived": {"pre": "(any)", "declare": "(:derived (any) (exists (?z - thing) (used ?z)))"},
    "costs": {"effect": "(and (done) (increase (total-cost) 3))", **_COST},
    "fractional costs": {"effect": "(and (done) (increase (total-cost) 1.5))", **_COST},
    "numbers": {
        "declare": "(:functions (level))",
        "effect": "(increase (level) 1)",
        "init": "(= (level) 0)",
        "goal": "(>= (level) 3)",
    },
}


def feature_task(pre="(used ?x)", effect="(done)", goal="(done)", declare="", init="", metric=""):
    return loads(
        f"""(define (domain features) (:types thing)
          (:predicates (done) (never) (any) (fresh ?x - thing) (used ?x - thing)) {declare}
          (:action Use_Up :parameters (?x - thing) :precondition (fresh ?x)
            :effect (and (used ?x) (not (fresh ?x))))
          (:action finish :parameters (?x ?y - thing) :precondition {pre} :effect {effect}))""",
        f"""(define (problem p) (:domain features) (:objects one 2nd - thing)
          (:init (fresh one) (fresh 2nd) {init}) (:goal {goal}) {metric})""",
    )


def roads_task(roads, start, goal, domain="roads"):
    """`roads` is like "ab bc": one-way roads between places named by letters."""
    links = " ".join(f"(road {a} {b})" for a, b in roads.split())
    places = " ".join(sorted(set(roads.replace(" ", "") + start + goal)))
    return loads(
        f"""(define (domain {domain}) (:predicates (at ?p) (road ?p ?q))
          (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
            :effect (and (at ?q) (not (at ?p)))))""",
        f"""(define (problem p) (:domain {domain}) (:objects {places})
          (:init (at {start}) {links}) (:goal (at {goal})))""",
    )


def pigeons_task(holes):
    """One pigeon too many. It is unsolvable, and with 20 holes no search can show that."""
    birds, nests = [f"p{n}" for n in range(holes + 1)], [f"h{n}" for n in range(holes)]

    def facts(predicate, names):
        return " ".join(f"({predicate} {name})" for name in names)

    return loads(
        """(define (domain pigeons) (:predicates (out ?p) (in ?p) (free ?h))
          (:action enter :parameters (?p ?h) :precondition (and (out ?p) (free ?h))
            :effect (and (in ?p) (not (out ?p)) (not (free ?h)))))""",
        f"""(define (problem p) (:domain pigeons) (:objects {" ".join(birds + nests)})
          (:init {facts("out", birds)} {facts("free", nests)})
          (:goal (and {facts("in", birds)})))""",
    )


def puzzle_task(side, seed=0, *, is_timed=False):
    """A shuffled sliding puzzle. From a side of 5, a search needs tens of milliseconds."""
    cells = [(row, column) for row in range(side) for column in range(side)]
    beside = {a: [b for b in cells if math.dist(a, b) == 1] for a in cells}
    homes = {cell: f"t{number}" for number, cell in enumerate(cells[:-1])}
    tiles, gap, rng = dict(homes), cells[-1], random.Random(seed)
    for _ in range(100 * len(cells)):
        source = rng.choice(beside[gap])
        tiles[gap], gap = tiles.pop(source), source

    def name(cell):
        return "c{}-{}".format(*cell)

    def facts(places):
        return " ".join(f"(on {tile} {name(cell)})" for cell, tile in places.items())

    needs = "(and (on ?t ?a) (gap ?b) (beside ?a ?b))"
    leaves, arrives = "(and (not (on ?t ?a)) (not (gap ?b)))", "(and (on ?t ?b) (gap ?a))"
    head = "slide :parameters (?t - tile ?a ?b - cell)"
    action = f"(:action {head} :precondition {needs} :effect (and {leaves} {arrives}))"
    if is_timed:
        action = f"""(:durative-action {head} :duration (= ?duration 2)
          :condition (at start {needs})
          :effect (and (at start {leaves}) (at end {arrives})))"""
    links = " ".join(f"(beside {name(a)} {name(b)})" for a in cells for b in beside[a])
    return loads(
        f"""(define (domain puzzle) (:types tile cell)
          (:predicates (on ?t - tile ?c - cell) (gap ?c - cell) (beside ?a ?b - cell)) {action})""",
        f"""(define (problem p) (:domain puzzle)
          (:objects {" ".join(homes.values())} - tile {" ".join(map(name, cells))} - cell)
          (:init {facts(tiles)} (gap {name(gap)}) {links}) (:goal (and {facts(homes)})))""",
    )
