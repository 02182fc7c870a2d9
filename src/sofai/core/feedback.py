"""Feedback: a solver is told what was wrong with its answer, and tries again while that helps.

This is the loop of SOFAI-LM (Khandelwal et al., "Language Models Coupled with Metacognition Can
Outperform Reasoning Models", arXiv:2508.17959).
"""

from collections.abc import Iterator
from math import inf
from typing import Any

USUAL_ROUNDS = 8
# After this many answers in a row that got no further than the best, the feedback is not helping.
PATIENCE = 3
_LAST_ROUND_TOLD_APART = 3


class Rounds:
    """One solver's tries at one problem. Iterating gives their numbers, from 1, until they end.

    They end after `most`, when an answer comes a second time, and when answers get no further.
    `setback` then says which of the last two it was.
    """

    def __init__(self, most: int, noun: str = "answers") -> None:
        self.done = 0
        self.setback: str | None = None
        self._most = most
        self._noun = noun
        self._answers: list[Any] = []
        self._furthest: Any = None
        self._furthest_round: float = inf

    @property
    def go_on(self) -> bool:
        return self.setback is None and self.done < self._most

    def __iter__(self) -> Iterator[int]:
        while self.go_on:
            yield self.done + 1

    def fail(self, answer: Any = None, progress: Any = None) -> None:
        """End a round. `progress` is anything that compares, and is None if the round has none."""
        self.done += 1
        if progress is not None:
            self._note_progress(progress)
        if answer is not None:
            if any(are_equal(answer, earlier) for earlier in self._answers):
                self.setback = self.setback or f"round {self.done} repeated an earlier attempt"
            self._answers.append(answer)

    def _note_progress(self, progress: Any) -> None:
        if self._furthest is None or progress > self._furthest:
            self._furthest, self._furthest_round = progress, self.done
        elif self.done - self._furthest_round >= PATIENCE:
            self.setback = f"the last {PATIENCE} {self._noun} got no further"


def are_equal(one: Any, other: Any) -> bool:
    """Like `==`, also for answers such as arrays, which compare element by element."""
    try:
        equal = one == other
        return bool(equal.all() if hasattr(equal, "all") else equal)
    except (ValueError, TypeError, RuntimeError):
        return False


def name_in_round(solver: str, number: int) -> str:
    """The name under which the model of self keeps a solver's further tries."""
    return solver if number == 1 else f"{solver}, round {min(number, _LAST_ROUND_TOLD_APART)}"
