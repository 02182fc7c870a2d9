"""Files as people write them give the result of the clean file."""

import pytest
from pddl_samples import DOMAIN, PLAN, PROBLEM, tiny

from sofai.pddl import ParseError, load, loads
from sofai.pddl._internal import domain_key
from sofai.pddl._plain import PlainTask
from sofai.planning import Planner

PLANS = [PLAN, PLAN[1:], PLAN[:2], ["(close)", PLAN[1]], ["(load van1 box depot)"]]
TYPES = "(:types van parcel - thing place)"
REQUIREMENTS = "(:requirements :strips :typing :negative-preconditions)"
EDITS = {
    "crlf": [("\n", "\r\n")],
    "cr, with comments": [("\n", " ; (note\r")],
    "tabs": [(" ", "\t")],
    "unicode spaces": [("  ", "\u00a0\u2003")],
    "byte order mark": [("(define", "\ufeff(define")],
    "lisp package": [("(define", '(in-package "PDDL") (define')],
    "no requirements": [(REQUIREMENTS, "")],
    "too few requirements": [(REQUIREMENTS, "(:requirements :strips)")],
    "types under adl": [(REQUIREMENTS, "(:requirements :adl)")],
    "unused requirements": [(":strips", ":durative-actions :preferences")],
    "types last": [(TYPES, ""), (":effect (closed))", f":effect (closed)) {TYPES}")],
    "domain name last": [
        ("(:domain post)", ""),
        ("market) (closed)))", "market) (closed))) (:domain post)"),
    ],
    "action parts reordered": [
        (":parameters ()", ""),
        (":effect (closed)", ":effect (closed) :parameters ()"),
    ],
    "object among types": [(TYPES, "(:types van parcel - thing thing place - object object)")],
    "either": [("?x - thing", "?x - (either van parcel)")],
    "type without names": [("market harbour - place", "market harbour - place - van")],
    "dash joined to type": [("- place", "-place")],
    "type named as a predicate": [
        ("(closed))\n  (:action drive", "(closed) (van ?v - van))\n  (:action drive")
    ],
    "type named as an object": [("harbour", "place")],
    "repeated variable": [("(road ?from ?to - place)", "(road ?p ?p - place)")],
    "no space before variables": [(" ?", "?")],
    "no parameters": [(":parameters ()", "")],
    "empty parameters": [(":parameters ()", ":parameters")],
    "constant repeated": [("market harbour", "market depot harbour")],
    "fact repeated": [("(at box depot)", "(at box depot) (at box depot)")],
    "false fact listed": [("(at box depot)", "(at box depot) (not (closed))")],
    "goal repeated": [("(at box market)", "(at box market) (and (at box market))")],
    "empty constraints": [("(:goal", "(:constraints (and)) (:goal")],
    "name with a leading digit": [("harbour", "2nd-harbour")],
    "name beyond ascii": [("harbour", "hafenstraße")],
}


@pytest.mark.parametrize("edits", EDITS.values(), ids=EDITS)
def test_pddl_forms(post, edits):
    texts = (DOMAIN, PROBLEM)
    for old, new in edits:
        assert old in "".join(texts)
        texts = [text.replace(old, new) for text in texts]
    task = loads(*texts)
    assert task.validate_many(PLANS) == post.validate_many(PLANS)
    assert task.warnings == []


def test_any_letter_case(post):
    assert loads(DOMAIN.upper(), PROBLEM.title()).validate_many(PLANS) == post.validate_many(PLANS)


def test_files_with_a_bom_and_a_latin_1_comment(tmp_path):
    (tmp_path / "d").write_text(DOMAIN, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "p").write_text("; by Müller\n" + PROBLEM, encoding="latin-1")
    assert load(tmp_path / "d", tmp_path / "p").validate(PLAN).valid


@pytest.mark.parametrize(
    "parts",
    [
        "",
        ":precondition :effect",
        ":precondition () :effect ()",
        ":precondition (and) :effect (and)",
    ],
)
def test_missing_and_empty_parts(parts):
    assert tiny(extra=f"(:action rest {parts})").validate("(rest)").valid


def test_another_domain_name_is_a_warning():
    task = loads(DOMAIN, PROBLEM.replace("(:domain post)", "(:domain mail)"))
    assert task.warnings == [
        "<problem>:2:12: the problem is for the domain 'mail', but this one is 'post'"
    ]
    assert task.validate(PLAN).valid


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("?v - van ?from", "?v - van, ?from"),
        ("(road ?from ?to - place)", "(road ?from,?to - place)"),
        ("van parcel - thing", "van , parcel - thing,"),
        ("(at ?c ?p) (at ?v ?p)", "(at ?c, ?p), (at ?v, ?p)"),
        ("market harbour", "market, harbour"),
    ],
)
def test_a_comma_is_a_space_with_a_warning(post, old, new):
    texts = {"<domain>": DOMAIN.replace(old, new), "<problem>": PROBLEM.replace(old, new)}
    ((file, text),) = [(file, text) for file, text in texts.items() if "," in text]
    before = text[: text.index(",")].split("\n")
    task = loads(*texts.values())
    assert task.warnings == [
        f"{file}:{len(before)}:{len(before[-1]) + 1}: "
        "PDDL has no commas, so this one and any others are read as spaces"
    ]
    assert task.validate_many(PLANS) == post.validate_many(PLANS)


@pytest.mark.parametrize("text", [")", "```", "That's it (I hope).", "© Müller"])
def test_text_after_the_last_bracket_is_ignored_with_a_warning(post, text):
    task = loads(DOMAIN + text, PROBLEM)
    line = DOMAIN.count("\n") + 1
    assert task.warnings == [
        f"<domain>:{line}:1: the text after the end of (define ...) is ignored"
    ]
    assert task.validate_many(PLANS) == post.validate_many(PLANS)


def test_what_is_passed_over_does_not_make_it_another_domain(post):
    task = loads(DOMAIN.replace("van parcel", "van, parcel") + "The end", PROBLEM)
    assert domain_key(task) == domain_key(post)


def test_the_first_of_two_metrics_counts():
    metric = "(:metric minimize (g)) (:metric maximize (h))"
    task = tiny(init="(= (g) 1) (= (h) 2)", metric=metric)
    assert task.validate("").value == 1
    assert task.warnings == ["<problem>:2:63: only the first :metric counts"]


@pytest.mark.parametrize(
    ("goal", "holds"), [("(d i j i)", True), ("(d i j j)", False), ("(d j j j)", False)]
)
def test_a_variable_that_repeats_in_the_head_of_a_rule_stands_for_one_object(goal, holds):
    task = tiny(extra="(:derived (d ?a ?b ?a) (p ?a))", init="(p i)", goal=goal)
    assert task.validate("").valid == holds
    plain = PlainTask(task)
    assert loads(plain.domain, plain.problem).validate("").valid == holds


@pytest.mark.parametrize(
    "solver",
    ["search", "search-opt", pytest.param("fd", marks=pytest.mark.needs("up_fast_downward"))],
)
def test_a_plan_through_a_rule_whose_head_repeats_a_variable(solver):
    task = loads(
        """(define (domain shop) (:predicates (tall ?a) (admires ?a ?b) (done))
          (:derived (admires ?a ?a) (tall ?a))
          (:action bow :parameters (?a) :precondition (admires ?a ?a) :effect (done)))""",
        "(define (problem job) (:domain shop) (:objects v u) (:init (tall u)) (:goal (done)))",
    )
    assert Planner(s1="none", s2=solver).solve(task).plan == ["(bow u)"]


def test_a_value_of_an_undeclared_function_is_a_warning():
    task = loads(DOMAIN, PROBLEM.replace("(:init", "(:init (= (weight box) 1) (= (weight van1) 9)"))
    (warning,) = task.warnings
    assert "declares no function 'weight', so its value is ignored" in warning
    assert task.validate(PLAN).valid


def test_a_value_of_a_misspelt_function_is_an_error():
    domain = "(define (domain d) (:functions (fuel)))"
    with pytest.raises(ParseError, match="undeclared function 'feul'; did you mean 'fuel'"):
        loads(domain, "(define (problem p) (:init (= (feul) 1)) (:goal (and)))")


def test_a_fact_of_the_wrong_type_is_a_warning():
    task = loads(DOMAIN, PROBLEM.replace("(:init", "(:init (at market depot)"))
    assert "'market' is not of type thing" in task.warnings[0]
    assert "(at market depot)" in task.initial_state.facts


@pytest.mark.parametrize(
    "effect", ["(and (r) (not (r)))", "(and (not (r)) (r))", "(and (r) (when (r) (not (r))))"]
)
def test_an_atom_both_added_and_deleted_stays_true(effect):
    assert tiny(effect=effect, init="(r)", goal="(r)").validate("(a i)").valid


def test_arguments_do_not_run_together():
    assert not tiny(objects="o aob oa ob", init="(q o aob)", goal="(q oa ob)").validate("").valid


def test_a_predicate_may_be_named_like_a_keyword():
    task = tiny(
        extra="(:predicates (assign ?x ?y) (always ?x))",
        effect="(and (assign ?x ?x) (always ?x))",
        goal="(and (assign i i) (always i))",
    )
    assert task.validate("(a i)").valid


def test_an_operator_needs_no_space_before_a_number():
    effect, metric = "(assign (g) (*2 (+1 (-3))))", "(:metric minimize (g))"
    assert tiny(effect=effect, goal="(<=4 (- (g)))", metric=metric).validate("(a i)").value == -4


def lines(form, separator="\n"):
    def step(number, name, *arguments):
        bare = " ".join((name, *arguments))
        return form.format(
            n=number, bare=bare, BARE=bare.upper(), call=f"{name}({', '.join(arguments)})"
        )

    return lambda plan: separator.join(step(n, *text[1:-1].split()) for n, text in enumerate(plan))


FORMS = {
    form + repr(separator): lines(form, separator)
    for form in (
        *("({bare})", "{n}: ({BARE}) [1]", "0.00{n}: ({bare})", "{n}. ({bare})", "{n}) {bare}"),
        *("step {n}: {BARE}", "Step {n}. ({bare})", "{bare}", "{bare}.", "{call}", "{n}. {call}"),
        *("- ({bare})", "* `{bare}`", "\u2022 {bare}", "(  {bare}\t)", "({bare}) ; why (not)"),
        *("({bare})\\", "{bare}\\", "{n}. {call} \\ ", "({bare}) \\\\"),
    )
    for separator in ("\n", "\r\n\r\n", "\r")
} | {
    "one line": lines("({bare})", " "),
    "unicode line ends": lines("({bare})", "\u2028"),
    "no spaces": lines("({bare})", ""),
    "commas": lines("({bare})", ", "),
    "bare commas": lines("{bare}", ", "),
    "call commas": lines("{call}", ", "),
    "numbered line": lines("{n}. {bare}", " "),
    "bom": lambda plan: "\ufeff" + "\n".join(plan),
    "comments": lambda plan: "\n".join(["; plan", *plan, "; cost = 4 (unit cost)"]),
    "fence": lambda plan: "\n".join(["```", *plan, "```"]),
    "named fence": lambda plan: "\n".join(["```pddl", *plan, "```", ""]),
    "tilde fence": lambda plan: "\n".join(["~~~lisp", *plan, "~~~"]),
    "broken over lines": lambda plan: "\n".join(plan).replace(" ", "\n"),
    "tuples": lambda plan: [step[1:-1].split() for step in plan],
    "iterator": iter,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_plan_forms(post, form):
    for plan in PLANS:
        found, clean = post.validate(form(plan)), post.validate(plan)
        for field in ("valid", "failed_step", "cause", "correctness", "value", "failed_literals"):
            assert getattr(found, field) == getattr(clean, field)


def test_time_stamps_give_the_order(post):
    stamped = [f"{time}: {step}" for time, step in zip((0, 2, 10, 11), PLAN, strict=True)]
    assert post.validate(stamped[2:] + stamped[:2]).valid
    assert post.validate([stamped[2], stamped[0]]).line == 1


@pytest.mark.parametrize(
    "junk",
    [
        "Here is the plan:",
        "# note",
        "[PLAN END]",
        "(",
        ")",
        "()",
        "((close))",
        "~~(close)~~",
        "\0",
        "\ud83d",
        "1.",
        "**",
        "\\ (close)",
    ],
)
@pytest.mark.parametrize("place", [0, 2, 4])
def test_text_that_is_no_step_is_never_skipped(post, junk, place):
    verdict = post.validate(
        [*PLAN[:place], junk, *PLAN[place:]] if junk != "1." else [*PLAN[:place], junk]
    )
    assert (verdict.valid, verdict.failed_step, verdict.line) == (False, place + 1, place + 1)
    assert verdict.cause == "not-a-step"
    assert str(verdict).encode()
