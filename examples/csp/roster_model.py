"""A PyChoco model for roster.py. As written, it finds only poor rosters for a fortnight."""

from itertools import combinations, product

from pychoco import Model

SHIFTS = ["early", "late", "night"]


def solve(instance):
    names = [nurse["name"] for nurse in instance["nurses"]]
    seniors = [nurse["name"] for nurse in instance["nurses"] if nurse["senior"]]
    days = range(1, instance["days"] + 1)
    model = Model()
    has = {key: model.boolvar() for key in product(names, days, SHIFTS)}
    works = {key: model.boolvar() for key in product(names, days)}
    # A nurse who works has one shift that day.
    for name, day in works:
        model.sum([has[name, day, shift] for shift in SHIFTS], "=", works[name, day]).post()
    # Each shift has its cover.
    for day, (shift, needed) in product(days, instance["cover"].items()):
        model.sum([has[name, day, shift] for name in names], "=", needed).post()
    # Each early shift has a senior.
    for day in days:
        model.sum([has[name, day, "early"] for name in seniors], ">=", 1).post()
    # Nobody works on leave.
    for name, day in instance["leave"]:
        model.arithm(works[name, day], "=", 0).post()
    for name in names:
        # A nurse works no more than the most shifts.
        model.sum([works[name, day] for day in days], "<=", instance["most_shifts"]).post()
        # The next day's shift never starts earlier.
        for day, (earlier, later) in product(days[:-1], combinations(SHIFTS, 2)):
            model.arithm(has[name, day, later], "+", has[name, day + 1, earlier], "<=", 1).post()
        # A nurse works at most five days in a row.
        for first in days[:-5]:
            model.sum([works[name, first + offset] for offset in range(6)], "<=", 5).post()

    nights = model.intvars(len(names), 0, len(days))
    most, fewest = model.intvars(2, 0, len(days))
    for name, count in zip(names, nights, strict=True):
        model.sum([has[name, day, "night"] for day in days], "=", count).post()
    model.max(most, nights).post()
    model.min(fewest, nights).post()
    broken = [works[name, day] for name, day, _ in instance["wishes"]]
    weights = [weight for _, _, weight in instance["wishes"]]
    cost = model.intvar(0, sum(weights) + 2 * len(days))
    model.scalar([*broken, most, fewest], [*weights, 2, -2], "=", cost).post()

    best = model.get_solver().find_optimal_solution(cost, maximize=False)
    if best is None:
        return []
    chosen = {key[:2]: key[2] for key, variable in has.items() if best.get_int_val(variable)}
    return [{name: [chosen.get((name, day), "off") for day in days] for name in names}]
