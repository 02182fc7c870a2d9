"""Choco's settings in the portfolio, and how each is put on a model that does not ask for it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .. import AS_WRITTEN, RANDOM_START


class Setting(NamedTuple):
    """How Choco searches. With no `search`, the model's own choice or Choco's default stays."""

    learns_clauses: bool = False
    search: str | None = None  # A method of the solver.
    restarts: bool = False


# On few cores, only the first ones are tried.
SETTINGS = {
    AS_WRITTEN: Setting(),
    RANDOM_START: Setting(learns_clauses=True, search="set_random_search", restarts=True),
    "clause-learning": Setting(learns_clauses=True),
    "weighted-degree": Setting(search="set_dom_over_w_deg_search", restarts=True),
    "learning-with-restarts": Setting(learns_clauses=True, restarts=True),
    "failure-rate": Setting(search="set_failure_rate_based_search", restarts=True),
}

# The search restarts after this many failures, times the next number of Luby's sequence.
_FAILURES_PER_RESTART = 100
_MOST_RESTARTS = 2**31 - 1

_VARIABLES = "_searched_variables"  # The attribute of a model that lists them.


class Tuner:
    """Patches PyChoco, so that new models are built and searched by the current `setting`."""

    def __init__(self) -> None:
        from pychoco.model import Model

        self.setting = Setting()
        self.lists_variables = False  # Searches and hints need that.
        patches = {
            "__init__": self._with_learning(Model.__init__),
            "intvar": self._listing(Model.intvar),
            "boolvar": self._listing(Model.boolvar),
        }
        for name, method in patches.items():
            setattr(Model, name, method)

    def prepare(self, solver: Any, *, enumerates: bool, hints: list[int]) -> None:
        """Call this before a model's first search. `hints` are the `values_in` another run."""
        from pychoco import backend

        variables = vars(solver.model).get(_VARIABLES, [])
        if self.setting.search and variables:
            options = {"seed": 0} if self.setting.search == "set_random_search" else {}
            getattr(solver, self.setting.search)(*variables, **options)
        if len(hints) == len(variables) and not enumerates:
            for variable, value in zip(variables, hints, strict=True):
                solver.add_hint(variable, value)
        # After a restart, a search that enumerates would find its solutions again.
        if self.setting.restarts and not enumerates:
            # In PyChoco 0.4, Solver.set_luby_restart leaves out two arguments of this call.
            binding: Any = backend
            failures = binding.fail_counter(solver.model._handle_, _FAILURES_PER_RESTART)
            handle = solver._handle_
            binding.set_luby_restart(handle, failures, _FAILURES_PER_RESTART, _MOST_RESTARTS)

    def values_in(self, solution: Any, model: Any) -> list[int]:
        return [solution.get_int_val(each) for each in vars(model).get(_VARIABLES, [])]

    def _with_learning(self, original: Callable[..., None]) -> Callable[..., None]:
        def method(model: Any, *arguments: Any, **options: Any) -> None:
            if self.setting.learns_clauses and len(arguments) < 2:  # The second would be `lcg`.
                options["lcg"] = True
            original(model, *arguments, **options)

        return method

    def _listing(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def method(model: Any, *arguments: Any, **options: Any) -> Any:
            variable = original(model, *arguments, **options)
            if self.lists_variables and not variable.is_instantiated():
                vars(model).setdefault(_VARIABLES, []).append(variable)
            return variable

        return method
