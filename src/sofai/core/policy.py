"""The thresholds that the agent decides by."""

from sofai._records import record
from sofai.errors import InputError

IMPROVE_MODES = ("off", "auto", "full")
PRACTICE_MODES = ("off", "auto")


@record(kw_only=True)
class Policy:
    """When a fast answer is adopted, and which imperfect answers are tolerated.

    Phase 1 adopts a fast answer whose quality reaches `threshold`, whose confidence times its
    solver's record reaches `min_trust`, and whose solver has met `min_experience` similar
    problems. An answer of at least `min_quality` may be returned for want of a better one.
    The fast solvers together get `fast_share` of the time if a slow solver could use the rest.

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
