"""The judge that the agent is given. An answer is the text of a model."""

from dataclasses import dataclass, field

from sofai._llm.transcript import Transcript
from sofai.core import Budget, Judgement
from sofai.csp._failures import LIMIT_FAULTS
from sofai.csp._problem import Problem
from sofai.csp._report import Report
from sofai.csp._verification import Verifier
from sofai.errors import InputError, ToolError


@dataclass(slots=True)
class ModelJudge:
    """Verifies the models of one run. Each is run once, however often it is asked about."""

    verifier: Verifier
    transcript: Transcript
    # The setting that won before for a stored model, by its text.
    favourites: dict[str, str] = field(default_factory=dict)
    # Whether a model must also answer the asked instance within the limits.
    needs_answer: bool = False
    reports: dict[str, Report] = field(default_factory=dict)
    # The agent goes on past an exception, so one that the user must hear of is kept here.
    error: InputError | ToolError | None = None

    def __call__(self, problem: Problem, source: str, budget: Budget) -> Judgement[str]:
        report = self.report(problem, source, budget)
        if self.accepts(problem, report):
            return Judgement(source, 1.0)
        # A rejected model may have passed every test, so the extra 1 keeps its quality below 1.
        passed = sum(run.passed for run in report.runs)
        quality = passed / (len(problem.tests) + 1)
        return Judgement(source, quality, str(report.faults[0]))

    def accepts(self, problem: Problem, report: Report) -> bool:
        return report.valid if self.needs_answer else is_acceptable(problem, report)

    def report(self, problem: Problem, source: str, budget: Budget) -> Report:
        if source not in self.reports:
            try:
                report = self.verifier.verify(problem, source, budget, self.favourites.get(source))
            except (InputError, ToolError) as error:
                self.error = error
                raise
            self.reports[source] = report
            self.transcript.write("verdict", model=source, report=report.to_json())
        return self.reports[source]


def is_acceptable(problem: Problem, report: Report) -> bool:
    """Whether the model has no fault to repair.

    The instance that the user asked for may just be too big, so a limit that it exceeds is none.
    """
    for fault in report.faults:
        on_asked_instance = fault.test is not None and problem.tests[fault.test].asked
        if not (on_asked_instance and fault.kind in LIMIT_FAULTS):
            return False
    return True
