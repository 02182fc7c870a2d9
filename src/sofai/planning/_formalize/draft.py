"""A domain and a problem as an LLM writes them, and finding them in its reply."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_BLOCK = re.compile(r"^[ \t]*```[ \t]*([^\n`]*)\n(.*?)(?:```[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_DEFINITION = re.compile(r";[^\n]*|\(\s*define\s*\(\s*(domain|problem)\b", re.IGNORECASE)


class Draft(NamedTuple):
    domain: str
    problem: str


def blocks_in(reply: str) -> list[tuple[str, str]]:
    """The label, in lower case, and the text of each code block."""
    return [(label.strip().lower(), text) for label, text in _BLOCK.findall(reply)]


def fenced(text: str, label: str = "pddl") -> str:
    return f"```{label}\n{text.strip()}\n```"


def files_in(reply: str) -> dict[str, str]:
    """The last "domain" and the last "problem", with or without code blocks around them."""
    in_blocks = [file for _, text in blocks_in(reply) for file in _files(text, is_block=True)]
    return dict(in_blocks or _files(reply, is_block=False))


def _files(text: str, is_block: bool) -> Iterator[tuple[str, str]]:
    """A file reaches to the next one, since its parentheses may not match."""
    found = [each for each in _DEFINITION.finditer(text) if each[1]]
    starts = [each.start() for each in found]
    if is_block and starts:
        lines_above = text[: starts[0]].splitlines()
        if all(line.lstrip()[:1] in ("", ";") for line in lines_above):
            starts[0] = 0  # so that those comments are kept
    for definition, (start, end) in zip(found, pairwise([*starts, len(text)]), strict=True):
        file = text[start:end] if is_block else _without_closing_prose(text[start:end])
        yield definition[1].lower(), file.strip() + "\n"


def _without_closing_prose(text: str) -> str:
    lines = text.splitlines()
    while len(lines) > 1 and not lines[-1].lstrip().startswith(("(", ")", ":", ";")):
        lines.pop()
    return "\n".join(lines)
