"""All that is said to the LLM that writes a model.

The system prompt is the same for all problems that ask for the same number of solutions.
"""

import json
import re
from functools import cache

from sofai._llm.conversation import Tool
from sofai.csp._expectations import Test
from sofai.csp._problem import Problem
from sofai.csp._report import MOST_LISTED, Report, brief
from sofai.csp._semantics import can_test_one
from sofai.csp._syntax import api
from sofai.csp._syntax.traps import TRAPS

TOOL = Tool(
    name="submit_model",
    description="Run the tests on a complete PyChoco model file.",
    parameter="code",
    parameter_description="The whole Python file.",
)

_EXAMPLE_CONSTRAINTS = """\
from pychoco import Model


def solve(instance):
    coins, amount = instance["coins"], instance["amount"]
    model = Model()
    counts = [model.intvar(0, amount // coin) for coin in coins]
    used = model.intvar(0, amount)
    # The coins add up to the amount.
    model.scalar(counts, coins, "=", amount).post()
    # `used` is the number of coins.
    model.sum(counts, "=", used).post()
"""
EXAMPLE_MODEL = f"""\
{_EXAMPLE_CONSTRAINTS}\
    # With nothing to optimise, this would be find_all_solutions().
    solutions = model.get_solver().find_all_optimal_solutions(used, maximize=False)
    return [[solution.get_int_val(count) for count in counts] for solution in solutions]
"""

EXAMPLE_MODEL_FOR_ONE = f"""\
{_EXAMPLE_CONSTRAINTS}\
    # With nothing to optimise, this would be find_solution().
    solution = model.get_solver().find_optimal_solution(used, maximize=False)
    if solution is None:
        return []
    return [[solution.get_int_val(count) for count in counts]]
"""

_EXAMPLES = {"all": EXAMPLE_MODEL, "one": EXAMPLE_MODEL_FOR_ONE}
_RESULTS = {
    "all": "the list of all solutions, or of all optimal ones, each once",
    "one": "a list that holds one solution, which is a best one if the problem asks for the best",
}
_SEARCHES = {
    "all": "find_all_solutions find_all_optimal_solutions",
    "one": "find_solution find_optimal_solution",
}
_NO_REPEATS = "- Every variable must be determined by the solution, or solutions will repeat.\n"

_RULES = """\
You turn a problem described in words into a constraint model for PyChoco, in Python.

Rules:
- Write one complete file that defines solve(instance). It returns {result}, as plain numbers, \
strings, lists and dicts; [] if there is none.
- Read all data from `instance`. The model is also tested on instances that you do not see. \
Never write solutions yourself: the solver must find them.
- Put a comment above each constraint that says which requirement it states.
- Use only the calls listed below. A constraint does nothing until you call .post() on it, once, \
or pass it to another call such as if_then or or_.
- Operators are the strings = != < <= > >= (never ==). Python's x > 2 or x == y on variables \
posts nothing, and is always true in an `if`. x + 1, x - y, x * 2 and abs(x) give variables. \
Never use % or ** on a variable, as they lose solutions: use mod and times.
- Where a call needs an IntVar and you have a number, pass model.intvar(number).
- Search a Model only once. Set no time or solution limit, and print nothing. \
There are no files and no network.
"""

# The methods that a typical model needs. Their signatures come from the installed package.
_LISTED_METHODS = {
    "Model": """intvar intvars boolvar boolvars task arithm all_different all_different_except_0
        all_equal sum scalar element table member not_member count among global_cardinality
        n_values min max absolute distance times div mod circuit inverse_channeling increasing
        lex_less bin_packing cumulative and_ or_ not_ if_then if_then_else if_only_if get_solver""",
    "Constraint": "post reify",
    "Solution": "get_int_val",
}
_MEANINGS = {
    "intvars": "size may be (rows, columns)",
    "arithm": 'x op1 y [op2 z], as in (x, "+", y, "<=", 5)',
    "element": "x = table[index - offset]",
    "count": "limit = how many equal value",
    "max": "x = the largest",
    "absolute": "x = |y|",
    "distance": "|x - y| op z; op is only = < >, or != with a number",
    "cumulative": "make new tasks for each call",
    "circuit": "intvars[i] is the successor of i, in one cycle",
    "if_then": "posts itself, as do if_then_else and if_only_if",
    "reify": "a BoolVar that is 1 when the constraint holds",
}
# These parameters name a variable, tune a propagator or limit a search. A model needs none.
_UNLISTED_PARAMETERS = (
    *("name", "algo", "bounded_domain", "consistency", "conf", "ac", "uvalue"),
    *("time_limit", "solution_limit", "node_limit", "fail_limit"),
    *("restart_limit", "backtrack_limit"),
)

NO_CODE = "- Your reply held no model. Send the complete Python file. Do not list solutions."
CUT_OFF = "- Your reply was cut off at the token limit. Send the complete file, and nothing else."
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


def api_sheet(find: str = "all") -> str:
    """The signatures of the listed methods that the installed PyChoco has."""
    lines = []
    for owner, names in (_LISTED_METHODS | {"Solver": _SEARCHES[find]}).items():
        lines.append(f"{owner}:")
        for name in names.split():
            if api.method(owner, name):
                meaning = f"  # {_MEANINGS[name]}" if name in _MEANINGS else ""
                lines.append(f" {api.usage(owner, name, _UNLISTED_PARAMETERS)}{meaning}")
    return "\n".join(lines)


def find_in_tests(problem: Problem) -> str:
    """What a model must find to pass the tests."""
    return problem.find if can_test_one(problem) else "all"


@cache
def system_prompt(tool_on_offer: bool, find: str = "all") -> str:
    rules = _RULES.format(result=_RESULTS[find]) + (_NO_REPEATS if find == "all" else "")
    by_tool = f"by calling {TOOL.name}, or " if tool_on_offer else ""
    return (
        f"{rules}- Send the file {by_tool}in one ```python block. If the tests find a fault, "
        "send the whole file again, corrected.\n\n"
        f"Example, for paying an amount with the fewest coins:\n{fenced(_EXAMPLES[find])}\n\n"
        f"{api_sheet(find)}"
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


def feedback(problem: Problem, report: Report) -> str:
    """What the LLM is told of a rejected model."""
    if _failed_on_held_out_instance(problem, report):
        return f"The model failed the tests.\n{_held_out_feedback(report)}"
    return f"The model failed the tests.\n{report.feedback}"


def _failed_on_held_out_instance(problem: Problem, report: Report) -> bool:
    """The last unshown test is held out, or a model could be patched one instance at a time."""
    unshown = [test.instance for test in problem.tests if not test.shown and not test.asked]
    failed_run = report.faults[0].test
    if failed_run is None or not unshown:
        return False
    return report.runs[failed_run].instance == unshown[-1]


def _held_out_feedback(report: Report) -> str:
    lines = ["On an instance that is kept from you (the model must work for any instance):"]
    for fault in report.faults:
        what = _HELD_OUT_FAULTS.get(fault.kind, f"the run failed ({fault.kind})")
        if fault.message in TRAPS.values():  # These words say nothing of the instance.
            what = fault.message
        where = f" at line {fault.line}" if fault.line else ""
        lines.append(f"- {what}{where}")
    lines += [f"- possible cause: {warning}" for warning in report.warnings[:MOST_LISTED]]
    return "\n".join(lines)
