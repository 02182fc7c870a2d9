"""All that the LLMs are told."""

from collections.abc import Sequence

from sofai.core import Status
from sofai.pddl import Verdict
from sofai.planning._formalize import trees
from sofai.planning._formalize.draft import fenced
from sofai.planning._formalize.plan_tests import PlanTest, PlanTests
from sofai.planning._result import Result

# Feedback must leave room for the task and the last draft in a small context.
_FAULT_CHARACTERS = 1500
_FEEDBACK_CHARACTERS = 9000
_PLAN_LINES = 40
_LISTED_CHANGES = 8

_RULES = """\
- State what the description says: every rule, every starting fact and the whole goal. Add nothing.
- Whatever :init does not list is false. List what goes without saying too, such as that a hand is \
empty, and both directions of a two-way link. Give every function a value.
- Tests will run plans against your files. Use exactly the names of actions and objects that they \
use, with the same parameters in the same order.
- Add a :metric only if the description asks for the least or the most of something.
- When you repair a draft, find the cause. Never weaken the goal, drop a rule or add a shortcut \
to get a plan."""

_DOMAIN_RULES = """\
- Declare every type, predicate and function. An effect must delete whatever stops being true.
- Use numeric functions for amounts. Use :durative-action only if actions take time, with each \
condition under at start, over all or at end, and each effect under at start or at end. For \
opening hours and deadlines, put timed literals such as (at 30 (not (open))) in :init."""

_TELLING = """\
The plan will be told in the description's own words and language. For that, add a comment \
`; say (ACTION ?a ?b): SENTENCE` for each action, and a comment `; name OBJECT: WORDS` for each \
object whose name in PDDL is not what the description calls it."""

_EXAMPLE_DOMAIN = """\
(define (domain garden)
  (:requirements :typing :numeric-fluents)
  (:types bed)
  (:predicates (at ?b - bed) (watered ?b - bed))
  (:functions (litres))
  ; say (walk ?from ?to): Walk from ?from to ?to.
  (:action walk :parameters (?from ?to - bed)
    :precondition (at ?from)
    :effect (and (not (at ?from)) (at ?to)))
  ; say (water ?b): Water ?b.
  (:action water :parameters (?b - bed)
    :precondition (and (at ?b) (>= (litres) 2))
    :effect (and (watered ?b) (decrease (litres) 2))))"""

_EXAMPLE_PROBLEM = """\
(define (problem evening) (:domain garden)
  ; name roses: the rose bed
  ; name herbs: the herb bed
  (:objects roses herbs - bed)
  (:init (at roses) (= (litres) 5))
  (:goal (and (watered roses) (watered herbs))))"""

MODELLING = f"""\
You turn a description of a planning problem into a PDDL domain and a PDDL problem. Do not solve it.

{_RULES}
{_DOMAIN_RULES}

{_TELLING}

Reply with two code blocks, as in this example:
{fenced(_EXAMPLE_DOMAIN)}
{fenced(_EXAMPLE_PROBLEM)}"""

PROBLEM_WRITING = f"""\
You turn a description of a planning problem into a PDDL problem for a given domain, which you \
cannot change. Do not solve it.

{_RULES}

{_TELLING} Put both kinds of comment in the problem.

Reply with one code block, as in this example:
{fenced(_EXAMPLE_PROBLEM)}"""

TEST_DRAFTING = """\
You write tests for a planning problem that is described in words. Someone else will write it in \
PDDL, and your tests decide whether that is right. Write no PDDL yourself.

Reply with code blocks that have these labels:
- `actions`, once: a line for each kind of step, with its parameters and what it does. Give an \
action a parameter for each object that it involves, also for the place that something leaves. \
Numbers are never parameters.
- `objects`, once: the names of all objects. Names have only a-z, digits and hyphens, and start \
with a letter.
- `valid`, one or two: a whole plan that keeps every rule and reaches the goal, with no needless \
step. Work through it with care, since a wrong test misleads. If no plan can exist, give a block \
`impossible` that says why.
- `invalid`, one for each rule and one that stops just short of the goal: a plan that breaks that \
rule alone. It must keep all other rules and reach the goal, so that PDDL which forgot the rule \
would accept it. Its first line is a comment that names the rule.

A plan has one step a line. Only if actions take time, write each step as \
`START: (action objects) [DURATION]`, and start it 0.01 after the end of any step or the opening \
that it waits for.

For example:
```actions
(walk ?from ?to) ; go from one bed to another
(water ?bed) ; water the bed where you stand
```
```objects
roses herbs ; the beds
```
```valid
(water roses)
(walk roses herbs)
(water herbs)
```
```invalid
; You can only water the bed where you stand.
(water roses)
(water herbs)
```
```invalid
; Both beds must be watered.
(water roses)
(walk roses herbs)
```"""

CUT_OFF = "- Your reply was cut off.\nSend it again, and leave out all else than the code blocks."
NO_PDDL = "- Your reply lacks a file, which starts with (define.\nSend the PDDL in code blocks."
NO_TESTS = "- Your reply has no code blocks.\nSend the blocks, each with its label."
GOAL_HOLDS = "The goal holds from the start, so a plan need not do anything."
HAD_NO_PLAN = "an earlier draft was proved to have no plan, and no test shows that there is one"

REPAIR_TESTS = "Send all the blocks again."
_REPAIR = (
    "Mend the cause, without weakening the goal or dropping a rule. Send each file that changes "
    "whole. If all is as the description says, send the same again."
)


def repair(tests: PlanTests) -> str:
    caution = " The tests were drafted from the description, and one may be wrong."
    return _REPAIR + caution * tests.are_drafted


def modelling_task(description: str, tests: PlanTests, domain: str | None) -> str:
    timing = "Their steps have start times and durations." if tests.have_durations else ""
    parts = [
        f"The description:\n{description}",
        "" if domain is None else f"The domain:\n{fenced(domain)}",
        f"The tests use these names. {timing}".strip() + f"\n{tests.vocabulary()}",
    ]
    return "\n\n".join(filter(None, parts))


def drafting_task(description: str, domain: str | None, is_binding: bool) -> str:
    """Of a domain it shows only the actions' names and parameters, and none of its rules."""
    task = f"The description:\n{description}"
    if domain is None:
        return task
    lines = []
    for name, action in trees.actions_of(domain).items():
        fields = trees.fields_of(action)
        timing = " ; takes time" if ":duration" in fields else ""
        lines.append(trees.written((name, *fields.get(":parameters", ()))) + timing)
    demand = "Use exactly these actions" if is_binding else "If they fit it, use these actions"
    return f"{task}\n\n{demand}, and list them without the types:\n" + "\n".join(lines)


def findings(faults: Sequence[str], doubts: Sequence[str]) -> str:
    """A line that starts with "- " for each."""
    lines: list[str] = []
    texts = [*faults, *doubts]
    for text in texts:
        if sum(map(len, lines)) > _FEEDBACK_CHARACTERS:
            lines.append(f"- There are {len(texts) - len(lines)} more.")
            break
        lines.append(f"- {text[:_FAULT_CHARACTERS]}")
    return "\n".join(lines)


def failed_test(test: PlanTest, verdict: Verdict) -> str:
    if test.is_valid:
        return f"The plan {_label(test)} must be valid, but is not. {verdict.reason}{_shown(test)}"
    return f"The plan {_label(test)} must not be valid, but it is.{_shown(test)}"


def idle_test(test: PlanTest, verdict: Verdict) -> str:
    return (
        f"The plan {_label(test)} must fail by a rule, but fails only by its names or its form, "
        f"so it tests nothing. {verdict.reason}"
    )


def no_plan(result: Result) -> str:
    if result.status is Status.TIMEOUT:  # The planner's advice is for its own flags.
        return "No plan was found or ruled out within --plan-limit."
    heading = "There is no plan." if result.status is Status.UNSOLVABLE else "No plan was found."
    return "\n  ".join([heading, *(result.reason or "").splitlines()])


def needless_last_step(test: PlanTest) -> str:
    return f"The plan {_label(test)} is valid without its last step, so the goal may lack a part."


def unlisted_action(name: str) -> str:
    return f"The plan that was found uses the action '{name}', which the tests do not list."


def weakened(change: str) -> str:
    return f"The plan depends on a weakening, which must be undone: {change}."


def avoided(changes: Sequence[object]) -> str:
    return (
        f"{_since_earlier(listed(changes))} No test calls for that, so the plan does without it. "
        "It belongs in the PDDL only if the description states it."
    )


def listed(changes: Sequence[object]) -> str:
    rest = len(changes) - _LISTED_CHANGES
    return ", ".join(map(str, changes[:_LISTED_CHANGES])) + f", and {rest} more" * (rest > 0)


def said_to_be_impossible(reason: str) -> str:
    return (
        "The author of the drafted tests held that no plan can exist, and gave no answer to this "
        f"one. Its reason: {' '.join(reason.split())}"
    )


def as_impossible(plan: Sequence[str], reason: str) -> str:
    """The text of a test that the plan must fail."""
    return "\n".join([f"; By the tests, no plan can exist: {' '.join(reason.split())}", *plan])


def called_for(change: str) -> str:
    return f"{_since_earlier(change)} A plan that must be valid calls for that."


def _since_earlier(change: str) -> str:
    return f"Since an earlier draft, {change}."


def disagreement(failed_tests: Sequence[tuple[PlanTest, Verdict]]) -> str:
    """For the author of the tests, who sees none of the PDDL."""
    faults = [failed_test(test, verdict) for test, verdict in failed_tests]
    return (
        f"The PDDL that was written from the same description disagrees with your tests:\n"
        f"{findings(faults, [])}\n"
        "Either side may be wrong. Go through these plans step by step against the description. "
        "Mend a plan only if it is wrong, and keep a test for every rule. " + REPAIR_TESTS
    )


def plan_against_impossibility(plan: Sequence[str]) -> str:
    """For the author of the tests, who has said that there is no plan."""
    return (
        "PDDL that was written from the same description passes your tests, and has this plan:\n"
        + "\n".join(plan)
        + "\nGo through it step by step against the description. If it keeps every rule and "
        "reaches the goal, give it as `valid`. If not, add it as `invalid`. " + REPAIR_TESTS
    )


def _label(test: PlanTest) -> str:
    """Without the user's folders."""
    return test.name.rpartition("/")[2]


def _shown(test: PlanTest) -> str:
    lines = [line.strip() for line in test.text.splitlines() if line.strip()] or ["; no steps"]
    if len(lines) > _PLAN_LINES:
        lines[_PLAN_LINES:] = [f"; and {len(lines) - _PLAN_LINES} more lines"]
    return "".join(f"\n  {line}" for line in lines)
