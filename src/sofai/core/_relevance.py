"""How much each feature tells about which solvers succeed, and how soon.

A run's residual is 1 for a success, less the successes that its solver's record led one to expect
in that time (Therneau, Grambsch and Fleming, 1990). It is fair to runs that were cut short. A
feature is relevant as far as a score test finds that the residuals vary with it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_LEAST_RUNS = 8  # a solver with fewer gives no evidence
_BASE = 0.5  # what a feature counts for without evidence, where chance alone gives a statistic of 1
_KEPT_SHARE = 0.9  # of all weight. The features that have the rest get none


def relevances(ranks: Array, solvers: Array, residuals: Array) -> Array:
    """A weight for each feature, with a mean of 1. Each argument has a row for each run."""
    statistics = []
    for solver in np.flatnonzero(np.bincount(solvers) >= _LEAST_RUNS):
        own = solvers == solver
        # A solver may do best at one end of a feature's scale, or in its middle.
        for shape in (ranks[own], np.abs(ranks[own])):
            terms = residuals[own, None] * (shape - shape.mean(axis=0))
            statistics.append(terms.sum(axis=0) ** 2 / ((terms**2).sum(axis=0) + 1e-9))
    if not statistics:
        return np.ones(ranks.shape[1], np.float32)
    weights = (np.maximum(np.mean(statistics, axis=0) - 1, 0) + _BASE) ** 2
    descending = np.sort(weights)[::-1]
    last = np.searchsorted(descending.cumsum(), _KEPT_SHARE * weights.sum())
    weights[weights < descending[last]] = 0
    scaled: Array = (weights / weights.mean()).astype(np.float32)
    return scaled
