"""Fleets, shops and labs, beside the greedy dispatchers that were written for them."""

import json
from functools import partial
from statistics import geometric_mean

import pytest
from cpu_times import assert_that_val_accepts

from sofai.pddl import load
from sofai.planning import Planner

FAMILIES = {
    "hospital": ("plain", "windows", "doors", "escort", "optional"),
    "shop": ("makespan", "deadlines", "late", "fines"),
    "lab": ("plain", "waits"),
}
# Those that need preferences, constraints or continuous change.
BEYOND_PDDL_2_2 = {
    "hospital": ("always", "continuous", "preferences", "everything"),
    "shop": ("within", "clock"),
}
# A cost of 0 would make a geometric mean 0, so no ratio counts as less than this.
LEAST_RATIO = 0.25
TITLES = {"hospital": "hospital fleets", "shop": "job shops", "lab": "lab cells"}

pytestmark = pytest.mark.one_core


def cost_ratios(data, families, planner, seconds):
    """Each problem's cost over its dispatcher's, by family. VAL checks each plan if it is there."""
    folder = data / "operations"
    reference = json.loads((folder / "reference.json").read_text())
    ratios = {family: [] for family in families}
    for family, forms in families.items():
        for form in forms:
            for size in ("small", "medium", "large"):
                name = f"{family}-{form}/{size}.pddl"
                files = (folder / name).with_name("domain.pddl"), folder / name
                result = planner.solve(load(*files), seconds)
                assert result.status == "solved", name
                ratios[family].append(max(result.cost / reference[name], LEAST_RATIO))
                assert_that_val_accepts(*files, result)
    return ratios


def recorder(measured, improve, seconds):
    setting = "Default settings" if improve == "auto" else "`--improve full`"
    return partial(measured, column=f"{setting}, within {seconds} s", noise=0, unit="")


@pytest.mark.parametrize(("improve", "seconds", "target"), [("auto", 1, 1), ("full", 5, 0.9)])
def test_cost_beside_the_dispatchers(benchmark, measured, data, improve, seconds, target):
    planner = Planner(improve=improve, threads=1)
    ratios = benchmark.pedantic(lambda: cost_ratios(data, FAMILIES, planner, seconds))
    record = recorder(measured, improve, seconds)
    every = [each for family in ratios.values() for each in family]
    for family, own in ratios.items():
        record(f"{len(own)} {TITLES[family]}", geometric_mean(own))
    record(f"All {len(every)}", geometric_mean(every), most=target)
    record("The worst problem", max(every), most=1 if improve == "full" else None)


@pytest.mark.parametrize("improve", ["auto", "full"])
def test_cost_with_constraints_and_continuous_change(benchmark, measured, data, improve):
    planner, seconds = Planner(improve=improve, threads=1), 5
    ratios = benchmark.pedantic(lambda: cost_ratios(data, BEYOND_PDDL_2_2, planner, seconds))
    record = recorder(measured, improve, seconds)
    every = [each for family in ratios.values() for each in family]
    record(f"All {len(every)}", geometric_mean(every), most=1)
    record("The worst problem", max(every))
