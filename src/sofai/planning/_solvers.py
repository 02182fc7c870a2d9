"""Solvers by name. Each is imported only when it is asked for."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from sofai._extras import is_installed
from sofai.core import Context, Proposal
from sofai.core._capabilities import capability, supports
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import is_temporal
from sofai.planning._result import NOT_TEMPORAL
from sofai.planning._world import PlanSolver

if TYPE_CHECKING:
    from sofai.planning.llm._client import Client
    from sofai.planning.slow._outside import OutsidePlanner

Solvers = str | PlanSolver | Iterable[str | PlanSolver] | None

_NAMES = {
    1: ("plansformer", "plansformer-t5:DIR", "cases", "llm:MODEL"),
    2: (
        "search",
        "search-opt",
        "fd",
        "fd-opt",
        "fd-blind",
        "lpg",
        "kairos",
        "up:ENGINE",
        "llm:MODEL",
    ),
}

# An outside planner seldom solves what `search` does not, so by default it gets this part of the
# time that `search` gets.
_BACKUP_WEIGHT = 1 / 8


def reusable(wanted: Solvers) -> Solvers:
    """The same solvers, in a form that can be read twice and that the caller cannot change."""
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        return wanted
    return tuple(wanted)


@capability
class _HasLlmClient(Protocol):
    @property
    def llm_client(self) -> "Client": ...


class LlmSettings:
    """The options for LLMs, and their client, which is made only if a solver is an LLM."""

    def __init__(self, options: Mapping[str, Any], seed: int, has_memory: bool) -> None:
        if options:
            from sofai.planning.llm._options import checked_options

            checked_options(options)
        self._options = {**options, "seed": seed}
        self._has_memory = has_memory
        self.client: Client | None = None

    def solver(self, name: str, system: int) -> PlanSolver:
        from sofai.planning.llm._client import Client
        from sofai.planning.llm._options import LlmOptions
        from sofai.planning.llm._solver import LlmPlanner

        self.client = self.client or Client(LlmOptions(**self._options), self._has_memory)
        return LlmPlanner(name, system, self.client)

    def share(self, solver: object) -> None:
        """An LLM of another planner brings its client, which keeps each problem's budget."""
        if self.client is None and supports(solver, _HasLlmClient):
            self.client = solver.llm_client


class TemporalBackup:
    """An outside planner that can overlap steps, as a default: it takes only temporal tasks.

    With `on_demand`, the planner is made when the first such task comes.
    """

    time_weight = _BACKUP_WEIGHT

    def __init__(self, name: str, make: Callable[[], "OutsidePlanner"], on_demand: bool) -> None:
        self.name = name
        self._make = make
        self._planner = None if on_demand else make()

    @property
    def startup_seconds(self) -> float:
        return 0.0 if self._planner is None else self._planner.startup_seconds

    def objection(self, task: Task) -> str | None:
        if not is_temporal(task):
            return NOT_TEMPORAL
        return self._made().objection(task)

    def solve(self, task: Task, context: Context[list[str]]) -> Proposal[list[str]]:
        return self._made().solve(task, context)

    def _made(self) -> "OutsidePlanner":
        self._planner = self._planner or self._make()
        return self._planner


class Catalogue(NamedTuple):
    """The settings that solvers are made with."""

    memory: str | os.PathLike[str] | None
    provider: str
    memory_limit: int | None
    threads: int
    seed: int
    on_demand: bool  # whether models and backups are loaded only once a task needs them
    llms: LlmSettings

    def solvers(self, wanted: Solvers, system: int) -> list[PlanSolver]:
        """The solvers of one system, from names or objects. None asks for the defaults."""
        if wanted is None:
            return self._default_fast() if system == 1 else self._default_slow()
        if isinstance(wanted, str) or not isinstance(wanted, Iterable):
            wanted = [wanted]
        items = list(wanted)
        if items == ["none"]:
            return []
        if "none" in items:
            raise InputError(f"'none' cannot stand beside other S{system} solvers")
        return [self._solver(item, system) for item in items]

    def _temporal_backups(self) -> list[PlanSolver]:
        """The installed planners that can overlap steps."""
        backups: list[PlanSolver] = []
        if is_installed("kairos"):
            backups.append(TemporalBackup("kairos", self._kairos, self.on_demand))
        if is_installed("up_lpg"):
            backups.append(TemporalBackup("lpg", self._lpg, self.on_demand))
        return backups

    def _kairos(self) -> "OutsidePlanner":
        from sofai.planning.slow._kairos import Kairos

        return Kairos(self.memory_limit, finds_program_later=True)

    def _lpg(self) -> "OutsidePlanner":
        from sofai.planning.slow._lpg import Lpg

        lpg = Lpg(self.memory_limit)
        lpg.seed = self.seed + 1  # its seeds count from 1
        return lpg

    def _default_fast(self) -> list[PlanSolver]:
        names = ["plansformer"] if self.memory is None else ["plansformer", "cases"]
        return [self._fast(name) for name in names]

    def _default_slow(self) -> list[PlanSolver]:
        return [self._slow("search"), *self._classical_backups(), *self._temporal_backups()]

    def _classical_backups(self) -> list[PlanSolver]:
        if not is_installed("up_fast_downward"):
            return []
        from sofai.planning.slow._downward import FastDownward, runs_here

        if not runs_here():
            return []
        backup = FastDownward("fd", self.memory_limit)
        backup.time_weight = _BACKUP_WEIGHT
        return [backup]

    def _solver(self, item: str | PlanSolver, system: int) -> PlanSolver:
        if not isinstance(item, str):
            if not (hasattr(item, "name") and hasattr(item, "solve")):
                raise InputError(f"a solver is a name, or has `name` and `solve`; got {item!r}")
            self.llms.share(item)
            return item
        if item.startswith("llm:"):
            return self.llms.solver(item, system)
        family = "up:ENGINE" if item.startswith("up:") else item
        if item.startswith("plansformer-t5:"):
            family = "plansformer-t5:DIR"
        if family not in _NAMES[system]:
            known = ", ".join(_NAMES[system])
            raise InputError(f"there is no S{system} solver {item!r}; choose from {known} or none")
        return self._fast(item) if system == 1 else self._slow(item)

    def _fast(self, name: str) -> PlanSolver:
        if name == "cases":
            from sofai.planning.fast._cases import Cases

            return Cases(self.memory)
        if name.startswith("plansformer-t5:"):
            from sofai.planning.t5._solver import from_name

            return from_name(name, self.provider)
        from sofai.planning._practising_plansformer import PractisingPlansformer

        plansformer = PractisingPlansformer(
            self.memory,
            self.provider,
            on_demand=self.on_demand,
            memory_limit=self.memory_limit,
        )
        plansformer.threads = self.threads
        return plansformer

    def _slow(self, name: str) -> PlanSolver:
        if name == "search":
            from sofai.planning.slow._search import Search

            return Search(self.memory_limit, self.threads, self.seed)
        if name == "search-opt":
            from sofai.planning.slow._search import OptimalSearch

            return OptimalSearch(self.memory_limit, self.threads, self.seed)
        if name == "lpg":
            return self._lpg()
        if name == "kairos":
            from sofai.planning.slow._kairos import Kairos

            return Kairos(self.memory_limit)
        if name.startswith("up:"):
            from sofai.planning.slow._unified import UnifiedEngine

            return UnifiedEngine(name.removeprefix("up:"), self.memory_limit)
        from sofai.planning.slow._downward import FastDownward

        return FastDownward(name, self.memory_limit)
