"""The compiled parts. Everything else is in pyproject.toml.

CMake builds the C++ core in a folder that is kept, so only what has changed is compiled again.
docs/contributing.md lists the environment variables that are read here.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

if sys.platform in ("win32", "cygwin"):
    sys.exit(
        "sofai does not build on Windows. Install it in the Windows Subsystem for Linux (WSL): "
        "https://learn.microsoft.com/windows/wsl/install"
    )

NATIVE = Extension("sofai._native", sources=[])
SIMILARITY = Extension(
    "sofai.planning.fast._similarity",
    ["src/sofai/planning/fast/_similarity.pyx"],
    extra_compile_args=["-O3", "-g0"],
)


def program(name: str) -> str:
    """The path of a build tool, which may be in an environment that has not been activated."""
    folders = [*os.get_exec_path(), sysconfig.get_path("scripts")]
    path = shutil.which(name, path=os.pathsep.join(folders))
    if path is None:
        sys.exit(f"Building sofai needs {name}: pip install {name}")
    return path


class BuildWithCMake(build_ext):
    def run(self) -> None:
        self.is_for_editing = self.inplace  # setuptools clears `inplace` while it builds
        super().run()

    def build_extension(self, extension: Extension) -> None:
        if extension is not NATIVE:
            super().build_extension(extension)
            return
        sanitizers = os.environ.get("SOFAI_SANITIZE", "")
        is_debug = bool(sanitizers or os.environ.get("SOFAI_DEBUG"))
        mode = sanitizers.replace(",", "-") or ("debug" if is_debug else "release")
        folder = Path("build", mode if self.is_for_editing else f"{mode}-install").resolve()
        settings = {
            "CMAKE_BUILD_TYPE": "Debug" if is_debug else "Release",
            "CMAKE_MAKE_PROGRAM": program("ninja"),
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
            "SOFAI_JOIN_FOLDERS": "OFF" if self.is_for_editing else "ON",
            "SOFAI_SANITIZE": sanitizers,
            "SOFAI_WERROR": "ON" if os.environ.get("SOFAI_WERROR") else "OFF",
        }
        # A copy of the source at another path, or another Python, cannot use what CMake has cached.
        stamp = folder / "made-for"
        made_for = f"{folder}\n{sys.prefix}\n{os.environ.get('CXX', '')}\n"
        fresh = [] if stamp.exists() and stamp.read_text() == made_for else ["--fresh"]
        cmake = program("cmake")
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        configure = [cmake, *fresh, "-S", "csrc", "-B", folder, "-G", "Ninja", *definitions]
        subprocess.run([*configure, "--log-level=WARNING"], check=True)
        stamp.write_text(made_for)

        jobs = os.environ.get("SOFAI_BUILD_JOBS") or str(os.cpu_count() or 1)
        subprocess.run([cmake, "--build", folder, "--parallel", jobs], check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # a process that has loaded the old file keeps it
        shutil.copy(folder / target.name, target)


setup(
    ext_modules=[NATIVE, *cythonize([SIMILARITY], build_dir="build/cython")],
    cmdclass={"build_ext": BuildWithCMake},
)
