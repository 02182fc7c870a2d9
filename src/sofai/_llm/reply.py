"""Reads a chat completion. Servers differ, so any part of one may be absent."""

from dataclasses import dataclass, field
from typing import Any

from sofai._llm.text import normalized

# Where servers put an LLM's thinking: DeepSeek and llama.cpp, Ollama and vLLM, and OpenRouter.
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details")


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call of a tool. Its `arguments` are JSON text, or an object that the server has parsed."""

    id: str
    arguments: Any
    extra_content: Any = None  # Gemini signs its thinking here.


@dataclass(frozen=True, slots=True)
class Reply:
    """What the LLM said, without its thinking block. A token count is None if not reported."""

    text: str
    tool_calls: tuple[ToolCall, ...]
    cut_off: bool  # It reached the limit on a reply's tokens.
    refused: bool  # The LLM refused, or the server's content filter withheld the reply.
    prompt_tokens: int | None
    completion_tokens: int | None
    reasoning: dict[str, Any] = field(default_factory=dict)  # Its `REASONING_FIELDS`.


def dig(value: Any, *path: str | int) -> Any:
    """A value deep in a server's JSON, or None if anything on the way is absent."""
    try:
        for step in path:
            value = value[step]
    except (KeyError, IndexError, TypeError):
        return None
    return value


def parse_reply(body: Any) -> Reply | None:
    """The reply in the body of a response, or None if that is no chat completion at all."""
    if not isinstance(dig(body, "choices"), list):
        return None
    message = dig(body, "choices", 0, "message")
    finish_reason = dig(body, "choices", 0, "finish_reason")
    refused = finish_reason == "content_filter" or bool(dig(message, "refusal"))
    return Reply(
        text=_text(message),
        tool_calls=_tool_calls(message),
        cut_off=finish_reason == "length" and not refused,
        refused=refused,
        prompt_tokens=_token_count(body, "prompt_tokens"),
        completion_tokens=_completion_tokens(body),
        reasoning=_reasoning(message),
    )


def _text(message: Any) -> str:
    content = dig(message, "content")
    if isinstance(content, list):
        content = "".join(str(dig(part, "text") or "") for part in content)
    _, _, after_thinking = normalized(str(content or "")).rpartition("</think>")
    return after_thinking.strip()


def _reasoning(message: Any) -> dict[str, Any]:
    return {
        name: normalized(value) if isinstance(value, str) else value
        for name in REASONING_FIELDS
        if (value := dig(message, name)) is not None
    }


def _tool_calls(message: Any) -> tuple[ToolCall, ...]:
    calls = dig(message, "tool_calls")
    if not isinstance(calls, list):
        return ()
    return tuple(
        ToolCall(
            id=str(dig(call, "id") or "call"),
            arguments=dig(call, "function", "arguments"),
            extra_content=dig(call, "extra_content"),
        )
        for call in calls
    )


def _completion_tokens(body: Any) -> int | None:
    """With the thinking, which Gemini and xAI count in the total but not in the completion."""
    completion = _token_count(body, "completion_tokens") or 0
    prompt = _token_count(body, "prompt_tokens")
    total = _token_count(body, "total_tokens")
    if prompt and total:
        return max(completion, total - prompt) or None
    thinking = _token_count(body, "completion_tokens_details", "reasoning_tokens") or 0
    if thinking > completion:  # so it cannot be a part of that
        return completion + thinking
    return completion or None


def _token_count(body: Any, *path: str) -> int | None:
    count = dig(body, "usage", *path)
    return count if type(count) is int and count > 0 else None
