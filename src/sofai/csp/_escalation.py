"""When an LLM is asked for a faster model than the verified one, and in which library."""

from typing import NamedTuple

from sofai.csp._libraries import CP_SAT
from sofai.csp._libraries.interface import Library
from sofai.csp._report import Report
from sofai.csp._setup import SPEEDING_LLM, TRANSLATING_LLM, Setup

# Each round may use the whole instance limit, and a translation is the better bet after these.
_SPEEDING_ROUNDS = 3
# A search that has listed so many is not slow. The instance has too many solutions.
_MANY_SOLUTIONS = 1000


class Step(NamedTuple):
    role: str
    library: Library
    rounds: int


def steps_after(report: Report, setup: Setup) -> list[Step]:
    """What to try, in order, after this report on a model that has passed the tests."""
    if report.valid or report.faults[0].kind != "timeout":
        return []
    if any(each.found >= _MANY_SOLUTIONS for each in report.runs[-1].tries):
        return []
    rounds = setup.options.rounds
    steps = [Step(SPEEDING_LLM, setup.library, min(rounds, _SPEEDING_ROUNDS))]
    if setup.library is not CP_SAT:
        steps.append(Step(TRANSLATING_LLM, CP_SAT, rounds))
    return [step for step in steps if step.role in setup.channels]
