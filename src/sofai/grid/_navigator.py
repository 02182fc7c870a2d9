"""A run that goes move by move through `sofai.core.Agent`, with any solvers."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sofai import _records
from sofai.core import Agent, Budget, Decision, Outcome, Policy, Solver
from sofai.core._reflection import Comparison
from sofai.errors import ToolError
from sofai.grid._grid import Grid, Move
from sofai.grid._kernel import TRAJECTORY, first_s1_move
from sofai.grid._memory import LOGGED_MOVE, learn, new_memory
from sofai.grid._run import Run
from sofai.grid._settings import Settings
from sofai.grid._setup import REFLECTION_STREAM, Setup, mode_number
from sofai.grid._solvers import Deliberator, GridSelfModel, Habit, Position, WorkClock
from sofai.grid._world import step

_CRASHES = (Outcome.CRASHED, Outcome.NOT_JUDGED)


class Step(NamedTuple):
    """One move: where it was made, how it was chosen, and what came of it."""

    position: Position
    decision: Decision[Move]
    landing: int
    reward: float
    time: float


class Navigator:
    """As `simulate`, a move at a time. `s1` and `s2` replace the built-in solvers.

    With the built-in solvers and the work clock, it gives the trajectories that `simulate` gives.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        mode: str = "sofai",
        grid: Grid | None = None,
        index: int = 0,
        s1: Solver[Position, Move] | None = None,
        s2: Solver[Position, Move] | None = None,
    ) -> None:
        purpose = mode_number(mode)
        self._setup = setup = Setup(settings, grid, index)
        self._mode = mode
        self._world = setup.world
        self._stream = setup.stream(purpose)
        self._reflection_stream = setup.stream(REFLECTION_STREAM)
        self._memory = new_memory(len(setup.world.landings))
        self._work = WorkClock()
        self._clock = time.perf_counter if setup.decisions.wall_clock else self._work
        self._records: list[np.ndarray] = []
        self._logs: list[np.ndarray] = []

        fast = Habit(setup, self._memory, self._stream) if s1 is None else s1
        slow = Deliberator(setup, self._stream) if s2 is None else s2
        model = GridSelfModel(setup, self._memory, fast.name)
        policy = Policy(
            threshold=setup.decisions.min_reward_ratio,
            min_quality=0.0,
            min_trust=setup.decisions.min_confidence,
            min_experience=setup.decisions.min_experience,
            order="given",
        )
        self._fast = Agent(model.judge, s1=[fast], policy=policy, self_model=model)
        self._slow = Agent(model.judge, s2=[slow], policy=policy, self_model=model)
        both = Agent(model.judge, s1=[fast], s2=[slow], policy=policy, self_model=model)
        self._agent = {"s1": self._fast, "s2": self._slow, "sofai": both}[mode]

    @property
    def grid(self) -> Grid:
        return self._setup.grid

    def run(self) -> Run:
        """Make what remains of the settings' trajectories, and give the record of them all."""
        while len(self._records) < self._setup.settings.trajectories:
            for _ in self.trajectory():
                pass
        records = np.array(self._records)
        records["first"] = np.cumsum(records["length"]) - records["length"]
        return Run(self.grid, records, np.concatenate(self._logs))

    def trajectory(self) -> Iterator[Step]:
        """Make one trajectory. After its last move the agent learns, and reflects if due."""
        decisions = self._setup.decisions
        steps = []
        seconds = 0.0  # the time that the caller spends between moves does not count
        began = time.perf_counter()
        limit = decisions.limit if self._mode == "sofai" else math.inf
        for made in self._walk(self._agent, self._position(self._world.start, 0.0, 0), limit):
            steps.append(made)
            seconds += time.perf_counter() - began
            yield made
            began = time.perf_counter()
        record = self._store(steps)
        record["seconds"] = seconds + time.perf_counter() - began
        reflects = self._mode == "sofai" and decisions.reflect_on > 0
        if reflects and len(self._logs) % decisions.reflect_every == 0:
            began = time.perf_counter()
            self._reflect(decisions.reflect_on)
            record["reflection_seconds"] = time.perf_counter() - began

    def _position(self, cell: int, reward: float, moves: int) -> Position:
        row, column = divmod(int(cell), self.grid.cells.shape[1])
        return Position(int(cell), row, column, float(reward), moves, self._work.spend)

    def _walk(self, agent: Agent[Position, Move], at: Position, left: float) -> Iterator[Step]:
        while at.cell != self._world.goal and at.moves < self._world.max_moves:
            budget = Budget(max(left, 0.0), self._clock)
            move, decision = self._decide(agent, at, budget)
            self._work.spend(1)
            taken = budget.spent
            landing, reward = step(self._world, at.cell, move, self._stream)
            yield Step(at, decision, int(landing), float(reward), taken)
            at = self._position(landing, at.reward + reward, at.moves + 1)
            left -= taken

    def _decide(
        self, agent: Agent[Position, Move], at: Position, budget: Budget
    ) -> tuple[Move, Decision[Move]]:
        """A move must be made even when time is up: by S1, or failing that by S2."""
        overtime = Budget(math.inf, self._clock)
        if 0 < budget.left < math.inf:  # the published cost of time is its share of what is left
            agent.policy = _records.replace(agent.policy, answer_worth=budget.left, second_worth=1)
        for asked, allowed in ((agent, budget), (self._fast, overtime), (self._slow, overtime)):
            decision = asked.solve(at, allowed)
            crashed = any(tried.outcome in _CRASHES for tried in decision.trace.attempts)
            if decision.answer is not None and not crashed:
                return decision.answer, decision
            if crashed or (allowed is budget and budget.left > 0):
                break
        raise ToolError(f"no move from row {at.row}, column {at.column}:\n{decision.trace}")

    def _store(self, steps: list[Step]) -> np.ndarray:
        log = np.array(
            [
                (at.cell, landing, reward, taken, decision.answer, decision.system)
                for at, decision, landing, reward, taken in steps
            ],
            LOGGED_MOVE,
        )
        last = steps[-1]
        total = last.position.reward + last.reward
        arrived = last.landing == self._world.goal
        if arrived:
            learn(self._memory, self._world.landings, log, 0, len(log), total)
            for at, decision, *_ in steps:
                self._agent.learn(replace(at, reward_to_goal=total - at.reward), decision)
        record = np.zeros((), TRAJECTORY)
        record["length"], record["s1_moves"] = len(log), np.sum(log["system"] == 1)
        record["reward"], record["time"], record["arrived"] = total, log["time"].sum(), arrived
        record["reflection"] = self._agent.reflection
        self._records.append(record)
        self._logs.append(log)
        return record

    def _reflect(self, count: int) -> None:
        """Reflection draws from its own stream, so that it changes a run by its factor alone."""
        recent = zip(self._records[-count:], self._logs[-count:], strict=True)
        self._swap_streams()
        self._agent.reflect(recent, math.inf, replay=self._rebuild)
        self._swap_streams()

    def _swap_streams(self) -> None:
        self._stream[0], self._reflection_stream[0] = self._reflection_stream[0], self._stream[0]

    def _rebuild(self, trajectory: tuple[np.ndarray, np.ndarray], budget: Budget) -> Comparison:
        """Compare a trajectory with the one that S2 makes if it takes over at the first S1 move."""
        record, log = trajectory
        kept, reward = first_s1_move(log, 0, len(log))
        if kept < len(log):
            at = self._position(log[kept]["cell"], reward, kept)
            for made in self._walk(self._slow, at, budget.left):
                reward += made.reward
        actual = float(record["reward"])
        return Comparison(actual, float(reward), span=self._world.goal_reward - actual)
