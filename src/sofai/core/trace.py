"""The record of one problem: what each solver proposed, and why the agent chose as it did."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any, Generic

from sofai._records import field, fields, record
from sofai.core.solver import A

Slice = tuple[str, int, float, float]


class Status(StrEnum):
    """How a problem ended."""

    SOLVED = "solved"
    PARTIAL = "partial"
    UNSOLVABLE = "unsolvable"
    TIMEOUT = "timeout"
    FAILED = "failed"
    UNJUDGED = "unjudged"


class Outcome(StrEnum):
    """How one solver's turn ended."""

    PROPOSED = "proposed"
    DECLINED = "declined"
    GAVE_UP = "gave up"
    UNSOLVABLE = "unsolvable"
    TIMEOUT = "timeout"
    CRASHED = "crashed"
    NOT_JUDGED = "not judged"


_FAILURES = {
    Outcome.DECLINED: "was passed over",
    Outcome.GAVE_UP: "gave up after {}",
    Outcome.UNSOLVABLE: "proved in {} that there is no solution",
    Outcome.TIMEOUT: "ran out of time after {}",
    Outcome.CRASHED: "crashed after {}",
    Outcome.NOT_JUDGED: "answered in {}, but the judge crashed",
}
_HEADINGS = ("Who", "Outcome", "Time", "Quality", "Cost", "Money", "Remark")
_LEAST_SHARE = 0.01  # a trace's text leaves out the workers that did less


def duration(seconds: float) -> str:
    if seconds < 0.9995:  # three digits would round anything longer to 1000 ms
        return f"{seconds * 1e3:.3g} ms"
    return f"{seconds:.1f} s"


def exact_duration(seconds: float) -> str:
    """For the ticks of an axis, where a rounded time would stand at the wrong place."""
    for unit, scale in (("s", 1.0), ("ms", 1e3), ("µs", 1e6)):
        if round(abs(seconds) * scale, 9) >= 1:
            return f"{seconds * scale:,.10g} {unit}"
    return f"{seconds * 1e6:.10g} µs" if seconds else "0"


def _list_shares(shares: dict[str, float]) -> str:
    listed = [f"{worker} {share:.0%}" for worker, share in shares.items() if share >= _LEAST_SHARE]
    return ", ".join(listed)


@record
class Attempt(Generic[A]):
    """One solver's turn, or all the slices of a resumable one.

    `answer`, `quality` and `cost` are the judge's. `improving` marks a turn that started from a
    fully correct answer. `saving` is the share of this answer's cost that such turns then saved, or
    None if they were not tried. If the solver has several workers, `worker` found the answer, and
    `shares` has each one's share of the solver's work until then, the largest first.

    `round` counts a solver's answers to feedback, and `money` is what it spent. Where phase 1
    doubted an answer that the judge had passed, `agreed` says whether S2 then gave the same.
    """

    solver: str
    system: int
    outcome: Outcome
    seconds: float
    answer: A | None = None
    confidence: float = 0.0
    quality: float = 0.0
    note: str = ""
    cost: float | None = None
    improving: bool = False
    saving: float | None = None
    worker: str | None = None
    shares: dict[str, float] | None = None
    round: int = 1
    money: float = 0.0
    agreed: bool | None = None

    def __str__(self) -> str:
        if self.outcome is Outcome.PROPOSED and self.improving:
            what = f"found an answer of cost {self.cost:.15g} in {duration(self.seconds)}"
        elif self.outcome is Outcome.PROPOSED:
            what = (
                f"answered in {duration(self.seconds)} with confidence {self.confidence:.2f}; "
                f"the answer's quality is {self.quality:.3g}"
            )
        else:
            what = _FAILURES[self.outcome].format(duration(self.seconds))
        who = _who(self)
        if self.round > 1:
            who += f", in round {self.round},"
        if self.money:
            who += f" spent {self.money:.3g} and"
        return f"{who} {what}" + (f": {self.note}" if self.note else ".")


def _who(attempt: Attempt[A]) -> str:
    worker = f" ({attempt.worker})" if attempt.worker else ""
    return f"S{attempt.system} {attempt.solver}{worker}"


@record
class Choice:
    """One choice of the agent, made in real-time phase 1 or 2."""

    phase: int
    reason: str

    def __str__(self) -> str:
        return f"Phase {self.phase}: {self.reason}."


@record
class Trace(Generic[A]):
    """Attempts and choices in order. `str(trace)` tells them in plain words.

    `slices` has a `(solver, system, start, end)` for each time that a solver ran, in seconds since
    the budget began. `costs` has a `(seconds, cost, system)` for each fully correct answer that was
    the best so far.
    """

    events: tuple[Attempt[A] | Choice, ...] = ()
    slices: tuple[Slice, ...] = field(default=(), repr=False, compare=False)
    costs: tuple[tuple[float, float, int], ...] = field(default=(), repr=False, compare=False)

    @property
    def attempts(self) -> list[Attempt[A]]:
        """The solvers' turns, without the agent's choices."""
        return [event for event in self.events if isinstance(event, Attempt)]

    def to_json(self) -> list[dict[str, Any]]:
        """One dictionary an event. Its key `event` is "attempt" or "choice"."""
        return [
            {"event": type(event).__name__.lower()}
            | {each.name: getattr(event, each.name) for each in fields(event)}
            for event in self.events
        ]

    def __iter__(self) -> Iterator[Attempt[A] | Choice]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    def __str__(self) -> str:
        lines = []
        for event in self.events:
            lines.append(str(event))
            if isinstance(event, Attempt) and event.shares:
                lines.append(f"  Shares of its work: {_list_shares(event.shares)}.")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        from sofai._html import display, table

        return display("Trace", table(_HEADINGS, [_row(event) for event in self.events]))


def _row(event: Attempt[A] | Choice) -> tuple[object, ...]:
    """An event's cells in a notebook."""
    if isinstance(event, Choice):
        return f"Phase {event.phase}", None, None, None, None, None, event.reason
    return (
        _who(event) + (f", round {event.round}" if event.round > 1 else ""),
        event.outcome.value,
        None if event.outcome is Outcome.DECLINED else duration(event.seconds),
        f"{event.quality:.3g}" if event.outcome is Outcome.PROPOSED else None,
        event.cost,
        f"{event.money:.3g}" if event.money else None,
        event.note,
    )


@record
class Decision(Generic[A]):
    """The agent's reply. `answer`, `solver` and `system` are None if there is no answer.

    `cost` is the judge's. `optimal` says that no fully correct answer costs less, and none costs
    less than `lower_bound`.
    The first such answer came after `first_seconds`, and `answer` came `late_seconds` after the
    time limit. `money` is all that was spent on the problem.
    """

    status: Status
    answer: A | None
    quality: float
    solver: str | None
    system: int | None
    seconds: float
    trace: Trace[A]
    cost: float | None = None
    optimal: bool = False
    first_seconds: float | None = None
    late_seconds: float = 0.0
    money: float = 0.0
    lower_bound: float | None = None
