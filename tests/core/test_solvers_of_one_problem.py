"""`s1_first` and `s1_last`: fast solvers that a caller adds for one problem."""

import pytest
from scripted_solvers import Resumable, Scripted, outcomes, solve, thrifty_agent_of

from sofai.core import Agent, GaveUp, Judgement, Policy


def test_a_first_solver_goes_ahead_of_s1_and_only_this_once():
    agent = thrifty_agent_of([Scripted("fast", 5)], improve="off")
    decision = solve(agent, s1_first=[Scripted("kept", 9)])
    assert (decision.answer, decision.solver, decision.system) == (9, "kept", 1)
    assert outcomes(decision) == [("kept", "proposed")]
    assert solve(agent).solver == "fast"


def test_the_others_take_over_from_a_first_solver_that_fails():
    agent = thrifty_agent_of([Scripted("fast", 5)])
    assert solve(agent, s1_first=[Scripted("repair", GaveUp("no use"))]).solver == "fast"


@pytest.mark.parametrize(
    ("last", "winner"), [("dearer", "slow"), ("same", "slow"), ("tied", "last"), ("c", "last")]
)
def test_a_last_answer_gives_way_only_to_a_cheaper_one(last, winner):
    def judge(problem, answer, budget):
        return Judgement(answer, 1.0, cost=len(answer))

    agent = Agent(judge, s2=[Scripted("slow", "same")], policy=Policy(improve="off"))
    shown = []
    decision = solve(agent, s1_last=[Scripted("last", last)], on_answer=shown.append)
    assert outcomes(decision) == [("slow", "proposed"), ("last", "proposed")]
    assert decision.solver == winner
    assert ("adopted the answer of last" in str(decision.trace)) == (winner == "last")
    assert [each.cost for each in shown] == sorted({4, decision.cost}, reverse=True)


def test_a_last_solver_is_asked_when_the_others_used_all_the_time():
    agent = thrifty_agent_of(s2=[Resumable("stuck")])
    decision = solve(agent, s1_last=[Scripted("last", 7, seconds=0)])
    assert (decision.status, decision.solver, decision.cost) == ("solved", "last", 7)


def test_improvement_starts_from_the_last_answer_if_that_is_the_best():
    slow = Resumable("slow", (1, 9), (2, 3), anytime=True)
    decision = solve(thrifty_agent_of(s2=[slow], improve="full"), s1_last=[Scripted("last", 7)])
    assert slow.sessions[0].hints[:2] == [None, 7]
    assert (decision.solver, decision.cost) == ("slow", 3)
