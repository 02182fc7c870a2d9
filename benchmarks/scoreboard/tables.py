"""The tables of docs/performance.md, in Markdown."""

from collections.abc import Iterable

from scoreboard import machine
from scoreboard.figures import SECONDS, Figure, amount, number
from scoreboard.measuring import ablation_file
from scoreboard.run_folder import RunFolder
from scoreboard.sweeps import TITLES, Sweep
from sofai.sweep._model import Failure
from sofai.sweep._starvation import is_starved


def markdown(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def conditions(run: RunFolder) -> str:
    facts = machine.recorded(run.path)
    rows = [row for name in TITLES for runs in run.sweep(name).runs.values() for row in runs]
    starved = list(filter(is_starved, rows))
    timeouts = sum(row["failure"] == Failure.TIME for row in starved)
    return (
        f"The machine has {facts['cores']} cores of an {facts['processor']}, {facts['memory']}, "
        f"Linux and Python {facts['python']}.\n"
        f"The peers' packages are {facts['peers']}.\n"
        f"Of the sweeps' {len(rows):,} runs, {len(starved)} were "
        f"[starved](sweeps.md#starved-runs), and {timeouts} of those ran out of time."
    )


def first_plans(run: RunFolder, *names: str) -> str:
    """How many problems each planner has solved by each time, and what its plans cost."""
    rows = []
    for sweep in map(run.sweep, names):
        for config in [sweep.ours, *sweep.others]:
            is_ours = config == sweep.ours
            counts = [sweep.solved(config, 0.1), sweep.solved(config, 1), sweep.solved(config)]
            cost = "" if is_ours else _cost_ratio(sweep, config)
            rows.append([_title(sweep) if is_ours else "", sweep.planner(config), *counts, cost])
    solved = ["Solved in 0.1 s", "Solved in 1 s", "Within the limit"]
    return markdown(["Problems", "Planner", *solved, "sofai's cost over theirs"], rows)


def best_plans(run: RunFolder, *names: str) -> str:
    """sofai's last plan beside that of Kairos, which is the one peer of these sweeps."""
    rows = []
    for sweep in map(run.sweep, names):
        [kairos] = sweep.others
        plans = sweep.beside(kairos)
        solved = sweep.solved(sweep.ours), sweep.solved(kairos)
        rows.append([_title(sweep), *solved, plans.better, plans.worse, _cost_ratio(sweep, kairos)])
    plans_header = ["sofai's plan is better", "It is worse", "sofai's cost over Kairos's"]
    return markdown(["Problems", "sofai solves", "Kairos solves", *plans_header], rows)


def by_domain(run: RunFolder, name: str) -> str:
    sweep = run.sweep(name)
    rows: list[list[object]] = []
    for domain, part in {**sweep.by_domain(), "all": sweep}.items():
        by_s1 = sum(row["system"] == 1 for row in part.solved_runs(sweep.ours))
        ours = part.solved(sweep.ours), by_s1
        rows.append([domain.title(), part.problems, *ours, *map(part.solved, sweep.others)])
    costs = [_cost_ratio(sweep, config) for config in sweep.others]
    rows.append(["sofai's cost over theirs", "", "", "", *costs])
    others = map(sweep.planner, sweep.others)
    return markdown(["Domain", "Problems", "sofai", "Of those, by S1", *others], rows)


def _title(sweep: Sweep) -> str:
    return f"{TITLES[sweep.name]}: {sweep.problems} problems, {sweep.time_limit:g} s"


def _cost_ratio(sweep: Sweep, config: str) -> str:
    ratio = sweep.beside(config).cost_ratio
    return "" if ratio is None else f"{ratio:.2f}"


def figures(run: RunFolder, heading: str, *benchmarks: str) -> str:
    """A row for each thing that was measured, and a column for each setting and each peer."""
    rows: dict[str, dict[str, str]] = {}
    columns: dict[str, None] = {}  # in the order of first mention
    for figure in run.figures(*benchmarks):
        cells = {figure.column: amount(figure.ours, figure.unit)}
        if figure.peer is not None:
            cells[figure.peer] = _peer_cell(figure)
        rows.setdefault(figure.what, {}).update(cells)
        columns |= dict.fromkeys(cells)
    lines = ([what, *(cells.get(name, "") for name in columns)] for what, cells in rows.items())
    return markdown([heading, *columns], lines)


def _peer_cell(figure: Figure) -> str:
    assert figure.theirs is not None
    cell = amount(figure.theirs, figure.unit)
    if figure.unit == SECONDS:
        cell += f" ({number(figure.lead)}\N{MULTIPLICATION SIGN})"
    return cell


def ablation(run: RunFolder, table: str) -> str:
    return ablation_file(run.path, table).read_text(encoding="utf-8").strip()
