"""One table for the planners that ship as programs, then what is particular to each."""

import math
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from small_tasks import FEATURES, feature_task, pigeons_task, roads_task

from sofai import InputError, ToolError
from sofai.core import Budget, Context, Declined, GaveUp, OutOfTime, Unsolvable
from sofai.planning import Planner
from sofai.planning.slow._downward import FastDownward
from sofai.planning.slow._kairos import Kairos
from sofai.planning.slow._lpg import Lpg
from sofai.planning.slow._unified import UnifiedEngine

pytestmark = pytest.mark.needs("up_fast_downward")
needs_lpg = pytest.mark.needs("up_lpg")
needs_kairos = pytest.mark.needs("kairos")
LPG = pytest.param("lpg", marks=needs_lpg)
KAIROS = pytest.param("kairos", marks=needs_kairos)
NAMES = ["fd", "fd-opt", "fd-blind", LPG, KAIROS]
OBJECTS_TO = {
    "fd": {"numbers"},
    "fd-blind": {"numbers"},
    "fd-opt": {"numbers", "forall", "when", "derived"},
    "lpg": {"when"},
    "kairos": set(),
}


def build(name, **options):
    if name.startswith("fd"):
        return FastDownward(name, **options)
    return {"lpg": Lpg, "kairos": Kairos}[name](**options)


def solve(solver, task, seconds=60, hint=None):
    return solver.solve(task, Context(Budget(seconds), hint))


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("name", NAMES)
def test_a_task_is_solved_or_objected_to(name, feature):
    solver, task = build(name), feature_task(**FEATURES[feature])
    assert solver.name == name
    assert bool(solver.objection(task)) == (feature in OBJECTS_TO[name])
    if feature not in OBJECTS_TO[name]:
        assert task.validate(solve(solver, task).answer).valid


@pytest.mark.parametrize("name", NAMES)
def test_all_but_lpg_prove_that_there_is_no_plan(name):
    for task in (roads_task("ab", "a", "c"), pigeons_task(2)):
        with pytest.raises(GaveUp if name in ("lpg", "kairos") else Unsolvable):
            solve(build(name), task)


@pytest.mark.parametrize("name", NAMES)
def test_out_of_time(name):
    with pytest.raises(OutOfTime):
        solve(build(name), pigeons_task(20), 0.3)


@pytest.mark.parametrize("name", ["fd-blind", LPG])
def test_out_of_memory(name):
    with pytest.raises(GaveUp, match="out of memory"):
        solve(build(name, memory_limit=30), pigeons_task(20))


@pytest.mark.parametrize("name", ["fd-opt", "fd-blind"])
def test_optimal_plans_from_several_threads(name):
    solver = build(name)
    tasks = [roads_task("ab bc cd de ad", "a", goal) for goal in "ce"]
    with ThreadPoolExecutor(2) as pool:
        plans = [found.answer for found in pool.map(lambda task: solve(solver, task), tasks)]
    assert plans == [["(go a b)", "(go b c)"], ["(go a d)", "(go d e)"]]


@pytest.mark.parametrize("name", NAMES)
def test_only_a_star_claims_that_its_plan_is_optimal(name):
    found = solve(build(name), roads_task("ab bc", "a", "c"))
    assert found.optimal == (name in ("fd-opt", "fd-blind"))


def test_fast_downward_gets_to_its_plan_in_slices():
    session = FastDownward().open_session(roads_task("ab bc", "a", "c"))
    found, slices = None, 0
    with closing(session):
        while found is None and slices < 10_000:
            slices += 1
            with suppress(OutOfTime):
                found = session.resume(Context(Budget(0.003)))
    assert slices > 1
    assert found.answer == ["(go a b)", "(go b c)"]


def test_closing_a_session_ends_its_paused_program(scratch):
    def searching():
        return any("bin/downward" in line for line in scratch.processes())

    with closing(FastDownward().open_session(pigeons_task(20))) as session:
        with pytest.raises(OutOfTime):
            session.resume(Context(scratch.budget_until(searching)))
        scratch.wait_until(searching)
    scratch.wait_until(lambda: not scratch.leftovers())


@pytest.mark.parametrize("name", ["fd", "fd-opt", KAIROS])
def test_the_note_counts_the_expansions(name):
    note = solve(build(name), roads_task("ab bc cd de", "a", "e")).note
    assert int(re.fullmatch(r"expanded (\d+) states", note)[1]) in (4, 5)  # the goal may count


@needs_kairos
@pytest.mark.smoke
def test_kairos_needs_neither_a_path_nor_a_time_limit(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert solve(Kairos(), roads_task("ab", "a", "b"), math.inf).answer == ["(go a b)"]


@needs_kairos
def test_kairos_is_held_to_the_memory_limit():
    assert solve(Kairos(memory_limit=100), roads_task("ab", "a", "b")).answer == ["(go a b)"]
    with pytest.raises(GaveUp, match="out of memory"):
        solve(Kairos(memory_limit=2), pigeons_task(20))


@needs_kairos
@pytest.mark.parametrize(
    ("status", "failure"),
    [(11, OutOfTime), (12, GaveUp), (13, Declined), (14, GaveUp), (1, ToolError), (0, ToolError)],
)
def test_the_exit_statuses_of_kairos(monkeypatch, tmp_path, status, failure):
    program = tmp_path / "kairos"
    program.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/arguments\nexit {status}\n')
    program.chmod(0o700)
    monkeypatch.setattr("sofai.planning.slow._kairos._find_program", lambda: program)
    with pytest.raises(failure):
        solve(Kairos(), feature_task())
    assert "--no-anytime --threads 1 " in (tmp_path / "arguments").read_text()


@needs_kairos
def test_another_package_with_the_module_kairos_is_not_taken_for_it(monkeypatch):
    monkeypatch.setattr("sofai.planning.slow._kairos._DISTRIBUTION", "not-installed")
    with pytest.raises(InputError, match=r"pip install .*\[planners\]"):
        Kairos()


@needs_kairos
def test_a_moved_program_of_kairos_is_sought_on_the_path(monkeypatch, tmp_path):
    monkeypatch.setattr("importlib.metadata.files", lambda name: [])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="is installed, but its program") as caught:
        Kairos()
    assert "pip install" not in str(caught.value)
    (tmp_path / "kairos").write_text("#!/bin/sh\nexit 14\n")
    (tmp_path / "kairos").chmod(0o700)
    with pytest.raises(GaveUp, match="incomplete"):
        solve(Kairos(), feature_task())


@needs_lpg
@pytest.mark.smoke
def test_lpg_keeps_the_plan_that_it_repairs():
    task = roads_task("ab bc cd de ad", "a", "e")
    assert solve(Lpg(), task, hint=[]).answer == ["(go a d)", "(go d e)"]
    repaired = solve(Lpg(), task, hint=["(go a b)", "(go b c)", "(go c d)"])
    assert repaired.answer == ["(go a b)", "(go b c)", "(go c d)", "(go d e)"]
    assert "repaired" in repaired.note


@needs_lpg
def test_lpg_repairs_a_case_that_half_fits():
    planner = Planner(s1="cases", s2="lpg")
    planner.solve(roads_task("ab bc cd", "a", "d"))
    result = planner.solve(roads_task("ab bc ce", "a", "e"))
    assert result.plan == ["(go a b)", "(go b c)", "(go c e)"]
    assert "repaired" in str(result.trace)


@needs_lpg
def test_lpg_plans_afresh_when_its_repair_crashes():
    found = solve(Lpg(), roads_task("ab bc", "a", "c"), hint=["(go a c)"])
    assert found.answer == ["(go a b)", "(go b c)"]
    assert "afresh" in found.note


@needs_lpg
def test_lpg_declines_a_negated_derived_predicate():
    task = feature_task("(not (any))", declare="(:derived (any) (exists (?z - thing) (fresh ?z)))")
    assert task.validate(solve(FastDownward(), task).answer).valid
    with pytest.raises(Declined, match="negated derived"):
        solve(Lpg(), task)


@needs_lpg
def test_a_crash_is_a_tool_error(monkeypatch, tmp_path):
    program = tmp_path / "lpg"
    program.write_text("#!/bin/sh\nkill -SEGV $$\n")
    program.chmod(0o700)
    monkeypatch.setattr(Lpg, "installed_file", lambda self, name: program)
    with pytest.raises(ToolError, match="LPG was killed by signal 11"):
        solve(Lpg(), feature_task())


def test_a_temporary_folder_that_cannot_be_used(monkeypatch, tmp_path):
    with monkeypatch.context() as patch, pytest.raises(ToolError, match=r"run fd: .*missing"):
        patch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
        solve(FastDownward(), feature_task())


def test_bad_arguments():
    with pytest.raises(InputError, match="fd-opt"):
        FastDownward("lama")
    with pytest.raises(InputError, match="engine's name"):
        UnifiedEngine("")
    for limit in (0, -1, 1.5, "1; true"):
        with pytest.raises(InputError, match="MiB"):
            FastDownward(memory_limit=limit)


@pytest.mark.parametrize("make", [FastDownward, Lpg, Kairos, lambda: UnifiedEngine("tamer")])
def test_a_missing_extra(monkeypatch, make):
    monkeypatch.setattr("sofai._extras.is_installed", lambda module: False)
    with pytest.raises(InputError, match=r"pip install .*\[planners\]"):
        make()


def test_building_a_solver_imports_no_planner():
    code = """
import sys
from sofai.planning.slow import _downward, _unified
_downward.FastDownward(), _unified.UnifiedEngine("tamer")
assert not {"unified_planning", "up_fast_downward", "sofai._system.workspace"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
