"""Small tasks with continuous change, processes and events, each as a domain and a problem."""

_REQUIREMENTS = """(:requirements :typing :fluents :durative-actions :duration-inequalities :time
  :negative-preconditions :timed-initial-literals :adl :constraints :preferences)"""


def sample(domain: str, problem: str) -> tuple[str, str]:
    """The texts of a task, from the sections that follow the headers."""
    return (
        f"(define (domain sample) {_REQUIREMENTS} {domain})",
        f"(define (problem one) (:domain sample) {problem})",
    )


def process(name, condition, **rates):
    effects = " ".join(f"(increase ({fluent}) (* #t {rate}))" for fluent, rate in rates.items())
    return f"(:process {name} :parameters () :precondition {condition} :effect (and {effects}))"


def event(name, condition, effect):
    return f"(:event {name} :parameters () :precondition {condition} :effect {effect})"


# The battery is full, so the charger slides along its boundary while a job drains it.
TRICKLE_CHARGER = sample(
    """(:types job) (:predicates (busy) (done ?j - job)) (:functions (level) (bill) (need ?j - job))
    (:process charge :parameters () :precondition (< (level) 100)
      :effect (and (increase (level) (* #t 3)) (increase (bill) (* #t 6))))
    (:durative-action do :parameters (?j - job) :duration (= ?duration 10)
      :condition (and (at start (not (busy))) (over all (>= (level) 100)))
      :effect (and (at start (busy)) (at end (not (busy))) (at end (done ?j))
        (decrease (level) (* #t (need ?j)))))""",
    """(:objects a b - job) (:init (= (level) 100) (= (bill) 0) (= (need a) 1) (= (need b) 2))
    (:goal (and (done a) (done b) (>= (bill) 59))) (:metric minimize (total-time))""",
)

LANDER = sample(
    """(:predicates (falling) (burning) (landed) (crashed))
    (:functions (height) (speed) (mass))
    (:process fall :parameters () :precondition (falling)
      :effect (and (decrease (height) (* #t (speed))) (increase (speed) (* #t 1.6))))
    (:process thrust :parameters () :precondition (and (falling) (burning))
      :effect (and (decrease (speed) (* #t (/ 4000 (mass)))) (decrease (mass) (* #t 2))))
    (:event crash :parameters () :precondition (and (falling) (<= (height) 0))
      :effect (and (not (falling)) (crashed)))
    (:event burn-out :parameters () :precondition (and (burning) (<= (mass) 900))
      :effect (not (burning)))
    (:action ignite :parameters () :precondition (and (not (burning)) (> (mass) 901))
      :effect (burning))
    (:action cut :parameters () :precondition (burning) :effect (not (burning)))
    (:action land :parameters () :precondition (and (falling) (<= (height) 5) (<= (speed) 3))
      :effect (and (not (falling)) (landed)))""",
    """(:init (falling) (= (height) 1000) (= (speed) 0) (= (mass) 1000))
    (:goal (landed)) (:metric minimize (total-time))""",
)

THERMOSTAT = sample(
    """(:predicates (heating) (too-cold) (too-hot) (done))
    (:functions (warmth) (clock) (gas))
    (:process cool :parameters () :precondition (not (done))
      :effect (and (decrease (warmth) (* #t (* 0.1 (- (warmth) 10)))) (increase (clock) (* #t 1))))
    (:process heat :parameters () :precondition (heating)
      :effect (and (increase (warmth) (* #t 2)) (increase (gas) (* #t 1))))
    (:event chill :parameters () :precondition (and (not (too-cold)) (< (warmth) 18))
      :effect (too-cold))
    (:event overheat :parameters () :precondition (and (not (too-hot)) (> (warmth) 22))
      :effect (too-hot))
    (:action on :parameters () :precondition (not (heating)) :effect (heating))
    (:action off :parameters () :precondition (heating) :effect (not (heating)))
    (:action leave :parameters () :precondition (>= (clock) 30) :effect (done))""",
    """(:init (= (warmth) 20) (= (clock) 0) (= (gas) 0))
    (:goal (and (done) (not (too-cold)) (not (too-hot)))) (:metric minimize (gas))""",
)

_ROBOTS = """(:types robot place)
    (:predicates (at ?r - robot ?p - place) (dock ?p - place) (seen ?p - place) (idle ?r - robot))
    (:functions (charge ?r - robot) (distance ?a ?b - place))
    (:durative-action drive :parameters (?r - robot ?a ?b - place)
      :duration (= ?duration (distance ?a ?b))
      :condition (and (at start (at ?r ?a)) (at start (idle ?r)) (over all (>= (charge ?r) 0)))
      :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b))
                   (decrease (charge ?r) (* #t 2))))
    (:durative-action look :parameters (?r - robot ?p - place) :duration (= ?duration 3)
      :condition (and (over all (at ?r ?p)) (over all (>= (charge ?r) 0)))
      :effect (and (at end (seen ?p)) (decrease (charge ?r) (* #t 1))))
    (:durative-action recharge :parameters (?r - robot ?p - place) :duration (<= ?duration 50)
      :condition (and (at start (dock ?p)) (at start (idle ?r)) (over all (at ?r ?p))
                      (over all (<= (charge ?r) 60)))
      :effect (and (at start (not (idle ?r))) (at end (idle ?r)) (increase (charge ?r) (* #t 5))))
    """


def robots(count: int, places: int, rest: str = "") -> tuple[str, str]:
    """Robots that must look at each place on a line, where every third place has a dock."""
    names = [f"r{number}" for number in range(count)]
    spots = [f"p{number}" for number in range(places)]
    facts = [f"(at {name} p0) (idle {name}) (= (charge {name}) 20)" for name in names]
    facts += [f"(dock {spot})" for spot in spots[::3]]
    facts += [
        f"(= (distance p{one} p{other}) {2 + 4 * abs(one - other)})"
        for one in range(places)
        for other in range(places)
        if 0 < abs(one - other) <= 2
    ]
    goals = " ".join(f"(seen {spot})" for spot in spots[1:])
    return sample(
        _ROBOTS,
        f"""(:objects {" ".join(names)} - robot {" ".join(spots)} - place)
        (:init {" ".join(facts)}) (:goal (and {goals})) {rest}""",
    )


BATTERIES = sample(
    """(:types battery)
    (:predicates (serving ?b - battery) (load) (served) (over) (blackout) (done))
    (:functions (free ?b - battery) (bound ?b - battery))
    (:process recover :parameters (?b - battery) :precondition (not (over))
      :effect (and (increase (free ?b) (* #t (* 0.1 (- (bound ?b) (free ?b)))))
                   (decrease (bound ?b) (* #t (* 0.1 (- (bound ?b) (free ?b)))))))
    (:process drain :parameters (?b - battery) :precondition (and (load) (serving ?b))
      :effect (decrease (free ?b) (* #t 1)))
    (:event flat :parameters (?b - battery)
      :precondition (and (serving ?b) (<= (free ?b) 0) (not (blackout))) :effect (blackout))
    (:event unserved :parameters () :precondition (and (load) (not (served)) (not (blackout)))
      :effect (blackout))
    (:action connect :parameters (?b - battery) :precondition (not (served))
      :effect (and (served) (serving ?b)))
    (:action switch :parameters (?a ?b - battery)
      :precondition (and (serving ?a) (not (serving ?b)))
      :effect (and (not (serving ?a)) (serving ?b)))
    (:action finish :parameters () :precondition (over) :effect (done))""",
    """(:objects b1 b2 - battery)
    (:init (= (free b1) 6) (= (bound b1) 6) (= (free b2) 6) (= (bound b2) 6)
      (at 1 (load)) (at 19 (not (load))) (at 20 (over)))
    (:goal (and (done) (not (blackout))))""",
)

SOLAR = sample(
    """(:predicates (day) (out) (sent) (sampled))
    (:functions (energy) (sun))
    (:process shine :parameters () :precondition (and (day) (out))
      :effect (increase (energy) (* #t (* 0.001 (* (sun) (- 100 (sun)))))))
    (:process turn :parameters () :precondition (day) :effect (increase (sun) (* #t 1)))
    (:event dusk :parameters () :precondition (and (day) (>= (sun) 100)) :effect (not (day)))
    (:action unfold :parameters () :precondition (not (out)) :effect (out))
    (:action fold :parameters () :precondition (out) :effect (not (out)))
    (:durative-action sample :parameters () :duration (= ?duration 10)
      :condition (and (over all (not (out))) (over all (> (energy) 5)))
      :effect (and (decrease (energy) (* #t 3)) (at end (sampled))))
    (:action send :parameters () :precondition (and (sampled) (>= (energy) 80))
      :effect (and (sent) (decrease (energy) 80)))""",
    """(:init (= (energy) 10) (= (sun) 0) (at 50 (day))) (:goal (sent))
    (:metric minimize (total-time))""",
)

TANKS = sample(
    """(:types tank) (:predicates (busy)) (:functions (level ?t - tank) (pipe ?a ?b - tank))
    (:durative-action pump :parameters (?a ?b - tank) :duration (<= ?duration 100)
      :condition (and (at start (not (busy))) (over all (>= (level ?a) 0)))
      :effect (and (at start (busy)) (at end (not (busy)))
                   (decrease (level ?a) (* #t (pipe ?a ?b)))
                   (increase (level ?b) (* #t (pipe ?a ?b)))))""",
    """(:objects a b c - tank)
    (:init (= (level a) 100) (= (level b) 0) (= (level c) 0) (= (pipe a b) 3) (= (pipe b c) 7))
    (:goal (and (= (level b) 20) (= (level c) 50)))""",
)

PICKY_ROBOT = robots(
    1,
    4,
    """(:constraints (and (always (>= (charge r0) 4))
      (preference early (within 22 (seen p2))) (preference home (at end (at r0 p0)))))
    (:metric minimize (+ (total-time) (* 100 (is-violated early)) (* 5 (is-violated home))))""",
)

# Two steps of open duration, of which one must lie inside the other.
DESCENT = sample(
    """(:predicates (aloft) (sinking) (firing) (down) (landed))
    (:functions (depth) (speed) (mass))
    (:durative-action sink :parameters () :duration (<= ?duration 60)
      :condition (and (at start (aloft)) (over all (< (depth) 1500)))
      :effect (and (at start (not (aloft))) (at start (sinking))
                   (at end (not (sinking))) (at end (down))
                   (increase (depth) (* #t (speed))) (increase (speed) (* #t 9.8))))
    (:durative-action fire :parameters () :duration (<= ?duration (/ (- (mass) 5000) 50))
      :condition (and (at start (not (firing))) (over all (sinking)))
      :effect (and (at start (firing)) (at end (not (firing)))
                   (decrease (speed) (* #t (/ 150000 (mass)))) (decrease (mass) (* #t 50))))
    (:action land :parameters ()
      :precondition (and (down) (< (speed) 10) (> (depth) 1490)) :effect (landed))""",
    """(:init (aloft) (= (depth) 0) (= (speed) 0) (= (mass) 10000)) (:goal (landed))
    (:metric minimize (total-time))""",
)


def lamp(cans: int) -> tuple[str, str]:
    """A lamp that needs nearly all the oil of some cans, which drain by Torricelli's law."""
    names = [f"c{number}" for number in range(cans)]
    roots = " ".join(f"(= (root {name}) 5)" for name in names)
    return sample(
        """(:types can) (:predicates (pouring) (burnt)) (:functions (oil) (need) (root ?c - can))
        (:durative-action burn :parameters () :duration (= ?duration (need))
          :condition (over all (> (oil) 0))
          :effect (and (decrease (oil) (* #t 1)) (at end (burnt))))
        (:durative-action pour :parameters (?c - can) :duration (<= ?duration (/ (root ?c) 0.4))
          :condition (and (at start (not (pouring))) (over all (< (oil) 60)))
          :effect (and (at start (pouring)) (at end (not (pouring)))
                       (decrease (root ?c) (* #t 0.4))
                       (increase (oil) (* #t (* 0.8 (root ?c))))))""",
        f"""(:objects {" ".join(names)} - can)
        (:init (= (oil) 50) (= (need) {45 + 25 * cans}) {roots}) (:goal (burnt))""",
    )
