"""What a solver is given, what it returns, and the ways in which it can fail."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from sofai._records import field, record
from sofai.core.budget import Budget
from sofai.errors import SofaiError

P = TypeVar("P")  # a problem
A = TypeVar("A")  # an answer
P_contra = TypeVar("P_contra", contravariant=True)


@record
class Proposal(Generic[A]):
    """A solver's answer, its confidence in [0, 1], and a remark for the trace.

    `unfinished` marks what the solver had when its time ran out. `optimal` says that it has proved
    that no fully correct answer costs less, which is believed of S2 only. A solver that has several
    workers names the one that found the answer as `worker`.
    """

    answer: A
    confidence: float = 1.0
    note: str = ""
    unfinished: bool = False
    optimal: bool = False
    worker: str | None = None


@record
class Judgement(Generic[A]):
    """An answer as the judge accepts it, and its quality in [0, 1]. Only 1 is fully correct.

    Of two fully correct answers, the one of lower `cost` is better. `checked` is the judge's own
    form of the answer, if it has one, which saves the instance from reading the answer again.
    """

    answer: A
    quality: float
    note: str = ""
    cost: float | None = None
    checked: Any = None


Judge = Callable[[P, A, Budget], Judgement[A] | float | Awaitable[Judgement[A] | float]]


class Rejection(NamedTuple, Generic[A]):
    """An answer that was not good enough, and the judge's note on it."""

    answer: A
    note: str


@record
class Context(Generic[A]):
    """A solver's time, the best answer so far, and the user's model of other agents.

    `checked_hint` is the judge's own form of `hint`. `guidance` is shared by the solvers of one
    problem: a solver may append what could guide another, and use what it recognises there.

    A solver that has several workers fills `work` with how much each has done on this problem so
    far, by name and in any one unit. However the turn ends, the trace then has their shares.

    `spare_seconds` is the time that the problem has left after this turn. A solver that has a fully
    correct answer in hand may take some of it to finish that.

    `feedback` has this problem's rejected answers from all solvers, the oldest first. A solver that
    reads it is asked again while that pays. `state` is its own, and lasts through those rounds.
    """

    budget: Budget
    hint: A | None = None
    others: Mapping[str, Any] = field(default_factory=dict)
    checked_hint: Any = None
    guidance: list[Any] = field(default_factory=list)
    work: dict[str, float] = field(default_factory=dict)
    spare_seconds: float = 0.0
    feedback: Sequence[Rejection[A]] = field(default_factory=list)
    state: dict[Any, Any] = field(default_factory=dict)


def _read_feedback(context: Context[A]) -> Any:
    vars(context)["feedback was read"] = True
    return vars(context)["feedback"]


def has_read_feedback(context: Context[Any]) -> bool:
    """A solver that has not would only give the same answer again."""
    return "feedback was read" in vars(context)


Context.feedback = property(_read_feedback)  # type: ignore[assignment, misc]


class Solver(Protocol[P_contra, A]):
    """A fast (S1) or a slow (S2) solver. It must return before `context.budget` runs out.

    It reports a failure by raising `Declined`, `GaveUp`, `OutOfTime` or `Unsolvable`. Any other
    exception is recorded as a crash, and the agent goes on without it. `solve` may be async.

    It may also be `Selective`, `Resumable` or `Anytime`, or follow the protocols `Learns`,
    `Practises`, `HasPrice`, `HasRounds`, `HasStartupTime`, `HasTimeWeight` and `Thrifty`.
    """

    @property
    def name(self) -> str: ...

    def solve(self, problem: P_contra, context: Context[A], /) -> Proposal[A]: ...


class Session(Protocol[A]):
    """A solver's work on one problem, which can be paused and resumed.

    After each slice the agent also reads what it offers of `HasProgress`, `HasHeadway`,
    `HasLowerBound` and `HasStage`.
    """

    def resume(self, context: Context[A], /) -> Proposal[A]:
        """Work on, and end as `Solver.solve` does.

        To pause when `context.budget` runs out, raise `OutOfTime` or return an unfinished proposal.
        An anytime solver that is given a fully correct hint looks for a cheaper answer.
        """
        ...

    def close(self) -> None:
        """Let go of all that the work holds. It is called once, however the problem ends."""
        ...


class Declined(SofaiError):
    """The solver does not handle this kind of problem."""


class GaveUp(SofaiError):
    """The solver stopped with no answer and no proof that there is none."""


class Unsolvable(SofaiError):
    """The solver proved that there is no fully correct answer."""
