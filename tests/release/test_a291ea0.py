"""What users stored with release a291ea0 opens whole, and is used."""

import json
import pickle
import shutil
import sqlite3
import subprocess
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest
from pyarrow import parquet

from sofai import InputError, csp, grid, pddl, sweep
from sofai.planning import Planner

DOMAIN = "inputs/couriers/domain.pddl"
PROBLEMS = [f"inputs/couriers/p{number}.pddl" for number in range(1, 9)]

# The documented columns. An episode's `seen` is left out, as it moves when a problem recurs.
QUERIES = {
    "runs": "SELECT id, kind, solver, system, difficulty, band, outcome, quality, seconds, adopted "
    "FROM runs",
    "cases": "SELECT id, domain, signature, problem, cost, plan FROM cases",
    "episodes": "SELECT domain, domains.text, problem, problems.text, plan, cost, system, loss "
    "FROM episodes JOIN domains USING (domain) JOIN problems USING (problem)",
}


def rows_of(store):
    with closing(sqlite3.connect(f"memory/{store}.sqlite")) as connection:
        return set(connection.execute(QUERIES[store]))


def read_json(path):
    return json.loads(Path(path).read_text())


def assert_holds(new, old):
    """`new` has all of `old`, apart from measured times. It may have further keys."""
    for key, value in old.items():
        if isinstance(value, dict):
            assert_holds(new[key], value)
        elif "seconds" not in key:
            assert new[key] == pytest.approx(value), key


def test_no_fixture_names_a_folder_of_the_machine_that_wrote_it(stored):
    for path in filter(Path.is_file, stored.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".parquet":
            content = repr(parquet.read_table(path).to_pylist()).encode()
        for folder in (b"/tmp/", b"/home/", b"/root/", b"/usr/", b"site-packages"):
            assert folder not in content, path


def test_every_record_stays_and_the_backlogs_move_in(cli):
    before = {store: rows_of(store) for store in QUERIES}
    backlogs = {store: Path(f"memory/{store}.backlog") for store in QUERIES}
    waiting = {
        store: sum(len(read_json(file)) for file in folder.glob("*.json"))
        for store, folder in backlogs.items()
    }
    assert all(before.values())
    assert all(waiting.values())

    Path("new.pddl").write_text(Path(PROBLEMS[0]).read_text().replace("p0", "letter"))
    assert cli("plan", DOMAIN, "new.pddl", "--memory", "memory", "--s1", "cases").returncode == 0
    for store in QUERIES:
        after = rows_of(store)
        assert before[store] < after
        assert len(after) > len(before[store]) + waiting[store]


def test_runs_give_forecasts():
    task = pddl.load(DOMAIN, PROBLEMS[0])
    self_model = Planner(memory="memory").agent.self_model
    for solver in ("plansformer", "search", "fd-opt"):
        forecast = self_model.forecast(task, solver)
        assert forecast.runs > 0
        assert forecast.seconds > 0


def test_every_case_is_recalled(settled):
    problems = PROBLEMS[:1] + PROBLEMS[3:]  # the other two were solved without `cases`
    assert len(rows_of("cases")) == len(problems)
    planner = Planner("cases", "none", "memory")
    for problem in problems:
        result = planner.solve_files(DOMAIN, problem)
        assert (result.status, result.trace.attempts[0].confidence) == ("solved", 1)


def test_every_episode_is_learnt_from(run, settled):
    [learning] = run("learn --memory memory --time-limit 5 --json").objects
    assert (learning["domain"], learning["problems"]) == ("couriers", len(PROBLEMS))


def test_the_learnt_model_solves_every_problem():
    assert Planner("plansformer", "none").solve_files(DOMAIN, PROBLEMS[0]).status == "failed"
    planner = Planner("plansformer", "none", "memory")
    for problem in PROBLEMS:
        result = planner.solve_files(DOMAIN, problem)
        assert (result.status, result.solver) == ("solved", "plansformer")


def test_the_reflection_weighs_in_phase_2():
    [file] = Path("memory/reflections").iterdir()
    gain = read_json(file)["gain"]
    assert gain > 0
    trace = Planner("plansformer", memory="memory").solve_files(DOMAIN, PROBLEMS[0]).trace
    reasons = [event["reason"] for event in trace.to_json() if event.get("phase") == 2]
    assert any(f"gain {gain:.3g}" in reason for reason in reasons), trace


def test_the_t5_export_solves_the_problem_that_it_learnt():
    assert Planner("plansformer-t5:t5", "none").solve_files(DOMAIN, PROBLEMS[0]).status == "solved"


@pytest.mark.parametrize("name", ["change", "desk"])
@pytest.mark.needs("pychoco")
def test_a_constraint_problem_verifies_its_model(name):
    assert csp.verify(f"inputs/{name}.py", f"inputs/{name}_model.py", sandbox="none").valid


@pytest.mark.needs("pychoco")
def test_the_latest_constraint_model_answers_and_the_earlier_one_stays():
    [file] = Path("memory/csp").iterdir()
    latest, earlier = read_json(file)["models"]
    result = csp.solve("inputs/change.py", memory="memory", sandbox="none")
    assert (result.status, result.solver, result.model) == ("solved", "stored", latest)
    assert read_json(file)["models"] == [latest, earlier]


@pytest.mark.needs("pychoco")
def test_the_transcript_replays_to_the_same_result():
    result = csp.solve("inputs/change.py", replay="transcript.jsonl", sandbox="none").to_json()
    recorded = read_json("transcript_result.json")
    assert recorded["rounds"] == 2
    for key in recorded.keys() - {"seconds", "trace", "transcript"}:
        assert result[key] == recorded[key], key


@pytest.mark.parametrize("file", ["grid_drawn.json", "grid_random.json"])
def test_the_settings_of_a_grid_result_give_its_grids_and_its_s2(file):
    """The agents that learn have since become better at it."""
    recorded = read_json(file)
    again = grid.experiment(**recorded["settings"])
    for learner in ("s1", "sofai"):
        assert recorded.pop(learner).keys() <= again[learner].keys()
    assert_holds(again, recorded)


def test_a_pickled_task():
    task = pickle.loads(Path("task.pickle").read_bytes())
    assert (task.domain_name, task.problem_name) == ("couriers", "p3")
    assert task.initial_state.facts == pddl.load(DOMAIN, PROBLEMS[2]).initial_state.facts


def test_sofai_val_prints_what_scripts_have_read():
    script = Path(sysconfig.get_path("scripts"), "sofai-val")
    for call in read_json("sofai_val.json"):
        result = subprocess.run([script, *call["arguments"]], capture_output=True, text=True)
        assert (result.returncode, result.stdout) == (call["status"], call["output"])


def resume():
    """The rows of the resumed sweep, with the columns that the release wrote."""
    columns = parquet.read_schema("sweep/results.parquet").names
    results = sweep.run("sweep.toml", "sweep", workers=1)
    return parquet.read_table(results, columns=columns).to_pylist()


def test_a_finished_sweep_runs_nothing_again():
    journal = Path("sweep/rows.jsonl").read_bytes()
    rows = parquet.read_table("sweep/results.parquet").to_pylist()
    assert resume() == rows
    assert Path("sweep/rows.jsonl").read_bytes() == journal


def test_a_stopped_sweep_makes_only_the_missing_runs():
    """One is the last of a configuration that learns, which must first recall its earlier rows."""
    rows = parquet.read_table("sweep/results.parquet").to_pylist()
    last_runs = {row["config"]: row["run"] for row in rows if row["kind"] == "planning"}
    missing = set(last_runs.values())
    lines = Path("sweep/rows.jsonl").read_text().splitlines(keepends=True)
    kept = [line for line in lines if json.loads(line)["run"] not in missing]
    Path("sweep/rows.jsonl").write_text("".join(kept))

    for old, new in zip(rows, resume(), strict=True):
        if old["run"] in missing:
            assert new["seconds"] != old["seconds"]
            assert all(new[key] == old[key] for key in ("config", "problem", "seed", "status"))
        else:
            assert new == old


def test_a_changed_sweep_is_still_refused():
    file = Path("sweep.toml")
    file.write_text(file.read_text().replace("time_limit = 30", "time_limit = 31"))
    with pytest.raises(InputError, match="time_limit"):
        resume()


@pytest.mark.parametrize("whole", [True, False], ids=["the folder", "results.parquet alone"])
def test_a_sweep_is_reported(whole):
    rows = parquet.read_table("sweep/results.parquet").to_pylist()
    folder = Path("sweep")
    if not whole:
        folder = Path("copy")
        folder.mkdir()
        shutil.copy("sweep/results.parquet", folder)
    report = sweep.report(folder)
    assert f"{len(rows)} runs" in str(report)
    for text in (str(report), report.page.read_text(encoding="utf-8")):
        assert all(row["config"] in text and row["domain"] in text for row in rows)
