"""What the planners that run as child processes have in common.

Every default `Planner` builds one of them, so whatever only a run needs is imported by the run.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sofai._extras import require
from sofai.core import Budget, Context, GaveUp, Proposal
from sofai.errors import InputError, OutOfTime, ToolError
from sofai.pddl import Task
from sofai.pddl._internal import needs_compiling
from sofai.planning.slow._outside_job import Job

if TYPE_CHECKING:
    from pathlib import Path

    from sofai._system.ending import Ending
    from sofai._system.workspace import Workspace
    from sofai.pddl._plain import PlainTask

# The files in a planner's private folder. The names are short, because long ones abort LPG.
DOMAIN, PROBLEM, PLAN = "domain.pddl", "problem.pddl", "plan"

# Classical planners add costs in 32 bits or fewer. With no cost above this, a plan would need
# half a million steps to overflow them.
SMALL_COST = 1000

# The time between happenings that depend on each other. VAL rejects 0.001 by default.
SEPARATION = "0.002"

_TEMPORAL = {"durative-actions", "timed-initial-literals"}
_EXTENSIONS = frozenset({"preferences", "constraints", "continuous-effects", "processes", "events"})


class OutsidePlanner(ABC):
    """A slow solver whose program is shipped by the module `package`. `memory_limit` is in MiB."""

    startup_seconds: float
    _unsupported: frozenset[str] = frozenset()  # the features of PDDL that it does not take
    _takes_time = False  # whether it takes temporal tasks

    def __init__(self, name: str, package: str, memory_limit: int | None) -> None:
        require("planners", package, purpose=f"the solver {name}")
        if memory_limit is not None and not (isinstance(memory_limit, int) and memory_limit > 0):
            raise InputError(
                f"the memory limit must be a whole number of MiB from 1, not {memory_limit!r}"
            )
        self.name = name
        self.memory_limit = memory_limit
        self._package = package

    def objection(self, task: Task) -> str | None:
        unsupported = self._unsupported if self._takes_time else self._unsupported | _TEMPORAL
        if needs_compiling(task):
            unsupported |= self._unsupported_extensions(task)
        features = sorted(unsupported & task.features)
        if not features:
            return None
        return f"it does not take {', '.join(features).replace('-', ' ')}"

    def _unsupported_extensions(self, task: Task) -> frozenset[str]:
        return _EXTENSIONS

    def solve(self, task: Task, context: Context[list[str]]) -> Proposal[list[str]]:
        from sofai.planning.slow._outside_session import OutsideSession

        session = OutsideSession(self, task)
        try:
            return session.resume(context)
        finally:
            session.close()

    def installed_file(self, name: str) -> "Path":
        """A file of the planner's package, which is not imported: that is slow, or fails."""
        from pathlib import Path

        path = find_in_package(self._package, name)
        if path is None:
            raise ToolError(f"the installed {self._package} has no {name}")
        return Path(path).absolute()

    def plain_task(self, task: Task, seconds: float) -> "PlainTask":
        """The task in the form that the planner handles rightly."""
        from sofai.pddl._plain import PlainTask

        return PlainTask(task, seconds)

    @abstractmethod
    def plan_in(self, workspace: "Workspace", job: Job) -> Proposal[list[str]]:
        """Solve the task that `write_task` put in the workspace."""

    def write_task(self, workspace: "Workspace", domain: str, problem: str) -> None:
        workspace.write(DOMAIN, domain)
        workspace.write(PROBLEM, problem)

    def new_workspace(self, budget: Budget) -> "Workspace":
        from sofai._system.workspace import Workspace

        return Workspace(budget, data_limit=self.memory_limit)


def find_in_package(package: str, name: str) -> str | None:
    """The path of a file in a package, or None. A cold start calls this, so it avoids pathlib."""
    spec = find_spec(package)
    folders = spec.submodule_search_locations if spec is not None else None
    for folder in folders or ():
        if os.path.exists(path := os.path.join(folder, name)):  # noqa: PTH110, PTH118
            return path
    return None


def run_to_end(
    workspace: "Workspace",
    command: "Sequence[str | Path]",
    stdin: str = os.devnull,
    environment: Mapping[str, str] | None = None,
) -> "Ending":
    """Run a program. If it is killed for a limit, fail as a solver does."""
    ended = workspace.run(command, stdin, environment)
    if ended.killed_for == "memory":
        raise GaveUp("out of memory")
    if ended.killed_for is not None:
        raise OutOfTime("out of time")
    return ended


def read_ipc_plan(workspace: "Workspace", ended: "Ending", program: str) -> list[str]:
    """The steps in the file `PLAN`, which has one on a line, timed or not, and comments."""
    text = workspace.read(PLAN)
    if text is None:
        raise ended.error(f"{program} wrote no plan, and")
    return [line for line in text.splitlines() if line.startswith("(") or line[:1].isdigit()]


def expansions_note(ended: "Ending", pattern: str) -> str:
    """A note with the last count that `pattern` finds in the output. Sweeps read its words."""
    import re

    counts = re.findall(pattern, ended.output)
    return f"expanded {counts[-1]} states" if counts else ""
