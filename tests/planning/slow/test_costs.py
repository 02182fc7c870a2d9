"""Claims of optimality where costs are huge, negative, or differ only by rounding."""

import pytest

from sofai import _native
from sofai.core import rules
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.planning import Planner
from sofai.planning.training._labeller import Labeller


def two_ways(direct, first, second):
    """The goal is one step away, or two."""
    return loads(
        f"""(define (domain d) (:predicates (halfway) (there)) (:functions (total-cost))
          (:action direct :effect (and (there) (increase (total-cost) {direct})))
          (:action first :effect (and (halfway) (increase (total-cost) {first})))
          (:action second :precondition (halfway)
            :effect (and (there) (increase (total-cost) {second}))))""",
        """(define (problem p) (:domain d) (:init (= (total-cost) 0)) (:goal (there))
          (:metric minimize (total-cost)))""",
    )


def shop(switching_off, selling_needs="(not (sold))"):
    return loads(
        f"""(define (domain d) (:predicates (on) (sold)) (:functions (total-cost))
          (:action switch-on :precondition (not (on)) :effect (and (on) (increase (total-cost) 1)))
          (:action switch-off :precondition (on)
            :effect (and (not (on)) (increase (total-cost) {switching_off})))
          (:action sell :precondition (and (on) {selling_needs})
            :effect (and (sold) (decrease (total-cost) 1))))""",
        """(define (problem p) (:domain d) (:init (= (total-cost) 0)) (:goal (sold))
          (:metric minimize (total-cost)))""",
    )


HUGE_COSTS = [(10**10 + 5, 10**10, 0), (10**12 + 1, 10**12 - 1, 1), (1000000.0001, 10**6 - 1, 1)]


@pytest.mark.parametrize("solver", ["search", "search-opt"])
@pytest.mark.parametrize("costs", HUGE_COSTS)
def test_a_small_saving_on_a_huge_cost_is_found(solver, costs):
    result = Planner("none", solver, improve="full").solve(two_ways(*costs))
    assert (result.plan, result.optimal) == (["(first)", "(second)"], True)
    assert result.cost == sum(costs[1:])


@pytest.mark.parametrize("costs", [(10**10 + 5, 10**10, 1), (2**24 + 3, 2**24 + 1, 1)])
def test_training_labels_see_a_small_saving_on_a_huge_cost(costs):
    assert Labeller().optimal_cost(two_ways(*costs)) == sum(costs[1:])


def test_the_agent_tells_a_saving_from_rounding():
    assert rules.saving(0.1 + 0.2, 0.3) == 0
    assert rules.saving(10**10 + 5, 10**10) == pytest.approx(5e-10)


def test_a_plan_that_is_cheaper_only_by_rounding_does_not_replace_the_previous_one():
    previous = ["(first)", "(second)"]
    result = Planner(s2="search", improve="full").solve(two_ways(0.3, 0.1, 0.2), previous=previous)
    assert (result.plan, result.optimal) == (previous, True)


@pytest.mark.parametrize("solver", ["search", "search-opt"])
@pytest.mark.parametrize(("switching_off", "cost"), [(1, 0), (-1, -1)])
def test_a_step_that_lowers_the_cost_beside_a_cycle_that_does_not(solver, switching_off, cost):
    result = Planner("none", solver, improve="full").solve(shop(switching_off))
    assert (result.plan[:2], result.cost, result.optimal) == (["(switch-on)", "(sell)"], cost, True)


@pytest.mark.parametrize("task", [shop(-2), shop(1, selling_needs="")], ids=["cycle", "one step"])
def test_no_plan_is_optimal_if_a_cycle_lowers_the_cost_without_end(task):
    result = Planner("none", "search-opt").solve(task)
    assert result.status == "failed"
    assert "lowers the cost without end" in str(result.trace)
    result = Planner("none", "search", improve="full").solve(task, 0.3)
    assert (result.status, result.optimal) == ("solved", False)


def test_rewards_that_undo_each_other_in_a_long_chain_do_not_make_the_proof_endless():
    """An order by cost would reach the last state once for each of the 2^40 ways to it."""
    length = 40
    links = " ".join(
        f"(link s{n} m{n} s{n + 1}) (= (toll s{n}) {2 ** (length - n)})" for n in range(length)
    )
    names = " ".join(f"s{n} m{n}" for n in range(length + 1))
    task = loads(
        """(define (domain d) (:predicates (at ?s) (link ?s ?m ?t))
          (:functions (total-cost) (toll ?s))
          (:action pass :parameters (?s ?m ?t) :precondition (and (at ?s) (link ?s ?m ?t))
            :effect (and (not (at ?s)) (at ?t)))
          (:action pay :parameters (?s ?m ?t) :precondition (and (at ?s) (link ?s ?m ?t))
            :effect (and (not (at ?s)) (at ?m) (increase (total-cost) (toll ?s))))
          (:action earn :parameters (?s ?m ?t) :precondition (and (at ?m) (link ?s ?m ?t))
            :effect (and (not (at ?m)) (at ?t) (decrease (total-cost) (* 1.5 (toll ?s))))))""",
        f"""(define (problem p) (:domain d) (:objects {names})
          (:init (at s0) (= (total-cost) 0) {links}) (:goal (at s{length}))
          (:metric minimize (total-cost)))""",
    )
    result = Planner("none", "search-opt").solve(task)
    assert (result.cost, result.optimal) == (1 - 2**length, True)


def test_a_free_step_that_counts_without_end_does_not_hide_the_plan():
    task = loads(
        """(define (domain d) (:predicates (done)) (:functions (x) (y) (total-cost))
          (:action right :effect (increase (x) 1))
          (:action up :effect (increase (y) 1))
          (:action stop :precondition (and (>= (x) 3) (>= (y) 3)) :effect (done)))""",
        """(define (problem p) (:domain d) (:init (= (x) 0) (= (y) 0) (= (total-cost) 0))
          (:goal (done)) (:metric minimize (total-cost)))""",
    )
    alone = {"lookahead": 0, "width": 0}
    engine = _native.Search(compiled(task), 64 << 20, optimal=True, shares=alone)
    assert len(engine.run(60)) == 7
