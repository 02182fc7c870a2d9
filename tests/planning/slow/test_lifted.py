"""The workers that plan without the ground task, each alone. Work is in ticks, and not in time."""

import itertools
import random

import pytest
from lifting import without_grounding

from sofai import _native
from sofai.core import Budget, Context
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled
from sofai.planning import Planner, domains
from sofai.planning.fast._plansformer import Plansformer

BLOCKS = """(define (domain blocks) (:predicates (clear ?x) (low ?x) (on ?x ?y))
  (:action shift :parameters (?x ?from ?to) :precondition (and (clear ?x) (clear ?to) (on ?x ?from))
    :effect (and (not (clear ?to)) (not (on ?x ?from)) (on ?x ?to) (clear ?from)))
  (:action lower :parameters (?x ?from) :precondition (and (clear ?x) (on ?x ?from))
    :effect (and (not (on ?x ?from)) (low ?x) (clear ?from)))
  (:action raise :parameters (?x ?to) :precondition (and (clear ?x) (clear ?to) (low ?x))
    :effect (and (not (clear ?to)) (not (low ?x)) (on ?x ?to))))"""


def names(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def task_of(domain, objects, facts, goals, rest=""):
    name = domain.split()[2].rstrip(")")
    return loads(
        domain,
        f"""(define (problem p) (:domain {name}) (:objects {" ".join(objects)})
          (:init {" ".join(facts)}) (:goal (and {" ".join(goals)})) {rest})""",
    )


def solve_with(worker, task):
    engine = without_grounding(task, worker)
    plan = engine.run(120)
    assert check_plan(task, plan).valid
    return plan, engine.work[worker]


def towers(count, seed):
    def arrangement():
        blocks = random_order.sample(names("b", count), count)
        return [blocks[first : first + 10] for first in range(0, count, 10)]

    def stacked(piles):
        return [f"(on {a} {b})" for pile in piles for a, b in itertools.pairwise(pile)]

    random_order = random.Random(seed)
    start = arrangement()
    ends = [f"(clear {pile[0]}) (low {pile[-1]})" for pile in start]
    return task_of(BLOCKS, names("b", count), stacked(start) + ends, stacked(arrangement()))


@pytest.mark.parametrize("seed", range(3))
def test_goals_are_met_in_an_order_that_moves_a_block_at_most_about_twice(seed):
    plan, _ = solve_with("parts", towers(150, seed))
    assert len(plan) <= 2.2 * 150


def test_the_default_planner_solves_a_task_with_millions_of_ground_steps():
    task = towers(200, seed=0)
    result = Planner("none", "search", improve="off", memory_limit=256).solve(task, 120)
    assert task.validate(result.plan).valid


def test_a_part_is_found_where_even_the_relaxed_plan_is_too_large():
    blocks = names("b", 3000)
    facts = [f"(clear {block}) (low {block})" for block in blocks]
    plan, work = solve_with("parts", task_of(BLOCKS, blocks, facts, ["(on b7 b2999) (on b9 b7)"]))
    assert plan.steps() == ["(raise b7 b2999)", "(raise b9 b7)"]
    assert work < 3000**2 * 10


def test_a_part_gets_the_objects_that_only_its_numbers_call_for():
    domain = """(define (domain mixing) (:types jar) (:predicates (sealed ?j - jar) (served))
      (:functions (amount ?j - jar) (bowl))
      (:action pour :parameters (?j - jar) :precondition (sealed ?j)
        :effect (and (not (sealed ?j)) (increase (bowl) (amount ?j))))
      (:action serve :precondition (>= (bowl) 7) :effect (served)))"""
    jars = names("j", 500)
    facts = [f"(sealed {jar}) (= (amount {jar}) 1)" for jar in jars] + ["(= (bowl) 0)"]
    plan, _ = solve_with("parts", task_of(domain, [*jars, "- jar"], facts, ["(served)"]))
    assert len(plan) == 8


def test_the_conditions_of_a_part_see_the_objects_outside_it():
    domain = """(define (domain plant) (:predicates (running ?m) (safe))
      (:action stop :parameters (?m) :precondition (running ?m) :effect (not (running ?m)))
      (:action lock :precondition (forall (?m) (not (running ?m))) :effect (safe)))"""
    task = task_of(domain, names("m", 60), ["(running m31) (running m58)"], ["(safe)"])
    plan, _ = solve_with("parts", task)
    assert sorted(plan.steps()) == ["(lock)", "(stop m31)", "(stop m58)"]


@pytest.mark.parametrize("worker", ["parts", "lifted"])
def test_relaxed_plans_take_the_cheaper_road(worker):
    domain = """(define (domain roads) (:predicates (at ?p) (road ?a ?b))
      (:functions (toll ?a ?b) (total-cost))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
        :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b)))))"""
    tolls = {"a d": 90, "a b": 2, "b c": 3, "c d": 4}
    facts = [f"(road {ends}) (= (toll {ends}) {toll})" for ends, toll in tolls.items()]
    facts += ["(at a) (= (total-cost) 0)"]
    task = task_of(domain, "abcd", facts, ["(at d)"], "(:metric minimize (total-cost))")
    assert solve_with(worker, task)[0].cost == 9


@pytest.mark.parametrize("worker", ["parts", "lifted"])
def test_a_state_with_a_billion_applicable_steps_is_no_obstacle(worker):
    domain = """(define (domain menu) (:predicates (fresh ?x) (dish ?a ?b) (likes ?g ?x) (fed ?g))
      (:action cook :parameters (?a ?b ?c ?d ?e)
        :precondition (and (fresh ?a) (fresh ?b) (fresh ?c) (fresh ?d) (fresh ?e))
        :effect (and (dish ?a ?b) (not (fresh ?c)) (not (fresh ?d)) (not (fresh ?e))))
      (:action feed :parameters (?g ?a ?b)
        :precondition (and (dish ?a ?b) (likes ?g ?a) (likes ?g ?b) (not (= ?a ?b)))
        :effect (fed ?g)))"""
    foods = names("f", 70)
    facts = [f"(fresh {food})" for food in foods] + ["(likes guest f68) (likes guest f41)"]
    plan, work = solve_with(worker, task_of(domain, [*foods, "guest"], facts, ["(fed guest)"]))
    assert len(plan) == 2
    assert work < 1e7


def test_the_width_search_comes_to_the_steps_that_it_left_out_at_first():
    domain = """(define (domain pairs) (:predicates (fresh) (chosen ?a ?b))
      (:action choose :parameters (?a ?b) :precondition (fresh)
        :effect (and (not (fresh)) (chosen ?a ?b))))"""
    task = task_of(domain, names("o", 120), ["(fresh)"], ["(chosen o119 o118)"])
    assert solve_with("lifted-width", task)[0].steps() == ["(choose o119 o118)"]


def test_parameters_that_no_effect_mentions_need_only_one_witness():
    domain = """(define (domain vote) (:predicates (member ?x) (passed ?motion) (tabled ?motion))
      (:action pass :parameters (?a ?b ?c ?d ?motion)
        :precondition (and (member ?a) (member ?b) (member ?c) (member ?d) (tabled ?motion))
        :effect (and (passed ?motion) (not (tabled ?motion)))))"""
    members = names("m", 100)
    facts = [f"(member {member})" for member in members] + ["(tabled x) (tabled y)"]
    task = task_of(domain, [*members, "x y"], facts, ["(passed x) (tabled x)"])
    engine = without_grounding(task, "lifted-width")
    assert (engine.run(120), engine.status) == (None, "unsolvable")
    assert engine.work["lifted-width"] < 1e5


def test_a_quantifier_looks_only_at_the_facts_that_match():
    domain = """(define (domain field) (:types walker stone line)
      (:predicates (x ?t ?l - line) (y ?t ?l - line) (next ?a ?b - line))
      (:action walk :parameters (?w - walker ?a ?b ?y - line)
        :precondition (and (x ?w ?a) (y ?w ?y) (next ?a ?b)
                           (not (exists (?s - stone) (and (x ?s ?b) (y ?s ?y)))))
        :effect (and (not (x ?w ?a)) (x ?w ?b))))"""
    lines, count = names("l", 400), 20_000
    facts = [f"(next {a} {b})" for a, b in itertools.pairwise(lines)] + ["(x w l0) (y w l0)"]
    facts += [f"(x s{n} l{n % 400}) (y s{n} l{1 + n // 400})" for n in range(count)]
    objects = ["w - walker", *names("s", count), "- stone", *lines, "- line"]
    plan, work = solve_with("lifted-width", task_of(domain, objects, facts, ["(x w l399)"]))
    assert len(plan) == 399
    assert work < 399 * count


def test_a_step_may_change_all_of_very_many_numbers():
    domain = """(define (domain herd) (:functions (age ?x))
      (:action wait :effect (forall (?x) (increase (age ?x) 1))))"""
    herd = names("a", 100_000)
    task = task_of(domain, herd, [f"(= (age {one}) 0)" for one in herd], ["(>= (age a5) 12)"])
    # Changing them one by one in a sorted list would take minutes.
    assert len(without_grounding(task, "lifted-width").run(30)) == 12


def test_numbers_that_come_back_to_their_first_values_give_the_first_state():
    domain = """(define (domain tanks) (:functions (level ?x))
      (:action pour :parameters (?from ?to)
        :precondition (and (> (level ?from) 0) (< (level ?to) 2))
        :effect (and (decrease (level ?from) 1) (increase (level ?to) 1))))"""
    facts = [f"(= (level {tank}) 1)" for tank in "abcd"]
    engine = without_grounding(task_of(domain, "abcd", facts, ["(> (level a) 2)"]), "lifted-width")
    assert (engine.run(120), engine.status) == (None, "unsolvable")
    assert engine.expansions == sum(
        sum(levels) == 4 for levels in itertools.product(range(3), repeat=4)
    )


def work_for_each_state(task):
    """Work that is not counted is taken from the grounding, and can run past the time limit."""
    engine = without_grounding(task, "lifted-width")
    assert (engine.run(120), engine.status) == (None, "unsolvable")
    return engine.work["lifted-width"] / engine.expansions


def test_the_work_of_many_numeric_goals_is_counted():
    domain = """(define (domain stores) (:predicates (open)) (:functions (day) (stock ?x))
      (:action wait :precondition (< (day) 100) :effect (increase (day) 1))
      (:action sell :parameters (?x) :precondition (open) :effect (decrease (stock ?x) 1)))"""
    goods = names("g", 5000)
    facts = [f"(= (stock {good}) 1)" for good in goods] + ["(= (day) 0)"]
    goals = [f"(> (stock {good}) 0)" for good in goods] + ["(> (day) 100)"]
    assert work_for_each_state(task_of(domain, goods, facts, goals)) > len(goals)


def test_the_work_of_a_huge_precondition_is_counted():
    flags = [f"({flag})" for flag in names("f", 5000)]
    domain = f"""(define (domain checks) (:predicates {" ".join(flags)}) (:functions (day))
      (:action wait :precondition (< (day) 1000) :effect (increase (day) 1))
      (:action reset :precondition (and {" ".join(flags)})
        :effect (and {" ".join(f"(not {flag})" for flag in flags)})))"""
    task = task_of(domain, [], [*flags[:-1], "(= (day) 0)"], ["(> (day) 1000)"])
    assert work_for_each_state(task) > len(flags) / 8


def test_a_model_guides_the_lifted_search():
    task = loads(domains.domain_text("blocksworld"), domains.generate("blocksworld", 60, seed=1))
    guidance = []
    Plansformer().open_session(task).resume(Context(Budget(60), guidance=guidance))
    engine = without_grounding(task, "lifted-policy")
    engine.guide(guidance[0])
    plan = engine.run(120)
    assert check_plan(task, plan).valid
    assert engine.worker == "lifted-policy"
    assert len(plan) <= 4 * 60


def test_a_cheaper_plan_can_follow_the_first_without_any_grounding():
    domain = """(define (domain bus) (:predicates (at ?s) (waits ?p) (rides ?p) (home ?p))
      (:constants town village)
      (:action drive :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
      (:action board :parameters (?p) :precondition (and (at town) (waits ?p))
        :effect (and (not (waits ?p)) (rides ?p)))
      (:action alight :parameters (?p) :precondition (and (at village) (rides ?p))
        :effect (and (not (rides ?p)) (home ?p))))"""
    people = names("p", 300)
    facts = ["(at town)", *(f"(waits {person})" for person in people)]
    task = task_of(domain, people, facts, [f"(home {person})" for person in people])
    shares = dict.fromkeys(_native.worker_names(), 0) | {"parts": 1000, "lifted": 0.001}
    engine = _native.Search(compiled(task), 1 << 30, shares=shares)
    lengths = [len(plan) for plan in iter(lambda: engine.run(120), None)]
    assert lengths[0] > lengths[-1] == 2 * len(people) + 1


@pytest.mark.parametrize("worker", ["parts", "lifted"])
@pytest.mark.parametrize("goal", ["(forall (?x) (imply (red ?x) (low ?x)))", "(tidy)"])
def test_a_universal_goal_guides_as_its_instances_do(worker, goal):
    domain = BLOCKS.replace("(low ?x) (on ?x ?y))", "(low ?x) (on ?x ?y) (red ?x) (tidy))")
    domain = domain[:-1] + "(:derived (tidy) (forall (?x) (imply (red ?x) (low ?x)))))"
    blocks = names("b", 100)
    facts = [f"(on {a} {b}) (red {a})" for a, b in itertools.pairwise(blocks)]
    task = task_of(domain, blocks, [*facts, "(clear b0) (low b99)"], [goal])
    plan, work = solve_with(worker, task)
    assert len(plan) == 99
    assert work < 1e8
