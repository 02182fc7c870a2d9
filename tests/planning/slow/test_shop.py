"""The worker for shops and projects, alone: against an exhaustive solver, and on ways to write them."""

import math
import os
import random

import pytest
from random_shops import ENCODINGS, FEATURES, Writer, least_cost, random_shop

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "160")) // 8)
GAPS = 0.09  # the most that the gaps between happenings add to a makespan here
MOST_WORK = 2e8  # ticks


def plans_of(task):
    """The worker's ever cheaper plans, each with its value."""
    shares = {name: 0 for name in _native.worker_names() if name not in ("timed-grounding", "shop")}
    engine = _native.Search(compiled(task), 256 << 20, shares=shares)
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
