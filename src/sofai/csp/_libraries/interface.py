"""All that the loop needs to know of a constraint library.

Its counterpart inside the sandbox is a `Watcher`, in `_child/watcher.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from sofai._extras import is_installed, require
from sofai.csp._child import AS_WRITTEN
from sofai.csp._report import Fault
from sofai.csp._syntax.scopes import Scopes

# A model can step into these with any library.
COMMON_TRAPS = {
    "first-only": (
        "the model looks for one solution only, and no count confirms that there are no others"
    ),
    "unproved": "the search reached the time limit, so its best solution is not proved optimal",
}


class Raised(NamedTuple):
    """A Python exception that ended a model."""

    error: str
    message: str
    line: int | None
    call: str  # The library's function that the model had called, if it was in one.
    owner: str  # For a missing attribute, the class that lacks it.
    attribute: str
    traps: frozenset[str]  # The kinds of those that the run had met.

    def fault(self, advice: list[str]) -> Fault:
        what = f"{self.error}: {self.message}" if self.message else self.error
        return Fault("exception", "; ".join([what, *advice]), self.line)

    def advice_from(self, table: Mapping[str, str]) -> list[str]:
        """The values of those keys that stand in the message."""
        sandbox = {
            "Permission denied": (
                "a model has no network, no other processes and no files of the user's"
            )
        }
        return [advice for words, advice in {**table, **sandbox}.items() if words in self.message]


class Library(ABC):
    """A language in which models are written, with its solver."""

    name: str  # As in `--library`.
    title: str  # As in a sentence.
    module: str  # The package that a model imports.
    extra: str  # The extra of sofai that installs it.

    rules: str  # What the system prompt says of the library.
    examples: Mapping[str, str]  # A whole model for each value of `find`.
    enumeration_rule: str  # A further rule for a model that finds all solutions.
    speed_advice: str  # What the LLM is told of making a model faster.

    # Words for each kind of trap. Besides the common ones, there must be "cut-short",
    # "no-objective" and "no-solver".
    traps: Mapping[str, str]

    # The settings that its watcher can put on a model, the most promising first.
    settings: tuple[str, ...] = (AS_WRITTEN,)
    # The one that is best at proving that constraints conflict.
    proving_setting = AS_WRITTEN

    @property
    def is_installed(self) -> bool:
        return is_installed(self.module)

    def require(self, purpose: str) -> None:
        require(self.extra, self.module, purpose=purpose)

    @abstractmethod
    def api_sheet(self, find: str) -> str:
        """The calls that a model may use, with their signatures in the installed package."""

    @abstractmethod
    def check(self, scopes: Scopes) -> tuple[list[Fault], list[Fault]]:
        """The faults that are certain from a model's text, and the warnings."""

    @abstractmethod
    def exception_fault(self, raised: Raised) -> Fault:
        """The fault for a Python exception, with advice."""

    @abstractmethod
    def abort_fault(self, printed: str, line: int | None) -> Fault | None:
        """The fault, if what the process printed shows that the solver ended it."""
