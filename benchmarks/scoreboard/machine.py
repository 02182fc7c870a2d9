"""What a run needs of its machine, and the record that keeps a run to one machine and build."""

import hashlib
import json
import os
import platform
import shutil
from importlib import metadata
from pathlib import Path

import psutil

import sofai
from sofai.core.budget import usable_cores
from sofai.csp import _sandbox

ROOT = Path(__file__).parents[2]
SWEEP_FILES = ROOT / "benchmarks/sweeps"

_FILE = "machine.json"
_PROGRAMS = ("Validate", "kairos", "java", "bwrap", "taskset")
_CHECKOUTS = ("scorpion/fast-downward.py", "powerlifted/powerlifted.py")
_PEER_PACKAGES = (
    *("kairos-planner", "up-fast-downward", "up-symk", "up-enhsp", "up-lpg"),
    *("ortools", "pyvrp", "pychoco", "onnxruntime", "torch", "transformers"),
)


class RunError(Exception):
    """The run cannot go on, or cannot give every figure."""


def check_needs() -> None:
    """Refuse at the start, and not after an hour, if a peer or the data is missing."""
    missing = [f"{name} on PATH" for name in _PROGRAMS if shutil.which(name) is None]
    missing += [str(SWEEP_FILES / name) for name in _CHECKOUTS if not (SWEEP_FILES / name).exists()]
    missing += [f"the package {name}" for name in _PEER_PACKAGES if _version(name) is None]
    if not Path(os.environ.get("SOFAI_DATA", ""), "classical").is_dir():
        missing.append("SOFAI_DATA, as the folder of the public data")
    if not _sandbox.available("landlock"):
        missing.append("a kernel with Landlock")
    if usable_cores() < 2:
        missing.append("a second core")
    if missing:
        lines = ["These are missing. docs/performance.md says where to get them.", *missing]
        raise RunError("\n  ".join(lines))


def claim(out: Path) -> None:
    """Record this machine and build in `out`, unless it holds the results of another."""
    now = _describe()
    if not (out / _FILE).exists():
        out.mkdir(parents=True, exist_ok=True)
        (out / _FILE).write_text(json.dumps(now, indent=1), encoding="utf-8")
    before = recorded(out)
    if changed := [key for key in now if now[key] != before.get(key)]:
        raise RunError(
            f"Since {out} was begun, these changed: {', '.join(changed)}. Use a new one."
        )


def recorded(out: Path) -> dict[str, str]:
    return json.loads((out / _FILE).read_text(encoding="utf-8"))


def _describe() -> dict[str, str]:
    return {
        "processor": _processor(),
        "cores": str(usable_cores()),
        "memory": f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        "python": platform.python_version(),
        "peers": ", ".join(f"{name} {_version(name)}" for name in _PEER_PACKAGES),
        "sofai": _digest_of_sofai(),
    }


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _processor() -> str:
    """A virtual machine's processor often has a vague name, so its family and model follow."""
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    if "model name" not in fields:
        return platform.machine()
    return f"{fields['model name']} (family {fields['cpu family']}, model {fields['model']})"


def _digest_of_sofai() -> str:
    digest = hashlib.sha256()
    for file in sorted(Path(sofai.__file__).parent.rglob("*")):
        if file.suffix in (".py", ".so", ".onnx"):
            digest.update(file.read_bytes())
    return digest.hexdigest()
