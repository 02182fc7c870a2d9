"""Planning runs that any program makes. Its plan counts only if our validator accepts it."""

import hashlib
import math
import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

from sofai._system.ending import Ending
from sofai._system.urls import without_url_secrets
from sofai._system.workspace import Workspace
from sofai.core import Budget
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import is_temporal, metric_of, standard_steps
from sofai.pddl._text import read_text
from sofai.sweep._errors import file_errors, shown
from sofai.sweep._kinds import Session
from sofai.sweep._kinds.planning_content import expansions_in, texts_of
from sofai.sweep._model import COMMAND_FILE, PROGRAM, Config, Failure, Problem, Row, failed_row
from sofai.sweep._paths import Paths
from sofai.sweep._redaction import Redactor
from sofai.sweep._starvation import cpu_columns

_FILES = {"domain": "domain.pddl", "problem": "problem.pddl", "plan": "plan"}
_PLACEHOLDERS = (*_FILES, "time_limit", "seed", "python")
_PLACEHOLDER = re.compile(r"\{(" + "|".join(_PLACEHOLDERS) + r")\}")
# Such as "{plan}" or "--limit={time_limit}s". In a script, braces may mean something else.
_WORD_IN_BRACES = re.compile(r"[-\w=:./]*\{([\w -]+)\}[\w.]*")
_PACKAGE = re.compile(r"\{package:(\w+)\}")
_PLAN_FILE = re.compile(r"plan(?:\.([0-9]+))?")
# The first valid plan is looked for among this many versions of the plan files. It is nearly
# always the first of them, and each one costs a validation.
_MOST_SNAPSHOTS = 20
_KEPT_CHARACTERS = 4000  # of the end of the output, in a run that is unsolved


def checked(config: Config, paths: Paths) -> Config:
    """Refuse a command that cannot run, and find the files that it names."""
    others = [key for key in config.options if key != "command"]
    if config.learn:
        others.append("learn")
    if config.training_time is not None:
        others.append("training_time")
    if others:
        raise InputError(f"{others[0]} is for sofai's own planner, so it cannot go with command")
    written = config.options["command"]
    for argument in written:
        _check_argument(argument)
    command = [_anchored(argument, paths) for argument in written]
    if "/" not in written[0] and shutil.which(written[0]):
        command[0] = written[0]
    digests = _digests(written, _for_this_machine(command))
    return replace(config, resolved={"command": command}, digests=digests)


def _digests(written: list[str], command: list[str]) -> dict[str, str]:
    """Of the program and the files that its arguments name, so that a change to one is noticed."""
    program = shutil.which(command[0])
    # {python} may differ from worker to worker, and each row has its version.
    digests = {PROGRAM: command[0] if program is None else _file_digest(Path(program))}
    for as_written, argument in zip(written[1:], command[1:], strict=True):
        for path in (argument, argument.partition("=")[2]):  # as in --model=/models/m.pt
            if path.startswith("/") and os.path.isfile(path):  # noqa: PTH113 - it never raises
                digests[COMMAND_FILE + without_url_secrets(as_written)] = _file_digest(Path(path))
    return digests


def _file_digest(path: Path) -> str:
    with file_errors(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _check_argument(argument: str) -> None:
    if "\0" in argument:
        raise InputError(f"command cannot have {shown(argument)}")
    braces = _WORD_IN_BRACES.fullmatch(argument)
    if braces and braces[1] not in _PLACEHOLDERS:
        near = get_close_matches(braces[1].lower(), _PLACEHOLDERS, 1)
        if near:
            raise InputError(f"command has {argument}; did you mean {{{near[0]}}}?")


def _anchored(argument: str, paths: Paths) -> str:
    """The program runs in a folder of its own, so it needs the whole path of a user's file."""
    with suppress(InputError, OSError):  # most arguments are no paths at all
        path = paths.path(argument)
        if path.is_file():
            return str(path)
    return argument


def _for_this_machine(command: list[str]) -> list[str]:
    """Fill in the folders of Python packages, and check that the program is there."""
    command = [_PACKAGE.sub(_package_folder, argument) for argument in command]
    program = command[0].replace("{python}", sys.executable)
    is_relative = "/" in program and not Path(program).is_absolute()
    if is_relative or shutil.which(program) is None:
        if not is_relative and Path(program).is_file():
            raise InputError(f"the command's program {program} is not executable")
        advice = "; each argument needs its own quotes" if " " in program else ""
        raise InputError(f"the command's program {shown(program)} was not found{advice}")
    return command


def _package_folder(placeholder: re.Match[str]) -> str:
    spec = find_spec(placeholder[1])
    if spec is None or not spec.submodule_search_locations:
        raise InputError(f"command has {placeholder[0]}, but that Python package is not installed")
    return spec.submodule_search_locations[0]


class _Deadline:
    """It starts with the program, so that preparing the folder takes none of the program's time."""

    def __init__(self) -> None:
        self.budget = Budget(math.inf)

    @property
    def left(self) -> float:
        return self.budget.left


class _PlanFiles:
    """Watches `plan`, `plan.1`, `plan.2` and so on, while a program writes them."""

    def __init__(self, folder: Path) -> None:
        self.snapshots: list[tuple[float, str]] = []  # the program's age, and a file's text then
        self._folder = folder
        self._began = folder.stat().st_ctime  # by the clock that stamps the files
        self._seen: set[tuple[str, int, int]] = set()

    def last_two(self, time_limit: float, ending: Ending) -> list[str]:
        """The texts of the last plans that were written within the limit.

        The kill comes a little after the limit, and on a busy machine much after it.
        """
        paths = self.in_order()
        if ending.seconds <= time_limit:
            return [read_text(path) for path in paths[-2:]]
        in_time = [path for path in paths if path.stat().st_ctime - self._began <= time_limit]
        seen_in_time = [text for age, text in self.snapshots if age <= time_limit]
        return [read_text(path) for path in in_time[-2:]] or seen_in_time[-2:]

    def in_order(self) -> list[Path]:
        numbers = {}
        with suppress(OSError), os.scandir(self._folder) as entries:  # the program can remove it
            for entry in entries:
                match = _PLAN_FILE.fullmatch(entry.name)
                if match and entry.is_file():
                    numbers[Path(entry)] = int(match[1] or -1)
        return sorted(numbers, key=numbers.__getitem__)

    def poll(self, age: float) -> None:
        for path in self.in_order():
            if len(self.snapshots) == _MOST_SNAPSHOTS:
                return
            with suppress(OSError, InputError):  # the program may be replacing the file
                status = path.stat()
                version = (path.name, status.st_mtime_ns, status.st_size)
                if version not in self._seen:
                    self._seen.add(version)
                    self.snapshots.append((age, read_text(path)))


def _is_cut_short(task: Task, plan: str) -> bool:
    """Whether this could be the start of a valid plan: it is none, but its whole steps apply."""
    if task.validate(plan).valid:
        return False
    if is_temporal(task):
        return True  # the steps that are missing may be ones that the others need
    whole_steps = plan.rstrip()
    if not whole_steps.endswith(")"):
        whole_steps = whole_steps.rpartition("\n")[0]
    return task.validate(whole_steps).failed_step is None


class CommandSession(Session):
    def __init__(self, config: Config) -> None:
        self._config = config
        self._command = _for_this_machine(config.resolved["command"])
        self._redactor = Redactor(self._command, config.key_variables)

    def run(self, problem: Problem, seed: int) -> Row:
        texts = texts_of(problem)
        deadline = _Deadline()
        limit = self._config.memory_limit
        with Workspace(deadline, resident_limit=limit, kill_early=False) as workspace:
            workspace.write(_FILES["domain"], texts.domain)
            workspace.write(_FILES["problem"], texts.problem)
            files = _PlanFiles(workspace.folder)
            deadline.budget = Budget(self._config.time_limit)
            ending = workspace.run(self._filled(workspace.folder, seed), on_poll=files.poll)
            plans = files.last_two(self._config.time_limit, ending)
        if plans:
            task = texts.task(problem.name)
            plan = plans[-1]
            if ending.killed_for and _is_cut_short(task, plan):
                plan = plans[0]
            row = self._judged(task, plan, files.snapshots, ending)
        else:
            row = self._without_plan(ending)
        if row["status"] != "solved":
            row["output"] = self._redactor.redacted(ending.output)[-_KEPT_CHARACTERS:] or None
        row |= cpu_columns(workspace.cpu_use, ending.seconds)
        return row | {"peak_memory": ending.peak_mib, "expansions": expansions_in(ending.output)}

    def _filled(self, folder: Path, seed: int) -> list[str]:
        values = {name: str(folder / file) for name, file in _FILES.items()}
        values["time_limit"] = shown(self._config.time_limit).removesuffix(".0")
        values["seed"] = str(seed)
        values["python"] = sys.executable
        return [_PLACEHOLDER.sub(lambda match: values[match[1]], each) for each in self._command]

    def _judged(
        self, task: Task, plan: str, snapshots: list[tuple[float, str]], ending: Ending
    ) -> Row:
        verdict = task.validate(plan)
        if not verdict.valid:
            if not plan.strip():
                return self._without_plan(ending)
            error = self._redactor.redacted(f"the plan is invalid: {verdict.reason}")
            return failed_row(Failure.INVALID, ending.seconds, error)
        valid_ages = (age for age, text in snapshots if task.validate(text).valid)
        return {
            "status": "solved",
            "plan": standard_steps(task, plan),
            "cost": verdict.value,
            "metric": metric_of(task),
            "correctness": 1.0,
            "solver": self._config.name,
            "seconds": ending.seconds,
            "first_seconds": min(next(valid_ages, ending.seconds), self._config.time_limit),
        }

    def _without_plan(self, ending: Ending) -> Row:
        if ending.killed_for == "memory":
            error = f"the run went over its memory limit of {self._config.memory_limit} MiB"
            return failed_row(Failure.MEMORY, ending.seconds, error)
        if ending.killed_for == "time" or ending.seconds > self._config.time_limit:
            return failed_row(Failure.TIME, ending.seconds)
        failure = Failure.GAVE_UP if ending.status == 0 else Failure.ERROR
        public = ending._replace(output=self._redactor.redacted(ending.output))
        return failed_row(failure, ending.seconds, str(public.error("it wrote no plan, and")))
