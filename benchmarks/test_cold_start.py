"""A whole `sofai plan` process on a small problem, by turns with a whole `kairos` process."""

import os
import subprocess
import sysconfig
import time
from pathlib import Path
from statistics import median

import pytest

from sofai.pddl import load

SCRIPTS = Path(sysconfig.get_path("scripts"))
ROUNDS = 40
MOST_TIMES_KAIROS = 6

# The folder of each domain, a pattern whose first match is the problem, and whether a model fits.
# The problems are so small that both programs spend their time on starting.
CASES = {
    "blocksworld": ("paper/blocksworld", "problems/*", True),
    "gripper": ("paper/gripper", "problems/*", True),
    "spanner": ("ipc2023/spanner", "testing/easy/*", False),
    "transport": ("ipc2023/transport", "testing/easy/*", False),
}


@pytest.mark.parametrize("name", CASES)
def test_cold_plan(benchmark, ratio, data, tmp_path, name):
    if not (SCRIPTS / "kairos").exists():
        pytest.skip("kairos is not installed")
    folder, problems, has_model = CASES[name]
    files = [data / folder / "domain.pddl", min((data / folder).glob(problems))]
    # An installed package has its bytecode. In a source tree, the warm-up rounds write it.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    kairos_seconds, our_plans = [], []

    def run(program, *arguments):
        command = [SCRIPTS / program, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    def run_kairos():
        began = time.perf_counter()
        run("kairos", *files, "--no-anytime", "--threads", "1", "--output", "kairos.plan")
        kairos_seconds.append(time.perf_counter() - began)

    def run_sofai():
        our_plans.append(run("sofai", "plan", *files).stdout)

    benchmark.pedantic(run_sofai, setup=run_kairos, rounds=ROUNDS, warmup_rounds=2)

    task = load(*files)
    for plan in (*our_plans, (tmp_path / "kairos.plan").read_text()):
        assert task.validate(plan).valid
    explanation = run("sofai", "plan", *files, "--explain").stdout
    assert ("S1 plansformer answered" in explanation) == has_model

    what = f"{name.title()}, {'with' if has_model else 'without'} a bundled model"
    ours = benchmark.stats.stats.median
    ratio(what, "Kairos", ours, median(kairos_seconds), 1 / MOST_TIMES_KAIROS)
