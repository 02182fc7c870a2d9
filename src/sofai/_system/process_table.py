"""What the operating system tells of the machine's processes.

Linux's /proc is read directly, because importing psutil takes about 20 ms, which is more than a
quick planner's whole run. Other systems need psutil.
"""

import os
import sys
from contextlib import suppress
from typing import NamedTuple

_HAS_PROC = sys.platform == "linux"
HAS_RUN_DELAYS = _HAS_PROC and os.access("/proc/self/schedstat", os.R_OK)

# Fields of /proc/PID/stat, counted from the one after the program's name. See proc(5).
_STATE, _PARENT, _SESSION, _START_TIME, _RESIDENT_PAGES = 0, 1, 3, 19, 21
_CPU_TICKS = slice(11, 15)  # utime, stime, cutime and cstime


class Process(NamedTuple):
    """A process at one moment. Its id and `started` together never describe another."""

    parent: int
    session: int
    started: float
    resident_bytes: int
    cpu_seconds: float  # with those of the children that it has waited for
    has_exited: bool  # it is a zombie, which waits for its parent to collect its status


def process_ids() -> set[int]:
    if _HAS_PROC:
        return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208
    import psutil

    return set(psutil.pids())


def look_up(pid: int) -> Process | None:
    """The process with this id, or None if there is none that we may see."""
    try:
        return _from_proc(pid) if _HAS_PROC else _from_psutil(pid)
    except OSError:
        return None


def environment_of(pid: int) -> list[str] | None:
    """The `NAME=value` entries that a process started with, or None if we may not read them."""
    if _HAS_PROC:
        try:
            entries = os.fsdecode(_read_proc(pid, "environ")).split("\0")
        except OSError:
            return None
        return [entry for entry in entries if entry]
    import psutil

    try:
        return [f"{name}={value}" for name, value in psutil.Process(pid).environ().items()]
    except (psutil.Error, OSError):
        return None


def run_delays(pid: int) -> dict[int, float]:
    """For each thread of a process, the seconds for which it was ready to run but had no core."""
    delays = {}
    if HAS_RUN_DELAYS:
        with suppress(OSError):  # the process has gone
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                with suppress(OSError):
                    delays[int(thread)] = _run_delay(f"{pid}/task/{thread}")
    return delays


def own_run_delay() -> float:
    """The same for the calling thread, or 0 where the system does not tell."""
    return _run_delay("thread-self") if HAS_RUN_DELAYS else 0.0


def _run_delay(thread: str) -> float:
    # The second field is in nanoseconds. See the kernel's Documentation/scheduler/sched-stats.rst.
    return int(_read_proc(thread, "schedstat").split()[1]) / 1e9


def _from_proc(pid: int) -> Process | None:
    # The program's name stands in brackets, and may itself hold spaces and brackets.
    fields = _read_proc(pid, "stat").rpartition(b")")[2].split()
    if not fields:
        return None
    return Process(
        parent=int(fields[_PARENT]),
        session=int(fields[_SESSION]),
        started=int(fields[_START_TIME]),
        resident_bytes=int(fields[_RESIDENT_PAGES]) * os.sysconf("SC_PAGE_SIZE"),
        cpu_seconds=sum(map(int, fields[_CPU_TICKS])) / os.sysconf("SC_CLK_TCK"),
        has_exited=fields[_STATE] == b"Z",
    )


def _from_psutil(pid: int) -> Process | None:
    import psutil

    try:
        process = psutil.Process(pid)
        return Process(
            parent=process.ppid(),
            session=os.getsid(pid),
            started=process.create_time(),
            resident_bytes=process.memory_info().rss,
            cpu_seconds=sum(process.cpu_times()[:4]),
            has_exited=process.status() == psutil.STATUS_ZOMBIE,
        )
    except psutil.Error:
        return None


def _read_proc(pid: int | str, name: str) -> bytes:
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()
