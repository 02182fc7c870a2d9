"""An LLM that answers in text, and is told what the judge found wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, Generic

from sofai._llm.chat import Chat, Prices, Usage
from sofai._llm.conversation import Answer, AnswerFormat, Conversation, Round
from sofai._llm.endpoint import check_options
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.options import ChatOptions
from sofai._llm.reply import Reply
from sofai._llm.text import normalized, printable
from sofai._options import options_of
from sofai.core import Context, GaveUp, Proposal, Rejection
from sofai.core.feedback import Rounds
from sofai.core.solver import A, P
from sofai.errors import InputError
from sofai.llm._connection import Connection

_INSTRUCTIONS = "Solve the problem, and give your answer in the form that it asks for."
_ASK_AGAIN = "Give your whole answer again."
_CONFIDENCE = 0.5  # a reply does not tell, so it is for the model of self to find out
_TOKENS_PRICED = 1e6

# The others are about tool calls and stored texts, which this solver does not have.
_OPTIONS = {
    each.name: each for each in options_of(ChatOptions) if each.name not in ("tools", "send_memory")
}


@dataclass(slots=True)
class _Dialogue:
    """What lasts through the rounds on one problem."""

    chat: Chat
    usage: Usage
    conversation: Conversation
    heard: int = 0  # the rejections that the conversation has
    last_reply: Reply | None = None


class Solver(Generic[P, A]):
    """An LLM on an OpenAI-compatible server, as S1 or S2.

    It needs the extra `llm`, and serves any number of threads.

    Args:
        model: The LLM's name on its server.
        prompt: Gives the text that states a problem, and says in what form to answer.
        parse: Gives the answer in a reply, or a whole `Proposal` to state a confidence. If it
            raises an exception or returns None, the LLM is told so and asked again.
        name: The solver's name in traces and in the memory. The default is `model`.
        instructions: The system prompt.
        show: Gives the text of another solver's rejected answer.
        input_price: The money that a million tokens cost to send.
        output_price: The money that a million tokens cost to receive.
        **options: `base_url`, `api_key`, `rounds`, `max_tokens`, `reply_tokens`, `context_tokens`,
            `request_timeout`, `temperature`, `seed`, `transcript` and `replay`. The budgets are
            for this solver on one problem.
    """

    thrifty = True  # Each request is cut to the money that is left.

    def __init__(
        self,
        model: str,
        prompt: Callable[[P], str] = str,
        parse: Callable[[str], A | Proposal[A] | None] | None = None,
        *,
        name: str | None = None,
        instructions: str = _INSTRUCTIONS,
        show: Callable[[A], str] = str,
        input_price: float = 0.0,
        output_price: float = 0.0,
        **options: Any,
    ) -> None:
        if not isinstance(model, str) or not model.strip():
            raise InputError(f"name the model, as in Solver('qwen3:8b'), not {model!r:.80}")
        self._parse: Callable[[str], Any] = str if parse is None else parse
        for role, function in (("prompt", prompt), ("parse", self._parse), ("show", show)):
            if not callable(function):
                raise InputError(f"{role} must be a function, not {function!r:.80}")
        for price in (input_price, output_price):
            if not isinstance(price, int | float) or not 0 <= price < inf:
                raise InputError(f"a price must be a number from 0, not {price!r:.80}")
        check_options(options, _OPTIONS, "Solver")
        self.name = name or model
        self.options = ChatOptions(**options)
        self._model = model
        self._prompt = prompt
        self._show = show
        self._instructions = instructions
        self._prices = Prices(input_price / _TOKENS_PRICED, output_price / _TOKENS_PRICED)
        self._connection = Connection(self.options)

    @property
    def rounds(self) -> int:
        """The most replies that it asks for on one problem."""
        return self.options.rounds

    def solve(self, problem: P, context: Context[A]) -> Proposal[A]:
        """Ask for an answer that can be read, in the light of `context.feedback`."""
        if self not in context.state:
            context.state[self] = self._begin(problem)
        dialogue: _Dialogue = context.state[self]
        self._hear(dialogue, context.feedback)
        parsed: list[Any] = []

        def fault_of(text: str) -> str | None:
            try:
                parsed.append(self._parse(text))
            except Exception as error:
                return _feedback(f"Your answer cannot be read: {type(error).__name__}: {error}")
            return _feedback("Your reply holds no answer.") if parsed[-1] is None else None

        faults: list[str] = []
        tokens_before = dialogue.usage.tokens
        try:
            accepted = ask_until_accepted(
                dialogue.chat,
                dialogue.conversation,
                fault_of,
                Rounds(self.rounds - dialogue.usage.rounds),
                context.budget,
                lambda number, failed: faults.extend(failed.faults[:1]),
            )
            if accepted is None:
                raise GaveUp("no round is left")
        except GaveUp as error:
            raise GaveUp(". ".join([str(error), *faults[-1:]])) from None
        dialogue.last_reply = accepted.reply
        if isinstance(parsed[-1], Proposal):
            return parsed[-1]
        return Proposal(parsed[-1], _CONFIDENCE, f"{dialogue.usage.tokens - tokens_before} tokens")

    def _begin(self, problem: P) -> _Dialogue:
        task = self._prompt(problem)
        if not isinstance(task, str):
            raise TypeError(f"the prompt must be a text, not {task!r:.80}")
        task = normalized(task)
        answers = AnswerFormat(
            system_prompt=lambda has_tool: self._instructions,
            extract=lambda reply: Answer(reply.text) if reply.text else None,
            quote=str,
            canonical=str,
            no_answer_feedback=_feedback("Your reply is empty."),
            cut_off_feedback=_feedback("Your reply was cut off. Be brief."),
        )
        role, channel = self._connection.open(self.name, task)
        usage, transcript = Usage(), self._connection.transcript
        chat = Chat(role, channel, self._model, self.options, usage, transcript, None, self._prices)
        return _Dialogue(chat, usage, Conversation(answers, task))

    def _hear(self, dialogue: _Dialogue, feedback: Sequence[Rejection[A]]) -> None:
        """Add the new rejections to the conversation. After a reply, the first is that reply's."""
        for answer, note in feedback[dialogue.heard :]:
            reply, dialogue.last_reply = dialogue.last_reply, None
            said = normalized(self._show(answer)) if reply is None else reply.text
            fault = _feedback(f"That answer is not right. {note}")
            dialogue.conversation.rounds.append(Round(said, fault, reply=reply))
        dialogue.heard = len(feedback)


def _feedback(fault: str) -> str:
    return f"- {printable(fault.strip())}\n{_ASK_AGAIN}"
