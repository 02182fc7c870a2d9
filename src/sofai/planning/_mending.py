"""Completing a plan that meets nearly all goals, and may have spoilt the others on its way."""

from collections import Counter
from contextlib import suppress

from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import State, Task
from sofai.pddl._derive import Literal, derive, facts_of, goals_of, has_literal_goals, state_after
from sofai.pddl._internal import Plan, check_plan
from sofai.planning.training._shrinking import quick_plan

_SEARCH_BYTES = 32 << 20  # what is left to do is small, or else not worth grounding


def mended(task: Task, plan: Plan, budget: Budget) -> Plan | None:
    """Take back the steps on the objects of the open goals, and have a short search do the rest.

    Steps that relied on those go too. The result is a valid plan, or None.
    """
    if not has_literal_goals(task):
        return None
    spoilt = _objects_of_open_goals(task, state_after(task, plan, budget.left))
    state, kept = task.initial_state, []
    for text in plan.steps():
        budget.check()
        if spoilt.isdisjoint(text[1:-1].split()[1:]):
            with suppress(InputError):  # it no longer applies
                state = task.apply(state, text)
                kept.append(text)
    # The goals that are met make the search far slower, and it seldom harms them.
    for goals in (_open_goals(task, state), None):
        rest = quick_plan(derive(task, state=state, goals=goals), budget, _SEARCH_BYTES)
        if rest is None:
            break
        if (whole := check_plan(task, [*kept, *rest.steps()])).valid:
            return whole.plan
    return None


def _open_goals(task: Task, state: State) -> list[Literal]:
    facts = set(facts_of(state))
    return [goal for goal in goals_of(task) if (goal.atom in facts) == goal.negated]


def _objects_of_open_goals(task: Task, state: State) -> set[str]:
    """Of each, the one that the goals name least: the part, and not its colour."""
    uses = Counter(name for goal in goals_of(task) for name in goal.atom[1:])
    atoms = [goal.atom for goal in _open_goals(task, state) if len(goal.atom) > 1]
    return {min(atom[1:], key=uses.__getitem__) for atom in atoms}
