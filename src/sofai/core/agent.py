"""The metacognitive agent (Bergamaschi Ganapini et al., "Fast, slow, and metacognitive thinking
in AI"): real-time phases 1 and 2, reflection and learning."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf
from typing import TYPE_CHECKING, Any, Generic, cast

from sofai.core import _reasons, rules
from sofai.core._candidate import Candidate
from sofai.core._capabilities import Calibrates, Learns, supports
from sofai.core._deliberation import Deliberation
from sofai.core._improvement import NEGLIGIBLE_SAVING, Improvement, prospect_of
from sofai.core._new_tries import NewTries
from sofai.core._practice import Practice, practice_for
from sofai.core._reflection import (
    Comparison,
    Regret,
    Regrets,
    budgets_for,
    compare,
    factor_of,
    read_findings,
    write_findings,
)
from sofai.core._schedule import Schedule
from sofai.core.budget import Budget
from sofai.core.experience import Experience
from sofai.core.feedback import are_equal
from sofai.core.policy import Policy
from sofai.core.self_model import SelfModel
from sofai.core.solver import A, Judge, P, Solver
from sofai.core.trace import Attempt, Decision, Outcome
from sofai.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

# S2 checks this share of the answers that are adopted on trust, or confidence could not be tested.
_CHECKED_SHARE = 1 / 16


class Agent(Generic[P, A]):
    """Answers with a fast solver where that is good enough, and pays for a slow one where not.

    `judge(problem, answer, budget)` gives an answer's quality in [0, 1], or a `Judgement`. If it is
    None, a fast answer is worth its calibrated confidence. `agree(fast, slow)` says whether a slow
    answer bears out a fast one that was doubted.

    `others` is the model of other agents, which solvers read from their context. The agent can
    serve several threads if its solvers can.
    """

    def __init__(
        self,
        judge: Judge[P, A] | None,
        *,
        s1: Iterable[Solver[P, A]] = (),
        s2: Iterable[Solver[P, A]] = (),
        policy: Policy | None = None,
        self_model: SelfModel[P] | None = None,
        others: Mapping[str, Any] | None = None,
        agree: Callable[[A, A], bool] = are_equal,
    ) -> None:
        if judge is not None and not callable(judge):
            raise InputError(f"the judge must be a function or None, not {judge!r:.80}")
        self.judge = judge
        self.agree = agree
        self.policy = policy or Policy()
        self.self_model: SelfModel[P] = Experience() if self_model is None else self_model
        self.others = {} if others is None else others
        self.reflection = 0.0
        self.regrets: Regrets[P, A] = Regrets()
        self.s1: tuple[Solver[P, A], ...] = ()
        self.s2: tuple[Solver[P, A], ...] = ()
        self._new_tries = NewTries()
        self._spot_checks = NewTries()
        self._lock = threading.Lock()
        for system, solvers in ((1, s1), (2, s2)):
            if hasattr(solvers, "solve"):
                raise InputError(f"s{system} takes a list of solvers: write s{system}=[solver]")
            for solver in solvers:
                self.add(solver, system)
        if (stored := self._reflection_file()) and stored.exists():
            self.reflection, *regret = read_findings(stored, "reflection", *Regret._fields)
            self.regrets[""] = Regret(*regret)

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
            work.own_solvers = s1_first
            schedule = Schedule(work, (*s1_first, *self.s1), self.s2, self._new_tries)
            if not self._think_fast(work, schedule):
                may_practise = self.policy.practice == "auto"
                practice = practice_for(work, self.s1, progress) if may_practise else None
                self._think_slow(work, schedule, practice)
                schedule.conclude()
                if practice is not None:
                    practice.close()
            for solver in s1_last:
                self._ask_last(work, solver)
            self._improve(work)
            return self._remember(work)

    def _phase_1(
        self, work: Deliberation[P, A], fast: Candidate[P, A], attempt: Attempt[A]
    ) -> bool:
        """Is this fast answer good enough?"""
        policy = self.policy
        trust = self._trust(work, fast, attempt)
        adopt = rules.good_enough(
            attempt.quality,
            trust,
            1.0,
            fast.forecast.runs,
            policy.threshold,
            policy.min_trust or float(self.judge is None),
            policy.min_experience,
        )
        if not adopt and attempt.quality >= policy.threshold:
            work.doubts.append((attempt, trust))
        if adopt or not fast.paused:
            shown = trust if policy.min_trust or self.judge is None else None
            work.note(1, _reasons.adoption(adopt, attempt, shown, fast.forecast, policy))
        return adopt

    def _phase_2(self, work: Deliberation[P, A], offer: _reasons.Offer) -> bool:
        """Does the expected gain of more thought outweigh the cost of its time and money?"""
        pay = rules.worth_it(offer.gain, offer.cost)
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
            if stored := self._reflection_file():
                write_findings(stored, reflection=self.reflection, **self.regrets[""]._asdict())
        return self.reflection

    def learn(self, problem: P, decision: Decision[A]) -> None:
        """Show a decision to every solver that has a `learn` method."""
        for solver in self.s1 + self.s2:
            if supports(solver, Learns):
                solver.learn(problem, decision)

    def solve_all(
        self,
        problems: Iterable[P],
        time_limit: float = 60.0,
        *,
        at_once: int = 8,
        money: float = inf,
        total: Budget | None = None,
    ) -> list[Decision[A]]:
        """Solve `at_once` problems at a time, each on a thread, and give the decisions in order.

        `time_limit` and `money` are for each problem, and `total` is for all of them together.
        """
        from sofai.core._awaiting import each_on_a_thread, stoppable

        if not isinstance(at_once, int) or at_once < 1:
            raise InputError(f"at_once must be a whole number from 1, not {at_once!r}")
        if isinstance(time_limit, Budget):
            raise InputError("time_limit is in seconds for each problem: pass a Budget as total=")
        whole, stop = stoppable(total or Budget(inf))

        def solve(problem: P) -> Decision[A]:
            return self.solve(problem, whole.portion(time_limit, money))

        return each_on_a_thread(solve, problems, at_once, stop)

    async def solve_async(
        self, problem: P, time_limit: float | Budget = 60.0, **options: Any
    ) -> Decision[A]:
        """`solve`, to be awaited. Async solvers run on the caller's loop. Cancelling stops it."""
        from sofai.core._awaiting import on_a_thread, stoppable

        limit = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
        budget, stop = stoppable(limit)
        return await on_a_thread(lambda: self.solve(problem, budget, **options), stop)

    def _think_fast(self, work: Deliberation[P, A], schedule: Schedule[P, A]) -> bool:
        """Ask the fast solvers that need no weighing, until phase 1 adopts an answer."""
        while turn := schedule.next_fast():
            if self._take_turn(work, schedule, *turn):
                return True
        return False

    def _think_slow(
        self,
        work: Deliberation[P, A],
        schedule: Schedule[P, A],
        practice: Practice[P, A] | None = None,
    ) -> None:
        """Give out the turns that are worth the most, until one settles the problem."""
        schedule.admit_slow()
        waiting = schedule.waiting
        while (not schedule.is_over or (practice and practice.is_running)) and work.budget.left > 0:
            if practice and (found := practice.look(waiting)) and self._settles(work, *found):
                return
            if (turn := schedule.next_turn()) is None:
                continue
            candidate, seconds = turn
            if practice:
                seconds = min(seconds, practice.longest_slice(candidate))
            if not (candidate.paused or self._should_call(work, candidate)):
                waiting.remove(candidate)
            elif self._take_turn(work, schedule, candidate, seconds):
                return
        # A plan may have come during the last slice.
        if practice and (found := practice.look(waiting)) and self._settles(work, *found):
            return
        if work.acceptable is not None:
            work.note(2, f"settled for the answer of {work.acceptable.solver}, the best in hand")
        else:
            work.note(1, _reasons.empty_handed(work.budget, work.best, self.policy))

    def _take_turn(
        self,
        work: Deliberation[P, A],
        schedule: Schedule[P, A],
        candidate: Candidate[P, A],
        seconds: float,
    ) -> bool:
        """Run a solver, and say whether that settles the problem. If not, it gets feedback."""
        attempt = work.consult(candidate, seconds)
        if self._settles(work, candidate, attempt):
            return True
        schedule.after(candidate, attempt)
        return False

    def _trust(self, work: Deliberation[P, A], fast: Candidate[P, A], attempt: Attempt[A]) -> float:
        """An answer's calibrated confidence. Now and then it is 0, so that S2 checks the answer."""
        is_needed = self.policy.min_trust > 0 or self.judge is None
        if not (is_needed and supports(self.self_model, Calibrates)):
            return attempt.confidence * fast.forecast.quality
        if self.s2 and self._spot_checks.is_due(fast.name, _CHECKED_SHARE):
            self._spot_checks.spend(fast.name)
            work.note(1, f"the answer of {fast.name} is due for a check by S2")
            return 0.0
        return self.self_model.trust(work.problem, fast.name, attempt.confidence)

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
            work.note(2, _reasons.near_the_best(cast(Attempt[A], work.best)))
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
            self._weigh_plain_solvers(work, improvement, gain)
        improvement.sum_up()

    def _weigh_plain_solvers(
        self, work: Deliberation[P, A], improvement: Improvement[P, A], gain: float
    ) -> None:
        was_too_slow = False
        for slow, offer in improvement.plain_offers(gain):
            if not self._phase_2(work, offer):
                was_too_slow = True
            elif improvement.solve_afresh(slow):
                return
        if was_too_slow and self.policy.second_worth is None:
            work.note(2, _reasons.HOW_TO_WAIT)

    def _should_call(self, work: Deliberation[P, A], solver: Candidate[P, A]) -> bool:
        """With nothing acceptable in hand the schedule decides, and otherwise phase 2."""
        left = work.budget.left
        timing = _reasons.timing(solver, left)
        if work.acceptable is None:
            work.note(1, f"nothing acceptable is in hand, so called {solver.name}, {timing}")
            return True
        if not rules.fits(solver.seconds, left):
            work.note(1, f"did not call {solver.name}, which does not fit: {timing}")
            return False
        gain = self.self_model.gain(work.problem, solver.record_name, work.believed_quality)
        subject, fee = f"{solver.name}, {timing}", work.fee(solver)
        offer = _reasons.Offer(subject, gain, solver.seconds, work.horizon, self.reflection, fee)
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
            schedule = Schedule(work, self.s1, (), self._new_tries)
            if not self._think_fast(work, schedule):
                self._think_slow(work, schedule)
        return work.conclude()

    def slow_opinion(self, problem: P, budget: Budget, slow: Sequence[Solver[P, A]]) -> Decision[A]:
        """For reflection: the first answer of these slow solvers, whose runs are remembered."""
        with self._deliberation(problem, budget) as work:
            self._think_slow(work, Schedule(work, (), slow, self._new_tries))
            return self._remember(work)

    def _remember(self, work: Deliberation[P, A]) -> Decision[A]:
        work.dismiss_all()
        if work.doubts:
            work.compare_doubted(self.agree)
        decision = work.conclude()
        self.self_model.remember(work.problem, decision)
        return decision

    def _reflection_file(self) -> "Path | None":
        """Where reflection's result is kept, if experience is."""
        if not isinstance(self.self_model, Experience) or self.self_model.folder is None:
            return None
        from sofai._system.memory import MemoryFolder

        return MemoryFolder(self.self_model.folder).agent_reflection

    def _replay(self, case: tuple[P, Decision[A]], budget: Budget) -> Comparison:
        problem, decision = case
        again = self.slow_opinion(problem, budget, self.s2)
        return compare(decision, again, self.regrets.kind_of(problem))

    def _deliberation(
        self, problem: P, budget: Budget, on_answer: Callable[[Decision[A]], object] | None = None
    ) -> Deliberation[P, A]:
        return Deliberation(
            problem, budget, self.judge, self.self_model, self.others, self.policy, on_answer
        )

    def add(self, solver: Solver[P, A], system: int) -> None:
        """Add a fast (`system` 1) or a slow (2) solver."""
        if system not in (1, 2):
            raise InputError(f"system must be 1 or 2, not {system!r}")
        if not hasattr(solver, "name"):
            raise InputError(f"a solver needs an attribute `name`, and {solver!r:.80} has none")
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
