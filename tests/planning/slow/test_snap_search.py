"""The search over starts and ends: overlap, waiting, chosen durations and steps of duration 0."""

import os
import random
from collections import Counter

import pytest
from exhaustive_timed import random_tiny_task, shortest_plan
from timed_interpreter import TimedInterpreter
from timed_steps import action, timed_task

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled, planning_form
from sofai.pddl._text import timed_parts
from sofai.planning import Planner

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "40"))
ONLY_SNAPS = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", "snaps"}, 0)
SPACING = 0.02  # what all the separations of a small plan add up to, at most

BUSY = "(at start (not (free))) (at end (free))"
FREE, DONE = "(at start (free))", "(at end (done))"


def first_plan(task):
    return Planner(s1="none", s2="search", improve="off").solve(task, 20)


def steps_of(plan):
    """(name, start, duration) for each step."""
    parts = map(timed_parts, plan)
    return [(step.strip("()"), float(start), float(duration)) for start, step, duration in parts]


def cost_reached(task, target, shares=None, seconds=20):
    """The search's cost once it is down to `target`, or else when it ends. None without a plan."""
    search = _native.Search(compiled(task), 256 << 20, shares=shares or {})
    cost = None
    while (cost is None or cost > target + SPACING) and (plan := search.run(seconds)) is not None:
        cost = plan.cost
    return cost


def holds(name, duration, atom, condition="(and)"):
    return action(name, duration, f"(at start ({atom})) (at end (not ({atom})))", condition)


def carries(side, other):
    effect = f"(at start ({side})) (at end (not ({side}))) (at end ({side}-done))"
    return action(f"carry-{side}", 5, effect, f"(over all ({other}))")


PASS = action("pass", 10, DONE, "(over all (open))")
OVERLAPS = {
    "a held door": (timed_task([holds("hold", 30, "open"), PASS]), 30),
    "a door held for just as long": (timed_task([holds("hold", 10, "open"), PASS]), 10),
    "a door held as long as needed": (
        timed_task([holds("hold", "(>= ?duration 1)", "open"), PASS]),
        10,
    ),
    "two who carry one table": (
        timed_task(
            [carries("left", "right"), carries("right", "left")],
            goal="(and (left-done) (right-done))",
        ),
        5,
    ),
    "an end that needs what its start lets another step do": (
        timed_task(
            [
                action("ask", 5, f"(at start (asked)) {DONE}", "(at end (answered))"),
                action("answer", 2, "(at end (answered))", "(at start (asked))"),
            ]
        ),
        5,
    ),
    "two copies of one step": (
        timed_task(
            [
                action("push", 4, "(at start (increase (level) 1)) (at end (decrease (level) 1))"),
                action("lift", 3, DONE, "(over all (>= (level) 2))"),
            ]
        ),
        4,
    ),
    "a step that its own start enables": (
        timed_task(
            [
                action(
                    "work",
                    5,
                    f"(at start (forall (?x) (locked ?x))) {DONE}",
                    "(over all (locked door))",
                )
            ],
            predicates="(locked ?x)",
        ),
        5,
    ),
    "a step that a condition of its own start enables": (
        timed_task(
            [action("work", 5, f"(at start (when (free) (open))) {DONE}", "(at end (open))")],
            "(free)",
        ),
        5,
    ),
}

WAITS = {
    "in a disjunction": (
        [action("go", 1, DONE, "(at start (or (open) (free)))")],
        "(at 7 (open)) (at 9 (free))",
    ),
    "in a when": ([action("go", 1, "(at start (when (open) (done)))")], "(at 7 (open))"),
    "under a negation": (
        [
            "(:derived (blocked) (and (open) (free)))",
            action("go", 1, DONE, "(over all (not (blocked)))"),
        ],
        "(open) (free) (at 7 (not (open)))",
    ),
    "that sets a number": (
        [action("go", 1, DONE, "(at start (>= (level) 3))")],
        "(at 7 (= (level) 5))",
    ),
    "that restores what a step deleted": (
        [
            action("use", 1, "(at start (not (free))) (at end (open))", FREE),
            action("go", 1, DONE, f"(and {FREE} (at start (open)))"),
        ],
        "(free) (at 7 (free))",
    ),
}


def charging(duration, rate, need, init="", more=""):
    """The robot charges, and then works for 10."""
    charge = action(
        "charge", duration, f"{BUSY} (at end (increase (level) (* {rate} ?duration)))", FREE
    )
    work = action("work", 10, f"{BUSY} {DONE}", f"(and {FREE} (at start {need}) {more})")
    return timed_task([charge, work], f"(free) {init}")


UP_TO_FULL = "(and (>= ?duration 10) (<= ?duration (* 4 (- 80 (level)))))"
CHARGES = {
    "a bound that means no limit": (charging("(<= ?duration 10000)", 1, "(>= (level) 5)"), 5),
    "no bound": (charging("(>= ?duration 0)", 2, "(>= (level) 30)"), 15),
    "a lower bound alone": (charging("(>= ?duration 4)", 2, "(>= (level) 30)"), 15),
    "a capacity": (charging(UP_TO_FULL, 0.25, "(>= (level) 5)"), 20),
    "less than its lower bound": (charging(UP_TO_FULL, 0.25, "(>= (level) 1)"), 10),
    "a deadline": (
        charging(
            UP_TO_FULL, 0.25, "(>= (level) 5)", "(open) (at 200 (not (open)))", "(at end (open))"
        ),
        20,
    ),
    "an exact level": (charging("(<= ?duration 100)", 2, "(= (level) 30)"), 15),
    "a strict comparison": (charging("(<= ?duration 100)", 2, "(> (level) 30)"), 15.001),
    "a square": (charging("(<= ?duration 100)", "?duration", "(>= (level) 49)"), 7),
}


@pytest.mark.parametrize("name", OVERLAPS)
def test_steps_overlap_where_they_must(name):
    task, makespan = OVERLAPS[name]
    assert task.validate(first_plan(task).plan, tolerance=0.01).valid
    assert cost_reached(task, makespan) == pytest.approx(makespan, abs=SPACING)


@pytest.mark.parametrize("name", WAITS)
def test_a_step_waits_for_a_timed_literal(name):
    task = timed_task(*WAITS[name])
    assert first_plan(task).status == "solved"
    assert cost_reached(task, 8, ONLY_SNAPS) == pytest.approx(8, abs=SPACING)


@pytest.mark.parametrize("name", CHARGES)
def test_a_first_plan_charges_once_and_for_as_long_as_it_needs(name):
    task, duration = CHARGES[name]
    charge, work = steps_of(first_plan(task).plan)
    assert (charge, work[0]) == (("charge", 0, duration), "work")
    assert cost_reached(task, 1e9, ONLY_SNAPS) == pytest.approx(duration + 10, abs=SPACING)


@pytest.mark.parametrize("name", [name for name in CHARGES if name != "an exact level"])
def test_a_plan_of_the_one_step_form_is_given_the_durations_that_it_needs(name):
    task, duration = CHARGES[name]
    steps = check_plan(planning_form(task), ["(charge)", "(work)"], 20)
    assert steps.correctness == 1
    assert check_plan(task, steps.plan).plan.cost == pytest.approx(duration + 10.002)


def test_a_need_is_spread_over_several_steps_if_one_cannot_meet_it():
    task = charging("(<= ?duration 10)", 1, "(>= (level) 25)")
    assert cost_reached(task, 35, ONLY_SNAPS) == pytest.approx(35, abs=SPACING)


def test_a_step_whose_end_must_wait_starts_late_and_is_not_long():
    task = timed_task([action("go", "(>= ?duration 2)", DONE, "(at end (open))")], "(at 50 (open))")
    assert steps_of(first_plan(task).plan) == [("go", 48.002, 2)]


def test_a_duration_passes_the_threshold_of_a_conditional_effect():
    task = timed_task(
        [action("soak", "(<= ?duration 50)", "(at end (when (>= ?duration 8) (done)))")]
    )
    assert cost_reached(task, 8, ONLY_SNAPS) == 8


TAP = action("tap", 0, f"{BUSY} {DONE}", FREE)


def test_a_step_of_duration_0_that_clashes_with_itself_is_avoided():
    task = timed_task([TAP, action("ring", 4, DONE, FREE)], "(free)")
    assert steps_of(first_plan(task).plan) == [("ring", 0, 4)]


@pytest.mark.parametrize("init", ["(free)", "(free) (at 3 (open))"])
def test_the_reason_names_such_a_step_if_it_is_the_only_way(init):
    result = first_plan(timed_task([TAP], init))
    assert result.status == "failed"
    assert (
        "(tap), which has the duration 0, but whose start and end clash over (free)"
        in result.reason
    )


def test_a_step_of_duration_0_needs_nothing_over_all():
    task = timed_task(
        [
            action("go", "(<= ?duration 5)", DONE, "(over all (open))"),
            action("shut", 1, "(at end (not (open)))"),
        ],
        "(at 9 (open))",
    )
    assert cost_reached(task, 0, ONLY_SNAPS) == 0


def test_a_step_whose_condition_over_all_never_holds_may_take_no_time():
    task = timed_task([action("go", "(<= ?duration 5)", DONE, "(over all (open))")])
    assert cost_reached(task, 0, ONLY_SNAPS) == 0


@pytest.mark.parametrize("moment", ["at start", "over all"])
def test_an_effect_at_the_end_may_depend_on_an_earlier_moment(moment):
    passing = action("pass", 10, f"(when ({moment} (open)) {DONE})")
    assert cost_reached(timed_task([holds("hold", 30, "open"), passing]), 30, ONLY_SNAPS) == 30


def test_the_search_gives_up_at_once_when_it_has_tried_every_order():
    jobs = [
        action(name, 10, f"{BUSY} (at end ({name}-done))", f"(and {FREE} (at end (open)))")
        for name in ("left", "right")
    ]
    task = timed_task(jobs, "(free) (open) (at 15 (not (open)))", "(and (left-done) (right-done))")
    assert first_plan(task).status == "failed"


@pytest.mark.seeded
def test_it_does_as_well_as_an_exhaustive_solver():
    seen = Counter()
    for seed in range(EXAMPLES):
        texts = random_tiny_task(random.Random(seed))
        interpreter = TimedInterpreter(*texts)
        plan = shortest_plan(interpreter)
        if not plan:
            continue
        assert interpreter.judge(plan).valid
        makespan = max(start + duration for start, _, duration in plan)
        for shares in (ONLY_SNAPS, None):
            cost = cost_reached(loads(*texts), makespan, shares)
            assert cost is not None and cost <= makespan + SPACING, (seed, plan)
        seen["plans"] += 1
        seen["overlaps"] += makespan < sum(duration for *_, duration in plan)
    assert seen["plans"] >= EXAMPLES / 4
    assert seen["overlaps"] >= EXAMPLES / 10
