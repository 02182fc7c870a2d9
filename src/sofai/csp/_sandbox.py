"""Which sandbox a model runs in, and the command that starts it there."""

import json
import os
import shutil
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sofai.csp._libraries.interface import Library
from sofai.errors import InputError

_CHILD = Path(__file__).resolve().parent / "_child"
# The interpreter itself, because a virtual environment's folder is not visible in the sandbox.
_PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
_SYSTEM_LIBRARIES = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache")

# No user's or site's packages, no working folder on the path, and no bytecode files written.
_PYTHON_FLAGS = ("-s", "-S", "-P", "-B")

# It imports `_child` as a package of its own, and leaves neither that path nor its arguments.
_BOOT = """\
import json, sys
sys.path.append(sys.argv[1])
from _child.main import main
sys.path.pop()
settings = json.loads(sys.argv[2])
del sys.argv[1:]
main(settings)
"""


def choose(wanted: str) -> str:
    """The sandbox to use. Running without one is never chosen: the user has to ask for it."""
    candidates = ("bubblewrap", "landlock") if wanted == "auto" else (wanted,)
    for name in candidates:
        if available(name):
            return name
    lack = "no sandbox is" if wanted == "auto" else f"the {wanted} sandbox is not"
    raise InputError(
        f"{lack} available, so the model was not run. Install bubblewrap, or use x86-64 Linux "
        "6.2 or later with Landlock. To run the code with all of your own rights, pass "
        "--sandbox none"
    )


@cache
def available(name: str) -> bool:
    if name == "bubblewrap":
        return _bubblewrap_works()
    if name == "landlock":
        from sofai.csp._child.confine import can_landlock

        return can_landlock()
    return name == "none"


def _bubblewrap_works() -> bool:
    """Try it, because containers often have the program and forbid the namespaces it needs."""
    true = shutil.which("true")
    if true is None or shutil.which("bwrap") is None:
        return False
    from sofai._system.workspace import Workspace

    with Workspace() as workspace:
        words = _bubblewrap(_readable_paths(()))
        return workspace.run([*words, "--ro-bind", true, "/true", "/true"]).status == 0


def command(sandbox: str, library: Library | None, replies: int, memory_bytes: int) -> list[str]:
    """The command to start in an empty scratch folder. It writes to the descriptor `replies`."""
    folders = _package_folders(library)
    readable = _readable_paths(folders)
    settings = {
        "sandbox": sandbox,
        "library": None if library is None else library.name,
        "replies": replies,
        "memory": memory_bytes,
        "readable": readable,
        "packages": list(dict.fromkeys(str(folder.parent) for folder in folders)),
    }
    python = [str(_PYTHON), *_PYTHON_FLAGS, "-c", _BOOT, str(_CHILD.parent), json.dumps(settings)]
    if sandbox == "bubblewrap":
        return [*_bubblewrap(readable), "--remount-ro", "/", *python]
    return python


def environment() -> dict[str, str]:
    """The child's environment, which has nothing of the user's but the library path."""
    variables = {
        "PYTHONHASHSEED": "0",  # Runs repeat.
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",  # What was printed arrives even if the process is killed.
        "OPENBLAS_NUM_THREADS": "1",  # Each of NumPy's threads would use up memory.
        "TMPDIR": ".",
    }
    if "LD_LIBRARY_PATH" in os.environ:
        variables["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
    return variables


def _bubblewrap(readable: list[str]) -> list[str]:
    from sofai.csp._child.confine import FILE_BYTES

    words = [str(shutil.which("bwrap"))]
    words += ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--remount-ro", "/proc"]
    words += ["--dev", "/dev", "--remount-ro", "/dev"]
    words += ["--size", str(FILE_BYTES), "--tmpfs", "/scratch", "--chdir", "/scratch"]
    for path in readable:
        words += ["--ro-bind", path, path]
    return words


def _package_folders(library: Library | None) -> tuple[Path, ...]:
    names = ["numpy"] if library is None else [library.module, "numpy"]
    specs = [find_spec(name) for name in names]
    return tuple(Path(spec.origin).resolve().parent for spec in specs if spec and spec.origin)


@cache
def _readable_paths(package_folders: tuple[Path, ...]) -> list[str]:
    """Libraries alone. The rest of /usr or of a virtual environment may hold a user's files."""
    paths = [Path(path) for path in _SYSTEM_LIBRARIES]
    for library in (Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib"))):
        paths += [library, library.resolve()]
    paths += [_PYTHON, _CHILD]
    for folder in package_folders:
        bundled_libraries = folder.with_name(f"{folder.name}.libs")
        paths += [folder, bundled_libraries]

    outermost: list[Path] = []
    for path in paths:
        covered = any(path.is_relative_to(other) for other in outermost)
        if path.exists() and not covered:
            outermost.append(path)
    return [str(path) for path in outermost]
