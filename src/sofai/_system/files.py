"""Atomic writes. A reader finds the old content or the new, whenever the writer is killed.

New content goes to a hidden draft beside its target, and the draft is then renamed. A link at the
target is replaced, not followed. A file keeps its mode, and its owner where that is allowed.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sofai.errors import InputError

_DRAFT_PREFIX = ".sofai-draft"


def write_file(path: Path, content: bytes | str, *, sync: bool = True) -> None:
    """Put a file in place, whole or not at all, or raise an `InputError` that names it.

    Text is written as UTF-8, and missing folders are made. `sync` is as for `replacing`.
    """
    data = content.encode() if isinstance(content, str) else content
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, sync=sync) as draft:
            draft.write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def replacing(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` if the block ends without an error.

    With `sync` the content reaches the disk before the rename, so that not even a power cut can
    leave a part of it. That takes milliseconds, which a writer under a deadline does not have.
    """
    draft = _new_draft(path.parent)
    try:
        if path.is_file():  # it may be private, and so must the draft be
            draft.touch(mode=0o600)
        yield draft
        if sync:
            _sync(draft)
        _copy_access(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_files(folder: Path, *, last: str) -> Iterator[Path]:
    """Yield an empty folder to fill. Its files move into `folder` if the block ends well.

    Each file arrives whole, and the one named `last` after all others, so that it can vouch for
    them. The draft lies inside `folder`, whose parent may be read-only. There must be one writer
    at a time.
    """
    import shutil

    folder.mkdir(parents=True, exist_ok=True)
    remove_drafts(folder)
    draft = _new_draft(folder)
    draft.mkdir(mode=0o700)
    try:
        yield draft
        files = sorted(draft.iterdir(), key=lambda file: file.name == last)
        for file in files:
            _sync(file)
            _copy_access(folder / file.name, file)
        for file in files:
            file.replace(folder / file.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def check_writable(folder: Path) -> None:
    """Make `folder` and try a write in it, so that long work does not fail at its end."""
    probe = _new_draft(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from error


def is_draft(path: Path) -> bool:
    """Whether this is unfinished content, which only a killed writer leaves behind."""
    return path.name.startswith(_DRAFT_PREFIX)


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left in `folder`. Nobody else may be writing there."""
    import shutil

    for draft in filter(is_draft, list(folder.iterdir())):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)


def _new_draft(folder: Path) -> Path:
    """A name that no other thread or process will choose."""
    return folder / f"{_DRAFT_PREFIX}-{os.urandom(8).hex()}"


def _copy_access(old: Path, new: Path) -> None:
    """Give `new` the group, owner and mode of the file that it replaces, if there is one."""
    try:
        status = old.stat()
    except OSError:
        return
    if not stat.S_ISREG(status.st_mode):
        return
    with suppress(OSError):  # members may set the group, and only root the owner
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)
    with suppress(OSError):  # some file systems have no modes
        new.chmod(stat.S_IMODE(status.st_mode))


def _sync(file: Path) -> None:
    with file.open("rb") as opened:
        os.fsync(opened.fileno())
