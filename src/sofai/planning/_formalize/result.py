"""What `formalize` returns."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from sofai._llm.text import printable
from sofai.core import Status, Trace
from sofai.pddl import Task, loads
from sofai.pddl._text import timed_parts

USERS_TESTS = "tests"
DRAFTED_TESTS = "drafted tests"


@dataclass(frozen=True, kw_only=True)
class Formalization:
    """A domain and a problem for a description, with a plan.

    Attributes:
        status: Solved, unsolvable, timeout or failed. It is unsolvable only if no test is a plan,
            and the PDDL passes the others and is proved to have none.
        verified: Whether it is solved, and has passed the user's own tests, none of them only by
            an unknown name. A plan without steps also needs a valid test.
        checked_against: "tests", or "drafted tests" if an LLM wrote them.
        domain: The domain's text. Unless the status is solved, it is that of the best draft, or
            None if there was none.
        problem: The same for the problem.
        plan: The steps, or None unless the status is solved.
        sentences: Each of those steps in the description's words.
        cost: The plan's `:metric`, or its length without one.
        optimal: Whether no plan of this PDDL is better, by proof.
        valid: The tests that must be valid, each as the text of a plan.
        invalid: The tests that must not be.
        warnings: What looks like a mistake in the PDDL, and what the tests leave open.
        feedback: Why there is no plan. Otherwise it is empty.
        error: The failure of a server that ended the run, if there was one.
        solver: Who gave the PDDL: "stored", "stored-domain", "fast-llm" or "repair".
        system: 1 if that is a fast solver, and 2 if it is a slow one.
        seconds: The time of the whole run.
        rounds: The replies from all LLMs.
        tokens: The tokens sent and received.
        folder: Where the files were saved, if they were.
        trace: What each solver did, and how the agent decided.
    """

    status: Status
    verified: bool = False
    checked_against: str
    domain: str | None = field(default=None, repr=False)
    problem: str | None = field(default=None, repr=False)
    plan: list[str] | None = None
    sentences: list[str] | None = None
    cost: float | None = None
    optimal: bool = False
    valid: list[str] = field(default_factory=list, repr=False)
    invalid: list[str] = field(default_factory=list, repr=False)
    warnings: list[str] = field(default_factory=list)
    feedback: str = ""
    error: str | None = None
    solver: str | None = None
    system: int | None = None
    seconds: float
    rounds: int
    tokens: int
    folder: str | None = None
    trace: Trace[Any] = field(repr=False)

    @cached_property
    def task(self) -> Task | None:
        """The PDDL as a task, if it has passed the tests."""
        has_passed = self.status in (Status.SOLVED, Status.UNSOLVABLE)
        return (
            loads(self.domain, self.problem)
            if has_passed and self.domain and self.problem
            else None
        )

    def to_json(self) -> dict[str, Any]:
        """The object that `sofai formalize --json` prints."""
        values = {member.name: getattr(self, member.name) for member in fields(self)}
        return values | {"status": self.status.value, "trace": self.trace.to_json()}

    def __str__(self) -> str:
        paragraphs = [
            self.feedback if self.plan is None else "\n".join(self._told()),
            "\n".join(f"Warning: {warning}" for warning in self.warnings),
            "\n".join(filter(None, (self._assurance(), self._whereabouts(), self._summary()))),
        ]
        return printable("\n\n".join(filter(None, paragraphs)))

    def _repr_html_(self) -> str:
        from sofai._html import display, properties
        from sofai.planning._display import plan_html

        summary = properties(
            [
                ("Tests", self._assurance()),
                ("Reason", self.feedback),
                ("Warnings", "\n".join(self.warnings)),
                ("Files", self.folder),
                ("Run", self._summary()),
            ]
        )
        return display(
            self.status.capitalize(), summary, plan_html(self.plan or [], self.sentences)
        )

    def _told(self) -> list[str]:
        if not self.plan or not self.sentences:
            return ["Nothing needs to be done."]
        pairs = zip(self.plan, self.sentences, strict=True)
        return [f"{at}. {_when(line)}{sentence}" for at, (line, sentence) in enumerate(pairs, 1)]

    def _assurance(self) -> str:
        if self.status not in (Status.SOLVED, Status.UNSOLVABLE):
            whose = "your tests" if self.checked_against == USERS_TESTS else "drafted tests"
            return f"Not verified: no draft was accepted against {whose}."
        counts = f"{len(self.valid)} that must be valid, and {len(self.invalid)} that must not"
        if self.verified:
            return f"Verified against your tests: {counts}."
        if self.checked_against == USERS_TESTS:
            return f"Not verified, though checked against your tests: {counts}."
        return f"Not verified: checked only against tests that an LLM drafted, {counts}."

    def _whereabouts(self) -> str:
        return f"The files are in {self.folder}, for you to read." if self.folder else ""

    def _summary(self) -> str:
        summary = str(self.status)
        if self.solver:
            summary += f" by {self.solver} (S{self.system})"
        summary += f" in {self.seconds:.1f} s"
        if self.cost is not None:
            summary += f": cost {self.cost:.15g}" + ", which is optimal" * self.optimal
        return f"{summary}; rounds {self.rounds}, tokens {self.tokens}"


def _when(line: str) -> str:
    start, _, length = timed_parts(line)
    if not start:
        return ""
    if not float(length or 0):
        return f"At {float(start):.10g}: "
    return f"From {float(start):.10g} to {float(start) + float(length):.10g}: "
