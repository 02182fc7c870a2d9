"""The search for a cheaper answer, once a fully correct one is in hand.

It goes in rounds. Before each, phase 2 is offered the share of the cost that the round is expected
to save: at first from experience, and then from the progress of this solve. Where that has stalled,
a wide gap to the lower bound is a reason to go on, for a small part of the time that is left.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Generic, NamedTuple, cast

from sofai._records import replace
from sofai.core import _reasons, _schedule, rules
from sofai.core._candidate import Candidate, is_anytime
from sofai.core._deliberation import Deliberation
from sofai.core._reasons import Offer
from sofai.core._reflection import NO_REGRET, Regret, Regrets
from sofai.core.solver import A, P, Solver
from sofai.core.trace import Attempt, Outcome, duration

# The first round takes this long, or as long as the first answer took. People do not notice such
# a wait, and most of what can be saved on a plan of a few hundred steps is saved within it.
_FIRST_ROUND_SECONDS = 0.02
# A later round adds this share to the time spent, and is judged by the latest half of that time.
_ROUND_GROWTH = 0.5
# Waiting as long again is worth it if that saves this share of the cost.
_PRICE_OF_DOUBLING = 0.04
# A gap up to this wide may be all the bound's own.
_NARROW_GAP = 0.2
# This share of the rest is expected to be saved, and a round's part of that is its part of the time
# so far. Saving the whole cost is worth all the time that is left, up to the second figure.
_SAVED_SHARE_OF_GAP = 0.05
_MOST_SECONDS_FOR_A_GAP = 60.0
# Without experience, an answer that its solver does not vouch for is taken to be this much too
# costly, as the first plans of a greedy search typically are.
_PRIOR_SAVING = 0.25
# That guess counts for less than one run, so that two runs which saved nothing outweigh it.
_PRIOR_RUNS = 0.25
# A smaller expected saving is not weighed at all, which keeps the way of a good S1 short.
NEGLIGIBLE_SAVING = 0.01
# A solver that cannot be resumed needs room for this many times its forecast.
_SAFETY_MARGIN = 3.0
# Improvement ends ahead of the limit, to leave time for judging its last answer and for freeing
# memory. Both grow with the time spent.
_CLOSING_SECONDS = 0.001
_CLOSING_SHARE = 0.005


class Prospect(NamedTuple):
    """The share of an answer's cost that improvement is expected to save, and what reflection
    found about such answers."""

    gain: float
    regret: Regret


def prospect_of(work: Deliberation[P, A], regrets: Regrets[P, A]) -> Prospect:
    """What improving the answer in hand is expected to save, before this solve has tried."""
    first = cast(Attempt[A], work.best)
    prior = _PRIOR_SAVING
    regret = NO_REGRET  # reflection compares fast answers only
    if first.system == 1:
        prior *= 1 - first.confidence
        regret = regrets[regrets.kind_of(work.problem)]
    record = work.best_record
    saved = _PRIOR_RUNS * prior + record.improvements * record.saving
    return Prospect(max(saved / (_PRIOR_RUNS + record.improvements), regret.gain), regret)


class Improvement(Generic[P, A]):
    """`reference` is the optimal solver that beat S1 in reflection, if one did. It stands in where
    none of the `slow` solvers is anytime."""

    def __init__(
        self,
        work: Deliberation[P, A],
        slow: Sequence[Solver[P, A]],
        reference: Solver[P, A] | None,
    ) -> None:
        self._work = work
        self._slow = slow
        self._reference = None if any(map(is_anytime, slow)) else reference
        self._first = cast(Attempt[A], work.best)
        self._began = work.seconds
        self._first_round = max(_FIRST_ROUND_SECONDS, self._began)
        self._history = [(0.0, self._cost)]  # when each better answer came, and its cost
        self._improvers: list[Candidate[P, A]] | None = None  # until the first round
        self._solved_afresh = False
        self._entries: dict[str, Attempt[A]] = {}  # each improver's latest answer in the trace

    def next_round(self, first_gain: float, reflection: float) -> Offer | None:
        """What another round would take and bring, or None if there can be none."""
        left = self._left
        if left <= 0 or not self._work.improvable:
            return None
        if self._improvers is None:
            names = [solver.name for solver in self._slow if is_anytime(solver)]
            if self._reference is not None:
                names = [self._reference.name]
            seconds = self._first_round
            gain = first_gain
        else:
            names = [improver.name for improver in self._improvers]
            seconds = _ROUND_GROWTH * self._elapsed
            gain = self._saving_since(self._elapsed / 2)
        if not names:
            return None
        seconds = min(seconds, left)
        gap = self._gap
        subject = f"{' and '.join(names)} for a cheaper answer within {duration(seconds)}"
        offer = Offer(subject, min(gain, gap), seconds, self._horizon, reflection)
        if self._improvers is None or self._work.lower_bound == -inf or offer.gain > offer.cost:
            return offer
        for_the_gap = self._for_the_gap(offer, gap)
        return for_the_gap if for_the_gap.gain > for_the_gap.cost else offer

    def _for_the_gap(self, offer: Offer, gap: float) -> Offer:
        part = offer.seconds / (self._elapsed + offer.seconds)
        gain = _SAVED_SHARE_OF_GAP * part * (gap - _NARROW_GAP)
        horizon = min(self._left, _MOST_SECONDS_FOR_A_GAP)
        if self._work.policy.second_worth is not None:
            horizon = offer.horizon
        subject = f"{offer.subject}, since the gap to the lower bound is {gap:.0%}"
        return offer._replace(subject=subject, gain=gain, horizon=horizon)

    def run(self, seconds: float) -> None:
        """Let the improvers take turns for this long."""
        span = self._work.budget.portion(seconds)
        if self._improvers is None:
            self._improvers = self._enlist()
            self._ask_reference(span.left)
        improvers = self._improvers
        while improvers and self._work.improvable and (left := min(span.left, self._left)) > 0:
            improver = min(improvers, key=lambda candidate: candidate.spent)
            if len(improvers) > 1:
                left = min(left, _schedule.slice_after(improver.spent))
            if not self._resume(improver, left):
                improvers.remove(improver)
                self._work.dismiss(improver)

    def plain_offers(self, gain: float) -> Iterator[tuple[Candidate[P, A], Offer]]:
        """Where no solver can improve on a fast answer, a slow one may solve the problem afresh.

        It gives nothing until it ends, so it is offered only once its time is known. No progress
        limits that time, so reflection does not lower its price as it does that of a round.
        """
        work = self._work
        if self._first.system != 1 or self._reference or any(map(is_anytime, self._slow)):
            return
        for slow in self._untried():
            subject = f"{slow.name} for a cheaper answer"
            timed_subject = f"{subject}, {_reasons.timing(slow, self._left)}"
            if not slow.has_succeeded:
                work.note(2, f"did not call {subject}: {_reasons.NO_RECORD}")
            elif not rules.fits(slow.seconds, self._left):
                work.note(2, f"did not call {timed_subject}")
            else:
                saving = min(gain, self._gap)
                prices = slow.seconds, self._horizon, 0.0, work.fee(slow)
                yield slow, Offer(timed_subject, saving, *prices)

    def solve_afresh(self, slow: Candidate[P, A]) -> bool:
        """Call a plain solver, and say whether it took the problem."""
        seconds = max(self._first_round, _SAFETY_MARGIN * slow.seconds)
        self._ask_once(slow, min(seconds, self._left))
        self._solved_afresh = cast(Attempt[A], slow.latest).outcome is not Outcome.DECLINED
        return self._solved_afresh

    def run_to_the_limit(self) -> None:
        """If the anytime solvers end early without a proof, the untried others get the rest."""
        self.run(self._work.budget.left)
        if self._left <= 0 or not self._work.improvable:
            return
        others = self._untried()
        for done, other in enumerate(others):
            if self._left > 0 and self._work.improvable:
                self._ask_once(other, self._left / (len(others) - done))

    def sum_up(self) -> None:
        """Say in the trace what the time bought, and leave the saving for the model of self."""
        if self._improvers is None and not self._solved_afresh:
            return
        work, first_cost = self._work, self._history[0][1]
        saving = rules.saving(first_cost, self._cost)
        # A round that the limit cut short does not show that there was nothing to save. Nor is a
        # quick proof a reason to stop a slow solver early next time, since it cost so little.
        vindicates_s1 = work.optimal and self._first.system == 1
        had_its_time = self._solved_afresh or self._elapsed >= self._first_round
        if saving > 0 or vindicates_s1 or had_its_time:
            work.amend(self._first, saving=saving)
        bought = f"found nothing cheaper than {first_cost:.15g}"
        if saving > 0:
            bought = (
                f"lowered the cost from {first_cost:.15g} to {self._cost:.15g} (by {saving:.1%})"
            )
        if work.optimal:
            bought += ", which is optimal"
        elif work.budget.stopped:
            bought += ", until the caller asked to stop"
        work.note(2, f"{duration(self._elapsed)} more {bought}")

    @property
    def _cost(self) -> float:
        return cast(float, self._work.cost)

    @property
    def _gap(self) -> float:
        return rules.saving(self._cost, self._work.lower_bound)

    @property
    def _horizon(self) -> float:
        """The seconds that saving the whole cost is worth."""
        if self._work.policy.second_worth is not None:
            return self._work.horizon
        return max(self._work.seconds, self._first_round) / _PRICE_OF_DOUBLING

    @property
    def _elapsed(self) -> float:
        return self._work.seconds - self._began

    @property
    def _left(self) -> float:
        """The time for which improvement can go on."""
        left = self._work.budget.left - _CLOSING_SECONDS - _CLOSING_SHARE * self._work.seconds
        return left if left >= _CLOSING_SECONDS else 0.0

    def _saving_since(self, moment: float) -> float:
        cost_then = min(cost for time, cost in self._history if time <= moment)
        return rules.saving(cost_then, self._cost)

    def _untried(self) -> list[Candidate[P, A]]:
        """The slow solvers that are not anytime, take this problem, and have had no turn on it."""
        tried = {candidate.name for candidate in self._work.candidates if candidate.latest}
        untried = [s for s in self._slow if s.name not in tried and not is_anytime(s)]
        return [other for solver in untried if (other := self._work.admit(solver, 2))]

    def _enlist(self) -> list[Candidate[P, A]]:
        """The solvers that can still give a cheaper answer. All other sessions are closed."""
        work = self._work
        # A fast solver that was overtaken near its end often has the cheaper answer.
        improvers = [
            fast for fast in work.paused() if fast.system == 1 and fast.on_track(self._first_round)
        ]
        considered = {candidate.name: candidate for candidate in work.candidates}
        for solver in filter(is_anytime, self._slow):
            slow = considered.get(solver.name) or work.admit(solver, 2)
            if slow is not None and (slow.latest is None or _can_go_on(slow, slow.latest)):
                improvers.append(slow)
        for candidate in work.candidates:
            candidate.spent = 0.0  # the improvers start level
            if candidate not in improvers:
                work.dismiss(candidate)
        return improvers

    def _ask_reference(self, seconds: float) -> None:
        """Call the reference solver if it is known to be this quick."""
        if self._reference is None:
            return
        forecast = self._work.self_model.forecast(self._work.problem, self._reference.name)
        needed = _SAFETY_MARGIN * forecast.seconds
        if forecast.runs and rules.fits(needed, min(seconds, self._left)):
            self._ask_once(self._work.admit(self._reference, 2), needed)

    def _ask_once(self, candidate: Candidate[P, A] | None, seconds: float) -> None:
        if candidate is not None:
            self._work.consult(candidate, seconds)
            self._work.dismiss(candidate)
            self._history.append((self._elapsed, self._cost))

    def _resume(self, improver: Candidate[P, A], seconds: float) -> bool:
        """Give an improver a turn, and say whether it can have another.

        The trace keeps its cheapest answer, and its crash if it has one.
        """
        attempt = replace(self._work.run(improver, seconds), improving=True)
        cost = attempt.cost if attempt.quality >= 1 else None
        if cost is not None and rules.is_cheaper(cost, self._cost):
            self._work.record(attempt, in_place_of=self._entries.get(improver.name))
            self._entries[improver.name] = attempt
            self._history.append((self._elapsed, cost))
            self._work.consider(improver, attempt)
        elif attempt.outcome in (Outcome.CRASHED, Outcome.NOT_JUDGED):
            self._work.record(attempt)
        return _can_go_on(improver, attempt)


def _can_go_on(candidate: Candidate[P, A], latest: Attempt[A]) -> bool:
    return candidate.paused or (latest.quality >= 1 and is_anytime(candidate.solver))
