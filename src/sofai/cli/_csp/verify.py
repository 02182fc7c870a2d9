"""`sofai csp verify`"""

from argparse import Namespace
from pathlib import Path

from sofai import csp
from sofai.cli._csp import add_options, add_outputs, add_problem, check_csv, show
from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._option_flags import values_of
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
    add_outputs(parser)


def run(arguments: Namespace) -> int:
    check_csv(arguments, arguments.model)
    with working_on(arguments.problem):
        report = csp.verify(
            arguments.problem, arguments.model, **values_of(arguments, VERIFY_OPTIONS)
        )
    show(arguments, report)
    return SUCCESS if report.valid else NOT_ALL_DONE
