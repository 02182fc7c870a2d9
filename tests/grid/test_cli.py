import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from sofai.grid import experiment

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def grid(run_sofai, capsys):
    def run(*arguments):
        return run_sofai("grid", *arguments), *capsys.readouterr()

    return run


def test_json_is_what_the_library_gives(cli):
    expected = experiment(grids=2, trajectories=30, seed=4, move_penalty=-2)
    done = cli(
        *["grid", "--json", "--grids=2", "--trajectories=30", "--seed=4"], "--move-penalty", -2
    )
    assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 1)
    printed = json.loads(done.stdout)
    assert printed["optimal_reward"] == expected["optimal_reward"]
    for mode in ("s1", "s2", "sofai"):
        assert printed[mode]["seconds"] > 0
        assert len(printed[mode]["s1_share"]) == 30
        for measure in ("length", "reward", "s1_share"):
            assert printed[mode][measure] == expected[mode][measure]


def test_the_table_of_a_drawn_grid(grid):
    path = EXAMPLES / "grid_pass.txt"
    status, out, _ = grid("--grid-file", path, "--grids", 2)
    expected = experiment(grid_file=path, grids=2)
    assert status == 0
    assert f"{expected['sofai']['reward']:.2f} ± {expected['sofai']['reward_std']:.2f}" in out
    assert f"{expected['optimal_reward']:.2f} ± 0.00" in out


@pytest.mark.parametrize(("name", "magic"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml")])
def test_plot(grid, tmp_path, name, magic):
    pytest.importorskip("matplotlib")
    assert grid("--grids", 1, "--trajectories", 3, "--plot", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(magic)


@pytest.mark.parametrize("name", ["plot.doc", "absent/plot.png"])
def test_a_bad_plot_path_is_refused_before_the_run(grid, tmp_path, name):
    pytest.importorskip("matplotlib")
    status, out, err = grid("--plot", tmp_path / name)
    assert (status, out) == (2, "")
    assert name in err


def test_a_plot_without_matplotlib_names_the_extra(grid, monkeypatch):
    monkeypatch.setattr("sofai._extras.is_installed", lambda module: module != "matplotlib")
    status, out, err = grid("--plot", "plot.png")
    assert (status, out) == (2, "")
    assert "[sweep]" in err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["--slip", 2], "slip"), (["--grids", "x"], "grids"), (["--grid-file", "no.txt"], "no.txt")],
)
def test_bad_input_exits_2_and_is_named(grid, arguments, named):
    status, out, err = grid(*arguments)
    assert (status, out) == (2, "")
    assert named in err


def test_a_goal_out_of_reach_is_warned_of(grid):
    status, _, err = grid("--grids", 1, "--max-moves", 3)
    assert status == 0
    assert "--max-moves" in err


def test_help_needs_no_numba():
    code = "import sys, sofai.cli._grid; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "words"), [("grid_own_solver.py", "Phase 2"), ("grid_mdft.py", "compromise")]
)
def test_examples(capsys, name, words):
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert words in capsys.readouterr().out
