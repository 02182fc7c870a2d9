"""The client on answers that are no constraint models: here the LLM must name an even number."""

import re

import pytest
from csp_server import says

from sofai import InputError
from sofai._llm.chat import Chat, Usage
from sofai._llm.conversation import Answer, AnswerFormat, Conversation
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.options import ChatOptions
from sofai._llm.transcript import Recording, Replay, Transcript, TranscriptFormat
from sofai.core import Budget, GaveUp
from sofai.core.feedback import Rounds


def last_number(reply):
    numbers = re.findall(r"\d+", reply.text)
    return Answer(numbers[-1]) if numbers else None


def feedback_on(answer):
    return f"- {answer} is odd" if int(answer) % 2 else None


NUMBERS = AnswerFormat(
    system_prompt=lambda tool_on_offer: "Answer with a number.",
    extract=last_number,
    quote=lambda answer: f"<{answer}>",
    canonical=lambda answer: answer.lstrip("0"),
    no_answer_feedback="- That is no number.",
    cut_off_feedback="- That was cut off.",
)
FORMAT = TranscriptFormat(name="numbers", version=1, command="even", events={})


class Script(Replay):
    """A channel that gives the replies in order, and keeps the requests."""

    def __init__(self, *replies):
        responses = [{"status": 200, "body": body, "retry_after": None} for _, body, _ in replies]
        super().__init__(responses, AssertionError)
        self.requests = []

    def complete(self, request, seconds):
        self.requests.append(request)
        return super().complete(request, seconds)


def ask(channel, rounds=8, path=None):
    """The accepted answer or None, and the first fault of each failed round."""
    transcript = Transcript(path, FORMAT, api_keys=())
    transcript.start()
    chat = Chat("asker", channel, "any", ChatOptions(), Usage(), transcript)
    faults = []
    accepted = ask_until_accepted(
        chat,
        Conversation(NUMBERS, "Name an even number."),
        feedback_on,
        Rounds(rounds),
        Budget(600),
        lambda number, failed: faults.append((number, failed.faults[0])),
    )
    return accepted, faults


def test_feedback_goes_back_until_an_answer_is_accepted():
    script = Script(says("Gladly."), says("It is 3."), says("Then 4."))
    accepted, faults = ask(script)
    assert accepted[:2] == ("4", 3)
    assert faults == [(1, "That is no number."), (2, "3 is odd")]
    assert [message["content"] for message in script.requests[-1]["messages"]] == [
        "Answer with a number.",
        "Name an even number.",
        "Gladly.",
        "- That is no number.",
        "<3>",
        "- 3 is odd",
    ]
    assert "tools" not in script.requests[0]


def test_the_rounds_can_run_out():
    accepted, faults = ask(Script(says("1"), says("3"), says("4")), rounds=2)
    assert (accepted, len(faults)) == (None, 2)


def test_the_same_answer_in_another_form_ends_the_loop():
    with pytest.raises(GaveUp, match="round 2 repeated"):
        ask(Script(says("7"), says("007"), says("8")))


def test_an_llm_that_is_cut_off_while_it_thinks_gets_more_room():
    only_thinking = says(None, finish="length")
    accepted, _ = ask(Script(only_thinking, only_thinking, says("2")))
    assert accepted[:2] == ("2", 3)


def test_a_transcript_replays_for_its_own_format_only(tmp_path):
    path = tmp_path / "run.jsonl"
    live = ask(Script(says("1"), says("2")), path=path)
    assert ask(Recording(path, FORMAT).channel("asker")) == live
    other = TranscriptFormat(name="words", version=1, command="rhyme", events={})
    with pytest.raises(InputError, match="no transcript of `rhyme`"):
        Recording(path, other)
