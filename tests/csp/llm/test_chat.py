"""Each way in which a server can fail or differ."""

import json

import pytest
from csp_models import FAULTY, QUEENS
from csp_server import DROP, HANG, TRICKLE, block, calls, completion, error, says

from sofai import InputError
from sofai._llm.endpoint import Endpoint

GOOD = block(QUEENS)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(Endpoint, "wait", lambda _, delay: seconds.append(delay))
    return seconds


@pytest.mark.parametrize(
    ("headers", "delay"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": "soon"}, 0.5),
    ],
)
def test_a_rate_limit_is_waited_out(solve, waits, headers, delay):
    result, _ = solve(error(429, "slow down", headers=headers), GOOD)
    assert (result.status, result.requests, result.rounds, waits) == ("solved", 2, 1, [delay])


def test_a_wait_past_the_time_limit_is_not_begun(solve, waits):
    result, _ = solve(error(429, "slow down", headers={"Retry-After": "9999"}))
    assert (result.requests, waits) == (1, [])
    assert "no time to wait 9999 s" in result.error


@pytest.mark.parametrize("fault", [error(500, "oops"), error(408, ""), (502, "<html>", {}), DROP])
def test_a_passing_fault_is_retried_with_backoff(solve, waits, fault):
    result, _ = solve(fault, fault, GOOD)
    assert (result.status, waits) == ("solved", [0.5, 1])


@pytest.mark.parametrize("fault", [HANG, TRICKLE])
def test_a_request_times_out_and_is_retried(solve, fault):
    result, _ = solve(fault, GOOD, GOOD, request_timeout=1)
    assert (result.status, result.rounds) == ("solved", 1)


def test_a_silent_server_ends_the_run_at_its_time_limit(solve):
    result, _ = solve(HANG, time_limit=0.5)
    assert (result.status, result.error) == ("timeout", None)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([error(401, "bad key")], "OPENAI_API_KEY"),
        ([error(403, "not for you")], "403: not for you"),
        ([error(404, "no such model")], "--model"),
        ([error(400, "unheard of")], "400: unheard of"),
        ([error(429, "pay up", "insufficient_quota")], "pay up"),
        ([error(503, "busy")] * 5, "busy (5 tries)"),
        ([DROP] * 5, "cannot reach"),
        ([(200, "<html>Welcome</html>", {})], "no chat completion"),
        ([(200, {"error": {"message": "upstream"}}, {})] * 5, "upstream"),
    ],
)
def test_a_lasting_fault_is_an_error(solve, script, words):
    result, _ = solve(*script, GOOD)
    assert (result.status, result.requests) == ("failed", len(script))
    assert words in result.error


@pytest.mark.parametrize(
    ("fault", "gone"),
    [
        (error(400, "gemma does not support tools"), "tools"),
        (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), "tools"),
        (error(500, "tools param requires --jinja flag"), "tools"),
        (error(400, "Unsupported value: 'temperature' does not support 0"), "temperature"),
        (error(422, "Unknown field seed"), "seed"),
        (error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'"), "max_tokens"),
    ],
)
def test_a_refused_parameter_is_left_out(solve, fault, gone):
    result, server = solve(fault, GOOD)
    assert result.status == "solved"
    before, after = server.requests
    assert before.keys() - after.keys() == {gone}
    assert ("submit_model" in json.dumps(after)) == (gone != "tools")


def test_too_high_a_reply_limit_is_lowered(solve):
    _, server = solve(error(400, "max_tokens is too large"), GOOD)
    assert [request["max_tokens"] for request in server.requests] == [4096, 2048]


def test_a_context_overflow_drops_old_rounds(solve):
    failures = [block(FAULTY[name][1]) for name in ("unposted", "Java name", "misspelt")]
    result, server = solve(*failures, error(400, "no room", "context_length_exceeded"), GOOD)
    assert result.status == "solved"
    assert [len(request["messages"]) for request in server.requests] == [2, 4, 6, 8, 4]


def test_a_context_that_is_too_small_ends_the_run(solve):
    result, _ = solve(*[error(400, "exceeds the available context size")] * 20)
    assert "do not fit a context" in result.feedback


@pytest.mark.parametrize(
    "empty",
    [says(""), says(None), (200, {"choices": []}, {}), calls(arguments='{"code": "from py')],
)
def test_an_empty_reply_is_asked_for_again_once(solve, empty):
    result, server = solve(empty, GOOD)
    assert result.status == "solved"
    assert "held no model" in server.last_message(1)
    assert "repeated" in solve(empty, empty, GOOD)[0].feedback


def test_a_cut_off_reply_is_not_run_and_the_next_gets_more_room(solve):
    result, server = solve(block(QUEENS, finish="length"), GOOD, reply_tokens=500)
    assert result.rounds == 2
    assert "cut off" in server.last_message(1)
    assert [request["max_tokens"] for request in server.requests] == [500, 1000]


@pytest.mark.parametrize(
    "refusal", [says("", finish="content_filter"), completion({"refusal": "I cannot."})]
)
def test_a_refusal_ends_the_run(solve, refusal):
    result, _ = solve(refusal, GOOD)
    assert (result.status, result.rounds) == ("failed", 1)
    assert "refused" in result.feedback


def test_unreported_tokens_are_estimated(solve):
    result, _ = solve(block(QUEENS, usage=None))
    assert result.prompt_tokens > 1000
    assert result.completion_tokens > 100


def test_the_only_model_of_a_server_need_not_be_named(solve):
    _, server = solve((200, {"data": [{"id": "only"}]}, {}), GOOD, model=None)
    assert server.requests[1]["model"] == "only"
    with pytest.raises(InputError, match="offers a, b"):
        solve((200, {"data": [{"id": "a"}, {"id": "b"}]}, {}), model=None)
