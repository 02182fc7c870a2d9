"""Following a running program: its output, its memory and its exit."""

import os
import resource
import select
import signal
import subprocess
import sys
import time

from sofai._system.ending import Ending, Limit
from sofai._system.process_tree import ProcessTree

MIB = 1 << 20

# A program is checked often at first, so that a brief one is measured too. The interval grows
# with its age, up to the longest that a request to stop should wait.
_POLL_SHARE_OF_AGE = 0.5
_SHORTEST_POLL_SECONDS = 0.002
_LONGEST_POLL_SECONDS = 0.01
_LONGEST_SAMPLE_SECONDS = 0.03  # memory is measured less often, as that reads the process table

_KEPT_BYTES = 1 << 14  # of the end of the output, which is enough for statistics or a traceback
_PIPE_BYTES = 1 << 16  # what a pipe holds on Linux
_FIRST_NAP_SECONDS = 0.0001  # a program's exit follows the closing of its output about this soon
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes in a unit of `ru_maxrss`


class Monitor:
    """Follows a program whose output is a pipe. No call waits for longer than it is told to."""

    def __init__(self, program: subprocess.Popen[bytes], tree: ProcessTree) -> None:
        assert program.stdout is not None
        self._program = program
        self._tree = tree
        self._pipe = program.stdout.fileno()
        self._readable = select.poll()
        self._readable.register(self._pipe, select.POLLIN)
        self._pipe_is_open = True
        self._nap = _FIRST_NAP_SECONDS
        self._output = b""
        self._started = time.perf_counter()
        self._next_sample_age = 0.0
        self._last_sample = 0
        self._held_bytes = 0
        self._peak_bytes = 0

    @property
    def age(self) -> float:
        """The seconds since the program started."""
        return time.perf_counter() - self._started

    @property
    def held_mib(self) -> float:
        """The memory that the whole tree held at both of the last two samples.

        One sample is not trusted, because a process that is just starting another counts twice.
        """
        return self._held_bytes / MIB

    def poll(self, most_seconds: float) -> bool:
        """Follow the program for one interval, and return whether it has ended."""
        interval = max(self.age * _POLL_SHARE_OF_AGE, _SHORTEST_POLL_SECONDS)
        if self._wait(min(interval, _LONGEST_POLL_SECONDS, most_seconds)):
            return True
        if self.age >= self._next_sample_age:
            self._sample_memory()
        return False

    def ending(self, killed_for: Limit | None) -> Ending:
        """The account of a program that has ended, or that is about to be killed."""
        status = -signal.SIGKILL if self._program.returncode is None else self._program.returncode
        peak_mib = self._peak_bytes / MIB if self._peak_bytes else None
        return Ending(status, self._output.decode(errors="replace"), self.age, peak_mib, killed_for)

    def _wait(self, seconds: float) -> bool:
        """Collect output for at most `seconds`, and return whether the program has ended."""
        end = time.perf_counter() + seconds
        while not self._reap():
            left = end - time.perf_counter()
            if left <= 0:
                return False
            if self._pipe_is_open:
                self._read(left)
            else:
                time.sleep(min(self._nap, left))
                self._nap = min(2 * self._nap, _LONGEST_POLL_SECONDS)
        self._read(0)  # its last words, in case something that it started keeps the pipe open
        return True

    def _sample_memory(self) -> None:
        sample = self._tree.resident_bytes()
        self._held_bytes = min(sample, self._last_sample)
        self._last_sample = sample
        self._peak_bytes = max(self._peak_bytes, self._held_bytes)
        age = self.age
        self._next_sample_age = age + min(age * _POLL_SHARE_OF_AGE, _LONGEST_SAMPLE_SECONDS)

    def _read(self, seconds: float) -> None:
        if self._readable.poll(seconds * 1000):
            chunk = os.read(self._pipe, _PIPE_BYTES)
            self._output = (self._output + chunk)[-_KEPT_BYTES:]
            self._pipe_is_open = bool(chunk)

    def _reap(self) -> bool:
        """Collect the exit status if there is one, and with it the kernel's record of its use."""
        try:
            pid, status, usage = os.wait4(self._program.pid, os.WNOHANG)
        except ChildProcessError:  # the application ignores SIGCHLD, so no status is kept
            return self._program.poll() is not None
        if pid == 0:
            return False
        self._program.returncode = os.waitstatus_to_exitcode(status)
        self._tree.account.note_cpu_seconds(usage.ru_utime + usage.ru_stime)
        # The kernel's peak misses no moment. But a child inherits ours, so only a higher one is
        # the program's own.
        if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            self._peak_bytes = max(self._peak_bytes, usage.ru_maxrss * _MAXRSS_UNIT)
        return True
