"""What the validator says of a plan."""

from __future__ import annotations

from sofai._native import Scored

TYPE_CHECKING = False  # importing typing would slow the start of sofai-val
if TYPE_CHECKING:
    from typing import Any

    from sofai._native import Diagnosis, Unmet
    from sofai.pddl._violation import Violation

_MOST_LISTED = 20  # conditions in one sentence; more would swamp a reader or a prompt
# By the moment at which a step of a timed plan fails. A step that takes no time has none.
_VERBS = {
    "at start": "start at",
    "over all": "go on after",
    "at end": "end at",
    "": "be applied at",
}
_JSON_FIELDS = (
    "valid",
    "failed_step",
    "reason",
    "correctness",
    "value",
    "cause",
    "step",
    "line",
    "hint",
    "failed_literals",
    "unmet_goals",
)


class Verdict(Scored):
    """What `Task.validate` found out about a plan. It is true if the plan is valid.

    `valid`, `failed_step`, `correctness` and `value` are ready at once. The fields that explain a
    failure are worked out on first use, within the time limit that validation had.
    """

    __slots__ = ()

    @property
    def cause(self) -> str | None:
        """The kind of fault, such as "unmet-precondition". docs/validation.md lists them."""
        return self._explained["cause"] or None

    @property
    def step(self) -> str | None:
        """The text of the failing step."""
        return self._explained["step"] or None

    @property
    def line(self) -> int | None:
        """The failing step's line in the plan text."""
        return self._explained["line"] or None

    @property
    def time(self) -> float | None:
        """When a timed plan, or one with simultaneous steps, fails."""
        return self._explained["time"]

    @property
    def hint(self) -> str | None:
        """A name that is close to an unknown one in the failing step."""
        return self._explained["hint"] or None

    @property
    def failed_literals(self) -> list[str]:
        """The parts of the failing step's precondition that do not hold."""
        return _texts(self._explained["precondition"])

    @property
    def unmet_goals(self) -> list[str]:
        """The goals that do not hold after the steps that apply."""
        return _texts(self._explained["goals"])

    @property
    def violations(self) -> list[Violation]:
        """The constraints and preferences that the plan does not meet, the earliest first."""
        if not self._task._native.has_constraints():
            return []
        from sofai.pddl._violation import Violation

        found = self._explained["violations"]
        return [Violation(name or None, text, time) for name, text, time in found]

    @property
    def reason(self) -> str | None:
        """Why the plan is invalid, in one sentence. None for a valid plan."""
        if self.valid:
            return None
        found = self._explained
        if found["cause"] == "violated-constraint":
            unmet = f", and does not reach {_listed(found['goals'])}" if found["goals"] else ""
            return f"The plan violates {self._violated(hard=True)}{unmet}."
        if self.failed_step is None:
            return timed_reason(found)
        return f"Step {self.failed_step}, {fault(found)}"

    def to_json(self) -> dict[str, Any]:
        """All fields, as `sofai validate --json` prints them.

        A temporal task's have `time`, and those of one with preferences or constraints have
        `violations`.
        """
        fields = {name: getattr(self, name) for name in _JSON_FIELDS}
        if self._task._native.has_constraints():
            fields["violations"] = [each._asdict() for each in self.violations]
        return fields | {"time": self.time} if self._task._native.is_temporal() else fields

    def __str__(self) -> str:
        """The whole verdict in plain words, fit for a language model's prompt."""
        if self.valid:
            value = "undefined" if self.value is None else f"{self.value:.15g}"
            given_up = f" It gives up {self._violated(hard=False)}." if self.violations else ""
            return f"The plan is valid. Its value is {value}.{given_up}"
        lines = [f"The plan is invalid. {self.reason}"]
        if self.failed_step is not None and (goals := self._explained["goals"]):
            lines.append(f"Goals not reached before that step: {_listed(goals)}.")
        if any(not each.name and each.time is not None for each in self.violations):
            if self.cause != "violated-constraint":
                lines.append(f"Before that, it violates {self._violated(hard=True)}.")
            lines.append("Correctness: 0, since no further step can make up for that.")
            return "\n".join(lines)
        total = self._task._native.counts()["goals"]
        met = round(self.correctness * total)
        lines.append(f"Correctness: {self.correctness:.3g} ({met} of {total} goals).")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return (
            f"Verdict(valid={self.valid}, failed_step={self.failed_step}, "
            f"correctness={self.correctness}, value={self.value})"
        )

    def _repr_html_(self) -> str:
        from sofai.pddl._display import verdict_html

        return verdict_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Verdict, (self._task, self._plan, self._score, self._time_limit, self._tolerance)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verdict) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash((self.valid, self.failed_step, self.correctness))

    def _violated(self, hard: bool) -> str:
        """Those of one kind, each with its time."""
        has_clock = self._task._native.is_temporal()
        found = [each for each in self.violations if (each.name is None) == hard]
        return _joined([violation_text(each, has_clock) for each in found])

    @property
    def _explained(self) -> Diagnosis:
        if self._diagnosis is None:
            self._diagnosis = self._task._native.explain(
                self._plan, self._time_limit, self._tolerance
            )
        return self._diagnosis


def unjudged(cause: str, path: str, error: Exception) -> dict[str, Any]:
    """The fields of `Verdict.to_json` for a plan file that got no verdict."""
    reason = f"{path}: {str(error).removeprefix(f'{path}: ')}"
    empty: dict[str, Any] = {
        **dict.fromkeys(_JSON_FIELDS),
        "failed_literals": [],
        "unmet_goals": [],
    }
    return {**empty, "valid": False, "cause": cause, "reason": reason}


def fault(found: Diagnosis) -> str:
    """A failing step, and what is wrong with it."""
    step = found["step"].strip()
    if found["time"] is not None:
        return f"{step}, {_timed_fault(found)}."
    if found["precondition"]:
        return f"{step}, cannot be applied: it needs {_listed(found['precondition'])}."
    hint = f" Did you mean '{found['hint']}'?" if found["hint"] else ""
    return f"{step!r}, is wrong: {found['detail']}.{hint}"


def timed_reason(found: Diagnosis) -> str:
    """Why a plan is invalid, in a sentence that gives no step a number."""
    if found["cause"] == "unmet-goals":
        remark = f", and {found['detail']}" if found["detail"] else ""
        return f"Every step applies, but the plan does not reach {_listed(found['goals'])}{remark}."
    if found["cause"] == "faulty-dynamics":
        return f"The plan does not get past time {found['time']:.15g}: {found['detail']}."
    if found["cause"] == "running-step":
        return f"The running step, {fault(found)}"
    if not found["step"]:
        return f"No plan gets past time {found['time']:.15g}: {found['detail']}."
    return f"The step, {fault(found)}"


def _timed_fault(found: Diagnosis) -> str:
    failure = f"cannot {_VERBS[found['moment']]} time {found['time']:.15g}"
    if not found["precondition"]:
        return f"{failure}: {found['detail']}"
    span = " over all" if found["moment"] == "over all" else ""
    remark = f", and {found['detail']}" if found["detail"] else ""
    return f"{failure}: it needs {_listed(found['precondition'])}{span}{remark}"


def violation_text(violation: Violation, has_clock: bool) -> str:
    _, text, time = violation
    if time is None:
        return text
    if has_clock:
        return f"{text} at time {time:.15g}"
    return f"{text} at step {time:.15g}" if time else f"{text} from the start"


def _texts(conditions: list[Unmet]) -> list[str]:
    return list(dict.fromkeys(unmet[1] for unmet in conditions))


def with_values(unmet: Unmet) -> str:
    """The condition, and the values of the fluents that it reads."""
    _, text, values, _ = unmet
    return f"{text} where {values}" if values else text


def _listed(conditions: list[Unmet]) -> str:
    return _joined(list(dict.fromkeys(map(with_values, conditions))))


def _joined(texts: list[str]) -> str:
    """The texts as "a, b and c"."""
    if len(texts) > _MOST_LISTED:
        texts[_MOST_LISTED:] = [f"{len(texts) - _MOST_LISTED} more"]
    *others, last = texts
    return f"{', '.join(others)} and {last}" if others else last
