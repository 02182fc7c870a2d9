"""Learning: what its training step costs beside PyTorch's, the warehouses, and practice's deadline.

The results on benchmark suites come from sweeps/autoscale.toml, ipc2023.toml and practice.toml.
"""

import json
import subprocess
import sys
from statistics import geometric_mean, median

import pytest
from stopwatch import timed

from sofai.pddl import load, loads
from sofai.planning import Planner, domains
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._learner import ARCHITECTURE
from sofai.planning.training._trainer import new_network
from sofai.planning.training._training_set import TrainingSet, card_for

BATCH = 32
LEARNING_SECONDS = 60


@pytest.mark.needs("torch")
def test_the_start_of_training(benchmark, ratio):
    def importing(module):
        return timed(subprocess.run, [sys.executable, "-c", module], check=True)[0]

    imports = "import sofai.planning._practice", "import torch"
    rounds = benchmark.pedantic(lambda: [list(map(importing, imports)) for _ in range(5)])
    ratio("Starting a process that can train", "PyTorch", *map(median, zip(*rounds, strict=True)))


@pytest.mark.needs("torch")
def test_a_training_step(benchmark, ratio):
    import torch
    from torch_network import as_tensors, loss_of

    torch.set_num_threads(1)
    task = loads(domains.domain_text("ferry"), domains.generate("ferry", 4))
    examples, labeller = TrainingSet(card_for("ferry", [task], ARCHITECTURE)), Labeller()
    labeller.optimal_cost(task)
    examples.label_walks(task, labeller.space, BATCH, seed=0)
    batch = [index % len(examples.exact) for index in range(BATCH)]
    states = [examples.exact[index] for index in batch]
    trainer = new_network(examples.exact, ARCHITECTURE, 0)
    tensors = as_tensors(trainer.weights())
    optimiser = torch.optim.AdamW(tensors.values(), 1e-3)

    def our_step():
        trainer.step([(examples.exact, batch)], BATCH, 1e-3)

    def pytorchs_step():
        optimiser.zero_grad()
        torch.stack([loss_of(tensors, state, True) for state in states]).mean().backward()
        optimiser.step()

    steps = our_step, pytorchs_step
    rounds = benchmark.pedantic(lambda: [[timed(step)[0] for step in steps] for _ in range(20)])
    ratio(f"A training step on {BATCH} states", "PyTorch", *map(median, zip(*rounds, strict=True)))


def learnt_warehouse(folder, memory):
    """S1 alone after learning from the small and medium problems, and the large ones by name."""
    domain = folder / "domain.pddl"
    training = [load(domain, problem) for problem in folder.glob("[sm]*-*.pddl")]
    Planner(memory=memory).learn(training, LEARNING_SECONDS)
    large = {problem.name: load(domain, problem) for problem in folder.glob("large-*.pddl")}
    return Planner("plansformer", "none", memory), large


def test_batteries_are_learnt(benchmark, at_most, data, tmp_path):
    planner, large = learnt_warehouse(data / "warehouse/battery", tmp_path)
    results = benchmark.pedantic(lambda: [planner.solve(task, 10) for task in large.values()])
    assert [(result.status, result.system) for result in results] == [("solved", 1)] * len(large)
    at_most("large batteries by S1, the longest solve", max(each.seconds for each in results), 10)


def test_costs_are_learnt(benchmark, ratio, data, tmp_path):
    planner, large = learnt_warehouse(data / "warehouse/costs", tmp_path)
    reference = json.loads((data / "warehouse/reference.json").read_text())

    def mean_cost(solver):
        return geometric_mean(solver.solve(task, 10).cost for task in large.values())

    ours = benchmark.pedantic(mean_cost, [planner])
    searched = mean_cost(Planner("none", "search", improve="off"))
    dispatched = geometric_mean(reference[f"costs/{name}"] for name in large)
    what = f"The large ones, by S1 alone after learning for {LEARNING_SECONDS} s"
    ratio(what, "A greedy dispatcher", ours, dispatched, unit="")
    ratio(what, "The first plans of `search`", ours, searched, 1, noise=0, unit="")


def test_practice_keeps_the_deadline(benchmark, at_most, data):
    folder, limit = data / "autoscale/termes", 18
    tasks = [load(folder / "domain.pddl", folder / f"testing/p{n}.pddl") for n in (13, 16)]

    def lateness(task):
        planner, stages = Planner(), []
        seconds, _ = timed(planner.solve, task, limit, progress=stages.append)
        assert stages
        return max(seconds - limit, 0)

    worst = benchmark.pedantic(lambda: max(map(lateness, tasks)))
    at_most("The worst with practice and Fast Downward at work", worst, 0.05)
