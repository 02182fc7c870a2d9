"""Fleets, shops and labs, beside the greedy dispatchers that were written for them."""

import json
import shutil
import subprocess
from statistics import geometric_mean

import pytest

from sofai.pddl import load
from sofai.planning import Planner

FAMILIES = {
    "hospital": ("plain", "windows", "doors", "escort", "optional"),
    "shop": ("makespan", "deadlines", "late", "fines"),
    "lab": ("plain", "waits"),
}
# A cost of 0 would make a geometric mean 0, so no ratio counts as less than this.
LEAST_RATIO = 0.25
VAL = shutil.which("Validate")


def cost_ratios(data, planner, seconds, scratch):
    """Each problem's cost over its dispatcher's, by family. VAL checks each plan if it is there."""
    folder = data / "operations"
    reference = json.loads((folder / "reference.json").read_text())
    ratios = {family: [] for family in FAMILIES}
    for family, forms in FAMILIES.items():
        for form in forms:
            for size in ("small", "medium", "large"):
                name = f"{family}-{form}/{size}.pddl"
                files = (folder / name).with_name("domain.pddl"), folder / name
                result = planner.solve(load(*files), seconds)
                assert result.status == "solved", name
                ratios[family].append(max(result.cost / reference[name], LEAST_RATIO))
                if VAL:
                    scratch.write_text(f"{result}\n")
                    assert b"Plan valid" in subprocess.check_output([VAL, *files, scratch]), name
    return ratios


@pytest.mark.parametrize(("improve", "seconds", "target"), [("auto", 1, 1), ("full", 5, 0.9)])
def test_cost_beside_the_dispatchers(benchmark, ratio, data, tmp_path, improve, seconds, target):
    planner = Planner(improve=improve, threads=1)
    ratios = benchmark.pedantic(lambda: cost_ratios(data, planner, seconds, tmp_path / "plan"))

    def record(what, ours, most=None):
        subject = f"{what}, improve={improve} within {seconds} s"
        ratio(subject, "the dispatchers", ours, 1, most and 1 / most, noise=0, unit="of their cost")

    every = [each for family in ratios.values() for each in family]
    for family, own in ratios.items():
        record(family, geometric_mean(own))
    record("all 33", geometric_mean(every), target)
    record("the worst", max(every), 1 if improve == "full" else None)
