import pytest
from library_replies import INVALID, VALID
from library_task import DESCRIPTION

from sofai import planning


@pytest.fixture
def formalize(serve):
    """Runs against a scripted server, and gives the result and that server."""
    pytest.importorskip("openai")

    def run(*script, description=DESCRIPTION, drafts_tests=False, **options):
        server = serve(*script)
        tests = {} if drafts_tests else {"valid": [VALID], "invalid": INVALID}
        options = {"model": "strong", "base_url": server.url, "plan_limit": 5} | tests | options
        return planning.formalize(description, **options), server

    return run
