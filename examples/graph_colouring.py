"""Colour graphs with an LLM as S1 and backtracking as S2. OPENAI_BASE_URL names the server."""

import random
import re

from sofai import llm
from sofai.core import Agent, Experience, Judgement, Proposal, Situation, Unsolvable


def random_graph(size, rng):
    """For each node, its neighbours among the earlier ones. Three colours are enough."""
    hidden = [rng.randrange(3) for _ in range(size)]
    earlier = [rng.sample(range(node), min(node, 3)) for node in range(size)]
    return [[other for other in earlier[n] if hidden[other] != hidden[n]] for n in range(size)]


def prompt(graph):
    edges = ", ".join(f"{other}-{node}" for node, others in enumerate(graph) for other in others)
    return (
        f"Colour the nodes 0 to {len(graph) - 1} with R, G and B, so that no edge joins two nodes "
        f"of one colour. The edges are {edges}. End with a line of the colours in order, as R G B R"
    )


def parse(reply):
    return re.findall(r"\b[RGB]\b", reply.splitlines()[-1]) or None


def judge(graph, colours, budget):
    if len(colours) != len(graph):
        return Judgement(colours, 0, f"it has {len(colours)} colours for {len(graph)} nodes")
    clashes = [(a, b) for b, others in enumerate(graph) for a in others if colours[a] == colours[b]]
    note = "; ".join(f"nodes {a} and {b} are both {colours[a]}" for a, b in clashes)
    return Judgement(colours, 1 / (1 + len(clashes)), note)


class Backtracking:
    name = "backtracking"

    def solve(self, graph, context):
        stack = [[]]
        while stack:
            context.budget.check()
            if len(colours := stack.pop()) == len(graph):
                return Proposal(colours)
            taken = {colours[other] for other in graph[len(colours)]}
            stack += [[*colours, colour] for colour in "RGB" if colour not in taken]
        raise Unsolvable("three colours are too few")


problems = [random_graph(size, random.Random(size)) for size in range(5, 25)]
fast = llm.Solver("qwen3:8b", prompt, parse, input_price=0.1, output_price=0.4)
experience = Experience(lambda graph: Situation(features=[len(graph), sum(map(len, graph))]))
agent = Agent(judge, s1=[fast], s2=[Backtracking()], self_model=experience)

if __name__ == "__main__":
    for graph in problems:
        print(agent.solve(graph, time_limit=60).trace, end="\n\n")
