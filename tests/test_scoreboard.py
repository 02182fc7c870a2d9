"""benchmarks/run.py turns a run's results into the tables and charts of the manual."""

import json
import re
import shlex

import pytest

pytest.importorskip("matplotlib")

from scoreboard import figures, machine, pages, tables
from scoreboard.figures import Figure, amount
from scoreboard.run_folder import RunFolder
from scoreboard.sweeps import TITLES, Comparison, Sweep

from sofai import sweep

SWEEP = """
time_limit = 20

[[suite]]
generate = ["ferry", "hanoi"]
size = [2, 3]

[[config]]
name = "search"
s1 = []
s2 = ["search"]

[[config]]
name = "nolan"
command = ["false"]
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    (folder / "sweep.toml").write_text(SWEEP)
    sweep.run(folder / "sweep.toml", folder / "sweeps/classical", workers=1)
    times = [Figure("Ferry", 0.0005, peer="Kairos", theirs=0.004, most=0.001)]
    figures.save(folder, "benchmarks/test_a.py::test_time[small]", times)
    figures.save(folder, "benchmarks/test_a.py::test_time[large]", [Figure("Hanoi", 2.0)])
    memory = [Figure("Ferry", 3.14159, unit="MiB", column="Memory")]
    figures.save(folder, "benchmarks/test_a.py::test_time_and_memory", memory)
    return folder


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        (0.00125, "s", "1.25 ms"),
        (0.0009996, "s", "1.00 ms"),
        (-0.002, "s", "\N{MINUS SIGN}2.00 ms"),
        (0.0, "s", "0 ms"),
        (1553, "", "1,553"),
        (0.75, "", "0.750"),
        (-0.01, "%", "0.0%"),
        (53.4, "%", "53%"),
    ],
)
def test_an_amount(value, unit, shown):
    assert amount(value, unit) == shown


def test_figures_stand_beside_their_peers_and_without_their_targets(out):
    benchmarks = "test_a.py::test_time", "test_a.py::test_time_and_memory"
    assert tables.figures(RunFolder(out), "Domain", *benchmarks).splitlines() == [
        "| Domain | sofai | Kairos | Memory |",
        "|---|---|---|---|",
        "| Ferry | 500 µs | 4.00 ms (8.00\N{MULTIPLICATION SIGN}) | 3.14 MiB |",
        "| Hanoi | 2.00 s |  |  |",
    ]
    assert [each.what for each in RunFolder(out).figures("test_a.py::test_time/l*")] == ["Hanoi"]


def test_a_page_keeps_its_prose_and_gets_new_tables_and_charts(out, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Before.\n<!-- generated: by-domain classical -->\nstale\n<!-- end -->\nBetween.\n"
        '<!-- generated: chart c.svg "A chart" coverage classical -->\n<!-- end -->\nAfter.\n'
    )
    pages.write(out, [page])
    text = page.read_text()
    assert re.fullmatch(r"Before\..*Between\..*!\[A chart\]\(c\.svg\).*After\.\n", text, re.DOTALL)
    assert "| Ferry | 2 | 2 | 0 | 0 |\n| Hanoi | 2 | 2 | 0 | 0 |\n| All | 4 | 4 | 0 | 0 |" in text
    assert "stale" not in text
    assert "NOLAN" in (tmp_path / "c.svg").read_text()
    pages.write(out, [page])
    assert page.read_text() == text


def test_no_page_is_written_if_one_lacks_a_figure(out, tmp_path):
    texts = {
        tmp_path / "first.md": "<!-- generated: first-plans classical -->\n<!-- end -->",
        tmp_path / "second.md": "<!-- generated: figures X test_a.py::test_gone -->\n<!-- end -->",
    }
    for page, text in texts.items():
        page.write_text(text)
    with pytest.raises(machine.RunError, match="test_gone"):
        pages.write(out, list(texts))
    assert {page: page.read_text() for page in texts} == texts


def test_plans_are_compared_where_both_planners_have_one():
    def runs(*costs):
        metrics = "minimize", "maximize", "minimize", "minimize", "minimize"
        return [
            {"domain": "d", "problem": number, "seed": 0, "cost": cost, "metric": metric}
            | {"status": "timeout" if cost is None else "solved"}
            for number, (cost, metric) in enumerate(zip(costs, metrics, strict=True))
        ]

    both = Sweep("x", {"sofai": runs(1, 1, 0, 10.001, 5), "kairos": runs(8, 2, 3, 10, None)})
    assert both.beside("kairos") == Comparison(2, 1, pytest.approx(0.25 ** (1 / 3), rel=1e-3))


def test_the_figures_can_be_edited_to_repeat_a_benchmark(tmp_path):
    file = tmp_path / "figures.jsonl"
    figures.save(tmp_path, "kept", [Figure("A time", 1.0)])
    file.write_text(f"\r\n\r\n{file.read_text().strip()}", encoding="utf-8-sig")
    figures.save(tmp_path, "repeated", [])
    assert figures.load(tmp_path) == {"kept": [Figure("A time", 1.0)], "repeated": []}


def test_a_run_cannot_go_on_with_another_build(tmp_path):
    machine.claim(tmp_path)
    machine.claim(tmp_path)
    (tmp_path / "machine.json").write_text(json.dumps(machine.recorded(tmp_path) | {"sofai": "0"}))
    with pytest.raises(machine.RunError, match="these changed: sofai"):
        machine.claim(tmp_path)


def test_all_that_is_missing_is_named_at_the_start(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("SOFAI_DATA", raising=False)
    with pytest.raises(machine.RunError, match=r"(?s)Validate on PATH.*java.*SOFAI_DATA"):
        machine.check_needs()


def test_the_run_has_every_sweep():
    assert {file.stem for file in machine.SWEEP_FILES.glob("*.toml")} == TITLES.keys()


@pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: page.name)
def test_the_pages_ask_for_benchmarks_that_exist(page):
    """Otherwise a renamed one would show only at the end of a run."""
    blocks = list(pages.BLOCK.finditer(page.read_text(encoding="utf-8")))
    assert blocks
    for block in blocks:
        assert shlex.split(block[2])[0] in {"chart", *pages.TABLES}
        for file, function in re.findall(r"(\w+\.py)::(\w+)", block[2]):
            assert f"def {function}(" in (machine.ROOT / "benchmarks" / file).read_text("utf-8")
