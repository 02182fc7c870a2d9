"""The judge of a draft. What it finds is the feedback of the syntax and the semantics loop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from sofai._llm.text import printable
from sofai.core import Budget, Judgement, Status
from sofai.pddl import Task, Verdict, loads
from sofai.pddl._check import check_texts, with_excerpt
from sofai.pddl._internal import has_constraints, metric_of
from sofai.planning._formalize import prompts
from sofai.planning._formalize.additions import avoid_additions
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.plan_tests import PlanTest, PlanTests, steps_in
from sofai.planning._formalize.weakening import weakenings
from sofai.planning._planner import Planner
from sofai.planning._result import Result

# A plan that fails for one of these has not been held against any rule.
_CAUSES_OF_FORM = (
    *("unknown-action", "unknown-object", "wrong-argument-count", "not-a-step", "missing-time"),
)

# The qualities of drafts, by which the agent sees whether the rounds get any further.
_MOST_IF_UNREADABLE = 0.2
_MOST_WITH_FAULTS = 0.9
_ONLY_DOUBTS = 0.95


class Fault(NamedTuple):
    kind: Literal["error", "test", "no plan", "goal", "weakening"]
    text: str


class Doubt(NamedTuple):
    """What may be meant. It is sent back once, and is a warning if it stays."""

    key: str  # It is the same in the next draft, whose lines may have moved.
    text: str


@dataclass(slots=True)
class Report:
    draft: Draft
    faults: list[Fault] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # for the user alone
    failed_tests: list[tuple[PlanTest, Verdict]] = field(default_factory=list)
    idle_tests: list[PlanTest] = field(default_factory=list)  # They failed by their form alone.
    planning: Result | None = None  # It is None if the draft cannot be read.
    avoids_additions: bool = False  # Its own best plan rests on what no test calls for.
    quality: float = 0.0

    @property
    def plan(self) -> list[str] | None:
        return self.planning.plan if self.planning else None

    @property
    def is_only_unsolvable(self) -> bool:
        """Whether it is proved to have no plan, and has no other fault."""
        is_proved = self.planning is not None and self.planning.status is Status.UNSOLVABLE
        return is_proved and len(self.faults) == 1

    @property
    def warnings(self) -> list[str]:
        return [*(doubt.text for doubt in self.doubts), *self.remarks]


class DraftJudge:
    """The judge of one run. It remembers the drafts so far, and the doubts that it has voiced."""

    def __init__(
        self, tests: PlanTests, plan_limit: float, seed: int, on_report: Callable[[Report], None]
    ) -> None:
        self.tests = tests
        self.reports: list[Report] = []  # against these tests
        self.given_domains: set[str] = set()  # which no LLM of this run wrote
        self.stored: Draft | None = None
        # An LLM overlooks plans, so its word that there is none counts once it has been shown one.
        self.is_impossibility_confirmed = False
        self._plan_limit = plan_limit
        self._on_report = on_report
        self._planner = Planner(s1="none", s2="search", practice="off", seed=seed)
        self._earlier: dict[Draft, Result | None] = {}  # each with its planning
        self._voiced: set[str] = set()

    def __call__(self, description: str, draft: Draft, budget: Budget) -> Judgement[Draft]:
        report = self._report(draft, budget)
        self.reports.append(report)
        self._on_report(report)
        if draft != self.stored:
            own_domain = "" if draft.domain in self.given_domains else draft.domain
            self._earlier[Draft(own_domain, draft.problem)] = report.planning
        if report.quality == 1:
            return Judgement(draft, 1.0)
        self._voiced.update(doubt.key for doubt in report.doubts)
        faults = [fault.text for fault in report.faults]
        doubts = [doubt.text for doubt in report.doubts]
        return Judgement(draft, report.quality, printable(prompts.findings(faults, doubts)))

    @property
    def best(self) -> Report | None:
        """The latest of those that got furthest."""
        return max(reversed(self.reports), key=lambda report: report.quality, default=None)

    def _report(self, draft: Draft, budget: Budget) -> Report:
        report = Report(draft)
        self._check(report, budget)
        if report.faults:
            report.quality = _MOST_IF_UNREADABLE / (1 + len(report.faults))
            return report
        task = loads(*draft, time_limit=budget.left)
        self._run_tests(report, task, budget)
        self._plan(report, task, budget)
        self._examine_goal(report, task, budget)
        # While a plan that must be valid fails, the tests cannot tell which changes they call for.
        if not any(test.is_valid for test, _ in report.failed_tests):
            self._avoid_additions(report, task, budget)
            self._find_weakenings(report, budget)
        self._hold_plan_against_drafted_tests(report, task, budget)
        report.quality = self._quality(report)
        return report

    def _quality(self, report: Report) -> float:
        if not report.faults:
            are_voiced = all(doubt.key in self._voiced for doubt in report.doubts)
            return 1.0 if are_voiced or report.draft == self.stored else _ONLY_DOUBTS
        if any(fault.kind == "weakening" for fault in report.faults):
            return _MOST_IF_UNREADABLE  # It is no progress, and must not be what a run leaves.
        return _MOST_IF_UNREADABLE + (_MOST_WITH_FAULTS - _MOST_IF_UNREADABLE) / len(report.faults)

    def _check(self, report: Report, budget: Budget) -> None:
        """What a given domain is told of by itself is not the LLM's to mend."""
        domain, problem = report.draft
        is_given = domain in self.given_domains
        its_own = {finding.message for finding in check_texts(domain)} if is_given else set()
        for finding in check_texts(domain, [problem], min(self._plan_limit, budget.left)):
            text = with_excerpt(finding, domain, problem)
            is_of_domain = finding.file == "<domain>"
            if finding.severity == "error":
                report.faults.append(Fault("error", text))
            elif finding.message in its_own and is_of_domain:
                report.remarks.append(text)
            else:
                report.doubts.append(Doubt(finding.message, text))
                if is_given and is_of_domain and finding.severity == "note":
                    self._voiced.add(finding.message)  # An idle action is not worth a round.

    def _run_tests(self, report: Report, task: Task, budget: Budget) -> None:
        for test in self.tests.plans:
            verdict = task.validate(test.text, time_limit=budget.left)
            is_idle = not test.is_valid and verdict.cause in _CAUSES_OF_FORM
            if is_idle:
                report.idle_tests.append(test)
                text = prompts.idle_test(test, verdict)
                if self.tests.are_drafted:
                    report.faults.append(Fault("test", text))
                else:
                    report.doubts.append(Doubt(test.name, text))
            elif verdict.valid != test.is_valid:
                report.failed_tests.append((test, verdict))
                report.faults.append(Fault("test", prompts.failed_test(test, verdict)))

    def _plan(self, report: Report, task: Task, budget: Budget) -> None:
        failed = [test for test, _ in report.failed_tests]
        passed = [test for test in self.tests.valid if test not in failed]
        report.planning = self._solve(task, passed, budget)
        if report.plan is None:
            report.faults.append(Fault("no plan", prompts.no_plan(report.planning)))

    def _solve(self, task: Task, passed: list[PlanTest], budget: Budget) -> Result:
        """If the search finds no plan in time, it starts again from a test that is one."""
        result = self._planner.solve(task, min(self._plan_limit, budget.left), stop=budget.stop)
        if result.status is Status.TIMEOUT and passed:
            seconds = min(self._plan_limit, budget.left)
            result = self._planner.solve(task, seconds, passed[0].text, stop=budget.stop)
        if result.plan is None:
            budget.check()
        return result

    def _examine_goal(self, report: Report, task: Task, budget: Budget) -> None:
        """A goal that asks too little shows in plans that are valid before they are done."""
        if has_constraints(task) or metric_of(task) == "maximize":
            return  # There, further steps can be worth taking.
        valid = self.tests.valid
        if not task.validate([], time_limit=budget.left).valid:
            report.doubts.extend(self._needless_last_steps(task, budget))
        elif not valid:
            report.doubts.append(Doubt(prompts.GOAL_HOLDS, prompts.GOAL_HOLDS))
        elif all(test.steps for test in valid):
            report.faults.append(Fault("goal", prompts.GOAL_HOLDS))

    def _needless_last_steps(self, task: Task, budget: Budget) -> Iterator[Doubt]:
        if self.tests.have_durations:  # The last line need not be the step that ends last.
            return
        for test in self.tests.valid:
            if test.steps and task.validate(test.without_last_step(), time_limit=budget.left).valid:
                text = prompts.needless_last_step(test)
                yield Doubt(text, text)

    def _avoid_additions(self, report: Report, task: Task, budget: Budget) -> None:
        """The facts of a draft with errors are no measure, since one of them may be misspelt."""
        planning = report.planning
        if planning is None or planning.plan is None:
            return

        def find_plan(cautious_task: Task) -> list[str] | None:
            plan = self._solve(cautious_task, self.tests.valid, budget).plan
            is_valid = plan is not None and task.validate(plan, time_limit=budget.left).valid
            return plan if is_valid else None

        readable = [draft for draft, result in self._earlier.items() if result is not None]
        plan, avoided, called_for = avoid_additions(
            report.draft, planning.plan, readable, self.tests, find_plan, budget
        )
        if plan is None:
            text = f"{prompts.listed(avoided)}, though no test calls for that"
            report.faults.append(Fault("weakening", prompts.weakened(text)))
        elif avoided:
            cost = task.validate(plan, time_limit=budget.left).value
            is_optimal = planning.optimal and cost == planning.cost
            report.planning = replace(planning, plan=plan, cost=cost, optimal=is_optimal)
            report.avoids_additions = True
            report.doubts.append(Doubt("additions", prompts.avoided(avoided)))
        if called_for and self.tests.are_drafted:
            report.remarks.append(prompts.called_for(prompts.listed(called_for)))

    def _find_weakenings(self, report: Report, budget: Budget) -> None:
        if report.plan is None:
            return
        refused, allowed = weakenings(report.draft, report.plan, self._earlier, self.tests, budget)
        report.faults.extend(Fault("weakening", prompts.weakened(text)) for text in refused)
        report.remarks.extend(map(prompts.called_for, allowed))
        # This holds for changes of every kind, also for those that the comparison does not see.
        had_no_plan = any(each.is_only_unsolvable for each in self.reports)
        if had_no_plan and not self.tests.valid and not report.faults:
            report.faults.append(Fault("weakening", prompts.weakened(prompts.HAD_NO_PLAN)))

    def _hold_plan_against_drafted_tests(self, report: Report, task: Task, budget: Budget) -> None:
        """They list all the actions that there are, and may say that no plan exists."""
        if report.plan is None or not self.tests.are_drafted:
            return
        if report.draft.domain not in self.given_domains:
            used = {step[0] for step in steps_in("\n".join(report.plan))}
            for name in sorted(used - self.tests.action_names):
                report.faults.append(Fault("test", prompts.unlisted_action(name)))
        if self.tests.impossible and not self.is_impossibility_confirmed:
            report.remarks.append(prompts.said_to_be_impossible(self.tests.impossible))
        elif self.tests.impossible:
            text = prompts.as_impossible(report.plan, self.tests.impossible)
            test = PlanTest("that was found", text, is_valid=False)
            verdict = task.validate(report.plan, time_limit=budget.left)
            report.failed_tests.append((test, verdict))
            report.faults.append(Fault("test", prompts.failed_test(test, verdict)))
