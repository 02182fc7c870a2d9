"""Configurations that start from a memory folder."""

import json
import os
import subprocess
import sys

import pytest

from sofai import InputError, sweep
from sofai.planning import Planner
from sofai.planning.fast._model import BUNDLED
from sofai.sweep import _memory
from sofai.sweep._file import load
from sofai.sweep._kinds import planning

CASES = '[[config]]\nname = "cases"\ns1 = ["cases"]\ns2 = ["search"]\n'


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_runs_start_from_the_memory_and_leave_it_as_it_was(lab, monkeypatch):
    config = CASES + lab.memory(1) + "learn = [false, true]"
    lab.write(lab.ferry(*[""] * 4, seeds=[0, 1, 0, 1]) + config)
    before = contents(lab.folder / "memory")
    (scratch := lab.folder / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    sweep.run(lab.file, lab.out, workers=1)
    expected = [2, 1, 2, 1] + [2, 1, 1, 1]  # noqa: RUF005
    assert [row["system"] for row in lab.rows()] == expected

    journal = lab.out / "rows.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:2]))
    sweep.run(lab.file, lab.out, workers=1)
    assert [row["system"] for row in lab.rows()] == expected
    assert contents(lab.folder / "memory") == before
    assert not any(scratch.iterdir())

    (lab.folder / "memory/cases.sqlite").unlink()
    with pytest.raises(InputError, match=r"the memory's cases\.sqlite is gone"):
        sweep.run(lab.file, lab.out)


def test_a_killed_sweep_leaves_no_copy(lab, faults, monkeypatch):
    (scratch := lab.folder / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    lab.write(lab.ferry("wait") + CASES + lab.memory(1))
    driver = lab.start_sweep("--workers", 1)
    worker = lab.waiting()
    assert list(scratch.rglob("cases.sqlite"))
    driver.kill()
    lab.until(lambda: lab.gone(worker))
    lab.until(lambda: not list(scratch.glob("sofai-*")))


@pytest.fixture
def learnt(lab):
    """A configuration whose memory has a ferry model named "mine"."""
    onnx = pytest.importorskip("onnx")
    model = onnx.load(f"{BUNDLED}/ferry.onnx")
    (card,) = (each for each in model.metadata_props if each.key == "sofai.card")
    card.value = json.dumps(json.loads(card.value) | {"name": "mine"})
    (lab.folder / "memory/models").mkdir(parents=True)
    onnx.save(model, lab.folder / "memory/models/m.onnx")
    return '[[config]]\nname = "a"\ns1 = ["plansformer"]\ns2 = []\nmemory = "memory"\n'


def test_learnt_models_reach_a_worker_that_cannot_see_them(lab, faults, learnt):
    (lab.gates / "hidden").write_text(str(lab.folder / "memory"))
    sweep.run(lab.write(lab.ferry("", "") + learnt), lab.out, workers=1)
    assert ["with the mine model" in row["trace"] for row in lab.rows()] == [True, True]


def test_models_are_loaded_once_for_all_runs(lab, learnt, monkeypatch):
    loaded = load(lab.write(lab.ferry("") + learnt))
    (config,), (memory,) = loaded.configs, loaded.memories.values()
    with memory.temporary_copy() as copy:
        session = planning.open_session(config.with_options(memory=copy))
        monkeypatch.delattr("onnxruntime.InferenceSession")
        assert session.run(loaded.problems["planning"][0], 0)["status"] == "solved"


def test_a_wrong_memory_is_refused_before_anything_runs(lab):
    folder = lab.folder / "memory"
    lab.write(lab.ferry("") + CASES + 'memory = "memory"')

    def refused(message, out=lab.out):
        with pytest.raises(InputError, match=message):
            sweep.run(lab.file, out)
        assert not out.exists()

    refused("config 'cases': there is no memory folder")
    folder.mkdir()
    refused("cannot go in the memory folder", folder / "out")
    (folder / "ferry.onnx").touch()
    refused("is not a memory folder")
    (folder / "runs.sqlite").write_text("no database" * 99)
    refused(f"{folder}/runs.sqlite is damaged")
    os.truncate(folder / "runs.sqlite", (_memory._MOST_MIB + 1) << 20)
    refused("over the limit of 256 MiB")


def test_a_planner_in_this_process_keeps_its_locks_on_the_memory(lab, cli):
    lab.write(lab.ferry("", "", "") + CASES + 'memory = "memory"')
    memory, domain = lab.folder / "memory", lab.folder / "ferry/domain.pddl"
    first, second, third = sorted((lab.folder / "ferry/problems").iterdir())
    planner = Planner("none", "search", memory)
    planner.solve_files(domain, first)
    load(lab.file)
    assert cli("plan", domain, second, "--memory", memory).returncode == 0
    planner.solve_files(domain, third)

    code = "import sqlite3; store = sqlite3.connect('episodes.sqlite')\n"
    code += "print(*store.execute('SELECT count(*) FROM episodes'))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=memory, text=True) == "(3,)\n"
