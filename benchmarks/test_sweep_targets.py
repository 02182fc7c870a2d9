"""The targets of the sweeps in sweeps/. They read the results that run.py has made."""

from functools import partial
from math import inf

import pytest
from scoreboard.sweeps import TITLES, Sweep

LEAST_SOLVED = {
    "autoscale": 46,
    "ipc2023": 272,
    "large": 31,
    "numeric2026": 29,
    "practice": 22,
    "temporal": 60,
}
# By sweep and seconds: how many times as many problems as its best peer sofai should solve.
LEADS = {
    ("classical", 0.1): 1.15,
    ("classical", 1): 1.15,
    ("classical", inf): 1.15,
    ("hybrid", inf): 1.15,
    ("numeric", inf): 1,
    ("optimal", 1): 1,
    ("optimal", inf): 1.15,
    ("preferences", inf): 1.15,
}
# By sweep and other configuration: the most that sofai's cost over the other's should be.
COST_RATIOS = {
    ("autoscale", "search"): 1,
    ("classical", "kairos"): 1,
    ("improvement", "kairos-anytime"): 0.92,
    ("makespan", "kairos-anytime"): 1,
    ("temporal", "kairos"): 1,
}


@pytest.fixture
def read(sweep_folders):
    return partial(Sweep.read, sweep_folders)


@pytest.fixture
def count(measured):
    return partial(measured, unit="", noise=0)


@pytest.mark.parametrize("name", TITLES)
def test_every_planner_worked(read, name):
    """A peer that is wrongly built fails on each problem, and would pass for a weak one."""
    sweep = read(name)
    for config in sweep.others:
        assert {row["failure"] for row in sweep.runs[config]} & {None, "out of time"}, config
    assert not {row["failure"] for row in sweep.runs[sweep.ours]} & {"invalid plan", "error"}


def test_optimal_costs_agree(read):
    sweep = read("optimal")
    for config in sweep.others:
        assert sweep.beside(config).cost_ratio == 1, config


@pytest.mark.parametrize("name", LEAST_SOLVED)
def test_coverage(read, count, name):
    sweep = read(name)
    count(f"{name}, solved", sweep.solved(sweep.ours), least=LEAST_SOLVED[name])


@pytest.mark.parametrize(("name", "seconds"), LEADS)
def test_the_lead_over_the_best_peer(read, count, name, seconds):
    sweep = read(name)
    theirs, peer = max((sweep.solved(config, seconds), config) for config in sweep.others)
    what = f"{name}, solved in {min(seconds, sweep.time_limit):g} s"
    ours = sweep.solved(sweep.ours, seconds)
    count(what, ours, peer=peer, theirs=theirs, least=LEADS[name, seconds] * theirs)


@pytest.mark.parametrize(("name", "config"), COST_RATIOS)
def test_costs(read, count, name, config):
    ratio = read(name).beside(config).cost_ratio
    count(f"{name}, cost over that of {config}", ratio, most=COST_RATIOS[name, config])


@pytest.mark.parametrize("name", ["preferences", "hybrid"])
def test_more_plans_are_better_than_worse(read, count, name):
    plans = read(name).beside("kairos-anytime")
    count(f"{name}, better plans than Kairos's", plans.better, least=plans.worse + 1)
