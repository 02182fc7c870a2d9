"""What the trace tells of a solver's workers."""

import json

import pytest
from scripted_solvers import agent_of, solve

from sofai.core import GaveUp, OutOfTime, Proposal


class Team:
    name = "team"

    def __init__(self, ending):
        self.ending = ending

    def solve(self, problem, context):
        context.work.update(idle=0, beam=249, greedy=750, probe=1)
        if isinstance(self.ending, Exception):
            raise self.ending
        return self.ending


@pytest.mark.parametrize("ending", [Proposal(1), GaveUp("stuck"), OutOfTime("out of time")])
def test_each_worker_has_its_share_however_the_turn_ends(ending):
    trace = solve(agent_of(s2=[Team(ending)])).trace
    shares = trace.attempts[0].shares
    assert list(shares.items()) == [("greedy", 0.75), ("beam", 0.249), ("probe", 0.001)]
    assert "\n  Shares of its work: greedy 75%, beam 25%.\n" in str(trace)
    assert json.loads(json.dumps(trace.to_json()))[1]["shares"] == shares


def test_the_worker_behind_an_answer_is_named():
    trace = solve(agent_of(s2=[Team(Proposal(1, worker="beam"))])).trace
    assert trace.to_json()[1]["worker"] == "beam"
    assert "S2 team (beam) answered" in str(trace)
