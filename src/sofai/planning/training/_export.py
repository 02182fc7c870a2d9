"""A trained network as an ONNX graph.

At this size, the time of a pass depends on the number of operators and hardly on the arithmetic. So
the graph is written out directly, with ONNX Runtime's fused normalisation, and it needs no
optimising when it is loaded.
"""

from typing import TYPE_CHECKING

from sofai.planning.fast._model import Card
from sofai.planning.training._onnx_writer import FLOAT, INT32, INT64, Graph, Tensor, integers

if TYPE_CHECKING:
    from sofai._native import Weights

_FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
_OPSET = 18  # the first in which ScatterND can take a maximum
_IR_VERSION = 8  # the one that came with that opset
NORM_EPSILON = 1e-5  # as in csrc/training/weights.cpp

_Tensors = dict[str, Tensor]


def to_onnx(weights: "Weights", card: Card) -> bytes:
    """The graph takes one state at a time."""
    op = Graph("plansformer")
    tensors = {name: Tensor(*each) for name, each in weights.items()}
    features, width = tensors["embed"].shape
    argument_rows, hidden = tensors["arguments"].shape
    traits = tensors["traits"].shape[0]
    op.declare_input("tokens", FLOAT, "rows", features)
    op.declare_input("arguments", INT32, "moves", argument_rows // width)
    op.declare_input("traits", FLOAT, "moves", traits)
    op.declare_output("scores", FLOAT, "moves", 2)

    x = op("MatMul", "tokens", tensors["embed"])
    for level in range(card.layers):
        x = _layer(op, tensors, x, level)
    joined = op("Concat", op("Flatten", op("Gather", x, "arguments")), "traits", axis=1)
    join = Tensor(
        (argument_rows + traits, hidden), tensors["arguments"].values + tensors["traits"].values
    )
    x = op("Gemm", joined, join, _summary(op, tensors, x, card.layers))
    x = _linear(op, tensors, "narrow", op("Relu", x))
    _linear(op, tensors, "score", op("Relu", x), output="scores")
    return op.as_model(_IR_VERSION, {"": _OPSET, _FUSED: 1}, card.metadata())


def _linear(op: Graph, tensors: _Tensors, name: str, x: str, output: str = "") -> str:
    return op("Gemm", x, tensors[name], tensors[f"{name}.bias"], output=output)


def _summary(op: Graph, tensors: _Tensors, x: str, level: int) -> str:
    strongest = op("ReduceMax", _linear(op, tensors, f"offer{level}", x), integers(0))
    return _linear(op, tensors, f"spread{level}", op("Relu", strongest))


def _layer(op: Graph, tensors: _Tensors, x: str, level: int) -> str:
    selves, sources, targets = f"selves{level}", f"sources{level}", f"targets{level}"
    op.declare_input(selves, INT32, f"rows{level}")
    op.declare_input(sources, INT32, f"edges{level}")
    op.declare_input(targets, INT64, f"edges{level}", 2)
    expand = tensors[f"expand{level}"]
    width, message = tensors[f"send{level}"].shape
    relations = (expand.shape[0] - width) // message

    own = op("Gather", x, selves)
    messages = op("Gather", _linear(op, tensors, f"send{level}", x), sources)
    inbox_shape = op("Concat", op("Shape", selves), integers(relations, message), axis=0)
    inbox = op("ScatterND", op("ConstantOfShape", inbox_shape), targets, messages, reduction="max")
    joined = op("Concat", own, op("Flatten", inbox), axis=1)
    hidden = op("Gemm", joined, expand, _summary(op, tensors, x, level))
    update = op("MatMul", op("Relu", hidden), tensors[f"contract{level}"])
    norm = (tensors[name] for name in (f"gain{level}", f"shift{level}", f"contract{level}.bias"))
    return op("SkipLayerNormalization", update, own, *norm, domain=_FUSED, epsilon=NORM_EPSILON)
