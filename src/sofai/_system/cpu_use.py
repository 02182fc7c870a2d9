"""How long work has had a core, and how long it was ready to run but had none.

The second is the run delay of Linux's scheduler, and is 0 on other systems. Unlike the difference
between wall time and CPU time, it leaves out sleep and the wait for a server or a disk.
"""

import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from sofai._system.process_table import Process, own_run_delay, run_delays


class CpuUse(NamedTuple):
    """Seconds, each summed over threads."""

    running: float = 0.0
    waiting: float = 0.0

    def plus(self, other: "CpuUse") -> "CpuUse":
        return CpuUse(self.running + other.running, self.waiting + other.waiting)

    def since(self, earlier: "CpuUse") -> "CpuUse":
        return CpuUse(self.running - earlier.running, self.waiting - earlier.waiting)


_of_all_trees = CpuUse()
_lock = threading.Lock()


def total_cpu_use() -> CpuUse:
    """That of this process, and of the programs in all its workspaces so far.

    Of this process's waits, only those of the calling thread count.
    """
    return CpuUse(time.process_time(), own_run_delay()).plus(_of_all_trees)


class TreeAccount:
    """The CPU use of one process tree, as far as it has been seen."""

    def __init__(self) -> None:
        self.use = CpuUse()
        self._of_earlier_programs = 0.0  # CPU seconds
        self._delays: dict[int, float] = {}  # by thread, as last seen

    def begin_program(self) -> None:
        self._of_earlier_programs = self.use.running

    def observe(self, members: Mapping[int, Process]) -> None:
        self.note_cpu_seconds(sum(member.cpu_seconds for member in members.values()))
        delays = {thread: delay for pid in members for thread, delay in run_delays(pid).items()}
        growth = [delay - self._delays.get(thread, 0.0) for thread, delay in delays.items()]
        self._delays = delays
        self._add(CpuUse(waiting=sum(seconds for seconds in growth if seconds > 0)))

    def note_cpu_seconds(self, seconds: float) -> None:
        """The current program and its descendants have used at least this much."""
        unseen = self._of_earlier_programs + seconds - self.use.running
        self._add(CpuUse(running=max(unseen, 0.0)))

    def _add(self, more: CpuUse) -> None:
        global _of_all_trees
        self.use = self.use.plus(more)
        with _lock:
            _of_all_trees = _of_all_trees.plus(more)
