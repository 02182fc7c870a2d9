"""Which solver runs next, and for how long.

Solvers that can be resumed take turns in growing slices, so that each has had time in proportion
to its weight. Any other solver gets its share in one piece.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Generic

from sofai.core import rules
from sofai.core._capabilities import (
    Anytime,
    HasProgress,
    HasStartupTime,
    HasTimeWeight,
    Resumable,
    supports,
)
from sofai.core.self_model import SAMPLE, Forecast
from sofai.core.solver import A, P, Session, Solver
from sofai.core.trace import Attempt

# An untried solver ranks behind those known to need less than this, and ahead of the others.
_UNTRIED_SECONDS = 1.0
# Times on similar problems often differ by this factor, so a solver may overrun its forecast by it.
_SAFETY_MARGIN = 2.0
# A solver that cannot be resumed leaves this share to the others, whatever its forecast says.
_RESERVE = 0.2

# A change of turn costs tens of microseconds and a cold cache, which is little beside this.
_SHORTEST_SLICE = 0.002
# A slice adds this share to a solver's time. No solver is then far ahead when the limit comes.
_SLICE_GROWTH = 0.25
# A resumable S1 runs alone for this share of the fast solvers' time, and for no longer than a
# wait that people notice. Most answers of S1 come within that, and S2 is then never started.
_HEAD_START_SHARE = 0.25
_LONGEST_HEAD_START = 0.1

# The weight of a solver that will finish in time at its present pace, and of one that is stuck.
# Either way the favourite gets about nine tenths of the time, and the other is not shut out.
_ON_TRACK_WEIGHT = 8.0
_STUCK_WEIGHT = 1 / 8

_FEWEST_RUNS = 2  # one may be chance
# Each further failure halves a solver's time, down to a share that costs its rivals few problems.
_LEAST_TRUST = 1 / 16


def startup_seconds(solver: Solver[Any, Any]) -> float:
    return solver.startup_seconds if supports(solver, HasStartupTime) else 0.0


def is_resumable(solver: Solver[Any, Any]) -> bool:
    return supports(solver, Resumable)


def is_anytime(solver: Solver[Any, Any]) -> bool:
    """Whether it looks for a cheaper answer when it is resumed with a fully correct hint."""
    return is_resumable(solver) and supports(solver, Anytime) and solver.anytime


class Candidate(Generic[P, A]):
    """A solver at work on one problem: what is expected of it, and how far it has come."""

    def __init__(self, solver: Solver[P, A], system: int, forecast: Forecast) -> None:
        self.solver = solver
        self.name = solver.name
        self.system = system
        self.forecast = forecast
        self.resumable = is_resumable(solver)
        self.trust = 1.0  # the share of its usual time that its record earns it
        self.session: Session[A] | None = None
        self.paused = False  # whether its latest slice ended before its work did
        self.latest: Attempt[A] | None = None  # its entry in the trace
        self.checked: Any = None  # the judge's own form of its latest answer
        self.spent = 0.0
        self._progress = 0.0
        self._pace: float | None = None  # progress a second in its latest slice, if it tells

    @property
    def seconds(self) -> float:
        """The time that it is expected to take."""
        return self.forecast.seconds if self.forecast.runs else startup_seconds(self.solver)

    @property
    def price(self) -> float:
        """Time per unit of quality. The lowest is the most promising."""
        if not self.forecast.runs:
            return _UNTRIED_SECONDS
        # Quality counts twice, so that a quick solver which seldom succeeds does not lead.
        return self.forecast.seconds / max(self.forecast.quality, 1e-3) ** 2

    def fits(self, seconds: float) -> bool:
        """Whether it could use this much time. A slice is never wasted on a resumable solver."""
        needed = startup_seconds(self.solver) if self.resumable else self.seconds
        return rules.fits(needed, seconds)

    def charge(self, seconds: float) -> None:
        """Account for a turn that has just ended."""
        self.spent += seconds
        progress = self.session.progress if supports(self.session, HasProgress) else None
        if progress is not None and seconds > 0:
            self._pace = (progress - self._progress) / seconds
            self._progress = progress

    def on_track(self, left: float) -> bool:
        """Whether it would finish in time at the pace of its latest slice."""
        return self._pace is not None and self._pace * left >= 1 - self._progress

    def weight(self, left: float) -> float:
        """Its claim on the time, where an untried solver's is 1."""
        if self.on_track(left) or (self.system == 1 and keeps_succeeding(self.forecast)):
            return _ON_TRACK_WEIGHT
        weight = self.solver.time_weight if supports(self.solver, HasTimeWeight) else 1.0
        has_succeeded = self.forecast.failures < self.forecast.runs
        if self._pace is not None and not has_succeeded:
            weight *= _STUCK_WEIGHT
        return weight * self.trust


def keeps_failing(record: Forecast) -> bool:
    return record.failures == record.runs >= _FEWEST_RUNS


def keeps_succeeding(record: Forecast) -> bool:
    return record.failures == 0 and record.runs >= _FEWEST_RUNS


class NewTries:
    """Gives a failing solver all of its time now and then, since it may have got better."""

    def __init__(self) -> None:
        self._counters: dict[str, Iterator[int]] = {}

    def trust(self, name: str, record: Forecast) -> float:
        """The share of its usual time that a solver which keeps failing gets on this problem."""
        counter = self._counters.setdefault(name, itertools.count(_first_count(record)))
        if record.runs >= SAMPLE and next(counter) % SAMPLE == 0:
            return 1.0
        return max(0.5 ** (record.failures - 1), _LEAST_TRUST)


def _first_count(record: Forecast) -> int:
    """Where to start counting the problems between two new tries.

    A record that was full before this agent began does not tell when the last new try was. The
    microseconds of its time then stand in for a die, so that commands which each solve one problem
    give new tries too, and the same experience always leads to the same choice.
    """
    return round(record.seconds * 1e6) if record.runs >= SAMPLE else 1


def could_start(solvers: Sequence[Solver[Any, Any]], seconds: float) -> bool:
    return any(rules.fits(startup_seconds(solver), seconds) for solver in solvers)


def fast_turn(fast: Candidate[P, A], left: float, is_last: bool) -> float:
    """The first turn of a fast solver, out of what is `left` for them all."""
    if fast.resumable:
        return min(left * _HEAD_START_SHARE, _LONGEST_HEAD_START) * fast.trust
    share = 1.0 if is_last else 1 - _RESERVE
    return left * min(share, fast.trust)


def next_up(waiting: Sequence[Candidate[P, A]], left: float) -> Candidate[P, A]:
    """The paused solver that is furthest behind its share, unless it is time to call a new one."""
    paused = [candidate for candidate in waiting if candidate.paused]
    fresh = [candidate for candidate in waiting if not candidate.paused]
    if not fresh:
        return _furthest_behind(paused, left)
    # Ties keep the user's order.
    newcomer = min(fresh, key=lambda candidate: (not candidate.fits(left), _rank(candidate, left)))
    if not paused:
        return newcomer
    laggard = _furthest_behind(paused, left)
    if not newcomer.fits(left):
        return laggard
    if all(candidate.system == 1 for candidate in paused):
        return newcomer
    due = _entry_seconds(newcomer, left) / newcomer.weight(left)
    return newcomer if laggard.spent / laggard.weight(left) >= due else laggard


def turn(candidate: Candidate[P, A], waiting: Sequence[Candidate[P, A]], left: float) -> float:
    """How long `candidate`, which is one of `waiting`, may run now."""
    rivals = [other for other in waiting if other is not candidate]
    if not rivals:
        return left
    if candidate.resumable:
        return slice_after(candidate.spent)
    even_share = left / len(waiting)
    claims = sum(rival.weight(left) for rival in rivals if rival.fits(even_share))
    share = left / (1 + claims / candidate.weight(left))
    seconds = max(share, _SAFETY_MARGIN * candidate.seconds)
    if could_start([rival.solver for rival in rivals], left * _RESERVE):
        return min(seconds, left * (1 - _RESERVE))
    return seconds


def slice_after(spent: float) -> float:
    return max(_SHORTEST_SLICE, _SLICE_GROWTH * spent)


def _furthest_behind(paused: Sequence[Candidate[P, A]], left: float) -> Candidate[P, A]:
    return min(paused, key=lambda candidate: candidate.spent / candidate.weight(left))


def _rank(candidate: Candidate[P, A], left: float) -> float:
    """Lower goes first. A resumable solver holds nobody up, so its past timeouts do not count."""
    price = candidate.price / candidate.weight(left)
    return min(price, _UNTRIED_SECONDS) if candidate.resumable else price


def _entry_seconds(newcomer: Candidate[P, A], left: float) -> float:
    """How long the running solvers go on before this one is started beside them.

    They get as long as starting it would hold them up, so that an easy problem never pays for it.
    """
    if newcomer.resumable:
        return startup_seconds(newcomer.solver)
    expected = newcomer.seconds if newcomer.forecast.runs else _UNTRIED_SECONDS
    return min(expected, left * newcomer.weight(left) / 2)
