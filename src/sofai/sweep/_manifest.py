"""sweep.json: what the rows in a folder are the runs of.

Each configuration has a block of run numbers, in the order of seed and then problem. A block never
moves and its numbers are never used again. So configurations can join and leave a folder by a
change to this one file, while the journal only grows.
"""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sofai._system.text import read_text
from sofai.errors import InputError
from sofai.sweep._errors import shown
from sofai.sweep._model import COMMAND_FILE, PROGRAM, Facts, Sweep, public_facts
from sofai.sweep._public import public_names

FORMAT, VERSION = "sofai-sweep", 1
_MOST_CHANGES_NAMED = 5


@dataclass(frozen=True, slots=True)
class Manifest:
    parts: dict[str, Facts]  # as in `Sweep.identity`
    blocks: dict[str, range]  # by configuration; empty in a folder that does not record them
    next_run: int  # the first number that no block has had
    # The planning configurations that were begun before `improve` existed. Their earlier rows are
    # first plans, so their remaining rows must be too.
    first_plans_only: tuple[str, ...] = ()

    @property
    def ranges(self) -> list[range]:
        """The numbers of the runs that count, in the order of the results."""
        return list(self.blocks.values()) or [range(self.next_run)]

    @property
    def runs(self) -> int:
        return sum(map(len, self.ranges))

    @property
    def configs(self) -> dict[str, Facts]:
        return {facts["name"]: facts for part, facts in self.parts.items() if _is_config(part)}

    def to_text(self) -> str:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "runs": self.runs,
            "next_run": self.next_run,
            "blocks": {name: [block.start, block.stop] for name, block in self.blocks.items()},
            "first_plans_only": self.first_plans_only,
            "parts": self.parts,
        }
        return json.dumps(content, indent=1) + "\n"


def newer_version(path: Path, version: object) -> InputError:
    return InputError(
        f"{path} has format version {version}, and this release reads version {VERSION}; "
        "upgrade sofai"
    )


def read(path: Path) -> Manifest:
    damaged = InputError(f"{path} is damaged, or is not the record of a sweep")
    try:
        content = json.loads(read_text(path, "record of the sweep"))
    except (json.JSONDecodeError, RecursionError):
        raise damaged from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise damaged
    if content.get("version") != VERSION:
        raise newer_version(path, content.get("version"))
    try:
        parts = {part: dict(facts) for part, facts in content["parts"].items()}
        blocks = {name: range(*ends) for name, ends in content.get("blocks", {}).items()}
        manifest = Manifest(parts, blocks, int(content["next_run" if blocks else "runs"]))
        if blocks:
            first_plans_only = content.get("first_plans_only", ())
        else:
            configs = manifest.configs
            first_plans_only = [name for name in configs if configs[name]["kind"] == "planning"]
        manifest = replace(manifest, first_plans_only=tuple(first_plans_only))
        named = not blocks or blocks.keys() == manifest.configs.keys()
    except (AttributeError, KeyError, TypeError, ValueError):
        raise damaged from None
    within = all(0 <= block.start < block.stop <= manifest.next_run for block in manifest.ranges)
    if not (named and within and manifest.configs):
        raise damaged
    for facts in manifest.configs.values():
        facts.pop("position", None)  # a folder without blocks has it, and it repeats the order
    return manifest


def without_secrets(manifest: Manifest) -> Manifest:
    """Earlier releases stored URLs whole, in the facts and the names of configurations."""
    names = public_names(manifest.configs)
    parts = {part: facts for part, facts in manifest.parts.items() if not _is_config(part)}
    for name, facts in manifest.configs.items():
        parts[_part(names[name])] = public_facts(facts) | {"name": names[name]}
    blocks = {names[name]: block for name, block in manifest.blocks.items()}
    first_plans_only = tuple(names.get(name, name) for name in manifest.first_plans_only)
    return Manifest(parts, blocks, manifest.next_run, first_plans_only)


def first(sweep: Sweep) -> Manifest:
    """The manifest of a folder that has no rows."""
    return _extended(sweep, {}, {}, 0)


def resumed(
    folder: Path,
    old: Manifest,
    sweep: Sweep,
    has_rows: Callable[[range], bool],
    discard: Collection[str],
) -> Manifest:
    """The manifest with the sweep's configurations. It is refused if some rows no longer fit."""
    new = _as_stored(sweep.identity)
    old = replace(old, parts=_with_programs(old.parts, new))
    shared_parts = [part for part in old.parts | new if not _is_config(part)]
    changes = [text for part in shared_parts for text in _changes(part, old.parts, new)]
    if changes:
        raise _refusal(folder, "undo these changes, or use another folder", changes)

    blocks = old.blocks or _consecutive_blocks(old, sweep)
    kept = {}
    for name, block in blocks.items():
        part = _part(name)
        if is_named(name, discard):
            continue
        put_off = name in sweep.names and part not in new
        differences = [] if put_off else list(_changes(part, old.parts, new))
        if not differences:
            kept[name] = block
        elif has_rows(block):
            changes += differences
    if changes:
        added = [f"{part} is new" for part in new if part not in old.parts]
        advice = "undo these changes, use another folder, or drop the rows with --discard NAME"
        raise _refusal(folder, advice, changes + added)
    manifest = _extended(sweep, old.configs, kept, old.next_run)
    names = [name for name in old.first_plans_only if name in kept]
    return replace(manifest, first_plans_only=tuple(names))


def _with_programs(old: dict[str, Facts], new: dict[str, Facts]) -> dict[str, Facts]:
    """The old parts, in which a command that has no digests takes those of its present files.

    Earlier releases recorded none.
    """
    parts = dict(old)
    for part in old.keys() & new.keys():
        if PROGRAM not in old[part]:
            keys = [key for key in new[part] if key.startswith((PROGRAM, COMMAND_FILE))]
            parts[part] = old[part] | {key: new[part][key] for key in keys}
    return parts


def is_named(config: str, names: Collection[str]) -> bool:
    """The name "a" also stands for "a[s2=fd]", which the lists in its table made."""
    return any(config == name or config.startswith(f"{name}[") for name in names)


def _extended(
    sweep: Sweep, old_configs: dict[str, Facts], kept: dict[str, range], next_run: int
) -> Manifest:
    """Keep some blocks, and give one to each of the sweep's other configurations."""
    identity = _as_stored(sweep.identity)
    parts = {part: facts for part, facts in identity.items() if not _is_config(part)}
    sizes = {config.name: sweep.runs_of(config) for config in sweep.configs}
    blocks = {}
    for name in sweep.names:
        if name in kept:
            parts[_part(name)] = old_configs[name]
            blocks[name] = kept[name]
        elif name in sizes:
            parts[_part(name)] = identity[_part(name)]
            blocks[name] = range(next_run, next_run + sizes[name])
            next_run += sizes[name]
    return Manifest(parts, blocks, next_run)


def _consecutive_blocks(manifest: Manifest, sweep: Sweep) -> dict[str, range]:
    """The blocks of a folder that does not record them: they follow one another from 0."""
    blocks = {}
    start = 0
    for name, facts in manifest.configs.items():
        size = len(sweep.seeds) * len(sweep.problems[facts["kind"]])
        blocks[name] = range(start, start + size)
        start += size
    return blocks


def _as_stored(identity: dict[str, Facts]) -> dict[str, Facts]:
    stored: dict[str, Facts] = json.loads(shown(identity))
    return stored


def _part(config: str) -> str:
    return f"config {config!r}"


def _is_config(part: str) -> bool:
    return part.startswith("config ")


def _refusal(folder: Path, advice: str, changes: list[str]) -> InputError:
    lines = changes[:_MOST_CHANGES_NAMED]
    if len(changes) > len(lines):
        lines.append(f"and {len(changes) - len(lines)} more")
    return InputError("\n  ".join([f"{folder} holds a different sweep; {advice}:", *lines]))


def _changes(part: str, old: dict[str, Facts], new: dict[str, Facts]) -> Iterator[str]:
    if part not in old:
        yield f"{part} is new"
    elif part not in new:
        yield f"{part} is gone"
    else:
        for key in old[part] | new[part]:
            before, after = old[part].get(key), new[part].get(key)
            is_output = before is None and key.startswith(COMMAND_FILE)  # such as a log
            if before != after and not is_output:
                yield f"{part}: {key} {_how_changed(key, before, after)}"


def _how_changed(key: str, before: Any, after: Any) -> str:
    if not key.startswith("the "):
        was, now = ("unset" if value is None else shown(value) for value in (before, after))
        return f"was {was:.80} and is {now:.80}"
    # The values are digests, which would tell nobody anything.
    if before is None:
        return "is new"
    return "is gone" if after is None else "has changed"
