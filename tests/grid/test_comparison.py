import math
import pickle

import numpy as np
import pytest

from sofai import InputError
from sofai.grid import Settings, compare, experiment, simulate


@pytest.fixture(scope="module")
def seeds():
    return [compare(Settings(seed=seed, threads=1)) for seed in range(20)]


def records(seeds, mode):
    return np.concatenate([comparison.trajectories[mode] for comparison in seeds])


def s1_share(records):
    return records["s1_moves"].sum() / records["length"].sum()


def test_sofai_beats_both_of_its_solvers(seeds):
    s1, s2, sofai = (records(seeds, mode) for mode in ("s1", "s2", "sofai"))
    assert sofai["reward"].mean() > max(s1["reward"].mean(), s2["reward"].mean())
    assert sofai["length"].mean() < s1["length"].mean()
    assert sofai["time"].mean() < s2["time"].mean() / 2  # counted work, not a timing


def test_sofai_closes_half_of_the_gap_to_the_optimum(seeds):
    optimum = np.mean([comparison.optimal_rewards for comparison in seeds])
    s2, sofai = (records(seeds, mode)["reward"].mean() for mode in ("s2", "sofai"))
    assert 0.5 <= (sofai - s2) / (optimum - s2) < 1


def test_control_passes_from_s2_to_s1(seeds):
    sofai = records(seeds, "sofai")
    assert s1_share(sofai[:, :25]) < 0.5
    assert s1_share(sofai[:, -100:]) >= 0.8


def sofai_on_20_grids(**settings):
    return np.array([simulate(Settings(**settings), index=i).trajectories for i in range(20)])


def test_a_more_random_s1_is_used_less():
    shares = [s1_share(sofai_on_20_grids(s1_random=share)) for share in (0, 0.3, 0.6)]
    assert np.all(np.diff(shares) < -0.05)


def test_reflection_calls_s2_more_where_s1_is_poor():
    on, off = (sofai_on_20_grids(s1_random=0.5, work_limit=500, reflect_every=n) for n in (25, 0))
    assert np.array_equal(on["reward"][:, :25], off["reward"][:, :25])
    assert not off["reflection"].any()
    assert 0 <= on["reflection"].min() < on["reflection"].max() <= 1
    assert s1_share(on) < s1_share(off)


@pytest.mark.parametrize("randomness", [0.3, 0.6])
def test_a_random_s1_does_not_take_sofai_below_s2(randomness):
    made = compare(Settings(grids=20, s1_random=randomness)).trajectories
    assert made["sofai"]["reward"].mean() > made["s2"]["reward"].mean()


def test_a_seed_gives_the_same_run_on_any_thread_count():
    one, four = (compare(Settings(grids=6, trajectories=60, threads=n)) for n in (1, 4))
    exact = ["length", "reward", "s1_moves", "time", "reflection"]
    for mode, made in one.trajectories.items():
        assert made[exact].tolist() == four.trajectories[mode][exact].tolist()
        alone = simulate(one.settings, mode=mode, index=5).trajectories
        assert made[5][exact].tolist() == alone[exact].tolist()


def test_the_log_adds_up():
    run = simulate(Settings(trajectories=40))
    for index, trajectory in enumerate(run.trajectories):
        moves = run.moves[trajectory["first"] :][: trajectory["length"]]
        assert moves["reward"].sum() == trajectory["reward"]
        assert moves["time"].sum() == trajectory["time"]
        assert (moves["system"] == 1).sum() == trajectory["s1_moves"]
        assert np.array_equal(moves["cell"][1:], moves["landing"][:-1])
        assert (run.route(index)[-1] == run.grid.goal) == trajectory["arrived"]


@pytest.mark.parametrize("rl", ["q-learning", "value-iteration"])
def test_a_large_grid_is_crossed(rl):
    large = {"width": 150, "height": 60, "min_distance": 120, "plain_cells": 900, "discount": 1}
    run = simulate(Settings(rl=rl, max_moves=400, trajectories=10, **large), mode="s2")
    assert run.trajectories["arrived"].all()


def test_the_entry_point_and_its_result_pickle():
    result = pickle.loads(pickle.dumps(experiment))(grids=2, trajectories=7, slip=0)
    assert pickle.loads(pickle.dumps(result)) == result
    assert result["s1"]["s1_share"] == [1] * 7
    assert result["s2"]["s1_share"] == [0] * 7
    assert experiment(**result["settings"])["sofai"]["reward"] == result["sofai"]["reward"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("grids", 0),
        ("grids", 100_000),
        ("trajectories", 2.5),
        ("trajectories", 1_000_000),
        ("seed", -1),
        ("width", 1001),
        ("slip", math.nan),
        ("slip", "0.1"),
        ("slip", None),
        ("move_penalty", 4),
        ("reflect_every", True),
        ("time_limit", math.inf),
        ("rl", "sarsa"),
        ("grid_file", 3),
        ("min_distance", 20),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        experiment(**{name: value})


def test_a_misspelt_setting_gets_advice():
    with pytest.raises(InputError, match="did you mean trajectories"):
        experiment(trajectory=5)
