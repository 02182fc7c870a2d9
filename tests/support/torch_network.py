"""The compact Plansformer and its loss in plain PyTorch, as a reference for the compiled core."""

import numpy as np
import torch
from torch.nn import functional

from sofai.planning.training._export import NORM_EPSILON


def as_tensors(weights):
    """The weights that a trainer gives, ready for differentiation."""
    return {
        name: torch.tensor(np.frombuffer(values, np.float32).reshape(shape), requires_grad=True)
        for name, (shape, values) in weights.items()
    }


def as_weights(tensors):
    return {
        name: (tuple(each.shape), each.detach().numpy().tobytes()) for name, each in tensors.items()
    }


def random_tensors(architecture, features, relations, parameters, traits):
    """The weights of a network of any size, also one that the kernel does not take."""
    width, hidden, summary = architecture.width, architecture.hidden, architecture.summary
    message = architecture.message(relations)
    linears = {"narrow": (hidden, width), "score": (width, 2)}
    shapes = {
        "embed": (features, width),
        "arguments": (parameters * width, hidden),
        "traits": (traits, hidden),
    }
    for level in range(architecture.layers + 1):
        linears |= {f"offer{level}": (width, summary), f"spread{level}": (summary, hidden)}
        linears |= {f"send{level}": (width, message), f"contract{level}": (hidden, width)}
        shapes |= {f"expand{level}": (width + relations * message, hidden)}
        shapes |= {f"gain{level}": (width,), f"shift{level}": (width,)}
    shapes |= linears | {f"{name}.bias": shape[1:] for name, shape in linears.items()}
    generator = torch.Generator().manual_seed(0)
    return {
        name: torch.randn(shape, generator=generator) * shape[0] ** -0.5 + name.startswith("gain")
        for name, shape in shapes.items()
    }


def scores_of(tensors, inputs):
    """`inputs` are the arrays of one state, under the names that the ONNX graph gives them."""
    inputs = {name: torch.tensor(array) for name, array in inputs.items()}

    def linear(name, x):
        return x @ tensors[name] + tensors[f"{name}.bias"]

    def summary(level, x):
        return linear(f"spread{level}", linear(f"offer{level}", x).amax(0).relu())

    x = inputs["tokens"] @ tensors["embed"]
    width = x.shape[1]
    layers = sum(name.startswith("selves") for name in inputs)
    for level in range(layers):
        own = x[inputs[f"selves{level}"]]
        messages = linear(f"send{level}", x)[inputs[f"sources{level}"]]
        relations = (len(tensors[f"expand{level}"]) - width) // messages.shape[1]
        rows, kinds = inputs[f"targets{level}"].unbind(1)
        slots = (rows * relations + kinds)[:, None].expand_as(messages)
        empty = torch.zeros(len(own) * relations, messages.shape[1])
        inbox = empty.scatter_reduce(0, slots, messages, "amax").view(len(own), -1)
        hidden = torch.cat([own, inbox], 1) @ tensors[f"expand{level}"] + summary(level, x)
        norm = tensors[f"gain{level}"], tensors[f"shift{level}"], NORM_EPSILON
        x = functional.layer_norm(own + linear(f"contract{level}", hidden.relu()), (width,), *norm)
    chosen = x[inputs["arguments"]].flatten(1)
    hidden = (
        chosen @ tensors["arguments"] + inputs["traits"] @ tensors["traits"] + summary(layers, x)
    )
    return linear("score", linear("narrow", hidden.relu()).relu())


def loss_of(tensors, example, is_exact):
    scores = scores_of(tensors, example)
    optimal, lasting, fatal = torch.tensor(example["labels"]).unbind(1)
    chances = scores[:, 0].softmax(0)
    loss = -(chances @ optimal).log() - 20 * (chances @ (1 - fatal)).log()
    entropy = functional.binary_cross_entropy_with_logits
    loss += 0.3 * is_exact * entropy(scores[:, 0], optimal, reduction="sum")
    is_known = lasting >= 0
    return loss + 0.09 * entropy(scores[is_known, 1], lasting[is_known], reduction="sum")
