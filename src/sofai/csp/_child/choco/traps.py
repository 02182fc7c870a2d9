"""Notices PyChoco's silent traps while a model runs, without changing what the model does."""

from collections.abc import Callable
from typing import Any

from ..watcher import model_line
from . import bounds

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
_TOKEN = "_token"  # The attribute by which a constraint or a comparison is known again.
_ENERGIES = "_energies"  # The attribute of a model that lists its knapsacks' sums of energy.


class TrapWatch:
    """Patches PyChoco, and notes what a model does with it until the next `reset`.

    PyChoco's objects wrap those of Choco, and read their `_handle` for any call into it. So a
    constraint or a comparison whose handle is never read has had no effect on the model.
    """

    def __init__(self, note_trap: Callable[[str], None]) -> None:
        from pychoco.constraints.constraint import Constraint
        from pychoco.model import Model
        from pychoco.solver import Solver
        from pychoco.variables.boolvar import BoolVar
        from pychoco.variables.intvar import IntVar

        self._note_trap = note_trap
        self.reset()
        _call_after(IntVar, "__mod__", self._on_remainder)
        _call_after(IntVar, "__pow__", self._on_power)
        for name in _COMPARISONS:
            for kind in (IntVar, BoolVar):
                if name in vars(kind):
                    _call_after(kind, name, self._on_comparison)
        _call_after(Constraint, "__init__", self._on_new_constraint)
        _call_after(Model, "set_objective", self._on_objective)
        _call_after(Model, "set_objective", self._check_knapsacks)
        _call_after(Model, "knapsack", self._on_knapsack)
        for name in ("find_optimal_solution", "find_all_optimal_solutions"):
            _call_after(Solver, name, self._on_optimisation)
        patches: list[tuple[type, str, Any]] = [
            (Constraint, "_handle", property(self._on_handle_read)),
            (BoolVar, "_handle", property(self._on_handle_read)),
            # Unlike a bound method, a lambda gets the variable as its argument.
            (BoolVar, "__bool__", lambda variable: self._on_truth_test(variable)),
        ]
        for owner, name, value in patches:
            setattr(owner, name, value)

    def reset(self) -> None:
        self._unused: dict[object, tuple[str, int]] = {}

    def unused(self) -> list[tuple[str, int]]:
        """The kind and the line of each constraint and comparison that has had no effect."""
        return list(self._unused.values())

    def _track(self, wrapper: Any, kind: str) -> None:
        # Variables cannot be hashed, and an id may be reused, so each gets a token.
        token = object()
        vars(wrapper)[_TOKEN] = token
        self._unused[token] = (kind, model_line())

    def _on_handle_read(self, wrapper: Any) -> Any:
        self._unused.pop(vars(wrapper).get(_TOKEN), None)
        return wrapper._handle_

    def _on_new_constraint(self, result: None, constraint: Any, *_: Any, **__: Any) -> None:
        self._track(constraint, "unposted")

    def _on_comparison(self, result: Any, *_: Any) -> None:
        self._track(result, "bare-comparison")

    def _on_truth_test(self, variable: Any) -> bool:
        self._unused.pop(vars(variable).get(_TOKEN), None)
        self._note_trap("always-true")
        return True

    def _on_objective(self, result: None, *arguments: Any, **options: Any) -> None:
        # After the model and the objective, the third argument gives the direction.
        if len(arguments) + len(options) < 3:
            self._note_trap("maximizes")

    def _on_knapsack(
        self,
        result: Any,
        model: Any,
        occurrences: Any,
        weight_sum: Any,
        energy_sum: Any,
        *_: Any,
        **__: Any,
    ) -> None:
        vars(model).setdefault(_ENERGIES, []).append(energy_sum)

    def _on_optimisation(self, result: Any, solver: Any, *arguments: Any, **options: Any) -> None:
        self._check_knapsacks(None, solver.model, *arguments, **options)

    def _check_knapsacks(
        self, result: None, model: Any, objective: Any, maximize: bool = True, *_: Any, **__: Any
    ) -> None:
        """In PyChoco 0.4, a knapsack loses solutions under any objective but its own."""
        energies = vars(model).get(_ENERGIES, [])
        if not all(maximize and energy is objective for energy in energies):
            self._note_trap("knapsack-objective")

    def _on_remainder(self, result: Any, dividend: Any, divisor: Any) -> None:
        if bounds.remainder_loses_values(result, dividend, divisor):
            self._note_trap("lost-values")

    def _on_power(self, result: Any, base: Any, exponent: int) -> None:
        if bounds.power_loses_values(result, base, exponent):
            self._note_trap("lost-values")


def _call_after(owner: type, name: str, listener: Callable[..., None]) -> None:
    """Make a method call `listener` with its result and its arguments."""
    original = getattr(owner, name)

    def method(*arguments: Any, **options: Any) -> Any:
        result = original(*arguments, **options)
        listener(result, *arguments, **options)
        return result

    setattr(owner, name, method)
