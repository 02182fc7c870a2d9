"""Names that a task uses without declaring them, where their meaning is plain."""

import pickle

import pytest
from pddl_samples import tiny_texts

from sofai import InputError
from sofai.pddl import ParseError, loads, loads_domain
from sofai.pddl._check import check_texts

BIKE = """(define (domain bike)
  (:types tool tyre)
  (:constants spanner - tool)
  (:predicates (holding ?t - tool) (inflated ?t - tyre))
  (:action inflate :parameters (?t - tyre) :precondition (holding pump) :effect (inflated ?t)))"""
NO_TYPES = BIKE.replace("(:types tool tyre)", "").replace("pump", "spanner")
FLAT_TYRE = """(define (problem flat) (:domain bike) (:objects front - tyre)
  (:init (holding spanner)) (:goal (inflated front)))"""


def type_warning(place, name):
    cause = "is not in the domain's :types, so it is read as a type of its own"
    return f"{place}: the type '{name}' {cause}"


def test_a_problem_may_give_types_to_the_objects_of_an_untyped_domain():
    goal = "(forall (?b - block) (p ?b))"
    task = loads(*tiny_texts(effect="(p ?x)", objects="i j - block k", goal=goal))
    assert task.warnings == [type_warning("<problem>:1:49", "block")]
    assert task.validate("(a i) (a j)").valid
    assert not task.validate("(a i) (a k)").valid


def test_a_domain_may_leave_out_its_types():
    task = loads(NO_TYPES, FLAT_TYRE)
    assert task.warnings == [
        type_warning("<domain>:3:25", "tool"),
        type_warning("<domain>:4:51", "tyre"),
    ]
    assert task.applicable_actions(task.initial_state) == ["(inflate front)"]
    assert task.replace(goals=[]).warnings == task.warnings


def test_a_domain_alone_needs_no_objects_of_its_undeclared_types():
    assert len(loads_domain(NO_TYPES.replace("- tool)", "- tool floor)", 1)).warnings) == 2


def test_a_type_is_warned_of_in_the_domain_if_both_files_use_it():
    task = loads(*tiny_texts(pre="(exists (?b - block) (p ?b))", objects="i - block"))
    assert [warning.split(":")[0] for warning in task.warnings] == ["<domain>"]


def test_a_goal_that_is_given_as_data_declares_no_type():
    with pytest.raises(InputError, match="undeclared type 'wheel'"):
        loads(NO_TYPES, FLAT_TYRE).replace(goals=["(forall (?w - wheel) (inflated ?w))"])


def test_a_domain_alone_may_name_an_object_of_its_problems():
    findings = [str(finding) for finding in check_texts(BIKE)]
    assert findings == [
        "<domain>:5:67: warning: 'pump' is not among the :constants, so each problem has to "
        "declare it"
    ]


def test_such_an_object_may_be_a_misspelt_constant():
    (warning,) = loads_domain(BIKE.replace("pump", "spaner")).warnings
    assert warning.endswith("did you mean 'spanner'?")


def test_a_problem_has_to_declare_the_object():
    with pytest.raises(ParseError, match="undeclared object 'pump'"):
        loads(BIKE, FLAT_TYRE)
    with pytest.raises(InputError, match="names the object 'pump', so objects must list it"):
        loads_domain(BIKE).task(objects={"tyre": ["front"]})


def test_a_task_from_data_gives_the_object_its_type():
    domain = pickle.loads(pickle.dumps(loads_domain(BIKE)))
    objects = {"tyre": iter(["front"]), "tool": ["Pump"]}
    task = domain.task(objects, facts=["(holding pump)"], goals=["(inflated front)"])
    assert (task.objects, task.warnings) == ({"tool": ["pump"], "tyre": ["front"]}, [])
    assert pickle.loads(pickle.dumps(task)).validate("(inflate front)").valid


def test_a_predicate_may_have_the_name_of_an_unsupported_formula():
    texts = tiny_texts(extra="(:predicates (unknown ?x))", init="(unknown i)", goal="(unknown i)")
    assert loads(*texts).validate([]).valid


def test_a_timed_value_may_be_written_with_assign():
    task = loads(*tiny_texts(pre="(= (g) 4)", init="(= (g) 9) (at 3 (assign (g) 4))"))
    assert task.validate("4: (a i)").valid
    assert not task.validate("2: (a i)").valid
