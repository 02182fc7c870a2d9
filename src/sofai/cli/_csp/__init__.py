"""What `sofai csp verify` and `sofai csp solve` share: flags made from the library's options."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Iterable
from typing import Any

from sofai._options import Option
from sofai.cli._parser import Parser
from sofai.cli._values import METAVARS, flag_of
from sofai.csp._files import read_instance


def add_problem(parser: Parser, files: str = "A problem file") -> None:
    parser.add_argument(
        "problem",
        metavar="PROBLEM",
        help=f"{files}, or queens, coloring, magic-square, tsp or bicycle.",
    )


def add_options(parser: Parser, options: Iterable[Option]) -> None:
    for option in options:
        if not option.about.flag:
            continue
        declared = {"default": option.default, "help": option.about.help}
        if option.kind is bool:
            declared["action"] = BooleanOptionalAction
        elif option.name == "instance":
            declared["metavar"] = "JSON"
        elif option.name == "find":
            declared["metavar"] = "one|all"
        else:
            declared |= {"type": option.kind, "metavar": METAVARS.get(option.kind, "PATH")}
        parser.add_argument(flag_of(option.name), **declared)


def keywords(arguments: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """The values of the flags that `add_options` added, as the library takes them."""
    names = [option.name for option in options if option.about.flag]
    values = {name: getattr(arguments, name) for name in names}
    values["instance"] = read_instance(arguments.instance)
    return values
