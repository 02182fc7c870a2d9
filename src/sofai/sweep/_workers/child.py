"""The process that makes runs. It lives from batch to batch, so models stay loaded."""

import json
import pickle
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from sofai._system.cpu_use import total_cpu_use
from sofai.errors import SofaiError, ToolError
from sofai.sweep import _kinds
from sofai.sweep._keys import keys_of
from sofai.sweep._model import Failure, Row, failed_row
from sofai.sweep._starvation import cpu_columns
from sofai.sweep._workers import own_memory
from sofai.sweep._workers.batch import (
    DONE,
    ERROR,
    READY,
    SLICE_SECONDS,
    STALE,
    Batch,
    Chain,
    Job,
    describe_machine,
    journal_line,
)

_MOST_SESSIONS = 64  # each holds its models, and lists can cross into thousands of configurations


class Child:
    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._learner: _kinds.Session | None = None
        self._next_in_chain: tuple[Chain, int] | None = None  # the run that the learner is up to
        self._sessions: dict[str, _kinds.Session] = {}  # those that do not learn

    def serve(self) -> None:
        while True:
            batch: Batch = self._parent.recv()
            try:
                with keys_of(batch.config):
                    session = self._session(batch)
            except Exception as error:
                known = error if isinstance(error, SofaiError) else ToolError(_described(error))
                self._parent.send_bytes(ERROR + pickle.dumps(known))
                continue
            if session is None:
                self._parent.send_bytes(STALE)
            else:
                with keys_of(batch.config):
                    self._work(session, batch)

    def _session(self, batch: Batch) -> _kinds.Session | None:
        """None if the batch continues a chain that this process does not hold."""
        open_session = _kinds.get(batch.config.kind).open_session
        if batch.chain is None:
            key = repr(batch.config)
            if key not in self._sessions:
                if len(self._sessions) == _MOST_SESSIONS:
                    self._sessions.popitem()  # the newest, since configurations take turns
                self._sessions[key] = open_session(batch.config)
            return self._sessions[key]
        if batch.history is None:
            is_next = self._next_in_chain == (batch.chain, batch.jobs[0].run)
            return self._learner if is_next else None
        self._learner = open_session(batch.config)
        for problem, line in batch.history:
            self._learner.recall(problem, json.loads(line))
        return self._learner

    def _work(self, session: _kinds.Session, batch: Batch) -> None:
        describe_machine(batch.config.kind)  # slow the first time, so before any clock starts
        self._parent.send_bytes(READY)
        end = time.perf_counter() + SLICE_SECONDS
        for job in batch.jobs:
            outcome = _run(session, job)
            if batch.chain is not None:
                self._next_in_chain = (batch.chain, job.run + 1)
            self._parent.send_bytes(journal_line(batch.config, job, outcome))
            if time.perf_counter() > end:
                break
        self._parent.send_bytes(DONE)


def _run(session: _kinds.Session, job: Job) -> Row:
    can_measure = own_memory.reset_peak()
    start = time.perf_counter()
    used_before = total_cpu_use()
    try:
        outcome = session.run(job.problem, job.seed)
    except MemoryError:
        outcome = failed_row(Failure.MEMORY, time.perf_counter() - start, "out of memory")
    except Exception as error:
        outcome = failed_row(Failure.ERROR, time.perf_counter() - start, _described(error))
    if "cpu_seconds" not in outcome:
        outcome |= cpu_columns(total_cpu_use().since(used_before), time.perf_counter() - start)
    if can_measure and "peak_memory" not in outcome:
        outcome["peak_memory"] = own_memory.peak_mib()
    return outcome


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, SofaiError) else f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    own_memory.be_killed_first()
    with suppress(EOFError, ConnectionError):
        Child(Connection(int(sys.argv[1]))).serve()
