"""Object fluents as users meet them: in messages, in states and as data."""

import pickle

import pytest
from haulage import DOMAIN, NESTED_DOMAIN, PLAN, PROBLEM, TIMED_DOMAIN, haulage

from sofai import InputError
from sofai.pddl import loads, loads_domain
from sofai.pddl._check import check_texts
from sofai.pddl._plain import PlainTask

TASK, TIMED = haulage(), haulage(timed=True)
DRIVE = "0: (drive t1 depot market) [4]"


def with_action(action, domain=DOMAIN):
    return loads(f"{domain[:-1]} {action})", PROBLEM)


def place_of_t1(task):
    return task.initial_state.values.get("(loc t1)")


def test_the_common_forms_are_plain_strips():
    assert TASK.features == {"object-fluents", "numeric-fluents"}
    assert TIMED.features == {"object-fluents", "durative-actions"}
    assert TASK.validate(PLAN).valid


@pytest.mark.parametrize("domain", [DOMAIN, NESTED_DOMAIN, TIMED_DOMAIN])
def test_correct_files_get_no_word(domain):
    assert check_texts(domain, [PROBLEM]) == check_texts(domain) == []


def test_slips_are_shown_in_the_syntax_of_the_files():
    action = "(:action look :parameters (?c - parcel) :effect (visited (loc ?c)))"
    (warning,) = with_action(action).warnings
    assert "in (loc ?c), ?c is of type parcel and can never be of type truck" in warning
    problem = PROBLEM.replace("(= (dest box) market)", "").replace(
        "(:goal (= (holder", "(:goal (= (dest"
    )
    (warning,) = loads(DOMAIN, problem).warnings
    assert warning.startswith("<problem>:6:10: the goal needs (= (dest box) market), but neither")


def test_a_failure_is_shown_in_the_syntax_of_the_files():
    verdict = TASK.validate(["(drive t1 market depot)"])
    assert "it needs (= (loc t1) market)" in verdict.reason
    assert verdict.unmet_goals == ["(= (holder box) market)"]


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("(= (loc t1) depot)", True),
        ("(not (= (loc t1) depot))", False),
        ("(= (loc t1) (holder box))", True),
        ("(not (= (loc t1) (loc t2)))", True),
        ("(road (loc t1) (dest box))", True),
        ("(> (length (loc t1) (dest box)) 3)", True),
        ("(= (loc t1) undefined)", False),
        ("(= (loc t2) undefined)", True),
        ("(not (= (loc t2) undefined))", False),
        ("(= (loc t2) (loc t2))", False),
        ("(visited (loc t2))", False),
        ("(not (visited (loc t2)))", True),
        ("(> (length (loc t2) depot) 3)", False),
        ("(not (> (length (loc t2) depot) 3))", False),
        ("(exists (?t - truck) (road (loc ?t) market))", True),
    ],
)
def test_a_goal_keeps_its_text_and_meaning(goal, holds):
    task = TASK.replace(values={"(loc t2)": None}, goals=[goal])
    for each in (task, loads(DOMAIN, task.problem_text)):
        assert each.goals == [goal]
        assert each.validate([]).valid == holds


def test_a_step_that_reads_an_undefined_term_does_not_apply():
    action = "(:action follow :parameters (?a ?b - truck) :effect (assign (loc ?a) (loc ?b)))"
    task = with_action(action)
    assert place_of_t1(task.after(["(follow t1 t2)"], 1)) == "harbour"
    verdict = task.replace(values={"(loc t2)": None}).validate(["(follow t1 t2)"])
    assert "it needs (not (= (loc t2) undefined))" in verdict.reason


def test_a_step_cannot_give_one_fluent_two_values():
    task = with_action("""(:action send :parameters (?a ?b - truck ?p ?q - place)
                           :effect (and (assign (loc ?a) ?p) (assign (loc ?b) ?q)))""")
    for step in ("(send t1 t2 market depot)", "(send t1 t1 market market)"):
        assert place_of_t1(task.after([step], 1)) == "market"
    reason = task.validate(["(send t1 t1 market depot)"]).reason
    assert "it needs its assignments to 'loc' to agree" in reason


def test_two_assignments_at_one_instant_interfere():
    tow = "(:action tow :parameters (?t - truck ?p - place) :effect (assign (loc ?t) ?p))"
    task = with_action(tow, TIMED_DOMAIN)
    assert task.validate(["0: (tow t1 market)", "0: (tow t1 harbour)"]).cause == "interference"
    assert task.validate([DRIVE, "4: (tow t1 harbour)"]).cause == "interference"
    assert task.after([DRIVE, "2: (tow t1 harbour)"], 5).problem_text.count("(= (loc t1)") == 1


def test_steps_that_read_other_values_of_a_term_do_not_interfere():
    visit = """(:action visit :parameters (?t - truck)
                :precondition (not (visited (loc ?t))) :effect (visited (loc ?t)))"""
    task = with_action(visit, TIMED_DOMAIN).replace(goals=[])
    plan = ["0: (visit t1)", "0: (visit t2)"]
    assert task.validate(plan).valid
    assert task.replace(values={"(loc t2)": "depot"}).validate(plan).cause == "interference"


def test_a_state_has_them_among_its_values():
    state = TASK.apply(TASK.initial_state, PLAN[0])
    assert state.values.items() >= {("(holder box)", "t1"), ("(dest box)", "market")}
    assert all(fact.startswith("(road") for fact in state.facts)
    assert pickle.loads(pickle.dumps(state)) == state != TASK.initial_state


def test_a_task_from_data_is_the_task_from_text():
    state = TASK.initial_state
    task = loads_domain(DOMAIN).task(TASK.objects, state.facts, state.values, TASK.goals)
    assert task.initial_state.values == state.values
    assert task.validate(PLAN).valid


@pytest.mark.parametrize("objects", [None, {"place": ["depot", "market", "harbour", "mill"]}])
def test_a_new_value_replaces_the_old_one(objects):
    task = TASK.replace(values={"(LOC t1)": "Market", ("dest", "box"): "depot"}, objects=objects)
    assert task.problem_text.count("(= (loc t1)") == task.problem_text.count("(= (dest box)") == 1
    assert place_of_t1(task) == "market"
    assert place_of_t1(task.replace(values={"(loc t1)": "undefined"})) is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"values": {"(loc t1)": 3}}, "an object fluent's value is a name or None, not 3"),
        ({"values": {"(loc t1)": "markt"}}, "did you mean 'market'?"),
        ({"values": {"(loc t1)": "box"}}, "'box' is not of type place"),
        ({"values": {"(loc)": "depot"}}, "'loc' takes 1 argument, not 0"),
        ({"values": {"(length depot depot)": "depot"}}, "a function's value is a number"),
        ({"add": ["(= (loc t1) depot)"]}, "a function's value belongs in `values`"),
        ({"add": ["(loc t1)"]}, "'loc' is an object fluent, whose value belongs in `values`"),
        ({"timed": [(1, "(loc t1 depot)")]}, "'loc' is an object fluent, so it is set with ="),
    ],
)
def test_a_mistake_in_data_is_named(change, message):
    with pytest.raises(InputError) as caught:
        TASK.replace(**change)
    assert message in str(caught.value)


def test_timed_values_are_shown_as_they_were_stated():
    timed = [(2.0, ("=", "(loc t1)", "harbour")), (5.0, ("=", "(loc t1)", None))]
    task = TIMED.replace(timed=[timed[0], (5, "(= (loc t1) undefined)")])
    for each in (task, loads(TIMED_DOMAIN, task.problem_text)):
        assert each.timed == timed
        assert [place_of_t1(each.after([], time)) for time in (1, 3, 6)] == [
            "depot",
            "harbour",
            None,
        ]


def test_a_timed_value_replaces_an_object_that_came_later():
    task = TIMED.replace(timed=[(2, ("=", "(loc t1)", "harbour"))])
    task = task.replace(
        objects={"place": [*task.objects["place"], "mill"]}, values={"(loc t1)": "mill"}
    )
    assert "(= (loc t1) mill)" not in task.after([], 3).problem_text


def test_two_timed_values_at_one_time_are_a_slip():
    values = "(at 2 (= (loc t1) market)) (at 2 (= (loc t1) harbour))"
    (warning,) = loads(TIMED_DOMAIN, PROBLEM.replace("(:init", f"(:init {values}")).warnings
    assert "(at 2 (= (loc t1) market)) and another value for (loc t1) at 2 interfere" in warning


@pytest.mark.parametrize(
    "news", [{"values": {"(loc t1)": "harbour"}}, {"timed": [(3, ("=", "(loc t1)", "harbour"))]}]
)
def test_the_end_of_a_step_replaces_a_value_that_came_in_between(news):
    driving = TIMED.after([DRIVE], 2)
    assert "universal-effects" not in loads(TIMED_DOMAIN, driving.problem_text).features
    task = driving.replace(**news)
    for each in (task, pickle.loads(pickle.dumps(task))):
        assert each.after([], 5).problem_text.count("(= (loc t1)") == 1
        assert place_of_t1(each.after([], 5)) == "market"


def test_a_task_under_way_is_read_again_with_its_latest_changes():
    task = loads(TIMED_DOMAIN, TIMED.after([DRIVE], 4).problem_text)
    assert task.validate(["4: (drive t1 market depot) [4]"]).cause == "interference"


def test_a_continuous_effect_follows_a_term():
    task = loads(
        """(define (domain pump) (:types tank) (:functions (open) - tank (level ?t - tank))
             (:action turn :parameters (?t - tank) :effect (assign (open) ?t))
             (:process fill :effect (increase (level (open)) (* #t 2))))""",
        """(define (problem p) (:objects a b - tank) (:init (= (level a) 0) (= (level b) 0))
             (:goal (and (= (level a) 4) (= (level b) 2))))""",
    )
    assert task.validate(["1: (turn a)", "3: (turn b)", "4: (turn a)"]).valid


def test_a_constraint_keeps_its_terms():
    rule = "(always (not (= (loc t1) (loc t2))))"
    task = TASK.replace(constraints=[rule])
    assert task.constraints == [rule]
    assert task.validate(PLAN).valid
    assert task.validate(["(drive t2 harbour depot)", *PLAN]).violations[0].time == 1


SHIP = """(:durative-action ship :parameters (?c - parcel ?p - place)
  :duration (= ?duration (* 2 (length ?p (dest ?c))))
  :condition (at start (= (holder ?c) ?p)) :effect (at end (assign (holder ?c) (dest ?c))))"""


def test_a_duration_and_the_metric_can_read_terms_that_never_change():
    metric = "minimize (+ (total-time) (length (dest box) depot))"
    task = with_action(SHIP, TIMED_DOMAIN).replace(metric=metric)
    assert check_texts(task.domain_text, [task.problem_text]) == []
    assert task.initial_state.values == TIMED.initial_state.values
    plain = PlainTask(task)
    plan = ["0: (ship box depot) [8]"]
    assert loads(plain.domain, plain.problem).validate(plain.encode(plan)).valid
    for each in (task, loads(task.domain_text, task.problem_text)):
        assert each.validate(plan).value == 12
    assert "(length depot (dest box)) = 4" in task.validate(["0: (ship box depot) [3]"]).reason


def test_such_a_duration_follows_new_data():
    task, plan = with_action(SHIP, TIMED_DOMAIN), ["0: (ship box depot) [2]"]
    assert task.replace(values={"(length depot market)": 1}).validate(plan).valid
    reason = task.replace(values={"(dest box)": None}).validate(plan).reason
    assert "(length depot (dest box)) has no value" in reason
    with pytest.raises(InputError, match="'dest' cannot change, since a duration"):
        task.replace(timed=[(1, "(= (dest box) depot)")])
