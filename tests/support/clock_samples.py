"""Small tasks in which the clock matters."""

from sofai.pddl import loads, loads_domain

ERRAND = """(define (domain errand)
  (:predicates (home) (at-shop) (shop-open) (bought))
  (:durative-action walk :parameters () :duration (= ?duration 10)
    :condition (at start (home))
    :effect (and (at start (not (home))) (at end (at-shop))))
  (:durative-action buy :parameters () :duration (= ?duration 5)
    :condition (and (at start (at-shop)) (over all (shop-open)))
    :effect (at end (bought))))"""

DOOR = """(define (domain door) (:predicates (away) (open) (outside) (inside)) (:functions (way))
  (:durative-action drive :parameters () :duration (= ?duration (way))
    :condition (at start (away)) :effect (and (at start (not (away))) (at end (outside))))
  (:durative-action hold-door :parameters () :duration (= ?duration 30)
    :condition (and) :effect (and (at start (open)) (at end (not (open)))))
  (:durative-action pass :parameters () :duration (= ?duration 10)
    :condition (and (at start (outside)) (over all (open)))
    :effect (and (at start (not (outside))) (at end (inside)))))"""
DOOR_PLAN = ["0: (drive) [24]", "24.01: (hold-door) [30]", "24.02: (pass) [10]"]

BATTERY = """(define (domain battery)
  (:predicates (idle) (in-time) (delivered)) (:functions (charge))
  (:durative-action recharge :parameters ()
    :duration (and (>= ?duration 10) (<= ?duration (* 4 (- 100 (charge)))))
    :condition (at start (idle))
    :effect (and (at start (not (idle))) (at end (idle))
                 (at end (increase (charge) (* 0.25 ?duration)))))
  (:durative-action deliver :parameters () :duration (= ?duration 60)
    :condition (and (at start (idle)) (at start (>= (charge) 25)) (at end (in-time)))
    :effect (and (at start (not (idle))) (at end (idle))
                 (at start (decrease (charge) 15)) (at end (delivered)))))"""


def errand(init="(at 12 (shop-open)) (at 20 (not (shop-open)))"):
    problem = f"(define (problem p) (:domain errand) (:init (home) {init}) (:goal (bought)))"
    return loads(ERRAND, problem)


def door():
    return loads_domain(DOOR).task(facts=["(away)"], values={"(way)": 24}, goals=["(inside)"])


def battery(init="(idle) (at 200 (not (in-time)))"):
    return loads(
        BATTERY,
        f"""(define (problem p) (:domain battery) (:init (= (charge) 20) (in-time) {init})
        (:goal (delivered)) (:metric minimize (total-time)))""",
    )


def start_of(line):
    return float(line.partition(":")[0])


def started(plan, time):
    """The lines of the steps that have started by then."""
    return [line for line in plan if start_of(line) <= time]


def with_free_durations(task):
    """The task in which a step may take any time, to judge what happened when steps ran late."""
    text, key = task.domain_text, ":duration"
    parts = text.split(key + " ")
    for number, part in enumerate(parts[1:], 1):
        depth = 0
        for end, character in enumerate(part, 1):  # noqa: B007
            depth += (character == "(") - (character == ")")
            if depth == 0:
                break
        parts[number] = "(>= ?duration 0)" + part[end:]
    return loads((key + " ").join(parts), task.problem_text)
