"""One task in the hands of an outside planner, from writing its files to removing them."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from sofai._records import replace
from sofai._system.workspace import Workspace
from sofai.core import Budget, Context, Declined, Proposal
from sofai.errors import OutOfTime, ToolError
from sofai.pddl import Task
from sofai.pddl._internal import needs_compiling
from sofai.pddl._plain import PlainTask
from sofai.pddl._text import timed_parts
from sofai.planning.slow._outside_job import Job

if TYPE_CHECKING:
    from sofai.planning.slow._outside import OutsidePlanner


class OutsideSession:
    """Hands the task over under generated names, and gives the plan the user's names.

    It can be resumed after `OutOfTime` only if the planner pauses its programs at the deadline.
    """

    def __init__(self, planner: "OutsidePlanner", task: Task) -> None:
        self._planner = planner
        self._task = task
        self._plain: PlainTask | None = None
        self._workspace: Workspace | None = None
        self._closing = ExitStack()

    def resume(self, context: Context[list[str]]) -> Proposal[list[str]]:
        if self._plain is None:
            if objection := self._planner.objection(self._task):
                raise Declined(objection)
            is_done = self._task.validate([], time_limit=context.budget.left).valid
            if is_done and not needs_compiling(self._task):
                return Proposal([], note="the goal holds already")  # which trips some planners
            self._plain = self._planner.plain_task(self._task, context.budget.left)
        plain = self._plain
        job = Job(self._task, lambda: plain.encode(context.hint or []))
        try:
            workspace = self._workspace or self._open(plain, context.budget)
            workspace.set_deadline(context.budget)
            found = self._planner.plan_in(workspace, job)
        except OutOfTime:  # which is an OSError too
            raise
        except OSError as error:
            raise ToolError(f"could not run {self._planner.name}: {error}") from error
        steps = plain.decode(found.answer)
        if self._task.time:  # the planner's clock began at 0
            steps = [_later_by(self._task.time, line) for line in steps]
        return replace(found, answer=steps)

    def close(self) -> None:
        self._closing.close()

    def _open(self, plain: PlainTask, budget: Budget) -> Workspace:
        workspace = self._closing.enter_context(self._planner.new_workspace(budget))
        self._planner.write_task(workspace, plain.domain, plain.problem)
        self._workspace = workspace
        return workspace


def _later_by(delay: float, line: str) -> str:
    start = timed_parts(line)[0]
    return line.replace(start, f"{float(start) + delay:.9f}", 1) if start else line
