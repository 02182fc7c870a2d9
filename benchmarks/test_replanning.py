"""Tasks as data, replanning and `sofai serve`, on the large warehouses."""

import json
import random
import subprocess
import sys
from collections import Counter
from statistics import median

import pytest
from stopwatch import resident_kib, timed
from warehouses import atoms, is_reachable, run_episode

from sofai.pddl import load, loads
from sofai.planning import Planner

FORMS = {"costs": "With costs", "battery": "With a battery"}


def large(data, form):
    folder = data / "warehouse" / form
    return [load(folder / "domain.pddl", path) for path in sorted(folder.glob("large-*.pddl"))]


def first_plans():
    return Planner(s2="search", improve="off")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("change", ["state", "facts", "values", "goals"])
def test_replace(benchmark, at_most, data, form, change):
    task = large(data, form)[0]
    state = task.apply(task.initial_state, "(move r0 w0_0 w0_1)")
    changes = {
        "state": {},
        "facts": {"add": ["(blocked w2_3)"], "remove": ["(connected w0_1 w0_2)"]},
        "values": {"values": {"(distance w0_0 w0_1)": 9}},
        "goals": {"goals": task.goals[1:]},
    }[change]
    changed = benchmark(task.replace, state, **changes)
    assert "(robot_at r0 w0_1)" in changed.initial_state.facts
    what = f"`task.replace` with new {change}"
    at_most(what, benchmark.stats["median"], 50e-6, column=FORMS[form])


def after_first_step(task, plan):
    return task.replace(state=task.apply(task.initial_state, plan[0]))


def shortest_valid_end(task, plan):
    """It is all but the first step, unless the plan begins with a detour."""
    ends = (plan[start:] for start in reversed(range(1, len(plan))))
    return next(end for end in ends if task.validate(end).valid)


@pytest.mark.parametrize("form", FORMS)
def test_a_plan_that_holds(benchmark, at_most, data, form):
    """Each task is new, as in a loop. The plan is the whole of a first plan but for one step."""
    planner, times = first_plans(), []
    starts = [(task, planner.solve(task).plan) for task in large(data, form)]
    remainders = [shortest_valid_end(after_first_step(task, plan), plan) for task, plan in starts]

    def replan():
        for (task, plan), remainder in zip(starts, remainders, strict=True):
            later = after_first_step(task, plan)
            seconds, result = timed(planner.solve, later, 0.05, plan)
            assert (result.solver, result.plan) == ("previous", remainder)
            times.append(seconds)

    benchmark.pedantic(replan, rounds=500)
    at_most("A replan when the plan still holds", median(times), 0.2e-3, column=FORMS[form])


@pytest.mark.parametrize("form", FORMS)
def test_repair_beside_planning_afresh(benchmark, measured, data, form):
    """Each waypoint on a plan's route is blocked in turn, unless that cuts off the goal."""
    planner, fresh_planner = first_plans(), first_plans()
    repairs, fresh, costs = [], [], []

    def compare():
        for task in large(data, form):
            plan = planner.solve(task).plan
            for waypoint in sorted({end for _, _, end in atoms(plan, "move")}):
                blocked = task.replace(add=[("blocked", waypoint)])
                if not is_reachable(blocked):
                    continue
                fresh_seconds, afresh = timed(fresh_planner.solve, blocked, 0.5)
                if afresh.status != "solved":
                    continue
                seconds, repaired = timed(planner.solve, blocked, 5, plan)
                assert blocked.validate(repaired.plan).valid
                repairs.append(seconds)
                fresh.append(fresh_seconds)
                costs.append(repaired.cost / afresh.cost)

    benchmark.pedantic(compare, rounds=1)
    column = FORMS[form]
    measured("A repair after a mishap", median(repairs), most=median(fresh) / 3, column=column)
    measured("Planning afresh after the same mishap", median(fresh), column=column)
    measured("The repaired plan's cost over the fresh one's", median(costs), unit="", column=column)


@pytest.fixture(scope="module")
def learnt_models(data, tmp_path_factory):
    """A memory with a model that has had 30 s to learn from the small and medium warehouses."""
    memory = tmp_path_factory.mktemp("memory")
    folder = data / "warehouse/costs"
    problems = [*folder.glob("small-*.pddl"), *sorted(folder.glob("medium-*.pddl"))]
    command = [sys.executable, "-m", "sofai", "learn", folder / "domain.pddl", *problems]
    subprocess.run([*command, "--memory", memory, "--time-limit", "30"], check=True)
    assert list(memory.glob("models/*.onnx"))
    return memory


# With "auto", every step spends some time on a cheaper plan, so there are fewer episodes.
@pytest.mark.parametrize(("improve", "episodes"), [("off", 1000), ("auto", 20)])
@pytest.mark.parametrize("learnt", [False, True], ids=["search", "learnt"])
def test_episodes(benchmark, at_most, request, data, learnt, improve, episodes):
    """Every episode has five mishaps, and fails unless it reaches its goal."""
    memory = request.getfixturevalue("learnt_models") if learnt else None
    planner = Planner(s2="search", memory=memory, improve=improve)
    tasks, answers = large(data, "costs"), Counter()

    def resident_kib_after(seeds):
        for seed in seeds:
            task = tasks[seed % len(tasks)]
            answers.update(run_episode(planner, task, random.Random(seed), 0.05, mishaps=5))
        return resident_kib()

    settled = episodes // 4  # by when the allocator and SQLite's caches have their full size
    before = resident_kib_after(range(settled))
    after = benchmark.pedantic(resident_kib_after, (range(settled, episodes),), rounds=1)
    print("The answers came from", dict(answers))
    solvers = "a learnt model and a memory folder" if learnt else "`search` alone"
    what = f"{episodes:,} episodes, with {solvers} and `improve={improve!r}`"
    at_most(what, after - before, 8192, noise=0, unit="KiB")


@pytest.mark.parametrize("job", ["validate", "replan"])
def test_a_request_to_the_server(benchmark, at_most, data, job):
    """The round trip, with the client's JSON, less the same reading and work in this process."""
    task, planner = large(data, "costs")[0], first_plans()
    plan = planner.solve(task).plan
    request = {"id": 1, "domain": task.domain_text, "problem": task.problem_text}
    if job == "validate":
        request |= {"op": "validate", "plan": plan}
    else:
        request |= {"op": "plan", "previous": plan, "time_limit": 0.05}
    command = [sys.executable, "-m", "sofai", "serve", "--s2", "search", "--improve", "off"]
    served, direct = [], []

    def ask():
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())

    def work():
        read = loads(task.domain_text, task.problem_text)
        return read.validate(plan) if job == "validate" else planner.solve(read, 0.05, plan)

    def compare():
        for _ in range(20):
            seconds, reply = timed(ask)
            served.append(seconds)
        direct.extend(timed(work)[0] for _ in range(20))
        assert reply["valid"] if job == "validate" else reply["plan"] == plan

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        benchmark.pedantic(compare, rounds=50)
    what = f"What `sofai serve` adds to a request to {job}"
    at_most(what, median(served) - median(direct), 0.5e-3, column=FORMS["costs"])
