"""`solve(previous=...)` keeps a plan, then repairs it, and only then plans afresh."""

import random
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, seed, settings, strategies
from random_tasks import tasks
from warehouses import BATTERY_DOMAIN, atoms, run_episode, warehouse

from sofai import InputError
from sofai.core import Proposal
from sofai.pddl import loads
from sofai.pddl._derive import random_walk
from sofai.pddl._internal import compiled, domain_key
from sofai.planning import Planner, _replanning, domains

START = ["(robot_at r0 a0)", "(robot_at r1 c0)", "(free r0)", "(free r1)"]
START += ["(tote_at t0 a3)", "(tote_at t1 c3)", "(tote_at t2 b2)"]
GOALS = ["(tote_at t0 a0)", "(tote_at t1 c0)"]
TASK = warehouse(START, GOALS)


def drive(robot, route):
    return [f"(move {robot} {start} {end})" for start, end in pairwise(route.split())]


def fetch(robot, tote, route):
    home, *_, shelf = waypoints = route.split()
    back = drive(robot, " ".join(reversed(waypoints)))
    pick, place = f"(pick {robot} {tote} {shelf})", f"(place {robot} {tote} {home})"
    return [*drive(robot, route), pick, *back, place]


R0, R1 = fetch("r0", "t0", "a0 a1 a2 a3"), fetch("r1", "t1", "c0 c1 c2 c3")
PLAN = [step for pair in zip(R0, R1, strict=True) for step in pair]  # the robots take turns


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """On a busy machine, the usual wait would not do for finishing a repair."""
    monkeypatch.setattr(_replanning, "_MOST_FINISHING_SECONDS", 30)


def replan(task, previous, **options):
    planner = Planner(**{"s1": "none", "s2": "search", "improve": "off"} | options)
    result = planner.solve(task, 60, previous)
    assert task.validate(result.plan).valid, result.trace
    return result


def after(task, steps):
    state = task.initial_state
    for step in steps:
        state = task.apply(state, step)
    return task.replace(state=state)


def steps_of(robot, plan):
    return [step for step in plan if f" {robot} " in step]


@pytest.mark.parametrize("taken", [0, 1, 7, len(PLAN)])
def test_what_is_left_of_a_plan_is_kept(taken):
    for previous in (PLAN, PLAN[taken:], "\n".join(PLAN).upper()):
        result = replan(after(TASK, PLAN[:taken]), previous)
        assert (result.plan, result.solver, result.system) == (PLAN[taken:], "previous", 1)
        assert result.cost == after(TASK, PLAN[:taken]).validate(PLAN[taken:]).value


def test_a_kept_plan_gives_way_only_to_a_cheaper_one():
    long_way = fetch("r0", "t0", "a0 b0 b1 b2 b3 b4 a4 a3") + R1
    assert replan(TASK, long_way).plan == long_way
    assert replan(TASK, long_way, improve="full").cost == 20
    best = replan(TASK, PLAN, improve="full")
    assert (best.plan, best.optimal) == (PLAN, True)


@pytest.mark.parametrize("taken", [0, 2])
def test_a_blocked_aisle_is_driven_round_and_the_other_robot_goes_on(taken):
    task = after(TASK, PLAN[:taken]).replace(add=["(blocked a2)"])
    result = replan(task, PLAN)
    assert result.solver == "repair"
    assert steps_of("r1", result.plan) == R1[taken // 2 :]
    round_trip = fetch("r0", "t0", "a0 b0 b1 b2 b3 b4 a4 a3")
    assert steps_of("r0", result.plan) == drive("r0", "a1 a0")[:taken] + round_trip


@pytest.mark.parametrize(
    "change",
    [
        {"remove": ["(robot_at r0 a0)"], "add": ["(robot_at r0 b3)"]},
        {"remove": ["(tote_at t0 a3)"], "add": ["(tote_at t0 b4)"]},
        {"remove": ["(connected a1 a2)"]},
        {"goals": ["(tote_at t0 a4)", GOALS[1]]},
        {"goals": [*GOALS, "(tote_at t2 a4)"]},
        {"objects": {"waypoint": [w for w in TASK.objects["waypoint"] if w != "a1"]}},
        {"goals": [f"(or {goal} (blocked a0))" for goal in GOALS], "add": ["(blocked a2)"]},
    ],
    ids=["robot moved", "tote moved", "one way", "new place", "new order", "waypoint gone", "or"],
)
def test_a_repair_leaves_the_rest_of_the_plan_alone(change):
    result = replan(TASK.replace(**change), PLAN)
    assert (result.solver, result.warnings) == ("repair", ())
    assert steps_of("r1", result.plan)[: len(R1)] == R1


def test_a_repair_turns_off_in_time_to_charge():
    batteries = {"(battery r0)": 4, "(battery r1)": 30}
    task = warehouse([*START, "(charger b0)"], GOALS, BATTERY_DOMAIN, batteries)
    result = replan(task, PLAN, s1="cases", s2="none")
    assert steps_of("r0", result.plan) == [
        "(move r0 a0 b0)",
        "(charge r0 b0)",
        "(move r0 b0 a0)",
        *R0,
    ]


def test_planning_starts_afresh_when_nothing_is_of_use():
    assert replan(TASK, drive("r0", "b0 b1")).plan
    assert replan(TASK, []).solver in ("search", "repair")
    walled_in = TASK.replace(add=["(blocked a2)", "(blocked a4)"])
    assert Planner(s2="search").solve(walled_in, 60, PLAN).status == "unsolvable"


def test_a_model_finishes_a_repair():
    task = loads(domains.domain_text("ferry"), domains.generate("ferry", 12))
    options = {"s1": "plansformer", "s2": "none"}
    plan = replan(task.replace(goals=task.goals[:6]), None, **options).plan
    result = replan(task, plan, **options)
    assert result.solver == "repair"
    assert result.plan[: len(plan) - 1] == plan[:-1]


def test_a_previous_plan_that_is_no_plan():
    result = replan(TASK, ["(fly r0 a0 a3)", *PLAN])
    assert result.plan == PLAN
    assert "'(fly r0 a0 a3)'" in result.warnings[0]
    with pytest.raises(InputError, match="a plan is text or a list"):
        replan(TASK, 7)


def test_the_states_along_a_kept_plan_are_not_stored(tmp_path):
    planner = Planner(s2="search", memory=tmp_path, improve="off")
    answers = run_episode(planner, TASK, random.Random(0), 60, mishaps=0)
    assert answers["previous"] >= len(PLAN)
    assert len(planner._memory.episodes.latest(domain_key(TASK), 99)) == 1


@pytest.mark.parametrize(("improve", "episodes"), [("off", 15), ("auto", 2)])
def test_a_loop_reaches_the_goal_through_mishaps(improve, episodes):
    planner = Planner(s2="search", improve=improve)
    repairs = 0
    for episode in range(episodes):
        repairs += run_episode(planner, TASK, random.Random(episode), 60, mishaps=12)["repair"]
    assert repairs > 0 or improve == "auto"


def test_a_loop_ends_although_steps_are_free():
    free = TASK.replace(values=dict.fromkeys(TASK.initial_state.values, 0))
    plan = drive("r0", "a0 b0 a0 b0 a0") + PLAN
    for _ in plan.copy():
        plan = replan(free, plan).plan  # with the step that was just taken
        free = after(free, plan[:1])
    assert plan == []


@pytest.mark.seeded
@seed(1)
@settings(max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(tasks(), strategies.randoms(use_true_random=True))
def test_every_step_of_a_repair_applies_in_random_tasks(texts, rng):
    task = loads(*texts)
    state, plan = task.initial_state, []
    while len(plan) < 8 and (steps := task.applicable_actions(state)):
        plan.append(rng.choice(steps))
        state = task.apply(state, plan[-1])
    elsewhere = task.replace(state=random_walk(task, 2, rng.getrandbits(32)))
    repaired, _ = compiled(elsewhere).repaired("\n".join(plan), 60)
    assert elsewhere.validate(repaired.steps()).failed_step is None
    remainder, _ = compiled(elsewhere).remainder_of("\n".join(plan), 60)
    suffixes = [plan[start:] for start in range(len(plan) + 1)]
    valid = [suffix for suffix in suffixes if elsewhere.validate(suffix).valid]
    assert remainder.steps() in valid if valid else remainder is None


def test_a_kept_plan_is_an_ordinary_fast_answer():
    planner = Planner("none", "search", improve="off")
    solvers = planner.agent.s1
    result = planner.solve(TASK, 60, PLAN)
    assert [solver for solver, *_ in result.trace.slices] == ["previous"]
    assert "Phase 1: adopted the answer of previous" in str(result.trace)
    assert planner.agent.self_model.forecast(TASK, "previous").runs == 1
    assert planner.agent.s1 == solvers


def test_the_rest_of_the_last_plan_does_not_hide_a_better_one():
    planner = Planner("none", "search-opt", improve="off")
    plan = planner.solve(TASK).plan
    same = planner.solve(after(TASK, plan[:1]))
    assert (same.cost, same.optimal) == (after(TASK, plan[:1]).validate(plan[1:]).value, True)
    fewer = planner.solve(after(TASK, plan[:1] + same.plan[:1]).replace(goals=GOALS[:1]))
    assert (fewer.solver, steps_of("r1", fewer.plan)) == ("search-opt", [])


def test_planning_afresh_after_every_step_does_not_shuttle():
    class Shuttle:
        """Each of its plans is valid, and starts with a step to the other of two waypoints."""

        name = "shuttle"

        def solve(self, task, context):
            ((_, here),) = atoms(task.initial_state.facts, "robot_at")
            step = f"(move r0 {here} {'a1' if here == 'a0' else 'a0'})"
            later = task.replace(state=task.apply(task.initial_state, step))
            return Proposal([step, *Planner("none", "search-opt").solve(later).plan])

    task = warehouse([("robot_at", "r0", "a0")], [("robot_at", "r0", "a4")])
    planner = Planner(Shuttle(), "search", improve="off")
    solvers = []
    while not task.is_goal(task.initial_state) and len(solvers) < 20:
        result = planner.solve(task)
        assert task.validate(result.plan).value == result.cost
        solvers.append(result.solver)
        task = task.replace(state=task.apply(task.initial_state, result.plan[0]))
    assert solvers[:2] == ["shuttle", "previous"]
    assert len(solvers) == 4
