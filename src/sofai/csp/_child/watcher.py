"""What the process needs of a library: its searches are held to the limits, and reported on."""

import time
from sys import _getframe  # inspect.currentframe is the same, but its import would slow each start.
from types import FrameType
from typing import Any, NoReturn

from . import MODEL_FILE

# A loop variable that is longer than this would not help a reader to find the case.
_VALUE_CHARACTERS = 120


class _EndOfModel(BaseException):
    """It is no `Exception`, so that the model does not catch it by accident."""


def model_frames() -> list[FrameType]:
    """The model's running functions, the innermost first."""
    frames = [_getframe(1)]
    while frames[-1].f_back is not None:
        frames.append(frames[-1].f_back)
    return [frame for frame in frames if frame.f_code.co_filename == MODEL_FILE]


def model_line() -> int:
    """The line of the model that is running, or 0."""
    frame: FrameType | None = _getframe(1)
    while frame is not None and frame.f_code.co_filename != MODEL_FILE:
        frame = frame.f_back
    return frame.f_lineno if frame else 0


class Probe:
    """A run that asks only whether some of the model's constraints can hold together.

    Constraints are numbered in the order in which the model posts them. With no numbers given as
    `kept`, all are kept and the place of each is reported. A probe that `describes` reports the
    values of the model's local names at each kept one.
    """

    def __init__(self, kept: list[int] | None, describes: bool) -> None:
        self._kept = None if kept is None else set(kept)
        self._describes = describes
        self._posted = 0
        self.notes: list[Any] = []

    def keeps_next(self) -> bool:
        """Whether the constraint that the model is now posting takes part."""
        is_kept = self._kept is None or self._posted in self._kept
        self._posted += 1
        if self._kept is None:
            self.notes.append(list(dict.fromkeys(frame.f_lineno for frame in model_frames())))
        elif is_kept and self._describes:
            self.notes.append(_values_by_line())
        return is_kept


def _values_by_line() -> dict[int, dict[str, str]]:
    """A comprehension has a frame of its own, which shares the line of the one around it."""
    values: dict[int, dict[str, str]] = {}
    for frame in model_frames():
        texts = {name: repr(value) for name, value in frame.f_locals.items() if _is_plain(value)}
        short = {name: text for name, text in texts.items() if len(text) <= _VALUE_CHARACTERS}
        values[frame.f_lineno] = short | values.get(frame.f_lineno, {})
    return values


def _is_plain(value: Any, depth: int = 2) -> bool:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        is_small = depth > 0 and len(value) < _VALUE_CHARACTERS
        return is_small and all(_is_plain(item, depth - 1) for item in items)
    return value is None or isinstance(value, str | int | float)


class Watcher:
    """Each library has a subclass, which patches it. `reset` begins a run of the model."""

    def reset(self, request: dict[str, Any]) -> None:
        """Searches end after the request's `search_seconds`.

        If the parent `wants_one` solution, an optimisation then gives its best so far. If it
        `shortens`, a search for all solutions gives only the first, or one optimal one.
        """
        self._deadline: float = time.monotonic() + request["search_seconds"]
        self._wants_one: bool = request["wants_one"]
        self._shortens: bool = request["shortens"]
        self._traps: dict[tuple[str, int], None] = {}
        self.probe = Probe(**request["probe"]) if "probe" in request else None
        self.ending: dict[str, Any] | None = None  # The reply, if the watcher ended the model.
        self.facts: dict[str, Any] = {
            "searched": 0,  # How many searches ran.
            "found": False,  # A search found a solution.
            "optimised": False,  # A search had an objective.
            "proved": False,  # A search ran to its end.
            "single": False,  # The last search gave one solution, and looked for no other.
            "shortened": False,  # The model got one solution where it asked for all.
            "unproved": False,  # The model got the best solution so far.
            "cost": None,  # The objective of the best solution, negated if it is maximised.
            "values": None,  # Those of the variables in it, as hints for another run.
            "stopped": 0,  # The line of a search that the model's own limit ended.
        }

    def traps(self, *, ran_to_end: bool = True) -> list[tuple[str, int]]:
        """The kind and the line of each trap that the model has stepped into."""
        return list(self._traps)

    def note_trap(self, kind: str) -> None:
        self._traps[kind, model_line()] = None

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _time_out(self, found: int, optimises: bool) -> NoReturn:
        self._end_model({"timeout": found, "optimised": optimises, "line": model_line()})

    def _end_probe(self, is_impossible: bool | None) -> NoReturn:
        """None stands for a search that ran out of time."""
        assert self.probe is not None
        self._end_model({"impossible": is_impossible, "notes": self.probe.notes})

    def _end_model(self, reply: dict[str, Any]) -> NoReturn:
        self.ending = reply
        raise _EndOfModel
