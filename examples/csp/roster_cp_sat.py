"""A CP-SAT model for roster.py."""

from itertools import combinations, product

from ortools.sat.python import cp_model

SHIFTS = ["early", "late", "night"]


def solve(instance):
    staff = {nurse["name"]: nurse["senior"] for nurse in instance["nurses"]}
    days = range(1, instance["days"] + 1)
    model = cp_model.CpModel()
    has = {key: model.new_bool_var("") for key in product(staff, days, SHIFTS)}

    def works(name, day):
        return sum(has[name, day, shift] for shift in SHIFTS)

    for day in days:
        # Each shift has its cover.
        for shift, needed in instance["cover"].items():
            model.add(sum(has[name, day, shift] for name in staff) == needed)
        # Each early shift has a senior.
        model.add_bool_or(has[name, day, "early"] for name in staff if staff[name])
    # Nobody works on leave.
    for name, day in instance["leave"]:
        model.add(works(name, day) == 0)
    most, fewest = (model.new_int_var(0, len(days), "") for _ in range(2))
    for name in staff:
        # A nurse has at most one shift a day.
        for day in days:
            model.add(works(name, day) <= 1)
        # A nurse works no more than the most shifts.
        model.add(sum(works(name, day) for day in days) <= instance["most_shifts"])
        # The next day's shift never starts earlier.
        for day, (earlier, later) in product(days[:-1], combinations(SHIFTS, 2)):
            model.add_at_most_one(has[name, day, later], has[name, day + 1, earlier])
        # A nurse works at most five days in a row.
        for first in days[:-5]:
            model.add(sum(works(name, first + offset) for offset in range(6)) <= 5)
        # Each nurse's nights lie between the fewest and the most.
        nights = sum(has[name, day, "night"] for day in days)
        model.add(nights <= most)
        model.add(nights >= fewest)
    broken = sum(weight * works(name, day) for name, day, weight in instance["wishes"])
    model.minimize(broken + 2 * (most - fewest))

    solver = cp_model.CpSolver()
    if solver.solve(model) == cp_model.INFEASIBLE:
        return []
    roster = {name: ["off"] * len(days) for name in staff}
    for (name, day, shift), variable in has.items():
        if solver.value(variable):
            roster[name][day - 1] = shift
    return [roster]
