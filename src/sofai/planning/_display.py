"""A result in a notebook."""

from typing import TYPE_CHECKING

from sofai._html import Markup, code, display, properties, table
from sofai.core.trace import duration
from sofai.pddl._display import violations_html
from sofai.pddl._text import timed_parts

if TYPE_CHECKING:
    from sofai.planning import Result


def result_html(result: "Result") -> str:
    title = str(result.status).capitalize()
    if result.task is not None:
        title += f": {result.task.problem_name}"
    is_partial = result.plan is not None and result.correctness < 1
    summary = properties(
        [
            ("Cost", result.cost),
            ("Optimal", "yes, by proof" if result.optimal else None),
            ("Bound", f"{result.lower_bound:.15g} (gap {result.gap:.1%})" if result.gap else None),
            ("Correctness", f"{result.correctness:.3g}" if is_partial else None),
            ("Solver", result.solver and f"{result.solver} (S{result.system})"),
            ("Time", duration(result.seconds)),
            ("Reason", result.reason),
            ("Warnings", "\n".join(result.warnings)),
        ]
    )
    return display(title, summary, plan_html(result.plan or []), violations_html(result.violations))


def plan_html(plan: list[str], sentences: list[str] | None = None) -> Markup:
    rows = []
    for index, line in enumerate(plan):
        start, step, length = timed_parts(line)
        rows.append((index + 1, start, length, sentences and sentences[index], code(step)))
    return table(("", "Start", "Duration", "In words", "Step"), rows)
