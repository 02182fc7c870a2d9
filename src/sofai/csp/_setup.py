"""What a run of `solve` starts from: the user's options and memory, or else a transcript."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from sofai._llm.endpoint import Channel, Endpoint, fast_and_strong
from sofai._llm.sent import SentTexts, digest_of
from sofai._llm.transcript import Recording, Transcript, TranscriptFormat
from sofai._options import PathLike
from sofai._system.text import read_text
from sofai.csp._expectations import Instance
from sofai.csp._instance import read_instance
from sofai.csp._libraries import CP_SAT, choose_library, imported_libraries
from sofai.csp._libraries.interface import Library
from sofai.csp._options import RECORDED_OPTIONS, SolveOptions
from sofai.csp._problem import Problem, load
from sofai.csp._problem_file import is_description
from sofai.csp._store import ModelStore, description_digest
from sofai.errors import InputError

# The roles of the LLMs, in results and in transcripts. The strong LLM plays all but the first.
FAST_LLM = "fast-llm"
STRONG_LLM = "repair"
DRAFTING_LLM = "checker"
SPEEDING_LLM = "speed-up"
TRANSLATING_LLM = "translate"
_ROLES = (FAST_LLM, STRONG_LLM, DRAFTING_LLM, SPEEDING_LLM, TRANSLATING_LLM)

# A transcript holds these settings only if they were given, and reads as None without them.
_OPTIONAL_SETTINGS = {"find": None, "library": None}

_TRANSCRIPT_FORMAT = TranscriptFormat(
    name="sofai-csp-transcript",
    version=1,
    command="sofai csp solve",
    events={"recall": ("model",), "setting": ("name",), "verdict": ()},
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """The inputs of one run, which are the same whether it is live or replayed."""

    problem: Problem  # It has no tests if it comes from a `description_file`.
    options: SolveOptions
    start_model: str | None  # The text of the model to repair or revise.
    stored_model: str | None
    channels: dict[str, Channel]  # One for each LLM, the fast one first.
    stored_setting: str | None = None  # The one that last won for the stored model.
    store: ModelStore | None = None
    api_keys: tuple[str, ...] = ()
    description_file: Path | None = None
    sent: SentTexts | None = None  # It is None unless there is a memory and a server.

    @property
    def instance(self) -> Instance | None:
        """The one that is asked for. `set_up` has put its parts together."""
        return cast(Instance | None, self.options.instance)

    @property
    def library(self) -> Library:
        """That of the option, or else of the model in hand, if it can be run here."""
        model = self.start_model or self.stored_model or ""
        can_run = all(library.is_installed for library in imported_libraries(model))
        return choose_library(self.options.library, model if can_run else None)

    @property
    def has_foreign_model(self) -> bool:
        """Whether the stored model is written in another library, and must be translated."""
        imported = imported_libraries(self.stored_model or "")
        return bool(imported) and self.library not in imported

    def with_draft(self, drafted: Problem) -> "Setup":
        """The setup for a problem that was drafted from the description."""
        if self.options.memory is None:
            return replace(self, problem=drafted)
        store = ModelStore(self.options.memory, drafted)
        model = store.newest(self.options.library)
        setting = store.setting_of(model)
        return replace(
            self, problem=drafted, store=store, stored_model=model, stored_setting=setting
        )

    def withheld_from(self, role: str) -> str | None:
        """The stored model, if the LLM in this role may not be shown it.

        The fast LLM's attempt goes on to the strong one, so both servers must have seen the model.
        """
        if self.sent is None or self.stored_model is None or self.options.send_memory:
            return None
        subject, digest = description_digest(self.problem), digest_of(self.stored_model)
        servers = self._servers(role, STRONG_LLM)
        has_been_seen = all(self.sent.has(server, subject, digest) for server in servers)
        return None if has_been_seen else self.stored_model

    def note_written(self, role: str, model: str) -> None:
        """Record that the server of this role has written this model."""
        if self.sent is not None:
            for server in self._servers(role):
                self.sent.add(server, description_digest(self.problem), digest_of(model))

    def _servers(self, *roles: str) -> list[str]:
        channels = map(self.channels.get, roles)
        return [channel.server for channel in channels if isinstance(channel, Endpoint)]

    def start_transcript(self) -> Transcript:
        """Begin the run's transcript with all that a replay needs besides the LLMs' replies."""
        settings = {option.name: getattr(self.options, option.name) for option in RECORDED_OPTIONS}
        settings["start"] = self.start_model
        for name in _OPTIONAL_SETTINGS:
            if settings[name] is None:
                del settings[name]
        transcript = Transcript(self.options.transcript, _TRANSCRIPT_FORMAT, self.api_keys)
        transcript.start(
            problem=self.problem.name,
            digest=description_digest(self.problem),
            settings=settings,
            llms=list(self.channels),
        )
        return transcript


def set_up(given: Problem | PathLike, options: SolveOptions) -> Setup:
    """Gather the inputs of a run, or raise an `InputError` if no solver could answer."""
    if options.replay is None:
        setup = _live(_problem(given, options), options)
    else:
        setup = _replayed(given, options, options.replay)
    if setup.problem.tests:
        setup.problem.asking(setup.instance)  # It refuses a wrong instance.
        if options.draft is not None:
            raise InputError("--draft is for a description alone, and this problem has tests")
    elif DRAFTING_LLM in setup.channels and not isinstance(given, Problem):
        setup = replace(setup, description_file=Path(given))
    else:
        raise InputError(
            "a description alone needs an LLM to draft its tests: pass --base-url, or solve the "
            "problem file that an earlier run has drafted"
        )
    if setup.options.revise and setup.start_model is None:
        raise InputError("there is no model to revise: give --start, or a --memory that holds one")
    can_recall = setup.stored_model is not None and not setup.has_foreign_model
    if not setup.channels and (setup.start_model or not can_recall):
        which = f" for {setup.library.title}" if setup.has_foreign_model else ""
        raise InputError(
            f"no stored model{which} can answer, and no LLM is named: pass --base-url (as in "
            "http://localhost:11434/v1 or https://api.openai.com/v1), or set OPENAI_BASE_URL"
        )
    return setup


def _problem(given: Problem | PathLike, options: SolveOptions) -> Problem:
    if isinstance(given, Problem) or not is_description(Path(given)):
        return load(given, find=options.find)
    description = read_text(given, "description").strip()
    if not description:
        raise InputError(f"the description {given} is empty")
    return Problem(Path(given).stem, description, tests=(), find=options.find or "one")


def _live(problem: Problem, options: SolveOptions) -> Setup:
    options = replace(options, instance=read_instance(options.instance, problem))
    store = None if options.memory is None else ModelStore(options.memory, problem)
    stored_model = store.newest(options.library) if store else None
    start_model = None
    if options.start is not None:
        start_model = read_text(options.start, "model") or None
    if start_model is None and options.revise:
        start_model = stored_model
    options.check()

    fast, strong, keys = fast_and_strong(options, options.fast_model, options.fast_base_url, "csp")
    roles = {FAST_LLM: fast, STRONG_LLM: strong}
    channels: dict[str, Channel] = {role: server for role, server in roles.items() if server}
    if not problem.tests and STRONG_LLM in channels:
        channels[DRAFTING_LLM] = channels[STRONG_LLM]
    if STRONG_LLM in channels:
        channels[SPEEDING_LLM] = channels[STRONG_LLM]
        if options.library is None and CP_SAT.is_installed:
            channels[TRANSLATING_LLM] = channels[STRONG_LLM]
    return Setup(
        problem=problem,
        options=options,
        start_model=start_model,
        stored_model=stored_model,
        channels=channels,
        stored_setting=store.setting_of(stored_model) if store else None,
        store=store,
        api_keys=keys,
        sent=SentTexts(options.memory) if options.memory is not None and channels else None,
    )


def _replayed(given: Problem | PathLike, options: SolveOptions, path: PathLike) -> Setup:
    if options.memory is not None or options.transcript is not None:
        raise InputError("a replay stores nothing: leave out --memory and --transcript")
    recording = Recording(path, _TRANSCRIPT_FORMAT)
    header = recording.header
    try:
        settings = header["settings"]
        options = _with_settings(options, settings)
        roles = [role for role in _ROLES if role in header["llms"]]
        digest = header["digest"]
    except (KeyError, TypeError, InputError) as error:
        raise InputError(f"the transcript {path} is damaged at line 1") from error
    problem = _problem(given, options)
    if digest != description_digest(problem):
        raise InputError(f"{path} was recorded for a problem with another description")
    return Setup(
        problem=problem,
        options=options,
        start_model=settings["start"],
        stored_model=recording.last("recall", "model"),
        stored_setting=recording.last("setting", "name"),
        channels={role: recording.channel(role) for role in roles},
    )


def _with_settings(options: SolveOptions, settings: dict[str, Any]) -> SolveOptions:
    """The options, with a transcript's settings in place of the user's.

    A transcript can set only the recorded options, so it never chooses the sandbox or a path.
    """
    settings = _OPTIONAL_SETTINGS | settings
    if set(settings) != {option.name for option in RECORDED_OPTIONS}:
        raise InputError("these are not the settings of a run")
    replayed = replace(options, **settings)
    replayed.check()
    return replace(replayed, start=None)  # The setting held a model's text, and no file's name.
