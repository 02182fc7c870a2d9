"""The embedded search on a task with constraints, preferences or continuous change.

The engine searches the task's compiled form, of csrc/compile. That of a sequential task has the
same plans, so its proofs hold. That of a temporal task is an approximation, and a search that
simulates the task itself runs beside it.
"""

from collections.abc import Callable
from typing import Any, Protocol

from sofai import _native
from sofai._records import replace
from sofai.core import Context, GaveUp, OutOfTime, Proposal, Unsolvable
from sofai.core.rules import is_cheaper
from sofai.pddl import Task
from sofai.pddl._internal import (
    Plan,
    check_plan,
    compiled,
    compiled_form,
    is_broken,
    is_temporal,
    is_under_way,
    least_cost_of,
    strict_form,
)
from sofai.planning._world import Answer, cost_of

# The searches take turns of this length at first, and then as long as they have had so far.
_FIRST_TURN_SECONDS = 0.02
# The one that found the best plan gets this many times as much time as the other.
_SHARE_OF_LEADER = 8.0


class Session(Protocol):
    def resume(self, context: Context[Answer]) -> Proposal[Answer]: ...


class FormSession(Session, Protocol):
    @property
    def headway(self) -> float: ...

    @property
    def lower_bound(self) -> float | None: ...


class CompiledSearch:
    """One engine's work on the compiled form. It takes and gives plans of the task."""

    def __init__(
        self, task: Task, open_session: Callable[[Task], FormSession], memory_cap: int
    ) -> None:
        self._task = task
        self._memory_cap = memory_cap
        self._open_session = open_session
        self._session: FormSession | None = None
        self._is_exact = False
        self._best: Plan | None = None
        self._hints: tuple[Answer | None, Answer | None] = (None, None)  # the task's, the form's

    @property
    def headway(self) -> float:
        return 0.0 if self._session is None else self._session.headway

    @property
    def lower_bound(self) -> float | None:
        return self._session.lower_bound if self._session and self._is_exact else None

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        if self._session is None:
            form = compiled_form(self._task, context.budget.left)
            self._is_exact = compiled(form).is_exact_form()
            self._session = self._open_session(form)
        turn = replace(context, hint=self._hint_for_form(context), checked_hint=None)
        while True:
            try:
                found = self._session.resume(turn)
            except Unsolvable:
                if self._is_exact or self._is_hopeless(context.budget.left):
                    raise
                raise GaveUp("an approximation of the task has no plan") from None
            checked = check_plan(self._task, found.answer)
            is_optimal = found.optimal and self._is_exact
            if checked.valid and (is_optimal or self._beats_best(checked.plan)):
                self._best = checked.plan
                return replace(found, answer=checked.plan, optimal=is_optimal)
            if found.optimal:
                raise GaveUp("it has nothing more to try")
            context.budget.check()

    def close(self) -> None:
        self._session = None

    def _is_hopeless(self, seconds: float) -> bool:
        return is_broken(self._task) or _native.is_hopeless(
            compiled(self._task), seconds, self._memory_cap
        )

    def _beats_best(self, plan: Plan) -> bool:
        """Of two plans with one cost, the shorter is better."""
        if self._best is None:
            return True
        cost, best = cost_of(self._task, plan), cost_of(self._task, self._best)
        return is_cheaper(cost, best) or (cost <= best and len(plan) < len(self._best))

    def _hint_for_form(self, context: Context[Answer]) -> Answer | None:
        hint = context.hint if context.checked_hint is None else context.checked_hint
        if hint is None or hint == self._best:
            return None
        if hint is not self._hints[0]:
            plan = check_plan(self._task, hint, context.budget.left).plan
            if not is_temporal(self._task):
                plan = compiled(self._task).with_bookkeeping(plan, context.budget.left)
            self._hints = (hint, plan)
        return self._hints[1]


class StrictSearch:
    """The work on a temporal task with its preferences made hard.

    A search that may give up a soft goal for one step's cost seldom finds a long way to meet it.
    """

    def __init__(
        self, task: Task, only_goals: bool, open_session: Callable[[Task], Session]
    ) -> None:
        self._task = task
        self._only_goals = only_goals
        self._open_session = open_session
        self._session: Session | None = None

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        if self._session is None:
            seconds = context.budget.left + context.spare_seconds
            strict = strict_form(self._task, self._only_goals, seconds)
            if strict is None:
                raise GaveUp("it has nothing more to try")
            self._session = self._open_session(strict)
        while True:
            try:
                found = self._session.resume(context)
            except Unsolvable:
                raise GaveUp("it has nothing more to try") from None
            checked = check_plan(self._task, found.answer)
            if checked.valid:
                return replace(found, answer=checked.plan, optimal=False)
            context.budget.check()


class SearchesInTurn:
    """Sessions of one temporal task that share the time."""

    def __init__(self, task: Task, sessions: list[Session]) -> None:
        self._task = task
        self.lower_bound = None if is_under_way(task) else least_cost_of(task)
        self._seconds = dict.fromkeys(sessions, 0.0)  # that each has had, by its share
        self._leader: Session | None = None
        self._best: Plan | None = None

    def resume(self, context: Context[Answer]) -> Proposal[Any]:
        while True:
            session = min(self._seconds, key=self._seconds.__getitem__)
            budget = context.budget.portion(self._turn_seconds(session))
            spare = context.spare_seconds + max(context.budget.left - budget.left, 0.0)
            turn = replace(context, budget=budget, spare_seconds=spare)
            try:
                found = session.resume(turn)
                plan = check_plan(self._task, found.answer).plan
                if self._best is None or is_cheaper(self._cost(plan), self._cost(self._best)):
                    self._best, self._leader = plan, session
                    return found
                context.budget.check()
            except OutOfTime:
                if context.budget.left <= 0:
                    raise
            except GaveUp:
                del self._seconds[session]
                if not self._seconds:
                    raise
            finally:
                if session in self._seconds:
                    self._seconds[session] += turn.budget.spent / self._share(session)

    def close(self) -> None:
        self._seconds = {}
        self._leader = None

    def _turn_seconds(self, session: Session) -> float:
        least = _FIRST_TURN_SECONDS
        if self._leader is not None:
            # The agent's first round of improvement is no longer than a first turn. If another
            # search took all of it, the leader would never get to improve its plan.
            least /= _SHARE_OF_LEADER
        return self._share(session) * max(least, self._seconds[session] / 2)

    def _share(self, session: Session) -> float:
        return _SHARE_OF_LEADER if session is self._leader else 1.0

    def _cost(self, plan: Plan) -> float:
        return cost_of(self._task, plan)
