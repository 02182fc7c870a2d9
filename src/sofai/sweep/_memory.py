"""A memory folder that a configuration starts from. It is read once, and runs get copies."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from sofai._system.files import write_file
from sofai._system.memory import MARKS, MemoryFolder, is_rebuilt, is_shareable, is_store
from sofai._system.workspace import Workspace
from sofai.errors import InputError

_MOST_MIB = 256  # the driver holds the whole folder, and sends it to every worker


@dataclass(frozen=True, slots=True, eq=False)
class Memory:
    """`files` and their `digests` are by path within the folder."""

    origin: Path
    files: dict[str, bytes]
    digests: dict[str, str]
    key: str

    def unpack(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.files.items():
            write_file(folder / name, data, sync=False)

    @contextmanager
    def temporary_copy(self) -> Iterator[Path]:
        """An error that is found in the copy names the original folder instead."""
        with tempfile.TemporaryDirectory(prefix="sofai-", ignore_cleanup_errors=True) as scratch:
            copy = Path(scratch, "memory")
            self.unpack(copy)
            try:
                yield copy
            except InputError as error:
                raise InputError(str(error).replace(str(copy), str(self.origin))) from None


def read(folder: Path) -> Memory:
    """As plain bytes: SQLite would write in the folder even to read it."""
    if not folder.is_dir():
        raise InputError(f"there is no memory folder {folder}; learn = true starts from nothing")
    if any(folder.iterdir()) and not MemoryFolder(folder).has_marks():
        raise InputError(f"{folder} is not a memory folder: it has none of {', '.join(MARKS)}")
    found = (
        Path(top, name) for top, _, names in os.walk(folder, followlinks=True) for name in names
    )
    paths = sorted(path for path in found if path.is_file() and not is_rebuilt(path))
    size = sum(path.stat().st_size for path in paths)
    if size > _MOST_MIB << 20:
        raise InputError(f"{folder} has {size >> 20:,} MiB, over the limit of {_MOST_MIB} MiB")
    files = {path.relative_to(folder).as_posix(): _content(path) for path in paths}
    return of_files(folder, files)


def _content(path: Path) -> bytes:
    """A child copies a store, since a process loses its locks on any file that it closes.

    A planner in this process may hold those locks. Without them, others would delete its log.
    """
    if not is_store(path):
        return path.read_bytes()
    with Workspace() as workspace:
        ending = workspace.run(["cp", path.absolute(), "copy"])
        if ending.status != 0:
            raise InputError(str(ending.error(f"copying {path}")))
        return (workspace.folder / "copy").read_bytes()


def of_files(origin: Path, files: dict[str, bytes]) -> Memory:
    digests = {name: _digest(data) for name, data in files.items()}
    return Memory(origin, files, digests, _digest(ascii(digests).encode()))


@contextmanager
def copy_of(memory: Path | None) -> Iterator[Path]:
    """A folder to write in, which starts like a worker's `memory`, or empty."""
    with tempfile.TemporaryDirectory(prefix="sofai-", ignore_cleanup_errors=True) as folder:
        if memory is not None:
            shutil.copytree(memory, folder, copy_function=_copy, dirs_exist_ok=True)
        yield Path(folder)


def _copy(source: str, target: str) -> None:
    if is_shareable(source):
        Path(target).symlink_to(source)
    else:
        shutil.copyfile(source, target)


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()
