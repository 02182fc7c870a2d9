"""Runs a user's Python file."""

import ast
import sys
import traceback
from pathlib import Path
from types import ModuleType

from sofai.errors import InputError


def run_as_module(source: str | ast.Module, path: Path, name: str) -> ModuleType:
    """An exception becomes an `InputError` that gives the file's line."""
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error
    return module
