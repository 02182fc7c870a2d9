from typing import Any

from ortools.sat.python import cp_model

PRICES = {
    "frame": {"city": 300, "road": 550, "mountain": 480},
    "brakes": {"rim": 40, "disc": 120},
    "gears": {"single": 30, "hub": 160, "derailleur": 110},
    "motor": {"none": 0, "electric": 700},
    "rack": {"none": 0, "rear": 45},
}


class Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, read: Any) -> None:
        super().__init__()
        self.read = read
        self.solutions: list[Any] = []

    def on_solution_callback(self) -> None:
        self.solutions.append(self.read(self.value))


def solve(instance: dict[str, Any]) -> list[Any]:
    model = cp_model.CpModel()
    has = {part: {name: model.new_bool_var("") for name in PRICES[part]} for part in PRICES}
    # The bicycle has one option of each part.
    for options in has.values():
        model.add_exactly_one(options.values())
    frame, brakes, gears, motor, rack = has.values()
    # A mountain frame needs disc brakes and derailleur gears.
    model.add_bool_and(brakes["disc"], gears["derailleur"]).only_enforce_if(frame["mountain"])
    # A road frame takes neither hub gears nor a rack.
    model.add_bool_and(~gears["hub"], rack["none"]).only_enforce_if(frame["road"])
    # An electric motor needs disc brakes, and does not work with single gears.
    model.add_bool_and(brakes["disc"], ~gears["single"]).only_enforce_if(motor["electric"])
    # The total price stays within the budget.
    costs = [PRICES[part][name] * has[part][name] for part in PRICES for name in PRICES[part]]
    model.add(sum(costs) <= instance["budget"])
    collector = Collector(
        lambda value: {part: name for part in has for name in has[part] if value(has[part][name])}
    )
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
