"""The scores of the International Planning Competition (IPC), and the cost ratio, of each run."""

import math

from sofai.sweep._model import Row
from sofai.sweep._report.results import is_solved

ProblemKey = tuple[str, str]  # the domain and the problem
RunKey = tuple[str, str, int]  # and the seed

_FULL_AGILE_SECONDS = 1.0


def run_key(row: Row) -> RunKey:
    """It is the same for the runs that configurations are compared on."""
    return row["domain"], row["problem"], row["seed"]


def best_cost(costs: list[float], metric: str | None) -> float:
    return max(costs) if metric == "maximize" else min(costs)


def agile_score(row: Row) -> float:
    """1 for a plan within a second. From there it falls with log time, to 0 at the limit."""
    if not is_solved(row):
        return 0.0
    seconds, limit = row["first_seconds"], row["time_limit"]
    if seconds <= _FULL_AGILE_SECONDS:
        return 1.0
    if seconds >= limit:
        return 0.0
    return 1 - math.log(seconds) / math.log(limit)


class Scoreboard:
    """Scores each planning run against the other runs on its problem."""

    def __init__(self, rows: list[Row]) -> None:
        self._best_found: dict[ProblemKey, float] = {}
        for row in filter(has_cost, rows):
            problem = (row["domain"], row["problem"])
            earlier = self._best_found.setdefault(problem, row["cost"])
            self._best_found[problem] = best_cost([earlier, row["cost"]], row["metric"])
        with_ratio: dict[RunKey, set[str]] = {}
        for row in rows:
            if self._ratio_to_reference(row) is not None:
                with_ratio.setdefault(run_key(row), set()).add(row["config"])
        configs = {row["config"] for row in rows}
        self._solved_by_all = {run for run, names in with_ratio.items() if names == configs}

    def quality_score(self, row: Row) -> float:
        """The best known cost over this plan's, or the inverse if the metric is maximised."""
        if not is_solved(row):
            return 0.0
        found = self._best_found.get((row["domain"], row["problem"]))
        if not has_cost(row):  # its metric is undefined, so any plan with a cost is better
            return 1.0 if found is None else 0.0
        known = [cost for cost in (found, row["reference"]) if cost is not None]
        ratio = times_worse(row["cost"], best_cost(known, row["metric"]), row["metric"])
        return 0.0 if ratio is None else 1 / ratio

    def cost_ratio(self, row: Row) -> float | None:
        """None unless every configuration solved this problem with this seed."""
        return self._ratio_to_reference(row) if run_key(row) in self._solved_by_all else None

    def _ratio_to_reference(self, row: Row) -> float | None:
        if not has_cost(row):
            return None
        reference = row["reference"]
        if reference is None:
            reference = self._best_found[row["domain"], row["problem"]]
        return times_worse(row["cost"], reference, row["metric"])


def has_cost(row: Row) -> bool:
    return is_solved(row) and row["cost"] is not None and math.isfinite(row["cost"])


def times_worse(cost: float, reference: float, metric: str | None) -> float | None:
    """Above 1 if `cost` is the worse of the two. None if they differ in sign, or only one is 0."""
    if cost == reference:
        return 1.0
    if cost * reference <= 0:
        return None
    larger_is_worse = (metric == "maximize") == (cost < 0)
    return cost / reference if larger_is_worse else reference / cost
