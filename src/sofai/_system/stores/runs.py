"""Every past run of a solver, as rows. What the columns mean is the agent's concern."""

import os
from typing import Any

from sofai._system.stores.backlog import Rows
from sofai._system.stores.database import Database
from sofai._system.stores.schema import Schema

_COLUMNS = (
    "kind, solver, band, difficulty, system, outcome, quality, seconds, adopted, saving, "
    "money, confidence, agreed, features"
)
_SCHEMA = Schema(
    name="runs",
    tag=b"SOFr",
    tables=(
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY,
            kind TEXT NOT NULL,
            solver TEXT NOT NULL,
            band INTEGER NOT NULL,
            difficulty REAL NOT NULL,
            system INTEGER NOT NULL,
            outcome TEXT NOT NULL,
            quality REAL NOT NULL,
            seconds REAL NOT NULL,
            adopted INTEGER NOT NULL
        )""",
        "CREATE INDEX runs_by_shelf ON runs (kind, solver, band)",
    ),
    migrations=(
        ("ALTER TABLE runs ADD COLUMN saving REAL",),
        (
            "ALTER TABLE runs ADD COLUMN money REAL",
            "ALTER TABLE runs ADD COLUMN confidence REAL",
            "ALTER TABLE runs ADD COLUMN agreed INTEGER",
            "ALTER TABLE runs ADD COLUMN features BLOB",
            "CREATE INDEX runs_with_features ON runs (kind) WHERE features IS NOT NULL",
        ),
    ),
    insert=f"INSERT INTO runs ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
)
_OF_GROUP = f"SELECT {_COLUMNS} FROM runs WHERE kind = ? AND solver = ? AND band = ?"
_LATEST = f"{_OF_GROUP} ORDER BY id DESC LIMIT ?"
_LATEST_CHECKED = f"{_OF_GROUP} AND confidence IS NOT NULL ORDER BY id DESC LIMIT ?"
_WITH_FEATURES = (
    f"SELECT id, {_COLUMNS} FROM runs WHERE kind = ? AND features IS NOT NULL AND id > ? "
    "ORDER BY id DESC LIMIT ?"
)


class RunTable:
    """The runs of a memory folder, which threads and processes can share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._database = Database(folder, _SCHEMA)

    def add(self, rows: Rows) -> None:
        if rows:
            self._database.insert(rows)

    def latest(self, kind: str, solver: str, band: int, count: int, checked: bool) -> list[Any]:
        """The last `count` rows that match, the oldest first. `checked` ones have a confidence."""
        query = _LATEST_CHECKED if checked else _LATEST
        return self._database.select(query, (kind, solver, band, count))[::-1]

    def with_features(self, kind: str, after: int, count: int) -> list[Any]:
        """The last `count` such rows with an id above `after`, the oldest first, and their ids."""
        return self._database.select(_WITH_FEATURES, (kind, after, count))[::-1]

    def close(self) -> None:
        self._database.close()
