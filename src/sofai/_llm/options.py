"""The options of every solver that asks an LLM. An instance adds its own in a subclass."""

from dataclasses import dataclass, field
from typing import Annotated

from sofai._options import About, PathLike


@dataclass(frozen=True, kw_only=True)
class ChatOptions:
    """The server, the budgets, the sampling and the transcript."""

    base_url: Annotated[
        str | None,
        About("An OpenAI-compatible server. The default is OPENAI_BASE_URL.", swept=True),
    ] = field(default=None, repr=False)  # It may hold a password.

    # It has no flag, because other users of a machine can read a command line.
    api_key: Annotated[
        str | None,
        About("The server's key. The default is OPENAI_API_KEY.", flag=False),
    ] = field(default=None, repr=False)

    rounds: Annotated[
        int,
        About("The most replies from the strong LLM.", swept=True, recorded=True),
    ] = 8

    max_tokens: Annotated[
        int,
        About("The most tokens, sent and received.", swept=True, recorded=True),
    ] = 100_000

    reply_tokens: Annotated[
        int,
        About("The most tokens in a reply. It doubles after a cut-off.", swept=True, recorded=True),
    ] = 4096

    context_tokens: Annotated[
        int,
        About("The LLM's context size.", swept=True, recorded=True),
    ] = 16_384

    request_timeout: Annotated[
        float,
        About("Seconds for one request.", swept=True, recorded=True),
    ] = 300.0

    temperature: Annotated[
        float,
        About("The sampling temperature.", swept=True, recorded=True, may_be_zero=True),
    ] = 0.0

    seed: Annotated[
        int,
        About("The sampling seed.", recorded=True, may_be_zero=True),
    ] = 0

    tools: Annotated[
        bool,
        About("Offer a tool call besides code blocks.", swept=True, recorded=True),
    ] = True

    send_memory: Annotated[
        bool,
        About("Let a prompt hold stored texts that its server has not seen.", swept=True),
    ] = False

    transcript: Annotated[
        PathLike | None,
        About("Record the run in this file."),
    ] = None

    replay: Annotated[
        PathLike | None,
        About("Replay a transcript, with no server."),
    ] = None
