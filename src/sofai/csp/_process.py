"""The parent's end of the model's process. All that comes from there is untrusted."""

import json
import os
import selectors
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, Self

from sofai._system.workspace import Workspace
from sofai.csp import _sandbox as sandbox
from sofai.csp._libraries.interface import Library
from sofai.errors import ToolError

# The parent holds both in its own memory, so a model must not be able to send without end.
MOST_PRINTED_BYTES = 1 << 20
MOST_REPLY_BYTES = 64 << 20

# Starting takes a fraction of a second. This is long enough to tell a hang from a busy machine.
_START_SECONDS = 60.0
# A process that has closed its pipes is about to end, so it gets a moment even at the deadline.
_LEAST_EXIT_SECONDS = 0.1
# The system refuses a very long wait, so one is made of shorter waits.
_LONGEST_WAIT_SECONDS = 3600.0
# No pipe holds more, so one read empties it.
_READ_BYTES = 1 << 20
# The cause of a failed start stands at the end of what was printed.
_QUOTED_CHARACTERS = 600


class End(Enum):
    """How an exchange with the model's process ended."""

    REPLIED = auto()
    EXITED = auto()
    TIMEOUT = auto()
    PRINTED_TOO_MUCH = auto()
    RETURNED_TOO_MUCH = auto()
    GARBLED = auto()  # The reply was no JSON object.


@dataclass(slots=True)
class Reply:
    """What came of one request: the child's JSON object, and what the model printed."""

    end: End
    data: dict[str, Any] = field(default_factory=dict)
    printed: str = ""
    exit_status: int | None = None
    seconds: float = 0.0


class ModelProcess:
    """A sandboxed process that runs a model on one instance after another.

    It starts at once, so that it loads the library while the parent checks the model's syntax.
    Requests go to its stdin, and replies come on a pipe of their own, apart from what the model
    prints.
    """

    def __init__(self, sandbox_name: str, library: Library | None, memory_bytes: int) -> None:
        self._title = "Python" if library is None else library.title
        self._sandbox_name = sandbox_name
        self._ready = False
        with ExitStack() as stack:
            self._interrupted, self._interrupter = os.pipe()
            stack.callback(os.close, self._interrupted)
            stack.callback(os.close, self._interrupter)
            self._replies, childs_end = os.pipe()
            stack.callback(os.close, self._replies)
            try:
                workspace = stack.enter_context(Workspace())
                self._child = workspace.start(
                    sandbox.command(sandbox_name, library, childs_end, memory_bytes),
                    sandbox.environment(),
                    stdin=subprocess.PIPE,
                    pass_fds=[childs_end],
                )
            except OSError as error:
                raise ToolError(f"cannot start the model's process: {error}") from error
            finally:
                os.close(childs_end)
            assert self._child.stdin and self._child.stdout
            self._requests = self._child.stdin.fileno()
            self._output = self._child.stdout.fileno()
            # A child that has stopped reading must not hold the parent past its deadline.
            os.set_blocking(self._requests, False)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    def interrupt(self) -> None:
        """Make another thread's wait for this process end at once, as if its time were up."""
        os.write(self._interrupter, b".")

    def run(self, request: dict[str, Any], seconds: float) -> Reply:
        """Send a request. After any end but `REPLIED`, the process is of no more use."""
        self.await_start()
        line = json.dumps(request | {"seconds": seconds}) + "\n"
        return self._exchange(line.encode(), seconds)

    def await_start(self) -> None:
        """The child sends one empty reply once it is confined and has loaded the library."""
        if self._ready:
            return
        greeting = self._exchange(b"", _START_SECONDS)
        if greeting.end is not End.REPLIED:
            cause = greeting.printed.strip()[-_QUOTED_CHARACTERS:] or greeting.end.name.lower()
            raise ToolError(f"{self._title} did not start (sandbox: {self._sandbox_name}): {cause}")
        self._ready = True

    def _exchange(self, request: bytes, seconds: float) -> Reply:
        printed = bytearray()
        started = time.monotonic()
        end, data = self._communicate(request, started + seconds, printed)
        text = printed.decode(errors="replace")
        return Reply(end, data or {}, text, self._child.returncode, time.monotonic() - started)

    def _communicate(
        self, unsent: bytes, deadline: float, printed: bytearray
    ) -> tuple[End, dict[str, Any] | None]:
        """Write a request while reading both pipes, until a reply, a limit or the child's exit."""
        received = bytearray()
        data = None
        with selectors.DefaultSelector() as selector:
            selector.register(self._output, selectors.EVENT_READ, data=printed)
            selector.register(self._replies, selectors.EVENT_READ, data=received)
            selector.register(self._interrupted, selectors.EVENT_READ)
            if unsent:
                selector.register(self._requests, selectors.EVENT_WRITE)

            while len(selector.get_map()) > 1:  # The pipe for interruptions never closes.
                seconds_left = deadline - time.monotonic()
                if seconds_left <= 0:
                    return End.TIMEOUT, None
                for pipe, _ in selector.select(min(seconds_left, _LONGEST_WAIT_SECONDS)):
                    if pipe.fd == self._interrupted:
                        return End.TIMEOUT, None
                    if pipe.fd == self._requests:
                        unsent = _write_some(pipe.fd, unsent)
                        if not unsent:
                            selector.unregister(pipe.fd)
                    elif chunk := os.read(pipe.fd, _READ_BYTES):
                        pipe.data.extend(chunk)
                    else:
                        selector.unregister(pipe.fd)

                if len(printed) > MOST_PRINTED_BYTES:
                    return End.PRINTED_TOO_MUCH, None
                if len(received) > MOST_REPLY_BYTES:
                    return End.RETURNED_TOO_MUCH, None
                if data is None and received.endswith(b"\n"):
                    data = _decode(received)
                    if data is None:
                        return End.GARBLED, None
                    # A child that aborts is read to its end, as Choco prints the cause.
                    if "aborted" not in data:
                        return End.REPLIED, data

        try:
            self._child.wait(max(deadline - time.monotonic(), _LEAST_EXIT_SECONDS))
        except subprocess.TimeoutExpired:
            return End.TIMEOUT, None
        return End.EXITED, data


class ModelProcesses:
    """The processes of one model. Each is used again for as long as it replies.

    The first starts at once. Only one thread may use this, as a process dies with the thread that
    started it.
    """

    def __init__(self, sandbox_name: str, library: Library, memory_bytes: int) -> None:
        self._start = partial(ModelProcess, sandbox_name, library, memory_bytes)
        self._cleanup = ExitStack()
        self._idle: list[ModelProcess] = []
        self._idle.append(self.take())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def take(self) -> ModelProcess:
        return self._idle.pop() if self._idle else self._cleanup.enter_context(self._start())

    def give_back(self, process: ModelProcess, reply: Reply) -> None:
        if reply.end is End.REPLIED:
            self._idle.append(process)
        else:
            process.close()

    def await_start(self) -> None:
        """Wait until a process is ready, so that its start does not count against the model."""
        self._idle.append(self.take())
        self._idle[-1].await_start()

    def run(self, request: dict[str, Any], seconds: float) -> Reply:
        process = self.take()
        reply = process.run(request, seconds)
        self.give_back(process, reply)
        return reply


def _write_some(descriptor: int, data: bytes) -> bytes:
    """Write what the pipe takes now, and return the rest."""
    try:
        written = os.write(descriptor, data)
    except BrokenPipeError:
        return b""
    return data[written:]


def _decode(line: bytearray) -> dict[str, Any] | None:
    try:
        data = json.loads(line, parse_constant=int)  # int() refuses NaN and Infinity.
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None
