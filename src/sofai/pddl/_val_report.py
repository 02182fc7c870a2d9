"""Verdicts in the words and the layout of VAL, down to the trailing spaces that scripts rely on."""

from __future__ import annotations

import sys
from math import inf

from sofai.errors import InputError
from sofai.pddl._text import read_plan
from sofai.pddl._verdict import with_values

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from sofai._native import Happening, Interlude, Outcome, Unmet
    from sofai.pddl._task import Task
    from sofai.pddl._verdict import Verdict

_EXECUTION_FAULTS = (
    "unmet-precondition",
    "undefined-value",
    "conflicting-effects",
    "wrong-duration",
    "interference",
)
# VAL's name for the part of a step that fails, by its moment.
_FAILING_PARTS = {
    "": "{}",
    "at start": "{} - start",
    "over all": "Invariant for {}",
    "at end": "{} - end",
}
_OPERATORS = {"assign": "assignment", "scale-up": "scale up", "scale-down": "scale down"}
# How much is printed: everything, failures only (-s), or one line a plan (-S).
_FULL, _FAILURES, _VALUES = range(3)


class Report:
    """Checks plan files one by one, and prints as it goes."""

    def __init__(self, task: Task, flags: list[str], tolerance: float) -> None:
        self._style = _FULL
        for flag in flags:  # the last one counts
            self._style = {"-s": _FAILURES, "-S": _VALUES}.get(flag, self._style)
        self.is_full = self._style == _FULL
        self.failed: list[str] = []
        self._task = task
        self._tolerance = tolerance
        self._verbose = "-v" in flags and self._style != _VALUES
        self._advise = self._verbose and "-a" not in flags
        self._metric = task._native.metric()
        self._with_length = "-L" in flags and self._metric is not None
        self._ranking: dict[float | None, list[str]] = {}

    def check(self, path: str) -> None:
        self._say_if_full(f"Checking plan: {path}")
        try:
            self._judge(path, self._task.validate(read_plan(path), tolerance=self._tolerance))
        except InputError as error:
            self._fail(path, "Bad plan file!")
            print(f"sofai-val: {error}", file=sys.stderr)

    def leave_unjudged(self) -> None:
        """Scripts match the lines of -S with their plans, so each plan needs one."""
        if self._style == _VALUES:
            print("unknown")

    def close(self) -> None:
        if self._ranking and self.is_full:
            values = sorted(self._ranking, key=lambda value: inf if value is None else value)
            print("\nSuccessful plans:", end="")
            if self._metric != "minimize":
                values.reverse()
            for value in values:
                print(f"\nValue: {_number(value)}\n {''.join(self._ranking[value])}", end="")
            print()
        if self.failed:
            self._say("\n\nFailed plans:\n " + "".join(f"{path} " for path in self.failed))

    def _judge(self, path: str, verdict: Verdict) -> None:
        if verdict.failed_step and verdict.cause not in _EXECUTION_FAULTS:
            self._fail(path, "Bad plan description!")
            # The step's own text stays out: a script would take prose for our "Plan valid".
            detail = verdict._explained["detail"]
            hint = f" Did you mean '{verdict.hint}'?" if verdict.hint else ""
            self._say(f"Step {verdict.failed_step}, on line {verdict.line}: {detail}.{hint}")
            return
        if self._verbose:
            happenings, outcomes, interludes = self._task._native.replay(
                verdict._plan, inf, self._tolerance
            )
            if verdict._explained["moment"] != "over all" and verdict.cause != "faulty-dynamics":
                checked = len(outcomes) + 1
            else:
                checked = len(outcomes)  # it failed between two happenings
            print("\n".join(_replay_lines(happenings, outcomes, interludes, checked)))
        if not verdict.valid and verdict.cause == "faulty-dynamics":
            self._fail(path, "\nPlan failed to execute")
            if self._advise:
                print(f"\nPlan Repair Advice:\n\n{verdict.reason}")
            return
        if verdict.failed_step or (not verdict.valid and verdict.cause == "interference"):
            self._fail_at_step(path, verdict)
            return
        self._say_if_full("Plan executed successfully - checking goal")
        if verdict.valid:
            self._succeed(path, verdict)
        else:
            self._fail(path, "Goal not satisfied\nPlan invalid")
            self._give_advice("The goal is not satisfied", verdict._explained["goals"])

    def _fail_at_step(self, path: str, verdict: Verdict) -> None:
        found = verdict._explained
        step = _FAILING_PARTS[found["moment"]].format(verdict.step)
        time = verdict.failed_step if found["time"] is None else _number(found["time"])
        if verdict.cause == "interference":
            self._fail(path, "\nPlan failed to execute")
            if self._advise:
                print(f"\nPlan Repair Advice:\n\nMutex violation: {verdict.reason}")
            return
        if self._verbose:
            print(f"Plan failed because of unsatisfied precondition in:\n{step}")
        self._fail(path, "\nPlan failed to execute")
        title = f"{step} has an unsatisfied precondition at time {time}"
        if found["precondition"]:
            self._give_advice(title, found["precondition"])
        elif self._advise:
            print(f"\nPlan Repair Advice:\n\n{title}\n({found['detail'].capitalize()})")

    def _succeed(self, path: str, verdict: Verdict) -> None:
        values = [verdict.value]
        if self._with_length:
            values.insert(0, self._length(verdict))
        elif self._metric is None and self._task._native.is_temporal():
            values = [self._length(verdict)]  # where sofai's own value is the makespan
        shown = "".join(f"{_number(value)} " for value in values)
        self._ranking.setdefault(values[0], []).append(f"{path} {shown}\n")
        self._say_if_full(f"Plan valid\nFinal value: {shown}")
        if self._style == _VALUES:
            print(shown)
        if self._verbose:
            self._list_violations(verdict)

    def _list_violations(self, verdict: Verdict) -> None:
        """VAL has the heading also without a violation, if the metric asks for one."""
        counts: dict[str, int] = {}
        for violation in verdict.violations:
            name = violation.name or ""
            counts[name] = counts.get(name, 0) + 1
        if counts or _reads_violations(self._task.problem_text):
            print("Violations:")
        for name in sorted(counts):
            print(f"\t{name}: {counts[name]}")

    def _length(self, verdict: Verdict) -> int:
        return self._task._native.count_steps(verdict._plan)

    def _fail(self, path: str, message: str) -> None:
        self.failed.append(path)
        print("failed" if self._style == _VALUES else message)

    def _give_advice(self, title: str, conditions: list[Unmet]) -> None:
        if self._advise:
            print(f"\nPlan Repair Advice:\n\n{title}\n{_advice(('all', '', '', conditions), '')}")

    def _say(self, text: str) -> None:
        if self._style != _VALUES:
            print(text)

    def _say_if_full(self, text: str) -> None:
        if self.is_full:
            print(text)


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.10g}"


def _reads_violations(problem: str) -> bool:
    return any("is-violated" in line.partition(";")[0] for line in problem.lower().splitlines())


def _replay_lines(
    happenings: list[Happening], outcomes: list[Outcome], interludes: list[Interlude], checked: int
) -> list[str]:
    """The first `checked` happenings were looked at, and those with an outcome took place."""
    lines = [f"Plan to validate:\n\nPlan size: {len(happenings)}"]
    lines += ("\n".join([f"{_number(time)}:", *events, " "]) for time, events in happenings)
    lines.append("\nPlan Validation details\n-----------------------" if happenings else "")
    between: dict[int, list[str]] = {}
    for place, time, event, outcome in interludes:
        title = "EVENT triggered at" if event else "Checking next happening"
        found = between.setdefault(place, [])
        found.append(f"\n{title} (time {_number(time)})")
        found += [f"Triggered event {event}"] if event else []
        found += _outcome_lines(outcome)
    for place in range(len(outcomes) + 1):
        lines += between.get(place, [])
        if place < min(checked, len(happenings)):
            lines.append(f"\nChecking next happening (time {_number(happenings[place][0])})")
        if place < len(outcomes):
            lines += _outcome_lines(outcomes[place])
    return lines


def _outcome_lines(outcome: Outcome) -> list[str]:
    deletes, adds, assignments = outcome
    lines = [f"Deleting {atom}" for atom in deletes]
    lines += (f"Adding {atom}" for atom in adds)
    for fluent, old, amount, kind in assignments:
        word = _OPERATORS.get(kind, kind)
        lines.append(f"Updating {fluent} ({_number(old)}) by {_number(amount)} {word}")
    return lines


def _advice(unmet: Unmet, indent: str) -> str:
    kind, text, _, parts = unmet
    if kind == "true":
        return f"(Set {text} to true)"
    if kind == "false":
        return f"(Set {text.removeprefix('(not ')[:-1]} to false)"
    if kind == "derived":
        return f"(Satisfy derived predicate {text.replace('(not (', '(NOT (')}!)"
    if not parts:
        return f"(Satisfy {with_values(unmet)})"
    if len(parts) == 1:
        return _advice(parts[0], indent)
    inner = indent + "    "
    opening, word = ("each", "and") if kind == "all" else ("one", "or")
    lines = [f"(Follow {opening} of:", inner + _advice(parts[0], inner)]
    for part in parts[1:]:
        has_parts = bool(part[3])
        gap = f"\n{inner}" if has_parts else ""
        lines.append(f"{inner}{word} {gap}{_advice(part, inner)}")
    return "\n".join([*lines, f"{indent})"])
