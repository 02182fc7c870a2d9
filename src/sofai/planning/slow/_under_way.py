"""The embedded search on a task that has a clock, and perhaps running steps.

It searches the forms of csrc/execution/forms.h. The settled form suits every worker, and nearly
always has a plan. Only the resumed form can make use of a running step, or prove that there is no
plan. It joins in if the other yields none, and looks for cheaper plans too while a window is open.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sofai._records import replace
from sofai.core import Context, GaveUp, OutOfTime, Proposal, Unsolvable
from sofai.pddl import Task
from sofai.pddl._internal import Plan, check_plan, compiled, resumed_form, settled_form
from sofai.planning._world import Answer, is_worth_more

if TYPE_CHECKING:
    from sofai.planning.slow._search import SearchSession

# Until there is a plan, the forms take turns of this length at first, and then of twice as much.
_FIRST_TURN_SECONDS = 0.1
_SHARE_OF_RESUMED_FORM = 0.25
# Both look for a cheaper plan within the agent's first round of improvement.
_FIRST_IMPROVING_SECONDS = 0.005


class SearchUnderWay:
    def __init__(self, task: Task, open_session: "Callable[[Task], SearchSession]") -> None:
        self._task = task
        self._open_session = open_session
        settled = settled_form(task)
        self._settled = None if settled is None else open_session(settled)
        self._resumed: SearchSession | None = None
        self._is_settled_exact = not task.running
        self._has_resumed_given_up = self._is_settled_exact and settled is not None
        self._seconds_settled = self._seconds_resumed = 0.0
        self._is_doomed = compiled(task).is_doomed()
        self._has_open_window = bool(compiled(task).open_windows())
        self._best: Plan | None = None  # the latest plan that an engine found
        self._incumbent: Plan | None = None  # the plan to beat, which people may count on
        self._finder: SearchSession | None = None  # which then gets all the time

    lower_bound = None  # the engines' bounds say nothing of a temporal task

    @property
    def headway(self) -> float:
        return max((each.headway for each in (self._settled, self._resumed) if each), default=0.0)

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        if self._is_doomed:
            raise Unsolvable("a running step cannot go on")
        hint = context.checked_hint
        if isinstance(hint, Plan) and hint != self._best and check_plan(self._task, hint).valid:
            self._incumbent = hint
        while True:
            session, seconds = self._next_turn(context)
            turn = replace(context, budget=context.budget.portion(seconds))
            if session is self._resumed or hint == self._best:  # of no use, or the engine's own
                turn = replace(turn, hint=None, checked_hint=None)
            try:
                found = self._in_real_time(session, session.resume(turn))
                if self._is_news(found.answer):
                    self._incumbent = found.answer
                    return found
                context.budget.check()
            except OutOfTime:
                if context.budget.left <= 0:
                    raise
            except (GaveUp, Unsolvable) as failure:
                self._give_up(session, failure)
            finally:
                if session is self._resumed:
                    self._seconds_resumed += turn.budget.spent
                else:
                    self._seconds_settled += turn.budget.spent

    def close(self) -> None:
        self._settled = self._resumed = self._finder = None

    def _is_news(self, plan: Plan) -> bool:
        return self._incumbent is None or is_worth_more(self._task, plan, self._incumbent)

    def _next_turn(self, context: Context[Answer]) -> tuple["SearchSession", float]:
        left = context.budget.left
        if self._finder is not None:
            return self._finder, left
        if self._settled is not None and self._has_resumed_given_up:
            return self._settled, left
        share, first_turn = _SHARE_OF_RESUMED_FORM, _FIRST_TURN_SECONDS
        if self._has_open_window and self._incumbent is not None:
            share, first_turn = 1.0, _FIRST_IMPROVING_SECONDS
        owed = share * self._seconds_settled - self._seconds_resumed
        if self._settled is not None and owed < share * first_turn:
            return self._settled, max(first_turn, self._seconds_settled)
        if self._resumed is None:
            self._resumed = self._open_session(resumed_form(self._task, left))
        return self._resumed, left if self._settled is None else owed

    def _in_real_time(self, session: "SearchSession", found: Proposal[Answer]) -> Proposal[Any]:
        checked = check_plan(self._task, found.answer)
        if not checked.valid:
            raise GaveUp("its plan does not fit the running steps")
        self._best = checked.plan
        if not self._has_open_window:
            self._finder = session
        return replace(found, answer=checked.plan, optimal=False)

    def _give_up(self, session: "SearchSession", failure: Exception) -> None:
        """Leave the task to the other form. If there is none, the failure is the search's."""
        is_proof = isinstance(failure, Unsolvable)
        if is_proof and (session is self._resumed or self._is_settled_exact):
            raise failure
        if session is self._resumed:
            self._resumed, self._has_resumed_given_up = None, True
        else:
            self._settled = None
        if self._finder is not None or (self._settled is None and self._has_resumed_given_up):
            raise GaveUp("it has run out of plans to try") if is_proof else failure
