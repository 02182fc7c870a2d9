"""The stream of replies, written so that a client which stops reading cannot hold up the end."""

import select
import threading
import time
from math import inf
from typing import BinaryIO

_WAKE_SECONDS = 0.1  # a signal's handler runs at least this often while the main thread waits
_PATIENCE_SECONDS = 1.0  # for a client that reads nothing, once the server is ending


class Output:
    """Threads can share it. Once it `is_lost`, all further lines are dropped."""

    def __init__(self, stream: BinaryIO) -> None:
        self.is_lost = False
        self._stream = stream
        self._lock = threading.Lock()
        self._patience = inf
        self._unwritten = memoryview(
            b""
        )  # a signal can interrupt a line, and the next write ends it

    def write(self, line: bytes) -> None:
        while not self._lock.acquire(timeout=_WAKE_SECONDS):
            pass
        try:
            self._flush()
            self._unwritten = memoryview(line)
            self._flush()
        except OSError:
            self.is_lost = True
        finally:
            self._lock.release()

    def stop_waiting_for_reader(self) -> None:
        """From now on, a client that does not read counts as lost."""
        self._patience = _PATIENCE_SECONDS

    def check_reader(self) -> None:
        """Notice that the other end of a pipe is closed."""
        watch = select.poll()
        watch.register(self._stream, select.POLLERR | select.POLLHUP)
        if any(event & (select.POLLERR | select.POLLHUP) for _, event in watch.poll(0)):
            self.is_lost = True

    def _flush(self) -> None:
        while self._unwritten and not self.is_lost:
            written = self._stream.write(self._unwritten[: self._wait_for_room()])
            self._unwritten = self._unwritten[written or 0 :]

    def _wait_for_room(self) -> int:
        """The number of bytes that can be written without blocking."""
        began = time.monotonic()
        while not select.select([], [self._stream], [], _WAKE_SECONDS)[1]:
            if time.monotonic() - began > self._patience:
                raise TimeoutError
        return select.PIPE_BUF
