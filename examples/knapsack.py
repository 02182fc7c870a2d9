"""An optimisation under the agent: pack the most valuable items that fit.

Any packing that fits is correct, so its quality is 1. Its cost is the value that it leaves behind.
"""

import random
from typing import NamedTuple

from sofai.core import Agent, Experience, Judgement, Policy, Proposal, Situation


class Item(NamedTuple):
    weight: int
    value: int


class Knapsack(NamedTuple):
    items: list[Item]
    capacity: int


class Greedy:
    """S1: take the items with the most value for their weight first."""

    name = "greedy"

    def solve(self, knapsack, context):
        packed, room = [], knapsack.capacity
        for item in sorted(knapsack.items, key=lambda item: item.weight / item.value):
            if item.weight <= room:
                packed.append(item)
                room -= item.weight
        return Proposal(packed)


class Exact:
    """S2: keep the most valuable packing of each weight."""

    name = "exact"

    def solve(self, knapsack, context):
        by_weight = {0: []}
        for item in knapsack.items:
            context.budget.check()
            for weight, packed in list(by_weight.items()):
                heavier, more = weight + item.weight, [*packed, item]
                is_better = value_of(more) > value_of(by_weight.get(heavier, []))
                if heavier <= knapsack.capacity and is_better:
                    by_weight[heavier] = more
        return Proposal(max(by_weight.values(), key=value_of), optimal=True)


def value_of(items):
    return sum(item.value for item in items)


def judge(knapsack, packed, budget):
    fits = sum(item.weight for item in packed) <= knapsack.capacity
    return Judgement(packed, float(fits), cost=value_of(knapsack.items) - value_of(packed))


def describe(knapsack):
    return Situation(kind="knapsack", difficulty=len(knapsack.items))


def random_knapsack(seed):
    weights = random.Random(seed).sample(range(10, 60), 8)
    return Knapsack([Item(weight, weight + 10) for weight in weights], sum(weights) // 2)


policy = Policy(second_worth=0.01)  # a second is worth a saving of 1%
agent = Agent(judge, s1=[Greedy()], s2=[Exact()], policy=policy, self_model=Experience(describe))
recent = [(each, agent.solve(each, time_limit=2)) for each in map(random_knapsack, range(10))]
print(f"At first:\n{recent[-1][1].trace}\n")

agent.reflect(recent, time_limit=2)
print(f"After reflection:\n{agent.solve(random_knapsack(10), time_limit=2).trace}")
