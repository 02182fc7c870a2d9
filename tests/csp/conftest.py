from functools import partial
from importlib.util import find_spec

import csp_slow
import pytest

from sofai import csp
from sofai.csp import _sandbox as sandboxes


@pytest.fixture(scope="package", autouse=True)
def has_pychoco():
    if find_spec("pychoco") is None:
        pytest.skip("pychoco is not installed, as where it has no wheel")


@pytest.fixture(scope="session")
def sandbox():
    """The models here are our own, so they may run bare on a machine with no sandbox."""
    return "auto" if any(map(sandboxes.available, ("bubblewrap", "landlock"))) else "none"


@pytest.fixture
def verify(sandbox):
    return partial(csp.verify, sandbox=sandbox)


@pytest.fixture
def solve(serve, sandbox):
    """Solves against a scripted server, and gives the result and that server."""

    def run(*script, problem="queens", **options):
        server = serve(*script)
        options = {"model": "strong", "base_url": server.url, "sandbox": sandbox} | options
        return csp.solve(problem, **options), server

    return run


@pytest.fixture
def bits(tmp_path):
    """The file of a problem for which `csp_slow.THRASHING` is too slow."""
    (tmp_path / "bits.py").write_text(csp_slow.PROBLEM)
    return tmp_path / "bits.py"


@pytest.fixture
def examples(pytestconfig):
    return pytestconfig.rootpath / "examples/csp"


@pytest.fixture
def ward(examples):
    """The parts of an instance of the example roster.py."""
    return [
        examples / "ward" / name for name in ("ward.json", "nurses.csv", "leave.csv", "wishes.csv")
    ]
