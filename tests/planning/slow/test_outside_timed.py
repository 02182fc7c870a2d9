"""Outside planners on tasks with time, and on tasks with empty parts."""

import pytest

from sofai.core import Budget, Context, Declined
from sofai.pddl import loads
from sofai.planning.slow._kairos import Kairos
from sofai.planning.slow._lpg import Lpg

VAL_TOLERANCE = 0.01
needs_lpg = pytest.mark.needs("up_lpg")


def durative(name, condition, effect, duration="(= ?duration 3)"):
    return f"(:durative-action {name} :duration {duration} :condition {condition} :effect {effect})"


BOIL = durative("boil", "(at start (cup))", "(at end (boiled))")
BREW = durative("brew", "(at start (boiled))", "(at end (brewed))")
PLAIN_BREW = "(:action brew :precondition (boiled) :effect (brewed))"


def tea(actions, init="(cup)"):
    domain = f"(define (domain tea) (:predicates (cup) (boiled) (brewed)) {actions})"
    return loads(domain, f"(define (problem p) (:init {init}) (:goal (brewed)))")


def own_plan(solver, task):
    """The plan as the planner gave it, before any judge has seen it."""
    return solver.solve(task, Context(Budget(60))).answer


@pytest.mark.parametrize(
    "solver",
    [pytest.param(Kairos, marks=pytest.mark.needs("kairos")), pytest.param(Lpg, marks=needs_lpg)],
)
@pytest.mark.parametrize("init", ["(cup)", "(at 5 (boiled))"])
def test_happenings_are_far_enough_apart_for_val(solver, init):
    task = tea(BOIL + BREW, init)
    assert task.validate(own_plan(solver(), task), tolerance=VAL_TOLERANCE).valid


@needs_lpg
@pytest.mark.parametrize(
    ("actions", "init"),
    [
        (durative("boil", "(and)", "(at end (boiled))") + BREW, "(cup)"),
        (durative("boil", "()", "(at end (boiled))") + BREW, ""),
        (BOIL + BREW + durative("wait", "(at start (cup))", "()"), "(cup)"),
        ("(:action boil :effect (boiled)) (:action wait :precondition (cup))" + BREW, "(cup)"),
        ("(:action boil :effect (boiled))" + PLAIN_BREW, ""),
        ("(:derived (boiled) (and))" + PLAIN_BREW, "(cup)"),
    ],
    ids=["condition", "init", "effect", "plain-actions", "sequential", "rule"],
)
def test_lpg_takes_a_task_with_an_empty_part(actions, init):
    task = tea(actions, init)
    assert task.validate(own_plan(Lpg(), task)).valid


@needs_lpg
def test_lpg_declines_an_empty_duration():
    with pytest.raises(Declined, match="duration inequalities"):
        own_plan(Lpg(), tea(durative("boil", "()", "(at end (boiled))", "()") + BREW))
