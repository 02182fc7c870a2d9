"""`sofai mcp`"""

import signal
from argparse import Namespace

from sofai._extras import require
from sofai.cli._exit_status import SUCCESS
from sofai.cli._loading import without_garbage_collection
from sofai.cli._parser import Parser
from sofai.cli._planner_options import add_planner_options, planner_settings
from sofai.cli._serve.operations import Operations

# Clients often give up on a call after a minute.
_TIME_LIMIT = 20.0


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS]"
    add_planner_options(parser)
    parser.set_defaults(time_limit=_TIME_LIMIT)


def run(arguments: Namespace) -> int:
    require("mcp", "mcp", purpose="sofai mcp")
    with without_garbage_collection():
        from sofai.cli._mcp.tools import server_of

        server = server_of(Operations(planner_settings(arguments), arguments.time_limit))
    # The SDK's reader cannot be interrupted, so Ctrl-C would wait for the next line of input.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    server.run("stdio")
    return SUCCESS
