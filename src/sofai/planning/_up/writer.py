"""The PDDL writer of unified-planning, extended to what it refuses and sofai reads.

That is object fluents, timed goals, oversubscription, and constraints with constant parts.
"""
# mypy: disable-error-code="import-untyped", allow-subclassing-any

import threading
import warnings
from fractions import Fraction
from math import inf
from typing import Any

from unified_planning.io import PDDLWriter
from unified_planning.io.pddl_writer import ConverterToPDDLString
from unified_planning.model import FNode, Problem

from sofai.planning._up.constraints import bounds, timed_goals
from sofai.planning._up.state import ExactState

# The writer rounds a fraction to this many digits and then to a double, which has 17 at most.
_WRITTEN_DIGITS = 30
_PRECISION_LOCK = threading.Lock()
# A goal that must hold at some time is read before the effects of that time, so it must hold from
# this much earlier. Steps start at multiples of twice as much.
_JUST_BEFORE = Fraction(1, 2000)


class Writer(PDDLWriter):
    """It takes out of `problem`, which must be a copy, the parts that it writes itself."""

    problem: Any

    def __init__(self, problem: Problem) -> None:
        self._constraints = list(problem.trajectory_constraints)
        self._timed_goals = timed_goals(problem)
        self._gains = {}
        if len(problem.quality_metrics) == 1 and _is_oversubscription(problem.quality_metrics[0]):
            self._gains = problem.quality_metrics[0].goals
            problem.clear_quality_metrics()
        problem.clear_trajectory_constraints()
        problem.clear_timed_goals()
        super().__init__(problem)
        self._converter = _Converter(problem.environment, self._get_mangled_name)

    def texts(self) -> tuple[str, str]:
        """The domain and the problem."""
        # The writer keeps 10 digits of a number, and only this attribute of a class changes that.
        with _PRECISION_LOCK, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The PDDL printer cannot exactly represent")
            usual_digits = ConverterToPDDLString.DECIMAL_PRECISION
            ConverterToPDDLString.DECIMAL_PRECISION = _WRITTEN_DIGITS
            try:
                return self._domain(), self._problem()
            finally:
                ConverterToPDDLString.DECIMAL_PRECISION = usual_digits

    def _domain(self) -> str:
        whole: Problem = self.problem
        self.problem = _WithoutObjectFluents(whole)
        text = self.get_domain()
        self.problem = whole
        declarations = [self._declaration(f) for f in whole.fluents if f.type.is_user_type()]
        return _with_section(text, ":functions", declarations)

    def _declaration(self, fluent: Any) -> str:
        name = self._get_mangled_name
        parameters = "".join(f" {name(each)} - {name(each.type)}" for each in fluent.signature)
        return f"({name(fluent)}{parameters}) - {name(fluent.type)}"

    def _problem(self) -> str:
        constraints = [self._constraint(each) for each in self._constraints]
        constraints += [self._during(interval, goal) for interval, goal in self._timed_goals]
        most, losses = Fraction(0), []
        for number, (goal, gain) in enumerate(self._gains.items()):
            if isinstance(goal, tuple):
                wish, loss = self._during(*goal), gain
            else:
                wish, loss = self._at_end(goal if gain > 0 else ~goal), abs(gain)
            constraints.append(f"(preference gain-{number} {wish})")
            losses.append(f"(* {self._number(loss)} (is-violated gain-{number}))")
            most += gain if loss == gain else 0
        metric = f"maximize (- {self._number(most)} (+ 0 {' '.join(losses)}))"
        text = _with_section(self.get_problem(), ":constraints", constraints)
        return _with_section(text, ":metric", [metric] if losses else [])

    def _constraint(self, constraint: FNode) -> str:
        text = self._converter.convert(constraint)
        return f"(always {text})" if constraint.simplify().is_bool_constant() else str(text)

    def _at_end(self, goal: FNode) -> str:
        return f"(at end {self._converter.convert(goal)})"

    def _during(self, interval: Any, goal: FNode) -> str:
        if interval.lower.is_from_end():
            return self._at_end(goal)
        start, end = bounds(interval)
        if not interval.is_left_open():
            if start == 0 and not ExactState(self.problem).value(goal, {}, set()):
                return "(always (or))"
            start = max(start - _JUST_BEFORE, Fraction(0))
        condition = self._converter.convert(goal)
        if end == inf:
            return f"(hold-after {self._number(start)} {condition})"
        return f"(hold-during {self._number(start)} {self._number(end)} {condition})"

    def _number(self, number: Fraction | float) -> str:
        return str(self._converter.convert_fraction(Fraction(number)))


class _Converter(ConverterToPDDLString):
    def walk_bool_constant(self, expression: FNode, args: list[str]) -> str:
        return "(and)" if expression.is_true() else "(or)"


class _WithoutObjectFluents:
    """A view of a problem. The writer fails on their declarations, but not on their uses."""

    def __init__(self, problem: Problem) -> None:
        self._whole = problem
        self.fluents = [fluent for fluent in problem.fluents if not fluent.type.is_user_type()]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)


def _is_oversubscription(metric: Any) -> bool:
    return bool(metric.is_oversubscription() or metric.is_temporal_oversubscription())


def _with_section(definition: str, keyword: str, items: list[str]) -> str:
    if not items:
        return definition
    return f"{definition.rstrip().removesuffix(')')} ({keyword} {' '.join(items)}))\n"
