"""The words in which the trace gives the agent's reasons."""

from typing import Any, NamedTuple

from sofai.core import rules
from sofai.core._candidate import Candidate
from sofai.core.budget import Budget
from sofai.core.policy import Policy
from sofai.core.self_model import Forecast
from sofai.core.trace import Attempt, duration

NO_RECORD = 'it has solved no similar problem yet; reflect, or pass improve="full"'
HOW_TO_WAIT = "to wait longer for a cheaper answer, say what a second is worth with second_worth"


class Offer(NamedTuple):
    """More thought, as phase 2 weighs it.

    It is expected to take `seconds` and to bring `gain`. A gain of 1 is worth `horizon` seconds.
    `subject` names the solver and its job. `fee` is its money, as a share of an answer's worth.
    """

    subject: str
    gain: float
    seconds: float
    horizon: float
    reflection: float
    fee: float = 0.0

    @property
    def cost(self) -> float:
        time = rules.cost(self.seconds, self.horizon, self.reflection)
        return time + self.fee * (1 - self.reflection)


def adoption(
    adopted: bool, attempt: Attempt[Any], trust: float | None, record: Forecast, policy: Policy
) -> str:
    grounds = f"quality {attempt.quality:.3g}, needs {policy.threshold:.3g}"
    if trust is not None:
        grounds += f"; trust {trust:.3g}, needs {policy.min_trust or 1}"
    if policy.min_experience:
        grounds += f"; {record.runs} similar problems, needs {policy.min_experience}"
    verb = "adopted" if adopted else "did not adopt"
    return f"{verb} the answer of {attempt.solver} ({grounds})"


def weighing(paid: bool, offer: Offer) -> str:
    verb = "called" if paid else "did not call"
    return f"{verb} {offer.subject} (gain {offer.gain:.3g} against price {offer.cost:.3g})"


def timing(slow: Candidate[Any, Any], left: float) -> str:
    if not slow.forecast.runs:
        return f"untried on similar problems, with {duration(left)} left"
    return f"expected to take {duration(slow.seconds)} of the {duration(left)} left"


def _title(candidate: Candidate[Any, Any]) -> str:
    return candidate.name + (f" in round {candidate.round}" if candidate.round > 1 else "")


def skipped(fast: Candidate[Any, Any]) -> str:
    record = fast.forecast
    reason = f"skipped {_title(fast)}, which was not expected to pay"
    if not record.runs:
        return reason
    successes = f"it solved {record.runs - record.failures} of {record.runs} similar problems"
    money = f" and {record.money:.3g} in money" if record.money else ""
    return f"{reason}: {successes}, and takes {duration(record.seconds)}{money}"


def not_worth_it(candidates: list[Candidate[Any, Any]]) -> str:
    names = " or ".join(map(_title, candidates))
    return f"did not call {names}: the chance of an answer is worth less than its price"


def new_try(candidate: Candidate[Any, Any]) -> str:
    return f"{_title(candidate)} gets a new try, in case it is better than its record"


def too_dear(candidate: Candidate[Any, Any], budget: Budget) -> str:
    money = f"it would spend {candidate.money:.3g}, and {budget.money_left:.3g} is left"
    return f"did not call {_title(candidate)}: {money}"


def near_the_best(answer: Attempt[Any]) -> str:
    grounds = "neither reflection nor earlier tries show much to save"
    if answer.system == 1:
        grounds = f"{answer.solver} has confidence {answer.confidence:.2f}, and {grounds}"
    return f"did not look for a cheaper answer: {grounds}"


def empty_handed(budget: Budget, best: Attempt[Any] | None, policy: Policy) -> str:
    lack = "solver" if budget.left > 0 else "time"
    end = "the caller asked to stop" if budget.stopped else f"no {lack} is left"
    reason = f"nothing acceptable is in hand, and {end}"
    if best is None or best.quality == 0:
        return reason
    return (
        f"{reason} (the best quality is {best.quality:.3g}, and min_quality {policy.min_quality:g})"
    )
