"""The planner of the command loads one model, and does so outside the time limit."""

import pytest
from locks import locks

from sofai.core import Budget
from sofai.pddl import loads
from sofai.planning import domains
from sofai.planning._on_demand import OnDemandPlanner
from sofai.planning._planner import Listeners
from sofai.planning.fast import _plansformer


def ferry(seed=0):
    return loads(domains.domain_text("ferry"), domains.generate("ferry", 3, seed=seed))


def loaded(planner):
    (solver,) = planner.agent.s1
    return {model.card.name: model for model in solver.models.values()}


def test_only_the_model_that_matches_is_loaded_and_only_once(monkeypatch):
    monkeypatch.setattr(_plansformer, "_MOST_LOOKUP_SECONDS", 60.0)
    planner = OnDemandPlanner()
    assert planner.solve(locks(2, 2)).solver == "search"
    assert loaded(planner) == {}
    assert planner.solve(ferry()).solver == "plansformer"
    first = loaded(planner)
    assert list(first) == ["ferry"]
    assert planner.solve(ferry(seed=1)).solver == "plansformer"
    assert loaded(planner)["ferry"] is first["ferry"]


def test_reading_counts_against_the_limit_and_loading_does_not(monkeypatch):
    now = 0.0
    load_model_for = _plansformer.Plansformer.load_model_for

    def load_slowly(solver, task):
        nonlocal now
        now += 1000
        load_model_for(solver, task)

    monkeypatch.setattr(_plansformer.Plansformer, "load_model_for", load_slowly)
    budget = Budget(60, clock=lambda: now)
    now += 7
    result = OnDemandPlanner(s2="none")._solve(ferry(), budget, Listeners(None, None))
    assert (result.status, result.seconds) == ("solved", pytest.approx(7))


def test_every_model_is_loaded_if_the_fingerprint_takes_too_long(monkeypatch):
    monkeypatch.setattr(_plansformer, "_MOST_LOOKUP_SECONDS", 0.0)
    planner = OnDemandPlanner()
    assert planner.solve(ferry()).solver == "plansformer"
    assert sorted(loaded(planner)) == sorted(domains.NAMES + domains.IPC_NAMES)
