"""`sofai check` reports each independent error, with its range, and none that only follows."""

import random
import re

import pytest
from library_task import DOMAIN, PROBLEM, changed
from timed_samples import BAKERY

from sofai.pddl import ParseError, loads
from sofai.pddl._check import check_texts


def marked(domain, problem):
    """The text in the range of each error."""
    texts = []
    for finding in check_texts(domain, [problem]):
        assert finding.severity == "error"
        lines = (domain if finding.file == "<domain>" else problem).splitlines()
        lines = lines[finding.line - 1 : finding.end_line]
        lines[-1] = lines[-1][: finding.end_column - 1]
        texts.append("\n".join(lines)[finding.column - 1 :])
    return texts


def messages(*changes):
    domain, problem = changed(*changes)
    return [finding.message for finding in check_texts(domain, [problem])]


SLIPS = [
    (":precondition (robot-in ?from)", ":precondition (robot-in ?frm)", "?frm"),
    ("(lies-in ?b ?r) (empty)", "(lies-in ; é (\n ?b) (empty)", "(lies-in ; é (\n ?b)"),
    ("(carried ?b) (belongs", "(caried ?b) (belongs", "caried"),
    ("(empty) (shelved ?b)", "(empty) (or (shelved ?b))", "(or (shelved ?b))"),
    ("lobby maps poetry - room", "lobby maps poetry - rom", "rom"),
    ("(lies-in atlas lobby)", "(lies-in atlass lobby)", "atlass"),
    ("(shelved odyssey)", "(shelved ?odyssey)", "?odyssey"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_slip_is_found_in_one_pass(line_end):
    texts = [text.replace("\n", line_end) for text in changed(*(slip[:2] for slip in SLIPS))]
    assert marked(*texts) == [slip[2] for slip in SLIPS]


@pytest.mark.parametrize(("old", "new", "text"), SLIPS)
def test_a_single_error_is_the_one_that_loading_raises(old, new, text):
    with pytest.raises(ParseError) as raised:
        loads(*changed((old, new)))
    assert messages((old, new)) == [raised.value.cause]


def test_two_errors_in_one_atom():
    assert marked(*changed(("(belongs-in ?b ?r)", "(belongs-in ?x ?y)"))) == ["?x", "?y"]


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("(carried ?b - book)", "(carried b - book)", "b"),
        ("(:predicates", "(:predicate", "(:predicate"),
        ("(:objects", "(:object", "(:object"),
        ("go :parameters (?from ?to", "go :parameters (from ?to", "from"),
        ("go :parameters", "go :params", ":params"),
        ("(shelved ?b - book))", "(shelved ?b - book)", "(:predicates"),
        ("poetry - room)", "poetry - room))", "(:objects"),
    ],
)
def test_a_broken_declaration_does_not_make_errors_of_its_uses(old, new, text):
    assert marked(*changed((old, new))) == [text]


def test_parentheses_are_counted_for_each_section():
    assert messages(
        ("(robot-in ?to)))", "(robot-in ?to))"),
        ("(not (empty)) (carried ?b)))", "(not (empty)) (carried ?b)))))"),
        ("(carried ?b) (belongs", "(caried ?b) (belongs"),
        ("(shelved odyssey))))", "(shelved odyssey)))"),
    ) == [
        "the action 'go' lacks 1 ')'",
        "the action 'collect' has 2 ')' too many",
        "undeclared predicate 'caried'; did you mean 'carried'?",
        "the section ':goal', or the (define ...) that ends with it, lacks 1 ')'",
    ]


def test_the_domain_is_read_though_the_problem_is_no_pddl():
    domain, _ = changed(SLIPS[0][:2])
    assert marked(domain, "hello") == ["?frm", "hello"]


def test_a_durative_action_has_an_error_for_each_part():
    action = """(:durative-action rest :parameters (?r - room) :duration (= ?duration (pause))
      :condition (and (robot-in ?r) (at start (robot-in ?x)))
      :effect (and (empty) (at end (tired))))"""
    domain, problem = changed(("; say (go", action + "\n;"))
    assert marked(domain, problem) == ["pause", "(robot-in ?r)", "?x", "(empty)", "tired"]


def test_a_flood_of_errors_is_cut_short():
    alike = " ".join(["(lit lobby)"] * 5000)
    assert len(messages(("(:init", f"(:init {alike}"))) == 10
    unlike = " ".join(f"(robot-in r{number})" for number in range(5000))
    assert len(messages(("(:init", f"(:init {unlike}"))) == 100


@pytest.mark.seeded
def test_any_damage_gives_errors_with_ranges():
    generator = random.Random(0)
    originals = [(DOMAIN, PROBLEM), [path.read_text() for path in BAKERY]]
    refused = 0
    for _ in range(300):
        texts = [re.findall(r"[^\s()]+|[()]|\n", text) for text in generator.choice(originals)]
        for _ in range(4):
            words = generator.choice(texts)
            words[generator.randrange(len(words))] = generator.choice([*words, ""])
        domain, problem = map(" ".join, texts)
        try:
            loads(domain, problem)
        except ParseError:
            refused += 1
            assert marked(domain, problem)
    assert refused > 200
