"""The figures for each domain and configuration. Their keys are the columns of the CSV file."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from statistics import fmean, geometric_mean, median
from typing import Any

import numpy as np

from sofai.planning._result import gap_of
from sofai.sweep._model import Failure, Row
from sofai.sweep._report.results import grouped, is_solved
from sofai.sweep._report.scores import Scoreboard, agile_score
from sofai.sweep._starvation import is_starved

Measures = dict[str, Any]  # numbers, or None where there is nothing to measure
ByConfig = dict[str, Measures]


@dataclass(frozen=True, slots=True)
class Summary:
    """The measures of the runs of one kind."""

    kind: str
    by_domain: dict[str, ByConfig]
    total: ByConfig


def summarise(rows: list[Row]) -> list[Summary]:
    return [_summary(kind, part) for kind, part in grouped(rows, "kind").items()]


def failure_key(failure: Failure) -> str:
    return "unsolved_" + failure.replace(" ", "_")


def _summary(kind: str, rows: list[Row]) -> Summary:
    measure: Callable[[list[Row]], Measures]
    if kind == "planning":
        measure = partial(_planning, Scoreboard(rows))
    elif kind == "grid":
        measure = _grid
    elif kind == "agent":
        measure = _own_problems
    else:
        measure = _constraints

    def by_config(part: list[Row]) -> ByConfig:
        configs = grouped(part, "config")
        return {config: measure(runs) | _cpu_use(runs) for config, runs in configs.items()}

    by_domain = {domain: by_config(part) for domain, part in grouped(rows, "domain").items()}
    return Summary(kind, by_domain, by_config(rows))


def _planning(scoreboard: Scoreboard, runs: list[Row]) -> Measures:
    first_plans = [row["first_seconds"] for row in runs if is_solved(row)]
    ratios = _known(map(scoreboard.cost_ratio, runs))
    expansions = _known(row["expansions"] for row in runs if is_solved(row))
    return {
        **_coverage(runs),
        "solved_in_100ms": sum(seconds <= 0.1 for seconds in first_plans),
        "solved_in_1s": sum(seconds <= 1 for seconds in first_plans),
        "quality_score": sum(map(scoreboard.quality_score, runs)),
        "agile_score": sum(map(agile_score, runs)),
        "cost_ratio": geometric_mean(ratios) if ratios else None,
        "solved_by_all": len(ratios),
        "mean_gap": _mean(
            gap_of(row["cost"], row["lower_bound"]) for row in runs if is_solved(row)
        ),
        **_effort(runs),
        "median_expansions": median(expansions) if expansions else None,
        "peak_memory_mib": max(_known(row["peak_memory"] for row in runs), default=None),
        **(_llm_effort(runs) if _known(row["rounds"] for row in runs) else {}),
        **_failures(runs),
    }


def _constraints(runs: list[Row]) -> Measures:
    return {**_coverage(runs), **_effort(runs), **_llm_effort(runs), **_failures(runs)}


def _own_problems(runs: list[Row]) -> Measures:
    return {
        **_coverage(runs),
        **_effort(runs),
        "mean_money": _mean(row["money"] for row in runs),
        "mean_calls": _mean(row["calls"] for row in runs),
        **_failures(runs),
    }


def _llm_effort(runs: list[Row]) -> Measures:
    return {
        "mean_rounds": _mean(row["rounds"] for row in runs),
        "mean_tokens": _mean(row["tokens"] for row in runs),
    }


def _grid(runs: list[Row]) -> Measures:
    finished = [row for row in runs if row["lengths"]]
    measures: Measures = {"runs": len(runs), "finished": len(finished)}
    if not finished:
        return measures
    lengths = np.concatenate([row["lengths"] for row in finished])
    rewards = np.concatenate([row["rewards"] for row in finished])
    s1_moves = sum(sum(row["s1_moves"]) for row in finished)
    return measures | {
        "mean_length": float(lengths.mean()),
        "length_deviation": float(lengths.std()),
        "mean_reward": float(rewards.mean()),
        "reward_deviation": float(rewards.std()),
        "optimal_reward": _mean(row["optimal_reward"] for row in finished),
        "trajectory_seconds": sum(row["seconds"] for row in finished) / len(lengths),
        "correctness": _mean(row["correctness"] for row in finished),
        "s1_share": float(s1_moves / lengths.sum()),
    }


def _coverage(runs: list[Row]) -> Measures:
    return {"runs": len(runs), "solved": sum(map(is_solved, runs))}


def _effort(runs: list[Row]) -> Measures:
    seconds = [row["seconds"] for row in runs]
    return {
        "correctness": _mean(row["correctness"] for row in runs),
        "mean_seconds": fmean(seconds),
        "median_seconds": median(seconds),
        "s1_share": _mean(row["system"] == 1 for row in runs if row["system"] is not None),
    }


def _cpu_use(runs: list[Row]) -> Measures:
    measured = [row for row in runs if row["waiting_seconds"] is not None]
    starved = list(filter(is_starved, measured))
    # Where `seconds` leaves out a run's set-up, the wait can be the longer of the two.
    shares = (
        row["waiting_seconds"] / max(row["seconds"], row["waiting_seconds"]) for row in starved
    )
    return {
        "mean_cpu_seconds": _mean(row["cpu_seconds"] for row in runs),
        "starved": len(starved) if measured else None,
        "starved_timeouts": sum(map(_timed_out, starved)) if measured else None,
        "starved_waiting_share": _mean(shares),
    }


def _timed_out(row: Row) -> bool:
    return bool(row["failure"] == Failure.TIME)


def _failures(runs: list[Row]) -> Measures:
    counts = Counter(row["failure"] for row in runs)
    return {failure_key(failure): counts[failure] for failure in Failure}


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _mean(values: Iterable[float | None]) -> float | None:
    known = _known(values)
    return fmean(known) if known else None
