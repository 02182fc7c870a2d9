"""Which hard constraints leave a task without a plan."""

from contextlib import suppress

from sofai.core import Budget, OutOfTime
from sofai.pddl import Task
from sofai.pddl._internal import compiled_form, is_broken, is_temporal, planning_form
from sofai.pddl._verdict import violation_text
from sofai.planning.slow._search import first_plan


def blame_constraints(task: Task, budget: Budget, memory_cap: int) -> list[str]:
    """Sentences for a task that is proved to have no plan. Empty unless constraints are why."""
    if is_broken(task):
        first = next(each for each in task.validate([]).violations if each.name is None)
        return [f"It already violates {violation_text(first, is_temporal(task))}."]
    if is_temporal(task):
        return []

    def has_plan(form: Task) -> bool:
        return first_plan(form, budget.left, memory_cap) is not None

    try:
        if not has_plan(planning_form(task, budget.left)):
            return []
    except OutOfTime:
        return []
    # A constraint is cleared if there is still no plan without it.
    blamed = task.constraints
    with suppress(OutOfTime):
        for constraint in task.constraints:
            others = [each for each in blamed if each != constraint]
            if not has_plan(compiled_form(task.replace(constraints=others), budget.left)):
                blamed = others
    if not blamed:
        return ["The goal can be reached, but not within the domain's constraints."]
    return [f"The goal can be reached, but not together with {' and '.join(blamed)}."]
