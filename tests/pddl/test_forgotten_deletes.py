"""What `sofai check` finds from the groups of facts that the actions keep apart."""

import json
from itertools import permutations

import pytest
from library_task import DOMAIN, PROBLEM, changed

from sofai.pddl._check import check_texts

NO_DELETE = "(and (not (robot-in ?from)) (robot-in ?to))", "(robot-in ?to)"


def found(*changes):
    domain, problem = changed(*changes)
    return [str(finding) for finding in check_texts(domain, [problem])]


def test_correct_files_get_no_word():
    assert check_texts(DOMAIN, [PROBLEM]) == check_texts(DOMAIN) == []


def test_a_move_that_leaves_the_robot_in_both_rooms():
    note = (
        "<domain>:8:13: note: the action 'go' needs (robot-in ?from) and adds (robot-in ?to), and "
        "nothing ever deletes 'robot-in'; is (not (robot-in ?from)) missing from its effect?"
    )
    assert found(NO_DELETE) == [note]
    assert [str(finding) for finding in check_texts(changed(NO_DELETE)[0])] == [note]


def test_a_delete_that_another_action_shows_to_be_meant():
    [note] = found(("(not (empty)) ", ""))
    assert "'collect' needs (empty) and adds (carried ?b), and nothing ever deletes" in note
    drop = "(:action drop :parameters (?b - book) :precondition (carried ?b) :effect (empty))"
    [note] = found(("; say (go", drop + "\n;"))
    assert "'drop' needs (carried ?b) and adds (empty), but unlike" in note


def test_a_durative_move_without_its_delete():
    glide = """(:durative-action glide :parameters (?from ?to - room) :duration (= ?duration 1)
      :condition (at start (robot-in ?from)) :effect (and {} (at end (robot-in ?to))))\n;"""
    assert found(("; say (go", glide.format("(at start (not (robot-in ?from)))"))) == []
    [note] = found(("; say (go", glide.format("")))
    assert "the action 'glide' needs (robot-in ?from) and adds (robot-in ?to)" in note


@pytest.mark.parametrize(
    "change",
    [
        ("(shelved odyssey)", "(robot-in maps) (robot-in poetry)"),
        ("(robot-in lobby)", "(robot-in lobby) (robot-in maps)"),
        (
            ":precondition (robot-in ?from)",
            ":precondition (and (robot-in ?from) (not (robot-in ?to)))",
        ),
    ],
)
def test_a_mark_that_is_meant_to_spread_is_no_slip(change):
    assert found(NO_DELETE, change) == []


@pytest.mark.parametrize(
    ("extra", "both"),
    [
        ("(robot-in maps)", "(robot-in lobby) and (robot-in maps)"),
        ("(lies-in atlas poetry)", "(lies-in atlas lobby) and (lies-in atlas poetry)"),
        ("(shelved atlas)", "(shelved atlas) and (lies-in atlas lobby)"),
    ],
)
def test_an_initial_state_that_breaks_what_the_actions_keep(extra, both):
    [note] = found(("(:init", f"(:init {extra}"))
    assert note.startswith("<problem>:8:")
    assert f"note: :init has both {both}, though the actions only ever trade" in note


def test_a_full_hand_that_is_also_empty():
    [note] = found(("(lies-in atlas lobby)", "(carried atlas)"))
    assert ":init has both (empty) and (carried atlas)" in note


def test_goals_that_exclude_each_other():
    [warning] = found(("(shelved odyssey)", "(robot-in maps) (robot-in poetry)"))
    assert warning.endswith("the goals (robot-in maps) and (robot-in poetry) cannot hold together")


def test_the_drafts_of_an_llm(data):
    lines = (data / "drafts/cases.jsonl").read_text().splitlines()
    flagged = 0
    for case in map(json.loads, lines):
        severities = {each.severity for each in check_texts(case["domain"], [case["problem"]])}
        assert not (case["correct"] and "error" in severities), case["name"]
        flagged += not case["correct"] and bool(severities - {"note"})
    assert flagged >= 44


def test_published_tasks_get_no_such_note(data):
    checked = 0
    for domain in sorted(data.glob("ipc2023/*/domain.pddl")) + sorted(
        data.glob("optimal/*/domain.pddl")
    ):
        problems = [path for path in domain.parent.rglob("*.pddl") if "domain" not in path.name]
        problem = min(problems, key=lambda path: path.stat().st_size)
        for finding in [
            *check_texts(domain.read_text(), [problem.read_text()]),
            *check_texts(domain.read_text()),
        ]:
            assert "missing from its effect" not in finding.message, domain
            assert ":init has both" not in finding.message, problem
        checked += 1
    assert checked > 20


def test_the_order_of_the_predicates_does_not_matter():
    names = ["(at ?x ?place)", "(on ?x ?y)", "(near ?x ?y)"]
    moves = " ".join(
        f"(:action move-{name} :parameters (?x ?a ?b) :precondition ({name} ?x ?a)"
        f" :effect ({name} ?x ?b))"
        for name in ("at", "on", "near")
    )
    for order in permutations(names):
        assert len(check_texts(f"(define (domain d) (:predicates {' '.join(order)}) {moves})")) == 3
