"""The published experiment: S1 alone, S2 alone and SOFAI on the same grids."""

import os
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np

from sofai.core.budget import usable_cores
from sofai.errors import InputError
from sofai.grid._grid import Grid
from sofai.grid._jit import Array
from sofai.grid._plot import plot
from sofai.grid._report import table
from sofai.grid._run import Run, run_compiled
from sofai.grid._settings import Settings
from sofai.grid._setup import MODES, Setup
from sofai.grid._values import optimal_reward

_FORMAT_VERSION = 1
_MAX_TRAJECTORIES = 10_000_000  # the records of the three modes then take about 2 GB


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """`trajectories[mode]` is as `Run.trajectories`, with a row for each grid.

    `optimal_rewards` has the best expected reward of each grid. `runs[mode]` is the first grid's.
    """

    settings: Settings
    optimal_rewards: Array
    trajectories: dict[str, Array]
    runs: dict[str, Run]

    def to_json(self) -> dict[str, Any]:
        """What `sofai grid --json` prints."""
        return {
            "version": _FORMAT_VERSION,
            "optimal_reward": float(self.optimal_rewards.mean()),
            **{mode: _summary(records) for mode, records in self.trajectories.items()},
            "settings": asdict(self.settings),
        }

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw S1 and S2 use over trajectories, and the first grid with its routes."""
        plot(self.trajectories["sofai"], self.runs, path)

    def __str__(self) -> str:
        return table(self.settings, self.trajectories, self.optimal_rewards)


def compare(settings: Settings | None = None) -> Comparison:
    """Run the three agents on every grid. Only measured times depend on the number of threads."""
    settings = settings or Settings()
    if settings.grids * settings.trajectories > _MAX_TRAJECTORIES:
        raise InputError(
            f"grids times trajectories must be at most {_MAX_TRAJECTORIES:,}, "
            f"not {settings.grids * settings.trajectories:,}"
        )
    drawn = None if settings.grid_file is None else Grid.load(settings.grid_file)
    trial = partial(_trial, settings, drawn)
    with ThreadPool(min(settings.threads or usable_cores(), settings.grids)) as pool:
        optima, records, runs = zip(*pool.imap(trial, range(settings.grids)), strict=True)
    trajectories = {mode: np.stack([grid[mode] for grid in records]) for mode in MODES}
    return Comparison(settings, np.array(optima), trajectories, runs[0])


def experiment(**settings: Any) -> dict[str, Any]:
    """What `sofai grid --json` prints, for these fields of `Settings`."""
    known = [spec.name for spec in fields(Settings)]
    for name in settings:
        if name not in known:
            near = get_close_matches(name, known, 1)
            advice = f"; did you mean {near[0]}?" if near else ""
            raise InputError(f"{name!r} is not a grid setting{advice}")
    return compare(Settings(**settings)).to_json()


def _trial(
    settings: Settings, drawn: Grid | None, index: int
) -> tuple[float, dict[str, Array], dict[str, Run]]:
    setup = Setup(settings, drawn, index)
    runs = {mode: run_compiled(number, setup) for number, mode in enumerate(MODES)}
    records = {mode: run.trajectories for mode, run in runs.items()}
    return optimal_reward(setup.world), records, runs if index == 0 else {}


def _summary(records: Array) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for measure in ("length", "reward", "seconds"):
        summary[measure] = float(records[measure].mean())
        summary[f"{measure}_std"] = float(records[measure].std())
    for measure in ("arrived", "reflection", "reflection_seconds"):
        summary[measure] = float(records[measure].mean())
    summary["s1_share"] = (records["s1_moves"].sum(axis=0) / records["length"].sum(axis=0)).tolist()
    return summary
