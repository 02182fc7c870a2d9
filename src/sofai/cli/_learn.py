"""`sofai learn`"""

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from math import inf
from pathlib import Path

from sofai import pddl
from sofai._system.memory import MemoryFolder
from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl._text import ReadOnce
from sofai.planning import Planner

# Learning from a memory starts with reflection, which finds better plans to learn from. It gets a
# small share of the time, because training needs most of it.
_REFLECTION_SHARE = 0.15
# `Planner.learn` refuses a limit of 0, which is what is left if reading took all the time.
_SHORTEST_TIME_LIMIT = 0.001


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] --memory DIR [DOMAIN PROBLEM...]"
    parser.add_argument(
        "--memory", type=Path, required=True, metavar="DIR", help="Keep the model in this folder."
    )
    parser.add_argument(
        "domain",
        type=Path,
        nargs="?",
        metavar="DOMAIN",
        help="A PDDL domain file. Without it, reflect on the memory and learn from that.",
    )
    parser.add_argument(
        "problems",
        type=Path,
        nargs="*",
        default=(),
        metavar="PROBLEM",
        help="Problems of several sizes.",
    )
    parser.add_argument(
        "--time-limit", type=float, default=600.0, metavar="S", help="Seconds in all."
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="The seed of the random choices."
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a domain.")


def run(arguments: Namespace) -> int:
    time_limit: float = arguments.time_limit
    _check_call(arguments.memory, arguments.domain, arguments.problems, time_limit)
    budget = Budget(time_limit)

    def show_progress(stage: str) -> None:
        print(f"[{budget.spent:4.0f} of {time_limit:.0f} s] {stage}", file=sys.stderr, flush=True)

    tasks = None
    if arguments.domain is not None:
        domain = ReadOnce(arguments.domain)
        tasks = []
        for problem in arguments.problems:
            with working_on(problem):
                tasks.append(pddl.load(domain, problem))
    planner = Planner(memory=arguments.memory)
    if tasks is None:
        show_progress("reflecting")
        planner.reflect(_REFLECTION_SHARE * time_limit)
    time_left = max(budget.left, _SHORTEST_TIME_LIMIT)
    results = planner.learn(tasks, time_left, seed=arguments.seed, progress=show_progress)
    for result in results:
        print(json.dumps(asdict(result), default=str) if arguments.json else result)
    return SUCCESS if all(result.solved for result in results) else NOT_ALL_DONE


def _check_call(memory: Path, domain: Path | None, problems: list[Path], time_limit: float) -> None:
    if not 0 < time_limit < inf:
        raise InputError(f"--time-limit must be a number above 0, not {time_limit}")
    if domain is not None and not problems:
        raise InputError("give at least one problem after the domain")
    if domain is None and not MemoryFolder(memory).store("episodes").exists():
        raise InputError(f"{memory} holds no problem to learn from; give a domain and problems")
