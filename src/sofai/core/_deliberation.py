"""The agent's working state on one problem: it runs solvers, judges them and keeps the trace."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Self, cast

from sofai._records import replace
from sofai.core import rules
from sofai.core._candidate import Candidate
from sofai.core._capabilities import (
    Attends,
    HasLowerBound,
    HasRounds,
    KnowsTimes,
    Resumable,
    Selective,
    supports,
)
from sofai.core.budget import Budget
from sofai.core.feedback import USUAL_ROUNDS, Rounds, name_in_round
from sofai.core.policy import Policy
from sofai.core.self_model import NO_FORECAST, Forecast, SelfModel, Span
from sofai.core.solver import (
    A,
    Context,
    Declined,
    GaveUp,
    Judge,
    Judgement,
    P,
    Proposal,
    Rejection,
    Solver,
    Unsolvable,
    has_read_feedback,
)
from sofai.core.trace import Attempt, Choice, Decision, Outcome, Slice, Status, Trace, duration
from sofai.errors import InputError, OutOfTime, SofaiError, ToolError

_HOW_TO_JUDGE = (
    "a judge takes (problem, answer, budget), and returns a quality from 0 to 1 "
    "or a Judgement(answer, quality)"
)
_ROUNDING = 1e-6  # by which a quality or a confidence may lie outside 0 to 1


class _NoJudge(Exception):
    """The judge cannot be called as one."""


class _JudgeCrashed(Exception):
    """Its message is the judge's traceback."""


_OUTCOMES: dict[type[Exception], Outcome] = {
    _JudgeCrashed: Outcome.NOT_JUDGED,
    Declined: Outcome.DECLINED,
    GaveUp: Outcome.GAVE_UP,
    Unsolvable: Outcome.UNSOLVABLE,
    OutOfTime: Outcome.TIMEOUT,
    ToolError: Outcome.CRASHED,
}


class Deliberation(Generic[P, A]):
    """A context manager, which closes the solvers' sessions at its end.

    With no `judge`, every answer has quality 1.
    """

    def __init__(
        self,
        problem: P,
        budget: Budget,
        judge: Judge[P, A] | None,
        self_model: SelfModel[P],
        others: Mapping[str, Any],
        policy: Policy,
        on_answer: Callable[[Decision[A]], object] | None,
    ) -> None:
        self.problem = problem
        self.budget = budget
        self.self_model = self_model
        self.policy = policy
        self.horizon = policy.horizon(budget.left)  # the seconds that an answer is worth
        self.price = 1 / self.horizon if self.horizon else 0.0  # of a second, in answers
        self.own_solvers: Sequence[Solver[P, A]] = ()  # those given for this problem alone
        self.doubts: list[tuple[Attempt[A], float]] = []  # answers that phase 1 did not trust
        self.candidates: list[Candidate[P, A]] = []
        self.best: Attempt[A] | None = None
        self.best_record = NO_FORECAST  # that of the solver which gave the best answer
        self.cost: float | None = None  # of the best answer, if that is fully correct
        self.lower_bound = -math.inf  # no fully correct answer costs less
        self.first_seconds: float | None = None  # until the first fully correct answer
        self._cut_short: dict[Candidate[P, A], float] = {}  # slow solvers, with their times
        self._spans: dict[str, Sequence[Span]] = {}
        self._dearest_call = 0.0  # in money, among the solvers that were admitted
        self._judge = judge
        self._others = others
        self._tolerated = min(policy.min_quality, policy.threshold)
        self._on_answer = on_answer
        self._best_checked: Any = None
        self._guidance: list[Any] = []
        self._feedback: list[Rejection[A]] = []
        self._note = ""  # the judge's, on the latest answer
        self._money_before = budget.money_spent
        self.has_money_limit = budget.money_left < math.inf
        self._release: Callable[[], object] | None = None
        self._passed_over: set[str] = set()
        self._events: list[Attempt[A] | Choice] = []
        self._slices: list[Slice] = []
        self._costs: list[tuple[float, float, int]] = []
        self._started = budget.spent
        self._late_seconds = 0.0
        self._unfinished = False

    def __enter__(self) -> Self:
        if supports(self.self_model, Attends):
            self._release = self.self_model.attend(self.problem)
        return self

    def __exit__(self, *exception: object) -> None:
        if self._release is not None:
            self._release()
        self.dismiss_all()

    def dismiss_all(self) -> None:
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

    @property
    def believed_quality(self) -> float:
        """The quality of the best answer, or the trust in it if that is less."""
        quality = 0.0 if self.best is None else self.best.quality
        return min([quality, *(trust for attempt, trust in self.doubts if attempt is self.best)])

    def fee(self, candidate: Candidate[P, A]) -> float:
        """The money that a turn is expected to take, in answers."""
        return self._in_answers(candidate.money)

    def value_of(self, attempt: Attempt[A]) -> float:
        """What a turn has brought, less what it cost, in answers."""
        fee = self._in_answers(attempt.money)
        return float(attempt is self.acceptable) - self.price * attempt.seconds - fee

    def spans(self, candidate: Candidate[P, A]) -> Sequence[Span]:
        """When it is expected to end, or nothing if it is untried or is not to be weighed."""
        name = candidate.record_name
        if name not in self._spans:
            if self.policy.order == "given":
                self._spans[name] = ()
            elif supports(self.self_model, KnowsTimes):
                self._spans[name] = self.self_model.spans(self.problem, name)
            else:
                self._spans[name] = _spans_around(candidate.forecast)
        return self._spans[name]

    def stalled(self, candidate: Candidate[P, A]) -> list[float]:
        """The times for which other slow solvers have run in vain, in ascending order."""
        if not self._cut_short:
            return []
        return sorted([time for each, time in self._cut_short.items() if each is not candidate])

    def is_own(self, candidate: Candidate[P, A]) -> bool:
        return any(candidate.solver is solver for solver in self.own_solvers)

    def preview(self, slow: Solver[P, A]) -> Candidate[P, A]:
        """What is expected of a slow solver, without asking it whether it takes the problem."""
        return Candidate(slow, 2, self.self_model.forecast(self.problem, slow.name))

    def with_feedback(
        self, candidate: Candidate[P, A], attempt: Attempt[A]
    ) -> Candidate[P, A] | None:
        """Pass on the judge's note, and give this solver's next round if it is to have one."""
        if attempt.outcome is not Outcome.PROPOSED or attempt.quality >= self.policy.threshold:
            return None
        self._feedback.append(Rejection(cast(A, attempt.answer), self._note))
        if not candidate.heeds_feedback or candidate.resumable:
            return None
        solver = candidate.solver
        its_own = solver.rounds if supports(solver, HasRounds) else USUAL_ROUNDS
        rounds = candidate.rounds or Rounds(self.policy.rounds or its_own)
        # A judge that gives no partial credit cannot show progress.
        rounds.fail(attempt.answer, attempt.quality or None)
        if not rounds.go_on:
            self.note(
                1, f"gave {solver.name} no more feedback: {rounds.setback or 'no round is left'}"
            )
            return None
        forecast = self.self_model.forecast(
            self.problem, name_in_round(solver.name, rounds.done + 1)
        )
        again = Candidate(solver, candidate.system, forecast, rounds)
        again.state, again.money_spent = candidate.state, candidate.money_spent
        self.candidates.append(again)
        return again

    def compare_doubted(self, agree: Callable[[A, A], bool]) -> None:
        """Mark each doubted answer with whether S2 gave the same, for the model of self."""
        slow = [each for each in self._events if isinstance(each, Attempt) and each.system == 2]
        answers = [cast(A, each.answer) for each in slow if each.quality >= 1]
        for attempt, _ in self.doubts if answers else ():
            self.amend(attempt, agreed=bool(agree(cast(A, attempt.answer), answers[-1])))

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
        self._dearest_call = max(self._dearest_call, candidate.money)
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
            entry = replace(
                earlier, seconds=attempt.seconds, shares=attempt.shares, money=attempt.money
            )
        candidate.latest = entry
        self._cut_short.pop(candidate, None)
        if candidate.system == 2 and attempt.outcome is Outcome.TIMEOUT and not candidate.resumable:
            self._cut_short[candidate] = candidate.spent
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
            turn,
            hint,
            self._others,
            self._best_checked,
            self._guidance,
            spare_seconds=spare,
            feedback=self._feedback.copy(),
            state=candidate.state,
        )
        attempt: Attempt[A]
        try:
            if self.has_money_limit and not candidate.can_do_with(turn.hold(candidate.money)):
                raise Declined("too little money is left")
            proposal = self._ask(candidate, context)
            judged = self._judged(proposal.answer)
            self._note = judged.note
            attempt = _proposed(candidate, proposal, judged, before + turn.spent)
            candidate.checked = judged.checked
            unfinished = proposal.unfinished
            self._unfinished |= unfinished and not candidate.resumable
            if proposal.optimal:
                self._raise_bound(candidate, _cost_if_correct(attempt))
        except _NoJudge as refusal:
            raise InputError(_HOW_TO_JUDGE) from refusal.__cause__
        except Exception as error:
            attempt = _failure(candidate.name, candidate.system, error, before + turn.spent)
            unfinished = attempt.outcome is Outcome.TIMEOUT
        finally:
            turn.release()
        if context.work:
            attempt = replace(attempt, shares=_shares_of(context.work))
        candidate.paused = unfinished and candidate.resumable
        took = attempt.seconds - before
        candidate.charge(took, turn.money_spent)
        if attempt.outcome is Outcome.TIMEOUT and not candidate.resumable:
            candidate.spent = max(took, seconds)  # it need not be offered as little again
        candidate.heeds_feedback = has_read_feedback(context)
        if candidate.money_spent or candidate.round > 1:
            attempt = replace(attempt, money=candidate.money_spent, round=candidate.round)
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
        money = self.budget.money_spent - self._money_before
        if best is None:
            trace = Trace(tuple(self._events), tuple(self._slices))
            status = self._why_not(trace)
            bound = None if status is Status.UNSOLVABLE else self._known_bound
            return Decision(
                status, None, 0.0, None, None, self.seconds, trace, money=money, lower_bound=bound
            )
        status = Status.SOLVED if best.quality >= 1 else Status.PARTIAL
        events = tuple(self._events)
        if self._late_seconds:
            lateness = f"the answer came {duration(self._late_seconds)} after the time limit"
            events += (Choice(1, lateness),)
        return Decision(
            Status.UNJUDGED if self._judge is None else status,
            best.answer,
            self.believed_quality if self._judge is None else best.quality,
            best.solver,
            best.system,
            self.seconds,
            Trace(events, tuple(self._slices), tuple(self._costs)),
            best.cost,
            self.optimal,
            self.first_seconds,
            self._late_seconds,
            money,
            self._known_bound,
        )

    @property
    def _known_bound(self) -> float | None:
        if self.optimal:
            return self.cost
        return self.lower_bound if math.isfinite(self.lower_bound) else None

    def _in_answers(self, money: float) -> float:
        return money and money / self.policy.worth_of_an_answer(self._dearest_call)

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
        if self.cost is not None:
            self._costs.append((self.budget.spent, self.cost, attempt.system))
        self._best_checked = candidate.checked
        self._late_seconds = self.budget.overrun

    def _ask(self, candidate: Candidate[P, A], context: Context[A]) -> Proposal[A]:
        if candidate.session is None and supports(candidate.solver, Resumable):
            candidate.session = candidate.solver.open_session(self.problem)
        if candidate.session is None:
            proposal = candidate.solver.solve(self.problem, context)
        else:
            proposal = candidate.session.resume(context)
        awaited: Proposal[A] = _awaited(proposal, context.budget)
        if not hasattr(awaited, "answer"):
            raise TypeError(f"a solver must return a Proposal, not {awaited!r:.80}")
        if not _is_from_0_to_1(awaited.confidence):
            raise ValueError(f"a confidence must be from 0 to 1, not {awaited.confidence}")
        return awaited

    def _judged(self, answer: A) -> Judgement[A]:
        """The errors that sofai raises on purpose are about the answer, or the time."""
        if self._judge is None:
            return Judgement(answer, 1.0)
        try:
            judged = _awaited(self._judge(self.problem, answer, self.budget), None)
        except (SofaiError, MemoryError):
            raise
        except Exception as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            if frames is None and isinstance(error, TypeError) and "argument" in str(error):
                raise _NoJudge from error
            import traceback

            lines = traceback.format_exception(type(error), error, frames)
            raise _JudgeCrashed("".join(lines).rstrip()) from error
        return _as_judgement(judged, answer)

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


def _is_from_0_to_1(number: float) -> bool:
    return -_ROUNDING <= number <= 1 + _ROUNDING


def _as_judgement(judged: Any, answer: A) -> Judgement[A]:
    try:
        judgement = judged if isinstance(judged, Judgement) else Judgement(answer, float(judged))
        is_quality = _is_from_0_to_1(judgement.quality)
    except (TypeError, ValueError):
        is_quality = False
    if not is_quality:
        raise _JudgeCrashed(f"it returned {judged!r:.80}, and {_HOW_TO_JUDGE}")
    return judgement


def _spans_around(record: Forecast) -> list[Span]:
    """A mere mean time stands for anything from half to double."""
    if not record.runs:
        return []
    seconds = max(record.seconds, 1e-6)
    chance = min(record.quality, 1 - record.failures / (record.runs + 1))
    return [(seconds / 2, seconds * 2, chance, 1 - chance)]


def _awaited(result: Any, budget: Budget | None) -> Any:
    if not hasattr(result, "__await__"):
        return result
    from sofai.core._awaiting import result_of  # asyncio is slow to import

    return result_of(result, budget)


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
