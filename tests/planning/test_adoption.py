"""A learnt model must not leave the planner worse off than `search` alone."""

from types import SimpleNamespace

import pytest
from locks import locks

from sofai.core import Budget
from sofai.planning import _adoption

TASKS = [locks(2, 2), locks(3, 2), locks(4, 2)]
ALONE = [(0.02, 100)] * 3


@pytest.mark.parametrize(
    ("aided", "alone", "objection"),
    [
        ([(0.01, 90)] * 3, ALONE, None),
        ([(0.025, 101)] * 3, ALONE, None),
        ([(0.01, 90), (0.01, 90), (0.28, 90)], ALONE, "it took 100 ms a problem, to 20 ms"),
        ([(0.01, 125)] * 3, ALONE, "its plans cost 25% more"),
        ([(0.01, 90), (0.01, 90), (1, None)], ALONE, "it solved fewer problems"),
        ([(0.3, 150)] * 3, [*ALONE[:2], (1, None)], None),
    ],
    ids=["better", "within the noise", "slower", "dearer", "solves fewer", "solves more"],
)
def test_what_counts_against_a_model(aided, alone, objection, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(_adoption, "time", SimpleNamespace(thread_time=lambda: clock.now))

    def solve(model, task, limit, stop):
        seconds, cost = (aided if model else alone)[TASKS.index(task)]
        clock.now += seconds
        return SimpleNamespace(status="solved" if cost else "timeout", cost=cost, plan=[])

    assert _adoption.objection_to("a model", TASKS, solve, Budget(60)) == objection


def test_with_no_time_left_no_solve_races_against_its_stop():
    def solve(model, task, limit, stop):
        return SimpleNamespace(status="timeout" if model else "solved", cost=1, plan=[])

    assert _adoption.objection_to("a model", TASKS, solve, Budget(0)) is None
