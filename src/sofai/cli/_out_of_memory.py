"""Saying which file a command was working on when the memory ran out."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def working_on(file: str | os.PathLike[str]) -> Iterator[None]:
    """A `MemoryError` from this block gets the file's name as a note."""
    try:
        yield
    except MemoryError as error:
        error.add_note(os.fspath(file))
        raise


def out_of_memory_message(error: MemoryError) -> str:
    files = getattr(error, "__notes__", None)
    return f"{files[0]}: out of memory" if files else "out of memory"
