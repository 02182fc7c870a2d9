"""sofai without its dependencies, as docs/embedding.md installs it on a robot.

SOFAI_WHEEL names the wheel to install, as in .ci/run. Without it, the package under test is linked
into the empty environment.
"""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import sofai

ROOT = Path(__file__).parents[1]
BLOCKS = [ROOT / "examples/blocksworld" / name for name in ("domain.pddl", "problem.pddl")]
WHEEL = os.environ.get("SOFAI_WHEEL")

AGENT_WITH_FEATURES = """
from sofai.core import Agent, Budget, Experience, Proposal, Situation
class Solver:
    name = "solver"
    def solve(self, problem, context): return Proposal(1)
model = Experience(lambda problem: Situation("kind", 1, [problem]))
agent = Agent(s1=[Solver()], s2=[], judge=lambda problem, answer, budget: 1.0, self_model=model)
agent.solve(1, Budget(60))
"""


class Robot:
    """An environment that has sofai and nothing else."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder, symlinks=True)
        self._python = folder / "bin/python"
        if WHEEL:
            pip = [sys.executable, "-m", "pip", "--python", self._python]
            subprocess.run([*pip, "install", "--no-deps", "--no-compile", WHEEL], check=True)
            self._sofai = [folder / "bin/sofai"]
        else:
            packages = sysconfig.get_path("platlib", "venv", {"platbase": folder})
            Path(packages, "sofai").symlink_to(sofai.__path__[0])
            self._sofai = [self._python, "-m", "sofai"]

    def python(self, *arguments):
        return self._run([self._python, *arguments])

    def sofai(self, *arguments, stdin=""):
        return self._run([*self._sofai, *arguments], stdin)

    def _run(self, command, stdin=""):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return subprocess.run(
            command, input=stdin, cwd=self.folder, env=environment, capture_output=True, text=True
        )


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    robot = Robot(tmp_path_factory.mktemp("robot"))
    assert "No module named 'numpy'" in robot.python("-c", "import numpy").stderr
    return robot


def output_of(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_program_plans_and_replans(robot):
    printed = output_of(robot.python(ROOT / "examples/warehouse/robot.py"))
    assert printed.endswith("Every tote is delivered.\n")


@pytest.mark.parametrize(
    ("options", "solver"),
    [(["--s2", "none"], "plansformer"), (["--s1", "none", "--memory", "memory"], "search")],
)
def test_sofai_plan_has_its_fast_and_slow_solvers(robot, options, solver):
    result = json.loads(output_of(robot.sofai("plan", *BLOCKS, "--json", *options)))
    assert (result["status"], result["solver"]) == ("solved", solver)
    (robot.folder / "plan").write_text("\n".join(result["plan"]))
    assert robot.sofai("validate", *BLOCKS, "plan").returncode == 0


def test_sofai_serve_answers(robot):
    task = {"domain": BLOCKS[0].read_text(), "problem": BLOCKS[1].read_text()}
    requests = "".join(json.dumps({"id": op, "op": op, **task}) + "\n" for op in ("plan", "check"))
    lines = output_of(robot.sofai("serve", stdin=requests)).splitlines()
    replies = {reply["id"]: reply for reply in map(json.loads, lines)}
    assert replies["plan"]["status"] == "solved"
    assert "findings" in replies["check"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["grid"], "sofai grid needs numpy and numba: run pip install numpy numba"),
        (["plan", *BLOCKS, "--provider", "cpu"], "pip install onnxruntime"),
        (["plan", *BLOCKS, "--s2", "fd"], "[planners]"),
        (["plan", *BLOCKS, "--s1", "plansformer-t5:."], "[t5]"),
        (["plan", *BLOCKS, "--plot", "plot.png"], "[sweep]"),
        (["sweep", "sweep.toml", "--out", "out"], "[sweep]"),
        (["report", "out"], "[sweep]"),
        (["mcp"], "[mcp]"),
    ],
)
def test_a_command_names_what_is_missing(robot, arguments, advice):
    done = robot.sofai(*arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert advice in line


@pytest.mark.parametrize(
    ("program", "advice"),
    [
        ("from sofai.grid import Grid", "pip install numpy numba"),
        ("from sofai.rl import Env", "[rl]"),
        (AGENT_WITH_FEATURES, "pip install numpy"),
    ],
    ids=["grid", "environment", "features"],
)
def test_python_names_what_is_missing(robot, program, advice):
    error = robot.python("-c", program).stderr.splitlines()[-1]
    assert error.startswith("sofai.errors.InputError")
    assert advice in error
