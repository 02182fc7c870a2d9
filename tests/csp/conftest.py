from functools import partial
from importlib.util import find_spec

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
