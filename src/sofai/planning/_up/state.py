"""A state of a problem of unified-planning, and the exact values of expressions in it."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from unified_planning.model import FNode, OperatorKind, Problem

Atom = tuple[str, ...]  # the name of a fluent, and those of its arguments
Binding = Mapping[Any, str]  # from parameters and variables to the names of objects

# Each of these is undefined if one of its operands is.
_OPERATIONS: dict[OperatorKind, Callable[..., Any]] = {
    OperatorKind.NOT: operator.not_,
    OperatorKind.IFF: operator.eq,
    OperatorKind.EQUALS: operator.eq,
    OperatorKind.LE: operator.le,
    OperatorKind.LT: operator.lt,
    OperatorKind.PLUS: lambda *terms: sum(terms),
    OperatorKind.MINUS: operator.sub,
    OperatorKind.TIMES: lambda *factors: math.prod(factors),
    OperatorKind.DIV: lambda above, below: Fraction(above, below) if below else None,
}


class ExactState:
    """It starts as the initial state. `values` has the atoms that differ from their default."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._defaults = {
            fluent.name: self.value(value, {}, set())
            for fluent, value in problem.fluents_defaults.items()
        }
        self.values: dict[Atom, Any] = {
            self.atom(fluent, {}, set()): self.value(value, {}, set())
            for fluent, value in problem.explicit_initial_values.items()
        }

    def __getitem__(self, atom: Atom) -> Any:
        return self.values.get(atom, self._defaults.get(atom[0]))

    def atom(self, fluent: FNode, binding: Binding, reads: set[Atom]) -> Atom:
        return fluent.fluent().name, *(self.value(each, binding, reads) for each in fluent.args)

    def value(self, expression: FNode, binding: Binding, reads: set[Atom]) -> Any:
        """A truth value, a number, an object's name, or None if it is undefined.

        The atoms that decide it are added to `reads`.
        """
        operands = (self.value(each, binding, reads) for each in expression.args)
        match expression.node_type:
            case OperatorKind.FLUENT_EXP:
                atom = self.atom(expression, binding, reads)
                reads.add(atom)
                return self[atom]
            case OperatorKind.PARAM_EXP:
                return binding[expression.parameter()]
            case OperatorKind.VARIABLE_EXP:
                return binding[expression.variable()]
            case OperatorKind.OBJECT_EXP:
                return expression.object().name
            case OperatorKind.AND | OperatorKind.OR:
                return _junction(operands, decided_by=expression.is_or())
            case OperatorKind.IMPLIES:
                premise, conclusion = operands
                denial = None if premise is None else not premise
                return _junction((denial, conclusion), decided_by=True)
            case OperatorKind.FORALL | OperatorKind.EXISTS:
                bindings = self.bindings(expression.variables(), binding)
                cases = (self.value(expression.arg(0), each, reads) for each in bindings)
                return _junction(cases, decided_by=expression.is_exists())
            case kind if kind in _OPERATIONS:
                values = list(operands)
                return None if None in values else _OPERATIONS[kind](*values)
        return expression.constant_value()

    def bindings(self, variables: Sequence[Any], outer: Binding) -> Iterator[Binding]:
        """Each way to extend `outer` to these variables."""
        ranges = ([each.name for each in self._problem.objects(v.type)] for v in variables)
        for names in product(*ranges):
            yield {**outer, **dict(zip(variables, names, strict=True))}


def shown(atom: Atom) -> str:
    """The atom as unified-planning prints it."""
    name, *arguments = atom
    return f"{name}({', '.join(arguments)})" if arguments else name


def _junction(parts: Iterable[bool | None], decided_by: bool) -> bool | None:
    """A disjunction is decided by a true part, and a conjunction by a false one."""
    result: bool | None = not decided_by
    for part in parts:
        if part is decided_by:
            return decided_by
        if part is None:
            result = None
    return result
