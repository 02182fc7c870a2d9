"""Every strategy of the policy on random tasks, with models whose scores are random too."""

from itertools import islice
from math import inf, isfinite

import numpy as np
import pytest
from random_tasks import FEATURES
from solved_tasks import solved_tasks

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.planning import domains
from sofai.planning.fast._model import BUNDLED, ModelFile, on_kernel
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._training_set import card_for

pytestmark = pytest.mark.seeded

STRATEGIES = {
    "greedy": lambda decoder: decoder.greedy(),
    "cautious": lambda decoder: decoder.cautious(),
    "beam": lambda decoder: decoder.beam(4, 20),
    "search": lambda decoder: decoder.search(100),
}


def decoder_for(task, model):
    return _native.Decoder(compiled(task), _native.Shape(compiled(task), inf), model)


def random_model(task, seed, takes_advice):
    rng = np.random.default_rng(seed)
    card = card_for("random", [task], Architecture(takes_advice=takes_advice))

    def score(inputs):
        return rng.normal(size=(len(inputs["traits"]), 2))

    return _native.Model.on_runtime(score, card.layout(), card.decoder_settings())


def assert_is_true_to_its_plan(rollout, task, case):
    verdict = task.validate(rollout.plan.steps())
    assert verdict.failed_step is None, case
    assert verdict.valid or not rollout.solved, case


@pytest.mark.parametrize("takes_advice", [False, True])
def test_every_step_applies_and_a_solved_task_has_a_valid_plan(takes_advice):
    solvable = solved = 0
    for seed, task, cost in islice(solved_tasks(FEATURES), 100):
        model = random_model(task, seed, takes_advice)
        for name, strategy in STRATEGIES.items():
            decoder = decoder_for(task, model)
            decoder.prepare(takes_advice)
            assert_is_true_to_its_plan(strategy(decoder), task, (seed, name))
        rollout = decoder_for(task, model).decode()
        assert_is_true_to_its_plan(rollout, task, seed)
        solvable += isfinite(cost)
        solved += rollout.solved
    assert solved > 0.8 * solvable > 0


@pytest.mark.parametrize("kernel", _native.kernels())
@pytest.mark.parametrize("domain", domains.NAMES)
def test_the_bundled_models_solve_random_problems_on_every_kernel(domain, kernel):
    model = on_kernel(ModelFile(f"{BUNDLED}/{domain}.onnx"), kernel)
    for seed in range(3):
        task = loads(domains.domain_text(domain), domains.generate(domain, 3 + 2 * seed, seed=seed))
        rollout = decoder_for(task, model).decode()
        assert_is_true_to_its_plan(rollout, task, seed)
        assert rollout.solved, seed
