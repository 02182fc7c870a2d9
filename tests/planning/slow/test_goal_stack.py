"""Tasks that mislead a heuristic, and that the search meets by ordering goals and subgoals.

The searches take turns by work and not by the clock, so the numbers of states are the same on any
machine.
"""

import random
from itertools import product

import pytest

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

VARNISH = """(define (domain varnish)
  (:predicates (on ?tile) (bare ?tile) (varnished ?tile) (beside ?a ?b) (in_line ?a ?b))
  (:action walk :parameters (?from ?to)
    :precondition (and (on ?from) (beside ?from ?to) (bare ?to))
    :effect (and (on ?to) (not (on ?from)) (bare ?from) (not (bare ?to))))
  (:action varnish :parameters (?from ?tile)
    :precondition (and (on ?from) (in_line ?from ?tile) (bare ?tile))
    :effect (and (varnished ?tile) (not (bare ?tile)))))"""

DOORS = """(define (domain doors) (:types room key)
  (:predicates (in ?r - room) (open ?r - room) (beside ?a ?b - room) (fits ?k - key ?r - room)
    (holds ?k - key) (lies ?k - key ?r - room) (empty_handed))
  (:action walk :parameters (?from ?to - room)
    :precondition (and (in ?from) (beside ?from ?to) (open ?to))
    :effect (and (in ?to) (not (in ?from))))
  (:action unlock :parameters (?from ?to - room ?k - key)
    :precondition (and (in ?from) (beside ?from ?to) (fits ?k ?to) (holds ?k))
    :effect (open ?to))
  (:action take :parameters (?k - key ?r - room)
    :precondition (and (in ?r) (lies ?k ?r) (empty_handed))
    :effect (and (holds ?k) (not (lies ?k ?r)) (not (empty_handed))))
  (:action drop :parameters (?k - key ?r - room)
    :precondition (and (in ?r) (holds ?k))
    :effect (and (lies ?k ?r) (empty_handed) (not (holds ?k)))))"""


def cells_and_links(size):
    cells = [f"c{row}_{column}" for row, column in product(range(size), repeat=2)]
    across = [(f"c{r}_{c}", f"c{r}_{c + 1}") for r, c in product(range(size), range(size - 1))]
    along = [(f"c{r}_{c}", f"c{r + 1}_{c}") for r, c in product(range(size - 1), range(size))]
    return cells, across, along


def both_ways(predicate, links):
    return [f"({predicate} {a} {b}) ({predicate} {b} {a})" for a, b in links]


def first_plan(task):
    engine = _native.Search(compiled(task), 1 << 30, False)
    plan = engine.run(60)
    assert task.validate(plan.steps()).valid
    return engine


def test_a_floor_is_varnished_from_the_far_wall():
    size = 24
    cells, across, along = cells_and_links(size)
    facts = both_ways("beside", across + along) + both_ways("in_line", along)
    facts += [f"(bare {cell})" for cell in cells[1:]]
    goals = [f"(varnished {cell})" for cell in cells[size:]]
    task = loads(
        VARNISH,
        f"""(define (problem p) (:domain varnish) (:objects {" ".join(cells)})
              (:init (on c0_0) {" ".join(facts)}) (:goal (and {" ".join(goals)})))""",
    )
    assert first_plan(task).expansions < 10 * len(goals)


@pytest.mark.parametrize("seed", range(3))
def test_keys_are_fetched_one_at_a_time(seed):
    rng = random.Random(seed)
    cells, across, along = cells_and_links(30)
    keys = [f"k{number}" for number in range(6)]
    facts = both_ways("beside", across + along)
    facts += [f"(fits {rng.choice(keys)} {cell})" for cell in cells[1:]]
    facts += [f"(lies {key} c0_0)" for key in keys]
    task = loads(
        DOORS,
        f"""(define (problem p) (:domain doors)
              (:objects {" ".join(cells)} - room {" ".join(keys)} - key)
              (:init (in c0_0) (open c0_0) (empty_handed) {" ".join(facts)})
              (:goal (lies k0 {cells[-1]})))""",
    )
    assert first_plan(task).expansions < 20_000
