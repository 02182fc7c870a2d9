import json
import subprocess
import sys
from pathlib import Path

import pytest
from scripted_solvers import Scripted, agent_of, outcomes, solve

from sofai import InputError
from sofai.core import Agent, Declined, GaveUp, Proposal, Unsolvable


def test_a_correct_fast_answer_is_adopted_without_s2():
    decision = solve(agent_of([Scripted("fast", 1.0)], [Scripted("slow", 1.0)]))
    assert (decision.status, decision.solver, decision.system) == ("solved", "fast", 1)
    assert outcomes(decision) == [("fast", "proposed")]
    assert "adopted the answer of fast" in str(decision.trace)


def test_an_imperfect_fast_answer_goes_to_s2_as_a_hint():
    slow = Scripted("slow", 1.0)
    decision = solve(agent_of([Scripted("fast", 0.5), Scripted("worse", 0.25)], [slow]))
    assert (decision.status, decision.solver, decision.system) == ("solved", "slow", 2)
    assert slow.contexts[0].hint == 0.5
    assert decision.seconds == pytest.approx(0.03)


def test_a_lower_threshold_adopts_an_imperfect_answer_as_partial():
    decision = solve(agent_of([Scripted("fast", 0.8)], [Scripted("slow", 1.0)], threshold=0.8))
    assert (decision.status, decision.quality, decision.system) == ("partial", 0.8, 1)


def test_phase_1_weighs_confidence_and_experience():
    unsure = agent_of([Scripted("fast", 1.0, confidence=0.2)], min_trust=0.5)
    assert "did not adopt" in str(solve(unsure).trace)
    novice = agent_of([Scripted("fast", 1.0)], min_experience=2)
    adopted = ["Phase 1: adopted" in str(solve(novice).trace) for _ in range(3)]
    assert adopted == [False, False, True]


@pytest.mark.parametrize(
    ("failure", "outcome"),
    [
        (RuntimeError("boom"), "crashed"),
        (GaveUp("no idea"), "gave up"),
        (Declined("not mine"), "declined"),
    ],
)
def test_a_failing_solver_is_recorded_and_passed_over(failure, outcome):
    decision = solve(agent_of([Scripted("a", failure)], [Scripted("b", failure), Scripted("c", 1)]))
    assert outcomes(decision) == [("a", outcome), ("b", outcome), ("c", "proposed")]
    assert str(failure) in str(decision.trace)


def test_ctrl_c_is_not_a_crash():
    with pytest.raises(KeyboardInterrupt):
        solve(agent_of([Scripted("fast", KeyboardInterrupt())], [Scripted("slow", 1.0)]))


@pytest.mark.parametrize(
    ("slow", "status"),
    [
        (Scripted("slow", Unsolvable("proof")), "unsolvable"),
        (Scripted("slow", 1.0, seconds=99), "timeout"),
        (Scripted("slow", GaveUp("no idea")), "failed"),
        (Scripted("slow", 0.9), "failed"),
    ],
)
def test_the_ways_to_end_without_an_answer_are_told_apart(slow, status):
    decision = solve(agent_of([Scripted("fast", 0.5)], [slow]))
    assert (decision.status, decision.answer, decision.system) == (status, None, None)


def test_a_fast_solver_cannot_prove_a_problem_unsolvable():
    assert solve(agent_of([Scripted("fast", Unsolvable("a hunch"))])).status == "failed"


def test_a_stuck_fast_solver_leaves_half_of_the_time():
    slow = Scripted("slow", 1.0, seconds=4)
    assert solve(agent_of([Scripted("fast", 1.0, seconds=99)], [slow])).status == "solved"
    assert slow.allowed == [5.0]


def test_fast_solvers_get_all_the_time_that_no_slow_one_could_use():
    fast, slow = Scripted("fast", 1.0, seconds=8), Scripted("slow", 1.0)
    slow.startup_seconds = 20
    assert solve(agent_of([fast], [slow])).system == 1


def test_a_tolerated_answer_is_partial_when_s2_does_not_finish():
    agent = agent_of([Scripted("fast", 0.7)], [Scripted("slow", 1.0, 99)], min_quality=0.5)
    first, second = solve(agent), solve(agent)
    assert (first.status, first.quality, first.system) == ("partial", 0.7, 1)
    assert outcomes(first) == [("fast", "proposed"), ("slow", "timeout")]
    assert outcomes(second) == [("fast", "proposed")]
    assert "does not fit" in str(second.trace)
    assert solve(agent, seconds=1000).status == "solved"


def test_with_nothing_acceptable_it_tries_a_solver_that_does_not_fit():
    slow = Scripted("slow", 1.0, seconds=99)
    agent = agent_of([], [slow])
    assert solve(agent).status == "timeout"
    slow.seconds = 9
    assert solve(agent).status == "solved"


def test_reflection_makes_phase_2_readier_to_pay():
    solvers = [Scripted("fast", 0.6)], [Scripted("slow", 0.7, 8)]
    agent = agent_of(*solvers, min_quality=0.5, second_worth=0.04)
    assert solve(agent).system == 2
    assert solve(agent).system == 1
    agent.reflection = 0.5
    assert solve(agent).system == 2


def test_reflection_compares_with_s2_alone():
    class Instant:
        name = "slow"

        def solve(self, problem, context):
            return Proposal(1.0)

    agent = agent_of([Scripted("fast", 0.6)], [Instant()], threshold=0.5)
    assert agent.reflect([("problem", solve(agent))]) == pytest.approx(0.4)
    assert agent.reflection == pytest.approx(0.4)


def test_slow_solvers_share_the_time_and_the_proven_one_goes_first():
    stuck, good = Scripted("stuck", 1.0, 99), Scripted("good", 1.0, 2)
    agent = agent_of([], [stuck, good])
    assert outcomes(solve(agent)) == [("stuck", "timeout"), ("good", "proposed")]
    assert outcomes(solve(agent)) == [("good", "proposed")]


def test_a_solver_that_was_cut_short_gets_what_the_others_leave():
    quitters = [Scripted(name, GaveUp("no"), 0) for name in "bc"]
    decision = solve(agent_of([], [Scripted("a", 1.0, 5), *quitters]))
    assert decision.status == "solved"
    assert [name for name, _ in outcomes(decision)] == ["a", "b", "c", "a"]


def test_a_solver_with_an_objection_takes_no_share_of_the_time():
    able, unable = Scripted("able", 1.0, 9), Scripted("unable", 1.0)
    unable.objection = lambda problem: "it cannot count"
    decision = solve(agent_of([], [able, unable]))
    assert decision.status == "solved"
    assert "unable was passed over: it cannot count" in str(decision.trace)


def test_solvers_come_and_go_while_the_agent_lives():
    agent = agent_of([], [Scripted("slow", 1.0)])
    agent.add(Scripted("fast", 1.0), 1)
    assert solve(agent).solver == "fast"
    with pytest.raises(InputError, match="already a solver named 'fast'"):
        agent.add(Scripted("fast", 1.0), 2)
    agent.remove("fast")
    assert solve(agent).solver == "slow"


def test_a_solver_without_a_name_is_refused():
    with pytest.raises(InputError, match="needs an attribute `name`"):
        agent_of([], [object()])


def test_solvers_read_the_model_of_others():
    fast = Scripted("fast", 1.0)
    solve(Agent(lambda *_: 1.0, s1=[fast], others={"partner": "north"}))
    assert fast.contexts[0].others == {"partner": "north"}


def test_the_trace_is_json():
    decision = solve(agent_of([Scripted("fast", 0.5)], [Scripted("slow", 1.0)]))
    events = json.loads(json.dumps(decision.trace.to_json()))
    assert [event["event"] for event in events] == ["attempt", *["choice"] * 2, "attempt", "choice"]
    assert (events[0]["answer"], events[0]["outcome"]) == (0.5, "proposed")


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_senseless_time_limit_is_refused(seconds):
    with pytest.raises(InputError, match="time limit"):
        agent_of().solve("problem", seconds)


def test_one_solver_is_not_taken_for_a_list():
    with pytest.raises(InputError, match=r"write s2=\[solver\]"):
        agent_of(s2=Scripted("slow", 1))


def test_the_trace_names_the_setting_that_refused_a_good_answer():
    decision = solve(agent_of(s2=[Scripted("slow", 0.98)]))
    assert str(decision.trace).endswith("(the best quality is 0.98, and min_quality 1).")


def test_the_example_learns_from_its_slow_solver():
    example = Path(__file__).parents[2] / "examples" / "own_solvers.py"
    output = subprocess.check_output([sys.executable, example], text=True)
    first, second, third = output.strip().split("\n\n")
    assert "adopted the answer of trial-division" in first
    assert "adopted the answer of recall" in second
    assert third.startswith("104729: unsolvable")
