"""Helpers for error messages that say where a fault lies."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sofai._system.urls import without_url_secrets
from sofai.errors import InputError


@contextmanager
def file_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `InputError` that names its file, or else `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from None


@contextmanager
def place(where: str) -> Iterator[None]:
    """Say where in the sweep file an `InputError` arose."""
    try:
        yield
    except InputError as error:
        raise InputError(without_url_secrets(f"{where}: {error}")) from None


def shown(value: Any) -> str:
    """A value, spelt much as it is in a sweep file."""
    return json.dumps(value, ensure_ascii=False, default=str)
