"""What `sofai csp` writes to `--output` and `--csv`."""

import codecs
from pathlib import Path

from sofai._options import PathLike
from sofai._system.files import write_file
from sofai.errors import InputError

_NO_MODEL = b"# The last run found no model. This is what the file held before:\n"


def withdraw_model(path: Path) -> None:
    """Turn a file's lines into comments, so that it is neither taken for a new model nor lost."""
    if not path.is_file():
        return
    try:
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if content and not content.startswith(_NO_MODEL):
        comments = (b"# " + line for line in content.splitlines(keepends=True))
        write_file(path.resolve(), _NO_MODEL + b"".join(comments))


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write in place, and not by a rename, so that the path may be a link, a pipe or a device."""
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
