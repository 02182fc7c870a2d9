from dataclasses import replace
from math import inf

import numpy as np
import onnx
import pytest
import torch
from locks import locks, optimal_length
from rich.progress import Progress
from torch_network import as_tensors, loss_of, scores_of

from sofai import _native
from sofai._system.files import write_file
from sofai._system.memory import MemoryFolder
from sofai._system.onnx_runtime import open_session
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.planning import Planner, domains
from sofai.planning.domains._generators import Size
from sofai.planning.fast._model import Model
from sofai.planning.training import recipes
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._export import to_onnx
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._trainer import Trainer, new_network
from sofai.planning.training._training_set import TrainingSet, card_for

SMALL = Architecture(layers=2, counts=2)
ADVISED = Architecture(width=64, hidden=96, summary=20, inbox=50, takes_advice=True)


def labelled(tasks, architecture=SMALL):
    card, labeller = card_for("locks", tasks, architecture), Labeller()
    examples = TrainingSet(card)
    examples.advice_share = 1
    for task in tasks:
        labeller.optimal_cost(task)
        examples.label_walks(task, labeller.space, 100, seed=0)
    return card, examples


def test_the_onnx_graph_is_well_formed_and_computes_what_pytorch_does():
    card, examples = labelled([locks(3, 2), locks(4, 3)], ADVISED)
    weights = new_network(examples.exact, ADVISED, 0).weights()
    content = to_onnx(weights, card)
    onnx.checker.check_model(content)
    session = open_session(content, "cpu", name="new", advice="")
    for index in (0, 5, len(examples.exact) - 1):
        inputs = examples.exact[index]
        del inputs["labels"]
        expected = scores_of(as_tensors(weights), inputs).detach().numpy()
        np.testing.assert_allclose(session.run(["scores"], inputs)[0], expected, atol=1e-5)


@pytest.mark.parametrize("kernel", _native.kernels())
@pytest.mark.parametrize("architecture", [SMALL, ADVISED])
def test_the_loss_the_gradients_and_the_steps_are_pytorchs(architecture, kernel):
    _, examples = labelled([locks(3, 2), locks(4, 3)], architecture)
    trainer = new_network(examples.exact, architecture, 0, kernel)
    tensors = as_tensors(trainer.weights())
    optimiser = torch.optim.AdamW(tensors.values(), 1e-3, betas=(0.9, 0.98), weight_decay=0.05)
    for first in range(3):
        batch = range(first, len(examples.exact), 9)
        exact = len(batch) // 2
        losses = [
            loss_of(tensors, examples.exact[index], place < exact)
            for place, index in enumerate(batch)
        ]
        loss = torch.stack(losses).mean()
        optimiser.zero_grad()
        loss.backward()
        assert trainer.step([(examples.exact, batch)], exact, 1e-3) == pytest.approx(
            loss.item(), rel=1e-3
        )
        for name, gradient in as_tensors(trainer.gradient()).items():
            error = (gradient - tensors[name].grad).norm() / tensors[name].grad.norm()
            assert error < (1e-4 if first == 0 else 0.02), (
                name
            )  # rounding has since moved the weights
        torch.nn.utils.clip_grad_norm_(tensors.values(), 1)
        optimiser.step()
    for name, weights in as_tensors(trainer.weights()).items():
        assert (weights - tensors[name]).abs().mean() < 2e-5, name


def test_a_model_for_a_new_domain_solves_far_larger_problems_optimally(tmp_path):
    card, examples = labelled([locks(doors, rooms) for doors in (2, 3, 4) for rooms in (2, 3, 5)])
    trainer = Trainer(examples, SMALL, seed=0)
    for step in range(400):
        trainer.step(step / 400)
    path = MemoryFolder(tmp_path).model(card.fingerprint)
    write_file(path, trainer.export(card))
    result = Planner("plansformer", "none", tmp_path).solve(locks(1500, 101))
    assert result.cost == optimal_length(1500, 101)


def test_a_seed_fixes_the_rebuilt_model():
    recipe = replace(recipes.RECIPES["hanoi"], problems={Size(3): 5}, steps=6)
    models = [recipes.follow("hanoi", recipe, seed, Progress(disable=True)) for seed in (1, 1, 2)]
    assert models[0] == models[1] != models[2]
    task = loads(domains.domain_text("hanoi"), domains.generate("hanoi", 2))
    assert Model(models[0]).card.fingerprint == _native.Shape(compiled(task), inf).fingerprint
