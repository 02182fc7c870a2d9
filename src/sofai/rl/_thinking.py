"""Whether a reply starts inside its thinking, because the prompt holds the opening tag.

Such a reply has no tag at all if it is cut off, and its musings would be read as its answer.
"""

import re

OPENING_TAG = "<think>\n"

_NAMES = "(?:think|thinking|thought|reasoning)"  # those that the reader of replies knows
_OPENING = rf"(?:<{_NAMES}>|\[think\]|analysis<\|message\|>)"
_OPENS = re.compile(_OPENING, re.IGNORECASE)
_CLOSES = re.compile(rf"</{_NAMES}>|\[/think\]|final<\|message\|>", re.IGNORECASE)
# Anywhere else, the tag is only mentioned, as in an instruction to use it.
_LEAVES_OPEN = re.compile(rf"^[ \t]*{_OPENING}|{_OPENING}\s*\Z", re.IGNORECASE | re.MULTILINE)


def ends_in_thinking(prompt: str) -> bool:
    after_last_closing = _CLOSES.split(prompt)[-1]
    return _LEAVES_OPEN.search(after_last_closing) is not None


def closes_unopened_thinking(reply: str) -> bool:
    """Whether the reply shows that its prompt held the opening tag."""
    closing = re.search(rf"</{_NAMES}>|\[/think\]", reply, re.IGNORECASE)
    return closing is not None and not _OPENS.search(reply, 0, closing.start())
