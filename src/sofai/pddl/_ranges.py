"""Where a finding ends. The compiled core gives only its start."""

import re
from bisect import bisect_right
from itertools import islice

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_TOKEN = re.compile(r";[^\r\n]*|[(),]|\??[^\s();,?]+|\?")
_SECTION = re.compile(r"\(\s*(?::[^\s();]*|define\b)", re.IGNORECASE)
_MOST_TOKENS = 10_000  # of a list. A longer one is marked by its first bracket.


class Ranges:
    """Lines and columns count characters from 1, and an end is just past the last character."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(found.end() for found in _LINE_BREAK.finditer(text))]

    def end_of(self, line: int, column: int) -> tuple[int, int]:
        """The end of the word or the list that starts here. Of a section, only the keyword."""
        end = self._end_offset(self._line_starts[line - 1] + column - 1)
        end_line = bisect_right(self._line_starts, end)
        return end_line, end - self._line_starts[end_line - 1] + 1

    def excerpt(self, line: int, column: int) -> str:
        """That word or list, on one line."""
        start = self._line_starts[line - 1] + column - 1
        return " ".join(self._text[start : self._end_offset(start)].split())

    def _end_offset(self, start: int) -> int:
        if section := _SECTION.match(self._text, start):
            return section.end()
        depth = 0
        for token in islice(_TOKEN.finditer(self._text, start), _MOST_TOKENS):
            depth += (token[0] == "(") - (token[0] == ")")
            if depth <= 0:
                return token.end()
        return min(start + 1, len(self._text))
