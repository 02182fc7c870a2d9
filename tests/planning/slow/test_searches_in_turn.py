"""How the searches of a temporal task with constraints or continuous change share the time."""

from pathlib import Path

import pytest
from scripted_solvers import Clock, Resumable

from sofai.core import Budget, Context, OutOfTime
from sofai.pddl import load
from sofai.planning import Planner
from sofai.planning.slow._compiled import SearchesInTurn

BAKERY = Path(__file__).parents[3] / "examples/bakery"


def test_the_search_that_found_the_plan_gets_most_of_a_short_round():
    task = load(BAKERY / "domain.pddl", BAKERY / "problem.pddl")
    plan = Planner(s2="search", improve="off").solve(task).plan
    finder = Resumable("finder", (0.001, plan)).open_session(task)
    other = Resumable("other").open_session(task)
    searches, clock = SearchesInTurn(task, [finder, other]), Clock()
    assert searches.resume(Context(Budget(5, clock))).answer == plan

    with pytest.raises(OutOfTime):
        searches.resume(Context(Budget(0.02, clock)))
    assert 0 < other.spent < 0.005
    assert finder.spent > 0.015
