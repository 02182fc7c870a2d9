"""Grid runs: one agent's trajectories on one grid."""

from dataclasses import fields, replace
from functools import cache
from typing import Any, get_args

from pydantic import create_model

from sofai import grid
from sofai._extras import require_dependency
from sofai._system.text import read_text
from sofai.errors import InputError
from sofai.grid import Settings
from sofai.sweep._errors import shown
from sofai.sweep._kinds import Session
from sofai.sweep._model import Config, Facts, Failure, Problem, Row, Suite, digest
from sofai.sweep._paths import Paths
from sofai.sweep._schema import ConfigTable, Table, Text, Whole, one_or_more

_MODES = ("s1", "s2", "sofai")
_RENAMED = {"time_limit": "trajectory_time_limit"}  # in a sweep, time_limit is that of a run


def _fields_of(*groups: str) -> dict[str, Any]:
    """The grid's settings in these groups, as fields of a table."""
    found = {}
    for setting in fields(Settings):
        if setting.metadata["group"] in groups:
            types: Any = get_args(setting.type) or [setting.type]  # such as int | None
            found[_RENAMED.get(setting.name, setting.name)] = one_or_more(types[0])
    return found


class _CountTable(Table):
    name: Text = "grid"
    grids: Whole


_WORLD_FIELDS = {"trajectories": one_or_more(int), **_fields_of("World")}
_AGENT_FIELDS = {"mode": one_or_more(str), **_fields_of("Solvers", "Metacognition")}
_SuiteTable = create_model("GridSuiteTable", __base__=_CountTable, **_WORLD_FIELDS)

SUITE_KEYS = _SuiteTable.model_fields
CONFIG_TABLE = create_model("GridTable", __base__=ConfigTable, **_AGENT_FIELDS)
PACKAGES = ("numba",)


class Grids(Suite):
    def __init__(self, name: str, count: int, world: dict[str, Any], paths: Paths) -> None:
        self._name = name
        self._count: int = Settings(grids=count, **world).grids
        self._world = world
        self._drawing = None
        file = world.pop("grid_file", None)
        if file is None:
            grid.Grid.random(Settings(**world), 0)  # refuses a world with no room for its cells
        else:
            grid.Grid.load(paths.path(file))
            self._drawing = read_text(paths.path(file), "grid file")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Problem:
        return Problem(self._name, f"{self._name} {index}", (self._world, self._drawing, index))

    def identity(self) -> Facts:
        drawing = self._drawing and digest(self._drawing)
        return {"name": self._name, "grids": self._count, **self._world, "the grid file": drawing}


def suites(values: dict[str, Any], paths: Paths) -> list[Suite]:
    require_dependency("numpy", "numba", purpose="A suite of grids")
    table = _SuiteTable.parse(values)
    worlds = table.crossed(_WORLD_FIELDS)
    return [Grids(table.name + label, table.grids, world, paths) for label, world in worlds]


def checked(config: Config, paths: Paths) -> Config:
    if config.learn:
        raise InputError("learn does not apply: an agent learns within each grid, and not across")
    options = {"mode": "sofai"} | config.options
    if options["mode"] not in _MODES:
        raise InputError(f"mode must be one of {', '.join(_MODES)}, not {shown(options['mode'])}")
    Settings(**_settings(options))
    return replace(config, options=options)


def _settings(options: dict[str, Any]) -> dict[str, Any]:
    original = {new: old for old, new in _RENAMED.items()}
    return {original.get(key, key): value for key, value in options.items() if key != "mode"}


class GridSession(Session):
    def __init__(self, config: Config) -> None:
        self._mode = config.options["mode"]
        self._options = _settings(config.options)
        _compile(Settings(**self._options).rl)

    def run(self, problem: Problem, seed: int) -> Row:
        world, drawing, index = problem.content
        settings = Settings(**world, **self._options, seed=seed)
        return _simulate(settings, self._mode, drawing, index)


open_session = GridSession


@cache
def _compile(rl: str) -> None:
    _simulate(Settings(trajectories=1, rl=rl), "sofai", None, 0)


def _simulate(settings: Settings, mode: str, drawing: str | None, index: int) -> Row:
    from sofai.grid._run import run_compiled
    from sofai.grid._setup import Setup, mode_number
    from sofai.grid._values import optimal_reward

    setup = Setup(settings, None if drawing is None else grid.Grid(drawing), index)
    records = run_compiled(mode_number(mode), setup).trajectories
    arrived = float(records["arrived"].mean())
    return {
        **_outcome(arrived),
        "correctness": arrived,
        "seconds": float(records["seconds"].sum()),
        "optimal_reward": float(optimal_reward(setup.world)),
        "lengths": records["length"].tolist(),
        "rewards": records["reward"].tolist(),
        "s1_moves": records["s1_moves"].tolist(),
    }


def _outcome(share_arrived: float) -> Row:
    if share_arrived == 1:
        return {"status": "solved"}
    if share_arrived > 0:
        return {"status": "partial", "failure": Failure.PARTIAL}
    return {"status": "failed", "failure": Failure.GAVE_UP}
