"""The agent's working state on one problem: it runs solvers, judges them and keeps the trace."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, Self

from sofai._records import replace
from sofai.core import rules
from sofai.core._capabilities import HasLowerBound, Resumable, Selective, supports
from sofai.core._schedule import Candidate
from sofai.core.budget import Budget
from sofai.core.self_model import NO_FORECAST, SelfModel
from sofai.core.solver import (
    A,
    Context,
    Declined,
    GaveUp,
    Judge,
    Judgement,
    P,
    Proposal,
    Solver,
    Unsolvable,
)
from sofai.core.trace import Attempt, Choice, Decision, Outcome, Slice, Status, Trace, duration
from sofai.errors import OutOfTime, ToolError

_OUTCOMES: dict[type[Exception], Outcome] = {
    Declined: Outcome.DECLINED,
    GaveUp: Outcome.GAVE_UP,
    Unsolvable: Outcome.UNSOLVABLE,
    OutOfTime: Outcome.TIMEOUT,
    ToolError: Outcome.CRASHED,
}


class Deliberation(Generic[P, A]):
    """A context manager, which closes the solvers' sessions at its end.

    An answer of at least the `tolerated` quality can be returned.
    """

    def __init__(
        self,
        problem: P,
        budget: Budget,
        judge: Judge[P, A],
        self_model: SelfModel[P],
        others: Mapping[str, Any],
        tolerated: float,
        on_answer: Callable[[Decision[A]], object] | None,
    ) -> None:
        self.problem = problem
        self.budget = budget
        self.self_model = self_model
        self.candidates: list[Candidate[P, A]] = []
        self.best: Attempt[A] | None = None
        self.best_record = NO_FORECAST  # that of the solver which gave the best answer
        self.cost: float | None = None  # of the best answer, if that is fully correct
        self.lower_bound = -math.inf  # no fully correct answer costs less
        self.first_seconds: float | None = None  # until the first fully correct answer
        self._judge = judge
        self._others = others
        self._tolerated = tolerated
        self._on_answer = on_answer
        self._best_checked: Any = None
        self._guidance: list[Any] = []
        self._passed_over: set[str] = set()
        self._events: list[Attempt[A] | Choice] = []
        self._slices: list[Slice] = []
        self._started = budget.spent
        self._late_seconds = 0.0
        self._unfinished = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for candidate in self.candidates:
            self.dismiss(candidate)

    @property
    def seconds(self) -> float:
        return self.budget.spent - self._started

    @property
    def acceptable(self) -> Attempt[A] | None:
        """The best answer, if it is good enough to return."""
        if self.best is not None and self.best.quality >= self._tolerated:
            return self.best
        return None

    @property
    def optimal(self) -> bool:
        return self.cost is not None and not self.improvable

    @property
    def improvable(self) -> bool:
        """Whether a cheaper answer than the fully correct one in hand may exist."""
        return self.cost is not None and rules.is_cheaper(self.lower_bound, self.cost)

    def paused(self) -> list[Candidate[P, A]]:
        return [candidate for candidate in self.candidates if candidate.paused]

    def note(self, phase: int, reason: str) -> None:
        self._events.append(Choice(phase, reason))

    def record(self, attempt: Attempt[A], in_place_of: Attempt[A] | None = None) -> None:
        """Put an attempt at the end of the trace, and take out one that it supersedes."""
        if in_place_of is not None:
            self._events = [event for event in self._events if event is not in_place_of]
        self._events.append(attempt)

    def amend(self, attempt: Attempt[A], **changes: Any) -> None:
        """Change an attempt where it stands in the trace."""
        amended = replace(attempt, **changes)
        self._events = [amended if event is attempt else event for event in self._events]

    def admit(self, solver: Solver[P, A], system: int) -> Candidate[P, A] | None:
        """The solver as a candidate, if it takes this problem. If not, the trace says why."""
        if solver.name in self._passed_over:
            return None
        if (refusal := self._refusal(solver, system)) is not None:
            self._passed_over.add(solver.name)
            self.record(refusal)
            return None
        candidate = Candidate(solver, system, self.self_model.forecast(self.problem, solver.name))
        self.candidates.append(candidate)
        return candidate

    def dismiss(self, candidate: Candidate[P, A]) -> None:
        """Let go of what a solver holds for this problem."""
        session, candidate.session = candidate.session, None
        candidate.paused = False
        if session is not None:
            session.close()

    def consult(self, candidate: Candidate[P, A], seconds: float) -> Attempt[A]:
        """Give a solver a turn. The slices of a resumable one make one entry in the trace."""
        earlier = candidate.latest if candidate.paused else None
        attempt = self.run(candidate, seconds)
        entry = attempt
        if earlier and earlier.outcome is Outcome.PROPOSED and attempt.outcome is Outcome.TIMEOUT:
            # The entry keeps its partial answer.
            entry = replace(earlier, seconds=attempt.seconds, shares=attempt.shares)
        candidate.latest = entry
        self.record(entry, in_place_of=earlier)
        self.consider(candidate, attempt)
        return attempt

    def run(self, candidate: Candidate[P, A], seconds: float) -> Attempt[A]:
        """Give a solver up to `seconds`, and judge what it proposes."""
        began = self.budget.spent
        turn = self.budget.portion(seconds)
        before = candidate.spent if candidate.resumable else 0.0
        hint = None if self.best is None else self.best.answer
        spare = max(self.budget.left - seconds, 0.0) if seconds < math.inf else 0.0
        context = Context(
            turn, hint, self._others, self._best_checked, self._guidance, spare_seconds=spare
        )
        attempt: Attempt[A]
        try:
            proposal = self._ask(candidate, context)
            judged = self._judge(self.problem, proposal.answer, self.budget)
            if not isinstance(judged, Judgement):
                judged = Judgement(proposal.answer, float(judged))
            attempt = _proposed(candidate, proposal, judged, before + turn.spent)
            candidate.checked = judged.checked
            unfinished = proposal.unfinished
            self._unfinished |= unfinished and not candidate.resumable
            if proposal.optimal:
                self._raise_bound(candidate, _cost_if_correct(attempt))
        except Exception as error:
            attempt = _failure(candidate.name, candidate.system, error, before + turn.spent)
            unfinished = attempt.outcome is Outcome.TIMEOUT
        if context.work:
            attempt = replace(attempt, shares=_shares_of(context.work))
        candidate.paused = unfinished and candidate.resumable
        took = attempt.seconds - before
        candidate.charge(took)
        self._slices.append((candidate.name, candidate.system, began, began + took))
        if supports(candidate.session, HasLowerBound):
            self._raise_bound(candidate, candidate.session.lower_bound)
        return attempt

    def consider(self, candidate: Candidate[P, A], attempt: Attempt[A]) -> None:
        """Keep an answer that beats the one in hand."""
        if attempt.outcome is not Outcome.PROPOSED or not _beats(attempt, self.best):
            return
        self._keep(candidate, attempt)
        if attempt.quality >= 1:
            if self.first_seconds is None:
                self.first_seconds = self.seconds
            if self._on_answer is not None:
                self._on_answer(self.conclude())

    def adopt(self, candidate: Candidate[P, A], attempt: Attempt[A]) -> None:
        """Make this the answer, unless the one in hand is fully correct and costs no more."""
        if self.cost is None and self.best is not attempt:
            self._keep(candidate, attempt)

    def prefer(self, candidate: Candidate[P, A], attempt: Attempt[A]) -> bool:
        """Let a fully correct answer replace any other that is no cheaper. Is it now in hand?"""
        best = self.best
        if best is None or attempt.quality < 1:
            return False
        if _cost_the_same(attempt.cost, self.cost) and attempt.answer != best.answer:
            self._keep(candidate, attempt)
        return self.best is attempt

    def conclude(self) -> Decision[A]:
        """The decision, as things stand."""
        best = self.acceptable
        if best is None:
            trace = Trace(tuple(self._events), tuple(self._slices))
            return Decision(self._why_not(trace), None, 0.0, None, None, self.seconds, trace)
        events = tuple(self._events)
        if self._late_seconds:
            lateness = f"the answer came {duration(self._late_seconds)} after the time limit"
            events += (Choice(1, lateness),)
        return Decision(
            Status.SOLVED if best.quality >= 1 else Status.PARTIAL,
            best.answer,
            best.quality,
            best.solver,
            best.system,
            self.seconds,
            Trace(events, tuple(self._slices)),
            best.cost,
            self.optimal,
            self.first_seconds,
            self._late_seconds,
        )

    def _refusal(self, solver: Solver[P, A], system: int) -> Attempt[A] | None:
        """The entry in the trace for a solver that does not take this problem."""
        try:
            objection = solver.objection(self.problem) if supports(solver, Selective) else None
        except Exception as error:
            return _failure(solver.name, system, error, 0.0)
        if not objection:
            return None
        return Attempt(solver.name, system, Outcome.DECLINED, 0.0, note=objection)

    def _keep(self, candidate: Candidate[P, A], attempt: Attempt[A]) -> None:
        self.best = attempt
        self.best_record = candidate.forecast
        self.cost = _cost_if_correct(attempt)
        self._best_checked = candidate.checked
        self._late_seconds = self.budget.overrun

    def _ask(self, candidate: Candidate[P, A], context: Context[A]) -> Proposal[A]:
        if candidate.session is None:
            if not supports(candidate.solver, Resumable):
                return candidate.solver.solve(self.problem, context)
            candidate.session = candidate.solver.open_session(self.problem)
        return candidate.session.resume(context)

    def _raise_bound(self, candidate: Candidate[P, A], bound: float | None) -> None:
        if bound is not None and candidate.system == 2:  # experience proves nothing
            self.lower_bound = max(self.lower_bound, bound)

    def _why_not(self, trace: Trace[A]) -> Status:
        """The status of a problem with no acceptable answer."""
        outcomes = {attempt.solver: attempt.outcome for attempt in trace.attempts}.values()
        if Outcome.UNSOLVABLE in outcomes:
            return Status.UNSOLVABLE
        if Outcome.TIMEOUT in outcomes or self._unfinished or self.budget.left == 0:
            return Status.TIMEOUT
        return Status.FAILED


def _cost_if_correct(attempt: Attempt[A]) -> float | None:
    return attempt.cost if attempt.quality >= 1 else None


def _cost_the_same(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return one is other
    return not rules.is_cheaper(one, other) and not rules.is_cheaper(other, one)


def _beats(new: Attempt[A], old: Attempt[A] | None) -> bool:
    """Quality comes first, and then cost. Of equals without a cost, the later one wins."""
    if old is None:
        return True
    new_cost, old_cost = _cost_if_correct(new), _cost_if_correct(old)
    if old_cost is None:
        return new.quality >= old.quality
    return new_cost is not None and rules.is_cheaper(new_cost, old_cost)


def _proposed(
    candidate: Candidate[P, A], proposal: Proposal[A], judged: Judgement[A], seconds: float
) -> Attempt[A]:
    return Attempt(
        candidate.name,
        candidate.system,
        Outcome.PROPOSED,
        seconds,
        judged.answer,
        float(proposal.confidence),
        judged.quality,
        "; ".join(filter(None, (proposal.note, judged.note))),
        judged.cost,
        worker=proposal.worker,
    )


def _shares_of(work: Mapping[str, float]) -> dict[str, float] | None:
    """The share of each worker that has done any of the work, the largest first."""
    busy = {worker: float(done) for worker, done in work.items() if done > 0}
    total = sum(busy.values())
    largest_first = sorted(busy, key=busy.__getitem__, reverse=True)
    return {worker: busy[worker] / total for worker in largest_first} or None


def _failure(solver: str, system: int, error: Exception, seconds: float) -> Attempt[Any]:
    outcome, note = Outcome.CRASHED, f"{type(error).__name__}: {error}"
    for kind, meaning in _OUTCOMES.items():
        if isinstance(error, kind):
            outcome, note = meaning, str(error)
            break
    if isinstance(error, MemoryError):
        outcome, note = Outcome.GAVE_UP, "it ran out of memory"
    if outcome is Outcome.UNSOLVABLE and system == 1:
        outcome = Outcome.GAVE_UP  # experience proves nothing
    return Attempt(solver, system, outcome, seconds, note="" if note == "out of time" else note)
