"""`sofai csp solve`"""

import sys
from argparse import Namespace
from pathlib import Path

from sofai import csp
from sofai._system.output import is_standard_output
from sofai.cli._csp import add_options, add_outputs, add_problem, check_csv, check_output, show
from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._option_flags import values_of
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.csp._files import withdraw_model, write_bytes
from sofai.csp._options import SOLVE_OPTIONS
from sofai.errors import InputError, ToolError


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] PROBLEM"
    add_problem(parser, "A problem file, a description in a .txt or .md file")
    add_options(parser, SOLVE_OPTIONS)
    parser.add_argument("--output", type=Path, metavar="PATH", help="Write the model to this file.")
    parser.add_argument("--explain", action="store_true", help="Tell how the agent decided.")
    add_outputs(parser)


def run(arguments: Namespace) -> int:
    transcripts = (arguments.transcript, arguments.replay)
    check_csv(arguments, arguments.start, arguments.output, *transcripts)
    if arguments.output:
        check_output("--output", arguments.output, arguments, *transcripts)
    try:
        with working_on(arguments.problem):
            result = csp.solve(
                arguments.problem, progress=_show_progress, **values_of(arguments, SOLVE_OPTIONS)
            )
    except InputError:  # a mistyped call changes no file
        raise
    except BaseException:
        _withdraw_output(arguments)
        raise
    if not result.model:
        _withdraw_output(arguments)
    try:
        show(arguments, result)
    finally:  # A model that an LLM was paid for is not lost with the CSV file.
        if arguments.output and result.model:
            sys.stdout.flush()
            write_bytes(arguments.output, result.model.encode())
    if arguments.explain:
        print(result.trace, file=sys.stderr)
    if result.error:
        raise ToolError(result.error)
    return SUCCESS if result.status == "solved" else NOT_ALL_DONE


def _withdraw_output(arguments: Namespace) -> None:
    """A model that was to be revised in place stays as it is."""
    output: Path | None = arguments.output
    start = arguments.start and Path(arguments.start).resolve()
    if output and output.resolve() != start and not is_standard_output(output):
        withdraw_model(output)


def _show_progress(line: str) -> None:
    print(line, file=sys.stderr)
