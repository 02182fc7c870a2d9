"""The core's rounds of feedback, as turns of a conversation with an LLM."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sofai._llm.chat import Chat
from sofai._llm.conversation import Conversation, Round
from sofai._llm.reply import Reply
from sofai.core import Budget, GaveUp
from sofai.core.feedback import Rounds


class Accepted(NamedTuple):
    """An answer in which no fault was found, its round, counted from 1, and its reply."""

    answer: str
    round_number: int
    reply: Reply


def ask_until_accepted(
    chat: Chat,
    conversation: Conversation,
    feedback_on: Callable[[str], str | None],
    rounds: Rounds,
    budget: Budget,
    on_rejection: Callable[[int, Round], None],
    progress: Callable[[], Any] = lambda: None,
) -> Accepted | None:
    """Ask for answers until `feedback_on` one is None. Return None if the `rounds` run out first.

    Each failed round is added to the conversation, and shown with its number to `on_rejection`.
    `progress` tells how far the latest rejected answer got. `GaveUp` is raised if the rounds end in
    a setback, if the LLM refuses, or if tokens, money or context run out.
    """
    answer_format = conversation.format
    for number in rounds:
        reply = chat.ask(conversation, budget)
        if reply.refused:
            raise GaveUp("the LLM refused, or the server's content filter withheld its reply")

        if reply.cut_off:
            failed = Round(None, answer_format.cut_off_feedback, reply.text)
            # A reply of thinking alone repeats nothing, and the chat sees to more room.
            rounds.fail(("cut off", reply.text) if reply.text else None)
        elif (answer := answer_format.extract(reply)) is None:
            failed = Round(None, answer_format.no_answer_feedback, reply.text, reply=reply)
            rounds.fail(reply.text)
        elif feedback := feedback_on(answer.text):
            failed = Round(answer.text, feedback, call_id=answer.call_id, reply=reply)
            rounds.fail(answer_format.canonical(answer.text), progress())
        else:
            return Accepted(answer.text, number, reply)
        conversation.rounds.append(failed)
        on_rejection(number, failed)
    if rounds.setback:
        raise GaveUp(rounds.setback)
    return None
