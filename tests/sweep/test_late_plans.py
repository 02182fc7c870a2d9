"""A plan that comes after the time limit does not count."""

import json
import time

import pytest
from small_tasks import roads_task

from sofai import sweep
from sofai._system.workspace import Workspace
from sofai.core import Proposal
from sofai.pddl._internal import source_of
from sofai.sweep._file import load
from sofai.sweep._kinds import planning

LONG, SHORT = ["(go a b)", "(go b c)"], ["(go a c)"]


@pytest.fixture
def suite(lab):
    source = source_of(roads_task("ab bc ac", "a", "c"))
    (lab.folder / "domain.pddl").write_text(source.domain)
    (lab.folder / "problem.pddl").write_text(source.problem)
    return 'time_limit = 1\n[[suite]]\ndomain = "domain.pddl"\nproblems = "problem.pddl"\n'


def row_of(file, **options):
    loaded = load(file)
    session = planning.open_session(loaded.configs[0].with_options(**options))
    return session.run(loaded.problems["planning"][0], 0)


class Prompt:
    name = "prompt"

    def solve(self, task, context):
        return Proposal(LONG)


class Late:
    name = "late"

    def solve(self, task, context):
        time.sleep(1.05)
        return Proposal(SHORT)


@pytest.mark.parametrize(
    ("fast", "status", "plan"), [([], "timeout", None), ([Prompt()], "solved", LONG)]
)
def test_of_our_own_solvers(lab, suite, fast, status, plan):
    file = lab.write(f'{suite}[[config]]\nname = "a"\nimprove = "full"\n')
    row = row_of(file, s1=fast, s2=[Late()])
    assert (row["status"], row["plan"], row["cost"]) == (status, plan, plan and len(plan))
    assert '"late"' in row["trace"]


@pytest.mark.parametrize(
    ("in_time", "status", "plan"),
    [("", "timeout", None), (f"echo '{' '.join(LONG)}' > plan.1;", "solved", LONG)],
)
def test_of_a_command_that_is_killed_late(lab, suite, monkeypatch, in_time, status, plan):
    monkeypatch.setattr(Workspace, "seconds_left", lambda workspace: 60)
    command = json.dumps(["sh", "-c", f"{in_time} sleep 1.2; echo '{SHORT[0]}' > plan.2"])
    row = row_of(lab.write(f'{suite}[[config]]\nname = "a"\ncommand = {command}\n'))
    assert (row["status"], row.get("plan")) == (status, plan)


def test_in_the_report_of_a_folder_that_stored_it_as_solved(lab, suite):
    sweep.run(lab.write(f'{suite}[[config]]\nname = "a"\ns1 = []\n'), lab.out, workers=1)
    assert "out of time" not in str(sweep.report(lab.out))
    (row,) = lab.journal()
    (lab.out / "rows.jsonl").write_text(json.dumps(row | {"first_seconds": 1.5}) + "\n")
    assert "out of time" in str(sweep.report(lab.out))
