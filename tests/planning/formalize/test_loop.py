"""The syntax and the semantics loop, on a scripted server."""

import pytest
from csp_server import HANG, error, says
from library_replies import INVALID, STOPS_SHORT, TWO_BOOKS, VALID, draft, drafted, files
from library_task import DESCRIPTION, DOMAIN, PROBLEM, changed
from small_tasks import pigeons_task

from sofai import InputError

NO_HAND = "(robot-in lobby) (empty)", "(robot-in lobby)"
NO_DELETE = "(and (not (robot-in ?from)) (robot-in ?to))", "(robot-in ?to)"
NO_LIMIT = "(lies-in ?b ?r) (empty))", "(lies-in ?b ?r))"


@pytest.mark.smoke
def test_a_right_draft_is_verified_and_told_in_words(formalize):
    result, server = formalize(draft())
    assert (result.status, result.verified, result.checked_against) == ("solved", True, "tests")
    assert (result.solver, result.system, result.rounds, result.tokens) == ("repair", 2, 1, 1100)
    assert (result.domain, result.problem, result.warnings) == (DOMAIN, PROBLEM, [])
    assert result.task.validate(result.plan).valid
    assert str(result).startswith(
        "1. It puts the atlas on the trolley.\n"
        "2. The robot goes from the lobby to the map room.\n"
        "3. The atlas goes on its shelf in the map room.\n"
    )
    assert "Verified against your tests: 1 that must be valid, and 2 that must not." in str(result)
    assert "The atlas goes on its shelf" in result._repr_html_()
    prompt = server.last_message(0)
    assert DESCRIPTION in prompt
    assert "(collect atlas lobby) (go lobby maps) (shelve atlas maps)" in prompt
    assert "(go maps poetry)" not in prompt


def test_all_findings_go_back_in_one_round(formalize):
    slips = ("(robot-in ?to)", "(robot-in ?t)"), ("(shelved atlas)", "(shelved)")
    result, server = formalize(draft(*slips), draft())
    assert "- error in the domain, line 8, at `?t`: undeclared variable" in server.last_message(1)
    assert "- error in the problem, line 10, at `(shelved)`" in server.last_message(1)
    assert [attempt.round for attempt in result.trace.attempts] == [1, 2]
    assert result.verified


def test_the_reason_for_no_plan_goes_back_and_one_file_may_come_again(formalize):
    result, server = formalize(draft(NO_HAND), files(PROBLEM))
    assert "- There is no plan.\n  The goals" in server.last_message(1)
    assert "must be valid, but is not. Step 1, (collect atlas lobby)" in server.last_message(1)
    assert (result.verified, result.warnings) == (True, [])


def test_a_goal_that_holds_from_the_start_goes_back(formalize):
    result, server = formalize(
        draft(("(:init", "(:init (shelved atlas) (shelved odyssey)")), draft()
    )
    assert "- The goal holds from the start" in server.last_message(1)
    assert result.verified


def test_a_forgotten_rule_is_caught_by_a_plan_that_must_fail(formalize):
    result, server = formalize(draft(NO_LIMIT), draft())
    assert "must not be valid, but it is.\n  ; The trolley holds one book." in server.last_message(
        1
    )
    assert result.verified


def test_a_doubt_goes_back_once_and_then_is_a_warning(formalize):
    result, server = formalize(draft(NO_DELETE), draft(NO_DELETE))
    assert "nothing ever deletes 'robot-in'" in server.last_message(1)
    assert (result.status, result.rounds) == ("solved", 2)
    assert "nothing ever deletes 'robot-in'" in result.warnings[0]
    assert formalize(draft(NO_DELETE), rounds=1)[0].warnings == result.warnings


def test_a_needless_last_step_shows_a_goal_that_asks_too_little(formalize):
    _, server = formalize(draft((" (shelved odyssey)", "")), draft(), invalid=[])
    assert "valid without its last step, so the goal may lack a part" in server.last_message(1)


def test_a_test_that_fails_by_its_names_verifies_nothing(formalize):
    result, server = formalize(draft(), draft(), valid=[], invalid=["(fly lobby maps)"])
    assert "so it tests nothing" in server.last_message(1)
    assert (result.status, result.verified) == ("solved", False)
    assert result.warnings[-2].startswith("No test shows that the PDDL forbids anything")

    result, _ = formalize(draft(), draft(), invalid=[TWO_BOOKS, "(collect hamlet lobby)"])
    assert (result.status, result.verified) == ("solved", False)


def test_invalid_plans_alone_do_not_verify_that_nothing_needs_doing(formalize):
    no_goal = draft(("(and (shelved atlas) (shelved odyssey))", "(and)"))
    result, _ = formalize(no_goal, no_goal, valid=[], invalid=["(go maps lobby)"])
    assert (result.plan, result.verified) == ([], False)
    assert result.warnings[-1].endswith("give --valid.")


def test_an_empty_file_is_no_test(formalize, tmp_path):
    (tmp_path / "valid.plan").write_text("\n")
    with pytest.raises(InputError, match=r"valid\.plan is empty"):
        formalize(valid=[tmp_path / "valid.plan"])


def test_a_search_that_runs_out_of_time_names_its_own_limit(formalize):
    task = pigeons_task(16)
    reply = files(task.domain_text, task.problem_text)
    result, _ = formalize(reply, valid=[], invalid=[[]], plan_limit=0.05, rounds=1)
    assert "within --plan-limit" in result.feedback
    assert "--time-limit" not in result.feedback


def test_replies_without_pddl_and_without_code_blocks(formalize):
    bare = says(f"Sure! The domain:\n{DOMAIN}\nAnd the problem:\n{PROBLEM}\nGood luck.")
    result, server = formalize(
        says("I would move."), says("(define", finish="length"), files(DOMAIN), bare
    )
    assert "lacks a file" in server.last_message(1)
    assert "cut off" in server.last_message(2)
    assert (result.verified, result.domain, result.problem) == (True, DOMAIN, PROBLEM)


def test_steps_without_a_sentence_are_told_plainly(formalize):
    result, _ = formalize(draft(("; say (collect", "; (collect"), ("in ?r.", "in ?room.")))
    assert result.sentences[0] == "Collect: the atlas, the lobby."
    assert result.sentences[2] == "Shelve: the atlas, the map room."


def test_a_run_that_repeats_itself_ends_with_its_best_draft_and_no_plan(formalize):
    result, _ = formalize(draft(("(empty))", "(emty))")), draft(NO_LIMIT), draft(NO_LIMIT))
    assert (result.status, result.verified, result.plan, result.task) == (
        "failed",
        False,
        None,
        None,
    )
    assert result.domain == changed(NO_LIMIT)[0]
    assert "round 3 repeated an earlier attempt" in result.feedback
    assert "must not be valid, but it is" in result.feedback


def test_the_budgets_end_a_run(formalize):
    assert formalize(draft(NO_HAND), draft(), rounds=1)[0].status == "failed"
    result, _ = formalize(draft(NO_HAND), draft(), max_tokens=2400)
    assert (result.status, result.rounds) == ("failed", 1)
    assert "the budget of 2400 tokens allows no more" in result.feedback
    assert formalize(HANG, time_limit=0.3)[0].status == "timeout"


def test_a_failure_of_the_server_is_reported(formalize):
    result, _ = formalize(draft(NO_HAND), error(401, "wrong key"))
    assert (result.status, result.problem) == ("failed", changed(NO_HAND)[1])
    assert "wrong key" in result.error


def test_the_cheap_llm_goes_first_and_the_strong_one_mends_its_draft(formalize):
    result, server = formalize(draft(), fast_model="cheap")
    assert (result.solver, result.system, server.requests[0]["model"]) == ("fast-llm", 1, "cheap")
    result, server = formalize(draft(NO_HAND), files(PROBLEM), fast_model="cheap")
    assert (result.solver, server.requests[1]["model"]) == ("repair", "strong")
    assert "There is no plan." in server.last_message(1)
    result, _ = formalize(error(401, "wrong key"), draft(), fast_model="cheap")
    assert (result.verified, result.error) == (True, None)


def test_with_a_domain_only_the_problem_is_written(formalize, tmp_path):
    path = tmp_path / "given.pddl"
    path.write_text(changed(NO_DELETE)[0])
    result, server = formalize(draft(NO_HAND, NO_LIMIT), draft(), domain=path)
    assert path.read_text().strip() in server.last_message(0)
    assert "nothing ever deletes" not in server.last_message(1)
    assert (result.verified, result.domain, result.rounds) == (True, path.read_text(), 2)
    assert "nothing ever deletes" in result.warnings[0]
    with pytest.raises(InputError, match=r"the step \(fly a\), which fits no action"):
        formalize(domain=path, valid=["(fly a)"])


def test_drafted_tests_come_from_a_conversation_of_their_own_and_do_not_verify(formalize):
    result, server = formalize(drafted(), draft(NO_LIMIT), draft(), drafts_tests=True)
    assert (result.status, result.verified) == ("solved", False)
    assert (result.checked_against, result.valid, result.invalid) == (
        "drafted tests",
        [VALID],
        INVALID,
    )
    assert "Not verified: checked only against tests that an LLM drafted" in str(result)
    assert server.last_message(0) == f"The description:\n{DESCRIPTION}"
    assert len(server.requests[1]["messages"]) == 2
    assert "(go ?from ?to) ; walk" in server.last_message(1)
    assert "(go lobby maps)" not in server.last_message(1)


@pytest.mark.parametrize(
    ("reply", "feedback"),
    [
        (says("It is easy."), "no code blocks"),
        (drafted(invalid=[]), "nothing tests the rules"),
        (drafted(valid=[]), "no block `valid`"),
        (drafted(invalid=[VALID]), "valid-1 and invalid-1 are the same plan"),
        (drafted(invalid=["(go attic)\n"]), "(go attic) fits no line"),
        (drafted(invalid=["(go attic maps)\n"]), "'attic' is not in the block `objects`"),
        (drafted(invalid=["first go\n"]), "invalid-1, line 1: expected a step"),
    ],
)
def test_faulty_tests_go_back_to_their_author(formalize, reply, feedback):
    result, server = formalize(reply, drafted(), draft(), drafts_tests=True)
    assert feedback in server.last_message(1)
    assert result.status == "solved"


def test_a_wrong_drafted_test_is_disputed_once(formalize):
    wrong = drafted(valid=[TWO_BOOKS], invalid=[STOPS_SHORT, "(go maps lobby)\n"])
    script = wrong, draft(), draft(), drafted(invalid=[TWO_BOOKS]), drafted()
    result, server = formalize(*script, drafts_tests=True)
    assert "disagrees with your tests" in server.last_message(3)
    assert "(define" not in str(server.requests[3]["messages"])
    assert "a test was dropped" in server.last_message(4)
    assert (result.status, result.valid, result.solver) == ("solved", [VALID], "repair")
    assert "mended once" in result.warnings[0]

    result, _ = formalize(wrong, draft(), draft(), wrong, drafts_tests=True)
    assert result.status == "failed"
    assert result.feedback.endswith("either may be wrong.")


def test_an_impossible_description_is_unsolvable(formalize):
    tests = drafted(valid=[], more="```impossible\nThe trolley is broken.\n```")
    result, _ = formalize(tests, draft(NO_HAND), draft(NO_HAND), drafts_tests=True)
    assert (result.status, result.plan, result.verified) == ("unsolvable", None, False)
    assert result.feedback.startswith("There is no plan.\n  The goals (shelved atlas) and")


def test_a_plan_is_shown_to_the_author_of_tests_who_said_that_there_is_none(formalize):
    impossible = drafted(valid=[], more="```impossible\nThe trolley is broken.\n```")
    result, server = formalize(impossible, draft(), impossible, draft(), drafts_tests=True)
    assert "(shelve odyssey poetry)" in server.last_message(2)
    assert "no plan can exist: The trolley is broken." in server.last_message(3)
    assert (result.status, result.plan) == ("failed", None)

    script = impossible, draft(), impossible, draft(NO_HAND), draft(NO_HAND)
    assert formalize(*script, drafts_tests=True)[0].status == "unsolvable"

    result, _ = formalize(impossible, draft(), drafted(), drafts_tests=True)
    assert (result.status, result.valid) == ("solved", [VALID])

    result, _ = formalize(impossible, draft(), drafts_tests=True, rounds=1)
    assert result.warnings[0].endswith("Its reason: The trolley is broken.")


def test_a_plan_with_time_is_told_with_its_times(formalize):
    domain = """(define (domain tea) (:predicates (hot) (made))
      ; say (boil): Boil the water.
      (:durative-action boil :duration (= ?duration 3) :effect (at end (hot)))
      (:durative-action brew :duration (= ?duration 4) :condition (at start (hot))
        :effect (at end (made))))"""
    problem = "(define (problem cup) (:domain tea) (:goal (made)))"
    tests = {
        "valid": ["0: (boil) [3]\n3.01: (brew) [4]"],
        "invalid": ["0: (boil) [3]\n1: (brew) [4]"],
    }
    result, server = formalize(files(domain + "\n" + problem), **tests)
    assert "start times and durations" in server.last_message(0)
    assert str(result).startswith("1. From 0 to 3: Boil the water.\n2. From 3.002 to 7.002: Brew.")
