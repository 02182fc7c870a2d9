"""Which model from practice stays with a planner, and in its memory."""

from contextlib import suppress
from dataclasses import dataclass

from sofai._system.files import write_file
from sofai._system.memory import MemoryFolder
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.planning.fast._model import FilePath, Model, stored_files
from sofai.planning.training._evaluation import evaluate

_COMPARING_SECONDS = 0.2  # for each model


@dataclass(frozen=True)
class ModelStore:
    """`models` are those of a solver, by fingerprint."""

    models: dict[int, Model]
    provider: str
    memory: FilePath | None

    def offer(self, content: bytes, trial: list[Task]) -> None:
        """It takes another model's place only if it proves itself on the tasks of `trial`."""
        model = Model(content, self.provider)
        fingerprint = model.card.fingerprint
        if not _may_replace(self.models.get(fingerprint), model, trial):
            return
        self.models[fingerprint] = model
        if self.memory is None:
            return
        with suppress(InputError, OSError):  # the solve warns of a memory that cannot be written
            stored = stored_files(self.memory).get(fingerprint)  # another process may have learnt
            if _may_replace(Model(stored) if stored else None, model, trial):
                write_file(MemoryFolder(self.memory).model(fingerprint), content)


def _may_replace(old: Model | None, new: Model, trial: list[Task]) -> bool:
    if old is None:
        return True
    sees_as_much = set(map(tuple, old.card.channels)) <= set(map(tuple, new.card.channels))
    if not trial or not sees_as_much:
        return False
    before, after = (evaluate(model, trial, _COMPARING_SECONDS) for model in (old, new))
    return after.solved == len(trial) and after.no_worse_than(before)
