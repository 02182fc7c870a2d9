"""Async solvers and judges under an agent that runs on a thread, and many problems at once."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent import futures
from contextvars import ContextVar, copy_context
from math import inf
from typing import TypeVar

from sofai.core.budget import POLL_SECONDS, Budget

T = TypeVar("T")
R = TypeVar("R")

_callers_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("sofai_loop", default=None)
_own_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork has no threads
_lock = threading.Lock()


def result_of(awaitable: Awaitable[T], budget: Budget | None) -> T:
    """Wait for it. If `budget` runs out first, it is cancelled and `OutOfTime` is raised."""

    async def awaited() -> T:
        return await awaitable

    future = asyncio.run_coroutine_threadsafe(awaited(), _callers_loop.get() or _own_loop())
    try:
        while not futures.wait([future], _patience(budget)).done:
            if budget is not None:
                budget.check()
        return future.result()
    finally:
        future.cancel()


def _patience(budget: Budget | None) -> float:
    return POLL_SECONDS if budget is None else min(budget.left + 0.001, POLL_SECONDS)


def _own_loop() -> asyncio.AbstractEventLoop:
    """One loop serves all calls, since a solver's client may be bound to the first that it met."""
    with _lock:
        if os.getpid() not in _own_loops:
            loop = _own_loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="sofai-async", daemon=True).start()
        return _own_loops[os.getpid()]


async def on_a_thread(solve: Callable[[], T], stop: threading.Event) -> T:
    """Run `solve` beside the caller's loop, on which its async solvers then run."""
    loop = asyncio.get_running_loop()
    context = copy_context()
    context.run(_callers_loop.set, loop)
    pool = futures.ThreadPoolExecutor(1, "sofai-agent")  # the loop's own has only a few threads
    try:
        return await loop.run_in_executor(pool, context.run, solve)
    except asyncio.CancelledError:
        stop.set()
        raise
    finally:
        pool.shutdown(wait=False)


def each_on_a_thread(
    solve: Callable[[T], R], problems: Iterable[T], at_once: int, stop: threading.Event
) -> list[R]:
    """The results in order. An exception, or Ctrl-C, stops the problems that are under way."""
    with futures.ThreadPoolExecutor(at_once, "sofai-agent") as pool:
        try:
            started = [pool.submit(copy_context().run, solve, problem) for problem in problems]
            for future in futures.as_completed(started):
                future.result()
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise
    return [future.result() for future in started]


def stoppable(budget: Budget) -> tuple[Budget, threading.Event]:
    """All that is left of a budget, and an event that stops it without stopping the original."""
    portion = budget.portion(inf)
    portion.stop = stop = _Relay(budget.stop)
    return portion, stop


class _Relay(threading.Event):
    """An event that also counts as set once another is."""

    def __init__(self, other: threading.Event | None) -> None:
        super().__init__()
        self._other = other

    def is_set(self) -> bool:
        return super().is_set() or (self._other is not None and self._other.is_set())
