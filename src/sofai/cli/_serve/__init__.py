"""`sofai serve`. docs/serve.md is the protocol."""

import os
import signal
import sys
import threading
from argparse import Namespace
from typing import NoReturn

from sofai.cli._exit_status import NOT_ALL_DONE, SUCCESS
from sofai.cli._loading import without_garbage_collection
from sofai.cli._parser import Parser
from sofai.cli._planner_options import add_planner_options, planner_settings
from sofai.cli._serve.operations import Operations
from sofai.cli._serve.server import Server
from sofai.cli._serve.standard_input import standard_input
from sofai.cli._values import in_range

# Even on a small machine, a quick request should not have to wait behind a long one.
_FEWEST_WORKERS = 4
_MOST_WORKERS = 1024


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS]"
    add_planner_options(parser)
    parser.add_argument(
        "--workers",
        type=in_range(int, 1, _MOST_WORKERS),
        default=max(_FEWEST_WORKERS, os.cpu_count() or 1),
        metavar="N",
        help="How many requests are worked on at once.",
    )


def run(arguments: Namespace) -> int:
    with without_garbage_collection():
        operations = Operations(planner_settings(arguments), arguments.time_limit)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _interrupt)
    sys.stdout.flush()
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0) as replies:
        # Whatever a library prints must not end up among the replies.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        server = Server(operations, replies, arguments.workers)
        server.serve(standard_input())
    return NOT_ALL_DONE if server.has_lost_client else SUCCESS


def _interrupt(*signal_and_frame: object) -> NoReturn:
    raise KeyboardInterrupt
