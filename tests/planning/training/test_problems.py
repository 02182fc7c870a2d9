"""Making small problems from a large one, and the stand-ins for compound goals."""

import random
from random import Random

import pytest
from interpreter import Interpreter
from locks import locks
from random_tasks import random_task
from stacks import corridor, towers

from sofai import _native
from sofai.core import Budget
from sofai.pddl import loads
from sofai.pddl._derive import derived_from, facts_of, goals_of, objects_of, with_plain_goals
from sofai.pddl._internal import compiled
from sofai.planning import domains
from sofai.planning.training._problems import Problems
from sofai.planning.training._shrinking import quick_plan


def generated(domain, size, **options):
    return loads(domains.domain_text(domain), domains.generate(domain, size, **options))


def made_from(task, tries):
    problems, rng = Problems([], [task]), Random(0)
    for _ in range(tries):
        problems.make_one(Budget(60, lambda: 0.0), rng)
    return problems.made


@pytest.mark.parametrize(
    "make",
    [
        lambda: locks(300, 40),
        lambda: generated("ipc-logistics", 60, places=25),
        lambda: generated("ferry", 90, places=30),
    ],
)
def test_made_problems_are_small_varied_and_solved(make):
    task = make()
    made = made_from(task, 40)
    sizes = sorted(problem.size for problem in made)
    assert len(made) >= 15
    assert sizes[0] <= 8 < sizes[-1] < sum(map(len, task.objects.values()))
    assert all(problem.task.validate(problem.plan.steps()).valid for problem in made)


def test_a_task_too_large_to_ground_is_sampled():
    assert len(made_from(generated("ferry", 1500, places=1000), 30)) >= 5


def miniatures(task, size):
    return [
        derived_from(task, _native.miniature(compiled(task), size, seed, 60)) for seed in range(20)
    ]


def test_the_stacks_of_a_miniature_close_up():
    goals = 0
    for small in miniatures(towers(90, height=15), 8):
        blocks, facts = sorted(objects_of(small)), facts_of(small.initial_state)
        assert 3 <= len(blocks) <= 12
        assert sorted(fact[1] for fact in facts if fact[0] in ("on", "low")) == blocks
        assert sorted(fact[-1] for fact in facts if fact[0] in ("on", "top")) == blocks
        assert quick_plan(small, Budget(60)) is not None
        goals += len(goals_of(small))
    assert goals >= 40


def test_the_map_of_a_miniature_stays_in_one_piece():
    for small in miniatures(corridor(500, coins=40), 10):
        assert len(objects_of(small)) <= 30
        assert quick_plan(small, Budget(60))


def test_random_tasks_give_solved_problems_or_none():
    count = 0
    for seed in range(150):
        task = with_plain_goals(loads(*random_task(random.Random(seed))))
        for problem in made_from(task, 2):
            assert problem.task.validate(problem.plan.steps()).valid, seed
            count += 1
    assert count > 20


def test_a_plan_for_the_stand_in_reaches_the_real_goal():
    count = 0
    for seed in range(600):
        texts = random_task(random.Random(seed))
        task = loads(*texts)
        plain = with_plain_goals(task)
        if plain is not task and (plan := quick_plan(plain, Budget(0.05))) is not None:
            assert Interpreter(*texts).judge(plan.steps()).valid, seed
            count += 1
    assert count > 50
