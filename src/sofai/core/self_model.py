"""The model of self: what the agent expects of its solvers."""

from typing import Any, Protocol

from sofai._records import record
from sofai.core.solver import P_contra
from sofai.core.trace import Decision

SAMPLE = 8  # runs that a forecast draws on: few enough to follow a solver that is learning
# With nothing else to go by, a solver that is still running has this chance to succeed before its
# time has doubled.
CHANCE_PER_DOUBLING = 0.1

# A run that is going at `start` seconds ends by `end` with the chances `success` and `failure`.
Span = tuple[float, float, float, float]


@record
class Forecast:
    """A solver's expected quality, time and money, from `runs` similar problems.

    On `failures` of them it gave no answer that could be used, and `timeouts` of those were cut
    short. On `improvements` of them the agent looked for a cheaper answer than its one, and saved
    the mean share `saving` of the cost. `median_money` is that of the runs which cost any.
    """

    runs: int = 0
    quality: float = 1.0
    seconds: float = 0.0
    failures: int = 0
    improvements: int = 0
    saving: float = 0.0
    money: float = 0.0
    timeouts: int = 0
    median_money: float = 0.0


NO_FORECAST = Forecast()


class SelfModel(Protocol[P_contra]):
    """`Experience` is the general one. An instance with its own statistics supplies another."""

    def forecast(self, problem: P_contra, solver: str, /) -> Forecast:
        """What to expect of `solver` on this problem."""
        ...

    def gain(self, problem: P_contra, solver: str, quality: float, /) -> float:
        """What `solver` is expected to add to an answer of this quality, where 1 is an answer."""
        ...

    def remember(self, problem: P_contra, decision: Decision[Any], /) -> None:
        """Take note of how a problem went."""
        ...
