import os

import pytest
import torch

from sofai.planning import Planner, domains
from sofai.planning.t5 import _checkpoint, _examples, _training


@pytest.fixture
def train(run_sofai, bases, tmp_path, capsys):
    def train(options, *more, out="run"):
        call = ["t5", "train", "--base", bases["bpe"], "--out", tmp_path / out]
        return run_sofai(*call, *options.split(), *more), capsys.readouterr().err

    return train


def test_a_stopped_run_goes_on_to_the_same_weights(train, tmp_path, monkeypatch):
    options = "--generate blocksworld --size 3 --count 6 --batch-size 2 --epochs 2"
    assert train(options, out="whole")[0] == 0

    def stop_half_way(progress):
        if progress > 0.7:
            raise KeyboardInterrupt
        return schedule(progress)

    schedule = _training._schedule
    with monkeypatch.context() as patch:
        patch.setattr(_training, "_schedule", stop_half_way)
        patch.setattr(_training, "_SAVE_SECONDS", 0)
        assert train(options)[0] != 0
    for left_by_a_kill in (".sofai-draft-1", "sofai-training.pt.part"):
        (tmp_path / "run" / left_by_a_kill).touch()
    status, told = train(options)
    assert status == 0
    assert sorted(os.listdir(tmp_path / "run")) == sorted(os.listdir(tmp_path / "whole"))  # noqa: PTH208
    assert "going on after step 4" in told
    assert "6/6" in told
    whole, resumed = (_checkpoint.load(tmp_path / name)[0] for name in ("whole", "run"))
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())

    status, told = train(options, "--seed", 1)
    assert status == 2
    assert "whose seed is 0, not 1" in told


def test_files_and_experience(train, blocks, tmp_path):
    planner = Planner("none", "search", tmp_path / "memory")
    for size in (2, 3, 40):
        planner.solve(blocks(size))
    planner.solve(blocks(5), time_limit=0)
    files = [tmp_path / "domain.pddl", tmp_path / "problem.pddl"]
    files[0].write_text(domains.domain_text("briefcase"))
    files[1].write_text(domains.generate("briefcase", 1))
    status, told = train("--epochs 1 --s2 search --memory", tmp_path / "memory", *files)
    assert status == 0
    assert "left out: 1 not solved, 1 over 512 tokens" in told
    assert "training on 3 examples" in told


def test_generated_problems_differ():
    assert len(list(_examples.generated("blocksworld", [2], 100, 0))) == 4


def test_only_a_tokenizer_that_lacks_the_markers_gets_them(bases, models):
    for kind, added in (("bpe", 0), ("sentencepiece", 6)):
        before, after = (_checkpoint.load(f)[1] for f in (bases[kind], models[kind].checkpoint))
        assert len(after) == len(before) + added
        assert after.unk_token_id not in after.encode("<GOAL>on b1 b2<INIT>clear b1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "name what to train on"),
        ("domain.pddl", "needs problem files"),
        ("--generate chess", "no bundled domain 'chess'"),
        ("--generate ferry --epochs nan", "above 0"),
        ("--generate ferry --dropout nan", "not in the range from 0 to 0.9"),
        (f"--generate ferry --seed {1 << 64}", "not in the range"),
        ("--generate ferry --s2 guess", "no S2 solver 'guess'"),
        ("--generate ferry --count 2 --max-tokens 9", "no problem to train on: 2 over 9 tokens"),
        ("--generate ferry --base ./nowhere", "./nowhere is not a folder"),
        ("--memory nowhere", "nowhere holds no experience"),
    ],
)
def test_wrong_calls_write_nothing(train, tmp_path, options, message):
    status, told = train(options)
    assert status == 2
    assert message in told
    assert not (tmp_path / "run").exists()


def test_a_folder_with_other_files_is_left_alone(train, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "config.json").write_text("mine")
    status, told = train("--generate ferry")
    assert status == 2
    assert "is not empty" in told
    assert (tmp_path / "run" / "config.json").read_text() == "mine"
