"""A shift of four robots in a hospital with two floors.

Corridors are crowded, so drives run late. Urgent orders come in, and a robot breaks down. A
`Dispatcher` starts the steps, and the plan is repaired whenever it no longer does.
"""

import random
from pathlib import Path

import sofai
from sofai.planning import Dispatcher, Planner

CORRIDORS = {
    ("lobby0", "dock"): 10,
    ("lobby0", "pharmacy"): 30,
    ("lobby0", "lab"): 40,
    ("pharmacy", "lab"): 25,
    ("lobby1", "surgery"): 30,
    ("lobby1", "maternity"): 35,
    ("surgery", "maternity"): 20,
}
ROBOTS = ["r0", "r1", "r2", "r3"]
# Each order has its name, its kind, where it waits, where it goes, and its deadline.
ORDERS = [
    ("saline", "clean", "pharmacy", "surgery", 700),
    ("insulin", "clean", "pharmacy", "maternity", 700),
    ("swabs", "soiled", "surgery", "lab", 900),
    ("samples", "soiled", "maternity", "lab", 900),
]
URGENT_ORDERS = {
    60: ("blood", "clean", "lab", "surgery", 660),
    200: ("biopsy", "soiled", "surgery", "lab", 800),
}
BREAKDOWN_TIME = 20


def empty_hospital():
    domain = sofai.pddl.load_domain(Path(__file__).with_name("domain.pddl"))
    ways = CORRIDORS | {(end, start): seconds for (start, end), seconds in CORRIDORS.items()}
    shafts = [("lobby0", "lobby1"), ("lobby1", "lobby0")]
    return domain.task(
        objects={"robot": ROBOTS, "place": sorted({start for start, _ in ways}), "lift": ["lift"]},
        facts=[
            *["(dock dock)", "(dock-free dock)", "(sterile pharmacy)", "(lift-empty lift)"],
            *["(lift-at lift lobby0)", "(lobby lift lobby0)", "(lobby lift lobby1)"],
            *[("corridor", *way) for way in ways],
            *[("shaft", *shaft) for shaft in shafts],
            *[("robot-at", robot, "dock") for robot in ROBOTS],
            *[("idle", robot) for robot in ROBOTS],
        ],
        values={"(drain)": 0.125, "(charge-rate)": 0.25, "(reserve)": 10}
        | {("travel", *way): seconds for way, seconds in ways.items()}
        | {("ride", *shaft): 15 for shaft in shafts}
        | {("charge", robot): 90 for robot in ROBOTS}
        | {("trays", robot): 0 for robot in ROBOTS},
        metric="minimize (total-time)",
    )


def with_order(task, name, kind, source, destination, deadline):
    return task.replace(
        objects={"order": [*task.objects.get("order", []), name]},
        add=[
            (kind, name),
            ("waiting", name, source),
            ("destination", name, destination),
            ("released", name),
            ("in-time", name),
        ],
        goals=[*task.goals, ("done", name)],
        timed=[*task.timed, (deadline, ("not", ("in-time", name)))],
    )


class Shift:
    """It stands in for the robots: it knows when each running step will really end."""

    def __init__(self, task):
        self.planner = Planner(improve="off", threads=1)
        self.random = random.Random(0)
        self.real_ends = {}
        self.now = 0
        self.plan(task, None, "The shift begins")

    def plan(self, task, previous, news):
        result = self.planner.solve(task, time_limit=5, previous=previous)
        if result.plan is None:
            raise SystemExit(f"{news}. There is no plan:\n{result.reason}")
        self.dispatcher = Dispatcher(result)
        milliseconds = 1000 * result.seconds
        self.say(f"{news}: {result.solver} took {milliseconds:.0f} ms, done by {result.cost:.0f}")

    def run_until(self, time):
        """Start and end steps up to this time, or until the plan is done."""
        while True:
            for step in self.dispatcher.ready(self.now):
                self.start(step)
            if threat := self.dispatcher.threat:
                self.say(threat)
                self.plan(self.dispatcher.task, self.dispatcher.remaining, "The plan must change")
                continue
            if self.now >= time or self.dispatcher.is_done:
                return
            self.now = min(time, self.dispatcher.next_time or time, *self.real_ends.values())
            for step in self.dispatcher.running:
                if self.real_ends[step.text] <= self.now:
                    self.end(step)

    def start(self, step):
        self.dispatcher.started(step, self.now)
        delay = self.random.choice([0, 0, 0, 5, 30]) if step.action == "drive" else 0
        self.real_ends[step.text] = self.now + step.duration + delay
        if delay > 10:
            self.dispatcher.expect(step, self.real_ends[step.text])
            self.say(f"{step.text} will be {delay} s late")

    def end(self, step):
        self.dispatcher.ended(step, self.real_ends.pop(step.text))
        if step.action == "unload":
            robot, order, place = step.arguments
            self.say(f"{robot} has delivered {order} to {place}")

    def take_order(self, order):
        task = with_order(self.dispatcher.task, *order)
        self.plan(task, self.dispatcher.remaining, f"Urgent: {order[0]} by {order[-1]}")

    def break_down(self):
        """A robot stops in a corridor. Its drive never ends, so it is nowhere, and gets no work."""
        drive = next(step for step in self.dispatcher.running if step.action == "drive")
        del self.real_ends[drive.text]
        task = self.dispatcher.task.replace(failed=[drive])
        self.plan(task, self.dispatcher.remaining, f"{drive.arguments[0]} has broken down")

    def say(self, text):
        print(f"{self.now:4.0f}  {text}")


def main():
    task = empty_hospital()
    for order in ORDERS:
        task = with_order(task, *order)
    shift = Shift(task)
    shift.run_until(BREAKDOWN_TIME)
    shift.break_down()
    for time, order in URGENT_ORDERS.items():
        shift.run_until(time)
        shift.take_order(order)
    shift.run_until(float("inf"))
    task = shift.dispatcher.task
    if task.is_goal(task.initial_state):
        shift.say("Every order was delivered in time.")


if __name__ == "__main__":
    main()
