"""LPG (Gerevini, Saetti and Serina): local search, which can start from a fast solver's plan."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from sofai.core import Declined, GaveUp, Proposal
from sofai.errors import ToolError
from sofai.pddl import Task
from sofai.pddl._internal import is_temporal, survey_of
from sofai.pddl._plain import PlainTask
from sofai.planning.slow._outside import (
    DOMAIN,
    PLAN,
    PROBLEM,
    SEPARATION,
    OutsidePlanner,
    run_to_end,
)
from sofai.planning.slow._outside_job import Job

if TYPE_CHECKING:
    from sofai._system.workspace import Workspace

_HINT_FILE = "hint"
_REPAIRED_PLAN = "repaired"
# It stops at its first plan, and its own time limit is out of reach.
_OPTIONS = ("-o", DOMAIN, "-f", PROBLEM, "-n", "1", "-cputime", "1000000")
_ALL_BINDINGS = "-inst_with_contraddicting_objects"  # LPG asks for this flag when it may help
_STEP = r"(?m)^\s*([\d.]+):\s*(\([^()]*\))[ \t]*(\[[\d.]+\])?"  # as in "0: (GO R1 R2) [1]"
# LPG says these of some solvable tasks too, such as one whose fuel is never refilled.
_NO_PLAN = ("is unsolvable", "proven unsolvable", "No plan will solve it", "can not be reached")
_NO_MEMORY = ("ran out of memory", "NO MEMORY", "out of dynamic memory")
_NO_INEQUALITIES = "Duration inequalities are not supported"
_FREE_DURATION = "it does not take duration inequalities"
_BEFORE_AN_ACTION = r"(?=\(:(?:durative-)?action )"
_TRUE = "(truth)"
# LPG reads ?duration in a product only as its first factor.
_RATE_BY_DURATION = r"\(\* ([^\s()]+|\([^()]*\)) \?duration\)"


class Lpg(OutsidePlanner):
    """The solver `lpg`: LPG's first plan, repaired from `context.hint` if there is one."""

    startup_seconds = 0.1  # what a tiny task takes
    _unsupported = frozenset({"conditional-effects"})
    _takes_time = True

    def __init__(self, memory_limit: int | None = None) -> None:
        super().__init__("lpg", "up_lpg", memory_limit)
        self.seed = 1  # fixed, so that runs repeat; a sweep varies it

    def objection(self, task: Task) -> str | None:
        if "derived-predicates" in task.features and survey_of(task).negates_derived:
            return "it does not take a negated derived predicate"
        return super().objection(task)

    def plain_task(self, task: Task, seconds: float) -> PlainTask:
        """LPG crashes on many a goal with `or` or `exists`."""
        return PlainTask(task, seconds, goal_as_action=True)

    def write_task(self, workspace: "Workspace", domain: str, problem: str) -> None:
        """LPG takes no action without an effect, and no empty condition, rule or :init.

        A fact that is always true fills those.
        """
        if ":duration ()" in domain:
            raise Declined(_FREE_DURATION)
        head, *actions = re.split(_BEFORE_AN_ACTION, domain.rstrip().removesuffix(")"))
        useful = [action for action in actions if ":effect (and))" not in action]
        adapted = "".join([head, *useful, ")"])
        adapted = adapted.replace(":condition (and)", f":condition (at start {_TRUE})")
        adapted = adapted.replace("(and)", _TRUE)
        if "(:predicates" not in adapted:
            adapted = adapted.replace("(:functions", "(:predicates)\n(:functions")
        adapted = adapted.replace("(:predicates", f"(:predicates {_TRUE}")
        adapted = re.sub(_RATE_BY_DURATION, r"(* ?duration \1)", adapted)
        super().write_task(workspace, adapted, problem.replace("(:init", f"(:init {_TRUE}"))

    def plan_in(self, workspace: "Workspace", job: Job) -> Proposal[list[str]]:
        # A long path aborts LPG, even its own, so it is started through a link.
        (workspace.folder / "lpg").symlink_to(self.installed_file("lpg"))
        if is_temporal(job.task):
            timed = self._run(workspace, PLAN, "-t", SEPARATION)
            return Proposal([f"{start}: {step} {duration}" for start, step, duration in timed])
        steps = job.hint()
        if not steps:
            return Proposal(self._run_untimed(workspace, PLAN))
        timed_steps = [f"{time}: {step} [1]\n" for time, step in enumerate(steps)]
        workspace.write(_HINT_FILE, "".join(timed_steps))
        with suppress(ToolError, GaveUp):
            repaired = self._run_untimed(workspace, _REPAIRED_PLAN, "-input_plan", _HINT_FILE)
            return Proposal(repaired, note="repaired the plan in hand")
        return Proposal(
            self._run_untimed(workspace, PLAN), note="its repair failed, so it planned afresh"
        )

    def _run_untimed(self, workspace: "Workspace", plan_name: str, *options: str) -> list[str]:
        return [step for _, step, _ in self._run(workspace, plan_name, *options)]

    def _run(
        self, workspace: "Workspace", plan_name: str, *options: str
    ) -> list[tuple[str, str, str]]:
        """The start, the text and the bracketed duration of each step."""
        command = ["./lpg", *_OPTIONS, "-seed", str(self.seed), "-out", plan_name, *options]
        ended = run_to_end(workspace, command)
        if _ALL_BINDINGS in ended.output and _ALL_BINDINGS not in options:
            return self._run(workspace, plan_name, *options, _ALL_BINDINGS)
        if any(words in ended.output for words in _NO_PLAN):
            raise GaveUp("it takes the task for unsolvable, which is no proof")
        if any(words in ended.output for words in _NO_MEMORY):
            raise GaveUp("out of memory")
        if _NO_INEQUALITIES in ended.output:
            raise Declined(_FREE_DURATION)
        if ended.status != 0:
            raise ended.error("LPG")
        plan = workspace.read(f"{plan_name}_1.SOL")
        if plan is None or "no solution" in plan:
            raise GaveUp("it found no plan")
        return re.findall(_STEP, plan)
