"""A loop does not reach a plan by facts or effects that a repair slips in."""

import pytest
from library_replies import draft, drafted
from library_task import DOMAIN, PROBLEM

from sofai.pddl import loads

NO_HAND = "(robot-in lobby) (empty)", "(robot-in lobby)"
NO_PLAN_KNOWN = {"valid": [], "invalid": ["(go maps lobby)"]}
DOORS = (
    ("(:predicates", "(:predicates (door ?a ?b - room)"),
    (":precondition (robot-in ?from)", ":precondition (and (robot-in ?from) (door ?from ?to))"),
)


def with_facts(facts):
    return "(:init", f"(:init {facts}"


@pytest.mark.parametrize(
    ("slip", "change"),
    [
        (with_facts("(shelved atlas)"), "the initial entry (shelved atlas) is new"),
        (with_facts("(belongs-in odyssey maps)"), "(belongs-in odyssey maps) is new"),
        (("(carried ?b)))", "(carried ?b) (shelved ?b)))"), "(shelved ?b) of 'collect' is new"),
    ],
)
def test_the_plan_does_without_what_no_test_calls_for(formalize, tmp_path, slip, change):
    options = {"invalid": ["(go maps lobby)"], "memory": tmp_path}
    result, server = formalize(draft(NO_HAND), draft(slip), draft(slip), **options)
    assert change in server.last_message(2)
    assert loads(DOMAIN, PROBLEM).validate(result.plan).valid
    assert (result.cost, result.optimal) == (6, False)
    assert any(change in warning for warning in result.warnings)
    assert not list(tmp_path.glob("formalizations/*.json"))


def test_a_slipped_fact_can_be_taken_back(formalize):
    result, _ = formalize(draft(NO_HAND), draft(with_facts("(belongs-in odyssey maps)")), draft())
    assert (result.verified, result.optimal, result.warnings) == (True, True, [])


def test_a_repair_may_add_more_facts_than_the_tests_need(formalize):
    doors = "(door lobby maps) (door maps poetry) (door poetry maps) (door maps lobby)"
    first, second = draft(*DOORS, with_facts("(door lobby maps)")), draft(*DOORS, with_facts(doors))
    result, _ = formalize(first, second)
    assert (result.verified, result.optimal, result.warnings) == (True, True, [])


def test_an_impossible_task_is_not_solved_by_a_new_fact(formalize):
    result, server = formalize(draft(NO_HAND), draft(), draft(), **NO_PLAN_KNOWN)
    assert "the initial entry (empty) is new, though no test calls" in server.last_message(2)
    assert (result.status, result.verified) == ("unsolvable", False)
    assert result.feedback.endswith("give it as --valid.")


def test_an_impossible_task_is_not_solved_by_dropping_a_fact_that_forbids(formalize):
    locks = (
        ("(:predicates", "(:predicates (locked ?r - room)"),
        (
            ":precondition (robot-in ?from)",
            ":precondition (and (robot-in ?from) (not (locked ?to)))",
        ),
    )
    script = draft(*locks, with_facts("(locked poetry)")), draft(*locks), draft(*locks)
    result, server = formalize(*script, **NO_PLAN_KNOWN)
    assert "the initial entry (locked poetry) is gone" in server.last_message(2)
    assert result.status == "unsolvable"


def test_a_misspelt_fact_may_be_mended_without_a_test(formalize):
    first = draft((NO_HAND[0], "(robot-in lobby) (emty)"))
    assert formalize(first, draft(), **NO_PLAN_KNOWN)[0].status == "solved"


def test_a_fact_that_only_a_drafted_test_calls_for_is_a_warning(formalize):
    result, _ = formalize(drafted(), draft(NO_HAND), draft(), drafts_tests=True)
    [warning] = result.warnings
    assert "(empty) is new. A plan that must be valid calls for that." in warning
