"""The rows of a sweep as they arrive, a line of JSON each.

A line counts once its newline is written, so a process that is killed leaves at most one unfinished
line, at the end. Unlike a database, such a file can be on a cluster's network disk.

A line with `withdrawn` takes back a run's row, so that the run can be made again.
"""

import json
import os
import time
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from sofai.errors import InputError
from sofai.pddl._text import encodable
from sofai.sweep._model import Row
from sofai.sweep._outages import had_outage

_ABSENT = -1
_SYNC_SECONDS = 5.0  # a power cut loses this much work; a sync for each row would slow short runs


def line_of(row: Row) -> bytes:
    return encodable(json.dumps(row, ensure_ascii=False, separators=(",", ":"))).encode() + b"\n"


class Journal:
    """Run numbers are below `size`. Only each row's offset in the file is kept in memory."""

    def __init__(self, file: BinaryIO, path: Path, size: int) -> None:
        self.count = 0
        self.outages: set[int] = set()  # the runs whose rows, when the file was opened, had one
        self._file = file
        self._synced = time.monotonic()
        self._offsets = array("q", [_ABSENT]) * size
        self._end = 0
        file.seek(0)
        for number, text in enumerate(file, 1):
            if not text.endswith(b"\n"):
                break
            try:
                row = json.loads(text)
                run = row["run"]
                sound = run >= 0 and self.has(run) == ("withdrawn" in row)
            except (ValueError, LookupError, TypeError):
                sound = False
            if not sound:
                raise InputError(
                    f"{path} is damaged at line {number}: delete that line and those after it, "
                    "and their runs are made again"
                )
            if "withdrawn" in row:
                self._unindex(run, len(text))
            else:
                self._index(run, len(text))
            if had_outage(row):
                self.outages.add(run)

    def prepare_to_add(self, size: int) -> None:
        """Drop an unfinished last line, and make room for the run numbers below `size`."""
        self._file.truncate(self._end)
        self._offsets += array("q", [_ABSENT]) * (size - len(self._offsets))

    def has(self, run: int) -> bool:
        return self._offsets[run] != _ABSENT

    def has_any(self, runs: range) -> bool:
        return self.count_missing(runs) < len(runs)

    def count_missing(self, runs: range) -> int:
        return self._offsets[runs.start : runs.stop].count(_ABSENT)

    def add(self, run: int, text: bytes) -> None:
        if self.has(run):
            return
        self._append(text)
        self._index(run, len(text))
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def withdraw(self, run: int) -> None:
        if self.has(run):
            text = line_of({"run": run, "withdrawn": True})
            self._append(text)
            self._unindex(run, len(text))

    def read(self, run: int) -> bytes:
        self._file.seek(self._offsets[run])
        return self._file.readline()

    def lines(self, ranges: Iterable[range]) -> Iterator[bytes]:
        """The lines that these runs have, in the order given."""
        return map(self.read, filter(self.has, chain.from_iterable(ranges)))

    def rows(self, ranges: Iterable[range]) -> Iterator[Row]:
        return map(json.loads, self.lines(ranges))

    def _append(self, text: bytes) -> None:
        self._end = self._file.seek(0, os.SEEK_END)  # Ctrl-C may have cut the last call short
        self._file.write(text)
        self._file.flush()

    def _unindex(self, run: int, length: int) -> None:
        self._offsets[run] = _ABSENT
        self._end += length
        self.count -= 1
        self.outages.discard(run)

    def _index(self, run: int, length: int) -> None:
        self._offsets[run] = self._end
        self._end += length
        self.count += 1
