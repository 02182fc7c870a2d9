"""Phase 2 for answers that are fully correct, but perhaps dearer than need be."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest
from scripted_solvers import Clock, Resumable, Scripted, outcomes, solve, thrifty_agent_of

from sofai import InputError
from sofai.core import Budget, Declined, GaveUp, Policy, Proposal, Unsolvable, rules


def anytime(*answers, **options):
    return Resumable("slow", *answers, anytime=True, **options)


STEADY = [(0.001, 100), (0.01, 80), (5, 50)]


@pytest.mark.parametrize(
    ("mode", "cost", "seconds"), [("off", 100, 0.001), ("auto", 80, 0.021), ("full", 50, 10)]
)
def test_the_modes(mode, cost, seconds):
    decision = solve(thrifty_agent_of([], [anytime(*STEADY)], improve=mode))
    assert (decision.status, decision.cost, decision.optimal) == ("solved", cost, False)
    assert 0.97 * seconds < decision.seconds <= seconds * 1.0001
    assert decision.first_seconds == pytest.approx(0.001)


def test_another_mode_is_refused():
    with pytest.raises(InputError, match="improve must be off, auto or full, not True"):
        Policy(improve=True)


def test_auto_goes_on_for_as_long_again_as_the_first_answer_took():
    assert solve(thrifty_agent_of([], [anytime((2, 100))]), 60).seconds == pytest.approx(4)


def test_auto_goes_on_while_it_keeps_paying_and_no_longer():
    answers = [(0.001 * 1.3**step, 1000 * 0.9**step) for step in range(25)]  # until 0.54 s
    decision = solve(thrifty_agent_of([], [anytime(*answers)]), 60)
    assert decision.cost == answers[-1][1]
    assert decision.seconds < 2


def test_a_trickle_of_tiny_savings_does_not_pay():
    answers = [(0.001 * step, 1e6 - step) for step in range(1, 1000)]
    assert solve(thrifty_agent_of([], [anytime(*answers)])).seconds < 0.022


def test_improvement_ends_before_the_limit():
    for mode in ("auto", "full"):
        decision = solve(thrifty_agent_of([], [anytime((0.09, 100))], improve=mode), 0.1)
        assert 0.095 < decision.seconds < 0.099


@pytest.mark.parametrize(("confidence", "system"), [(0.95, 1), (0.5, 2)])
def test_a_confident_fast_answer_returns_at_once(confidence, system):
    slow = anytime((0.005, 70))
    decision = solve(thrifty_agent_of([Scripted("fast", 100, 0.001, confidence)], [slow]))
    assert decision.system == system
    assert [session.hints[0] for session in slow.sessions] == [100] * (system - 1)


def test_a_proof_of_optimality_ends_even_a_full_improvement():
    slow = anytime((0.001, 100), (1, 90), (2, Proposal(90, optimal=True)))
    decision = solve(thrifty_agent_of([], [slow], improve="full"))
    assert (decision.cost, decision.optimal, decision.seconds) == (90, True, pytest.approx(2))
    assert "lowered the cost from 100 to 90 (by 10.0%), which is optimal" in str(decision.trace)


@pytest.mark.parametrize(("bound", "optimal"), [(99, False), (100, True)])
def test_a_close_lower_bound_leaves_nothing_worth_the_time(bound, optimal):
    decision = solve(thrifty_agent_of([], [anytime((0.001, 100), lower_bound=bound)]))
    assert (decision.seconds, decision.optimal) == (0.001, optimal)


def test_a_fast_solver_cannot_prove_an_answer_optimal():
    fast = Resumable("fast", (0.001, Proposal(100, optimal=True)), lower_bound=100)
    assert not solve(thrifty_agent_of([fast])).optimal


def test_experience_of_no_savings_ends_the_tries_but_not_for_good():
    agent = thrifty_agent_of([], [anytime((0.001, 100))])
    tried = [solve(agent).seconds > 0.01 for _ in range(20)]
    assert tried[:3] == [True, True, False]
    assert 1 <= sum(tried[3:]) <= 4


def test_quick_proofs_that_first_answers_were_optimal_do_not_end_the_tries():
    slow = anytime((0.001, 100), (0.002, Proposal(100, optimal=True)))
    agent = thrifty_agent_of([], [slow])
    assert all(solve(agent).optimal for _ in range(10))
    slow.answers = [(0.001, 100), (0.002, 4)]
    assert solve(agent).cost == 4


def test_experience_of_savings_outweighs_confidence():
    agent = thrifty_agent_of([Scripted("fast", 100, 0.001)], [anytime((0.005, 70))])
    assert solve(agent).cost == 100
    agent.policy = Policy(improve="full")
    solve(agent)
    agent.policy = Policy()
    assert solve(agent).cost == 70


def test_reflection_teaches_that_a_confident_solver_is_dear():
    class Instant:
        name, anytime = "slow", True

        def open_session(self, problem):
            return self

        def resume(self, context):
            return Proposal(70, optimal=True)

        def close(self):
            pass

    agent = thrifty_agent_of([Scripted("fast", 100, 0.001)], [Instant()])
    before = solve(agent)
    agent.reflect([("problem", before)])
    assert (before.cost, solve(agent).cost) == (100, 70)


def test_time_spent_improving_is_not_forecast_as_time_to_an_answer():
    agent = thrifty_agent_of([], [anytime(*STEADY)], improve="full")
    solve(agent)
    forecast = agent.self_model.forecast("problem", "slow")
    assert (forecast.runs, forecast.seconds) == (1, pytest.approx(0.001))


@pytest.mark.parametrize("mishap", [RuntimeError("boom"), GaveUp("no"), Unsolvable(), None, 120])
def test_nothing_that_happens_while_improving_loses_the_answer(mishap):
    decision = solve(thrifty_agent_of([], [anytime((0.001, 100), (0.002, mishap))]))
    assert (decision.status, decision.answer) == ("solved", 100)
    assert ("boom" in str(decision.trace)) == isinstance(mishap, RuntimeError)


def test_anytime_solvers_improve_on_each_other():
    first = anytime((0.001, 100), (3, 60))
    second = Resumable("second", (1, 80), anytime=True)
    decision = solve(thrifty_agent_of([], [first, second], improve="full"))
    assert (decision.solver, decision.cost) == ("slow", 60)
    assert 80 in first.sessions[0].hints


def test_a_fast_solver_that_was_overtaken_near_its_end_may_finish():
    fast = Resumable("fast", (0.5, 60), progress=lambda spent: spent / 0.5)
    decision = solve(thrifty_agent_of([fast], [anytime((0.04, 100))]))
    assert (decision.solver, decision.cost) == ("fast", 60)
    assert decision.first_seconds < 0.5


def test_only_a_full_improvement_calls_a_plain_slow_solver_of_unknown_time():
    solvers = [Scripted("fast", 100, confidence=0.1)], [Scripted("plain", 70, 3)]
    decision = solve(thrifty_agent_of(*solvers))
    assert outcomes(decision) == [("fast", "proposed")]
    assert "did not call plain for a cheaper answer: it has solved no" in str(decision.trace)
    assert solve(thrifty_agent_of(*solvers, improve="full")).cost == 70


@pytest.mark.parametrize(
    ("seconds", "policy", "cost"),
    [(0.05, {}, 70), (3, {}, 100), (3, {"second_worth": 0.01}, 70)],
)
def test_a_plain_slow_solver_is_called_where_its_known_time_pays(seconds, policy, cost):
    fast = Scripted("fast", None, confidence=0.1)
    agent = thrifty_agent_of([fast], [Scripted("plain", 70, seconds)], order="given", **policy)
    assert solve(agent).solver == "plain"
    fast.answer = 100
    decision = solve(agent)
    assert decision.cost == cost
    assert "plain for a cheaper answer, expected to take" in str(decision.trace)
    assert ("second_worth" in str(decision.trace)) == (cost == 100)


@pytest.mark.parametrize(
    ("seconds", "limit", "cost"), [(0.05, 10, 70), (3, 10, 100), (0.05, 0.04, 100)]
)
def test_reflection_brings_in_a_plain_slow_solver_that_pays_and_fits(seconds, limit, cost):
    agent = thrifty_agent_of([Scripted("fast", 100)], [Scripted("plain", 70, seconds)])
    decision = solve(agent)
    assert "fast has confidence 1.00, and neither reflection" in str(decision.trace)
    agent.reflect([("problem", decision)], Budget(10, Clock()))
    decision = solve(agent, limit)
    assert decision.cost == cost
    assert len(outcomes(decision)) == (2 if cost == 70 else 1)


def test_a_plain_slow_solver_that_saves_nothing_is_soon_left_out():
    fast, plain = Scripted("fast", 100, 1, confidence=0.5), Scripted("plain", 100, 0.8)
    agent = thrifty_agent_of([fast], [plain], order="given")
    agent.reflect([("problem", solve(agent))], Budget(10, Clock()))
    calls = [len(outcomes(solve(agent))) - 1 for _ in range(4)]
    assert calls == [1, 0, 0, 0]


def test_a_plain_slow_solver_that_declines_makes_way_for_the_next():
    fast, shy = Scripted("fast", None, confidence=0.1), Scripted("shy", 70)
    agent = thrifty_agent_of([fast], [shy, Scripted("plain", 80)], order="given", improve="full")
    solve(agent)
    agent.policy = Policy(order="given")
    fast.answer, shy.answer = 100, Declined("not this one")
    assert solve(agent).solver == "plain"


def test_the_knapsack_example_is_solved_exactly_after_reflection():
    example = Path(__file__).parents[2] / "examples" / "knapsack.py"
    before, after = subprocess.check_output([sys.executable, example], text=True).split("\n\n")
    assert "exact" not in before
    assert "called exact for a cheaper answer" in after


def test_each_better_answer_is_shown_and_a_stop_returns_the_latest():
    stop, shown = threading.Event(), []

    def on_answer(decision):
        shown.append(decision.cost)
        if len(shown) == 2:
            stop.set()

    slow = anytime((0.001, 100), (0.002, 110), *STEADY[1:])
    decision = solve(thrifty_agent_of([], [slow], improve="full"), stop=stop, on_answer=on_answer)
    assert (shown, decision.status, decision.cost) == ([100, 80], "solved", 80)
    assert "until the caller asked to stop" in str(decision.trace)


def test_an_error_of_the_caller_s_is_not_a_solver_s_crash():
    slow = anytime(*STEADY)
    with pytest.raises(ZeroDivisionError):
        solve(thrifty_agent_of([], [slow]), on_answer=lambda decision: 1 / 0)
    assert slow.sessions[0].closed == 1


def test_a_late_answer_says_so():
    class Tardy:
        name = "tardy"

        def solve(self, problem, context):
            context.budget.clock.now += 1.25
            return Proposal(100)

    decision = solve(thrifty_agent_of([], [Tardy()]), 1)
    assert (decision.status, decision.late_seconds) == ("solved", 0.25)
    assert "the answer came 250 ms after the time limit" in str(decision.trace)


@pytest.mark.parametrize(
    ("old", "new", "saving"), [(10, 5, 0.5), (10, 12, 0), (-10, -12, 0.2), (0, -1, 1), (0, 0, 0)]
)
def test_a_saving_is_a_share_whatever_the_signs(old, new, saving):
    assert rules.saving(old, new) == pytest.approx(saving)


@pytest.mark.parametrize(
    ("bound", "limit", "cost"), [(30, 60, 50), (30, 2, 100), (85, 60, 100), (None, 60, 100)]
)
def test_a_wide_gap_is_a_reason_to_go_on_if_much_of_the_limit_is_left(bound, limit, cost):
    slow = anytime((0.001, 100), (0.5, 50), lower_bound=bound)
    decision = solve(thrifty_agent_of([], [slow]), limit)
    assert (decision.cost, decision.lower_bound) == (cost, bound)
    assert decision.seconds < 0.05 * limit
    assert ("since the gap to the lower bound is 70%" in str(decision.trace)) == (bound == 30)
