"""Domains whose good moves depend on what lies far down a stack, or far along a corridor."""

from itertools import pairwise
from random import Random

from sofai.pddl import loads

TOWERS = """(define (domain towers) (:predicates (on ?a ?b) (low ?a) (top ?a))
  (:action shift :parameters (?a ?from ?to)
    :precondition (and (top ?a) (on ?a ?from) (top ?to) (not (= ?a ?to)))
    :effect (and (on ?a ?to) (top ?from) (not (on ?a ?from)) (not (top ?to))))
  (:action lower :parameters (?a ?from) :precondition (and (top ?a) (on ?a ?from))
    :effect (and (low ?a) (top ?from) (not (on ?a ?from))))
  (:action raise :parameters (?a ?to)
    :precondition (and (top ?a) (low ?a) (top ?to) (not (= ?a ?to)))
    :effect (and (on ?a ?to) (not (low ?a)) (not (top ?to)))))"""

CORRIDOR = """(define (domain corridor) (:types cell coin)
  (:predicates (door ?a ?b - cell) (in ?a - cell) (lies ?c - coin ?a - cell) (has ?c - coin))
  (:action walk :parameters (?a ?b - cell) :precondition (and (in ?a) (door ?a ?b))
    :effect (and (in ?b) (not (in ?a))))
  (:action take :parameters (?c - coin ?a - cell) :precondition (and (in ?a) (lies ?c ?a))
    :effect (and (has ?c) (not (lies ?c ?a)))))"""


def restacking(start, goal):
    """Both are lists of towers, each from the top down."""

    def stacked(towers):
        return " ".join(f"(on b{a} b{b})" for tower in towers for a, b in pairwise(tower))

    objects = " ".join(f"b{block}" for tower in start for block in tower)
    ends = " ".join(f"(top b{tower[0]}) (low b{tower[-1]})" for tower in start)
    return loads(
        TOWERS,
        f"""(define (problem p) (:objects {objects})
              (:init {ends} {stacked(start)}) (:goal (and {stacked(goal)})))""",
    )


def towers(blocks, height, seed=0):
    rng = Random(seed)

    def shuffled():
        order = rng.sample(range(blocks), blocks)
        return [order[first : first + height] for first in range(0, blocks, height)]

    return restacking(shuffled(), shuffled())


def corridor(cells, coins, seed=0):
    rng = Random(seed)
    objects = [f"c{cell} - cell" for cell in range(cells)]
    objects += [f"k{coin} - coin" for coin in range(coins)]
    facts = [f"(door c{a} c{b}) (door c{b} c{a})" for a, b in pairwise(range(cells))]
    facts += [f"(lies k{coin} c{rng.randrange(cells)})" for coin in range(coins)]
    goal = " ".join(f"(has k{coin})" for coin in range(coins))
    return loads(
        CORRIDOR,
        f"""(define (problem p) (:objects {" ".join(objects)})
              (:init (in c{cells // 2}) {" ".join(facts)}) (:goal (and {goal})))""",
    )
