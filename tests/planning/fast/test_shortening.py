"""Action elimination, with its early exits, against a plain one that tries every plan in full."""

import random

import pytest
from random_tasks import random_task

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import check_plan, metric_of
from sofai.planning import domains


def random_walk(task, rng, length):
    state, steps = task.initial_state, []
    while len(steps) < length and (options := task.applicable_actions(state)):
        steps.append(rng.choice(options))
        state = task.apply(state, steps[-1])
    return steps


def plainly_shortened(task, steps):
    def outcome(plan):
        checked = check_plan(task, plan)
        cost = checked.plan.cost
        if cost is None:
            return checked.correctness, float("nan")
        return checked.correctness, -cost if metric_of(task) == "maximize" else cost

    place = 0
    while place < len(steps):
        trial = steps[:place]
        for step in steps[place + 1 :]:
            if check_plan(task, [*trial, step]).failed_step is None:
                trial.append(step)
        (met, cost), (trial_met, trial_cost) = outcome(steps), outcome(trial)
        if trial_met >= met and not trial_cost > cost:
            steps = trial
        else:
            place += 1
    return steps


def steps_dropped(task, steps):
    shortened = _native.shorten(check_plan(task, steps).plan).steps()
    assert shortened == plainly_shortened(task, steps)
    return len(steps) - len(shortened)


@pytest.mark.parametrize("domain", domains.NAMES)
def test_walks_in_the_bundled_domains(domain):
    dropped = 0
    for seed in range(10):
        task = loads(domains.domain_text(domain), domains.generate(domain, 3, seed=seed))
        dropped += steps_dropped(task, random_walk(task, random.Random(seed), 40))
    assert 0 < dropped < 10 * 40


@pytest.mark.seeded
def test_walks_in_random_tasks_with_every_feature():
    rng, dropped = random.Random(0), 0
    for _ in range(300):
        task = loads(*random_task(rng))
        dropped += steps_dropped(task, random_walk(task, rng, 8))
    assert dropped > 0
