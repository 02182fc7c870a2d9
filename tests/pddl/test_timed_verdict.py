"""What the validator and `sofai-val` say of timed plans."""

import json
import pickle

import pytest
from timed_samples import BAKERY, BEST_PLAN, GATE, bakery

from sofai import InputError
from sofai.pddl import _val, loads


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
