"""A task and a verdict in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sofai._html import Markup, code, display, listing, properties, table

if TYPE_CHECKING:
    from sofai.pddl import Task, Verdict, Violation


def task_html(task: "Task") -> str:
    state = task.initial_state
    values = [f"{function} = {_value_text(value)}" for function, value in state.values.items()]
    objects = [(code(kind), len(names), listing(names)) for kind, names in task.objects.items()]
    summary = properties(
        [
            ("Actions", listing(task._native.action_names())),
            ("Goals", listing(task.goals)),
            ("Constraints", listing(task.constraints)),
            ("Initial facts", listing(sorted(state.facts))),
            ("Initial values", listing(values)),
            ("Timed literals", listing(f"at {at:g}: {_written(what)}" for at, what in task.timed)),
            ("Time", task.time or None),
            ("Running", listing(f"{each.step} until {each.end:g}" for each in task.running)),
            ("Uses", ", ".join(sorted(task.features))),
            ("Warnings", "\n".join(task.warnings)),
        ]
    )
    title = f"Task {task.problem_name} of {task.domain_name}"
    return display(title, table(("Type", "Count", "Objects"), objects), summary)


def verdict_html(verdict: "Verdict") -> str:
    step = verdict.step and code(verdict.step.strip())
    summary = properties(
        [
            ("Value", verdict.value),
            ("Reason", verdict.reason),
            ("Cause", verdict.cause),
            (f"Step {verdict.failed_step}" if verdict.failed_step else "Step", step),
            ("Time", verdict.time),
            ("It needs", listing(verdict.failed_literals)),
            ("Unmet goals", listing(verdict.unmet_goals)),
            ("Correctness", f"{verdict.correctness:.3g}"),
        ]
    )
    title = "The plan is valid" if verdict.valid else "The plan is invalid"
    return display(title, summary, violations_html(verdict.violations))


def violations_html(violations: "Iterable[Violation]") -> Markup:
    rows = [(code(text), name, time) for name, text, time in violations]
    return table(("Violated", "Preference", "At"), rows)


def _value_text(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _written(literal: object) -> str:
    """A timed literal as PDDL."""
    if isinstance(literal, tuple):
        return f"({' '.join(map(_written, literal))})"
    return _value_text(literal) if isinstance(literal, float | str) else "undefined"
