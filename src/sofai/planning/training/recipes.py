"""How each bundled model is made: from generated problems, with exact labels alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from math import inf

from rich.progress import Progress

from sofai.pddl import Task, loads
from sofai.planning import domains
from sofai.planning.domains._generators import Size
from sofai.planning.fast._model import Model
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._labeller import Labeller
from sofai.planning.training._trainer import Trainer
from sofai.planning.training._training_set import TrainingSet, card_for

# The kinds of goal that problems get in turn. Most are what the usual generators make, and the rest
# teach goals that leave objects out or that place all of them.
_GOALS = ("usual", "partial", "usual", "complete", "usual", "partial", "usual", "usual")
_ROUNDS = 2  # the second has new problems, on which the first model's mistakes are labelled
_MIB = 3000  # room for all of a recipe's examples
_PROBLEMS_PER_SEED = 10**6  # more than any recipe makes, so that two seeds share no problem


@dataclass(frozen=True)
class Recipe:
    """Sizes go up to about the largest whose states can all be listed, with most problems there."""

    problems: dict[Size, int]  # how many of each size, in each round
    states_per_problem: int
    architecture: Architecture
    steps: int


def _grid(things: range, places: range, count: int, robots: int | None = None) -> dict[Size, int]:
    """`count` problems for each pair of a number of things and a number of places."""
    return {Size(some, where, robots): count for some in things for where in places}


RECIPES = {
    "blocksworld": Recipe(
        {Size(3): 20, Size(4): 80, Size(5): 200, Size(6): 400, Size(7): 800, Size(8): 200},
        50,
        Architecture(layers=5, inbox=96),
        12000,
    ),
    "briefcase": Recipe(
        _grid(range(2, 5), range(2, 8), 30)
        | _grid(range(5, 6), range(3, 8), 150)
        | _grid(range(6, 7), range(4, 7), 80)
        | {Size(3, 10): 50, Size(4, 9): 80, Size(7, 4): 30},
        50,
        Architecture(counts=2, inbox=96),
        12000,
    ),
    "ferry": Recipe(
        _grid(range(2, 6), range(2, 7), 60) | _grid(range(6, 7), range(3, 6), 80),
        40,
        Architecture(layers=3, counts=3, inbox=96),
        8000,
    ),
    "gripper": Recipe(
        _grid(range(2, 7), range(2, 5), 20, robots=1)
        | _grid(range(2, 6), range(2, 6), 80, robots=2)
        | _grid(range(3, 6), range(2, 4), 60, robots=3),
        50,
        Architecture(counts=3, inbox=160),
        16000,
    ),
    "hanoi": Recipe(
        {Size(2): 30, Size(3): 100, Size(4): 300, Size(5): 800, Size(6): 1600},
        50,
        Architecture(counts=7, hidden=96, summary=32),
        20000,
    ),
    "miconic": Recipe(
        _grid(range(2, 5), range(3, 9), 30)
        | _grid(range(5, 7), range(4, 8), 150)
        | _grid(range(7, 8), range(5, 7), 60),
        40,
        Architecture(counts=3, inbox=96),
        12000,
    ),
    "ipc-gripper": Recipe(
        _grid(range(2, 8), range(2, 3), 30) | _grid(range(2, 6), range(3, 5), 20),
        30,
        Architecture(layers=3, counts=3, inbox=96),
        1600,
    ),
    "ipc-logistics": Recipe(
        _grid(range(1, 4), range(1, 4), 30, robots=1)
        | _grid(range(1, 3), range(2, 5), 30, robots=2)
        | _grid(range(1, 3), range(4, 6), 20, robots=1)
        | {Size(4, 1, 1): 30, Size(4, 2, 1): 60},
        40,
        Architecture(layers=5, inbox=96),
        6000,
    ),
    "ipc-miconic": Recipe(
        _grid(range(2, 5), range(3, 9), 15) | _grid(range(5, 7), range(4, 8), 30),
        40,
        Architecture(counts=3, inbox=96),
        3000,
    ),
}


def follow(domain: str, recipe: Recipe, seed: int, progress: Progress) -> bytes:
    """Generate problems, label them, train and export."""
    rounds = [list(_tasks(domain, recipe, seed, index)) for index in range(_ROUNDS)]
    card = card_for(domain, rounds[0], recipe.architecture)
    examples = TrainingSet(card, _MIB)
    labeller = Labeller()
    trainer = None
    model = None
    bar = progress.add_task(f"{domain}: training", total=recipe.steps)
    for index, tasks in enumerate(rounds, 1):
        for number, task in enumerate(progress.track(tasks, description=f"{domain}: labelling")):
            labeller.optimal_cost(task)
            examples.label_walks(task, labeller.space, recipe.states_per_problem, seed + number)
            if model is not None:
                examples.label_mistakes(task, labeller.space, model, inf)
        trainer = trainer or Trainer(examples, recipe.architecture, seed)
        while trainer.steps < recipe.steps * index / _ROUNDS:
            trainer.step(trainer.steps / recipe.steps)
            progress.advance(bar)
        content = trainer.export(card)
        model = Model(content)
    return content


def _tasks(domain: str, recipe: Recipe, seed: int, part: int) -> Iterator[Task]:
    """The problems of one round. Those of one size come together, to share a state space."""
    text = domains.domain_text(domain)
    for (things, places, robots), count in recipe.problems.items():
        for index, goal in zip(range(part * count, (part + 1) * count), cycle(_GOALS)):
            own_seed = seed * _PROBLEMS_PER_SEED + index
            problem = domains.generate(
                domain, things, seed=own_seed, goal=goal, places=places, robots=robots
            )
            yield loads(text, problem)
