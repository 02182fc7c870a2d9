import json
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from math import inf
from types import SimpleNamespace

import pytest
from locks import DOMAIN, locks, optimal_length, problem
from warehouses import BATTERY_DOMAIN, warehouse

from sofai import InputError
from sofai.core import Budget
from sofai.pddl import loads
from sofai.pddl._internal import check_plan
from sofai.planning import Planner, _learning, _planner, domains
from sofai.planning.fast._model import Model
from sofai.planning.fast._plansformer import Session
from sofai.planning.training import _evaluation, _learner
from sofai.planning.training._evaluation import Evaluation, evaluate
from sofai.planning.training._export import to_onnx
from sofai.planning.training._trainer import new_network
from sofai.planning.training._training_set import TrainingSet

SIZES = [(doors, rooms) for doors in (2, 3, 5, 8) for rooms in (2, 3, 5)]


def files(folder):
    (folder / "domain.pddl").write_text(DOMAIN)
    paths = [folder / f"{doors}-{rooms}.pddl" for doors, rooms in SIZES]
    for path, size in zip(paths, SIZES, strict=True):
        path.write_text(problem(*size))
    return [folder / "domain.pddl", *paths]


@pytest.fixture(scope="module", autouse=True)
def _unhurried():
    """Learning counts processor time and evaluations have plenty, so a busy machine gets as far."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_planner, "Budget", partial(Budget, clock=time.process_time))
        patch.setattr(_evaluation, "Budget", lambda seconds: Budget(600))
        yield


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    """A memory that learnt from its own experience, with its planner and the report."""
    memory = tmp_path_factory.mktemp("memory")
    planner = Planner("plansformer", "search", memory, practice="off")
    assert {planner.solve(locks(*size)).system for size in SIZES} == {2}
    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(planner.learn, time_limit=8)
        while wait([learning], 0.2).not_done:
            assert planner.solve(locks(3, 2)).status == "solved"
    (report,) = learning.result()
    return memory, planner, report


def test_what_took_s2_is_answered_by_s1_at_a_larger_size(learnt):
    memory, planner, report = learnt
    assert (report.problems, report.solved, report.held_out) == (12, 12, 1)
    assert (report.held_out_before, report.held_out_after) == (0, 1)
    assert [*report.model.parent.iterdir()] == [report.model]
    for each in (planner, Planner(memory=memory)):
        result = each.solve(locks(60, 11))
        assert result.system == 1
        assert result.cost <= 1.2 * optimal_length(60, 11)


@pytest.mark.parametrize(
    "goal",
    [
        "(forall (?d - door) (open ?d))",
        "(or (and (open d1) (open d2) (in r3)) (not (in hall)))",
        "(exists (?k - key ?d - door) (and (opens ?k ?d r1) (open ?d) (has ?k)))",
    ],
)
def test_a_learnt_model_takes_a_goal_that_is_no_conjunction(learnt, goal):
    task = loads(DOMAIN, f"{problem(20, 5).split('(:goal')[0]}(:goal {goal}))")
    assert Planner("plansformer", "none", learnt[0]).solve(task).status == "solved"


def test_numbers_are_learnt_so_that_a_battery_lasts(tmp_path):
    def errands(battery, *places):
        facts = [("robot_at", "r0", "a0"), ("free", "r0"), ("charger", "a0"), ("charger", "c4")]
        facts += [("tote_at", f"t{number}", place) for number, place in enumerate(places)]
        goals = [("tote_at", f"t{number}", "b0") for number in range(len(places))]
        domain = BATTERY_DOMAIN.replace("(battery ?r) 30", "(battery ?r) 12")
        return warehouse(facts, goals, domain, {("battery", "r0"): battery})

    planner = Planner("plansformer", "none", tmp_path)
    planner.learn(
        [errands(6, "b3"), errands(9, "c3"), errands(4, "a3", "c1"), errands(7, "b2", "a4")], 8
    )
    result = planner.solve(errands(5, "b4", "a4", "c3"))
    assert result.status == "solved"
    assert sum(step.startswith("(charge") for step in result.plan) >= 2


def test_a_learnt_model_serves_its_domain_under_other_names(learnt):
    renamed = [
        re.sub(r"\b(locks|key|hall|opens|has|go|unlock)\b", r"other-\1", text).upper()
        for text in (DOMAIN, problem(9, 4))
    ]
    assert Planner("plansformer", "none", learnt[0]).solve(loads(*renamed)).status == "solved"


def test_the_command_learns_and_plan_uses_the_model(cli, run_sofai, tmp_path, capsys, monkeypatch):
    paths = files(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert run_sofai("learn", *paths, "--memory=~/m", "--time-limit", 6, "--seed", 2**70) == 0
    said = capsys.readouterr()
    assert "locks: S1 now solves 12 of the 12 problems." in said.out
    assert "training on" in said.err
    row = json.loads(cli("plan", paths[0], paths[-1], "--memory", tmp_path / "m", "--json").stdout)
    assert (row["status"], row["solver"]) == ("solved", "plansformer")


def test_the_command_refuses_a_broken_file_or_an_empty_memory_and_writes_nothing(
    run_sofai, tmp_path, capsys
):
    paths = files(tmp_path)
    paths[5].write_text("(define (problem p)")
    assert run_sofai("learn", *paths, "--memory", tmp_path) == 2
    assert f"{paths[5]}:1:" in capsys.readouterr().err
    assert run_sofai("learn", "--memory", tmp_path) == 2
    assert "holds no problem" in capsys.readouterr().err
    assert set(tmp_path.iterdir()) == set(paths)


def test_a_model_that_only_ties_is_not_adopted(learnt, tmp_path, monkeypatch):
    def twin(cases, held_out, *_):
        model = Model(learnt[2].model)
        return _learner.Checkpoint(b"", model, evaluate(model, held_out, 5))

    shutil.copytree(learnt[0] / "models", tmp_path / "models")
    monkeypatch.setattr(_learner, "learn", twin)
    (report,) = Planner(memory=tmp_path).learn([locks(2, 2), locks(3, 3)])
    assert (report.model, report.solved, report.held_out_after) == (None, 2, 1)


def test_a_model_that_loses_to_search_alone_is_not_adopted(learnt, tmp_path, monkeypatch):
    def twin(cases, held_out, *_):
        model = Model(learnt[2].model)
        return _learner.Checkpoint(
            learnt[2].model.read_bytes(), model, evaluate(model, held_out, 5)
        )

    def dawdling(session, context, resume=Session.resume):
        until = time.thread_time() + 0.1
        while time.thread_time() < until:
            pass
        return resume(session, context)

    monkeypatch.setattr(_learner, "learn", twin)
    monkeypatch.setattr(Session, "resume", dawdling)
    tasks, stages = [locks(2, 2), locks(3, 3)], []
    (report,) = Planner(memory=tmp_path).learn(tasks, progress=stages.append)
    assert (report.model, report.solved) == (None, 0)
    assert "worse than search alone: it took" in stages[-1]
    assert Planner("plansformer", "none", tmp_path).learn(tasks)[0].model is not None


def test_learning_keeps_its_limit_when_the_old_model_stays(learnt, tmp_path, monkeypatch):
    clock, tasks = SimpleNamespace(now=0.0), [locks(2, 2), locks(3, 3)]

    def better(cases, held_out, budget, *_):
        clock.now += budget.left
        return _learner.Checkpoint(b"", Model(learnt[2].model), Evaluation((1,), (1,)))

    def taking_all_its_time(result):
        def trial(model, tasks, seconds):
            clock.now += seconds
            return result

        return trial

    def refusing(model, tasks, solve, budget):
        clock.now += budget.left
        return "it was slow"

    shutil.copytree(learnt[0] / "models", tmp_path / "models")
    monkeypatch.setattr(_planner, "Budget", partial(Budget, clock=lambda: clock.now))
    monkeypatch.setattr(_learner, "learn", better)
    monkeypatch.setattr(_learning, "evaluate", taking_all_its_time(Evaluation((2,), (1,))))
    monkeypatch.setattr(_learning, "count_solved", taking_all_its_time(2))
    monkeypatch.setattr(_learning, "objection_to", refusing)
    (report,) = Planner(memory=tmp_path).learn(tasks, 100)
    assert (report.model, report.solved) == (None, 2)
    assert clock.now == pytest.approx(100)


def test_a_worse_model_is_not_adopted(learnt, tmp_path, monkeypatch):
    def untaught(cases, held_out, *_):
        card = Model(learnt[2].model).card
        examples = TrainingSet(card)
        plan = check_plan(locks(2, 2), "(go hall r0)\n(unlock k0 d0 r0)").plan
        examples.plans.label_plan(plan, 0, 9, 0, inf)
        weights = new_network(examples.plans, _learner.ARCHITECTURE, 0).weights()
        shape, values = weights["score"]
        content = to_onnx(weights | {"score": (shape, bytes(len(values)))}, card)
        return _learner.Checkpoint(content, Model(content), evaluate(Model(content), held_out, 5))

    shutil.copytree(learnt[0] / "models", tmp_path / "models")
    monkeypatch.setattr(_learner, "learn", untaught)
    (report,) = Planner(memory=tmp_path).learn([locks(3, 3), locks(30, 7)], 300)
    assert (report.model, report.solved) == (None, 2)
    assert "No new model" in str(report)
    assert next((tmp_path / "models").iterdir()).read_bytes() == learnt[2].model.read_bytes()


def test_an_interrupted_run_leaves_the_old_model_working(learnt, tmp_path):
    shutil.copytree(learnt[0] / "models", tmp_path / "models")
    script = """import signal, sofai.cli
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
sofai.cli.main()"""
    command = [sys.executable, "-c", script, "learn", *files(tmp_path), "--memory", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("labelling" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=50)[1]
        finally:
            process.kill()
    assert process.returncode != 0
    assert [path.name for path in (tmp_path / "models").iterdir()] == [learnt[2].model.name]
    assert Planner("plansformer", "none", tmp_path).solve(locks(9, 4)).status == "solved"


def test_what_cannot_be_learnt_is_refused_at_once(tmp_path):
    ferry = loads(domains.domain_text("ferry"), domains.generate("ferry", 2))
    for tasks, message in [
        (None, "holds no problem"),
        ([], "no problem"),
        (["p.pddl"], "takes tasks"),
        ([locks(2, 2), ferry], "its domain is not"),
    ]:
        with pytest.raises(InputError, match=message):
            Planner(memory=tmp_path).learn(tasks)
    with pytest.raises(InputError, match="needs a memory"):
        Planner().learn([ferry])
    (tmp_path / "models").touch()
    with pytest.raises(InputError, match="models"):
        Planner(memory=tmp_path).learn([ferry])


@pytest.mark.parametrize("start", ["", "(open d0) (open d1)"])
def test_problems_that_teach_nothing_end_the_run_at_once(tmp_path, start, monkeypatch):
    monkeypatch.delattr(_learner, "learn")
    task, stages = loads(DOMAIN, problem(2, 2).replace("(in hall)", start)), []
    (report,) = Planner(memory=tmp_path).learn([task], progress=stages.append)
    assert (report.model, report.solved) == (None, 0)
    assert "nothing to learn" in stages[0]


def test_the_only_problem_that_can_teach_is_not_held_out(tmp_path, monkeypatch):
    taught = []
    monkeypatch.setattr(_learner, "learn", lambda cases, *_: taught.extend(cases))
    tasks = [loads(DOMAIN, problem(2, 2).replace("(in hall)", "")), locks(3, 3)]
    (report,) = Planner(memory=tmp_path).learn(tasks)
    assert (report.held_out, len(taught)) == (0, 2)
