"""The search's workers: their names in the trace, their shares, and the model that they share."""

import json

import pytest
from small_tasks import pigeons_task, puzzle_task

from sofai import _native
from sofai.pddl import load, loads
from sofai.pddl._internal import check_plan, compiled
from sofai.planning import Planner, domains

MEMORY = 1 << 30
FIRST_PLAN_WORKERS = [
    "lookahead",
    "goal-agenda",
    "width",
    "landmarks",
    "landmark-lookahead",
    "goal-stack",
]


@pytest.mark.parametrize("worker", FIRST_PLAN_WORKERS)
def test_each_search_finds_a_plan_that_bears_its_name(worker):
    task = loads(domains.domain_text("gripper"), domains.generate("gripper", 6))
    shares = dict.fromkeys(FIRST_PLAN_WORKERS, 0) | {"width": 1e-9, worker: 1}
    engine = _native.Search(compiled(task), MEMORY, shares=shares)
    assert check_plan(task, engine.run(60)).valid
    assert engine.worker == worker
    assert not any(shares.get(name) == 0 for name in engine.work)


def test_a_share_for_an_unknown_worker_is_refused():
    with pytest.raises(ValueError, match="nobody"):
        _native.Search(compiled(pigeons_task(2)), MEMORY, shares={"nobody": 1})


def test_the_trace_and_the_explanation_name_the_worker_and_the_shares(cli, tmp_path):
    task = puzzle_task(4)
    files = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    files[0].write_text(task.domain_text)
    files[1].write_text(task.problem_text)
    command = ("plan", *files, "--s1", "none", "--s2", "search", "--improve", "off", "--threads", 2)
    engine = _native.Search(compiled(load(*files)), MEMORY, seed=5)
    steps = engine.run(60).steps()

    row = json.loads(cli(*command, "--seed", 5, "--json").stdout)
    (attempt,) = [event for event in row["trace"] if event["event"] == "attempt"]
    assert (row["plan"], attempt["worker"]) == (steps, engine.worker)
    assert {engine.worker, "width", "grounding"} <= set(attempt["shares"])
    assert set(attempt["shares"]) <= set(_native.worker_names())
    assert sum(attempt["shares"].values()) == pytest.approx(1)

    explanation = cli(*command, "--seed", 5, "--explain").stdout
    assert f"S2 search ({engine.worker}) answered" in explanation
    (shares,) = [line for line in explanation.splitlines() if "Shares of its work" in line]
    for name, share in attempt["shares"].items():
        assert (f" {name} " in shares) == (share >= 0.01)


def test_advice_search_and_explanation_ground_a_task_once(monkeypatch):
    solves = []
    make_solve = _native.Solve
    monkeypatch.setattr(
        _native, "Solve", lambda *given: solves.append(make_solve(*given)) or solves[-1]
    )
    task = loads(
        domains.domain_text("blocksworld"),
        """(define (problem p) (:objects a b c) (:goal (and (on a b) (on b a)))
             (:init (arm-empty) (on-table a) (on-table b) (on-table c)
                    (clear a) (clear b) (clear c)))""",
    )
    result = Planner(s2="search").solve(task)
    assert [attempt.solver for attempt in result.trace.attempts] == ["plansformer", "search"]
    assert "cannot hold together" in result.reason
    assert [solve.groundings for solve in solves] == [1]
