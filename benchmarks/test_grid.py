"""The grid's kernels beside plain NumPy, and an MDFT step beside its random numbers."""

import time

import grid_baseline
import numba
import numpy as np
import pytest

from sofai.grid import Move, Settings, experiment
from sofai.grid._kernel import deliberate
from sofai.grid._random import fill_normal, uniform
from sofai.grid._run import run_compiled
from sofai.grid._setup import MODES, Setup

TITLES = {"s1": "S1 alone", "s2": "S2 alone", "sofai": "SOFAI"}


def cpu_seconds(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, result


@pytest.mark.parametrize("mode", MODES)
def test_a_move(benchmark, ratio, mode):
    """Learning and reflection count on both sides. The two take turns, grid by grid."""
    setups = [Setup(Settings(), None, index) for index in range(4)]
    number = MODES.index(mode)
    benchmark.pedantic(run_compiled, (number, setups[0]), rounds=20, warmup_rounds=1)
    (ours, theirs), agreement = np.zeros((2, 2)), []
    for setup in setups:
        for _ in range(10):
            seconds, run = cpu_seconds(run_compiled, number, setup)
            ours += seconds, len(run.moves)
        assert run.trajectories["length"].sum() == len(run.moves)
        assert run.trajectories["reward"].sum() == pytest.approx(run.moves["reward"].sum())
        plain = grid_baseline.Baseline(setup.grid, setup.scores, setup.settings)
        seconds, trajectories = cpu_seconds(plain.run, mode)
        theirs += seconds, sum(map(len, trajectories))
        agreement.append(sum(map(grid_baseline.total, trajectories)) / run.moves["reward"].sum())
    if mode != "s1":  # S1's reward hangs on its first few trajectories
        assert np.median(agreement) == pytest.approx(1, abs=0.2)
    target = None if mode == "s1" else 200
    ratio(TITLES[mode], "Plain NumPy", ours[0] / ours[1], theirs[0] / theirs[1], target)


@numba.njit(_nrt=False)
def draw(stream, out, steps):
    total = 0.0
    for _ in range(steps):
        total += uniform(stream) + fill_normal(stream, out, 8)
    return total


def test_an_mdft_step(benchmark, ratio):
    steps = 200_000
    setup = Setup(Settings(mdft_steps=steps), None, 0)
    arguments = (setup.field(), setup.scores, setup.world.start, setup.stream(0))
    move, steps_taken = benchmark.pedantic(deliberate, arguments, rounds=10, warmup_rounds=1)
    assert move in list(Move)
    assert steps_taken == steps
    turns = [
        (
            cpu_seconds(deliberate, *arguments)[0],
            cpu_seconds(draw, setup.stream(0), np.zeros(8), steps)[0],
        )
        for _ in range(21)
    ]
    ours, drawing = np.median(turns, axis=0) / steps
    ratio("MDFT step, 8 options", "its 9 random draws", ours, drawing, 0.5)


def test_the_default_experiment(benchmark, ratio):
    """Seeds 0 to 19, on one thread. The times in the table are those that `sofai grid` reports."""
    experiment(grids=1)  # compiles
    results = []
    benchmark.pedantic(lambda: results.append(experiment(seed=len(results), threads=1)), rounds=20)

    def mean(mode, key="seconds"):
        return np.mean([result[mode][key] for result in results])

    optimum = np.mean([result["optimal_reward"] for result in results])
    assert mean("s1", "reward") < mean("s2", "reward") < mean("sofai", "reward") < optimum
    assert mean("sofai", "arrived") > 0.99
    gaps = optimum - mean("sofai", "reward"), optimum - mean("s2", "reward")
    ratio("The reward's gap to the optimum", "S2 alone", *gaps, 4, noise=0, unit="")

    reflecting = mean("sofai") + mean("sofai", "reflection_seconds")
    ratio("A trajectory of S1 alone", "S2 alone", mean("s1"), mean("s2"))
    ratio("A trajectory of SOFAI", "S2 alone", mean("sofai"), mean("s2"), 1)
    ratio("The same, with its reflection", "S2 alone", reflecting, mean("s2"), 1)


@pytest.mark.parametrize("randomness", [0.3, 0.6])
def test_a_random_s1(benchmark, ratio, randomness):
    results = []
    settings = {"s1_random": randomness, "threads": 1}
    benchmark.pedantic(lambda: results.append(experiment(seed=len(results), **settings)), rounds=20)
    penalties = [-np.mean([each[mode]["reward"] for each in results]) for mode in ("sofai", "s2")]
    what = f"grid, SOFAI's penalties with {randomness:.0%} of S1's moves random"
    ratio(what, "S2 alone", *penalties, 1, noise=0, unit="reward")
