"""The prompt for a task, and the reward for a reply to it."""

import math
import threading
from contextlib import closing, suppress
from numbers import Real
from weakref import WeakKeyDictionary

from sofai.core import Budget, Context, GaveUp, OutOfTime
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import check_plan, is_temporal
from sofai.planning._world import signed
from sofai.planning.llm._prompt import INSTRUCTIONS, task_text
from sofai.planning.slow._search import OptimalSearch
from sofai.rl._thinking import OPENING_TAG, reads_as_cut_off_thinking

# Enough to prove the optimum of the small tasks on which LLMs are trained.
DEFAULT_TIME_LIMIT = 5.0

# The gap between these keeps the dearest valid plan clearly ahead of the best invalid one.
_LEAST_IF_VALID = 0.5
_MOST_IF_INVALID = 0.4


def prompt(task: Task) -> str:
    """A request for a plan, with the domain and the problem. It is what `llm:MODEL` is asked."""
    return f"{INSTRUCTIONS}\n\n{task_text(checked_task(task))}"


def reward(
    task: Task,
    reply: str,
    optimal_cost: float | None = None,
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    starts_in_thinking: bool | None = None,
) -> float:
    """Score the final plan in an LLM's reply, from 0 to 1.

    A valid plan earns from 0.5 to 1, the more the cheaper it is. An invalid one earns up to 0.4,
    for the goals that its applicable steps gain over the initial state.

    Without `optimal_cost`, `search-opt` looks for it for up to `time_limit` seconds, when the task
    gets its first valid plan. If that is too short, the lower bound that it proved stands in.

    `starts_in_thinking` says that the prompt held the tag which opens the thinking. A reply that
    never closes it then has no plan. Unless it is given, the same goes for a reply that reads as
    thinking and stops in mid-thought.
    """
    checked_task(task)
    if optimal_cost is not None and not _is_finite(optimal_cost):
        raise InputError(f"optimal_cost must be a finite number, not {optimal_cost!r:.80}")
    if starts_in_thinking and isinstance(reply, str):
        reply = OPENING_TAG + reply
    try:
        steps = task.extract_plan(reply)
    except InputError:
        if not isinstance(reply, str):
            raise
        return 0.0  # it is over the limit on size, and no reply may stop a training run
    if starts_in_thinking is None and reads_as_cut_off_thinking(task, reply):
        steps = []
    verdict = task.validate(steps)
    if not verdict.valid:
        return _MOST_IF_INVALID * _progress(task, verdict.correctness)

    cost = signed(task, verdict.value)
    if cost is None:  # the metric is undefined
        return _LEAST_IF_VALID
    optimum = signed(task, None if optimal_cost is None else float(optimal_cost))
    if optimum is None:
        optimum = _bound_of(task).value(task, time_limit)
    return _LEAST_IF_VALID + (1 - _LEAST_IF_VALID) * _quality(cost, optimum)


def _progress(task: Task, correctness: float) -> float:
    """The goals gained less those undone, as a share of the goals that were open at the start."""
    at_start = task.validate("").correctness
    if correctness <= at_start:
        return 0.0
    return (correctness - at_start) / (1 - at_start)


def _quality(cost: float, optimum: float) -> float:
    """It falls with the cost, from 1 towards 0. For a positive optimum it is optimum / cost."""
    if optimum == -math.inf:  # no bound is known
        return (1 - cost / (1 + abs(cost))) / 2
    scale = abs(optimum) or 1.0
    return scale / (scale + max(cost - optimum, 0.0))


class _Bound:
    """A task's optimal cost or a lower bound on it, which one thread finds for all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._value: float | None = None

    def value(self, task: Task, time_limit: float) -> float:
        if self._value is None:
            with self._lock:
                if self._value is None:
                    self._value = _search_for_bound(task, time_limit)
        return self._value


_bounds: WeakKeyDictionary[Task, _Bound] = WeakKeyDictionary()


def _bound_of(task: Task) -> _Bound:
    return _bounds.get(task) or _bounds.setdefault(task, _Bound())


def _search_for_bound(task: Task, time_limit: float) -> float:
    with closing(OptimalSearch().open_session(task)) as session:
        with suppress(GaveUp, OutOfTime):
            plan = session.resume(Context(Budget(time_limit))).answer
            cost = signed(task, check_plan(task, plan).plan.cost)
            if cost is not None:
                return cost
        bound = session.lower_bound
    return bound if bound is not None and math.isfinite(bound) else -math.inf


def _is_finite(number: object) -> bool:
    return isinstance(number, float | int | Real) and math.isfinite(number)


def checked_task(task: object) -> Task:
    if not isinstance(task, Task):
        raise InputError(f"expected a task from sofai.pddl.load, not {task!r:.80}")
    if is_temporal(task):
        raise InputError("sofai.rl takes sequential tasks, and this one is temporal")
    return task
