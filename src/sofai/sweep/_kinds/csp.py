"""Constraint runs: an LLM writes a model for one problem."""

import json
import pickle
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import create_model

from sofai import csp
from sofai._extras import require
from sofai._llm.endpoint import check_base_url
from sofai._system.text import read_text
from sofai.core import Outcome
from sofai.csp._libraries import choose_library
from sofai.csp._libraries.interface import Library
from sofai.csp._options import SOLVE_OPTIONS, SolveOptions
from sofai.csp._problem import BUILT_IN
from sofai.csp._problem_file import MODULE_NAME
from sofai.csp._store import ModelStore, description_digest
from sofai.csp._verification import Verifier
from sofai.errors import InputError
from sofai.pddl._text import encodable
from sofai.sweep._errors import shown
from sofai.sweep._kinds import Session
from sofai.sweep._memory import copy_of
from sofai.sweep._model import (
    Config,
    Facts,
    Failure,
    Problem,
    Row,
    Suite,
    digest,
    held_to_limit,
    outage_row,
)
from sofai.sweep._paths import Paths
from sofai.sweep._schema import ConfigTable, OneOrMore, Subtable, Table, Text, one_or_more

_COPIED = (
    "status",
    "solver",
    "system",
    "seconds",
    "model",
    "rounds",
    "tokens",
    "feedback",
    "error",
    "optimal",
)


class _SuiteTable(Table):
    name: Text | None = None
    csp: OneOrMore[Text]
    instances: OneOrMore[Subtable] = []


_OPTION_FIELDS = {each.name: one_or_more(each.kind) for each in SOLVE_OPTIONS if each.about.swept}

SUITE_KEYS = _SuiteTable.model_fields
CONFIG_TABLE = create_model("ConstraintTable", __base__=ConfigTable, **_OPTION_FIELDS)
PACKAGES = ("pychoco", "ortools", "openai")


class Instances(Suite):
    """One problem, on each of the instances that are asked for."""

    def __init__(self, table: _SuiteTable, file: str, paths: Paths) -> None:
        import cloudpickle

        self._source_digest = None
        if file in BUILT_IN:
            problem = csp.load(file)
        else:
            problem = csp.load(paths.path(file))
            self._source_digest = digest(read_text(paths.path(file), "problem"))
        self._file = encodable(file)
        self._name = encodable(table.name or problem.name)
        self._tests_digest = digest(problem.description + repr(problem.tests))
        self._instances: list[dict[str, Any] | None] = [*table.instances] or [None]
        for instance in self._instances:
            problem.asking(instance)  # refuses a wrong instance
        # Without their module the file's functions are pickled whole, and so reach any worker.
        sys.modules.pop(MODULE_NAME, None)
        try:
            self._pickled = cloudpickle.dumps(problem)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(f"{file} cannot be sent to a worker: {error}") from None

    def __len__(self) -> int:
        return len(self._instances)

    def __getitem__(self, index: int) -> Problem:
        instance = self._instances[index]
        name = self._file if instance is None else f"{self._file} {shown(instance)}"
        return Problem(self._name, name, (self._pickled, instance))

    def identity(self) -> Facts:
        return {
            "name": self._name,
            "instances": self._instances,
            f"the file {self._file}": self._source_digest,
            f"the description or tests of {self._file}": self._tests_digest,
        }


def suites(values: dict[str, Any], paths: Paths) -> list[Suite]:
    table = _SuiteTable.parse(values)
    files = []
    for pattern in table.csp:
        files += [pattern] if pattern in BUILT_IN else paths.matches(pattern)
    return [Instances(table, file, paths) for file in files]


def checked(config: Config, paths: Paths) -> Config:
    """Whether a sandbox is available is for each worker to find."""
    if "base_url" not in config.options:
        raise InputError("the key 'base_url' is missing: name the LLM server")
    for key in config.options.keys() & {"base_url", "fast_base_url"}:
        check_base_url(config.options[key])
    SolveOptions(**_solve_options(config)).check()
    _require_packages(config)
    return config


def _require_packages(config: Config) -> Library:
    library = choose_library(config.options.get("library"))
    library.require("A constraint suite")
    require(library.extra, "openai", purpose="A constraint suite")
    return library


def _solve_options(config: Config) -> dict[str, Any]:
    options = config.options | {"time_limit": config.time_limit, "threads": 1}
    if config.memory_limit is not None:
        options["memory_limit"] = config.memory_limit
    return options


class ConstraintSession(Session):
    def __init__(self, config: Config) -> None:
        library = _require_packages(config)
        self._options = _solve_options(config)
        self._memory: Path | None = self._options.pop("memory", None)
        self._learn = config.learn
        self._models: dict[str, str] = {}  # by the digest of a problem's description
        Verifier(SolveOptions(**self._options), library)  # refuses a sandbox that is lacking
        import_module("openai")  # so that no run pays for it

    def run(self, problem: Problem, seed: int) -> Row:
        pickled, instance = problem.content
        loaded = csp.load(pickle.loads(pickled), find=self._options.get("find"))
        with copy_of(self._memory) as folder:
            known = self._models.get(description_digest(loaded))
            if known is not None:
                ModelStore(folder, loaded).add(known)
            result = csp.solve(loaded, memory=folder, instance=instance, seed=seed, **self._options)
        values = result.to_json()
        row = {key: values[key] for key in _COPIED}
        if result.status == "unsolvable":  # To show that there is no solution is to answer.
            row["status"] = "solved"
        row["correctness"] = float(row["status"] == "solved")
        row["trace"] = json.dumps(values["trace"])
        row["solutions"] = None if result.solutions is None else json.dumps(result.solutions)
        if row["status"] != "solved":
            row["failure"] = Failure.of(row["status"], row["error"])
        row = held_to_limit(row, self._options["time_limit"])
        if outages := _server_failures(result):
            row = outage_row(row, outages)
        self.recall(problem, row)
        return row

    def recall(self, problem: Problem, row: Row) -> None:
        if self._learn and row.get("model") is not None:
            pickled, _ = problem.content
            self._models[description_digest(pickle.loads(pickled))] = row["model"]


def _server_failures(result: csp.Result) -> list[str]:
    """The fast LLM's is only in the trace. A sandbox that breaks is no fault of an LLM's either."""
    if result.error is not None:
        return [result.error]
    return [str(each) for each in result.trace.attempts if each.outcome is Outcome.CRASHED]


open_session = ConstraintSession
