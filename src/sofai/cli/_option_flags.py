"""Flags that are made from the library's own lists of options."""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Container, Iterable, Mapping
from typing import Any

from sofai._options import Option
from sofai.cli._parser import Parser
from sofai.cli._values import METAVARS, flag_of


def add_flags(
    parser: Parser,
    options: Iterable[Option],
    words: Mapping[str, str],
    repeated: Container[str] = (),
) -> None:
    """An option in `words` is read as text, and has that word in the help."""
    for option in options:
        if not option.about.flag:
            continue
        declared = {"default": option.default, "help": option.about.help}
        if option.kind is bool:
            declared["action"] = BooleanOptionalAction
        elif option.name in words:
            declared["metavar"] = words[option.name]
        else:
            declared |= {"type": option.kind, "metavar": METAVARS.get(option.kind, "PATH")}
        if option.name in repeated:
            declared["action"] = "append"
        parser.add_argument(flag_of(option.name), **declared)


def values_of(arguments: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """Those of the flags that `add_flags` added."""
    return {option.name: getattr(arguments, option.name) for option in options if option.about.flag}
