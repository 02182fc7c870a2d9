"""An ONNX graph, written straight in the Protocol Buffers encoding of onnx.proto.

The `onnx` package is not part of the base install, which practice must do with.
"""

import struct
from collections.abc import Mapping
from typing import NamedTuple

FLOAT, INT32, INT64 = 1, 6, 7  # TensorProto.DataType
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE, _STRING_ATTRIBUTE = 1, 2, 3  # AttributeProto.AttributeType
_VARINT, _LENGTH_DELIMITED, _FIXED32 = 0, 2, 5  # wire types


class Tensor(NamedTuple):
    shape: tuple[int, ...]
    values: bytes
    kind: int = FLOAT


def integers(*values: int) -> Tensor:
    return Tensor((len(values),), struct.pack(f"<{len(values)}q", *values), INT64)


class Graph:
    def __init__(self, name: str) -> None:
        self._name = name
        self._nodes: list[bytes] = []
        self._weights: list[bytes] = []
        self._inputs: list[bytes] = []
        self._outputs: list[bytes] = []

    def __call__(
        self,
        kind: str,
        *inputs: str | Tensor,
        output: str = "",
        domain: str = "",
        **attributes: float | str,
    ) -> str:
        """Add an operator, and return the name of its output."""
        output = output or f"t{len(self._nodes)}"
        fields = [_field(1, self._name_of(each)) for each in inputs]
        fields += [_field(2, output), _field(4, kind)]
        fields += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        fields.append(_field(7, domain))
        self._nodes.append(_field(1, b"".join(fields)))
        return output

    def declare_input(self, name: str, kind: int, *shape: str | int) -> None:
        self._inputs.append(_field(11, _value_info(name, kind, shape)))

    def declare_output(self, name: str, kind: int, *shape: str | int) -> None:
        self._outputs.append(_field(12, _value_info(name, kind, shape)))

    def as_model(
        self, ir_version: int, operator_sets: Mapping[str, int], metadata: Mapping[str, str]
    ) -> bytes:
        graph = [*self._nodes, _field(2, self._name), *self._weights, *self._inputs, *self._outputs]
        fields = [_field(1, ir_version), _field(2, "sofai"), _field(7, b"".join(graph))]
        fields += [_field(8, _pair(*entry)) for entry in operator_sets.items()]
        fields += [_field(14, _pair(*entry)) for entry in metadata.items()]
        return b"".join(fields)

    def _name_of(self, value: str | Tensor) -> str:
        if isinstance(value, str):
            return value
        name = f"w{len(self._weights)}"
        dimensions = b"".join(_field(1, size) for size in value.shape)
        tensor = dimensions + _field(2, value.kind) + _field(8, name) + _field(9, value.values)
        self._weights.append(_field(5, tensor))
        return name


def _attribute(name: str, value: float | str) -> bytes:
    if isinstance(value, str):
        return _field(1, name) + _field(4, value) + _field(20, _STRING_ATTRIBUTE)
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, _INT_ATTRIBUTE)
    return _field(1, name) + _field(2, value) + _field(20, _FLOAT_ATTRIBUTE)


def _value_info(name: str, kind: int, shape: tuple[str | int, ...]) -> bytes:
    dimensions = (_field(1 if isinstance(size, int) else 2, size) for size in shape)
    tensor_type = _field(1, kind) + _field(2, b"".join(_field(1, each) for each in dimensions))
    return _field(1, name) + _field(2, _field(1, tensor_type))


def _pair(key: str, value: str | int) -> bytes:
    return _field(1, key) + _field(2, value)


def _field(number: int, value: bytes | str | float) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | _FIXED32) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    digits = bytearray()
    while number >= 0x80:
        digits.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*digits, number])
