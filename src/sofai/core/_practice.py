"""Practice: a fast solver learns from the problem in hand, while the slow solvers work on."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf
from typing import Generic

from sofai.core import rules
from sofai.core._candidate import Candidate
from sofai.core._capabilities import (
    HasHeadway,
    HasPracticeTime,
    HasProgress,
    HasStage,
    Practises,
    supports,
)
from sofai.core._deliberation import Deliberation
from sofai.core.budget import Budget
from sofai.core.solver import A, Context, P, Proposal, Session, Solver
from sofai.core.trace import Attempt, duration

NAME = "practice"
# What practice needs before it may give an answer: at the least, and unless the solver tells.
_LEAST_SECONDS, _USUAL_SECONDS = 1.0, 7.5
# A slow solver is waited for if its pace over this share of the time so far would take it to the
# end in time.
_PACE_SHARE = 0.3
_SHORTEST_PACE_SECONDS, _LONGEST_PACE_SECONDS = 0.15, 1.0
_LONGEST_WAIT_SECONDS = 10.0
# A slow solver's slice ends after this long, so that what practice has found is soon seen. Slices
# still grow with its time, in case it needs a long one to get anywhere.
_LOOK_SECONDS = 0.2
_LOOK_SHARE = 0.1
_LONGEST_IDLE_LOOK = 0.02  # when no solver is left, since a stop cannot end this wait


class Practice(Generic[P, A]):
    """Decides when to start a fast solver's practice, and looks after it from then on."""

    def __init__(
        self,
        work: Deliberation[P, A],
        solver: Practises[P, A],
        report: Callable[[str], object] | None,
    ) -> None:
        self._work = work
        self._learner = solver
        self._solver: Solver[P, A] = _Practising(solver, work.budget)
        self._report = report or (lambda stage: None)
        self._candidate: Candidate[P, A] | None = None
        self._started = 0.0
        self._stage = ""
        self._looked_at = 0.0
        self._headway: dict[str, float] = {}

    @property
    def is_running(self) -> bool:
        return self._candidate is not None and self._candidate.paused

    def longest_slice(self, candidate: Candidate[P, A]) -> float:
        """How long another solver may run before the next look."""
        may_start = self._candidate is None and _may_fit(self._work.budget)
        if candidate.resumable and (may_start or self.is_running):
            return max(_LOOK_SECONDS, _LOOK_SHARE * candidate.spent)
        return inf

    def look(self, waiting: Sequence[Candidate[P, A]]) -> tuple[Candidate[P, A], Attempt[A]] | None:
        """Start practice if it is due, and give what it has to show."""
        work = self._work
        if self._candidate is None:
            if not self._is_due(waiting):
                return None
            self._start(waiting)
        elif not self.is_running:
            return None
        assert self._candidate is not None
        self._candidate.spent = work.seconds - self._started
        attempt = work.consult(self._candidate, 0 if waiting else _LONGEST_IDLE_LOOK)
        session = self._candidate.session
        stage = session.stage if supports(session, HasStage) else ""
        if stage != self._stage:
            self._stage = stage
            self._report(f"practice: {stage}")
        return self._candidate, attempt

    def close(self) -> None:
        if self._candidate is not None:
            self._work.dismiss(self._candidate)

    def _is_due(self, waiting: Sequence[Candidate[P, A]]) -> bool:
        work = self._work
        interval = work.seconds - self._looked_at
        if interval < min(
            max(_PACE_SHARE * work.seconds, _SHORTEST_PACE_SECONDS), _LONGEST_PACE_SECONDS
        ):
            return False
        self._looked_at = work.seconds
        left = work.budget.left
        horizon = min(left / 2, _LONGEST_WAIT_SECONDS)
        is_on_course = False
        for candidate in waiting:
            headway = _headway_of(candidate.session)
            before = self._headway.get(candidate.name, 0.0)
            self._headway[candidate.name] = headway
            is_on_course |= rules.on_course(headway, (headway - before) / interval, horizon)
        # The time so far may all have gone to fast solvers, so a slow one must have had a turn,
        # unless its turn would allow no further look.
        is_searching = any(
            each.system == 2 and (each.paused or not each.resumable) for each in waiting
        )
        if not is_searching or is_on_course or work.acceptable is not None:
            return False
        # Even asking the solver what it needs can take a moment, which a short solve is spared.
        if not rules.time_to_practise(_LEAST_SECONDS, work.seconds, left):
            return False
        return rules.time_to_practise(self._needs, work.seconds, left)

    @cached_property
    def _needs(self) -> float:
        if supports(self._learner, HasPracticeTime):
            return max(self._learner.practice_seconds(self._work.problem), _LEAST_SECONDS)
        return _USUAL_SECONDS

    def _start(self, waiting: Sequence[Candidate[P, A]]) -> None:
        work = self._work
        names = " and ".join(each.name for each in waiting if each.system == 2)
        reason = f"no solver is on course after {duration(work.seconds)}"
        reason += f", and {duration(work.budget.left)} are left"
        work.note(2, f"{reason}, so began to practise on small problems, beside {names}")
        self._started = work.seconds
        self._candidate = work.admit(self._solver, 1)


def _may_fit(budget: Budget) -> bool:
    return rules.time_to_practise(_LEAST_SECONDS, inf, budget.left)


def _headway_of(session: object) -> float:
    if supports(session, HasHeadway) and (headway := session.headway):
        return headway
    if supports(session, HasProgress) and (progress := session.progress):
        return progress
    return 0.0


class _Practising(Generic[P, A]):
    """A solver's practice, as a solver of its own."""

    name = NAME

    def __init__(self, solver: Practises[P, A], budget: Budget) -> None:
        self._solver = solver
        self._budget = budget

    def open_session(self, problem: P) -> Session[A]:
        return self._solver.practise(problem, self._budget)

    def solve(self, problem: P, context: Context[A]) -> Proposal[A]:
        return self.open_session(problem).resume(context)


def practice_for(
    work: Deliberation[P, A], fast: Sequence[Solver[P, A]], report: Callable[[str], object] | None
) -> Practice[P, A] | None:
    """None if no fast solver can practise, or the time is too short for it."""
    if not _may_fit(work.budget):
        return None
    for solver in fast:
        if supports(solver, Practises):
            return Practice(work, solver, report)
    return None
