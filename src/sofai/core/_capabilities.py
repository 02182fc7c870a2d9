"""What a solver, a session or a model of self may offer beyond its required members.

Nothing has to inherit from these. To offer a capability is to have its one member.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeGuard, TypeVar

from sofai.core.budget import Budget
from sofai.core.self_model import Span
from sofai.core.solver import A, P_contra, Session
from sofai.core.trace import Decision

C = TypeVar("C")

_MEMBERS: dict[object, str] = {}


def capability(protocol: type[C]) -> type[C]:
    """Make a protocol of one member known to `supports`."""
    [_MEMBERS[protocol]] = [name for name in vars(protocol) if not name.startswith("_")]
    return protocol


def supports(subject: object, protocol: type[C] | Callable[[], C]) -> TypeGuard[C]:
    """Like `isinstance`, which for a protocol is too slow to call at each turn of a solver.

    `Callable` is in the signature only because mypy takes no protocol for a plain `type`.
    """
    return hasattr(subject, _MEMBERS[protocol])


@capability
class Selective(Protocol[P_contra]):
    """A solver that takes only some problems."""

    def objection(self, problem: P_contra, /) -> str | None:
        """Why it cannot take this problem, or None if it can."""
        ...


@capability
class Learns(Protocol[P_contra]):
    """A solver that learns from the agent's decisions."""

    def learn(self, problem: P_contra, decision: Decision[Any], /) -> None:
        """Called by `Agent.learn`."""
        ...


@capability
class Resumable(Protocol[P_contra, A]):
    """A solver whose work can be paused."""

    def open_session(self, problem: P_contra, /) -> Session[A]:
        """The agent runs this session in slices, in place of `solve`."""
        ...


@capability
class Practises(Protocol[P_contra, A]):
    """A fast solver that can learn from the problem in hand."""

    def practise(self, problem: P_contra, budget: Budget, /) -> Session[A]:
        """A session that learns on a thread of its own.

        The agent resumes it now and then, with no time, to see what it has.
        """
        ...


@capability
class HasPracticeTime(Protocol[P_contra]):
    """A solver that practises, and can tell how soon that may pay."""

    def practice_seconds(self, problem: P_contra, /) -> float:
        """How long practice takes, beside the slow solvers, before it may give an answer."""
        ...


@capability
class Anytime(Protocol):
    """A resumable solver that may go on from a fully correct hint to cheaper answers."""

    @property
    def anytime(self) -> bool:
        """Whether it does."""
        ...


@capability
class HasStartupTime(Protocol):
    """A solver that takes time to start."""

    @property
    def startup_seconds(self) -> float:
        """The least time that any call takes."""
        ...


@capability
class HasTimeWeight(Protocol):
    """A solver that should get more or less time than the others."""

    @property
    def time_weight(self) -> float:
        """Its claim on the time that slow solvers share, where the default is 1."""
        ...


@capability
class HasPrice(Protocol):
    """A solver that spends money."""

    @property
    def price(self) -> float:
        """What a call is taken to cost, until there is experience."""
        ...


@capability
class Thrifty(Protocol):
    """A solver that cuts its work to the money that is left."""

    @property
    def thrifty(self) -> bool:
        """Whether it does. It is then called even with less money than it usually spends."""
        ...


@capability
class HasRounds(Protocol):
    """A solver that should get more or fewer rounds of feedback than the usual 8."""

    @property
    def rounds(self) -> int:
        """The most answers that it is asked for on one problem."""
        ...


@capability
class HasProgress(Protocol):
    """A session whose pace foretells when it will finish."""

    @property
    def progress(self) -> float | None:
        """How far it has come, from 0 to 1, or None while it cannot tell."""
        ...


@capability
class HasHeadway(Protocol):
    """A session that may stall for long, so that its pace only tells when to practise."""

    @property
    def headway(self) -> float | None:
        """How far it has come, from 0 to 1."""
        ...


@capability
class HasLowerBound(Protocol):
    """A session that proves bounds on the cost."""

    @property
    def lower_bound(self) -> float | None:
        """A cost that no fully correct answer is below."""
        ...


@capability
class HasStage(Protocol):
    """A session of practice that tells what it is doing."""

    @property
    def stage(self) -> str:
        """The present stage, in words."""
        ...


@capability
class KnowsTimes(Protocol[P_contra]):
    """A model of self that knows how a solver's time varies."""

    def spans(self, problem: P_contra, solver: str, /) -> Sequence[Span]:
        """`(start, end, success, failure)` in order of time, or none for an untried solver.

        A run that is going at `start` seconds ends by `end` with those two chances.
        """
        ...


@capability
class Calibrates(Protocol[P_contra]):
    """A model of self that knows what a solver's confidence is worth."""

    def trust(self, problem: P_contra, solver: str, confidence: float, /) -> float:
        """The quality to expect of an answer that `solver` gives with this confidence."""
        ...


@capability
class Attends(Protocol[P_contra]):
    """A model of self that does some of its work once for each problem."""

    def attend(self, problem: P_contra, /) -> Callable[[], object]:
        """Called as a problem begins. What it returns is called as the problem ends."""
        ...
