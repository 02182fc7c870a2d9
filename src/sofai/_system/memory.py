"""The layout of a memory folder. No other module spells a name that is used inside one."""

import os
from pathlib import Path
from typing import Literal

StoreName = Literal["runs", "cases", "episodes", "sent"]

_STORE_SUFFIX = ".sqlite"
_MODEL_SUFFIX = ".onnx"
_MODELS = "models"
_REFLECTIONS = "reflections"
_CONSTRAINT_MODELS = "csp"
_FORMALIZATIONS = "formalizations"

# A memory folder that has been used holds a match for at least one of these patterns.
MARKS = (f"*{_STORE_SUFFIX}", _MODELS, _CONSTRAINT_MODELS, _FORMALIZATIONS)


class MemoryFolder:
    """Where each thing lies in the folder that the user named. Nothing is created here."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        # Unlike `Path.expanduser`, this leaves a name such as ~old alone if there is no such user.
        self.path = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111

    def __fspath__(self) -> str:
        return str(self.path)

    def store(self, name: StoreName) -> Path:
        """An SQLite store."""
        return self.path / f"{name}{_STORE_SUFFIX}"

    def backlog(self, name: StoreName) -> Path:
        """The folder of the records that found their store locked."""
        return self.path / f"{name}.backlog"

    @property
    def models(self) -> Path:
        """The folder of learnt models."""
        return self.path / _MODELS

    def model(self, fingerprint: int) -> Path:
        """The learnt model for the domains whose structure has this fingerprint."""
        return self.models / f"{fingerprint:016x}{_MODEL_SUFFIX}"

    def model_files(self) -> list[Path]:
        """All models, with those that the user copied in under other names."""
        return _visible_files(self.models, _MODEL_SUFFIX)

    def reflection(self, domain_key: str) -> Path:
        """What reflection found for one domain."""
        return self.path / _REFLECTIONS / f"{domain_key}.json"

    @property
    def agent_reflection(self) -> Path:
        """What the agent's latest reflection found, over all its problems."""
        return self.path / "reflection.json"

    def reflection_files(self) -> dict[str, Path]:
        """All reflections, by the key of their domain."""
        return {file.stem: file for file in _visible_files(self.path / _REFLECTIONS, ".json")}

    def constraint_models(self, digest: str) -> Path:
        """The verified models of the constraint problem whose description has this digest."""
        return self.path / _CONSTRAINT_MODELS / f"{digest}.json"

    @property
    def formalizations(self) -> Path:
        """The folder of the PDDL that was written from descriptions."""
        return self.path / _FORMALIZATIONS

    def formalization(self, digest: str) -> Path:
        """The PDDL and the tests of the description that has this digest."""
        return self.formalizations / f"{digest}.json"

    def formalization_files(self) -> list[Path]:
        return _visible_files(self.formalizations, ".json")

    def has_marks(self) -> bool:
        """Whether the folder holds anything that shows it to be a memory folder."""
        return any(any(self.path.glob(mark)) for mark in MARKS)


def is_rebuilt(file: str | os.PathLike[str]) -> bool:
    """Whether a copy of the folder can leave this file out: SQLite rebuilds its log's index."""
    return os.fspath(file).endswith("-shm")


def is_store(file: str | os.PathLike[str]) -> bool:
    """Whether SQLite may hold a lock on this file, which is a store or its log."""
    return os.fspath(file).removesuffix("-wal").endswith(_STORE_SUFFIX)


def is_shareable(file: str | os.PathLike[str]) -> bool:
    """Whether copies of the folder can link to this file: a model is only ever replaced whole."""
    return os.fspath(file).endswith(_MODEL_SUFFIX)


def _visible_files(folder: Path, suffix: str) -> list[Path]:
    """Hidden files are drafts, or the notes that macOS leaves beside copied files."""
    return sorted(folder.glob(f"[!.]*{suffix}"))
