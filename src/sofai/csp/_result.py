"""What `solve` returns."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from sofai._llm.text import printable
from sofai.core import Status, Trace
from sofai.csp._answer import HasSolutions
from sofai.csp._child import AS_WRITTEN
from sofai.csp._report import SHORT_WIDTH, Conflict, brief


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(HasSolutions):
    """The outcome of `solve`. It prints as `sofai csp solve` shows it.

    Attributes:
        problem: The problem's name.
        status: Solved, timeout or failed, or unsolvable if the model finds that the instance has
            no solution.
        model: The text of the model that passed the tests, or None if there is none.
        instance: The instance that was asked for, or else that of the first test.
        solutions: What the model gave on that instance, or None if it gave nothing. With
            `find` set to "one", the list holds one solution at most.
        tested: False if the instance is none of the tests'. Its solutions then passed the
            problem's check, but no count confirms that they are all.
        solver: Who gave the model: "stored", "fast-llm", "repair", "speed-up" or "translate".
        system: 1 if that is a fast solver, and 2 if it is a slow one.
        seconds: The time that the agent took.
        rounds: The replies from both LLMs.
        requests: The requests to their servers, with retries.
        messages: The prompts, replies and pieces of feedback, each counted once.
        tool_calls: The tool calls in the replies.
        prompt_tokens: The tokens sent, over all requests.
        completion_tokens: The tokens received.
        tokens: The sum of those two.
        feedback: Why `solutions` is None. Otherwise it is empty.
        error: The failure of the server or the sandbox that ended the run, if there was one.
        transcript: The file in which the run was recorded, if there is one.
        trace: What each solver did, and how the agent decided.
        find: Whether "one" solution or "all" were asked for.
        optimal: True if the solutions are proved optimal, and False if one is only the best that
            was found. None if nothing is optimised.
        objective: The problem's objective for the one best solution, or None.
        warnings: What the tests leave open, and what looks like a mistake in the model.
        checked_against: "tests", or "drafted checker" if an LLM wrote the tests. The model is then
            not verified.
        draft: The problem file that was drafted from a description, if one was saved.
        library: The library of the model, "pychoco" or "cp-sat", or None if there is no model.
        setting: The setting of the solver that gave the solutions of an asked instance, or None.
        conflict: If there is no solution, the constraints that conflict, as in a `Report`.
    """

    problem: str
    status: Status
    model: str | None
    instance: dict[str, Any]
    solutions: list[Any] | None = field(repr=False)
    tested: bool
    solver: str | None
    system: int | None
    seconds: float
    rounds: int
    requests: int
    messages: int
    tool_calls: int
    prompt_tokens: int
    completion_tokens: int
    tokens: int
    feedback: str
    error: str | None
    transcript: str | None
    trace: Trace[str] = field(repr=False)
    find: str = "all"
    optimal: bool | None = None
    objective: float | None = None
    warnings: list[str] = field(default_factory=list)
    checked_against: str = "tests"
    draft: str | None = None
    library: str | None = None
    setting: str | None = None
    conflict: Conflict | None = None

    def to_json(self) -> dict[str, Any]:
        """The object that `sofai csp solve --json` prints."""
        values = {member.name: getattr(self, member.name) for member in fields(self)}
        values["conflict"] = self.conflict and asdict(self.conflict)
        return values | {"status": self.status.value, "trace": self.trace.to_json()}

    def __str__(self) -> str:
        return self.text()

    def text(self, *, as_table: bool = False) -> str:
        """What `sofai csp solve` prints. With `--table`, that leaves out the model."""
        lines = [] if as_table and self.model else [self.model or self.feedback]
        answered_by = ""
        if self.solutions is not None:
            lines += [self._heading(self.solutions), *self._listed(as_table)]
            answered_by = f" by {self.solver} (S{self.system})"
            if self.setting not in (None, AS_WRITTEN):
                answered_by += f" with {self.setting}"
            if not self.solutions:
                answered_by = f", as shown{answered_by}"
        elif self.model:
            lines.append(self.feedback)
        lines += [f"warning: {warning}" for warning in self.warnings]
        if self.draft:
            lines.append(
                f"The drafted problem file is {self.draft}. Read it, and adopt or mend it."
            )
        if self.model and self.checked_against != "tests":
            answered_by += f", checked only against a {self.checked_against},"
        lines.append(
            f"{self.problem}: {self.status}{answered_by} in {self.seconds:.1f} s; "
            f"rounds {self.rounds}, messages {self.messages}, tool calls {self.tool_calls}, "
            f"tokens {self.tokens}"
        )
        return printable("\n".join(lines))

    def _heading(self, solutions: list[Any]) -> str:
        instance = brief(self.instance, SHORT_WIDTH)
        if not solutions:
            why = self.conflict or "No set of conflicting constraints could be named."
            return f"There is no solution of {instance}: the instance is infeasible.\n{why}"
        if self.find == "one":
            return self._heading_of_one(instance)
        noun = "solution" if len(solutions) == 1 else "solutions"
        caveat = "" if self.tested else " (no test says how many there should be)"
        return f"{len(solutions)} {noun} of {instance}{caveat}:"

    def _heading_of_one(self, instance: str) -> str:
        if self.optimal is None:
            return f"One solution of {instance}:"
        value = "" if self.objective is None else f", with the objective {self.objective}"
        if self.optimal:
            return f"An optimal solution of {instance}{value}:"
        return f"The best solution found of {instance}{value}, not proved optimal:"
