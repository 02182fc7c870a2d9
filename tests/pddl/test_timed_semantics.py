"""Timed plans against the plain interpreter on random tasks, and against VAL's verdicts."""

import json
import os
import random
from collections import Counter
from functools import cache

import pytest
from random_timed_tasks import random_dense_task, random_timed_plan, random_timed_task
from timed_interpreter import TimedInterpreter, timed_text

from sofai.pddl import load, loads
from sofai.pddl._plain import PlainTask

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))


@pytest.mark.parametrize("random_task", [random_timed_task, random_dense_task])
def test_verdicts_agree_with_the_interpreter_also_in_plain_form(random_task):
    causes = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_task(rng)
        task, interpreter = loads(*texts), TimedInterpreter(*texts)
        plain = PlainTask(task)
        twin = loads(plain.domain, plain.problem)
        plan = random_timed_plan(rng, interpreter)
        for length in range(len(plan) + 1):
            lines = timed_text(plan[:length])
            expected = interpreter.judge(plan[:length])
            for verdict in (task.validate(lines), twin.validate(plain.encode(lines))):
                correctness = None if verdict.failed_step else verdict.correctness
                found = verdict.valid, verdict.time, correctness, verdict.value
                assert found == pytest.approx(expected), (seed, lines)
                assert (verdict.reason is None) == verdict.valid
            causes[verdict.cause] += 1
    assert set(causes) >= {
        None,
        "unmet-goals",
        "unmet-precondition",
        "wrong-duration",
        "interference",
    }


def test_every_public_case_agrees_with_val(data):
    folder = data / "temporal"
    task_of = cache(lambda domain, problem: load(folder / domain, folder / problem))
    rows = list(map(json.loads, (folder / "cases.jsonl").read_text().splitlines()))
    assert len(rows) == 148
    for row in rows:
        verdict = task_of(row["domain"], row["problem"]).validate(row["plan"])
        assert verdict.valid == row["valid"], row["problem"]
        if verdict.valid:  # VAL prints 6 digits
            assert verdict.value == pytest.approx(row["value"], rel=1e-5), row["problem"]
        else:
            assert verdict.reason


def test_invariants_agree_with_the_interpreter_over_many_happenings():
    """Idle steps make invariants outlast the happenings in which they are all tested anew."""
    idle = "(:action idle :parameters () :precondition (and) :effect (and)))"
    times = [(2 * count + 1) / 128 for count in range(6 * 64)]
    failures = 0
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        domain, problem = random_dense_task(rng)
        interpreter = TimedInterpreter(domain, problem)
        plan = random_timed_plan(rng, interpreter, 8)
        expected = interpreter.judge(plan)
        lines = timed_text([*plan, *((time, "(idle)", 0) for time in times)])
        verdict = loads(domain[:-1] + idle, problem).validate(lines)
        assert (verdict.valid, verdict.time) == expected[:2], seed
        assert verdict.failed_step or verdict.correctness == expected.correctness, seed
        failures += "over all" in str(verdict)
    assert failures > EXAMPLES / 100
