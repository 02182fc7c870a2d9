"""Why a solve ended without a plan, in sentences."""

from collections.abc import Iterator
from typing import Any

from sofai import _native
from sofai.core import Attempt, Budget, Decision, Outcome, Status
from sofai.core.trace import duration
from sofai.pddl import Task
from sofai.pddl._internal import compiled, has_deadlines, is_temporal, needs_compiling, size_of
from sofai.planning._world import DEFAULT_MEMORY_LIMIT

# Explaining may take as long as the proof did, or this long, which people hardly notice.
_LEAST_SECONDS = 1.0
# It ends well ahead of the limit, since the memory that it has filled takes time to free.
_SHARE_OF_TIME_LEFT = 0.8
# A look at the processes and events may take this long, even when no time is left.
_SECONDS_PAST_LIMIT = 0.02

_OPTIMAL_SOLVERS = {"search-opt", "fd-opt", "fd-blind"}


def reason_for(
    task: Task,
    decision: Decision[Any],
    budget: Budget,
    memory_limit: int | None,
) -> str:
    """One sentence a line, for a decision that has no answer."""
    attempts = decision.trace.attempts
    memory_cap = (memory_limit or DEFAULT_MEMORY_LIMIT) << 20
    if decision.status is Status.UNSOLVABLE:
        sentences = _why_unsolvable(task, attempts, budget, memory_cap)
    elif decision.status is Status.TIMEOUT:
        opening = "The solve was stopped" if budget.stopped else "The time ran out"
        sentences = [f"{opening} before a plan was found or ruled out."]
        faults = _faults_in_dynamics(task, budget, memory_cap)
        needs_advice = not budget.stopped and not faults
        if needs_advice:
            sentences += _about_deadlines(task)
        sentences += [*_how_far(task, attempts), *faults]
        if needs_advice:
            remedies = _remedies(task, attempts)
            sentences.append(f"What could help: {'; '.join(remedies)}.")
    else:
        faults = _faults_in_dynamics(task, budget, memory_cap)
        if is_temporal(task) and not needs_compiling(task):
            faults += _native.why_not_plannable(compiled(task), _seconds(budget), memory_cap)
        sentences = ["No solver found a plan or ruled one out."]
        if not faults:
            sentences += _about_deadlines(task)
        sentences += [*_how_far(task, attempts), *faults]
    return "\n".join(sentences)


def _seconds(budget: Budget) -> float:
    """For explaining."""
    return min(max(_LEAST_SECONDS, budget.spent), _SHARE_OF_TIME_LEFT * budget.left)


def _faults_in_dynamics(task: Task, budget: Budget, memory_cap: int) -> list[str]:
    seconds = max(_seconds(budget), _SECONDS_PAST_LIMIT)
    faults = _native.faults_in_dynamics(compiled(task), seconds, memory_cap)
    return [f"{fault[0].upper()}{fault[1:]}." for fault in faults]


def _about_deadlines(task: Task) -> list[str]:
    """Only a deadline that fails on its own can be proved to, so the usual causes are named."""
    if not has_deadlines(task):
        return []
    return [
        "The deadlines may not all fit together. Try again with later ones, or with fewer goals.",
        "Steps that depend on each other are 0.002 apart, so a deadline must leave a little "
        "time to spare.",
    ]


def _why_unsolvable(
    task: Task, attempts: list[Attempt[Any]], budget: Budget, memory_cap: int
) -> list[str]:
    if compiled(task).is_doomed():
        return [str(task.validate([]).reason), "No step that could still start can prevent that."]
    if "constraints" in task.features:
        from sofai.planning._blamed_constraints import blame_constraints

        if sentences := blame_constraints(task, budget.portion(_seconds(budget)), memory_cap):
            return sentences
    sentences = _native.why_unsolvable(compiled(task), _seconds(budget), memory_cap)
    if sentences:
        return sentences
    proof = next(attempt for attempt in attempts if attempt.outcome is Outcome.UNSOLVABLE)
    grounds = f" ({proof.note})" if proof.note else ""
    return [f"{proof.solver} proved that there is no plan{grounds}. The cause was not found."]


def _how_far(task: Task, attempts: list[Attempt[Any]]) -> Iterator[str]:
    """What became of each solver. Beside a slow one at work, some of the others are no news."""
    has_slow_attempt = any(attempt.system == 2 for attempt in attempts)
    has_slow_work = any(each.system == 2 and not _is_declined(each) for each in attempts)
    for attempt in {attempt.solver: attempt for attempt in attempts}.values():
        if attempt.outcome is Outcome.PROPOSED:
            goals = size_of(task).goals
            met = round(attempt.quality * goals)
            yield (
                f"In {duration(attempt.seconds)}, S{attempt.system} {attempt.solver} found a plan "
                f"that meets {met} of the goals and lacks {goals - met}."
            )
        elif _is_declined(attempt) and has_slow_work:
            continue
        elif attempt.system == 2 or attempt.outcome is Outcome.CRASHED or not has_slow_attempt:
            yield str(attempt).rstrip(".") + "."


def _is_declined(attempt: Attempt[Any]) -> bool:
    return attempt.outcome is Outcome.DECLINED


def _remedies(task: Task, attempts: list[Attempt[Any]]) -> Iterator[str]:
    yield "a longer --time-limit"
    slow = {each.solver for each in attempts if each.system == 2 and not _is_declined(each)}
    if slow and slow <= _OPTIMAL_SOLVERS:
        yield "--s2 search, which need not prove its plan optimal"
    if any("memory limit" in attempt.note for attempt in attempts):
        yield "a higher --memory-limit"
    if any(attempt.quality > 0 for attempt in attempts):
        yield "--min-correctness, to take a plan for some of the goals"
    has_model = any(each.system == 1 and not _is_declined(each) for each in attempts)
    if not has_model and "numeric-fluents" not in task.features and not has_deadlines(task):
        yield "a model of this domain, which sofai learn trains on smaller problems"
    yield "sofai check, which looks for slips in the files"
