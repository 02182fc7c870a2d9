"""The operation `step`: where some steps lead, and what can be done there."""

from typing import Any

from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import State, Task
from sofai.pddl._text import plan_text


def step_reply(task: Task, plan: str | list[Any], budget: Budget) -> dict[str, Any]:
    """The state after the steps, or before the first of them that does not apply."""
    lines = (line.partition(";")[0].strip() for line in plan_text(plan).splitlines())
    before = state = task.initial_state
    taken, reason = 0, None
    for line in filter(None, lines):
        try:
            before, state = state, task.apply(state, line, time_limit=budget.left)
        except InputError as error:
            reason = str(error)
            break
        taken += 1
    is_goal = task.is_goal(state, time_limit=budget.left)
    return {
        "taken": taken,
        "reason": reason,
        "is_goal": is_goal,
        "unmet_goals": [] if is_goal else _unmet_goals(task, state, budget),
        "applicable": task.applicable_actions(state, time_limit=budget.left),
        "facts": sorted(state.facts),
        "values": state.values,
        "added": sorted(state.facts - before.facts),
        "deleted": sorted(before.facts - state.facts),
        "time": state.time,
        "running": state.running,
    }


def _unmet_goals(task: Task, state: State, budget: Budget) -> list[str]:
    return task.replace(state=state).validate([], time_limit=budget.left).unmet_goals
