"""A text space that an `AsyncVectorEnv` can pass through shared memory.

That class reads the memory once, when it is made, and expects what it read to follow later writes,
as an array does. Gymnasium's own `Text` gives it strings, which stay as they were.
"""

import ctypes
import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

_MOST_BYTES_PER_CHARACTER = 4  # in UTF-8


class SharedText(spaces.Text):
    """Each environment has a buffer of UTF-8, in which a NUL ends the text."""


class _CurrentTexts(Sequence[str]):
    """The texts that the buffers hold now. The copy that the vector hands out is a tuple."""

    def __init__(self, buffers: Sequence[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index].value.decode()

    def __deepcopy__(self, memo: object) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(SharedText)
def _create(space: SharedText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    size = _MOST_BYTES_PER_CHARACTER * space.max_length
    return tuple(ctx.Array(ctypes.c_char, size) for _ in range(n))


@write_to_shared_memory.register(SharedText)
def _write(space: SharedText, index: int, value: str, shared_memory: Any) -> None:
    shared_memory[index].value = value.encode()


@read_from_shared_memory.register(SharedText)
def _read(space: SharedText, shared_memory: Any, n: int = 1) -> Any:
    return _CurrentTexts(shared_memory)
