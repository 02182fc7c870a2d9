"""Which stored models may reach a server."""

import json
from dataclasses import replace

import pytest
from csp_models import QUEENS
from csp_server import block, says

from sofai import csp

PRIVATE = f"# door code 4711\n{QUEENS}"


@pytest.fixture
def author(serve, sandbox, tmp_path):
    """The server that wrote the stored model."""
    server = serve(block(PRIVATE))
    options = {"model": "m", "memory": tmp_path, "sandbox": sandbox}
    assert csp.solve("queens", base_url=server.url, **options).status == "solved"
    server.requests.clear()
    return server


@pytest.fixture
def is_shown(sandbox, tmp_path):
    """Whether the stored model, which the tests now reject, goes to this server."""
    queens = csp.load("queens")
    stricter = replace(queens, check=lambda instance, solution: False)

    def run(server, **options):
        server.script.append(says("No."))
        options |= {"model": "m", "memory": tmp_path, "sandbox": sandbox, "rounds": 1}
        csp.solve(stricter, base_url=server.url, **options)
        assert server.requests
        return "door code" in json.dumps(server.requests)

    return run


def test_a_stored_model_goes_back_only_to_the_server_that_wrote_it(author, serve, is_shown):
    assert not is_shown(serve())
    assert is_shown(author)


def test_it_does_not_reach_another_server_through_the_fast_llm(author, serve, is_shown):
    author.script.append(block(PRIVATE))
    is_shown(serve(), fast_base_url=author.url, fast_model="m")
    assert "door code" not in json.dumps(author.requests)


@pytest.mark.parametrize("request_to_send", [{"send_memory": True}, {"revise": "Mend it."}])
def test_the_user_can_have_it_sent(author, serve, is_shown, request_to_send):
    assert is_shown(serve(), **request_to_send)
