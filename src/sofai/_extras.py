"""One message for every dependency that is not installed."""

import sys
from importlib.util import find_spec

from sofai.errors import InputError


def is_installed(module: str) -> bool:
    """Whether a top-level module can be found. It is not imported."""
    return find_spec(module) is not None


def is_available(module: str) -> bool:
    """Whether its extra installs a module here. The markers in pyproject.toml say the same."""
    import platform

    system, machine, python = sys.platform, platform.machine(), sys.version_info[:2]
    is_x86_linux = (system, machine) == ("linux", "x86_64")
    is_arm_mac = (system, machine) == ("darwin", "arm64")
    has_wheel = {
        "kairos": system == "linux" and machine in ("x86_64", "aarch64"),
        "ortools": python < (3, 15),
        "pychoco": python < (3, 15) and (is_x86_linux or is_arm_mac),
        "up_fast_downward": system != "linux" or is_x86_linux,
        "up_lpg": is_x86_linux and python < (3, 13),
    }
    return has_wheel.get(module, True)


def install_command(extra: str) -> str:
    return f"run pip install '.[{extra}]' in the sofai source folder"


def require(extra: str, *modules: str, purpose: str) -> None:
    """Raise an `InputError` with the install command unless all `modules` are installed."""
    for module in modules:
        if is_installed(module):
            continue
        if not is_available(module):  # the extra leaves it out, and may well be installed
            raise InputError(
                f"{purpose} needs {module}, which has no wheel for this system or this Python"
            )
        raise InputError(f"{purpose} needs {module}: {install_command(extra)}")


def require_dependency(*modules: str, purpose: str) -> None:
    """The same for packages that only an install with `--no-deps` lacks."""
    missing = [module for module in modules if not is_installed(module)]
    if missing:
        names, command = " and ".join(missing), f"pip install {' '.join(missing)}"
        raise InputError(f"{purpose} needs {names}: run {command}")
