"""The constraint libraries in which a model can be written."""

import re

from sofai.csp._libraries.choco.library import PyChoco
from sofai.csp._libraries.cp_sat.library import CpSat
from sofai.csp._libraries.interface import Library
from sofai.errors import InputError

PYCHOCO = PyChoco()
CP_SAT = CpSat()
LIBRARIES: dict[str, Library] = {library.name: library for library in (PYCHOCO, CP_SAT)}


def library_named(name: str) -> Library:
    if not isinstance(name, str) or name not in LIBRARIES:
        raise InputError(f"library must be {' or '.join(LIBRARIES)}, not {name!r}")
    return LIBRARIES[name]


def imported_libraries(source: str) -> list[Library]:
    """Those that a model imports. Its text need not be valid Python."""
    return [
        library
        for library in LIBRARIES.values()
        if re.search(rf"^[ \t]*(from|import)[ \t]+{library.module}\b", source, re.MULTILINE)
    ]


def choose_library(name: str | None, source: str | None = None) -> Library:
    """The one that is named, or else that of the model, or else the first that is installed."""
    if name is not None:
        return library_named(name)
    installed = [library for library in LIBRARIES.values() if library.is_installed]
    return (imported_libraries(source or "") or installed or [PYCHOCO])[0]
