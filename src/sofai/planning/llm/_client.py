"""What a planner's LLMs share: their servers, the transcript, and each problem's budget."""

import os
import threading
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import TYPE_CHECKING

from sofai import _records
from sofai._llm.chat import Chat, Usage
from sofai._llm.endpoint import Channel, Endpoint, api_key_of, base_url_of, load_client
from sofai._llm.transcript import Recording, Transcript, TranscriptFormat
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import domain_key, fact_hashes
from sofai.planning._result import Result
from sofai.planning.llm._options import LLM_OPTIONS, LlmOptions, checked_options

if TYPE_CHECKING:
    from sofai.planning._episodes import Episodes
    from sofai.planning.llm._examples import Examples

_TRANSCRIPT_FORMAT = TranscriptFormat(
    name="sofai-plan-transcript",
    version=1,
    command="sofai plan",
    events={"verdict": ()},
)
_RECORDED = [name for name, option in LLM_OPTIONS.items() if option.about.recorded]
_DIGEST_BYTES = 8  # part of the transcript's format


@dataclass(slots=True)
class Run:
    """The work of all LLMs on one problem. `name` is None until one of them is asked."""

    name: str | None = None
    usage: Usage = field(default_factory=Usage)
    rounds: Counter[str] = field(default_factory=Counter)  # by solver
    warnings: list[str] = field(default_factory=list)


# The agent hands its solvers nothing that lasts for one problem and reaches the result.
_current_run: ContextVar[Run | None] = ContextVar("sofai_llm_run", default=None)


class Client:
    """It serves any number of problems and threads."""

    def __init__(self, options: LlmOptions, has_memory: bool) -> None:
        self.options = options
        self.examples: Examples | None = None  # if there is a memory
        self._recording: Recording | None = None
        self._endpoints: dict[int, Endpoint] = {}  # by system
        self._runs: Counter[str] = Counter()  # by the problem's digest
        self._lock = threading.Lock()
        self._has_started = False
        if options.replay is not None:
            if has_memory or options.transcript is not None:
                raise InputError("a replay stores nothing: leave out --memory and --transcript")
            self._recording = Recording(options.replay, _TRANSCRIPT_FORMAT)
            self.options = _as_recorded(options, self._recording)
        keys = (api_key_of(options), _fast_key())
        self.transcript = Transcript(options.transcript, _TRANSCRIPT_FORMAT, keys)

    @property
    def is_replay(self) -> bool:
        return self._recording is not None

    def connect(self, system: int) -> None:
        """Get ready for an LLM of this system. A key goes only to the server that it is for."""
        if self.is_replay:
            return
        base_url, fast_url = base_url_of(self.options), self.options.fast_base_url
        if system == 1 and fast_url and fast_url != base_url:
            self._endpoints[system] = Endpoint(fast_url, _fast_key(), is_main=False, extra="llm")
        elif base_url:
            self._endpoints[system] = Endpoint(base_url, api_key_of(self.options), extra="llm")
        else:
            raise InputError(
                "llm:MODEL needs a server: pass --base-url (as in http://localhost:11434/v1), "
                "or set OPENAI_BASE_URL"
            )
        load_client("llm:MODEL")

    def server(self, system: int) -> str:
        """The name of the server that this system's LLMs are on."""
        return self._endpoints[system].server

    def start(self, episodes: "Episodes | None") -> None:
        """Take the memory and begin the transcript, once the planner is sure to be made.

        Later planners that share its LLMs change neither.
        """
        if self._has_started:
            return
        self._has_started = True
        if episodes is not None:
            from sofai.planning.llm._examples import Examples

            self.examples = Examples(episodes, self.options)
        self.transcript.start(settings={name: getattr(self.options, name) for name in _RECORDED})

    def accounted(self, task: Task, solve: Callable[[], Result]) -> Result:
        """Call `solve` with one budget for all LLMs, and add what they spent to its result."""
        run = Run()
        token = _current_run.set(run)
        try:
            result = solve()
        finally:
            _current_run.reset(token)
        spent = {"rounds": run.usage.rounds, "tokens": run.usage.tokens}
        if run.name is not None:
            ending = {"status": result.status.value, "solver": result.solver}
            self.transcript.write(
                "result", run=run.name, problem=task.problem_name, **ending, **spent
            )
        return _records.replace(result, warnings=(*result.warnings, *run.warnings), **spent)

    def run_of(self, task: Task) -> Run:
        """The run in progress. A call of the agent itself gives each solver a run of its own."""
        run = _current_run.get() or Run()
        if run.name is None:
            digest = _digest(task)
            with self._lock:
                # Only a transcript needs to tell runs apart, and the counts would grow for ever.
                if self.is_replay or self.options.transcript is not None:
                    self._runs[digest] += 1
                run.name = f"{digest}#{self._runs[digest]}"
        return run

    def chat(self, run: Run, model: str, system: int, seed: int) -> Chat:
        """Its role in the transcript names the run, so that problems can replay in any order."""
        role = f"llm:{model} {run.name}"
        channel: Channel
        if self._recording is None:
            channel = self._endpoints[system]
        else:
            channel = self._recording.channel(role)
        options = replace(self.options, seed=seed)
        return Chat(role, channel, model, options, run.usage, self.transcript)


def _fast_key() -> str:
    return os.environ.get("SOFAI_FAST_API_KEY", "").strip()


def _digest(task: Task) -> str:
    """A name for the problem that comments, spacing and the order of facts do not change."""
    parts = [sorted(memoryview(hashes).cast("Q")) for hashes in fact_hashes(task)]
    return blake2b(f"{domain_key(task)} {parts}".encode(), digest_size=_DIGEST_BYTES).hexdigest()


def _as_recorded(options: LlmOptions, recording: Recording) -> LlmOptions:
    """A transcript can set only the recorded options, so it never chooses a server or a path."""
    try:
        settings = {name: recording.header["settings"][name] for name in _RECORDED}
        checked_options(settings)
    except (KeyError, TypeError, InputError) as error:
        raise InputError(f"the transcript {options.replay} is damaged at line 1") from error
    return replace(options, **settings)
