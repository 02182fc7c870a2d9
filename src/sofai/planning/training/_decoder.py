"""A model's decoder, for running its strategies one at a time."""

from sofai import _native
from sofai.pddl import Task
from sofai.pddl._internal import compiled
from sofai.planning.fast._model import Model


def decoder_for(task: Task, model: Model, seconds: float, is_advised: bool) -> _native.Decoder:
    """All its calls share `seconds`. If that is too short even to start, this raises OutOfTime."""
    shape = _native.Shape(compiled(task), seconds)
    decoder = _native.Decoder(compiled(task), shape, model.compiled)
    decoder.set_time_limit(seconds)
    decoder.prepare(is_advised)
    return decoder
