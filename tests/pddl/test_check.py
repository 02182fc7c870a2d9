"""Mistakes of logic: the parser's warnings, and what `sofai check` finds beyond them."""

import os
from pathlib import Path

import pytest

from sofai.pddl import Task, loads, loads_domain
from sofai.pddl._check import File, check, check_texts
from sofai.planning import domains

DOMAIN = """(define (domain shop)
 (:types cart dock)
 (:predicates (at ?c - cart ?d - dock) (lane ?a ?b - dock) (banned ?c - cart ?d - dock))
 (:functions (len ?a ?b - dock) (charge ?c - cart))
 (:action roll :parameters (?c - cart ?a ?b - dock)
  :precondition (and (at ?c ?a) (lane ?a ?b) (not (banned ?c ?b)) (>= (charge ?c) 1))
  :effect (and (not (at ?c ?a)) (at ?c ?b) (decrease (charge ?c) (len ?a ?b)))))"""
PROBLEM = """(define (problem job) (:domain shop)
 (:objects c1 c2 - cart d1 d2 d3 - dock)
 (:init (at c1 d1) (at c2 d1) (lane d1 d2) (lane d2 d3) (banned c2 d3)
  (= (len d1 d2) 1) (= (len d2 d3) 1) (= (charge c1) 5) (= (charge c2) 5))
 (:goal (at c1 d2)))"""


def changed(*changes):
    texts = [DOMAIN, PROBLEM]
    for old, new in changes:
        assert any(old in text for text in texts)
        texts = [text.replace(old, new) for text in texts]
    return texts


def with_action(action):
    return "(:action roll", f"{action} (:action roll"


def found(*changes):
    domain, problem = changed(*changes)
    return [str(finding) for finding in check_texts(domain, [problem])]


def warnings(*changes):
    return loads(*changed(*changes)).warnings


def test_correct_files_get_no_word():
    assert warnings() == found() == check_texts(DOMAIN) == []


@pytest.mark.parametrize(
    "name", ["blocksworld", "briefcase", "ferry", "gripper", "hanoi", "miconic"]
)
def test_the_bundled_domains_get_no_word(name):
    assert check_texts(domains.domain_text(name), [domains.generate(name, 4, seed=0)]) == []


def test_swapped_arguments():
    swap = "(banned ?c ?b)", "(banned ?b ?c)"
    message = (
        "in (banned ?b ?c), ?b is of type dock and can never be of type cart, which 'banned' is "
        "declared to take there; are the arguments swapped?"
    )
    assert warnings(swap) == [f"<domain>:6:51: {message}"]
    assert found(swap) == [f"<domain>:6:51: warning: {message}"]
    assert [finding.message for finding in check_texts(changed(swap)[0])] == [message]


@pytest.mark.parametrize(
    ("old", "new", "start"),
    [
        ("(at ?c ?b) (dec", "(at ?a ?b) (dec", "<domain>:7:33: in (at ?a ?b), ?a is of type dock"),
        ("(>= (charge ?c)", "(>= (charge ?a)", "<domain>:6:71: in (charge ?a), ?a is of type dock"),
        (
            "(:goal (at c1 d2))",
            "(:goal (at d2 c1))",
            "<problem>:5:9: in (at d2 c1), 'd2' can never",
        ),
        (
            "(:goal (at c1 d2))",
            "(:goal (exists (?d - dock) (at ?d d2)))",
            "<problem>:5:29: in (at ?d d2), ?d is of type dock",
        ),
        (
            "(:goal (at c1 d2))",
            "(:goal (at c1 d2)) (:metric maximize (charge d1))",
            "<problem>:5:39: in (charge d1), 'd1' can never",
        ),
        (
            *with_action("(:derived (idle ?d - dock) (at ?d ?d))"),
            "<domain>:5:29: in (at ?d ?d), ?d is of type dock",
        ),
    ],
)
def test_an_argument_of_the_wrong_type_is_found_anywhere(old, new, start):
    (warning,) = warnings((old, new))
    assert warning.startswith(start)


@pytest.mark.parametrize(
    ("types", "parameter"),
    [
        ("cart dock", "object"),
        ("cart dock - thing", "thing"),
        ("van - cart dock", "van"),
        ("cart dock", "(either dock cart)"),
        ("cart dock boat - object duck - cart duck - boat", "boat"),
    ],
)
def test_an_argument_that_may_have_the_type_is_no_slip(types, parameter):
    action = f"(:action tow :parameters (?x - {parameter} ?d - dock) :effect (at ?x ?d))"
    assert warnings(("(:types cart dock)", f"(:types {types})"), with_action(action)) == []


def test_one_name_with_two_types():
    assert warnings(("d3 - dock)", "d3 C2 - dock)")) == [
        "<problem>:2:34: 'c2' is declared both as cart and as dock, so it is one object of both "
        "types (letter case is ignored)"
    ]


def test_a_constant_with_another_type_in_the_problem_or_the_domain():
    warning = warnings(("(:predicates", "(:constants d1 - cart) (:predicates"))[0]
    assert warning.startswith("<problem>:2:25: 'd1' is declared both as cart and as dock")
    twice = "(:predicates", "(:constants k - cart k - dock) (:predicates"
    assert warnings(twice)[0].startswith("<domain>:3:23: 'k' is declared both")


@pytest.mark.parametrize("again", ["c1 - cart", "c1 - object", "c1 - red", "c1 - red c1 - old"])
def test_an_object_may_be_declared_again_with_a_label(again):
    types = "(:types cart dock)", "(:types red old - cart dock)"
    assert warnings(types, ("d3 - dock)", f"d3 - dock {again})")) == []


def test_a_precondition_that_contradicts_itself():
    assert warnings(("(not (banned ?c ?b))", "(not (at ?c ?a))")) == [
        "<domain>:6:22: the action 'roll' can never apply: it needs (at ?c ?a) to be both true and "
        "false"
    ]


def test_a_predicate_that_the_goal_depends_on_and_nothing_makes_true():
    no_lanes = "(lane d1 d2) (lane d2 d3)", ""
    goal = [("(banned ?c - cart", "(moved) (banned ?c - cart"), ("(at ?c ?b) (dec", "(moved) (dec")]
    assert warnings(no_lanes, *goal, ("(:goal (at c1 d2))", "(:goal (moved))")) == [
        "<domain>:6:33: the action 'roll' needs (lane ?a ?b), but no action makes 'lane' true and "
        ":init has no such fact"
    ]


def test_an_action_that_the_problem_has_no_use_for_is_only_a_note():
    fly = with_action("(:action fly :parameters (?c - cart) :precondition (winged ?c))")
    winged = "(:predicates", "(:predicates (winged ?c - cart)"
    assert warnings(fly, winged) == []
    assert found(fly, winged) == [
        "<domain>:5:11: note: the action 'fly' can never apply in the given problems: it needs "
        "(winged ?c), and 'winged' is never true"
    ]
    domain, problem = changed(fly, winged)
    assert check_texts(domain, [problem, problem.replace("(:init", "(:init (winged c1)")]) == []
    assert check_texts(domain) == []


def test_an_action_whose_conditions_never_meet():
    turn = "(:action turn :parameters (?a ?b - dock) :precondition (and (lane ?a ?b) (lane ?b ?a)))"
    assert found(with_action(turn)) == [
        "<domain>:5:11: note: the action 'turn' can never apply in the given problems: its nearest "
        "step, (turn d1 d2), needs (lane d2 d1), which is out of reach"
    ]


def test_actions_with_one_cause_share_a_note():
    actions = " ".join(f"(:action {name} :parameters (?k - crane))" for name in ("lift", "drop"))
    (note,) = found(with_action(actions), ("(:types cart dock)", "(:types cart dock crane)"))
    assert note.endswith("there is no object of type crane (nor can 1 more, such as 'drop')")


def test_a_goal_that_cannot_be_reached():
    assert found(("(:goal (at c1 d2))", "(:goal (at c2 d3))")) == [
        "<problem>:5:9: warning: the goal (at c2 d3) cannot be reached\n"
        "  (at c2 d3) would come from (roll c2 d2 d3), which needs (not (banned c2 d3)).\n"
        "  (banned c2 d3) is in :init, and no action makes it false."
    ]


@pytest.mark.parametrize(
    ("value", "place", "fluent"),
    [("(= (len d2 d3) 1)", "7:66", "(len d2 d3)"), ("(= (charge c2) 5)", "6:71", "(charge c2)")],
)
def test_a_value_that_is_missing(value, place, fluent):
    message = (
        f"the action 'roll' reads {fluent}, which has no value in :init; a step that reads it "
        "cannot apply"
    )
    assert warnings((value, "")) == [f"<domain>:{place}: {message}"]
    assert found((value, "")) == [f"<domain>:{place}: warning: {message}"]


def test_a_missing_value_that_only_grounding_shows():
    changes = [
        ("(?c - cart ?a ?b - dock)", "(?c ?x - cart ?a ?b - dock)"),
        ("(lane ?a ?b) (not", "(lane ?a ?b) (banned ?x ?b) (not"),
        ("(banned c2 d3)", "(banned c2 d2) (banned c2 d3)"),
        ("(= (len d2 d3) 1)", ""),
    ]
    assert warnings(*changes) == []
    (finding,) = found(*changes)
    assert "warning: the action 'roll' reads (len d2 d3), which has no value" in finding


def with_wear(effect, *changes):
    functions = "(:functions", "(:functions (wear ?c - cart)"
    return (functions, ("(at ?c ?b) (decrease", f"(at ?c ?b) {effect} (decrease"), *changes)


@pytest.mark.parametrize(
    ("effect", "harm"),
    [
        ("(when (> (wear ?c) 3) (at ?c ?a))", ""),
        ("(forall (?x - cart) (when (> (wear ?x) 3) (at ?x ?a)))", ""),
        ("(when (at ?c ?b) (increase (wear ?c) 1))", "; a step that reads it cannot apply"),
    ],
)
def test_a_value_that_a_conditional_effect_misses(effect, harm):
    (warning,) = warnings(*with_wear(effect, ("(:init", "(:init (= (wear c1) 0)")))
    assert warning.endswith(f"'roll' reads (wear c2), which has no value in :init{harm}")


def test_a_static_condition_guards_a_value():
    effect = "(when (and (old ?c) (> (wear ?c) 3)) (at ?c ?a))"
    predicate = "(:predicates", "(:predicates (old ?c - cart)"
    facts = "(:init", "(:init (old c1) (= (wear c1) 0)"
    assert warnings(*with_wear(effect, predicate, facts)) == []


def test_a_derived_task_keeps_the_slips_of_its_domain_and_not_those_of_its_problem():
    domain, problem = changed(("(banned ?c ?b)", "(banned ?b ?c)"), ("(= (charge c2) 5)", ""))
    task = loads(domain, problem)
    swapped, missing = task.warnings
    assert "swapped" in swapped and "(charge c2)" in missing
    mended = task.replace(values={"(charge c2)": 5})
    assert mended.warnings == mended.replace(add=["(lane d3 d1)"]).warnings == [swapped]
    assert loads_domain(domain).task(task.objects, goals=task.goals).warnings == [swapped]


def test_the_goal_and_the_metric_read_values_too():
    metric = "(:goal (at c1 d2))", "(:goal (at c1 d2)) (:metric minimize (len d3 d1))"
    assert warnings(metric) == [
        "<problem>:5:39: the metric reads (len d3 d1), which has no value in :init"
    ]


def test_a_value_that_an_action_assigns_may_be_missing():
    plug = with_action("(:action plug :parameters (?c - cart) :effect (assign (charge ?c) 5))")
    assert found(plug, ("(= (charge c2) 5)", "")) == []


def test_unused_declarations():
    assert found(
        ("(:types cart dock)", "(:types cart dock crane) (:constants hook - crane)"),
        ("(:predicates", "(:predicates (lit)"),
        ("(:functions", "(:functions (speed)"),
        ("(?c - cart ?a ?b - dock)", "(?c - cart ?a ?b ?z - dock)"),
        ("d3 - dock)", "d3 - dock spare - cart)"),
        ("(= (charge c1) 5)", "(= (charge c1) 5) (= (charge spare) 1)"),
        ("(:objects", "(:objects boom - crane"),
    ) == [
        "<domain>:2:39: note: no action, rule or goal uses the constant 'hook'",
        "<domain>:3:16: note: no action, rule or goal uses the predicate 'lit'",
        "<domain>:4:15: note: no action, rule or goal uses the function 'speed'",
        "<domain>:5:45: note: the action 'roll' never uses its parameter ?z",
        "<problem>:2:12: note: no fact, goal or step uses the object 'boom'",
    ]
    (unused_type,) = found(("(:types cart dock)", "(:types cart dock crane)"))
    assert unused_type == "<domain>:2:20: note: no action, rule or goal uses the type 'crane'"


def test_many_findings_of_a_kind_are_cut_short():
    spares = " ".join(f"(spare{number})" for number in range(500))
    findings = found(("(:predicates", f"(:predicates {spares}"))
    assert len(findings) == 10
    assert findings[-1].endswith("'spare9' (and 490 more of this kind)")


def test_a_fault_in_one_problem_does_not_stop_the_others():
    problems = [PROBLEM.replace("(at c1 d1)", "(at c9 d1)"), PROBLEM.replace("shop", "mall")]
    findings = check_texts(DOMAIN, problems)
    assert [finding[:4] for finding in findings] == [
        ("<problem 1>", 3, 13, "error"),
        ("<problem 2>", 1, 32, "warning"),
    ]


def test_a_problem_that_cannot_be_grounded_in_time_says_so():
    objects = " ".join(f"o{number}" for number in range(100))
    domain = """(define (domain d) (:predicates (p ?a ?b ?c ?d ?e))
      (:action a :parameters (?a ?b ?c ?d ?e) :effect (p ?a ?b ?c ?d ?e)))"""
    problem = f"(define (problem p) (:objects {objects}) (:goal (p o1 o2 o3 o4 o5)))"
    assert [str(finding) for finding in check_texts(domain, [problem], 0.02)] == [
        "<problem>: note: it could not be grounded in 0.02 s, so what it can reach was not checked"
    ]


@pytest.mark.skipif("SOFAI_DATA" not in os.environ, reason="SOFAI_DATA is not set")
def test_published_files_get_no_warning():
    folders = sorted(Path(os.environ["SOFAI_DATA"]).glob("validation/*/domain.pddl"))
    assert len(folders) > 20
    for path in folders:
        domain = File(str(path), path.read_text(errors="replace"))
        others = sorted(set(path.parent.glob("*.pddl")) - {path})
        problems = [File(str(other), other.read_text(errors="replace")) for other in others]
        assert [each for each in check(domain, problems, 1) if each.severity != "note"] == []


def test_a_problem_that_does_not_fit_in_memory_leaves_the_others_to_be_checked(monkeypatch):
    def read(domain, problem, files):
        if files[1] == "<problem 1>":
            raise MemoryError
        return Task(domain, problem, files)

    monkeypatch.setattr("sofai.pddl._check.Task", read)
    findings = check_texts(DOMAIN, [PROBLEM, PROBLEM.replace("(at c1 d2)", "(at c2 d3)")])
    assert str(findings[0]) == "<problem 1>: error: out of memory"
    assert "cannot be reached" in findings[1].message
