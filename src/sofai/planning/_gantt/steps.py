"""The steps of a timed plan, with what each reads and changes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from sofai.pddl import Task
from sofai.pddl._internal import footprints
from sofai.pddl._text import encodable, timed_parts

# Times that differ by less than this are the same.
ROUNDING = 1e-6


class Kind(IntEnum):
    """An increase or a decrease counts as an add."""

    READ = 0
    HOLD = 1  # a condition over all
    ADD = 2
    DELETE = 3


class Access(NamedTuple):
    item: int  # an atom or a fluent
    kind: Kind
    is_at_end: bool


@dataclass(frozen=True, eq=False)
class Step:
    start: float
    end: float
    action: str
    arguments: tuple[str, ...]
    accesses: frozenset[Access]
    needs: frozenset[int]  # the atoms that must have one truth value, and are not merely read

    @property
    def duration(self) -> float:
        return self.end - self.start

    def time_of(self, access: Access) -> float:
        return self.end if access.is_at_end else self.start

    def items(self, kind: Kind) -> set[int]:
        return {access.item for access in self.accesses if access.kind is kind}

    @cached_property
    def locks(self) -> set[int]:
        """What it takes at its start and gives back at its end."""
        taken = self._turned(Kind.DELETE, Kind.ADD)
        marked = self._turned(Kind.ADD, Kind.DELETE)
        return {item for item in taken | marked if Access(item, Kind.READ, False) in self.accesses}

    @cached_property
    def is_envelope(self) -> bool:
        """Whether it provides something only while it runs, as a held door does."""
        return bool(self._turned(Kind.ADD, Kind.DELETE) - self.locks)

    def _turned(self, at_start: Kind, at_end: Kind) -> set[int]:
        return {
            item
            for item, kind, is_at_end in self.accesses
            if kind is at_start and not is_at_end and Access(item, at_end, True) in self.accesses
        }


class TimedItem(NamedTuple):
    """An atom or a fluent that timed literals set."""

    name: str
    times: list[float]  # in order


def read_steps(task: Task, plan: list[str]) -> tuple[list[Step], dict[int, TimedItem]]:
    """The steps in the order of their starts, and what timed literals set, by item."""
    plan = sorted(plan, key=lambda line: float(timed_parts(line)[0]))
    accesses_by_step, literals = footprints(task, plan)
    steps = []
    for line, accesses in zip(plan, accesses_by_step, strict=True):
        start, text, duration = timed_parts(line)
        action, *arguments = encodable(text).strip("()").split()
        own = frozenset(
            Access(item, Kind(kind), is_at_end) for item, kind, is_at_end, _ in accesses
        )
        needs = frozenset(item for item, *_, is_needed in accesses if is_needed)
        end = float(start) + float(duration or 0)
        steps.append(Step(float(start), end, action, tuple(arguments), own, needs))
    timed_items: dict[int, TimedItem] = {}
    for item, name, time in sorted(literals, key=lambda literal: literal[2]):
        timed_items.setdefault(item, TimedItem(encodable(name), [])).times.append(time)
    return steps, timed_items
