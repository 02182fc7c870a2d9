"""The labelled states that a model is trained on."""

from collections.abc import Iterable
from math import inf

from sofai import _native
from sofai.pddl import Task
from sofai.pddl._internal import compiled
from sofai.planning.fast._model import Card, Model
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._decoder import decoder_for

_RANDOM_STEP_SHARE = 0.15  # of a walk's steps; they show the model how to recover from a mistake
_RANDOM_START_SHARE = 0.5  # of the walks; they reach states that no good plan passes through
_MISTAKES_PER_ROLLOUT = 6  # a lost model repeats itself, so later mistakes add little

# The pools' shares of the memory. Mistakes and dead ends are those of the latest models, so their
# pools are small and soon forget.
_POOL_SHARES = (0.7, 0.04, 0.04, 0.22)
DEFAULT_MIB = 900  # which keeps learning within 1 GiB


def card_for(name: str, tasks: Iterable[Task], architecture: Architecture) -> Card:
    """The card of a model that sees every predicate, in every role that these tasks give it."""
    channels: set[tuple[int, int]] = set()
    for task in tasks:
        shape = _native.Shape(compiled(task), inf)
        channels.update(_native.channels(compiled(task), shape))
    return Card(
        name,
        shape.fingerprint,
        sorted(channels),
        architecture.layers,
        architecture.counts,
        takes_advice=architecture.takes_advice,
        sees_chains=architecture.sees_chains,
    )


class TrainingSet:
    """Four pools of examples. Each forgets its oldest when it is full. Threads can add to them.

    `exact` and `mistakes` come from small problems, and have exact labels. `mistakes` holds the
    states in which a model chose badly. `dead_ends` and `plans` come from large problems: the
    states in which a model stepped into a dead end, and those along the best plans found.
    """

    def __init__(self, card: Card, mib: float = DEFAULT_MIB) -> None:
        layout = card.layout()
        self.pools = [_native.Examples(layout, int(share * mib * 2**20)) for share in _POOL_SHARES]
        self.exact, self.mistakes, self.dead_ends, self.plans = self.pools

    def __len__(self) -> int:
        return sum(map(len, self.pools))

    @property
    def advice_share(self) -> float:
        """The share of new examples that come with advice, so that a model learns both ways."""
        return self.exact.advice_share

    @advice_share.setter
    def advice_share(self, share: float) -> None:
        for pool in self.pools:
            pool.advice_share = share

    @property
    def lookahead_share(self) -> float:
        """Of the advice, the share that comes from a lookahead and not from relaxed plans."""
        return self.exact.lookahead_share

    @lookahead_share.setter
    def lookahead_share(self, share: float) -> None:
        for pool in self.pools:
            pool.lookahead_share = share

    def label_walks(
        self,
        task: Task,
        space: _native.StateSpace,
        count: int,
        seed: int,
        scatters_all: bool = False,
    ) -> None:
        """Label up to `count` states. Some walks start in a random state, or all if `scatters_all`.

        `space` must hold the costs to the goal of `task`, and start where that does.
        """
        scatter = 1.0 if scatters_all else _RANDOM_START_SHARE
        self.exact.label_walks(compiled(task), space, count, _RANDOM_STEP_SHARE, scatter, seed)

    def label_mistakes(
        self,
        task: Task,
        space: _native.StateSpace,
        model: Model,
        seconds: float,
        is_advised: bool = False,
    ) -> None:
        """Run the model, and label the states in which its step was not optimal."""
        decoder = decoder_for(task, model, seconds, is_advised)
        decoder.greedy()
        self.mistakes.label_mistakes(space, decoder.walk(), _MISTAKES_PER_ROLLOUT)
