"""What a failed response means, and how to tell the user of it."""

import json
import re
from http import HTTPStatus

from sofai._llm.endpoint import FIRST_FAILURE_STATUS, Response
from sofai._llm.reply import dig
from sofai._llm.text import printable

# The statuses with which servers object to a part of a request. Most send one of the first
# three, but llama.cpp sends a 5xx for a tool when it was started without support for tools,
# and for a full context.
OBJECTIONS_IN_SERVER_ERRORS = (HTTPStatus.INTERNAL_SERVER_ERROR, HTTPStatus.NOT_IMPLEMENTED)
OBJECTIONS = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    *OBJECTIONS_IN_SERVER_ERRORS,
)
REFUSALS_OF_THE_ACCOUNT = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.PAYMENT_REQUIRED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.TOO_MANY_REQUESTS,
)

_TRANSIENT = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_CONTEXT = re.compile(r"context[_ ](length|size|window)|maximum context")
# In a server error these words may be about something else, as in "took too long".
_TOO_LONG = re.compile(r"too long|too many tokens")
# How llama.cpp, vLLM, OpenAI and LM Studio state the size.
_STATED_CONTEXT = re.compile(r'(?:"n_ctx": |context (?:length|size) (?:is |of |\())(\d{3,9})')
_REASONING = re.compile(r"reasoning_(content|details)|[`'\".]reasoning\b|thought_signature")
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: " (check OPENAI_API_KEY, or a sweep's api_keys)",
    HTTPStatus.NOT_FOUND: " (check --model, and the /v1 in --base-url)",
}

# How OpenRouter and DeepSeek end a reply that their own failure cut short.
_FAILED_FINISHES = ("error", "insufficient_system_resource")
_ERROR_STATUS = re.compile(r"[45]\d\d")

# The body of an error may be a whole web page.
_MESSAGE_CHARACTERS = 300


def unwrapped(response: Response) -> Response:
    """The failure that a successful response reports in its body, or else the response itself.

    A gateway sends its 200 before the LLM has answered, and can then tell of an error only there.
    """
    if response.get("status", FIRST_FAILURE_STATUS) >= FIRST_FAILURE_STATUS:
        return response
    body = response["body"]
    error = dig(body, "error") or dig(body, "choices", 0, "error")
    finish_reason = dig(body, "choices", 0, "finish_reason")
    if not error and finish_reason in _FAILED_FINISHES:
        error = f"the reply ended with {finish_reason!r}"
    if not error:
        return response
    code = str(dig(error, "code"))
    status = int(code) if _ERROR_STATUS.fullmatch(code) else HTTPStatus.INTERNAL_SERVER_ERROR
    return response | {"status": status, "body": {"error": error}, "was_wrapped": True}


def mentions(response: Response, word: str) -> bool:
    """Whether a word in lower case stands anywhere in the response's body."""
    return word in _searchable(response)


def _searchable(response: Response) -> str:
    return json.dumps(response.get("body", "")).lower()


def is_transient(response: Response) -> bool:
    """Whether the same request may succeed later."""
    if mentions(response, "insufficient_quota"):  # OpenAI sends this as a 429.
        return False
    status = response.get("status")
    return status is None or status in _TRANSIENT or status >= HTTPStatus.INTERNAL_SERVER_ERROR


def overflows_context(response: Response) -> bool:
    if response["status"] == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return True
    text = _searchable(response)
    is_client_error = response["status"] < HTTPStatus.INTERNAL_SERVER_ERROR
    return bool(_CONTEXT.search(text) or (is_client_error and _TOO_LONG.search(text)))


def stated_context(response: Response) -> int | None:
    """The context size in tokens, if an error gives it."""
    match = _STATED_CONTEXT.search(_searchable(response))
    return int(match[1]) if match else None


def is_about_reasoning(response: Response) -> bool:
    """Whether the server misses the reasoning of an earlier turn, or refuses to take it back."""
    return _REASONING.search(_searchable(response)) is not None


def server_message(response: Response) -> str:
    """The server's own words, on one line."""
    body = response.get("body")
    said = dig(body, "error", "message") or dig(body, "error") or dig(body, "detail") or body
    one_line = " ".join(str(said).split())
    return printable(one_line[:_MESSAGE_CHARACTERS])


def describe_failure(response: Response) -> str:
    if response.get("failure") == "timeout":
        return "the LLM server did not answer in time"
    if "failure" in response:
        return f"cannot reach the LLM server: {server_message(response)}"
    status = response["status"]
    answer = "with an error" if "was_wrapped" in response else status
    return f"the LLM server answered {answer}: {server_message(response)}{_ADVICE.get(status, '')}"
