"""Stepping, threads, pickling and the plain form."""

import copy
import gc
import inspect
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from pddl_samples import DOMAIN, PLAN, PROBLEM, tiny

from sofai import InputError, ToolError
from sofai.pddl import loads
from sofai.pddl._plain import PlainTask

PLANS = [PLAN[start:stop] for start in range(4) for stop in range(start, 5)] + ["prose"]


def test_stepping_to_the_goal(post):
    state = post.initial_state
    assert post.applicable_actions(state) == [PLAN[1], PLAN[0], PLAN[3]]
    for step in PLAN:
        assert not post.is_goal(state)
        state = post.apply(state, step)
    assert post.is_goal(state)
    assert {"(at box market)", "(road depot market)"} <= state.facts
    assert "(at box depot)" in post.initial_state.facts


def test_two_routes_give_one_state(post):
    there = post.apply(post.initial_state, ("drive", "van1", "depot", "market"))
    back = post.apply(there, "DRIVE van1 market depot")
    assert len({post.initial_state, there, back}) == 2
    costly = tiny(effect="(increase (total-cost) 1)", init="(= (f i) 2)")
    assert costly.apply(costly.initial_state, "(a i)") == costly.initial_state
    assert costly.initial_state.values == {"(f i)": 2}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (PLAN[2], "it needs .in box van1."),
        ("(clsoe)", "Did you mean 'close'"),
        ("", "exactly one step"),
        ("(close) (close)", "exactly one step"),
    ],
)
def test_a_bad_step_is_an_input_error(post, step, words):
    with pytest.raises(InputError, match=words):
        post.apply(post.initial_state, step)


def test_a_state_belongs_to_its_task(post):
    with pytest.raises(InputError, match="does not come from this task"):
        post.applicable_actions(tiny().initial_state)
    task, state = copy.deepcopy((post, post.initial_state))
    assert task.applicable_actions(state)


@pytest.mark.parametrize("threads", [1, 3, 10**30])
def test_validate_many_keeps_the_order(post, threads):
    assert post.validate_many(iter(PLANS * 5), threads=threads) == list(
        map(post.validate, PLANS * 5)
    )
    assert post.validate_many([], threads=threads) == []


@pytest.mark.parametrize(("plans", "threads"), [("(close)", 1), (PLANS, 0), (PLANS, 1.5)])
def test_validate_many_refuses_a_wrong_call(post, plans, threads):
    with pytest.raises(InputError):
        post.validate_many(plans, threads=threads)


def test_validate_takes_its_arguments_as_a_python_method_would(post):
    assert str(inspect.signature(post.validate)) == "(plan, *, time_limit=inf, tolerance=0.001)"
    assert post.validate(time_limit=5, plan=PLAN).valid
    wrong = [((), {}), ((PLAN, 5), {}), ((PLAN,), {"plan": PLAN}), ((), {"steps": PLAN})]
    for arguments, keywords in [*wrong, ((PLAN,), {"time_limit": "5"})]:
        with pytest.raises(TypeError):
            post.validate(*arguments, **keywords)


def test_validate_many_releases_the_gil(post):
    plans = ["(drive van1 depot market)(drive van1 market depot)" * 1000] * 500
    started, order = threading.Event(), []
    other = threading.Thread(target=lambda: started.wait() and order.append("other thread"))
    interval = sys.getswitchinterval()
    other.start()
    sys.setswitchinterval(100)  # so that only giving up the GIL lets the other thread run
    try:
        started.set()
        post.validate_many(plans)
        order.append("done")
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert order == ["other thread", "done"]


def test_threads_share_a_task():
    task = tiny(
        extra="(:derived (seen ?x) (or (p ?x) (exists (?y) (and (q ?y ?x) (seen ?y)))))",
        objects=" ".join(f"o{n}" for n in range(40)),
        init="(p o0)",
        pre="(not (seen ?x))",
        effect="(forall (?y) (when (seen ?y) (q ?y ?x)))",
        goal="(forall (?x) (seen ?x))",
    )

    def work(length):
        plan = [f"(a o{n})" for n in range(1, length)]
        state = task.apply(task.initial_state, f"(a o{length})")
        return task.validate(plan).to_json(), task.applicable_actions(state)

    lengths = list(range(1, 40)) * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, lengths)) == list(map(work, lengths))


def test_tasks_and_verdicts_can_be_pickled(post):
    verdicts = post.validate_many(PLANS)
    task, copies = pickle.loads(pickle.dumps((post, verdicts)))
    assert repr(task) == "<Task monday of post>"
    assert task.validate_many(PLANS) == copies == verdicts


def test_a_task_lives_as_long_as_its_verdicts():
    task = loads(DOMAIN, PROBLEM)
    verdicts, alive = [task.validate(PLAN[1:]), *task.validate_many([""])], weakref.ref(task)
    del task
    gc.collect()
    assert verdicts[0].failed_literals == ["(in box van1)"]
    del verdicts
    assert alive() is None


def test_plain_names_round_trip(post):
    plain = PlainTask(post)
    assert "van" not in plain.domain + plain.problem
    assert loads(plain.domain, plain.problem).validate(plain.encode(PLAN)).valid
    assert plain.decode(step.upper() for step in plain.encode(PLAN)) == PLAN
    for step in ("(a9)", "(a0 o99)", "()"):
        with pytest.raises(ToolError, match="no step of this task"):
            plain.decode([step])
