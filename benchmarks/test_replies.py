"""The time of a reward, and how it grows with the size of the reply."""

import json
import timeit

import pytest

from sofai import rl
from sofai.pddl import loads
from sofai.planning import Planner
from sofai.planning.domains import domain_text, generate

TARGET_SECONDS = 100e-6
REPLY_BYTES = 2048
LIMIT_BYTES = 4 << 20
SMALLER_BYTES = 64 << 10
# The time for each byte may be this much higher at the limit, where the reply outgrows the caches.
MOST_GROWTH = 3

THOUGHT = "Block b3 (the one on b1) has to move first, since (clear b1) is needed later on.\n"


def best_time(call, number):
    return min(timeit.repeat(call, number=number, repeat=3 if number == 1 else 15)) / number


def solved(blocks):
    task = loads(domain_text("blocksworld"), generate("blocksworld", blocks))
    return task, Planner(improve="off").solve(task).plan


def repeated(piece, size):
    return (piece * (size // len(piece) + 1))[:size]


def test_a_reward_for_2_kb(at_most):
    small, short_plan = solved(8)
    large, long_plan = solved(42)
    steps = "\n".join(short_plan)
    numbered = "\n".join(
        f"{number}. **{step}**: this frees the block" for number, step in enumerate(short_plan, 1)
    )
    listed = [
        {"action": step[1:-1].split()[0], "args": step[1:-1].split()[1:]} for step in short_plan
    ]
    replies = {
        "a thinking block and a plan": (small, f"</think>\n<answer>\n{steps}\n</answer>"),
        "prose and a plan": (small, f"\nThe plan is:\n```\n{steps}\n```"),
        "prose and steps with remarks": (small, f"\nThe plan is:\n{numbered}"),
        "prose and JSON objects": (small, f"\n{json.dumps(listed)}"),
        f"{len(long_plan)} steps": (large, "\n" + "\n".join(long_plan)),
    }
    for name, (task, ending) in replies.items():
        reply = repeated(THOUGHT, max(REPLY_BYTES - len(ending), 0)) + ending
        assert rl.reward(task, reply, time_limit=0.2) > 0.5
        seconds = best_time(lambda: rl.reward(task, reply), 100)  # noqa: B023
        at_most(f"2 KB, with {name}", seconds, TARGET_SECONDS)


@pytest.mark.parametrize(
    "piece",
    [
        THOUGHT,
        "(pickup b1)\n(putdown b1)\n",
        "(pickup b1) ",
        "Wait:\n(pickup b1)\n(putdown b1)\n\n- (pickup b1): why\n",
        "We (pickup b1) and wait. ",
        '["(pickup b1)"] ',
        '["a", ',
        "<answer>x</answer> ",
        "<think>",
        "(",
        "[",
        "word\n",
    ],
)
def test_time_grows_linearly_up_to_the_limit(at_most, piece):
    task, _ = solved(8)
    # Both end at the same place in the piece, since the ending decides how much is searched.
    smaller = SMALLER_BYTES + (LIMIT_BYTES - SMALLER_BYTES) % len(piece)
    small, large = repeated(piece, smaller), repeated(piece, LIMIT_BYTES)
    per_byte = best_time(lambda: rl.reward(task, small), 2) / smaller
    seconds = best_time(lambda: rl.reward(task, large), 1)
    at_most(f"4 MiB of {piece[:24]!r}", seconds, MOST_GROWTH * per_byte * LIMIT_BYTES)
