"""The model of self: what the agent expects of its solvers."""

from typing import Any, Protocol

from sofai._records import record
from sofai.core.solver import P_contra
from sofai.core.trace import Decision

SAMPLE = 8  # runs that a forecast draws on: few enough to follow a solver that is learning


@record
class Forecast:
    """A solver's expected quality and time, from `runs` similar problems.

    On `failures` of them it gave no answer that could be used. On `improvements` of them the agent
    looked for a cheaper answer than its one, and saved the mean share `saving` of the cost.
    """

    runs: int = 0
    quality: float = 1.0
    seconds: float = 0.0
    failures: int = 0
    improvements: int = 0
    saving: float = 0.0


NO_FORECAST = Forecast()


class SelfModel(Protocol[P_contra]):
    """`Experience` is the general one. An instance with its own statistics supplies another."""

    def forecast(self, problem: P_contra, solver: str, /) -> Forecast:
        """What to expect of `solver` on this problem."""
        ...

    def gain(self, problem: P_contra, solver: str, quality: float, /) -> float:
        """What `solver` is expected to add to an answer of this quality, in [-1, 1]."""
        ...

    def remember(self, problem: P_contra, decision: Decision[Any], /) -> None:
        """Take note of how a problem went."""
        ...
