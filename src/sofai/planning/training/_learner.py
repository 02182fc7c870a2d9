"""Skill learning: rounds of labelling and training, until the time is up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sofai.core import Budget
from sofai.core.budget import usable_cores
from sofai.pddl import Task
from sofai.pddl._internal import check_plan
from sofai.planning.fast._model import ANY_ADVICE, NO_ADVICE, Model
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._evaluation import Evaluation, evaluate, evaluation_seconds
from sofai.planning.training._labelling import Labelling
from sofai.planning.training._problems import Problem, Problems
from sofai.planning.training._trainer import Trainer
from sofai.planning.training._training_set import DEFAULT_MIB, TrainingSet, card_for
from sofai.planning.training._variants import GoalForms

ARCHITECTURE = Architecture(takes_advice=True, sees_chains=True)
# When each round ends, as a share of the time. The first is long, because it starts with no
# examples. Later ones are short, so that the mistakes of each new model are soon labelled.
_ROUND_ENDS = (0.15, 0.3, 0.45, 0.6, 0.75, 0.88, 1.0)
_LABELLING_SHARE = 0.5  # of a round
# The share of new examples that come with advice: at first, and then by how much it has helped.
_FIRST_ADVICE_SHARE = 0.5
_ADVICE_SHARES = (0.35, 0.5, 0.7)
# The lookahead's share of the advice: at first, and then by the checkpoints in a row that it lost.
_FIRST_LOOKAHEAD_SHARE = 0.6
_LOOKAHEAD_SHARES = (0.85, 0.5, 0.0)
# On one problem, plans with advice and without can tie by chance. So where few are held out, the
# largest training problems make up this number.
_FEWEST_TO_JUDGE_ADVICE = 3


@dataclass(frozen=True)
class Checkpoint:
    """A model as ONNX `content` and as loaded, and how it did on the held-out problems."""

    content: bytes
    model: Model
    evaluation: Evaluation


class Learner:
    """One network in training. `targets` are tasks like those that it is meant for."""

    def __init__(
        self,
        problems: Problems,
        targets: Sequence[Task],
        seed: int,
        threads: int,
        mib: float = DEFAULT_MIB,
    ) -> None:
        self._card = card_for(targets[0].domain_name, targets, ARCHITECTURE)
        self.examples = TrainingSet(self._card, mib)
        self.examples.advice_share = _FIRST_ADVICE_SHARE
        self._labelling = Labelling(problems, GoalForms(targets), self.examples, seed, threads)
        self._seed = seed
        self._trainer: Trainer | None = None
        self._model: Model | None = None
        self._lookahead_losses: int | None = None

    def label(self, round_budget: Budget) -> None:
        """Use the first part of a round, or all of it if there is still nothing to train on."""
        self._labelling.run(self._model, round_budget.portion(_LABELLING_SHARE * round_budget.left))
        if not self.examples:
            self._labelling.run(None, round_budget)

    def train(self, budget: Budget, progress: Callable[[], float]) -> None:
        """There must be examples. `progress` tells the share of all training that is over."""
        self._trainer = self._trainer or Trainer(self.examples, ARCHITECTURE, self._seed)
        while budget.left > 0:
            self._trainer.step(progress())

    def try_lookahead(self) -> None:
        """From now on, a lookahead and relaxed plans compete to give the advice. It works once."""
        if self._lookahead_losses is None:
            self._lookahead_losses = 0
            self.examples.lookahead_share = _FIRST_LOOKAHEAD_SHARE

    def checkpoint(
        self, trial: Sequence[Task], seconds: float, also_tried: Sequence[Task] = ()
    ) -> Checkpoint:
        """The model as it is, and how it does on `trial`.

        It prefers advice if that helps it there and on the tasks that are `also_tried`.
        """
        tasks = [*trial, *also_tried]
        model = Model(self.export(NO_ADVICE, looks_ahead=False))
        plain = evaluate(model, tasks, seconds / 2, is_advised=False)
        advised = evaluate(model, tasks, seconds / 2, is_advised=True)
        looks_ahead = False
        if self.examples.lookahead_share:
            jumping = evaluate(Model(self.export(ANY_ADVICE, looks_ahead=True)), tasks, seconds / 2)
            looks_ahead = not (advised.no_worse_than(jumping) or plain.no_worse_than(jumping))
            advised = jumping if looks_ahead else advised
            self._reward_lookahead(looks_ahead)
        advice = advised.advice_earned_over(plain)
        self.examples.advice_share = _ADVICE_SHARES[advice]
        content = self.export(advice, looks_ahead)
        self._model = Model(content)
        evaluation = plain if advice == NO_ADVICE else advised
        return Checkpoint(content, self._model, evaluation.of_first(len(trial)))

    def _reward_lookahead(self, has_won: bool) -> None:
        self._lookahead_losses = 0 if has_won else (self._lookahead_losses or 0) + 1
        self.examples.lookahead_share = _LOOKAHEAD_SHARES[self._lookahead_losses]

    def export(self, advice: int, looks_ahead: bool) -> bytes:
        assert self._trainer is not None
        dead_ends = self.examples.exact.has_dead_ends()
        card = self._card._replace(dead_ends=dead_ends, advice=advice, looks_ahead=looks_ahead)
        return self._trainer.export(card)


def learn(
    cases: Sequence[tuple[Task, list[str] | None]],
    held_out: Sequence[Task],
    budget: Budget,
    seed: int,
    report: Callable[[str], None],
) -> Checkpoint | None:
    """The checkpoint that does best on `held_out`, or None if no state could be labelled.

    Each case is a problem, and a valid plan for it if one is known. The smallest comes first.
    """
    tasks = [task for task, _ in cases]
    given = [
        Problem(task, None if steps is None else check_plan(task, steps).plan)
        for task, steps in cases
    ]
    learner = Learner(Problems(given, tasks), [*tasks, *held_out], seed, usable_cores())
    # The rounds leave time for the last evaluation.
    seconds = max(budget.left - evaluation_seconds(budget.left), budget.left / 2)
    rounds = budget.portion(seconds)
    also_tried = tasks[::-1][: max(_FEWEST_TO_JUDGE_ADVICE - len(held_out), 0)]
    best: Checkpoint | None = None
    for number, end in enumerate(_ROUND_ENDS, 1):
        if rounds.left == 0:
            break
        this_round = rounds.portion(max(end * seconds - rounds.spent, 0))
        stage = f"round {number} of {len(_ROUND_ENDS)}"
        report(f"{stage}: labelling")
        learner.label(this_round)
        if not learner.examples:
            continue
        report(f"{stage}: training on {len(learner.examples):,} states")
        learner.train(this_round, lambda: rounds.spent / seconds)
        checkpoint = learner.checkpoint(held_out, evaluation_seconds(seconds), also_tried)
        if best is None or checkpoint.evaluation.no_worse_than(best.evaluation):
            best = checkpoint
        if number > 1 and best.evaluation.solved < len(held_out):  # the first model is often poor
            learner.try_lookahead()
    return best
