"""Where a solver's requests go, and where they are recorded."""

import os
import threading
from collections import Counter
from hashlib import blake2b
from weakref import WeakValueDictionary

from sofai._llm.endpoint import Channel, Endpoint, api_key_of, base_url_of, load_client
from sofai._llm.options import ChatOptions
from sofai._llm.transcript import Recording, Transcript, TranscriptFormat
from sofai.errors import InputError

_FORMAT = TranscriptFormat(
    name="sofai-llm-transcript", version=1, command="sofai.llm.Solver", events={}
)
_DIGEST_BYTES = 8  # part of the format

# Solvers that name one file share its transcript, or each would overwrite the others' record.
_open_transcripts: WeakValueDictionary[str, Transcript] = WeakValueDictionary()
_lock = threading.Lock()


class Connection:
    """A server with its transcript, or the replay of one. It serves any number of threads."""

    def __init__(self, options: ChatOptions) -> None:
        self._source: Endpoint | Recording
        if options.replay is not None:
            if options.transcript is not None:
                raise InputError("a replay stores nothing: leave out the transcript")
            self._source = Recording(options.replay, _FORMAT)
        elif base_url := base_url_of(options):
            self._source = Endpoint(base_url, api_key_of(options), extra="llm")
            load_client("sofai.llm.Solver")
        else:
            raise InputError(
                'an LLM needs a server: pass base_url (as in "http://localhost:11434/v1"), '
                "or set OPENAI_BASE_URL"
            )
        self.transcript = _transcript_of(options)
        self._tells_runs_apart = options.replay is not None or options.transcript is not None
        self._runs: Counter[str] = Counter()

    def open(self, solver: str, prompt: str) -> tuple[str, Channel]:
        """A conversation's role in the transcript, and its channel.

        The role names the prompt, so that problems can replay in any order.
        """
        role = f"{solver} {blake2b(prompt.encode(), digest_size=_DIGEST_BYTES).hexdigest()}"
        if self._tells_runs_apart:
            with _lock:
                self._runs[role] += 1
                role += f"#{self._runs[role]}"
        source = self._source
        return role, source.channel(role) if isinstance(source, Recording) else source


def _transcript_of(options: ChatOptions) -> Transcript:
    if options.transcript is None:
        return Transcript(None, _FORMAT, ())
    path = os.path.realpath(options.transcript)
    with _lock:
        transcript = _open_transcripts.get(path)
        if transcript is None:
            transcript = Transcript(path, _FORMAT, ())
            transcript.start()
            _open_transcripts[path] = transcript
        transcript.withhold(api_key_of(options))
    return transcript
