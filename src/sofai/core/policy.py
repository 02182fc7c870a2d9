"""The thresholds and prices that the agent decides by."""

from math import inf

from sofai._records import record
from sofai.errors import InputError

IMPROVE_MODES = ("off", "auto", "full")
PRACTICE_MODES = ("off", "auto")
ORDERS = ("auto", "given")

# Unless the user says otherwise, the whole time limit is worth this share of an answer. So a
# failure is as bad as using up ten limits, as in the score PAR10.
_WORTH_OF_THE_LIMIT = 0.1
_WORTH_OF_THE_DEAREST_CALL = 0.1  # at most, so that counting in cents bars no solver
LONGEST_LIMIT = 1e6  # seconds: a longer limit, or none, is valued like this one


@record(kw_only=True)
class Policy:
    """When a fast answer is adopted, and which imperfect answers are tolerated.

    Phase 1 adopts a fast answer whose quality reaches `threshold`, whose calibrated confidence
    reaches `min_trust`, and whose solver has met `min_experience` similar problems. An answer of at
    least `min_quality` may be returned for want of a better one.

    `answer_worth` and `second_worth` are in the unit in which solvers spend money. By default an
    answer is worth 1, or ten of the dearest call if that is more, and the whole time limit a tenth
    of an answer. Only if one of them is set does the agent leave a problem unsolved because no
    solver is worth its price.

    With `order` on "auto", solvers are ordered and skipped by their expected value. With "given"
    they run in your order. Fast solvers that are not weighed get `fast_share` of the time together.
    A solver that reads its feedback is asked for at most `rounds` answers: by default its own
    number, or 8.

    Where answers have a cost, `improve` says how long to look for a cheaper one: "off" not at all,
    "auto" while phase 2 finds that it pays, and "full" until the limit or a proof of optimality.

    With `practice` on "auto", a fast solver that can do so learns from the problem in hand when no
    solver is on course to finish and enough time is left.
    """

    threshold: float = 1.0
    min_quality: float = 1.0
    min_trust: float = 0.0
    min_experience: int = 0
    fast_share: float = 0.5
    improve: str = "auto"
    practice: str = "auto"
    answer_worth: float | None = None
    second_worth: float | None = None
    order: str = "auto"
    rounds: int | None = None

    def __post_init__(self) -> None:
        for name in ("threshold", "min_quality", "min_trust", "fast_share"):
            value = getattr(self, name)
            if not 0 <= value <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {value}")
        if self.min_experience < 0:
            raise InputError(f"min_experience must be 0 or more, not {self.min_experience}")
        if self.improve not in IMPROVE_MODES:
            raise InputError(f"improve must be off, auto or full, not {self.improve!r}")
        if self.practice not in PRACTICE_MODES:
            raise InputError(f"practice must be off or auto, not {self.practice!r}")
        if self.order not in ORDERS:
            raise InputError(f"order must be auto or given, not {self.order!r}")
        if self.rounds is not None and not self.rounds >= 1:
            raise InputError(f"rounds must be 1 or more, not {self.rounds}")
        if self.answer_worth is not None and not 0 < self.answer_worth < inf:
            raise InputError(f"answer_worth must be a number above 0, not {self.answer_worth}")
        if self.second_worth is not None and not 0 <= self.second_worth < inf:
            raise InputError(f"second_worth must be a number from 0, not {self.second_worth}")

    @property
    def has_prices(self) -> bool:
        """Whether the user has said what an answer or a second is worth."""
        return self.answer_worth is not None or self.second_worth is not None

    def worth_of_an_answer(self, dearest_call: float) -> float:
        """In money, where no solver is expected to spend more than `dearest_call`."""
        if self.has_prices:
            return self.answer_worth or 1.0
        return max(1.0, dearest_call / _WORTH_OF_THE_DEAREST_CALL)

    def horizon(self, time_limit: float) -> float:
        """The seconds that one answer is worth."""
        if self.second_worth is None:
            return min(time_limit, LONGEST_LIMIT) / _WORTH_OF_THE_LIMIT
        return (self.answer_worth or 1.0) / self.second_worth if self.second_worth else inf
