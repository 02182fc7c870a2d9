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
    distances = instance["distances"]
    cities = range(len(distances))
    model: Any = cp_model.CpModel()
    takes = {(i, j): model.new_bool_var("") for i in cities for j in cities if i != j}
    # The roads that are taken form one cycle through all cities.
    model.add_circuit([(i, j, taken) for (i, j), taken in takes.items()])
    length = sum(distances[i][j] * taken for (i, j), taken in takes.items())
    model.minimize(length)
    solver = cp_model.CpSolver()
    solver.solve(model)
    # Only the shortest tours are wanted.
    model.add(length == round(solver.objective_value))
    model.clear_objective()

    def tour_of(value: Any) -> list[int]:
        successors = {i: j for (i, j), taken in takes.items() if value(taken)}
        tour = [0]
        while len(tour) < len(cities):
            tour.append(successors[tour[-1]])
        return tour

    collector = Collector(tour_of)
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
