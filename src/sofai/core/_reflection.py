"""What reflection makes of comparing the agent's answers with those of S2 alone."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from sofai.core import rules
from sofai.core.budget import Budget
from sofai.core.solver import A, P, Solver
from sofai.core.trace import Decision, Status
from sofai.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")

_FORMAT_VERSION = 1


class Comparison(NamedTuple):
    """The reward that the agent earned on one problem, and that of S2 alone.

    Their difference is measured against `span`. Where both answers were fully correct and had a
    cost, `saving` is the share of the agent's cost that S2 saved, on a problem of this `kind`.
    """

    actual: float
    slow: float
    span: float = 1.0
    saving: float | None = None
    kind: str = ""


class Regret(NamedTuple):
    """How often S2's answer was cheaper, and the mean share of the cost that it saved."""

    factor: float = 0.0
    gain: float = 0.0


NO_REGRET = Regret()


class Regrets(Generic[P, A]):
    """The regret for each kind of problem. An instance can subclass it to tell kinds apart, to
    store regrets, and to name an optimal solver."""

    def __init__(self) -> None:
        self._by_kind: dict[str, Regret] = {}

    def __getitem__(self, kind: str) -> Regret:
        return self._by_kind.get(kind, NO_REGRET)

    def __setitem__(self, kind: str, regret: Regret) -> None:
        self._by_kind[kind] = regret

    def kind_of(self, problem: P) -> str:
        return ""

    def reference(self, problem: P) -> Solver[P, A] | None:
        """The optimal solver that fast answers to this problem are compared with."""
        return None

    def revise(self, comparisons: Sequence[Comparison]) -> None:
        savings: dict[str, list[float]] = {}
        for comparison in comparisons:
            if comparison.saving is not None:
                savings.setdefault(comparison.kind, []).append(comparison.saving)
        for kind, found in savings.items():
            beaten = [saving for saving in found if saving > 0]
            self[kind] = Regret(len(beaten) / len(found), sum(beaten) / len(found))


def compare(actual: Decision[Any], slow: Decision[Any], kind: str) -> Comparison:
    saving = None
    both_solved = actual.status is Status.SOLVED and slow.status is Status.SOLVED
    if both_solved and actual.cost is not None and slow.cost is not None:
        saving = rules.saving(actual.cost, slow.cost)
    return Comparison(actual.quality, slow.quality, saving=saving, kind=kind)


def factor_of(comparisons: Sequence[Comparison]) -> float:
    # Plain additions in order give the same bits as a compiled instance's, and sum() need not.
    actual = slow = span = 0.0
    for comparison in comparisons:
        actual += comparison.actual
        slow += comparison.slow
        span += comparison.span
    return rules.reflection_factor(slow, actual, span)


def budgets_for(cases: Sequence[T], time_limit: float | Budget) -> Iterator[tuple[T, Budget]]:
    """Each case with its time: `time_limit` seconds, or a share of what is left of a budget."""
    for done, case in enumerate(cases):
        if not isinstance(time_limit, Budget):
            yield case, Budget(time_limit)
        elif time_limit.left > 0:
            # Most cases end early, so each may take about twice an even share.
            yield case, time_limit.portion(2 * time_limit.left / (len(cases) - done + 1))


def read_findings(path: "Path", *names: str) -> list[float]:
    """These numbers from a stored reflection."""
    import json

    try:
        found = json.loads(path.read_bytes())
        if found["format"] != _FORMAT_VERSION:
            raise InputError(
                f"{path}: it has format version {found['format']}, and this release reads "
                f"version {_FORMAT_VERSION}; upgrade sofai"
            )
        return [float(found[name]) for name in names]
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: it is damaged ({error}); delete it and reflect again") from None


def write_findings(path: "Path", **findings: float) -> None:
    import json

    from sofai._system.files import write_file

    write_file(path, json.dumps({"format": _FORMAT_VERSION} | findings))
