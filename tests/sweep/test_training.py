"""Configurations that learn each domain before their runs."""

import json

import pytest

from sofai import InputError, sweep
from sofai._system.memory import MemoryFolder
from sofai.planning.domains import generate
from sofai.sweep._file import load

LEARNT = '[[config]]\nname = "learnt"\ns1 = ["plansformer"]\ns2 = []\ntraining_time = 8\n'
SUITE = '[[suite]]\ndomain = "auto"\nproblems = "*/test/*.pddl"\ntraining = "*/train/*.pddl"\n'
LAMPS = """(define (domain lamps) (:predicates (on ?x))
  (:action light :parameters (?x) :precondition (not (on ?x)) :effect (on ?x)))"""


def lamps(folder, part, *counts):
    (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "domain.pddl").write_text(LAMPS)
    for count in counts:
        objects = " ".join(f"x{number}" for number in range(count))
        goals = " ".join(f"(on x{number})" for number in range(count))
        (folder / part / f"p{count}.pddl").write_text(
            f"(define (problem p) (:domain lamps) (:objects {objects}) (:goal (and {goals})))"
        )


def test_each_domain_is_learnt_once_and_a_failure_stops_no_other(lab):
    lamps(lab.folder / "lamps", "train", 2, 3, 4)
    lamps(lab.folder / "lamps", "test", 9)
    lamps(lab.folder / "faulty", "test", 8)
    (lab.folder / "faulty/train").mkdir()
    (lab.folder / "faulty/train/p.pddl").write_text(generate("ferry", 2))
    untrained = LEARNT.replace("learnt", "untrained").replace("training_time = 8", "")
    sweep.run(lab.write(SUITE + LEARNT + "time_limit = [20, 30]\n" + untrained), lab.out, workers=1)
    assert [row["status"] for row in lab.rows()] == ["solved"] * 4 + ["failed"] * 2

    (record,) = (lab.out / "learnt").glob("*.jsonl")
    learning = record.read_text()
    faulty, learnt = map(json.loads, learning.splitlines())
    assert faulty["error"].startswith("faulty/train/p.pddl:")
    assert (learnt["domain"], learnt["training_problems"]) == ("lamps", 3)
    assert len(MemoryFolder(record.with_suffix("")).model_files()) == 1

    report = str(sweep.report(lab.out))
    assert "of 3 training problems" in report
    assert "1 domain could not be learnt" in report

    sweep.run(lab.file, lab.out, workers=1, discard="learnt")
    assert [row["status"] for row in lab.rows()[:4]] == ["solved"] * 4
    assert record.read_text() == learning

    lamps(lab.folder / "lamps", "train", 5)
    with pytest.raises(InputError, match="the set of training problems has changed"):
        sweep.run(lab.file, lab.out)
    sweep.run(lab.file, lab.out, only="untrained")


def test_a_test_problem_is_never_trained_on(lab):
    lamps(lab.folder / "lamps", "train", 2, 3)
    lamps(lab.folder / "lamps", "test", 3)
    with pytest.raises(InputError, match=r"train/p3\.pddl is the test problem lamps/test/p3"):
        load(lab.write(SUITE + LEARNT))
