"""Reads what a report needs from a sweep's folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sofai.errors import InputError
from sofai.sweep import _folder, _parquet
from sofai.sweep._model import Facts, Failure, Row, held_to_limit, public_facts, public_row
from sofai.sweep._public import public_names

_COLUMNS = (
    *("config", "kind", "domain", "problem", "seed", "size", "status", "failure", "error"),
    *("cost", "metric", "reference", "correctness", "solver", "system", "expansions"),
    *("seconds", "first_seconds", "time_limit", "peak_memory", "versions", "host"),
    *("rounds", "tokens", "outage", "optimal_reward", "lengths", "rewards", "s1_moves"),
    *("money", "calls", "lower_bound", "cpu_seconds", "waiting_seconds", "output"),
)


@dataclass(frozen=True, slots=True)
class Results:
    """Every row has every column. A solved one has `first_seconds`, and any other a `failure`."""

    rows: list[Row]
    runs: int  # how many rows the finished sweep has
    configs: dict[str, Facts]  # empty if the folder does not record them
    training: dict[str, list[Row]]  # by configuration, a row for each domain that it learnt


def read(folder: Path) -> Results:
    """The journal is never behind the Parquet file, which can be all that was copied here."""
    if (folder / _folder.JOURNAL).exists() and (folder / _folder.MANIFEST).exists():
        with _folder.reading(folder) as (manifest, journal):
            rows = [_completed(row) for row in journal.rows(manifest.ranges)]
        runs, configs = manifest.runs, manifest.configs
    elif (folder / _folder.RESULTS).is_file():
        stored, runs, configs = _parquet.read(folder / _folder.RESULTS, _COLUMNS)
        rows = [_completed(row) for row in stored]
    else:
        raise InputError(f"{folder} is not the folder of a sweep: it has no {_folder.RESULTS}")
    if not rows:
        raise InputError(f"{folder} has no finished run yet")
    # Earlier releases stored URLs whole.
    names = public_names(configs or (row["config"] for row in rows))
    rows = [public_row(row, names) for row in rows]
    configs = {names[name]: public_facts(facts) for name, facts in configs.items()}
    training = {
        name: _training_rows(_folder.training_journal(folder, facts))
        for name, facts in configs.items()
        if "training_time" in facts
    }
    return Results(rows, runs, configs, training)


def grouped(rows: Iterable[Row], key: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def is_solved(row: Row) -> bool:
    return bool(row["status"] == "solved")


def _completed(stored: Row) -> Row:
    """Rows of the first release, and those of some kinds, lack some columns."""
    row: Row = {key: stored.get(key) for key in _COLUMNS}
    if row["kind"] == "planning" and row["first_seconds"] is not None:
        row = held_to_limit(row, row["time_limit"])  # earlier releases stored a late plan as solved
    if is_solved(row):
        if row["first_seconds"] is None:
            row["first_seconds"] = row["seconds"]
    elif row["failure"] is None:
        row["failure"] = Failure.of(row["status"], row["error"])
    return row


def _training_rows(journal: Path) -> list[Row]:
    if not journal.exists():
        return []
    # What follows the last newline is a row that is still being written.
    *lines, _ = journal.read_bytes().split(b"\n")
    try:
        return sorted(map(json.loads, lines), key=lambda row: row["run"])
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{journal} is damaged") from None
