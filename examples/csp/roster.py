"""A ward's roster. Its models lie beside it, and ward/ has the data of a fortnight."""

from itertools import pairwise

description = """
Make a roster for a ward. "nurses" lists each nurse's "name", and whether she or he is "senior".
On each of "days" days, counted from 1, the shifts "early", "late" and "night" need exactly as many
nurses as "cover" says. A nurse works at most one shift a day, at most "most_shifts" in all, and at
most five days in a row. The next day's shift never starts earlier than today's. Each early shift
has a senior. "leave" lists [name, day] pairs, on which that nurse does not work. "wishes" lists
[name, day, weight] for days that a nurse would like off.
Minimise the weights of the broken wishes, plus twice the difference between the most and the
fewest nights that a nurse works.
A solution maps each name to a list with one word for each day: the shift, or "off".
"""

find = "one"

SHIFTS = ["early", "late", "night"]


def _ward(names, days, cover, most_shifts, leave=(), wishes=()):
    """The first half of the nurses are senior."""
    return {
        "nurses": [{"name": name, "senior": 2 * at < len(names)} for at, name in enumerate(names)],
        "days": days,
        "cover": dict(zip(SHIFTS, cover, strict=True)),
        "most_shifts": most_shifts,
        "leave": list(leave),
        "wishes": list(wishes),
    }


tests = [
    {"instance": _ward("ABCD", 2, (1, 1, 1), 2, [["A", 1]], [["B", 1, 3]]), "optimum": 5},
    {"instance": _ward("ABC", 3, (1, 1, 0), 2, wishes=[["C", 2, 1]]), "optimum": 0},
    {"instance": _ward("ABCD", 2, (1, 1, 0), 2, [["A", 2], ["B", 2]]), "count": 0},
    {"instance": _ward("AB", 6, (1, 0, 0), 6), "count": 0},
    {"instance": _ward("ABCDE", 4, (1, 1, 1), 3, [["E", 4]], [["A", 2, 2]])},
]


def check(ward, roster):
    if sorted(roster) != sorted(nurse["name"] for nurse in ward["nurses"]):
        return "the roster must have each nurse's name"
    for name, shifts in roster.items():
        if len(shifts) != ward["days"] or not set(shifts) <= {*SHIFTS, "off"}:
            return f"{name} must have a shift or off for each day"
        if len(shifts) - shifts.count("off") > ward["most_shifts"]:
            return f"{name} works too many shifts"
        if any("off" not in shifts[day : day + 6] for day in range(len(shifts) - 5)):
            return f"{name} works six days in a row"
        for today, tomorrow in pairwise(shifts):
            if "off" not in (today, tomorrow) and SHIFTS.index(tomorrow) < SHIFTS.index(today):
                return f"{name} works {tomorrow} after {today}"
    seniors = [nurse["name"] for nurse in ward["nurses"] if nurse["senior"]]
    for day in range(ward["days"]):
        for shift, needed in ward["cover"].items():
            if sum(shifts[day] == shift for shifts in roster.values()) != needed:
                return f"the {shift} shift of day {day + 1} needs {needed}"
        if all(roster[name][day] != "early" for name in seniors):
            return f"the early shift of day {day + 1} has no senior"
    for name, day in ward["leave"]:
        if roster[name][day - 1] != "off":
            return f"{name} is on leave on day {day}"
    return True


def objective(ward, roster):
    broken = sum(weight for name, day, weight in ward["wishes"] if roster[name][day - 1] != "off")
    nights = [shifts.count("night") for shifts in roster.values()]
    return broken + 2 * (max(nights) - min(nights))
