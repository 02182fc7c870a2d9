"""A planner in another program: pickled, or with a memory that cannot be written."""

import copy
import inspect
import json
import pickle
import subprocess
import sys

import pytest

from sofai.pddl import loads
from sofai.planning import Planner, domains


def ferry(seed=0):
    return loads(domains.domain_text("ferry"), domains.generate("ferry", 3, seed=seed))


def test_a_planner_is_pickled_as_its_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planner = Planner(iter(["cases"]), "search", "memory", improve="off", min_correctness=0.5)
    assert planner.solve(ferry()).solver == "search"
    stored = pickle.dumps(planner)
    monkeypatch.chdir("/")
    twin = pickle.loads(stored)
    assert len(stored) < 1000
    assert twin.agent.policy == planner.agent.policy
    assert twin.solve(ferry()).solver == "cases"
    assert copy.copy(planner).agent is planner.agent


def test_every_setting_is_pickled():
    named_settings = inspect.signature(Planner).parameters.keys() - {"llm_options"}
    assert Planner().__getstate__().keys() == named_settings


FULL_DISK = """
import json, resource, sys
from sofai.pddl import loads
from sofai.planning import Planner, domains

def allow(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

def solve(seed):
    task = loads(domains.domain_text("ferry"), domains.generate("ferry", 3, seed=seed))
    result = planner.solve(task)
    print(json.dumps([result.status, result.warnings]))

allow(int(sys.argv[2]))
planner = Planner(s2="search", memory=sys.argv[1], improve="off")
for seed in range(20):
    solve(seed)
allow(resource.RLIM_INFINITY)
planner = Planner(s1="cases", s2="search", memory=sys.argv[1], improve="off")
solve(20)
"""


@pytest.mark.parametrize("room", [0, 100_000], ids=["from the start", "later"])
def test_a_full_disk_costs_a_warning_and_no_plan(tmp_path, room):
    command = [sys.executable, "-B", "-c", FULL_DISK, tmp_path, str(room)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [status for status, _ in results] == ["solved"] * 21
    [warning] = results[19][1]
    assert warning.startswith(f"cannot keep memory in {tmp_path}")
    assert bool(results[0][1]) == (room == 0)
    assert results[20][1] == []
