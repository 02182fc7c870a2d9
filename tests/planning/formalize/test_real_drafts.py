"""Each path of the loop, with a draft that GPT-4o wrote as the first reply."""

import json
import re

import pytest
from csp_server import says
from library_replies import files

from sofai.pddl import loads
from sofai.planning import Planner

DESCRIPTION = "An arm restacks blocks, one at a time."


@pytest.fixture(scope="module")
def drafts(data):
    cases = map(json.loads, (data / "drafts/cases.jsonl").read_text().splitlines())
    return {case["name"]: [case["domain"], case["problem"]] for case in cases}


def edited(texts, *changes):
    for pattern, new in changes:
        assert any(re.search(pattern, text) for text in texts), pattern
        texts = [re.sub(pattern, new, text) for text in texts]
    return texts


def plan_of(texts):
    return Planner(s1="none", s2="search", improve="off").solve(loads(*texts)).plan


def tests_for(texts):
    plan = plan_of(texts)
    return {"description": DESCRIPTION, "valid": [plan], "invalid": [plan[1:], plan[:-1]]}


tests_for.__test__ = False

MISSING_FACT = r"\(clear block3\)", "(clear block3) (clear block5)"


@pytest.mark.parametrize(
    ("name", "repair", "feedback"),
    [
        (
            "p05",
            [(r"\)\)\)\)\s*\n\s*\)", "))))")],
            ["the action 'pick-up' has 1 ')' too many", "the action 'stack' has 1 ')' too many"],
        ),
        (
            "p10",
            [
                (r"\(clear table\)", "(not (clear ?x))"),
                (r"\(and \(ontable \?x\) \(arm-empty\)", r"\g<0> (clear ?x)"),
                (r"\(not \(on \?x \?y\)\)", r"\g<0> (not (clear ?x))"),
                (r"\(clear b3\)", "(clear b4)"),
            ],
            ["at `table`: undeclared object 'table'"],
        ),
        ("p03", [MISSING_FACT], ["There is no plan.", "which needs (clear block5)"]),
        (
            "p43",
            [(r"\(clear block11\)", "")],
            ["The goals (clear block11) and (on block9 block11) cannot hold together."],
        ),
        (
            "p75",
            [(r"\(not \(on \?x \?y\)\)", r"\g<0> (not (armempty))")],
            ["is (not (armempty)) missing from its effect?"],
        ),
    ],
)
def test_a_wrong_draft_is_repaired(formalize, drafts, name, repair, feedback):
    right = edited(drafts[name], *repair)
    result, server = formalize(files(*drafts[name]), files(*right), **tests_for(right))
    assert all(text in server.last_message(1) for text in feedback)
    assert (result.verified, result.rounds) == (True, 2)
    assert loads(*right).validate(result.plan).valid


def test_a_right_draft_takes_one_round(formalize, drafts):
    result, _ = formalize(files(*drafts["p02"]), **tests_for(drafts["p02"]))
    assert (result.verified, result.rounds, result.warnings) == (True, 1, [])


def test_a_goal_that_holds_from_the_start_can_be_meant(formalize, drafts):
    reply = files(*drafts["p01"])
    result, server = formalize(reply, reply, valid=[], invalid=["(pick-up block1)"])
    assert "The goal holds from the start" in server.last_message(1)
    assert str(result).startswith("Nothing needs to be done.")


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        ((r"\(on block10 block5\)", ""), "must be valid, but is not"),
        ((r"\(holding \?x\) \(clear \?y\)\)", "(holding ?x))"), "(clear ?y) of 'stack' is gone"),
    ],
)
def test_a_weakened_draft_is_refused(formalize, drafts, change, refusal):
    tests = tests_for(edited(drafts["p03"], MISSING_FACT))
    weak = files(*edited(drafts["p03"], change))
    result, server = formalize(files(*drafts["p03"]), weak, weak, **tests)
    assert refusal in server.last_message(2)
    assert (result.status, result.plan) == ("failed", None)


def test_a_cheap_draft_against_drafted_tests_and_then_from_memory(formalize, drafts, tmp_path):
    right = edited(drafts["p03"], MISSING_FACT)
    plan = plan_of(right)
    blocks = {
        "actions": ["(pick-up ?x)", "(put-down ?x)", "(stack ?x ?y)", "(unstack ?x ?y)"],
        "objects": loads(*right).objects["block"],
        "valid": plan,
        "invalid": plan[:-1],
    }
    tests = says(
        "".join("\n".join([f"```{label}", *lines, "```\n"]) for label, lines in blocks.items())
    )
    options = {"description": DESCRIPTION, "drafts_tests": True, "memory": tmp_path}
    result, _ = formalize(
        tests, files(*drafts["p03"]), files(right[1]), fast_model="cheap", **options
    )
    assert [attempt.solver for attempt in result.trace.attempts] == ["tests", "fast-llm", "repair"]
    assert (result.status, result.verified) == ("solved", False)
    assert formalize(**options)[0].solver == "stored"


def test_a_problem_for_a_given_domain(formalize, drafts, tmp_path):
    right = edited(drafts["p03"], MISSING_FACT)
    (tmp_path / "domain.pddl").write_text(right[0])
    script = files(drafts["p03"][1]), files(right[1])
    result, _ = formalize(*script, domain=tmp_path / "domain.pddl", **tests_for(right))
    assert (result.verified, result.rounds) == (True, 2)
