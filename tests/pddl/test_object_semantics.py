"""Object fluents against the plain interpreter, on random tasks."""

import os
import random
from collections import Counter

import pytest
from interpreter import Interpreter, text
from random_object_tasks import random_object_task, random_timed_object_task
from random_tasks import random_plan
from random_timed_tasks import random_timed_plan
from timed_interpreter import TimedInterpreter, timed_text

from sofai.pddl import ParseError, loads
from sofai.pddl._plain import PlainTask

pytestmark = pytest.mark.seeded
EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))


def written_anew(task):
    return loads(task.domain_text, task.replace().problem_text)


def object_values(values):
    return {name: value for name, value in values.items() if isinstance(value, str)}


def test_verdicts_agree_with_the_interpreter_in_every_form_of_a_task():
    causes = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_object_task(rng)
        task, interpreter = loads(*texts), Interpreter(*texts)
        plain = PlainTask(task)
        twin, again = loads(plain.domain, plain.problem), written_anew(task)
        assert again.goals == task.goals, seed
        plan = random_plan(rng, interpreter)
        for length in range(len(plan) + 1):
            steps = plan[:length]
            verdicts = [task.validate(steps), again.validate(steps)]
            if set(steps) <= set(interpreter.steps()):
                verdicts.append(twin.validate(plain.encode(steps)))
            expected = interpreter.judge(steps)
            for verdict in verdicts:
                found = verdict.valid, verdict.failed_step, verdict.correctness, verdict.value
                assert found == pytest.approx(expected), (seed, steps)
                assert (verdict.reason is None) == verdict.valid
            causes[verdicts[0].cause] += 1
    assert set(causes) >= {None, "unmet-goals", "unmet-precondition"}


def test_stepping_agrees_with_the_interpreter():
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_object_task(rng)
        task, interpreter = loads(*texts), Interpreter(*texts)
        state, expected = task.initial_state, interpreter.initial
        for _ in range(6):
            assert state.facts == set(map(text, expected.facts)), seed
            values = {text(fluent): value for fluent, value in expected.values.items()}
            assert object_values(state.values) == object_values(values), seed
            successors = interpreter.successors(expected)
            assert sorted(task.applicable_actions(state)) == sorted(successors), seed
            if not successors:
                break
            step = rng.choice(list(successors))
            state, expected = task.apply(state, step), successors[step]


def test_timed_verdicts_agree_with_the_interpreter():
    compared = 0
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_timed_object_task(rng)
        try:
            task = loads(*texts)
        except ParseError as error:
            assert "depend on an earlier condition" in error.cause, seed
            continue
        interpreter = TimedInterpreter(*texts)
        plan = random_timed_plan(rng, interpreter)
        for length in range(len(plan) + 1):
            lines = timed_text(plan[:length])
            expected = interpreter.judge(plan[:length])
            for verdict in (task.validate(lines), written_anew(task).validate(lines)):
                assert (verdict.valid, verdict.time) == expected[:2], (seed, lines, verdict.reason)
                assert verdict.value == pytest.approx(expected.value), (seed, lines)
            compared += 1
    assert compared > EXAMPLES
