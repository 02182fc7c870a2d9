"""The model of self: stored moves, and what S1 and the metacognition read from them.

Both the kernel and the move-by-move agent call these functions, on the same arrays.
"""

import math
from typing import NamedTuple

import numpy as np

from sofai.core import rules
from sofai.grid._jit import Array, inlined, jitable
from sofai.grid._random import uniform
from sofai.grid._world import MOVES

LOGGED_MOVE = np.dtype(
    [
        ("cell", "i4"),
        ("landing", "i4"),
        ("reward", "f8"),
        ("time", "f8"),
        ("move", "i1"),
        ("system", "i1"),
    ],
    align=True,
)
_TALLY = np.dtype([("count", "f8"), ("value", "f8")], align=True)

# A cell has a tally for each move, with its reward to the goal. Then come two means: of that reward
# over S2's moves, and of the reward on the way to the cell.
_SLOW, _SO_FAR = range(MOVES, MOVES + 2)


class Memory(NamedTuple):
    """Tallies over the trajectories that reached the goal."""

    cells: Array
    slow_time: Array  # one tally


def new_memory(cells: int) -> Memory:
    return Memory(np.zeros((cells, _SO_FAR + 1), _TALLY), np.zeros(1, _TALLY))


@inlined
def _add(tally: np.void, value: float) -> None:
    tally["count"] += 1
    tally["value"] += (value - tally["value"]) / tally["count"]


@inlined
def _value(tally: np.void) -> float:
    value: float = tally["value"]
    return value


@jitable
def learn(memory: Memory, landings: Array, log: Array, first: int, end: int, reward: float) -> None:
    """Store a trajectory that reached the goal with this total reward, from its end backwards.

    A move is worth its own reward and that of the best stored move from where it lands. It is thus
    not blamed for a slip, nor for a poor move that came after it.
    """
    so_far, ahead = reward, 0.0
    for index in range(end - 1, first - 1, -1):
        entry = log[index]
        cell, to_goal = entry["cell"], entry["reward"] + ahead
        so_far -= entry["reward"]
        made = memory.cells[cell, _move_made(landings, entry)]
        made["count"] += 1
        made["value"] = to_goal
        _add(memory.cells[cell, _SO_FAR], so_far)
        if entry["system"] == 2:
            _add(memory.cells[cell, _SLOW], to_goal)
            _add(memory.slow_time[0], entry["time"])
        ahead = _value(memory.cells[cell, _best_move(memory, cell)])


@inlined
def _move_made(landings: Array, entry: np.void) -> int:
    """The move that leads to where the agent landed. It is the chosen one, unless that slipped."""
    made: int = np.int64(entry["move"])  # type: ignore[assignment]
    for move in range(MOVES):
        if landings[entry["cell"], made] != entry["landing"]:
            made = move
    return made


@inlined
def _best_move(memory: Memory, cell: int) -> int:
    """The stored move with the best reward to the goal, or -1 if none is stored."""
    choice, best = -1, -math.inf
    for move in range(MOVES):
        tally = memory.cells[cell, move]
        if tally["count"] > 0 and _value(tally) > best:
            choice, best = move, _value(tally)
    return choice


@inlined
def habit(memory: Memory, cell: int, randomness: float, stream: Array) -> tuple[int, float]:
    """S1: the move with the best reward to the goal, and the share of stored moves that were it."""
    choice = -1
    if randomness == 0 or uniform(stream) >= randomness:
        choice = _best_move(memory, cell)
    if choice < 0:
        choice = int(uniform(stream) * MOVES)
    stored = experience(memory, cell)
    return choice, memory.cells[cell, choice]["count"] / stored if stored > 0 else 0.0


@inlined
def experience(memory: Memory, cell: int) -> float:
    count: float = memory.cells[cell, _SO_FAR]["count"]
    return count


@inlined
def reward_ratio(memory: Memory, cell: int, so_far: float) -> float:
    """The usual penalties on the way to this cell over those of this trajectory, at most 1."""
    usual = _value(memory.cells[cell, _SO_FAR])
    return 1.0 if so_far >= usual else abs(usual / so_far)


@inlined
def slow_time(memory: Memory) -> float:
    return _value(memory.slow_time[0])


@inlined
def slow_gain(memory: Memory, cell: int, move: int, trials: int, goal_reward: float) -> float:
    """The share of the penalties after S1's `move` that S2's moves from this cell avoid.

    It may be all, while S2 is untried here or nothing is known of that move.
    """
    slow, fast = memory.cells[cell, _SLOW], memory.cells[cell, move]
    if slow["count"] < trials or fast["count"] == 0:
        return 1.0
    return rules.normalised_gain(_value(slow), _value(fast), goal_reward - _value(fast))
