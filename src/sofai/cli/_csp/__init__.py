"""What `sofai csp verify` and `sofai csp solve` share: flags made from the library's options."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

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


def check_outputs(arguments: Namespace, model: Path | None) -> None:
    """Refuse a `--csv` that would overwrite an input or could not be written, before the run."""
    if arguments.csv is None:
        return
    inputs = [Path(arguments.problem), *files_of(arguments.instance or []), model]
    if arguments.csv.resolve() in [path.resolve() for path in inputs if path]:
        raise InputError(f"--csv would overwrite {arguments.csv}, which is an input")
    if arguments.csv.is_dir() or not arguments.csv.parent.is_dir():
        raise InputError(f"cannot write {arguments.csv}: name a file in a folder that exists")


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
