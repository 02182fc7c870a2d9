from itertools import chain, repeat
from math import inf
from random import Random

import pytest
from locks import DOMAIN, locks, problem
from small_tasks import pigeons_task

from sofai.core import Budget
from sofai.pddl import loads
from sofai.pddl._derive import goals_of, objects_of, state_after
from sofai.pddl._internal import check_plan
from sofai.planning import domains
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._exact import ExactLabeller
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._problems import Problem, Problems
from sofai.planning.training._shrinking import quick_plan, shrink
from sofai.planning.training._training_set import TrainingSet, card_for
from sofai.planning.training._variants import GoalForms

TOLL = """(define (domain toll) (:predicates (at ?x)) (:functions (total-cost) (toll ?a ?b))
  (:action go :parameters (?a ?b) :precondition (at ?a)
    :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b)))))"""
ROADS = """(define (problem p) (:domain toll) (:OBJECTS A b c) (:goal (and (and (AT c))))
  (:init (at a) (= (toll a c) 9) (= (toll a b) 2.5) (= (toll b c) 0) (= (toll b a) 0))
  (:metric minimize (total-cost)))"""


def examples_for(task):
    return TrainingSet(card_for("any", [task], Architecture()))


def space_of(task):
    labeller = Labeller()
    labeller.optimal_cost(task)
    return labeller.space


def first_example(pool):
    """Its labels for each kind of move (optimal, lasting, fatal), and all its tensors."""
    batch = pool[0]
    return batch["labels"].tolist(), batch


def test_exact_labels_mark_optimal_moves_and_dead_ends_once_for_each_kind():
    task = locks(3, 3)  # r0 has one door, r1 has two, and r2 has none
    examples = examples_for(task)
    examples.label_walks(task, space_of(task), 1, seed=0)
    labels, _ = first_example(examples.exact)
    # The moves to r0 and r1 look alike, as do those that lose a key. Staying put is no move.
    assert sorted((optimal, fatal) for optimal, _, fatal in labels) == [(0, 0), (0, 1), (1, 0)]


def test_exact_labels_follow_costs_and_the_model_sees_them():
    task = loads(TOLL, ROADS)
    examples = examples_for(task)
    examples.label_walks(task, space_of(task), 1, seed=0)
    labels, batch = first_example(examples.exact)
    by_cost = sorted(zip(batch["traits"][:, -2], labels, strict=True))
    assert [label[0] for _, label in by_cost] == [1, 0]


def test_a_mistake_is_the_state_before_a_wrong_step():
    task = locks(3, 3)
    examples, space = examples_for(task), space_of(task)
    optimal = check_plan(task, "(go hall r0)\n(unlock k0 d0 r0)").plan
    examples.mistakes.label_mistakes(space, optimal, 9)
    assert len(examples.mistakes) == 0
    examples.mistakes.label_mistakes(space, check_plan(task, "(lose k0)\n(go hall r2)").plan, 9)
    assert len(examples.mistakes) == 1  # nothing can be learnt inside the dead end


def test_a_dead_end_is_labelled_against_the_step_of_a_detour():
    task = locks(3, 3)
    examples = examples_for(task)
    walk = check_plan(task, "(go hall r2) (go r2 hall) (lose k0)").plan
    detour = check_plan(task, "(go hall r2) (go r2 hall) (go hall r0)").plan
    examples.dead_ends.label_dead_end(walk, detour)
    labels, _ = first_example(examples.dead_ends)
    assert {(optimal, fatal) for optimal, _, fatal in labels} == {(0, 0), (0, 1), (1, 0)}
    with pytest.raises(ValueError, match="detour"):
        examples.dead_ends.label_dead_end(walk, detour.prefix(1))


def test_a_later_step_of_a_plan_counts_where_it_can_come_first():
    task = loads(
        domains.domain_text("miconic"),
        """(define (problem p) (:objects p q - passenger f g - floor)
             (:init (above f g) (lift-at f) (boarded p) (destin p f) (origin q f) (destin q g))
             (:goal (and (served p) (served q))))""",
    )
    plan = check_plan(task, "(depart f p)\n(board f q)\n(up f g)\n(depart g q)").plan
    examples = examples_for(task)
    examples.plans.label_plan(plan, 0, 99, 0, inf)
    labels, _ = first_example(examples.plans)
    assert sorted(label[0] for label in labels) == [0, 1, 1]  # board and depart, but not move


def test_the_rows_do_not_grow_with_objects_that_look_alike():
    def rows(task):
        examples = examples_for(task)
        plan = quick_plan(task, Budget(600))
        examples.plans.label_plan(plan, 0, len(plan), 0, inf)
        return {name: len(array) for name, array in first_example(examples.plans)[1].items()}

    assert rows(locks(10, 3)) == rows(locks(100, 3))


def test_a_problem_too_large_to_label_exactly_is_shrunk():
    task = locks(40, 9)
    examples = examples_for(task)
    labeller = ExactLabeller(Problems([Problem(task)], [task]), GoalForms([task]), examples)
    for seed in range(10):
        labeller.label(None, Budget(60), Random(seed))
    assert len(examples.exact) > 20


def test_shrinking_keeps_an_object_that_the_domain_names():
    domain = DOMAIN.replace("(:constants hall - room)", "")
    task = loads(domain, problem(9, 3).replace("(:objects", "(:objects hall - room"))
    objects = objects_of(shrink(task, 1, Budget(600), Random(0)))
    assert "hall" in objects
    assert len(objects) < len(objects_of(task))


def test_shrinking_stops_at_no_objects():
    task = loads(TOLL, "(define (problem p) (:domain toll) (:goal (and)))")
    assert shrink(task, -1, Budget(600), Random(0)) is task


def test_new_goals_are_of_the_same_form_as_the_old():
    task = locks(3, 2)
    end = state_after(task, quick_plan(task, Budget(600)))
    drawn = {
        goal for seed in range(9) for goal in GoalForms([task]).drawn_from(task, end, Random(seed))
    }
    assert drawn == set(goals_of(task))


def test_a_long_search_stops_when_its_budget_is_ended_from_outside():
    readings = chain([0, 0], repeat(inf))
    assert quick_plan(pigeons_task(14), Budget(1e6, lambda: next(readings))) is None
