"""The search in time, on tasks with continuous change, processes, events or constraints."""

from threading import Event

import pytest
from cpu_times import VAL, assert_that_val_accepts
from hybrid_samples import (
    BATTERIES,
    DESCENT,
    LANDER,
    PICKY_ROBOT,
    SOLAR,
    TANKS,
    THERMOSTAT,
    TRICKLE_CHARGER,
    lamp,
    robots,
    sample,
)

from sofai.core import Budget, Context, GaveUp, OutOfTime
from sofai.pddl import load, loads
from sofai.planning.slow._search import Search
from sofai.planning.slow._simulation import SimulationSession

AMPLE = 60.0
SAMPLES = {
    "lander": LANDER,
    "descent": DESCENT,
    "lamp": lamp(6),
    "thermostat": THERMOSTAT,
    "batteries": BATTERIES,
    "solar": SOLAR,
    "tanks": TANKS,
    "sliding": TRICKLE_CHARGER,
    "robots": robots(2, 6),
    "preferences": PICKY_ROBOT,
}
# VAL cannot integrate a quotient, two fluents that feed each other, or a decay with a source.
WITHIN_VAL = ["lamp", "solar", "tanks", "robots", "preferences"]
FILLING = """(:predicates (spilt)) (:functions (level))
    (:durative-action fill :parameters () :duration (<= ?duration 100) :condition (and)
      :effect (increase (level) (* #t 2)))
    (:event spill :parameters () :precondition (and (not (spilt)) (> (level) 10))
      :effect (spilt))"""


def session_for(task, **options):
    return SimulationSession(task, Search(**options))


def next_plan(session, hint=None):
    return session.resume(Context(Budget(AMPLE), hint)).answer


@pytest.mark.parametrize("name", SAMPLES)
def test_its_plans_are_valid_at_each_tolerance(name):
    task = loads(*SAMPLES[name])
    plan = next_plan(session_for(task))
    for tolerance in (0.001, 0.01):
        assert task.validate(plan.text(), tolerance=tolerance).value == pytest.approx(plan.cost)
        assert task.validate(plan.text(), tolerance=tolerance).valid


@pytest.mark.skipif(not VAL, reason="needs VAL's Validate on PATH")
@pytest.mark.parametrize("name", WITHIN_VAL)
def test_val_accepts_its_plans(name, tmp_path):
    paths = tmp_path / "domain", tmp_path / "problem"
    for path, text in zip(paths, SAMPLES[name], strict=True):
        path.write_text(text)
    assert_that_val_accepts(*paths, next_plan(session_for(load(*paths))).text())


@pytest.mark.parametrize("name", SAMPLES)
def test_no_step_of_a_plan_is_needless(name):
    task = loads(*SAMPLES[name])
    plan = next_plan(session_for(task))
    steps = plan.steps()
    for place in range(len(steps)):
        shorter = task.validate(steps[:place] + steps[place + 1 :])
        assert not shorter.valid or shorter.value > plan.cost


def test_each_plan_is_cheaper_than_the_one_before():
    session = session_for(loads(*PICKY_ROBOT))
    costs = [next_plan(session).cost]
    while costs[-1] > 47:  # it must keep the dear preference, and give up the cheap one
        costs.append(next_plan(session).cost)
    assert costs == sorted(set(costs), reverse=True)


def test_a_duration_is_as_short_as_the_goal_allows():
    task = loads(*sample(FILLING, "(:init (= (level) 0)) (:goal (>= (level) 7))"))
    assert next_plan(session_for(task)).steps() == ["0.000: (fill) [3.500]"]


def test_a_metric_is_raised_until_just_before_an_event():
    problem = "(:init (= (level) 0)) (:goal (not (spilt))) (:metric maximize (level))"
    session = session_for(loads(*sample(FILLING, problem)))
    while (plan := next_plan(session)).cost < 9.99:
        continue
    assert plan.cost <= 10


def test_it_goes_right_up_to_an_event_if_it_must():
    problem = "(:init (= (level) 0)) (:goal (and (>= (level) 10) (not (spilt))))"
    assert next_plan(session_for(loads(*sample(FILLING, problem)))).cost == 5


def test_it_must_beat_a_valid_hint():
    task = loads(*robots(1, 2))
    hint = "0: (recharge r0 p0) [7]\n8: (drive r0 p0 p1) [6]\n15: (look r0 p1) [3]"
    plan = next_plan(session_for(task), hint)
    assert plan.steps() == ["0.000: (drive r0 p0 p1) [6.000]", "6.000: (look r0 p1) [3.000]"]


def test_it_plans_around_running_steps():
    task = loads(*robots(2, 5)).after("0: (drive r0 p0 p2) [10]\n0: (recharge r1 p0) [8]", 4)
    plan = next_plan(session_for(task))
    assert task.validate(plan.text()).valid


def test_pauses_do_not_change_its_plans():
    task = loads(*robots(2, 8))
    session = session_for(task, seed=3)
    steady = next_plan(session_for(task, seed=3))
    plan = None
    while plan is None or plan.cost > steady.cost:
        try:
            plan = session.resume(Context(Budget(0.0005))).answer
        except OutOfTime:
            continue
    assert plan.cost == steady.cost


def test_it_gives_up_and_proves_nothing():
    domain = FILLING.replace("(<= ?duration 100)", "(= ?duration 3)")
    problem = "(:init (= (level) 0)) (:goal (and (>= (level) 11) (not (spilt))))"
    with pytest.raises(GaveUp, match="run out of plans"):
        next_plan(
            session_for(
                loads(*sample(domain.replace("(and)", "(at start (not (spilt)))"), problem))
            )
        )


def test_it_keeps_its_deadline_and_its_memory_limit():
    task = loads(LANDER[0].replace("(<= (speed) 3)", "(<= (speed) -300)"), LANDER[1])
    stop = Event()
    stop.set()
    with pytest.raises(OutOfTime):
        session_for(task).resume(Context(Budget(AMPLE, stop=stop)))
    with pytest.raises(GaveUp, match="memory limit of 1 MiB"):
        next_plan(session_for(loads(*robots(3, 400)), memory_limit=1))


def test_it_solves_the_public_problems(data):
    for problem in sorted((data / "hybrid").glob("*/*prob*.pddl")):
        task = load(problem.with_name("domain.pddl"), problem)
        assert task.validate(next_plan(session_for(task)).text()).valid, problem
