"""Temporal tasks of several trades and sizes, each written in a style of its own."""

import math
import random

from sofai.pddl import loads


def names(prefix, count):
    return [f"{prefix}{index}" for index in range(count)]


def task_of(domain, objects, init, goals, metric="minimize (total-time)"):
    typed = " ".join(f"{' '.join(group)} - {kind}" for kind, group in objects.items())
    return loads(
        domain,
        f"""(define (problem p) (:domain d) (:objects {typed})
        (:init {" ".join(init)}) (:goal (and {" ".join(goals)})) (:metric {metric}))""",
    )


def grid(side):
    """The cells of a square, and each pair of neighbours in both directions."""
    cells = [f"c{x}-{y}" for x in range(side) for y in range(side)]
    pairs = [
        (f"c{x}-{y}", f"c{x + right}-{y + up}")
        for x in range(side)
        for y in range(side)
        for right, up in ((1, 0), (0, 1), (-1, 0), (0, -1))
        if 0 <= x + right < side and 0 <= y + up < side
    ]
    return cells, pairs


FORKLIFTS = """(define (domain d) (:types truck cell pallet)
  (:predicates (at ?t - truck ?c - cell) (aisle ?a ?b - cell) (lies ?p - pallet ?c - cell)
    (on-fork ?p - pallet ?t - truck) (fork-free ?t - truck) (socket ?c - cell) (busy ?t - truck)
    (wanted ?p - pallet))
  (:functions (battery ?t - truck))
  (:durative-action drive :parameters (?t - truck ?a ?b - cell) :duration (= ?duration 5)
    :condition (and (at start (at ?t ?a)) (at start (aisle ?a ?b)) (at start (not (busy ?t)))
      (at start (>= (battery ?t) 4)))
    :effect (and (at start (not (at ?t ?a))) (at end (at ?t ?b))
      (at end (decrease (battery ?t) 4))))
  (:durative-action lift :parameters (?t - truck ?p - pallet ?c - cell) :duration (= ?duration 8)
    :condition (and (over all (at ?t ?c)) (at start (lies ?p ?c)) (at start (fork-free ?t)))
    :effect (and (at start (not (lies ?p ?c))) (at start (not (fork-free ?t)))
      (at end (on-fork ?p ?t))))
  (:durative-action lower :parameters (?t - truck ?p - pallet ?c - cell) :duration (= ?duration 8)
    :condition (and (over all (at ?t ?c)) (at start (on-fork ?p ?t)) (at end (wanted ?p)))
    :effect (and (at start (not (on-fork ?p ?t))) (at end (fork-free ?t)) (at end (lies ?p ?c))))
  (:durative-action plug-in :parameters (?t - truck ?c - cell) :duration (>= ?duration 1)
    :condition (and (over all (at ?t ?c)) (at start (socket ?c)) (at start (not (busy ?t)))
      (at start (<= (+ (battery ?t) (* 2 ?duration)) 100)))
    :effect (and (at start (busy ?t)) (at end (not (busy ?t)))
      (at end (increase (battery ?t) (* 2 ?duration))))))"""


def forklifts(trucks, pallets, side, due=None, seed=0):
    """A pallet may be put down anywhere, and the time of charging is bounded by a condition."""
    rng = random.Random(seed)
    cells, aisles = grid(side)
    objects = {"truck": names("t", trucks), "cell": cells, "pallet": names("p", pallets)}
    init = [f"(aisle {a} {b})" for a, b in aisles] + [f"(socket {cells[0]}) (socket {cells[-1]})"]
    for truck in objects["truck"]:
        init.append(f"(at {truck} {rng.choice(cells)}) (fork-free {truck})")
        init.append(f"(= (battery {truck}) {rng.randint(4 * side, 90)})")
    goals = []
    for pallet in objects["pallet"]:
        here, there = rng.sample(cells, 2)
        init.append(f"(lies {pallet} {here}) (wanted {pallet})")
        if due:
            init.append(f"(at {rng.randint(due // 2, due)} (not (wanted {pallet})))")
        goals.append(f"(lies {pallet} {there})")
    return task_of(FORKLIFTS, objects, init, goals)


KITCHEN = """(define (domain d) (:types cook dish oven)
  (:predicates (free ?c - cook) (raw ?d - dish) (prepared ?d - dish) (baked ?d - dish)
    (served ?d - dish) (hot ?o - oven) (off ?o - oven))
  (:functions (preparation ?d - dish) (baking ?d - dish) (racks ?o - oven) (energy))
  (:durative-action prepare :parameters (?c - cook ?d - dish)
    :duration (= ?duration (preparation ?d))
    :condition (and (at start (free ?c)) (at start (raw ?d)))
    :effect (and (at start (not (free ?c))) (at start (not (raw ?d))) (at end (free ?c))
      (at end (prepared ?d))))
  (:durative-action fire :parameters (?o - oven) :duration (and (>= ?duration 5) (<= ?duration 90))
    :condition (at start (off ?o))
    :effect (and (at start (not (off ?o))) (at start (hot ?o)) (at end (not (hot ?o)))
      (at end (off ?o)) (at end (increase (energy) (* 0.1 ?duration)))))
  (:durative-action bake :parameters (?d - dish ?o - oven) :duration (= ?duration (baking ?d))
    :condition (and (at start (prepared ?d)) (over all (hot ?o)) (at start (> (racks ?o) 0)))
    :effect (and (at start (not (prepared ?d))) (at start (decrease (racks ?o) 1))
      (at end (increase (racks ?o) 1)) (at end (baked ?d))))
  (:durative-action serve :parameters (?c - cook ?d - dish) :duration (= ?duration 2)
    :condition (and (at start (free ?c)) (at start (baked ?d)))
    :effect (and (at start (not (free ?c))) (at end (free ?c)) (at end (served ?d)))))"""


def kitchen(cooks, dishes, ovens, racks=3, seed=0):
    """An oven is hot only while it is fired, and can hold several dishes then."""
    rng = random.Random(seed)
    objects = {"cook": names("c", cooks), "dish": names("d", dishes), "oven": names("o", ovens)}
    init = [f"(free {cook})" for cook in objects["cook"]] + ["(= (energy) 0)"]
    init += [f"(off {oven}) (= (racks {oven}) {racks})" for oven in objects["oven"]]
    for dish in objects["dish"]:
        init.append(f"(raw {dish}) (= (preparation {dish}) {rng.randint(3, 6)})")
        init.append(f"(= (baking {dish}) {rng.randint(25, 35)})")
    goals = [f"(served {dish})" for dish in objects["dish"]]
    return task_of(KITCHEN, objects, init, goals, "minimize (+ (total-time) (energy))")


CELLAR = """(define (domain d) (:types match fuse)
  (:predicates (hand-free) (unused ?m - match) (light ?m - match) (mended ?f - fuse))
  (:durative-action strike :parameters (?m - match) :duration (= ?duration 5)
    :condition (at start (unused ?m))
    :effect (and (at start (not (unused ?m))) (at start (light ?m)) (at end (not (light ?m)))))
  (:durative-action mend :parameters (?f - fuse ?m - match) :duration (= ?duration 2)
    :condition (and (at start (hand-free)) (over all (light ?m)))
    :effect (and (at start (not (hand-free))) (at end (hand-free)) (at end (mended ?f)))))"""


def cellar(matches):
    """Each match burns long enough for two fuses, and none is spare."""
    objects = {"match": names("m", matches), "fuse": names("f", 2 * matches)}
    init = ["(hand-free)", *(f"(unused {match})" for match in objects["match"])]
    return task_of(CELLAR, objects, init, [f"(mended {fuse})" for fuse in objects["fuse"]])


TANKERS = """(define (domain d) (:types tanker site)
  (:predicates (at ?t - tanker ?s - site) (depot ?s - site) (dry ?s - site) (supplied ?s - site)
    (pump-free))
  (:functions (miles ?a ?b - site) (aboard ?t - tanker) (need ?s - site) (price) (spent))
  (:durative-action go :parameters (?t - tanker ?a ?b - site) :duration (= ?duration (miles ?a ?b))
    :condition (at start (at ?t ?a))
    :effect (and (at start (not (at ?t ?a))) (at end (at ?t ?b))
      (at end (increase (spent) (miles ?a ?b)))))
  (:durative-action fill :parameters (?t - tanker ?s - site) :duration (= ?duration 15)
    :condition (and (at start (depot ?s)) (over all (at ?t ?s)) (at start (pump-free)))
    :effect (and (at start (not (pump-free))) (at end (pump-free)) (at end (assign (aboard ?t) 30))
      (at start (increase (spent) (price)))))
  (:durative-action pump :parameters (?t - tanker ?s - site) :duration (= ?duration 10)
    :condition (and (at start (dry ?s)) (over all (at ?t ?s)) (at start (>= (aboard ?t) (need ?s))))
    :effect (and (at start (not (dry ?s))) (at start (decrease (aboard ?t) (need ?s)))
      (at end (supplied ?s)))))"""


def tankers(count, sites, seed=0):
    """Tankers make several trips from one pump, whose price falls at 100, and end at the depot."""
    rng = random.Random(seed)
    objects = {"tanker": names("t", count), "site": names("s", 1 + sites)}
    points = {site: (rng.randint(0, 40), rng.randint(0, 40)) for site in objects["site"]}
    init = ["(depot s0) (pump-free) (= (spent) 0) (= (price) 50) (at 100 (= (price) 5))"]
    for a, (ax, ay) in points.items():
        for b, (bx, by) in points.items():
            if a != b:
                init.append(f"(= (miles {a} {b}) {1 + abs(ax - bx) + abs(ay - by)})")
    init += [f"(at {tanker} s0) (= (aboard {tanker}) 0)" for tanker in objects["tanker"]]
    init += [f"(dry {site}) (= (need {site}) {rng.randint(6, 14)})" for site in objects["site"][1:]]
    goals = [f"(supplied {site})" for site in objects["site"][1:]]
    goals += [f"(at {tanker} s0)" for tanker in objects["tanker"]]
    return task_of(TANKERS, objects, init, goals, "minimize (spent)")


CREWS = """(define (domain d) (:types person site job)
  (:predicates (in ?p - person ?s - site) (idle ?p - person) (job-at ?j - job ?s - site)
    (fitter ?p - person) (helper ?p - person) (fixed ?j - job) (tested ?j - job)
    (on-shift ?p - person))
  (:functions (way ?a ?b - site))
  (:durative-action travel :parameters (?p - person ?a ?b - site)
    :duration (= ?duration (way ?a ?b))
    :condition (and (at start (in ?p ?a)) (at start (idle ?p)) (over all (on-shift ?p)))
    :effect (and (at start (not (in ?p ?a))) (at end (in ?p ?b))))
  (:durative-action fix :parameters (?p ?q - person ?j - job ?s - site) :duration (= ?duration 30)
    :condition (and (at start (fitter ?p)) (at start (helper ?q)) (at start (job-at ?j ?s))
      (at start (idle ?p)) (at start (idle ?q)) (over all (in ?p ?s)) (over all (in ?q ?s))
      (over all (on-shift ?p)) (over all (on-shift ?q)))
    :effect (and (at start (not (idle ?p))) (at start (not (idle ?q))) (at end (idle ?p))
      (at end (idle ?q)) (at end (fixed ?j))))
  (:durative-action test :parameters (?p - person ?j - job ?s - site) :duration (= ?duration 10)
    :condition (and (at start (fitter ?p)) (at start (job-at ?j ?s)) (at start (fixed ?j))
      (at start (idle ?p)) (over all (in ?p ?s)) (over all (on-shift ?p)))
    :effect (and (at start (not (idle ?p))) (at end (idle ?p)) (at end (tested ?j)))))"""


def crews(pairs, jobs, seed=0):
    """A repair takes a fitter and a helper together, and everyone has a break."""
    rng = random.Random(seed)
    fitters, helpers = names("f", pairs), names("h", pairs)
    objects = {"person": fitters + helpers, "site": names("s", jobs), "job": names("j", jobs)}
    places = {site: rng.randint(0, 40) for site in objects["site"]}
    init = [f"(fitter {p})" for p in fitters] + [f"(helper {p})" for p in helpers]
    init += [
        f"(= (way {a} {b}) {2 + abs(places[a] - places[b])})"
        for a in places
        for b in places
        if a != b
    ]
    for person in objects["person"]:
        init.append(f"(in {person} s0) (idle {person}) (on-shift {person})")
        init.append(f"(at 120 (not (on-shift {person}))) (at 150 (on-shift {person}))")
    init += [f"(job-at j{index} s{index})" for index in range(jobs)]
    return task_of(CREWS, objects, init, [f"(tested {job})" for job in objects["job"]])


MINE = """(define (domain d) (:types lorry place)
  (:predicates (at ?l - lorry ?p - place) (road ?a ?b - place) (pit ?p - place) (mill ?p - place)
    (empty ?l - lorry) (full ?l - lorry) (shovel-free) (road-clear ?a ?b - place))
  (:functions (ore))
  (:durative-action haul :parameters (?l - lorry ?a ?b - place) :duration (= ?duration 12)
    :condition (and (at start (at ?l ?a)) (at start (road ?a ?b)))
    :effect (and (at start (not (at ?l ?a))) (at end (at ?l ?b))))
  (:durative-action dig :parameters (?l - lorry ?p - place) :duration (= ?duration 6)
    :condition (and (at start (pit ?p)) (over all (at ?l ?p)) (at start (empty ?l))
      (at start (shovel-free)))
    :effect (and (at start (not (empty ?l))) (at start (not (shovel-free))) (at end (shovel-free))
      (at end (full ?l))))
  (:durative-action tip :parameters (?l - lorry ?p - place) :duration (= ?duration 2)
    :condition (and (at start (mill ?p)) (over all (at ?l ?p)) (at start (full ?l)))
    :effect (and (at start (not (full ?l))) (at end (empty ?l)) (at end (increase (ore) 10)))))"""


def mine(lorries, loads_wanted):
    """The one goal is a number, which each trip raises."""
    objects = {"lorry": names("l", lorries), "place": ["pit", "ramp", "mill"]}
    init = ["(pit pit) (mill mill) (shovel-free) (= (ore) 0)"]
    init.append("(road pit ramp) (road ramp pit) (road ramp mill) (road mill ramp)")
    init += [f"(at {lorry} pit) (empty {lorry})" for lorry in objects["lorry"]]
    return task_of(MINE, objects, init, [f"(>= (ore) {10 * loads_wanted})"])


DRONES = """(define (domain d) (:types drone site)
  (:predicates (at ?d - drone ?s - site) (base ?s - site) (unseen ?s - site) (daylight) (pad-free))
  (:functions (flight ?a ?b - site) (drained ?d - drone) (worth ?s - site) (photos) (income))
  (:durative-action fly :parameters (?d - drone ?a ?b - site) :duration (= ?duration (flight ?a ?b))
    :condition (and (at start (at ?d ?a)) (over all (daylight))
      (at start (<= (+ (drained ?d) (flight ?a ?b)) 40)))
    :effect (and (at start (not (at ?d ?a))) (at end (at ?d ?b))
      (at start (increase (drained ?d) (flight ?a ?b)))))
  (:durative-action photograph :parameters (?d - drone ?s - site) :duration (= ?duration 2)
    :condition (and (at start (unseen ?s)) (over all (at ?d ?s)))
    :effect (and (at start (not (unseen ?s))) (at end (increase (photos) 1))
      (at end (increase (income) (worth ?s)))))
  (:durative-action charge :parameters (?d - drone ?s - site)
    :duration (and (>= ?duration 1) (<= ?duration (/ (drained ?d) 2)))
    :condition (and (at start (base ?s)) (at start (pad-free)) (over all (at ?d ?s)))
    :effect (and (at start (not (pad-free))) (at end (pad-free))
      (at end (decrease (drained ?d) (* 2 ?duration))))))"""


def drones(count, sites, goals=(), metric="minimize (total-time)", dusk=1000):
    """Each site is 15 from the base and 30 from any other, so a charge is enough for one.

    The drones share one charger, and must be home before dusk. Site n is worth n + 1.
    """
    objects = {"drone": names("d", count), "site": [*names("s", sites), "home"]}
    init = [f"(base home) (pad-free) (daylight) (at {dusk} (not (daylight)))"]
    init.append("(= (photos) 0) (= (income) 0)")
    init += [f"(at {drone} home) (= (drained {drone}) 0)" for drone in objects["drone"]]
    for number, site in enumerate(names("s", sites)):
        init.append(f"(unseen {site}) (= (worth {site}) {number + 1})")
        init.append(f"(= (flight home {site}) 15) (= (flight {site} home) 15)")
        init += [f"(= (flight {site} {other}) 30)" for other in names("s", sites) if other != site]
    home = [f"(at {drone} home)" for drone in objects["drone"]]
    return task_of(DRONES, objects, init, [*goals, *home], metric)


SHIFTS = """(define (domain d) (:types job) (:predicates (done ?j - job))
  (:functions (at-work) (on-shift))
  (:durative-action work :parameters (?j - job) :duration (= ?duration 10)
    :condition (over all (<= (at-work) (on-shift)))
    :effect (and (at start (increase (at-work) 1)) (at end (decrease (at-work) 1))
      (at end (done ?j)))))"""


def shifts():
    """Three jobs fit into the first shift, one into the second, and four into the last."""
    init = ["(= (at-work) 0) (= (on-shift) 0) (at 5 (= (on-shift) 3)) (at 16 (= (on-shift) 1))"]
    init.append("(at 29 (= (on-shift) 0)) (at 30 (= (on-shift) 2)) (at 51 (= (on-shift) 0))")
    jobs = names("j", 8)
    return task_of(SHIFTS, {"job": jobs}, init, [f"(done {job})" for job in jobs])


CARERS = """(define (domain d) (:types carer home)
  (:predicates (at ?c - carer ?h - home) (needs-two ?h - home) (open ?h - home) (seen ?h - home))
  (:functions (way ?a ?b - home) (driven))
  (:durative-action drive :parameters (?c - carer ?a ?b - home) :duration (= ?duration (way ?a ?b))
    :condition (and (at start (at ?c ?a)) (at start (< (driven) 9999)))
    :effect (and (at start (not (at ?c ?a))) (at end (at ?c ?b))
      (at end (increase (driven) (way ?a ?b)))))
  (:durative-action visit :parameters (?c ?d - carer ?h - home) :duration (= ?duration 20)
    :condition (and (at start (imply (needs-two ?h) (not (= ?c ?d))))
      (at start (imply (not (needs-two ?h)) (= ?c ?d)))
      (over all (at ?c ?h)) (over all (at ?d ?h)) (over all (open ?h)))
    :effect (at end (seen ?h))))"""


def carers(count, homes, pairs=True, seed=0):
    """The windows lie closely around the visits of a plan. All driving comes out of one budget."""
    rng = random.Random(seed)
    objects = {"carer": names("c", count), "home": names("h", homes + 1)}
    *visited, office = objects["home"]
    spots = {home: (rng.randint(0, 60), rng.randint(0, 60)) for home in objects["home"]}
    ways = {(a, b): 1 + round(math.dist(spots[a], spots[b])) for a in spots for b in spots}
    init = [f"(= (way {a} {b}) {way})" for (a, b), way in ways.items() if a != b]
    init += ["(= (driven) 0)", *(f"(at {carer} {office})" for carer in objects["carer"])]
    free = dict.fromkeys(objects["carer"], (0, office))
    for number, home in enumerate(visited):
        arrivals = sorted((time + ways[at, home], carer) for carer, (time, at) in free.items())
        team = arrivals[: 2 if pairs and number % 3 == 0 else 1]
        start = team[-1][0]
        free |= {carer: (start + 20, home) for _, carer in team}
        init += [f"(needs-two {home})"] * (len(team) == 2)
        init.append(f"(at {max(1, start - rng.randint(5, 60))} (open {home}))")
        init.append(f"(at {start + 20 + rng.randint(5, 60)} (not (open {home})))")
    goals = [f"(seen {home})" for home in visited]
    goals += [f"(at {carer} {office})" for carer in objects["carer"]]
    return task_of(CARERS, objects, init, goals, "minimize (driven)")
