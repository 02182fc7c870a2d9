"""Run many configurations on many problems, on one machine or a cluster, and report on them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sofai._extras import require
from sofai.sweep._public import public_name

if TYPE_CHECKING:
    from sofai.sweep._report import Report

__all__ = ["report", "run"]


def run(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    only: str | Iterable[str] = (),
    discard: str | Iterable[str] = (),
) -> Path:
    """Make the runs of a sweep file that `out` lacks, and give the path of results.parquet.

    Those include the runs that an LLM's server failed in before.

    They go to `workers` local processes, by default one a core, or to the Dask cluster whose
    address or scheduler file is `scheduler`. `time_limit` replaces the one at the top of the file.
    `progress` shows a bar on stderr.

    `only` names the configurations to run now; the others can join the folder later. `discard`
    names those whose rows in `out` are dropped first.
    """
    require("sweep", "pyarrow", "distributed", "pydantic", "rich", purpose="A sweep")
    from sofai.sweep._dispatch import Dispatcher
    from sofai.sweep._driver import drive

    dispatcher = Dispatcher(workers, scheduler, progress)
    return drive(Path(file), Path(out), dispatcher, time_limit, _names(only), _names(discard))


def report(
    folder: str | os.PathLike[str],
    *,
    figures: str | os.PathLike[str] | None = None,
    csv: str | os.PathLike[str] | None = None,
    latex: str | os.PathLike[str] | None = None,
) -> "Report":
    """Write report.html in a sweep's folder, and each figure as SVG in `figures` if it is given.

    The file `csv` gets a row for each domain and configuration, and `latex` the main tables.
    `str` of the result is the tables, and its `page` is the path of the page.
    """
    require("sweep", "pyarrow", "matplotlib", "rich", purpose="A report")
    from sofai.sweep._report import write

    return write(Path(folder), _optional_path(figures), _optional_path(csv), _optional_path(latex))


def _names(names: str | Iterable[str]) -> list[str]:
    return [public_name(name) for name in ([names] if isinstance(names, str) else names)]


def _optional_path(path: str | os.PathLike[str] | None) -> Path | None:
    return None if path is None else Path(path)
