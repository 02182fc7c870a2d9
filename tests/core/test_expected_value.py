"""The agent weighs chance, gain, time and money, and is never far behind a simple rule."""

import random

import pytest
from scripted_solvers import Clock, Scripted, agent_of, outcomes, solve
from simulated_solvers import Replayed, own_quality, shortfall, values_of_a_pair

from sofai import InputError
from sofai.core import Agent, Budget, Experience, Policy, Situation


def run(agent, problem, seconds=60, **limits):
    return agent.solve(problem, Budget(seconds, Clock(), **limits))


@pytest.mark.parametrize("with_features", [False, True])
@pytest.mark.parametrize("seed", range(1000, 1020))
def test_it_is_within_a_tenth_of_the_best_simple_rule(seed, with_features):
    assert shortfall(values_of_a_pair(seed, with_features)) <= 0.1


def test_a_fast_solver_that_is_never_right_is_skipped_but_for_rare_new_tries():
    fast = Scripted("fast", 0.0, seconds=3)
    agent = agent_of([fast], [Scripted("slow", 1.0, 0.1)])
    decisions = [solve(agent, 60) for _ in range(200)]
    assert {decision.status for decision in decisions} == {"solved"}
    assert sum(decision.seconds for decision in decisions[20:]) < 1.25 * 180 * 0.1
    assert len(fast.allowed) <= 200 / 8
    assert any("skipped fast" in str(decision.trace) for decision in decisions)


def test_a_skipped_solver_that_has_got_better_is_found_out():
    fast = Scripted("fast", 0.0, seconds=1)
    agent = agent_of([fast], [Scripted("slow", 1.0, 6)])
    for _ in range(100):
        solve(agent, 60)
    fast.answer = 1.0
    systems = [solve(agent, 60).system for _ in range(500)]
    assert systems[-20:] == [1] * 20


def test_a_fast_solver_never_starves_a_slow_one_that_is_known_to_fit():
    agent = agent_of([Scripted("fast", 0.0, 3)], [Scripted("slow", 1.0, 6)])
    solve(agent, 60)
    assert {solve(agent, 8).status for _ in range(100)} == {"solved"}


def test_a_fast_solver_is_used_only_on_the_problems_where_it_pays():
    fast, rng = Replayed("fast"), random.Random(0)
    experience = Experience(lambda problem: Situation("one kind", problem["size"]))
    agent = Agent(own_quality, s1=[fast], s2=[Replayed("slow")], self_model=experience)
    asked = {8: [], 40: []}
    for _ in range(300):
        size = rng.choice([8, 40])
        decision = run(agent, {"size": size, "fast": (3, size == 8, 0), "slow": (6, 1.0, 0)})
        asked[size].append(decision.trace.attempts[0].solver == "fast")
    assert sum(asked[8][-100:]) >= 90
    assert sum(asked[40][-100:]) <= 10


@pytest.mark.parametrize(("quality", "system"), [(0.999, 1), (0.85, 2)])
def test_phase_2_weighs_the_size_of_the_gain(quality, system):
    agent = agent_of([Scripted("fast", quality, 1)], [Scripted("slow", 1.0, 50)], min_quality=0.8)
    assert [solve(agent, 60).system for _ in range(20)][-1] == system


@pytest.mark.parametrize(("second_worth", "system"), [(0.01, 1), (0.0001, 2)])
def test_the_user_says_what_a_second_is_worth(second_worth, system):
    solvers = [Scripted("fast", 0.9, 1)], [Scripted("slow", 1.0, 50)]
    agent = agent_of(*solvers, min_quality=0.8, second_worth=second_worth)
    assert [solve(agent, 60).system for _ in range(20)][-1] == system


@pytest.mark.parametrize(("second_worth", "chosen"), [(0.1, "dear"), (0.0001, "cheap")])
def test_time_is_traded_for_money(second_worth, chosen):
    policy = Policy(answer_worth=10, second_worth=second_worth)
    agent = Agent(own_quality, s2=[Replayed("dear"), Replayed("cheap")], policy=policy)
    solvers = [
        run(agent, {"dear": (1, 1.0, 0.5), "cheap": (20, 1.0, 0)}).solver for _ in range(200)
    ]
    assert solvers[100:].count(chosen) >= 85


def test_only_a_user_s_prices_leave_a_problem_unsolved():
    problem = {"dear": (1, 1.0, 5.0)}
    for policy, status in ((Policy(), "solved"), (Policy(answer_worth=1), "failed")):
        agent = Agent(own_quality, s2=[Replayed("dear")], policy=policy)
        statuses = [run(agent, problem).status for _ in range(30)]
        assert statuses[10:].count(status) >= 18


def test_a_budget_caps_the_money_and_the_decision_tells_what_was_spent():
    agent = Agent(own_quality, s1=[Replayed("cheap")], s2=[Replayed("dear")])
    problem = {"cheap": (1, 0.0, 0.25), "dear": (1, 1.0, 1.0)}
    first = run(agent, problem)
    assert (first.money, [attempt.money for attempt in first.trace.attempts]) == (1.25, [0.25, 1])
    capped = run(agent, problem, money=0.5)
    assert (capped.status, capped.money <= 0.5) == ("failed", True)
    assert "did not call dear: it would spend 1" in str(capped.trace)


def test_a_solver_s_own_price_counts_before_there_is_experience():
    dear = Scripted("dear", 1.0)
    dear.price = 2.0
    assert outcomes(run(agent_of([], [dear]), "problem", money=1)) == []


def test_the_given_order_is_kept_whatever_experience_says():
    agent = agent_of([Scripted("fast", 0.0, 3)], [Scripted("slow", 1.0, 0.1)], order="given")
    for _ in range(30):
        assert [name for name, _ in outcomes(solve(agent, 60))] == ["fast", "slow"]


@pytest.mark.parametrize(
    "wrong", [{"answer_worth": 0}, {"second_worth": -1}, {"order": "best"}, {"rounds": 0}]
)
def test_a_senseless_policy_is_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Policy(**wrong)
