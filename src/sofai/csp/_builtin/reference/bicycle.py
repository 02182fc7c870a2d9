from typing import Any

from pychoco.model import Model

PRICES = {
    "frame": {"city": 300, "road": 550, "mountain": 480},
    "brakes": {"rim": 40, "disc": 120},
    "gears": {"single": 30, "hub": 160, "derailleur": 110},
    "motor": {"none": 0, "electric": 700},
    "rack": {"none": 0, "rear": 45},
}


def solve(instance: dict[str, Any]) -> list[dict[str, str]]:
    model: Any = Model()
    names = {part: list(options) for part, options in PRICES.items()}
    choice = {part: model.intvar(0, len(options) - 1) for part, options in names.items()}

    def has(part: str, option: str, operator: str = "=") -> Any:
        return model.arithm(choice[part], operator, names[part].index(option))

    # A mountain frame needs disc brakes and derailleur gears.
    model.if_then(has("frame", "mountain"), has("brakes", "disc"))
    model.if_then(has("frame", "mountain"), has("gears", "derailleur"))
    # A road frame takes neither hub gears nor a rack.
    model.if_then(has("frame", "road"), has("gears", "hub", "!="))
    model.if_then(has("frame", "road"), has("rack", "none"))
    # An electric motor needs disc brakes, and does not work with single gears.
    model.if_then(has("motor", "electric"), has("brakes", "disc"))
    model.if_then(has("motor", "electric"), has("gears", "single", "!="))
    # Each part costs what its option does.
    costs = [model.intvar(0, max(options.values())) for options in PRICES.values()]
    for cost, part in zip(costs, PRICES, strict=True):
        model.element(cost, list(PRICES[part].values()), choice[part]).post()
    # The total stays within the budget.
    model.sum(costs, "<=", instance["budget"]).post()
    return [
        {part: names[part][solution.get_int_val(choice[part])] for part in PRICES}
        for solution in model.get_solver().find_all_solutions()
    ]
