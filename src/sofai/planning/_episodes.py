"""Every problem that a planner was given, with the best plan known for it, in SQLite."""

import math
import os
import threading
import time
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from sofai._system.stores.database import Database
from sofai._system.stores.outage import report
from sofai._system.stores.schema import Schema
from sofai.core import Status
from sofai.errors import InputError
from sofai.pddl import Task, loads
from sofai.pddl._internal import Source, domain_key, source_of
from sofai.planning._result import Result
from sofai.planning._world import signed

_SCHEMA = Schema(
    name="episodes",
    tag=b"SOFe",
    tables=(
        "CREATE TABLE domains (domain TEXT PRIMARY KEY, text TEXT NOT NULL)",
        "CREATE TABLE problems (problem BLOB PRIMARY KEY, text TEXT NOT NULL)",
        """CREATE TABLE episodes (
            domain TEXT NOT NULL,
            problem BLOB NOT NULL,
            seen INTEGER NOT NULL,
            loss REAL,
            cost REAL,
            system INTEGER,
            plan TEXT,
            PRIMARY KEY (domain, problem)
        )""",
        "CREATE INDEX episodes_by_time ON episodes (domain, seen)",
        # A write, and so a row of the backlog, is one statement. This spreads it over the tables.
        """CREATE VIEW arrivals
            (domain, problem, seen, loss, cost, system, plan, domain_text, problem_text)
            AS SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL WHERE 0""",
        """CREATE TRIGGER arrive INSTEAD OF INSERT ON arrivals BEGIN
            INSERT OR IGNORE INTO domains VALUES (NEW.domain, NEW.domain_text);
            INSERT OR IGNORE INTO problems VALUES (NEW.problem, NEW.problem_text);
            INSERT OR IGNORE INTO episodes (domain, problem, seen)
                VALUES (NEW.domain, NEW.problem, NEW.seen);
            UPDATE episodes SET seen = NEW.seen
                WHERE domain = NEW.domain AND problem = NEW.problem AND seen < NEW.seen;
            UPDATE episodes
                SET loss = NEW.loss, cost = NEW.cost, system = NEW.system, plan = NEW.plan
                WHERE domain = NEW.domain AND problem = NEW.problem AND NEW.plan IS NOT NULL
                    AND (loss IS NULL OR NEW.loss < loss);
        END""",
    ),
    insert="INSERT INTO arrivals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
)
_KNOWN = (
    "SELECT EXISTS (SELECT 1 FROM domains WHERE domain = ?), "
    "EXISTS (SELECT 1 FROM problems WHERE problem = ?)"
)
_DOMAINS = (
    "SELECT domain FROM domains "
    "ORDER BY (SELECT max(seen) FROM episodes WHERE episodes.domain = domains.domain) DESC"
)
_DOMAIN_TEXT = "SELECT text FROM domains WHERE domain = ?"
_LATEST = (
    "SELECT text, plan, cost, system FROM episodes JOIN problems USING (problem) "
    "WHERE domain = ? ORDER BY seen DESC LIMIT ?"
)
_LATEST_SOLVED = (
    "SELECT text, plan, cost, system FROM episodes JOIN problems USING (problem) "
    "WHERE domain = ? AND plan IS NOT NULL AND length(text) + length(plan) <= ? {condition} "
    "ORDER BY seen DESC LIMIT ?"
)
# A larger episode could hold up the caller's deadline, so a thread writes it.
_SMALL_BYTES = 32 << 10
_STEP_BYTES = 32  # an estimate, which saves measuring every step
_DIGEST_BYTES = 16  # part of the stored format


def problem_digest(text: str) -> bytes:
    """What the store knows a problem by."""
    return blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()


class Episode(NamedTuple):
    """`plan`, `cost` and `system` are None if the problem was never solved.

    `system` is that of the first answer that was as good as `plan`.
    """

    task: Task
    plan: list[str] | None
    cost: float | None
    system: int | None


class _Arrival(NamedTuple):
    """A problem that has just been given, as it waits to be written."""

    domain: str  # its key
    source: Source
    seen: int  # in nanoseconds since 1970
    loss: float | None = None  # the cost, with the sign that makes lower better
    cost: float | None = None
    system: int | None = None
    plan: tuple[str, ...] | None = None

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        texts = len(self.source.domain) + len(self.source.problem)
        return texts + _STEP_BYTES * len(self.plan or ())


class Episodes:
    """The episodes of a memory folder, which threads and processes can share.

    Two problems are the same if their texts are.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = folder
        self._database = Database(folder, _SCHEMA)
        self._writers: set[threading.Thread] = set()
        self._failure: InputError | None = None  # a writer's, until a caller has been told
        self._last_seen = 0

    def add(self, task: Task, result: Result) -> None:
        """Record a problem. This is on the deadline path, and takes no longer for a large one."""
        self._report_failure()
        seen = max(time.time_ns(), self._last_seen + 1)  # a coarse clock must not cause ties
        self._last_seen = seen
        arrival = _Arrival(domain_key(task), source_of(task), seen)
        if result.status is Status.SOLVED and result.plan is not None:
            loss = signed(task, result.cost)
            arrival = arrival._replace(
                loss=math.inf if loss is None else loss,
                cost=result.cost,
                system=result.system,
                plan=tuple(result.plan),
            )
        # A running writer may hold the database, and the caller must not wait for it.
        if arrival.size <= _SMALL_BYTES and not self._running_writers():
            self._write(arrival)
            return
        writer = threading.Thread(
            target=self._write_in_background, args=(arrival,), name="sofai-episode"
        )
        self._writers.add(writer)
        try:
            writer.start()
        except RuntimeError:  # no threads while the interpreter shuts down
            self._writers.discard(writer)
            self._write(arrival)

    def domains(self) -> list[str]:
        """The keys of the domains, the most recently used first."""
        self._wait()
        return [domain for (domain,) in self._database.select(_DOMAINS, ())]

    def latest(self, key: str, count: int) -> list[Episode]:
        """Up to `count` distinct problems of the domain with this key, the latest first."""
        self._wait()
        return self._read(key, _LATEST, max(count, 0))

    def solved(
        self, key: str, count: int, most_characters: int, among: Sequence[bytes] | None = None
    ) -> list[Episode]:
        """Like `latest`, for solved problems that are this short with their plans.

        If `among` is given, only the problems with those digests count. This is on the deadline
        path, and so does not wait for large episodes to be written.
        """
        condition = "" if among is None else f"AND problem IN ({', '.join('?' * len(among))})"
        query = _LATEST_SOLVED.format(condition=condition)
        return self._read(key, query, most_characters, *(among or ()), count)

    def _read(self, key: str, query: str, *parameters: int | bytes) -> list[Episode]:
        episodes = []
        for (domain,) in self._database.select(_DOMAIN_TEXT, (key,)):  # one row, or none
            for problem, plan, cost, system in self._database.select(query, (key, *parameters)):
                steps = None if plan is None else plan.splitlines()
                episodes.append(Episode(loads(domain, problem), steps, cost, system))
        return episodes

    def close(self) -> None:
        """Finish writing, and let go of the file now."""
        self._wait()
        self._database.close()

    def _write(self, arrival: _Arrival) -> None:
        """A text that the store has already is not sent again."""
        source = arrival.source
        problem = problem_digest(source.problem)
        known = self._database.select(_KNOWN, (arrival.domain, problem))
        has_domain, has_problem = known[0] if known else (False, False)
        row = (
            arrival.domain,
            problem,
            arrival.seen,
            arrival.loss,
            arrival.cost,
            arrival.system,
            None if arrival.plan is None else "\n".join(arrival.plan),
            None if has_domain else source.domain,
            None if has_problem else source.problem,
        )
        self._database.insert([row])

    def _write_in_background(self, arrival: _Arrival) -> None:
        try:
            self._write(arrival)
            if len(arrival.source.problem) > _SMALL_BYTES:  # a few of these make the log long
                self._database.do_upkeep()
        except InputError as error:
            self._failure = error
        finally:
            self._writers.discard(threading.current_thread())

    def _running_writers(self) -> list[threading.Thread]:
        # After a fork the parent's writers are listed here, but are not alive.
        return [writer for writer in self._writers.copy() if writer.is_alive()]

    def _wait(self) -> None:
        for writer in self._running_writers():
            writer.join()
        self._report_failure()

    def _report_failure(self) -> None:
        failure, self._failure = self._failure, None
        if failure is not None:
            report(failure)
