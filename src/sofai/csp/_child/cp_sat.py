"""Watches a model that uses CP-SAT: its searches, its traps and the constraints that it adds."""

import math
import sys
from collections.abc import Callable
from importlib import import_module
from sys import _getframe
from types import ModuleType
from typing import Any

from . import MODEL_FILE
from .watcher import Watcher, model_line

# A model that has been given its best solution so far may search again, to list those that are as
# good. That search starts from the solution, and gets this long.
_LATE_SECONDS = 0.3
# CP-SAT stops before its time limit if it expects to overrun it, by up to this share.
_EARLY_SHARE = 0.5
# CP-SAT's own default for the distance between a proved optimum and its bound.
_PROVED_GAP = 1e-4


class InvalidModel(Exception):
    """CP-SAT only returns a status for this, which a model would take for "no solution"."""


def _import_cp_model() -> Any:
    """OR-Tools imports pandas for a few methods that take a Series, and a stand-in serves for that.

    pandas would more than double the time to start, and the sandbox would have to show it.
    """
    stand_in = ModuleType("pandas")
    vars(stand_in).update(Index=type("Index", (), {}), Series=type("Series", (), {}))
    sys.modules["pandas"] = stand_in
    try:
        return import_module("ortools.sat.python.cp_model")
    finally:
        sys.modules["pandas"] = None  # type: ignore[assignment]  # A model's import of it fails.


class CpSatWatcher(Watcher):
    def __init__(self) -> None:
        self._cp = cp = _import_cp_model()
        self._solve = cp.CpSolver.solve
        self._asks_probe = False

        def solve(solver: Any, model: Any, solution_callback: Any = None) -> Any:
            return self._search(solver, model, solution_callback)

        cp.CpSolver.solve = solve
        for name in ("minimize", "maximize"):
            setattr(cp.CpModel, name, self._noting_objective(getattr(cp.CpModel, name)))

    def reset(self, request: dict[str, Any]) -> None:
        super().reset(request)
        self._workers: int = request["workers"]
        self._best_so_far: list[int] = []
        self._left_out: list[tuple[Any, int]] = []  # Each is a model and a constraint's index.
        if self.probe is not None and not self._asks_probe:
            self._asks_probe = True
            for name, method in list(vars(self._cp.CpModel).items()):
                if name.startswith("add_assumption"):
                    setattr(self._cp.CpModel, name, self._asking_probe_first(method))
                elif name == "add" or name.startswith("add_"):
                    setattr(self._cp.CpModel, name, self._asking_probe(method))

    def _search(self, solver: Any, model: Any, callback: Any) -> Any:
        if self.probe is not None:
            self._end_probe(self._is_impossible(model))
        optimises = model.has_objective()
        parameters = solver.parameters
        enumerates = parameters.enumerate_all_solutions
        if enumerates and optimises:
            self.note_trap("enumerates-objective")
        elif callback is not None and not (enumerates or optimises or self._wants_one):
            self.note_trap("no-enumeration")

        shortens = self._shortens and enumerates and not optimises
        seconds = max(self._seconds_left(), 0.0)
        if self._best_so_far:
            seconds = _LATE_SECONDS
            self._start_from_best(model)
        own_seconds = parameters.max_time_in_seconds
        parameters.max_time_in_seconds = min(own_seconds, seconds)
        parameters.enumerate_all_solutions = enumerates and not shortens
        parameters.num_search_workers = 0  # It is the older name of num_workers.
        # Only a single worker can enumerate.
        parameters.num_workers = 1 if parameters.enumerate_all_solutions else self._workers
        parameters.catch_sigint_signal = False
        counter = _counting(callback)
        try:
            status = self._solve(solver, model, callback)
        finally:
            parameters.max_time_in_seconds = own_seconds
            parameters.enumerate_all_solutions = enumerates

        if status == self._cp.MODEL_INVALID:
            raise InvalidModel(model.validate() or solver.solution_info())
        is_late = seconds <= own_seconds and solver.wall_time >= (1 - _EARLY_SHARE) * seconds
        self._note_end(solver, status, optimises, is_late, counter())
        found = status in (self._cp.OPTIMAL, self._cp.FEASIBLE)
        self.facts["shortened"] |= shortens and found
        self.facts["single"] = found and (optimises or shortens or not enumerates)
        return status

    def _note_end(
        self, solver: Any, status: Any, optimises: bool, is_late: bool, count: int
    ) -> None:
        cp = self._cp
        found = status in (cp.OPTIMAL, cp.FEASIBLE)
        is_stopped = status in (cp.UNKNOWN, cp.FEASIBLE)
        if is_stopped and is_late:
            if not (self._wants_one and optimises and found):
                self._time_out(max(count, int(found)), optimises)
            self.facts["unproved"] = True
            self._best_so_far = list(solver.response_proto.solution)
        elif status == cp.OPTIMAL and optimises:
            # CP-SAT also says OPTIMAL when it is within a gap that the model has allowed.
            bound = solver.best_objective_bound
            is_stopped = not math.isclose(solver.objective_value, bound, abs_tol=_PROVED_GAP)
        if is_stopped and not self.facts["unproved"]:
            self.facts["stopped"] = model_line()
        self.facts["searched"] += 1
        self.facts["found"] |= found
        self.facts["optimised"] |= optimises
        self.facts["proved"] |= not is_stopped and (optimises or not found)

    def _start_from_best(self, model: Any) -> None:
        if len(model.proto.variables) == len(self._best_so_far):
            model.clear_hints()
            model.proto.solution_hint.vars.extend(range(len(self._best_so_far)))
            model.proto.solution_hint.values.extend(self._best_so_far)

    def _is_impossible(self, model: Any) -> bool | None:
        if any(owner is not model for owner, _ in self._left_out):
            return None  # The model may be a clone, which has kept what was to be left out.
        nothing = self._cp.cmh.ConstraintProto()
        for _, index in self._left_out:
            model.proto.constraints[index].copy_from(nothing)
        model.clear_objective()
        solver = self._cp.CpSolver()
        solver.parameters.max_time_in_seconds = max(self._seconds_left(), 0.0)
        solver.parameters.num_workers = self._workers
        status = self._solve(solver, model)
        return None if status == self._cp.UNKNOWN else bool(status == self._cp.INFEASIBLE)

    def _asking_probe(self, original: Callable[..., Any]) -> Callable[..., Any]:
        """A constraint is added even if it is left out, as the model may go on to change it."""

        def method(model: Any, *arguments: Any, **options: Any) -> Any:
            first = len(model.proto.constraints)
            result = original(model, *arguments, **options)
            added = range(first, len(model.proto.constraints))
            is_asked = self.probe is not None and added and _is_called_by_model()
            if is_asked and self.probe is not None and not self.probe.keeps_next():
                self._left_out += [(model, index) for index in added]
            return result

        return method

    def _asking_probe_first(self, original: Callable[..., None]) -> Callable[..., None]:
        """An assumption is no constraint of the model, so one that is left out is never added."""

        def method(*arguments: Any, **options: Any) -> None:
            if self.probe is None or not _is_called_by_model() or self.probe.keeps_next():
                original(*arguments, **options)

        return method

    def _noting_objective(self, original: Callable[..., Any]) -> Callable[..., Any]:
        def method(model: Any, obj: Any) -> Any:
            if model.has_objective() and not self.facts["searched"]:
                self.note_trap("second-objective")
            return original(model, obj)

        return method


def _is_called_by_model() -> bool:
    """Whether the model called the patched method, by its own name or by one such as `Add`."""
    caller: Any = _getframe(2)
    if caller.f_code.co_name == "deprecated_func":
        caller = caller.f_back
    return bool(caller.f_code.co_filename == MODEL_FILE)


def _counting(callback: Any) -> Callable[[], int]:
    """Make a callback count its solutions. The function that is returned gives their number."""
    count = 0

    def on_solution() -> None:
        nonlocal count
        count += 1
        type(callback).OnSolutionCallback(callback)

    if callback is not None:
        callback.OnSolutionCallback = on_solution
    return lambda: count
