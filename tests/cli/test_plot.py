"""`sofai plan --plot`"""

import os
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from timed_samples import BAKERY

from sofai._records import replace
from sofai.core import Status, Trace
from sofai.pddl import load
from sofai.planning import Planner, Result

pytest.importorskip("matplotlib")

KEYS = Path(__file__).parents[2] / "examples" / "keys"
DOMAIN, PROBLEM = KEYS / "domain.pddl", KEYS / "solvable.pddl"


def texts_of(svg):
    return {text.strip() for text in ElementTree.parse(svg).getroot().itertext()}


def test_the_trace_has_each_slice_in_order():
    result = Planner(s1="none", s2="search", improve="full").solve(load(DOMAIN, PROBLEM))
    assert {part[:2] for part in result.trace.slices} == {("search", 2)}
    times = [0, *(time for part in result.trace.slices for time in part[2:]), result.seconds]
    assert all(earlier <= later for earlier, later in pairwise(times))


def test_the_picture_has_the_slices_and_the_costs():
    slices = (("cases", 1, 0.1, 0.2), ("search", 2, 0.2, 0.5), ("cases", 1, 0.5, 0.75))
    trace = Trace((), slices, ((0.2, 12, 1), (0.5, 7, 2)))
    last = Result(Status.SOLVED, [], 7, 1, "search", 2, 1.0, trace, optimal=True)
    figure = last.plot()
    above, below = figure.axes
    assert figure.get_suptitle() == "The problem: solved after 1.0 s, cost 7, which is optimal"
    labels = [label.get_text() for label in above.get_yticklabels()]
    assert labels == ["reading", "S1 cases", "S2 search"]
    bars = [
        [tuple(bar.get_extents().intervalx) for bar in row.get_paths()] for row in above.collections
    ]
    assert bars == [[(0, 0.1)], [(0.1, 0.2), (0.5, 0.75)], [(0.2, 0.5)]]
    assert below.lines[0].get_xydata().tolist() == [[0.2, 12], [0.5, 7], [1, 7]]
    assert below.get_xscale() == "linear"
    assert replace(last, seconds=60).plot().axes[1].get_xscale() == "log"


@pytest.mark.parametrize(
    ("problem", "status", "texts"),
    [("solvable", 0, {"a plan from S2"}), ("one-way", 1, {"no whole plan", "explaining"})],
)
def test_the_command_draws_a_solve(run_sofai, tmp_path, problem, status, texts):
    path = tmp_path / "$a^$ <鍵>.pddl"
    path.write_text((KEYS / f"{problem}.pddl").read_text())
    plot = tmp_path / "plot.SVG"
    assert run_sofai("plan", DOMAIN, path, "--s2", "search", "--plot", plot) == status
    assert texts | {"S2 search"} <= texts_of(plot)
    assert any(text.startswith(f"{path.name}: ") for text in texts_of(plot))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--plot", "plot.txt"], "must end in one of .png"),
        (["--plot", "absent/plot.png"], "a folder that exists"),
        ([PROBLEM, "--plot", "plot.png"], "takes one problem"),
    ],
)
def test_a_bad_call_is_refused_before_the_solve(run_sofai, capsys, arguments, message):
    assert run_sofai("plan", DOMAIN, PROBLEM, *arguments) == 2
    output, errors = capsys.readouterr()
    assert output == ""
    assert message in errors


def test_no_run_leaves_the_picture_of_an_earlier_one(run_sofai, tmp_path):
    plot = tmp_path / "plot.svg"
    options = "--s2", "search", "--plot", plot
    assert run_sofai("plan", DOMAIN, PROBLEM, *options) == 0
    plot.chmod(0o600)
    assert run_sofai("plan", DOMAIN, tmp_path / "absent.pddl", *options) == 2
    assert plot.read_bytes() == b""
    assert run_sofai("plan", DOMAIN, PROBLEM, *options, "--time-limit", 1e-9) == 1
    assert "no whole plan" in texts_of(plot)
    assert plot.stat().st_mode & 0o777 == 0o600


def test_a_timed_plan_adds_a_gantt_chart(run_sofai, tmp_path):
    assert run_sofai("plan", *BAKERY, "--s2", "search", "--plot", tmp_path / "plot.svg") == 0
    assert {"ada", "rye", "bake", "critical path", "(power)"} <= texts_of(tmp_path / "plot.svg")


def test_a_problem_from_a_pipe_gets_its_gantt_chart(run_sofai, tmp_path):
    reading, writing = os.pipe()
    os.write(writing, BAKERY[1].read_bytes())
    os.close(writing)
    plot = tmp_path / "plot.svg"
    status = run_sofai("plan", BAKERY[0], f"/dev/fd/{reading}", "--s2", "search", "--plot", plot)
    os.close(reading)
    assert status == 0
    assert "critical path" in texts_of(plot)
