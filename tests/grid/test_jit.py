import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sofai
from sofai import _native
from sofai.grid import _clock

PROBE = """
from sofai.core import rules
from sofai.grid._jit import inlined, kernel

inlined(rules.worth_it)

@kernel
def probe():
    return rules.worth_it(2.0, 1.0)

print(probe(), sum(probe.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package, with one small kernel that compiles a rule of core."""
    package = tmp_path / "sofai"
    for folder in (".", "core", "grid"):
        (package / folder).mkdir(exist_ok=True)
        for source in (Path(sofai.__file__).parent / folder).glob("*.py"):
            shutil.copy(source, package / folder)
    (package / Path(_native.__file__).name).symlink_to(_native.__file__)
    (package / "grid/probe.py").write_text(PROBE)
    return package


def probe(package, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-c", "import sofai.grid.probe"]
    environment |= {"PYTHONPATH": str(package.parent), **variables}
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


def test_the_cache_holds_until_a_rule_changes(install):
    assert probe(install) == "True 0"
    assert probe(install) == "True 1"
    rules = install / "core/rules.py"
    rules.write_text(rules.read_text().replace("return gain > cost", "return not gain > cost"))
    assert probe(install) == "False 0"


def test_kernels_run_where_no_cache_can_be_written(install):
    blocked = install / "grid/__pycache__"
    blocked.touch()  # a file in the way stops root too
    assert probe(install, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == "True 0"


@pytest.mark.parametrize("read", [_clock.read_clock, _clock._CLOCK_GETTIME(_clock._ask_python)])
def test_both_clocks_advance(read):
    clock = _clock.new_clock()
    assert 0 < _clock.now(read, clock) < _clock.now(read, clock)
