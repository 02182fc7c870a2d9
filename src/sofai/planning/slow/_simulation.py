"""The search in time, which plans by simulating a temporal task. It is in csrc/hybrid."""

from typing import TYPE_CHECKING

from sofai import _native
from sofai.core import Context, GaveUp, OutOfTime, Proposal
from sofai.pddl import Task
from sofai.pddl._internal import Plan, check_plan, compiled
from sofai.planning._world import Answer

if TYPE_CHECKING:
    from sofai.planning.slow._search import Search

_WORKER = "simulation"


class SimulationSession:
    """Its work on one task. Each `resume` ends with a better plan or with the slice.

    It tries only some of the times at which a step could start, so it never proves anything.
    """

    def __init__(self, task: Task, solver: "Search") -> None:
        self._task = task
        self._solver = solver
        self._planner: _native.Simulation | None = None
        self._latest_hint: Answer | None = None
        self._best: Plan | None = None  # the latest plan that it gave or was given

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        planner = self._prepare(context)
        plan = planner.run(context.budget.left, grace=context.spare_seconds)
        context.work[_WORKER] = planner.ticks
        note = f"expanded {planner.expansions} states in time"
        if plan is not None:
            self._best = plan
            return Proposal(plan, note=note, worker=_WORKER)
        if planner.status == "searching":
            raise OutOfTime(note)
        if planner.status == "out of memory":
            raise GaveUp(f"it reached its memory limit of {self._solver.memory_limit} MiB")
        if self._best is not None:
            raise GaveUp("it has nothing more to try")
        raise GaveUp("it has run out of plans to try")

    def close(self) -> None:
        self._planner = None

    def _prepare(self, context: Context[Answer]) -> _native.Simulation:
        """Start the planner, and pass on to it a valid plan that another solver has found."""
        if self._planner is None:
            memory_cap = self._solver.memory_limit << 20
            self._planner = _native.Simulation(compiled(self._task), memory_cap, self._solver.seed)
        hint = context.hint if context.checked_hint is None else context.checked_hint
        if hint is not None and hint is not self._latest_hint and hint != self._best:
            checked = check_plan(self._task, hint, context.budget.left)
            self._latest_hint = hint
            if checked.valid:
                self._planner.offer(checked.plan)
                self._best = checked.plan
        return self._planner
