"""Fast Downward (Helmert, 2006). Its translator and its search run without its driver script."""

import os
import sys
from typing import TYPE_CHECKING

from sofai.core import Declined, GaveUp, Proposal, Unsolvable
from sofai.core.solver import Session
from sofai.errors import InputError, OutOfTime
from sofai.pddl import Task
from sofai.pddl._internal import is_temporal, needs_compiling, survey_of
from sofai.planning.slow._outside import (
    DOMAIN,
    PLAN,
    PROBLEM,
    SMALL_COST,
    OutsidePlanner,
    expansions_note,
    find_in_package,
    read_ipc_plan,
)
from sofai.planning.slow._outside_job import Job

if TYPE_CHECKING:
    from sofai._system.ending import Ending
    from sofai._system.workspace import Workspace
    from sofai.pddl._plain import PlainTask

_SEARCHES = {
    "fd": (  # the driver's alias lama-first, for a task without costs
        "let(hlm, landmark_sum(lm_factory=lm_reasonable_orders_hps(lm_rhw()),pref=false),"
        "let(hff, ff(), lazy_greedy([hff,hlm],preferred=[hff,hlm],reopen_closed=false)))"
    ),
    "fd-opt": "astar(lmcut(){bound})",
    "fd-blind": "astar(blind(){bound})",
}
_OPTIMAL = ("fd-opt", "fd-blind")
_BEYOND_LM_CUT = frozenset({"conditional-effects", "derived-predicates", "universal-conditions"})
# A search node keeps the cost of its path in 30 bits, with a sign.
_COST_BOUND = 2**29 - 1
_LARGEST_COST = 10**7  # fifty such steps reach the bound

_PACKAGE = "up_fast_downward"
_SEARCH_PROGRAM = "downward/builds/release/bin/downward"
# The translator is a package from up-fast-downward 1.0, and a script before that.
_TRANSLATOR_PACKAGE = "downward/builds/release/bin/fast_downward/translate"
_TRANSLATOR_SCRIPT = "downward/builds/release/bin/translate/translate.py"
_TRANSLATOR_OUTPUT = "output.sas"
_TRANSLATED_TASK = "task.sas"  # its name once it is whole
_EXPANDED = r"Expanded (\d+) state\(s\)"

# The exit statuses of its translator and its search.
_UNSOLVABLE = (10, 11)
_INCOMPLETE = (12, 13)
_OUT_OF_MEMORY = (20, 22, 24)
_UNSUPPORTED = 34


class FastDownward(OutsidePlanner):
    """`fd` is lama-first, `fd-opt` is A* with LM-cut, and `fd-blind` is blind A*."""

    startup_seconds = 0.08  # the translator is a Python program
    time_weight = 1.0

    def __init__(self, name: str = "fd", memory_limit: int | None = None) -> None:
        if name not in _SEARCHES:
            raise InputError(f"Fast Downward runs as {', '.join(_SEARCHES)}, not as {name!r}")
        super().__init__(name, _PACKAGE, memory_limit)
        self.optimal = name in _OPTIMAL
        if name == "fd-opt":
            self._unsupported = _BEYOND_LM_CUT

    def objection(self, task: Task) -> str | None:
        if is_temporal(task) or needs_compiling(task):
            return super().objection(task)
        if not self.optimal and not task.features & {"numeric-fluents", "derived-predicates"}:
            return None  # the default solver is spared the survey
        survey = survey_of(task)
        if not survey.only_counters:
            return "it does not take numeric fluents"
        if self.optimal and survey.cost_obstacle:
            return survey.cost_obstacle
        if self.optimal and survey.largest_cost > _LARGEST_COST:
            return f"it cannot add up costs of over {_LARGEST_COST:,} times their common divisor"
        if survey.recurses_through_forall:
            return "it does not take a derived predicate that depends on itself through forall"
        return super().objection(task)

    def plain_task(self, task: Task, seconds: float) -> "PlainTask":
        """lama-first ignores costs. LM-cut does not take the axiom that a compound goal becomes."""
        from sofai.pddl._plain import PlainTask

        if not self.optimal:
            return PlainTask(task, seconds, "none")
        return PlainTask(task, seconds, "whole-costs", goal_as_action=self.name == "fd-opt")

    def open_session(self, task: Task) -> Session[list[str]]:
        """Work on a task in slices. Between them the program is paused, and keeps its memory."""
        from sofai.planning.slow._outside_session import OutsideSession

        return OutsideSession(self, task)

    def plan_in(self, workspace: "Workspace", job: Job) -> Proposal[list[str]]:
        """Go on with the stage that the last slice left, which the files show."""
        program = self.installed_file(_SEARCH_PROGRAM)
        if not (workspace.folder / _TRANSLATED_TASK).exists():
            translate = [sys.executable, "-S", *self._translator(), DOMAIN, PROBLEM]
            ended = workspace.run_slice(translate, environment={"PYTHONPATH": str(program.parent)})
            _succeeded(ended, "Fast Downward's translator")
            (workspace.folder / _TRANSLATOR_OUTPUT).rename(workspace.folder / _TRANSLATED_TASK)
        may_overflow = self.optimal and survey_of(job.task).largest_cost > SMALL_COST
        search = _SEARCHES[self.name].format(bound=f",bound={_COST_BOUND}" if may_overflow else "")
        options = ["--search", search, "--internal-plan-file", PLAN]
        ended = workspace.run_slice([program, *options], stdin=_TRANSLATED_TASK)
        if may_overflow and ended is not None and ended.status in _UNSOLVABLE + _INCOMPLETE:
            raise GaveUp("it found no plan whose costs it can add up")
        ended = _succeeded(ended, "Fast Downward's search")
        steps = read_ipc_plan(workspace, ended, "Fast Downward")
        note = expansions_note(ended, _EXPANDED)
        return Proposal(steps, note=note, optimal=self.optimal)

    def _translator(self) -> list[str]:
        """Python's arguments that start the translator."""
        if find_in_package(_PACKAGE, _TRANSLATOR_PACKAGE):
            return ["-m", "fast_downward.translate"]
        return [str(self.installed_file(_TRANSLATOR_SCRIPT))]


def runs_here() -> bool:
    """Whether Fast Downward is installed in a layout that we know, and its program may be run."""
    program = find_in_package(_PACKAGE, _SEARCH_PROGRAM)
    if program is None or not os.access(program, os.X_OK):
        return False
    translators = (_TRANSLATOR_PACKAGE, _TRANSLATOR_SCRIPT)
    return any(find_in_package(_PACKAGE, name) for name in translators)


def _succeeded(ended: "Ending | None", program: str) -> "Ending":
    """The ending of a program that succeeded. Otherwise raise the failure that it stands for."""
    if ended is None:
        raise OutOfTime("out of time")
    if ended.status in _UNSOLVABLE:
        raise Unsolvable
    if ended.status in _INCOMPLETE:
        raise GaveUp("its search is incomplete on this task")
    if ended.status in _OUT_OF_MEMORY or ended.output.rstrip().endswith("MemoryError"):
        raise GaveUp("out of memory")
    if ended.status == _UNSUPPORTED:
        raise Declined("its heuristic does not take the axioms or conditional effects of this task")
    if ended.status != 0:
        raise ended.error(program)
    return ended
