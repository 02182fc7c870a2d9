"""`sofai formalize`"""

import json
import sys
from argparse import Namespace
from pathlib import Path

from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._option_flags import add_flags, values_of
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.errors import ToolError
from sofai.planning._formalize.files import default_folder
from sofai.planning._formalize.options import FORMALIZE_OPTIONS
from sofai.planning._formalize.running import formalize

_WORDS = {
    **dict.fromkeys(("model", "fast_model"), "NAME"),
    **dict.fromkeys(("base_url", "fast_base_url"), "URL"),
    **dict.fromkeys(("domain", "transcript", "replay"), "FILE"),
    **dict.fromkeys(("out", "memory"), "DIR"),
}


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] TEXT_FILE"
    parser.add_argument(
        "description", type=Path, metavar="TEXT_FILE", help="The problem in plain words."
    )
    for flag, demand in (("--valid", "must"), ("--invalid", "must not")):
        parser.add_argument(
            flag,
            type=Path,
            action="extend",
            nargs="+",
            metavar="PLAN",
            help=f"Files of plans that {demand} be valid.",
        )
    add_flags(parser, FORMALIZE_OPTIONS.values(), _WORDS)
    parser.add_argument("--explain", action="store_true", help="Tell how the agent decided.")
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")


def run(arguments: Namespace) -> int:
    options = values_of(arguments, FORMALIZE_OPTIONS.values())
    if arguments.out is None:
        options["out"] = default_folder(arguments.description)
    with working_on(arguments.description):
        result = formalize(
            arguments.description,
            valid=arguments.valid or (),
            invalid=arguments.invalid or (),
            progress=lambda line: print(line, file=sys.stderr),
            **options,
        )
    print(json.dumps(result.to_json()) if arguments.json else result)
    if arguments.explain:
        print(result.trace, file=sys.stderr)
    if result.error:
        raise ToolError(result.error)
    return SUCCESS if result.status == "solved" else NOT_ALL_DONE
