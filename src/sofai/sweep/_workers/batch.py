"""What passes between the driver and a worker."""

import json
import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import NamedTuple, Protocol

from sofai import __version__
from sofai.sweep import _kinds
from sofai.sweep._journal import line_of
from sofai.sweep._memory import Memory
from sofai.sweep._model import Config, Problem, Row, public_row

# A worker starts no run after this much of a batch, and hands back the rest. So work stays evenly
# shared, while sending a batch costs little beside running it.
SLICE_SECONDS = 0.5

# A child sends READY, a row for each run and then DONE; or else STALE, or ERROR and a pickle.
READY, DONE, STALE, ERROR = b"R", b"D", b"S", b"E"


class Job(NamedTuple):
    run: int
    seed: int
    problem: Problem


class Chain(NamedTuple):
    """Runs that learn from one another."""

    name: str
    last_run: int


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Batch:
    """The jobs of a configuration that learns belong to a `chain`.

    A worker continues a chain from where it left off, or from its `history`: the earlier problems
    and their rows. A `last_try` has one job, whose worker has died once already. The `memory` that
    the configuration starts from is passed on only to a worker that lacks it.

    It has no `repr`, since Dask logs that of a failed task, and a URL may hold a password.
    """

    config: Config
    jobs: list[Job]
    memory: Memory | None = None
    chain: Chain | None = None
    history: list[tuple[Problem, bytes]] | None = None
    last_try: bool = False


class Receipt(NamedTuple):
    """How a batch ended. Its first `finished` jobs have a row, and took `seconds`."""

    finished: int = 0
    seconds: float = 0.0
    stale: bool = False  # the worker needs the chain's history
    suspects: int = 0  # the worker died in one of this many jobs after those


class RowMade(NamedTuple):
    batch: Batch
    run: int
    line: bytes


class BatchEnded(NamedTuple):
    batch: Batch
    receipt: Receipt


Event = RowMade | BatchEnded | Exception  # an exception ends the sweep


class Workers(Protocol):
    """They report on a queue of `Event`: each of a batch's rows, and then its end."""

    backlog: int  # batches to keep under way for each core

    def cores(self) -> int: ...

    def submit(self, batch: Batch) -> None: ...

    def close(self) -> None: ...


def journal_line(config: Config, job: Job, outcome: Row) -> bytes:
    """A run's whole row, as the journal keeps it."""
    problem = job.problem
    row = {
        "run": job.run,
        "config": config.name,
        "kind": config.kind,
        "domain": problem.domain,
        "problem": problem.name,
        "size": problem.size,
        "seed": job.seed,
        "reference": problem.reference,
        "time_limit": config.time_limit,
        **describe_machine(config.kind),
        **outcome,
    }
    return line_of(public_row(row, names={}))


@cache
def describe_machine(kind: str) -> Row:
    versions = {"sofai": __version__, "python": platform.python_version()}
    for package in ("numpy", *_kinds.get(kind).PACKAGES):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return {"versions": json.dumps(versions), "host": platform.node()}
