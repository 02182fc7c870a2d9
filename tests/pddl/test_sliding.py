"""Rates that switch without end at a boundary, against their limit and against small steps."""

import math
import operator
import random
from functools import reduce

import pytest
from hybrid_samples import TRICKLE_CHARGER, event, process, sample
from interpreter import parse

from sofai.pddl import loads

FLUENTS = ("x", "y", "z", "t")
IDLE = "(:action idle :parameters () :precondition (and) :effect (and))"
CLOCK = ("(and)", {"t": 1})
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    ">=": operator.ge,
    ">": operator.gt,
}
STEP = 0.0005


def task_of(processes, initial, more=""):
    """A process is its condition and its rates. The fluents that `initial` leaves out are 0."""
    schemas = [process(f"p{n}", needs, **rates) for n, (needs, rates) in enumerate(processes)]
    functions = " ".join(f"({name})" for name in FLUENTS)
    values = " ".join(f"(= ({name}) {initial.get(name, 0)})" for name in FLUENTS)
    domain = f"(:predicates (p)) (:functions {functions}) {IDLE} {' '.join(schemas)} {more}"
    reads_all = " ".join(f"(< ({name}) 1000000)" for name in FLUENTS)
    return loads(*sample(domain, f"(:init {values}) (:goal (and {reads_all}))"))


def values_at(task, time, plan=""):
    values = task.after(plan, time).initial_state.values
    return {name: values[f"({name})"] for name in FLUENTS if f"({name})" in values}


def function_of(formula):
    if not isinstance(formula, tuple):
        number = float(formula)
        return lambda values: number
    head, *parts = formula
    if head in FLUENTS:
        return operator.itemgetter(head)
    functions = [function_of(part) for part in parts]
    if head == "and":
        return lambda values: all(each(values) for each in functions)
    return lambda values: reduce(OPERATORS[head], [each(values) for each in functions])


def assert_agrees_with_small_steps(processes, initial, time):
    terms = [
        (function_of(parse(needs)), name, function_of(parse(f"(+ {rate})")))
        for needs, rates in processes
        for name, rate in rates.items()
    ]
    values = {name: initial.get(name, 0) for name in FLUENTS}
    for _ in range(round(time / STEP)):
        before = dict(values)
        for is_on, name, rate in terms:
            if is_on(before):
                values[name] += STEP * rate(before)
    found = values_at(task_of(processes, initial), time)
    assert found == pytest.approx({name: values[name] for name in found}, abs=0.03), processes


CASES = {
    "a constant leak": ([("(< (x) 2)", {"x": 3, "y": 6}), ("(and)", {"x": -1})], {}),
    "a leak that outgrows the filling": (
        [("(<= (x) 2)", {"x": 3, "y": 1}), ("(and)", {"x": "(* -0.5 (t) (t))"}), CLOCK],
        {"x": 2},
    ),
    "a leak that turns into a source": (
        [("(< (x) 2)", {"x": 3, "y": "(t)"}), ("(and)", {"x": "(- (t) 2)"}), CLOCK],
        {"x": 2},
    ),
    "a filling that fades": (
        [("(< (x) 2)", {"x": "(/ 3 (+ 1 (t)))", "y": 1}), ("(and)", {"x": "(* -0.5 (x))"}), CLOCK],
        {"x": 2},
    ),
    "a heater and a cooler that are written differently": (
        [("(< (x) 1)", {"x": 3, "y": 1}), ("(<= 0 (- (* 2 (x)) 2))", {"x": -1, "z": 1})],
        {},
    ),
    "a boundary that moves": ([("(< (x) (* (t) (t)))", {"x": 4, "y": 1}), CLOCK], {}),
    "a circle": (
        [
            ("(and)", {"x": "(- (* 0.2 (x)) (y))", "y": "(+ (x) (* 0.2 (y)))"}),
            ("(> (+ (* (x) (x)) (* (y) (y))) 1)", {"x": "(* -1 (x))", "z": 1, "y": "(* -1 (y))"}),
        ],
        {"x": 0.9},
    ),
    "a tank that feeds another": (
        [
            ("(< (x) 1)", {"x": 4, "z": 1}),
            ("(< (y) 1)", {"x": -2, "y": 2}),
            ("(and)", {"y": "(* -0.7 (t))"}),
            CLOCK,
        ],
        {},
    ),
    "a switch that acts through the share of another": (
        [
            ("(< (y) 0)", {"x": 0.8, "y": 1.6, "z": 1}),
            ("(<= (x) 1)", {"y": -1}),
            ("(and)", {"x": -0.3, "y": 0.1}),
        ],
        {"x": 1},
    ),
    "two boundaries of which only the later can hold": (
        [
            ("(< (x) 0)", {"x": 2.9, "y": 1.7}),
            ("(<= (y) 0)", {"x": 2.9, "y": 1.4, "z": 1}),
            ("(and)", {"x": -0.7, "y": -0.7}),
        ],
        {"y": 0.3},
    ),
    "a boundary that is crossed while another holds": (
        [
            ("(<= (x) 1)", {"x": 1.85, "y": -0.2}),
            ("(and (< (y) 0) (< (x) 1))", {"x": 0.5, "y": 1, "z": 1}),
            ("(> (y) 0)", {"x": -0.8, "y": -1}),
            ("(and)", {"x": 0.5, "y": 0.1}),
        ],
        {},
    ),
    **{
        f"a pump between an empty and a full tank, with an inflow of {inflow}": (
            [
                ("(and (> (x) 0) (< (y) 1))", {"x": -3, "y": 3, "z": 1}),
                ("(and)", {"x": inflow, "y": -1}),
            ],
            {"y": 1},
        )
        for inflow in (0.5, 1, 2)
    },
}


@pytest.mark.parametrize("name", CASES)
def test_sliding_is_the_limit_of_small_steps(name):
    assert_agrees_with_small_steps(*CASES[name], time=4)


@pytest.mark.parametrize("seed", range(20))
def test_random_switches_agree_with_small_steps(seed):
    rng = random.Random(seed)

    def rate():
        return round(rng.uniform(1, 3), 2)

    processes = [CLOCK, ("(and)", {"x": f"(- {rate()} (t))", "y": f"(- (* 0.3 (x)) {rate()})"})]
    for name in "xy":
        below, above = rng.choice(("<", "<=")), rng.choice((">", ">="))
        processes.append((f"({below} ({name}) 1)", {name: rate(), "z": rate()}))
        processes.append((f"({above} ({name}) {rng.choice((1, 1.5))})", {name: -rate()}))
    assert_agrees_with_small_steps(processes, {"x": 1, "y": 1}, time=4)


def test_the_share_is_exact_and_the_value_does_not_drift():
    swing = ("(and)", {"y": "(z)", "z": "(- 0 (y))", "x": "(- (y) 2)"})
    past = event("past", "(and (not (p)) (> (x) 5))", "(and (p) (assign (t) 0))")
    task = task_of([swing, ("(< (x) 5)", {"x": 4, "t": 4})], {"x": 5, "y": 1}, past)
    values = values_at(task, 1000)
    assert values["x"] == 5
    assert values["t"] == pytest.approx(2000 - math.sin(1000), abs=1e-8)


def test_a_conditional_effect_of_a_step_slides():
    work = """(:durative-action work :parameters () :duration (= ?duration 6) :condition (and)
        :effect (when (over all (< (x) 2))
          (and (increase (x) (* #t 3)) (increase (y) (* #t 1)))))"""
    task = task_of([("(and)", {"x": -1})], {}, work)
    values = values_at(task, 7, "0: (work) [6]")
    assert (values["x"], values["y"]) == pytest.approx((1, 1 + 5 / 3))


def test_each_robot_slides_on_its_own():
    domain = f"""(:types robot) (:functions (level ?r - robot) (need ?r - robot) (bill)) {IDLE}
        (:process charge :parameters (?r - robot) :precondition (< (level ?r) 9)
          :effect (and (increase (level ?r) (* #t 50)) (increase (bill) (* #t 100))))
        (:process drain :parameters (?r - robot) :precondition (and)
          :effect (decrease (level ?r) (* #t (need ?r))))"""
    needs = range(1, 61)
    robots = " ".join(f"r{need}" for need in needs)
    values = " ".join(f"(= (level r{need}) 9) (= (need r{need}) {need})" for need in needs)
    problem = f"""(:objects {robots} - robot) (:init (= (bill) 0) {values})
        (:goal (= (level r50) 9)) (:metric minimize (bill))"""
    verdict = loads(*sample(domain, problem)).validate("10: (idle)")
    assert verdict.valid
    assert verdict.value == pytest.approx(10 * sum(2 * min(need, 50) for need in needs))


def test_steps_see_the_value_on_the_boundary():
    domain, problem = TRICKLE_CHARGER
    plan = "0: (do a) [10]\n11: (do b) [10]"
    assert loads(domain, problem).validate(plan).valid
    strict = domain.replace("(>= (level) 100)", "(< (level) 100)")
    assert loads(strict, problem).validate(plan).cause == "unmet-precondition"


def test_a_rate_that_depends_on_two_sliding_boundaries_is_a_fault():
    processes = [
        ("(< (x) 0)", {"x": 2}),
        ("(< (y) 0)", {"y": 3}),
        ("(and)", {"x": -1, "y": -1}),
        ("(and (< (x) 0) (< (y) 0))", {"z": 1}),
    ]
    verdict = task_of(processes, {}).validate("1: (idle)")
    assert verdict.cause == "faulty-dynamics"
    assert "no definite share of the time" in verdict.reason
