"""The table of commands, and finding the one that a command line names."""

import sys
from typing import NamedTuple, NoReturn

from sofai import __version__
from sofai.cli._exit_status import BAD_INPUT
from sofai.cli._parser import Parser


class Command(NamedTuple):
    summary: str
    module: str  # Its name within `sofai.cli`.


class Group(NamedTuple):
    """Commands under one name, such as `sofai csp`."""

    summary: str
    commands: dict[str, "Command | Group"]


_CSP = Group(
    "Constraint models from plain language, checked by your tests.",
    {
        "verify": Command(
            "Check a model's calls, run it in a sandbox and test its solutions. Needs no LLM.",
            "_csp.verify",
        ),
        "solve": Command(
            "Get a verified model from memory or an LLM, and print it with its solutions.",
            "_csp.solve",
        ),
    },
)
_T5 = Group(
    "Fine-tune and export the published Plansformer.",
    {
        "train": Command("Fine-tune a T5 checkpoint to write plans.", "_t5.train"),
        "export": Command("Write a checkpoint as ONNX graphs.", "_t5.export"),
    },
)
_SOFAI = Group(
    "Slow and Fast AI: fast solvers, slow solvers, and an agent that chooses between them.",
    {
        "plan": Command("Find a plan for each problem.", "_plan"),
        "validate": Command("Check plans, and say why the invalid ones fail.", "_validate"),
        "check": Command("Look for mistakes of logic in a domain and its problems.", "_check"),
        "formalize": Command(
            "Have an LLM write PDDL from plain words, test it, and plan.", "_formalize"
        ),
        "serve": Command("Keep a planner warm, and answer JSON lines on stdin.", "_serve"),
        "mcp": Command("Offer check, plan, validate and step as tools to an LLM agent.", "_mcp"),
        "learn": Command(
            "Train a Plansformer for a domain, so that S1 solves its problems.", "_learn"
        ),
        "generate": Command("Write a bundled domain and random problems for it.", "_generate"),
        "grid": Command(
            "Compare S1 alone, S2 alone and SOFAI at navigating grids with constraints.", "_grid"
        ),
        "sweep": Command(
            "Run every configuration on every problem, here or on a cluster.", "_sweep"
        ),
        "report": Command(
            "Print a sweep's tables, and write them with its plots to DIR/report.html.", "_report"
        ),
        "csp": _CSP,
        "t5": _T5,
    },
)


def find_command(words: list[str]) -> tuple[str, Command, list[str]]:
    """The command that `words` start with: its full name, itself, and the words that are left.

    Making argparse's subparsers would slow every start, so they are made only if there is none.
    """
    name = "sofai"
    found: Command | Group = _SOFAI
    while isinstance(found, Group):
        if not words or words[0] not in found.commands:
            _exit_without_command(name, found, words)
        name, found, words = f"{name} {words[0]}", found.commands[words[0]], words[1:]
    return name, found, words


def _exit_without_command(name: str, group: Group, words: list[str]) -> NoReturn:
    """Show a group's help or the version, or say why `words` name none of its commands."""
    parser = Parser(name, description=group.summary)
    parser.add_argument("--version", action="version", version=f"sofai {__version__}")
    listing = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command_name, command in group.commands.items():
        listing.add_parser(command_name, help=command.summary)
    parser.parse_args(words[:1])
    parser.print_help()
    sys.exit(BAD_INPUT)
