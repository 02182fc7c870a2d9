"""`sofai check`"""

import json
from argparse import Namespace
from collections.abc import Iterator

from sofai.cli._exit_status import BAD_INPUT, NOT_ALL_DONE, OUT_OF_MEMORY, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.errors import InputError
from sofai.pddl._check import DEFAULT_SECONDS, File, Finding, check
from sofai.pddl._check import OUT_OF_MEMORY as MEMORY_RAN_OUT
from sofai.pddl._text import encodable, read_text

_STATUSES = {"error": BAD_INPUT, "warning": NOT_ALL_DONE, "note": SUCCESS}


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] DOMAIN [PROBLEM...]"
    parser.add_argument("domain", metavar="DOMAIN", help="A PDDL domain file.")
    parser.add_argument(
        "problems", nargs="*", default=(), metavar="PROBLEM", help="Problem files of that domain."
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="S",
        help="Seconds for grounding each problem.",
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object a finding.")


def run(arguments: Namespace) -> int:
    if not arguments.time_limit > 0:
        raise InputError(f"--time-limit must be above 0, not {arguments.time_limit}")
    unreadable: list[Finding] = []
    findings = []
    for domain in _read([arguments.domain], unreadable):
        with working_on(arguments.domain):
            findings = check(domain, _read(arguments.problems, unreadable), arguments.time_limit)
    findings += unreadable
    for finding in findings:
        print(json.dumps(finding.to_json()) if arguments.json else finding)
    return max(map(_exit_status, findings), default=SUCCESS)


def _exit_status(finding: Finding) -> int:
    return OUT_OF_MEMORY if finding.message == MEMORY_RAN_OUT else _STATUSES[finding.severity]


def _read(paths: list[str], unreadable: list[Finding]) -> Iterator[File]:
    """The files one at a time. One that cannot be read does not stop the others."""
    for path in paths:
        name = encodable(path)
        try:
            yield File(name, read_text(path))
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ")
            unreadable.append(Finding(name, None, None, "error", cause))
        except MemoryError:
            unreadable.append(Finding(name, None, None, "error", MEMORY_RAN_OUT))
