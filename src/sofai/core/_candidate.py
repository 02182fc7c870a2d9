"""A solver at work on one problem."""

from typing import Any, Generic

from sofai.core import rules
from sofai.core._capabilities import (
    Anytime,
    HasPrice,
    HasProgress,
    HasStartupTime,
    HasTimeWeight,
    Resumable,
    Thrifty,
    supports,
)
from sofai.core.feedback import Rounds, name_in_round
from sofai.core.self_model import Forecast
from sofai.core.solver import A, P, Session, Solver
from sofai.core.trace import Attempt


def startup_seconds(solver: Solver[Any, Any]) -> float:
    return solver.startup_seconds if supports(solver, HasStartupTime) else 0.0


def is_resumable(solver: Solver[Any, Any]) -> bool:
    return supports(solver, Resumable)


def is_anytime(solver: Solver[Any, Any]) -> bool:
    """Whether it looks for a cheaper answer when it is resumed with a fully correct hint."""
    return is_resumable(solver) and supports(solver, Anytime) and solver.anytime


class Candidate(Generic[P, A]):
    """What is expected of a solver, and how far it has come. Each round of feedback makes one."""

    def __init__(
        self, solver: Solver[P, A], system: int, forecast: Forecast, rounds: Rounds | None = None
    ) -> None:
        self.solver = solver
        self.name = solver.name
        self.system = system
        self.forecast = forecast
        self.rounds = rounds  # None until an answer of its solver's has been rejected
        self.round = 1 if rounds is None else rounds.done + 1
        self.record_name = name_in_round(self.name, self.round)  # for the model of self
        self.resumable = is_resumable(solver)
        self.startup_seconds = startup_seconds(solver)
        self.time_weight = solver.time_weight if supports(solver, HasTimeWeight) else 1.0
        self.session: Session[A] | None = None
        self.paused = False  # whether its latest slice ended before its work did
        self.latest: Attempt[A] | None = None  # its entry in the trace
        self.checked: Any = None  # the judge's own form of its latest answer
        self.heeds_feedback = False
        self.state: dict[Any, Any] = {}
        self.spent = 0.0  # in all its slices, or else in its latest turn
        self.money_spent = 0.0
        self._usual_money = forecast.money or (solver.price if supports(solver, HasPrice) else 0.0)
        self._progress = 0.0
        self._pace: float | None = None  # progress a second in its latest slice, if it tells

    @property
    def seconds(self) -> float:
        """The time that it is expected to take."""
        return self.forecast.seconds if self.forecast.runs else self.startup_seconds

    @property
    def money(self) -> float:
        """The money that another turn is expected to take."""
        if self.resumable:
            return max(self._usual_money - self.money_spent, 0.0)
        return self.money_spent if self.money_spent > self._usual_money else self._usual_money

    @property
    def has_succeeded(self) -> bool:
        """Whether it has on any similar problem."""
        return self.forecast.failures < self.forecast.runs

    def can_do_with(self, money: float) -> bool:
        """Whether another turn is likely to cost no more. One dear run must not bar it for good."""
        if self.money <= money:
            return True
        if supports(self.solver, Thrifty) and self.solver.thrifty:
            return money > 0
        return not self.money_spent and 0 < self.forecast.median_money <= money

    def can_start(self, seconds: float) -> bool:
        return rules.fits(self.startup_seconds, seconds)

    def charge(self, seconds: float, money: float) -> None:
        """Account for a turn that has just ended."""
        self.spent = self.spent + seconds if self.resumable else seconds
        self.money_spent = self.money_spent + money if self.resumable else money
        progress = self.session.progress if supports(self.session, HasProgress) else None
        if progress is not None and seconds > 0:
            self._pace = (progress - self._progress) / seconds
            self._progress = progress

    @property
    def tells_its_pace(self) -> bool:
        return self._pace is not None

    def on_track(self, left: float) -> bool:
        """Whether it would finish in time at the pace of its latest slice."""
        return self._pace is not None and self._pace * left >= 1 - self._progress
