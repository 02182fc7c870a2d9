"""The tables by domain and configuration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sofai.sweep._model import Failure
from sofai.sweep._report.measures import ByConfig, Measures, Summary, failure_key
from sofai.sweep._report.table import NO_VALUE, Best, Table, duration, printable
from sofai.sweep._starvation import STARVED_SHARE

ALL_DOMAINS = "all domains"


class Column(NamedTuple):
    """`form` is a format over the keys of the measures, or a function of the value at `key`."""

    title: str
    key: str
    form: str | Callable[[float], str]
    best: Callable[[list[float]], float] | None = None  # picks the value to mark

    def text(self, measures: Measures) -> str:
        value = measures.get(self.key)
        if value is None:
            return NO_VALUE
        return self.form(value) if callable(self.form) else self.form.format(value, **measures)

    def cells(self, by_config: ByConfig) -> list[str]:
        """The best are marked, unless all the configurations are level."""
        texts = [self.text(measures) for measures in by_config.values()]
        values = [measures.get(self.key) for measures in by_config.values()]
        known = [value for value in values if value is not None]
        if self.best is None or len(set(texts)) == 1:
            return texts
        best_text = texts[values.index(self.best(known))]
        return [Best(text) if text == best_text else text for text in texts]


_SOLVED = Column("solved", "solved", "{:,}/{runs:,}", max)
_CORRECTNESS = Column("correctness", "correctness", "{:.3f}", max)
# Effort is not marked, since a configuration that gives up at once would be the best.
_MEAN_TIME = Column("mean time", "mean_seconds", duration)
_MEAN_CPU = Column("mean CPU", "mean_cpu_seconds", duration)
_MEDIAN_TIME = Column("median time", "median_seconds", duration)
_S1_SHARE = Column("S1 share", "s1_share", "{:.1%}")

SCORE_COLUMNS = (
    Column("in 0.1 s", "solved_in_100ms", "{:,}", max),
    Column("in 1 s", "solved_in_1s", "{:,}", max),
    _SOLVED,
    Column("quality", "quality_score", "{:,.2f}", max),
    Column("agile", "agile_score", "{:,.2f}", max),
    Column("cost ratio", "cost_ratio", "{:.3f}", min),
    Column("solved by all", "solved_by_all", "{:,}"),
)
_SCORES_NOTE = (
    "The first three columns count the runs with a valid plan in 0.1 s, in 1 s and at the limit. "
    "Quality and agile are the IPC's scores, at most 1 for each run. The cost ratio is a geometric "
    "mean over the runs that all configurations solved, of the cost over the reference, or over "
    "the sweep's best where there is none."
)

_EFFORT_COLUMNS = (
    _CORRECTNESS,
    _MEAN_TIME,
    _MEAN_CPU,
    _MEDIAN_TIME,
    Column("expansions", "median_expansions", "{:,.0f}"),
    Column("gap", "mean_gap", "{:.1%}"),
    Column("peak MiB", "peak_memory_mib", "{:,.0f}"),
    _S1_SHARE,
)
_ALL_RUNS = "Correctness and times are over all runs, solved or not."
_EFFORT_NOTE = (
    f"{_ALL_RUNS} Expansions are a median over the configuration's own solved runs that tell them. "
    "The gap between cost and lower bound is a mean over the solved runs that have a bound. "
    "The peak is the most memory that any run held. "
    "S1's share is of the runs with a plan."
)

_LLM_COLUMNS = (
    Column("rounds", "mean_rounds", "{:.1f}"),
    Column("tokens", "mean_tokens", "{:.1f}"),
)
_LLM_NOTE = "These are means over all runs, solved or not."

_CONSTRAINT_COLUMNS = (
    _SOLVED,
    _CORRECTNESS,
    _MEAN_TIME,
    _MEAN_CPU,
    _MEDIAN_TIME,
    *_LLM_COLUMNS,
    _S1_SHARE,
)
_CONSTRAINT_NOTE = (
    f"{_ALL_RUNS} Rounds and tokens are means. S1's share is of the runs with a model."
)

_AGENT_COLUMNS = (
    _SOLVED,
    Column("quality", "correctness", "{:.3f}", max),
    _MEAN_TIME,
    _MEAN_CPU,
    _MEDIAN_TIME,
    Column("money", "mean_money", "{:.3g}"),
    Column("calls", "mean_calls", "{:.2f}"),
    _S1_SHARE,
)
_AGENT_NOTE = (
    "Quality, money and the calls of solvers are means over all runs, solved or not, as the times "
    "are. S1's share is of the runs with an answer."
)
_RUNS_OF_KIND = {
    "planning": "planning runs",
    "csp": "constraint runs",
    "agent": "runs",
    "grid": "grid runs",
}

_STARVED_COLUMNS = (
    Column("starved", "starved", "{:,}/{runs:,}"),
    Column("of those, out of time", "starved_timeouts", "{:,}"),
    Column("their wait", "starved_waiting_share", "{:.0%}"),
)
_STARVED_NOTE = (
    f"A starved run was ready to work, but had no core, for {STARVED_SHARE:.0%} of its time or "
    "more. The wait is the mean of that share."
)

_GRID_COLUMNS = (
    Column("runs", "finished", "{}/{runs}"),
    Column("length", "mean_length", "{:.2f} ± {length_deviation:.2f}", min),
    Column("reward", "mean_reward", "{:.2f} ± {reward_deviation:.2f}", max),
    Column("optimum", "optimal_reward", "{:.2f}"),
    Column("time", "trajectory_seconds", duration, min),
    Column("arrived", "correctness", "{:.1%}", max),
    _S1_SHARE,
)
_GRID_NOTE = (
    "Length, reward and time are means for a trajectory, ± the standard deviation. The optimum "
    "is the best policy's expected reward. S1's share is of all moves."
)


def main_table(summary: Summary) -> Table:
    if summary.kind == "planning":
        return _table("Planning scores", summary, SCORE_COLUMNS, _SCORES_NOTE)
    if summary.kind == "grid":
        return _table("Grid navigation", summary, _GRID_COLUMNS, _GRID_NOTE)
    if summary.kind == "agent":
        return _table("Quality, time and money", summary, _AGENT_COLUMNS, _AGENT_NOTE)
    return _table("Constraint problems", summary, _CONSTRAINT_COLUMNS, _CONSTRAINT_NOTE)


def further_tables(summary: Summary) -> list[Table]:
    tables = []
    if summary.kind == "planning":
        tables.append(_table("Planning time and memory", summary, _EFFORT_COLUMNS, _EFFORT_NOTE))
        if any("mean_rounds" in measures for measures in summary.total.values()):
            tables.append(_table("Planning by LLMs", summary, _LLM_COLUMNS, _LLM_NOTE))
    failures = [
        Column(failure, failure_key(failure), "{:,}")
        for failure in Failure
        if any(measures.get(failure_key(failure)) for measures in summary.total.values())
    ]
    runs = _RUNS_OF_KIND[summary.kind]
    if failures:
        tables.append(_table(f"Why {runs} were unsolved", summary, failures))
    if any(measures["starved"] for measures in summary.total.values()):
        tables.append(_table(f"Starved {runs}", summary, _STARVED_COLUMNS, _STARVED_NOTE))
    return tables


def domains_and_total(summary: Summary) -> list[tuple[str, ByConfig]]:
    groups = list(summary.by_domain.items())
    if len(groups) > 1:
        groups.append((ALL_DOMAINS, summary.total))
    return groups


def _table(title: str, summary: Summary, columns: Sequence[Column], note: str = "") -> Table:
    groups = []
    for domain, by_config in domains_and_total(summary):
        lines = zip(by_config, *(column.cells(by_config) for column in columns), strict=True)
        groups.append([[printable(domain), printable(config), *cells] for config, *cells in lines])
    header = ["domain", "configuration", *(column.title for column in columns)]
    return Table(title, header, groups, note, has_total=len(groups) > 1)
