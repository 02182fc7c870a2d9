"""Timed plans against the plain interpreter on random tasks, and against VAL's verdicts."""

import json
import os
import random
from collections import Counter
from functools import cache

import pytest
from random_timed_tasks import random_timed_plan, random_timed_task
from timed_interpreter import TimedInterpreter, timed_text

from sofai.pddl import load, loads
from sofai.pddl._plain import PlainTask

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "300"))


def test_verdicts_agree_with_the_interpreter_also_in_plain_form():
    causes = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts = random_timed_task(rng)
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
