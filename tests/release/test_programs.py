"""Programs that follow the manual, with solvers and a model of self of their own."""

import sofai
from sofai.core import Agent, Forecast, GaveUp, Judgement, Policy, Proposal

FILES = ("inputs/couriers/domain.pddl", "inputs/couriers/p3.pddl")


class Scripted:
    """It has only the members that the manual asks of a solver."""

    def __init__(self, name, answer):
        self.name, self.answer = name, answer
        self.hints, self.lessons = [], []

    def solve(self, problem, context):
        context.budget.check()
        self.hints.append(context.hint)
        if self.answer is None:
            raise GaveUp("it has no idea")
        return Proposal(self.answer, 0.5, "a note")

    def learn(self, problem, decision):
        self.lessons.append(decision.answer)


class OwnSelfModel:
    def __init__(self):
        self.decisions = []

    def forecast(self, problem, solver):
        return Forecast(3, 1.0, 0.001)

    def gain(self, problem, solver, quality):
        return 1.0

    def remember(self, problem, decision):
        self.decisions.append(decision)


def test_an_agent_of_own_parts():
    def judge(problem, answer, budget):
        return Judgement(abs(answer), abs(answer) / problem)

    fast, slow, self_model = Scripted("fast", -6), Scripted("slow", 8), OwnSelfModel()
    policy = Policy(threshold=0.7, min_quality=0.5)
    agent = Agent(judge, s1=[fast], s2=[slow], policy=policy, self_model=self_model)

    decision = agent.solve(8, time_limit=60)
    assert (decision.status, decision.answer, decision.quality) == ("partial", 6, 0.75)
    assert self_model.decisions == [decision]
    agent.learn(8, decision)
    assert fast.lessons == slow.lessons == [6]
    agent.reflect([(8, decision)], 60)
    assert 0 < agent.reflection <= 1

    agent.policy = Policy(min_quality=0.5)
    decision = agent.solve(8)
    assert (decision.status, decision.solver, decision.system) == ("solved", "slow", 2)
    assert slow.hints[-1] == 6


def test_own_planning_solvers_give_and_get_lists_of_steps():
    task = sofai.pddl.load(*FILES)
    steps = sofai.planning.Planner("none", "search").solve(task).plan
    assert isinstance(steps, list)

    fast, slow = Scripted("fast", steps[:-1]), Scripted("slow", steps)
    result = sofai.planning.Planner(s1=[fast], s2=[Scripted("idle", None), slow]).solve(task)
    assert (result.status, result.plan, result.solver) == ("solved", steps, "slow")
    assert slow.hints == [steps[:-1]]
    assert fast.lessons == [steps]
    assert result.trace.attempts[0].answer == steps[:-1]


def test_the_agent_of_a_planner_answers_with_a_list_of_steps():
    task = sofai.pddl.load(*FILES)
    answer = sofai.planning.Planner("none", "search").agent.solve(task).answer
    assert task.validate(answer).valid
    assert answer == list(answer)
    assert all(isinstance(step, str) for step in answer)


def test_stepping_and_verdicts():
    task = sofai.pddl.load(*FILES)
    step = task.applicable_actions(task.initial_state)[0]
    assert task.apply(task.initial_state, step).facts != task.initial_state.facts
    verdict = task.validate([step, "(fly v0)"], time_limit=60)
    assert (bool(verdict), verdict.failed_step, verdict.cause) == (False, 2, "unknown-action")


def test_a_navigator_with_its_own_solver():
    from sofai.grid import Grid, Move, Navigator, Settings

    east = Scripted("east", Move.E)
    navigator = Navigator(Settings(slip=0, trajectories=1), grid=Grid("S...G"), s2=east)
    steps = [
        (position.column, decision.solver) for position, decision, *_ in navigator.trajectory()
    ]
    assert steps == [(column, "east") for column in range(4)]
    assert east.lessons == [Move.E] * 4
