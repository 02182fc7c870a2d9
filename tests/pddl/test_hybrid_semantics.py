"""Continuous effects, processes and events against a simulation in small steps of time."""

import os
import random
from collections import Counter

import pytest
from interpreter import text
from stepwise_simulation import NearTie, Simulation, random_hybrid_plan, random_hybrid_task
from timed_interpreter import timed_text

from sofai.pddl import loads

EXAMPLES = int(os.environ.get("SOFAI_EXAMPLES", "200"))


@pytest.mark.seeded
def test_verdicts_and_last_states_agree_with_the_simulation():
    seen = Counter()
    for seed in range(EXAMPLES):
        rng = random.Random(seed)
        texts, plan = random_hybrid_task(rng), random_hybrid_plan(rng)
        task, simulation = loads(*texts), Simulation(*texts)
        try:
            expected = simulation.last_state(plan)
        except NearTie:
            continue
        verdict = task.validate(timed_text(plan))
        assert (verdict.failed_step is None) == (expected is not None), (seed, verdict.reason)
        seen[verdict.cause] += 1
        if expected is None:
            continue
        assert verdict.valid == all(simulation.goals_met(expected)), (seed, verdict.reason)
        end = max(start + duration for start, _, duration in plan)
        state = task.after(timed_text(plan), end).initial_state
        assert state.facts == set(map(text, expected.facts)), seed
        values = {text(fluent): value for fluent, value in expected.values.items()}
        assert state.values == pytest.approx({name: values[name] for name in state.values}, abs=0.1)
        seen["events"] += any("fired" in fact for fact in state.facts)
    assert all(
        seen[key] > EXAMPLES / 20 for key in (None, "unmet-goals", "unmet-precondition", "events")
    )
