"""The general model of self: forecasts from each solver's runs on similar problems."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from sofai._extras import require_dependency
from sofai.core._runs import WINDOW, MemoryRuns, Run, RunStore, StoredRuns, packed, runs_of
from sofai.core.self_model import NO_FORECAST, SAMPLE, Forecast, Span
from sofai.core.solver import P
from sofai.core.trace import Decision
from sofai.errors import InputError

if TYPE_CHECKING:
    from sofai.core._neighbours import Neighbourhood, Pool

# Stored runs are filed by band, so this is part of their format.
_BANDS_PER_DOUBLING = 4
_NEAREST_FIRST = sorted(range(-_BANDS_PER_DOUBLING, _BANDS_PER_DOUBLING + 1), key=abs)
# Answers whose confidence is this near bear on one another, and a solver's own word counts as one.
_NEAR_CONFIDENCE = 0.2
_HOW_TO_DESCRIBE = "describe returns Situation(kind='a text', difficulty=1, features=[2, 3])"


class Situation(NamedTuple):
    """Problems are similar if they are of one kind and within a factor of 2 in difficulty.

    `features` are numbers that describe a problem, with nan where one is unknown. If there are any,
    the similar problems are those of this kind that are nearest in them.
    """

    kind: str = ""
    difficulty: float = 1.0
    features: Sequence[float] = ()


class _Case:
    """A problem as experience sees it."""

    __slots__ = ("band", "difficulty", "features", "kind", "neighbourhood")

    def __init__(self, situation: Situation) -> None:
        try:
            kind, difficulty, features = Situation(*situation)
            self.difficulty = float(difficulty)
            has_features = len(features) > 0
        except (TypeError, ValueError):
            raise InputError(f"{_HOW_TO_DESCRIBE}, not {situation!r:.80}") from None
        if not isinstance(kind, str):
            raise InputError(f"a kind must be a text, not {kind!r:.80}: {_HOW_TO_DESCRIBE}")
        if not 0 <= self.difficulty < math.inf:
            raise InputError(f"a difficulty must be a number from 0, not {self.difficulty}")
        self.kind = kind
        self.band = round(_BANDS_PER_DOUBLING * math.log2(1 + self.difficulty))
        self.features = packed(features) if has_features else None
        self.neighbourhood: Neighbourhood | None = None


class Experience(Generic[P]):
    """Remembers solver runs: in memory, or in `folder`, which several processes can share."""

    def __init__(
        self,
        describe: Callable[[P], Situation] = lambda problem: Situation(),
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        self.folder = folder
        self.describe = describe
        self._runs: RunStore = MemoryRuns() if folder is None else StoredRuns(folder)
        self._in_hand: dict[int, _Case] = {}  # by the id of a problem that is being solved
        self._pools: dict[tuple[str, int], Pool] = {}  # by kind, and the size of the features
        self._lock = threading.Lock()

    def attend(self, problem: P) -> Callable[[], object]:
        """Describe this problem only once, until the function that is returned is called."""
        self._in_hand[id(problem)] = _Case(self.describe(problem))
        return lambda: self._in_hand.pop(id(problem), None)

    def forecast(self, problem: P, solver: str) -> Forecast:
        """What to expect of `solver`, from its runs on the most similar problems."""
        case = self._case(problem)
        runs = self._sample(case, solver)
        return _forecast_from(runs, case) if runs else NO_FORECAST

    def spans(self, problem: P, solver: str) -> Sequence[Span]:
        """The chances that `solver` ends, well or badly, as its time goes on."""
        from sofai.core._survival import spans_of  # most problems are over before this is asked

        case = self._case(problem)
        if case.features is not None:
            return self._near(case, case.features).spans.get(solver, ())
        return spans_of(self._latest(case, solver, WINDOW))

    def gain(self, problem: P, solver: str, quality: float) -> float:
        """The quality that `solver` is expected to add. One imagined answer of its is perfect."""
        runs = self._sample(self._case(problem), solver)
        found = [1.0, *(run.worth for run in runs if not run.is_censored)]
        return sum(max(worth - quality, 0.0) for worth in found) / len(found)

    def trust(self, problem: P, solver: str, confidence: float) -> float:
        """How good the answers of `solver` have proved to be, where it was about this confident.

        A judge that has passed all of them shows nothing. Then only agreement with S2 counts.
        """
        runs = self._latest(self._case(problem), solver, WINDOW, checked=True)
        judge_tells = any(run.quality < 1 for run in runs)
        total, count = confidence, 1.0
        for run in runs:
            merit = run.quality if judge_tells else run.agreed
            if merit is not None and run.confidence is not None:
                weight = max(1 - abs(run.confidence - confidence) / _NEAR_CONFIDENCE, 0.0)
                total += weight * merit
                count += weight
        return total / count

    def remember(self, problem: P, decision: Decision[Any]) -> None:
        """Record the run of each solver that worked towards a first answer."""
        case = self._case(problem)
        self._runs.add(runs_of(decision, case.kind, case.band, case.difficulty, case.features))

    def _case(self, problem: P) -> _Case:
        return self._in_hand.get(id(problem)) or _Case(self.describe(problem))

    def _sample(self, case: _Case, solver: str) -> Sequence[Run]:
        if case.features is None:
            return self._latest(case, solver, SAMPLE)
        return self._near(case, case.features).runs.get(solver, ())

    def _latest(self, case: _Case, solver: str, count: int, checked: bool = False) -> list[Run]:
        """About `count` of the latest runs that are nearest in difficulty."""
        runs: list[Run] = []
        for offset in _NEAREST_FIRST:
            runs += self._runs.latest((case.kind, solver, case.band + offset), count, checked)
            if len(runs) >= count:
                break
        return runs

    def _near(self, case: _Case, features: bytes) -> "Neighbourhood":
        if case.neighbourhood is None:
            if not self._pools:
                require_dependency("numpy", purpose="A situation with features")
            from sofai.core._neighbours import Pool  # NumPy loads only where there are features

            with self._lock:
                for runs in self._runs.take_new(case.kind):
                    values = _with_difficulty(runs[0].features or b"", runs[0].difficulty)
                    if (key := (case.kind, len(values))) not in self._pools:
                        self._pools[key] = Pool(len(values))
                    self._pools[key].add(values, runs)
                values = _with_difficulty(features, case.difficulty)
                pool = self._pools.get((case.kind, len(values))) or Pool(len(values))
                case.neighbourhood = pool.near(values)
        return case.neighbourhood


def _with_difficulty(features: bytes, difficulty: float) -> Sequence[float]:
    return memoryview(features + packed([difficulty])).cast("d")


def _forecast_from(runs: Sequence[Run], case: _Case) -> Forecast:
    """Expected time is time spent per run that finished, so a timeout is a lower bound.

    That is the maximum-likelihood estimate for censored, exponentially distributed times.
    A timeout that came before any run finished shows nothing. Where none did, twice the longest
    timeout stands in.
    """
    times, timeouts, payments = [], [], []
    quality = saving = 0.0
    failures = improvements = 0
    scale = 1 + case.difficulty
    for run in runs:
        seconds = run.seconds * scale / (1 + run.difficulty)
        if run.outcome == "timeout":
            timeouts.append(seconds)
            failures += 1
        elif run.quality >= 1:
            times.append(seconds)
            quality += 1
        else:
            times.append(seconds)
            quality += run.worth
            failures += not run.succeeded
        if run.money:  # a run that was cut short may not know what it cost
            payments.append(run.money)
        if run.saving is not None:
            improvements += 1
            saving += run.saving
    finished = len(times)
    if timeouts and times:
        quickest = min(times)
        times += [seconds for seconds in timeouts if seconds > quickest]
    return Forecast(
        len(runs),
        # One imagined success keeps a solver that failed once from being written off.
        (quality + 1) / (finished + 1),
        sum(times) / finished if finished else 2 * max(timeouts),
        failures,
        improvements,
        saving / (improvements or 1),
        sum(payments) / max(finished, len(payments)) if payments else 0.0,
        len(timeouts),
        sorted(payments)[len(payments) // 2] if payments else 0.0,
    )
