"""The metacognitive agent (Bergamaschi Ganapini et al., "Fast, slow, and metacognitive thinking
in AI"): real-time phases 1 and 2, reflection and learning."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic

from sofai.core import _reasons, _schedule, rules
from sofai.core._capabilities import Learns, supports
from sofai.core._deliberation import Deliberation
from sofai.core._improvement import NEGLIGIBLE_SAVING, Improvement, prospect_of
from sofai.core._practice import Practice, practice_for
from sofai.core._reflection import Comparison, Regrets, budgets_for, compare, factor_of
from sofai.core._schedule import Candidate, NewTries
from sofai.core.budget import Budget
from sofai.core.experience import Experience
from sofai.core.policy import Policy
from sofai.core.self_model import SelfModel
from sofai.core.solver import A, Judge, P, Solver
from sofai.core.trace import Attempt, Decision, Outcome
from sofai.errors import InputError


class Agent(Generic[P, A]):
    """Answers with a fast solver where that is good enough, and pays for a slow one where not.

    `judge(problem, answer, budget)` gives an answer's quality in [0, 1], or a `Judgement`.
    `others` is the model of other agents, which solvers read from their context. The agent can
    serve several threads if its solvers can.
    """

    def __init__(
        self,
        judge: Judge[P, A],
        *,
        s1: Iterable[Solver[P, A]] = (),
        s2: Iterable[Solver[P, A]] = (),
        policy: Policy | None = None,
        self_model: SelfModel[P] | None = None,
        others: Mapping[str, Any] | None = None,
    ) -> None:
        self.policy = policy or Policy()
        self.self_model: SelfModel[P] = Experience() if self_model is None else self_model
        self.others = {} if others is None else others
        self.reflection = 0.0
        self.regrets: Regrets[P, A] = Regrets()
        self.s1: tuple[Solver[P, A], ...] = ()
        self.s2: tuple[Solver[P, A], ...] = ()
        self._judge = judge
        self._new_tries = NewTries()
        self._lock = threading.Lock()
        for system, solvers in ((1, s1), (2, s2)):
            for solver in solvers:
                self.add(solver, system)

    def solve(
        self,
        problem: P,
        time_limit: float | Budget = 60.0,
        *,
        on_answer: Callable[[Decision[A]], object] | None = None,
        progress: Callable[[str], object] | None = None,
        s1_first: Sequence[Solver[P, A]] = (),
        s1_last: Sequence[Solver[P, A]] = (),
    ) -> Decision[A]:
        """Decide within `time_limit`. `on_answer` is shown each better answer of quality 1, and
        `progress` is told of each stage of practice.

        `s1_first` and `s1_last` are fast solvers for this problem alone, such as one that offers an
        earlier answer. The first go ahead of S1. The last get their turn when all others have had
        theirs, and a fully correct answer of theirs gives way only to a cheaper one.
        """
        budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
        with self._deliberation(problem, budget, on_answer) as work:
            if not self._think_fast(work, (*s1_first, *self.s1), self.s2):
                may_practise = self.policy.practice == "auto"
                practice = practice_for(work, self.s1, progress) if may_practise else None
                self._think_slow(work, self.s2, practice)
                if practice is not None:
                    practice.close()
            for solver in s1_last:
                self._ask_last(work, solver)
            self._improve(work)
        decision = work.conclude()
        self.self_model.remember(problem, decision)
        return decision

    def _phase_1(
        self, work: Deliberation[P, A], fast: Candidate[P, A], attempt: Attempt[A]
    ) -> bool:
        """Is this fast answer good enough?"""
        adopt = rules.good_enough(
            attempt.quality,
            attempt.confidence,
            fast.forecast.quality,
            fast.forecast.runs,
            self.policy.threshold,
            self.policy.min_trust,
            self.policy.min_experience,
        )
        if adopt or not fast.paused:
            work.note(1, _reasons.adoption(adopt, attempt, fast.forecast, self.policy))
        return adopt

    def _phase_2(self, work: Deliberation[P, A], offer: _reasons.Offer) -> bool:
        """Does the expected gain of more thought outweigh the cost of its time?"""
        pay = rules.pays_to_think(offer.gain, offer.seconds, offer.horizon, offer.reflection)
        work.note(2, _reasons.weighing(pay, offer))
        return pay

    def reflect(
        self,
        recent: Iterable[Any],
        time_limit: float | Budget = 60.0,
        *,
        replay: Callable[[Any, Budget], Comparison | None] | None = None,
    ) -> float:
        """Solve recent problems again with S2 alone, and set `reflection` to how much better that
        was, from 0 to 1. Where S2's answers were cheaper, phase 2 expects such a saving again.

        `recent` holds `(problem, decision)` pairs, or whatever an instance's own `replay` takes.
        Each gets `time_limit` seconds, or its share of a `Budget`.
        """
        replay = replay or self._replay
        found = (replay(case, budget) for case, budget in budgets_for(list(recent), time_limit))
        comparisons = [comparison for comparison in found if comparison is not None]
        if comparisons:
            self.reflection = factor_of(comparisons)
            self.regrets.revise(comparisons)
        return self.reflection

    def learn(self, problem: P, decision: Decision[A]) -> None:
        """Show a decision to every solver that has a `learn` method."""
        for solver in self.s1 + self.s2:
            if supports(solver, Learns):
                solver.learn(problem, decision)

    def _think_fast(
        self,
        work: Deliberation[P, A],
        solvers: Sequence[Solver[P, A]],
        slow: Sequence[Solver[P, A]],
    ) -> bool:
        """Give each fast solver a turn, until phase 1 adopts an answer."""
        left = work.budget.left
        shared = _schedule.could_start(slow, left * (1 - self.policy.fast_share))
        budget = work.budget.portion(left * self.policy.fast_share if shared else left)
        for solver in solvers:
            if budget.left > 0 and (fast := work.admit(solver, 1)):
                if shared and _schedule.keeps_failing(fast.forecast):
                    fast.trust = self._new_tries.trust(solver.name, fast.forecast)
                    work.note(1, _reasons.trust(fast))
                seconds = _schedule.fast_turn(fast, budget.left, solver is solvers[-1])
                if self._settles(work, fast, work.consult(fast, seconds)):
                    return True
        return False

    def _think_slow(
        self,
        work: Deliberation[P, A],
        slow: Sequence[Solver[P, A]],
        practice: Practice[P, A] | None = None,
    ) -> None:
        """Let slow solvers, and fast ones that paused, take turns until one settles the problem."""
        waiting = work.paused()
        waiting += [candidate for solver in slow if (candidate := work.admit(solver, 2))]
        cut_short = []
        while (waiting or (practice and practice.is_running)) and (left := work.budget.left) > 0:
            if practice and (found := practice.look(waiting)) and self._settles(work, *found):
                return
            if not waiting:
                continue
            candidate = _schedule.next_up(waiting, left)
            if candidate.paused or self._should_call(work, candidate, left):
                seconds = _schedule.turn(candidate, waiting, left)
                if practice:
                    seconds = min(seconds, practice.longest_slice(candidate))
                attempt = work.consult(candidate, seconds)
                if self._settles(work, candidate, attempt):
                    return
                if attempt.outcome is Outcome.TIMEOUT and not candidate.resumable:
                    cut_short.append(candidate)
            if not candidate.paused:
                waiting.remove(candidate)
        # A plan may have come during the last slice.
        if practice and (found := practice.look(waiting)) and self._settles(work, *found):
            return
        for candidate in cut_short:
            if work.acceptable is None and work.budget.left > candidate.spent:
                work.note(1, f"nothing acceptable is in hand: {candidate.name} gets the rest")
                if self._settles(work, candidate, work.consult(candidate, work.budget.left)):
                    return
        if work.acceptable is not None:
            work.note(2, f"settled for the answer of {work.acceptable.solver}, the best in hand")
        else:
            work.note(1, _reasons.empty_handed(work.budget))

    def _ask_last(self, work: Deliberation[P, A], solver: Solver[P, A]) -> None:
        """Let a fast solver match or beat the first answer. It is asked even with no time left."""
        fast = work.admit(solver, 1)
        if fast is not None and work.prefer(fast, work.consult(fast, work.budget.left)):
            work.note(1, f"adopted the answer of {fast.name}, since no other is better")

    def _improve(self, work: Deliberation[P, A]) -> None:
        """Look for cheaper answers, one round at a time, while phase 2 finds that it pays."""
        if self.policy.improve == "off" or not work.improvable or not self.s2:
            return
        gain, regret = prospect_of(work, self.regrets)
        if self.policy.improve == "auto" and gain < NEGLIGIBLE_SAVING:
            work.note(
                2, "did not look for a cheaper answer, since this one is probably near the best"
            )
            return
        reference = self.regrets.reference(work.problem) if regret.gain else None
        improvement = Improvement(work, self.s2, reference)
        if self.policy.improve == "full":
            improvement.run_to_the_limit()
        else:
            reflection = max(self.reflection, regret.factor)
            while (offer := improvement.next_round(gain, reflection)) and self._phase_2(
                work, offer
            ):
                improvement.run(offer.seconds)
        improvement.sum_up()

    def _should_call(self, work: Deliberation[P, A], slow: Candidate[P, A], left: float) -> bool:
        """With nothing acceptable in hand, any slow solver is called. Otherwise phase 2 decides."""
        timing = _reasons.timing(slow, left)
        if work.acceptable is None:
            work.note(1, f"nothing acceptable is in hand, so called {slow.name}, {timing}")
            return True
        if not rules.fits(slow.seconds, left):
            work.note(1, f"did not call {slow.name}, which does not fit: {timing}")
            return False
        gain = self.self_model.gain(work.problem, slow.name, work.acceptable.quality)
        subject = f"{slow.name}, {timing}"
        offer = _reasons.Offer(subject, gain, slow.seconds, left, self.reflection)
        return self._phase_2(work, offer)

    def _settles(
        self, work: Deliberation[P, A], candidate: Candidate[P, A], attempt: Attempt[A]
    ) -> bool:
        """Whether this turn ends the search for a first answer."""
        if attempt.outcome is not Outcome.PROPOSED:
            return attempt.outcome is Outcome.UNSOLVABLE
        if candidate.system == 1:
            adopt = self._phase_1(work, candidate, attempt)
        elif adopt := attempt.quality >= self.policy.threshold:
            work.note(1, f"adopted the answer of {attempt.solver}")
        if adopt:
            work.adopt(candidate, attempt)
        return adopt

    def fast_opinion(self, problem: P, budget: Budget) -> Decision[A]:
        """For reflection: the answer of the fast solvers alone, which is not remembered."""
        with self._deliberation(problem, budget) as work:
            if not self._think_fast(work, self.s1, ()):
                self._think_slow(work, ())
        return work.conclude()

    def slow_opinion(self, problem: P, budget: Budget, slow: Sequence[Solver[P, A]]) -> Decision[A]:
        """For reflection: the first answer of these slow solvers, whose runs are remembered."""
        with self._deliberation(problem, budget) as work:
            self._think_slow(work, slow)
        decision = work.conclude()
        self.self_model.remember(problem, decision)
        return decision

    def _replay(self, case: tuple[P, Decision[A]], budget: Budget) -> Comparison:
        problem, decision = case
        again = self.slow_opinion(problem, budget, self.s2)
        return compare(decision, again, self.regrets.kind_of(problem))

    def _deliberation(
        self, problem: P, budget: Budget, on_answer: Callable[[Decision[A]], object] | None = None
    ) -> Deliberation[P, A]:
        tolerated = min(self.policy.min_quality, self.policy.threshold)
        return Deliberation(
            problem, budget, self._judge, self.self_model, self.others, tolerated, on_answer
        )

    def add(self, solver: Solver[P, A], system: int) -> None:
        """Add a fast (`system` 1) or a slow (2) solver."""
        if system not in (1, 2):
            raise InputError(f"system must be 1 or 2, not {system!r}")
        with self._lock:
            if any(other.name == solver.name for other in self.s1 + self.s2):
                raise InputError(f"there is already a solver named {solver.name!r}")
            if system == 1:
                self.s1 += (solver,)
            else:
                self.s2 += (solver,)

    def remove(self, name: str) -> None:
        """Remove the solver of this name."""
        with self._lock:
            if all(solver.name != name for solver in self.s1 + self.s2):
                raise InputError(f"there is no solver named {name!r}")
            self.s1 = tuple(solver for solver in self.s1 if solver.name != name)
            self.s2 = tuple(solver for solver in self.s2 if solver.name != name)
