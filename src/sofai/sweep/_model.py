"""What a sweep is made of. A run is one configuration on one problem with one seed."""

import hashlib
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

from sofai._system.urls import without_url_secrets
from sofai.sweep._memory import Memory
from sofai.sweep._public import public_name, public_options, url_queries

Row = dict[str, Any]

# What must stay the same between the start of a sweep and its resumption. A key that starts with
# "the " has a digest for its value.
Facts = dict[str, Any]

# The facts of a command: the digest of its program, and after this prefix, of each other file.
PROGRAM, COMMAND_FILE = "the program", "the command's file "

_ABOUT_THE_ANSWER = (
    *("plan", "model", "solutions", "answer"),
    *("cost", "optimal", "lower_bound", "solver", "system", "first_seconds"),
)


class Failure(StrEnum):
    """Why a run is unsolved."""

    TIME = "out of time"
    MEMORY = "out of memory"
    INVALID = "invalid plan"
    PARTIAL = "partial"
    UNSOLVABLE = "unsolvable"
    UNSUPPORTED = "unsupported"
    GAVE_UP = "gave up"
    ERROR = "error"

    @classmethod
    def of(cls, status: str, error: str | None) -> "Failure":
        """The reason that an unsolved run's status and error give."""
        by_status = {"timeout": cls.TIME, "partial": cls.PARTIAL, "unsolvable": cls.UNSOLVABLE}
        if status in by_status:
            return by_status[status]
        if error is None:
            return cls.GAVE_UP
        return cls.MEMORY if "memory limit" in error or "out of memory" in error else cls.ERROR


def failed_row(failure: Failure, seconds: float, error: str | None = None) -> Row:
    """The outcome of a run that has no answer."""
    statuses = {Failure.TIME: "timeout", Failure.INVALID: "invalid"}
    return {
        "status": statuses.get(failure, "failed"),
        "failure": failure,
        "correctness": 0.0,
        "seconds": seconds,
        "error": error,
    }


def outage_row(row: Row, errors: Sequence[str]) -> Row:
    """The row of a run in which an LLM's server failed, and which a resumed sweep makes again."""
    outage = {"outage": True, "error": "\n".join(errors)}
    return row | outage | ({} if row["status"] == "solved" else {"failure": Failure.ERROR})


def held_to_limit(row: Row, time_limit: float) -> Row:
    """The row, as a timeout if its first answer came after the limit."""
    if row["status"] != "solved" or (row.get("first_seconds") or row["seconds"]) <= time_limit:
        return row
    no_answer = dict.fromkeys(row.keys() & _ABOUT_THE_ANSWER)
    return row | no_answer | failed_row(Failure.TIME, row["seconds"], row.get("error"))


def public_facts(facts: Facts) -> Facts:
    """A configuration's facts without the secrets in its URLs."""
    public = public_options(facts)
    if queries := url_queries(facts):
        public["the query of a URL"] = digest(" ".join(queries))
    return public


def public_row(row: Row, names: Mapping[str, str]) -> Row:
    """A row without the secrets in URLs. `names` gives the public name of a configuration."""
    name = names.get(row["config"]) or public_name(row["config"])
    public = row | {"config": name}
    if row.get("solver") == row["config"]:
        public["solver"] = name
    if row.get("error"):
        public["error"] = without_url_secrets(row["error"])
    return public


def digest(text: str) -> str:
    """It ignores line endings, which a checkout on another machine can change."""
    data = text.replace("\r\n", "\n").encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8).hexdigest()


class Problem(NamedTuple):
    """`content` is all that a worker needs, since it may not see the user's files."""

    domain: str
    name: str
    content: Any
    size: int | None = None
    reference: float | None = None
    weight: int = 0  # about how many bytes it adds to a batch


class Suite(Protocol):
    """Problems are made when they are asked for, so that a large suite takes no memory."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Problem: ...

    def identity(self) -> Facts: ...

    def file_digests(self) -> dict[tuple[str, str], str]:
        """The digest of each problem that is a file, by the domain and the name in its rows."""
        return {}

    def training(self) -> list[Problem]:
        """For each domain that can be learnt first, all of its training problems as one."""
        return []

    def usual_configs(self) -> list[dict[str, Any]]:
        """The tables that stand in where the file has no [[config]]."""
        return []


@dataclass(frozen=True, slots=True)
class Config:
    """In a worker, the option "memory" is the path of an untouched copy of that folder."""

    name: str
    kind: str
    time_limit: float
    memory_limit: int | None
    learn: bool
    options: dict[str, Any]
    training_time: float | None = None  # seconds for each domain, before the first run
    memory_key: str | None = None
    digests: dict[str, str] = field(default_factory=dict)  # of what workers read for themselves
    resolved: dict[str, Any] = field(default_factory=dict)  # options with this machine's paths
    # By the option that names a server, the variable with its key, or None if it gets no key.
    # A server that is not here gets the usual one.
    key_sources: dict[str, str | None] = field(default_factory=dict)
    key_variables: tuple[str, ...] = ()  # all that the sweep's api_keys names

    def with_options(self, **options: Any) -> "Config":
        return replace(self, options=self.options | options)

    def facts(self) -> Facts:
        facts = {
            **self.options,
            **self.digests,
            "name": self.name,
            "kind": self.kind,
            "time_limit": self.time_limit,
            "memory_limit": self.memory_limit,
            "learn": self.learn,
        }
        if self.training_time is not None:
            facts["training_time"] = self.training_time
        return public_facts(facts)


class Problems:
    """The suites of one kind, end to end."""

    def __init__(self, suites: Sequence[Suite | list[Problem]]) -> None:
        self._suites = suites
        self._starts = [0, *accumulate(map(len, suites))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> Problem:
        number = bisect_right(self._starts, index) - 1
        return self._suites[number][index - self._starts[number]]

    def usual_configs(self) -> list[dict[str, Any]]:
        """Those of the first suite."""
        first = self._suites[0]
        return [] if isinstance(first, list) else first.usual_configs()

    @property
    def training(self) -> list[Problem]:
        """The training problems of all suites. Suites that share some learn them once."""
        suites = [suite for suite in self._suites if not isinstance(suite, list)]
        by_content = {each.content: each for suite in suites for each in suite.training()}
        return list(by_content.values())


@dataclass(frozen=True, slots=True)
class Sweep:
    configs: list[Config]  # those that are to run now
    names: list[str]  # of all the configurations in the file
    seeds: Sequence[int]
    problems: dict[str, Problems]  # by kind
    identity: dict[str, Facts]  # by the name that an error gives each part
    memories: dict[str | None, Memory]  # by key

    def runs_of(self, config: Config) -> int:
        return len(self.seeds) * len(self.problems[config.kind])

    @property
    def runs(self) -> int:
        return sum(map(self.runs_of, self.configs))
