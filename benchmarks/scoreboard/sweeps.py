"""The results of the sweeps in benchmarks/sweeps/. The first configuration of each is sofai's."""

from dataclasses import dataclass
from math import inf, isclose
from pathlib import Path
from statistics import geometric_mean
from typing import Self

from sofai.sweep._model import Row
from sofai.sweep._report import results, scores

# They run in this order, with the longest first, so that the cores finish at about the same time.
TITLES = {
    "ipc2023": "Learning track of IPC 2023",
    "classical": "Classical",
    "autoscale": "Autoscale, after learning",
    "practice": "Autoscale, with nothing prepared",
    "optimal": "Optimal",
    "improvement": "Classical",
    "large": "Hard to ground",
    "preferences": "Preferences",
    "numeric": "Numeric, IPC 2023",
    "numeric2026": "Numeric, IPC 2026",
    "makespan": "Temporal",
    "hybrid": "Continuous change",
    "temporal": "Temporal",
}
_PLANNERS = {
    "enhsp": "ENHSP",
    "kairos": "Kairos",
    "kairos-anytime": "Kairos",
    "lama-first": "lama-first",
    "nolan": "NOLAN",
    "powerlifted": "Powerlifted",
    "scorpion": "Scorpion",
    "search": "sofai's search alone",
    "symk": "SymK",
}
# Planners leave different gaps between timed steps, so costs this close count as equal.
_EQUAL_COSTS = 1e-3


@dataclass(frozen=True)
class Comparison:
    """sofai's plans beside another planner's, on the problems that both solve."""

    better: int
    worse: int
    cost_ratio: float | None  # a geometric mean, which is below 1 where sofai's are better


@dataclass(frozen=True)
class Sweep:
    name: str
    runs: dict[str, list[Row]]  # by configuration

    @classmethod
    def read(cls, folders: Path, name: str) -> Self:
        return cls(name, results.grouped(results.read(folders / name).rows, "config"))

    @property
    def ours(self) -> str:
        return next(iter(self.runs))

    @property
    def others(self) -> list[str]:
        """The other configurations, with the one that solves most first."""
        return sorted(list(self.runs)[1:], key=self.solved, reverse=True)

    @property
    def problems(self) -> int:
        return len(self.runs[self.ours])

    @property
    def time_limit(self) -> float:
        return self.runs[self.ours][0]["time_limit"]

    def planner(self, config: str) -> str:
        return "sofai" if config == self.ours else _PLANNERS[config]

    def solved_runs(self, config: str) -> list[Row]:
        return list(filter(results.is_solved, self.runs[config]))

    def solved(self, config: str, seconds: float = inf) -> int:
        return sum(row["first_seconds"] <= seconds for row in self.solved_runs(config))

    def by_domain(self) -> dict[str, "Sweep"]:
        rows = (row for runs in self.runs.values() for row in runs)
        parts = results.grouped(rows, "domain").items()
        return {domain: Sweep(self.name, results.grouped(part, "config")) for domain, part in parts}

    def beside(self, config: str) -> Comparison:
        theirs = {scores.run_key(row): row for row in filter(scores.has_cost, self.runs[config])}
        better, worse, ratios = 0, 0, []
        for row in filter(scores.has_cost, self.runs[self.ours]):
            if scores.run_key(row) not in theirs:
                continue
            our_cost, their_cost = row["cost"], theirs[scores.run_key(row)]["cost"]
            if not isclose(our_cost, their_cost, rel_tol=_EQUAL_COSTS):
                is_better = scores.best_cost([our_cost, their_cost], row["metric"]) == our_cost
                better += is_better
                worse += not is_better
            if (ratio := scores.times_worse(our_cost, their_cost, row["metric"])) is not None:
                ratios.append(ratio)
        return Comparison(better, worse, geometric_mean(ratios) if ratios else None)
