"""The model of self on problems that have features, in memory and in a folder."""

import math
import random

import pytest
from scripted_solvers import Clock, Scripted, solve
from simulated_solvers import Replayed, own_quality

from sofai import InputError
from sofai.core import Agent, Budget, Experience, Policy, Proposal, Situation

NAMES = ("low", "middle", "high")


def problem_of(rng):
    """One feature tells which solver is quick. The others never end, so their runs are censored."""
    telling = rng.random()
    noise = rng.random() if rng.random() < 0.8 else math.nan
    quick = NAMES[int(3 * telling)]
    problem = {name: (rng.uniform(1, 5) if name == quick else math.inf, 1.0, 0) for name in NAMES}
    return problem | {"features": [1e6 * telling, noise], "quick": quick}


def agent_in(folder=None):
    experience = Experience(lambda problem: Situation(features=problem["features"]), folder)
    return Agent(own_quality, s2=map(Replayed, NAMES), self_model=experience)


def share_chosen_rightly(agent, count, seed):
    rng, right = random.Random(seed), 0
    for _ in range(count):
        problem = problem_of(rng)
        decision = agent.solve(problem, Budget(100, Clock()))
        right += decision.trace.attempts[0].solver == problem["quick"]
    return right / count


def test_it_learns_from_its_own_runs_which_solver_suits_which_problem():
    agent = agent_in()
    share_chosen_rightly(agent, 200, seed=0)
    assert share_chosen_rightly(agent, 100, seed=1) >= 0.75  # chance gives a third


def test_a_new_agent_on_the_same_folder_knows_as_much(tmp_path):
    share_chosen_rightly(agent_in(tmp_path), 200, seed=0)
    with_memory = share_chosen_rightly(agent_in(tmp_path), 30, seed=1)
    assert with_memory >= 0.6 > share_chosen_rightly(agent_in(), 30, seed=1)


def test_problems_with_another_number_of_features_are_kept_apart():
    agent = agent_in()
    share_chosen_rightly(agent, 20, seed=0)
    other = problem_of(random.Random(0)) | {"features": [1.0]}
    assert agent.self_model.forecast(other, "low").runs == 0
    assert agent.solve(other, Budget(100, Clock())).status == "solved"


def test_features_that_are_no_numbers_are_refused():
    with pytest.raises(InputError, match="features must be numbers"):
        agent_in().solve({"features": ["large"]})


def test_what_reflection_found_is_stored_with_the_memory(tmp_path):
    class Instant:
        name = "slow"

        def solve(self, problem, context):
            return Proposal(1.0)

    def new_agent():
        solvers = {"s1": [Scripted("fast", 0.6)], "s2": [Instant()]}
        model = Experience(folder=tmp_path)
        return Agent(own_quality, **solvers, policy=Policy(threshold=0.5), self_model=model)

    agent = new_agent()
    agent.reflect([("problem", solve(agent))])
    assert new_agent().reflection == pytest.approx(0.4)
