"""The worker for shops and projects, alone: against an exhaustive solver, and on other shapes."""

import math
import os
import random

import operations
import pytest
from random_shops import ENCODINGS, FEATURES, Writer, least_cost, random_shop

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "160")) // 8)
GAPS = 0.09  # the most that the gaps between happenings add to a makespan here
MOST_WORK = 2e8  # ticks


def worker_alone(task):
    shares = {name: 0 for name in _native.worker_names() if name not in ("timed-grounding", "shop")}
    return _native.Search(compiled(task), 256 << 20, shares=shares)


def plans_of(task):
    """The worker's ever cheaper plans, each with its value."""
    engine = worker_alone(task)
    while engine.status == "searching" and engine.work.get("shop", 0) < MOST_WORK:
        if (plan := engine.run(0.1)) is not None:
            verdict = task.validate(plan.steps())
            assert verdict.valid
            yield plan.steps(), verdict.value


def plan_with_value(task, value, case=""):
    """The first plan that is as good as this, which must be the best possible."""
    seen = []
    for steps, own in plans_of(task):
        if abs(own - value) < GAPS:
            return steps
        seen.append(own)
    pytest.fail(f"The plans have the values {seen}, and the best is {value}. {case}")


@pytest.mark.seeded
@pytest.mark.parametrize(
    "features",
    ["", *FEATURES, "modes setups", "modes budget", "modes costs", "windows optional", "any"],
)
def test_it_finds_the_best_schedule_however_the_shop_is_written(features):
    for seed in SEEDS:
        rng = random.Random(f"{features} {seed}")
        drawn = rng.sample(FEATURES, 4) if features == "any" else features.split()
        encoding = {part: rng.choice(ways) for part, ways in ENCODINGS.items()}
        shop = random_shop(rng, set(drawn))
        shop.are_setups_included = encoding["setup"] == "included"
        writer = Writer(shop, encoding)
        if math.isfinite(cost := least_cost(shop)):
            plan_with_value(loads(writer.domain(), writer.problem()), cost, (seed, drawn, encoding))


def shop(declarations, objects, init, goal, metric="minimize (total-time)"):
    """A task with the types job, machine and tool."""
    domain = f"""(define (domain shop)
      (:requirements :adl :durative-actions :duration-inequalities :numeric-fluents
                     :timed-initial-literals)
      (:types job machine tool) {declarations})"""
    problem = f"""(define (problem p) (:domain shop) (:objects {objects}) (:init {init})
      (:goal {goal}) (:metric {metric}))"""
    return loads(domain, problem)


def one_machine(init, *, needs="", effects="", actions="", goal="(done ?j)", **metric):
    """The jobs a, b and c take 10 each. The other predicates and functions are free for any use."""
    declarations = f"""
      (:predicates (free) (todo ?j - job) (done ?j - job) (open) (clean) (marked ?j - job)
                   (shipped ?j - job))
      (:functions (cost) (wear) (price) (worth ?j - job))
      (:durative-action run :parameters (?j - job) :duration (= ?duration 10)
        :condition (and (at start (free)) (at start (todo ?j)) {needs})
        :effect (and (at start (not (free))) (at start (not (todo ?j)))
                     (at end (free)) (at end (done ?j)) {effects}))
      {actions}"""
    init = f"(free) (= (cost) 0) (= (wear) 0) {init}"
    return shop(declarations, "a b c - job", init, f"(forall (?j - job) {goal})", **metric)


ALL_TO_DO = "(todo a) (todo b) (todo c)"


def names_in(steps):
    return [step[step.index("(") + 1 : step.index(")")] for step in steps]


@pytest.mark.parametrize(
    ("fine", "timed"),
    [
        ("(when (marked ?j) (increase (cost) 7))", "(at 15 (marked c)) (at 25 (marked b))"),
        ("(increase (cost) (worth ?j))", "(at 15 (= (worth c) 100)) (at 25 (= (worth b) 10))"),
    ],
)
def test_jobs_run_in_the_order_that_brings_no_fine(fine, timed):
    task = one_machine(
        f"{ALL_TO_DO} (= (worth a) 0) (= (worth b) 0) (= (worth c) 0) {timed}",
        actions=f"""(:action ship :parameters (?j - job) :precondition (done ?j)
                      :effect (and (not (done ?j)) (shipped ?j) {fine}))""",
        goal="(shipped ?j)",
        metric="minimize (cost)",
    )
    runs = [name for name in names_in(plan_with_value(task, 0)) if name.startswith("run")]
    assert runs == ["run c", "run b", "run a"]


def test_a_timed_literal_may_release_a_job_and_withdraw_it():
    task = one_machine("(todo a) (at 3 (todo b)) (at 4 (not (todo b))) (at 1 (todo c))")
    assert names_in(plan_with_value(task, 33))[0] == "run b"


def test_work_fits_into_shifts():
    shifts = "(at 5 (open)) (at 15 (not (open))) (at 20 (open)) (at 29 (not (open))) (at 40 (open))"
    plan_with_value(one_machine(f"{ALL_TO_DO} {shifts}", needs="(over all (open))"), 60)


def test_work_waits_for_a_lower_price_where_that_pays():
    task = one_machine(
        f"{ALL_TO_DO} (= (price) 9) (at 50 (= (price) 2))"
        " (at 65 (= (price) 20)) (at 900 (= (price) 1))",
        effects="(at start (increase (cost) (* ?duration (price))))",
        metric="minimize (+ (cost) (total-time))",
    )
    plan_with_value(task, 90 + 20 + 20 + 70)


def test_a_machine_is_washed_between_jobs_but_not_after_the_last():
    task = one_machine(
        f"{ALL_TO_DO} (clean)",
        needs="(at start (clean))",
        effects="(at start (not (clean)))",
        actions="""(:durative-action wash :parameters () :duration (= ?duration 3)
          :condition (at start (free))
          :effect (and (at start (not (free))) (at end (free)) (at end (clean))))""",
    )
    assert names_in(plan_with_value(task, 36)).count("wash") == 2


def test_a_tool_is_replaced_only_when_it_is_worn():
    task = one_machine(
        ALL_TO_DO,
        needs="(at start (< (wear) 2))",
        effects="(at end (increase (wear) 1))",
        actions="""(:durative-action replace :parameters () :duration (= ?duration 4)
          :condition (at start (free))
          :effect (and (at start (not (free))) (at end (free)) (at end (assign (wear) 0))))""",
    )
    plan_with_value(task, 34)


def test_it_takes_the_orders_that_are_worth_most():
    task = one_machine(
        f"{ALL_TO_DO} (open) (at 25 (not (open))) (= (worth a) 5) (= (worth b) 1) (= (worth c) 3)",
        needs="(at end (open))",
        effects="(at end (increase (cost) (worth ?j)))",
        goal="(and)",
        metric="maximize (cost)",
    )
    assert sorted(names_in(plan_with_value(task, 8))) == ["run a", "run c"]


def test_a_declined_order_gets_none_of_its_work():
    task = one_machine(
        f"{ALL_TO_DO} (open) (at 25 (not (open))) (= (worth a) 5) (= (worth b) 1) (= (worth c) 3)",
        actions="""
          (:action ship :parameters (?j - job) :precondition (and (done ?j) (open))
            :effect (and (not (done ?j)) (shipped ?j)))
          (:action decline :parameters (?j - job) :precondition (todo ?j)
            :effect (and (not (todo ?j)) (shipped ?j) (increase (cost) (worth ?j))))""",
        goal="(shipped ?j)",
        metric="minimize (cost)",
    )
    expected = ["decline b", "run a", "run c", "ship a", "ship c"]
    assert sorted(names_in(plan_with_value(task, 1))) == expected


def test_a_successor_may_wait_only_for_a_start_or_only_with_its_end():
    declarations = """(:predicates (begun) (poured) (smoothed) (checked))
      (:durative-action pour :parameters () :duration (= ?duration 10) :condition (and)
        :effect (and (at start (begun)) (at end (poured))))
      (:durative-action smooth :parameters () :duration (>= ?duration 12)
        :condition (at start (begun)) :effect (at end (smoothed)))
      (:durative-action check :parameters () :duration (= ?duration 5)
        :condition (and (at end (poured)) (at end (smoothed))) :effect (at end (checked)))"""
    plan_with_value(shop(declarations, "", "", "(checked)"), 12)


def test_an_open_shop():
    declarations = """
      (:predicates (busy ?x - object) (done ?j - job ?m - machine))
      (:functions (length ?j - job ?m - machine))
      (:durative-action run :parameters (?j - job ?m - machine)
        :duration (= ?duration (length ?j ?m))
        :condition (at start (and (not (busy ?j)) (not (busy ?m)) (not (done ?j ?m))))
        :effect (and (at start (and (busy ?j) (busy ?m)))
                     (at end (and (not (busy ?j)) (not (busy ?m)) (done ?j ?m)))))"""
    # Every job and every machine has 15 units of work, and in three rounds none is ever idle.
    lengths = [
        f"(= (length j{j} m{m}) {(2, 5, 8)[(j + m) % 3]})" for j in range(3) for m in range(3)
    ]
    goal = "(forall (?j - job ?m - machine) (done ?j ?m))"
    objects = "j0 j1 j2 - job m0 m1 m2 - machine"
    plan_with_value(shop(declarations, objects, " ".join(lengths), goal), 15)


def test_a_step_that_names_the_job_before_it_includes_its_setup():
    declarations = """
      (:predicates (last ?m - machine ?j - job) (todo ?j - job) (done ?j - job))
      (:functions (place ?j - job))
      (:durative-action run :parameters (?m - machine ?i ?j - job)
        :duration (= ?duration (+ 1 (* (- (place ?i) (place ?j)) (- (place ?i) (place ?j)))))
        :condition (at start (and (last ?m ?i) (todo ?j)))
        :effect (and (at start (and (not (last ?m ?i)) (not (todo ?j))))
                     (at end (and (last ?m ?j) (done ?j)))))"""
    places = {"left": 0, "right": 9} | {
        f"j{n}": place for n, place in enumerate([3, 7, 1, 8, 2, 6])
    }
    init = [f"(= (place {job}) {place})" for job, place in places.items()]
    init += ["(last m left) (last n right)", *(f"(todo j{n})" for n in range(6))]
    goal = f"(and {' '.join(f'(done j{n})' for n in range(6))})"
    task = shop(declarations, f"{' '.join(places)} - job m n - machine", " ".join(init), goal)
    plan_with_value(task, 6)


def test_a_job_is_assigned_to_a_machine_in_a_step_of_its_own():
    declarations = """
      (:predicates (waiting ?j - job) (on ?j - job ?m - machine) (free ?m - machine)
                   (done ?j - job))
      (:functions (length ?j - job))
      (:action assign :parameters (?j - job ?m - machine) :precondition (waiting ?j)
        :effect (and (not (waiting ?j)) (on ?j ?m)))
      (:durative-action run :parameters (?j - job ?m - machine) :duration (= ?duration (length ?j))
        :condition (at start (and (on ?j ?m) (free ?m)))
        :effect (and (at start (not (free ?m))) (at end (and (free ?m) (done ?j)))))"""
    init = [
        f"(waiting j{n}) (= (length j{n}) {length})" for n, length in enumerate([3, 3, 2, 2, 2])
    ]
    objects, goal = "j0 j1 j2 j3 j4 - job m n - machine", "(forall (?j - job) (done ?j))"
    task = shop(declarations, objects, " ".join([*init, "(free m) (free n)"]), goal)
    assert len(plan_with_value(task, 6)) == 10


def test_two_machines_share_one_setter():
    declarations = """
      (:predicates (setter) (free ?m - machine) (mounted ?m - machine ?t - tool) (done ?j - job)
                   (needs ?j - job ?m - machine ?t - tool))
      (:durative-action mount :parameters (?m - machine ?t - tool) :duration (= ?duration 4)
        :condition (and (at start (setter)) (over all (free ?m)))
        :effect (and (at start (not (setter))) (forall (?u - tool) (at start (not (mounted ?m ?u))))
                     (at end (setter)) (at end (mounted ?m ?t))))
      (:durative-action run :parameters (?j - job ?m - machine ?t - tool) :duration (= ?duration 1)
        :condition (and (at start (needs ?j ?m ?t)) (at start (free ?m)) (over all (mounted ?m ?t)))
        :effect (and (at start (not (free ?m))) (at end (free ?m)) (at end (done ?j))))"""
    init = """(setter) (free m) (free n) (mounted m s)
      (needs a m t) (needs b m s) (needs c m t) (needs d n s)"""
    objects, goal = "a b c d - job m n - machine s t - tool", "(forall (?j - job) (done ?j))"
    assert len(plan_with_value(shop(declarations, objects, init, goal), 10)) == 6


def test_it_ends_once_no_schedule_can_be_shorter():
    engine = worker_alone(one_machine(ALL_TO_DO))
    assert engine.run(20) is not None
    assert engine.run(20) is None
    assert engine.status == "nothing left"


def test_it_gives_up_without_a_claim_where_no_schedule_meets_the_deadline():
    engine = worker_alone(
        one_machine(f"{ALL_TO_DO} (open) (at 25 (not (open)))", needs="(at end (open))")
    )
    assert engine.run(20) is None
    assert engine.status == "nothing left"


@pytest.mark.parametrize(
    "changes",
    [
        {"metric": "minimize (* (cost) (total-time))", "effects": "(at end (increase (cost) 1))"},
        {
            "effects": "(at end (and (increase (wear) 1) (increase (cost) (wear))))",
            "metric": "minimize (cost)",
        },
        {"goal": "(and (done ?j) (>= (wear) 2))", "effects": "(at end (increase (wear) 1))"},
    ],
)
def test_it_leaves_other_tasks_alone(changes):
    engine = worker_alone(one_machine(ALL_TO_DO, **changes))
    assert engine.run(20) is None
    assert engine.work.get("shop", 0) < 10_000


def test_a_step_may_need_over_all_the_lock_that_it_holds():
    plan_with_value(one_machine(ALL_TO_DO, needs="(over all (not (free)))"), 30)


def test_timed_literals_may_take_a_machine_away_for_a_while():
    plan_with_value(one_machine(f"{ALL_TO_DO} (at 15 (not (free))) (at 22 (free))"), 42)


def test_a_goal_may_count_the_jobs():
    task = one_machine(ALL_TO_DO, effects="(at end (increase (wear) 1))", goal="(= (wear) 3)")
    plan_with_value(task, 30)


def test_jobs_that_would_be_late_are_declined_from_the_first_plan_on():
    task = one_machine(
        f"{ALL_TO_DO} (open) (at 25 (not (open)))",
        needs="(over all (open))",
        actions="""(:action decline :parameters (?j - job) :precondition (todo ?j)
                     :effect (and (not (todo ?j)) (done ?j) (increase (cost) 5)))""",
        metric="minimize (cost)",
    )
    assert next(plans_of(task))[1] == 5


def test_a_crew_may_change_in_size():
    plan_with_value(operations.shifts(), 50)
