"""`sofai grid`. It has an option for each field of `sofai.grid.Settings`."""

import json
import re
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import get_args

from sofai._extras import require_dependency
from sofai.cli._exit_status import SUCCESS
from sofai.cli._parser import Parser
from sofai.cli._values import METAVARS, flag_of
from sofai.grid import Settings


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS]"
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help="Draw solver use and routes to a .png, .svg or .pdf file.",
    )
    parser.add_argument("--json", action="store_true", help="Print one JSON object.")
    titles = dict.fromkeys(setting.metadata["group"] for setting in fields(Settings))
    groups = {title: parser.add_argument_group(title) for title in titles}
    for setting in fields(Settings):
        # The type is either plain, as in `int`, or optional, as in `int | None`.
        value_type, *_ = get_args(setting.type) or [setting.type]
        groups[setting.metadata["group"]].add_argument(
            flag_of(setting.name),
            type=value_type,
            default=setting.default,
            metavar=METAVARS[value_type],
            help=setting.metadata["help"].replace("%", "%%"),
        )
    # Penalties are negative, and before Python 3.14 argparse takes -1e3 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # noqa: SLF001


def run(arguments: Namespace) -> int:
    values = {setting.name: getattr(arguments, setting.name) for setting in fields(Settings)}
    settings = Settings(**values)

    require_dependency("numpy", "numba", purpose="sofai grid")
    # These import Numba, which neither the help nor a wrong setting should wait for.
    from sofai.grid import _plot, _report, compare

    if arguments.plot is not None:
        _plot.check_destination(arguments.plot)
    comparison = compare(settings)
    print(json.dumps(comparison.to_json()) if arguments.json else comparison)
    if warning := _report.warning(comparison.trajectories):
        print(f"sofai: warning: {warning}", file=sys.stderr)
    if arguments.plot is not None:
        comparison.plot(arguments.plot)
    return SUCCESS
