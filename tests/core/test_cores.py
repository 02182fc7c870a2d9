"""The number of cores that a process may use."""

import os
import sys

import pytest

from sofai.core import budget


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has affinities and quotas")
@pytest.mark.parametrize(
    ("contents", "cores"),
    [
        (["max 100000\n"], 8),
        (["150000 100000\n"], 2),
        (["20000 100000\n"], 1),
        (["6400000 100000\n"], 8),
        (["-1\n", "100000\n"], 8),
        (["300000\n", "100000\n"], 3),
        ([None], 8),
    ],
)
def test_the_affinity_and_the_quota_of_a_container_both_count(
    tmp_path, monkeypatch, contents, cores
):
    paths = [tmp_path / str(number) for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        if content is not None:
            path.write_text(content)
    monkeypatch.setattr(budget, "_QUOTA_FILES", [paths])
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: set(range(8)))
    assert budget.usable_cores() == cores
