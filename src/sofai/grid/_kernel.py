"""A whole run on one grid, compiled: `sofai.core`'s rules, applied in the order of its agent."""

from typing import Any, NamedTuple

import numpy as np

from sofai.core import rules
from sofai.grid._clock import Clock, now
from sofai.grid._jit import Array, inlined, jitable, kernel
from sofai.grid._mdft import Field, accumulate, connect
from sofai.grid._memory import Memory, experience, habit, learn, reward_ratio, slow_gain, slow_time
from sofai.grid._world import MOVES, World, step

inlined(rules.good_enough)
inlined(rules.fits)
inlined(rules.cost)
inlined(rules.worth_it)
inlined(rules.pays_to_think)
inlined(rules.normalised_gain)
inlined(rules.reflection_factor)

S1, S2, SOFAI = range(3)

TRAJECTORY = np.dtype(
    [
        ("first", "i8"),  # its place in the log of moves
        ("length", "i8"),
        ("s1_moves", "i8"),
        ("reward", "f8"),
        ("time", "f8"),  # on the clock that decisions use
        ("seconds", "f8"),
        ("reflection", "f8"),
        ("reflection_seconds", "f8"),
        ("arrived", "?"),
    ],
    align=True,
)


class DecisionSettings(NamedTuple):
    """The settings that decisions depend on."""

    s1_random: float
    min_reward_ratio: float
    min_confidence: float
    min_experience: int
    s2_trials: int
    limit: float  # for one trajectory, in seconds on the wall clock or else in units of work
    wall_clock: bool
    reflect_every: int
    reflect_on: int  # how many of those trajectories are rebuilt


@kernel
def deliberate(field: Field, scores: Array, cell: int, stream: Array) -> tuple[int, int]:
    """S2: a move, and the MDFT steps that it took."""
    connect(field, scores[cell], MOVES, 2)
    return accumulate(field, MOVES, 2, stream)


@jitable
def first_s1_move(log: Array, first: int, end: int) -> tuple[int, float]:
    """Where a trajectory's first S1 move is, or `end`, and the reward before it."""
    reward = 0.0
    while first < end and log[first]["system"] == 2:
        reward += log[first]["reward"]
        first += 1
    return first, reward


@inlined
def _calls_s2(
    settings: DecisionSettings,
    memory: Memory,
    cell: int,
    move: int,
    reward: float,
    confidence: float,
    left: float,
    reflection: float,
    goal_reward: float,
) -> bool:
    """Real-time phases 1 and 2."""
    if rules.good_enough(
        reward_ratio(memory, cell, reward),
        confidence,
        1.0,
        experience(memory, cell),
        settings.min_reward_ratio,
        settings.min_confidence,
        settings.min_experience,
    ):
        return False
    gain = slow_gain(memory, cell, move, settings.s2_trials, goal_reward)
    return rules.pays_to_think(gain, slow_time(memory), left, reflection)


@kernel
def run_trajectories(
    mode: int,
    world: World,
    settings: DecisionSettings,
    memory: Memory,
    field: Field,
    scores: Array,
    stream: Array,
    reflection_stream: Array,
    read: Any,
    clock: Clock,
    log: Array,
    trajectories: Array,
) -> None:
    """Fill `trajectories`, and `log` with their moves.

    Reflection draws from its own stream, so that it changes a run through its factor alone.
    """
    reflection, logged = 0.0, 0
    for index in range(len(trajectories)):
        began = now(read, clock)
        first, cell = logged, world.start
        reward = spent = 0.0
        s1_moves = 0
        while cell != world.goal and logged - first < world.max_moves:
            move = steps = 0
            slow = mode == S2
            if not slow:
                move, confidence = habit(memory, cell, settings.s1_random, stream)
                left = settings.limit - spent
                slow = mode == SOFAI and _calls_s2(
                    settings,
                    memory,
                    cell,
                    move,
                    reward,
                    confidence,
                    left,
                    reflection,
                    world.goal_reward,
                )
            if slow:
                move, steps = deliberate(field, scores, cell, stream)
            taken = 1.0 + steps
            if settings.wall_clock:
                taken = (now(read, clock) - began) * 1e-9 - spent
            landing, earned = step(world, cell, move, stream)
            entry = log[logged]
            entry["cell"], entry["move"], entry["landing"] = cell, move, landing
            entry["reward"], entry["time"], entry["system"] = earned, taken, 1 + slow
            cell = landing
            reward += earned
            spent += taken
            logged += 1
            s1_moves += not slow
        if cell == world.goal and mode != S2:
            learn(memory, world.landings, log, first, logged, reward)

        done = trajectories[index]
        done["first"], done["length"], done["s1_moves"] = first, logged - first, s1_moves
        done["reward"], done["time"], done["arrived"] = reward, spent, cell == world.goal
        done["reflection"] = reflection
        ended = now(read, clock)
        done["seconds"] = (ended - began) * 1e-9

        if mode == SOFAI and settings.reflect_on > 0 and (index + 1) % settings.reflect_every == 0:
            actual = rebuilt = span = 0.0
            for recent in range(index + 1 - settings.reflect_on, index + 1):
                actual += trajectories[recent]["reward"]
                span += world.goal_reward - trajectories[recent]["reward"]
                rebuilt += _rebuild(
                    world, field, scores, reflection_stream, log, trajectories[recent]
                )
            reflection = rules.reflection_factor(rebuilt, actual, span)
            done["reflection_seconds"] = (now(read, clock) - ended) * 1e-9


@jitable
def _rebuild(
    world: World, field: Field, scores: Array, stream: Array, log: Array, trajectory: np.void
) -> float:
    """The reward of a trajectory that S2 takes over at its first S1 move."""
    first = trajectory["first"]
    end = first + trajectory["length"]
    kept, reward = first_s1_move(log, first, end)
    if kept < end:
        cell: int = np.int64(log[kept]["cell"])  # type: ignore[assignment]
        while cell != world.goal and kept - first < world.max_moves:
            move, _ = deliberate(field, scores, cell, stream)
            cell, earned = step(world, cell, move, stream)
            reward += earned
            kept += 1
    return reward
