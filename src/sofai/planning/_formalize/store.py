"""The drafts that passed, in the memory folder: one JSON file for each description."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sofai._llm.sent import digest_of
from sofai._options import PathLike
from sofai._system.files import check_writable, write_file
from sofai._system.memory import MemoryFolder
from sofai._system.text import read_text
from sofai.errors import InputError
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.plan_tests import PlanTest, PlanTests

_FORMAT = "sofai-formalization"
_VERSION = 1

# Two descriptions are taken to be of one world if they share this much of all their words.
_LEAST_LIKENESS = 0.5


def description_digest(description: str) -> str:
    """Line breaks and spaces do not count."""
    return digest_of(" ".join(description.split())).hex()


@dataclass(frozen=True, slots=True)
class Entry:
    description: str
    draft: Draft
    tests: PlanTests

    def to_text(self) -> str:
        record = {
            "format": _FORMAT,
            "version": _VERSION,
            "description": self.description,
            **self.draft._asdict(),
            **asdict(self.tests),
        }
        return json.dumps(record, indent=1)


def entry_of(text: str, source: PathLike) -> Entry:
    try:
        record: Any = json.loads(text)
    except (ValueError, RecursionError):
        record = None
    match record:
        case {"format": "sofai-formalization", "version": version} if version != _VERSION:
            raise InputError(f"{source} has version {version!r}; this sofai reads {_VERSION}")
        case {
            "description": str(description),
            "domain": str(domain),
            "problem": str(problem),
            "plans": list(plans),
            "actions": str(actions),
            "objects": str(objects),
        } if plans and all(map(_is_test, plans)):
            tests = PlanTests(tuple(PlanTest(*plan) for plan in plans), actions, objects)
            return Entry(description, Draft(domain, problem), tests)
    raise InputError(f"{source} is damaged: move it away to start afresh")


def _is_test(record: Any) -> bool:
    return isinstance(record, list) and list(map(type, record)) == [str, str, bool]


class DraftStore:
    def __init__(self, folder: PathLike) -> None:
        self._folder = MemoryFolder(folder)
        check_writable(self._folder.formalizations)  # before any tokens are spent

    def nearest(self, description: str) -> Entry | None:
        """The entry of this description, or else that of the one most like it."""
        own = self._folder.formalization(description_digest(description))
        if own.exists():
            return _read(own)
        words = _words(description)

        def likeness(entry: Entry) -> float:
            others = _words(entry.description)
            return len(words & others) / max(len(words | others), 1)

        best = max(map(_read, self._folder.formalization_files()), key=likeness, default=None)
        return best if best is not None and likeness(best) >= _LEAST_LIKENESS else None

    def add(self, entry: Entry) -> None:
        path = self._folder.formalization(description_digest(entry.description))
        write_file(path, entry.to_text())


def _read(path: Path) -> Entry:
    return entry_of(read_text(path, "stored domain"), path)


def _words(text: str) -> set[str]:
    """Numbers differ from one day's problem to the next, so they do not count."""
    return set(re.findall(r"[^\W\d]+", text.lower()))
