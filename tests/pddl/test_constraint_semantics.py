"""Constraints and preferences against their definitions, on random tasks."""

import os
import pickle
import random
from collections import Counter

import pytest
from random_constraints import random_constrained_task, random_timed_constrained_task
from random_tasks import random_plan
from random_timed_tasks import random_timed_plan
from timed_interpreter import timed_text
from trajectories import SequentialJudge, TimedJudge

from sofai.pddl import loads

pytestmark = pytest.mark.seeded
EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "400"))


def sequential_cases():
    """The seed, the task, its judge and a plan whose steps all apply."""
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_constrained_task(rng)
        judge = SequentialJudge(*texts)
        plan = random_plan(rng, judge)
        failed_step = judge.judge(plan).failed_step
        yield seed, loads(*texts), judge, plan[: failed_step - 1] if failed_step else plan


def timed_cases():
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_timed_constrained_task(rng)
        task, judge = loads(*texts), TimedJudge(*texts)
        plan = random_timed_plan(rng, judge)
        # The judge does not know that a preference can read what another step changes just then.
        if task.validate(timed_text(plan)).cause != "interference":
            yield seed, task, judge, plan


def violations(verdict):
    return Counter(each.name for each in verdict.violations)


def assert_agrees(verdict, expected, case):
    assert verdict.valid == expected.valid, (case, verdict.reason)
    if expected.valid:
        assert verdict.value == pytest.approx(expected.value), case
        assert violations(verdict) == expected.violations, case


def copies(task):
    return task, loads(task.domain_text, task.problem_text), pickle.loads(pickle.dumps(task))


def test_sequential_verdicts_agree_with_the_definitions():
    causes = Counter()
    for seed, task, judge, plan in sequential_cases():
        for length in range(len(plan) + 1):
            verdict = task.validate(plan[:length])
            assert_agrees(verdict, judge.outcome(plan[:length]), (seed, plan[:length]))
            causes[verdict.cause] += 1
    assert min(causes[None], causes["violated-constraint"]) > EXAMPLES / 4


def test_timed_verdicts_agree_with_the_definitions():
    causes = Counter()
    for seed, task, judge, plan in timed_cases():
        verdict = task.validate(timed_text(plan))
        assert_agrees(verdict, judge.outcome(plan), (seed, timed_text(plan)))
        causes[verdict.cause] += 1
    assert min(causes[None], causes["violated-constraint"]) > EXAMPLES / 20


def test_the_rest_of_a_sequential_plan_is_judged_as_the_whole():
    for seed, task, judge, plan in sequential_cases():
        expected = judge.outcome(plan)
        taken = random.Random(seed).randint(0, len(plan))
        # Like costs, the violations that steps count are no part of a state.
        has_counted = any(list(judge.preferences_of(step)) for step in plan[:taken])
        for rest in copies(task.after(plan, taken)):
            verdict = rest.validate(plan[taken:])
            assert verdict.valid == expected.valid, (seed, plan, taken)
            if expected.valid and not has_counted:
                assert violations(verdict) == expected.violations, (seed, plan, taken)


def test_the_rest_of_a_timed_plan_is_judged_as_the_whole():
    for seed, task, judge, plan in timed_cases():
        if judge.judge(plan).failed_step is not None:
            continue
        expected = judge.outcome(plan)
        makespan = judge.run(plan)[0].steps
        now = random.Random(seed).randint(0, int(4 * makespan)) / 4
        later = timed_text([step for step in plan if step[0] > now])
        for rest in copies(task.after(timed_text(plan), now)):
            assert_agrees(rest.validate(later), expected, (seed, timed_text(plan), now))


def test_stepping_reaches_a_goal_just_where_the_plan_is_valid():
    for seed, task, judge, plan in sequential_cases():
        state = task.initial_state
        for length in range(len(plan) + 1):
            assert task.is_goal(state) == judge.outcome(plan[:length]).valid, (seed, plan, length)
            if length < len(plan):
                state = task.apply(state, plan[length])
