"""A sweep's folder: its manifest, its journal, its results and the models that it learnt."""

import fcntl
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sofai._system.files import replacing, write_file
from sofai.errors import InputError
from sofai.sweep import _manifest
from sofai.sweep._errors import shown
from sofai.sweep._journal import Journal, line_of
from sofai.sweep._manifest import Manifest
from sofai.sweep._model import Facts, Sweep, digest, public_row
from sofai.sweep._public import public_name, public_names

MANIFEST, JOURNAL, RESULTS, LEARNT = "sweep.json", "rows.jsonl", "results.parquet", "learnt"


@contextmanager
def writing(
    folder: Path, sweep: Sweep, discard: Collection[str]
) -> Iterator[tuple[Manifest, Journal]]:
    """Start the sweep in `folder`, or resume it. A folder that is refused keeps all that it has."""
    _check(folder, sweep)
    folder.mkdir(parents=True, exist_ok=True)
    _remove_secrets(folder)
    with (folder / JOURNAL).open("a+b") as file:
        _lock(file, folder)
        old = _manifest.read(folder / MANIFEST) if (folder / MANIFEST).exists() else None
        journal = Journal(file, folder / JOURNAL, old.next_run if old else 0)
        _check_discarded(discard, [*sweep.names, *(old.configs if old else ())])
        if old is not None and journal.count:
            manifest = _manifest.resumed(folder, old, sweep, journal.has_any, discard)
        else:
            manifest = _manifest.first(sweep)
        write_file(folder / MANIFEST, manifest.to_text())
        journal.prepare_to_add(manifest.next_run)
        yield manifest, journal


@contextmanager
def reading(folder: Path) -> Iterator[tuple[Manifest, Journal]]:
    """The rows so far. The sweep may be running."""
    manifest = _manifest.read(folder / MANIFEST)
    with (folder / JOURNAL).open("rb") as file:
        yield manifest, Journal(file, folder / JOURNAL, manifest.next_run)


def count_outages(folder: Path, only: Collection[str]) -> int:
    """The rows in which a server failed, of the configurations named, or of all if none is."""
    only = [public_name(name) for name in only]
    with reading(folder) as (manifest, journal):
        blocks = manifest.blocks
        named = [blocks[name] for name in blocks if not only or _manifest.is_named(name, only)]
        return sum(run in block for run in journal.outages for block in named)


def training_journal(folder: Path, config: Facts) -> Path:
    """Where a configuration's learning is recorded. Those that would learn alike share it."""
    inputs = {key: value for key, value in config.items() if key.startswith("the ")}
    key = digest(shown([config["training_time"], inputs]))
    return folder / LEARNT / f"{key}.jsonl"


def _check(folder: Path, sweep: Sweep) -> None:
    """Refuse what can be seen to be wrong before the journal is opened, which creates it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the results need a folder")
    for memory in sweep.memories.values():
        if folder.resolve().is_relative_to(memory.origin.resolve()):
            raise InputError(f"the results cannot go in the memory folder {memory.origin}")
    if not (folder / MANIFEST).exists():
        for path in (folder / RESULTS, folder / JOURNAL):
            if path.exists() and path.stat().st_size:
                raise InputError(f"{folder} has {path.name} but no {MANIFEST}: use another folder")
        return
    _manifest.read(folder / MANIFEST)
    if (folder / RESULTS).exists() and not (folder / JOURNAL).exists():
        raise InputError(f"{folder} has lost {JOURNAL}, so it cannot resume: use another folder")


def _remove_secrets(folder: Path) -> None:
    """Migrate a folder of a release that stored the passwords and queries of URLs."""
    if not (folder / MANIFEST).exists():
        return
    old = _manifest.read(folder / MANIFEST)
    public = _manifest.without_secrets(old)
    if public == old:
        return
    names = public_names(old.configs)
    with (folder / JOURNAL).open("a+b") as file:
        _lock(file, folder)
        Journal(file, folder / JOURNAL, old.next_run)  # it refuses a damaged one
        file.seek(0)
        with replacing(folder / JOURNAL) as draft, draft.open("wb") as rewritten:
            for line in file:
                if line.endswith(b"\n"):
                    rewritten.write(line_of(public_row(json.loads(line), names)))
        write_file(folder / MANIFEST, public.to_text())


def _check_discarded(discard: Collection[str], configs: list[str]) -> None:
    for name in discard:
        if not any(_manifest.is_named(config, [name]) for config in configs):
            raise InputError(f"there is no configuration {name!r} to discard")


def _lock(journal: BinaryIO, folder: Path) -> None:
    try:
        fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another sweep is running in {folder}") from None
    except OSError:  # some cluster file systems have no locks
        pass
