"""Lines in, lines out, and the threads between them.

The calling thread reads. It answers what takes no time itself, and so in order, and hands the
other requests to the workers.
"""

import json
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import BinaryIO

from sofai import __version__
from sofai.cli._serve.operations import Operations, Reply, error_reply
from sofai.cli._serve.output import Output
from sofai.cli._serve.request import PROTOCOL_VERSION, Request, check, decoded, id_of
from sofai.errors import InputError, SofaiError

MOST_LINE_BYTES = 16 << 20
_SKIPPED_BYTES = 1 << 16  # of an oversized line, at a time
# With this many requests waiting for a worker, reading pauses, so that memory stays bounded.
_MOST_WAITING = 256
_WATCH_SECONDS = 0.02  # between looks for a client that has left while work remains


class Server:
    def __init__(self, operations: Operations, replies: BinaryIO, workers: int) -> None:
        self._operations = operations
        self._output = Output(replies)
        self._workers = ThreadPoolExecutor(workers, "sofai-serve")
        self._room = workers + _MOST_WAITING
        self._open: dict[threading.Event, str | int | None] = {}  # each request's stop, and its id
        self._unanswered = 0  # the open requests, and those whose last reply is being written
        self._open_changed = threading.Condition()

    @property
    def has_lost_client(self) -> bool:
        return self._output.is_lost

    def serve(self, requests: BinaryIO) -> None:
        """Answer until the input ends and its requests are done. Ctrl-C cancels them."""
        try:
            for line in _lines(requests):
                if self.has_lost_client:
                    break
                self._take(line)
                self._wait_for_fewer_than(self._room)
            self._wait_for_fewer_than(1)
        finally:
            self._output.stop_waiting_for_reader()
            self._cancel(lambda request_id: True)
            self._workers.shutdown()

    def _take(self, line: bytes | None) -> None:
        request: Request = {}
        try:
            if line is None:
                raise InputError(f"the line is over the limit of {MOST_LINE_BYTES >> 20} MiB")
            request = decoded(line)
            check(request)
            reply = self._start(request)
        except Exception as error:
            reply = _reply_to_failure(request, error)
        if reply is not None:
            self._send(request, reply)

    def _start(self, request: Request) -> Reply | None:
        """The reply, or None if a worker will give it."""
        match request["op"]:
            case "version":
                return {"version": PROTOCOL_VERSION, "sofai": __version__}
            case "domain":
                return self._operations.name_domain(request)
            case "cancel":
                found = self._cancel(lambda request_id: request_id == request["target"])
                return {"cancelled": found}
            case "dispatch":
                return self._operations.dispatch(request)
            case "report":
                return self._operations.dispatchers.report(request)
        request = self._operations.with_names_looked_up(request)
        stop = threading.Event()
        with self._open_changed:
            self._open[stop] = id_of(request)
            self._unanswered += 1
        self._workers.submit(self._work, request, stop)
        return None

    def _work(self, request: Request, stop: threading.Event) -> None:
        try:
            reply = self._operations.answer(request, stop, partial(self._send, request))
        except Exception as error:
            reply = _reply_to_failure(request, error)
        with self._open_changed:
            del self._open[stop]
        try:
            self._send(request, reply)
        finally:
            with self._open_changed:
                self._unanswered -= 1
                self._open_changed.notify()

    def _cancel(self, is_meant: Callable[[str | int | None], bool]) -> bool:
        with self._open_changed:
            stops = [stop for stop, request_id in self._open.items() if is_meant(request_id)]
        for stop in stops:
            stop.set()
        return bool(stops)

    def _wait_for_fewer_than(self, count: int) -> None:
        with self._open_changed:
            while self._unanswered >= count and not self.has_lost_client:
                self._open_changed.wait(_WATCH_SECONDS)
                self._output.check_reader()

    def _send(self, request: Request, reply: Reply) -> None:
        self._output.write(json.dumps({"id": id_of(request)} | reply).encode() + b"\n")
        if self.has_lost_client:
            self._cancel(lambda request_id: True)


def _lines(stream: BinaryIO) -> Iterator[bytes | None]:
    """The lines that are not blank. One that is too long is skipped, and stands here as None."""
    while line := stream.readline(MOST_LINE_BYTES + 1):
        if len(line) > MOST_LINE_BYTES and not line.endswith(b"\n"):
            yield None
            while line and not line.endswith(b"\n"):
                line = stream.readline(_SKIPPED_BYTES)
        elif not line.isspace():
            yield line


def _reply_to_failure(request: Request, error: Exception) -> Reply:
    if isinstance(error, MemoryError):
        error = SofaiError("out of memory")
    if not isinstance(error, SofaiError):
        traceback.print_exception(error)
        error = SofaiError(f"the server failed: {type(error).__name__}: {error}")
    return error_reply(request, error)
