"""Tasks that are hard to ground: the lifted search, the work of grounding, and the memory limit."""

import json
import subprocess
import sys
from contextvars import copy_context

import pytest

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.pddl._plain import PlainTask
from sofai.planning import Planner


def names(count):
    return " ".join(f"o{number}" for number in range(count))


@pytest.mark.parametrize("objects", [5, 110])
def test_a_plan_of_the_lifted_search_meets_the_timed_literals(objects):
    def ride(name, duration, start, end):
        return f"""(:durative-action {name} :duration (= ?duration {duration})
          :condition (at start ({start}))
          :effect (and (at start (not ({start}))) (at end ({end}))))"""

    task = loads(
        f"""(define (domain d) (:predicates (home) (there) (mid) (open) (done) (junk ?a ?b ?c))
          {ride("walk", 100, "home", "there")}
          {ride("taxi1", 1, "home", "mid")} {ride("taxi2", 1, "mid", "there")}
          (:durative-action buy :duration (= ?duration 1)
            :condition (at start (and (there) (open))) :effect (at end (done)))
          (:durative-action tidy :parameters (?a ?b ?c) :duration (= ?duration 1)
            :condition (at start (done)) :effect (at end (junk ?a ?b ?c))))""",
        f"""(define (problem p) (:domain d) (:objects {names(objects)})
          (:init (home) (open) (at 10 (not (open)))) (:goal (done)))""",
    )
    result = Planner("none", "search", improve="off").solve(task)
    assert [step.split()[1] for step in result.plan] == ["(taxi1)", "(taxi2)", "(buy)"]
    assert task.validate(result.plan).valid
    assert (result.trace.attempts[-1].worker.startswith("lifted")) == (objects == 110)


@pytest.mark.parametrize("shares", [{}, {"given-plan": 0}], ids=["taken in", "not taken in"])
def test_a_dear_plan_of_the_lifted_search_is_not_the_last_before_a_proof(shares):
    task = loads(
        """(define (domain d) (:predicates (halfway) (done) (junk ?a ?b ?c))
          (:functions (total-cost))
          (:action direct :effect (and (done) (increase (total-cost) 10)))
          (:action first :effect (and (halfway) (increase (total-cost) 1)))
          (:action second :precondition (halfway) :effect (and (done) (increase (total-cost) 1)))
          (:action tidy :parameters (?a ?b ?c) :precondition (done) :effect (junk ?a ?b ?c)))""",
        f"""(define (problem p) (:domain d) (:objects {names(90)}) (:init (= (total-cost) 0))
          (:goal (done)) (:metric minimize (total-cost)))""",
    )
    engine = _native.Search(compiled(task), 1 << 30, shares={**shares, "parts": 0, "lifted": 0})
    assert (engine.run(60).cost, engine.worker) == (10, "lifted-width")
    plans = list(iter(lambda: engine.run(60), None))
    assert ([plan.cost for plan in plans], engine.status) == ([2], "optimal")


def test_the_work_of_grounding_a_chain_of_actions_is_linear():
    def work(length):
        facts = " ".join(f"(p{number})" for number in range(length + 1))
        actions = " ".join(
            f"(:action a{n} :precondition (p{n}) :effect (and (p{n + 1}) (not (p{n}))))"
            for n in range(length)
        )
        task = loads(
            f"(define (domain d) (:predicates {facts}) {actions})",
            f"(define (problem p) (:domain d) (:init (p0)) (:goal (p{length})))",
        )
        engine = _native.Search(compiled(task), 1 << 30)
        assert len(engine.run(60)) == length
        return engine.work["grounding"]

    assert work(8000) < 4.5 * work(2000)


def closure():
    edges = " ".join(f"(e o{number} o{number + 1})" for number in range(1, 599))
    return (
        """(define (domain d) (:predicates (e ?x ?y) (can ?x ?y) (path ?x ?y))
          (:derived (path ?x ?y) (or (e ?x ?y) (exists (?z) (and (path ?x ?z) (path ?z ?y)))))
          (:action a :parameters (?x ?y) :precondition (can ?x ?y) :effect (e ?x ?y)))""",
        f"""(define (problem p) (:domain d) (:objects {names(600)})
          (:init {edges} (can o0 o1)) (:goal (path o0 o599)))""",
    )


def huge_effect():
    return (
        """(define (domain d) (:predicates (r ?x ?y) (g) (h))
          (:action a :effect (and (h) (forall (?x ?y) (r ?x ?y))))
          (:action b :parameters (?x) :precondition (and (h) (r ?x ?x)) :effect (g)))""",
        f"(define (problem p) (:domain d) (:objects {names(3000)}) (:init) (:goal (g)))",
    )


def many_joins():
    """Each join keeps an index of its own over the same large predicate."""
    actions = " ".join(
        f"""(:action use{number} :parameters (?x ?y)
          :precondition (and (key ?y) (r ?x ?y)) :effect (and (g) (not (r ?x ?y))))"""
        for number in range(40)
    )
    return (
        f"""(define (domain d) (:predicates (r ?x ?y) (key ?x) (g) (h)) {actions}
          (:action link :parameters (?x ?y) :effect (r ?x ?y))
          (:action forge :parameters (?x) :precondition (r ?x ?x) :effect (key ?x)))""",
        f"(define (problem p) (:domain d) (:objects {names(500)}) (:init) (:goal (and (g) (h))))",
    )


SOLVE = """
import json, sys
from sofai.pddl import loads
from sofai.planning import Planner

def peak_mib():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024

texts, options = json.load(sys.stdin)
planner, task = Planner(**options), loads(*texts)
loaded = peak_mib()
result = planner.solve(task, 120)
print(json.dumps([peak_mib() - loaded, str(result.trace)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("texts", "solver"), [(closure, "search"), (huge_effect, "search"), (many_joins, "search-opt")]
)
def test_the_process_keeps_to_the_memory_limit(texts, solver, threads):
    options = {"s2": solver, "practice": "off", "memory_limit": 48, "threads": threads}
    request = json.dumps([texts(), options]).encode()
    done = subprocess.run([sys.executable, "-c", SOLVE], input=request, capture_output=True)
    growth, trace = json.loads(done.stdout)
    assert "memory limit of 48 MiB" in trace
    assert growth <= 48


def test_the_task_that_is_written_for_an_outside_planner_counts_against_the_limit():
    facts = " ".join(f"(r o{x} o{y})" for x in range(300) for y in range(300))
    task = loads(
        "(define (domain d) (:predicates (r ?x ?y) (g)) (:action a :effect (g)))",
        f"(define (problem p) (:domain d) (:objects {names(300)}) (:init {facts}) (:goal (g)))",
    )

    def write_within(mib):
        _native.current_solve.set(_native.Solve(compiled(task), mib << 20))
        return PlainTask(task).problem

    assert len(copy_context().run(write_within, 64)) > 1 << 20
    with pytest.raises(MemoryError):
        copy_context().run(write_within, 1)
