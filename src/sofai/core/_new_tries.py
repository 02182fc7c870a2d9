"""New tries: a solver that is passed over may have got better, or have been unlucky."""

from sofai.core.self_model import SAMPLE, Forecast

# New tries may add this share to what is at stake, and come no oftener than once in so many.
_SHARE = 0.02
_INTERVAL = 8
_LEAST_VALUE = 0.1  # even where no solver pays, some are tried


class NewTries:
    """Saves up, problem by problem, for a try of each solver."""

    def __init__(self) -> None:
        self._savings: dict[str, float] = {}
        self._tries: dict[str, int] = {}

    def share(self, name: str, record: Forecast, cost: float, value: float) -> float:
        """What one problem saves towards a try of this `cost`, where the plan has this `value`.

        A solver with few runs earns more, since its record is likelier to be wrong.
        """
        runs = record.runs + self._tries.get(name, 0)
        allowance = (1 - value) * (_SHARE * max(value, _LEAST_VALUE) + 2 / (1 + runs) ** 2)
        return min(allowance / cost, 1 / _INTERVAL) if cost > 0 else 1 / _INTERVAL

    def is_due(self, name: str, share: float, saved_before: float = 0.0) -> bool:
        """Save a `share` of one try. `saved_before` counts only the first time."""
        saved = self._savings[name] = self._savings.get(name, saved_before) + share
        return saved >= 1

    def spend(self, name: str) -> None:
        self._savings[name] = 0.0
        self._tries[name] = self._tries.get(name, 0) + 1

    def refund(self, name: str) -> None:
        self._savings[name] = 1.0


def saved_before(record: Forecast) -> float:
    """What has been saved when an agent first meets a full record.

    The record does not tell when the last try was. The microseconds of its time stand in for a die,
    so that commands which each solve one problem give new tries too, and the same experience always
    leads to the same choice.
    """
    return round(record.seconds * 1e6) % 997 / 997 if record.runs >= SAMPLE else 0.0
