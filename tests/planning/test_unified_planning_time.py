"""The engine keeps to a problem's epsilon, self-overlap, timed effects and exact times."""

import random
from fractions import Fraction
from itertools import pairwise

import pytest
import unified_planning.shortcuts as up
from unified_planning.engines import PlanGenerationResultStatus as Solving
from unified_planning.plans import TimeTriggeredPlan

from sofai.planning.unified_planning import SofaiEngine

START, END = up.StartTiming(), up.EndTiming()
OVER_ALL = up.OpenTimeInterval(START, END)


def problem_with(*facts):
    problem = up.Problem("timed")
    return problem, *(problem.add_fluent(name, default_initial_value=False) for name in facts)


def add_action(problem, name, duration, needs=(), gives=()):
    action = up.DurativeAction(name)
    action.set_fixed_duration(duration)
    for condition in needs:
        action.add_condition(START, condition)
    for fact in gives:
        action.add_effect(END, fact, True)
    problem.add_action(action)
    return action


def gluing(seconds=1):
    problem, glued, painted = problem_with("glued", "painted")
    glue = add_action(problem, "glue", seconds, gives=[glued])
    paint = add_action(problem, "paint", 1, needs=[glued], gives=[painted])
    problem.add_goal(painted)
    return problem, glue, paint


def pumping():
    problem = up.Problem("pumping")
    buckets = problem.add_fluent("buckets", up.IntType(), default_initial_value=0)
    fill = add_action(problem, "fill", 10)
    fill.add_increase_effect(END, buckets, 1)
    problem.add_goal(up.GE(buckets, 3))
    return problem, fill


def timed(*steps):
    return TimeTriggeredPlan([(Fraction(start), a(), Fraction(span)) for start, a, span in steps])


def validate(problem, plan):
    return SofaiEngine().validate(problem, plan)


def their_verdict(problem, plan):
    with up.PlanValidator(name="up_time_triggered_validator") as validator:
        return validator.validate(problem, plan)


def solve(problem):
    return SofaiEngine(s1="none", s2="search").solve(problem, timeout=60)


def solved(problem):
    """The names, starts and ends of the steps of a plan that both validators accept."""
    result = solve(problem)
    assert result.status is Solving.SOLVED_SATISFICING, result.log_messages[-1].message
    assert validate(problem, result.plan)
    assert their_verdict(problem, result.plan)
    steps = sorted(result.plan.timed_actions, key=lambda step: step[0])
    return [(step.action.name, start, start + (span or 0)) for start, step, span in steps]


def test_the_step_at_fault_is_blamed_in_a_plan_of_any_order():
    problem, glue, paint = gluing()
    plan = timed((5, glue, 1), (0, paint, 1))
    assert validate(problem, plan).inapplicable_action is plan.timed_actions[1][1]


@pytest.mark.parametrize("gap", [Fraction(1, 10**5), Fraction(1, 10**30)])
def test_times_and_durations_are_exact(gap):
    problem, glue, paint = gluing()
    problem.add_quality_metric(metric := up.MinimizeMakespan())
    verdict = validate(problem, timed((gap, glue, 1), (1 + 2 * gap, paint, 1)))
    assert verdict.metric_evaluations == {metric: 2 + 2 * gap}
    assert not validate(problem, timed((0, glue, 1), (1, paint, 1)))
    assert not validate(problem, timed((0, glue, 1 + gap), (2, paint, 1)))


def test_an_invariant_counts_even_if_nothing_happens_during_its_step():
    problem, lit, done = problem_with("lit", "done")
    read = add_action(problem, "read", 1, gives=[done])
    read.add_condition(OVER_ALL, lit)
    assert not validate(problem, timed((0, read, 1)))


def test_events_are_an_epsilon_apart():
    problem, glue, paint = gluing()
    problem.epsilon = "0.5"
    assert solved(problem) == [("glue", 0, 1), ("paint", 1.5, 2.5)]
    verdict = validate(problem, timed((0, glue, 1), ("1.4", paint, 1)))
    assert verdict.inapplicable_action.action == paint
    assert "epsilon" in verdict.log_messages[0].message


def test_a_free_duration_grows_to_the_epsilon_and_a_fixed_one_leaves_no_plan():
    problem, glue, _ = gluing(seconds=Fraction(1, 10))
    problem.epsilon = "0.5"
    result = solve(problem)
    assert (result.status, result.plan) == (Solving.UNSOLVABLE_INCOMPLETELY, None)
    assert "epsilon" in result.log_messages[-1].message
    glue.set_closed_duration_interval(Fraction(1, 10), 3)
    assert solved(problem) == [("glue", 0, 0.5), ("paint", 1, 2)]


@pytest.mark.parametrize("seed", range(8))
def test_unrelated_events_are_an_epsilon_apart_too(seed):
    rng = random.Random(seed)
    problem, *facts = problem_with(*(f"done{index}" for index in range(8)))
    for index, fact in enumerate(facts):
        needs = rng.sample(facts[:index], min(index, rng.randrange(3)))
        action = add_action(problem, f"do{index}", Fraction(rng.randrange(7, 30), 7), needs, [fact])
        if index and rng.random() < 0.5:
            action.add_condition(OVER_ALL, rng.choice(facts[:index]))
        problem.add_goal(fact)
    problem.epsilon = Fraction(2, 3)
    times = sorted({0, *(time for _, *times in solved(problem) for time in times)})
    assert min(later - earlier for earlier, later in pairwise(times)) >= problem.epsilon


def test_a_step_overlaps_its_copy_only_if_the_problem_allows_it():
    problem, fill = pumping()
    steps = solved(problem)
    assert len(steps) == 3
    assert all(earlier[2] <= later[1] for earlier, later in pairwise(steps))
    at_once = timed((0, fill, 10), (1, fill, 10), (2, fill, 10))
    assert validate(problem, at_once).inapplicable_action is at_once.timed_actions[1][1]
    problem.self_overlapping = True
    assert validate(problem, at_once)
    assert solved(problem)[-1][2] < 11


def test_other_steps_are_found_where_the_copies_cannot_take_turns():
    problem, fill = pumping()
    is_open = problem.add_fluent("open", default_initial_value=True)
    problem.add_timed_effect(up.GlobalStartTiming(25), is_open, False)
    fill.add_condition(OVER_ALL, is_open)
    fetch = add_action(problem, "fetch", 100)
    fetch.add_increase_effect(END, problem.fluent("buckets"), 1)
    assert "fetch" in [name for name, *_ in solved(problem)]


def test_two_steps_do_not_set_one_fact_at_one_time():
    problem, dusty, *done = problem_with("dusty", "sawn", "sanded")
    saw, sand = (add_action(problem, f"get {fact.name}", 1, gives=[fact, dusty]) for fact in done)
    problem.add_goal(up.And(done))
    assert len(solved(problem)) == 2
    assert not validate(problem, timed((0, saw, 1), (0, sand, 1)))


@pytest.mark.parametrize("time", [0, 7, Fraction(22, 3)])
@pytest.mark.parametrize("change", ["assign", "increase", "decrease", "copy", "conditional"])
def test_a_step_waits_for_a_timed_effect_on_a_number(change, time):
    problem, glue, paint = gluing()
    tins = problem.add_fluent("tins", up.IntType(), default_initial_value=0)
    order = problem.add_fluent("order", up.IntType(), default_initial_value=2)
    paint.add_condition(START, up.GE(tins, 1))
    timing = up.GlobalStartTiming(time)
    if change == "increase":
        problem.add_increase_effect(timing, tins, 2)
    elif change == "decrease":
        problem.add_decrease_effect(timing, tins, -2)
    elif change == "conditional":
        problem.add_timed_effect(timing, tins, 2, up.GT(order, 1))
    else:
        problem.add_timed_effect(timing, tins, order if change == "copy" else 2)
    problem.add_quality_metric(up.MinimizeActionCosts({glue: 1, paint: 2}))
    assert SofaiEngine.supports(problem.kind)
    (first, *_), (second, start, _) = solved(problem)
    assert (first, second) == ("glue", "paint")
    assert start > time
    assert bool(validate(problem, timed((0, glue, 1), (2, paint, 1)))) == (time == 0)


def test_a_step_comes_before_a_timed_effect_that_would_stop_it():
    problem, _, paint = gluing()
    tins = problem.add_fluent("tins", up.IntType(), default_initial_value=1)
    paint.add_condition(OVER_ALL, up.GE(tins, 1))
    problem.add_decrease_effect(up.GlobalStartTiming(3), tins, 1)
    assert solved(problem)[-1][2] <= 3


def test_a_durative_action_may_assign_a_formula_to_a_fact():
    problem, glue, _ = gluing()
    dry = problem.add_fluent("dry", default_initial_value=False)
    wait = add_action(problem, "wait", 2)
    wait.add_effect(END, dry, problem.fluent("glued"))
    problem.add_goal(dry)
    assert {name for name, *_ in solved(problem)} == {"glue", "paint", "wait"}
    assert not validate(problem, timed((0, wait, 2), (3, glue, 1)))


def crew_work(count, size):
    """Jobs that take 2 each, and one of the crew."""
    problem, *done = problem_with(*(f"done{number}" for number in range(count)))
    at_work = problem.add_fluent("at_work", up.IntType(), default_initial_value=0)
    crew = problem.add_fluent("crew", up.IntType(), default_initial_value=size)
    for number, fact in enumerate(done):
        job = add_action(problem, f"job{number}", 2, needs=[up.LT(at_work, crew)], gives=[fact])
        job.add_increase_effect(START, at_work, 1)
        job.add_decrease_effect(END, at_work, 1)
        problem.add_goal(fact)
    return problem, crew


def test_more_starts_than_fit_into_a_step_are_still_an_epsilon_apart():
    problem, _ = crew_work(4, size=4)
    problem.epsilon = Fraction(1)
    assert max(end for _, _, end in solved(problem)) < 4 * 3 - 1


def test_a_crew_that_a_timed_effect_sets_works_side_by_side():
    problem, crew = crew_work(12, size=0)
    problem.add_timed_effect(up.GlobalStartTiming(5), crew, 6)
    assert max(end for _, _, end in solved(problem)) < 9.1
