"""The plans that one worker finds for a temporal task, with the others left out."""

import math

import pytest

from sofai import _native
from sofai.pddl._internal import compiled
from sofai.pddl._text import timed_parts

MOST_WORK = 2e8  # ticks
GAPS = 0.1  # the most that the gaps between happenings add to a makespan here


def plans_of(task, worker):
    """The worker's ever cheaper plans, each with its value."""
    shares = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", worker}, 0)
    engine = _native.Search(compiled(task), 256 << 20, shares=shares)
    while engine.status == "searching" and engine.work.get(worker, 0) < MOST_WORK:
        if (plan := engine.run(0.1)) is not None:
            verdict = task.validate(plan.steps(), tolerance=0.01)
            assert verdict.valid
            yield [timed_parts(step) for step in plan.steps()], verdict.value


def plan_with_value(task, worker, value, first_only=False):
    """The first plan that is as good as this, which must be the best possible."""
    seen = []
    for steps, own in plans_of(task, worker):
        if math.isclose(own, value, abs_tol=GAPS):
            return steps
        seen.append(own)
        if first_only:
            break
    pytest.fail(f"The plans have the values {seen}, and the best is {value}.")
