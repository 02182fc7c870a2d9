"""The grid's solvers, judge and model of self, in the shapes that `sofai.core.Agent` takes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sofai.core import Budget, Context, Decision, Forecast, Judgement, Proposal
from sofai.grid import _memory
from sofai.grid._grid import Move
from sofai.grid._jit import Array
from sofai.grid._kernel import deliberate
from sofai.grid._memory import Memory
from sofai.grid._setup import Setup


@dataclass(frozen=True, slots=True)
class Position:
    """The problem that a grid solver is given. It answers with a `Move`.

    `cell` is `row * width + column`. `reward` and `moves` are the trajectory's so far.
    `spend(units)` charges a solver's work to the clock that counts it; an MDFT step is one unit.
    `reward_to_goal` is known only when the position is shown to a solver's `learn`.
    """

    cell: int
    row: int
    column: int
    reward: float
    moves: int
    spend: Callable[[float], None] = field(repr=False, compare=False)
    reward_to_goal: float | None = None


class WorkClock:
    """A clock that counts work, so that a run does not depend on the machine's speed."""

    def __init__(self) -> None:
        self._units = 0.0

    def __call__(self) -> float:
        return self._units

    def spend(self, units: float) -> None:
        self._units += units


class Habit:
    """S1: the move that has earned the most from this cell."""

    name = "habit"

    def __init__(self, setup: Setup, memory: Memory, stream: Array) -> None:
        self._randomness, self._memory, self._stream = setup.decisions.s1_random, memory, stream

    def solve(self, position: Position, context: Context[Move], /) -> Proposal[Move]:
        move, confidence = _memory.habit(
            self._memory, position.cell, self._randomness, self._stream
        )
        return Proposal(Move(move), confidence)


class Deliberator:
    """S2: the move that an MDFT deliberation over speed and safety ends on."""

    name = "mdft"

    def __init__(self, setup: Setup, stream: Array) -> None:
        self._field, self._scores, self._stream = setup.field(), setup.scores, stream

    def solve(self, position: Position, context: Context[Move], /) -> Proposal[Move]:
        move, steps = deliberate(self._field, self._scores, position.cell, self._stream)
        position.spend(steps)
        return Proposal(Move(move))


class GridSelfModel:
    """A move's worth is known only at the goal, so `Navigator` stores whole trajectories."""

    def __init__(self, setup: Setup, memory: Memory, fast_name: str) -> None:
        self._setup, self._memory, self._fast_name = setup, memory, fast_name
        self._proposed = Move.N  # the move that was last judged, which phase 2 sets against S2's

    def judge(self, position: Position, answer: Move, budget: Budget) -> Judgement[Move]:
        """No single move can be verified: its quality is how well the trajectory is going."""
        quality = _memory.reward_ratio(self._memory, position.cell, position.reward)
        self._proposed = Move(answer)
        return Judgement(self._proposed, float(quality))

    def forecast(self, position: Position, solver: str, /) -> Forecast:
        """S1's experience is that of this cell. S2's time is the same in every cell."""
        if solver == self._fast_name:
            return Forecast(int(_memory.experience(self._memory, position.cell)))
        runs = int(self._memory.slow_time[0]["count"])
        return Forecast(runs, 1.0, float(_memory.slow_time(self._memory)))

    def gain(self, position: Position, solver: str, quality: float, /) -> float:
        trials, goal_reward = self._setup.decisions.s2_trials, self._setup.world.goal_reward
        move = int(self._proposed)
        return float(_memory.slow_gain(self._memory, position.cell, move, trials, goal_reward))

    def remember(self, position: Position, decision: Decision[Any], /) -> None:
        pass
