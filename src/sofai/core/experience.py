"""The general model of self: forecasts from each solver's runs on similar problems."""

import math
import os
from collections.abc import Callable
from typing import Any, Generic, NamedTuple

from sofai.core import rules
from sofai.core._runs import MemoryRuns, Run, RunStore, StoredRuns
from sofai.core.self_model import NO_FORECAST, SAMPLE, Forecast
from sofai.core.solver import P
from sofai.core.trace import Decision, Outcome

# Stored runs are filed by band, so this is part of their format.
_BANDS_PER_DOUBLING = 4
_NEAREST_FIRST = sorted(range(-_BANDS_PER_DOUBLING, _BANDS_PER_DOUBLING + 1), key=abs)


class Situation(NamedTuple):
    """Problems are similar if they are of one kind and within a factor of 2 in difficulty."""

    kind: str = ""
    difficulty: float = 1.0


class Experience(Generic[P]):
    """Remembers solver runs: in memory, or in `folder`, which several processes can share."""

    def __init__(
        self,
        describe: Callable[[P], Situation] = lambda problem: Situation(),
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        self._describe = describe
        self._runs: RunStore = MemoryRuns() if folder is None else StoredRuns(folder)

    def forecast(self, problem: P, solver: str) -> Forecast:
        """What to expect of `solver`, from its latest runs that are nearest in difficulty."""
        kind, difficulty = self._describe(problem)
        band = _band(difficulty)
        runs: list[Run] = []
        for offset in _NEAREST_FIRST:
            runs += self._runs.latest((kind, solver, band + offset))
            if len(runs) >= SAMPLE:
                break
        if not runs:
            return NO_FORECAST
        return _forecast_from(runs, difficulty)

    def gain(self, problem: P, solver: str, quality: float) -> float:
        """The share of the missing quality that `solver` is expected to supply."""
        return rules.normalised_gain(self.forecast(problem, solver).quality, quality, 1 - quality)

    def remember(self, problem: P, decision: Decision[Any]) -> None:
        """Record the run of each solver that worked towards a first answer."""
        kind, difficulty = self._describe(problem)
        band = _band(difficulty)
        self._runs.add(
            [
                Run(
                    kind,
                    attempt.solver,
                    band,
                    difficulty,
                    attempt.system,
                    attempt.outcome.value,
                    attempt.quality,
                    attempt.seconds,
                    attempt.solver == decision.solver and attempt.outcome is Outcome.PROPOSED,
                    attempt.saving,
                )
                for attempt in decision.trace.attempts
                if attempt.outcome is not Outcome.DECLINED and not attempt.improving
            ]
        )


def _forecast_from(runs: list[Run], difficulty: float) -> Forecast:
    """Expected time is time spent per run that finished, so a timeout is a lower bound.

    That is the maximum-likelihood estimate for censored, exponentially distributed times.
    Where no run finished, half a run is counted.
    """
    seconds = quality = saving = 0.0
    finished = failures = improvements = 0
    for run in runs:
        seconds += run.seconds * (1 + difficulty) / (1 + run.difficulty)
        worth = 1.0 if run.outcome == "unsolvable" else run.quality
        if run.outcome != "timeout":
            finished += 1
            quality += worth
        if worth < 1 and not run.adopted:
            failures += 1
        if run.saving is not None:
            improvements += 1
            saving += run.saving
    return Forecast(
        len(runs),
        # One imagined success keeps a solver that failed once from being written off.
        (quality + 1) / (finished + 1),
        seconds / (finished or 0.5),
        failures,
        improvements,
        saving / (improvements or 1),
    )


def _band(difficulty: float) -> int:
    return round(_BANDS_PER_DOUBLING * math.log2(1 + difficulty))
