"""The format of one SQLite store: how it is created, recognised and brought up to date.

A file is checked before anything is written to it, so one that is refused stays as it was.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from sofai._system.memory import StoreName
from sofai._system.stores.backlog import MOVED_TABLE
from sofai._system.stores.outage import Outage
from sofai.errors import InputError

# Opening waits this long for a process that is creating, migrating or closing the file.
_OPEN_SECONDS = 10.0
_RETRY_SECONDS = 0.002  # about the length of another process's write
_CHECKED_BYTES = 4 << 20  # up to this size, checking every page on opening takes milliseconds
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Schema(NamedTuple):
    """`tables` makes format version 1, and each of `migrations` makes the next version.

    A migration may add columns, which must come last in `insert` and allow null, because the
    backlog can still hold rows without them.
    """

    name: StoreName
    tag: bytes  # four bytes, for SQLite's application id
    tables: tuple[str, ...]
    insert: str  # stores one row, in the latest version
    migrations: tuple[tuple[str, ...], ...] = ()  # the statements of each

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    def connect(self, path: Path, wait: float, mode: str = "rw") -> sqlite3.Connection:
        """A connection that waits `wait` seconds for a lock, and never for the disk."""
        connection = sqlite3.connect(
            f"{path.as_uri()}?mode={mode}",
            timeout=wait,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA wal_autocheckpoint = 0")
        except BaseException:
            connection.close()
            raise
        return connection

    def open(self, path: Path, wait: float) -> sqlite3.Connection:
        """A connection to a sound store of this format, which is created if there is none."""
        if path.parent.exists() and not path.parent.is_dir():
            raise InputError(f"{path.parent}: the memory must be a folder, and this is a file")
        path.parent.mkdir(parents=True, exist_ok=True)
        for needed in (path.parent, path):
            if needed.exists() and not os.access(needed, os.R_OK | os.W_OK):
                raise Outage(f"cannot keep memory in {path.parent}: {needed} is not writable")
        give_up = time.monotonic() + _OPEN_SECONDS
        while True:
            try:
                return self._open(path, wait)
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > give_up:
                    raise
                time.sleep(_RETRY_SECONDS)

    def _open(self, path: Path, wait: float) -> sqlite3.Connection:
        has_log = Path(f"{path}-wal").exists() and path.exists()
        size = path.stat().st_size if path.exists() else 0
        if size == 1 or (has_log and size == 0):  # SQLite would take either for a new file
            raise damaged(path, "it is cut short")
        if has_log:  # closing a writable connection would fold the log into the file
            with closing(self.connect(path, wait, "ro")) as reader:
                self._check(reader, path)
        connection = self.connect(path, wait, "rwc")
        try:
            if connection.execute("PRAGMA page_count").fetchone() == (0,):
                self._create(connection)
            if not has_log:
                self._check(connection, path)
            if self._known_version(connection, path) < self.version:
                self._migrate(connection, path)
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            self.check_version(connection, path)
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self, connection: sqlite3.Connection) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                connection.execute(f"PRAGMA application_id = {int.from_bytes(self.tag)}")
                connection.execute(f"PRAGMA user_version = {self.version}")
                for statement in (*self.tables, MOVED_TABLE, *chain(*self.migrations)):
                    connection.execute(statement)

    def _migrate(self, connection: sqlite3.Connection, path: Path) -> None:
        """One transaction, so that a failure or a kill leaves the earlier version whole."""
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            version = self._known_version(connection, path)  # another process may have been first
            for statement in chain(*self.migrations[version - 1 :]):
                connection.execute(statement)
            self._check_columns(connection)
            connection.execute(f"PRAGMA user_version = {self.version}")

    def _check(self, connection: sqlite3.Connection, path: Path) -> None:
        if connection.execute("PRAGMA application_id").fetchone() != (int.from_bytes(self.tag),):
            raise InputError(
                f"{path} is not a sofai store of {self.name}. It was left untouched: "
                "move it away, or name another folder"
            )
        if self._known_version(connection, path) == self.version:
            self._check_columns(connection)
        if path.stat().st_size <= _CHECKED_BYTES:
            [(verdict,)] = connection.execute("PRAGMA quick_check(1)").fetchall()
            if verdict != "ok":
                raise damaged(path, verdict.splitlines()[-1])

    def _check_columns(self, connection: sqlite3.Connection) -> None:
        """Compiling the insert fails if a table or a column is missing."""
        connection.execute(f"EXPLAIN {self.insert}", [None] * self.insert.count("?")).fetchall()

    def check_version(self, connection: sqlite3.Connection, path: Path) -> None:
        """Raise an `InputError` unless an open store still has the latest version."""
        if (version := self._known_version(connection, path)) != self.version:
            raise damaged(path, f"it went back to format version {version}")

    def _known_version(self, connection: sqlite3.Connection, path: Path) -> int:
        """The file's version. Raises an `InputError` if this release cannot read it."""
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > self.version:
            raise InputError(
                f"{path} has format version {version}, newer than version {self.version}, which "
                "this sofai reads. It was left untouched: upgrade sofai, or name another folder"
            )
        if version < 1:
            raise damaged(path, f"there is no format version {version}")
        return version


def damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path} is damaged ({cause}). It was neither repaired nor replaced: "
        "move it away, or name another folder"
    )


def _primary_code(error: Exception) -> int:
    """SQLite's result code without its extension. An error that has none came from bad data."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def is_busy(error: sqlite3.Error) -> bool:
    return _primary_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL)


@contextmanager
def translated(path: Path) -> Iterator[None]:
    """Turn what SQLite and the file system raise into an `InputError` that names the store."""
    try:
        yield
    except OSError as error:
        is_wrong_path = isinstance(error, (NotADirectoryError, FileExistsError))
        kind = InputError if is_wrong_path else Outage
        raise kind(f"cannot keep memory in {path.parent}: {error.strerror}") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if _primary_code(error) in _DAMAGE:
            raise damaged(path, error) from error
        raise Outage(f"cannot keep memory in {path.parent}: {path.name}: {error}") from error
