"""Workers under Dask distributed. A task is a batch, and carries all that its runs read."""

import pickle
import time
import uuid
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import distributed

from sofai import __version__
from sofai._system.urls import without_url_secrets
from sofai.errors import InputError, SofaiError, ToolError
from sofai.sweep._memory import Memory
from sofai.sweep._model import Failure, failed_row
from sofai.sweep._workers.batch import (
    Batch,
    BatchEnded,
    Chain,
    Event,
    Receipt,
    RowMade,
    journal_line,
)
from sofai.sweep._workers.crew import Crew

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0  # each count of the workers is a round trip to the scheduler

# These belong to the Dask worker that imports this module.
_crew = Crew()
_memories: dict[str | None, Memory] = {}


class Cluster:
    """Dask itself moves the task of a lost worker to another one."""

    backlog = 2  # so that a core has a batch at hand while its rows travel

    def __init__(self, scheduler: str, events: SimpleQueue[Event]) -> None:
        self._scheduler = without_url_secrets(scheduler)
        self._events = events
        is_file = scheduler.endswith(".json")
        if is_file and not Path(scheduler).is_file():
            raise InputError(f"there is no scheduler file {scheduler}")
        where = {"scheduler_file" if is_file else "address": scheduler}
        # A memory folder makes a task large, but it goes to each worker only once.
        warnings.filterwarnings("ignore", "Sending large graph")
        connect: Any = distributed.Client
        try:
            self._client = connect(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError, KeyError) as error:
            message = f"{scheduler!r} is no scheduler's address: {error}"
            raise InputError(without_url_secrets(message)) from None
        except OSError as error:
            message = f"cannot reach the scheduler {scheduler}: {error}"
            raise ToolError(without_url_secrets(message)) from None
        self._futures: dict[Batch, Any] = {}
        self._homes: dict[Chain | None, str] = {}  # the worker that holds each chain
        self._cores = 0
        self._counted = -_RECOUNT_SECONDS

    def cores(self) -> int:
        """Workers come and go while a sweep runs."""
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            try:
                self._cores = sum(self._client.nthreads().values())
            except Exception as error:  # a closed client raises no one type
                raise self._cluster_error(error) from None
            self._counted = time.monotonic()
        return self._cores

    def submit(self, batch: Batch) -> None:
        self._send(batch, replace(batch, memory=None), self._homes.get(batch.chain))

    def _send(self, batch: Batch, parcel: Batch, home: str | None) -> None:
        """`parcel` is the batch with or without its memory, and `home` the preferred worker."""
        key = f"sofai-{uuid.uuid4().hex}"
        placing = {"workers": [home], "allow_other_workers": True, "priority": 1} if home else {}
        try:
            arguments = (__version__, pickle.dumps(parcel), key)
            future = self._client.submit(_work, *arguments, key=key, **placing)
        except Exception as error:
            raise self._cluster_error(error) from None
        self._futures[batch] = future
        future.add_done_callback(partial(self._collect, batch))

    def close(self) -> None:
        with suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._futures.values()))
                self._client.run(_dismiss, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _collect(self, batch: Batch, future: Any) -> None:
        rows: list[tuple[int, bytes]] = []
        receipt: Receipt | Exception | None
        try:
            rows, receipt, home = future.result()
            if receipt is None:
                self._send(batch, batch, home)
                future.release()
                return
            if batch.chain is not None:
                self._homes[batch.chain] = home
        except distributed.KilledWorker:
            receipt = Receipt(suspects=len(batch.jobs))
            if batch.last_try:
                row = failed_row(Failure.ERROR, 0.0, "the run brought down its Dask workers")
                row.update(host=None, versions=None)
                rows = [(batch.jobs[0].run, journal_line(batch.config, batch.jobs[0], row))]
                receipt = Receipt(1)
        except BaseException as error:  # cancellation included
            receipt = error if isinstance(error, SofaiError) else self._cluster_error(error)
        del self._futures[batch]
        future.release()
        for run, line in rows:
            self._events.put(RowMade(batch, run, line))
        self._events.put(BatchEnded(batch, receipt) if isinstance(receipt, Receipt) else receipt)

    def _cluster_error(self, error: BaseException) -> ToolError:
        return ToolError(
            f"the cluster at {self._scheduler} failed ({type(error).__name__}: {error}); "
            "the same command resumes the sweep"
        )


def _work(
    version: str, parcel: bytes, key: str
) -> tuple[list[tuple[int, bytes]], Receipt | None, str]:
    """There is no receipt if the batch must come again with its memory."""
    worker = distributed.get_worker()
    if version != __version__:
        raise ToolError(f"the worker {worker.address} has sofai {__version__}: install {version}")
    batch: Batch = pickle.loads(parcel)
    if batch.memory is not None:
        _memories[batch.memory.key] = batch.memory
    memory = _memories.get(batch.config.memory_key)
    if memory is None and batch.config.memory_key is not None:
        return [], None, worker.address
    task = worker.state.tasks[key]
    rows: list[tuple[int, bytes]] = []
    receipt = _crew.run(
        replace(batch, memory=memory),
        worker.state.nthreads,
        lambda run, row: rows.append((run, row)),
        lambda: task.state == "cancelled",  # as when the driver has gone
    )
    return rows, receipt, worker.address


def _dismiss() -> None:
    _crew.dismiss()
    _memories.clear()
