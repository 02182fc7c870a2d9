"""Kairos, the planner of PlanSys2: its first plan, on one thread."""

from functools import cached_property
from typing import TYPE_CHECKING

from sofai._extras import install_command
from sofai.core import Budget, Declined, GaveUp, Proposal
from sofai.errors import InputError, OutOfTime
from sofai.pddl import Task
from sofai.pddl._internal import is_under_way
from sofai.planning.slow._outside import (
    DOMAIN,
    PLAN,
    PROBLEM,
    SEPARATION,
    OutsidePlanner,
    expansions_note,
    read_ipc_plan,
    run_to_end,
)
from sofai.planning.slow._outside_job import Job

if TYPE_CHECKING:
    from pathlib import Path

    from sofai._system.ending import Ending
    from sofai._system.workspace import Workspace

_DISTRIBUTION = "kairos-planner"
_OPTIONS = ("--no-anytime", "--threads", "1", "--output", PLAN, "-v")  # -v prints the statistics
_NO_TIME_LIMIT = 1e9  # seconds; without --timeout it would stop after 30
_EXPANDED = r"(\d+) expanded"

# Its exit statuses, from `kairos --help`.
_UNSOLVABLE = 10
_TIMEOUT = 11
_OUT_OF_MEMORY = 12
_UNSUPPORTED = 13
_INCOMPLETE = 14


class Kairos(OutsidePlanner):
    """The solver `kairos`. It takes every feature of PDDL that a `Task` can have."""

    startup_seconds = 0.01
    _takes_time = True

    def __init__(
        self, memory_limit: int | None = None, *, finds_program_later: bool = False
    ) -> None:
        """Finding the program takes tens of milliseconds, which a mere backup should not cost."""
        super().__init__("kairos", "kairos", memory_limit)
        if not finds_program_later:
            self._program = _find_program()

    @cached_property
    def _program(self) -> "Path":
        return _find_program()

    def _unsupported_extensions(self, task: Task) -> frozenset[str]:
        """It is given such a task as written, and only sofai reads one that has moved on."""
        has_marks = any("@" in fact for fact in task.initial_state.facts)
        if is_under_way(task) or has_marks:
            return super()._unsupported_extensions(task)
        return frozenset()

    def new_workspace(self, budget: Budget) -> "Workspace":
        """Kairos keeps to `--memory` by itself, and a data limit makes it fail well below that."""
        from sofai._system.workspace import Workspace

        return Workspace(budget, resident_limit=self.memory_limit)

    def plan_in(self, workspace: "Workspace", job: Job) -> Proposal[list[str]]:
        # The workspace enforces the deadline. Kairos is told of it so that it can share its time.
        limits = ["--timeout", f"{min(workspace.seconds_left(), _NO_TIME_LIMIT):.6f}"]
        if self.memory_limit is not None:
            limits += ["--memory", str(self.memory_limit)]
        command: list[str | Path] = [
            self._program,
            DOMAIN,
            PROBLEM,
            *_OPTIONS,
            "--epsilon",
            SEPARATION,
            *limits,
        ]
        ended = run_to_end(workspace, command)
        _check(ended)
        steps = read_ipc_plan(workspace, ended, "Kairos")
        return Proposal(steps, note=expansions_note(ended, _EXPANDED))


def _find_program() -> "Path":
    """The wheel puts its program among the environment's scripts, which need not be on PATH."""
    import shutil
    from importlib import metadata
    from pathlib import Path

    try:
        files = metadata.files(_DISTRIBUTION) or []
    except metadata.PackageNotFoundError:
        raise InputError(
            f"the module kairos here is that of another package than {_DISTRIBUTION}: "
            f"remove it, and {install_command('planners')}"
        ) from None
    for file in files:
        if file.name == "kairos" and (program := Path(file.locate())).is_file():
            return program.resolve()
    if on_path := shutil.which("kairos"):  # pip install --target moves the scripts
        return Path(on_path).resolve()
    raise InputError(
        f"{_DISTRIBUTION} is installed, but its program kairos is not where it was put: "
        "add the folder that holds it to PATH"
    )


def _check(ended: "Ending") -> None:
    """Raise the failure that an exit status stands for."""
    if ended.status == _UNSOLVABLE:
        # It says so of some large solvable tasks too, before it has grounded them.
        raise GaveUp("it takes the task for unsolvable, which is no proof")
    if ended.status == _TIMEOUT:
        raise OutOfTime("out of time")
    if ended.status == _OUT_OF_MEMORY:
        raise GaveUp("out of memory")
    if ended.status == _UNSUPPORTED:
        raise Declined("it does not take a feature of this task")
    if ended.status == _INCOMPLETE:
        raise GaveUp("its search is incomplete on this task")
    if ended.status != 0:
        raise ended.error("Kairos")
