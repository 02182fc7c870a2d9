"""Shifts in the hospitals of the operations data, with delays, new orders and breakdowns."""

import random
import re
from typing import NamedTuple

from clock_samples import start_of, started, with_free_durations

from sofai.pddl import load
from sofai.pddl._text import timed_parts

MOST_BREAKDOWNS = 2


def hospital(data, size, form="windows"):
    folder = data / "operations" / f"hospital-{form}"
    return load(folder / "domain.pddl", folder / f"{size}.pddl")


def moments(plan, count, seed):
    """Random times in the first two thirds of a plan, each with its own random numbers."""
    for number in range(count):
        rng = random.Random(f"{seed} {number}")
        yield round(rng.uniform(1, 2 * start_of(plan[-1]) / 3), 2), rng


def robots_by_order(plan):
    return {order: robot for robot, order in re.findall(r"\(unload (\S+) (\S+)", "\n".join(plan))}


def delay_in(task, rng):
    """A running step and its new end, or None.

    A longer charge would overfill a battery, and a door would shut on a robot that is late in it.
    """
    steps = [step for step in task.running if not re.match(r"\((recharge|\S*door)", step.step)]
    step = rng.choice(steps) if steps else None
    return step and (step, round(step.end + rng.randint(5, 60), 3))


def breakdown_in(task, rng):
    """The drive of a robot with nothing aboard, or None."""
    loaded = {fact[:-1].split()[2] for fact in task.initial_state.facts if "(aboard" in fact}
    drives = [step for step in task.running if step.step.startswith("(drive")]
    empty = [step for step in drives if step.step.split()[1] not in loaded]
    return rng.choice(empty) if empty else None


class Order(NamedTuple):
    name: str
    kind: str
    source: str
    destination: str
    deadline: float

    def added_to(self, task):
        name, timed = self.name, task.timed
        facts = [(self.kind, name), ("waiting", name, self.source)]
        facts.append(("destination", name, self.destination))
        if "(in-time" in task.domain_text:
            facts += [("released", name), ("in-time", name)]
            timed.append((self.deadline, ("not", f"(in-time {name})")))
        objects = {"order": [*task.objects["order"], name]}
        return task.replace(
            objects=objects, add=facts, goals=[*task.goals, ("done", name)], timed=timed
        )


def order_for(task, rng):
    """A new order, which is due within 5 to 15 minutes."""
    ward = rng.choice([place for place in task.objects["place"] if place.startswith("ward")])
    route = rng.choice([("clean", "pharmacy", ward), ("soiled", ward, "lab")])
    name = f"new{len(task.objects['order'])}"
    return Order(name, *route, round(task.time + rng.randint(300, 900)))


def without_deadline(task, literal):
    return task.replace(timed=[each for each in task.timed if each != literal])


class Shift:
    """Carries out a plan, disturbs it, and keeps a record of what really happened.

    `replan(task, previous)` gives a plan or None. If there is none, deadlines are given up, the
    newest first after a new order and otherwise the nearest.
    """

    def __init__(self, task, plan, replan):
        self.task, self.plan = task, plan
        self.deadlines_lost = 0
        self._replan = replan
        self._as_known_afterwards = task
        self._record = {}  # each step's duration, by its start and its text
        self._breakdowns = {}  # each robot's time

    def run(self, rng, disturbances):
        for time in sorted(time for time, _ in moments(self.plan, disturbances, rng.random())):
            self._note(started(self.plan, time))
            self.task = self.task.after(self.plan, time)
            rng.choice([self._delay] * 6 + [self._order] * 3 + [self._breakdown])(rng)
        self._note(self.plan)

    def verdict(self):
        """Of the whole record, by the first task with all orders. A failed drive is left out."""
        for start, step in self._record:
            assert start <= self._breakdowns.get(step.split()[1], start), step
        lines = [
            f"{start}: {step} [{length:.6f}]" for (start, step), length in self._record.items()
        ]
        return with_free_durations(self._as_known_afterwards).validate(lines)

    def _note(self, lines):
        for start, step, duration in map(timed_parts, lines):
            if (float(start), step) not in self._record and float(start) >= self.task.time:
                self._record[float(start), step] = float(duration)

    def _delay(self, rng):
        if delay := delay_in(self.task, rng):
            step, end = delay
            self._record[step.start, step.step] = end - step.start
            self._adopt(self.task.replace(ends={step: end}))

    def _order(self, rng):
        order = order_for(self.task, rng)
        self._as_known_afterwards = order.added_to(self._as_known_afterwards)
        self._adopt(order.added_to(self.task), first_to_go=f"(in-time {order.name})")

    def _breakdown(self, rng):
        if len(self._breakdowns) < MOST_BREAKDOWNS and (step := breakdown_in(self.task, rng)):
            self._breakdowns[step.step.split()[1]] = step.start
            del self._record[step.start, step.step]
            self._adopt(self.task.replace(failed=[step]))

    def _adopt(self, task, first_to_go=None):
        while (plan := self._replan(task, self.plan)) is None:
            done = task.initial_state.facts
            deadlines = [
                (time, change)
                for time, change in task.timed
                if change[0] == "not" and change[1].replace("in-time", "done") not in done
            ]
            lost = min(deadlines, key=lambda each: (each[1][1] != first_to_go, each[0]))
            task = without_deadline(task, lost)
            self._as_known_afterwards = without_deadline(self._as_known_afterwards, lost)
            self.deadlines_lost += 1
        self.task, self.plan = task, plan
