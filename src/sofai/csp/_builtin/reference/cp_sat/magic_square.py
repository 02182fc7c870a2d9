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
    rows = [[model.new_int_var(1, n * n, "") for _ in range(n)] for _ in range(n)]
    # Each number is used once.
    model.add_all_different([cell for row in rows for cell in row])
    # The given cells are fixed.
    for i, j, number in instance["given"]:
        model.add(rows[i - 1][j - 1] == number)
    # Rows, columns and diagonals have the same sum, which is 1/n of the total.
    for line in [*rows, *zip(*rows, strict=True)]:
        model.add(sum(line) == n * (n * n + 1) // 2)
    model.add(sum(rows[i][i] for i in range(n)) == n * (n * n + 1) // 2)
    model.add(sum(rows[i][n - 1 - i] for i in range(n)) == n * (n * n + 1) // 2)
    collector = Collector(lambda value: [[value(cell) for cell in row] for row in rows])
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
