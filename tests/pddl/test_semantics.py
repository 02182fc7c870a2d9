"""The compiled core against the plain interpreter, on random tasks."""

import os
import random

import pytest
from hypothesis import HealthCheck, given, seed, settings, strategies
from interpreter import Interpreter, text
from random_tasks import random_plan, random_task, tasks

from sofai import InputError
from sofai.pddl import loads
from sofai.pddl._plain import PlainTask

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "200"))
many = settings(
    max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
rngs = strategies.integers(0, 2**32).map(random.Random)


def score(verdict):
    return verdict.valid, verdict.failed_step, verdict.correctness, verdict.value


@pytest.mark.seeded
@seed(1)
@many
@given(tasks(), rngs)
def test_verdicts_agree_with_the_interpreter(texts, rng):
    task, plain = loads(*texts), Interpreter(*texts)
    plan = random_plan(rng, plain)
    prefixes = [plan[:length] for length in range(len(plan) + 1)]
    for prefix, verdict in zip(prefixes, task.validate_many(prefixes), strict=True):
        assert score(verdict) == pytest.approx(plain.judge(prefix)), prefix
        assert verdict == task.validate("\n".join(prefix))
        assert bool(verdict.unmet_goals) == (verdict.correctness < 1)
        assert bool(verdict.failed_literals) == (verdict.cause == "unmet-precondition")
        assert (verdict.reason is None) == verdict.valid


@seed(2)
@many
@given(tasks(), rngs)
def test_stepping_agrees_with_the_interpreter(texts, rng):
    task, plain = loads(*texts), Interpreter(*texts)
    state, expected = task.initial_state, plain.initial
    for _ in range(6):
        assert state.facts == set(map(text, expected.facts))
        values = {text(fluent): value for fluent, value in expected.values.items()}
        assert state.values == pytest.approx({name: values[name] for name in state.values})
        assert all(" " not in name for name in values.keys() - state.values)  # only counters
        assert task.is_goal(state) == all(plain.goals_met(expected))
        successors = plain.successors(expected)
        assert sorted(task.applicable_actions(state)) == sorted(successors)
        for step in [step for step in plain.steps() if step not in successors][:3]:
            with pytest.raises(InputError, match="The step, "):
                task.apply(state, step)
        if not successors:
            break
        step = rng.choice(list(successors))
        state, expected = task.apply(state, step), successors[step]


@seed(3)
@many
@given(tasks(), rngs)
def test_the_plain_form_of_a_task_means_the_same(texts, rng):
    task = loads(*texts)
    plain = PlainTask(task)
    twin = loads(plain.domain, plain.problem)
    # A random task has slips of logic, which its twin shares. Its declarations must be right.
    slips = ("has no value in :init", "can never", "no action makes")
    assert [text for text in twin.warnings if not any(slip in text for slip in slips)] == []
    state, twin_state, plan = task.initial_state, twin.initial_state, []
    for _ in range(6):
        assert score(twin.validate(plain.encode(plan))) == score(task.validate(plan))
        steps = task.applicable_actions(state)
        assert sorted(plain.decode(twin.applicable_actions(twin_state))) == sorted(steps)
        if not steps:
            break
        plan.append(rng.choice(steps))
        state = task.apply(state, plan[-1])
        twin_state = twin.apply(twin_state, plain.encode(plan)[-1])


def test_random_tasks_cover_the_language_and_every_cause():
    features, causes = set(), set()
    for number in range(150):
        rng = random.Random(number)
        texts = random_task(rng)
        task = loads(*texts)
        features |= task.features
        causes.add(task.validate(random_plan(rng, Interpreter(*texts))).cause)
    assert features == {
        *("negative-conditions", "equality", "disjunctive-conditions", "existential-conditions"),
        *("universal-conditions", "conditional-effects", "universal-effects"),
        *("derived-predicates", "action-costs", "numeric-fluents"),
    }
    assert causes >= {None, "unmet-goals", "unmet-precondition", "undefined-value", "wrong-type"}
