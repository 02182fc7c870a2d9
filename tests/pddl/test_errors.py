"""A fault in a domain or a problem is named, with its place. Here « marks the place."""

import pickle

import pytest
from pddl_samples import DOMAIN, PROBLEM, tiny_texts

from sofai import InputError
from sofai.pddl import ParseError, load, loads


def in_domain(text):
    return f"(define (domain d)\n  {text})", "(define (problem p) (:goal ()))"


def in_problem(text):
    return tiny_texts()[0], f"(define (problem p)\r\n  {text})"


def durative(duration="(= ?duration 1)", condition="()", effect="()"):
    action = f"(:durative-action a :duration {duration} :condition {condition} :effect {effect})"
    return in_domain(f"(:predicates (r)) (:functions (g)) {action}")


def with_objects(action="", problem="(:goal ())"):
    declarations = "(:types t u) (:predicates (p ?x)) (:functions (loc ?x) - t (f ?x))"
    return (
        f"(define (domain d) {declarations} {action})",
        f"(define (problem p) (:objects a b - t c - u) {problem})",
    )


def on_objects(pre="()", effect="()"):
    return with_objects(f"(:action a :parameters (?x - t) :precondition {pre} :effect {effect})")


def timed_on_objects(duration="(= ?duration 1)", effect="()"):
    parts = f":parameters (?x ?y - t) :duration {duration} :effect {effect}"
    return with_objects(f"(:durative-action a {parts})")


def init_of_objects(init):
    return with_objects(problem=f"(:init {init}) (:goal ())")


def constrained(constraint):
    return tiny_texts(metric=f"(:constraints {constraint})")


FAULTS = [
    (("«", PROBLEM), "the file is empty"),
    (("«(\0d\0e\0", PROBLEM), "UTF-16"),
    ((DOMAIN + "«\0", PROBLEM), "NUL"),
    (("«hello", PROBLEM), "expected (define (domain NAME) ...)"),
    (("«(define)", PROBLEM), "ends too early"),
    (("(define «(domain))", PROBLEM), "expected (domain NAME)"),
    (("(define «(problem p))", DOMAIN), "give the domain first"),
    ((DOMAIN + "«(more)", PROBLEM), "after the end of (define ...)"),
    (("«)" + DOMAIN, PROBLEM), "closes nothing"),
    ((DOMAIN + "Then: «(define (problem p))", PROBLEM), "after the end of (define ...)"),
    (("«(define (domain d)", PROBLEM), "never closed"),
    (
        in_domain("«(:predicates (p)\n(:action a)"),
        "')' is missing between here and the next section, at line 3",
    ),
    (in_domain("(:predicates (p)))\n«(:action a)"), "')' too many"),
    (in_domain("(:constants é caf«\ufffd)"), "not UTF-8"),
    (in_domain("(:types t) (:constants a «\u2013 t)"), "typographic dash"),
    (in_domain("«(:predicate (p))"), "did you mean ':predicates'?"),
    (in_domain("(:constants a «-)"), "expected a type after '-'"),
    (in_domain("(:constants «1,000)"), "a name cannot contain ','"),
    (in_domain("(:constants «?a)"), "expected the name of an object"),
    (
        in_domain("(:types truck) (:constants a - «truk)"),
        "undeclared type 'truk'; did you mean 'truck'?",
    ),
    (in_domain("(:predicates (p ?x - truck) (q ?x - «truk))"), "did you mean 'truck'?"),
    (in_domain("(:constants a - «objects)"), "did you mean 'object'?"),
    (in_domain("(:predicates (p ?n - «number))"), "only the values of :functions are numbers"),
    (
        in_domain(
            "(:types vehicle) (:predicates (p ?v - vehicle))"
            "(:action a :parameters (?t - «truck) :effect (p ?t))"
        ),
        "a variable of type truck stands where 'p' takes vehicle",
    ),
    (
        tiny_texts(
            extra="(:types vehicle) (:predicates (v ?x - vehicle))",
            objects="i - «truck",
            init="(v i)",
        ),
        "'i' stands where 'v' takes vehicle",
    ),
    (
        tiny_texts(extra="(:predicates (v ?x - «vehicle))", goal="(v i)"),
        "'i' stands where 'v' takes vehicle",
    ),
    (
        tiny_texts(extra="(:types truck)", objects="i - truck", pre="(exists (?v - «vehicle) (r))"),
        "nothing is of type vehicle, and no variable has the type of 'i'",
    ),
    (tiny_texts(init="(«unknown i)"), "undeclared predicate 'unknown'"),
    (in_domain("(:constants a - «(any b))"), "expected a type or (either"),
    (in_domain("(:predicates «p)"), "expected a predicate in parentheses"),
    (in_domain("(:predicates (p «x))"), "expected a variable"),
    (in_domain("(:predicates (p) «(p ?x))"), "declared twice"),
    (in_domain("(:action a) (:action «A)"), "the action 'a' is declared twice"),
    (in_domain("(:action a «:effects ())"), "did you mean ':effect'?"),
    (in_domain("(:action a :effect () «:effect ())"), "a second :effect"),
    (in_domain("(:action a :effect () «())"), "put several parts inside (and ...)"),
    (in_domain("(:action a :parameters «?x)"), "expected parameters in parentheses"),
    (in_domain("(:action a :parameters «(?x ?x))"), "'?x' is listed twice"),
    (tiny_texts(pre="(«pp ?x)"), "undeclared predicate 'pp'; did you mean 'p'?"),
    (tiny_texts(pre="(«(p ?x))"), "expected a predicate"),
    (tiny_texts(pre="«(p)"), "'p' takes 1 argument, not 0"),
    (tiny_texts(pre="(p «?y)"), "undeclared variable '?y'"),
    (tiny_texts(pre="(and (exists (?y) (r)) (p «?y))"), "undeclared variable '?y'"),
    (tiny_texts(pre="(p «k)"), "undeclared object 'k'"),
    (tiny_texts(pre="(p «shelf)"), "a variable starts with '?', and an object that the domain"),
    (tiny_texts(pre="(exists (?y-place) (p «?y))"), "'?y-place' gives its type, put spaces"),
    (tiny_texts(extra="«# a remark"), "found '#'; a comment starts with ';'"),
    (tiny_texts(init="(at «17:00 (not (r)))"), "a time is a plain number"),
    (tiny_texts(pre="«r"), "expected a condition in parentheses"),
    (tiny_texts(pre="«(not (r) (r))"), "'not' takes 1 argument, not 2"),
    (tiny_texts(pre="«(imply (r))"), "'imply' takes 2 arguments, not 1"),
    (tiny_texts(pre="(forall «?y (r))"), "expected variables in parentheses"),
    (tiny_texts(pre="«(when (r) (r))"), "'when' belongs in effects"),
    (tiny_texts(pre="(< «?x 1)"), "expected a number"),
    (tiny_texts(pre="(< «f 1)"), "'f' takes 1 argument, not 0"),
    (tiny_texts(pre="(< («fuel) 1)"), "undeclared function 'fuel'"),
    (tiny_texts(pre="(< «(/ 1 2 3) 1)"), "'/' takes 2 arguments, not 3"),
    (tiny_texts(effect="«(or (r))"), "'or' belongs in conditions"),
    (tiny_texts(effect="«(increase (g))"), "'increase' takes 2 arguments"),
    (tiny_texts(extra="(:derived (d) (r))", effect="«(d)"), "cannot change the derived predicate"),
    (tiny_texts(extra="(:derived (d) (r))", init="«(d)"), "cannot be set in :init"),
    (tiny_texts(extra="(:derived «(d) (not (d)))"), "cannot be stratified"),
    (tiny_texts(init="«r"), "expected a fact in parentheses"),
    (tiny_texts(init="(p «?x)"), "expected the name of an object"),
    (tiny_texts(init="«(q i)"), "'q' takes 2 arguments, not 1"),
    (tiny_texts(init="(r) «(not (r))"), "both true and false"),
    (tiny_texts(init="(= (g) «1e999)"), "expected a number"),
    (tiny_texts(init="(= (g) «1,5)"), "expected a number"),
    (tiny_texts(effect="(assign (g) (+ 2 «1,000))"), "1,000"),
    (tiny_texts(init="(= (g) 1) «(= (g) 2)"), "already has another value"),
    (tiny_texts(goal="(r) «(r)"), "put several goals inside (and ...)"),
    (tiny_texts(metric="(:metric «minimise (g))"), "expected minimize or maximize"),
    (in_problem("(:goal ()) «(:goal ())"), "a second :goal"),
    ((DOMAIN, "«(define (problem p))"), "no :goal"),
    (in_domain("(:durative-action «a)"), ":duration"),
    (tiny_texts(pre="«(at start (r))"), ":durative-action"),
    (tiny_texts(pre="(> (g) «?duration)"), "?duration"),
    (durative(duration="«5"), "expected a duration such as (= ?duration 5)"),
    (durative(condition="(and «(r))"), "needs (at start ...), (over all ...) or (at end ...)"),
    (durative(effect="«(r)"), "needs (at start ...) or (at end ...)"),
    (durative(effect="«(over all (r))"), "not over all"),
    (durative(effect="(when (at end (r)) «(at start (r)))"), "cannot depend on a later condition"),
    (in_domain("(:types place) (:functions (f) - «plase)"), "found 'plase'; did you mean 'place'?"),
    (in_domain("(:functions (f) - «int)"), "expected 'number' or a declared type, found 'int'"),
    (in_domain("(:predicates (f)) (:functions «(f) - object)"), "'f' is an object fluent, so no"),
    (on_objects(pre="(«loc ?x ?x)"), "compared with = and set with assign"),
    (on_objects(pre="(> («loc ?x) 1)"), "'loc' is an object fluent, so its value is not a number"),
    (on_objects(pre="(= («lok ?x) ?x)"), "did you mean 'loc'?"),
    (on_objects(pre="(p «(lok ?x))"), "expected an object or an object fluent"),
    (on_objects(pre="(= «(loc) ?x)"), "'loc' takes 1 argument, not 0"),
    (on_objects(effect="«(= (loc ?x) ?x)"), "with 'assign', not with '='"),
    (on_objects(effect="(increase («loc ?x) 1)"), "its value is not a number"),
    (on_objects(effect="(assign (loc ?x) «(f ?x))"), "expected an object or an object fluent"),
    (init_of_objects("(= (loc a) a) «(= (loc a) b)"), "already has another value in :init"),
    (init_of_objects("(= (loc a) «c)"), "'c' is not of type t, which 'loc' is declared to have as"),
    (
        with_objects(
            problem="(:init (at 1 (= (f a) 2))) (:goal ()) (:metric minimize «(f (loc a)))"
        ),
        "with an object fluent as an argument cannot read 'f', which changes",
    ),
    (
        timed_on_objects("(= ?duration «(f (loc ?x)))", "(at end (assign (loc ?x) ?y))"),
        "cannot read 'loc', which changes; in an action, add a parameter",
    ),
    (init_of_objects("(at 1 (= (loc a) «3))"), "undeclared object '3'"),
    (durative(condition="«(always (r))"), "needs (at start ...), (over all ...) or (at end ...)"),
    (durative(condition="(preference x «(r))"), "a durative action's preference needs"),
    (tiny_texts(goal="(and «(sometime (r)))"), "'sometime' belongs in (:constraints ...)"),
    (tiny_texts(goal="(preference x «(always (r)))"), "on the course of a plan belongs in"),
    (tiny_texts(goal="(or (r) «(preference x (r)))"), "inside nothing but 'and' and 'forall'"),
    (tiny_texts(effect="(when «(preference x (r)) (r))"), "a preference belongs in a goal"),
    (tiny_texts(pre="(> «(is-violated x) 0)"), "'is-violated' belongs in the :metric"),
    (constrained("«(r)"), "expected a constraint such as (always ...)"),
    (constrained("«(allways (r))"), "did you mean 'always'?"),
    (constrained("(always «(sometime (r)))"), "and cannot be nested"),
    (constrained("(within «soon (r))"), "expected a time, which is a number from 0"),
    (constrained("«(hold-during 3 2 (r))"), "the interval ends before it begins"),
    (constrained("«(sometime-after (r))"), "takes 2 arguments, not 1"),
]
SENSING = "sensing actions (contingent planning)"
UNCERTAIN = "uncertain initial states (conformant, contingent and probabilistic planning)"
AGENTS = "agents and private names (multi-agent planning)"
REFUSALS = [
    (in_domain("(:action a :precondition () «:observe (r))"), SENSING),
    (in_domain("(:durative-action a «:observe (r))"), SENSING),
    (in_domain("«(:sensor s :sense (r))"), SENSING),
    (tiny_texts(effect="(and «(observe (r)))"), SENSING),
    (tiny_texts(init="«(unknown (r))"), UNCERTAIN),
    (tiny_texts(init="(and «(oneof (r) (p i)))"), UNCERTAIN),
    (tiny_texts(init="«(or (r) (not (p i)))"), UNCERTAIN),
    (tiny_texts(init="«(probabilistic 0.5 (r))"), UNCERTAIN),
    (tiny_texts(pre="(not «(unknown (r)))"), "unknown facts (conformant and contingent planning)"),
    (tiny_texts(effect="(when (r) «(probabilistic 0.5 (r)))"), "probabilistic effects"),
    (in_problem("«(:goal-reward 5)"), "rewards and horizons (probabilistic planning)"),
    (durative(effect="«(oneof (at end (r)) (and))"), "non-deterministic effects"),
    (durative(effect="(at end «(oneof (r) (and)))"), "non-deterministic effects"),
    (in_domain("(:requirements :strips «:hierarchy)"), "hierarchical tasks"),
    (in_domain("(:requirements :hierarchy) «(:task t)"), "hierarchical tasks"),
    (in_domain("(:action a «:subtasks ())"), "hierarchical tasks"),
    (in_problem("«(:htn :subtasks ())"), "hierarchical tasks"),
    (in_domain("(:action a «:agent ?a)"), AGENTS),
    (in_domain("(:predicates «(:private ?a (p ?a)))"), AGENTS),
    (in_problem("(:objects «(:private a b)) (:goal ())"), AGENTS),
    (in_domain("«(:timeless (r))"), "PDDL 1.2 timeless facts (list them in :init)"),
    (
        tiny_texts(init="(at 7 «(increase (g) 2))"),
        "timed increases and decreases (write the new value with =)",
    ),
    (in_domain("«(:method m)"), "hierarchical tasks"),
    (in_domain("«(:axiom :vars ())"), "PDDL 1.2 axioms (write :derived)"),
    (in_domain("(:action a «:vars ())"), "PDDL 1.2 local variables (use :parameters)"),
    (tiny_texts(effect="«(oneof (r) (p ?x))"), "non-deterministic effects"),
    (init_of_objects("(at 1 «(p (loc a)))"), "object fluents as arguments in :init"),
    (
        timed_on_objects(effect="(when (at start (p ?x)) (at end «(p (loc ?y))))"),
        "and assign each fluent once)",
    ),
]
CASES = FAULTS + [(texts, f"{feature} are not supported") for texts, feature in REFUSALS]


@pytest.mark.parametrize(("texts", "cause"), CASES, ids=[cause for _, cause in CASES])
def test_a_fault_has_its_file_line_and_column(texts, cause):
    ((file, marked),) = [
        (f, t) for f, t in zip(("<domain>", "<problem>"), texts, strict=True) if "«" in t
    ]
    before = marked[: marked.index("«")].split("\n")
    with pytest.raises(ParseError) as caught:
        loads(*(text.replace("«", "") for text in texts))
    error = caught.value
    assert cause in error.cause
    assert str(error) == f"{file}:{len(before)}:{len(before[-1]) + 1}: {error.cause}"


def test_errors_name_the_real_file_and_can_be_pickled(tmp_path):
    path = tmp_path / "domäne.pddl"
    path.write_text("\n oops")
    with pytest.raises(ParseError) as caught:
        load(path, path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == (str(path), 2, 2)


def test_unreadable_files(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        load(tmp_path / "absent", tmp_path)
    with pytest.raises(InputError, match=tmp_path.name):
        load(tmp_path, tmp_path)


def test_paths_and_texts_are_not_confused(tmp_path):
    with pytest.raises(InputError, match="loads takes PDDL text"):
        load(DOMAIN, PROBLEM)
    with pytest.raises(InputError, match="load takes their paths"):
        loads(tmp_path, tmp_path)


def test_every_truncation_is_an_error():
    for end in range(len(DOMAIN.rstrip())):
        with pytest.raises(ParseError):
            loads(DOMAIN[:end], PROBLEM)
