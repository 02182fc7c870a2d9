"""Fixtures that record figures, the closing table of them all, and the peers' commands.

benchmarks/run.py names its folder in SOFAI_SCOREBOARD. Each benchmark then saves its figures there,
and does not run a second time.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from scoreboard import figures
from scoreboard.figures import Figure

collect_ignore = ["sweeps"]  # the checkouts of peers there have tests of their own

_FIGURES = pytest.StashKey[list]()
_OUT = Path(os.environ["SOFAI_SCOREBOARD"]) if "SOFAI_SCOREBOARD" in os.environ else None


@pytest.fixture
def measured(request):
    """Records a figure, with the arguments of `Figure`.

    If it misses its target by more than the share `noise`, the benchmark fails. It does so at its
    end, so that its other figures are still taken.
    """

    def record(what, ours, **details):
        figure = Figure(what, ours, **details)
        for owner in (request.node, request.config):
            owner.stash.setdefault(_FIGURES, []).append(figure)

    return record


@pytest.fixture
def ratio(measured):
    """Records our figure beside a peer's. `target` is the least that theirs / ours should be."""

    def record(what, peer, ours, theirs, target=None, **details):
        most = None if target is None else theirs / target
        measured(what, ours, peer=peer, theirs=theirs, most=most, **details)

    return record


@pytest.fixture
def at_most(measured):
    """Records a figure whose target is a fixed limit."""

    def record(what, ours, limit, **details):
        measured(what, ours, most=limit, **details)

    return record


@pytest.fixture(scope="session")
def sweep_folders():
    """The folder that holds the results of the sweeps, each under its file's name."""
    if _OUT is None:
        pytest.skip("it reads the sweeps that benchmarks/run.py makes")
    return _OUT / "sweeps"


@pytest.fixture
def bare_planner():
    """The command that runs `fd` (lama-first) or `lpg` (its first plan) without sofai."""

    def command(name, domain, problem):
        package = find_spec({"fd": "up_fast_downward", "lpg": "up_lpg"}[name])
        if package is None:
            pytest.skip(f"{name} is not installed")
        folder = Path(package.origin).parent
        if name == "lpg":
            return [folder / "lpg", "-o", domain, "-f", problem, "-n", "1", "-seed", "1"]
        driver = folder / "downward/fast-downward.py"
        return [sys.executable, driver, "--alias", "lama-first", domain, problem]

    return command


def pytest_collection_modifyitems(config, items):
    if _OUT is not None:
        finished = figures.load(_OUT)
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in finished])
        items[:] = [item for item in items if item.nodeid not in finished]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield  # raises if a result was wrong, and then no figure is saved
    taken = item.stash.get(_FIGURES, [])
    if _OUT is not None:
        figures.save(_OUT, item.nodeid, taken)
    if missed := [figure for figure in taken if figure.verdict == "MISSED"]:
        pytest.fail("\n".join(figures.target_lines(missed)), pytrace=False)
    return result


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter, config):
    if taken := config.stash.get(_FIGURES, []):
        terminalreporter.section("figures and targets")
        for line in figures.target_lines(taken):
            terminalreporter.line(line)
