"""An SQLite file in a memory folder, shared by threads and processes, that never makes one wait.

A write goes to the write-ahead log with no fsync, which is enough to survive `kill -9`. If another
writer holds the lock, it goes to the backlog instead. Whatever can block (checkpoints, the fsync
that starts a new log, moving the backlog in) is left to a short-lived thread.
"""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from math import inf
from pathlib import Path
from typing import Any

from sofai._system.memory import MemoryFolder
from sofai._system.stores.backlog import Backlog, Rows
from sofai._system.stores.outage import Outage, report
from sofai._system.stores.schema import Schema, is_busy, translated
from sofai.errors import InputError

# How long to wait for another writer. A caller is under a deadline, and the upkeep is not.
_CALLER_SECONDS = 0.001
_UPKEEP_SECONDS = 1.0
_LOG_BYTES = 4 << 20  # a longer log is checkpointed, as it is by SQLite's own default
_WRITES_PER_UPKEEP = 256  # each adds about 8 KiB to the log, so it cannot grow far past that
_REOPEN_SECONDS = 1.0  # a failing open takes too long to repeat for every look-up


class Database:
    """The store of one `schema` in a memory folder. Every failure is an `InputError`.

    Where the caller tolerates outages, a write that meets one is lost and a read gives no rows.
    """

    def __init__(self, folder: str | os.PathLike[str], schema: Schema) -> None:
        memory = MemoryFolder(folder)
        self.path = memory.store(schema.name)
        self._schema = schema
        self._backlog = Backlog(memory.backlog(schema.name))
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._upkeep_lock = threading.Lock()
        self._upkeep_queued = False
        self._writes = 0
        self._outage = ""  # what the latest open failed with
        self._reopen_at = -inf
        with _FORK_LOCK:
            with self._reporting():
                self._connect()
            _OPEN.add(self)

    def select(self, query: str, parameters: Sequence[Any]) -> list[Any]:
        """The rows, or none while another process is recovering the log after a crash."""
        with self._lock, self._reporting():
            try:
                return self._connect().execute(query, parameters).fetchall()
            except sqlite3.OperationalError as error:
                if not is_busy(error):
                    raise
        return []

    def insert(self, rows: Rows) -> None:
        """Store all the rows or none. Once this returns, they survive the death of the process."""
        with self._lock, self._reporting():
            connection = self._connect()
            try:
                with connection:
                    self._begin(connection)
                    connection.executemany(self._schema.insert, rows)
                self._writes += 1
            except sqlite3.OperationalError as error:
                if not is_busy(error):
                    raise
                self._backlog.add(rows)
                self._writes = _WRITES_PER_UPKEEP  # so that the upkeep starts now
            if self._writes >= _WRITES_PER_UPKEEP and not self._upkeep_queued:
                self._writes = 0
                self._upkeep_queued = True
                with suppress(RuntimeError):  # no threads while the interpreter shuts down
                    threading.Thread(target=self.do_upkeep, name="sofai-memory").start()

    def close(self) -> None:
        """Finish the upkeep and let go of the file. The next use opens it again."""
        with self._upkeep_lock, self._lock, translated(self.path):
            if self._connection is not None:
                try:
                    self._upkeep(self._connection)
                finally:
                    self._disconnect()

    def do_upkeep(self) -> None:
        """Shorten the log and move the backlog in. This can block, so call it from a thread."""
        # Nothing is lost by a failure here, and the next caller to meet its cause reports it.
        with self._upkeep_lock, suppress(sqlite3.Error, OSError, InputError):
            self._upkeep_queued = False
            if self._connection is not None:
                with closing(self._schema.connect(self.path, _UPKEEP_SECONDS)) as connection:
                    self._upkeep(connection)

    def before_fork(self) -> None:
        """Close the file, and keep every thread out until `after_fork`."""
        self._upkeep_lock.acquire()
        self._lock.acquire()
        self._disconnect()

    def after_fork(self) -> None:
        self._upkeep_queued = False
        self._lock.release()
        self._upkeep_lock.release()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            with translated(self.path):
                yield
        except InputError as error:
            report(error)

    def _connect(self) -> sqlite3.Connection:
        if self._connection is not None:
            return self._connection
        if time.monotonic() < self._reopen_at:
            raise Outage(self._outage)
        try:
            with translated(self.path):
                return self._open()
        except Outage as error:
            self._outage = str(error)
            self._reopen_at = time.monotonic() + _REOPEN_SECONDS
            raise

    def _open(self) -> sqlite3.Connection:
        connection = self._schema.open(self.path, _CALLER_SECONDS)
        self._finalizer = weakref.finalize(self, connection.close)
        self._connection = connection
        try:
            # On a full disk the store can still be read, and the first write will report that.
            with suppress(Outage), translated(self.path):
                self._upkeep(connection)
        except BaseException:
            self._disconnect()
            raise
        return connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._finalizer()
            self._connection = None

    def _begin(self, connection: sqlite3.Connection) -> None:
        connection.execute("BEGIN IMMEDIATE")
        self._schema.check_version(connection, self.path)  # a newer release may have upgraded it

    def _upkeep(self, connection: sqlite3.Connection) -> None:
        try:
            if Path(f"{self.path}-wal").stat().st_size > _LOG_BYTES:
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # blocks nobody
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            with connection:
                self._begin(connection)
                moved = self._backlog.move(connection, self._schema.insert)
                # The first write to a new log waits for the disk, so it is made here.
                connection.execute(f"PRAGMA user_version = {self._schema.version}")
            for file in moved:
                file.unlink(missing_ok=True)
        except sqlite3.OperationalError as error:
            if not is_busy(error):
                raise
            self._writes = _WRITES_PER_UPKEEP  # try again after the next write


# SQLite's locks do not survive fork(), so every file is closed first, and opened again on use.
_OPEN: weakref.WeakSet[Database] = weakref.WeakSet()
_FORK_LOCK = threading.Lock()
_forking: list[Database] = []


def _before_fork() -> None:
    _FORK_LOCK.acquire()
    for database in _OPEN:
        database.before_fork()
        _forking.append(database)


def _after_fork() -> None:
    while _forking:
        _forking.pop().after_fork()
    _FORK_LOCK.release()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork)
