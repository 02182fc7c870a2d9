"""Random delivery tasks with up to some thousands of states, each with its optimal cost.

Vans, parcels and lamps come in equal copies, which gives symmetries, and lamps are independent of
all else, which gives stubborn sets. Costs may be 0 or fractions.
"""

import heapq
import math
from itertools import combinations, count

from sofai.pddl import loads

EXTRAS = frozenset({"one-way", "conditional-effects", "derived", "numbers"})
_COSTS = (0, 0.1, 0.5, 1, 1, 1, 2, 3, 7)
_ACTIONS = ("drive", "load", "unload", "wire", "light", "refuel")


def solved_depot(rng, extras):
    """A task that uses some of `extras`, and the cost of its cheapest plan, or infinity."""
    extras = {name for name in sorted(extras) if rng.random() < 0.5}
    costs = {action: rng.choice(_COSTS) for action in _ACTIONS}
    task = loads(_domain(costs, extras), _problem(rng, extras))
    return task, _dijkstra(task, costs)


def _domain(costs, extras):
    def only(extra, text):
        return text if extra in extras else ""

    def action(name, parameters, precondition, effect):
        return f"""(:action {name} :parameters ({parameters}) :precondition (and {precondition})
          :effect (and {effect} (increase (total-cost) {costs[name]})))"""

    drive = action(
        "drive",
        "?v - van ?a ?b - place",
        "(at ?v ?a) (road ?a ?b)" + only("numbers", "(>= (fuel ?v) 1)"),
        "(not (at ?v ?a)) (at ?v ?b)" + only("numbers", "(decrease (fuel ?v) 1)"),
    )
    load = action(
        "load",
        "?p - parcel ?v - van ?a - place",
        "(at ?v ?a) (at ?p ?a) (not (full ?v))",
        "(not (at ?p ?a)) (in ?p ?v) (full ?v)",
    )
    unload = action(
        "unload",
        "?p - parcel ?v - van ?a - place",
        "(at ?v ?a) (in ?p ?v)",
        "(not (in ?p ?v)) (at ?p ?a) (not (full ?v))",
    )
    wire = action(
        "wire",
        "?l - lamp",
        "",
        "(wired ?l)" + only("conditional-effects", "(when (lit l0) (lit ?l))"),
    )
    light = action("light", "?l - lamp", "(wired ?l)", "(lit ?l) (not (wired ?l))")
    refuel = action("refuel", "?v - van", "(< (fuel ?v) 2)", "(increase (fuel ?v) 1)")
    return f"""(define (domain depot) (:types van parcel - thing place lamp) (:constants l0 - lamp)
      (:predicates (at ?t - thing ?a - place) (in ?p - parcel ?v - van) (full ?v - van) (bright)
        (road ?a ?b - place) (wired ?l - lamp) (lit ?l - lamp))
      (:functions (total-cost) (fuel ?v - van))
      {only("derived", "(:derived (bright) (forall (?l - lamp) (lit ?l)))")}
      {drive} {load} {unload} {wire} {light} {only("numbers", refuel)})"""


def _problem(rng, extras):
    places = [f"a{n}" for n in range(rng.randint(2, 4))]
    vans = [f"v{n}" for n in range(1 if "numbers" in extras else rng.randint(1, 2))]
    parcels = [f"p{n}" for n in range(rng.randint(1, 4 - len(vans)))]
    lamps = [f"l{n}" for n in range(rng.randint(1, 2))]
    init = [f"(at {thing} {rng.choice(places)})" for thing in vans + parcels]
    init += [f"(= (fuel {van}) {rng.randint(0, 2)})" for van in vans]
    for a, b in combinations(places, 2):
        roads = [f"(road {a} {b})", f"(road {b} {a})"]
        init += [road for road in roads if "one-way" not in extras or rng.random() < 0.6]
    goal = [f"(at {parcel} {rng.choice(places[:2])})" for parcel in parcels]
    goal += ["(bright)"] if "derived" in extras else [f"(lit {lamp})" for lamp in lamps]
    return f"""(define (problem p) (:domain depot)
      (:objects {" ".join(places)} - place {" ".join(vans)} - van {" ".join(parcels)} - parcel
        {" ".join(lamps[1:])} - lamp)
      (:init (= (total-cost) 0) {" ".join(init)}) (:goal (and {" ".join(goal)}))
      (:metric minimize (total-cost)))"""


def _dijkstra(task, costs):
    order = count()
    queue, seen = [(0, next(order), task.initial_state)], set()
    while queue:
        cost, _, state = heapq.heappop(queue)
        if state in seen:
            continue
        seen.add(state)
        if task.is_goal(state):
            return cost
        for step in task.applicable_actions(state):
            spent = cost + costs[step[1:].split()[0]]
            heapq.heappush(queue, (spent, next(order), task.apply(state, step)))
    return math.inf
