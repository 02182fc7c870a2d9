"""A temporal task is `unsolvable`, or has a finding of `sofai check`, only if that is true."""

import os
import random
import re
from math import inf

import pytest
from interpreter import text
from random_timed_tasks import random_dense_task, random_timed_plan, random_timed_task
from timed_interpreter import TimedInterpreter

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._check import check_texts
from sofai.pddl._internal import compiled
from sofai.planning import Planner

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))


def action(name, duration, effect, condition="(and)"):
    return (
        f"(:durative-action {name} :parameters () :duration {duration} "
        f":condition {condition} :effect (and {effect}))"
    )


def texts_of(actions, init=""):
    domain = f"""(define (domain kiln) (:requirements :durative-actions :numeric-fluents)
      (:predicates (hot) (cold) (done)) (:functions (reading) (logged)) {" ".join(actions)})"""
    return domain, f"(define (problem p) (:domain kiln) (:init {init}) (:goal (done)))"


def search(task):
    return Planner(s1="none", s2="search", improve="off").solve(task, 20)


FIVE, DONE = "(= ?duration 5)", "(at end (done))"
FIRE = action("fire", FIVE, f"(at start (hot)) (at end (assign (logged) (reading))) {DONE}")
MEASURE = action("measure", "(= ?duration 1)", "(at end (assign (reading) 9))", "(at start (hot))")
SHARE = "(at start (increase (reading) 1)) (at end (assign (logged) (/ 10 (reading))))"
COUNT = "(at start (assign (reading) 0)) (at end (increase (reading) 1))"
HOT, AT_ONCE = "(over all (hot))", "1: (fire) [0]"
HEAT = action("heat", FIVE, "(at end (hot))", "(at start (done))")
SOLVABLE = {
    "another step sets what the end reads": ([FIRE, MEASURE], "", "0: (fire) [5] 1: (measure) [1]"),
    "its start changes a divisor": (
        [action("fire", FIVE, f"{SHARE} {DONE}")],
        "(= (reading) 0)",
        "0: (fire) [5]",
    ),
    "its start gives a first value": (
        [action("fire", FIVE, f"{COUNT} {DONE}")],
        "",
        "0: (fire) [5]",
    ),
    "its start sets a bound of its end": (
        [
            action(
                "fire",
                f"(and (at end (= ?duration (reading))) {FIVE})",
                f"(at start (assign (reading) 5)) {DONE}",
            )
        ],
        "",
        "0: (fire) [5]",
    ),
    "it lasts 0": ([action("fire", "(= ?duration 0)", DONE, HOT)], "", AT_ONCE),
    "it may last 0": ([action("fire", "(<= ?duration 9)", DONE, HOT)], "", AT_ONCE),
    "a function lets it last 0": (
        [action("fire", "(= ?duration (* 2 (reading)))", DONE, HOT)],
        "(= (reading) 0)",
        AT_ONCE,
    ),
    "it lasts 0, and its invariant reads no value": (
        [action("fire", "(= ?duration 0)", DONE, "(over all (> (reading) 1))")],
        "",
        AT_ONCE,
    ),
    "it lasts 0, and its invariants contradict each other": (
        [action("fire", "(= ?duration 0)", DONE, f"(and {HOT} (over all (not (hot))))")],
        "",
        AT_ONCE,
    ),
    "it lasts 0, and its invariant comes later": (
        [action("fire", "(= ?duration 0)", DONE, HOT), HEAT],
        "",
        AT_ONCE,
    ),
    "it lasts 0, and an effect has an invariant": (
        [action("fire", "(= ?duration 0)", f"(when {HOT} {DONE})")],
        "",
        AT_ONCE,
    ),
}


@pytest.mark.parametrize("case", SOLVABLE)
def test_a_task_with_a_plan_is_never_said_to_have_none(case):
    actions, init, plan = SOLVABLE[case]
    domain, problem = texts_of(actions, init)
    task = loads(domain, problem)
    assert task.validate(plan).valid
    assert search(task).status in ("solved", "failed")
    for finding in check_texts(domain, [problem]):
        assert "never apply" not in finding.message
        assert finding.severity == "note"
    assert task.warnings == []


@pytest.mark.parametrize(
    ("duration", "init"), [(FIVE, ""), ("(>= ?duration (* 2 (reading)))", "(= (reading) 1)")]
)
def test_a_step_that_takes_time_is_still_said_to_lack_its_invariant(duration, init):
    (warning,) = loads(*texts_of([action("fire", duration, DONE, HOT)], init)).warnings
    assert "no action makes 'hot' true" in warning


NEVER_MEASURE = MEASURE.replace("(hot)", "(cold)")
FLUENT_DURATION = action(
    "fire", "(= ?duration (reading))", f"{DONE} (at end (assign (reading) 4))", HOT
)


@pytest.mark.parametrize(
    ("actions", "init", "cause"),
    [
        ([FIRE], "", "Neither :init nor any step gives a value for (reading)."),
        ([FIRE, NEVER_MEASURE], "", "Neither :init nor any step gives a value for (reading)."),
        ([action("fire", FIVE, DONE, HOT)], "", "(hot) is not in :init, and no action makes it"),
        ([FLUENT_DURATION], "(= (reading) 5)", "(hot) is not in :init, and no action makes it"),
        (
            [action("fire", FIVE, DONE)],
            "(at 2 (hot)) (at 2 (not (hot)))",
            "The timed literals (at 2 (hot)) and (at 2 (not (hot))) interfere.",
        ),
    ],
)
def test_a_task_without_a_plan_is_still_proved_so(actions, init, cause):
    result = search(loads(*texts_of(actions, init)))
    assert result.status == "unsolvable"
    assert cause in result.reason


def goal_met_by(state, initial):
    """All that has changed since the initial state."""
    gained = state.facts - initial.facts
    lost = [("not", fact) for fact in initial.facts - state.facts]
    values = [
        ("=", fluent, f"{value:.12f}")
        for fluent, value in state.values.items()
        if value != initial.values.get(fluent)
    ]
    return text(("and", *sorted(map(text, [*gained, *lost, *values]))))


@pytest.mark.seeded
@pytest.mark.parametrize("random_task", [random_timed_task, random_dense_task])
def test_what_a_random_plan_does_is_never_ruled_out(random_task):
    instants = 0
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        domain, problem = random_task(rng)
        interpreter = TimedInterpreter(domain, problem)
        plan = random_timed_plan(rng, interpreter)
        while plan and interpreter.run(plan)[0] is None:
            plan.pop()
        goal = goal_met_by(interpreter.run(plan)[0], interpreter.initial)
        task = loads(domain, re.sub(r"\(:goal .*", f"(:goal {goal})", problem[:-1]) + ")")
        others = {name: 0 for name in _native.worker_names() if name != "reachability"}
        proof = _native.Search(compiled(task), 64 << 20, shares=others)
        proof.run(20)
        assert proof.status == "nothing left", seed
        *_, idle_actions = _native.survey(compiled(task), inf, 64 << 20)
        taken = {step.strip("()").split()[0] for _, step, _ in plan}
        assert taken.isdisjoint(name for (_, name, _), _ in idle_actions), seed
        instants += any(duration == 0 for _, _, duration in plan)
    assert instants > EXAMPLES / 20
