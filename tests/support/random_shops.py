"""Random scheduling problems, several ways to write each as PDDL, and an exhaustive solver."""

import itertools
import math
from dataclasses import dataclass, field

FEATURES = ("modes", "crew", "setups", "windows", "fines", "costs", "budget", "optional")
ENCODINGS = {
    "order": ("tokens", "done", "not-done", "derived", "stage-number", "count-to-go"),
    "machine": ("free", "busy", "count-down", "count-up", "assigned", "each-user"),
    "setup": ("from-to", "wipe", "number", "unmount", "included"),
    "fine": ("overdue", "timed-value"),
    "optional": ("decline", "reward"),
}
MACHINES, FAMILIES, CREW = 2, 2, 4


@dataclass
class Mode:
    machine: int
    duration: int
    crew: int
    cost: int
    spending: int


@dataclass
class Activity:
    job: int
    modes: list
    previous: int | None
    family: int
    is_last: bool
    # Windows and due dates lie between whole times, so the gaps between steps never decide.
    release: int = 0
    deadline: float = math.inf
    due: float = math.inf
    fine: int = 0


@dataclass
class Shop:
    features: set
    activities: list = field(default_factory=list)
    setup_times: tuple = (0, 0)  # by the family that is set up
    are_setups_included: bool = False  # in the steps that need them
    budget: float = math.inf
    penalties: dict = field(default_factory=dict)  # by job that may be declined


def random_shop(rng, features):
    def drawn(feature, low, high):
        return rng.randint(low, high) if feature in features else 0

    shop = Shop(features, setup_times=(drawn("setups", 1, 4), drawn("setups", 1, 4)))
    for job, size in enumerate(rng.choice([(2, 2, 1), (3, 2), (1, 1, 1, 1), (2, 1, 1)])):
        for stage in range(size):
            modes = [
                Mode(
                    machine,
                    rng.randint(1, 9),
                    drawn("crew", 0, CREW),
                    drawn("costs", 0, 5),
                    drawn("budget", 1, 4),
                )
                for machine in rng.sample(range(MACHINES), 1 + drawn("modes", 0, 1))
            ]
            previous = len(shop.activities) - 1 if stage else None
            activity = Activity(job, modes, previous, rng.randrange(FAMILIES), stage == size - 1)
            if "windows" in features:
                activity.release = rng.choice([0, rng.randint(1, 8)])
                activity.deadline = rng.choice([math.inf, rng.randint(14, 30) + 0.5])
            if "fines" in features and activity.is_last:
                activity.due, activity.fine = rng.randint(4, 16) + 0.5, rng.randint(1, 9)
            shop.activities.append(activity)
        if "optional" in features and job > 0:
            shop.penalties[job] = rng.randint(1, 12)
    if "budget" in features:
        shop.budget = 1 + sum(min(m.spending for m in each.modes) for each in shop.activities)
    return shop


def least_cost(shop):
    """The makespan plus all costs, fines and penalties. It is infinite if there is no schedule."""
    best = math.inf
    for count in range(len(shop.penalties) + 1):
        for declined in itertools.combinations(shop.penalties, count):
            todo = {n for n, each in enumerate(shop.activities) if each.job not in declined}
            penalty = sum(shop.penalties[job] for job in declined)
            best = min(best, penalty + _least_cost_of_rest(shop, todo, {}))
    return best


def _least_cost_of_rest(shop, todo, placed):
    """Tries every order and mode. `placed` has each activity's start, end and mode, in order."""
    if sum(mode.spending for *_, mode in placed.values()) > shop.budget:
        return math.inf
    if not todo:
        return max(end for _, end, _ in placed.values())
    best = math.inf
    for number in todo:
        activity = shop.activities[number]
        for mode in [] if activity.previous in todo else activity.modes:
            start, end = _earliest_times(shop, activity, mode, placed)
            if end < activity.deadline:
                cost = mode.cost + (activity.fine if end > activity.due else 0)
                more = {**placed, number: (start, end, mode)}
                best = min(best, cost + _least_cost_of_rest(shop, todo - {number}, more))
    return best


def _earliest_times(shop, activity, mode, placed):
    free, family = 0, 0
    for number, (_, end, other) in placed.items():
        if other.machine == mode.machine:
            free, family = end, shop.activities[number].family
    setup = 0 if family == activity.family else shop.setup_times[activity.family]
    ready = max(activity.release, 0 if activity.previous is None else placed[activity.previous][1])
    if shop.are_setups_included:
        start, duration = max(free, ready), mode.duration + setup
    else:
        start, duration = max(free + setup, ready), mode.duration

    def crew_at(time):
        return sum(other.crew for first, end, other in placed.values() if first <= time < end)

    while any(crew_at(start + time) + mode.crew > CREW for time in range(duration)):
        start += 1
    return start, start + duration


class Writer:
    """Writes a shop with an action for each mode, and no parameters."""

    def __init__(self, shop, encoding):
        self.shop, self.encoding = shop, encoding
        self.actions, self.rules, self.goals = [], [], []
        self.atoms, self.numbers = {}, {"(spent)": 0, "(crew)": CREW, "(money)": 0}
        self.timed = []
        self.metric = "(+ (total-time) (spent))"
        if math.isfinite(shop.budget):
            self.numbers["(money)"] = shop.budget
        for number, activity in enumerate(shop.activities):
            self._write_activity(number, activity)
        if "setups" in shop.features and encoding["setup"] != "included":
            for machine, family in itertools.product(range(MACHINES), range(FAMILIES)):
                self._write_setup(machine, family)

    def domain(self):
        return f"""(define (domain shop)
          (:requirements :adl :durative-actions :numeric-fluents :timed-initial-literals
                         :derived-predicates)
          (:predicates {" ".join(self.atoms)}) (:functions {" ".join(self.numbers)})
          {" ".join(self.rules)} {" ".join(self.actions)})"""

    def problem(self):
        facts = [atom for atom, truth in self.atoms.items() if truth]
        values = [f"(= {name} {value})" for name, value in self.numbers.items()]
        return f"""(define (problem random) (:domain shop)
          (:init {" ".join([*facts, *values, *dict.fromkeys(self.timed)])})
          (:goal (and {" ".join(self.goals)})) (:metric minimize {self.metric}))"""

    def _atom(self, name, truth=False):
        self.atoms.setdefault(f"({name})", truth)
        return f"({name})"

    def _write_action(self, name, duration, *parts):
        conditions, effects = (" ".join(each) for each in zip(*parts, strict=True))
        self.actions.append(
            f"(:durative-action {name} :parameters () :duration (= ?duration {duration})"
            f" :condition (and {conditions}) :effect (and {effects}))"
        )

    def _write_activity(self, number, activity):
        for index, mode in enumerate(activity.modes):
            parts = [self._order(number, activity), self._machine(number, mode.machine)]
            parts += [self._windows(number, activity), self._amounts(mode)]
            parts.append(("", self._fine(number, activity)))
            name = f"run-{number}-{index}"
            if "setups" not in self.shop.features:
                self._write_action(name, mode.duration, *parts)
            elif self.encoding["setup"] != "included":
                needed = f"(over all {self._is_set(mode.machine, activity.family)})"
                self._write_action(name, mode.duration, *parts, (needed, ""))
            else:
                for before in range(FAMILIES):
                    setup = self.shop.setup_times[activity.family] * (before != activity.family)
                    change = self._change(mode.machine, before, activity.family)
                    self._write_action(f"{name}-{before}", mode.duration + setup, *parts, change)
        if activity.is_last:
            self._write_goal(number, activity)

    def _write_goal(self, number, activity):
        done = self._atom(f"done-{number}")
        penalty = self.shop.penalties.get(activity.job)
        if penalty is None:
            self.goals.append(done)
        elif self.encoding["optional"] == "decline":
            declined = self._atom(f"declined-{number}")
            self.goals.append(f"(or {done} {declined})")
            self.actions.append(
                f"(:action decline-{number} :parameters () :precondition (not {declined})"
                f" :effect (and {declined} (increase (spent) {penalty})))"
            )
        else:
            self.numbers["(spent)"] += penalty
            paid = self._atom(f"paid-{number}")
            self.actions.append(
                f"(:action pay-{number} :parameters () :precondition (and {done} (not {paid}))"
                f" :effect (and {paid} (decrease (spent) {penalty})))"
            )

    def _order(self, number, activity):
        kind, done = self.encoding["order"], self._atom(f"done-{number}")
        finish = f"(at end {done})"
        if activity.previous is None:
            before = self._atom(f"released-{number}", True)
        else:
            before = self._atom(f"done-{activity.previous}")
        if kind == "tokens":
            return f"(at start {before})", f"(at start (not {before})) {finish}"
        if kind == "not-done":
            return f"(at start {before}) (at start (not {done}))", finish
        jobs = [other.job for other in self.shop.activities]
        if kind == "stage-number":
            stage, place = f"(stage-{activity.job})", jobs[:number].count(activity.job)
            self.numbers[stage] = 0
            return f"(at start (= {stage} {place}))", f"(at end (increase {stage} 1)) {finish}"
        if kind == "count-to-go":
            self.numbers[f"(to-go-{number})"] = int(activity.previous is not None)
            for later, other in enumerate(self.shop.activities):
                if other.previous == number:
                    finish += f"(at end (decrease (to-go-{later}) 1))"
            return f"(at start (< (to-go-{number}) 1)) (at start (not {done}))", finish
        todo = self._atom(f"todo-{number}", True)
        condition = f"(over all {before}) (at start {todo})"
        if kind == "derived":
            ready = self._atom(f"ready-{number}")
            rule = f"(:derived {ready} (and {before} {todo}))"
            self.rules += [] if rule in self.rules else [rule]
            condition = f"(at start {ready})"
        return condition, f"(at start (not {todo})) {finish}"

    def _machine(self, number, machine):
        kind = self.encoding["machine"]
        if kind in ("free", "busy"):
            atom = self._atom(f"{kind}-{machine}", kind == "free")
            free, taken = (atom, f"(not {atom})")[:: 1 if kind == "free" else -1]
            return f"(at start {free})", f"(at start {taken}) (at end {free})"
        if kind == "each-user":
            users = range(len(self.shop.activities) + 1)  # the last is the setter
            on = [self._atom(f"on-{machine}-{user}") for user in users]
            condition = " ".join(f"(at start (not {atom}))" for atom in on)
            return condition, f"(at start {on[number]}) (at end (not {on[number]}))"
        count, is_down = f"(count-{machine})", kind == "count-down"
        self.numbers[count] = int(is_down)
        if kind == "assigned":
            effect = f"(at start (assign {count} 1)) (at end (assign {count} 0))"
            return f"(at start (= {count} 0))", effect
        take, give = ("decrease", "increase")[:: 1 if is_down else -1]
        condition = f"(at start (> {count} 0.5))" if is_down else f"(over all (<= {count} 1))"
        return condition, f"(at start ({take} {count} 1)) (at end ({give} {count} 1))"

    def _amounts(self, mode):
        conditions, effects = "", f"(at end (increase (spent) {mode.cost}))"
        if mode.crew:
            conditions += f"(at start (>= (crew) {mode.crew}))"
            effects += f"(at start (decrease (crew) {mode.crew}))"
            effects += f"(at end (increase (crew) {mode.crew}))"
        if mode.spending:
            conditions += f"(at start (>= (money) {mode.spending}))"
            effects += f"(at start (decrease (money) {mode.spending}))"
        return conditions, effects

    def _windows(self, number, activity):
        conditions = ""
        if activity.release:
            arrived = self._atom(f"arrived-{number}")
            self.timed.append(f"(at {activity.release} {arrived})")
            conditions += f"(at start {arrived})"
        if math.isfinite(activity.deadline):
            in_time = self._atom(f"in-time-{number}", True)
            self.timed.append(f"(at {activity.deadline} (not {in_time}))")
            conditions += f"({('at end', 'over all')[number % 2]} {in_time})"
        return conditions, ""

    def _fine(self, number, activity):
        if not activity.fine:
            return ""
        if self.encoding["fine"] == "overdue":
            overdue = self._atom(f"overdue-{number}")
            self.timed.append(f"(at {activity.due} {overdue})")
            return f"(when (at end {overdue}) (at end (increase (spent) {activity.fine})))"
        self.numbers[f"(fine-{number})"] = 0
        self.timed.append(f"(at {activity.due} (= (fine-{number}) {activity.fine}))")
        return f"(at end (increase (spent) (fine-{number})))"

    def _is_set(self, machine, family):
        if self.encoding["setup"] != "number":
            return self._atom(f"set-{machine}-{family}", family == 0)
        self.numbers[f"(family-{machine})"] = 0
        return f"(= (family-{machine}) {family})"

    def _change(self, machine, before, family):
        old, new = self._is_set(machine, before), self._is_set(machine, family)
        return f"(at start {old})", f"(at start (not {old})) (at end {new})"

    def _write_setup(self, machine, family):
        kind, other = self.encoding["setup"], 1 - family
        old, new = self._is_set(machine, other), self._is_set(machine, family)
        if kind == "from-to":
            change = self._change(machine, other, family)
        elif kind == "wipe":
            change = "", f"(at start (not {old})) (at end {new})"
        elif kind == "number":
            change = "", f"(at end (assign (family-{machine}) {family}))"
        else:
            loaded = self._atom(f"loaded-{machine}", True)
            self.actions.append(
                f"(:action unmount-{machine}-{other} :parameters () :precondition {old}"
                f" :effect (and (not {old}) (not {loaded})))"
            )
            change = f"(at start (not {loaded}))", f"(at start {loaded}) (at end {new})"
        duration = self.shop.setup_times[family]
        self._write_action(
            f"set-up-{machine}-{family}", duration, self._machine(-1, machine), change
        )
