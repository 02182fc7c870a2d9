"""Async solvers and judges, and many problems at once."""

import asyncio
import threading

import pytest

from sofai import InputError
from sofai.core import Agent, Budget, Proposal


def judge(number, answer, budget):
    return float(answer == 2 * number)


class Doubler:
    name = "doubler"

    def __init__(self, wait=lambda: asyncio.sleep(0)):
        self.wait, self.loops, self.cancelled = wait, set(), threading.Event()

    async def solve(self, number, context):
        self.loops.add(asyncio.get_running_loop())
        try:
            await self.wait()
        except asyncio.CancelledError:
            self.cancelled.set()
            raise
        context.budget.spend(1)
        return Proposal(2 * number)


def for_ever():
    return asyncio.Event().wait()


def test_an_async_solver_and_an_async_judge_are_awaited():
    async def async_judge(number, answer, budget):
        return judge(number, answer, budget)

    assert Agent(async_judge, s1=[Doubler()]).solve(4).answer == 8


def test_an_async_solver_is_cancelled_at_the_limit():
    stuck = Doubler(for_ever)
    assert Agent(judge, s2=[stuck]).solve(4, 0.2).status == "timeout"
    assert stuck.cancelled.wait(30)


def test_problems_run_at_once_and_come_back_in_order():
    barrier = asyncio.Barrier(4)  # none ends unless four are under way
    decisions = Agent(judge, s2=[Doubler(barrier.wait)]).solve_all(range(8), 30, at_once=4)
    assert [decision.answer for decision in decisions] == [2 * number for number in range(8)]


def test_one_budget_caps_the_money_of_all_problems():
    total = Budget(60, money=3)
    decisions = Agent(judge, s2=[Doubler()]).solve_all(range(6), at_once=1, total=total)
    assert [decision.status for decision in decisions] == ["solved"] * 3 + ["failed"] * 3
    assert total.money_spent == 3


def test_a_senseless_number_at_once_is_refused():
    with pytest.raises(InputError, match="at_once"):
        Agent(judge).solve_all([1], at_once=0)


def test_awaited_solves_run_their_solvers_on_the_caller_s_loop():
    solver = Doubler(asyncio.Barrier(3).wait)
    agent = Agent(judge, s2=[solver])

    async def main():
        decisions = await asyncio.gather(*(agent.solve_async(number, 30) for number in range(3)))
        assert solver.loops == {asyncio.get_running_loop()}
        return [decision.answer for decision in decisions]

    assert asyncio.run(main()) == [0, 2, 4]


def test_cancelling_an_awaited_solve_stops_its_solver():
    stuck = Doubler(for_ever)

    async def main():
        solving = asyncio.create_task(Agent(judge, s2=[stuck]).solve_async(1, 600))
        while not stuck.loops:
            await asyncio.sleep(0.01)
        solving.cancel()
        return await asyncio.to_thread(stuck.cancelled.wait, 30)

    assert asyncio.run(main())
