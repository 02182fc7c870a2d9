"""What verification finds."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from sofai._llm.text import printable
from sofai.csp._answer import HasSolutions
from sofai.csp._child import AS_WRITTEN

# Later faults tend to follow from the first ones, and each line of feedback costs tokens.
MOST_LISTED = 8

# The widths at which JSON is cut off, by where it stands.
_ROW_WIDTH = 70  # An instance in a row of the report, which should fit a terminal.
SHORT_WIDTH = 100  # A name or an instance inside a sentence.
_SOLUTION_WIDTH = 300  # A counterexample.
_INSTANCE_WIDTH = 1000  # The instance that failed, which the LLM needs whole if it can be.


def brief(value: Any, width: int = _SOLUTION_WIDTH) -> str:
    """The value as JSON, cut off after `width` characters."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= width else text[:width] + "..."


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing that is wrong with a model, or that is worth a warning.

    Attributes:
        kind: A fixed word for programs, such as "unposted", "timeout" or "missing".
        message: The fault in plain words.
        line: The line of the model, where one is to blame.
        test: The index in `Report.runs` of the run that showed the fault, if one did.
        counterexample: The solution that is wrong, missing or repeated, if the tests can name one.
    """

    kind: str
    message: str
    line: int | None = None
    test: int | None = None
    counterexample: Any = None

    def __str__(self) -> str:
        place = f"line {self.line}: " if self.line else ""
        return printable(place + self.message)


@dataclass(frozen=True, slots=True)
class Conflicting:
    """One line of a model that has a part in a conflict.

    `code` is its statement, after the loops around it. `count` of the constraints that it posts
    take part, and `cases` has the values of the loops' variables for them.
    """

    line: int
    comment: str
    code: list[str]
    count: int
    cases: list[str]

    def __str__(self) -> str:
        lines = [f"- line {self.line}" + (f": {self.comment}" if self.comment else "")]
        lines += ["    " * depth + text for depth, text in enumerate(self.code, 1)]
        if self.cases:
            rest = len(self.cases) - MOST_LISTED
            more = f"; and {rest} more" if rest > 0 else ""
            lines.append(f"  with {'; '.join(self.cases[:MOST_LISTED])}{more}")
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class Conflict:
    """Constraints that cannot all hold. It is `minimal` if they can once any one is dropped."""

    constraints: list[Conflicting]
    minimal: bool

    def __str__(self) -> str:
        if not self.constraints:
            return "The bounds of the model's variables allow no solution."
        lines = ["These constraints cannot all hold, within the bounds of the variables:"]
        lines += map(str, self.constraints)
        if not self.minimal:
            lines.append("Fewer of them may conflict too. --instance-limit gives that more time.")
        return printable("\n".join(lines))


@dataclass(frozen=True, slots=True)
class Try:
    """The model under one setting of its solver. It came across `found` solutions."""

    setting: str
    seconds: float
    found: int
    outcome: str

    def __str__(self) -> str:
        return f"{self.setting} {self.outcome} in {self.seconds:.1f} s"


@dataclass(frozen=True, slots=True)
class Run:
    """The model on one instance. `solutions` is None if it gave none that could be judged.

    `optimal` is None where nothing is optimised. `objective` is that of the first solution, if one
    best solution was asked for. On an asked instance, `setting` is the one of the `tries` that
    gave the result.
    """

    instance: dict[str, Any]
    passed: bool
    solutions: list[Any] | None
    seconds: float
    optimal: bool | None = None
    objective: float | None = None
    setting: str | None = None
    tries: tuple[Try, ...] = ()
    is_refuted: bool = False  # The model ran one search, and that found no solution.


@dataclass(frozen=True, slots=True)
class Report(HasSolutions):
    """The verdict on a model, which `verify` returns. It prints as `sofai csp verify` shows it.

    Attributes:
        problem: The problem's name.
        stage: Where the model failed: "syntax", "run" or "semantics". None if it is verified.
        faults: Why the model is rejected. Verification ends at the first instance that fails.
        warnings: What looks like a mistake, though a correct model may do it too.
        runs: One for each instance that was run, with its `instance`, `passed`, `solutions`,
            `seconds`, `optimal`, `objective`, `setting` and `tries`.
        sandbox: The sandbox that was used.
        seconds: The time that verification took.
        drafted: Whether an LLM drafted the tests. A model that passes those is not verified.
        library: The library that the model was run with.
        solutions: What a valid model gave on the instance that was asked for, or else on the first.
        conflict: If an instance was asked for and has no solution, the constraints that conflict.
            It has `minimal` and `constraints`, each with its `line`, `comment`, `code`, `count`
            and `cases`.
    """

    problem: str
    stage: str | None
    faults: list[Fault]
    warnings: list[Fault]
    runs: list[Run] = field(repr=False)
    sandbox: str
    seconds: float
    drafted: bool = False
    library: str = "pychoco"
    solutions: list[Any] | None = field(default=None, repr=False)
    conflict: Conflict | None = None

    @property
    def valid(self) -> bool:
        """Whether the model passed every test."""
        return not self.faults

    @property
    def status(self) -> str:
        """One of "verified", "rejected" and, for a model that passes a draft, "agreed"."""
        if not self.valid:
            return "rejected"
        return "agreed" if self.drafted else "verified"

    @property
    def feedback(self) -> str:
        """The faults and their likely causes, in plain words. It is empty for a verified model."""
        if self.valid:
            return ""
        lines = []
        failed_run = self.faults[0].test
        if failed_run is not None:
            instance = brief(self.runs[failed_run].instance, _INSTANCE_WIDTH)
            lines.append(f"On the instance {instance}:")
        lines += [f"- {fault}" for fault in self.faults[:MOST_LISTED]]
        if len(self.faults) > MOST_LISTED:
            lines.append(f"- and {len(self.faults) - MOST_LISTED} more")
        lines += [f"- possible cause: {warning}" for warning in self.warnings[:MOST_LISTED]]
        return "\n".join(lines)

    def run_on(self, instance: dict[str, Any]) -> Run | None:
        """The first run on this instance, if there was one."""
        return next((run for run in self.runs if run.instance == instance), None)

    def to_json(self) -> dict[str, Any]:
        """The object that `sofai csp verify --json` prints."""
        return {
            "problem": self.problem,
            "status": self.status,
            "valid": self.valid,
            "stage": self.stage,
            "feedback": self.feedback,
            "faults": [asdict(fault) for fault in self.faults],
            "warnings": [asdict(warning) for warning in self.warnings],
            "runs": [
                {
                    "instance": run.instance,
                    "passed": run.passed,
                    "count": None if run.solutions is None else len(run.solutions),
                    "seconds": run.seconds,
                    "optimal": run.optimal,
                    "objective": run.objective,
                    "setting": run.setting,
                    "tries": [asdict(each) for each in run.tries],
                }
                for run in self.runs
            ],
            "sandbox": self.sandbox,
            "seconds": self.seconds,
            "library": self.library,
            "solutions": self.solutions,
            "conflict": self.conflict and asdict(self.conflict),
        }

    def __str__(self) -> str:
        return self.text()

    def text(self, *, as_table: bool = False) -> str:
        """What `sofai csp verify` prints, with or without `--table`."""
        stage = f" ({self.stage})" if self.stage else ""
        lines = [f"{self.problem}: {self.status}{stage}"]
        for run in self.runs:
            verdict = "pass" if run.passed else "FAIL"
            count = "no result" if run.solutions is None else f"{len(run.solutions)} found"
            if run.setting and run.objective is not None:
                count += f", objective {run.objective}" + (", optimal" if run.optimal else "")
            if run.optimal is False:
                count += ", not proved optimal"
            if run.passed and run.setting not in (None, AS_WRITTEN):
                count += f", by {run.setting}"
            lines.append(f"  {verdict}  {brief(run.instance, _ROW_WIDTH)}: {count}")
        is_only_answer = len(self.solutions or []) == 1 and any(run.setting for run in self.runs)
        if as_table or is_only_answer:
            lines += map(printable, self._listed(as_table))
        if self.conflict:
            lines.append(f"The instance has no solution. {self.conflict}")
        if self.valid:
            lines += [f"warning: {warning}" for warning in self.warnings]
        else:
            lines.append(self.feedback)
        return "\n".join(lines)
