"""Whether a reply starts inside its thinking, because the prompt holds the opening tag.

Such a reply has no tag at all if it is cut off, and its musings would be read as its answer. Where
the prompt is not at hand, only its wording can tell.
"""

import re

from sofai.pddl import Task

OPENING_TAG = "<think>\n"

_NAMES = "(?:think|thinking|thought|reasoning)"  # those that the reader of replies knows
_OPENING = rf"(?:<{_NAMES}>|\[think\]|analysis<\|message\|>)"
_OPENS = re.compile(_OPENING, re.IGNORECASE)
_CLOSES = re.compile(rf"</{_NAMES}>|\[/think\]|final<\|message\|>", re.IGNORECASE)
# Anywhere else, the tag is only mentioned, as in an instruction to use it.
_LEAVES_OPEN = re.compile(rf"^[ \t]*{_OPENING}|{_OPENING}\s*\Z", re.IGNORECASE | re.MULTILINE)
# How thinking is worded in English. An answer does not end in doubt.
_DOUBT = (
    r"hm+\b|(?:wait|alternatively)\s*[,.:!]|but (?:wait|maybe|first)\b"
    r"|let me (?!know)|let's (?:see|think|try)\b"
)
_INTENT = r"(?:okay|actually)\s*[,.:!]|i (?:should|need to|must)\b"
_DOUBTS = re.compile(rf"\b(?:{_DOUBT})", re.IGNORECASE)
_MUSES = re.compile(rf"\b(?:{_DOUBT}|{_INTENT})", re.IGNORECASE)
# A list's item, a comment and "Total cost: 4" are whole without a full stop.
_UNFINISHED_PROSE = re.compile(r"[A-Za-z][^:]*[a-z,]")
_LEAST_WORDS_OF_A_SENTENCE = 4  # "End of plan" needs no full stop


def ends_in_thinking(prompt: str) -> bool:
    after_last_closing = _CLOSES.split(prompt)[-1]
    return _LEAVES_OPEN.search(after_last_closing) is not None


def closes_unopened_thinking(reply: str) -> bool:
    """Whether the reply shows that its prompt held the opening tag."""
    closing = re.search(rf"</{_NAMES}>|\[/think\]", reply, re.IGNORECASE)
    return closing is not None and not _OPENS.search(reply, 0, closing.start())


def reads_as_cut_off_thinking(task: Task, reply: str) -> bool:
    """Whether a reply muses, closes no thinking, and stops in mid-thought."""
    last_line = reply.rstrip().rpartition("\n")[2]
    # The last line comes first, since searching the whole reply takes longer than judging it.
    if not _stops_in_mid_thought(task, last_line):
        return False
    return _CLOSES.search(reply) is None and _MUSES.search(reply) is not None


def _stops_in_mid_thought(task: Task, last_line: str) -> bool:
    if last_line.endswith((">", "```")):
        return False
    if last_line.count("(") > last_line.count(")"):
        return True
    if task.extract_plan(last_line):
        return False
    if _DOUBTS.search(last_line):
        return True
    is_sentence = len(last_line.split()) >= _LEAST_WORDS_OF_A_SENTENCE
    return is_sentence and _UNFINISHED_PROSE.fullmatch(last_line) is not None
