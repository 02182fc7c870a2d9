"""What an LLM is told: the task, solved examples, and what was wrong with its plan."""

from collections.abc import Sequence
from typing import NamedTuple

from sofai.pddl import Task, Verdict
from sofai.pddl._internal import Plan, compiled, facts_and_numbers, is_temporal, source_of

INSTRUCTIONS = """\
You solve planning problems that are written in PDDL. Find a sequence of steps that leads from the \
initial state to the goal. A step can be taken only where its action's precondition holds. Prefer \
a plan that does well on the problem's metric, or a short one if it has none.

End your reply with the whole plan between <answer> and </answer>. Write one step on each line, as \
the action's name and its objects in parentheses."""

_NO_TIMES = "Give no times: list the steps as if each ended before the next began."
_ASK_AGAIN = "Write the whole plan again from the initial state, between <answer> and </answer>."
NO_PLAN = f"- Your reply holds no plan.\n{_ASK_AGAIN}"
CUT_OFF = f"- Your reply was cut off. Be brief.\n{_ASK_AGAIN}"

# Feedback is sent again in every later round, so its lists are kept to a few hundred tokens.
_MOST_LISTED = 30


class Example(NamedTuple):
    """A solved problem of the same domain."""

    problem: str
    plan: Sequence[str]


def as_answer(plan: str) -> str:
    return f"<answer>\n{plan}\n</answer>"


def task_text(task: Task, examples: Sequence[Example] = ()) -> str:
    """The domain comes first, so that a server can reuse its work on it between problems."""
    source = source_of(task)
    parts = ["The domain:", source.domain.strip()]
    for example in examples:
        plan = as_answer("\n".join(example.plan))
        parts += ["An example of a problem:", example.problem.strip(), f"Its plan:\n{plan}"]
    parts += ["The problem to solve:", source.problem.strip()]
    if is_temporal(task):
        parts.append(_NO_TIMES)
    return "\n\n".join(parts)


def feedback(task: Task, verdict: Verdict, prefix: Plan, seconds: float) -> str:
    """Why a plan is invalid, and where the steps that apply, its `prefix`, have led."""
    native = compiled(task)
    start = native.initial_state()
    end = native.state_after(prefix, seconds)
    facts_before, values_before = facts_and_numbers(native.facts(start), native.values(start))
    facts_after, values_after = facts_and_numbers(native.facts(end), native.values(end))
    new_values = [
        f"(= {fluent} {value:.15g})"
        for fluent, value in values_after.items()
        if values_before.get(fluent) != value
    ]
    lists = {
        "The steps that apply make this true": sorted(facts_after - facts_before) + new_values,
        "They make this false": sorted(facts_before - facts_after),
    }
    if verdict.failed_step is not None:  # otherwise the reason names them
        lists["These goals are not reached before that step"] = verdict.unmet_goals

    lines = ["The plan is invalid.", f"- {verdict.reason}"]
    lines += [f"{title}: {_listed(items)}" for title, items in lists.items() if items]
    return "\n".join([*lines, _ASK_AGAIN])


def _listed(items: list[str]) -> str:
    left_out = len(items) - _MOST_LISTED
    return " ".join(items[:_MOST_LISTED]) + (f" and {left_out} more" if left_out > 0 else "")
