"""A run's CPU time, and whether other work kept it from a core."""

from sofai._system.cpu_use import CpuUse
from sofai._system.process_table import HAS_RUN_DELAYS
from sofai.sweep._model import Row

# A run is starved if it waited for this share of its time. An idle machine causes brief waits too.
STARVED_SHARE = 0.2
LEAST_STARVED_SECONDS = 0.02


def cpu_columns(use: CpuUse, seconds: float) -> Row:
    """The columns for a run that took `seconds` of wall time.

    Threads that share a core wait for one another. That is no loss to the run, so waiting counts
    only as far as the run had less than one core.
    """
    waiting = min(use.waiting, max(seconds - use.running, 0.0))
    return {
        "cpu_seconds": round(use.running, 6),
        "waiting_seconds": round(waiting, 6) if HAS_RUN_DELAYS else None,
    }


def is_starved(row: Row) -> bool:
    waiting: float = row["waiting_seconds"] or 0.0
    return bool(waiting >= max(STARVED_SHARE * row["seconds"], LEAST_STARVED_SECONDS))
