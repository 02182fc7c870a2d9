"""The routing worker against an exhaustive solver, on small problems written in many ways."""

import math
import subprocess

import pytest
from cpu_times import VAL
from routing_tasks import Form, Instance, optimal_cost
from timed_samples import GATE, bakery

from sofai import _native
from sofai.pddl import loads
from sofai.pddl._internal import compiled

MEMORY = 256 << 20
ONLY_ROUTING = dict.fromkeys(set(_native.worker_names()) - {"timed-grounding", "routing"}, 0)
SEEDS = range(6)
# Steps are kept a little apart, which the exhaustive solver ignores.
SPACING = 0.1

FORMS = {
    "plain": Form(),
    "leaving only after a service": Form(style="flag"),
    "moves that ask who waits": Form(style="asks"),
    "services merged with moves": Form(style="merged", moment="at end"),
    "merged, on roads": Form(style="merged", moment="at end", has_roads=True),
    "roads": Form(has_roads=True),
    "no windows and no loads": Form(moment=None, load=None),
    "windows over all": Form(moment="over all", window="closed"),
    "windows at the end": Form(moment="at end", window="clock"),
    "windows that the service uses up": Form(window="used up"),
    "several windows": Form(window_count=3),
    "due dates": Form(has_due_dates=True),
    "loads that count down": Form(load="down"),
    "a range": Form(has_range=True, has_roads=True, moment=None),
    "open routes": Form(ending=None),
    "parking": Form(ending="park"),
    "a mixed fleet": Form(is_mixed_fleet=True, vehicle_count=3),
    "one vehicle": Form(vehicle_count=1, load=None, moment=None),
    "a step that hires": Form(hiring="step", vehicle_count=3),
    "an effect that hires": Form(hiring="effect", is_mixed_fleet=True),
    "declined orders": Form(optional="decline"),
    "rewards": Form(optional="reward"),
    "rewards on open merged routes": Form(
        style="merged", moment=None, optional="reward", ending=None
    ),
    "pairs": Form(has_pairs=True),
    "pairs on roads, with rewards": Form(has_pairs=True, has_roads=True, optional="reward"),
    "cargo that can be put down anywhere": Form(has_pairs=True, has_cargo=True, moment=None),
    "cargo on roads": Form(
        has_pairs=True, has_cargo=True, has_roads=True, moment=None, ending=None
    ),
    "reloading": Form(can_reload=True, vehicle_count=1, moment=None),
    "reloading between windows": Form(can_reload=True, window_count=3),
    "short roads that are slow": Form(has_slow_roads=True, has_roads=True),
    "a vehicle that comes on duty later": Form(release=15),
    "the makespan": Form(cost_weight=0, time_weight=1, moment=None),
    "distance and makespan": Form(cost_weight=2, time_weight=3, is_mixed_fleet=True),
}


def routed(task):
    """The routing worker's last plan when it works alone, or None. It ends by itself."""
    search = _native.Search(compiled(task), MEMORY, shares=ONLY_ROUTING)
    plan = None
    while search.status == "searching":
        if (found := search.run(math.inf)) is not None:
            plan = found
    return plan


@pytest.mark.seeded
@pytest.mark.parametrize("name", FORMS)
def test_it_finds_the_optimum(name):
    solved = 0
    for seed in SEEDS:
        instance = Instance(FORMS[name], seed)
        task, optimum = loads(*instance.texts()), optimal_cost(instance)
        plan = routed(task)
        if optimum == math.inf:
            assert plan is None, seed
            continue
        assert plan is not None, seed
        verdict = task.validate(plan.text())
        assert verdict.valid, seed
        assert verdict.value == pytest.approx(optimum, abs=SPACING * instance.form.time_weight), (
            seed
        )
        solved += 1
    assert solved >= 2


@pytest.mark.skipif(VAL is None, reason="VAL's Validate is not on PATH")
@pytest.mark.parametrize("name", FORMS)
def test_val_accepts_its_plans(name, tmp_path):
    all_texts = (Instance(FORMS[name], seed).texts() for seed in SEEDS)
    texts, plan = next((texts, plan) for texts in all_texts if (plan := routed(loads(*texts))))
    files = [tmp_path / part for part in ("domain", "problem", "plan")]
    for file, text in zip(files, (*texts, plan.text()), strict=True):
        file.write_text(f"{text}\n")
    assert "Plan valid" in subprocess.check_output([VAL, "-t", "0.001", *files], text=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("(* 1 (spent))", "(* (spent) (spent))", id="a metric that is not linear"),
        pytest.param("(* (slowness ?v)", "(* (+ 1 (spent))", id="durations that change"),
        pytest.param(
            "(at start (waits ?c))",
            "(at start (and (waits ?c) (forall (?b - place) (imply (pair ?b ?c) (served ?b)))))",
            id="an order that waits for another",
        ),
    ],
)
def test_it_leaves_alone_what_routes_cannot_express(old, new):
    domain, problem = Instance(Form(moment=None, load=None), 0).texts()
    problem = problem.replace("(:init", "(:init (pair c0 c1)")
    assert routed(loads(domain, problem)) is not None
    assert old in domain + problem
    assert routed(loads(domain.replace(old, new), problem.replace(old, new))) is None


def test_it_leaves_other_kinds_of_task_alone():
    assert routed(bakery()) is None
    assert routed(loads(*GATE)) is None
