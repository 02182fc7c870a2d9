"""Which solver runs next, and for how long: the turn with the highest expected value."""

from collections.abc import Sequence
from math import inf
from typing import Generic

from sofai._native import Outlook
from sofai.core import _reasons, rules
from sofai.core._candidate import Candidate, startup_seconds
from sofai.core._deliberation import Deliberation
from sofai.core._new_tries import NewTries, saved_before
from sofai.core._value import best_plan, with_tail
from sofai.core.policy import LONGEST_LIMIT
from sofai.core.self_model import CHANCE_PER_DOUBLING, SAMPLE, Span
from sofai.core.solver import A, P, Solver
from sofai.core.trace import Attempt, Outcome

# A change of turn costs tens of microseconds and a cold cache, which is little beside this. A fast
# solver that needs less is asked without weighing.
_SHORTEST_SLICE = 0.002
# A slice adds this share to a solver's time. No solver is then far ahead when the limit comes.
_SLICE_GROWTH = 0.25
# A resumable S1 runs alone for a slice of the fast solvers' time, and for no longer than a wait
# that people notice. Most answers of S1 come within that, and S2 is then never started.
_LONGEST_HEAD_START = 0.1
# A session's chance is this many times higher if it is on track, and as much lower if it is stuck.
_ODDS_OF_PACE = 8.0
# The chance of a solver in time that it has never had. S2 is trusted to succeed, given the time.
_EVEN_CHANCE, _TRUSTED_CHANCE = 0.5, 0.99

Turn = tuple[Candidate[P, A], float]


def slice_after(spent: float) -> float:
    return max(_SHORTEST_SLICE, _SLICE_GROWTH * spent)


class Schedule(Generic[P, A]):
    """The solvers that wait for a turn on one problem."""

    def __init__(
        self,
        work: Deliberation[P, A],
        fast: Sequence[Solver[P, A]],
        slow: Sequence[Solver[P, A]],
        new_tries: NewTries,
    ) -> None:
        self.waiting: list[Candidate[P, A]] = []
        self._work = work
        self._fast = iter(fast)
        self._slow = slow
        self._new_tries = new_tries
        self._retry: Candidate[P, A] | None = None  # a fast solver that has just got feedback
        self._passed_over: set[Candidate[P, A]] = set()
        self._on_trial: dict[Candidate[P, A], float] = {}  # with the value that each has to beat
        left = work.budget.left
        for_slow = left * (1 - work.policy.fast_share)
        is_shared = any(rules.fits(startup_seconds(solver), for_slow) for solver in slow)
        self._fast_time = work.budget.portion(left * work.policy.fast_share if is_shared else left)

    @property
    def is_over(self) -> bool:
        return not self.waiting and self._retry is None

    def next_fast(self) -> Turn[P, A] | None:
        """The next fast solver that goes first without weighing. The others join the waiting."""
        while (left := self._work.budget.left) > 0:
            fast, self._retry = self._retry, None
            if fast is None:
                if (solver := next(self._fast, None)) is None:
                    break
                fast = self._work.admit(solver, 1)
            if fast is not None and self._can_run(fast, left):
                self.waiting.append(fast)
                if (seconds := self._opening(fast, left)) > 0:
                    return fast, seconds
        return None

    def admit_slow(self) -> None:
        self.waiting += [slow for solver in self._slow if (slow := self._work.admit(solver, 2))]

    def next_turn(self) -> Turn[P, A] | None:
        """The turn with the highest expected value, or None if none is worth its price."""
        if turn := self.next_fast():
            return turn
        left = self._work.budget.left
        self.waiting[:] = [each for each in self.waiting if self._can_run(each, left)]
        if not self.waiting or left == 0:
            return None
        if len(self.waiting) == 1 and not self._work.policy.has_prices:
            return self.waiting[0], left
        if turn := self._first_untried(left):
            return turn
        if len(self.waiting) > 1 and any(each.resumable for each in self.waiting):
            turn, value = self._best_rate(left)
        else:
            turn, value = self._best_plan(self._contenders(), left)
        turn = self._new_try(turn, value, left) or turn
        if turn is None:
            self._work.note(2, _reasons.not_worth_it(self.waiting))
            self.waiting.clear()
        return turn

    def after(self, candidate: Candidate[P, A], attempt: Attempt[A]) -> None:
        """Take note of a turn that did not settle the problem."""
        if candidate.paused or attempt.outcome is Outcome.TIMEOUT:
            return
        self.waiting.remove(candidate)
        again = self._work.with_feedback(candidate, attempt)
        if again is not None and again.system == 1:
            self._retry = again
        elif again is not None:
            self.waiting.insert(0, again)

    def conclude(self) -> None:
        """A solver that got to its end needs no new try, unless that was one and it paid."""
        work = self._work
        for candidate in filter(self._passed_over.__contains__, work.candidates):
            attempt = candidate.latest
            if attempt is None:
                if candidate.system == 1:
                    work.note(1, _reasons.skipped(candidate))
            elif work.value_of(attempt) > self._on_trial.get(candidate, inf):
                self._new_tries.refund(candidate.record_name)
            elif attempt.outcome is not Outcome.TIMEOUT:
                self._new_tries.spend(candidate.record_name)

    def _can_run(self, candidate: Candidate[P, A], left: float) -> bool:
        if candidate.money and not candidate.can_do_with(self._work.budget.money_left):
            self._work.note(1, _reasons.too_dear(candidate, self._work.budget))
            return False
        if candidate.latest is None or candidate.paused:
            return True
        # It was cut short, and would have to start again.
        return self._work.acceptable is None and left > candidate.spent + _SHORTEST_SLICE

    def _leaves_money_for(self, first: Candidate[P, A], second: Candidate[P, A]) -> bool:
        if not self._work.has_money_limit:
            return True
        return second.can_do_with(max(self._work.budget.money_left - first.money, 0.0))

    def _opening(self, fast: Candidate[P, A], left: float) -> float:
        """The time that a fast solver gets without weighing, or 0."""
        work, record, seconds = self._work, fast.forecast, self._fast_time.left
        if fast.resumable:
            chance = 1 - record.failures / (record.runs + 1)
            return min(seconds * _SLICE_GROWTH, _LONGEST_HEAD_START) * chance
        is_instant = record.runs > 0 and record.seconds < _SHORTEST_SLICE and not fast.money
        if is_instant or work.policy.order == "given" or work.is_own(fast):
            return seconds
        if record.runs >= SAMPLE / 2:
            return 0.0
        rivals = [work.preview(solver) for solver in self._slow]
        if record.runs and any(0 < each.forecast.runs == each.forecast.failures for each in rivals):
            return 0.0  # it may be what leaves them too little time
        needs = [need for rival in rivals if (need := self._need(rival, left))]
        return min(seconds, left - min(needs, default=0.0))

    def _first_untried(self, left: float) -> Turn[P, A] | None:
        """While nothing is known of them, solvers start in the user's order."""
        if any(each.paused and each.system == 2 for each in self.waiting):
            return None
        fresh = [each for each in self.waiting if each.latest is None]
        if not fresh or any(map(self._work.spans, fresh)):
            return None
        first = min(fresh, key=lambda each: (not each.can_start(left), -each.time_weight))
        if not first.can_start(left) and len(fresh) < len(self.waiting):
            return None
        if first.resumable and len(self.waiting) > 1:
            return first, _SHORTEST_SLICE
        return first, self._share(first, left)

    def _contenders(self) -> list[Candidate[P, A]]:
        """Only experience, or a new try, puts a slow solver ahead of a fast one."""
        if not any(each.system == 1 and each.latest is None for each in self.waiting):
            return self.waiting
        return [each for each in self.waiting if each.system == 1 or self._work.spans(each)]

    def _best_plan(
        self, contenders: Sequence[Candidate[P, A]], left: float
    ) -> tuple[Turn[P, A] | None, float]:
        """The turn with the highest value, together with that of the best other solver after it."""
        work = self._work
        outlooks = {each: self._outlook(each, left, work.price) for each in self.waiting}
        best, (length, value, _) = best_plan(outlooks, contenders, left, self._leaves_money_for)
        if not any(outlook.value > 0 for outlook in outlooks.values()):
            if work.policy.has_prices:
                return None, 0.0
            return (max(contenders, key=lambda each: outlooks[each].chance), left), 0.0
        if best.latest is None and not work.spans(best):
            length = max(length, self._share(best, left))
        others = (outlook for each, outlook in outlooks.items() if each is not best)
        if not (work.policy.has_prices or any(each.within(left - length) for each in others)):
            length = left
        return (best, length), value

    def _best_rate(self, left: float) -> tuple[Turn[P, A] | None, float]:
        """Where solvers can pause, the one with the most chance a second runs next."""
        rates = {each: self._rate(each, left) for each in self._contenders()}
        best = max(rates, key=rates.__getitem__)
        if not best.resumable:
            turn, value = self._best_plan([best], left)
            if turn and not best.has_succeeded:  # those that can pause keep their parts
                turn = best, min(turn[1], max(self._share(best, left), 2 * best.spent))
            return turn, value
        value = 1 - self._work.price / rates[best] if rates[best] > 0 else 0.0
        return (best, slice_after(best.spent)), value

    def _rate(self, candidate: Candidate[P, A], left: float) -> float:
        if candidate.latest is None and not candidate.can_start(left):
            return 0.0
        if not candidate.resumable:
            return self._outlook(candidate, left, 0.0).rate * self._claim(candidate, left)
        so_far = max(candidate.spent, _SHORTEST_SLICE)
        if candidate.latest is None:
            so_far = max(so_far, candidate.startup_seconds)
        rate = prior = CHANCE_PER_DOUBLING / so_far
        if self._work.spans(candidate):
            rate = self._outlook(candidate, left, 0.0).rate
        if candidate.on_track(left):
            return max(rate, prior * _ODDS_OF_PACE)
        if candidate.tells_its_pace and not candidate.has_succeeded:
            rate /= _ODDS_OF_PACE
        return rate * candidate.time_weight

    def _claim(self, candidate: Candidate[P, A], left: float) -> float:
        """The weight of a solver that cannot pause. It is less if its part is short for a start."""
        if candidate.has_succeeded:
            return 1.0
        return candidate.time_weight * self._part(candidate, left) / self._share(candidate, left)

    def _new_try(self, turn: Turn[P, A] | None, value: float, left: float) -> Turn[P, A] | None:
        """A solver that was passed over goes first, once enough has been saved up for that."""
        work, chosen = self._work, None if turn is None else turn[0]
        rivals = [
            each
            for each in self.waiting
            if each is not chosen and each.latest is None and each not in self._passed_over
        ]
        if not rivals or work.policy.order == "given" or (chosen and chosen.paused):
            return None
        self._passed_over.update(rivals)
        value = min(max(value, 0.0), 1.0)
        # A try ends when even a success would not beat the plan.
        seconds = min(left / len(rivals), (1 - value) * work.horizon)
        spare = left - (0.0 if chosen is None else self._need(chosen, left))
        risk = value if seconds > spare else 0.0
        if 1 - work.price * spare < value * (1 + CHANCE_PER_DOUBLING) or len(rivals) > 1:
            seconds, risk = min(seconds, spare), 0.0
        for rival in rivals:
            record = rival.forecast
            cost = work.price * min(seconds, record.seconds or inf) + work.fee(rival)
            if chosen is not None and not self._leaves_money_for(rival, chosen):
                cost += value
            elif record.seconds > spare:
                cost += risk
            share = self._new_tries.share(rival.record_name, record, cost, value) / len(rivals)
            before = saved_before((chosen or rival).forecast)
            if self._new_tries.is_due(rival.record_name, share, before) and seconds > 0:
                self._new_tries.spend(rival.record_name)
                self._on_trial[rival] = value
                work.note(1, _reasons.new_try(rival))
                return rival, seconds
        return None

    def _part(self, candidate: Candidate[P, A], left: float) -> float:
        """Its part of the time, by weight. The others are those that could use theirs."""
        others = (each for each in self.waiting if each is not candidate)
        rivals = [each for each in others if each.latest is None or each.paused]
        even = left / (1 + len(rivals))
        weights = sum(each.time_weight for each in rivals if each.startup_seconds <= even)
        return left / (1 + weights / candidate.time_weight)

    def _share(self, candidate: Candidate[P, A], left: float) -> float:
        """The time for an untried solver: its part, or enough to get started."""
        return max(self._part(candidate, left), min(2 * candidate.startup_seconds, left))

    def _need(self, candidate: Candidate[P, A], left: float) -> float:
        """The time in which it is known to succeed, or 0 if it is not known to do so in time."""
        if not candidate.has_succeeded:
            return 0.0
        running, need = 1.0, 0.0
        for start, end, success, failure in self._work.spans(candidate):
            if start < left and running * success > CHANCE_PER_DOUBLING:
                need = end
            running *= 1 - success - failure
        return min(need * (1 + _SLICE_GROWTH), left)

    def _outlook(self, candidate: Candidate[P, A], left: float, price: float) -> Outlook:
        work, tried, resumes = self._work, candidate.spent, candidate.resumable
        spans = with_tail(self._spans(candidate, left), tried, left + tried if resumes else left)
        stalled = [] if resumes else work.stalled(candidate)
        return Outlook(spans, left, price, work.fee(candidate), tried, resumes, stalled)

    def _spans(self, candidate: Candidate[P, A], left: float) -> Sequence[Span]:
        """Those of the model of self, with hope for a solver that has never been seen to end."""
        spans = self._work.spans(candidate)
        if candidate.spent or (spans and len(self.waiting) > 2):
            return spans
        horizon = min(left, LONGEST_LIMIT)
        if not spans:
            share = min(self._share(candidate, left), horizon)
            return [(min(candidate.startup_seconds, share / 2), share, _EVEN_CHANCE, 0.0)]
        record = candidate.forecast
        reach = record.seconds / 2  # if no run has ended, that is the longest
        has_never_ended = record.runs == record.timeouts
        has_more_time = reach * (1 + _SLICE_GROWTH / 2) < horizon
        if has_never_ended and has_more_time and not candidate.resumable:
            chance = _TRUSTED_CHANCE if candidate.system == 2 else _EVEN_CHANCE
            return [(reach, horizon, chance, 0.0)]
        return spans
