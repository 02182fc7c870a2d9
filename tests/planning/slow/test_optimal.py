"""The heuristics and the pruning of `search-opt`, against exhaustive searches."""

import os
import random
from collections import Counter
from itertools import islice

import pytest
from depots import EXTRAS, solved_depot
from random_tasks import FEATURES
from small_tasks import puzzle_task, roads_task
from solved_tasks import CLASSICAL, solved_tasks

from sofai import _native
from sofai.core import Budget, Context
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled, metric_of
from sofai.planning import Planner, domains
from sofai.planning.slow._search import OptimalSearch

TASKS = int(os.environ.get("SOFAI_RANDOM_TASKS", "100"))
MEMORY = 256 << 20
HEURISTICS = ("abstractions", "lm_cut")


def try_methods(task):
    return _native.try_optimal_methods(compiled(task), 60, MEMORY)


def check_methods(solved):
    """Holds every method to the optimal costs, and counts the tasks on which each did anything."""
    used = Counter()
    for seed, task, cost in solved:
        figures = try_methods(task)
        if not figures:
            continue
        for search in ("blind", *HEURISTICS):
            assert figures[search] == pytest.approx(cost), (seed, search)
        for heuristic in HEURISTICS:
            assert figures.get(f"{heuristic}_excess", 0) <= 1e-6, (seed, heuristic)
        used.update(name for name, figure in figures.items() if figure > 0)
    return used


def generated(domain, size):
    return loads(domains.domain_text(domain), domains.generate(domain, size))


def solve(task, **options):
    engine = _native.Search(compiled(task), MEMORY, optimal=True, **options)
    return engine, engine.run(120)


def is_minimised(task):
    """Whether the metric is to be minimised, and has a value."""
    if metric_of(task) == "maximize":
        return False
    plan = _native.Search(compiled(task), MEMORY).run(120)
    return plan is None or task.validate(plan.steps()).value is not None


@pytest.mark.seeded
@pytest.mark.parametrize(
    "features", [FEATURES, CLASSICAL, {"types", "negation", "costs"}], ids=["all", "adl", "strips"]
)
def test_no_method_loses_the_optimal_cost_in_any_language(features):
    solved = (each for each in solved_tasks(features) if is_minimised(each.task))
    used = check_methods(islice(solved, TASKS))
    assert min(used["abstractions_start"], used["lm_cut_start"]) > TASKS / 10
    assert used["symmetric"] > 0


@pytest.mark.seeded
@pytest.mark.parametrize("extras", [{"one-way"}, EXTRAS], ids=["strips", "all"])
def test_no_method_loses_the_optimal_cost_where_much_can_be_pruned(extras):
    used = check_methods(
        (seed, *solved_depot(random.Random(seed), extras)) for seed in range(TASKS)
    )
    assert min(used["abstractions_start"], used["symmetric"]) > TASKS / 4
    assert min(used["stubborn"], used["dead_ends"]) > 0


def test_the_abstractions_of_a_small_task_become_exact():
    figures = try_methods(generated("hanoi", 3))
    assert figures["lm_cut_start"] < figures["abstractions_start"] == figures["blind"]


def test_equal_objects_are_told_apart_only_in_the_plan():
    balls = [f"b{number}" for number in range(30)]
    task = loads(
        """(define (domain d) (:predicates (at ?b ?r) (in ?r) (holds ?b) (free) (door ?r ?s))
          (:action go :parameters (?r ?s) :precondition (and (in ?r) (door ?r ?s))
            :effect (and (not (in ?r)) (in ?s)))
          (:action pick :parameters (?b ?r) :precondition (and (in ?r) (at ?b ?r) (free))
            :effect (and (not (at ?b ?r)) (not (free)) (holds ?b)))
          (:action drop :parameters (?b ?r) :precondition (and (in ?r) (holds ?b))
            :effect (and (at ?b ?r) (free) (not (holds ?b)))))""",
        f"""(define (problem p) (:domain d) (:objects here there {" ".join(balls)})
          (:init (in here) (free) (door here there) (door there here)
            {" ".join(f"(at {ball} here)" for ball in balls)})
          (:goal (and {" ".join(f"(at {ball} there)" for ball in balls)})))""",
    )
    engine, plan = solve(task, shares={"lookahead": 0, "width": 0})
    assert (engine.status, engine.worker, len(plan)) == ("optimal", "a-star", 4 * 30 - 1)
    assert check_plan(task, plan).valid


def test_the_plan_and_the_work_do_not_depend_on_threads_or_pauses():
    task = generated("blocksworld", 10)
    engine, plan = solve(task)
    assert engine.work["a-star"] > 1e7  # enough for threads, and for several rounds of abstractions
    paused = _native.Search(compiled(task), MEMORY, optimal=True, threads=3)
    while (other := paused.run(1e-3)) is None:
        assert paused.status == "searching"
    assert (other.steps(), paused.worker) == (plan.steps(), engine.worker)


def test_the_lower_bound_rises_to_the_optimal_cost_and_no_further():
    engine = _native.Search(compiled(puzzle_task(3)), MEMORY, optimal=True)
    bounds = []
    while (plan := engine.run(1e-4)) is None:
        bounds.append(engine.lower_bound)
    assert [*bounds, len(plan)] == sorted([*bounds, engine.lower_bound])


def test_an_optimal_plan_of_another_solver_is_only_proved():
    task = generated("blocksworld", 8)
    _, plan = solve(task)
    proposal = OptimalSearch().solve(task, Context(Budget(120), plan.steps()))
    assert (proposal.optimal, proposal.worker) == (True, "given-plan")
    assert proposal.answer.steps() == plan.steps()


def test_a_dearer_plan_of_another_solver_is_not_called_optimal():
    task = roads_task("ab bc cd ad", "a", "d")
    state, detour = task.initial_state, []
    for road in ("a b", "b c", "c d"):
        detour += [step for step in task.applicable_actions(state) if road in step]
        state = task.apply(state, detour[-1])
    proposal = OptimalSearch().solve(task, Context(Budget(120), detour))
    assert (proposal.optimal, len(proposal.answer)) == (True, 1)


@pytest.mark.parametrize("previous", ["(dear)", "(cheap)"])
def test_an_earlier_plan_does_not_stand_in_for_the_proof(previous):
    domain = """(define (domain d) (:predicates (done)) (:functions (total-cost))
      (:action dear :effect (and (done) (increase (total-cost) 100)))
      (:action cheap :effect (and (done) (increase (total-cost) 5))))"""
    problem = "(define (problem p) (:init) (:goal (done)) (:metric minimize (total-cost)))"
    result = Planner(s1="none", s2="search-opt").solve(loads(domain, problem), 60, previous)
    assert (result.plan, result.optimal) == (["(cheap)"], True)
