"""Solvers that share one limit: how much of what any of them solves alone is solved together.

The models are learnt from the training problems of IPC 2023's learning track, and the problems are
its test problems. The well trained models are those of sweeps/ipc2023.toml.
"""

import shutil
import threading
from importlib.util import find_spec

import pytest

from sofai.pddl import load
from sofai.planning import Planner

# The seconds for which a barely trained model learns, and how many training problems it sees.
BRIEF_SECONDS, BRIEF_PROBLEMS = 4, 40
# A problem that nobody solves takes the limit four times over, so a longer limit has fewer.
PROBLEMS = {
    0.05: ["easy/*", "medium/*"],
    1: ["easy/p28", "medium/p04", "medium/p16", "hard/p01"],
    5: ["easy/p22", "medium/p10"],
}


def domain_folders(data):
    return sorted(path.parent for path in data.glob("ipc2023/*/domain.pddl"))


@pytest.fixture(scope="module", params=["well trained", "barely trained"])
def memory(request, data, tmp_path_factory):
    """A memory that holds nothing but a model for each domain."""
    if request.param == "well trained":
        [models] = request.getfixturevalue("sweep_folders").glob("ipc2023/learnt/*/models")
    else:
        models = tmp_path_factory.mktemp("lessons") / "models"
        for domain in domain_folders(data):
            training = sorted(domain.glob("training/*.pddl"))[:BRIEF_PROBLEMS]
            tasks = [load(domain / "domain.pddl", problem) for problem in training]
            Planner(memory=models.parent).learn(tasks, BRIEF_SECONDS)
    folder = tmp_path_factory.mktemp("models") / request.param
    shutil.copytree(models, folder / "models")
    return folder


def first_solver(planner, task, limit):
    """The solver of the first plan, or None. Improving that plan would change no count."""
    stop = threading.Event()
    result = planner.solve(task, limit, on_plan=lambda result: stop.set(), stop=stop)
    assert result.plan is None or task.validate(result.plan).valid
    return result.solver


@pytest.mark.parametrize("limit", list(PROBLEMS))
def test_together_the_solvers_solve_what_each_solves_alone(
    benchmark, measured, data, memory, tmp_path, limit
):
    together = Planner(memory=shutil.copytree(memory, tmp_path / "together"))
    alone = {
        "plansformer": Planner("plansformer", "none", shutil.copytree(memory, tmp_path / "alone")),
        "search": Planner("none", "search"),
    }
    if find_spec("up_fast_downward"):
        alone["fd"] = Planner("none", "fd")
    solvable, missed, gained = [], [], []

    def compare(domain, problem):
        task, name = load(domain / "domain.pddl", problem), problem.relative_to(domain.parent)
        winner = first_solver(together, task, limit)
        for solver in sorted(alone, key=lambda solver: solver != winner):
            if first_solver(alone[solver], task, limit):
                solvable.append(name)
                if winner is None:
                    missed.append(f"{name} ({solver})")
                return
        if winner is not None:
            gained.append(name)

    def compare_all():
        for domain in domain_folders(data):
            for pattern in PROBLEMS[limit]:
                for problem in sorted(domain.glob(f"testing/{pattern}.pddl")):
                    compare(domain, problem)

    benchmark.pedantic(compare_all)
    print("missed:", *missed, sep="\n  ")
    print("solved only together:", *gained, sep="\n  ")
    share = 100 * (1 - len(missed) / len(solvable))
    column = f"{limit} s"
    measured(f"Models that are {memory.name}", share, least=97, noise=0, unit="%", column=column)
