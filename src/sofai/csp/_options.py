"""The one list of the constraint solver's options.

The keywords of `solve`, the flags of `sofai csp`, the keys of a sweep's configuration and the
settings in a transcript are derived from it. Those of the LLM client come from `ChatOptions`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from sofai._llm.options import ChatOptions
from sofai._options import About, PathLike, options_of
from sofai.csp._expectations import check_find
from sofai.csp._libraries import library_named
from sofai.errors import InputError

SANDBOXES = ("auto", "bubblewrap", "landlock", "none")

# Python and the solver need part of the limit before the model starts.
_LEAST_MEBIBYTES = 128
# Below these, the limits fit the system's timers and its 64-bit resource limits.
_MOST_MEBIBYTES = 1 << 40
_MOST_SECONDS = 1e6


@dataclass(frozen=True, kw_only=True)
class VerifyOptions:
    """How a model is run and tested."""

    instance: Annotated[
        dict[str, Any] | str | Path | Sequence[Any] | None,
        About(
            "A further instance: JSON, a file of it, NAME=VALUE or NAME=TABLE.csv. If it is "
            "repeated, later parts override earlier ones.",
            recorded=True,
        ),
    ] = None

    library: Annotated[
        str | None,
        About(
            "pychoco or cp-sat. The default is that of the given or stored model, or else pychoco.",
            swept=True,
            recorded=True,
        ),
    ] = None

    find: Annotated[
        str | None,
        About("one or all solutions. The default is the problem's.", swept=True, recorded=True),
    ] = None

    instance_limit: Annotated[
        float,
        About("Seconds for the model on each instance.", swept=True),
    ] = 10.0

    portfolio: Annotated[
        bool,
        About("Also run a slow instance under other settings of the solver.", swept=True),
    ] = True

    threads: Annotated[
        int | None,
        About("Cores for that. The default is all that the process may use."),
    ] = None

    memory_limit: Annotated[
        int,
        About("MiB of memory for each process that runs the model."),
    ] = 2048

    sandbox: Annotated[
        str,
        About(
            "auto, bubblewrap or landlock; none runs the model with all your rights.", swept=True
        ),
    ] = "auto"

    def check_limits(self) -> None:
        """Raise an `InputError` for a limit or a sandbox that is wrong on any machine."""
        if not 0 < self.instance_limit <= _MOST_SECONDS:
            raise InputError(
                f"the instance limit must be over 0 and up to 1e6 s, not {self.instance_limit}"
            )
        if not _LEAST_MEBIBYTES <= self.memory_limit < _MOST_MEBIBYTES:
            raise InputError(
                f"the memory limit must be from {_LEAST_MEBIBYTES} MiB, not {self.memory_limit}"
            )
        if self.sandbox not in SANDBOXES:
            raise InputError(f"sandbox must be one of {', '.join(SANDBOXES)}, not {self.sandbox!r}")
        if self.find is not None:
            check_find(self.find)
        if self.library is not None:
            library_named(self.library)
        if self.threads is not None and (type(self.threads) is not int or self.threads < 1):
            raise InputError(f"threads must be a whole number from 1, not {self.threads!r}")


def _ignore(line: str) -> None:
    """The default of `progress`."""


@dataclass(frozen=True, kw_only=True)
class SolveOptions(VerifyOptions, ChatOptions):
    """The keywords of `solve`."""

    model: Annotated[
        str | None,
        About(
            "The strong LLM (S2). The default is the server's only one.", swept=True, recorded=True
        ),
    ] = None

    fast_model: Annotated[
        str | None,
        About("A cheap LLM that gets one try (S1).", swept=True, recorded=True),
    ] = None

    fast_base_url: Annotated[
        str | None,
        About("The cheap LLM's server, if that is another.", swept=True),
    ] = None

    memory: Annotated[
        PathLike | None,
        About("A folder that keeps verified models.", swept=True),
    ] = None

    revise: Annotated[
        str | None,
        About("An instruction that revises the stored or the --start model.", recorded=True),
    ] = None

    # A transcript keeps the text of this model, and not the name of its file.
    start: Annotated[
        PathLike | None,
        About("A model file to repair or revise.", recorded=True),
    ] = None

    draft: Annotated[
        PathLike | None,
        About("Where to save the problem file that is drafted from a description."),
    ] = None

    time_limit: Annotated[
        float,
        About("Seconds for the whole run.", recorded=True),
    ] = 600.0

    progress: Annotated[
        Callable[[str], None],
        About("A function that gets a line of text after each round.", flag=False),
    ] = _ignore

    def check(self) -> None:
        """Raise an `InputError` for a value that is wrong on any machine and for any problem."""
        self.check_limits()
        for option in RECORDED_OPTIONS:
            # The problem checks the instance, as it can say what one should look like.
            if option.name != "instance":
                option.check(getattr(self, option.name))
        if self.revise is not None and not self.revise.strip():
            raise InputError("the instruction for the revision is empty")


VERIFY_OPTIONS = options_of(VerifyOptions)
SOLVE_OPTIONS = options_of(SolveOptions)
RECORDED_OPTIONS = tuple(option for option in SOLVE_OPTIONS if option.about.recorded)
