"""Joins against plain enumeration, in states that are large enough for their indexes."""

import os
import random

import pytest
from crowded_tasks import crowded_task
from interpreter import Interpreter
from lifting import without_grounding
from random_tasks import FEATURES

from sofai.pddl import loads

pytestmark = pytest.mark.seeded

SEEDS = range(int(os.environ.get("SOFAI_RANDOM_TASKS", "100")))
MOST_STATES = 1500


def test_the_applicable_steps_are_those_of_plain_enumeration():
    steps_seen = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        texts = crowded_task(rng, FEATURES - {"derived"})  # which the interpreter is too slow for
        task, plain = loads(*texts), Interpreter(*texts)
        state, plain_state = task.initial_state, plain.initial
        for _ in range(3):
            successors = plain.successors(plain_state)
            assert sorted(task.applicable_actions(state)) == sorted(successors), seed
            if not successors:
                break
            steps_seen += len(successors)
            step = rng.choice(list(successors))
            state, plain_state = task.apply(state, step), successors[step]
    assert steps_seen > 20 * len(SEEDS)


def with_two_steps_and_no_plan(domain, problem):
    domain = domain.replace("(:predicates", "(:predicates (first) (second) (never)")
    domain = domain.replace(":precondition (and", ":precondition (and (not (second))")
    domain = domain.replace(":effect (and", ":effect (and (first) (when (first) (second))")
    return loads(domain, problem.replace("(:goal (and", "(:goal (and (never)"))


def count_states(task):
    """None if there are too many."""
    seen, waiting = {task.initial_state}, [task.initial_state]
    while waiting and len(seen) <= MOST_STATES:
        state = waiting.pop()
        new = {task.apply(state, step) for step in task.applicable_actions(state)} - seen
        seen |= new
        waiting += new
    return None if waiting else len(seen)


def test_indexes_that_follow_each_change_lead_to_all_states():
    states_seen = 0
    for seed in SEEDS:
        task = with_two_steps_and_no_plan(*crowded_task(random.Random(seed)))
        if (states := count_states(task)) is None:
            continue
        engine = without_grounding(task, "lifted-width")
        assert (engine.run(120), engine.status) == (None, "unsolvable"), seed
        assert engine.expansions == states, seed
        states_seen += states
    assert states_seen > 20 * len(SEEDS)
