"""CSV files that a spreadsheet reads as they were meant."""

import re

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would take for something other than text: a formula, a number, a date or time,
# or a truth value.
_NOT_TEXT = re.compile(
    r"\s*([-=+@\uff0d\uff1d\uff0b\uff20].*|[$(]?[\d.][-\d\s.,:/%)]*(e[-+]?\d+)?|true|false"
    rf"|{_MONTH}[- /]?\d[-\d ,/]*|\d\d?[- /]?{_MONTH}[-\d ,/]*|\d[\d:]* ?[ap]m)\s*",
    re.IGNORECASE | re.DOTALL,
)


def as_text(text: str) -> str:
    """A leading apostrophe tells a spreadsheet that a cell is text."""
    return f"'{text}" if _NOT_TEXT.fullmatch(text) else text


def from_text(cell: str) -> str:
    """The text that `as_text` was given."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


def csv_bytes(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte order mark. Other readers are spared it if possible."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")
