"""The suites and configurations of planning runs."""

from dataclasses import replace
from importlib import import_module
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, create_model

from sofai._system.onnx_runtime import is_provider_name
from sofai.errors import InputError
from sofai.planning import Planner
from sofai.planning._solvers import TemporalBackup
from sofai.planning.llm._options import LLM_OPTIONS
from sofai.planning.slow._unified_child import objection_to
from sofai.sweep._kinds import Session, planning_command
from sofai.sweep._kinds.planning_files import Files, FilesTable
from sofai.sweep._kinds.planning_generated import Generated, GeneratedTable
from sofai.sweep._kinds.planning_session import PlannerSession
from sofai.sweep._model import Config, Suite
from sofai.sweep._paths import Paths
from sofai.sweep._schema import (
    ConfigTable,
    Folder,
    NameLists,
    Number,
    OneOrMore,
    Seconds,
    Text,
    Whole,
    must_be,
    one_or_more,
)

_T5 = "plansformer-t5:"

_Improve = Annotated[Literal["off", "auto", "full"], must_be('"off", "auto" or "full"')]
_Practice = Annotated[Literal["off", "auto"], must_be('"off" or "auto"')]
_Command = Annotated[
    list[str],
    Field(min_length=1),
    must_be('a list of text in quotes, such as ["planner", "{domain}", "{problem}", "{plan}"]'),
]


class PlanningTable(ConfigTable):
    s1: NameLists = []
    s2: NameLists = []
    min_correctness: OneOrMore[Number] = []
    threshold: OneOrMore[Number] = []
    improve: OneOrMore[_Improve] = []
    practice: OneOrMore[_Practice] = []
    threads: OneOrMore[Whole] = []
    provider: OneOrMore[Text] = []
    memory: OneOrMore[Folder] = []
    training_time: OneOrMore[Seconds] = []
    # A table has one command, however many arguments that has.
    command: Annotated[list[_Command], BeforeValidator(lambda command: [command])] = []


_LLM_FIELDS = {
    name: one_or_more(each.kind) for name, each in LLM_OPTIONS.items() if each.about.swept
}

SUITE_KEYS = FilesTable.model_fields | GeneratedTable.model_fields
CONFIG_TABLE = create_model("PlanningTable", __base__=PlanningTable, **_LLM_FIELDS)
PACKAGES = ("onnxruntime", "up-fast-downward", "up-lpg", "unified-planning", "kairos-planner")


def suites(values: dict[str, Any], paths: Paths) -> list[Suite]:
    if "domain" in values:
        return [Files(FilesTable.parse(values), paths)]
    table = GeneratedTable.parse(values)
    return [Generated(table, domain) for domain in table.generate]


def open_session(config: Config) -> Session:
    if "command" in config.options:
        return planning_command.CommandSession(config)
    return PlannerSession(config)


def checked(config: Config, paths: Paths) -> Config:
    """The default solvers depend on what is installed, so they are fixed here for all workers."""
    if "command" in config.options:
        return planning_command.checked(config, paths)
    if "s1" in config.options:
        config = config.with_options(s1=[_anchored(name, paths) for name in config.options["s1"]])
    options = dict(config.options)
    # Only the spelling is checked: a cluster's workers may have a provider that this machine lacks.
    provider = options.pop("provider", "cpu")
    if not is_provider_name(provider):
        raise InputError(
            f"there is no provider {provider!r}; use auto, cpu, cuda or ONNX Runtime's name"
        )
    agent = Planner(**options).agent
    s1 = [solver.name for solver in agent.s1]
    s2 = [solver.name for solver in agent.s2 if not isinstance(solver, TemporalBackup)]
    for name in s2:
        if name.startswith("up:"):
            _check_engine(name.removeprefix("up:"))
    if config.training_time is not None and "plansformer" not in s1:
        raise InputError('training_time trains the solver "plansformer", so s1 must have it')
    digests = {f"the model of {name}": _t5_digest(name) for name in s1 if name.startswith(_T5)}
    return replace(config, options={"s1": s1, "s2": s2} | config.options, digests=digests)


def _check_engine(name: str) -> None:
    factory = import_module("unified_planning.environment").get_environment().factory
    if objection := objection_to(name, factory):
        raise InputError(objection)


def _t5_digest(solver: str) -> str:
    from sofai.planning.t5 import _folder, _solver

    return _folder.digest(_solver.parse_name(solver)[0])


def _anchored(solver: str, paths: Paths) -> str:
    """A T5's folder starts from the sweep file, like every path. It is too large to travel."""
    folder = solver.removeprefix(_T5)
    if solver.startswith(_T5) and folder:
        return f"{_T5}{paths.path(folder)}"
    return solver
