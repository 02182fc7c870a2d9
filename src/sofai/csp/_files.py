"""What `sofai csp` reads from `--instance`, and writes to `--output`."""

import codecs
import json
from pathlib import Path
from typing import Any

from sofai._options import PathLike
from sofai._system.files import write_file
from sofai._system.text import read_text
from sofai.errors import InputError

_NO_MODEL = b"# The last run found no model. This is what the file held before:\n"


def read_instance(argument: str | None) -> Any:
    """An instance from the command line: JSON, or the name of a file that holds it."""
    if argument is None:
        return None
    is_json = argument.lstrip().startswith(("{", "["))
    text = argument if is_json else read_text(argument, "instance")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f'the instance must be JSON such as {{"n": 8}}: {error}') from error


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


def write_text(path: PathLike, text: str) -> None:
    """Write in place, and not by a rename, so that the path may be a link, a pipe or a device."""
    try:
        Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
