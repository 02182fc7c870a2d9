"""Runs a model on one instance under several settings of its solver, on the cores that there are.

No setting is best for all problems, and their times differ by orders of magnitude (Gomes and
Selman, "Algorithm portfolios", 2001). Each runs in a sandboxed process of its own.

With several cores, the first setting keeps one for the whole time. The others share the rest. If
they outnumber those, each gets a short trial, and the most promising then run again.
An optimisation starts from a solution that another setting has found, if there is one.
"""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, NamedTuple

from sofai.csp._child import AS_WRITTEN, RANDOM_START
from sofai.csp._outcome import Outcome
from sofai.csp._process import End, ModelProcess, ModelProcesses, Reply
from sofai.csp._report import Try

# Most instances are done by then, and need no second process.
_HEAD_START_SECONDS = 0.3
# The trials together take this share of the time.
_TRIALS_SHARE = 1 / 3
# More trials on a core would each be too short to tell anything.
_SETTINGS_BEYOND_CORES = 2
_LEAST_SECONDS = 1e-3


class _Turn(NamedTuple):
    setting: str
    process: ModelProcess
    is_trial: bool


class Portfolio:
    """One race. The threads only wait for the processes, and all judging is on the caller's.

    `judge` checks the solutions in a reply. What it cannot check, such as that none is missing, is
    believed of another setting than the model's own only if that `passes_tests`.
    """

    def __init__(
        self,
        processes: ModelProcesses,
        request: dict[str, Any],
        judge: Callable[[Reply], Outcome],
        passes_tests: Callable[[str, Outcome], bool],
    ) -> None:
        self._processes = processes
        self._request = request
        self._judge = judge
        self._passes_tests = passes_tests
        self._running: dict[Future[Reply], _Turn] = {}
        self._ended: list[tuple[str, Outcome]] = []
        self._tries: list[Try] = []
        self._on_trial: dict[str, Outcome] = {}  # Those that may run again, each with its trial.

    def run(self, settings: Sequence[str], cores: int, seconds: float, grace: float) -> Outcome:
        """The first outcome that settles the instance, or else the best after `seconds`."""
        self._processes.await_start()
        self._deadline = time.monotonic() + seconds
        self._grace = grace
        self._cores = cores
        self._others = [each for each in settings if each not in (AS_WRITTEN, RANDOM_START)]
        self._waiting = list(settings[: cores + _SETTINGS_BEYOND_CORES])
        self._reserves = list(settings[cores + _SETTINGS_BEYOND_CORES :])
        self._trial_seconds = _trial_seconds(len(self._waiting), cores, seconds)
        with ThreadPoolExecutor(cores) as self._threads:
            try:
                setting, outcome = self._race()
            finally:
                self._stop_all()
        outcome.runs[-1] = replace(outcome.runs[-1], setting=setting, tries=tuple(self._tries))
        return outcome

    def _race(self) -> tuple[str, Outcome]:
        self._start(self._waiting.pop(0), self._trial_seconds if self._cores == 1 else None)
        wait(self._running, _HEAD_START_SECONDS)
        while self._running:
            for future in [each for each in self._running if each.done()]:
                turn, outcome = self._collect(future)
                if self._settles(turn.setting, outcome):
                    return turn.setting, outcome
                self._follow_up(turn, outcome)
            while len(self._running) < self._cores and self._start_next():
                pass
            wait(self._running, return_when=FIRST_COMPLETED)
        return self._best()

    def _follow_up(self, turn: _Turn, outcome: Outcome) -> None:
        """Decide what runs because of a turn that has not settled the instance."""
        if not outcome.is_unfinished:  # Such as clause learning, which some constraints lack.
            self._waiting += self._reserves[:1]
            del self._reserves[:1]
        elif turn.setting == RANDOM_START and outcome.hints:
            for improver in self._others[:1]:  # It may have begun without this solution.
                if improver not in [*self._waiting, *self._on_trial]:
                    self._waiting.insert(0, improver)
        elif turn.is_trial:
            self._on_trial[turn.setting] = outcome
            if outcome.reply.end is End.TIMEOUT:
                self._waiting.clear()  # A trial is too short for the model to begin its search.

    def _start_next(self) -> bool:
        """Give a free core to a setting, and tell whether there was one for it."""
        left = self._deadline - time.monotonic()
        if any(outcome.hints for _, outcome in self._ended):  # A random start has nothing to add.
            self._waiting = [each for each in self._waiting if each != RANDOM_START]
            self._on_trial.pop(RANDOM_START, None)
        if self._waiting and left > 0:
            self._start(self._waiting.pop(0), self._trial_seconds)
            return True
        is_trying = any(turn.is_trial for turn in self._running.values())
        if is_trying or not self._on_trial or left <= (self._trial_seconds or 0):
            return False
        favourite = min(self._on_trial, key=self._promise)
        del self._on_trial[favourite]
        # A random search is poor at proofs, so another must still get its turn.
        self._start(favourite, left / 2 if favourite == RANDOM_START else None, is_final=True)
        return True

    def _start(self, setting: str, most_seconds: float | None, *, is_final: bool = False) -> None:
        """All trials start from the first solution, so that their results can be compared."""
        solved = [outcome for _, outcome in self._ended if outcome.hints]
        if is_final:
            solved.sort(key=lambda outcome: outcome.cost)
        request = self._request | {"setting": setting, "hints": solved[0].hints if solved else []}
        process = self._processes.take()

        def run() -> Reply:
            process.await_start()
            seconds = min(self._deadline - time.monotonic(), most_seconds or math.inf)
            seconds = max(seconds, _LEAST_SECONDS)
            return process.run(request | {"search_seconds": seconds}, seconds + self._grace)

        is_trial = most_seconds is not None and not is_final
        self._running[self._threads.submit(run)] = _Turn(setting, process, is_trial)

    def _collect(self, future: Future[Reply]) -> tuple[_Turn, Outcome]:
        turn = self._running.pop(future)
        reply = future.result()
        self._processes.give_back(turn.process, reply)
        return turn, self._judge(reply)

    def _stop_all(self) -> None:
        for turn in self._running.values():
            turn.process.interrupt()
        wait(self._running)
        for turn in self._running.values():
            turn.process.close()

    def _settles(self, setting: str, outcome: Outcome) -> bool:
        """Note an outcome, and tell whether it ends the race. A fault does only as written."""
        is_believed = setting == AS_WRITTEN or self._is_believed(setting, outcome)
        what = _in_words(outcome) if is_believed else "gave an answer that could not be confirmed"
        self._tries.append(Try(setting, outcome.reply.seconds, outcome.found, what))
        if not is_believed:
            return False
        self._ended.append((setting, outcome))
        return not outcome.is_unfinished and (setting == AS_WRITTEN or not outcome.faults)

    def _is_believed(self, setting: str, outcome: Outcome) -> bool:
        if outcome.faults:  # A wrong solution is the model's fault only if the setting is sound.
            return not _is_wrong(outcome) or self._passes_tests(setting, outcome)
        if not outcome.is_unfinished:
            for _, other in self._ended:
                is_beaten = other.cost < outcome.cost < math.inf
                if other.solutions and (is_beaten or not outcome.solutions):
                    return False
        return self._passes_tests(setting, outcome)

    def _promise(self, setting: str) -> tuple[Any, ...]:
        """Less is better. Where nothing tells them apart, another setting is the better bet."""
        outcome = self._on_trial[setting]
        is_last_resort = setting == AS_WRITTEN and self._request["wants_one"]
        return not outcome.solutions, outcome.cost, -outcome.found, is_last_resort

    def _best(self) -> tuple[str, Outcome]:
        """A right solution comes first, then a wrong one, which shows a fault of the model."""

        def rank(entry: tuple[str, Outcome]) -> tuple[Any, ...]:
            _, outcome = entry
            return not outcome.solutions, not _is_wrong(outcome), outcome.cost, -outcome.found

        # Any other failure is the setting's, and none of the model's.
        telling = [each for each in self._ended if each[1].is_unfinished or _is_wrong(each[1])]
        if telling:
            return min(telling, key=rank)
        self._start(AS_WRITTEN, None)  # With no time left, this only shows where it runs out.
        return AS_WRITTEN, self._collect(next(iter(self._running)))[1]


def _trial_seconds(settings: int, cores: int, seconds: float) -> float | None:
    """How long a trial is. It is None if each setting can have a core."""
    if settings <= cores:
        return None
    per_core = settings if cores == 1 else math.ceil((settings - 1) / (cores - 1))
    return _TRIALS_SHARE * seconds / per_core


def _is_wrong(outcome: Outcome) -> bool:
    return any(fault.kind == "wrong" for fault in outcome.faults)


def _in_words(outcome: Outcome) -> str:
    if outcome.timed_out:
        return f"ran out of time with {outcome.found or 'no'} solutions"
    if outcome.faults:
        return f"failed ({outcome.faults[0].kind})"
    if not outcome.is_unfinished:
        return "finished"
    objective = outcome.runs[-1].objective
    return "found a solution" + ("" if objective is None else f" with the objective {objective}")
