"""Streams of problems whose solvers' times, prices and answers are known, on a simulated clock."""

import csv
import random
from dataclasses import dataclass
from math import inf
from statistics import fmean

from scripted_solvers import Clock

from sofai.core import Agent, Budget, Context, Experience, OutOfTime, Policy, Proposal, Situation


@dataclass
class Replayed:
    """A problem maps each solver's name to its seconds, its quality and its price."""

    name: str
    calls: int = 0

    def solve(self, problem, context):
        seconds, quality, price = problem[self.name]
        left = context.budget.left
        self.calls += 1
        context.budget.spend(price)
        context.budget.clock.now += min(seconds, left)
        if seconds > left:
            raise OutOfTime
        return Proposal(quality)


def own_quality(problem, answer, budget):
    return answer


def in_turn(names, problem, limit):
    """The quality, seconds and money of running these solvers until one is right."""
    budget = Budget(limit, Clock())
    for name in names:
        try:
            if budget.left and Replayed(name).solve(problem, Context(budget)).answer == 1:
                return 1.0, budget.spent, budget.money_spent
        except OutOfTime:
            break
    return 0.0, budget.spent, budget.money_spent


def random_pair(seed, count):
    """A limit, a policy with or without prices, and problems for the solvers "s1" and "s2"."""
    rng = random.Random(seed)

    def log_uniform(low, high):
        return low * (high / low) ** rng.random()

    limit = log_uniform(1, 1000)
    policy = Policy()
    if rng.random() < 0.7:
        policy = Policy(answer_worth=1.0, second_worth=log_uniform(0.01, 1) / limit)
    traits = {
        name: (
            limit * log_uniform(shortest, 1),  # the median time
            rng.choice([0, 0.1, 0.5, 1]),  # the deviation of its logarithm
            rng.choice([0, 1, rng.random(), rng.random()] if name == "s1" else [1, rng.random()]),
            rng.choice([0, log_uniform(0.001, 0.2)]),  # the price of a call
        )
        for name, shortest in (("s1", 0.003), ("s2", 0.01))
    }
    is_correlated = rng.random() < 0.5  # what is hard for one solver is then hard for the other
    problems = []
    for _ in range(count):
        hardness = rng.random()
        problem = {"features": [rng.random(), rng.random()]}
        for name, (median, deviation, chance, price) in traits.items():
            is_right = (hardness if is_correlated else rng.random()) < chance
            problem[name] = (median * rng.lognormvariate(0, deviation), float(is_right), price)
        problems.append(problem)
    return limit, policy, problems


def values_of_a_pair(seed, with_features=False, seen=200, scored=400):
    """The mean value of the agent and of each simple rule, after the agent has seen `seen`.

    Without prices, an answer is worth any time and money, so the value is the share solved.
    """
    limit, policy, problems = random_pair(seed, seen + scored)
    experience = Experience(lambda p: Situation(features=p["features"] if with_features else ()))
    solvers = {"s1": [Replayed("s1")], "s2": [Replayed("s2")]}
    agent = Agent(own_quality, **solvers, policy=policy, self_model=experience)
    decisions = [agent.solve(problem, Budget(limit, Clock())) for problem in problems]
    outcomes = {"agent": [(each.quality, each.seconds, each.money) for each in decisions[seen:]]}
    for rule in (["s1"], ["s2"], ["s1", "s2"]):
        outcomes[" then ".join(rule)] = [in_turn(rule, each, limit) for each in problems[seen:]]
    price = 1 / policy.horizon(limit)

    def value(quality, seconds, money):
        return quality - price * seconds - money if policy.has_prices else quality

    return {name: fmean(value(*outcome) for outcome in found) for name, found in outcomes.items()}


def shortfall(values, rule="agent"):
    """The share of the best simple rule's value that the agent lacks, or `rule` does.

    Below half an answer, a tenth of that value would be lost in the noise of the sample.
    """
    best = max(value for name, value in values.items() if name != "agent")
    return (best - values[rule]) / max(best, 0.5)


def recorded_problems(path):
    """The names of the solvers in a table of recorded runs, and its rows as problems."""
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    names = [title for title in header if title.startswith("seconds:")]
    problems = []
    for row in rows:
        numbers = list(map(float, row))
        problem = {name: (seconds, 1.0, 0.0) for name, seconds in zip(names, numbers, strict=False)}
        problems.append(problem | {"features": numbers[len(names) :]})
    return names, problems


def selecting_agent(names):
    experience = Experience(lambda problem: Situation(features=problem["features"]))
    return Agent(own_quality, s2=map(Replayed, names), self_model=experience)


def gap_closed(names, problems, limit):
    """By PAR10 on the second half: 0 at its best single solver, and 1 at the oracle."""

    def par10(seconds):
        return seconds if seconds <= limit else 10 * limit

    agent = selecting_agent(names)
    decisions = [agent.solve(problem, Budget(limit, Clock())) for problem in problems]
    half = len(problems) // 2
    ours = fmean(par10(each.seconds if each.quality else inf) for each in decisions[half:])
    single = min(fmean(par10(each[name][0]) for each in problems[half:]) for name in names)
    oracle = fmean(par10(min(each[name][0] for name in names)) for each in problems[half:])
    return (single - ours) / (single - oracle)
