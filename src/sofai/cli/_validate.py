"""`sofai validate`"""

import json
import sys
from argparse import Namespace
from math import inf

from sofai._native import DEFAULT_TOLERANCE
from sofai.cli._exit_status import BAD_INPUT, NOT_ALL_DONE, OUT_OF_MEMORY, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.errors import InputError, OutOfTime
from sofai.pddl import Task, load
from sofai.pddl._text import read_plan
from sofai.pddl._verdict import unjudged


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] DOMAIN PROBLEM PLAN..."
    parser.add_argument("domain", metavar="DOMAIN", help="The PDDL domain file.")
    parser.add_argument("problem", metavar="PROBLEM", help="The PDDL problem file.")
    parser.add_argument("plans", nargs="+", metavar="PLAN", help="Files with one plan each.")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=inf,
        metavar="S",
        help="Seconds for reading the task, and for each plan.",
    )
    parser.add_argument(
        "--tolerance",
        type=float,
        default=DEFAULT_TOLERANCE,
        metavar="T",
        help="For the times and durations of a timed plan.",
    )
    parser.add_argument(
        "--extract",
        action="store_true",
        help="Each PLAN is an LLM's reply or a planner's log: judge the final plan in it.",
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a plan.")


def run(arguments: Namespace) -> int:
    if not 0 <= arguments.tolerance < inf:
        raise InputError(f"--tolerance must be a number from 0, not {arguments.tolerance}")
    with working_on(arguments.problem):
        task = load(arguments.domain, arguments.problem, time_limit=arguments.time_limit)
    for warning in task.warnings:
        print(f"sofai: warning: {warning}", file=sys.stderr)
    return max([_validate_file(task, plan_file, arguments) for plan_file in arguments.plans])


def _validate_file(task: Task, plan_file: str, arguments: Namespace) -> int:
    """Print the verdict on one plan, or why there is none, and return its exit status."""
    steps = None
    try:
        text = read_plan(plan_file)
        if arguments.extract:
            steps = task.extract_plan(text)
        plan = text if steps is None else steps
        verdict = task.validate(
            plan, time_limit=arguments.time_limit, tolerance=arguments.tolerance
        )
        fields = verdict.to_json()
    except (InputError, OutOfTime) as error:
        timed_out = isinstance(error, OutOfTime)
        status = NOT_ALL_DONE if timed_out else BAD_INPUT
        fields = unjudged("timeout" if timed_out else "bad-input", plan_file, error)
        print(f"sofai: {fields['reason']}", file=sys.stderr)
    except MemoryError:
        status = OUT_OF_MEMORY
        fields = unjudged("out-of-memory", plan_file, MemoryError("out of memory"))
        print(f"sofai: {fields['reason']}", file=sys.stderr)
    else:
        status = SUCCESS if verdict.valid else NOT_ALL_DONE
        if not arguments.json:
            no_plan = "The reply holds no plan. " if steps == [] else ""
            print(f"{plan_file}: {no_plan}{verdict}")
    if arguments.extract:
        fields["plan"] = steps
    if arguments.json:
        print(json.dumps({"file": plan_file, **fields}))
    return status
