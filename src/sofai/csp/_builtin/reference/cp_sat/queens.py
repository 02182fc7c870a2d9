from typing import Any

from ortools.sat.python import cp_model


class Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, read: Any) -> None:
        super().__init__()
        self.read = read
        self.solutions: list[Any] = []

    def on_solution_callback(self) -> None:
        self.solutions.append(self.read(self.value))


def solve(instance: dict[str, Any]) -> list[Any]:
    n = instance["n"]
    model = cp_model.CpModel()
    rows = [model.new_int_var(1, n, "") for _ in range(n)]
    # No two queens share a row.
    model.add_all_different(rows)
    # No two queens share a diagonal, in either direction.
    model.add_all_different([row + column for column, row in enumerate(rows)])
    model.add_all_different([row - column for column, row in enumerate(rows)])
    collector = Collector(lambda value: [value(row) for row in rows])
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
