"""Past runs of solvers, grouped so that similar ones are found in constant time."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sofai.core.self_model import SAMPLE

_MAX_GROUPS = 4096  # which keeps the runs in memory to a few megabytes

Group = tuple[str, str, int]  # kind of problem, solver, band of difficulty


class Run(NamedTuple):
    """One turn of one solver. The fields are the columns of the stored table, in order."""

    kind: str
    solver: str
    band: int
    difficulty: float
    system: int
    outcome: str
    quality: float
    seconds: float
    adopted: bool
    saving: float | None = None  # the share of this answer's cost that improvement then removed


class RunStore(Protocol):
    def add(self, runs: Sequence[Run]) -> None: ...

    def latest(self, group: Group) -> list[Run]:
        """At most `SAMPLE` runs, the oldest first."""
        ...


class MemoryRuns:
    """Keeps only the runs that a forecast can reach, so its size is bounded."""

    def __init__(self) -> None:
        self._groups: OrderedDict[Group, deque[Run]] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, runs: Sequence[Run]) -> None:
        with self._lock:
            for run in runs:
                group = (run.kind, run.solver, run.band)
                if group not in self._groups:
                    self._groups[group] = deque(maxlen=SAMPLE)
                self._groups[group].append(run)
                self._groups.move_to_end(group)
            while len(self._groups) > _MAX_GROUPS:
                self._groups.popitem(last=False)

    def latest(self, group: Group) -> list[Run]:
        if group not in self._groups:  # as most neighbouring bands are, which then need no lock
            return []
        with self._lock:
            return list(self._groups.get(group, ()))


class StoredRuns:
    """Keeps every run in a memory folder, which threads and processes can share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        from sofai._system.stores.runs import RunTable  # SQLite loads only with a folder

        self._table = RunTable(folder)

    def add(self, runs: Sequence[Run]) -> None:
        self._table.add(runs)

    def latest(self, group: Group) -> list[Run]:
        rows = self._table.latest(*group, SAMPLE)
        # SQLite has no truth values, so `adopted` comes back as 0 or 1.
        return [Run._make((*fields, bool(adopted), saving)) for *fields, adopted, saving in rows]

    def close(self) -> None:
        """Let go of the file now, and not when this object is collected."""
        self._table.close()
