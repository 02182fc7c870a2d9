"""Feedback from the judge, errors in the judge, and confidence where there is no judge."""

import random

import pytest
from scripted_solvers import Clock, Scripted, agent_of, outcomes, solve

from sofai import InputError
from sofai.core import Agent, Budget, Judgement, Policy, Proposal


def judge(problem, answer, budget):
    return Judgement(answer, answer, f"{answer} is too low")


class Listener:
    """Reads its feedback, and gives the next of `answers` for each rejection in it."""

    def __init__(self, name, *answers):
        self.name, self.answers, self.heard = name, answers, []

    def solve(self, problem, context):
        self.heard.append(list(context.feedback))
        context.budget.clock.now += 0.1
        return Proposal(self.answers[min(len(context.feedback), len(self.answers) - 1)])


def test_a_solver_is_told_the_judge_s_note_and_tries_again():
    fast = Listener("fast", 0.2, 0.6, 1.0)
    decision = solve(Agent(judge, s1=[fast], s2=[Scripted("slow", 1.0, 3)]))
    assert (decision.status, decision.solver) == ("solved", "fast")
    assert [attempt.round for attempt in decision.trace.attempts] == [1, 2, 3]
    assert fast.heard[-1] == [(0.2, "0.2 is too low"), (0.6, "0.6 is too low")]


@pytest.mark.parametrize(
    ("answers", "rounds", "reason"),
    [
        ((0.2, 0.2), 2, "round 2 repeated an earlier attempt"),
        ((0.5, 0.4, 0.3, 0.2, 1.0), 4, "the last 3 answers got no further"),
    ],
)
def test_feedback_that_does_not_help_ends_and_s2_gets_all_of_it(answers, rounds, reason):
    slow = Listener("slow", 1.0)
    decision = solve(Agent(judge, s1=[Listener("fast", *answers)], s2=[slow]))
    assert decision.solver == "slow"
    assert [rejection.answer for rejection in slow.heard[0]] == list(answers[:rounds])
    assert reason in str(decision.trace)


def test_the_policy_limits_the_rounds():
    agent = Agent(judge, s1=[Listener("fast", 0.1, 0.2, 0.3, 1.0)], policy=Policy(rounds=2))
    assert len(solve(agent).trace.attempts) == 2


def test_a_solver_that_does_not_read_its_feedback_is_asked_once():
    decision = solve(Agent(judge, s1=[Scripted("deaf", 0.5)], s2=[Scripted("slow", 1.0)]))
    assert outcomes(decision) == [("deaf", "proposed"), ("slow", "proposed")]


def test_further_rounds_are_dropped_once_they_have_proved_not_to_pay():
    class Wavering(Listener):
        def solve(self, problem, context):
            proposal = super().solve(problem, context)
            return Proposal(1.0) if problem % 4 and not context.feedback else proposal

    fast = Wavering("fast", 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
    agent = Agent(judge, s1=[fast], s2=[Scripted("slow", 1.0, 0.5)])
    decisions = [agent.solve(number, Budget(10, Clock())) for number in range(400)]
    assert {decision.status for decision in decisions} == {"solved"}
    assert len(decisions[0].trace.attempts) == 9
    late = decisions[200:]
    assert sum(len(decision.trace.attempts) for decision in late) < 1.5 * len(late)
    assert sum(decision.solver == "fast" for decision in late) > 0.6 * len(late)


def test_an_error_in_the_judge_is_blamed_on_it_with_its_traceback():
    def broken(problem, answer, budget):
        return 1 / answer

    agent = Agent(broken, s1=[Scripted("fast", 0)], s2=[Scripted("slow", 1)])
    decision = solve(agent)
    assert outcomes(decision) == [("fast", "not judged"), ("slow", "proposed")]
    for part in ("the judge crashed", "in broken", "return 1 / answer", "ZeroDivisionError"):
        assert part in str(decision.trace)
    assert agent.self_model.forecast("problem", "fast").runs == 0


def test_a_judge_with_the_wrong_parameters_is_refused():
    with pytest.raises(InputError, match=r"a judge takes \(problem, answer, budget\)"):
        solve(Agent(lambda problem, answer: 1.0, s1=[Scripted("fast", 1.0)]))


def test_low_trust_sends_a_problem_to_s2_though_the_judge_passed_the_answer():
    agent = agent_of(
        [Scripted("fast", 1.0, confidence=0.1)], [Scripted("slow", 1.0)], min_trust=0.9
    )
    assert solve(agent).solver == "slow"


class Guesser:
    """A problem is the confidence that it states, and whether its answer is right."""

    name = "guesser"

    def solve(self, problem, context):
        confidence, is_right = problem
        context.budget.clock.now += 0.01
        return Proposal("right" if is_right else "wrong", confidence)


def test_with_no_judge_confidence_is_calibrated_against_s2():
    """This solver is wrong when it is surest, and right when it is modest."""
    slow, rng = Scripted("slow", "right", 5), random.Random(0)
    agent = Agent(None, s1=[Guesser()], s2=[slow], policy=Policy(min_trust=0.8))
    problems = [rng.choice([(0.99, False), (0.5, True)]) for _ in range(400)]
    decisions = [agent.solve(problem, Budget(60, Clock())) for problem in problems]
    late = list(zip(problems, decisions, strict=True))[200:]
    assert {decision.status for _, decision in late} == {"unjudged"}
    assert {decision.answer for _, decision in late} == {"right"}
    systems = [decision.system for (_, is_right), decision in late if is_right]
    assert systems.count(1) > 0.8 * len(systems)


@pytest.mark.parametrize("verdict", [2, -1, float("nan"), Judgement(1.0, "a note")])
def test_a_quality_outside_0_to_1_is_the_judge_s_error(verdict):
    decision = solve(Agent(lambda problem, answer, budget: verdict, s2=[Scripted("slow", 1.0)]))
    assert (decision.status, decision.trace.attempts[0].outcome) == ("failed", "not judged")
    assert "a quality from 0 to 1" in str(decision.trace)


def test_a_confidence_in_percent_is_not_trusted():
    class Boaster:
        name = "boaster"

        def solve(self, problem, context):
            return Proposal("wrong", 90)

    decision = solve(Agent(None, s1=[Boaster()], policy=Policy(min_trust=0.9)))
    assert decision.answer is None
    assert "a confidence must be from 0 to 1, not 90" in str(decision.trace)
