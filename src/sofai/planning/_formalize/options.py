"""The one list of the options of `formalize`, for its keywords, its flags and its transcripts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from sofai._llm.options import ChatOptions
from sofai._options import About, PathLike, options_of

TestPlan = str | Sequence[str] | PathLike


@dataclass(frozen=True, kw_only=True)
class FormalizeOptions(ChatOptions):
    """The keywords of `formalize`."""

    model: Annotated[
        str | None,
        About("The strong LLM (S2). The default is the server's only one.", recorded=True),
    ] = None

    fast_model: Annotated[
        str | None,
        About("A cheap LLM that gets one try (S1).", recorded=True),
    ] = None

    fast_base_url: Annotated[
        str | None,
        About("The cheap LLM's server, if that is another."),
    ] = None

    domain: Annotated[
        PathLike | None,
        About("A PDDL domain file. Only the problem is then written."),
    ] = None

    valid: Annotated[
        Sequence[TestPlan],
        About("Plans that must be valid.", flag=False),
    ] = ()

    invalid: Annotated[
        Sequence[TestPlan],
        About("Plans that must not be valid.", flag=False),
    ] = ()

    out: Annotated[
        PathLike | None,
        About("The folder for the PDDL, the plan and the drafted tests."),
    ] = None

    memory: Annotated[
        PathLike | None,
        About("A folder that keeps the domains that passed."),
    ] = None

    time_limit: Annotated[
        float,
        About("Seconds for the whole run.", recorded=True),
    ] = 600.0

    plan_limit: Annotated[
        float,
        About("Seconds for planning with each draft.", recorded=True),
    ] = 10.0

    progress: Annotated[
        Callable[[str], None] | None,
        About("A function that gets a line of text after each round.", flag=False),
    ] = None


# PDDL comes in code blocks, and no tool is offered.
FORMALIZE_OPTIONS = {
    option.name: option for option in options_of(FormalizeOptions) if option.name != "tools"
}
RECORDED = [name for name, option in FORMALIZE_OPTIONS.items() if option.about.recorded]
