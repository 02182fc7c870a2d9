"""The record of a run, one JSON object a line, and its replay without a server.

The first line is a header with the format and its version. Each later line has an "event". The
client writes an "exchange" for each request, and a run ends with a "result" that has a "status".
An instance adds events of its own.
"""

import json
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Lock
from typing import Any, Self

from sofai._llm.endpoint import Response, redact
from sofai._options import PathLike
from sofai._system.text import read_text
from sofai.core import GaveUp
from sofai.errors import InputError, OutOfTime


@dataclass(frozen=True, slots=True, kw_only=True)
class TranscriptFormat:
    """The transcripts of one instance."""

    name: str
    version: int
    command: str  # The command that writes them, for error messages.
    events: Mapping[str, tuple[str, ...]]  # Its own events, each with the texts a replay reads.


class Transcript:
    """Writes each line at once, so that an interrupted run leaves its record.

    An earlier transcript stays until there is an exchange or a result to take its place. With no
    `path` nothing is written. None of the `api_keys` reaches the file.
    """

    def __init__(
        self, path: PathLike | None, file_format: TranscriptFormat, api_keys: Sequence[str]
    ) -> None:
        self._path = None if path is None else Path(path)
        self._format = file_format
        self._api_keys = tuple(api_keys)
        self._held_lines: list[str] = []  # They wait while the file is an earlier transcript.
        self._lock = Lock()

    def withhold(self, api_key: str) -> None:
        """Keep a further key out of the file."""
        self._api_keys += (api_key,)

    def start(self, **header: Any) -> None:
        """Begin with the header. A file that is no transcript, or not writable, is refused."""
        if self._path is None:
            return
        line = self._line({"format": self._format.name, "version": self._format.version} | header)
        if not (self._path.is_file() and self._path.stat().st_size):
            _write(self._path, "w", line)
            return
        try:
            Recording(self._path, self._format)
        except InputError as error:
            raise InputError(f"{error}; it was not overwritten") from error
        _write(self._path, "a", "")
        self._held_lines = [line]

    def write(self, event: str, **fields: Any) -> None:
        if self._path is None:
            return
        line = self._line({"event": event} | fields)
        with self._lock:
            if not self._held_lines:
                _write(self._path, "a", line)
            elif event in ("exchange", "result"):
                _write(self._path, "w", "".join([*self._held_lines, line]))
                self._held_lines.clear()
            else:
                self._held_lines.append(line)

    def _line(self, record: dict[str, Any]) -> str:
        line = json.dumps(record)
        for key in self._api_keys:
            line = redact(line, key)
        return line + "\n"


def _write(path: Path, mode: str, text: str) -> None:
    try:
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


class Recording:
    """A transcript as it is read back. A replay takes its inputs, and none of its verdicts."""

    def __init__(self, path: PathLike, file_format: TranscriptFormat) -> None:
        records = _read_records(path)
        first_record = records[0][1] if records else None
        self.header = _checked_header(first_record, path, file_format)
        self._events: list[dict[str, Any]] = []
        for line_number, record in records[1:]:
            if not _is_event(record, file_format):
                raise InputError(f"the transcript {path} is damaged at line {line_number}")
            self._events.append(record)

    def last(self, event: str, field: str) -> Any:
        """A field of the last event of this name, or None if there is no such event."""
        for record in reversed(self._events):
            if record["event"] == event:
                return record[field]
        return None

    def channel(self, role: str) -> "Replay":
        """A channel that gives the responses which the LLM in this role got."""
        responses = [
            record["response"]
            for record in self._events
            if record["event"] == "exchange" and record["role"] == role
        ]
        timed_out = self.last("result", "status") == "timeout"
        return RecordedRun(responses, OutOfTime if timed_out else GaveUp)


def _read_records(path: PathLike) -> list[tuple[int, Any]]:
    """The number and the value of each line that is not blank. What is not JSON reads as None."""
    records = []
    for number, line in enumerate(read_text(path, "transcript").split("\n"), 1):
        if not line.strip():
            continue
        try:
            records.append((number, json.loads(line)))
        except (ValueError, RecursionError):
            records.append((number, None))
    return records


def _checked_header(record: Any, path: PathLike, file_format: TranscriptFormat) -> dict[str, Any]:
    match record:
        case {"format": file_format.name, "version": file_format.version}:
            return dict(record)
        case {"format": file_format.name, "version": version}:
            raise InputError(
                f"{path} has version {version!r}; this sofai reads {file_format.version}"
            )
    raise InputError(f"{path} is no transcript of `{file_format.command}`")


def _is_event(record: Any, file_format: TranscriptFormat) -> bool:
    match record:
        case {"event": "exchange", "role": str(), "response": dict(response)}:
            return _is_response(response)
        case {"event": "result", "status": _}:
            return True
        case {"event": str(event)} if event in file_format.events:
            return all(isinstance(record.get(name), str) for name in file_format.events[event])
    return False


def _is_response(response: Response) -> bool:
    match response:
        case {"status": int(), "body": _, "retry_after": None | int() | float()}:
            return "failure" not in response
    return "failure" in response and response.keys() <= {"failure", "body"}


class Replay:
    """A channel that gives recorded responses in order, and then raises `ending`."""

    def __init__(self, responses: list[Response], ending: type[Exception]) -> None:
        self._responses = deque(responses)
        self._ending = ending

    def complete(self, request: dict[str, Any], seconds: float) -> Response:
        return self._next()

    def list_models(self, seconds: float) -> Response:
        return self._next()

    def wait(self, seconds: float) -> None:
        """A replay has no server to wait for."""

    def until(self, stop: Event | None) -> Self:
        return self

    def _next(self) -> Response:
        if not self._responses:
            raise self._ending("the transcript holds no further reply")
        return self._responses.popleft()


class RecordedRun(Replay):
    """The replay of a transcript."""

    @property
    def went_on(self) -> bool:
        """Whether the run sent a further request, as a release with a shorter prompt may have."""
        return bool(self._responses)
