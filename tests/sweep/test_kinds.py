import json
import os
import shutil
from pathlib import Path

import pytest
from csp_server import Server, block

from sofai import csp, sweep
from sofai.csp import _sandbox as sandbox
from sofai.grid import Grid, Settings, compare, simulate

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_grid_table_is_that_of_sofai_grid(lab):
    sweep.run(EXAMPLES / "sweeps/grid-quick.toml", lab.out, workers=1)
    comparison = compare(Settings(grids=2, trajectories=100, threads=1))
    report = sweep.report(lab.out, figures=lab.folder)
    for mode, records in comparison.trajectories.items():
        rows = [row for row in lab.rows() if row["config"] == mode]
        assert [row["rewards"] for row in rows] == records["reward"].tolist()
        assert f"{records['reward'].mean():.2f} ± {records['reward'].std():.2f}" in str(report)
    assert f"{comparison.optimal_rewards.mean():.2f}" in str(report)
    assert "% of moves by S1" in (lab.folder / "solver-use.svg").read_text(encoding="utf-8")


def test_kinds_mix_and_grid_settings_cross(lab):
    (lab.folder / "drawn.txt").write_text("S.#.\n...G\n")
    lab.write(
        "seeds = [4]\n"
        '[[suite]]\ngrids = 1\ngrid_file = "drawn.txt"\ntrajectories = 9\nslip = [0, 0.3]\n'
        '[[suite]]\ngenerate = "hanoi"\nsize = 2\n'
        '[[config]]\nname = "walk"\nkind = "grid"\nmode = "s2"\nattention = 0.9\n'
        '[[config]]\nname = "plan"\nkind = "planning"\ns1 = []\ns2 = "search"\n'
    )
    sweep.run(lab.file, lab.out, workers=1)
    rows = lab.rows()
    assert [row["domain"] for row in rows] == ["grid[slip=0]", "grid[slip=0.3]", "hanoi"]
    settings = Settings(trajectories=9, slip=0.3, attention=0.9, seed=4)
    expected = simulate(settings, mode="s2", grid=Grid("S.#.\n...G")).trajectories
    assert rows[1]["lengths"] == expected["length"].tolist()
    assert (rows[2]["status"], rows[2]["lengths"]) == ("solved", None)


@pytest.fixture
def server(monkeypatch):
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI_", "SOFAI_FAST_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    server = Server(block((EXAMPLES / "csp/desk_model.py").read_text()), block("nonsense ("))
    yield server
    server.close()


@pytest.mark.needs("pychoco")
def test_constraint_runs_ask_the_llm_and_reuse_its_model(lab, server):
    shutil.copytree(EXAMPLES / "csp", lab.folder / "csp")
    shutil.copy(lab.folder / "csp/desk.py", lab.folder / "csp/desk2.py")
    confined = any(map(sandbox.available, ("bubblewrap", "landlock")))
    lab.write(
        "seeds = [7]\n"
        '[[suite]]\ncsp = ["csp/desk.py", "csp/desk?.py"]\n'
        '[[suite]]\ncsp = "queens"\ninstances = [{ n = 5 }]\n'
        f'[[config]]\nname = "llm"\nbase_url = "{server.url}"\nmodel = "m"\nrounds = 1\n'
        f'learn = true\nsandbox = "{"auto" if confined else "none"}"\n'
    )
    sweep.run(lab.file, lab.out, workers=1)
    rows = lab.rows()
    assert [(row["problem"], row["status"], row["system"], row["tokens"]) for row in rows] == [
        ("csp/desk.py", "solved", 2, 1100),
        ("csp/desk2.py", "solved", 1, 0),
        ('queens {"n": 5}', "failed", None, 1100),
    ]
    assert json.loads(rows[0]["solutions"])
    assert [request["seed"] for request in server.requests] == [7, 7]
    assert "2/3" in str(sweep.report(lab.out))


@pytest.mark.needs("ortools")
def test_a_constraint_run_in_cp_sat_is_solved_by_showing_that_there_is_no_solution(lab, server):
    server.script[:] = [block(csp.load("queens").reference_in("cp-sat").read_text())]
    confined = any(map(sandbox.available, ("bubblewrap", "landlock")))
    lab.write(
        '[[suite]]\ncsp = "queens"\ninstances = [{ n = 2 }]\n'
        f'[[config]]\nname = "llm"\nbase_url = "{server.url}"\nmodel = "m"\nlibrary = "cp-sat"\n'
        f'sandbox = "{"auto" if confined else "none"}"\n'
    )
    sweep.run(lab.file, lab.out, workers=1)
    [row] = lab.rows()
    assert (row["status"], row["correctness"], row["solutions"]) == ("solved", 1, "[]")
