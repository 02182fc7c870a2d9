"""Stated limits, deadlines and Ctrl-C."""

import signal
import threading

import pytest
from pddl_samples import tiny, tiny_texts

from sofai import InputError
from sofai.errors import OutOfTime
from sofai.pddl import ParseError, load, loads


def names(prefix, count):
    return " ".join(f"{prefix}{n}" for n in range(count))


def layers(count, wrap="{}"):
    rules = (f"(:derived (d{n + 1}) {wrap.format(f'(not (d{n}))')})" for n in range(count - 1))
    return "(:derived (d0) (r))" + "".join(rules)


OBJECTS = names("o", 100)
# 10^14 bindings, none of which can be cut short.
VARIABLES = f"({names('?v', 7)})"
ENDLESS = f"(forall {VARIABLES} (not (q ?v0 ?v6)))"
SLOW_TASKS = {
    "precondition": {"pre": ENDLESS},
    "exists": {"pre": f"(exists {VARIABLES} (q ?v0 ?v6))"},
    "effect": {"effect": f"(forall {VARIABLES} (q ?v0 ?v6))"},
    "numeric effect": {"effect": f"(forall {VARIABLES} (increase (g) 1))", "init": "(= (g) 0)"},
    "derived": {"extra": f"(:derived (d) {ENDLESS})", "pre": "(d)"},
    "goal": {"goal": ENDLESS},
}
CALLS = {
    "validate": lambda task, **limit: task.validate("(a o0)", **limit),
    "many": lambda task, **limit: task.validate_many(["(a o0)"] * 4, threads=3, **limit),
    "applicable": lambda task, **limit: task.applicable_actions(task.initial_state, **limit),
    "apply": lambda task, **limit: task.apply(task.initial_state, "(a o0)", **limit),
}


@pytest.mark.parametrize("parts", SLOW_TASKS.values(), ids=SLOW_TASKS)
def test_every_kind_of_quantifier_obeys_a_deadline(parts):
    with pytest.raises(OutOfTime):
        tiny(objects=OBJECTS, **parts).validate("(a o0)", time_limit=0.02)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_call_obeys_a_deadline_and_leaves_the_task_usable(call):
    task = tiny(
        objects=OBJECTS,
        extra=f"(:derived (d) {ENDLESS}) (:action b :effect (r))",
        pre="(d)",
        goal="(r)",
    )
    with pytest.raises(OutOfTime):
        call(task, time_limit=0.02)
    assert task.validate("(b)").valid
    assert task.is_goal(task.apply(task.initial_state, "(b)"))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_ctrl_c_interrupts_every_call(call):
    task = tiny(objects=OBJECTS, **SLOW_TASKS["derived"])
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            call(task, time_limit=30)
    finally:
        timer.join()
        signal.signal(signal.SIGINT, handler)


def test_explaining_obeys_the_deadline_of_validation():
    verdict = tiny(objects=OBJECTS, pre=f"(and (r) {ENDLESS})").validate("(a o0)", time_limit=0.05)
    assert verdict.failed_step == 1
    with pytest.raises(OutOfTime):
        str(verdict)


def test_reading_obeys_a_deadline():
    with pytest.raises(OutOfTime):
        loads(*tiny_texts(objects=names("o", 10_000)), time_limit=0)


@pytest.mark.parametrize("seconds", [-1, float("nan")])
def test_a_wrong_time_limit(post, seconds):
    with pytest.raises(InputError, match="time limit"):
        post.validate("", time_limit=seconds)


@pytest.mark.parametrize(
    ("parts", "limit"),
    [
        ({"goal": "(" * 1_000_000}, "256 levels"),
        ({"goal": f"(exists ({names('?v', 128)}) (r))"}, "127 variables"),
        ({"extra": f"(:types {names('t', 10_000)})"}, "10000 types"),
        ({"extra": layers(65)}, "64 layers"),
        ({"extra": f"(:derived (d {names('?v', 9)}) (r))", "objects": OBJECTS}, "2^56 possible"),
    ],
)
def test_past_a_limit_is_refused(parts, limit):
    with pytest.raises(ParseError) as caught:
        tiny(**parts)
    assert limit in caught.value.cause


def test_up_to_the_limits_is_accepted():
    assert tiny(goal="(not " * 253 + "(r)" + ")" * 253).validate("").valid
    assert tiny(goal=f"(exists ({names('?v', 127)}) (p ?v126))", init="(p j)").validate("").valid
    deep = "(and (p i) (or (p j) " * 125 + "{}" + "))" * 125
    assert tiny(extra=layers(64, deep), init="(p i)", goal="(d63)").validate("").valid


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate((256 << 20) + 1)
    with pytest.raises(InputError, match="over the limit of 256 MiB"):
        load(tmp_path / "huge", tmp_path / "huge")


def test_a_step_with_too_many_effects_is_refused():
    task = tiny(
        extra="(:predicates (wide ?a ?b ?c ?d ?e))",
        objects=OBJECTS,
        effect="(forall (?a ?b ?c ?d ?e) (wide ?a ?b ?c ?d ?e))",
    )
    with pytest.raises(InputError, match="over the limit of 16777216 effects"):
        task.validate("(a o0)")


def test_a_long_chain_of_derivation_needs_no_stack():
    count = 3000
    task = tiny(
        extra="(:derived (d ?x) (or (p ?x) (exists (?y) (and (q ?x ?y) (d ?y)))))",
        objects=names("o", count + 1),
        init=f"(p o{count})" + "".join(f"(q o{n} o{n + 1})" for n in range(count)),
        goal="(d o0)",
    )
    assert task.validate("").valid


@pytest.mark.parametrize("text", ["(" * 10**6, "x" * 10**6, "drive " * 10**5, "1" * 10**6], ids=len)
def test_an_enormous_step_gives_a_short_verdict(post, text):
    verdict = post.validate(text)
    assert verdict.failed_step == 1
    assert len(str(verdict)) < 1000
