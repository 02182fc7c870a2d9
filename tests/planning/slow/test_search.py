import math
import random
import time
from contextlib import suppress
from itertools import combinations, pairwise

import pytest
from small_tasks import pigeons_task, roads_task

from sofai.core import Budget, Context, GaveUp, OutOfTime, Unsolvable
from sofai.pddl import load, loads
from sofai.planning import domains
from sofai.planning.slow._search import OptimalSearch, Search


def search(task, hint=None, seconds=20.0, memory_limit=None):
    return Search(memory_limit).solve(task, Context(Budget(seconds), hint))


@pytest.mark.parametrize("domain", domains.NAMES)
def test_it_solves_every_bundled_domain(domain):
    task = loads(domains.domain_text(domain), domains.generate(domain, 7))
    assert task.validate(search(task).answer.steps()).valid


def test_the_optimal_search_minimises_cost_and_not_length():
    task = loads(
        """(define (domain toll) (:predicates (at ?x)) (:functions (total-cost) (toll ?a ?b))
             (:action go :parameters (?a ?b) :precondition (at ?a)
               :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b)))))""",
        """(define (problem p) (:domain toll) (:objects a b c) (:goal (at c))
             (:init (at a) (= (toll a c) 9) (= (toll a b) 2) (= (toll b c) 3))
             (:metric minimize (total-cost)))""",
    )
    proposal = OptimalSearch().solve(task, Context(Budget(20)))
    assert proposal.answer.steps() == ["(go a b)", "(go b c)"]
    assert proposal.optimal


ROADS = "ab bc ax cd"


def test_it_completes_a_hint():
    task = roads_task(ROADS, "a", "d")
    (detour,) = [step for step in task.applicable_actions(task.initial_state) if "a b" in step]
    proposal = search(task, [detour])
    assert proposal.answer.steps()[0] == detour
    assert "completed a prefix of 1 step" in proposal.note
    assert task.validate(proposal.answer.steps()).valid


def test_a_hint_into_a_dead_end_proves_nothing():
    task = roads_task(ROADS, "a", "d")
    (trap,) = [step for step in task.applicable_actions(task.initial_state) if "a x" in step]
    assert task.validate(search(task, [trap]).answer.steps()).valid


def test_redundant_steps_are_removed():
    task = loads(domains.domain_text("hanoi"), domains.generate("hanoi", 1))
    (step,) = search(task).answer.steps()
    _, disc, start, end = step.strip("()").split()
    there_and_back = [step, f"(move {disc} {end} {start})"]
    assert search(task, there_and_back).answer.steps() == [step]


def test_it_proves_a_task_unsolvable_by_exhausting_it():
    with pytest.raises(Unsolvable, match="expanded"):
        search(pigeons_task(4))


def test_it_stops_at_its_deadline():
    began = time.perf_counter()
    with pytest.raises(OutOfTime):
        search(pigeons_task(20), seconds=0.1)
    assert time.perf_counter() - began < 5  # exhausting it would take hours


def test_it_stops_at_its_memory_cap():
    with pytest.raises(GaveUp, match="memory limit of 1 MiB"):
        search(pigeons_task(20), memory_limit=1)


def test_short_slices_lose_no_work():
    task = loads(domains.domain_text("blocksworld"), domains.generate("blocksworld", 40))
    whole = search(task)
    session = Search().open_session(task)
    sliced = None
    while sliced is None:
        with suppress(OutOfTime):
            sliced = session.resume(Context(Budget(0.0002), spare_seconds=60))
    assert sliced.note == whole.note  # the same number of expansions
    assert sliced.answer.steps() == whole.answer.steps()


def test_it_improves_a_whole_plan_that_it_is_given_until_that_is_optimal():
    task = roads_task("ab bc cd de ae", "a", "e")
    detour = ["(go a b)", "(go b c)", "(go c d)", "(go d e)"]
    session = Search().open_session(task)
    proposal = session.resume(Context(Budget(20), detour))
    while not proposal.optimal:
        proposal = session.resume(Context(Budget(20), proposal.answer.steps()))
    assert len(proposal.answer) == session.lower_bound == 1


@pytest.mark.parametrize("memory_limit", [5, 50])
def test_a_condition_too_large_to_ground_goes_to_the_lifted_search(memory_limit):
    objects = " ".join(f"o{number}" for number in range(150))
    task = loads(
        """(define (domain wide) (:predicates (marked ?x) (done))
             (:action mark :parameters (?x) :effect (marked ?x))
             (:action finish :effect (done) :precondition
               (exists (?a ?b ?c ?d) (and (marked ?a) (marked ?b) (marked ?c) (marked ?d)))))""",
        f"(define (problem p) (:domain wide) (:objects {objects}) (:init) (:goal (done)))",
    )
    assert search(task, memory_limit=memory_limit).answer.steps()[1:] == ["(finish)"]
    with pytest.raises(GaveUp, match="memory limit"):
        OptimalSearch(memory_limit).solve(task, Context(Budget(60)))


def test_it_solves_every_warehouse_whose_batteries_must_be_recharged(data):
    folder = data / "warehouse" / "battery"
    for problem in folder.glob("*-*.pddl"):
        task = load(folder / "domain.pddl", problem)
        assert task.validate(search(task, seconds=60).answer.steps()).valid


def test_improvement_finds_a_short_round_of_a_town():
    rng = random.Random(0)
    houses = {f"h{number}": (rng.randrange(100), rng.randrange(100)) for number in range(40)}
    far = {(a, b): round(math.dist(houses[a], houses[b])) for a in houses for b in houses}
    task = loads(
        """(define (domain post) (:predicates (at ?h) (served ?h))
             (:functions (total-cost) (far ?a ?b))
             (:action go :parameters (?a ?b) :precondition (at ?a)
               :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (far ?a ?b))))
             (:action serve :parameters (?h) :precondition (at ?h) :effect (served ?h)))""",
        f"""(define (problem p) (:domain post) (:objects {" ".join(houses)})
              (:init (at h0) {" ".join(f"(= (far {a} {b}) {far[a, b]})" for a, b in far)})
              (:goal (and {" ".join(f"(served {house})" for house in houses)}))
              (:metric minimize (total-cost)))""",
    )
    target = two_opt_length(list(houses), far)
    session = Search().open_session(task)
    costs = [math.inf]
    while costs[-1] > target:  # it ends with OutOfTime if no such plan is found
        costs.append(task.validate(session.resume(Context(Budget(60))).answer.steps()).value)
    assert costs[1] > target >= costs[-1]


def two_opt_length(route, far):
    """Reverses parts of a route that starts at a fixed place, while that shortens it."""

    def length(stops):
        return sum(far[leg] for leg in pairwise(stops))

    while True:
        cuts = combinations(range(1, len(route) + 1), 2)
        best = min((route[:a] + route[a:b][::-1] + route[b:] for a, b in cuts), key=length)
        if length(best) >= length(route):
            return length(route)
        route = best


def test_a_first_plan_takes_the_cheaper_of_two_steps_that_do_the_same():
    task = loads(
        """(define (domain air) (:predicates (at ?p) (route ?p ?q)) (:functions (total-cost))
             (:action fast :parameters (?p ?q) :precondition (and (at ?p) (route ?p ?q))
               :effect (and (not (at ?p)) (at ?q) (increase (total-cost) 101)))
             (:action slow :parameters (?p ?q) :precondition (and (at ?p) (route ?p ?q))
               :effect (and (not (at ?p)) (at ?q) (increase (total-cost) 100))))""",
        """(define (problem p) (:domain air) (:objects a b c) (:goal (at c))
             (:init (at a) (route a b) (route b c)) (:metric minimize (total-cost)))""",
    )
    assert search(task, ["(fast a b)"]).answer.steps() == ["(slow a b)", "(slow b c)"]


def test_a_first_plan_takes_one_step_in_place_of_a_detour():
    task = loads(
        """(define (domain roads) (:predicates (at ?p) (road ?p ?q))
             (:action go :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q))
               :effect (and (not (at ?p)) (at ?q))))""",
        """(define (problem p) (:domain roads) (:objects a aside b c) (:goal (at c))
             (:init (at a) (road a aside) (road aside b) (road a b) (road b c)))""",
    )
    found = search(task, ["(go a aside)", "(go aside b)"])
    assert (found.worker, found.answer.steps()) == ("prefix", ["(go a b)", "(go b c)"])


def test_a_first_plan_serves_the_places_on_its_way():
    stops = range(2, 22, 2)
    task = loads(
        """(define (domain line) (:predicates (served ?s)) (:functions (x) (place ?s))
             (:action right :effect (increase (x) 1))
             (:action left :effect (decrease (x) 1))
             (:action serve :parameters (?s) :precondition (= (x) (place ?s))
               :effect (served ?s)))""",
        f"""(define (problem p) (:domain line) (:objects {" ".join(f"s{n}" for n in stops)})
              (:init (= (x) 0) {" ".join(f"(= (place s{n}) {n})" for n in stops)})
              (:goal (and {" ".join(f"(served s{n})" for n in stops)})))""",
    )
    assert len(search(task).answer) == max(stops) + len(stops)
