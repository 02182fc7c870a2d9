"""Reads a sweep file, and refuses whatever is wrong in it before anything runs."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sofai._system.text import read_text
from sofai._system.urls import without_url_secrets
from sofai.errors import InputError
from sofai.sweep import _keys, _kinds, _memory
from sofai.sweep._errors import file_errors, place, shown
from sofai.sweep._memory import Memory
from sofai.sweep._model import Config, Facts, Problems, Suite, Sweep, digest
from sofai.sweep._paths import Paths
from sofai.sweep._public import public_names
from sofai.sweep._schema import (
    Mebibytes,
    OneOrMore,
    Seconds,
    Subtable,
    Table,
    VariablesByUrl,
    Whole,
    refuse_unknown,
)

VERSION = 1
_MOST_RUNS = 100_000_000
_MOST_SEED = 10**9
_DEFAULT_SECONDS = 60.0
_LIMITS = ("time_limit", "memory_limit")
_BELONGS_AT_THE_TOP = "belongs at the top of the file, above the first [[suite]]"
_KIND_BY_KEY = {
    "domain": "planning",
    "generate": "planning",
    "grids": "grid",
    "csp": "csp",
    "python": "agent",
}


class _TopTable(Table):
    version: Whole = VERSION
    seeds: OneOrMore[Whole] = [1]
    time_limit: OneOrMore[Seconds] = []
    memory_limit: OneOrMore[Mebibytes] = []
    api_keys: VariablesByUrl = {}
    suite: OneOrMore[Subtable] = []
    config: OneOrMore[Subtable] = []


class _Entry(NamedTuple):
    """A configuration as the file has it. Its solvers have not been looked for yet."""

    table_name: str
    config: Config


def load(path: Path, time_limit: float | None = None, only: Collection[str] = ()) -> Sweep:
    """`time_limit` replaces the one at the top of the file.

    If `only` names some configurations, the others are left out and need not be installed. A Python
    file stands for the sweep that has it as its one suite.
    """
    text = read_text(path, "sweep file")
    with place(str(path)), file_errors(path):
        values: dict[str, Any]
        values = {"suite": {"python": path.name}} if path.suffix == ".py" else _parsed(text)
        if values.get("version", VERSION) != VERSION:
            raise InputError(f"it has version {shown(values['version'])}; sofai reads {VERSION}")
        if time_limit is not None:
            values["time_limit"] = time_limit
        return _sweep(values, Paths(path.absolute().parent.resolve()), only)


def _parsed(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}{_line_of(error, text)}") from None


def _line_of(error: Exception, text: str) -> str:
    """The line that a TOML error names, with advice for what word processors and Windows do."""
    found = re.search(r"at line (\d+)", str(error))
    if found is None:
        return ""
    line = without_url_secrets(text.split("\n")[int(found[1]) - 1].strip())
    advice = ""
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        advice = "; use straight quotes"
    elif re.search("[\u00a0\u200b\u202f\ufeff]", line):
        advice = "; the line has a no-break or invisible character"
    elif "\\" in line:
        advice = "; write / in paths"
    return f" in {line[:120]!r}{advice}"


def _sweep(values: dict[str, Any], paths: Paths, only: Collection[str]) -> Sweep:
    top = _TopTable.parse(values)
    if not top.suite:
        raise InputError("there is no [[suite]]")
    seeds = _seeds(top.seeds, listed=isinstance(values.get("seeds"), list))
    problems, suite_facts = _suites(top.suite, paths)
    identity = {"the sweep": {"seeds": _spelt(seeds)}, **suite_facts}

    limits = {key: values[key] for key in _LIMITS if key in values}
    tables = top.config or [table for each in problems.values() for table in each.usual_configs()]
    if not tables:
        raise InputError("there is no [[config]]")
    entries = _entries([limits | table for table in tables], list(problems))
    entries = _with_servers(entries, top.api_keys)
    configs: list[Config] = []
    memories: dict[str | None, Memory] = {}
    read_memory = cache(_memory.read)
    for table_name, config in _selected(entries, only):
        with place(f"config {table_name!r}"):
            config, memory = _checked(config, paths, read_memory)
            facts = config.facts() | _inputs(config, memory, problems[config.kind])
        identity[f"config {config.name!r}"] = facts
        configs.append(config)
        if memory is not None:
            memories[memory.key] = memory

    names = [entry.config.name for entry in entries]
    sweep = Sweep(configs, names, seeds, problems, identity, memories)
    if sweep.runs > _MOST_RUNS:
        raise InputError(f"it makes {sweep.runs:,} runs, over the limit of {_MOST_RUNS:,}")
    return sweep


def _seeds(numbers: list[int], listed: bool) -> Sequence[int]:
    if not listed:
        (count,) = numbers
        if not 1 <= count <= _MOST_RUNS:
            raise InputError(f"seeds is a list, or a count from 1 to {_MOST_RUNS:,}, not {count}")
        return range(count)
    if len(set(numbers)) < len(numbers) or not all(0 <= seed <= _MOST_SEED for seed in numbers):
        raise InputError(f"seeds must differ, and be from 0 to {_MOST_SEED:,}, not {numbers}")
    return numbers


def _spelt(seeds: Sequence[int]) -> str | Sequence[int]:
    """A count and the list that it stands for are the same sweep."""
    if isinstance(seeds, range) or seeds == list(range(len(seeds))):
        return f"0 to {len(seeds) - 1}"
    return seeds


def _suites(
    tables: list[dict[str, Any]], paths: Paths
) -> tuple[dict[str, Problems], dict[str, Facts]]:
    """The problems by kind, and the identity of each suite."""
    suites: dict[str, list[Suite]] = {}
    identity: dict[str, Facts] = {}
    digests: dict[tuple[str, str], str] = {}
    for number, table in enumerate(tables, 1):
        with place(f"suite {number}"):
            kind = _kind_of_suite(table)
            for part, suite in enumerate(_kinds.get(kind).suites(table, paths), 1):
                facts = suite.identity()
                if facts in identity.values():
                    raise InputError("it repeats the problems of an earlier suite")
                for (domain, name), value in suite.file_digests().items():
                    if digests.setdefault((domain, name), value) != value:
                        raise InputError(
                            f"an earlier suite has another problem {name} of the domain {domain}; "
                            "give one of the suites a name"
                        )
                title = f"suite {number}" if part == 1 else f"suite {number}, part {part}"
                identity[title] = facts
                suites.setdefault(kind, []).append(suite)
    return {kind: Problems(each) for kind, each in suites.items()}, identity


def _kind_of_suite(table: dict[str, Any]) -> str:
    for key in ("seeds", *_LIMITS):
        if key in table:
            raise InputError(f"{key} {_BELONGS_AT_THE_TOP}")
    kinds = [kind for key, kind in _KIND_BY_KEY.items() if key in table]
    if len(kinds) != 1:
        known = [key for kind in _kinds.NAMES for key in _kinds.get(kind).SUITE_KEYS]
        refuse_unknown(table, dict.fromkeys(known))
        raise InputError(f"it needs exactly one of the keys {', '.join(_KIND_BY_KEY)}")
    return kinds[0]


def _entries(tables: list[dict[str, Any]], kinds: list[str]) -> list[_Entry]:
    entries: dict[str, _Entry] = {}
    for number, table in enumerate(tables, 1):
        with place(f"config {table.get('name', number)!r}"):
            for config in _crossed_configs(table, kinds):
                if config.name in entries:
                    raise InputError(f"there are two configurations named {config.name!r}")
                entries[config.name] = _Entry(table["name"], config)
    for kind in kinds:
        if all(entry.config.kind != kind for entry in entries.values()):
            raise InputError(f'no [[config]] has kind = "{kind}", so its suites would not run')
    return list(entries.values())


def _with_servers(entries: list[_Entry], api_keys: dict[str, str]) -> list[_Entry]:
    """The entries with the sources of their keys, and with names that hold no secret."""
    configs = _keys.with_key_sources([entry.config for entry in entries], api_keys)
    names = public_names(config.name for config in configs)
    return [
        _Entry(entry.table_name, replace(config, name=names[config.name]))
        for entry, config in zip(entries, configs, strict=True)
    ]


def _crossed_configs(values: dict[str, Any], kinds: list[str]) -> Iterator[Config]:
    kind = values.get("kind", kinds[0] if len(kinds) == 1 else None)
    if kind not in kinds:
        raise InputError(f"kind must be that of a suite: {' or '.join(map(shown, kinds))}")
    for key in ("seeds", "api_keys"):
        if key in values:
            raise InputError(f"{key} {_BELONGS_AT_THE_TOP}")
    table = _kinds.get(kind).CONFIG_TABLE.parse(values)
    for label, options in table.crossed(values.keys() - {"name", "kind"}):
        yield Config(
            name=table.name + label,
            kind=kind,
            time_limit=options.pop("time_limit", _DEFAULT_SECONDS),
            memory_limit=options.pop("memory_limit", None),
            learn=options.pop("learn", kind == "agent" or "cases" in options.get("s1", ())),
            training_time=options.pop("training_time", None),
            options=options,
        )


def _selected(entries: list[_Entry], only: Collection[str]) -> list[_Entry]:
    """The name of a table stands for all the configurations that its lists make."""
    known = [name for entry in entries for name in (entry.table_name, entry.config.name)]
    for name in only:
        if name not in known:
            near = get_close_matches(name, known, 1)
            tables = ", ".join(dict.fromkeys(entry.table_name for entry in entries))
            advice = f"did you mean {near[0]!r}?" if near else f"it has {tables}"
            raise InputError(f"there is no configuration {name!r}; {advice}")
    if not only:
        return entries
    return [entry for entry in entries if entry.table_name in only or entry.config.name in only]


def _checked(
    config: Config, paths: Paths, read_memory: Callable[[Path], Memory]
) -> tuple[Config, Memory | None]:
    """The configuration with its defaults filled in, and the memory that it starts from."""
    kind = _kinds.get(config.kind)
    folder = config.options.get("memory")
    if folder is None:
        return kind.checked(config, paths), None
    memory = read_memory(paths.path(folder))
    with memory.temporary_copy() as copy:
        config = kind.checked(config.with_options(memory=copy), paths)
    return replace(config.with_options(memory=folder), memory_key=memory.key), memory


def _inputs(config: Config, memory: Memory | None, problems: Problems) -> Facts:
    """Digests of what a configuration knows before its first run."""
    facts: Facts = {}
    if memory is not None:
        facts = {f"the memory's {name}": value for name, value in memory.digests.items()}
    if config.training_time is not None:
        if not problems.training:
            raise InputError("training_time needs a [[suite]] with training problems")
        facts["the set of training problems"] = digest(shown(problems.training))
    return facts
