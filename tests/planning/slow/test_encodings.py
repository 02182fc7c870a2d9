"""Further ways to write a schedule's rules. One worker must soon find a best plan for each."""

import pytest
from lone_workers import plan_with_value
from operations import names, task_of

WARD = """(define (domain d) (:types patient)
  (:predicates (waiting ?p - patient) (in-bed ?p - patient) (home ?p - patient))
  (:functions (beds))
  (:durative-action admit :parameters (?p - patient) :duration (= ?duration 1)
    :condition (and (at start (waiting ?p)) (at start FREE))
    :effect (and (at start (not (waiting ?p))) (at start (TAKE (beds) 1)) (at end (in-bed ?p))))
  (:durative-action rest :parameters (?p - patient) :duration (= ?duration 20)
    :condition (at start (in-bed ?p))
    :effect (and (at start (not (in-bed ?p))) (at end (GIVE (beds) 1)) (at end (home ?p)))))"""


@pytest.mark.parametrize(
    ("free", "take", "give", "first"),
    [("(> (beds) 0)", "decrease", "increase", 3), ("(<= (beds) 2)", "increase", "decrease", 0)],
)
def test_what_one_step_takes_and_another_gives_back_is_used_to_the_full(free, take, give, first):
    domain = WARD.replace("FREE", free).replace("TAKE", take).replace("GIVE", give)
    patients = names("p", 12)
    init = [f"(= (beds) {first})", *(f"(waiting {each})" for each in patients)]
    task = task_of(domain, {"patient": patients}, init, [f"(home {each})" for each in patients])
    plan_with_value(task, "dispatcher", 4 * 21, first_only=True)


KILN = """(define (domain d) (:types pot)
  (:predicates (raw ?p - pot) (inside ?p - pot) (fired ?p - pot) (stored ?p - pot) (open) (hand))
  (:functions (room))
  (:durative-action load :parameters (?p - pot) :duration (= ?duration 1)
    :condition (and (at start (raw ?p)) (over all (open)) (at start (hand))
      (at start (>= (room) 1)))
    :effect (and (at start (not (raw ?p))) (at start (not (hand))) (at end (hand))
      (at start (decrease (room) 1)) (at end (inside ?p))))
  (:durative-action fire :parameters () :duration (= ?duration 50) :condition (at start (open))
    :effect (and (at start (not (open))) (at end (open))
      (forall (?p - pot) (when (at end (inside ?p)) (at end (fired ?p))))))
  (:durative-action unload :parameters (?p - pot) :duration (= ?duration 1)
    :condition (and (at start (inside ?p)) (at start (fired ?p)) (over all (open))
      (at start (hand)))
    :effect (and (at start (not (inside ?p))) (at start (not (hand))) (at end (hand))
      (at end (increase (room) 1)) (at end (stored ?p)))))"""


def test_a_batch_fills_up_before_it_runs():
    pots = names("p", 12)
    init = ["(open) (hand) (= (room) 3)", *(f"(raw {pot})" for pot in pots)]
    task = task_of(KILN, {"pot": pots}, init, [f"(stored {pot})" for pot in pots])
    plan = plan_with_value(task, "dispatcher", 4 * 50 + 24, first_only=True)
    assert sum(step == "(fire)" for _, step, _ in plan) == 4


BAKERY = """(define (domain d) (:types loaf)
  (:predicates (flour ?l - loaf) (unrisen ?l - loaf) (rising ?l - loaf) (dough ?l - loaf)
    (begun ?l - loaf) (baked ?l - loaf) (oven) (closed))
  (:durative-action rise :parameters (?l - loaf) :duration (and (>= ?duration 1) (<= ?duration 8))
    :condition (and (at start (unrisen ?l)) (at end (begun ?l)))
    :effect (and (at start (not (unrisen ?l))) (at start (rising ?l)) (at end (not (rising ?l)))))
  (:durative-action knead :parameters (?l - loaf) :duration (= ?duration 5)
    :condition (and (at start (flour ?l)) (at start (rising ?l)))
    :effect (and (at start (not (flour ?l))) (at end (dough ?l))))
  (:durative-action bake :parameters (?l - loaf) :duration (= ?duration 20)
    :condition (and (at start (dough ?l)) (at start (oven)))
    :effect (and (at start (not (dough ?l))) (at start (begun ?l)) (at start (not (oven)))
      (at end (oven)) (at end (baked ?l))))
  (:durative-action close :parameters () :duration (= ?duration 2)
    :condition (at start (forall (?l - loaf) (baked ?l))) :effect (at end (closed))))"""


@pytest.mark.parametrize("at_end", ["(not (rising ?l))", "(and)"])
def test_a_wait_may_end_with_the_next_start_and_a_last_step_may_stand_for_all_goals(at_end):
    domain = BAKERY.replace("(not (rising ?l))", at_end)
    loaves = names("l", 8)
    init = ["(oven)", *(f"(flour {loaf}) (unrisen {loaf})" for loaf in loaves)]
    plan_with_value(task_of(domain, {"loaf": loaves}, init, ["(closed)"]), "dispatcher", 167)


FINES = """(define (domain d) (:types job)
  (:predicates (idle) (done ?j - job) (early ?j - job) (billed ?j - job))
  (:functions (rate ?j - job) (fines))
  (:durative-action run :parameters (?j - job) :duration (= ?duration 10)
    :condition (at start (idle))
    :effect (and (at start (not (idle))) (at end (idle)) (at end (done ?j))))
  (:durative-action bill :parameters (?j - job) :duration (>= ?duration 0.002)
    :condition (and (at start (early ?j)) (at end (done ?j)))
    :effect (and (at end (billed ?j)) (at end (increase (fines) (* (rate ?j) ?duration))))))"""


def test_a_step_that_counts_lateness_runs_from_the_due_date():
    jobs = names("j", 4)
    init = ["(idle) (= (fines) 0)"]
    for job, rate in zip(jobs, (1, 4, 2, 3), strict=True):
        init.append(f"(early {job}) (at 15 (not (early {job}))) (= (rate {job}) {rate})")
    goals = [f"(billed {job})" for job in jobs]
    task = task_of(FINES, {"job": jobs}, init, goals, "minimize (fines)")
    plan_with_value(task, "dispatcher", 3 * 5 + 2 * 15 + 1 * 25)


CONCRETE = """(define (domain d) (:types truck site)
  (:predicates (home ?t - truck) (at ?t - truck ?s - site) (full ?t - truck) (bay) (open ?s - site))
  (:functions (lacks ?s - site))
  (:durative-action fill :parameters (?t - truck) :duration (= ?duration 2)
    :condition (and (over all (home ?t)) (at start (not (full ?t))) (at start (bay)))
    :effect (and (at start (not (bay))) (at end (bay)) (at end (full ?t))))
  (:durative-action out :parameters (?t - truck ?s - site) :duration (= ?duration 10)
    :condition (at start (home ?t)) :effect (and (at start (not (home ?t))) (at end (at ?t ?s))))
  (:durative-action back :parameters (?t - truck ?s - site) :duration (= ?duration 10)
    :condition (at start (at ?t ?s)) :effect (and (at start (not (at ?t ?s))) (at end (home ?t))))
  (:durative-action pour :parameters (?t - truck ?s - site) :duration (= ?duration 3)
    :condition (and (over all (at ?t ?s)) (at start (full ?t)) (over all (open ?s)))
    :effect (and (at start (not (full ?t))) (at end (decrease (lacks ?s) 8)))))"""


def test_amounts_with_deadlines_are_delivered_load_by_load_through_one_bay():
    """Each truck makes a trip of 25 for each site, and the last leaves 4 after the first."""
    objects = {"truck": names("t", 3), "site": names("s", 6)}
    init = ["(bay)", *(f"(home {truck})" for truck in objects["truck"])]
    for turn, site in enumerate(reversed(objects["site"])):
        init.append(f"(open {site}) (at {25 * turn + 20} (not (open {site})))")
        init.append(f"(= (lacks {site}) 20)")
    goals = [f"(<= (lacks {site}) 0)" for site in objects["site"]]
    plan_with_value(task_of(CONCRETE, objects, init, goals), "dispatcher", 5 * 25 + 19)


VANS = """(define (domain d) (:types van place)
  (:predicates (at ?v - van ?p - place) (todo ?p - place) (done ?p - place) (idle ?v - van)
    (vacant ?p - place) (docked ?v - van ?p - place))
  (:functions (way ?a ?b - place) (level ?v - van) (opens ?p - place) (driven))
  (:durative-action go :parameters (?v - van ?a ?b - place) :duration (= ?duration (way ?a ?b))
    :condition (and (at start (at ?v ?a)) (at start (not (= ?a ?b)))
      (at start (<= (+ (level ?v) (way ?a ?b)) 45)))
    :effect (and (at start (not (at ?v ?a))) (at end (at ?v ?b))
      (at end (increase (level ?v) (way ?a ?b))) (at end (increase (driven) (way ?a ?b)))))
  (:durative-action serve :parameters (?v - van ?p - place) :duration (= ?duration 1)
    :condition (and (over all (at ?v ?p)) (at start (todo ?p)) (at start (idle ?v))
      (at start (>= (level ?v) (opens ?p))))
    :effect (and (at start (not (todo ?p))) (at start (not (idle ?v))) (at end (idle ?v))
      (at end (done ?p))))
  MORE)"""

DOCKING = """
  (:durative-action dock :parameters (?v - van ?p - place) :duration (= ?duration 1)
    :condition (and (at start (at ?v ?p)) (at start (vacant ?p)))
    :effect (and (at start (not (at ?v ?p))) (at start (not (vacant ?p))) (at end (docked ?v ?p))))
  (:durative-action charge :parameters (?v - van ?p - place) :duration (= ?duration 5)
    :condition (over all (docked ?v ?p)) :effect (at end (assign (level ?v) 0)))
  (:durative-action undock :parameters (?v - van ?p - place) :duration (= ?duration 1)
    :condition (at start (docked ?v ?p))
    :effect (and (at start (not (docked ?v ?p))) (at end (at ?v ?p)) (at end (vacant ?p))))"""

WAITING = """
  (:durative-action wait :parameters (?v - van ?p - place)
    :duration (= ?duration (- (opens ?p) (level ?v)))
    :condition (and (over all (at ?v ?p)) (at start (idle ?v)) (at start (< (level ?v) (opens ?p))))
    :effect (and (at start (not (idle ?v))) (at end (idle ?v))
      (at end (assign (level ?v) (opens ?p)))))"""


def vans(actions, count, openings, near, far, metric):
    """The customers are `near` to the depot and `far` from each other."""
    customers = names("c", len(openings))
    objects = {"van": names("v", count), "place": ["depot", *customers]}
    init = ["(vacant depot) (= (driven) 0) (= (opens depot) 0)"]
    init += [f"(at {van} depot) (idle {van}) (= (level {van}) 0)" for van in objects["van"]]
    for one, opens in zip(customers, openings, strict=True):
        init.append(f"(todo {one}) (= (opens {one}) {opens})")
        init.append(f"(= (way depot {one}) {near}) (= (way {one} depot) {near})")
        init += [f"(= (way {one} {other}) {far})" for other in customers]
    goals = [f"(done {one})" for one in customers] + [f"(at {v} depot)" for v in objects["van"]]
    return task_of(VANS.replace("MORE", actions), objects, init, goals, f"minimize {metric}")


def test_routes_take_turns_at_a_dock_that_is_held_over_several_steps():
    """Each van makes two trips of 41. In between it docks for 7, and the last waits for two."""
    plan_with_value(vans(DOCKING, 3, [0] * 6, 20, 40, "(total-time)"), "routing", 82 + 3 * 7)


def test_routes_may_keep_the_time_in_a_number():
    plan = plan_with_value(vans(WAITING, 2, [30, 10, 20], 3, 2, "(driven)"), "routing", 10)
    assert any(step.startswith("(wait") for _, step, _ in plan)
