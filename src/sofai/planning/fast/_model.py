"""A compact Plansformer in an ONNX file, and the choice of what runs it."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sofai import _native
from sofai._system import onnx_runtime
from sofai.errors import InputError

FORMAT_VERSION = 3
# A card of version 2 lacks the last two fields, and one of version 1 the last four.
_READABLE_VERSIONS = ("1", "2", "3")

_FORMAT_KEY = "sofai.format"
_CARD_KEY = "sofai.card"
# A graph takes three tensors of its own, and three for each layer.
_INPUTS_PER_PART = 3
# This module is on the path of a cold start, so it does without pathlib.
BUNDLED = os.path.join(os.path.dirname(os.path.dirname(__file__)), "domains")  # noqa: PTH118, PTH120

NO_ADVICE, CHEAP_ADVICE, ANY_ADVICE = range(3)  # as in csrc/policy/model.h

FilePath = str | os.PathLike[str]


class Card(NamedTuple):
    """What a model file says of itself."""

    name: str
    fingerprint: int
    channels: Sequence[tuple[int, int]]
    layers: int
    counts: int
    dead_ends: bool = False  # whether training met any
    takes_advice: bool = False  # whether it has inputs for numbers and for advice
    advice: int = NO_ADVICE  # when its first try is with advice
    looks_ahead: bool = False  # whether that comes from a lookahead, and not from relaxed plans
    sees_chains: bool = False  # whether it sees open goals at any depth of a stack

    def layout(self) -> _native.Layout:
        flags = bool(self.takes_advice), bool(self.looks_ahead), bool(self.sees_chains)
        return _native.Layout(self.channels, self.layers, self.counts, *flags)

    def decoder_settings(self) -> _native.DecoderSettings:
        return _native.DecoderSettings(bool(self.dead_ends), self.advice)

    def describes(self, inputs: int) -> bool:
        """Whether it could be the card of a graph with this many inputs."""
        is_named = isinstance(self.name, str) and isinstance(self.fingerprint, int)
        return is_named and inputs == _INPUTS_PER_PART * (1 + self.layers)

    def metadata(self) -> dict[str, str]:
        return {_FORMAT_KEY: str(FORMAT_VERSION), _CARD_KEY: json.dumps(self._asdict())}


class ModelFile:
    """A model's file or bytes, with its card read and checked. The weights are not unpacked."""

    def __init__(self, source: FilePath | bytes) -> None:
        self.place = "the new model" if isinstance(source, bytes) else os.fspath(source)
        self.content = source if isinstance(source, bytes) else _read(source)
        try:
            self.onnx = _native.OnnxFile(self.content)
        except ValueError as error:
            raise InputError(f"{self.place}: {error}; move it away") from None
        metadata = self.onnx.metadata()
        version = metadata.get(_FORMAT_KEY.encode(), b"").decode(errors="replace")
        if version and version not in _READABLE_VERSIONS:
            raise InputError(
                f"{self.place}: the model has format version {version}, and this release "
                f"reads up to version {FORMAT_VERSION}; upgrade sofai"
            )
        try:
            self.card = Card(**json.loads(metadata[_CARD_KEY.encode()]))
            self.layout = self.card.layout()
            self.decoder_settings = self.card.decoder_settings()
            is_sound = self.card.describes(self.onnx.input_count())
        except (KeyError, TypeError, ValueError, RecursionError):
            is_sound = False
        if not is_sound:
            raise InputError(f"{self.place}: this is not a sofai model; move it away")


class Model:
    """A model that is ready to run. Threads can share one, and a pass runs on the calling thread.

    With the provider "auto" it runs on sofai's kernel, which is faster than ONNX Runtime at every
    size, unless its graph is not one that the kernel computes.
    """

    def __init__(
        self, source: ModelFile | FilePath | bytes, provider: str = onnx_runtime.AUTO
    ) -> None:
        file = source if isinstance(source, ModelFile) else ModelFile(source)
        self.card = file.card
        # The search's thread cannot call ONNX Runtime, so this is what guides it with any provider.
        self.on_kernel = on_kernel(file, _native.kernels()[0])
        preferred = self.on_kernel if provider.lower() == onnx_runtime.AUTO else None
        self.compiled = preferred or _on_runtime(file, provider)


def on_kernel(file: ModelFile, kernel: str) -> _native.Model | None:
    return _native.Model.on_kernel(file.onnx, file.layout, file.decoder_settings, kernel)


def _on_runtime(file: ModelFile, provider: str) -> _native.Model:
    # The graph is written with its operators fused already.
    session = onnx_runtime.open_session(
        file.content, provider, name=file.place, advice="move it away", optimize=False
    )
    return _native.Model.on_runtime(
        lambda inputs: session.run(["scores"], inputs)[0], file.layout, file.decoder_settings
    )


@cache
def bundled_models(provider: str) -> dict[int, Model]:
    """All of them by fingerprint. A process loads them once."""
    return {file.card.fingerprint: Model(file, provider) for file in _bundled_files()}


def bundled_file(fingerprint: int) -> ModelFile | None:
    return next((file for file in _bundled_files() if file.card.fingerprint == fingerprint), None)


def _bundled_files() -> Iterator[ModelFile]:
    for name in sorted(os.listdir(BUNDLED)):  # noqa: PTH208
        if name.endswith(".onnx") and not name.startswith("."):
            yield ModelFile(os.path.join(BUNDLED, name))  # noqa: PTH118


def stored_files(memory: FilePath | None) -> dict[int, ModelFile]:
    """A memory's models by fingerprint. A learnt one goes ahead of a copy under another name."""
    if memory is None:
        return {}
    from sofai._system.memory import MemoryFolder

    folder = MemoryFolder(memory)
    files: dict[int, ModelFile] = {}
    for path in folder.model_files():
        file = ModelFile(path)
        fingerprint = file.card.fingerprint
        if fingerprint not in files or path == folder.model(fingerprint):
            files[fingerprint] = file
    return files


def _read(path: FilePath) -> bytes:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return file.read()
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
