"""PDDL tasks, from text or from data: validating plans, and stepping through states."""

from sofai.errors import ParseError
from sofai.pddl._task import State, Task, load, loads
from sofai.pddl._verdict import Verdict

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from sofai.pddl._clock import RunningStep
    from sofai.pddl._domain import Domain, load_domain, loads_domain
    from sofai.pddl._violation import Violation

__all__ = [
    "Domain",
    "ParseError",
    "RunningStep",
    "State",
    "Task",
    "Verdict",
    "Violation",
    "load",
    "load_domain",
    "loads",
    "loads_domain",
]


def __getattr__(name: str) -> object:
    """Import these names on first use, since few commands need them."""
    if name == "RunningStep":
        from sofai.pddl._clock import RunningStep

        return RunningStep
    if name == "Violation":
        from sofai.pddl._violation import Violation

        return Violation
    if name in __all__:
        from sofai.pddl import _domain

        return getattr(_domain, name)
    raise AttributeError(f"module 'sofai.pddl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
