"""The keywords of `Planner` that concern LLMs. Most are those of the chat client."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from sofai._llm.endpoint import check_options
from sofai._llm.options import ChatOptions
from sofai._options import About, options_of


@dataclass(frozen=True, kw_only=True)
class LlmOptions(ChatOptions):
    rounds: Annotated[
        int,
        About("The most replies from each LLM.", swept=True, recorded=True),
    ] = ChatOptions.rounds

    fast_base_url: Annotated[
        str | None,
        About("The server of the LLMs in S1, if that is another.", swept=True),
    ] = None

    examples: Annotated[
        int,
        About("The most solved problems to show an LLM.", swept=True, may_be_zero=True),
    ] = 2


# A plan is asked for as text, and never in a tool call.
LLM_OPTIONS = {each.name: each for each in options_of(LlmOptions) if each.name != "tools"}


def checked_options(keywords: Mapping[str, Any]) -> LlmOptions:
    check_options(keywords, LLM_OPTIONS, "Planner")
    return LlmOptions(**keywords)
