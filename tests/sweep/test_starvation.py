"""The CPU time of runs, and their waits for a core. Other load must not change what is asserted."""

import json
import os
import subprocess
import sys

import pytest

from sofai import sweep
from sofai._system.cpu_use import CpuUse
from sofai._system.process_table import HAS_RUN_DELAYS
from sofai.sweep._starvation import cpu_columns, is_starved

pytestmark = pytest.mark.skipif(not HAS_RUN_DELAYS, reason="the system tells no run delays")

SPIN = "import time\nwhile time.process_time() < {}: pass"
AGENT = """
import time
from sofai._system.workspace import Workspace
from sofai.core import Agent, Proposal

class Busy:
    name = "busy"

    def solve(self, problem, context):
        if problem == "outside":
            with Workspace() as workspace:
                workspace.run({command})
        else:
            end = time.process_time() + 0.2
            while time.process_time() < end:
                pass
        return Proposal(1)

problems = ["inside", "outside"]
agent = Agent(s1=[], s2=[Busy()], judge=lambda problem, answer, budget: 1.0)
"""


def spinning(seconds):
    return [sys.executable, "-S", "-c", SPIN.format(seconds)]


def command(name, words, time_limit=60):
    return (
        f'[[config]]\nname = "{name}"\ntime_limit = {time_limit}\ncommand = {json.dumps(words)}\n'
    )


@pytest.fixture
def busy_core():
    """What the test starts shares one core with a rival."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with subprocess.Popen(spinning(60)) as rival:
        yield
        rival.kill()
    os.sched_setaffinity(0, cores)


def test_a_command_has_the_cpu_time_of_its_descendants_even_if_it_is_killed(lab):
    ends = command("ends", ["sh", "-c", '"$@"; "$@"; exit 1', "sh", *spinning(0.1)])
    swells = [*spinning(0.2)[:-1], SPIN.format(0.2) + "\nb = b'x' * (60 << 20); time.sleep(60)"]
    killed = command("killed", ["sh", "-c", '"$@"; exit 1', "sh", *swells]) + "memory_limit = 40\n"
    sweep.run(lab.write(lab.ferry("") + ends + killed), lab.out, workers=1)
    ends, killed = lab.rows()
    assert killed["failure"] == "out of memory"
    for row in (ends, killed):
        assert 0.18 <= row["cpu_seconds"] <= row["seconds"] + 0.05


def test_work_on_a_busy_core_is_starved_and_sleep_is_not(lab, busy_core):
    configs = command("works", spinning(60), 0.5) + command("sleeps", ["sleep", "60"], 2)
    sweep.run(lab.write(lab.ferry("") + configs), lab.out, workers=1)
    works, sleeps = lab.rows()
    assert (is_starved(works), is_starved(sleeps)) == (True, False)
    assert sleeps["cpu_seconds"] < 0.1
    assert "Warning: 1 of 2 runs was starved" in str(sweep.report(lab.out))


def test_a_run_in_a_worker_counts_its_own_time_and_that_of_its_programs(lab, busy_core):
    (lab.folder / "agent.py").write_text(AGENT.format(command=spinning(0.2)))
    lab.write('[[suite]]\npython = "agent.py"\n[[config]]\nname = "a"\nagent = "agent.py"\n')
    sweep.run(lab.file, lab.out, workers=1)
    inside, outside = lab.rows()
    for row in (inside, outside):
        assert row["status"] == "solved"
        assert 0.2 <= row["cpu_seconds"] < row["seconds"]
        assert is_starved(row)


def test_a_run_that_is_stopped_has_its_cpu_time(lab, faults):
    config = '[[config]]\nname = "a"\ns1 = []\ns2 = "search"\n'
    lab.write("memory_limit = 50\n" + lab.ferry("", "swell") + config)
    sweep.run(lab.file, lab.out, workers=1)
    solved, stopped = lab.rows()
    assert stopped["failure"] == "out of memory"
    assert solved["cpu_seconds"] > 0
    assert stopped["cpu_seconds"] is not None


def test_threads_that_wait_for_one_another_are_not_starved():
    columns = cpu_columns(CpuUse(running=0.98, waiting=3), seconds=1)
    assert columns["waiting_seconds"] == pytest.approx(0.02)
    assert not is_starved(columns | {"seconds": 1})
