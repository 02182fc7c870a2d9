"""What one run of a model has shown."""

import math
from dataclasses import dataclass, field

from sofai.csp._failures import found_before_timeout
from sofai.csp._process import Reply
from sofai.csp._report import Fault, Run


@dataclass(slots=True)
class Outcome:
    """A script's run may answer several tests, and so have several `runs`."""

    reply: Reply
    runs: list[Run] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)  # Those of the last of the `runs`.
    warnings: list[Fault] = field(default_factory=list)
    stage: str = "semantics"

    @property
    def timed_out(self) -> bool:
        return any(fault.kind == "timeout" for fault in self.faults)

    @property
    def is_unfinished(self) -> bool:
        """Whether more time could give more."""
        return self.timed_out or (not self.faults and bool(self.reply.data.get("unproved")))

    @property
    def solutions(self) -> list[object]:
        """Those that passed the checks."""
        return [] if self.faults else self.runs[-1].solutions or []

    @property
    def found(self) -> int:
        """How many solutions the search came across, whether or not the model could return them."""
        return len(self.solutions) or found_before_timeout(self.reply.data)

    @property
    def hints(self) -> list[int]:
        """The values of the model's variables in its best solution so far, if it has told them."""
        values = self.reply.data.get("values")
        return values if self.solutions and isinstance(values, list) else []

    @property
    def cost(self) -> float:
        """The model's own objective, of which less is better. It is infinite if it is unknown."""
        cost = self.reply.data.get("cost")
        return cost if self.solutions and type(cost) is int else math.inf
