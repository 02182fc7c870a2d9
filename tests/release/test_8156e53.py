"""What users stored with release 8156e53 opens whole, and is used."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pyarrow import parquet

from sofai import pddl, sweep
from sofai.planning import Planner

DOMAIN = "../inputs/couriers/domain.pddl"
PROBLEMS = [f"../inputs/couriers/p{number}.pddl" for number in range(1, 9)]

# A reply still has these, but their times and their wording are no part of the protocol.
FREE_FIELDS = {"seconds", "first_seconds", "trace", "reason", "error", "message", "sofai"}


@pytest.fixture(autouse=True)
def in_its_folder(stored, monkeypatch):
    monkeypatch.chdir(stored / "8156e53")


def runs():
    columns = "id, kind, solver, system, difficulty, band, outcome, quality, seconds, adopted"
    with closing(sqlite3.connect("memory/runs.sqlite")) as connection:
        return set(connection.execute(f"SELECT {columns}, saving FROM runs"))


def objects_in(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_run_stays(cli):
    before = runs()
    assert len(before) == len(PROBLEMS)
    assert cli("plan", DOMAIN, PROBLEMS[0], "--memory", "memory").returncode == 0
    assert before < runs()


def test_the_savings_of_runs_are_forecast():
    self_model = Planner(memory="memory").agent.self_model
    forecast = self_model.forecast(pddl.load(DOMAIN, PROBLEMS[3]), "search")
    assert forecast.improvements > 0
    assert 0.05 < forecast.saving < 0.22


def test_the_learnt_model_solves_every_problem():
    planner = Planner("plansformer", "none", "memory")
    for problem in PROBLEMS:
        result = planner.solve_files(DOMAIN, problem)
        assert (result.status, result.solver) == ("solved", "plansformer")


def test_the_transcript_of_a_plan_replays_to_the_same_result(run):
    words = "--s1 none --s2 llm:strong --improve off --replay transcript.jsonl --json"
    [result] = run(f"plan {DOMAIN} {PROBLEMS[0]} {words}").objects
    recorded = json.loads(Path("transcript_result.json").read_text())
    assert (recorded["status"], recorded["rounds"]) == ("solved", 2)
    assert_same(result, recorded)


def test_a_stopped_sweep_makes_only_the_missing_runs():
    columns = parquet.read_schema("sweep/results.parquet").names
    rows = parquet.read_table("sweep/results.parquet").to_pylist()
    missing = set({row["config"]: row["run"] for row in rows}.values())
    lines = Path("sweep/rows.jsonl").read_text().splitlines(keepends=True)
    kept = [line for line in lines if json.loads(line)["run"] not in missing]
    Path("sweep/rows.jsonl").write_text("".join(kept))

    results = sweep.run("sweep.toml", "sweep", workers=1)
    resumed = parquet.read_table(results, columns=columns).to_pylist()
    for old, new in zip(rows, resumed, strict=True):
        if old["run"] in missing:
            assert new["seconds"] != old["seconds"]
            assert all(new[key] == old[key] for key in ("config", "problem", "seed", "status"))
        else:
            assert new == old


def test_the_sweep_is_reported():
    report = str(sweep.report("sweep"))
    assert all(word in report for word in ("12 runs", "first", "learner", "learnt"))


def test_a_client_of_the_server_gets_the_replies_that_it_got(cli):
    def by_request(text):
        return {(reply["id"], reply.get("more")): reply for reply in objects_in(text)}

    requests = Path("serve_requests.jsonl").read_text()
    replies = by_request(cli("serve", "--s2", "search", "--improve", "off", input=requests).stdout)
    recorded = by_request(Path("serve_replies.jsonl").read_text())
    assert replies.keys() == recorded.keys()
    for request, reply in recorded.items():
        assert_same(replies[request], reply)


def assert_same(new, old):
    """`new` has all of `old`, and may have further keys."""
    for key, value in old.items():
        if key in FREE_FIELDS:
            assert type(new[key]) is type(value), key
        elif key == "findings":
            for new_finding, old_finding in zip(new[key], value, strict=True):
                assert_same(new_finding, old_finding)
        else:
            assert new[key] == value, key
