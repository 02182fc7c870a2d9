"""Past runs of solvers, grouped so that similar ones are found in constant time."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol

from sofai.core.feedback import name_in_round
from sofai.core.self_model import SAMPLE
from sofai.core.trace import Attempt, Decision, Outcome, Status
from sofai.errors import InputError

WINDOW = 128  # the most runs of one group that are ever looked at
_MAX_GROUPS = 4096  # which bounds the runs in memory
_MOST_LOADED = 100_000  # runs with features, of one kind

Group = tuple[str, str, int]  # kind of problem, solver, band of difficulty


class Run(NamedTuple):
    """One solver's work on one problem. The fields are the stored table's columns, in order."""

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
    money: float | None = None
    confidence: float | None = None  # of a fast answer that the judge or S2 checked
    agreed: bool | None = None  # whether S2 gave the same answer, where phase 1 doubted it
    features: bytes | None = None  # with a problem's first run, and empty with its others

    @property
    def is_censored(self) -> bool:
        return self.outcome == "timeout"

    @property
    def worth(self) -> float:
        return 1.0 if self.outcome == "unsolvable" else self.quality

    @property
    def succeeded(self) -> bool:
        return self.adopted or self.quality >= 1 or self.outcome == "unsolvable"


def packed(features: Sequence[float]) -> bytes:
    from array import array

    try:
        return array("d", features).tobytes()
    except (TypeError, OverflowError) as error:
        raise InputError(f"features must be numbers, with nan for unknown ones: {error}") from None


def runs_of(
    decision: Decision[Any], kind: str, band: int, difficulty: float, features: bytes | None
) -> list[Run]:
    """A solver's run covers all its rounds of feedback. Each further round is also a run."""
    by_solver: dict[str, dict[int, Attempt[Any]]] = {}
    for attempt in decision.trace.attempts:
        if attempt.outcome not in (Outcome.DECLINED, Outcome.NOT_JUDGED) and not attempt.improving:
            # Where a solver was cut short and started again, the longer try says it all.
            by_solver.setdefault(attempt.solver, {})[attempt.round] = attempt

    def run(name: str, attempts: Sequence[Attempt[Any]]) -> Run:
        last = attempts[-1]
        is_answer = last.outcome is Outcome.PROPOSED
        is_checked = decision.status is not Status.UNJUDGED or last.agreed is not None
        is_wrong = decision.status is Status.UNJUDGED and last.agreed is False
        return Run(
            kind,
            name,
            band,
            difficulty,
            last.system,
            last.outcome.value,
            0.0 if is_wrong else last.quality,
            sum([attempt.seconds for attempt in attempts]),
            is_answer and last.solver == decision.solver,
            last.saving,
            sum([attempt.money for attempt in attempts]) or None,
            last.confidence if is_answer and is_checked and last.system == 1 else None,
            last.agreed,
            features and (b"" if runs else features),
        )

    runs: list[Run] = []
    for name, rounds in by_solver.items():
        runs.append(run(name, list(rounds.values())))
        for number, attempt in rounds.items():
            if number > 1:
                runs.append(run(name_in_round(name, number), [attempt]))
    return runs


class RunStore(Protocol):
    def add(self, runs: Sequence[Run]) -> None:
        """Store the runs of one problem."""

    def latest(self, group: Group, count: int = SAMPLE, checked: bool = False) -> list[Run]:
        """At most `count` runs, the oldest first. `checked` asks for those with a confidence."""

    def take_new(self, kind: str) -> list[Sequence[Run]]:
        """The runs of each problem with features that has been added since the last call."""


class MemoryRuns:
    """Keeps only the runs that a forecast can reach, so its size is bounded."""

    def __init__(self) -> None:
        # All of a group's runs, and those with a confidence.
        self._groups: OrderedDict[Group, tuple[deque[Run], deque[Run]]] = OrderedDict()
        self._new: dict[str, list[Sequence[Run]]] = {}
        self._lock = threading.Lock()

    def add(self, runs: Sequence[Run]) -> None:
        with self._lock:
            for run in runs:
                group = (run.kind, run.solver, run.band)
                if group not in self._groups:
                    self._groups[group] = deque(maxlen=WINDOW), deque(maxlen=WINDOW)
                every, checked = self._groups[group]
                every.append(run)
                if run.confidence is not None:
                    checked.append(run)
                self._groups.move_to_end(group)
            while len(self._groups) > _MAX_GROUPS:
                self._groups.popitem(last=False)
            if runs and runs[0].features:
                self._new.setdefault(runs[0].kind, []).append(runs)

    def latest(self, group: Group, count: int = SAMPLE, checked: bool = False) -> list[Run]:
        if (found := self._groups.get(group)) is None:  # as most are, which then need no lock
            return []
        with self._lock:
            return list(islice(reversed(found[checked]), count))[::-1]

    def take_new(self, kind: str) -> list[Sequence[Run]]:
        with self._lock:
            return self._new.pop(kind, [])


class StoredRuns:
    """Keeps every run in a memory folder, which threads and processes can share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        from sofai._system.stores.runs import RunTable  # SQLite loads only with a folder

        self._table = RunTable(folder)
        self._taken: dict[str, int] = {}  # by kind, the id of the last run that was taken

    def add(self, runs: Sequence[Run]) -> None:
        self._table.add(runs)

    def latest(self, group: Group, count: int = SAMPLE, checked: bool = False) -> list[Run]:
        return list(map(_run_of, self._table.latest(*group, count, checked)))

    def take_new(self, kind: str) -> list[Sequence[Run]]:
        """A problem's runs are written together, so no other run lies between them."""
        problems: list[list[Run]] = []
        for number, *row in self._table.with_features(kind, self._taken.get(kind, 0), _MOST_LOADED):
            self._taken[kind] = number
            run = _run_of(row)
            if run.features:
                problems.append([])
            if problems:
                problems[-1].append(run)
        return list(problems)

    def close(self) -> None:
        """Let go of the file now, and not when this object is collected."""
        self._table.close()


def _run_of(row: Sequence[Any]) -> Run:
    """SQLite has no truth values, so they come back as 0 or 1."""
    *start, adopted, saving, money, confidence, agreed, features = row
    agreed = agreed if agreed is None else bool(agreed)
    return Run._make((*start, bool(adopted), saving, money, confidence, agreed, features))
