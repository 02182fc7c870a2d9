"""The compact Plansformer: a small network that picks one applicable action at a time."""

from sofai import _native
from sofai._system.onnx_runtime import AUTO, resolve_provider
from sofai.core import Context, Declined, GaveUp, OutOfTime, Proposal
from sofai.pddl import Task
from sofai.pddl._internal import compiled, domain_key, has_constraints, planning_form
from sofai.planning._world import Answer
from sofai.planning.fast._model import FilePath, Model, bundled_file, bundled_models, stored_files

# The fingerprint of a huge domain can take seconds, which no deadline covers in `load_model_for`.
# After this long, it is quicker to load every model.
_MOST_LOOKUP_SECONDS = 0.01
# Grounding a large task for advice can take half of this, and a solve may do so twice at once.
_LEAST_MIB_FOR_EXPENSIVE_ADVICE = 640


def decoder_within(
    memory_limit: int | None, task: Task, shape: _native.Shape, model: Model
) -> _native.Decoder:
    decoder = _native.Decoder(compiled(task), shape, model.compiled)
    if memory_limit is not None and memory_limit < _LEAST_MIB_FOR_EXPENSIVE_ADVICE:
        decoder.keep_advice_cheap()
    return decoder


def _quick_fingerprint(task: Task) -> int | None:
    try:
        sequential = planning_form(task, _MOST_LOOKUP_SECONDS)
        return _native.Shape(compiled(sequential), _MOST_LOOKUP_SECONDS).fingerprint
    except OutOfTime:
        return None


class Plansformer:
    """The solver `plansformer`. Models learnt into `memory` go ahead of the bundled ones.

    All models load here, ahead of any deadline. With `on_demand` none does, and the caller
    has `load_model_for` load just those that its tasks need. `memory_limit` caps what its advice
    may ground, in MiB.

    Its confidence is the mean, over the plan's steps, of the model's probability that the step is
    optimal, times the share of goals that the plan meets. It is 0 for a task with constraints or
    preferences, which the model does not see.
    """

    name = "plansformer"

    def __init__(
        self,
        memory: FilePath | None = None,
        provider: str = AUTO,
        *,
        on_demand: bool = False,
        memory_limit: int | None = None,
    ) -> None:
        if provider.lower() != AUTO:
            resolve_provider(provider)  # a wrong one is an error even if no model is loaded
        self.provider = provider
        self.models: dict[int, Model] = {}  # by the fingerprint of a domain's structure
        self._memory = memory
        self._memory_limit = memory_limit
        self._domains_looked_up: set[str] = set()
        if not on_demand:
            self._load_all_models()

    def load_model_for(self, task: Task) -> None:
        """Load the model for the task's domain, if there is one. Each domain is looked up once."""
        key = domain_key(task)
        if key in self._domains_looked_up:
            return
        if (fingerprint := _quick_fingerprint(task)) is None:
            self._load_all_models()
        else:
            file = stored_files(self._memory).get(fingerprint) or bundled_file(fingerprint)
            if file is not None:
                self.models[fingerprint] = Model(file, self.provider)
        self._domains_looked_up.add(key)

    def has_model_for(self, task: Task) -> bool:
        """False too for a domain so large that it cannot tell at once."""
        return _quick_fingerprint(task) in self.models

    def _load_all_models(self) -> None:
        self.models |= bundled_models(self.provider)
        for fingerprint, file in stored_files(self._memory).items():
            self.models[fingerprint] = Model(file, self.provider)

    def open_session(self, task: Task) -> "Session":
        return Session(task, self.models, self._memory_limit)

    def solve(self, task: Task, context: Context[Answer]) -> Proposal[Answer]:
        return self.open_session(task).resume(context)


class Session:
    """The decoding of one task, which pauses when its time is over and goes on where it was."""

    def __init__(
        self, task: Task, models: dict[int, Model], memory_limit: int | None = None
    ) -> None:
        # The share of the goals that the best plan so far meets, or None while it is setting up.
        self.progress: float | None = None
        self._task = planning_form(task)
        self._sees_it_all = not has_constraints(task)
        self._models = models
        self._memory_limit = memory_limit
        self._model_name = self._adviser = ""
        self._decoder: _native.Decoder | None = None

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        decoder = self._decoder or self._start(context)
        decoder.set_time_limit(context.budget.left)
        rollout = decoder.decode()
        self.progress = rollout.progress
        plan = rollout.plan
        out_of_time = rollout.out_of_time
        if not plan and not rollout.solved:
            raise OutOfTime("out of time") if out_of_time else GaveUp("it met no new goal")
        passes = decoder.passes()
        note = f"{decoder.strategy()} with the {self._model_name} model, "
        if decoder.was_advised():
            note += f"advised by {self._adviser}, "
        note += "1 pass" if passes == 1 else f"{passes} passes"
        if out_of_time:
            note += ", cut short by time"
        confidence = rollout.confidence if self._sees_it_all else 0.0
        return Proposal(plan, confidence, note, unfinished=out_of_time)

    def close(self) -> None:
        self._decoder = None

    def _start(self, context: Context[Answer]) -> _native.Decoder:
        task = compiled(self._task)
        shape = _native.Shape(task, context.budget.left)
        model = self._models.get(shape.fingerprint)
        if model is None:
            raise Declined("it has no model for a domain of this structure")
        if model.on_kernel is not None:
            context.guidance.append(model.on_kernel)  # the search can use it too
        self._model_name = model.card.name
        self._adviser = "a lookahead" if model.card.looks_ahead else "relaxed plans"
        self._decoder = decoder_within(self._memory_limit, self._task, shape, model)
        return self._decoder
