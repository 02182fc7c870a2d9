"""Learning from the one problem in hand."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from locks import DOMAIN, locks, problem
from small_tasks import pigeons_task
from stacks import towers

from sofai._system.files import write_file
from sofai._system.memory import MemoryFolder
from sofai.core import Budget, OutOfTime, rules
from sofai.pddl import loads
from sofai.pddl._internal import check_plan
from sofai.planning import Planner, domains
from sofai.planning._mending import mended
from sofai.planning._model_store import ModelStore
from sofai.planning.fast._model import BUNDLED, Model

pytestmark = pytest.mark.practises


class Stuck:
    """A slow solver that never gets anywhere."""

    name = "stuck"

    def solve(self, task, context):
        return self.resume(context)

    def open_session(self, task):
        return self

    def resume(self, context):
        threading.Event().wait(context.budget.left)
        raise OutOfTime("out of time")

    def close(self):
        pass


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(rules, "time_to_practise", lambda needs, spent, left: True)


def practising_threads():
    return [thread for thread in threading.enumerate() if thread.name == "sofai practice"]


def test_the_model_solves_the_task_and_stays_for_the_next(tmp_path):
    planner, stages = Planner(s2=Stuck(), memory=tmp_path), []
    task = locks(200, 31)
    result = planner.solve(task, 300, progress=stages.append)
    assert (result.solver, result.system) == ("practice", 1)
    assert task.validate(result.plan).valid
    assert stages[-1].endswith("solved the task")
    assert "began to practise" in str(result.trace)
    assert practising_threads() == []
    for each in (planner, Planner("plansformer", "none", tmp_path)):
        assert each.solve(locks(70, 13), 10).solver == "plansformer"


def test_tall_towers_are_learnt_from_miniatures():
    task = towers(70, height=14)
    result = Planner(s2=Stuck(), threads=1).solve(task, 300)
    assert result.solver == "practice"
    assert result.cost <= 6 * 70


def test_a_domain_with_a_model_needs_longer_to_practise():
    (solver,) = Planner("plansformer", threads=1).agent.s1
    ferry = loads(domains.domain_text("ferry"), domains.generate("ferry", 3))
    assert solver.practice_seconds(ferry) > 3 * solver.practice_seconds(locks(3, 3))


def test_a_plan_that_has_spoilt_one_goal_is_mended():
    task = locks(3, 2)
    steps = ["(go hall r0)", "(unlock k0 d0 r0)", "(go r0 hall)", "(lose k1)"]
    plan = check_plan(task, steps).plan
    assert mended(task, plan, Budget(60)) is None  # the step names no object of an open goal

    spoiling = DOMAIN.replace("(?k - key)", "(?k - key ?d - door)")
    task = loads(spoiling, problem(3, 2))
    plan = check_plan(task, [*steps[:3], "(lose k1 d1)"]).plan
    whole = mended(task, plan, Budget(60)).steps()
    assert whole[:3] == steps[:3]
    assert task.validate(whole).valid


def test_without_a_memory_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planner = Planner(s2=Stuck())
    assert planner.solve(locks(40, 7), 300).solver == "practice"
    assert planner.solve(locks(30, 11), 10).solver == "plansformer"
    assert list(tmp_path.iterdir()) == []


def test_a_stop_ends_the_practice():
    stop = threading.Event()
    result = Planner(s2=Stuck()).solve(
        pigeons_task(14), 300, stop=stop, progress=lambda stage: stop.set()
    )
    assert result.status == "timeout"
    for thread in practising_threads():
        thread.join(60)
    assert practising_threads() == []


def test_it_can_be_turned_off(run_sofai, tmp_path, capsys):
    result = Planner(s2=Stuck(), practice="off").solve(locks(9, 4), 0.6)
    assert "practi" not in str(result.trace)
    assert run_sofai("plan", "domain", "problem", "--practice", "always") == 2
    assert "practice must be off or auto" in capsys.readouterr().err


def test_it_needs_nothing_beyond_the_standard_library(tmp_path):
    (tmp_path / "domain").write_text(DOMAIN)
    (tmp_path / "problem").write_text(problem(30, 7))
    script = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "onnxruntime", "numpy", "transformers", "rich"]))
from sofai.core import Budget, Context, OutOfTime
from sofai.pddl import load
from sofai.planning._practising_plansformer import PractisingPlansformer
budget = Budget(300)
session = PractisingPlansformer().practise(load("domain", "problem"), budget)
while (proposal := session.resume(Context(budget))).unfinished:
    pass
session.close()
print(json.dumps(proposal.answer.steps()))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert locks(30, 7).validate(json.loads(printed)).valid


def test_an_untried_model_replaces_none_that_another_process_has_stored(tmp_path):
    store = ModelStore({}, "auto", tmp_path)
    ferry = Path(BUNDLED, "ferry.onnx").read_bytes()
    path = MemoryFolder(tmp_path).model(Model(ferry).card.fingerprint)
    write_file(path, ferry)
    store.offer(ferry.replace(b'"name": "ferry"', b'"name": "other"'), [])
    assert [model.card.name for model in store.models.values()] == ["other"]
    assert path.read_bytes() == ferry
