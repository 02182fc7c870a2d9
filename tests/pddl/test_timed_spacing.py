"""The planner's own check of a timed plan gives one that holds at every default tolerance."""

import os
import random
import shutil
import subprocess
from collections import Counter

import pytest
from random_timed_tasks import random_dense_task, random_timed_plan
from timed_interpreter import TimedInterpreter, timed_text

from sofai import _native
from sofai.core import Proposal
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, compiled, remains_of, standard_steps
from sofai.pddl._text import timed_parts
from sofai.planning import Planner

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))
VAL = shutil.which("Validate")

LAMP = """(define (domain lamp)
  (:requirements :durative-actions :duration-inequalities :timed-initial-literals)
  (:predicates (fresh) (lit) (power) (first-done) (second-done))
  (:durative-action shine :parameters () :duration (and (>= ?duration 1) (<= ?duration 20))
    :condition (at start (fresh))
    :effect (and (at start (not (fresh))) (at start (lit)) (at end (not (lit)))))
  (:durative-action first :parameters () :duration (= ?duration 3)
    :condition (and (at start (lit)) (over all (lit)) (at start (power)))
    :effect (at end (first-done)))
  (:durative-action second :parameters () :duration (= ?duration 3)
    :condition (and (at start (first-done)) (over all (lit)) (at end (power)))
    :effect (at end (second-done))))"""


def problem(init="(power)"):
    return f"(define (problem p) (:domain lamp) (:init (fresh) {init}) (:goal (second-done)))"


def plan(shine, first, second, light=10):
    starts = [f"{start:.4f}".removesuffix("0") for start in (shine, first, second)]
    steps = [f"(shine) [{light:.3f}]", "(first) [3.000]", "(second) [3.000]"]
    return [f"{start}: {step}" for start, step in zip(starts, steps, strict=True)]


# The initial state, a plan that fails at a tolerance of 0.01, and the plan that it becomes.
TOO_CLOSE = [
    ("(power)", plan(0, 0.001, 3.002), plan(0, 0.002, 3.004)),
    ("(power)", plan(5.0003, 5.0005, 8.0008), plan(5.0003, 5.0023, 8.0043)),
    ("(at 2 (power))", plan(1, 2.001, 6), plan(1, 2.002, 6)),
    ("(power) (at 8 (not (power)))", plan(0, 1, 4.999), plan(0, 0.002, 3.004)),
    ("(at 2 (power))", plan(0, 2.001, 5.002, light=8.002), plan(0.002, 2.002, 5.004, light=8.002)),
]


@pytest.mark.parametrize(("init", "given", "spaced"), TOO_CLOSE)
def test_close_steps_are_moved_apart_and_keep_their_durations(init, given, spaced):
    task = loads(LAMP, problem(init))
    assert task.validate(given) and not task.validate(given, tolerance=0.01)
    checked = check_plan(task, given)
    assert (checked.valid, checked.plan.steps()) == (True, spaced)
    assert checked.plan.cost == task.validate(spaced, tolerance=0.01).value


@pytest.mark.skipif(VAL is None, reason="Validate is not on PATH")
@pytest.mark.parametrize(("init", "spaced"), [(init, spaced) for init, _, spaced in TOO_CLOSE])
def test_val_accepts_the_moved_steps(init, spaced, tmp_path):
    assert val_accepts(LAMP, problem(init), spaced, tmp_path)


def val_accepts(domain, problem, steps, folder):
    files = {"domain": domain, "problem": problem, "plan": "\n".join(steps) + "\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    done = subprocess.run([VAL, *files], cwd=folder, capture_output=True, text=True, check=False)
    return "Plan valid" in done.stdout


IF_WARM = "(when (at start (warm)) (at end (crisp)))"


@pytest.mark.parametrize(
    ("baking", "airing", "init", "starts"),
    [
        (f"{IF_WARM} (at start (not (warm)))", "", "(warm)", [0, 0.002]),
        (IF_WARM, "(at start (warm))", "", [0, 0.002]),
        ("(at start (ready)) (at start (ready))", "", "", [0, 0.002]),
        (IF_WARM, "", "(warm)", [0, 0]),
    ],
    ids=["its own change", "a false condition", "a fact added twice", "no change"],
)
def test_a_start_that_val_takes_only_alone_gets_an_instant_of_its_own(
    baking, airing, init, starts, tmp_path
):
    domain = f"""(define (domain oven) (:requirements :adl :durative-actions)
      (:predicates (ready) (warm) (crisp) (baked) (aired))
      (:durative-action bake :parameters () :duration (= ?duration 5)
        :condition (at start (ready)) :effect (and {baking} (at end (baked))))
      (:durative-action air :parameters () :duration (= ?duration 3)
        :condition (and) :effect (and {airing} (at end (aired)))))"""
    problem = f"""(define (problem p) (:domain oven)
      (:init (ready) {init}) (:goal (and (baked) (aired))))"""
    task, together = loads(domain, problem), ["0: (bake) [5]", "0: (air) [3]"]
    assert task.validate(together, tolerance=0.01)
    for steps in (solved_with(together, task).plan, Planner(s2="search").solve(task).plan):
        assert [float(timed_parts(step)[0]) for step in steps] == starts
        assert VAL is None or val_accepts(domain, problem, steps, tmp_path)


class Fixed:
    name = "fixed"

    def __init__(self, steps):
        self.steps = steps

    def solve(self, task, context):
        return Proposal(self.steps)


def solved_with(steps, task):
    return Planner(s1="none", s2=Fixed(steps), improve="off").solve(task, 20)


def test_the_plan_of_any_solver_is_spaced():
    assert solved_with(plan(0, 0.001, 3.002), loads(LAMP, problem())).plan == plan(0, 0.002, 3.004)


def test_the_goal_is_met_at_vals_tolerance_too():
    """VAL's tolerance merges the start and the end of (blink), so its invariant counts as met."""
    task = loads(
        """(define (domain d) (:predicates (lit) (whole) (done))
          (:durative-action blink :duration (and (>= ?duration 0.001) (<= ?duration 1))
            :effect (and (at end (done)) (when (over all (lit)) (at end (not (whole))))))
          (:action light :effect (lit)))""",
        "(define (problem p) (:domain d) (:init (whole)) (:goal (and (whole) (done))))",
    )
    short = ["0: (blink) [0.001]"]
    assert task.validate(short) and not task.validate(short, tolerance=0.01)
    assert not check_plan(task, short).valid
    assert task.validate(Planner(s2="search").solve(task, 20).plan, tolerance=0.01)


def test_a_plan_with_no_room_for_spacing_is_rejected():
    task = loads(LAMP, problem())
    tight = plan(0, 0.001, 3.002, light=6.002)
    assert task.validate(tight)
    assert check_plan(task, tight).failed_step == 2
    assert solved_with(tight, task).status == "failed"


def test_a_plan_that_holds_stays_as_it_is_with_its_own_cost():
    task, late = loads(LAMP, problem()), plan(2, 4, 8, light=12)
    checked = check_plan(task, late)
    assert (checked.plan.steps(), checked.plan.cost) == (late, 14)
    assert check_plan(task, checked.plan).plan == checked.plan
    assert check_plan(task.replace(), checked.plan).plan.steps() == late


def test_a_plan_can_be_recorded_without_being_spaced():
    close = plan(0, 0.001, 3.002)
    assert standard_steps(loads(LAMP, problem()), "\n".join(close[::-1]).upper()) == close


def test_shifting_left_keeps_the_durations():
    task = loads(LAMP, problem())
    late = check_plan(task, plan(2, 4, 8, light=12)).plan
    early = remains_of(task, late.steps()).plan
    assert (early.steps(), early.cost) == (plan(0, 4, 8, light=12), 12)
    assert early != late


def test_random_plans_with_close_steps_come_back_fit_for_val():
    outcomes = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_dense_task(rng)
        task = loads(*texts)
        steps = random_timed_plan(rng, TimedInterpreter(*texts), 8)
        close = [(round(start % 2 + rng.randint(0, 4) / 2000, 4), *rest) for start, *rest in steps]
        given = task.validate(timed_text(close))
        if given.failed_step:
            continue
        kept = check_plan(task, timed_text(close)).plan.steps()
        verdicts = [task.validate(kept, tolerance=tolerance) for tolerance in (0.001, 0.01)]
        assert [verdict.failed_step for verdict in verdicts] == [None, None], seed
        if len(kept) == len(close):
            assert verdicts[0].correctness == given.correctness, seed
        durations = {float(timed_parts(line)[2]) for line in kept}
        assert durations <= {0, *(duration for *_, duration in close)}, seed
        if task.validate(timed_text(close), tolerance=0.01).failed_step:
            outcomes["moved" if len(kept) == len(close) else "cut"] += 1
    assert outcomes["moved"] > max(4 * outcomes["cut"], EXAMPLES / 100)


def test_no_step_starts_at_minus_zero():
    """The dispatcher's own times stay here, since spacing finds no room in the short step."""
    others = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", "dispatcher"}, 0)
    task = loads(
        """(define (domain d) (:predicates (warm) (crisp) (tapped) (baked) (done) (rested))
          (:durative-action tap :duration (>= ?duration 0) :condition (at start (not (tapped)))
            :effect (and (at end (done)) (at end (tapped))
              (when (at start (warm)) (at end (not (warm))))))
          (:durative-action bake :duration (= ?duration 1) :effect (and (at end (baked))
            (at start (not (warm))) (when (at start (warm)) (at end (crisp)))))
          (:durative-action rest :duration (= ?duration 1)
            :effect (and (at end (rested)) (at end (tapped)))))""",
        "(define (problem p) (:domain d) (:goal (and (done) (rested) (baked))))",
    )
    steps = _native.Search(compiled(task), 1 << 28, shares=others).run(60).steps()
    assert steps[0].startswith("0.000: ") and task.validate(steps)
