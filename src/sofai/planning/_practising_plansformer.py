"""The Plansformer as a planner has it, which can also practise."""

from typing import TYPE_CHECKING

from sofai.core import Budget
from sofai.pddl import Task
from sofai.planning.fast._plansformer import Plansformer

if TYPE_CHECKING:
    from sofai.planning._practice import PracticeSession

_SECONDS_ON_OWN_CORE = 1.0  # for the first model
_SECONDS_TO_BEAT_A_MODEL = 7.5  # that has failed on the task, and has had more training


class PractisingPlansformer(Plansformer):
    threads = 1  # for practice and the search together

    def practice_seconds(self, task: Task) -> float:
        if self.has_model_for(task):
            return _SECONDS_TO_BEAT_A_MODEL
        return _SECONDS_ON_OWN_CORE if self.threads > 1 else 2 * _SECONDS_ON_OWN_CORE

    def practise(self, task: Task, budget: Budget) -> "PracticeSession":
        """Start to learn from this one task. A model that proves itself is kept."""
        from sofai.planning._model_store import ModelStore
        from sofai.planning._practice import PracticeSession

        store = ModelStore(self.models, self.provider, self._memory)
        return PracticeSession(task, budget, store, self._memory_limit, self.threads)

    def apart(self) -> "PractisingPlansformer":
        """A solver with the same models, whose practice reaches neither this one nor the memory."""
        from copy import copy  # which a cold start can do without

        twin = copy(self)
        twin.models = dict(self.models)
        twin._memory = None  # noqa: SLF001 (it is of this class)
        return twin
