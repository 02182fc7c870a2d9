"""The metacognitive decision rules, as pure functions of scalars.

Compiled instances pass these same functions to Numba, so they use arithmetic alone.
"""

__all__ = [
    "cost",
    "fits",
    "good_enough",
    "normalised_gain",
    "pays_to_think",
    "reflection_factor",
    "saving",
    "worth_it",
]

_LONGEST_HEAD_START = 2.0  # seconds, of the slow solvers before practice


def good_enough(
    quality: float,
    confidence: float,
    record: float,
    experience: float,
    threshold: float,
    min_trust: float,
    min_experience: float,
) -> bool:
    """Phase 1: adopt a fast answer? `record` is its solver's mean quality on similar problems."""
    return (
        quality >= threshold and confidence * record >= min_trust and experience >= min_experience
    )


def fits(expected_seconds: float, seconds_left: float) -> bool:
    """Phase 1: is a slow solver expected to finish in time?"""
    return seconds_left > 0.0 and expected_seconds <= seconds_left


def cost(expected_seconds: float, seconds_left: float, reflection: float) -> float:
    """Phase 2: the share of the time left that a slow solver takes, less what reflection waives."""
    return expected_seconds / seconds_left * (1.0 - reflection)


def worth_it(gain: float, cost: float) -> bool:
    """Phase 2: call the slow solver? Both arguments are normalised to at most 1."""
    return gain > cost


def pays_to_think(
    gain: float, expected_seconds: float, seconds_left: float, reflection: float
) -> bool:
    """Phase 2 as a whole: the slow solver fits, and its gain outweighs its cost."""
    if not fits(expected_seconds, seconds_left):
        return False
    return worth_it(gain, cost(expected_seconds, seconds_left, reflection))


def on_course(progress: float, pace: float, seconds: float) -> bool:
    """Would a solver get from `progress` to 1 within `seconds`, at this `pace` a second?"""
    return pace > 0.0 and pace * seconds >= 1.0 - progress


def time_to_practise(needs: float, spent: float, left: float) -> bool:
    """Is practice that `needs` this long a better use of a core than more search?

    The search first gets as long alone as it would lose to practice, which takes half of the time,
    though no longer than people wait. And there must be time for a second try.
    """
    return spent >= min(needs / 2, _LONGEST_HEAD_START) and left >= 2 * needs


def is_cheaper(cost: float, other: float) -> bool:
    """Is `cost` below `other` by more than rounding? So 0.3 is no cheaper than 0.1 + 0.2."""
    rounding = 1e-9 + 1e-13 * min(abs(cost), abs(other))
    return other - cost > rounding or (cost < other and rounding == float("inf"))


def saving(old_cost: float, new_cost: float) -> float:
    """The share of an answer's cost that another saves, from 0 to 1. Costs may be negative."""
    if not is_cheaper(new_cost, old_cost):
        return 0.0
    return min(1.0, (old_cost - new_cost) / max(abs(old_cost), 1e-300))


def normalised_gain(slow_reward: float, usual_reward: float, span: float) -> float:
    """How much more a slow solver earns, in [-1, 1], where rewards range over `span`."""
    if span <= 0.0:
        return 0.0
    return max(-1.0, min(1.0, (slow_reward - usual_reward) / span))


def reflection_factor(slow_reward: float, actual_reward: float, span: float) -> float:
    """Reflection: near 1 where the slow solver alone would have done much better."""
    if span <= 0.0:
        return 0.0
    return max(0.0, min(1.0, (slow_reward - actual_reward) / span))
