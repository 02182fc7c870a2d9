"""What `sofai csp verify` and `sofai csp solve` share: flags made from the library's options."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sofai import csp
from sofai._options import Option
from sofai._system.output import is_standard_output
from sofai.cli._option_flags import add_flags
from sofai.cli._parser import Parser
from sofai.csp._instance import files_of
from sofai.csp._libraries import LIBRARIES
from sofai.errors import InputError

if TYPE_CHECKING:
    from sofai.csp import Report, Result


def add_problem(parser: Parser, files: str = "A problem file") -> None:
    parser.add_argument(
        "problem",
        metavar="PROBLEM",
        help=f"{files}, or queens, coloring, magic-square, tsp or bicycle.",
    )


def add_options(parser: Parser, options: Iterable[Option]) -> None:
    words = {"instance": "PART", "library": "|".join(LIBRARIES), "find": "one|all"}
    add_flags(parser, options, words, repeated=("instance",))


def add_outputs(parser: Parser) -> None:
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="Print one JSON object.")
    form.add_argument("--table", action="store_true", help="Print the solutions as a table.")
    parser.add_argument("--csv", type=Path, metavar="PATH", help="Write the solutions as CSV.")


def check_csv(arguments: Namespace, *others: Path | str | None) -> None:
    """Refuse a `--csv` that would overwrite an input or could not be written, before the run."""
    if arguments.csv is None:
        return
    check_output("--csv", arguments.csv, arguments, *others)
    if arguments.csv.is_dir() or not arguments.csv.parent.is_dir():
        raise InputError(f"cannot write {arguments.csv}: name a file in a folder that exists")


def check_output(flag: str, path: Path, arguments: Namespace, *others: Path | str | None) -> None:
    """Refuse a path that is the problem's, the instance's, or one of the run's `others`."""
    if is_standard_output(path):
        return
    used = [arguments.problem, *files_of(arguments.instance or []), *others]
    if path.is_file():
        used += _tables_of(arguments.problem, arguments.find)
    if path.resolve() in [Path(each).resolve() for each in used if each]:
        raise InputError(f"{flag} would overwrite {path}, which is an input or another output")


def _tables_of(problem: str, find: str | None) -> list[Path]:
    try:
        tests = csp.load(problem, find=find).tests
    except InputError:  # It is a description, or else the run will report this.
        return []
    return [table.path for test in tests for table in test.tables]


def show(arguments: Namespace, outcome: "Report | Result") -> None:
    """With the CSV on the standard output, all else goes to stderr."""
    text = (
        json.dumps(outcome.to_json()) if arguments.json else outcome.text(as_table=arguments.table)
    )
    is_piped = arguments.csv is not None and is_standard_output(arguments.csv)
    print(text, file=sys.stderr if is_piped else sys.stdout)
    if is_piped and outcome.solutions:  # Opening it again would wipe a file that is appended to.
        from sofai.csp._solution_table import as_csv

        sys.stdout.buffer.write(as_csv(outcome.solutions))
    elif arguments.csv and outcome.solutions:
        outcome.to_csv(arguments.csv)
    elif arguments.csv:
        print(f"There is no solution, so {arguments.csv} was not written.", file=sys.stderr)
