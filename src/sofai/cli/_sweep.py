"""`sofai sweep`"""

import signal
import sys
from argparse import Namespace
from pathlib import Path

from sofai import sweep
from sofai.cli._exit_status import INTERRUPTED, SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.errors import ToolError


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] --out DIR CONFIG.toml"
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="The folder for the results. An old one is resumed.",
    )
    parser.add_argument(
        "file",
        type=Path,
        metavar="CONFIG.toml",
        help="The suites and the configurations, or a Python file with problems and an agent.",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="S",
        help="Seconds, in place of the limit at the top of the file.",
    )
    parser.add_argument(
        "--workers", type=int, metavar="N", help="Local processes; by default one a core."
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="A Dask scheduler, or its scheduler file."
    )
    parser.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="Run this configuration now, and the others later. Repeatable.",
    )
    parser.add_argument(
        "--discard",
        action="append",
        metavar="NAME",
        help="Drop this configuration's rows from DIR first. Repeatable.",
    )


def run(arguments: Namespace) -> int:
    # A batch system ends a job with SIGTERM, which then has the same effect as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    command = "the same command without --discard" if arguments.discard else "the same command"
    try:
        with working_on(arguments.file):
            results = sweep.run(
                arguments.file,
                arguments.out,
                time_limit=arguments.time_limit,
                workers=arguments.workers,
                scheduler=arguments.scheduler,
                progress=True,
                only=arguments.only or (),
                discard=arguments.discard or (),
            )
    except KeyboardInterrupt:
        print(f"sofai: interrupted; {command} resumes the sweep", file=sys.stderr)
        return INTERRUPTED
    print(results)

    from sofai.sweep._folder import count_outages

    if outages := count_outages(arguments.out, arguments.only or ()):
        raise ToolError(
            f"an LLM's server failed in {outages:,} of the runs; {command} repeats them"
        )
    return SUCCESS
