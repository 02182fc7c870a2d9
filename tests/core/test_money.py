"""A cap on money holds among threads, and neither it nor the unit of money misleads the agent."""

import threading
import time

import pytest
from scripted_solvers import Clock
from simulated_solvers import Replayed, own_quality

from sofai.core import Agent, Budget, OutOfTime, Proposal


def run(agent, problem, **limits):
    return agent.solve(problem, Budget(60, Clock(), **limits))


class Billed:
    """It learns its bill only at the end of a call."""

    name = "billed"
    price = 1.0

    def solve(self, problem, context):
        time.sleep(0.02)
        context.budget.spend(self.price)
        return Proposal(1.0)


def test_problems_that_are_solved_at_once_keep_to_their_total():
    total = Budget(60, money=3.5)
    decisions = Agent(own_quality, s2=[Billed()]).solve_all(range(16), total=total)
    assert total.money_spent == 3
    assert sum(decision.status == "solved" for decision in decisions) == 3


def test_money_that_one_thread_holds_is_free_for_another_once_it_is_released():
    total, held = Budget(60, money=5), []

    def hold(seconds):
        budget = total.portion(seconds)
        try:
            held.append(budget.hold(4))
        except OutOfTime:
            held.append(None)
        budget.release()

    def on_a_thread(seconds):
        thread = threading.Thread(target=hold, args=[seconds])
        thread.start()
        return thread

    mine = total.portion(60)
    assert mine.hold(3) == 3
    on_a_thread(0.01).join()
    patient = on_a_thread(60)
    mine.spend(2)
    mine.release()
    patient.join()
    assert held == [None, 3]


def test_one_dear_run_does_not_bar_a_solver_under_a_cap():
    agent = Agent(own_quality, s2=[Replayed("strong")])
    for price in [0.01] * 7 + [0.5]:
        run(agent, {"strong": (1, 1.0, price)})
    assert run(agent, {"strong": (1, 1.0, 0.01)}, money=0.05).status == "solved"


def test_a_fast_solver_does_not_spend_the_money_that_a_sure_one_needs():
    agent = Agent(own_quality, s1=[Replayed("cheap")], s2=[Replayed("strong")])
    for solver, price in zip(agent.s1 + agent.s2, (0.02, 0.09), strict=True):
        solver.price = price
    problems = [{"cheap": (1, number % 2, 0.02), "strong": (1, 1.0, 0.09)} for number in range(400)]
    statuses = [run(agent, problem, money=0.1).status for problem in problems]
    assert statuses[200:].count("solved") >= 190


@pytest.mark.parametrize("unit", [0.01, 1, 100])
def test_the_cheap_solver_goes_first_whatever_the_unit_of_money(unit):
    agent = Agent(own_quality, s1=[Replayed("cheap")], s2=[Replayed("strong")])
    problems = [{"cheap": (1, n % 2, 1.5 * unit), "strong": (5, 1, 50 * unit)} for n in range(200)]
    spent = [run(agent, problem).money for problem in problems]
    cascade = 100 * (1.5 + 50 / 2) * unit
    assert sum(spent[100:]) <= 1.1 * cascade
