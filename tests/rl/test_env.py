"""The Gymnasium environment."""

import pickle
from contextlib import closing
from copy import deepcopy
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv
from small_tasks import FEATURES, feature_task, roads_task

from sofai import rl
from sofai.errors import InputError
from sofai.pddl import loads
from sofai.planning import domains

ROADS = roads_task("ab bc ad", "a", "c")


def take(env, step):
    return env.step(env.actions.index(step))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["arrays", "text"])
@pytest.mark.parametrize(
    "source",
    [
        ROADS,
        [ROADS, roads_task("xy", "x", "y")],
        rl.Sampler("miconic", 2),
        feature_task(**FEATURES["numbers"]),
    ],
    ids=["one", "list", "sampler", "numbers"],
)
@pytest.mark.smoke
def test_gymnasiums_checker_accepts_it(source, observation):
    check_env(rl.Env(source, observation=observation), skip_render_check=True)


@pytest.mark.parametrize(
    "source",
    [feature_task(**settings) for settings in FEATURES.values()]
    + [rl.Sampler(domain, 3, goal="partial") for domain in domains.NAMES],
    ids=[*FEATURES, *domains.NAMES],
)
def test_random_walks_agree_with_the_task(source):
    env = rl.Env(source, max_steps=8)
    for seed in range(3):
        observation, info = env.reset(seed=seed)
        env.action_space.seed(seed)
        task, state, has_ended = env.task, env.task.initial_state, False
        while not has_ended and not info["is_success"]:
            offered = {env.actions[number] for number in np.flatnonzero(env.action_masks())}
            assert offered == set(task.applicable_actions(state))
            action = env.action_space.sample(info["action_mask"])
            observation, reward, terminated, truncated, info = env.step(action)
            state = task.apply(state, env.actions[action])
            assert {env.facts[n] for n in np.flatnonzero(observation["facts"])} == state.facts
            assert (
                dict(zip(env.fluents, observation.get("values", ()), strict=True)) == state.values
            )
            assert reward == task.validate(env.plan).valid == info["is_success"]
            has_ended = terminated or truncated


def test_an_episode_ends_at_the_goal_a_dead_end_or_the_limit():
    env = rl.Env(ROADS, max_steps=2)
    assert env.actions == ("(go a b)", "(go a d)", "(go b c)")
    env.reset()
    assert take(env, "(go a b)")[1:4] == (0, False, False)
    assert take(env, "(go b c)")[1:4] == (1, True, False)
    env.reset()
    assert take(env, "(go a d)")[1:4] == (0, True, False)
    env.reset()
    assert take(env, "(go b c)")[1:4] == (0, False, False)
    assert take(env, "(go b c)")[1:4] == (0, False, True)
    assert env.plan == []


def test_steps_cost_what_the_metric_says():
    env = rl.Env(feature_task(**FEATURES["costs"]), cost_weight=0.1)
    env.reset()
    rewards = [take(env, step)[1] for step in ("(use_up one)", "(finish one one)")]
    assert rewards == pytest.approx([0, 0.7])


def test_the_goal_is_observed():
    env = rl.Env(feature_task(goal="(and (done) (not (fresh one)) (or (never) (used one)))"))
    goal = env.reset()[0]["goal"]
    assert {env.facts[n]: goal[n] for n in np.flatnonzero(goal)} == {"(done)": 1, "(fresh one)": -1}
    assert rl.Env(ROADS, observation="text").reset()[0].splitlines() == [
        "State: (at a) (road a b) (road a d) (road b c)",
        "Goal: (at c)",
        "Actions:",
        "0: (go a b)",
        "1: (go a d)",
    ]


def test_a_sampler_follows_the_seed_and_serves_a_vector_of_environments():
    envs = gymnasium.vector.SyncVectorEnv([lambda: rl.Env(rl.Sampler("blocksworld", 5))] * 3)
    facts = envs.reset(seed=[1, 1, 2])[0]["facts"].tolist()
    assert facts[0] == facts[1] != facts[2]


def test_a_copy_goes_on_from_the_same_state():
    env = rl.Env(ROADS)
    env.reset()
    take(env, "(go a b)")
    for copy in (pickle.loads(pickle.dumps(env)), deepcopy(env), env):
        assert take(copy, "(go b c)")[1] == 1


def test_bad_input():
    for arguments, message in [
        ({"task": "problem.pddl"}, "expected a task"),
        ({"task": []}, "empty"),
        ({"task": ROADS, "observation": "pixels"}, "arrays or text"),
        ({"task": ROADS, "max_steps": 0}, "max_steps"),
        ({"task": ROADS, "cost_weight": -1}, "cost_weight"),
        ({"task": roads_task("", "a", "b")}, "no action"),
    ]:
        with pytest.raises(InputError, match=message):
            rl.Env(**arguments)

    tasks = iter([ROADS, ROADS, roads_task("xy", "x", "y")])
    env = rl.Env(lambda rng: next(tasks))
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(InputError, match="a number below 16"):
        env.step(-1)
    with pytest.raises(InputError, match=r"\(go x y\) has no number"):
        env.reset()


def test_a_task_with_too_many_steps_is_refused():
    task = loads(
        "(define (domain d) (:predicates (p)) (:action a :parameters (?a ?b ?c ?d ?e ?f ?g ?h)))",
        f"(define (problem p) (:domain d) (:objects {' '.join('abcdefghij')}) (:init) (:goal (p)))",
    )
    with pytest.raises(InputError, match="over 1048576 possible steps"):
        rl.Env(task)


@pytest.mark.parametrize("copy", [True, False])
def test_an_async_vector_gives_the_text_of_each_state(copy):
    make = partial(rl.Env, ROADS, observation="text")
    alone = make()
    start, _ = alone.reset()
    actions = [alone.actions.index(step) for step in ("(go a b)", "(go a d)")]
    texts = tuple(deepcopy(alone).step(action)[0] for action in actions)
    with closing(AsyncVectorEnv([make] * 2, copy=copy)) as vector:
        first, _ = vector.reset(seed=0)
        assert tuple(first) == (start, start)
        assert tuple(vector.step(actions)[0]) == texts
        if copy:
            assert first == (start, start)
