"""Verifying `queens` and solving rosters, beside a bare Python process that runs the model."""

import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sofai import csp
from sofai.csp import _sandbox as sandboxes

EXAMPLES = Path(__file__).parents[1] / "examples/csp"
ROUNDS = 15
_BARE = """
import json, sys
scope = {}
exec(open(sys.argv[1]).read(), scope)
for instance in json.loads(sys.argv[2]):
    scope["solve"](instance)
"""
# On so small a model, one worker is CP-SAT's fastest setting.
_BARE_WITH_ONE_WORKER = _BARE.replace(
    ".read()", '.read().replace("CpSolver()", "CpSolver(); solver.parameters.num_workers = 1")'
)


def run(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def seconds_of(*arguments):
    started = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - started


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("way", ["call", "command"])
def test_verify_queens(benchmark, ratio, way, sandbox):
    if not sandboxes.available(sandbox):
        pytest.skip(f"{sandbox} is not available")
    problem = csp.load("queens")
    instances = json.dumps([test.instance for test in problem.tests])
    bare_seconds = []

    def bare():
        bare_seconds.append(seconds_of("-c", _BARE, problem.reference, instances))

    def call():
        assert csp.verify("queens", problem.reference, sandbox=sandbox).valid

    def command():
        run("-m", "sofai", "csp", "verify", "queens", problem.reference, "--sandbox", sandbox)

    # The two take turns, so that a busy spell slows both.
    ours = call if way == "call" else command
    benchmark.pedantic(ours, setup=bare, rounds=ROUNDS, warmup_rounds=1)
    ratio(
        f"{'`csp.verify`' if way == 'call' else '`sofai csp verify`'} on `queens`, in {sandbox}",
        "The bare model",
        benchmark.stats.stats.median,
        statistics.median(bare_seconds),
        target=0.5,
    )


def ward(nurses, days, cover, most_shifts):
    """An instance of the example roster.py, with a wish for every fourth day."""
    generator = random.Random(nurses)
    names = [f"nurse {number}" for number in range(nurses)]
    return {
        "nurses": [{"name": name, "senior": 2 * at < nurses} for at, name in enumerate(names)],
        "days": days,
        "cover": dict(zip(("early", "late", "night"), cover, strict=True)),
        "most_shifts": most_shifts,
        "leave": [[name, generator.randint(1, days)] for name in names[::3]],
        "wishes": [
            [name, day, generator.randint(1, 3)]
            for name in names
            for day in generator.sample(range(1, days + 1), days // 4)
        ],
    }


WARDS = {"fortnight": ward(10, 14, (3, 2, 1), 9), "month": ward(20, 28, (5, 4, 3), 19)}


def verify_roster(model, instance):
    """The last run of the command's report."""
    words = "csp", "verify", EXAMPLES / "roster.py", EXAMPLES / model, "--json"
    return json.loads(run("-m", "sofai", *words, "--instance", json.dumps(instance)))["runs"][-1]


@pytest.mark.parametrize("size", WARDS)
def test_a_roster_from_the_portfolio(benchmark, at_most, size):
    last = benchmark.pedantic(verify_roster, ("roster_model.py", WARDS[size]), rounds=1)
    assert last["count"] == 1
    proof = "optimal" if last["optimal"] else "not proved optimal"
    what = f"A {size}'s roster from PyChoco's portfolio, of cost {last['objective']} and {proof}"
    at_most(what, benchmark.stats.stats.max, 10, noise=0)


@pytest.mark.needs("ortools")
def test_an_optimal_roster_from_cp_sat(benchmark, ratio):
    instance = WARDS["fortnight"]
    bare_seconds = []
    start_seconds = []

    def peers():
        model = EXAMPLES / "roster_cp_sat.py"
        bare_seconds.append(seconds_of("-c", _BARE_WITH_ONE_WORKER, model, json.dumps([instance])))
        start_seconds.append(seconds_of("-c", "pass"))

    def command():
        assert verify_roster("roster_cp_sat.py", instance)["optimal"]

    benchmark.pedantic(command, setup=peers, rounds=ROUNDS, warmup_rounds=1)
    bare, start = statistics.median(bare_seconds), statistics.median(start_seconds)
    ours = benchmark.stats.stats.median
    most = 1.5 * bare + start  # the command starts a second Python
    ratio("A fortnight's optimal roster from CP-SAT", "The bare model", ours, bare, bare / most)


def test_the_conflict_in_an_impossible_roster(benchmark, at_most):
    instance = WARDS["fortnight"] | {"leave": [[f"nurse {number}", 3] for number in range(5)]}
    problem, model = EXAMPLES / "roster.py", EXAMPLES / "roster_model.py"
    report = benchmark.pedantic(csp.verify, (problem, model), {"instance": instance}, rounds=3)
    comments = {each.comment for each in report.conflict.constraints}
    assert {"Nobody works on leave.", "Each early shift has a senior."} <= comments
    at_most(
        "The conflict in an impossible fortnight, from PyChoco", benchmark.stats.stats.median, 10
    )
