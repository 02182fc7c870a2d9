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
    model = cp_model.CpModel()
    colors = {name: model.new_int_var(1, instance["colors"], "") for name in instance["regions"]}
    # Neighbours have different colours.
    for one, other in instance["borders"]:
        model.add(colors[one] != colors[other])
    collector = Collector(lambda value: {name: value(color) for name, color in colors.items()})
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
