"""What `check` and a solve without a plan say of processes and events."""

import hybrid_samples
import pytest
from hybrid_samples import event, process, sample

from sofai.pddl import loads
from sofai.pddl._check import check_texts
from sofai.planning import Planner

SYMBOLS = "(:predicates (p) (q) (done)) (:functions (x))"
FINISH = "(:action finish :parameters () :precondition (>= (x) 5) :effect (done))"
CLOCK = process("tick", "(and)", x=1)
ENDLESS = "no effect of the event 'ring' can make its precondition false"


def texts_of(schemas, goal="(done)"):
    return sample(f"{SYMBOLS} {FINISH} {schemas}", f"(:init (= (x) 0)) (:goal {goal})")


def warnings_of(domain, *problems):
    findings = check_texts(domain, problems)
    return "\n".join(each.message for each in findings if each.severity == "warning")


def reason_of(texts):
    return Planner(threads=1).solve(loads(*texts), time_limit=0.5).reason


def test_a_fault_that_needs_no_step_is_told_as_the_validator_tells_it():
    texts = texts_of(CLOCK + event("ring", "(>= (x) 3)", "(increase (x) 1)"))
    fault = loads(*texts).validate("6: (finish)").reason.removeprefix("The plan ")
    assert "time 3: the event (ring) still fires" in fault
    assert warnings_of(*texts) == f"if no step is taken, the task {fault[:-1]}"
    reason = reason_of(texts)
    assert f"If no step is taken, the task {fault}" in reason
    assert "--time-limit" not in reason


def test_an_endless_event_is_told_even_if_only_a_step_sets_it_off():
    start = "(:action start :parameters () :precondition (and) :effect (p))"
    texts = texts_of(start + process("tick", "(p)", x=1) + event("ring", "(>= (x) 3)", "(q)"))
    assert ENDLESS in warnings_of(texts[0])
    assert ENDLESS[1:] in reason_of(texts)


@pytest.mark.parametrize(
    ("condition", "effect", "is_endless"),
    [
        ("(p)", "(p)", True),
        ("(not (p))", "(not (p))", True),
        ("(p)", "(and (q) (assign (x) 0))", True),
        ("(p)", "(when (q) (not (p)))", False),
        ("(and (q) (not (p)))", "(p)", False),
        ("(or (p) (> (* 2 (x)) 1))", "(assign (x) 0)", False),
    ],
)
def test_an_event_must_be_able_to_falsify_its_precondition(condition, effect, is_endless):
    domain, _ = texts_of(event("ring", condition, effect))
    assert (ENDLESS in warnings_of(domain)) == is_endless


def test_growth_that_a_plan_can_outrun_is_no_mistake():
    assert warnings_of(*texts_of(process("grow", "(and)", x="(+ 1 (x))"))) == ""


@pytest.mark.parametrize("name", ["LANDER", "DESCENT", "THERMOSTAT", "SOLAR", "TRICKLE_CHARGER"])
def test_correct_files_get_no_warning(name):
    assert warnings_of(*getattr(hybrid_samples, name)) == ""


@pytest.mark.parametrize(
    ("schemas", "words"),
    [
        (
            event("ring", "(and (q) (not (p)))", "(and (p) (assign (x) 9))"),
            "The event (ring) would change that, but it needs (q)",
        ),
        (process("tick", "(q)", x=1), "The process (tick) would change that, but it needs (q)"),
    ],
)
def test_events_and_processes_go_by_their_own_names(schemas, words):
    texts = texts_of(schemas)
    assert words in warnings_of(*texts)
    assert words in reason_of(texts)
