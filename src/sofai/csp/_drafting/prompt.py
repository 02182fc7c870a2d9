"""All that is said to the LLM that drafts a checker. It never sees a model."""

import json

from sofai.csp._expectations import Instance
from sofai.csp._prompt import fenced
from sofai.csp._report import Report, brief

# A value of the user's instance is shown up to this length, which is enough to tell its form.
_VALUE_WIDTH = 600

EXAMPLE_DRAFT = '''\
from itertools import product

find = "one"
formats = """An instance has "coins", a list of coin values, and "amount".
A solution is the list of how many coins of each value are paid."""
main_instance = {"coins": [1, 7, 23, 50], "amount": 4321}
small_instances = [
    {"coins": [1, 3, 4], "amount": 6},
    {"coins": [2, 4], "amount": 7},
    {"coins": [5, 2], "amount": 13},
]


def check(instance, counts):
    if len(counts) != len(instance["coins"]):
        return "there must be one count for each coin"
    if not all(type(count) is int and count >= 0 for count in counts):
        return "a count must be a whole number from 0"
    paid = sum(coin * count for coin, count in zip(instance["coins"], counts))
    return paid == instance["amount"] or f"it pays {paid}"


maximize = False


def objective(instance, counts):
    return sum(counts)


def candidates(instance):
    return product(*(range(instance["amount"] // coin + 1) for coin in instance["coins"]))
'''

_RULES = """\
You write a checker for a problem described in words. Someone else will write a solver, \
and your checker will judge its solutions. Use plain Python and its standard library only.

Write one complete file that defines:
- find: "all" if the description asks for all solutions, or all optimal ones. Otherwise "one".
- formats: text that says exactly what an instance and a solution look like. The solver's author \
sees only this and the description. Both are JSON data, and an instance is a dict.
- main_instance: the data that the description gives, or typical data if it gives none.
- small_instances: 3 to 5 different instances with the same keys, each with at most 50,000 \
candidates. Make each rule matter in one of them, and let one have no solution if possible. \
If the problem has fixed numbers, turn them into data, so that smaller versions exist.
- check(instance, solution): True if the solution has the right form and obeys every rule, and \
otherwise the reason as text. It does not test whether the solution is the best.
- objective(instance, solution) and maximize, only if the description asks for the best solution.
- candidates(instance): yields every value that could be a solution, each once, for brute force. \
Leave the rules to check.

Send the file in one ```python block. If it has a fault, send the whole file again, corrected.
"""

NO_CODE = "- Your reply held no file that defines check. Send the complete Python file."


def system_prompt(tool_on_offer: bool) -> str:
    example = 'Example, for "pay 4321 with the fewest coins of 1, 7, 23 and 50":'
    return f"{_RULES}\n{example}\n{fenced(EXAMPLE_DRAFT)}"


def task(description: str, instance: Instance | None, find: str | None) -> str:
    lines = [description, ""]
    if instance is not None:
        lines.append("The user gives the main instance, so leave main_instance out. Its keys are:")
        for key, value in instance.items():
            lines.append(f"{json.dumps(key)}: {brief(value, _VALUE_WIDTH)}")
    if find is not None:
        lines.append(f'The user asks for find = "{find}".')
    lines.append("Write the checker for this problem.")
    return "\n".join(lines)


def disagreement(report: Report) -> str:
    return (
        "A solver that was written from the same description disagrees with your file. Either may "
        f"be wrong. This is what your file says of the solver's answers:\n{report.feedback}\n"
        "Read the description again. If your file is wrong, send it corrected. Otherwise send it "
        "unchanged."
    )
