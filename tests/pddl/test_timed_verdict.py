"""What the validator and `sofai-val` say of timed plans."""

import json
import pickle

import pytest
from timed_samples import BAKERY, BEST_PLAN, GATE, bakery

from sofai import InputError
from sofai.pddl import _val, loads
from sofai.planning import Planner


def changed(index, line):
    return [*BEST_PLAN[:index], line, *BEST_PLAN[index + 1 :]]


def test_the_value_is_the_makespan_in_any_order_of_lines():
    task = bakery()
    assert {"durative-actions", "timed-initial-literals"} <= task.features
    plans = [BEST_PLAN, BEST_PLAN[::-1], "\r\n".join(BEST_PLAN).upper().replace(" [", "[")]
    assert [verdict.value for verdict in task.validate_many(plans)] == [48] * 3
    assert bakery(("(:metric minimize (total-time))", "")).validate(BEST_PLAN).value == 48


@pytest.mark.parametrize(("before", "after"), [("[", "])"), ("[D:", "; C:0.1000]")])
def test_plans_are_read_as_lpg_saves_and_prints_them(before, after):
    plan = "\n".join(BEST_PLAN).upper().replace("[", before).replace("]", after)
    assert bakery().validate(plan).value == 48


@pytest.mark.parametrize(
    ("plan", "cause", "step", "time", "words"),
    [
        (
            changed(1, "4: (shape ada spelt) [5]"),
            "unmet-precondition",
            2,
            4,
            "cannot start at time 4: it needs (idle ada)",
        ),
        (
            changed(2, "7: (bake left rye) [40]"),
            "unmet-precondition",
            3,
            7,
            "it needs (power) over all",
        ),
        (
            changed(5, "60: (bake right roll) [12]"),
            "unmet-precondition",
            6,
            70,
            "cannot go on after time 70",
        ),
        (changed(2, "8: (bake left rye) [39]"), "wrong-duration", 3, 8, "40"),
        (changed(1, "0: (shape ada spelt) [5]"), "interference", 2, 0, "(idle ada)"),
        (changed(2, "8: (bake left rye)"), "missing-time", 3, None, "duration"),
        (changed(2, "(bake left rye) [40]"), "missing-time", 3, None, "time"),
        (changed(2, "8: (bake left ry) [40]"), "unknown-object", 3, None, "Did you mean 'rye'?"),
        (BEST_PLAN[:-1], "unmet-goals", None, None, "(baked roll)"),
    ],
)
def test_a_verdict_names_the_time_the_step_and_the_fault(plan, cause, step, time, words):
    verdict = bakery().validate(plan)
    assert (verdict.cause, verdict.failed_step, verdict.time) == (cause, step, time)
    assert words in str(verdict)
    assert verdict.to_json()["time"] == time
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_the_tolerance_covers_durations_and_merges_close_happenings():
    task = bakery()
    rough = changed(2, "8: (bake left rye) [40.005]")
    assert not task.validate(rough)
    assert task.validate(rough, tolerance=0.01)
    assert task.validate_many([rough], tolerance=0.01)[0]
    assert task.validate(BEST_PLAN, tolerance=0.1).failed_step == 2


@pytest.mark.parametrize("tolerance", [-1, float("nan"), float("inf")])
def test_a_bad_tolerance_is_refused(tolerance):
    with pytest.raises(InputError, match="tolerance"):
        bakery().validate(BEST_PLAN, tolerance=tolerance)


@pytest.mark.parametrize(("start", "valid"), [(0, True), (3, True), (3.5, False)])
def test_an_invariant_need_not_hold_at_the_ends_of_its_step(start, valid):
    assert loads(*GATE).validate(f"0: (hold) [5]\n{start}: (enter) [2]").valid == valid


def test_stepping_takes_a_durative_action_whole():
    task = bakery()
    assert "(shape ada rye)" in task.applicable_actions(task.initial_state)
    state = task.apply(task.initial_state, "(shape ada rye)")
    assert {"(idle ada)", "(shaped rye)"} <= state.facts


def test_a_changed_or_pickled_task_keeps_its_timed_literals():
    task = bakery().replace(values={"(baking-time roll)": 12})
    late = changed(5, "60: (bake right roll) [12]")
    for each in (task, pickle.loads(pickle.dumps(task))):
        assert (each.validate(BEST_PLAN).value, each.validate(late).time) == (48, 70)


def test_the_commands_take_a_tolerance(run_sofai, capsys, tmp_path):
    plan = tmp_path / "plan"
    plan.write_text("\n".join(changed(2, "8: (bake left rye) [40.005]")))
    assert run_sofai("validate", *BAKERY, plan, "--json") == 1
    assert json.loads(capsys.readouterr().out)["cause"] == "wrong-duration"
    assert run_sofai("validate", *BAKERY, plan, "--tolerance", "0.01") == 0
    for flags, status, words in [
        ([], 0, "Final value: 48.005"),
        (["-v", "-t", "0.001"], 1, "at time 8"),
    ]:
        with pytest.raises(SystemExit) as stopped:
            _val.main([*flags, *map(str, BAKERY), str(plan)])
        assert stopped.value.code == status
        assert words in capsys.readouterr().out


HATCH = """(define (domain hatch) (:requirements :timed-initial-literals :numeric-fluents)
  (:predicates (open) (out)) (:functions (price))
  (:action leave :parameters () :precondition (open) :effect (out)))"""


def hatch(init):
    return f"(define (problem p) (:domain hatch) (:init (open) {init}) (:goal (out)))"


@pytest.mark.parametrize("plan", ["1: (leave)", "3: (leave)"])
@pytest.mark.parametrize(
    "literals", [("(open)", "(not (open))"), ("(= (price) 1)", "(= (price) 2)")]
)
def test_timed_literals_that_interfere_fail_every_plan(literals, plan, tmp_path, capsys):
    one, other = (f"(at 2 {literal})" for literal in literals)
    verdict = loads(HATCH, hatch(one + other)).validate(plan)
    assert (verdict.valid, verdict.cause, verdict.failed_step) == (False, "interference", None)
    assert (verdict.time, verdict.correctness) == (2, 0)
    assert f"the timed literals {one} and {other} interfere" in verdict.reason
    files = {"domain": HATCH, "problem": hatch(one + other), "plan": plan}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit) as stopped:
        _val.main(["-v", *(str(tmp_path / name) for name in files)])
    assert stopped.value.code == 1
    assert "Plan failed to execute" in capsys.readouterr().out


def test_timed_literals_that_are_too_close_for_val_get_a_warning():
    (warning,) = loads(HATCH, hatch("(at 2 (not (open))) (at 2.001 (open))")).warnings
    assert "(at 2 (not (open))) and (at 2.001 (open)) interfere, so VAL rejects" in warning
    assert loads(HATCH, hatch("(at 2 (not (open))) (at 2.002 (open))")).warnings == []


def test_a_timed_literal_may_be_repeated():
    assert loads(HATCH, hatch("(at 2 (open)) (at 2 (open))")).validate("3: (leave)")


def test_a_plain_action_is_printed_with_the_duration_0():
    result = Planner(s1="none", s2="search").solve(loads(HATCH, hatch("(at 9 (not (open)))")), 20)
    assert result.plan == ["0.000: (leave) [0.000]"]


JOBS = """(define (domain jobs) (:requirements :durative-actions :adl :numeric-fluents)
  (:predicates (power) (stopped ?j) (clean ?j) (done ?j) (praised ?j) (usable)) (:functions (heat))
  (:derived (usable) (power))
  (:durative-action run :parameters (?j) :duration (<= ?duration 1000)
    :condition (over all (and (usable) (not (stopped ?j)) (< (heat) ?duration)))
    :effect (and (at end (done ?j)) (when (over all (clean ?j)) (at end (praised ?j)))))
  (:action cut :parameters () :effect (not (power)))
  (:action stop :parameters (?j) :effect (stopped ?j))
  (:action soil :parameters (?j) :effect (not (clean ?j)))
  (:action wipe :parameters (?j) :effect (clean ?j))
  (:action warm :parameters () :effect (increase (heat) 700)))"""


@pytest.mark.parametrize(
    ("more", "failed_step", "unmet_goals"),
    [
        ([], None, []),
        (["200: (cut)"], 1, None),
        (["200: (stop j7)"], 8, None),
        (["200: (warm)"], 41, None),
        (["540: (warm)", "1007: (stop j7)", "1099: (cut)"], None, []),
        (["200: (soil j7)", "300: (wipe j7)"], None, ["(praised j7)"]),
    ],
)
def test_invariants_hold_through_many_happenings(more, failed_step, unmet_goals):
    jobs = [f"j{number}" for number in range(100)]
    task = loads(
        JOBS,
        f"""(define (problem p) (:domain jobs) (:objects {" ".join(jobs)})
          (:init (power) (= (heat) 0) {" ".join(f"(clean {job})" for job in jobs)})
          (:goal (and (done j99) (praised j7) (praised j8))))""",
    )
    plan = [f"{at}: (run {job}) [{500 if at == 40 else 1000}]" for at, job in enumerate(jobs)]
    verdict = task.validate(plan + more)
    assert verdict.failed_step == failed_step
    if failed_step is None:
        assert verdict.unmet_goals == unmet_goals
    else:
        assert verdict.time == 200
