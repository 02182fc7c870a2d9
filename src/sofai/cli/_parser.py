"""argparse's parser, set up for a quick start and for short errors."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from sofai.cli._exit_status import BAD_INPUT

# Help texts start no further right than this column, which leaves most flags on the same line.
_HELP_COLUMN = 30


class _HelpFormatter(argparse.ArgumentDefaultsHelpFormatter):
    """It shows the defaults of the options that have one."""

    def _get_help_string(self, action: argparse.Action) -> str | None:
        if action.default is None or action.default is False:
            return action.help
        return super()._get_help_string(action)


class Parser(argparse.ArgumentParser):
    """`add_rare_options` is for options whose declaration takes slow imports.

    It is called only for the help, or for a command line that cannot be read without them.
    """

    def __init__(self, prog: str, **keywords: Any) -> None:
        # argparse makes a formatter for each argument. One without a width imports shutil and
        # three compression libraries to measure the terminal, which only the help needs.
        unsized = partial(_HelpFormatter, width=80)
        super().__init__(prog, formatter_class=unsized, allow_abbrev=False, **keywords)
        self.add_rare_options: Callable[[], None] | None = None

    def parse(self, words: list[str]) -> argparse.Namespace:
        """The values of a command's arguments. Options may stand among the others."""
        arguments, unknown = self.parse_known_intermixed_args(words)
        if not unknown:
            return arguments
        self._complete()
        return self.parse_intermixed_args(words)

    def format_help(self) -> str:
        self._complete()
        self.formatter_class = partial(_HelpFormatter, max_help_position=_HELP_COLUMN)
        return super().format_help()

    def error(self, message: str) -> NoReturn:
        from sofai._system.urls import without_url_secrets

        advice = f"Run '{self.prog} --help' for more."
        self.exit(BAD_INPUT, f"{self.prog}: {without_url_secrets(message)}\n{advice}\n")

    def _complete(self) -> None:
        if self.add_rare_options is not None:
            self.add_rare_options()
            self.add_rare_options = None
