"""Planning with the constraints and preferences of PDDL3."""

import pickle
from threading import Event

import pytest
from constrained_tasks import RING, ring, timed_ring

from sofai import pddl
from sofai.core import Status
from sofai.errors import InputError
from sofai.planning import Dispatcher, Planner

SHORT_WAY = ["(go a b)", "(go b c)"]
LONG_WAY = ["(go a d)", "(go d c)"]


def optimum(task):
    result = Planner(s1="none", s2="search-opt").solve(task, 10)
    assert result.optimal
    return result


def best(task, seconds=0.3):
    return Planner(s1="none", s2="search", improve="full", threads=1).solve(task, seconds)


@pytest.mark.parametrize(
    ("constraint", "cost"),
    [
        ("(always (not (at b)))", 6),
        ("(forall (?p - place) (always (imply (at ?p) (not (= ?p b)))))", 6),
        ("(sometime (at d))", 6),
        ("(sometime (and (at b) (lamp)))", 4),
        ("(at end (seen a))", 3),
        ("(sometime-before (at c) (seen b))", 3),
        ("(sometime-after (at b) (at a))", 6),
        ("(and (sometime (seen c)) (at-most-once (at c)) (sometime-after (seen c) (at c)))", 3),
        (
            "(sometime (at d)) (sometime (at b)) (forall (?p - place) (at-most-once (at ?p)))",
            None,
        ),
        ("(within 1 (at d))", 6),
        ("(within 0 (at a))", 2),
        ("(within 1 (at c))", None),
        ("(always-within 1 (at b) (seen b))", 3),
        ("(hold-during 0 2 (at a))", 3),
        ("(hold-after 2 (at c))", 2),
        ("(hold-after 1 (at c))", None),
        ("(always (>= (fuel) 8))", None),
        ("(sometime (<= (fuel) 6))", 4),
        ("(sometime-before (at c) (not (dark)))", 4),
        ("(and (always (dark)) (sometime (lamp)))", None),
    ],
)
def test_the_cheapest_plan_within_a_hard_constraint_is_found_and_proved(constraint, cost):
    task = ring(constraints=constraint)
    if "fuel" not in constraint:  # which would make the states endless
        task = pddl.loads(RING.replace("(decrease (fuel) 1)", ""), task.problem_text)
    if cost is None:
        assert Planner(s1="none").solve(task, 10).status is Status.UNSOLVABLE
    else:
        assert optimum(task).cost == cost
        assert task.validate(Planner().solve(task, 10).plan)


@pytest.mark.parametrize(("weight", "plan"), [(3, SHORT_WAY), (5, LONG_WAY)])
def test_a_preference_is_met_only_if_it_is_worth_its_cost(weight, plan):
    metric = f"minimize (+ (total-cost) (* {weight} (is-violated quiet)))"
    result = optimum(ring("(at c)", "(preference quiet (always (not (at b))))", metric))
    assert (result.plan, result.cost) == (plan, min(2 + weight, 6))
    given_up = [("quiet", "(preference quiet (always (not (at b))))", 1)]
    assert result.violations == (given_up if plan == SHORT_WAY else [])


def test_net_benefit_takes_the_goals_that_pay_and_lists_the_others():
    goal = "(forall (?p - place) (preference sight (seen ?p)))"
    result = optimum(
        ring(goal, metric="maximize (- 12 (+ (total-cost) (* 3 (is-violated sight))))")
    )
    assert result.cost == 4
    given_up = [each.text for each in result.violations if each.name == "sight"]
    assert given_up == ["(preference sight (seen d))"]
    assert "; gives up (preference sight (seen d))" in str(result)
    assert result.to_json()["violations"][-1] == {
        "name": "sight",
        "text": "(preference sight (seen d))",
        "time": None,
    }


def test_even_the_first_plan_meets_preferences_that_are_easy_to_meet():
    goal = "(forall (?p - place) (preference sight (seen ?p)))"
    task = ring(goal, metric="minimize (+ (total-cost) (* 100 (is-violated sight)))")
    assert Planner(improve="off").solve(task, 10).cost < 100


def test_a_preference_of_an_action_counts_at_each_step():
    task = ring(
        "(and (seen a) (seen b))", metric="minimize (+ (total-cost) (* 1.5 (is-violated lit)))"
    )
    verdict = task.validate(["(look a)", "(go a b)", "(look b)"])
    assert verdict.value == 6
    assert [(each.name, each.time) for each in verdict.violations] == [("lit", 1), ("lit", 3)]
    assert optimum(task).cost == 5


def test_the_length_of_a_plan_leaves_out_what_it_gives_up():
    metric = "minimize (+ (total-time) (* 0.5 (is-violated far)))"
    result = optimum(ring("(and (at b) (preference far (seen b)))", metric=metric))
    assert (result.plan, result.cost) == (["(go a b)"], 1.5)


def test_a_reward_for_a_violation_is_never_called_optimal():
    task = ring(
        "(and (at b) (preference p (dark)))",
        metric="minimize (- (total-cost) (* 9 (is-violated p)))",
    )
    result = best(task)
    assert task.validate(result.plan).value == result.cost
    assert not result.optimal


def test_the_reason_names_the_constraints_that_conflict():
    constraints = "(sometime (lamp)) (always (not (at b))) (always (not (at d)))"
    assert Planner().solve(ring(constraints=constraints), 10).reason == (
        "The goal can be reached, but not together with (always (not (at b))) and "
        "(always (not (at d)))."
    )


@pytest.mark.parametrize(
    ("task", "ending"),
    [
        (ring(constraints="(always (at b))"), "(always (at b)) from the start."),
        (timed_ring(constraints="(always (at r b))"), "(always (at r b)) at time 0."),
    ],
)
def test_a_rule_that_is_broken_already_is_the_reason(task, ending):
    result = Planner().solve(task, 10)
    assert result.status is Status.UNSOLVABLE
    assert result.reason == f"It already violates {ending}"


def test_a_partial_plan_never_breaks_a_rule():
    task = ring("(and (seen c) (lamp))", "(always (not (at b)))")
    verdict = task.validate([*SHORT_WAY, "(look c)"])
    assert (verdict.cause, verdict.correctness) == ("violated-constraint", 0)
    assert verdict.reason == (
        "The plan violates (always (not (at b))) at step 1, and does not reach (lamp)."
    )


def test_replanning_remembers_what_has_happened():
    task = ring("(at a)", "(sometime (at c)) (at-most-once (at b))")
    later = pickle.loads(pickle.dumps(task.after(SHORT_WAY, 2)))
    assert optimum(later).plan == ["(go c d)", "(go d a)"]
    with_another = later.replace(constraints=["(sometime (lamp))", *later.constraints])
    assert optimum(with_another).cost == 8
    assert optimum(later.replace(constraints=[])).cost == 2


def test_an_earlier_plan_that_now_breaks_a_rule_is_not_kept():
    result = Planner().solve(ring(constraints="(always (not (at b)))"), 10, previous=SHORT_WAY)
    assert result.plan == LONG_WAY


def test_an_earlier_plan_with_violations_is_improved_on():
    metric = "minimize (+ (total-cost) (* 9 (is-violated quiet)))"
    task = ring("(at c)", "(preference quiet (always (not (at b))))", metric)
    assert Planner(improve="full").solve(task, 10, previous=SHORT_WAY).plan == LONG_WAY


def test_alternatives_all_keep_the_rules():
    task = ring("(seen c)", "(always (not (at b)))")
    results = Planner().alternatives(task, 3, 1)
    assert results
    assert all(task.validate(result.plan) for result in results)


def test_a_task_from_data_takes_preferences_and_constraints():
    written = ring()
    task = pddl.loads_domain(RING).task(
        written.objects,
        written.initial_state.facts,
        written.initial_state.values | {"(fuel)": 9},
        goals=["(at c)", "(preference view (seen d))"],
        constraints=["(always (not (at b)))"],
        metric="minimize (+ (total-cost) (* 2 (is-violated view)))",
    )
    assert task.goals == ["(at c)", "(preference view (seen d))"]
    assert task.constraints == ["(always (not (at b)))"]
    assert optimum(task).cost == 7
    with pytest.raises(InputError, match="no preference 'veiw'; did you mean 'view'"):
        task.replace(metric="minimize (is-violated veiw)")
    with pytest.raises(InputError, match=r"the constraint \(always \(not \(at b\)\)\) names an"):
        task.replace(objects={"place": ["a", "c", "d"]})


def test_changing_the_constraints_again_and_again_leaves_nothing_behind():
    task = ring(constraints="(sometime (at a))")
    for count in range(50):
        task = task.after([], 0).replace(constraints=[f"(within {count} (at a))"])
    assert task.problem_text == ring().replace(constraints=task.constraints).problem_text


def test_the_schedule_keeps_the_order_that_a_constraint_needs():
    plan = ["(switch-on)", "(go a b)"]
    free = Planner(improve="off").solve(ring("(and (at b) (lamp))"), 10, previous=plan)
    task = ring("(and (at b) (lamp))", "(sometime-before (at b) (lamp))")
    ordered = Planner(improve="off").solve(task, 10, previous=plan)
    assert [step.waits_for for step in free.schedule] == [(), ()]
    assert [step.waits_for for step in ordered.schedule] == [(), (0,)]


@pytest.mark.parametrize("solver", ["fd", "lpg"])
def test_a_planner_that_would_ignore_constraints_declines(solver):
    pytest.importorskip("up_fast_downward")
    result = Planner(s1="none", s2=solver).solve(ring(constraints="(always (not (at b)))"), 10)
    assert result.plan is None
    assert "it does not take" in result.reason
    assert "constraints" in result.reason


def test_kairos_is_given_the_task_as_it_is_written():
    pytest.importorskip("kairos")
    task = ring(constraints="(always (not (at b)))")
    assert "(go a b)" not in Planner(s1="none", s2="kairos").solve(task, 10).plan


@pytest.mark.parametrize(
    ("goal", "constraint", "makespan"),
    [
        ("(at r c)", "(always (not (at r b)))", 6),
        ("(at r c)", "(sometime (at r d))", 6),
        ("(at r c)", "(sometime-before (at r b) (seen c))", 2),
        ("(at r c)", "(within 3.5 (at s d))", 3),
        ("(at r c)", "(hold-during 0 4 (at r a))", 6),
        ("(at r b)", "(hold-after 4 (at s d))", 3),
        (
            "(and (at r c) (at s a))",
            "(forall (?p - place) (always (not (and (at r ?p) (at s ?p)))))",
            2,
        ),
        ("(seen b)", "(sometime-after (seen b) (at r a))", 2),
    ],
)
def test_a_schedule_keeps_a_hard_constraint(goal, constraint, makespan):
    assert best(timed_ring(goal, constraint)).cost == pytest.approx(makespan, abs=0.05)


@pytest.mark.parametrize(("weight", "cost"), [(1, 3), (5, 4)])
def test_a_schedule_trades_a_soft_goal_against_time(weight, cost):
    metric = f"minimize (+ (total-time) (* {weight} (is-violated far)))"
    task = timed_ring("(and (at r c) (preference far (seen d)))", metric=metric)
    assert best(task).cost == pytest.approx(cost, abs=0.05)


def test_slack_ends_where_a_deadline_would_be_missed():
    result = best(timed_ring("(and (at s d) (at r b))", "(within 1.5 (at r b))"))
    slack = {step.text: step.slack for step in result.schedule}
    assert slack["(go r a b)"] == pytest.approx(0.5, abs=0.01)


def test_a_dispatcher_holds_a_step_back_while_a_constraint_needs_it_to():
    result = best(timed_ring("(at r b)", "(hold-during 0 4 (at r a))"))
    dispatcher = Dispatcher(result)
    assert dispatcher.ready(1) == []
    assert [step.text for step in dispatcher.ready(4.1)] == ["(go r a b)"]


def test_a_plan_under_way_keeps_the_rules_and_the_charge():
    rules = "(always (>= (charge r) 3)) (at-most-once (at r a))"
    task = timed_ring("(seen d)", rules + " (always (at s c))", drains=True)
    first = best(task)
    later = task.after(first.plan, 1)
    assert later.initial_state.values["(charge r)"] == pytest.approx(8, abs=0.01)
    assert later.validate(Planner().solve(later, 10, previous=first.plan).plan)
    assert Planner().solve(later.replace(values={"(charge r)": 6}), 0.3).plan is None


CART = """(define (domain cart)
  (:requirements :fluents :durative-actions :continuous-effects :duration-inequalities :preferences)
  (:predicates (free)) (:functions (charge) (way))
  (:durative-action drive :parameters () :duration (<= ?duration 100)
    :condition (and (at start (free)) (over all (>= (charge) 0)))
    :effect (and (at start (not (free))) (at end (free))
                 (increase (way) (* #t 1)) (decrease (charge) (* #t 2))))
  (:durative-action fill :parameters () :duration (= ?duration (/ (- 100 (charge)) 5))
    :condition (at start (free))
    :effect (and (at start (not (free))) (at end (free)) (increase (charge) (* #t 5)))))"""
JOBS = """(define (domain jobs) (:requirements :typing :durative-actions :preferences)
  (:types job) (:predicates (done ?j - job))
  (:durative-action work :parameters (?j - job) :duration (= ?duration 5) :condition ()
    :effect (at end (done ?j))))"""


def cart(goal, metric="(total-time)"):
    problem = f"""(define (problem p) (:domain cart) (:init (free) (= (charge) 30) (= (way) 0))
      (:goal {goal}) (:metric minimize {metric}))"""
    return pddl.loads(CART, problem)


def test_a_soft_goal_that_is_far_away_is_met_if_it_pays():
    task = cart("(preference far (>= (way) 120))", "(+ (total-time) (* 500 (is-violated far)))")
    plans = []
    stop = Event()

    def note(result):
        plans.append(result)
        if not result.violations:
            stop.set()

    Planner(s1="none", improve="full", threads=1).solve(task, 60, on_plan=note, stop=stop)
    assert plans[-1].cost < 500


def test_a_duration_that_follows_continuous_change_is_no_threat():
    plan = "0: (drive) [10]\n10.01: (fill) [18]\n28.02: (drive) [45]"
    task = cart("(>= (way) 55)")
    result = Planner(s1="none", improve="off").solve(task, 10, previous=plan)
    assert result.solver == "previous"
    assert Dispatcher(result).threat is None


def test_a_step_that_is_due_now_is_kept_if_only_a_soft_goal_needs_it():
    problem = """(define (problem p) (:domain jobs) (:objects a b - job) (:init)
      (:goal (forall (?j - job) (preference d (done ?j))))
      (:metric minimize (+ (total-time) (* 50 (is-violated d)))))"""
    task = pddl.loads(JOBS, problem)
    begun = task.replace(state=task.apply(task.initial_state, "0: (work a) [5]"))
    result = Planner(s1="none", improve="off").solve(begun, 10, previous=["0: (work b) [5]"])
    assert (result.solver, result.cost) == ("previous", 5)


def test_a_rule_over_several_objects_counts_each_instance_that_fails():
    rule = "(always (imply (and (seen ?p) (at ?q) (road ?p ?q)) (= ?p ?q)))"
    task = ring(
        goal="(and (at c) (seen b))",
        constraints=f"(forall (?p ?q - place) (preference apart {rule}))",
        metric="minimize (is-violated apart)",
    )
    verdict = task.validate(["(go a b)", "(look b)", "(go b c)"])
    assert verdict.value == 1
    assert "(road b c)" in verdict.violations[-1].text
    assert best(task).cost == 1


def test_a_task_under_way_can_be_made_again_from_its_data():
    task = ring(constraints="(sometime (at b))").after(SHORT_WAY, 1)
    again = pddl.loads_domain(RING).task(
        objects=task.objects,
        facts=task.initial_state.facts,
        values=task.initial_state.values | {"(fuel)": 9},
        goals=task.goals,
        constraints=task.constraints,
    )
    assert again.validate(["(go b a)", *LONG_WAY]).valid


def test_a_model_is_not_sure_of_a_plan_whose_preferences_it_cannot_see():
    task = pddl.load("examples/blocksworld/domain.pddl", "examples/blocksworld/problem.pddl")
    soft = task.replace(constraints=["(preference idle (sometime (and)))"])
    confidences = [
        Planner(s1="plansformer", s2="none").solve(each, 10).trace.attempts[0].confidence
        for each in (task, soft)
    ]
    assert confidences[0] > confidences[1] == 0
