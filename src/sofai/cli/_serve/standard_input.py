"""Standard input, read so that a signal never waits for the next line.

Python runs a signal's handler in the main thread. If the system hands the signal to a worker, or
it comes just before a read, that read is not interrupted, and the handler would wait for its end.
"""

import io
import os
import select
import sys
from typing import Any, BinaryIO

from sofai.errors import InputError

_WAKE_SECONDS = 0.1


class _WakefulInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not select.select([sys.stdin], [], [], _WAKE_SECONDS)[0]:
            pass  # any pending handler runs here
        return os.readv(sys.stdin.fileno(), [buffer])


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("cannot read the requests: the input is closed")
    return io.BufferedReader(_WakefulInput())
