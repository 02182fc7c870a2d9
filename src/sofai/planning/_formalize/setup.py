"""What a run starts from: the user's options and memory, or else a transcript."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any

from sofai._llm.endpoint import Channel, Endpoint, check_options, fast_and_strong, load_client
from sofai._llm.sent import SentTexts, digest_of
from sofai._llm.text import normalized
from sofai._llm.transcript import Recording, Transcript, TranscriptFormat
from sofai._options import PathLike
from sofai._system.text import read_text
from sofai.errors import InputError
from sofai.pddl import load_domain
from sofai.planning._formalize.options import FORMALIZE_OPTIONS, RECORDED, FormalizeOptions
from sofai.planning._formalize.plan_tests import PlanTests, users_tests
from sofai.planning._formalize.store import DraftStore, Entry, description_digest, entry_of
from sofai.planning._formalize.trees import arities_of

# The roles of the LLMs, in results and in transcripts.
FAST_LLM = "fast-llm"
STRONG_LLM = "repair"
DRAFTING_LLM = "tests"
STORED_DOMAIN = "stored-domain"  # The cheapest LLM writes a problem for it.

TRANSCRIPT_FORMAT = TranscriptFormat(
    name="sofai-formalize-transcript",
    version=1,
    command="sofai formalize",
    events={"recall": ("entry",), "verdict": ()},
)
_SUBJECT = "formalize"  # of the texts that a server has seen


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """The inputs of one run, which are the same whether it is live or replayed."""

    description: str
    options: FormalizeOptions
    domain: str | None
    tests: PlanTests | None  # the user's
    channels: dict[str, Channel]  # by role
    recalled: Entry | None = None
    may_send_recalled: bool = False
    api_keys: tuple[str, ...] = ()
    store: DraftStore | None = None

    @property
    def stored(self) -> Entry | None:
        """The recalled entry, if it is for this very description and domain."""
        entry = self.recalled
        if entry is None or self.domain not in (None, entry.draft.domain):
            return None
        return entry if entry.description.split() == self.description.split() else None

    @property
    def stored_domain(self) -> str | None:
        """That of a like description, if the LLMs may be shown it."""
        if self.recalled is None or self.stored or self.domain or not self.may_send_recalled:
            return None
        return self.recalled.draft.domain

    def start_transcript(self) -> Transcript:
        transcript = Transcript(self.options.transcript, TRANSCRIPT_FORMAT, self.api_keys)
        transcript.start(
            digest=description_digest(self.description),
            given=_digest_of_given(self.domain, self.tests),
            settings={name: getattr(self.options, name) for name in RECORDED},
            llms=list(self.channels),
        )
        if self.recalled is not None and (self.stored or self.stored_domain):
            transcript.write(
                "recall", entry=self.recalled.to_text(), may_send=self.may_send_recalled
            )
        return transcript

    def remember(self, entry: Entry, role: str) -> None:
        """Store what the LLM in this role has written, and that its server has seen it."""
        if self.store is None or self.options.memory is None:
            return
        self.store.add(entry)
        channel = self.channels.get(role)
        if isinstance(channel, Endpoint):
            SentTexts(self.options.memory).add(channel.server, _SUBJECT, digest_of(entry.to_text()))


def set_up(description: str | os.PathLike[str], keywords: dict[str, Any]) -> Setup:
    """Gather the inputs of a run, or raise an `InputError` if no solver could answer."""
    check_options(keywords, FORMALIZE_OPTIONS, "formalize")
    options = FormalizeOptions(**keywords)
    domain = None if options.domain is None else load_domain(options.domain).text
    tests = users_tests(options.valid, options.invalid)
    if domain is not None and tests is not None and (misfit := tests.misfit(arities_of(domain))):
        raise InputError(f"{misfit}, which fits no action of {options.domain}")
    setup = Setup(
        description=_text_of(description), options=options, domain=domain, tests=tests, channels={}
    )
    setup = _live(setup) if options.replay is None else _replayed(setup, options.replay)
    if not setup.channels and setup.stored is None:
        raise InputError(
            "nothing is stored for this description, and no LLM is named: pass --base-url (as in "
            "http://localhost:11434/v1), or set OPENAI_BASE_URL"
        )
    return setup


def _text_of(description: str | os.PathLike[str]) -> str:
    if isinstance(description, os.PathLike):
        text = read_text(description, "description")
    elif not isinstance(description, str):
        raise InputError(f"a description is a text or a Path, not {description!r:.80}")
    elif description.endswith((".txt", ".md")) and "\n" not in description:
        raise InputError(f"a str is the description itself; for a file, pass Path({description!r})")
    else:
        text = description
    if not text.strip():
        raise InputError("the description is empty")
    return normalized(text).strip()


def _live(setup: Setup) -> Setup:
    options = setup.options
    fast, strong, keys = fast_and_strong(options, options.fast_model, options.fast_base_url, "llm")
    roles = {FAST_LLM: fast, STRONG_LLM: strong}
    roles |= {DRAFTING_LLM: strong or fast, STORED_DOMAIN: fast or strong}
    endpoints = {role: endpoint for role, endpoint in roles.items() if endpoint is not None}
    setup = replace(setup, channels=dict(endpoints), api_keys=keys)
    if options.memory is not None:
        store = DraftStore(options.memory)
        setup = replace(setup, store=store, recalled=store.nearest(setup.description))
    if options.memory is not None and setup.recalled is not None and endpoints:
        # One LLM's attempt goes on to the next, so every server must have seen what is stored.
        sent, digest = SentTexts(options.memory), digest_of(setup.recalled.to_text())
        is_seen = all(sent.has(each.server, _SUBJECT, digest) for each in endpoints.values())
        setup = replace(setup, may_send_recalled=is_seen or options.send_memory)
    if endpoints and setup.stored is None:
        load_client("sofai formalize")
    return setup


def _replayed(setup: Setup, path: PathLike) -> Setup:
    """A transcript sets only the recorded options, so it never chooses a path."""
    if setup.options.memory is not None or setup.options.transcript is not None:
        raise InputError("a replay stores nothing: leave out --memory and --transcript")
    recording = Recording(path, TRANSCRIPT_FORMAT)
    header = recording.header
    try:
        settings = {name: header["settings"][name] for name in RECORDED}
        check_options(settings, FORMALIZE_OPTIONS, "formalize")
        roles = (FAST_LLM, STRONG_LLM, DRAFTING_LLM, STORED_DOMAIN)
        channels: dict[str, Channel] = {
            role: recording.channel(role) for role in roles if role in header["llms"]
        }
        may_send = bool(recording.last("recall", "may_send"))
    except (KeyError, TypeError, InputError) as error:
        raise InputError(f"the transcript {path} is damaged") from error
    if header.get("digest") != description_digest(setup.description):
        raise InputError(f"{path} was recorded for another description")
    if header.get("given") != _digest_of_given(setup.domain, setup.tests):
        raise InputError(f"{path} was recorded with another --domain, --valid or --invalid")
    recalled = recording.last("recall", "entry")
    return replace(
        setup,
        options=replace(setup.options, **settings),
        channels=channels,
        recalled=None if recalled is None else entry_of(recalled, path),
        may_send_recalled=may_send,
    )


def _digest_of_given(domain: str | None, tests: PlanTests | None) -> str:
    plans = [(test.is_valid, test.text.split()) for test in tests.plans] if tests else []
    return digest_of(json.dumps([(domain or "").split(), sorted(plans)])).hex()
