"""`sofai check` beside loading and grounding the same files, in CPU time."""

import os
import time
from contextlib import suppress
from math import inf

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._check import check_texts
from sofai.pddl._internal import compiled

REPEATS = 5
MEMORY = 2048 << 20


def least_seconds(work, *arguments):
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return min(times)


def load_and_ground(domain, problem):
    """Only the first stage of the search's grounding, which finds the reachable steps."""
    _native.goals_out_of_reach(compiled(loads(domain, problem)), inf, MEMORY)


def test_check(ratio, data):
    pairs = []
    for suite in ("classical", "numeric", "validation"):
        for path in sorted(data.glob(f"{suite}/*/domain.pddl")):
            problems = sorted(set(path.parent.glob("*.pddl")) - {path}, key=os.path.getsize)
            domain, problem = (
                file.read_text(errors="replace") for file in (path, problems[len(problems) // 2])
            )
            ours = least_seconds(check_texts, domain, [problem], inf)
            with suppress(MemoryError):  # a task that is too large to ground has no time to beat
                theirs = least_seconds(load_and_ground, domain, problem)
                pairs.append((ours, theirs, path.parent.name))
    peer = "Loading and grounding"
    ours, theirs, _ = zip(*pairs, strict=True)
    ratio(f"All {len(pairs)} together", peer, sum(ours), sum(theirs), 0.5)
    pairs.sort(key=lambda pair: pair[0] / pair[1])
    for rank, place in (("median", len(pairs) // 2), ("worst", -1)):
        ours, theirs, name = pairs[place]
        ratio(f"The one with the {rank} ratio, `{name}`", peer, ours, theirs, 0.5)
