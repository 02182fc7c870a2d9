"""Planning with constraints and preferences, against all the short plans of random tasks."""

import os
import random
from collections import Counter

import pytest
from random_constraints import random_constrained_task
from random_tasks import FEATURES
from trajectories import SequentialJudge

from sofai.core import Budget, Context, OutOfTime, Unsolvable
from sofai.pddl import loads
from sofai.planning.slow._search import OptimalSearch, Search

TASKS = int(os.environ.get("SOFAI_RANDOM_TASKS", "110"))
PLANS_TRIED = 80


@pytest.mark.seeded
def test_plans_are_valid_and_claims_are_true():
    seen = Counter()
    for seed in range(TASKS):
        texts = random_constrained_task(random.Random(seed), FEATURES - {"numbers"})
        task, judge = loads(*texts), SequentialJudge(*texts)
        sign = -1 if judge.metric and judge.metric[0] == "maximize" else 1
        costs = [sign * each.value for _, each in judge.short_plans(PLANS_TRIED) if each.valid]
        for search in (Search(), OptimalSearch()):
            try:
                proposal = search.solve(task, Context(Budget(5)))
            except Unsolvable:
                assert not costs, seed
                seen["unsolvable"] += 1
                continue
            except OutOfTime:  # a count of steps can make the states endless
                assert not costs, seed
                continue
            outcome = judge.outcome(proposal.answer.steps())
            assert outcome.valid, seed
            if proposal.optimal:
                assert sign * outcome.value <= min(costs, default=float("inf")) + 1e-9, seed
                seen["optimal"] += 1
    assert min(seen["optimal"], seen["unsolvable"]) > TASKS / 10
