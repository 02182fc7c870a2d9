"""The table by problem, cut into parts that a browser can lay out at once."""

from collections.abc import Callable
from typing import NamedTuple

from sofai.sweep._model import Row
from sofai.sweep._report.results import grouped, is_solved
from sofai.sweep._report.scores import best_cost, run_key
from sofai.sweep._report.table import NO_VALUE, Best, Table, counted, duration, printable

# A browser lays out only the parts that are open. One of this many runs opens without a delay.
_RUNS_IN_A_PART = 1500
# The page takes about 70 bytes for each run that it lists. Beyond this, it would be slow to load.
_MOST_RUNS = 150_000


class Listing(NamedTuple):
    parts: dict[str, list[Table]]  # by domain
    note: str


def by_problem(rows: list[Row]) -> Listing:
    """Grids are left out, since their runs have neither a cost nor a time to compare."""
    rows = [row for row in rows if row["kind"] != "grid"]
    show_seeds = len({row["seed"] for row in rows}) > 1
    domains = grouped(rows, "domain")
    parts = {}
    omitted = 0
    for domain, runs in domains.items():
        configs = list(grouped(runs, "config"))
        problems: dict[object, dict[str, Row]] = {}
        for row in runs:
            problems.setdefault(run_key(row), {})[row["config"]] = row
        listed = list(problems.values())
        if len(rows) > _MOST_RUNS:
            listed = listed[: max(1, len(listed) * _MOST_RUNS // len(rows))]
        omitted += len(problems) - len(listed)
        counting = {row["config"] for row in runs if row["expansions"] is not None}
        lines = [_line(by_config, configs, counting, show_seeds) for by_config in listed]
        parts[printable(domain)] = _parts(lines, configs, counting)
    note = (
        "Each configuration has the plan's cost, the time of its first valid plan, and the states "
        "that it expanded if it tells them."
    )
    if omitted:
        note += (
            f" Only the first lines of each domain are here: {omitted:,} more are in the results."
        )
    return Listing(parts, note)


def _parts(lines: list[list[str]], configs: list[str], counting: set[str]) -> list[Table]:
    header = ["problem", "reference"]
    for config in configs:
        header += [f"{printable(config)} cost", "time"]
        if config in counting:
            header.append("expansions")
    length = max(1, _RUNS_IN_A_PART // len(configs))
    tables = []
    for start in range(0, len(lines), length):
        part = lines[start : start + length]
        title = f"{part[0][0]} to {part[-1][0]} ({counted(len(part), 'line')})"
        tables.append(Table(title, header, [part], names=1))
    return tables


def _line(
    by_config: dict[str, Row], configs: list[str], counting: set[str], show_seed: bool
) -> list[str]:
    """`counting` are the configurations that have a column of expansions."""
    first = next(iter(by_config.values()))
    solved = {config: row for config, row in by_config.items() if is_solved(row)}
    costs = _cells(solved, "cost", _cost, lambda values: best_cost(values, first["metric"]))
    times = _cells(solved, "first_seconds", duration, min)
    name = f"{first['problem']}, seed {first['seed']}" if show_seed else first["problem"]
    line = [printable(name), NO_VALUE if first["reference"] is None else _cost(first["reference"])]
    for config in configs:
        if config in solved:
            line += [costs.get(config, NO_VALUE), times[config]]
        elif config in by_config:
            line += [by_config[config]["failure"], ""]
        else:
            line += ["", ""]
        if config in counting:
            expansions = by_config.get(config, {}).get("expansions")
            line.append("" if expansions is None else f"{expansions:,}")
    return line


def _cells(
    solved: dict[str, Row],
    key: str,
    form: Callable[[float], str],
    choose: Callable[[list[float]], float],
) -> dict[str, str]:
    """The best are marked, unless all the solved runs are level."""
    values = {config: row[key] for config, row in solved.items() if row[key] is not None}
    cells = {config: form(value) for config, value in values.items()}
    if len(set(cells.values())) < 2:
        return cells
    best = form(choose(list(values.values())))
    return {config: Best(cell) if cell == best else cell for config, cell in cells.items()}


def _cost(value: float) -> str:
    return f"{value:,.10g}"
