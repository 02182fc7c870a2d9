"""When the agent has a fast solver practise."""

import pytest
from scripted_solvers import Resumable, Scripted, agent_of, solve

from sofai import InputError
from sofai.core import Declined, GaveUp, OutOfTime, Policy, Proposal


class Learner(Scripted):
    """It knows nothing, until it has practised for `needs` seconds beside the other solvers."""

    def __init__(self, needs, outcome=1):
        super().__init__("learner", Declined("no model"), 0)
        self.needs, self.outcome = needs, outcome
        self.began, self.closed, self.stage = None, 0, "warming up"

    def practise(self, problem, budget):
        self.clock, self.began = budget.clock, budget.clock.now
        return self

    def resume(self, context):
        self.clock.now += context.budget.left
        if self.clock.now < self.began + self.needs:
            raise OutOfTime("not yet")
        if isinstance(self.outcome, Exception):
            raise self.outcome
        self.stage = "done"
        return Proposal(self.outcome)

    def close(self):
        self.closed += 1


def test_practice_answers_where_the_search_is_stuck():
    learner, search, stages = Learner(10), Resumable("search"), []
    decision = solve(agent_of([learner], [search]), 60, progress=stages.append)
    assert (decision.solver, decision.system, learner.closed) == ("practice", 1, 1)
    assert 2 <= learner.began < 3.5
    assert decision.seconds < learner.began + 11.5
    assert search.sessions[0].spent == pytest.approx(decision.seconds)
    assert stages == ["practice: warming up", "practice: done"]
    assert "no solver is on course" in str(decision.trace)
    assert [attempt.solver for attempt in decision.trace.attempts].count("practice") == 1


@pytest.mark.parametrize(
    ("needs", "limit", "start"),
    [(1, 3, 0.5), (2, 6, 1), (2, 4.5, None), (20, 60, 2), (20, 30, None)],
)
def test_it_starts_by_what_the_solver_says_that_it_needs(needs, limit, start):
    learner = Learner(needs)
    learner.practice_seconds = lambda problem: needs
    decision = solve(agent_of([learner], [Resumable("search")]), limit)
    if start is None:
        assert learner.began is None
    else:
        assert start <= learner.began <= 1.6 * start
        assert decision.solver == "practice"


@pytest.mark.parametrize(("needs", "practises"), [(0.1, False), (30, True)])
def test_the_search_gets_a_turn_first_however_long_s1_took(needs, practises):
    learner, tardy = Learner(100), Scripted("tardy", 0, seconds=3)
    decision = solve(agent_of([tardy, learner], [Resumable("search", (needs, 1))]), 60)
    assert (decision.solver, learner.began is not None) == ("search", practises)


def test_the_search_still_solves_what_it_would_have():
    learner = Learner(100)
    decision = solve(agent_of([learner], [Resumable("search", (50, 1))]), 60)
    assert (decision.solver, decision.seconds, learner.closed) == ("search", pytest.approx(50), 1)


@pytest.mark.parametrize(
    ("seconds", "search", "policy"),
    [
        (10, Resumable("search"), {}),
        (60, Resumable("search"), {"practice": "off"}),
        (60, Resumable("search", (1.5, 1)), {}),
        (60, Resumable("search", (8, 1), progress=lambda spent: spent / 8), {}),
        (60, Resumable("search", (1, GaveUp("no way"))), {}),
    ],
    ids=["short limit", "off", "soon solved", "on course", "nobody left"],
)
def test_when_it_does_not_practise(seconds, search, policy):
    learner = Learner(1)
    solve(agent_of([learner], [search], **policy), seconds)
    assert learner.began is None


def test_practice_goes_on_after_the_search_has_given_up():
    decision = solve(agent_of([Learner(10)], [Resumable("search", (5, GaveUp("no memory")))]), 60)
    assert decision.solver == "practice"


def test_a_crash_in_practice_costs_the_search_nothing():
    decision = solve(agent_of([Learner(1, KeyError("bug"))], [Resumable("search", (30, 1))]), 60)
    assert decision.solver == "search"
    assert "S1 practice crashed" in str(decision.trace)


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="practice must be off or auto"):
        Policy(practice="yes")


def test_a_solver_that_needs_a_long_slice_still_gets_one():
    class Lumpy(Scripted):
        def open_session(self, problem):
            return self

        def resume(self, context):
            return self.solve("problem", context)

        def close(self):
            pass

    assert solve(agent_of([Learner(100)], [Lumpy("lumpy", 1, seconds=1)]), 60).solver == "lumpy"


def test_an_answer_from_the_last_slice_counts():
    decision = solve(agent_of([Learner(57.5)], [Resumable("search")]), 60)
    assert decision.solver == "practice"
