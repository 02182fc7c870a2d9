"""Constraint models from plain language: an LLM writes a model, and tests decide.

A model is for PyChoco or for OR-Tools' CP-SAT.

`load` reads a problem, `verify` tests a model against it, and `solve` has a model written.

The method is that of Hotz et al., "Exploiting Large Language Models for the Automated Generation
of Constraint Satisfaction Problems" (2024).
"""

from typing import TYPE_CHECKING

from sofai._lazy import exports

if TYPE_CHECKING:
    from sofai.csp._problem import Problem, load
    from sofai.csp._report import Fault, Report
    from sofai.csp._result import Result
    from sofai.csp._solving import solve
    from sofai.csp._verification import verify

__all__ = ["Fault", "Problem", "Report", "Result", "load", "solve", "verify"]
__getattr__, __dir__ = exports(
    __name__,
    {
        "_problem": ("Problem", "load"),
        "_report": ("Fault", "Report"),
        "_result": ("Result",),
        "_solving": ("solve",),
        "_verification": ("verify",),
    },
)
