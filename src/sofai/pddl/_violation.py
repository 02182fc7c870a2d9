"""A constraint or a preference that a plan does not meet."""

from typing import NamedTuple


class Violation(NamedTuple):
    """One instance of a constraint or a preference, with objects in place of its variables.

    `name` is that of a preference, or None for a hard constraint. `time` is when it is violated,
    which in a task that is not temporal is the number of the step. It is None if only the end of
    the plan shows it, as with a goal that is given up.
    """

    name: str | None
    text: str
    time: float | None
