"""Whether a planner is better off with a new model than with `search` alone."""

import time
from collections.abc import Callable, Sequence
from math import inf, sqrt
from statistics import fmean, stdev
from threading import Event, Timer
from typing import NamedTuple

from sofai.core import Budget
from sofai.pddl import Task
from sofai.planning._result import Result
from sofai.planning._world import signed
from sofai.planning.fast._model import Model

# Solves a task on the calling thread, with this model as S1 or with no S1, a time limit and a stop.
Solve = Callable[[Model | None, Task, float, Event], Result]

_MOST_PROBLEMS = 10
_SHARE_OF_ONE_SOLVE = 0.25  # of the time for the whole comparison
# The agent spends time on cheaper plans in proportion to the limit. So it is told of one that users
# might give, even if the solve must be stopped sooner.
_LEAST_STATED_LIMIT = 2.5
# A model may take this many times as long, and this many seconds more for each problem, which
# nobody notices. A pass has a fixed price that only larger problems repay.
_SLOWER_FACTOR, _UNNOTICED_SECONDS = 1.25, 0.01
_DEARER_SHARE = 0.02  # beyond the standard error, since the problems are few


class _Run(NamedTuple):
    seconds: float
    cost: float  # the lower the better, and infinity without a plan


def objection_to(model: Model, tasks: Sequence[Task], solve: Solve, budget: Budget) -> str | None:
    """In what way the model makes the planner worse, on the last and largest of `tasks`.

    A model with which the planner solves more of them may be slower and dearer on the rest.
    """
    limit = _SHARE_OF_ONE_SOLVE * budget.left
    pairs: list[tuple[_Run, _Run]] = []
    for task in reversed(tasks[-_MOST_PROBLEMS:]):
        if budget.left <= 2 * limit:
            break
        pairs.append((_run(solve, model, task, limit), _run(solve, None, task, limit)))
    gained = sum((aided.cost < inf) - (alone.cost < inf) for aided, alone in pairs)
    if gained < 0:
        return "it solved fewer problems"
    pairs = [(aided, alone) for aided, alone in pairs if max(aided.cost, alone.cost) < inf]
    if gained > 0 or not pairs:
        return None

    seconds = fmean(aided.seconds for aided, _ in pairs)
    seconds_alone = fmean(alone.seconds for _, alone in pairs)
    extra_shares = [_extra_share(aided.cost, alone.cost) for aided, alone in pairs]
    extra_cost = fmean(extra_shares)
    standard_error = stdev(extra_shares) / sqrt(len(pairs)) if len(pairs) > 1 else 0.0
    if seconds > _SLOWER_FACTOR * seconds_alone + _UNNOTICED_SECONDS:
        return f"it took {1000 * seconds:.0f} ms a problem, to {1000 * seconds_alone:.0f} ms"
    if extra_cost > _DEARER_SHARE + standard_error:
        return f"its plans cost {extra_cost:.0%} more"
    return None


def _run(solve: Solve, model: Model | None, task: Task, limit: float) -> _Run:
    began = time.thread_time()  # which other work on the machine does not change
    stop = Event()
    timer = Timer(limit, stop.set)
    timer.start()
    try:
        result = solve(model, task, max(limit, _LEAST_STATED_LIMIT), stop)
    finally:
        timer.cancel()
    seconds = time.thread_time() - began
    if result.status != "solved" or result.plan is None:
        return _Run(seconds, inf)
    cost = signed(task, result.cost)
    return _Run(seconds, len(result.plan) if cost is None else cost)


def _extra_share(cost: float, other: float) -> float:
    scale = abs(other) or abs(cost)
    return (cost - other) / scale if scale else 0.0
