"""The one way to run a child process: in a private folder, within limits, and leaving nothing.

When a workspace closes, its program's whole process tree is killed and its folder is removed. If
this process dies first, the workspace's guard does both. This module loads slowly, so import it
where it is used.
"""

import math
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol, Self

from sofai._system.cpu_use import CpuUse
from sofai._system.ending import Ending, Limit
from sofai._system.guard import Guard
from sofai._system.monitor import MIB, Monitor
from sofai._system.process_table import process_ids
from sofai._system.process_tree import TOKENS, ProcessTree
from sofai.errors import OutOfTime

Command = Sequence[str | Path]

# A killed program takes milliseconds to go, so it is killed that much before the deadline: by
# this share of the time, and by no more than these seconds.
_EARLY_SHARE = 0.04
_EARLY_SECONDS = 0.025
_GRACE_SECONDS = 0.01  # the longest wait for a killed program past the deadline
_CLEAN_UP_SECONDS = 5.0  # the longest wait for it at all, which is enough to free many gigabytes


class Deadline(Protocol):
    """A source of the seconds that are left, such as the agent's `Budget`."""

    @property
    def left(self) -> float: ...


class Workspace:
    """A private folder in which one program runs at a time. Use it in a `with` statement.

    `run` kills its program at the `deadline`, or once another thread has set `stop`. With
    `kill_early` it does so just before the deadline, so that the workspace is closed in time.
    There are two memory limits, both in MiB:

    - `data_limit` makes each process's allocations fail beyond it. That is exact, and lets the
      program report the cause, but a runtime that reserves memory ahead (a JVM) does not start.
    - `resident_limit` kills the program when all its processes together really hold more. It is
      checked at intervals, so the program can exceed it briefly.
    """

    def __init__(
        self,
        deadline: Deadline | None = None,
        *,
        data_limit: int | None = None,
        resident_limit: int | None = None,
        stop: threading.Event | None = None,
        kill_early: bool = True,
    ) -> None:
        self.folder = Path(tempfile.gettempdir(), f"sofai-{os.urandom(8).hex()}")
        self._kill_early = kill_early
        self.set_deadline(deadline)
        self._data_limit = data_limit
        self._resident_limit = resident_limit
        self._stop = stop
        self._token = os.urandom(8).hex()
        self._tree = ProcessTree(self._token)
        self._programs: list[subprocess.Popen[bytes]] = []
        self._running: subprocess.Popen[bytes] | None = None
        self._paused: Monitor | None = None
        self._guard: Guard | None = None

    def __enter__(self) -> Self:
        """Raises `OutOfTime` if the deadline has passed already."""
        if self.seconds_left() <= self._early_seconds:
            raise OutOfTime("out of time")
        self._guard = Guard(self.folder, self._token)
        try:
            self._tree = ProcessTree(self._token, strangers=process_ids())
            self.folder.mkdir(mode=0o700)
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the program's tree and remove the folder. A second call does nothing."""
        if self._guard is None:
            return
        self._kill()
        guard, self._guard = self._guard, None
        # Freeing gigabytes takes the kernel longer than a deadline allows, so a thread waits.
        cleaner = threading.Thread(
            target=self._clean_up, args=[guard], name="sofai-cleaner", daemon=False
        )
        try:
            cleaner.start()
        except RuntimeError:  # no threads while the interpreter shuts down
            self._clean_up(guard)
        else:
            cleaner.join(min(self.seconds_left(), _CLEAN_UP_SECONDS) + _GRACE_SECONDS)

    def set_deadline(self, deadline: Deadline | None) -> None:
        self._deadline = deadline
        self._early_seconds = 0.0
        if self._kill_early:
            self._early_seconds = min(self.seconds_left() * _EARLY_SHARE, _EARLY_SECONDS)

    def seconds_left(self) -> float:
        return math.inf if self._deadline is None else self._deadline.left

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str | None:
        """The text of a file that a program wrote, or None if it wrote none."""
        file = self.folder / name
        return file.read_text(encoding="utf-8") if file.exists() else None

    def run(
        self,
        command: Command,
        stdin: str = os.devnull,
        environment: Mapping[str, str] | None = None,
        on_poll: Callable[[float], None] | None = None,
    ) -> Ending:
        """Run a program in the folder, until it ends or is killed for a limit.

        `stdin` names a file in the folder, and `environment` is added to ours. `on_poll` is given
        the program's age in seconds at every check, and once more at its end. The status is 127 if
        there is no such program.
        """
        monitor = self._launch(command, stdin, environment)
        ending = self._finish(monitor, self._follow(monitor, on_poll))
        if on_poll is not None:
            on_poll(ending.seconds)
        return ending

    def run_slice(
        self,
        command: Command,
        stdin: str = os.devnull,
        environment: Mapping[str, str] | None = None,
    ) -> Ending | None:
        """Like `run`, but at the deadline the program's group is paused, and None is returned.

        The next call, after `set_deadline`, lets that program go on in place of starting one.
        """
        if self._paused is None:
            monitor = self._launch(command, stdin, environment)
        else:
            monitor = self._paused
            self._tree.signal_group(signal.SIGCONT)
        limit = self._follow(monitor, None)
        if limit != "time":
            return self._finish(monitor, limit)
        self._tree.signal_group(signal.SIGSTOP)
        self._paused = monitor
        return None

    def start(
        self,
        command: Command,
        environment: Mapping[str, str],
        *,
        stdin: int | IO[bytes] = subprocess.DEVNULL,
        stdout: int = subprocess.PIPE,
        stderr: int | None = subprocess.STDOUT,
        pass_fds: Collection[int] = (),
        in_folder: bool = True,
    ) -> subprocess.Popen[bytes]:
        """Start a program that the caller talks to, and holds to its own limits.

        The program leads a new session, so Ctrl-C does not reach it. It gets `environment` and the
        workspace's token, and nothing else. Its pipes are unbuffered, and close with the workspace.
        Without `in_folder` it starts in our working folder. Raises `OSError` if it cannot start.
        """
        assert self._guard is not None, "the workspace is not open"
        self._kill()
        tokens = filter(None, [os.environ.get(TOKENS), self._token])
        program = subprocess.Popen(
            command,
            bufsize=0,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            pass_fds=pass_fds,
            cwd=self.folder if in_folder else None,
            env={**environment, TOKENS: ":".join(tokens)},
            start_new_session=True,
        )
        self._programs.append(program)
        self._running = program
        self._tree.session = program.pid
        self._tree.account.begin_program()
        self._guard.watch(program.pid)
        return program

    def resident_mib(self) -> float:
        """The memory that the program and all its descendants hold now."""
        return self._tree.resident_bytes() / MIB

    @property
    def cpu_use(self) -> CpuUse:
        """That of all the programs, up to their end or the last measurement of their memory."""
        return self._tree.account.use

    def _launch(
        self, command: Command, stdin: str, environment: Mapping[str, str] | None
    ) -> Monitor:
        # A shell sets the limits and then becomes the program. It does not interpret the command.
        limits = "ulimit -c 0"
        if self._data_limit is not None:
            limits += f"; ulimit -d {self._data_limit * 1024} 2>/dev/null"
        shell = ["/bin/sh", "-c", f'{limits}; exec "$@"', "sofai"]
        variables = {**os.environ, "TMPDIR": str(self.folder), **(environment or {})}
        with (self.folder / stdin).open("rb") as source:
            program = self.start([*shell, *command], variables, stdin=source)
        return Monitor(program, self._tree)

    def _follow(self, monitor: Monitor, on_poll: Callable[[float], None] | None) -> Limit | None:
        """Wait until the program ends, or return the limit that it has reached."""
        while True:
            if self._stop is not None and self._stop.is_set():
                return "stop"
            left = self.seconds_left() - self._early_seconds
            if left <= 0:
                return "time"
            if monitor.poll(left):
                return None
            if self._resident_limit is not None and monitor.held_mib > self._resident_limit:
                return "memory"
            if on_poll is not None:
                on_poll(monitor.age)

    def _finish(self, monitor: Monitor, killed_for: Limit | None) -> Ending:
        ending = monitor.ending(killed_for)
        self._kill(just_reaped=True)
        return ending

    def _kill(self, *, just_reaped: bool = False) -> None:
        """Kill the program, if it still runs, and whatever it has started."""
        if self._running is None or self._guard is None:
            return
        if self._running.returncode is not None and not just_reaped:
            self._tree.session = None  # its id may belong to another process by now
        self._tree.kill()
        self._running = None
        self._paused = None
        self._guard.watch(None)

    def _clean_up(self, guard: Guard) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        for program in self._programs:
            with suppress(OSError), program:  # leaving this block closes its pipes and reaps it
                pass
        self._tree.wait(_CLEAN_UP_SECONDS)
        shutil.rmtree(self.folder, ignore_errors=True)  # whatever was written in the last moment
        guard.dismiss()
