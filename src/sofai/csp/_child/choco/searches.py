"""Ends a model's searches at the time limit or at the first solution, and notes how they ended."""

import gc
import math
from collections.abc import Callable
from typing import Any

from .. import AS_WRITTEN, RANDOM_START
from ..watcher import Watcher, model_line
from .arrays import Arrays
from .posting import ask_probe_before_posting
from .settings import SETTINGS, Tuner
from .tables import drop_repeated_tuples
from .traps import TrapWatch

_OPTIMISING = ("find_optimal_solution", "find_all_optimal_solutions")
_STEPWISE = ("solve", "find_solution")  # Each call goes on to the next solution.
_SEARCHES = (*_STEPWISE, "find_all_solutions", *_OPTIMISING)


class _History:
    """What has been done with one Choco model."""

    def __init__(self) -> None:
        self.has_objective = False
        self.last_search: str | None = None
        self.can_go_on = False  # The last search gave a solution, and may give the next.


class ChocoWatcher(Watcher):
    def __init__(self) -> None:
        from pychoco import solver
        from pychoco.model import Model

        self._trap_watch = TrapWatch(self.note_trap)
        self._tuner = Tuner()
        self._arrays = Arrays()
        drop_repeated_tuples()
        self._asks_probe = False
        self._originals = {name: getattr(solver.Solver, name) for name in _SEARCHES}
        self._extract_solutions = solver.extract_solutions  # type: ignore[attr-defined]
        self._running: tuple[str, Any] = ("", None)
        patches: list[tuple[object, str, object]] = [
            *((solver.Solver, name, self._method(name)) for name in _SEARCHES),
            (solver, "extract_solutions", self._extract_in_time),
            # In PyChoco 0.4, the dom/wdeg searches print every domain, which can pass the limit.
            (solver, "print", lambda *_: None),
            (Model, "set_objective", _noting_objective(Model.set_objective)),
        ]
        for owner, name, value in patches:
            setattr(owner, name, value)

    def reset(self, request: dict[str, Any]) -> None:
        super().reset(request)
        self._trap_watch.reset()
        self._arrays.free()
        self._races = request.get("races", False)  # Other settings work on the instance too.
        self._hints = request.get("hints", [])
        self._only_starts = self._races and request["setting"] == RANDOM_START
        self._tuner.setting = SETTINGS[request["setting"]]
        self._tuner.lists_variables = self._races or request["setting"] != AS_WRITTEN
        if self._races or self.probe:
            gc.collect()  # An earlier model may be held in a cycle.
        if self.probe is not None and not self._asks_probe:
            self._asks_probe = True
            ask_probe_before_posting(self)

    def traps(self, *, ran_to_end: bool = True) -> list[tuple[str, int]]:
        """Before its end, a model may yet use a constraint."""
        unused = self._trap_watch.unused() if ran_to_end else []
        return list(dict.fromkeys(super().traps() + unused))

    def _method(self, name: str) -> Callable[..., Any]:
        def method(solver: Any, *arguments: Any, **options: Any) -> Any:
            return self._search(name, solver, arguments, options)

        return method

    def _search(
        self, name: str, solver: Any, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        if self.probe is not None:
            self._prepare(solver, enumerates=False)
            is_solved = self._originals["find_solution"](solver) is not None
            is_open = not is_solved and solver.get_search_state() == "STOPPED"
            self._end_probe(None if is_open else not is_solved)
        lists_optima = name == "find_all_optimal_solutions" and not self._shortens
        if lists_optima and self._tuner.setting.learns_clauses:
            # With clause learning, that search can go on without end.
            self._end_model({"error": "NotImplementedError", "text": name, "line": model_line()})
        history = _history_of(solver.model)
        goes_on = history.can_go_on and name in _STEPWISE
        optimises = name in _OPTIMISING or (name == "solve" and history.has_objective)
        if goes_on and self._shortens and not history.has_objective:
            self.facts["shortened"] = True
            return False if name == "solve" else None
        if history.last_search is None:
            improves = optimises and name != "find_all_optimal_solutions"
            self._prepare(solver, enumerates=not (self._shortens or improves))
        elif not goes_on:
            self.note_trap("second-search")

        self._running = (name, solver)
        result = self._call(name, solver, arguments, options)
        history.last_search = name
        history.can_go_on = name in _STEPWISE and bool(result)
        self._note_end(name, solver, result, optimises, _solution_limit(name, arguments, options))
        if self._races and name in _OPTIMISING and result:
            best = result[0] if isinstance(result, list) else result
            self.facts["cost"] = _cost(best, *arguments, **options)
            if self.facts["unproved"]:
                self.facts["values"] = self._tuner.values_in(best, solver.model)
        return result

    def _prepare(self, solver: Any, *, enumerates: bool) -> None:
        self._tuner.prepare(solver, enumerates=enumerates, hints=self._hints)
        solver.limit_time(str(max(math.ceil(self._seconds_left() * 1000), 1)))

    def _call(
        self, name: str, solver: Any, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        if self._takes_any(name) and len(arguments) < 4:  # The fourth would be that limit.
            options = options | {"solution_limit": 1}
        if self._shortens and name == "find_all_optimal_solutions":
            best = self._originals["find_optimal_solution"](solver, *arguments, **options)
            self.facts["shortened"] |= best is not None
            return [] if best is None else [best]
        if self._shortens and name == "find_all_solutions" and len(arguments) < 2:
            first = self._originals[name](solver, *arguments, **options | {"solution_limit": 1})
            self.facts["shortened"] |= bool(first) and options.get("solution_limit") != 1
            return first
        return self._originals[name](solver, *arguments, **options)

    def _takes_any(self, name: str) -> bool:
        """Whether this optimisation is to end at its first solution."""
        return self._only_starts and self._shortens and name in _OPTIMISING

    def _note_end(
        self, name: str, solver: Any, result: Any, optimises: bool, solution_limit: Any
    ) -> None:
        is_stopped = solver.get_search_state() == "STOPPED"
        is_late = self._is_late(solver) or (self._takes_any(name) and bool(result))
        if is_late and not (self._wants_one and optimises and solver.get_solution_count()):
            self._time_out(solver.get_solution_count(), optimises)

        took_first = name in _STEPWISE or (
            name == "find_all_solutions" and (self._shortens or solution_limit == 1)
        )
        took_first = took_first and bool(result)
        facts = self.facts
        facts["searched"] += 1
        facts["found"] |= bool(result)
        facts["optimised"] |= optimises
        facts["proved"] |= not is_stopped and not took_first
        facts["single"] = took_first or name == "find_optimal_solution"
        facts["unproved"] |= is_late
        facts["stopped"] = model_line() if is_stopped and not (is_late or took_first) else 0

    def _extract_in_time(self, handle: Any) -> Any:
        """Wrapping the solutions of a search that has timed out could take seconds."""
        name, solver = self._running
        if self._is_late(solver):
            self._time_out(solver.get_solution_count(), name in _OPTIMISING)
        return self._extract_solutions(handle)

    def _is_late(self, solver: Any) -> bool:
        return self._seconds_left() <= 0 and solver.get_search_state() == "STOPPED"


def _cost(best: Any, objective: Any, maximize: bool, *_: Any, **__: Any) -> int:
    """It takes an optimising search's solution, and that search's arguments."""
    value: int = best.get_int_val(objective)
    return -value if maximize else value


def _solution_limit(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    if name == "find_all_solutions" and len(arguments) >= 2:
        return arguments[1]  # It follows the time limit.
    return options.get("solution_limit")


def _history_of(model: Any) -> _History:
    """It is kept on the model, because `get_solver` makes a new wrapper at each call."""
    if "_history" not in vars(model):
        vars(model)["_history"] = _History()
    history: _History = vars(model)["_history"]
    return history


def _noting_objective(original: Callable[..., Any]) -> Callable[..., Any]:
    def method(model: Any, *arguments: Any, **options: Any) -> Any:
        _history_of(model).has_objective = True
        return original(model, *arguments, **options)

    return method
