"""The strategies, pausing and stopping, and the guide that a search uses."""

import threading
from concurrent.futures import ThreadPoolExecutor
from math import inf

import numpy as np
import pytest

from sofai import _native
from sofai.core import Budget, Context, OutOfTime
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.planning import Planner, domains
from sofai.planning.fast._model import BUNDLED, Model, ModelFile
from sofai.planning.fast._plansformer import Plansformer
from sofai.planning.training._labeller import Labeller


def bundled(domain, size, **options):
    return loads(domains.domain_text(domain), domains.generate(domain, size, **options))


def decoder(task, model):
    return _native.Decoder(compiled(task), _native.Shape(compiled(task), inf), model)


def scripted(domain, run, dead_ends=False):
    """A model for a bundled domain whose passes are calls of `run`."""
    return _native.Model.on_runtime(
        run, ModelFile(f"{BUNDLED}/{domain}.onnx").layout, _native.DecoderSettings(dead_ends, 0)
    )


def clueless(inputs):
    return np.zeros((len(inputs["traits"]), 2))


def impossible(size):
    """Blocksworld with a goal that ends in a circle."""
    problem = domains.generate("blocksworld", size)
    return loads(
        domains.domain_text("blocksworld"),
        problem.replace("(:goal (and", "(:goal (and (on b1 b2) (on b2 b1)"),
    )


def test_a_wide_beam_finds_an_optimal_plan_without_help():
    task = bundled("ferry", 2, places=3, seed=1)
    rollout = decoder(task, scripted("ferry", clueless)).beam(1000, 99)
    assert task.validate(rollout.plan.steps()).valid
    assert len(rollout.plan) == Labeller().optimal_cost(task)


def test_the_search_finds_a_plan_without_help():
    task = bundled("ferry", 2, places=3, seed=1)
    rollout = decoder(task, scripted("ferry", clueless)).search(1000)
    assert task.validate(rollout.plan.steps()).valid


@pytest.mark.parametrize("task", [impossible(4), bundled("blocksworld", 5, seed=3)])
def test_every_strategy_goes_on_from_a_pause_as_if_there_had_been_none(task):
    calls = []

    def pausing(inputs):
        calls.append(None)
        if len(calls) % 3 == 0:
            paused.set_time_limit(0)
        return clueless(inputs)

    whole = decoder(task, scripted("blocksworld", clueless, dead_ends=True))
    expected = whole.decode()
    paused = decoder(task, scripted("blocksworld", pausing, dead_ends=True))
    pauses = 0
    while (rollout := paused.decode()).out_of_time:
        assert task.validate(rollout.plan.steps()).failed_step is None
        paused.set_time_limit(inf)
        pauses += 1
    assert pauses > 3
    assert (rollout.solved, rollout.goals_met) == (expected.solved, expected.goals_met)
    assert task.validate(rollout.plan.steps()).correctness == pytest.approx(expected.progress)


def test_the_kernel_goes_on_from_pauses_inside_a_pass():
    task = bundled("blocksworld", 80)
    model = Model(f"{BUNDLED}/blocksworld.onnx").compiled
    expected = decoder(task, model).decode()
    paused, seconds, pauses = decoder(task, model), 0.0, 0
    paused.prepare(False)
    paused.set_time_limit(seconds)
    while (rollout := paused.decode()).out_of_time:
        seconds += 1e-6
        pauses += 1
        paused.set_time_limit(seconds)
    assert pauses > 1
    assert task.validate(rollout.plan.steps()).valid
    assert rollout.confidence == pytest.approx(expected.confidence, abs=0.02)


def test_a_session_tells_its_progress_and_offers_its_model():
    solver, task = Plansformer(), bundled("blocksworld", 300)
    session, guidance, unfinished, seconds = solver.open_session(task), [], [], 1e-4
    while session.progress != 1:
        seconds *= 1.2
        try:
            proposal = session.resume(Context(Budget(seconds), guidance=guidance))
        except OutOfTime:
            continue
        unfinished.append(proposal.unfinished)
        assert task.validate(proposal.answer.steps()).correctness == pytest.approx(session.progress)
    assert unfinished == [True] * (len(unfinished) - 1) + [False]
    assert [type(each) for each in guidance] == [_native.Model]


def test_a_plan_cut_short_by_time_is_a_timeout():
    assert Planner(s2="none").solve(bundled("hanoi", 40), 0.05).status == "timeout"


def test_another_thread_runs_while_it_decodes_and_can_stop_it():
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    result = Planner(s2="none").solve(impossible(3000), inf, stop=stop)
    assert result.status == "timeout"


@pytest.mark.parametrize("provider", ["auto", "cpu"])
def test_threads_that_share_a_planner_get_the_plans_of_one(provider):
    planner = Planner(s2="none", provider=provider)
    tasks = [bundled(domain, 4, seed=seed) for domain in domains.NAMES for seed in range(4)]
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(planner.solve, tasks))
    assert [each.cost for each in results] == [planner.solve(task).cost for task in tasks]


def test_a_guide_walks_on_from_any_state_for_a_bounded_number_of_steps():
    task = bundled("blocksworld", 12)
    guide = _native.Guide(compiled(task), Model(f"{BUNDLED}/blocksworld.onnx").compiled)
    first, _, solved = guide.roll_out(task.initial_state._native, 5)
    assert (len(first), solved) == (5, False)
    state = task.initial_state
    for step in first:
        state = task.apply(state, step)
    rest, best_length, solved = guide.roll_out(state._native, 1000)
    assert (best_length, solved) == (len(rest), True)
    assert task.validate(first + rest).valid


@pytest.mark.parametrize("scores", [np.zeros((999, 2)), None])
def test_a_model_that_gives_unusable_scores_is_an_error(scores):
    def run(inputs):
        return clueless(inputs) + np.nan if scores is None else scores

    with pytest.raises(RuntimeError, match="the model"):
        decoder(bundled("ferry", 3), scripted("ferry", run)).greedy()
