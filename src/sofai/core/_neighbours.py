"""Experience of problems that have features: the nearest ones, and what solvers did on them.

The chance that a solver succeeds in each doubling of time is estimated at three levels: for all
solvers on all problems, for this solver on all problems, and for this solver on the nearest ones.
Each level is the prior of the next, scaled by the successes seen over those that it expected at
about that time.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sofai.core._relevance import relevances
from sofai.core._runs import Run
from sofai.core._survival import MARGIN, SHORTEST, doubling_of
from sofai.core.self_model import SAMPLE, Span

Array = NDArray[Any]

_MOST_PROBLEMS = 16_384  # of one kind. Beyond that, the older half is forgotten
_NEIGHBOURS = 48
_FADING = 9.0  # a neighbour's weight falls by e to this power, from no distance to the furthest's
_QUANTILES = 32  # a feature's value is replaced by its rank, on this scale
_REGROWTH = 1.25  # the scale is made anew when the problems have grown by this factor
_REFRESH = 256  # the overall chances are made anew when they have grown by one part in this many

# A prior counts as this many runs in each doubling. The factor on it starts at 1, with the weight
# of some successes. A solver's overall factor is raised by some standard errors, so that
# little-known solvers get tried.
_PRIOR_RUNS = 30.0
_OVERALL_SUCCESSES, _OVERALL_OPTIMISM = 10.0, 2.0
_NEAR_SUCCESSES = 0.17
_REACH = 0.75  # what happens in one doubling counts this much for the next

_FIRST = doubling_of(SHORTEST)
_DOUBLINGS = 48
_HIGH = 2.0 ** np.arange(_FIRST, _FIRST + _DOUBLINGS)
_LOW = _HIGH / 2
_MOST_SPANS = 10  # the earlier doublings are merged into the first
_SMOOTHING = _REACH ** np.abs(np.subtract.outer(np.arange(_MOST_SPANS), np.arange(_MOST_SPANS)))
# A tally has these rows for each solver, each with a column for each doubling.
_SUCCEEDED, _FAILED, _CUT_SHORT, _SECONDS_CUT = range(4)
_CELLS = 4 * _DOUBLINGS
_NO_EXTREMES = [np.full(_DOUBLINGS, _HIGH[-1]), np.zeros(_DOUBLINGS)]


class Neighbourhood:
    """What the solvers did near one problem."""

    def __init__(self, runs: dict[str, list[Run]], spans: dict[str, list[Span]]) -> None:
        self.runs = runs  # of each solver: the nearest, and the latest if those are few
        self.spans = spans


class _Level(NamedTuple):
    """Each solver's spans over all problems, in the doublings that are `used`."""

    used: slice
    widths: Array
    starts: list[list[float]]
    ends: list[list[float]]
    success: Array
    failure: Array


class Pool:
    """The problems of one kind that have one number of features. It is not thread-safe."""

    def __init__(self, features: int) -> None:
        self._values = np.empty((0, features))
        self._overall: _Level | None = None
        self._clear()

    def add(self, features: Sequence[float], runs: Sequence[Run]) -> None:
        if len(self._runs) == _MOST_PROBLEMS:
            self._forget_the_older_half()
        number = len(self._runs)
        if number == len(self._values):
            self._values = np.resize(self._values, (2 * number + 8, self._values.shape[1]))
        self._values[number] = features
        self._runs.append(runs)
        entries = [entry for run in runs for entry in self._count(run)]
        self._entries.append(np.array(entries).reshape(-1, 2))
        self._sizes.append(len(entries))
        if number % (1 + number // _REFRESH) == 0:
            self._overall = None

    def near(self, features: Sequence[float]) -> Neighbourhood:
        if not self._runs:
            return Neighbourhood({}, {})
        nearest, weights = self._nearest(np.asarray(features, dtype=float))
        runs: dict[str, list[Run]] = {name: [] for name in self._solvers}
        for number in nearest:
            for run in self._runs[number]:
                if len(found := runs[run.solver]) < SAMPLE:
                    found.append(run)
        for name, found in runs.items():
            if len(found) < SAMPLE:
                near = set(map(id, found))
                found += [run for run in self._latest[name] if id(run) not in near]
                del found[SAMPLE:]
        cells, amounts = np.concatenate([self._entries[number] for number in nearest]).T
        amounts = amounts * weights.repeat([self._sizes[number] for number in nearest])
        tally = np.bincount(cells.astype(np.intp), amounts, self._tally.size)
        return Neighbourhood(runs, self._spans(tally.reshape(self._tally.shape)))

    def _clear(self) -> None:
        self._runs: list[Sequence[Run]] = []
        self._entries: list[Array] = []  # of each problem: the cells of a tally, and their amounts
        self._sizes: list[int] = []
        self._solvers: dict[str, int] = {}
        self._latest: dict[str, deque[Run]] = {}
        self._tally = np.zeros((0, 4, _DOUBLINGS))
        self._extremes = np.zeros((0, 2, _DOUBLINGS))  # the first and last ending in each doubling
        self._reach = SHORTEST  # the longest run
        self._ranks = np.empty((0, 0), np.float32)
        self._squares = np.empty(0, np.float32)
        self._quantiles = np.empty((0, 0))
        self._relevant = np.empty(0, np.intp)  # the features that count
        self._relevances = np.empty(0, np.float32)
        self._overall = None
        self._ranked = 0

    def _forget_the_older_half(self) -> None:
        half = len(self._runs) // 2
        kept = list(zip(self._values[half:].copy(), self._runs[half:], strict=False))
        self._clear()
        for features, runs in kept:
            self.add(features, runs)

    def _count(self, run: Run) -> list[tuple[int, float]]:
        """Add a run to the tally of all problems, and give its entries."""
        solver = self._solvers.setdefault(run.solver, len(self._solvers))
        if solver == len(self._tally):
            self._tally = np.concatenate([self._tally, np.zeros((1, 4, _DOUBLINGS))])
            self._extremes = np.concatenate([self._extremes, [_NO_EXTREMES]])
            self._latest[run.solver] = deque(maxlen=SAMPLE)
            self._overall = None
        self._latest[run.solver].appendleft(run)
        seconds = min(max(run.seconds, SHORTEST), float(_HIGH[-1]))
        column = doubling_of(seconds) - _FIRST
        if seconds > self._reach:
            self._reach, self._overall = seconds, None
        if run.is_censored:
            amounts = {_CUT_SHORT: 1.0, _SECONDS_CUT: seconds - _LOW[column]}
        else:
            amounts = {_SUCCEEDED if run.succeeded else _FAILED: 1.0}
            first, last = self._extremes[solver, :, column]
            self._extremes[solver, :, column] = min(first, seconds), max(last, seconds)
        for row, amount in amounts.items():
            self._tally[solver, row, column] += amount
        return [(solver * _CELLS + row * _DOUBLINGS + column, a) for row, a in amounts.items()]

    def _nearest(self, features: Array) -> tuple[list[int], Array]:
        """The nearest problems in order, by their differences in relevant ranks, with weights."""
        self._rank_new_problems()
        count = len(self._runs)
        ranks = self._ranks_of(features[None, self._relevant])[0] * self._relevances
        # Of equally near problems the latest come first, to follow a solver that changes.
        close = np.arange(count - 1, -1, -1)
        if count > 2 * _NEIGHBOURS:
            # Squared distances take one product of matrices, and are good enough for a shortlist.
            squared = self._squares[:count] - 2 * (self._ranks[:count] @ ranks)
            close = np.sort(np.argpartition(squared, 2 * _NEIGHBOURS)[: 2 * _NEIGHBOURS])[::-1]
        distances = np.abs(self._ranks[close] - ranks).sum(axis=1)
        order = np.argsort(distances, kind="stable")[:_NEIGHBOURS]
        distances = distances[order]
        weights = np.minimum(_FADING * np.exp(-_FADING * distances / (distances[-1] + 1)), 1.0)
        return close[order].tolist(), weights

    def _rank_new_problems(self) -> None:
        count = len(self._runs)
        if count > len(self._ranks):
            self._rescale()
        elif self._ranked < count:
            self._add_ranks(self._ranks_of(self._values[self._ranked : count, self._relevant]))

    def _rescale(self) -> None:
        """Work out the quantiles and the relevance of each feature, and rank all problems anew."""
        values = self._values[: len(self._runs)]
        ordered = np.sort(values, axis=0)  # nan comes last
        known = np.maximum((~np.isnan(ordered)).sum(axis=0), 1)
        places = (np.arange(_QUANTILES)[:, None] + 0.5) / _QUANTILES * known
        self._quantiles = np.take_along_axis(ordered, places.astype(np.intp), axis=0)
        ranks = self._ranks_of(values)
        runs = [run for found in self._runs for run in found]
        solvers = np.array([self._solvers[run.solver] for run in runs], np.intp)
        ranks_by_run = ranks.repeat([len(found) for found in self._runs], axis=0)
        weights = relevances(ranks_by_run, solvers, self._residuals(runs, solvers))
        self._relevant = relevant = np.flatnonzero(weights)
        self._relevances, self._quantiles = weights[relevant], self._quantiles[:, relevant]
        self._ranks = np.empty((int(len(values) * _REGROWTH), len(relevant)), np.float32)
        self._squares = np.empty(len(self._ranks), np.float32)
        self._ranked = 0
        self._add_ranks(ranks[:, relevant])

    def _add_ranks(self, ranks: Array) -> None:
        new = slice(self._ranked, self._ranked + len(ranks))
        self._ranks[new] = ranks = ranks * self._relevances
        # The slight head start of later problems decides ties.
        self._squares[new] = (ranks**2).sum(axis=1) - np.arange(new.start, new.stop) / 2**16
        self._ranked = new.stop

    def _residuals(self, runs: Sequence[Run], solvers: Array) -> Array:
        """Each run's success, less the successes that its solver has in as much time."""
        outcomes = [(run.seconds, run.succeeded, run.is_censored) for run in runs]
        seconds, succeeded, is_censored = np.array(outcomes).reshape(-1, 3).T
        column = np.minimum(np.searchsorted(_HIGH, seconds), _DOUBLINGS - 1)
        hazard = self._tally[:, _SUCCEEDED] / np.maximum(_at_risk(self._tally, _LOW), 1)
        unspent = is_censored * (_HIGH[column] - seconds) / _LOW[column]
        expected = hazard.cumsum(axis=1)[solvers, column] - unspent * hazard[solvers, column]
        residuals: Array = succeeded - expected
        return residuals

    def _ranks_of(self, values: Array) -> Array:
        """Ranks around 0, which is also that of an unknown value."""
        above = (values[:, None] > self._quantiles).sum(axis=1, dtype=np.int8)
        below = (values[:, None] < self._quantiles).sum(axis=1, dtype=np.int8)
        ranks: Array = (above - below).astype(np.float32) / 2
        return ranks

    def _spans(self, near: Array) -> dict[str, list[Span]]:
        overall = self._overall = self._overall or self._overall_level()
        near = _merged(near, overall.used)
        at_risk = _at_risk(near, overall.widths)
        success = _refined(overall.success, near[:, _SUCCEEDED], at_risk, _NEAR_SUCCESSES, 0.0)
        failure = np.minimum((near[:, _FAILED] + overall.failure) / (at_risk + 1), 1 - success)
        columns = zip(overall.starts, overall.ends, success.tolist(), failure.tolist(), strict=True)
        spans = [list(zip(*four, strict=True)) for four in columns]
        # Without a span beyond all runs, a run would never be let go on for longer.
        for own in spans:
            _, end, chance, _ = own[-1]
            own.append((end, 2 * self._reach, chance, 0.0))
        return dict(zip(self._solvers, spans, strict=True))

    def _overall_level(self) -> _Level:
        top = doubling_of(self._reach) - _FIRST + 1
        used = slice(max(top - _MOST_SPANS, 0), top)
        low, high = _LOW[used].copy(), np.minimum(_HIGH[used], self._reach)
        widths = high - low
        low[0] = 0.0
        tally = _merged(self._tally, used)
        at_risk, seen = _at_risk(tally, widths), tally[:, _SUCCEEDED]
        pool = (seen.sum(axis=0) + 1.5) / (at_risk.sum(axis=0) + 3)
        success = _refined(pool, seen, at_risk, _OVERALL_SUCCESSES, _OVERALL_OPTIMISM)

        # The more runs have ended in a doubling, the more its span narrows to their times.
        first, last = self._extremes[:, 0, used].copy(), self._extremes[:, 1, used].copy()
        first[:, 0] = self._extremes[:, 0, : used.start + 1].min(axis=1)
        last[:, 0] = self._extremes[:, 1, : used.start + 1].max(axis=1)
        narrowing = 1 - 1 / np.maximum(seen + tally[:, _FAILED], 1)
        starts = low + narrowing * np.maximum(first * (1 - MARGIN) - low, 0)
        ends = high - narrowing * np.maximum(high - last * (1 + MARGIN), 0)
        failure = tally[:, _FAILED] / (at_risk + 1)
        return _Level(used, widths, starts.tolist(), ends.tolist(), success, failure)


def _merged(tally: Array, used: slice) -> Array:
    """The doublings that are `used`, of which the first also has the endings before it."""
    merged = tally[:, :, used].copy()
    merged[:, :_CUT_SHORT, 0] = tally[:, :_CUT_SHORT, : used.start + 1].sum(axis=2)
    return merged


def _at_risk(tally: Array, widths: Array) -> Array:
    """The runs that were going in each doubling. One that was cut short in it counts in part."""
    stopped = tally[:, :_SECONDS_CUT].sum(axis=1)
    reached = stopped[:, ::-1].cumsum(axis=1)[:, ::-1]
    at_risk: Array = reached - tally[:, _CUT_SHORT] + tally[:, _SECONDS_CUT] / widths
    return at_risk


def _refined(prior: Array, seen: Array, at_risk: Array, successes: float, optimism: float) -> Array:
    """The chances at one level, from those of the level above and the successes `seen`."""
    smoothing = _SMOOTHING[: seen.shape[1], : seen.shape[1]]
    expected = (at_risk * prior) @ smoothing + successes
    factor = (seen @ smoothing + successes) / expected * (1 + optimism / np.sqrt(expected))
    odds = prior * factor
    refined: Array = (seen + _PRIOR_RUNS * odds / (1 + odds - prior)) / (at_risk + _PRIOR_RUNS)
    return refined
