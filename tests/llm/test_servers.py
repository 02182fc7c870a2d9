"""Scripted servers that behave as DeepSeek, Gemini, Ollama and llama.cpp do."""

import json
import logging
import threading

import pytest
from csp_server import HANG, Server, calls, error, says

from sofai._llm.chat import Chat, Usage
from sofai._llm.conversation import Answer, AnswerFormat, Conversation, Round, Tool
from sofai._llm.endpoint import Endpoint
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.options import ChatOptions
from sofai._llm.transcript import RecordedRun, Transcript, TranscriptFormat
from sofai.core import Budget, GaveUp
from sofai.core.feedback import Rounds
from sofai.errors import OutOfTime, ToolError


def extract(reply):
    for call in reply.tool_calls:
        return Answer(json.loads(call.arguments)["code"], call.id)
    return Answer(reply.text) if reply.text else None


WORDS = AnswerFormat(
    system_prompt=lambda tool_on_offer: "A long prompt. " * 500,
    extract=extract,
    quote=str,
    canonical=str,
    no_answer_feedback="- No word.",
    cut_off_feedback="- Cut off.",
)
TOOL = Tool("submit_model", "Hand it in.", "code", "The word.")
NO_TRANSCRIPT = Transcript(None, TranscriptFormat(name="", version=1, command="", events={}), ())
MUST_PASS_BACK = "The `reasoning_content` in the thinking mode must be passed back to the API."


def ask(channel, earlier=(), stop=None, seconds=600, usage=None):
    """The round in which the LLM says "right"."""
    if isinstance(channel, Server):
        channel = Endpoint(channel.url, "")
    chat = Chat("asker", channel, "any", ChatOptions(), usage or Usage(), NO_TRANSCRIPT, TOOL)
    accepted = ask_until_accepted(
        chat,
        Conversation(WORDS, "Say the word.", list(earlier)),
        lambda word: None if word == "right" else "- Not that word.",
        Rounds(8),
        Budget(seconds, stop=stop),
        lambda number, failed: None,
    )
    return accepted.round_number


def thinking(step, reasoning="Let me think."):
    step[1]["choices"][0]["message"]["reasoning_content"] = reasoning
    return step


def turns_of(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def deepseek(request):
    if all("reasoning_content" in turn for turn in turns_of(request)):
        return thinking(calls("right"))
    return error(400, MUST_PASS_BACK)


@pytest.mark.parametrize("send", [calls, says])
def test_reasoning_goes_back_with_its_turn(serve, send):
    server = serve(thinking(send("wrong")), deepseek)
    assert ask(server) == 2
    assert turns_of(server.requests[1])[0]["reasoning_content"] == "Let me think."


def test_a_signature_goes_back_with_its_call(serve):
    signed = calls("wrong")
    signature = {"google": {"thought_signature": "abc"}}
    signed[1]["choices"][0]["message"]["tool_calls"][0]["extra_content"] = signature
    server = serve(signed, says("right"))
    ask(server)
    assert turns_of(server.requests[1])[0]["tool_calls"][0]["extra_content"] == signature


def test_an_attempt_that_has_no_reasoning_is_told_in_the_task(serve):
    server = serve(deepseek, deepseek)
    assert ask(server, earlier=[Round("my own draft", "- Not that word.")]) == 1
    assert "my own draft\n\n- Not that word." in server.last_message(1)
    assert "tools" in server.requests[1]


def test_a_server_may_refuse_to_take_reasoning_back(serve):
    refusal = error(400, "property 'reasoning_content' is unsupported")
    server = serve(thinking(calls("wrong")), refusal, says("right"))
    assert ask(server) == 2
    assert "Let me think." not in json.dumps(server.requests[2])


def test_reasoning_that_does_not_fit_is_left_out(serve):
    server = serve(thinking(calls("wrong"), "Hm. " * 20_000), deepseek)
    assert ask(server) == 2
    assert "wrong" in server.last_message(1)


def ollama(request):
    """An LLM that thinks until the context of 4,096 tokens is full."""
    prompt = len(json.dumps(request["messages"])) // 4
    return says(None, finish="length", usage=(prompt, min(4096 - prompt, request["max_tokens"])))


def test_a_small_context_is_named_and_not_tried_again(serve):
    server = serve(says("my last word"), *[ollama] * 7)
    with pytest.raises(GaveUp, match=r"context seems to be 4096 tokens.*OLLAMA_CONTEXT_LENGTH"):
        ask(server)
    assert len({json.dumps(request) for request in server.requests}) == len(server.requests) == 3
    assert "my last word" in json.dumps(server.requests[-1])


def test_a_small_context_may_still_be_enough(serve):
    assert ask(serve(ollama, says("right"))) == 2


@pytest.mark.parametrize("reports_usage", [True, False])
def test_cut_off_replies_end_the_loop_once_no_more_room_is_left(serve, reports_usage):
    def endless(request):
        usage = (2000, request["max_tokens"]) if reports_usage else None
        return says(None, finish="length", usage=usage)

    server = serve(says("my last word"), *[endless] * 7)
    with pytest.raises(GaveUp, match=r"3 replies were cut off.*--context-tokens"):
        ask(server)
    limits = [request["max_tokens"] for request in server.requests[1:]]
    assert limits == sorted(set(limits))
    assert "my last word" in json.dumps(server.requests[-1])


def test_a_recorded_run_replays_past_the_point_where_a_live_one_would_stop():
    steps = [says(None, finish="length", usage=(4000, 96))] * 3 + [says("right")]
    responses = [{"status": 200, "body": body, "retry_after": None} for _, body, _ in steps]
    assert ask(RecordedRun(responses, GaveUp)) == 4


def test_a_full_context_in_a_500_brings_a_smaller_request(serve):
    server = serve(error(500, "Context size has been exceeded."), says("right"))
    assert ask(server) == 1
    assert server.requests[1]["max_tokens"] < server.requests[0]["max_tokens"]


def test_a_stated_context_size_is_believed_at_once(serve):
    server = serve(error(400, "request (2300 tokens) exceeds the available context size (2048)"))
    with pytest.raises(GaveUp, match="the server's context is 2048 tokens"):
        ask(server)
    assert len(server.requests) == 1


def test_a_500_that_took_too_long_is_an_outage(serve):
    server = serve(error(500, "it took too long", headers={"Retry-After": "0"}), says("right"))
    ask(server)
    assert server.requests[0] == server.requests[1]


@pytest.fixture
def credentials(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-1\nAuthorization: secret-2")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-3")


def test_only_the_main_server_gets_the_environments_credentials(serve, credentials):
    main, other = serve(says("right")), serve(says("right"))
    ask(main)
    ask(Endpoint(other.url, "its-own-key", is_main=False))
    assert "secret-1" in main.headers[0]
    assert "secret" not in other.headers[0]
    assert other.keys == ["Bearer its-own-key"]


def test_a_redirect_to_another_server_carries_no_credentials(serve, credentials):
    other = serve(says("right"))
    ask(serve((307, "", {"Location": f"{other.url}/chat/completions"})))
    assert "secret" not in other.headers[0]
    assert other.keys == [None]


@pytest.mark.parametrize("step", [HANG, error(429, "wait", headers={"Retry-After": "500"})])
def test_a_stop_ends_a_request_or_a_pause(serve, step):
    stop = threading.Event()

    def stop_soon(request):
        threading.Timer(0.2, stop.set).start()
        return step

    with pytest.raises(OutOfTime):
        ask(serve(stop_soon), stop=stop)


UPSTREAM = {"code": 502, "message": "the provider is away"}


@pytest.mark.parametrize(
    "body",
    [
        {"error": UPSTREAM},
        {"error": "the provider is away", "choices": []},
        {"choices": [{"finish_reason": "error", "error": UPSTREAM, "message": {"content": "ri"}}]},
        {"choices": [{"finish_reason": "insufficient_system_resource", "message": {}}]},
    ],
)
def test_an_error_within_a_200_is_retried_and_a_lasting_one_is_the_servers(serve, body):
    failure = 200, body, {"Retry-After": "0"}
    server = serve(failure, failure, says("right"))
    assert (ask(server), len(server.requests)) == (1, 3)
    with pytest.raises(ToolError, match=r"answered with an error: .*(away|resource).*5 tries"):
        ask(serve(*[failure] * 5))


def test_a_refusal_within_a_200_is_not_retried(serve):
    server = serve((200, {"error": {"code": 402, "message": "no credit"}}, {}))
    with pytest.raises(ToolError, match="no credit"):
        ask(server)
    assert len(server.requests) == 1


def test_an_outage_that_outlasts_the_time_limit_is_the_servers_failure():
    failure = {"status": 503, "body": "busy", "retry_after": None}
    with pytest.raises(ToolError, match="503: busy, and there is no time to wait"):
        ask(RecordedRun([failure] * 5, OutOfTime), seconds=3)


@pytest.mark.parametrize("counted", ["within", "in the total", "in the details"])
def test_thinking_counts_however_the_server_reports_it(serve, counted):
    def thinks_at_length(request):
        fits = request["max_tokens"] > 6020
        thought, said = (6000, 20) if fits else (request["max_tokens"], 0)
        status, body, headers = says("right" if fits else None, finish="stop" if fits else "length")
        body["usage"] = {
            "prompt_tokens": 2500,
            "completion_tokens": said + thought if counted == "within" else said,
            "completion_tokens_details": {"reasoning_tokens": thought},
        }
        if counted != "in the details":
            body["usage"]["total_tokens"] = 2500 + said + thought
        return status, body, headers

    usage = Usage()
    assert ask(serve(thinks_at_length, thinks_at_length), usage=usage) == 2
    assert (usage.prompt_tokens, usage.completion_tokens) == (5000, 4096 + 6020)


@pytest.mark.parametrize("is_main", [True, False])
def test_a_password_in_the_address_goes_to_the_server_and_nowhere_else(serve, caplog, is_main):
    basic = "YW5uOm1hZGUvdXAtd29yZA=="
    server = serve(error(401, f"made/up-word, made%2Fup-word or {basic} is wrong"))
    url = server.url.replace("//", "//ann:made%2Fup-word@")
    with caplog.at_level(logging.INFO), pytest.raises(ToolError) as raised:
        ask(Endpoint(url, "some-key", is_main=is_main))
    assert server.keys == [f"Basic {basic}"]
    assert "[key], [key] or [key] is wrong" in str(raised.value)
    assert "up-word" not in caplog.text
