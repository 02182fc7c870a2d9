"""S1 on the hard problems of the IPC 2023 learning track, beside another installation of sofai.

SOFAI_BASELINE names the `sofai` command of the other installation, which is release a291ea0 for the
target. SOFAI_MODELS names a memory folder with models of some of those domains, in a format that
both read.
"""

import json
import os
import subprocess
import sysconfig
from pathlib import Path
from statistics import median

import pytest

TIME_LIMIT = 10


def solve(command, models, domain, problem):
    """The result, whose `seconds` cover reading, solving and validating."""
    options = ["--s1", "plansformer", "--s2", "none", "--time-limit", str(TIME_LIMIT), "--json"]
    finished = subprocess.run(
        [command, "plan", domain, problem, "--memory", models, *options], capture_output=True
    )
    assert finished.stdout, finished.stderr
    return json.loads(finished.stdout)


def test_hard_problems_beside_the_baseline(benchmark, ratio, data, tmp_path):
    if not {"SOFAI_MODELS", "SOFAI_BASELINE"} <= os.environ.keys():
        pytest.skip("SOFAI_MODELS and SOFAI_BASELINE are not both set")
    commands = [Path(sysconfig.get_path("scripts"), "sofai"), os.environ["SOFAI_BASELINE"]]
    pairs = {}  # by domain: our result and the baseline's, for each problem that both solve

    def solve_with(side, problem):
        """Each solve gets a memory that holds the models, and no experience."""
        memory = tmp_path / f"{side}-{problem.parts[-4]}-{problem.stem}"
        memory.mkdir()
        (memory / "models").symlink_to(Path(os.environ["SOFAI_MODELS"], "models").resolve())
        return solve(commands[side], memory, problem.parents[2] / "domain.pddl", problem)

    def compare():
        for folder in sorted((data / "ipc2023").glob("*/testing/hard")):
            for problem in sorted(folder.glob("*.pddl")):
                theirs = solve_with(1, problem)
                if theirs["status"] != "solved":
                    break  # the later problems are larger
                ours = solve_with(0, problem)
                assert ours["status"] == "solved", problem
                pairs.setdefault(problem.parts[-4], []).append((ours, theirs))

    benchmark.pedantic(compare, rounds=1)
    assert pairs
    every_pair = [pair for found in pairs.values() for pair in found]
    for name, found in [*pairs.items(), ("all domains", every_pair)]:
        target = 3 if found is every_pair else None
        ours, theirs = zip(*found, strict=True)
        length = sum(each["cost"] for each in ours) / sum(each["cost"] for each in theirs)
        times = [median(each["seconds"] for each in side) for side in (ours, theirs)]
        what = f"{name}, median of {len(found)} (length {length:.3f} of the baseline's)"
        ratio(what, "the baseline", *times, target)
    assert length < 1.01
