"""Planning with durative actions and timed literals."""

import os
import random
import threading
from collections import Counter

import pytest
from random_timed_tasks import random_timed_plan, random_timed_task
from timed_interpreter import TimedInterpreter
from timed_samples import BAKERY, BEST_PLAN, GATE, bakery

from sofai.errors import InputError, OutOfTime
from sofai.pddl import load, loads
from sofai.pddl._internal import planning_form
from sofai.pddl._text import timed_parts
from sofai.planning import Planner

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))


def first_plan(task, **options):
    return Planner(s1="none", s2="search", improve="off").solve(task, 20, **options)


def improved_to(task, cost):
    """The result of improving until the plan is that cheap."""
    stop = threading.Event()

    def on_plan(result):
        assert task.validate(result.plan).value == result.cost
        if result.cost <= cost:
            stop.set()

    return Planner(s2="search", improve="full").solve(task, 20, on_plan=on_plan, stop=stop)


def test_the_command_prints_a_plan_that_validates(run_sofai, capsys):
    assert run_sofai("plan", *BAKERY, "--s2", "search") == 0
    printed = capsys.readouterr().out
    assert printed.startswith("0.000: (shape ada ")
    assert bakery().validate(printed, tolerance=0.01).valid


def test_improvement_shortens_the_makespan_and_proves_nothing():
    result = improved_to(bakery(), 48)
    assert (result.cost, result.optimal) == (48, False)


def test_a_tight_window_is_met():
    task = bakery(("(at 70 ", "(at 48.5 "))
    assert task.validate(first_plan(task).plan).value <= 48.5


def test_a_step_waits_for_the_next_window():
    task = bakery(("(at 70 (not (power)))", "(at 38 (not (power))) (at 100 (power))"))
    assert improved_to(task, 140).cost == 140


def test_another_metric_is_followed():
    task = bakery(
        ("(baking-time ?l - loaf)", "(baking-time ?l - loaf) (price ?o - oven) (bill)"),
        (
            "(at end (baked ?l))",
            "(at end (baked ?l)) (at end (increase (bill) (* ?duration (price ?o))))",
        ),
        ("(at 70 (not (power)))", "(= (price left) 3) (= (price right) 1) (= (bill) 0)"),
        ("(total-time)", "(bill)"),
    )
    assert improved_to(task, 77).cost == 77


def test_a_duration_may_depend_on_the_state():
    task = bakery(
        ("(= ?duration 5)", "(= ?duration (/ 10 (skill)))"),
        ("(baking-time ?l - loaf)", "(baking-time ?l - loaf) (skill)"),
        ("(at end (shaped ?l))", "(at end (shaped ?l)) (at end (increase (skill) 1))"),
        ("(at 70 (not (power)))", "(= (skill) 1)"),
    )
    durations = [float(timed_parts(line)[2]) for line in first_plan(task).plan if "shape" in line]
    assert durations == pytest.approx([10, 5, 10 / 3])


def durations_of(action, plan):
    return sorted(float(timed_parts(line)[2]) for line in plan if action in line)


def test_the_shortest_duration_meets_every_lower_bound():
    fixed = "(= ?duration (baking-time ?l))"
    task = bakery((fixed, "(and (>= ?duration (baking-time ?l)) (>= ?duration 20))"))
    assert durations_of("bake", first_plan(task).plan) == [20, 25, 40]


def test_the_longest_duration_meets_every_upper_bound():
    task = loads(
        """(define (domain battery) (:requirements :durative-actions :numeric-fluents)
          (:functions (level))
          (:durative-action charge :parameters ()
            :duration (and (<= ?duration 20) (<= ?duration (/ (- 100 (level)) 2)))
            :effect (at end (increase (level) (* 2 ?duration)))))""",
        "(define (problem p) (:domain battery) (:init (= (level) 10)) (:goal (= (level) 100)))",
    )
    assert durations_of("charge", first_plan(task).plan) == [5, 20, 20]


def test_a_step_too_short_for_val_is_drawn_out_only_if_its_end_interferes_with_its_start():
    task = bakery(("(= ?duration 5)", "(= ?duration 0.001)"))
    plan = first_plan(task).plan
    assert durations_of("shape", plan) == [0.0011] * 3
    assert task.validate(plan) and task.validate(plan, tolerance=0.01)
    unhindered = bakery(
        ("(= ?duration 5)", "(= ?duration 0.001)"),
        ("(at start (not (idle ?b)))", ""),
        ("(at end (idle ?b))", ""),
    )
    assert durations_of("shape", first_plan(unhindered).plan) == [0.001] * 3


def with_lower_bounds(count):
    bounds = " ".join(f"(>= ?duration (+ (baking-time ?l) {more}))" for more in range(count))
    return bakery(("(= ?duration (baking-time ?l))", f"(and {bounds})"), ("(at 70 ", "(at 700 "))


def test_too_many_bounds_on_a_duration_are_refused_by_name():
    assert durations_of("bake", first_plan(with_lower_bounds(32)).plan) == [43, 56, 71]
    with pytest.raises(InputError, match=r"'bake' has 700 lower bounds, .* limit of 32"):
        planning_form(with_lower_bounds(700))


def test_making_the_planning_form_keeps_to_a_time_limit():
    task = with_lower_bounds(32)
    with pytest.raises(OutOfTime):
        planning_form(task, 0)
    assert first_plan(task).status == "solved"


def test_a_step_is_not_drawn_out_for_its_cost():
    task = bakery(
        ("(= ?duration 5)", "(and (>= ?duration 5) (<= ?duration 100))"),
        ("(baking-time ?l - loaf)", "(baking-time ?l - loaf) (wages)"),
        ("(at end (shaped ?l))", "(at end (shaped ?l)) (at end (increase (wages) ?duration))"),
        ("(at 70 (not (power)))", "(= (wages) 0)"),
        ("(total-time)", "(wages)"),
    )
    assert first_plan(task).cost == 15


@pytest.mark.parametrize(
    ("body", "timed"),
    [("(power)", "(at 500 (power))"), ("(not (power))", "(power) (at 500 (not (power)))")],
)
def test_a_step_waits_for_what_is_derived_from_a_timed_literal(body, timed):
    task = bakery(
        ("(empty ?o - oven)", "(empty ?o - oven) (ready)"),
        ("(:durative-action shape", f"(:derived (ready) {body}) (:durative-action shape"),
        ("(over all (power))", "(over all (ready))"),
        ("(at 8 (power)) (at 70 (not (power)))", timed),
    )
    assert improved_to(task, 540).cost == 540


def test_steps_that_must_overlap_need_no_outside_planner():
    task = loads(*GATE)
    result = first_plan(task)
    assert task.validate(result.plan).value == result.cost == 5


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("kairos", marks=pytest.mark.needs("kairos")),
        pytest.param("lpg", marks=pytest.mark.needs("up_lpg")),
    ],
)
def test_an_outside_planner_gets_the_timed_literals(name):
    task = bakery(("(at 70 ", "(at 200 "))
    result = Planner(s1="none", s2=name).solve(task, 30)
    assert task.validate(result.plan).valid, result.trace


@pytest.mark.needs("up_lpg")
@pytest.mark.parametrize("rate", ["2", "(baking-time ?l)"])
def test_lpg_gets_a_rate_times_the_duration(rate):
    task = bakery(
        ("(baking-time ?l - loaf)", "(baking-time ?l - loaf) (bill)"),
        (
            "(at end (baked ?l))",
            f"(at end (baked ?l)) (at end (increase (bill) (* {rate} ?duration)))",
        ),
        ("(at 70 (not (power)))", "(= (bill) 0)"),
    )
    assert Planner(s1="none", s2="lpg").solve(task, 30).status == "solved"


@pytest.mark.needs("up_lpg")
def test_lpg_declines_a_free_duration():
    task = bakery(("(= ?duration 5)", "(>= ?duration 5)"))
    result = Planner(s1="none", s2="lpg").solve(task, 30)
    assert [attempt.outcome.value for attempt in result.trace.attempts] == ["declined"]


def test_a_goal_that_nothing_reaches_is_unsolvable():
    result = first_plan(bakery(("(at 8 (power))", "")))
    assert result.status == "unsolvable"
    assert "(power)" in result.reason


def test_the_optimal_search_declines():
    result = Planner(s1="none", s2="search-opt").solve(bakery(), 20)
    assert [attempt.outcome.value for attempt in result.trace.attempts] == ["declined"]


def test_an_earlier_plan_is_kept_or_repaired():
    task = bakery(("(at 70 ", "(at 200 "))
    kept = first_plan(task, previous=BEST_PLAN)
    assert (kept.solver, kept.plan) == ("previous", BEST_PLAN)
    broken = task.replace(remove=["(empty right)"])
    assert broken.validate(first_plan(broken, previous=BEST_PLAN).plan).valid


def test_a_remembered_plan_answers_as_s1(tmp_path):
    planner = Planner(s2="search", memory=tmp_path, improve="off")
    first, second = (planner.solve(bakery(), 20) for _ in range(2))
    assert (second.system, second.plan) == (1, first.plan)


@pytest.mark.seeded
def test_random_tasks_get_valid_plans_and_no_false_proof():
    planner = Planner(s1="none", s2="search", improve="off", memory_limit=64)
    statuses = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_timed_task(rng)
        task, interpreter = loads(*texts), TimedInterpreter(*texts)
        result = planner.solve(task, 0.05)
        statuses[result.status.value] += 1
        if result.status == "solved":
            steps = [
                (float(start), step, float(duration or 0))
                for start, step, duration in map(timed_parts, result.plan)
            ]
            judged = interpreter.judge(steps)
            assert (judged.valid, judged.value) == pytest.approx((True, result.cost)), seed
        if result.status == "unsolvable":
            plans = (random_timed_plan(rng, interpreter, 3) for _ in range(3))
            assert not any(interpreter.judge(plan).valid for plan in plans), seed
    assert min(statuses["solved"], statuses["unsolvable"]) > EXAMPLES / 10


def test_two_robots_work_at_the_same_time(data):
    folder = data / "warehouse/durations"
    task = load(folder / "domain.pddl", folder / "medium-1.pddl")
    result = first_plan(task)
    assert result.cost < sum(float(timed_parts(line)[2]) for line in result.plan)


@pytest.mark.needs("kairos")
def test_a_subtype_without_objects_keeps_its_place_for_a_strict_planner():
    task = bakery(
        ("(:types baker loaf oven)", "(:types kiln stove - oven baker loaf oven)"),
        ("left right - oven", "left right - stove"),
        (
            "(:durative-action shape",
            "(:action clean :parameters (?k - kiln) :effect (empty ?k)) (:durative-action shape",
        ),
        ("(at 70 ", "(at 200 "),
    )
    assert Planner(s1="none", s2="kairos").solve(task, 30).status == "solved"
