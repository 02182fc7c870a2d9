"""All that is said to the LLM that writes a model.

The system prompt depends only on the library, and on how many solutions are asked for.
"""

import json
import re
from functools import cache
from typing import Any

from sofai._llm.conversation import Tool
from sofai.csp._expectations import Test
from sofai.csp._libraries.interface import Library
from sofai.csp._problem import Problem
from sofai.csp._report import MOST_LISTED, Report, brief
from sofai.csp._semantics import can_test_one

_TOOL_NAME = "submit_model"

_RESULTS = {
    "all": "the list of all solutions, or of all optimal ones, each once",
    "one": "a list that holds one solution, which is a best one if the problem asks for the best",
}
_RULES = """\
You turn a problem described in words into a constraint model for {library}, in Python.

Rules:
- Write one complete file that defines solve(instance). It returns {result}, as plain numbers, \
strings, lists and dicts; [] if there is none.
- Read all data from `instance`. The model is also tested on instances that you do not see. \
Never write solutions yourself: the solver must find them.
- Put a comment above each constraint that says which requirement it states.
"""

NO_CODE = "- Your reply held no model. Send the complete Python file. Do not list solutions."
CUT_OFF = "- Your reply was cut off at the token limit. Send the complete file, and nothing else."
NOT_SHOWN = "(An earlier model, which is left out here.)"
UNCHANGED = "- The model is unchanged. Apply the instruction, and send the complete file."

# All that is told of a fault on the held-out instance.
_HELD_OUT_FAULTS = {
    "wrong": "some solutions are wrong",
    "missing": "solutions are missing",
    "repeated": "solutions are repeated",
    "surplus": "there are too many solutions",
    "table": "the solutions lack a key that the tests' tables have",
}


def fenced(code: str) -> str:
    """The code as a Markdown block, whose fence is longer than any run of backticks in it."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(longest_run + 1, 3)
    return f"{fence}python\n{code.rstrip()}\n{fence}"


def tool(library: Library) -> Tool:
    return Tool(
        name=_TOOL_NAME,
        description=f"Run the tests on a complete {library.title} model file.",
        parameter="code",
        parameter_description="The whole Python file.",
    )


def find_in_tests(problem: Problem) -> str:
    """What a model must find to pass the tests."""
    return problem.find if can_test_one(problem) else "all"


@cache
def system_prompt(library: Library, find: str, tool_on_offer: bool) -> str:
    rules = _RULES.format(library=library.title, result=_RESULTS[find]) + library.rules
    if find == "all":
        rules += library.enumeration_rule
    by_tool = f"by calling {_TOOL_NAME}, or " if tool_on_offer else ""
    return (
        f"{rules}- Send the file {by_tool}in one ```python block. If the tests find a fault, "
        "send the whole file again, corrected.\n\n"
        "Example, for paying an amount with the fewest coins:\n"
        f"{fenced(library.examples[find])}\n\n"
        f"{library.api_sheet(find)}"
    )


def task(problem: Problem, instruction: str | None) -> str:
    """The description and the shown instances, with the instruction of a revision."""
    lines = [problem.description, ""]
    find = find_in_tests(problem)
    for test in problem.tests:
        if test.shown:
            lines.append(f"Example instance: {json.dumps(test.instance)}{_expectation(test, find)}")
    if columns := _table_columns(problem):
        lines.append(f"Each solution is a dict with the keys {json.dumps(columns)}.")
    lines += ["", "Write solve(instance) for this problem."]
    if find == "one":
        lines.append("One solution is enough, even if the description asks for all.")
    if instruction:
        lines.append(f"The model must also follow this instruction: {instruction}")
    return "\n".join(lines)


def _table_columns(problem: Problem) -> list[str]:
    columns = []
    for test in problem.tests:
        for table in test.tables:
            columns += table.columns
    return list(dict.fromkeys(columns))


def _expectation(test: Test, find: str) -> str:
    facts = []
    if test.count == 0 or (test.count is not None and find == "all"):
        facts.append(f"number of solutions: {test.count}")
    if test.optimum is not None:
        facts.append(f"optimum: {test.optimum}")
    if isinstance(test.solutions, list) and test.solutions:
        facts.append(f"one solution: {brief(test.solutions[0])}")
    return f" ({'; '.join(facts)})" if facts else ""


def revision(instruction: str) -> str:
    return f"Revise this model, and send the complete file. The instruction is:\n{instruction}"


def too_slow(report: Report, written_in: Library, wanted: Library) -> str:
    """What the LLM is told of a model that is right, and gave nothing on the asked instance."""
    run = report.runs[-1]
    lines = [
        f"The {written_in.title} model passes the tests, but it is too slow on an instance of "
        f"this size: {_sizes(run.instance)}",
        f"- {report.faults[0]}",
    ]
    if len(run.tries) > 1:
        lines.append("These settings of the solver were tried on it:")
        lines += [f"  {each}" for each in run.tries]
    if wanted is written_in:
        lines.append(f"Write a faster model with the same solutions. {wanted.speed_advice}")
    else:
        lines.append(f"Translate it to {wanted.title}, with its comments. {wanted.speed_advice}")
    return "\n".join([*lines, "Send the complete file."])


def _sizes(instance: dict[str, Any]) -> str:
    """The LLM needs the instance's numbers and lengths, and none of its names."""
    sizes = {
        key: f"length {len(value)}" if isinstance(value, list | dict | str) else value
        for key, value in instance.items()
    }
    return brief(sizes)


def feedback(library: Library, problem: Problem, report: Report) -> str:
    """What the LLM is told of a rejected model."""
    if _failed_on_held_out_instance(problem, report):
        return f"The model failed the tests.\n{_held_out_feedback(library, report)}"
    return f"The model failed the tests.\n{report.feedback}"


def _failed_on_held_out_instance(problem: Problem, report: Report) -> bool:
    """The last unshown test is held out, or a model could be patched one instance at a time."""
    unshown = [test.instance for test in problem.tests if not test.shown and not test.asked]
    failed_run = report.faults[0].test
    if failed_run is None or not unshown:
        return False
    return report.runs[failed_run].instance == unshown[-1]


def _held_out_feedback(library: Library, report: Report) -> str:
    lines = ["On an instance that is kept from you (the model must work for any instance):"]
    for fault in report.faults:
        what = _HELD_OUT_FAULTS.get(fault.kind, f"the run failed ({fault.kind})")
        if fault.message in library.traps.values():  # These words say nothing of the instance.
            what = fault.message
        where = f" at line {fault.line}" if fault.line else ""
        lines.append(f"- {what}{where}")
    lines += [f"- possible cause: {warning}" for warning in report.warnings[:MOST_LISTED]]
    return "\n".join(lines)
