"""How solvers share the time until a first answer."""

import os
import random
import threading

import pytest
from scripted_solvers import Resumable, Scripted, agent_of, outcomes, solve

from sofai.core import Experience, GaveUp, Proposal, Unsolvable


@pytest.mark.parametrize("limit", [0.05, 1, 60])
@pytest.mark.parametrize("order", [1, -1])
def test_a_stuck_solver_delays_a_quick_one_by_about_its_own_time(limit, order):
    solvers = [Resumable("stuck"), Resumable("quick", (limit / 10, 1.0))][::order]
    decision = solve(agent_of([], solvers), limit)
    assert decision.solver == "quick"
    assert decision.seconds < 0.25 * limit
    assert [session.closed for solver in solvers for session in solver.sessions] == [1, 1]


def test_slices_grow_and_make_one_entry_in_the_trace():
    stuck, slow = Resumable("stuck"), Resumable("slow", (4, 1.0))
    decision = solve(agent_of([], [stuck, slow]))
    assert outcomes(decision) == [("stuck", "timeout"), ("slow", "proposed")]
    assert decision.trace.attempts[1].seconds == pytest.approx(4)
    slices = slow.sessions[0].slices
    assert len(slices) < 50
    assert slices[-1] > 100 * slices[0]


def test_a_solver_with_no_rival_is_not_interrupted():
    quitter, slow = Resumable("quitter", (0.001, GaveUp("no"))), Resumable("slow", (9.9, 1.0))
    assert solve(agent_of([], [quitter, slow])).status == "solved"
    assert len(slow.sessions[0].slices) == 1


def test_a_proof_in_a_later_slice_ends_the_solve():
    decision = solve(agent_of([], [Resumable("prover", (1, Unsolvable())), Resumable("stuck")]))
    assert decision.status == "unsolvable"
    assert decision.seconds < 3


@pytest.mark.parametrize("resumable", [False, True])
def test_an_easy_problem_does_not_start_a_second_solver(resumable):
    other = Resumable("other") if resumable else Scripted("other", 1.0, 5)
    other.startup_seconds = 0.1
    decision = solve(agent_of([], [Resumable("first", (0.05, 1.0)), other]))
    assert outcomes(decision) == [("first", "proposed")]


@pytest.mark.parametrize("limit", [0.05, 1, 60])
def test_a_solver_that_cannot_be_resumed_gets_its_share_in_one_piece(limit):
    plain = Scripted("plain", 1.0, limit / 4)
    assert solve(agent_of([], [Resumable("stuck"), plain]), limit).solver == "plain"
    assert len(plain.allowed) == 1


def test_a_long_forecast_does_not_win_the_whole_limit():
    usual, other = Scripted("usual", 1.0, 0.6), Scripted("other", 1.0, 0.1)
    agent = agent_of([], [usual, other])
    assert solve(agent).solver == "usual"
    usual.seconds = 99
    assert solve(agent, 1.0).solver == "other"


def test_a_backup_gets_a_small_share():
    backup = Resumable("backup")
    backup.time_weight = 0.1
    assert solve(agent_of([], [Resumable("main", (8.5, 1.0)), backup])).solver == "main"
    assert 0.5 < backup.sessions[0].spent < 1.5


def backup_that_cannot_pause(seconds):
    backup = Scripted("backup", 1.0, seconds)
    backup.time_weight, backup.startup_seconds = 1 / 8, 0.01
    return backup


@pytest.mark.parametrize("limit", [0.05, 5, 60])
@pytest.mark.parametrize("share", [0.02, 0.1, 0.4, 0.8])
def test_a_backup_that_cannot_pause_delays_the_main_solver_little(limit, share):
    main = Resumable("main", (share * limit, 1.0))
    decision = solve(agent_of([], [main, backup_that_cannot_pause(2 * limit)]), limit)
    assert decision.solver == "main"
    assert decision.seconds <= 1.6 * share * limit


def test_a_backup_that_cannot_pause_gets_its_turn():
    agent = agent_of([], [Resumable("main"), backup_that_cannot_pause(0.5)])
    assert solve(agent).solver == "backup"


@pytest.mark.parametrize("limit", [0.05, 1, 60])
def test_a_fast_solver_that_is_on_track_gets_most_of_the_time(limit):
    needed = 0.8 * limit
    fast = Resumable("fast", (needed, 1.0), progress=lambda spent: spent / needed)
    decision = solve(agent_of([fast], [Resumable("slow")]), limit)
    assert (decision.solver, decision.system) == ("fast", 1)


@pytest.mark.parametrize("limit", [0.05, 1, 60])
def test_a_fast_solver_that_is_stuck_gets_little(limit):
    fast = Resumable("fast", progress=lambda spent: 0.5)
    assert solve(agent_of([fast], [Resumable("slow", (0.75 * limit, 1.0))]), limit).system == 2


def test_a_paused_solver_s_partial_answer_is_a_hint_and_a_last_resort():
    fast, slow = Resumable("fast", (0.001, Proposal(0.6, unfinished=True))), Resumable("slow")
    decision = solve(agent_of([fast], [slow], min_quality=0.5))
    assert (decision.status, decision.quality, decision.solver) == ("partial", 0.6, "fast")
    assert slow.sessions[0].hints[0] == 0.6
    assert sorted(outcomes(decision)) == [("fast", "proposed"), ("slow", "timeout")]


def test_a_fast_solver_that_keeps_running_out_of_time_is_dropped_until_it_has_learnt():
    fast = Scripted("fast", 1.0, seconds=99)
    agent = agent_of([fast], [Scripted("slow", 1.0, 2)])
    seconds = [solve(agent).seconds for _ in range(60)]
    assert seconds[0] == 7
    assert sum(seconds[20:]) < 40 * 2.25

    fast.seconds = 0.5  # it has learnt
    systems = [solve(agent).system for _ in range(200)]
    assert systems[-20:] == [1] * 20


def test_a_failing_fast_solver_keeps_its_time_if_no_other_can_use_it():
    fast = Scripted("fast", 1.0, seconds=99)
    agent = agent_of([fast])
    for _ in range(4):
        solve(agent)
    assert fast.allowed == [10] * 4


def test_a_stuck_fast_solver_leaves_the_next_one_a_turn():
    fast = [Scripted("stuck", 1.0, 99), Scripted("recall", 1.0)]
    assert solve(agent_of(fast, [Scripted("slow", 1.0, 99)])).solver == "recall"


def test_what_one_solver_leaves_as_guidance_reaches_the_next():
    class Adviser:
        name = "adviser"

        def solve(self, problem, context):
            context.guidance.append("go north")
            raise GaveUp("lost")

    slow = Scripted("slow", 1.0)
    agent = agent_of([Adviser()], [slow])
    solve(agent)
    solve(agent)
    assert [context.guidance for context in slow.contexts] == [["go north"]] * 2


def test_sessions_are_closed_on_ctrl_c():
    stuck = Resumable("stuck")
    with pytest.raises(KeyboardInterrupt):
        solve(agent_of([], [stuck, Resumable("unlucky", (1, KeyboardInterrupt()))]))
    assert stuck.sessions[0].closed == 1


def test_a_stop_before_any_answer_is_a_timeout_that_says_so():
    stop = threading.Event()
    stop.set()
    decision = solve(agent_of([Scripted("fast", 1.0)], [Scripted("slow", 1.0)]), stop=stop)
    assert (decision.status, outcomes(decision)) == ("timeout", [])
    assert "asked to stop" in str(decision.trace)


def test_a_fast_solver_with_a_clean_record_gets_most_of_the_time_before_it_shows_progress():
    fast = Resumable("fast", (1, 1.0), progress=lambda spent: 0.0)
    agent = agent_of([fast], [Resumable("stuck")])
    first, _, third = (solve(agent, 60).seconds for _ in range(3))
    assert first > 5
    assert third < 1.25


def new_tries(make_agent):
    """The problems, of the 400 after its record is full, on which the fast solver is asked."""
    firsts = [solve(make_agent()).trace.attempts[0].solver for _ in range(420)]
    return [number for number, first in enumerate(firsts[20:]) if first == "fast"]


def test_new_tries_come_at_the_same_problems_in_every_process(monkeypatch):
    found = []
    for process in (100, 101, 102):
        monkeypatch.setattr(os, "getpid", lambda process=process: process)
        agent = agent_of([Scripted("fast", 1.0, seconds=99)], [Scripted("slow", 1.0)])
        found.append(new_tries(lambda agent=agent: agent))
    assert found[0] == found[1] == found[2] != []


def test_agents_that_each_solve_one_problem_give_new_tries_too():
    experience, rng = Experience(), random.Random(0)

    def make_agent():
        agent = agent_of([Scripted("fast", 0.0, 1)], [Scripted("slow", 1.0, rng.uniform(2, 3))])
        agent.self_model = experience
        return agent

    assert 2 <= len(new_tries(make_agent)) <= 50
