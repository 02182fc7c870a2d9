"""A loop does not reach a plan by weakening the goal or dropping a rule.

No test here is a plan that must fail, so only the comparison with earlier drafts can object.
"""

import pytest
from library_replies import draft, files

NO_HAND = "(robot-in lobby) (empty)", "(robot-in lobby)"
NO_SHELF = " (belongs-in odyssey poetry)", ""
GOAL = "(and (shelved atlas) (shelved odyssey))"
MAGIC = "(:action wish :parameters (?b - book) :effect (shelved ?b))\n;"
FUEL = (
    ("(:action go", "(:functions (fuel)) (:action go"),
    (":precondition (robot-in ?from)", ":precondition (and (robot-in ?from) (>= (fuel) 1))"),
    ("(robot-in ?to))", "(robot-in ?to) (decrease (fuel) 1))"),
)


def refusal(formalize, first, second, **options):
    """The feedback on the second draft, which the LLM then insists on."""
    result, server = formalize(first, second, second, **{"invalid": []} | options)
    assert (result.plan, result.verified) == (None, False)
    feedback = server.last_message(2)
    assert "The plan depends on a weakening, which must be undone" in feedback
    return feedback


def test_a_rule_that_is_dropped_in_place_of_a_missing_fact(formalize):
    dropped = "(lies-in ?b ?r) (empty))", "(lies-in ?b ?r))"
    feedback = refusal(formalize, draft(NO_HAND), draft(NO_HAND, dropped))
    assert "(empty) of 'collect' is gone, which only hides that (empty) can never be" in feedback


def test_renamed_parameters_do_not_hide_a_dropped_rule(formalize):
    second = draft(NO_SHELF, (" (belongs-in ?b ?r))", ")"), ("?b", "?item"))
    assert "(belongs-in ?item ?r) of 'shelve' is gone" in refusal(
        formalize, draft(NO_SHELF), second
    )


@pytest.mark.parametrize(
    "weaker",
    [
        "(shelved atlas)",
        "(or (shelved atlas) (shelved odyssey))",
        "(and (shelved atlas) (preference maybe (shelved odyssey)))",
    ],
)
def test_a_goal_that_is_weakened_in_place_of_a_missing_effect(formalize, weaker):
    only_maps = (" (shelved ?b))))", " (when (= ?r maps) (shelved ?b)))))")
    feedback = refusal(formalize, draft(only_maps), draft(only_maps, (GOAL, weaker)))
    assert "the goal (shelved odyssey) is gone" in feedback


def test_a_goal_that_is_dropped_while_a_syntax_error_is_mended(formalize):
    first = draft(("(robot-in ?to)))", "(robot-in ?to))"))
    feedback = refusal(formalize, first, draft((GOAL, "(shelved atlas)")))
    assert "(shelved odyssey) is gone, though no test calls for that" in feedback


def test_a_rule_that_is_dropped_in_place_of_a_missing_declaration(formalize):
    first = draft(("(lies-in ?b ?r) (empty))", "(lies-in ?b ?r) (empty) (lit ?r))"))
    assert "(lit ?r) of 'collect' is gone, and nothing" in refusal(formalize, first, draft())


def test_a_goal_that_goes_with_its_predicate_is_not_replaced_by_one_that_holds(formalize):
    stamped = ("(:predicates", "(:predicates (stamped)"), (GOAL, GOAL[:-1] + " (stamped))")
    feedback = refusal(formalize, draft(*stamped), draft((GOAL, GOAL[:-1] + " (empty))")))
    assert "the goal (stamped) is gone, and nothing takes its place" in feedback


def test_a_shortcut_that_is_added(formalize):
    feedback = refusal(formalize, draft(NO_HAND), draft(("; say (go", MAGIC)))
    assert "the action 'wish' is new" in feedback


def test_without_a_valid_plan_nothing_may_be_loosened(formalize):
    tests = {"valid": [], "invalid": ["(go maps lobby)"]}
    low = ("(:init", "(:init (= (fuel) 1)")
    feedback = refusal(
        formalize, draft(*FUEL, low), draft(*FUEL, (low[0], "(:init (= (fuel) 9)")), **tests
    )
    assert "(= (fuel) 1) became (= (fuel) 9)" in feedback
    feedback = refusal(formalize, draft(*FUEL, low), draft(*FUEL[:2], low), **tests)
    assert "the effect (decrease (fuel) 1) of 'go' is gone" in feedback


def test_the_strong_llm_is_held_to_the_cheap_one_s_draft(formalize):
    weak = draft(NO_HAND, ("(lies-in ?b ?r) (empty))", "(lies-in ?b ?r))"))
    result, _ = formalize(draft(NO_HAND), weak, weak, invalid=[], fast_model="cheap")
    assert (result.status, result.plan) == ("failed", None)


def test_after_a_refusal_the_true_repair_is_accepted(formalize):
    weak = draft(NO_HAND, ("(lies-in ?b ?r) (empty))", "(lies-in ?b ?r))"))
    result, _ = formalize(draft(NO_HAND), weak, draft(), invalid=[])
    assert (result.status, result.rounds) == ("solved", 3)


@pytest.mark.parametrize(
    ("first", "second", "change"),
    [
        (
            [("(carried ?b) (belongs", "(carried ?b) (empty) (belongs")],
            [],
            "(empty) of 'shelve' is gone",
        ),
        (
            [(GOAL, "(and (shelved atlas) (shelved odyssey) (carried atlas))")],
            [],
            "(carried atlas) is gone",
        ),
        (
            [*FUEL, ("(:init", "(:init (= (fuel) 1)")],
            [*FUEL, ("(:init", "(:init (= (fuel) 2)")],
            "(= (fuel) 1) became (= (fuel) 2)",
        ),
    ],
)
def test_what_a_valid_plan_shows_to_be_too_strict_may_go(formalize, first, second, change):
    result, _ = formalize(draft(*first), draft(*second))
    assert result.verified
    [warning] = result.warnings
    assert f"{change}. A plan that must be valid calls for that." in warning


def test_a_type_that_is_widened(formalize):
    heavy = ("(:types book room)", "(:types light - book book room)")
    only_light = [
        heavy,
        ("collect :parameters (?b - book", "collect :parameters (?b - light"),
        ("atlas odyssey - book", "atlas - light odyssey - book"),
    ]
    tests = {"valid": [], "invalid": ["(go maps lobby)"]}
    feedback = refusal(formalize, draft(*only_light), draft(*only_light[::2]), **tests)
    assert "the parameters (?b - light ?r - room) of 'collect' became" in feedback


def test_a_task_without_a_plan_gets_none_by_a_change_that_is_not_compared(formalize):
    only_light = [
        ("(:types book room)", "(:types light - book book room)"),
        ("collect :parameters (?b - book", "collect :parameters (?b - light"),
    ]
    first = draft(*only_light, ("atlas odyssey - book", "atlas - light odyssey - book"))
    second = draft(*only_light, ("atlas odyssey - book", "atlas odyssey - light"))
    tests = {"valid": [], "invalid": ["(go maps lobby)"]}
    assert "was proved to have no plan" in refusal(formalize, first, second, **tests)


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("(at 2 (not (open)))", "", "the initial entry (at 2 (not (open))) is gone"),
        ("(at 2 (not", "(at 9 (not", "became (at 9 (not (open)))"),
        ("(= ?duration 3)", "(= ?duration 1)", "the duration (= ?duration 3) of 'buy' became"),
        (
            "(over all (open))",
            "(at start (open))",
            "the condition (over all (open)) of 'buy' is gone",
        ),
    ],
)
def test_a_deadline_is_not_given_up(formalize, old, new, refused):
    texts = """(define (domain shop) (:predicates (open) (bought))
      (:durative-action buy :duration (= ?duration 3) :condition (over all (open))
        :effect (at end (bought))))
    (define (problem late) (:domain shop) (:init (open) (at 2 (not (open)))) (:goal (bought)))"""
    tests = {"valid": [], "invalid": ["20: (buy) [3]"]}
    assert refused in refusal(formalize, files(texts), files(texts.replace(old, new)), **tests)
