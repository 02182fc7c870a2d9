"""What a model can see beyond its layers: the jumps of a lookahead, and the depths of a stack."""

import pytest
from stacks import corridor, restacking

from sofai import _native
from sofai.core import Budget, Context
from sofai.pddl._internal import compiled
from sofai.planning.fast._model import ANY_ADVICE, Model
from sofai.planning.fast._plansformer import Plansformer
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._decoder import decoder_for
from sofai.planning.training._export import to_onnx
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._learner import ARCHITECTURE
from sofai.planning.training._shrinking import quick_plan
from sofai.planning.training._trainer import Trainer, new_network
from sofai.planning.training._training_set import TrainingSet, card_for

STEPS = 200


def labelled(tasks, architecture, is_exact=True, lookahead_share=0):
    card = card_for("test", tasks, architecture)
    examples = TrainingSet(card)
    examples.advice_share = examples.lookahead_share = lookahead_share
    for task in tasks:
        if is_exact:
            labeller = Labeller()
            labeller.optimal_cost(task)
            examples.label_walks(task, labeller.space, 40, seed=0)
        else:
            examples.plans.label_plan(quick_plan(task, Budget(60)), 0, 40, 0, 60)
    return card, examples


@pytest.mark.parametrize("is_exact", [True, False], ids=["exact labels", "labels from plans"])
def test_one_pass_chooses_a_whole_jump(is_exact):
    tasks = [corridor(8 + seed % 12, 1 + seed % 3, seed) for seed in range(60)]
    card, examples = labelled(tasks, ARCHITECTURE, is_exact, lookahead_share=1)
    trainer = Trainer(examples, ARCHITECTURE, 0)
    for step in range(STEPS):
        trainer.step(step / STEPS)
    model = Model(trainer.export(card._replace(advice=ANY_ADVICE, looks_ahead=True)))

    task = corridor(300, coins=5)
    decoder = decoder_for(task, model, 60, is_advised=True)
    rollout = decoder.greedy()
    assert task.validate(rollout.plan.steps()).valid
    assert decoder.passes() < len(rollout.plan) / 10
    solver = Plansformer(on_demand=True)
    solver.models[card.fingerprint] = model
    assert "advised by a lookahead" in solver.solve(task, Context(Budget(60))).note


@pytest.mark.parametrize("sees_chains", [True, False])
def test_a_block_shows_that_one_far_below_it_is_out_of_place(sees_chains):
    architecture = Architecture(sees_chains=sees_chains)
    card, examples = labelled([restacking([[0, 1, 2]], [[2, 0, 1]])], architecture)
    model = Model(to_onnx(new_network(examples.exact, architecture, 0).weights(), card))
    sound, unsound = list(range(20)), list(range(20, 40))
    task = restacking([sound, unsound, [40]], [sound, [*unsound, 40]])
    ranking = _native.Guide(compiled(task), model.compiled).rank(task.initial_state._native, [])
    scores = {step: score for step, score, _ in ranking}
    assert (scores["(lower b0 b1)"] != scores["(lower b20 b21)"]) == sees_chains
