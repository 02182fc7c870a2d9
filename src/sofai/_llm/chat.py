"""Gets one reply from an LLM, within the budgets and despite outages and servers' differences."""

from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from sofai._llm import failures
from sofai._llm.context import ContextSize
from sofai._llm.conversation import Conversation, Tool, estimate_tokens
from sofai._llm.endpoint import FIRST_FAILURE_STATUS, Channel, Response
from sofai._llm.options import ChatOptions
from sofai._llm.reply import Reply, dig, parse_reply
from sofai._llm.text import printable
from sofai._llm.transcript import RecordedRun, Transcript
from sofai.core import Budget, GaveUp
from sofai.errors import InputError, ToolError

# The delay doubles with each retry, so these wait out 7.5 s. That covers a brief outage, and a
# server that is down is still reported soon.
_RETRIES = 4
_FIRST_DELAY = 0.5

# Few whole answers are shorter, so a request with less room would only waste its prompt.
_LEAST_REPLY_TOKENS = 256

# After one cut-off, the feedback may bring a shorter reply. After this many, only more room helps.
_MOST_CUT_OFFS = 2

# A hosted server offers far more LLMs than an error message can list.
_MOST_MODELS_LISTED = 10


@dataclass(slots=True)
class Usage:
    """What a run has spent. All its LLMs share one of these, and with it the token budget."""

    requests: int = 0  # Retries count too.
    rounds: int = 0
    messages: int = 0  # Each prompt, reply and piece of feedback counts once, however often resent.
    tool_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Prices(NamedTuple):
    """The money that one token costs to send, and to receive."""

    sent: float = 0.0
    received: float = 0.0

    def cost(self, prompt_tokens: int, reply_tokens: int) -> float:
        return self.sent * prompt_tokens + self.received * reply_tokens

    def reply_tokens(self, money: float, prompt_tokens: int) -> float:
        """The longest reply that `money` pays for."""
        left = money - self.sent * prompt_tokens
        if left < 0:
            return 0
        return left / self.received if self.received else inf


FREE = Prices()


class Chat:
    """One LLM on one server. It remembers what that server has objected to.

    `role` is its name in the transcript. Where `model` is None, the server must offer only one.
    `tool` is offered if the options and the server allow that. What the tokens cost at these
    `prices` is spent from the budget of the request.
    """

    def __init__(
        self,
        role: str,
        channel: Channel,
        model: str | None,
        options: ChatOptions,
        usage: Usage,
        transcript: Transcript,
        tool: Tool | None = None,
        prices: Prices = FREE,
    ) -> None:
        self._role = role
        self._channel = channel
        self._model = model
        self._options = options
        self._usage = usage
        self._transcript = transcript
        self._tool = tool
        self._prices = prices
        self._context = ContextSize(options.context_tokens)
        self._sends_turns = True
        self._reply_tokens = options.reply_tokens
        # All local servers know this name. Some hosted models want max_completion_tokens.
        self._limit_parameter = "max_tokens"
        self._optional_parameters: dict[str, Any] = {
            "temperature": options.temperature,
            "seed": options.seed,
        }
        if tool is not None and options.tools:
            self._optional_parameters["tools"] = [tool.to_json()]

    def ask(self, conversation: Conversation, budget: Budget) -> Reply:
        """The next reply in a conversation.

        This raises `OutOfTime` when the time ends, `GaveUp` when the tokens, the money or the
        context do, and `ToolError` when the server fails for good.
        """
        self._model = self._model or self._only_model(budget)
        while True:
            request = self._request(conversation, budget)
            response = self._send_with_retries(request, budget)
            if response["status"] < FIRST_FAILURE_STATUS:
                break
            if not self._adapt(request, response):
                raise ToolError(failures.describe_failure(response))

        reply = parse_reply(response["body"])
        if reply is None:
            message = failures.server_message(response)
            raise ToolError(f"the server's reply is no chat completion: {message}")
        self._count_usage(conversation, request, response, reply, budget)
        conversation.begun = True
        if reply.cut_off:
            limit = request[self._limit_parameter]
            self._context.note_cut_off(request, limit, reply)
            conversation.cut_off_limits.append(limit)
            self._reply_tokens *= 2
        else:
            conversation.cut_off_limits.clear()
        return reply

    def _highest_cost(self, request: dict[str, Any]) -> float:
        prompt_tokens = estimate_tokens(request["messages"])
        return self._prices.cost(prompt_tokens, request[self._limit_parameter])

    def _request(self, conversation: Conversation, budget: Budget) -> dict[str, Any]:
        """A request that fits, with its reply, the context and the tokens and money left.

        Its money is set aside, since others may be under way on the same budget.
        """
        tokens_left = self._options.max_tokens - self._usage.tokens
        room = min(self._context.tokens, tokens_left)
        tool = self._tool if "tools" in self._optional_parameters else None
        if tool is not None:
            room -= estimate_tokens(tool.to_json())
        messages = conversation.messages(
            room - self._reply_tokens, tool, as_turns=self._sends_turns
        )
        prompt_tokens = estimate_tokens(messages)
        reply_tokens = min(self._reply_tokens, room - prompt_tokens)

        went_on = isinstance(self._channel, RecordedRun) and self._channel.went_on
        if not went_on and (obstacle := self._obstacle(conversation, reply_tokens)):
            if tokens_left < self._context.tokens:
                raise GaveUp(f"the budget of {self._options.max_tokens} tokens allows no more")
            raise GaveUp(f"{obstacle} {self._context}")
        cost = self._prices.cost(prompt_tokens, reply_tokens)
        money = budget.hold(cost) if cost > 0 else 0.0
        affordable = self._prices.reply_tokens(money, prompt_tokens) if money < cost else inf
        if affordable < reply_tokens:
            reply_tokens = int(affordable)
            if self._obstacle(conversation, reply_tokens):
                raise GaveUp(f"the money that is left, {money:.3g}, allows no more")
        request = {"model": self._model, "messages": messages, self._limit_parameter: reply_tokens}
        return request | self._optional_parameters

    def _obstacle(self, conversation: Conversation, reply_tokens: int) -> str | None:
        """Why a request with this much room for its reply would be in vain, if it would."""
        if reply_tokens < min(_LEAST_REPLY_TOKENS, self._options.reply_tokens):
            return "the prompt and a reply do not fit"
        limits = conversation.cut_off_limits
        if len(limits) >= _MOST_CUT_OFFS and reply_tokens <= limits[-1]:
            return f"{len(limits)} replies were cut off, and a longer one does not fit"
        return None

    def _count_usage(
        self,
        conversation: Conversation,
        request: dict[str, Any],
        response: Response,
        reply: Reply,
        budget: Budget,
    ) -> None:
        """Add a reply to the usage. Token counts that the server left out are estimated."""
        sent = request["messages"]
        received = dig(response["body"], "choices", 0, "message")
        newly_sent = 1 if conversation.begun else len(sent)
        usage = self._usage
        usage.rounds += 1
        usage.messages += newly_sent + 1
        usage.tool_calls += len(reply.tool_calls)
        prompt_tokens = reply.prompt_tokens or estimate_tokens(sent)
        self._charge(prompt_tokens, reply.completion_tokens or estimate_tokens(received), budget)

    def _charge(self, prompt_tokens: int, completion_tokens: int, budget: Budget) -> None:
        self._usage.prompt_tokens += prompt_tokens
        self._usage.completion_tokens += completion_tokens
        budget.spend(self._prices.cost(prompt_tokens, completion_tokens))

    def _adapt(self, request: dict[str, Any], response: Response) -> bool:
        """Change what the server objects to, and tell whether there was such a change to make.

        Each change removes a parameter or lowers a number for good, so the requests come to an end.
        """
        if response["status"] not in failures.OBJECTIONS:
            return False
        limit_parameter = self._limit_parameter
        reply_tokens = request[limit_parameter]
        wants_other_name = failures.mentions(response, "max_completion_tokens")
        can_halve = reply_tokens > 2 * _LEAST_REPLY_TOKENS
        has_turns = any(message["role"] == "assistant" for message in request["messages"])

        if failures.overflows_context(response):
            stated = failures.stated_context(response)
            self._context.note_overflow(request["messages"], reply_tokens, stated)
        elif has_turns and failures.is_about_reasoning(response):
            self._sends_turns = False
        elif wants_other_name and limit_parameter == "max_tokens":
            self._limit_parameter = "max_completion_tokens"
        elif refused := self._refused_parameter(response):
            del self._optional_parameters[refused]
        elif can_halve and failures.mentions(response, limit_parameter):
            self._reply_tokens = reply_tokens // 2
        else:
            return False
        return True

    def _refused_parameter(self, response: Response) -> str | None:
        for name in self._optional_parameters:
            if failures.mentions(response, name.removesuffix("s")):  # Some speak of "tool choice".
                return name
        return None

    def _send_with_retries(self, request: dict[str, Any] | None, budget: Budget) -> Response:
        """The first response that is no transient failure. A request of None lists the models."""
        for attempt in range(_RETRIES + 1):
            budget.check()
            response = self._send(request, budget)
            may_object = request and response.get("status") in failures.OBJECTIONS_IN_SERVER_ERRORS
            if may_object and (
                failures.overflows_context(response) or self._refused_parameter(response)
            ):
                return response
            if not failures.is_transient(response):
                return response
            if budget.stopped or response.get("failure") == "timeout":
                budget.check()
            if request and self._highest_cost(request) > budget.money_left:
                raise GaveUp(
                    f"{failures.describe_failure(response)}, and no money is left to retry"
                )
            if attempt < _RETRIES:
                self._channel.until(budget.stop).wait(_delay(response, attempt, budget))
        raise ToolError(f"{failures.describe_failure(response)} ({_RETRIES + 1} tries)")

    def _send(self, request: dict[str, Any] | None, budget: Budget) -> Response:
        seconds = min(self._options.request_timeout, budget.left)
        channel = self._channel.until(budget.stop)
        if request is None:
            response = channel.list_models(seconds)
        else:
            response = channel.complete(request, seconds)
        self._usage.requests += 1
        self._transcript.write("exchange", role=self._role, request=request, response=response)
        outcome = failures.unwrapped(response)
        if outcome is not response and (broken := parse_reply(response["body"])):
            self._charge(broken.prompt_tokens or 0, broken.completion_tokens or 0, budget)
        elif request and response.get("failure") == "timeout":  # The server has read the prompt.
            budget.spend(self._prices.cost(estimate_tokens(request["messages"]), 0))
        return outcome

    def _only_model(self, budget: Budget) -> str:
        response = self._send_with_retries(None, budget)
        if response["status"] in failures.REFUSALS_OF_THE_ACCOUNT:
            raise ToolError(failures.describe_failure(response))
        listed = dig(response, "body", "data")
        if not isinstance(listed, list):
            listed = []
        names = [str(dig(model, "id")) for model in listed]
        if len(names) != 1:
            offer = printable(", ".join(names[:_MOST_MODELS_LISTED])) or "no list"
            raise InputError(f"name the LLM with --model; the server offers {offer}")
        return names[0]


def _delay(response: Response, attempt: int, budget: Budget) -> float:
    """The seconds to wait before a retry: what the server asks for, or an exponential backoff.

    An outage that outlasts the time limit is the server's failure, and not the LLM's timeout.
    """
    delay: float | None = response.get("retry_after")
    if delay is None:
        delay = _FIRST_DELAY * 2.0**attempt
    if response.get("failure") == "timeout":  # The LLM may just be slow.
        return min(delay, budget.left)
    if delay >= budget.left:
        failure = failures.describe_failure(response)
        raise ToolError(f"{failure}, and there is no time to wait {delay:g} s")
    return delay
