"""Plans that really differ."""

import threading
from collections import Counter
from itertools import permutations

import pytest
from clock_samples import door, errand
from operations import forklifts, kitchen
from small_tasks import pigeons_task, roads_task

from sofai.core import Proposal
from sofai.errors import InputError
from sofai.pddl import loads, loads_domain
from sofai.pddl._text import timed_parts
from sofai.planning import Planner, domains

ROUTES = roads_task("az ab bz ac cd dz bc", "a", "z")
LAMPS = loads_domain("""(define (domain lamps) (:predicates (lit ?x) (tidy))
  (:action light :parameters (?x) :effect (lit ?x)) (:action sweep :effect (tidy)))""")


def alternatives(task, count, s2="search", improve="off", **options):
    return Planner("none", s2, improve=improve, threads=1).alternatives(task, count, **options)


def steps_of(result):
    return Counter(timed_parts(line)[1] for line in result.plan)


def test_it_finds_every_route_and_no_more():
    assert [result.cost for result in alternatives(ROUTES, 9)] == [1, 2, 3, 4]


@pytest.mark.parametrize("s2", ["search", "search-opt"])
def test_the_cheapest_are_picked(s2):
    results = alternatives(ROUTES, 2, s2)
    assert [result.cost for result in results] == [1, 2]
    assert not results[1].optimal


def test_a_new_order_or_an_idle_step_makes_no_new_plan():
    task = LAMPS.task({"object": list("abc")}, goals=["(lit a)", "(lit b)"])
    assert len(alternatives(task, 3)) == 1


@pytest.mark.parametrize("task", [errand(), door()], ids=["errand", "door"])
def test_nor_do_new_times(task):
    assert len(alternatives(task, 3)) == 1


def test_a_padded_first_plan_gives_way():
    class Fussy:
        name = "fussy"

        def solve(self, task, context):
            return Proposal(["(sweep)", "(light a)"], 1)

    task = LAMPS.task({"object": ["a"]}, goals=["(lit a)"])
    results = Planner(Fussy(), "none").alternatives(task, 2)
    assert [result.plan for result in results] == [["(light a)"]]


TASKS = {
    "gripper": loads(domains.domain_text("gripper"), domains.generate("gripper", 5)),
    "forklifts": forklifts(3, 4, 3, due=400),
    "kitchen": kitchen(2, 4, 2),
}


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_each_plan_is_valid_and_has_a_step_that_another_lacks(task):
    results = alternatives(task, 4)
    assert len(results) == 4
    assert [result.cost for result in results] == sorted(result.cost for result in results)
    for result in results:
        assert result.task is task
        assert task.validate(result.plan).value == pytest.approx(result.cost)
    for one, other in permutations(results, 2):
        assert steps_of(one) - steps_of(other)


def test_a_task_that_is_under_way_has_them_too():
    task = TASKS["forklifts"]
    now = task.after(alternatives(task, 1)[0].plan, 7)
    results = alternatives(now, 3)
    assert len(results) == 3
    assert all(now.validate(result.plan) and result.schedule for result in results)


def test_full_improvement_leaves_time_for_the_others():
    assert len(alternatives(TASKS["forklifts"], 2, improve="full", time_limit=1)) == 2


def test_without_a_plan_there_are_none():
    assert alternatives(roads_task("ab", "a", "z"), 3) == []
    stop = threading.Event()
    stop.set()
    assert alternatives(pigeons_task(16), 3, stop=stop) == []


@pytest.mark.parametrize("count", [0, 1.5, "2", 1001])
def test_the_count_is_a_whole_number(count):
    with pytest.raises(InputError, match="the number of plans must be a whole number from 1"):
        alternatives(ROUTES, count)
