"""The engine takes object fluents, constraints, timed and optional goals, and continuous change."""

from fractions import Fraction
from itertools import product

import pytest
import unified_planning.shortcuts as up
from unified_planning.engines import FailedValidationReason, ValidationResultStatus
from unified_planning.engines import PlanGenerationResultStatus as Solving
from unified_planning.engines.plan_validator import TimeTriggeredPlanValidator
from unified_planning.model import Event, Process
from unified_planning.plans import SequentialPlan, TimeTriggeredPlan

from sofai.planning.unified_planning import SofaiEngine

START, END = up.StartTiming(), up.EndTiming()
WHILE_IT_RUNS = up.ClosedTimeInterval(START, END)
PLACE = up.UserType("Place")
HOME, FORD, BRIDGE, HILL, TOWN = PLACES = [
    up.Object(name, PLACE) for name in ("Home", "ford", "bridge", "hill", "town")
]
ROADS = [(HOME, FORD), (FORD, TOWN), (HOME, BRIDGE), (BRIDGE, HILL), (HILL, TOWN), (TOWN, HOME)]


def solve(problem, *features, timeout=20):
    """A plan, which the validator must accept. The problem must have these features."""
    assert set(features) <= problem.kind.features
    result = SofaiEngine().solve(problem, timeout=timeout)
    assert result.status is Solving.SOLVED_SATISFICING, result.log_messages
    assert is_valid(problem, result.plan)
    return result.plan


def is_valid(problem, plan):
    return SofaiEngine().validate(problem, plan).status is ValidationResultStatus.VALID


def value_of(problem, plan):
    (value,) = SofaiEngine().validate(problem, plan).metric_evaluations.values()
    return value


def timed(*steps):
    return TimeTriggeredPlan(
        [(Fraction(start), step, length and Fraction(length)) for start, step, length in steps]
    )


def journey(with_object_fluent):
    """The problem, the condition of being at a place, and a maker of plans."""
    problem = up.Problem("journey")
    problem.add_objects(PLACES)
    road = problem.add_fluent("road", up.BoolType(), default_initial_value=False, p=PLACE, q=PLACE)
    go = up.InstantaneousAction("go", p=PLACE, q=PLACE)
    if with_object_fluent:
        position = problem.add_fluent("Position!", PLACE, default_initial_value=HOME)
        at = position().Equals
        go.add_effect(position, go.q)
    else:
        at = problem.add_fluent("at", up.BoolType(), default_initial_value=False, p=PLACE)
        problem.set_initial_value(at(HOME), True)
        go.add_effect(at(go.p), False)
        go.add_effect(at(go.q), True)
    go.add_precondition(at(go.p) & road(go.p, go.q))
    problem.add_action(go)
    for pair in ROADS:
        problem.set_initial_value(road(*pair), True)
    problem.add_goal(at(TOWN))
    return problem, at, lambda *stops: SequentialPlan(list(map(go, (HOME, *stops), stops)))


def test_object_fluents_are_assigned_and_nested():
    problem, _, _ = journey(with_object_fluent=True)
    position = problem.fluent("Position!")
    twin = problem.add_fluent("twin", PLACE, default_initial_value=HOME, p=PLACE)
    flag = problem.add_fluent("flag", PLACE, default_initial_value=HOME)
    problem.set_initial_value(twin(BRIDGE), TOWN)
    plant, jump = up.InstantaneousAction("plant"), up.InstantaneousAction("jump")
    plant.add_effect(flag, position)
    jump.add_effect(position, twin(position))
    reset = up.InstantaneousAction("reset")
    reset.add_effect(flag, twin(HILL))
    problem.add_actions([plant, jump, reset])
    problem.add_goal(up.Equals(twin(flag), TOWN))
    solve(problem, "OBJECT_FLUENTS", "FLUENTS_IN_OBJECT_ASSIGNMENTS")
    to_bridge = problem.action("go")(HOME, BRIDGE)
    assert is_valid(problem, SequentialPlan([to_bridge, plant(), jump()]))
    assert not is_valid(problem, SequentialPlan([to_bridge, jump(), plant()]))


@pytest.mark.parametrize("with_object_fluent", [False, True])
@pytest.mark.parametrize(
    "rule",
    [
        lambda at: up.Always(~at(FORD)),
        lambda at: up.Sometime(at(HILL)),
        lambda at: up.SometimeBefore(at(TOWN), at(BRIDGE)),
        lambda at: up.SometimeAfter(at(FORD), at(HILL)),
        lambda at: up.SometimeBefore(at(FORD), False),
        lambda at: up.And(up.AtMostOnce(at(HOME) | at(FORD)), up.Sometime(at(BRIDGE))),
    ],
)
def test_constraints_rule_out_the_short_way(rule, with_object_fluent):
    problem, at, plan_through = journey(with_object_fluent)
    problem.add_trajectory_constraint(rule(at))
    solve(problem)
    assert not is_valid(problem, plan_through(FORD, TOWN))
    assert is_valid(problem, plan_through(BRIDGE, HILL, TOWN))


@pytest.mark.parametrize("with_object_fluent", [False, True])
def test_a_quantified_constraint_and_an_invariant(with_object_fluent):
    problem, at, plan_through = journey(with_object_fluent)
    place = up.Variable("place", PLACE)
    problem.add_trajectory_constraint(up.Forall(up.AtMostOnce(at(place)), place))
    problem.add_state_invariant(~at(FORD))
    solve(problem, "TRAJECTORY_CONSTRAINTS", "STATE_INVARIANTS")
    assert not is_valid(problem, plan_through(BRIDGE, HILL, TOWN, HOME, BRIDGE, HILL, TOWN))
    problem.add_state_invariant(False)
    assert SofaiEngine().solve(problem).status is Solving.UNSOLVABLE_PROVEN
    assert not is_valid(problem, plan_through(BRIDGE, HILL, TOWN))


def test_oversubscription_takes_the_greatest_gain():
    problem, at, plan_through = journey(with_object_fluent=False)
    problem.clear_goals()
    gains = {at(HILL): Fraction(7, 2), at(FORD): 2, at(HOME): -1}
    problem.add_quality_metric(up.Oversubscription(gains))
    kinds = "INT_NUMBERS_IN_OVERSUBSCRIPTION", "REAL_NUMBERS_IN_OVERSUBSCRIPTION"
    assert value_of(problem, solve(problem, "OVERSUBSCRIPTION", *kinds)) == Fraction(7, 2)
    assert value_of(problem, plan_through()) == -1


def lamp():
    problem = up.Problem("lamp")
    lit = problem.add_fluent("lit", default_initial_value=False)
    on, off = up.InstantaneousAction("on"), up.InstantaneousAction("off")
    on.add_effect(lit, True)
    off.add_effect(lit, False)
    problem.add_actions([on, off])
    return problem, lit(), on, off


AT_2, AT_4 = up.GlobalStartTiming(2), up.GlobalStartTiming(4)


@pytest.mark.parametrize(
    "interval",
    [
        up.TimePointInterval(AT_4),
        up.ClosedTimeInterval(AT_2, AT_4),
        up.ClosedTimeInterval(AT_2, up.GlobalEndTiming()),
    ],
    ids=str,
)
def test_timed_goals_are_judged_as_unified_planning_does(interval):
    problem, lit, on, off = lamp()
    problem.add_timed_goal(interval, lit)
    for first, second in product((1, 2, 3), (None, 3.5, 4, 5)):
        plan = timed((first, on(), None), *([(second, off(), None)] if second else []))
        theirs = TimeTriggeredPlanValidator().validate(problem, plan).status
        assert SofaiEngine().validate(problem, plan).status is theirs, (first, second)


def test_a_goal_in_an_open_interval_can_be_reached_at_its_start():
    problem, lit, on, _ = lamp()
    problem.add_timed_goal(up.OpenTimeInterval(AT_2, AT_4), lit)
    assert [start for start in (1, 2, 3) if is_valid(problem, timed((start, on(), None)))] == [1, 2]


def test_a_plan_keeps_to_timed_goals():
    problem, lit, _, _ = lamp()
    problem.add_timed_goal(up.ClosedTimeInterval(AT_2, AT_4), lit)
    problem.add_goal(~lit)
    assert len(solve(problem, "TIMED_GOALS").timed_actions) == 2


def test_temporal_oversubscription_gives_up_the_lesser_goal():
    problem, lit, _, _ = lamp()
    during = up.ClosedTimeInterval(AT_2, AT_4)
    problem.add_quality_metric(up.TemporalOversubscription({(during, lit): 5, (during, ~lit): 2}))
    assert value_of(problem, solve(problem, "TEMPORAL_OVERSUBSCRIPTION")) == 5


def rover():
    """A drive of 5 drains 10, so the battery must be charged first."""
    problem = up.Problem("rover")
    battery = problem.add_fluent("battery", up.RealType(), default_initial_value=4)
    there = problem.add_fluent("there", default_initial_value=False)
    drive, charge = up.DurativeAction("drive"), up.DurativeAction("charge")
    drive.set_fixed_duration(5)
    drive.add_condition(WHILE_IT_RUNS, up.GE(battery, 0))
    drive.add_decrease_continuous_effect(WHILE_IT_RUNS, battery, 2)
    drive.add_effect(END, there, True)
    charge.set_fixed_duration(4)
    charge.add_increase_continuous_effect(WHILE_IT_RUNS, battery, 1)
    problem.add_actions([drive, charge])
    problem.add_goal(there)
    problem.add_quality_metric(up.MinimizeMakespan())
    return problem, drive, charge


def test_continuous_effects():
    problem, drive, charge = rover()
    solve(problem, "INCREASE_CONTINUOUS_EFFECTS", "DECREASE_CONTINUOUS_EFFECTS")
    assert value_of(problem, timed((0, charge(), 4), (4, charge(), 4), (4, drive(), 5))) == 9
    plan = timed((0, charge(), 4), (5, drive(), 5))
    result = SofaiEngine().validate(problem, plan)
    assert result.reason is FailedValidationReason.INAPPLICABLE_ACTION
    assert result.inapplicable_action is plan.timed_actions[1][1]
    assert not is_valid(problem, SequentialPlan([drive()]))


def test_the_rules_of_time_hold_with_continuous_effects():
    problem, drive, charge = rover()
    plan = timed((0, charge(), 4), (1, charge(), 4), (6, drive(), 5))
    assert not is_valid(problem, plan)
    problem.self_overlapping = True
    assert is_valid(problem, plan)
    problem.epsilon = 2
    assert not is_valid(problem, plan)


def test_a_timed_increase_counts_with_continuous_effects():
    problem, drive, _ = rover()
    problem.add_increase_effect(up.GlobalStartTiming(3), problem.fluent("battery"), 6)
    assert is_valid(problem, timed((2, drive(), 5)))
    assert not is_valid(problem, timed((0, drive(), 5)))


def bath(rate):
    problem = up.Problem("bath")
    level = problem.add_fluent("level", up.RealType(), default_initial_value=1)
    runs, flooded = (problem.add_fluent(n, default_initial_value=False) for n in ("runs", "flood"))
    turn_on, turn_off = up.InstantaneousAction("turn_on"), up.InstantaneousAction("turn_off")
    turn_on.add_precondition(~runs())
    turn_on.add_effect(runs, True)
    turn_off.add_precondition(runs)
    turn_off.add_effect(runs, False)
    fill, overflow = Process("fill"), Event("overflow")
    fill.add_precondition(runs)
    fill.add_increase_continuous_effect(level, rate(level))
    overflow.add_precondition(up.GE(level, 9) & ~flooded())
    overflow.add_effect(flooded, True)
    problem.add_actions([turn_on, turn_off])
    problem.add_process(fill)
    problem.add_event(overflow)
    problem.add_goal(up.GE(level, 7) & ~runs() & ~flooded())
    return problem, lambda length: timed((1, turn_on(), None), (1 + length, turn_off(), None))


@pytest.mark.parametrize(
    ("rate", "features", "right_length"),
    [(lambda level: 1, (), 7), (lambda level: level, ("NON_LINEAR_CONTINUOUS_EFFECTS",), 2)],
    ids=["linear", "exponential"],
)
def test_processes_and_events(rate, features, right_length):
    problem, running_for = bath(rate)
    lengths = (1, 2, 7, 9)
    assert [n for n in lengths if is_valid(problem, running_for(n))] == [right_length]
    solve(problem, "PROCESSES", "EVENTS", *features)
