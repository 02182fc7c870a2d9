"""What the search loses without each of its workers, as the tables of docs/embedded-search.md.

    python benchmarks/ablation.py first-plans --seconds 1 classical numeric large
    python benchmarks/ablation.py cheaper-plans --seconds 0.3 --every 2 classical numeric warehouse

The suites are folders of $SOFAI_DATA. It runs on one thread, and counts CPU time.
"""

import argparse
import os
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

from scoreboard.tables import markdown

from sofai import _native
from sofai.pddl import Task, load
from sofai.pddl._internal import check_plan, compiled, is_temporal, metric_of

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from suites import problems_in

MEMORY = 4096 << 20


@dataclass
class Run:
    seconds: float | None = None  # until the first plan
    winner: str | None = None  # the worker that found it
    workers: set[str] = field(default_factory=set)  # that had worked by then
    later_workers: set[str] = field(default_factory=set)  # that began afterwards
    cost: float | None = None  # of the last plan
    is_optimal: bool = False


def run(task: Task, seconds: float, *, improves: bool, without: str | None = None) -> Run:
    began = time.process_time()
    engine = _native.Search(compiled(task), MEMORY, shares={without: 0} if without else {})
    result, best = Run(), None
    while engine.status == "searching" and (left := began + seconds - time.process_time()) > 0:
        plan = engine.run(left)
        if plan is None:
            continue
        if best is None:
            result = Run(time.process_time() - began, engine.worker, set(engine.work))
        best = plan
        if not improves:
            break
    if best is not None:
        checked = check_plan(task, best)
        assert checked.valid
        result.cost = checked.plan.cost
    result.later_workers = set(engine.work) - result.workers
    result.is_optimal = engine.status == "optimal"
    return result


def ratio(pairs: Iterable[tuple[float | None, float | None]]) -> str:
    """The geometric mean of without / with, where both are above 0."""
    ratios = [without / whole for without, whole in pairs if min(without or 0, whole or 0) > 0]
    return f"{geometric_mean(ratios):.3f}" if ratios else ""


def first_plans(tasks: list[Task], seconds: float) -> Iterator[list[object]]:
    """Without a search, only the problems that it won can be lost, so only those run again."""
    solved = [
        (task, whole) for task in tasks if (whole := run(task, seconds, improves=False)).winner
    ]
    print(f"All workers together solve {len(solved)} of {len(tasks)} problems.\n")
    yield ["Without", "Problems run again", "Lost", "Time on the others", "Cost on the others"]
    for name in _native.worker_names():
        if name == "mutexes":
            again = [(task, whole) for task, whole in solved if name in whole.workers]
        else:
            again = [(task, whole) for task, whole in solved if name == whole.winner]
        pairs = [(run(task, seconds, improves=False, without=name), whole) for task, whole in again]
        if pairs:
            lost = sum(without.winner is None for without, _ in pairs)
            times = ratio((without.seconds, whole.seconds) for without, whole in pairs)
            costs = ratio((without.cost, whole.cost) for without, whole in pairs)
            yield [f"`{name}`", len(pairs), lost, times, costs]


def cheaper_plans(tasks: list[Task], seconds: float) -> Iterator[list[object]]:
    """It takes the sequential tasks whose first plan leaves at least half of the time."""
    tasks = [task for task in tasks if not is_temporal(task) and metric_of(task) != "maximize"]
    tasks = [task for task in tasks if run(task, seconds / 2, improves=False).winner]
    wholes = [run(task, seconds, improves=True) for task in tasks]
    proofs = sum(whole.is_optimal for whole in wholes)
    print(f"All workers together prove {proofs} of {len(tasks)} plans optimal.\n")
    yield ["Without", "Cost", "Dearer plans", "Cheaper plans", "Highest ratio", "Proofs"]
    improvers = set.union(*(whole.later_workers for whole in wholes))
    improvers -= set.union(*(whole.workers for whole in wholes))
    improvers.discard("given-plan")  # which improves nothing itself
    for name in [*filter(improvers.__contains__, _native.worker_names()), None]:
        runs = [run(task, seconds, improves=True, without=name) for task in tasks]
        costs = [(each.cost, whole.cost) for each, whole in zip(runs, wholes, strict=True)]
        ratios = [without / whole for without, whole in costs if without and whole]
        dearer, cheaper = sum(each > 1 for each in ratios), sum(each < 1 for each in ratios)
        proofs = sum(each.is_optimal for each in runs)
        label = f"`{name}`" if name else "Nothing, which shows the noise"
        yield [label, ratio(costs), dearer, cheaper, f"{max(ratios):.2f}", proofs]


def main() -> None:
    tables = {"first-plans": first_plans, "cheaper-plans": cheaper_plans}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=tables)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--seconds", type=float, required=True, help="for each run")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth problem")
    arguments = parser.parse_args()
    data = Path(os.environ["SOFAI_DATA"])
    problems = [problem for suite in arguments.suites for problem in problems_in(data / suite)]
    tasks = [load(domain, problem) for _, domain, problem in problems[:: arguments.every]]
    header, *rows = tables[arguments.table](tasks, arguments.seconds)
    print(markdown(header, rows))


if __name__ == "__main__":
    main()
