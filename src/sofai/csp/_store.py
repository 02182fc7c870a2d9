"""Verified models in the memory folder: one JSON file for each description."""

import hashlib
import json
from typing import NamedTuple

from sofai._options import PathLike
from sofai._system.files import write_file
from sofai._system.memory import MemoryFolder
from sofai._system.text import read_text
from sofai.csp._libraries import choose_library
from sofai.csp._problem import Problem
from sofai.csp._semantics import can_test_one
from sofai.errors import InputError

_FORMAT = "sofai-csp-models"
_VERSION = 1

# 96 bits rule out a collision by chance, and make a short file name.
_DIGEST_LENGTH = 24


def description_digest(problem: Problem) -> str:
    """What identifies a problem in the memory and in transcripts.

    The description's line breaks and spaces do not count. Nor do the tests, because a stored model
    is always tested again.
    """
    return _digest(" ".join(problem.description.split()))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


class _Stored(NamedTuple):
    models: list[str]
    only_one: list[str]
    settings: dict[str, str]  # By the digest of a model.


class ModelStore:
    """The models of one problem, newest first. A revision keeps the models before it.

    A model that was verified for all solutions can also give one. The file lists under "only_one"
    those that were verified for just one solution, and so may not be able to give all.
    """

    def __init__(self, folder: PathLike, problem: Problem) -> None:
        self._path = MemoryFolder(folder).constraint_models(description_digest(problem))
        self._description = problem.description
        self._tests_only_one = problem.find == "one" and can_test_one(problem)
        try:  # A folder that cannot be used is reported before any tokens are spent.
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot use {folder} as memory: {error.strerror}") from error

    def newest(self, library: str | None = None) -> str | None:
        """The newest model that can give as many solutions as the tests ask for.

        One in this `library` is preferred, or else one whose library is installed.
        """
        stored = self._read()
        models = [m for m in stored.models if self._tests_only_one or m not in stored.only_one]
        for model in models:
            own = choose_library(None, model)
            if own.is_installed if library is None else own.name == library:
                return model
        return models[0] if models else None

    def setting_of(self, source: str | None) -> str | None:
        """The setting of the solver that last won the portfolio for this model."""
        return None if source is None else self._read().settings.get(_digest(source))

    def add(self, source: str) -> None:
        models, only_one, settings = self._read()
        if not self._tests_only_one:
            only_one = [model for model in only_one if model != source]
        elif source not in models:
            only_one.append(source)
        self._write(_Stored(list(dict.fromkeys([source, *models])), only_one, settings))

    def note_setting(self, source: str, setting: str) -> None:
        stored = self._read()
        if stored.settings.get(_digest(source)) != setting:
            self._write(stored._replace(settings=stored.settings | {_digest(source): setting}))

    def _write(self, stored: _Stored) -> None:
        record = {"format": _FORMAT, "version": _VERSION, "description": self._description}
        record |= {key: value for key, value in stored._asdict().items() if value}
        write_file(self._path, json.dumps(record, indent=1))

    def _read(self) -> _Stored:
        if not self._path.exists():
            return _Stored([], [], {})
        try:
            stored = json.loads(read_text(self._path, "stored model"))
        except json.JSONDecodeError:
            stored = None
        if isinstance(stored, dict):
            stored = {"only_one": [], "settings": {}} | stored
        match stored:
            case {"version": version} if version != _VERSION:
                raise InputError(
                    f"{self._path} has version {version!r}; this sofai reads {_VERSION}"
                )
            case {"version": _, "models": list(models), "only_one": list(), "settings": dict()}:
                if all(isinstance(text, str) for text in [*models, *stored["settings"].values()]):
                    return _Stored(models, stored["only_one"], stored["settings"])
        raise InputError(f"{self._path} is damaged: move it away to start afresh")
