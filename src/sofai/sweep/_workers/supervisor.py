"""Watches the processes that make runs, so that a crash, a hang or an overrun costs one row."""

import json
import os
import pickle
import select
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from multiprocessing import Pipe

from sofai._system import process_table
from sofai._system.cpu_use import CpuUse
from sofai._system.ending import describe_status
from sofai._system.workspace import Workspace
from sofai.errors import ToolError
from sofai.sweep._model import Config, Failure, Row, failed_row
from sofai.sweep._starvation import cpu_columns
from sofai.sweep._workers.batch import (
    DONE,
    ERROR,
    READY,
    STALE,
    Batch,
    Chain,
    Receipt,
    journal_line,
)

_POLL_MILLISECONDS = 20
# Solvers keep their own deadline, and the grace is for one that hangs. A command's plan is
# validated after its time is up, and training ends only between two steps, so they get more.
_GRACE_SECONDS = 2.0
_LONG_GRACE_SECONDS = 60.0
_SLACK_MIB = 32  # likewise, a solver that keeps to the memory limit gives up first
# A child that keeps this much more after a batch is replaced, or it would inflate later peaks.
_MOST_RETAINED_MIB = 256
# Measuring outside programs takes time from the run, so it is done ever more rarely: each time
# that the run's age has grown by this factor.
_MEASURING_FACTOR = 1.1
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_CHILD = "sofai.sweep._workers.child"

Emit = Callable[[int, bytes], None]
Cancelled = Callable[[], bool]


class _Stop(Exception):
    """The child must go. `row` is that of its current run, or None if nobody wants one."""

    def __init__(self, row: Row | None) -> None:
        self.row = row


@dataclass(slots=True)
class _Run:
    """What is known of the run under way."""

    config: Config
    idle_mib: float  # what the child held before the batch
    start: float = field(default_factory=time.perf_counter)
    outside_mib: float = 0.0  # the most that the child's descendants have held together
    measured_at: float = 0.0  # the run's age then
    first_use: CpuUse | None = None  # of the child and its descendants, when first measured

    @property
    def age(self) -> float:
        return time.perf_counter() - self.start


class Supervisor:
    """One child, which runs one batch at a time."""

    def __init__(self) -> None:
        self.chain: Chain | None = None  # an unfinished one, whose learning the child holds
        self._link, far_end = Pipe()
        with far_end, ExitStack() as resources:
            resources.enter_context(self._link)
            self._workspace = resources.enter_context(Workspace())
            self._child = self._workspace.start(
                [sys.executable, "-P", "-m", _CHILD, str(far_end.fileno())],
                os.environ | _ONE_THREAD | {"TMPDIR": str(self._workspace.folder)},
                stdout=subprocess.DEVNULL,
                stderr=None,
                pass_fds=[far_end.fileno()],
                in_folder=False,
            )
            self._resources = resources.pop_all()
        self._incoming = select.poll()
        self._incoming.register(self._link.fileno(), select.POLLIN)

    @property
    def alive(self) -> bool:
        return not self._link.closed and self._child.poll() is None

    def close(self) -> None:
        self._resources.close()

    def run(self, batch: Batch, emit: Emit, cancelled: Cancelled) -> Receipt:
        self.chain = batch.chain
        batch = self._unpacked(batch)
        try:
            self._link.send(batch)
            reply = self._receive(cancelled)
        except _Stop:
            self.close()
            return Receipt()
        except (EOFError, OSError):
            ending = self._await_ending()
            if batch.last_try:
                raise ToolError(
                    f"a worker {ending} while it loaded {batch.config.name!r}"
                ) from None
            return Receipt(suspects=1)
        if reply == STALE:
            self.chain = None
            return Receipt(stale=True)
        if reply != READY:
            raise pickle.loads(reply.removeprefix(ERROR))
        return self._follow(batch, emit, cancelled)

    def _follow(self, batch: Batch, emit: Emit, cancelled: Cancelled) -> Receipt:
        """Pass on the rows of a batch that the child has begun."""
        run = _Run(batch.config, self._resident_mib())
        began = run.start
        finished = 0
        try:
            while (line := self._receive(cancelled, run)) != DONE:
                job = batch.jobs[finished]
                if run.outside_mib:
                    row = json.loads(line)
                    row["peak_memory"] = max(row.get("peak_memory") or 0, run.outside_mib)
                    line = journal_line(batch.config, job, row)
                emit(job.run, line)
                finished += 1
                run = _Run(batch.config, run.idle_mib)
        except _Stop as stop:
            self.close()
            last_row = stop.row
        except (EOFError, OSError):
            ending = self._await_ending()
            if not batch.last_try:  # it may have been killed from outside
                return Receipt(finished, run.start - began, suspects=1)
            last_row = failed_row(Failure.ERROR, run.age, f"the run crashed: its process {ending}")
        else:
            self._after_batch(batch.jobs[finished - 1].run, run.idle_mib)
            return Receipt(finished, run.start - began)
        if last_row is not None and finished < len(batch.jobs):
            job = batch.jobs[finished]
            emit(job.run, journal_line(batch.config, job, last_row))
            finished += 1
        return Receipt(finished, time.perf_counter() - began)

    def _after_batch(self, last_run: int, idle_mib: float) -> None:
        if self.chain is not None and last_run == self.chain.last_run:
            self.chain = None
        if self.chain is None and self._resident_mib() - idle_mib > _MOST_RETAINED_MIB:
            self.close()

    def _unpacked(self, batch: Batch) -> Batch:
        """The batch with a folder in place of its memory."""
        if batch.memory is None:
            return batch
        folder = self._workspace.folder / batch.memory.key
        if not folder.exists():
            batch.memory.unpack(folder)
        return replace(batch, config=batch.config.with_options(memory=folder), memory=None)

    def _receive(self, cancelled: Cancelled, run: _Run | None = None) -> bytes:
        while not cancelled():
            if self._incoming.poll(_POLL_MILLISECONDS):
                return self._link.recv_bytes()
            if run is not None:
                self._watch(run)
        raise _Stop(None)

    def _watch(self, run: _Run) -> None:
        """Stop a run that has passed a limit, and measure the programs that it has started."""
        config = run.config
        is_command = "command" in config.options
        grace = _LONG_GRACE_SECONDS if is_command or config.kind == "training" else _GRACE_SECONDS
        if run.age > config.time_limit + grace:
            raise _Stop(
                self._stopped_row(run, Failure.TIME, "the run was stopped past its time limit")
            )
        if is_command:  # its own workspace limits and measures its memory
            return
        resident = self._resident_mib()
        limit = config.memory_limit
        if limit is not None and resident - run.idle_mib > limit + _SLACK_MIB:
            error = f"the run went over its memory limit of {limit} MiB"
            raise _Stop(self._stopped_row(run, Failure.MEMORY, error) | {"peak_memory": resident})
        if run.age > run.measured_at * _MEASURING_FACTOR:
            run.measured_at = run.age
            run.outside_mib = max(run.outside_mib, self._workspace.resident_mib() - resident)
            run.first_use = run.first_use or self._workspace.cpu_use

    def _stopped_row(self, run: _Run, failure: Failure, error: str) -> Row:
        """End the child, which can then no longer tell its own CPU time."""
        seconds = run.age
        self.close()
        row = failed_row(failure, seconds, error)
        if run.first_use is None:
            return row
        return row | cpu_columns(self._workspace.cpu_use.since(run.first_use), seconds)

    def _resident_mib(self) -> float:
        process = process_table.look_up(self._child.pid)
        return process.resident_bytes / (1 << 20) if process else 0.0

    def _await_ending(self) -> str:
        """Say how the child ended, now that its pipe has closed."""
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE_SECONDS)
        self.close()
        return describe_status(self._child.wait())
