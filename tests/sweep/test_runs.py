import json
import os
import platform
import pty
import signal
from contextlib import suppress

import pytest

import sofai
from sofai import InputError, pddl, sweep
from sofai._extras import is_installed
from sofai.planning import Planner
from sofai.planning.domains import domain_text, generate

SEARCH = '[[config]]\nname = "search"\ns1 = []\ns2 = ["search"]\n'
CASES = '[[config]]\nname = "cases"\ns1 = ["cases"]\ns2 = ["search"]\n'


def test_rows_have_what_plan_prints(lab, cli):
    (lab.folder / "best.json").write_text('{"ferry/problems/p1.pddl": 4}')
    lab.write("seeds = [3, 5]\n" + lab.ferry("", "") + 'reference = "best.json"\n' + SEARCH)
    done = cli("sweep", lab.file, "--out", lab.out)
    assert (done.returncode, done.stdout) == (0, f"{lab.out / 'results.parquet'}\n")
    assert "4/4 runs, 0:00:00 left" in done.stderr
    rows = lab.rows()
    assert [(row["seed"], row["problem"], row["reference"]) for row in rows] == [
        (seed, f"ferry/problems/p{number}.pddl", reference)
        for seed in (3, 5)
        for number, reference in enumerate((None, 4))
    ]
    for row in rows:
        task = pddl.load(lab.folder / "ferry/domain.pddl", lab.folder / row["problem"])
        expected = Planner([], "search").solve(task).to_json()
        # How many turns the improvement gets depends on the clock, so only the start is compared.
        first, expected_first = json.loads(row["trace"])[0], expected.pop("trace")[0]
        assert (first["event"], first.keys()) == (expected_first["event"], expected_first.keys())
        assert expected.pop("reason") is row["failure"] is None
        assert 0 < row["seconds"] < 60
        times = {key: row[key] for key in ("seconds", "first_seconds")}
        assert row | expected | times == row
        assert (row["config"], row["domain"], row["host"]) == ("search", "ferry", platform.node())
        assert json.loads(row["versions"])["sofai"] == sofai.__version__


def test_a_terminal_gets_a_bar_with_the_time_left(lab):
    lab.write(lab.ferry("", "") + SEARCH)
    near, far = pty.openpty()
    arguments = ("sofai", "sweep", lab.file, "--out", lab.out, "--workers", 1)
    lab.start(*arguments, stderr=far, env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"})
    os.close(far)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(near, 4096):
            shown += chunk
    os.close(near)
    assert "━" in shown.decode()
    assert b"0:00:00 left on 1 worker" in shown


def test_many_short_runs_each_have_one_row_in_order(lab):
    suite = '[[suite]]\ngenerate = "hanoi"\nsize = [1, 2]\ncount = 500\n'
    sweep.run(
        lab.write("seeds = 2\n" + suite + SEARCH + "threshold = [1, 0.9]"), lab.out, workers=2
    )
    rows = lab.rows()
    assert [row["run"] for row in rows] == list(range(2000))
    assert len({(row["config"], row["seed"], row["problem"]) for row in rows}) == 2000
    assert {row["status"] for row in rows} == {"solved"}


def test_only_a_configuration_that_learns_carries_experience(lab):
    forgetful = CASES.replace('name = "cases"', 'name = "forgetful"\nlearn = false')
    suite = lab.ferry(*[""] * 12, seeds=[0, 0, 1, 1, 2, 2, 3, 3, 0, 1, 2, 3])
    sweep.run(lab.write("seeds = 2\n" + suite + CASES + forgetful), lab.out, workers=2)
    assert [row["system"] for row in lab.rows()] == ([2, 1] * 4 + [1] * 4) * 2 + [2] * 24


def test_faults_in_runs_are_rows(lab, faults):
    suite = lab.ferry("", "crash", "", "swell", "", "\n(", "")
    sweep.run(lab.write("memory_limit = 50\n" + suite + CASES), lab.out, workers=1)
    rows = lab.rows()
    assert [row["status"] for row in rows] == ["solved", "failed"] * 3 + ["solved"]
    assert f"killed by signal {signal.SIGABRT:d}" in rows[1]["error"]
    assert "memory limit of 50 MiB" in rows[3]["error"]
    assert rows[5]["error"].startswith("ferry/problems/p5.pddl:")


def test_a_run_that_hangs_is_stopped(lab, faults):
    sweep.run(lab.write("time_limit = 0.5\n" + lab.ferry("hang") + SEARCH), lab.out)
    (row,) = lab.rows()
    assert (row["status"], row["error"]) == ("timeout", "the run was stopped past its time limit")


def test_a_worker_killed_from_outside_costs_no_result(lab, faults):
    lab.write(lab.ferry("", "", "wait", "", seeds=[0, 1, 0, 1]) + CASES)
    driver = lab.start_sweep("--workers", 1)
    worker = lab.waiting()
    assert worker.environ()["OMP_NUM_THREADS"] == "1"
    worker.kill()
    lab.open_gate()
    assert driver.wait() == 0
    assert [row["system"] for row in lab.rows()] == [2, 2, 1, 1]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_resumes_with_what_it_had_learnt(lab, faults, stop):
    lab.write(lab.ferry("", "", "", "wait", "", seeds=[0, 1, 2, 0, 2]) + CASES)
    driver = lab.start_sweep("--workers", 1)
    worker = lab.waiting()
    lab.until(lambda: len(lab.journal()) == 3)
    with pytest.raises(InputError, match="another sweep is running"):
        sweep.run(lab.file, lab.out)
    driver.send_signal(stop)
    _, said = driver.communicate()
    lab.until(lambda: lab.gone(worker))
    if stop != signal.SIGKILL:
        assert (driver.returncode, len(lab.rows())) == (130, 3)
        assert said.endswith("the same command resumes the sweep\n")
    times = [row["seconds"] for row in lab.journal()]
    with (lab.out / "rows.jsonl").open("ab") as journal:
        journal.write(b'{"run":3,"config":"cas')

    lab.open_gate()
    sweep.run(lab.file, lab.out)
    rows = lab.rows()
    assert [row["seconds"] for row in rows[:3]] == times
    assert [row["system"] for row in rows] == [2, 2, 2, 1, 1]
    assert [row["run"] for row in lab.journal()] == [0, 1, 2, 3, 4]


def test_resumption_restores_the_record_of_slow_solvers(lab):
    sweep.run(lab.write(lab.ferry("", "") + SEARCH + "learn = true"), lab.out)
    journal = lab.out / "rows.jsonl"
    journal.write_bytes(journal.read_bytes().splitlines(keepends=True)[0])
    sweep.run(lab.file, lab.out)
    first, second = (json.loads(row["trace"])[0]["reason"] for row in lab.rows())
    assert "untried" in first
    assert "expected to take" in second


def test_what_a_worker_cannot_load_stops_the_sweep(lab):
    config = '[[config]]\nname = "a"\ns2 = []\nprovider = "QNNExecutionProvider"\n'
    with pytest.raises(InputError, match="the provider 'QNNExecutionProvider' is not available"):
        sweep.run(lab.write(lab.ferry("") + config), lab.out)
    assert lab.journal() == []
    sweep.run(lab.write(lab.ferry("") + SEARCH), lab.out)  # mended, in the same folder
    assert len(lab.rows()) == 1


@pytest.mark.skipif(not is_installed("up_lpg"), reason="LPG is not installed")
def test_seeds_reach_lpg(lab):
    suite = '[[suite]]\ngenerate = "blocksworld"\nsize = 9\n'
    sweep.run(lab.write("seeds = 4\n" + suite + SEARCH.replace("search", "lpg")), lab.out)
    plans = [row["plan"] for row in lab.rows()]
    task = pddl.loads(domain_text("blocksworld"), generate("blocksworld", 9))
    assert plans[0] == Planner([], "lpg").solve(task).plan
    assert len(set(map(tuple, plans))) > 1


@pytest.mark.parametrize(
    "options", [{"workers": 0}, {"workers": 2, "scheduler": "x"}, {"scheduler": ""}]
)
def test_a_wrong_call_is_refused(lab, options):
    with pytest.raises(InputError, match=r"--workers|--scheduler"):
        sweep.run(lab.write(lab.ferry("") + SEARCH), lab.out, **options)
