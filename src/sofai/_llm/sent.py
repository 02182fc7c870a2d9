"""The record, in a memory folder, of the stored texts that each server has seen.

A memory also holds problems and models that never left this machine, or went to another server.
A prompt may draw only on those that its own server has seen, unless the user sets `send_memory`.
"""

import time
from hashlib import blake2b

from sofai._options import PathLike
from sofai._system.stores.database import Database
from sofai._system.stores.schema import Schema

_SCHEMA = Schema(
    name="sent",
    tag=b"SOFs",
    tables=(
        """CREATE TABLE sent (
            server BLOB NOT NULL,
            subject TEXT NOT NULL,
            digest BLOB NOT NULL,
            time INTEGER NOT NULL,
            PRIMARY KEY (server, subject, digest)
        )""",
        "CREATE INDEX sent_by_time ON sent (server, subject, time)",
    ),
    insert="INSERT OR REPLACE INTO sent VALUES (?, ?, ?, ?)",
)
_LATEST = "SELECT digest FROM sent WHERE server = ? AND subject = ? ORDER BY time DESC LIMIT ?"
_HAS = "SELECT 1 FROM sent WHERE server = ? AND subject = ? AND digest = ?"
_DIGEST_BYTES = 16  # part of the stored format


class SentTexts:
    """It holds only digests, of servers too. A `subject` groups texts, as a domain does."""

    def __init__(self, folder: PathLike) -> None:
        self._database = Database(folder, _SCHEMA)

    def add(self, server: str, subject: str, digest: bytes) -> None:
        self._database.insert([(digest_of(server), subject, digest, time.time_ns())])

    def has(self, server: str, subject: str, digest: bytes) -> bool:
        return bool(self._database.select(_HAS, (digest_of(server), subject, digest)))

    def latest(self, server: str, subject: str, count: int) -> list[bytes]:
        """The digests of the last `count` texts that this server has seen."""
        rows = self._database.select(_LATEST, (digest_of(server), subject, count))
        return [digest for (digest,) in rows]


def digest_of(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=_DIGEST_BYTES).digest()
