"""What solvers share: a span of time, a sum of money, and the machine's cores."""

import os
import sys
import time
from collections.abc import Callable
from math import ceil, inf
from threading import Condition, Event, Lock, get_ident

from sofai.errors import InputError, OutOfTime

# Where Linux shows a container its quota of CPU time and the period that it is for, in version 2
# and in version 1 of control groups.
_QUOTA_FILES = (
    ("/sys/fs/cgroup/cpu.max",),
    ("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)

_SPENDING = Lock()

_HOLDING = Condition()
_holds: dict[int, tuple["Budget", float]] = {}  # by thread: the money that it has set aside
POLL_SECONDS = 0.02  # a thread that waits notices a stop within this time


class Budget:
    """`seconds` from now on `clock`, which may count work in place of wall time.

    Once `stop` is set, no time is left. `money` caps what solvers may `spend`, in any one unit.
    """

    __slots__ = ("_end", "_money", "_start", "_whole", "clock", "money_spent", "stop")

    def __init__(
        self,
        seconds: float,
        clock: Callable[[], float] = time.perf_counter,
        *,
        stop: Event | None = None,
        money: float = inf,
    ) -> None:
        if not seconds >= 0:
            raise InputError(f"the time limit must be a number of seconds from 0, not {seconds}")
        if not money >= 0:
            raise InputError(f"the limit on money must be a number from 0, not {money}")
        self.money_spent = 0.0
        self._money = money
        self._whole: Budget | None = None  # the budget that this one is a portion of
        self.clock = clock
        self.stop = stop
        self._start = clock()
        self._end = self._start + seconds

    @property
    def spent(self) -> float:
        """The seconds since it began."""
        return self.clock() - self._start

    @property
    def left(self) -> float:
        """The seconds until it ends, or 0."""
        if self.stop is not None and self.stop.is_set():
            return 0.0
        left = self._end - self.clock()
        return left if left > 0 else 0.0

    @property
    def stopped(self) -> bool:
        """Whether `stop` has been set."""
        return self.stop is not None and self.stop.is_set()

    @property
    def overrun(self) -> float:
        """The time that has passed since the end."""
        return max(self.clock() - self._end, 0.0)

    @property
    def money_left(self) -> float:
        """What may still be spent, or 0."""
        left = max(self._money - self.money_spent, 0.0)
        return left if self._whole is None else min(left, self._whole.money_left)

    def spend(self, money: float) -> None:
        """Report money that has been spent."""
        if not 0 <= money < inf:
            raise InputError(f"what is spent must be a number from 0, not {money}")
        with _SPENDING:
            self.money_spent += money
        if self._whole is not None:
            self._whole.spend(money)

    def hold(self, money: float) -> float:
        """Set money aside for this thread, so that no other counts on it, and say how much that is.

        It is less than `money` only if less is left. This waits while other threads hold what is
        needed, and raises `OutOfTime` if the time ends first. It replaces the thread's earlier
        hold, and lasts until `release` or the end of the solver's turn.
        """
        self.release()
        if self.money_left == inf:
            return money
        with _HOLDING:
            while _money_not_held(self) < (held := min(money, self.money_left)):
                self.check()
                _HOLDING.wait(POLL_SECONDS)
            _holds[get_ident()] = self, held
        return held

    def release(self) -> None:
        """End this thread's hold on money, if it has one."""
        if _holds and get_ident() in _holds:
            with _HOLDING:
                del _holds[get_ident()]
                _HOLDING.notify_all()

    def check(self) -> None:
        """Raise `OutOfTime` if nothing is left."""
        if self.left == 0:
            raise OutOfTime("out of time")

    def portion(self, seconds: float, money: float = inf) -> "Budget":
        """A budget that starts now and ends after `seconds`, or with this one if that is sooner.

        What is spent from it is spent from this one too.
        """
        portion = Budget(min(seconds, self.left), self.clock, stop=self.stop, money=money)
        portion._whole = self
        return portion


def _with_wholes(budget: Budget | None) -> list[Budget]:
    """A budget, and those that it is a portion of."""
    return [] if budget is None else [budget, *_with_wholes(budget._whole)]  # noqa: SLF001


def _money_not_held(portion: Budget) -> float:
    """A hold on one of its wholes was made for this portion to use, so it does not count."""
    budgets = _with_wholes(portion)
    left = {budget: budget.money_left for budget in budgets}
    for holder, money in _holds.values():
        if holder not in budgets[1:]:
            for budget in left.keys() & _with_wholes(holder):
                left[budget] -= money
    return max(min(left.values()), 0.0)


def usable_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    return ceil(min(len(os.sched_getaffinity(0)), *map(_quota_in, _QUOTA_FILES)))


def _quota_in(paths: tuple[str, ...]) -> float:
    """The quota in cores. Without one, the files are missing or give it as "max" or -1."""
    words = []
    try:
        for path in paths:
            with open(path, "rb") as file:  # noqa: PTH123 (a cold start does without pathlib)
                words += file.read().split()
        quota, period = map(int, words)
    except (OSError, ValueError):
        return inf
    return quota / period if quota > 0 else inf
