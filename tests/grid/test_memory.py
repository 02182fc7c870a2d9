import numpy as np
import pytest

from sofai.grid import Move, _memory
from sofai.grid._kernel import first_s1_move
from sofai.grid._random import new_stream


def log_of(*moves):
    """Each move is a cell, a landing, a reward, a time, a move and a system."""
    return np.array(list(moves), _memory.LOGGED_MOVE)


SLOW = log_of((0, 1, -4, 30, Move.E, 2), (1, 2, 6, 50, Move.E, 2))
FAST = log_of((0, 1, -54, 1, Move.SE, 1), (1, 2, 6, 1, Move.E, 1))
LANDINGS = np.zeros((3, len(Move)), np.int32)
LANDINGS[0, [Move.E, Move.SE]], LANDINGS[1, Move.E] = 1, 2


@pytest.fixture
def memory():
    memory = _memory.new_memory(3)
    for log in (SLOW, FAST, FAST, FAST):
        _memory.learn(memory, LANDINGS, log, 0, 2, log["reward"].sum())
    return memory


def test_s1_takes_the_best_move_not_the_commonest_move(memory):
    assert _memory.habit(memory, 0, 0.0, new_stream(0)) == (Move.E, 0.25)


def test_s1_guesses_in_a_new_cell_with_no_confidence(memory):
    stream = new_stream(0)
    assert {_memory.habit(memory, 2, 0.0, stream) for _ in range(99)} == {(m, 0) for m in Move}


def test_a_share_of_s1_moves_is_random(memory):
    stream = new_stream(0)
    others = np.mean([_memory.habit(memory, 1, 0.4, stream)[0] != Move.E for _ in range(4000)])
    assert others == pytest.approx(0.4 * 7 / 8, abs=0.025)


def test_what_the_metacognition_reads(memory):
    assert _memory.experience(memory, 1) == 4
    assert _memory.reward_ratio(memory, 1, -4.0) == 1
    assert _memory.reward_ratio(memory, 1, -83.0) == 41.5 / 83
    assert _memory.slow_time(memory) == 40


def test_s2_is_set_against_the_move_that_s1_proposes(memory):
    assert _memory.slow_gain(memory, 0, Move.SE, 1, 10.0) == (2 + 48) / (10 + 48)
    assert _memory.slow_gain(memory, 0, Move.E, 1, 10.0) == 0
    assert _memory.slow_gain(memory, 0, Move.W, 1, 10.0) == 1  # never made
    assert _memory.slow_gain(memory, 0, Move.E, 2, 10.0) == 1  # S2 is still on trial


def test_a_move_is_blamed_neither_for_a_slip_nor_for_what_follows(memory):
    slipped = log_of((0, 1, -4, 1, Move.E, 1), (1, 0, -54, 1, Move.E, 1), *SLOW.tolist())
    _memory.learn(memory, LANDINGS, slipped, 0, 4, slipped["reward"].sum())
    assert _memory.slow_gain(memory, 0, Move.E, 1, 10.0) == 0
    assert _memory.slow_gain(memory, 1, Move.E, 1, 10.0) == 0


def test_reflection_keeps_a_trajectory_up_to_its_first_s1_move():
    log = np.concatenate([SLOW[:1], FAST, SLOW])
    assert first_s1_move(log, 0, 5) == (1, -4)
    assert first_s1_move(log, 3, 5) == (5, 2)
