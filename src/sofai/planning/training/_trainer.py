"""Gradient steps on labelled states. Their arithmetic is in csrc/training."""

from random import Random

from sofai import _native
from sofai.planning.fast._model import Card
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._export import to_onnx
from sofai.planning.training._training_set import TrainingSet

# A short training gains more from many small steps than from a few precise ones.
_BATCH = 32
# The weights in a batch of the exact examples, the mistakes, the dead ends and the plans. Exact
# labels are the most trusted, and the plans are what shows the model large problems.
_POOL_WEIGHTS = (0.55, 0.1, 0.05, 0.35)
_EXACT_POOLS = 2  # the first two have exact labels
# A pool gets at most one place in a batch for this many of its examples, so that a small pool is
# not learnt by heart.
_EXAMPLES_PER_PLACE = 40

# The learning rate is high, because the network is small and has only minutes. It rises over the
# first steps, while Adam's estimates settle, and falls linearly over the last two thirds.
_PEAK_RATE = 4e-3
_WARM_UP_STEPS = 60
_COOL_DOWN_SLOPE = 1.5
_LEAST_RATE_SHARE = 0.01


class Trainer:
    """Trains a new network on `examples`, which must not be empty and may grow between steps."""

    def __init__(self, examples: TrainingSet, architecture: Architecture, seed: int) -> None:
        self._pools = examples.pools
        self._rng = Random(seed)
        filled_pool = next(pool for pool in self._pools if len(pool))
        self._native = new_network(filled_pool, architecture, self._rng.getrandbits(63))
        self.steps = 0

    def step(self, progress: float) -> float:
        """Take one step, `progress` of the way through the training, and return the loss."""
        self.steps += 1
        counts = self._places_by_pool()
        batch = [
            (pool, self._rng.choices(range(len(pool)), k=count))
            for pool, count in zip(self._pools, counts, strict=True)
        ]
        exact = sum(counts[:_EXACT_POOLS])
        return self._native.step(batch, exact, _learning_rate(self.steps, progress))

    def export(self, card: Card) -> bytes:
        """The model's file, with the mean of the latest steps' weights."""
        return to_onnx(self._native.mean_weights(), card)

    def _places_by_pool(self) -> list[int]:
        weights = [
            min(weight, len(pool) / _EXAMPLES_PER_PLACE / _BATCH)
            for pool, weight in zip(self._pools, _POOL_WEIGHTS, strict=True)
        ]
        return [round(_BATCH * weight / sum(weights)) for weight in weights]


def new_network(
    pool: _native.Examples, architecture: Architecture, seed: int, kernel: str | None = None
) -> _native.Trainer:
    """A network with random weights, for examples like those of `pool`."""
    _, relations, _, _ = pool.sizes()
    sizes = (
        architecture.layers,
        architecture.width,
        architecture.hidden,
        architecture.summary,
        architecture.message(relations),
    )
    return _native.Trainer(pool, sizes, seed, kernel or _native.kernels()[0])


def _learning_rate(step: int, progress: float) -> float:
    warming_up = step / _WARM_UP_STEPS
    cooling_down = max(_COOL_DOWN_SLOPE * (1 - progress), _LEAST_RATE_SHARE)
    return _PEAK_RATE * min(warming_up, 1, cooling_down)
