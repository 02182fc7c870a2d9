"""`sofai csp verify`"""

import json
from argparse import Namespace
from pathlib import Path

from sofai import csp
from sofai.cli._csp import add_options, add_problem, keywords
from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.csp._options import VERIFY_OPTIONS


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] PROBLEM [MODEL]"
    add_problem(parser)
    parser.add_argument(
        "model",
        type=Path,
        nargs="?",
        metavar="MODEL",
        help="A model file. The default is the reference model.",
    )
    add_options(parser, VERIFY_OPTIONS)
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")


def run(arguments: Namespace) -> int:
    with working_on(arguments.problem):
        report = csp.verify(
            arguments.problem, arguments.model, **keywords(arguments, VERIFY_OPTIONS)
        )
    print(json.dumps(report.to_json()) if arguments.json else report)
    return SUCCESS if report.valid else NOT_ALL_DONE
