"""Steps with equal time stamps happen at once, also in a task without durative actions."""

import pytest

from sofai.pddl import _val, loads
from sofai.pddl._internal import check_plan

DOMAIN = """(define (domain door) (:predicates (shut) (open) (inside) (heard))
  (:action unlatch :parameters () :precondition (shut) :effect (and (not (shut)) (open)))
  (:action knock :parameters () :precondition (shut) :effect (heard))
  (:action shout :parameters () :precondition (and) :effect (heard))
  (:action enter :parameters () :precondition (open) :effect (inside)))"""
PROBLEM = "(define (problem p) (:domain door) (:init (shut)) (:goal (inside)))"


@pytest.mark.parametrize(
    ("plan", "cause", "step"),
    [
        ("0: (unlatch)\n0: (enter)", "unmet-precondition", 2),
        ("0: (knock)\n0.0: (unlatch)\n1: (enter)", "interference", 2),
        ("0: (unlatch)\n0: (enter)\nthe end", "unmet-precondition", 2),
        ("0: (unlatch)\n0: (shout)\n1: (leave)", "unknown-action", 3),
        ("0: (unlatch)\n0: (shout)", "unmet-goals", None),
    ],
)
def test_they_may_neither_depend_on_each_other_nor_interfere(plan, cause, step):
    task = loads(DOMAIN, PROBLEM)
    for verdict in (task.validate(plan), *task.validate_many([plan])):
        assert (verdict.valid, verdict.cause, verdict.failed_step) == (False, cause, step)


def test_the_reason_says_that_they_happen_at_once():
    assert loads(DOMAIN, PROBLEM).validate("0: (unlatch)\n0: (enter)").reason == (
        "Step 2, (enter), cannot be applied at time 0: it needs (open), "
        "and steps with equal stamps happen at once."
    )


@pytest.mark.parametrize("metric", ["", "(:metric minimize (total-time))"])
def test_each_of_them_counts_in_the_value(metric):
    task = loads(DOMAIN, f"{PROBLEM[:-1]} {metric})")
    assert task.validate("7: (enter)\n0: (unlatch)\n0: (shout)").value == 3


def test_the_planner_takes_them_in_order_and_drops_the_stamps():
    checked = check_plan(loads(DOMAIN, PROBLEM), "0: (unlatch)\n0: (enter)")
    assert (checked.valid, checked.plan.steps()) == (True, ["(unlatch)", "(enter)"])


@pytest.mark.parametrize(
    ("stamp", "own_status", "val_status"), [("0", 1, 1), ("0.001", 0, 1), ("0.002", 0, 0)]
)
def test_the_commands_go_by_their_tolerances(stamp, own_status, val_status, run_sofai, tmp_path):
    files = {"domain": DOMAIN, "problem": PROBLEM, "plan": f"0: (unlatch)\n{stamp}: (enter)"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    paths = [str(tmp_path / name) for name in files]
    assert run_sofai("validate", *paths) == own_status
    for flags, status in [([], val_status), (["-v"], val_status), (["-t", "0.001"], own_status)]:
        with pytest.raises(SystemExit) as stopped:
            _val.main([*flags, *paths])
        assert stopped.value.code == status
