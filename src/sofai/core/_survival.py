"""When a solver's runs end, estimated from runs of which some were cut short.

This is a life table (Kaplan and Meier, 1958) over doublings of time, with a weak prior.
"""

from collections.abc import Sequence
from math import frexp

from sofai.core._runs import Run
from sofai.core.self_model import CHANCE_PER_DOUBLING, SAMPLE, Span

SHORTEST = 2.0**-20  # seconds: a shorter run counts as this long
MARGIN = 0.01  # equal runs are taken to differ by this share
_LONE_MARGIN = 0.25  # and the next run from a single one by this share
_PRIOR_RUNS = 0.5


def doubling_of(seconds: float) -> int:
    """The least whole k with `seconds` <= 2 ** k."""
    mantissa, exponent = frexp(max(seconds, SHORTEST))
    return exponent - (mantissa == 0.5)


def spans_of(runs: Sequence[Run]) -> list[Span]:
    """The chances from the first ending that was seen to beyond the longest run."""
    if not runs:
        return []
    reach = max(SHORTEST, *(run.seconds for run in runs))
    endings: dict[int, list[Run]] = {}
    cut_short = []
    for run in runs:
        if run.is_censored:
            cut_short.append(run.seconds)
        else:
            endings.setdefault(doubling_of(run.seconds), []).append(run)
    if not endings:
        chance = _PRIOR_RUNS * CHANCE_PER_DOUBLING / (_PRIOR_RUNS + sum(cut_short) / reach)
        return [(0.0, reach, chance, 0.0)]

    spans: list[Span] = []
    yet_to_end = finished = len(runs) - len(cut_short)
    # One imagined success keeps a solver from being written off for a few failures.
    usual_share = (sum(run.succeeded for run in runs) + 1) / (finished + 1)
    chance = 0.0
    # The last doubling lies beyond all runs. Without it a run would never be let go on for longer.
    for doubling in range(min(endings), doubling_of(reach) + 2):
        ended = endings.get(doubling, [])
        start, end = 2.0 ** (doubling - 1), 2.0**doubling
        prior = max(chance, CHANCE_PER_DOUBLING)
        if ended:
            earliest, latest = _range_of([max(run.seconds, SHORTEST) for run in ended])
            start = max(start, earliest)
            end = min(end, latest) if doubling + 1 in endings else latest
            prior = 1 - CHANCE_PER_DOUBLING
        elif spans:
            start = spans[-1][1]
            end = max(end, 2 * start)
            if later := [each for each in endings if each > doubling]:
                end = min(end, 2.0 ** (min(later) - 1))
        start = max(start, spans[-1][1]) if spans else start
        if end <= start:
            continue
        partly = sum(min((t - start) / (end - start), 1.0) for t in cut_short if t > start)
        chance = (len(ended) + _PRIOR_RUNS * prior) / (yet_to_end + partly + _PRIOR_RUNS)
        share = (sum(run.succeeded for run in ended) + SAMPLE * usual_share) / (len(ended) + SAMPLE)
        spans.append((start, end, chance * share, chance * (1 - share)))
        yet_to_end -= len(ended)
        if not ended and start >= reach:
            break
    return spans


def _range_of(times: Sequence[float]) -> tuple[float, float]:
    """Where further runs will end: up to twice the usual gap beyond those that were seen."""
    first, last = min(times), max(times)
    if len(times) == 1:
        return first * (1 - MARGIN), last * (1 + _LONE_MARGIN)
    gap = (last - first) / (len(times) - 1)
    return first * (1 - MARGIN) - gap, last * (1 + MARGIN) + 2 * gap
