"""Verified models in the memory folder: one JSON file for each description."""

import hashlib
import json

from sofai._options import PathLike
from sofai._system.files import write_file
from sofai._system.memory import MemoryFolder
from sofai._system.text import read_text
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
    words = " ".join(problem.description.split())
    return hashlib.sha256(words.encode()).hexdigest()[:_DIGEST_LENGTH]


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

    def newest(self) -> str | None:
        """The newest model that can give as many solutions as the tests ask for."""
        models, only_one = self._read()
        for model in models:
            if self._tests_only_one or model not in only_one:
                return model
        return None

    def add(self, source: str) -> None:
        models, only_one = self._read()
        if not self._tests_only_one:
            only_one = [model for model in only_one if model != source]
        elif source not in models:
            only_one.append(source)
        record = {
            "format": _FORMAT,
            "version": _VERSION,
            "description": self._description,
            "models": list(dict.fromkeys([source, *models])),
        }
        if only_one:
            record["only_one"] = only_one
        write_file(self._path, json.dumps(record, indent=1))

    def _read(self) -> tuple[list[str], list[str]]:
        if not self._path.exists():
            return [], []
        try:
            stored = json.loads(read_text(self._path, "stored model"))
        except json.JSONDecodeError:
            stored = None
        match stored:
            case {"version": version} if version != _VERSION:
                raise InputError(
                    f"{self._path} has version {version!r}; this sofai reads {_VERSION}"
                )
            case {"version": _, "models": list(models)}:
                only_one = stored.get("only_one", [])
                if all(isinstance(model, str) for model in models) and isinstance(only_one, list):
                    return models, only_one
        raise InputError(f"{self._path} is damaged: move it away to start afresh")
