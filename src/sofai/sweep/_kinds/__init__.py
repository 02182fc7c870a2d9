"""The kinds of problem. Each module reads its suites and configurations, and makes its runs."""

from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from typing import Any, Protocol, cast

from sofai.sweep._model import Config, Problem, Row, Suite
from sofai.sweep._paths import Paths
from sofai.sweep._schema import ConfigTable

NAMES = ("planning", "grid", "csp", "agent")  # those that a sweep file can have


class Session(Protocol):
    """A configuration in a worker. Whatever is slow to load is loaded when it is made."""

    def run(self, problem: Problem, seed: int) -> Row: ...

    def recall(self, problem: Problem, row: Row) -> None:
        """Learn from an earlier run, as if it had been made here. By default, learn nothing."""
        return


class Kind(Protocol):
    """What a kind's module has. The kind "training" has only what a worker needs."""

    SUITE_KEYS: Collection[str]
    CONFIG_TABLE: type[ConfigTable]
    PACKAGES: tuple[str, ...]  # whose versions a row records
    open_session: Callable[[Config], Session]

    def suites(self, values: dict[str, Any], paths: Paths) -> Iterable[Suite]: ...

    def checked(self, config: Config, paths: Paths) -> Config:
        """The configuration with its defaults filled in, or an `InputError`."""


def get(name: str) -> Kind:
    return cast(Kind, import_module(f"{__name__}.{name}"))
