"""The flags in the manual reach the settings that they name."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest
from csp_server import Server, block

from sofai import pddl
from sofai.planning import Planner, domains

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = EXAMPLES / "blocksworld/domain.pddl", EXAMPLES / "blocksworld/problem.pddl"
DESK, DESK_MODEL = EXAMPLES / "csp/desk.py", EXAMPLES / "csp/desk_model.py"
CSP_LIMITS = "--instance-limit 60 --memory-limit 4096 --sandbox none"

# None of these is a default.
GRID_SETTINGS = {
    **{"grids": 2, "trajectories": 6, "seed": 3, "threads": 1, "width": 7, "height": 6},
    **{"plain_cells": 2, "blue_cells": 3, "green_cells": 1, "constrained_moves": 1},
    **{"min_distance": 3, "slip": 0.2, "max_moves": 50, "goal_reward": 20, "move_penalty": -3},
    **{"constrained_move_penalty": -30.5, "plain_penalty": -20, "blue_penalty": -21},
    **{"green_penalty": -22, "s1_random": 0.1, "attention": 0.4, "mdft_threshold": 10},
    **{"mdft_steps": 5, "phi1": 0.02, "phi2": 0.03, "b": 3, "rl": "value-iteration"},
    **{"rl_samples": 20, "discount": 0.95, "temperature": 2, "min_experience": 5},
    **{"min_confidence": 0.5, "min_reward_ratio": 0.7, "s2_trials": 2, "work_limit": 500},
    **{"time_limit": 30, "reflect_every": 3, "reflect_share": 0.5},
}


@pytest.fixture
def run(run_sofai, capsys, tmp_path, monkeypatch):
    """Runs `sofai WORDS MORE...` in an empty folder, and gives its output if it succeeds."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.upper().startswith(("OPENAI_", "SOFAI_FAST_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)

    def call(words, *more):
        status = run_sofai(*words.split(), *more)
        printed = capsys.readouterr()
        assert status == 0, printed
        return printed.out

    return call


@pytest.mark.smoke
def test_plan(run):
    solvers = "--s1 cases --s2 search --provider cpu"
    words = f"plan {solvers} --time-limit 30 --memory-limit 512 --memory memory --improve off"
    assert pddl.load(*FILES).validate(run(words, *FILES)).valid
    assert json.loads(run(words, *FILES, "--json"))["solver"] == "cases"


def test_plan_passes_its_settings_to_the_planner(run, monkeypatch):
    settings = {"threads": 3, "seed": 7, "threshold": 0.9, "min_correctness": 0.5}
    settings |= {"practice": "off", "improve": "off", "provider": "cpu", "memory_limit": 512}
    given = {}
    make = Planner.__init__

    def noting(planner, **keywords):
        given.update(keywords)
        make(planner, **keywords)

    monkeypatch.setattr(Planner, "__init__", noting)
    run(f"plan --s1 none {flags_of(settings)}", *FILES)
    assert given.items() >= settings.items()


def flags_of(settings):
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())


def test_generate(run):
    run(
        "generate gripper --out new --count 2 --seed 4 "
        "--size 3 --goal partial --places 2 --robots 1"
    )
    assert Path("new/domain.pddl").read_text() == domains.domain_text("gripper")
    for seed in (4, 5):
        problem = domains.generate("gripper", 3, seed=seed, goal="partial", places=2, robots=1)
        assert Path(f"new/problems/gripper-3-{seed}.pddl").read_text() == problem


@pytest.mark.smoke
def test_grid(run):
    printed = run(f"grid {flags_of(GRID_SETTINGS)} --move-penalty -3e0 --plot grid.svg --json")
    assert json.loads(printed)["settings"].items() >= GRID_SETTINGS.items()
    assert "<svg" in Path("grid.svg").read_text(encoding="utf-8")


@pytest.mark.needs("pychoco")
@pytest.mark.smoke
def test_csp_solve(run):
    words = f"csp solve {CSP_LIMITS} --json"
    model = DESK_MODEL.read_text()
    with closing(Server(block("nonsense ("))) as fast, closing(Server(block(model))) as slow:
        printed = run(
            f"{words} --base-url {slow.url} --model big --fast-base-url {fast.url} "
            "--fast-model small --memory new --output model.py --transcript run.jsonl --rounds 2 "
            "--max-tokens 50000 --reply-tokens 900 --context-tokens 12000 --time-limit 300 "
            "--request-timeout 100 --temperature 0.5 --seed 7 --no-tools --explain",
            DESK,
        )
    result, [request] = json.loads(printed), slow.requests
    assert (result["solver"], fast.requests[0]["model"]) == ("repair", "small")
    expected = {"model": "big", "temperature": 0.5, "seed": 7, "max_tokens": 900}
    assert request.items() >= expected.items()
    assert "tools" not in request
    assert Path("model.py").read_text() == result["model"]
    assert list(Path("new/csp").iterdir())
    assert json.loads(run(f"{words} --replay run.jsonl", DESK))["model"] == result["model"]


@pytest.mark.needs("pychoco")
def test_csp_solve_revises_a_model(run):
    with closing(Server(block(f"# revised\n{DESK_MODEL.read_text()}"))) as server:
        words = f"csp solve --revise Rename --tools --base-url {server.url} --model m {CSP_LIMITS}"
        assert "# revised" in run(words, DESK, "--start", DESK_MODEL)
    assert "Rename" in json.dumps(server.requests[0]["messages"])
    assert "tools" in server.requests[0]


@pytest.mark.smoke
def test_sweep_and_report(run, cli):
    Path("small.toml").write_text(
        '[[suite]]\ngenerate = "ferry"\nsize = [2, 3]\n[[config]]\nname = "search"\ns1 = []\n'
    )
    done = cli("sweep", "small.toml", "--out", "new", "--time-limit", 25, "--workers", 1)
    assert done.returncode == 0, done.stderr
    rows = map(json.loads, Path("new/rows.jsonl").read_text().splitlines())
    assert [(row["status"], row["time_limit"]) for row in rows] == [("solved", 25)] * 2
    assert "ferry" in run("report new --figures figures")
    assert list(Path("figures").glob("*.svg"))
