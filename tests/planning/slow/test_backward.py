"""The worker that plans from the goal back to the start."""

import pytest
from stacks import corridor

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

# A mason climbs one level at a time, and lays or lifts a brick only on the level that he is on.
MASON = """(define (domain mason) (:types spot level)
  (:predicates (beside ?a ?b - spot) (yard ?a - spot) (above ?high ?low - level)
    (near ?x ?y - level) (stands ?a - spot) (rises ?a - spot ?x - level) (laden) (free))
  (:action step :parameters (?a ?b - spot ?x ?y - level)
    :precondition (and (stands ?a) (beside ?a ?b) (rises ?a ?x) (rises ?b ?y) (near ?x ?y))
    :effect (and (stands ?b) (not (stands ?a))))
  (:action lay :parameters (?a ?b - spot ?x ?y - level)
    :precondition (and (laden) (stands ?a) (beside ?a ?b) (not (yard ?b))
      (rises ?a ?x) (rises ?b ?x) (above ?y ?x))
    :effect (and (rises ?b ?y) (free) (not (rises ?b ?x)) (not (laden))))
  (:action lift :parameters (?a ?b - spot ?x ?y - level)
    :precondition (and (free) (stands ?a) (beside ?a ?b) (rises ?a ?x) (rises ?b ?y) (above ?y ?x))
    :effect (and (rises ?b ?x) (laden) (not (rises ?b ?y)) (not (free))))
  (:action fetch :parameters (?a - spot) :precondition (and (free) (stands ?a) (yard ?a))
    :effect (and (laden) (not (free))))
  (:action return :parameters (?a - spot) :precondition (and (laden) (stands ?a) (yard ?a))
    :effect (and (free) (not (laden)))))"""


def building(*rows):
    heights = {(x, y): height for y, row in enumerate(rows) for x, height in enumerate(row)}
    names = {(x, y): f"s{x}-{y}" for x, y in heights}
    facts = [f"(rises {name} l0)" for name in names.values()]
    for (x, y), name in names.items():
        others = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
        facts += [f"(beside {name} {names[other]})" for other in others if other in names]
    facts += [f"(above l{level + 1} l{level})" for level in range(3)]
    facts += [f"(near l{a} l{b})" for a in range(4) for b in range(4) if abs(a - b) <= 1]
    goal = " ".join(f"(rises {names[spot]} l{height})" for spot, height in heights.items())
    return loads(
        MASON,
        f"""(define (problem p) (:objects {" ".join(names.values())} - spot l0 l1 l2 l3 - level)
              (:init (free) (yard s0-0) (stands s0-0) {" ".join(facts)}) (:goal (and {goal})))""",
    )


def backward_alone(task):
    shares = dict.fromkeys(_native.worker_names(), 0) | {
        "grounding": 1,
        "backward": 1,
        "width": 1e-4,
    }
    return _native.Search(compiled(task), 1 << 30, shares=shares)


def test_it_builds_what_must_go_up_in_order():
    task = building("00003", "03020", "00300", "30003", "03130")
    engine = backward_alone(task)
    plan = engine.run(60)
    assert engine.worker == "backward"
    assert task.validate(plan.steps()).valid


@pytest.mark.parametrize(
    "make", [lambda: corridor(5, coins=4), lambda: building("03")], ids=["one way", "no plan"]
)
def test_it_claims_nothing_where_it_cannot_work(make):
    engine = backward_alone(make())
    engine.run(60)
    assert engine.worker != "backward"
