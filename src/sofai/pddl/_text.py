"""Files and plans as text for the compiled core."""

from __future__ import annotations

import os

from sofai._native import MAX_TEXT_BYTES
from sofai.errors import InputError

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from collections.abc import Iterable

    FilePath = str | os.PathLike[str]
    Fact = str | tuple[str, ...] | list[str]
    Goal = Fact | tuple[str, Fact]
    TimedLiteral = tuple[float, Goal | tuple[str, Fact, float | str | None]]
    PlanLike = str | Iterable[str | Iterable[str]]

# UTF-16 has a NUL byte beside every ASCII character, so the first few are enough to tell.
_TESTED_FOR_UTF16 = 64


class ReadOnce(str):
    """The path of a file that `read_text` reads only the first time, since it may be a pipe."""

    text: str | None = None


def read_text(path: FilePath) -> str:
    """Bytes that are not UTF-8 become U+FFFD, which the readers allow only in comments."""
    if isinstance(path, ReadOnce):
        if path.text is None:
            path.text = read_text(str(path))
        return path.text
    try:
        data = _read_within_limit(path)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: {error.strerror}") from None
    return decoded(data, path)


def decoded(data: bytes | None, path: FilePath) -> str:
    """The text of a file, whose `data` is None if there was too much of it."""
    if data is None:
        raise InputError(f"{path}: the file is over the limit of {MAX_TEXT_BYTES >> 20} MiB")
    # The codec "utf-8-sig" would do the same, but it must be imported and is written in Python.
    return data.decode("utf-8", "replace").removeprefix("\ufeff")


def read_plan(path: FilePath) -> str:
    """A plan in another encoding is bad input, and must not be scored as an invalid plan."""
    text = read_text(path)
    is_bare_mark = text == "\ufffd\ufffd"  # an empty plan has only UTF-16's byte order mark
    if is_bare_mark or "\0" in text[:_TESTED_FOR_UTF16]:
        raise InputError(f"{os.fspath(path)}: the file is binary or UTF-16; save it as UTF-8 text")
    return text


def _read_within_limit(path: FilePath) -> bytes | None:
    """For a small file, making a file object would take longer than parsing the text."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        size = os.fstat(descriptor).st_size
        if size > MAX_TEXT_BYTES:
            return None
        data = os.read(descriptor, size)
        if not size or len(data) < size:  # a pipe has no size, and a read may stop short
            with open(descriptor, "rb", closefd=False) as rest:
                data += rest.read(MAX_TEXT_BYTES + 1 - len(data))
    finally:
        os.close(descriptor)
    return data if len(data) <= MAX_TEXT_BYTES else None


def without_colours(text: str) -> str:
    """A log that was saved from a terminal has the codes that coloured it."""
    if "\x1b" not in text:
        return text
    import re

    return re.sub(r"\x1b\[[0-9;]*[mK]", "", text)


def encodable(text: str) -> str:
    """Replace lone surrogates, which cut-off model output can hold and UTF-8 cannot."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def plan_text(plan: PlanLike) -> str:
    """A plan as text, with one step to a line. A step is text, or a name and its arguments."""
    if isinstance(plan, str):
        return encodable(plan)
    if isinstance(plan, list):
        try:
            return encodable("\n".join(plan))
        except TypeError:
            pass  # some step is not text
    try:
        if isinstance(plan, (bytes, set, frozenset, dict)):
            raise TypeError
        lines = [step if isinstance(step, str) else f"({' '.join(step)})" for step in plan]
    except TypeError:
        raise InputError(f"a plan is text or a list of steps, not {plan!r:.80}") from None
    return encodable("\n".join(lines))


def timed_parts(line: str) -> tuple[str, str, str]:
    """The start, the step and the duration in a line such as "0.000: (move r0 w1) [5.000]".

    A number that the line lacks is "".
    """
    label, bracket, rest = line.partition("(")
    names, closing, duration = rest.rpartition(")")
    return label.strip(": "), f"{bracket}{names}{closing}", duration.strip("[] ")
