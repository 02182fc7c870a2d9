"""Finds the code in an LLM's reply: in a tool call, or else in its text."""

import json
import re
import textwrap
from typing import Any

from sofai._llm.conversation import Answer
from sofai._llm.reply import Reply, dig
from sofai._llm.text import normalized
from sofai.csp._libraries import LIBRARIES

# A Markdown code block. The end of the reply closes one that was left open.
_CODE_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,})[^\n`]*\n(?P<code>.*?)(?:^[ \t]*(?P=fence)|\Z)",
    re.MULTILINE | re.DOTALL,
)
_ENTRY_POINT = re.compile(r"^def solve\b|verify_solutions\(", re.MULTILINE)
_LIBRARY_NAME = re.compile("|".join(library.module for library in LIBRARIES.values()))
_TOOL_CALL_TAG = re.compile(r"</?tool_call>")

# Where the code lies in a call's arguments, and in a whole call that a server left in the text.
_PATHS_TO_CODE = (("code",), ("arguments", "code"), ("parameters", "code"))


def extract_model(reply: Reply) -> Answer | None:
    """The last model in the reply, or None if it holds none."""
    return extract_code(reply, _ENTRY_POINT)


def extract_code(reply: Reply, entry_point: re.Pattern[str]) -> Answer | None:
    """The last file in the reply that has this entry point, or None if it holds none."""
    for call in reversed(reply.tool_calls):
        if code := _code_argument(call.arguments):
            # Some LLMs put a code block inside the argument.
            return Answer(_as_file(_code_in_text(code, entry_point) or code), call.id)
    if code := _code_in_text(reply.text, entry_point):
        return Answer(_as_file(code))
    return None


def _as_file(code: str) -> str:
    return normalized(code).strip("\n") + "\n"


def _code_argument(arguments: Any) -> str | None:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments, strict=False)
        except (ValueError, RecursionError):
            return None
    for path in _PATHS_TO_CODE:
        code = dig(arguments, *path)
        if isinstance(code, str) and code.strip():
            return code
    return None


def _code_in_text(text: str, entry_point: re.Pattern[str]) -> str | None:
    """The last code block that looks most like a model. Text with no block is taken as one."""
    blocks = [textwrap.dedent(match["code"]) for match in _CODE_BLOCK.finditer(text)]
    pieces = blocks or [_TOOL_CALL_TAG.sub("", text)]
    candidates = [_code_argument(piece) or piece for piece in pieces]

    models = [code for code in candidates if entry_point.search(code)]
    if not models and blocks:
        # The verifier can tell the LLM that such a model lacks its entry point.
        models = [code for code in candidates if _LIBRARY_NAME.search(code)]
    if not models:
        return None
    definitions = [code for code in models if "def solve" in code]
    return (definitions or models)[-1]
