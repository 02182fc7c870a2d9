"""A solve's peak memory beside its limit, on tasks that are hard to ground.

Each solve has a process of its own. Its peak is counted from when the task has been loaded.
"""

import json
import subprocess
import sys

import pytest
from suites import problems_in

SOLVE = """
import json, sys
from sofai.pddl import load
from sofai.planning import Planner

def mebibytes(field):
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024

domain, problem, seconds, options = sys.argv[1:]
planner, task = Planner(**json.loads(options)), load(domain, problem)
loaded = mebibytes("VmHWM")
result = planner.solve(task, float(seconds))
assert result.plan is None or task.validate(result.plan).valid
print(mebibytes("VmHWM") - loaded)
"""
SETTINGS = {"search": {"s2": "search", "practice": "off"}, "default": {}}
SECONDS = {64: 2, 512: 6}  # by which most solves that reach the limit have done so

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def growth(domain, problem, seconds, **options):
    """By how many MiB the solve raised the process's peak."""
    command = [sys.executable, "-c", SOLVE, domain, problem, str(seconds), json.dumps(options)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("threads", [pytest.param(1, marks=pytest.mark.one_core), 2])
@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("limit", SECONDS)
def test_the_peak_stays_within_the_limit(at_most, data, limit, settings, threads):
    options = {"memory_limit": limit, "threads": threads, **SETTINGS[settings]}
    peak, name = max(
        (growth(domain, problem, SECONDS[limit], **options), name)
        for name, domain, problem in problems_in(data / "large")
    )
    print("The highest peak is that of", name)
    solvers = "The default solvers" if settings == "default" else "`search` alone"
    what = f"{solvers}, with `threads={threads}`"
    at_most(what, peak, limit, column=f"A limit of {limit} MiB", noise=0, unit="MiB")
