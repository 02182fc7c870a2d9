"""Small random routing problems, many ways to write them in PDDL, and an exhaustive solver."""

import itertools
import math
import random
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

DEPOTS = ("north", "south")
HORIZON = 120
FINE = 7  # for a service that starts after its due date
RELOADING = 3


@dataclass(frozen=True)
class Form:
    """What a problem has, and how it is written."""

    # "lock": a service holds the vehicle. "flag": it may leave only after a service. "asks": a move
    # asks who waits and who is served. "merged": one step moves and serves.
    style: str = "lock"
    has_roads: bool = False  # or else a complete graph
    moment: str | None = "at start"  # at which a window is needed
    # "open", "closed" (a negated atom), "clock" (a timed number) or "used up" (by the service)
    window: str = "open"
    window_count: int = 1
    load: str | None = "up"  # or "down"
    has_range: bool = False  # moves use up fuel
    ending: str | None = "home"  # "park" needs a step there, and None is an open route
    is_mixed_fleet: bool = False
    optional: str | None = None  # "decline" or "reward"
    has_due_dates: bool = False
    has_pairs: bool = False
    has_cargo: bool = False  # pairs are parcels, which can be put down and picked up anywhere
    can_reload: bool = False  # at the vehicle's depot
    has_slow_roads: bool = False  # so that the shortest path is not the fastest
    release: int = 0  # when a timed literal makes the first vehicle idle
    hiring: str | None = None  # a vehicle's use costs through a "step" or an "effect"
    cost_weight: int = 1
    time_weight: int = 0
    vehicle_count: int = 2


@dataclass
class Customer:
    name: str  # also that of its place
    service: int
    demand: int  # below 0 for the delivery of a pair
    windows: list[tuple[int, int]]  # for the start of the service
    prize: int
    due: int
    pickup: str | None


@dataclass
class Vehicle:
    name: str
    depot: str
    capacity: int
    slowness: int
    fee: int
    fuel: int


class Instance:
    def __init__(self, form, seed):
        self.form = form
        draw = random.Random(seed).randint
        count = 6 if form.has_pairs else 5
        self.customers = [self._customer(number, draw) for number in range(count)]
        if form.has_pairs:
            for pickup, delivery in zip(self.customers[::2], self.customers[1::2], strict=True):
                delivery.demand, delivery.pickup = -pickup.demand, pickup.name
                if form.moment:
                    delivery.windows = [(first + 15, last + 30) for first, last in pickup.windows]
        self.vehicles = [
            Vehicle(f"v{n}", "north", 12, 1, 25, 45) for n in range(form.vehicle_count)
        ]
        if form.is_mixed_fleet:
            self.vehicles[0] = Vehicle("v0", "south", 18, 2, 10, 60)
        self.places = [*DEPOTS, *(customer.name for customer in self.customers)]
        self.roads = self._roads(draw)
        self.distance = shortest_paths(self.places, self.roads)
        if not form.has_roads:
            self.roads = {(a, b): length for (a, b), length in self.distance.items() if a != b}
        if not form.has_roads and not form.ending:
            self.roads = {(a, b): n for (a, b), n in self.roads.items() if b not in DEPOTS}
        self.travel = dict(self.roads)
        if form.has_slow_roads:
            self.travel = {pair: draw(1, 16) for pair in self.roads}

    def legs(self, origin, target):
        """The length and the time of the shortest path, and of the fastest."""
        if not self.form.has_slow_roads:
            return [(self.distance[origin, target],) * 2]
        return [self._shortest[origin, target], self._fastest[origin, target][::-1]]

    @cached_property
    def _shortest(self):
        return self._paths_by(self.roads, self.travel)

    @cached_property
    def _fastest(self):
        return self._paths_by(self.travel, self.roads)

    def _paths_by(self, first, second):
        weights = {pair: 1000 * first[pair] + second[pair] for pair in self.roads}
        return {pair: divmod(n, 1000) for pair, n in shortest_paths(self.places, weights).items()}

    def _customer(self, number, draw):
        windows = [(0, 2 * HORIZON)]
        if self.form.moment:
            opens = draw(1, 40)
            width = 30 if self.form.window_count == 1 else 8
            starts = range(opens, opens + 25 * self.form.window_count, 25)
            windows = [(start, start + draw(width // 3, width)) for start in starts]
        return Customer(
            f"c{number}", draw(1, 4), draw(1, 7), windows, draw(3, 22), draw(5, 30), None
        )

    def _roads(self, draw):
        """A ring of one-way roads, and some more."""
        pairs = list(itertools.pairwise([*self.places, self.places[0]]))
        pairs += [pair for pair in itertools.permutations(self.places, 2) if draw(0, 2) == 0]
        return {pair: draw(2, 9) for pair in pairs}

    def texts(self):
        return _domain(self.form), _problem(self)


def shortest_paths(places, roads):
    distance = {
        (a, b): roads.get((a, b), math.inf) if a != b else 0 for a in places for b in places
    }
    for via, a, b in itertools.product(places, repeat=3):
        distance[a, b] = min(distance[a, b], distance[a, via] + distance[via, b])
    return distance


def optimal_cost(instance):
    """Tries every order of every share of the customers. Infinite if there is no plan."""
    form, customers = instance.form, instance.customers
    takers = [*instance.vehicles, None] if form.optional else instance.vehicles
    known = {}

    def tours_of(vehicle, own):
        key = vehicle.name, *(customer.name for customer in own)
        if key not in known:
            orders = itertools.permutations(own)
            known[key] = {tour for order in orders for tour in _tours(instance, vehicle, order)}
        return known[key]

    best = math.inf
    for shares in itertools.product(takers, repeat=len(customers)):
        left_out = [c for c, taker in zip(customers, shares, strict=True) if taker is None]
        names = {customer.name for customer in left_out}
        if any(c.pickup and (c.name in names) != (c.pickup in names) for c in customers):
            continue
        penalty = sum(c.prize for c in left_out if c.pickup or not form.has_pairs)
        if form.optional == "reward":
            penalty -= sum(c.prize for c in customers if c.pickup or not form.has_pairs)
        options = []
        for vehicle in instance.vehicles:
            own = [c for c, taker in zip(customers, shares, strict=True) if taker is vehicle]
            options.append(tours_of(vehicle, own))
        for tours in itertools.product(*options):
            costs, finishes = zip(*tours, strict=True)
            cost = form.cost_weight * (penalty + sum(costs)) + form.time_weight * max(finishes)
            best = min(best, cost)
    return best


class _Stand(NamedTuple):
    time: int
    driven: int = 0
    load: int = 0
    fines: int = 0


def _tours(instance, vehicle, order):
    """The cost and the finish of each way to serve these customers in this order."""
    form = instance.form
    names = [customer.name for customer in order]
    if any(c.pickup and c.pickup not in names[:index] for index, c in enumerate(order)):
        return
    is_released_late = order and vehicle is instance.vehicles[0]
    place, stands = vehicle.depot, {_Stand(form.release if is_released_late else 0)}
    for customer in order:
        arrivals = _moved(instance, vehicle, stands, place, customer.name)
        if form.can_reload:
            at_home = _moved(instance, vehicle, stands, place, vehicle.depot)
            reloaded = {stand._replace(time=stand.time + RELOADING, load=0) for stand in at_home}
            arrivals |= _moved(instance, vehicle, reloaded, vehicle.depot, customer.name)
        stands = {_served(form, customer, stand) for stand in arrivals} - {None}
        stands = {stand for stand in stands if not form.load or stand.load <= vehicle.capacity}
        place = customer.name
    if form.ending:
        stands = _moved(instance, vehicle, stands, place, vehicle.depot)
    for time, driven, _, fines in stands:
        if time <= HORIZON and not (form.has_range and driven > vehicle.fuel):
            yield fines + driven + vehicle.fee * bool(form.hiring and order), time


def _moved(instance, vehicle, stands, origin, target):
    """The way home is always the shortest."""
    legs = instance.legs(origin, target)[: 1 if target in DEPOTS else 2]
    return {
        stand._replace(time=stand.time + vehicle.slowness * time, driven=stand.driven + length)
        for stand in stands
        for length, time in legs
    }


def _served(form, customer, stand):
    starts = [max(stand.time, opens) for opens, closes in customer.windows if stand.time <= closes]
    if not starts:
        return None
    fines = stand.fines + FINE * (form.has_due_dates and starts[0] > customer.due)
    return _Stand(starts[0] + customer.service, stand.driven, stand.load + customer.demand, fines)


def _action(name, parameters, duration, conditions, effects):
    return f"""(:durative-action {name} :parameters ({parameters})
      :duration (= ?duration {duration})
      :condition (and {" ".join(conditions)}) :effect (and {" ".join(effects)}))"""


def _move(form):
    """The duration, conditions and effects of going from ?a to ?c."""
    conditions = ["(at start (at ?v ?a))", "(at start (road ?a ?c))"]
    effects = ["(at start (not (at ?v ?a)))", "(at end (at ?v ?c))"]
    effects.append("(at end (increase (spent) (length ?a ?c)))")
    if form.has_range:
        conditions.append("(at start (>= (fuel ?v) (length ?a ?c)))")
        effects.append("(at start (decrease (fuel ?v) (length ?a ?c)))")
    if form.hiring == "step":
        conditions.append("(at start (hired ?v))")
    if form.hiring == "effect":
        effects.append("(when (at start (not (hired ?v))) (at start (increase (spent) (fee ?v))))")
        effects.append("(at start (hired ?v))")
    return "(* (slowness ?v) (travel ?a ?c))", [*conditions, "(over all (day))"], effects


def _service(form, part):
    """The conditions and effects of serving ?c. `part` is "serve", "collect" or "deliver"."""
    conditions, effects = ["(over all (day))"], ["(at end (served ?c))"]
    if form.window != "used up":
        conditions.append("(at start (waits ?c))")
        effects.append("(at start (not (waits ?c)))")
    if form.moment:
        is_open = {
            "closed": "(not (closed ?c))",
            "clock": "(= (signal ?c) 1)",
        }.get(form.window, "(open ?c)")
        conditions.append(f"({form.moment} {is_open})")
    if form.window == "used up":
        effects.append("(at start (not (open ?c)))")
    if form.load == "up":
        conditions.append("(at start (<= (+ (load ?v) (demand ?c)) (capacity ?v)))")
        effects.append("(at start (increase (load ?v) (demand ?c)))")
    if form.load == "down":
        conditions.append("(at end (>= (room ?v) 0))")
        effects.append("(at start (decrease (room ?v) (demand ?c)))")
    if form.has_due_dates:
        effects.append(f"(when (at start (overdue ?c)) (at start (increase (spent) {FINE})))")
    if form.optional == "reward" and part != "collect":
        effects.append("(at end (decrease (spent) (prize ?c)))")
    if part == "collect":
        conditions.append("(at start (pair ?c ?d))")
        effects.append("(at end (aboard ?d ?v))")
    if part == "deliver":
        conditions.append("(at start (aboard ?c ?v))")
        effects.append("(at start (not (aboard ?c ?v)))")
    return conditions, effects


def _cargo_actions():
    """A parcel ?d has the name of its destination."""
    parameters = "?v - vehicle ?d ?c - customer"
    conditions = ["(over all (at ?v ?c))", "(at start (idle ?v))", "(over all (day))"]
    effects = ["(at start (not (idle ?v)))", "(at end (idle ?v))"]
    loading = (
        ["(at start (lies ?d ?c))", "(at start (<= (- (load ?v) (demand ?d)) (capacity ?v)))"],
        [
            "(at start (not (lies ?d ?c)))",
            "(at end (aboard ?d ?v))",
            "(at start (decrease (load ?v) (demand ?d)))",
        ],
    )
    unloading = (
        ["(at start (aboard ?d ?v))"],
        [
            "(at start (not (aboard ?d ?v)))",
            "(at end (lies ?d ?c))",
            "(at end (increase (load ?v) (demand ?d)))",
        ],
    )
    return [
        _action(name, parameters, "(service ?c)", conditions + needs, effects + changes)
        for name, (needs, changes) in (("pick-up", loading), ("put-down", unloading))
    ]


def _domain(form):
    travel, move_conditions, move_effects = _move(form)
    drive_conditions, drive_effects = {
        "lock": (["(at start (idle ?v))"], []),
        "flag": (["(at start (idle ?v))"], ["(at start (not (idle ?v)))"]),
        "asks": (
            ["(at start (or (depot ?c) (waits ?c)))", "(at start (or (depot ?a) (served ?a)))"],
            [],
        ),
        "merged": ([], []),
    }[form.style]
    drive = move_conditions + drive_conditions, move_effects + drive_effects
    actions = [_action("drive", "?v - vehicle ?a ?c - place", travel, *drive)]
    parts = ("collect", "deliver") if form.has_pairs else ("serve",)
    if form.has_cargo:
        parts, actions = (), [*actions, *_cargo_actions()]
    for part in parts:
        parameters = "?c - customer ?v - vehicle" + (" ?d - customer" if part == "collect" else "")
        conditions, effects = _service(form, part)
        duration = "(service ?c)"
        if form.style == "merged":
            parameters, duration = f"{parameters} ?a - place", f"(+ {travel} {duration})"
            conditions, effects = conditions + move_conditions, effects + move_effects
        else:
            conditions.append("(over all (at ?v ?c))")
        if form.style == "lock":
            conditions.append("(at start (idle ?v))")
            effects.append("(at start (not (idle ?v)))")
        if form.style in ("lock", "flag"):
            effects.append("(at end (idle ?v))")
        actions.append(_action(part, parameters, duration, conditions, effects))
    if form.can_reload:
        conditions = ["(at start (home ?v ?p))", "(over all (at ?v ?p))", "(at start (idle ?v))"]
        effects = [
            "(at start (not (idle ?v)))",
            "(at end (idle ?v))",
            "(at end (assign (load ?v) 0))",
        ]
        actions.append(_action("reload", "?v - vehicle ?p - place", RELOADING, conditions, effects))
    if form.hiring == "step":
        actions.append("""(:action hire :parameters (?v - vehicle) :precondition (not (hired ?v))
          :effect (and (hired ?v) (increase (spent) (fee ?v))))""")
    if form.ending == "park":
        actions.append("""(:action park :parameters (?v - vehicle ?p - place)
          :precondition (and (at ?v ?p) (home ?v ?p))
          :effect (and (not (at ?v ?p)) (parked ?v)))""")
    if form.optional == "decline":
        actions.append("""(:action decline :parameters (?c - customer) :precondition (waits ?c)
          :effect (and (not (waits ?c)) (declined ?c) (increase (spent) (prize ?c))))""")
    return f"""(define (domain tours)
      (:requirements :adl :durative-actions :numeric-fluents :timed-initial-literals)
      (:types vehicle place - object customer - place)
      (:predicates (at ?v - vehicle ?p - place) (home ?v - vehicle ?p - place) (road ?a ?b - place)
        (idle ?v - vehicle) (hired ?v - vehicle) (parked ?v - vehicle) (depot ?p - place) (day)
        (waits ?c - place) (served ?c - place) (declined ?c - place) (open ?c - place)
        (closed ?c - place) (overdue ?c - place) (pair ?c ?d - place)
        (aboard ?c - place ?v - vehicle) (lies ?d ?c - place))
      (:functions (length ?a ?b - place) (travel ?a ?b - place)
        (service ?c - place) (demand ?c - place) (prize ?c - place)
        (signal ?c - place) (load ?v - vehicle) (capacity ?v - vehicle) (room ?v - vehicle)
        (slowness ?v - vehicle) (fee ?v - vehicle) (fuel ?v - vehicle) (spent))
      {chr(10).join(actions)})"""


def _window_literals(form, customer):
    """Windows close half a unit late, which leaves room to keep steps apart."""
    name = customer.name
    opening, closing = {
        "closed": (f"(not (closed {name}))", f"(closed {name})"),
        "clock": (f"(= (signal {name}) 1)", f"(= (signal {name}) 0)"),
    }.get(form.window, (f"(open {name})", f"(not (open {name}))"))
    literals = [] if closing.startswith("(not") else [closing]
    for opens, closes in customer.windows:
        first = opens + customer.service * (form.moment == "at end")
        last = closes + customer.service * (form.moment != "at start") + 0.5
        literals += [f"(at {first} {opening})", f"(at {last} {closing})"]
    return literals


def _problem(instance):
    form = instance.form
    facts = ["(= (spent) 0)", "(day)", f"(at {HORIZON + 0.5} (not (day)))"]
    facts += [f"(depot {depot})" for depot in DEPOTS]
    facts += [f"(road {a} {b}) (= (length {a} {b}) {n})" for (a, b), n in instance.roads.items()]
    facts += [f"(= (travel {a} {b}) {time})" for (a, b), time in instance.travel.items()]
    goals = []
    for vehicle in instance.vehicles:
        name, depot = vehicle.name, vehicle.depot
        facts += [f"(at {name} {depot}) (home {name} {depot}) (= (load {name}) 0)"]
        is_late = form.release and vehicle is instance.vehicles[0]
        facts.append(f"(at {form.release} (idle {name}))" if is_late else f"(idle {name})")
        numbers = {"room": vehicle.capacity} | {
            key: getattr(vehicle, key) for key in ("capacity", "slowness", "fee", "fuel")
        }
        facts += [f"(= ({key} {name}) {value})" for key, value in numbers.items()]
        goals += {"home": [f"(at {name} {depot})"], "park": [f"(parked {name})"]}.get(
            form.ending, []
        )
    for customer in instance.customers:
        name = customer.name
        facts += [f"(waits {name})", *(_window_literals(form, customer) if form.moment else [])]
        facts += [
            f"(= ({k} {name}) {getattr(customer, k)})" for k in ("service", "demand", "prize")
        ]
        if form.has_due_dates:
            facts.append(f"(at {customer.due + 0.5} (overdue {name}))")
        if customer.pickup:
            facts.append(f"(pair {customer.pickup} {name}) (lies {name} {customer.pickup})")
        if form.has_pairs and not customer.pickup:
            continue
        if form.has_cargo:
            goals.append(f"(lies {name} {name})")
        elif form.optional != "reward":
            goals.append(
                f"(or (served {name}) (declined {name}))" if form.optional else f"(served {name})"
            )
    names = [
        " ".join(each.name for each in group) for group in (instance.vehicles, instance.customers)
    ]
    return f"""(define (problem day) (:domain tours)
      (:objects {names[0]} - vehicle {" ".join(DEPOTS)} - place {names[1]} - customer)
      (:init {chr(10).join(facts)})
      (:goal (and {" ".join(goals)}))
      (:metric minimize (+ (* {form.cost_weight} (spent)) (* {form.time_weight} (total-time)))))"""
