import io
from fractions import Fraction

import pytest
import unified_planning.shortcuts as up
from timed_samples import BAKERY
from unified_planning.engines import FailedValidationReason
from unified_planning.engines import PlanGenerationResultStatus as Solving
from unified_planning.environment import Environment
from unified_planning.exceptions import UPUsageError
from unified_planning.io import PDDLReader
from unified_planning.plans import SequentialPlan, TimeTriggeredPlan

from sofai.planning.unified_planning import SofaiEngine, register


@pytest.fixture(autouse=True)
def registered():
    register()


def trip(roads=((0, 1), (1, 2))):
    """Its names are ones that PDDL cannot hold, or cannot tell apart."""
    place = up.UserType("Place")
    at, road = up.Fluent("and", p=place), up.Fluent("Road to", p=place, q=place)
    go = up.InstantaneousAction("Go!", p=place, q=place)
    go.add_precondition(at(go.p) & road(go.p, go.q))
    go.add_effect(at(go.p), False)
    go.add_effect(at(go.q), True)
    places = [up.Object(name, place) for name in ("Home", "home", "3 (far)")]
    problem = up.Problem("A trip")
    for fluent in (at, road):
        problem.add_fluent(fluent, default_initial_value=False)
    problem.add_action(go)
    problem.add_objects(places)
    for fact in (at(places[0]), *(road(places[a], places[b]) for a, b in roads)):
        problem.set_initial_value(fact, True)
    problem.add_goal(at(places[2]))
    return problem, lambda a, b: go(places[a], places[b])


def solve(problem, params=None, **options):
    with up.OneshotPlanner(name="sofai", params=params or {}) as planner:
        return planner.solve(problem, **options)


def validate(problem, steps, name="sofai"):
    with up.PlanValidator(name=name) as validator:
        return validator.validate(problem, SequentialPlan(steps))


@pytest.mark.smoke
def test_a_plan_is_made_of_the_problems_own_objects(capfd):
    (problem, go), log = trip(), io.StringIO()
    result = solve(problem, output_stream=log)
    assert result.status is Solving.SOLVED_SATISFICING
    assert result.plan == SequentialPlan([go(0, 1), go(1, 2)])
    assert result.metrics["solver"] in log.getvalue()
    assert capfd.readouterr() == ("", "")


@pytest.mark.needs("up_fast_downward")
def test_params_choose_the_solvers_and_the_memory(tmp_path):
    result = solve(trip()[0], {"s1": [], "s2": ["fd-opt"], "memory": tmp_path})
    assert result.metrics["solver"] == "fd-opt"
    assert (tmp_path / "runs.sqlite").exists()


def test_outcomes_without_a_plan():
    for result, status in (
        (solve(trip(roads=[(0, 1)])[0]), Solving.UNSOLVABLE_PROVEN),
        (solve(trip()[0], timeout=0), Solving.TIMEOUT),
    ):
        assert (result.status, result.plan) == (status, None)


@pytest.mark.parametrize("moves", [[], [(0, 1)], [(0, 1), (0, 2)], [(0, 1), (1, 2)]])
@pytest.mark.parametrize("metric", ["none", "length", "costs", "fuel"])
def test_verdicts_are_those_of_unified_plannings_validator(moves, metric):
    problem, go = trip()
    action = problem.actions[0]
    if metric == "length":
        problem.add_quality_metric(up.MinimizeSequentialPlanLength())
    elif metric == "costs":
        problem.add_quality_metric(up.MinimizeActionCosts({action: Fraction(1, 10)}))
    elif metric == "fuel":
        fuel = problem.add_fluent("fuel", up.RealType(), default_initial_value=5)
        action.add_decrease_effect(fuel, Fraction(3, 2))
        problem.add_quality_metric(up.MaximizeExpressionOnFinalState(fuel()))
    steps = [go(*move) for move in moves]
    ours, theirs = validate(problem, steps), validate(problem, steps, "sequential_plan_validator")
    for field in ("status", "reason", "inapplicable_action", "metric_evaluations"):
        assert getattr(ours, field) == getattr(theirs, field)


def counting(step, target):
    problem, add = up.Problem("counting"), up.InstantaneousAction("add")
    total = problem.add_fluent("x", up.RealType(), default_initial_value=0)
    add.add_precondition(up.LT(total, target))
    add.add_increase_effect(total, step)
    problem.add_action(add)
    problem.add_goal(up.Equals(total, target))
    return problem, add()


def test_a_fraction_keeps_all_its_digits():
    problem, add = counting(Fraction(100, 3), 100)
    result = solve(problem, timeout=60)
    assert (result.status, len(result.plan.actions)) == (Solving.SOLVED_SATISFICING, 3)
    assert validate(problem, [add] * 3)
    assert not validate(problem, [add] * 2)


def test_numbers_that_sofai_cannot_tell_apart_get_an_exact_verdict():
    problem, add = counting(1 + Fraction(1, 10**12), 1)
    assert not validate(problem, [add])
    assert solve(problem, timeout=60).status is Solving.UNSOLVABLE_INCOMPLETELY


def rinsing(is_clean):
    """Ten rinses leave so little dirt that doubles take it for none."""
    problem, rinse = up.Problem("rinsing"), up.InstantaneousAction("rinse")
    dirt = problem.add_fluent("dirt", up.RealType(), default_initial_value=1)
    rinse.add_effect(dirt, dirt / 10)
    problem.add_action(rinse)
    problem.add_goal(is_clean(dirt))
    return problem, rinse()


def test_a_number_that_shrinks_is_never_taken_for_zero():
    problem, rinse = rinsing(lambda dirt: up.LE(dirt, 0))
    result = solve(problem, timeout=60)
    assert (result.status, result.plan) == (Solving.UNSOLVABLE_INCOMPLETELY, None)
    assert not validate(problem, [rinse] * 20)


def test_rounding_neither_fails_a_plan_nor_proves_that_there_is_none():
    problem, rinse = rinsing(lambda dirt: up.GT(dirt, 0))
    rinses = problem.add_fluent("rinses", up.IntType(), default_initial_value=0)
    rinse.action.add_precondition(up.LT(rinses, 12))
    rinse.action.add_increase_effect(rinses, 1)
    problem.add_goal(up.Equals(rinses, 12))
    assert validate(problem, [rinse] * 12)
    assert solve(problem, timeout=60).status is Solving.UNSOLVABLE_INCOMPLETELY


def test_numbers_that_are_only_added_up_allow_a_proof():
    assert solve(counting(Fraction(3, 2), 4)[0], timeout=60).status is Solving.UNSOLVABLE_PROVEN


def test_the_value_of_a_metric_is_exact():
    problem, go = trip()
    problem.add_quality_metric(up.MinimizeActionCosts({}, default=Fraction(1, 3)))
    assert [*validate(problem, [go(0, 1), go(1, 2)]).metric_evaluations.values()] == [
        Fraction(2, 3)
    ]


@pytest.mark.parametrize("amount", ["unset", "quotient"])
def test_an_undefined_amount_makes_a_step_inapplicable(amount):
    problem, add = counting(1, 1)
    other = problem.add_fluent("other", up.RealType())
    add.action.add_effect(other, other + 1 if amount == "unset" else 1 / problem.fluent("x")())
    assert validate(problem, [add]).inapplicable_action is add


def test_a_goal_may_be_false_as_it_stands():
    problem, go = trip()
    problem.add_goal(up.LT(1, 0))
    assert solve(problem).status is Solving.UNSOLVABLE_PROVEN
    assert not validate(problem, [go(0, 1), go(1, 2)])


def test_a_step_of_another_problem_is_inapplicable():
    stranger = counting(1, 1)[1]
    assert validate(trip()[0], [stranger]).inapplicable_action is stranger


def test_an_action_that_can_never_apply_makes_a_plan_invalid():
    problem, go = trip()
    never = up.InstantaneousAction("never")
    never.add_precondition(False)
    problem.add_action(never)
    steps = [go(0, 1), never(), go(1, 2)]
    result = validate(problem, steps)
    assert result.reason is FailedValidationReason.INAPPLICABLE_ACTION
    assert result.inapplicable_action is steps[1]


def test_what_pddl_cannot_say_is_not_supported():
    problem, _ = trip()
    assert SofaiEngine.supports(problem.kind)
    fuel = problem.add_fluent("fuel", up.IntType(0, 1), default_initial_value=1)
    problem.actions[0].add_decrease_effect(fuel, 1)
    with pytest.raises(UPUsageError):
        SofaiEngine().solve(problem)


def test_registering_twice_or_by_file(tmp_path):
    register()
    assert up.get_environment().factory.preference_list.count("sofai") == 1
    (tmp_path / "up.ini").write_text(
        "[engine sofai]\nmodule_name: sofai.planning.unified_planning\nclass_name: SofaiEngine\n"
    )
    factory = Environment().factory
    factory.configure_from_file(str(tmp_path / "up.ini"))
    assert factory.engine("sofai") is SofaiEngine


def test_a_temporal_problem_gets_an_exact_time_triggered_plan():
    domain, problem = (path.read_text() for path in BAKERY)
    domain = domain.replace("(= ?duration 5)", "(= ?duration (/ 10 3))")
    problem = PDDLReader().parse_problem_string(domain, problem)
    plan = solve(problem, {"s2": "search"}).plan
    assert Fraction(10, 3) in [duration for *_, duration in plan.timed_actions]
    *first, (start, step, duration) = plan.timed_actions
    late = TimeTriggeredPlan([*first, (start + 60, step, duration)])
    for name in ("sofai", "up_time_triggered_validator"):
        with up.PlanValidator(name=name) as validator:
            assert validator.validate(problem, plan).status.name == "VALID"
            assert validator.validate(problem, late).inapplicable_action is step
