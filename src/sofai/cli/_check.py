"""`sofai check`"""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator

from sofai._native import MAX_TEXT_BYTES
from sofai.cli._exit_status import BAD_INPUT, NOT_ALL_DONE, OUT_OF_MEMORY, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.errors import InputError
from sofai.pddl._check import DEFAULT_SECONDS, File, Finding, check
from sofai.pddl._check import OUT_OF_MEMORY as MEMORY_RAN_OUT
from sofai.pddl._text import decoded, encodable, read_text

_STATUSES = {"error": BAD_INPUT, "warning": NOT_ALL_DONE, "note": SUCCESS}
_STANDARD_INPUT = "-"


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] DOMAIN [PROBLEM...]"
    parser.add_argument(
        "domain", metavar="DOMAIN", help="A PDDL domain file, or - for standard input."
    )
    parser.add_argument(
        "problems",
        nargs="*",
        default=(),
        metavar="PROBLEM",
        help="Problem files of that domain, or - for standard input.",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="S",
        help="Seconds for grounding each problem.",
    )
    parser.add_argument(
        "--stdin-name",
        default="<stdin>",
        metavar="NAME",
        help="The file that findings name for standard input.",
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a finding.")


def run(arguments: Namespace) -> int:
    if not arguments.time_limit > 0:
        raise InputError(f"--time-limit must be above 0, not {arguments.time_limit}")
    if [arguments.domain, *arguments.problems].count(_STANDARD_INPUT) > 1:
        raise InputError("only one file can come from standard input")
    unreadable: list[Finding] = []
    findings = []
    for domain in _read([arguments.domain], arguments.stdin_name, unreadable):
        with working_on(arguments.domain):
            problems = _read(arguments.problems, arguments.stdin_name, unreadable)
            findings = check(domain, problems, arguments.time_limit)
    findings += unreadable
    for finding in findings:
        print(json.dumps(finding.to_json()) if arguments.json else finding)
    return max(map(_exit_status, findings), default=SUCCESS)


def _exit_status(finding: Finding) -> int:
    return OUT_OF_MEMORY if finding.message == MEMORY_RAN_OUT else _STATUSES[finding.severity]


def _read(paths: list[str], stdin_name: str, unreadable: list[Finding]) -> Iterator[File]:
    """The files one at a time. One that cannot be read does not stop the others."""
    for path in paths:
        is_piped = path == _STANDARD_INPUT
        name = encodable(stdin_name if is_piped else path)
        try:
            yield File(name, _standard_input() if is_piped else read_text(path))
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ")
            unreadable.append(Finding(name, None, None, "error", cause))
        except MemoryError:
            unreadable.append(Finding(name, None, None, "error", MEMORY_RAN_OUT))


def _standard_input() -> str:
    if sys.stdin is None:
        raise InputError("the input is closed")
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    return decoded(data if len(data) <= MAX_TEXT_BYTES else None, _STANDARD_INPUT)
