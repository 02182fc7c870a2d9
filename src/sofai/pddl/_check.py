"""Finding mistakes of logic in a domain and its problems. The analyses are in csrc/explain."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from sofai import _native
from sofai.errors import OutOfTime, ParseError
from sofai.pddl._internal import compiled
from sofai.pddl._ranges import Ranges
from sofai.pddl._task import Task
from sofai.pddl._text import encodable

# Of the IPC's tasks, only those that were made to be hard to ground take longer.
DEFAULT_SECONDS = 10.0
_MEMORY_BYTES = 2048 << 20  # as much as the search has by default
OUT_OF_MEMORY = "out of memory"  # the message of the error for a file that did not fit
_LONGEST_EXCERPT = 80

Severity = Literal["error", "warning", "note"]
_SEVERITIES = ("error", "warning", "note")
_PROBLEM_SECTIONS = (":objects", ":init", ":goal", ":constraints", ":metric")

# A section's keyword, the name of an action, and a word or an atom there.
_Place = tuple[str, str, str]
_Found = list[tuple[_Place, str]]  # with their messages


class File(NamedTuple):
    name: str
    text: str


_NO_PROBLEM = File("<no problem>", "(define (problem none) (:goal (and)))")


class Finding(NamedTuple):
    """An error stops a file from being read, a warning changes results, and a note does neither.

    It reaches from `line` and `column` to just before `end_line` and `end_column`. All four are
    None where it is about a whole file.
    """

    file: str
    line: int | None
    column: int | None
    severity: Severity
    message: str
    end_line: int | None = None
    end_column: int | None = None

    def to_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}:{self.column}"
        return f"{place}: {self.severity}: " + self.message.replace("\n", "\n  ")


def check_texts(
    domain: str, problems: Sequence[str] = (), time_limit: float = DEFAULT_SECONDS
) -> list[Finding]:
    """Like `check`, for texts that have no names."""
    names = [f"<problem {number}>" for number in range(1, len(problems) + 1)]
    if len(problems) == 1:
        names = ["<problem>"]
    files = [File(name, encodable(text)) for name, text in zip(names, problems, strict=True)]
    return check(File("<domain>", encodable(domain)), files, time_limit)


def with_excerpt(finding: Finding, domain: str, problem: str) -> str:
    """A finding of `check_texts` with the text at its place, since an LLM cannot count lines."""
    place = finding.file.strip("<>")
    if finding.line is not None and finding.column is not None:
        ranges = Ranges(encodable(domain if place == "domain" else problem))
        excerpt = ranges.excerpt(finding.line, finding.column)[:_LONGEST_EXCERPT]
        place += f", line {finding.line}, at `{excerpt}`"
    return f"{finding.severity} in the {place}: " + finding.message.replace("\n", "\n  ")


def check(domain: File, problems: Iterable[File], time_limit: float) -> list[Finding]:
    """The findings in the domain, and then those in each problem, in the order of their lines.

    Each problem is grounded for at most `time_limit` seconds.
    """
    checker = _Checker(domain, time_limit)
    for problem in problems:
        try:
            checker.add(problem)
            checker.add_ends(problem)
        except MemoryError:
            checker.keep(Finding(problem.name, None, None, "error", OUT_OF_MEMORY))
    return checker.finish()


class _Checker:
    def __init__(self, domain: File, time_limit: float) -> None:
        self._domain = domain
        self._time_limit = time_limit
        self._file_order = {domain.name: 0}
        self._findings: dict[Finding, tuple[int, int] | None] = {}  # each with its end
        self._warned_places: set[tuple[str, int | None, int | None]] = set()
        # What every problem so far suggests. None before the first problem that could be read.
        self._domain_notes: dict[_Place, str] | None = None
        self._idle_actions: dict[_Place, str] | None = None

    def add(self, problem: File) -> None:
        self._file_order.setdefault(problem.name, len(self._file_order))
        try:
            task = Task(self._domain.text, problem.text, (self._domain.name, problem.name))
        except ParseError as error:
            self._keep_errors(error, problem)
            return
        for warning in task.warnings:
            self.keep(_read_warning(warning, self._domain, problem))
        warnings, notes, domain_notes, idle_actions = self._survey(task, problem)
        for finding in self._located(warnings, "warning", problem):
            if finding[:3] not in self._warned_places or "\n" in finding.message:
                self.keep(finding)
        for finding in self._located(notes, "note", problem):
            self.keep(finding)
        self._domain_notes = _common(self._domain_notes, domain_notes)
        self._idle_actions = _common(self._idle_actions, idle_actions)

    def finish(self) -> list[Finding]:
        if len(self._file_order) == 1 and not self._findings:
            self.add(_NO_PROBLEM)
        for notes in (self._domain_notes or {}, _by_cause(self._idle_actions or {})):
            for finding in self._located(_first_few(notes), "note", _NO_PROBLEM):
                self.keep(finding)
        self.add_ends(self._domain)

        def order(finding: Finding) -> tuple[int, ...]:
            place = self._file_order[finding.file], finding.line or 0, finding.column or 0
            return *place, _SEVERITIES.index(finding.severity)

        ranged = (_with_end(finding, end) for finding, end in self._findings.items())
        return sorted(ranged, key=order)

    def add_ends(self, file: File) -> None:
        """Work out the ends of the findings in a file, while its text is at hand."""
        ranges = None
        for finding in self._findings:
            if finding.file == file.name and finding.line and finding.column:
                ranges = ranges or Ranges(file.text)
                self._findings[finding] = ranges.end_of(finding.line, finding.column)

    def keep(self, finding: Finding) -> None:
        self._findings.setdefault(finding)
        if finding.severity == "warning":
            self._warned_places.add(finding[:3])

    def _keep_errors(self, first: ParseError, problem: File) -> None:
        """The texts are read again, and this time past each error."""
        domain = self._domain
        errors = _native.find_errors(domain.text, problem.text, domain.name, problem.name)
        for file, line, column, cause in errors or [
            (first.file, first.line, first.column, first.cause)
        ]:
            self.keep(Finding(file, line, column, "error", cause))

    def _survey(self, task: Task, problem: File) -> tuple[_Found, _Found, _Found, _Found]:
        if problem is not _NO_PROBLEM:
            try:
                return _native.survey(compiled(task), self._time_limit, _MEMORY_BYTES)
            except OutOfTime:
                limit = f"{self._time_limit:g} s"
            except MemoryError:
                limit = f"{_MEMORY_BYTES >> 20} MiB"
            message = f"it could not be grounded in {limit}, so what it can reach was not checked"
            self.keep(Finding(problem.name, None, None, "note", message))
        return _native.survey(compiled(task), float("inf"), 0)

    def _located(self, found: _Found, severity: Severity, problem: File) -> Iterator[Finding]:
        for kind, file in (("domain", self._domain), ("problem", problem)):
            own = [
                item for item in found if (item[0][0] in _PROBLEM_SECTIONS) == (kind == "problem")
            ]
            if not own:
                continue
            positions = _native.locate(file.text, kind, [place for place, _ in own])
            for position, (_, message) in zip(positions, own, strict=True):
                _, line, column = position.split(":")
                yield Finding(file.name, int(line), int(column), severity, message)


def _with_end(finding: Finding, end: tuple[int, int] | None) -> Finding:
    return finding if end is None else finding._replace(end_line=end[0], end_column=end[1])


def _read_warning(warning: str, *files: File) -> Finding:
    """One of `Task.warnings`, which start with their file, line and column."""
    for file in files:
        if match := re.fullmatch(r":(\d+):(\d+): (.*)", warning.removeprefix(file.name), re.DOTALL):
            return Finding(file.name, int(match[1]), int(match[2]), "warning", match[3])
    return Finding(files[-1].name, None, None, "warning", warning)


def _common(known: dict[_Place, str] | None, found: _Found) -> dict[_Place, str]:
    """The notes that one more problem agrees with, each in its fuller wording."""
    if known is None:
        return dict(found)
    return {
        place: max(known[place], message, key=len) for place, message in found if place in known
    }


def _by_cause(idle_actions: dict[_Place, str]) -> dict[_Place, str]:
    """One note for each cause, at the first action that has it."""
    places: dict[str, list[_Place]] = {}
    for place, cause in idle_actions.items():
        places.setdefault(cause, []).append(place)
    notes = {}
    for cause, (first, *others) in places.items():
        note = f"the action '{first[1]}' can never apply in the given problems"
        if cause:
            note += f": {cause}"
        if others:
            note += f" (nor can {len(others)} more, such as '{others[0][1]}')"
        notes[first] = note
    return notes


def _first_few(notes: dict[_Place, str]) -> _Found:
    """A generated domain can have thousands of one kind."""
    most = _native.MOST_FINDINGS_OF_A_KIND
    shown = list(notes.items())[:most]
    if len(notes) > most:
        place, message = shown[-1]
        shown[-1] = place, f"{message} (and {len(notes) - most} more of this kind)"
    return shown
