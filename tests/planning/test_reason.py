"""`Result.reason`: why there is no plan."""

import random
import re
import threading
import time
from itertools import pairwise
from pathlib import Path

import pytest
from interpreter import Interpreter, parse
from random_tasks import FEATURES, random_task
from small_tasks import feature_task, pigeons_task, roads_task

from sofai import _native
from sofai.core import Budget, Context, GaveUp, OutOfTime, Proposal, Unsolvable
from sofai.pddl import load, loads
from sofai.pddl._internal import compiled
from sofai.planning import Planner, domains
from sofai.planning.slow._search import Search

KEYS = Path(__file__).parents[2] / "examples" / "keys"
MEMORY = 1 << 28

FUEL = """(define (domain fuel) (:predicates (at ?p) (road ?p ?q) (pump ?p)) (:functions (fuel))
  (:action drive :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q) (>= (fuel) 2))
    :effect (and (at ?q) (not (at ?p)) (decrease (fuel) 2)))
  (:action fill :parameters (?p) :precondition (and (at ?p) (pump ?p))
    :effect (assign (fuel) 9)))"""


def keys(problem, *changes):
    text = (KEYS / f"{problem}.pddl").read_text()
    for old, new in changes:
        text = text.replace(old, new)
    return loads((KEYS / "domain.pddl").read_text(), text)


def fuel(init, goal="(at d)"):
    roads = "(at a) (road a b) (road b c) (road c d)"
    return loads(
        FUEL, f"(define (problem p) (:objects a b c d) (:init {roads} {init}) (:goal {goal}))"
    )


def explain(task):
    """With all the time that it needs, so that a busy machine gives the same sentences."""
    return _native.why_unsolvable(compiled(task), 60, MEMORY)


class Scripted:
    name = "scripted"

    def __init__(self, outcome):
        self.outcome = outcome

    def solve(self, task, context):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return Proposal(self.outcome)


def test_a_plan_has_no_reason():
    result = Planner(s1="none", s2="search").solve(keys("solvable"))
    assert (result.status, result.reason, result.to_json()["reason"]) == ("solved", None, None)


def test_the_chain_leads_back_to_what_nothing_makes_true():
    task = load(KEYS / "domain.pddl", KEYS / "no-hand.pddl")
    result = Planner(s1="none", s2="search").solve(task)
    assert result.status == "unsolvable"
    assert result.reason.splitlines() == [
        "The goals (at vault) and (has k1) cannot be reached.",
        "(at vault) would come from (move hall vault), which needs (open vault).",
        "(open vault) would come from (unlock k1 hall vault), which needs (has k1).",
        "(has k1) would come from (take k1 kitchen), which needs (handempty).",
        "(handempty) is not in :init, and no action makes it true.",
    ]
    assert result.to_json()["reason"] == result.reason
    assert str(result).splitlines()[1:] == [f"; {line}" for line in result.reason.splitlines()]


def test_only_the_goal_that_is_out_of_reach_is_named():
    task = loads(
        """(define (domain shop) (:types cart dock)
          (:predicates (at ?c - cart ?d - dock) (lane ?a ?b - dock))
          (:action roll :parameters (?c - cart ?a ?b - dock)
            :precondition (and (at ?c ?a) (lane ?a ?b))
            :effect (and (not (at ?c ?a)) (at ?c ?b))))""",
        """(define (problem job) (:objects c1 c2 - cart d1 d2 d3 - dock)
          (:init (at c1 d1) (at c2 d1) (lane d1 d2)) (:goal (and (at c1 d2) (at c2 d3))))""",
    )
    assert explain(task) == [
        "The goal (at c2 d3) cannot be reached.",
        "(at c2 d3) would come from (roll c2 d1 d3), which needs (lane d1 d3).",
        "(lane d1 d3) is not in :init, and no action makes it true.",
    ]


def test_a_fact_that_is_there_only_the_other_way_round():
    assert explain(roads_task("ba", "a", "b"))[-1].endswith("its reverse, (road b a), is there.")


def test_a_key_behind_its_own_door_is_a_circle():
    sentences = explain(keys("solvable", ("k1 kitchen", "k1 vault")))
    assert sentences[3:5] == [
        "(has k1) would come from (take k1 vault), which needs (at vault).",
        "That is a circle, and :init does not start it.",
    ]


def test_a_circle_comes_with_the_link_that_would_break_it():
    sentences = explain(roads_task("ab cd dc", "a", "d"))
    assert sentences[-2:] == [
        "Or else (at c) would come from (go a c), which needs (road a c).",
        "(road a c) is not in :init, and no action makes it true.",
    ]


def test_a_long_chain_keeps_its_two_ends():
    letters = "bcdefghijklmnopqrst"
    sentences = explain(roads_task(" ".join(map("".join, pairwise(letters))), "a", "t"))
    assert len(sentences) == 13
    assert sentences[6] == "... 9 more ..."
    assert sentences[-1].startswith("(road a b) is not in :init")


@pytest.mark.parametrize(
    ("parts", "ending"),
    [
        ({"pre": "(or (never) (and (used ?x) (any)))"}, "(any) is not in :init"),
        ({"pre": "(forall (?z - thing) (imply (= ?z ?x) (never)))"}, "(never) is not in :init"),
        ({"pre": "(exists (?z - thing) (and (used ?z) (never)))"}, "(never) is not in :init"),
        ({"effect": "(when (never) (done))"}, "(never) is not in :init"),
        ({"pre": "(any)", "declare": "(:derived (any) (never))"}, "(never) is not in :init"),
        ({"pre": "(not (never))", "init": "(never)"}, "(never) is in :init, and no action makes"),
        ({"goal": "(not (done))", "init": "(done)"}, "(done) is in :init, and no action makes"),
        (
            {"declare": "(:functions (toll))", "effect": "(and (done) (increase (toll) 1))"},
            "Neither :init nor any step gives a value for (toll).",
        ),
        (
            {"declare": "(:functions (n))", "init": "(= (n) 2)", "pre": "(> (n) 2)"},
            "(> (n) 2) can never hold: (n) is always 2.",
        ),
        (
            {
                "declare": "(:types tool) (:action mend :parameters (?t - tool) :effect (any))",
                "pre": "(any)",
            },
            "(any) would come from 'mend', but the problem has no object of type tool.",
        ),
    ],
)
def test_the_chain_passes_through_every_kind_of_condition(parts, ending):
    assert explain(feature_task(**parts))[-1].startswith(ending)


def test_the_chain_goes_on_to_the_step_that_would_raise_a_number():
    assert explain(fuel("(= (fuel) 1)", "(at b)"))[2:] == [
        "(>= (fuel) 2) can never hold: (fuel) is always 1. "
        "(fill a) would change that, but it needs (pump a).",
        "(pump a) is not in :init, and no action makes it true.",
    ]


def test_goals_that_cannot_hold_together():
    (sentence,) = explain(keys("two-places"))
    assert sentence == "The goals (at hall) and (at vault) cannot hold together."


def test_a_pair_is_found_among_more_states_than_any_search_could_visit():
    blocks = [f"b{number}" for number in range(25)]
    init = " ".join(f"(on-table {block}) (clear {block})" for block in blocks)
    tower = " ".join(f"(on {upper} {lower})" for upper, lower in pairwise(blocks))
    task = loads(
        domains.domain_text("blocksworld"),
        f"""(define (problem p) (:objects {" ".join(blocks)}) (:init (arm-empty) {init})
          (:goal (and {tower} (clear b7))))""",
    )
    assert explain(task) == ["The goals (clear b7) and (on b6 b7) cannot hold together."]


def test_a_one_way_door():
    assert explain(keys("one-way")) == [
        "The goal (at vault) cannot be reached.",
        "(at vault) would come from (move hall vault), which needs (open vault).",
        "(open vault) would come from (unlock k1 hall vault), which needs (at hall) and (has k1).",
        "Those two cannot hold together.",
        "One can get as far as 1 of the 2 goals, without (at vault), in 2 steps: "
        "(move hall kitchen) (take k1 kitchen).",
    ]


def test_how_far_the_fuel_goes():
    assert explain(fuel("(= (fuel) 5)")) == [
        "The goal (at d) cannot be reached.",
        "One can get this far towards it: (drive a b) (drive b c).",
        "Then (drive c d) would be next, but (>= (fuel) 2) does not hold, as (fuel) = 1.",
    ]


def test_a_set_of_goals_of_which_no_pair_fails():
    verdict, how_far = explain(pigeons_task(2))
    assert verdict == (
        "The goals (in p0), (in p1) and (in p2) cannot be reached together, "
        "though any 2 of them can."
    )
    assert how_far.startswith("One can get as far as 2 of the 3 goals, without (in p")


def test_the_smaller_of_two_sets_is_named():
    goals = "(a) (b) (c) (d) (e)"
    actions = [
        f"(:action get-{goal} :precondition (> ({purse}) 0)"
        f" :effect (and ({goal}) (decrease ({purse}) 1)))"
        for goal, purse in zip("abcde", "xxxyy", strict=True)
    ]
    task = loads(
        f"(define (domain d) (:predicates {goals}) (:functions (x) (y)) {' '.join(actions)})",
        f"(define (problem p) (:init (= (x) 2) (= (y) 1)) (:goal (and {goals})))",
    )
    verdict, how_far = explain(task)
    assert verdict == "The goals (d) and (e) cannot be reached together, though each can be alone."
    assert how_far.startswith("One can get as far as 3 of the 5 goals")


def explore(interpreter, most=20):
    """Some reachable states, the actions that apply in them, and whether those are all."""
    states, actions = [interpreter.initial], set()
    for state in states:
        if len(states) > most:
            return states, actions, False
        for step, successor in interpreter.successors(state).items():
            actions.add(parse(step)[0])
            if all(successor[:2] != known[:2] for known in states):
                states.append(successor)
    return states, actions, True


@pytest.mark.seeded
@pytest.mark.parametrize("features", [FEATURES - {"numbers"}, FEATURES], ids=["finite", "numeric"])
def test_what_is_said_of_random_tasks_is_true(features):
    verdicts = 0
    for seed in range(60):
        domain, problem = random_task(random.Random(seed), features - {"costs"})
        interpreter, task = Interpreter(domain, problem), loads(domain, problem)
        states, actions, is_whole = explore(interpreter)
        is_solved = any(all(interpreter.goals_met(state)) for state in states)
        warnings, _, _, idle_actions = _native.survey(compiled(task), 60, MEMORY)
        assert not actions & {place[1] for place, _ in idle_actions}, seed
        assert not (is_solved and any("cannot be reached" in text for _, text in warnings)), seed
        if is_solved or not is_whole or "..." in (verdict := explain(task)[0]):
            continue
        goals = [part for part in parse(f"({verdict})") if isinstance(part, tuple)]
        assert goals, seed
        combine = all if "together" in verdict else any
        for state in map(interpreter.closure, states):
            assert not combine(interpreter.holds(goal, state, {}) for goal in goals), seed
        verdicts += 1
    assert verdicts >= 10


def test_explaining_keeps_the_deadline():
    """It would take a search for each of the 301 goals to show that none can be left out."""
    planner = Planner(s1="none", s2=Scripted(Unsolvable("by counting")))
    task = pigeons_task(300)
    began = time.process_time()
    result = planner.solve(task, 0.2)
    assert time.process_time() - began < 0.4
    assert result.status == "unsolvable"
    assert "cannot be reached together" in result.reason or "by counting" in result.reason


def test_without_time_to_explain_the_proof_is_named():
    assert _native.why_unsolvable(compiled(pigeons_task(50)), 0, MEMORY) == []
    assert _native.why_unsolvable(compiled(pigeons_task(50)), 60, 1000) == []
    planner = Planner(s1="none", s2=Scripted(Unsolvable("by counting")), memory_limit=1)
    assert planner.solve(pigeons_task(400)).reason == (
        "scripted proved that there is no plan (by counting). The cause was not found."
    )


def test_a_timeout_says_how_near_it_came_and_what_could_help():
    fast = Scripted(["(enter p0 h0)", "(enter p1 h1)"])
    slow = Scripted(OutOfTime("expanded 7 states"))
    slow.name = "fd-opt"
    result = Planner(s1=fast, s2=slow).solve(pigeons_task(4))
    opening, partial, timeout, remedies = result.reason.splitlines()
    assert (result.status, opening) == (
        "timeout",
        "The time ran out before a plan was found or ruled out.",
    )
    assert partial.endswith("S1 scripted found a plan that meets 2 of the goals and lacks 3.")
    assert re.fullmatch(r"S2 fd-opt ran out of time after .*: expanded 7 states\.", timeout)
    assert re.findall(r"--[a-z2-]+", remedies) == ["--time-limit", "--s2", "--min-correctness"]


def test_the_search_tells_how_near_it_came():
    session = Search().open_session(pigeons_task(20))
    note = ""
    for _ in range(100):  # a busy machine needs more turns
        with pytest.raises(OutOfTime) as timeout:
            session.resume(Context(Budget(0.03)))
        if "lacked" in (note := str(timeout.value)):
            break
    assert re.fullmatch(r"expanded \d+ states, one of which lacked only \d+ of the .*", note)
    with pytest.raises(OutOfTime, match="had not yet grounded the task"):
        Search().solve(pigeons_task(20), Context(Budget(0)))


def test_a_solve_that_is_stopped_needs_no_advice():
    stop = threading.Event()
    stop.set()
    result = Planner(s1="none", s2="search").solve(pigeons_task(20), stop=stop)
    assert result.reason == "The solve was stopped before a plan was found or ruled out."


@pytest.mark.parametrize("ending", [GaveUp("too hard"), OutOfTime("too slow")])
def test_deadlines_are_named_as_a_likely_cause(ending):
    bakery = load(KEYS.parent / "bakery/domain.pddl", KEYS.parent / "bakery/problem.pddl")
    planner = Planner(s1="none", s2=Scripted(ending))
    assert "The deadlines may not all fit together." in planner.solve(bakery).reason
    assert "deadline" not in planner.solve(bakery.replace(timed=[(8, "(power)")])).reason


def test_a_failure_says_what_became_of_each_solver():
    result = Planner(s1="none", s2=Scripted(GaveUp("too hard"))).solve(pigeons_task(2))
    assert result.status == "failed"
    assert re.fullmatch(r"No solver .*\nS2 scripted gave up after .*: too hard\.", result.reason)
