"""Finds a small set of a model's constraints that cannot hold together.

The model is run again and again with some constraints left out, which works for any library. The
search is Junker's QuickXplain ("Preferred Explanations and Relaxations for Over-Constrained
Problems", 2004): first over the model's lines, and then over the constraints that those post.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any, TypeVar

from sofai.csp._process import End, ModelProcesses
from sofai.csp._report import Conflict, Conflicting
from sofai.csp._syntax.places import Places

_Item = TypeVar("_Item")

# An instance may have several conflicts. Of so many, the one with the fewest constraints is shown.
_MOST_COMPARED = 3
# The shares of the time for the first proof, for each later one, and for a second opinion.
_FIRST_PROOF_SHARE = 0.4
_PROOF_SHARE = 0.05
_CONFIRMING_SHARE = 0.03
# A probe that is stopped gets this long to say so.
_GRACE_SECONDS = 1.0


class ConflictSearch:
    """`request` is that of an ordinary run of the model on the instance."""

    def __init__(
        self, processes: ModelProcesses, request: dict[str, Any], source: str, seconds: float
    ) -> None:
        self._processes = processes
        self._request = request
        self._source = source
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._proofs: dict[frozenset[int], object] = {}
        self._settings: list[str] = []  # Those to try on a probe, in order.
        self._unanswered = 0  # The probes that ran out of time.

    def run(self, own_setting: str, proving_setting: str) -> Conflict | None:
        """The conflict, or None if there is no proof in time that the model has no solution.

        `own_setting` is used until a probe is too hard for it. Only it has passed the tests, so it
        has the last word on what the other has proved.
        """
        self._settings = list(dict.fromkeys([own_setting, proving_setting]))
        whole = self._probe(None, _FIRST_PROOF_SHARE)
        if whole.get("impossible") is not True or not _are_stacks(whole.get("notes")):
            return None
        lines = _lines_to_blame(whole["notes"])
        numbers, is_minimal = self._smallest(lines)
        # This probe also gives the description, so it runs even if the time is spent.
        last = self._run(own_setting, numbers, _CONFIRMING_SHARE * self._seconds, describes=True)
        if last.get("impossible") is False:
            return None
        return Conflict(self._described(numbers, lines, last.get("notes")), is_minimal)

    def _smallest(self, lines: list[int]) -> tuple[list[int], bool]:
        """The numbers of conflicting constraints, and whether each is proved to be needed.

        `lines` has the line of each constraint, in the order in which they are posted.
        """
        by_line: dict[int, list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            by_line[line].append(number)

        def posted_by(chosen: list[int]) -> list[int]:
            return [number for line in chosen for number in by_line[line]]

        of_lines = _conflicts_among(list(by_line), lambda each: self._clash(posted_by(each)))
        candidates: list[tuple[list[int], bool]] = []
        for posted in sorted(map(posted_by, of_lines), key=len):
            unanswered = self._unanswered
            fewest = min((len(each) for each, _ in candidates), default=math.inf)
            numbers = _quick_xplain(posted, self._clash, fewest)
            candidates.append((sorted(numbers), self._unanswered == unanswered))
        return min(candidates, key=lambda candidate: len(candidate[0]))

    def _described(self, numbers: list[int], lines: list[int], notes: Any) -> list[Conflicting]:
        if not (isinstance(notes, list) and len(notes) == len(numbers)):
            notes = [{}] * len(numbers)
        cases: dict[int, list[Any]] = defaultdict(list)
        for number, note in zip(numbers, notes, strict=True):
            line = lines[number]
            cases[line].append(note.get(str(line)) if isinstance(note, dict) else None)
        places = Places(self._source)
        return [places.describe(line, cases[line]) for line in sorted(cases)]

    def _clash(self, numbers: list[int]) -> bool:
        """Whether it is proved that these constraints cannot hold together."""
        key = frozenset(numbers)
        if key not in self._proofs:
            reply = self._probe(numbers, _PROOF_SHARE)
            self._proofs[key] = reply.get("impossible")
        self._unanswered += not isinstance(self._proofs[key], bool)
        return self._proofs[key] is True

    def _probe(self, kept: list[int] | None, share: float) -> dict[str, Any]:
        for setting in self._settings:
            left = self._deadline - time.monotonic()
            if left <= 0:
                break
            reply = self._run(setting, kept, min(share * self._seconds, left))
            if isinstance(reply.get("impossible"), bool):
                self._settings = self._settings[self._settings.index(setting) :]
                return reply
            if "impossible" not in reply and setting != self._settings[0]:
                self._settings.remove(setting)  # It cannot run this model.
        return {}

    def _run(
        self, setting: str, kept: list[int] | None, seconds: float, describes: bool = False
    ) -> dict[str, Any]:
        probe = {
            "probe": {"kept": kept, "describes": describes},
            "setting": setting,
            "search_seconds": seconds,
        }
        reply = self._processes.run(self._request | probe, seconds + _GRACE_SECONDS)
        return reply.data if reply.end is End.REPLIED else {}


def _conflicts_among(items: list[_Item], clash: Callable[[list[_Item]], bool]) -> list[list[_Item]]:
    """One conflict, and others that each do without one of its items."""
    conflicts = [_quick_xplain(items, clash)]
    for left_out in conflicts[0]:
        rest = [item for item in items if item != left_out]
        is_new = all(left_out in conflict for conflict in conflicts)
        if is_new and len(conflicts) < _MOST_COMPARED and clash(rest):
            conflicts.append(_quick_xplain(rest, clash))
    return conflicts


def _quick_xplain(
    items: list[_Item], clash: Callable[[list[_Item]], bool], enough: float = math.inf
) -> list[_Item]:
    """Those of the clashing `items` that are needed. One is dropped only after a proof.

    Once `enough` are known to be needed, no more are dropped.
    """
    known: list[_Item] = []

    def needed(given: list[_Item], candidates: list[_Item], has_grown: bool) -> list[_Item]:
        if len(known) >= enough:
            return candidates
        if has_grown and clash(given):
            return []
        if len(candidates) <= 1:
            known.extend(candidates)
            return candidates
        half = len(candidates) // 2
        first, second = candidates[:half], candidates[half:]
        of_second = needed(given + first, second, True)
        return needed(given + of_second, first, bool(of_second)) + of_second

    return needed([], items, True)


def _are_stacks(notes: Any) -> bool:
    """The model can forge all that its process sends."""
    return isinstance(notes, list) and all(
        isinstance(stack, list) and stack and all(type(line) is int for line in stack)
        for stack in notes
    )


def _lines_to_blame(stacks: list[list[int]]) -> list[int]:
    """For each constraint, the line that posts it. A helper that several lines call is passed over.

    A stack has the lines that were running, the innermost first.
    """
    callers: dict[int, set[int]] = defaultdict(set)
    for stack in stacks:
        for line, caller in pairwise(stack):
            callers[line].add(caller)
    return [
        next((line for line in stack if len(callers[line]) <= 1), stack[-1]) for stack in stacks
    ]
