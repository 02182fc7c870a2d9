import base64
import codecs
import csv
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from pyarrow import parquet

from sofai import InputError, sweep
from sofai.sweep import _parquet
from sofai.sweep._report import problem_tables, results
from sofai.sweep._report.scores import Scoreboard, agile_score
from sofai.sweep._report.table import Best

NAME = '_<script>alert("$x^$")</script> [bold]&amp; 名'


def save(folder, *rows, runs=None):
    usual = {
        **{"config": "a", "kind": "planning", "domain": "d", "status": "solved", "system": 2},
        **{"correctness": 1, "seconds": 1, "time_limit": 9, "host": "h", "versions": "{}"},
    }
    folder.mkdir(exist_ok=True)
    lines = [json.dumps(usual | row).encode() for row in rows]
    _parquet.write(folder / "results.parquet", lines, ["planning"], runs or len(rows))


def cells(report):
    return [" ".join(line.split()) for line in str(report).splitlines()]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def measures(lab):
    """The rows of the CSV file, by domain and configuration."""
    sweep.report(lab.out, csv=lab.folder / "scores.csv")
    with (lab.folder / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return {(row["domain"], row["config"]): row for row in csv.DictReader(file)}


def numbers(rows, key):
    return [float(row[key]) if row[key] else None for row in rows.values()]


def test_the_tables_have_each_measure(lab):
    save(
        lab.out,
        {"problem": "p", "cost": 12, "reference": 10, "system": 1, "seconds": 0.001},
        {"problem": "q", "cost": 20, "reference": 20, "seconds": 0.5, "lower_bound": 15},
        {"problem": "r", "cost": 1, "reference": 9, "status": "partial", "correctness": 0.5},
        {"problem": "s", "status": "timeout", "correctness": 0, "seconds": 9, "system": None},
        {"problem": "p", "domain": "e", "cost": 6},
        {"problem": "p", "domain": "e", "cost": 4, "config": "b", "seconds": 3, "peak_memory": 70},
        runs=8,
    )
    lines = cells(sweep.report(lab.out))
    assert "d a 1 2 2/4 1.83 2.00 - 0" in lines
    assert "e a 0 1* 1/1 0.67 1.00* 1.500 1" in lines
    assert "e b 0 0 1/1 1.00* 0.50 1.000* 1" in lines
    assert "all domains a 1* 3* 3/5* 2.50* 3.00* 1.500 1" in lines
    assert "d a 0.625 2.63 s - 750 ms - 25.0% - 33.3%" in lines
    assert "e b 1.000 3 s - 3 s - - 70 0.0%" in lines
    unsolved = lines.index("domain configuration out of time partial")
    assert lines[unsolved + 2] == "d a 1 1"
    assert "The sweep is unfinished: it has 6 of its 8 runs." in lines


def test_the_cost_ratio_is_over_what_all_configurations_solved(lab):
    save(
        lab.out,
        {"problem": "p", "cost": 40},
        {"problem": "q", "cost": 10},
        {"problem": "r", "cost": 99},
        {"problem": "p", "config": "b", "cost": 10},
        {"problem": "q", "config": "b", "cost": 10, "seconds": 8, "first_seconds": 0.05},
        {"problem": "r", "config": "b", "status": "invalid", "failure": "invalid plan"},
    )
    rows = measures(lab)
    assert list(rows) == [("d", "a"), ("d", "b")]
    assert numbers(rows, "cost_ratio") == pytest.approx([2, 1])
    assert numbers(rows, "quality_score") == [2.25, 2]
    assert numbers(rows, "agile_score") == [3, 2]
    assert numbers(rows, "solved_in_100ms") == [0, 1]
    assert numbers(rows, "unsolved_invalid_plan") == [0, 1]


@pytest.mark.parametrize(
    ("costs", "reference", "metric", "scores"),
    [
        ((5, 10), 4, "minimize", [0.8, 0.4]),
        ((5, 10), 8, "minimize", [1, 0.5]),
        ((5, 10), None, "maximize", [0.5, 1]),
        ((-5, -10), None, "minimize", [0.5, 1]),
        ((-5, -10), None, "maximize", [1, 0.5]),
        ((0, 10), None, None, [1, 0]),
        ((None, 10), None, "minimize", [0, 1]),
    ],
)
def test_quality_is_beside_the_best_known_cost(costs, reference, metric, scores):
    usual = {"domain": "d", "problem": "p", "seed": 0, "status": "solved"}
    usual |= {"reference": reference, "metric": metric}
    rows = [usual | {"config": config, "cost": cost} for config, cost in enumerate(costs)]
    assert list(map(Scoreboard(rows).quality_score, rows)) == pytest.approx(scores)


@pytest.mark.parametrize(
    ("seconds", "limit", "score"), [(1, 300, 1), (10, 100, 0.5), (301, 300, 0), (0.4, 0.5, 1)]
)
def test_the_agile_score_falls_with_log_time(seconds, limit, score):
    row = {"status": "solved", "first_seconds": seconds, "time_limit": limit}
    assert agile_score(row) == pytest.approx(score)


def test_names_stay_text_and_the_page_needs_nothing(lab, cli):
    named = dict.fromkeys(("config", "domain", "problem", "error", "host"), NAME)
    save(lab.out, named | {"size": 1}, named | {"size": 2, "config": "\x1b[2J\n", "cost": -1})
    done = cli("report", lab.out, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert NAME in done.stdout
    assert "\x1b" not in done.stdout
    page = Page(lab.out / "report.html")
    assert "script" not in page.tags
    assert NAME in page.texts
    images = [link for link in page.links if not link.startswith("#")]
    assert len(images) == 4  # coverage, by size, and the pair's times and costs
    for link in images:
        svg = base64.b64decode(link.removeprefix("data:image/svg+xml;base64,"), validate=True)
        drawn = " ".join(filter(str.strip, ElementTree.fromstring(svg).itertext()))
        assert NAME in drawn  # a long name is broken into lines


def test_names_stay_text_in_a_spreadsheet_and_in_latex(lab, run_sofai):
    changed = ["=1+1", "+a", "-a", " @a", "007", "1-2", "1e5", "TRUE"]
    kept = ["15-puzzle", 'a,"b"', "名"]
    config = r"[a]_b&\input{x}--%"
    save(lab.out, *({"domain": name, "problem": "p", "config": config} for name in changed + kept))
    assert [domain for domain, _ in measures(lab)] == [f"'{name}" for name in changed] + kept
    assert (lab.folder / "scores.csv").read_bytes().startswith(codecs.BOM_UTF8)

    save(lab.out, {"problem": "p", "config": config, "cost": 1}, {"problem": "p", "cost": 2})
    assert run_sofai("report", lab.out, "--latex", lab.folder / "new/tables.tex") == 0
    lines = (lab.folder / "new/tables.tex").read_text().splitlines()
    assert r"domain & {[}a{]}\_b\&\textbackslash{}input\{x\}-{}-\% & a \\" in lines
    assert r"d & \textbf{1.00} & 0.50 \\" in lines


def test_the_head_has_the_limits_and_the_solvers(lab):
    lab.write(
        f"time_limit = 7\n{lab.ferry('')}"
        '[[config]]\nname = "ours"\ns1 = []\ns2 = "search"\nimprove = "off"\nmemory_limit = 900\n'
        '[[config]]\nname = "theirs"\ncommand = ["true", "a b", "http://me:secret@host/{plan}"]\n'
    )
    sweep.run(lab.file, lab.out, workers=1)
    (lab.out / "rows.jsonl").unlink()  # results.parquet is enough
    lines = cells(sweep.report(lab.out))
    assert 'ours 7 s 900 MiB improve = "off" S1: none; S2: search' in lines
    assert "theirs 7 s none - true 'a b' http://host/{plan}" in lines


def test_a_long_table_by_problem_comes_in_parts(lab, monkeypatch):
    monkeypatch.setattr(problem_tables, "_RUNS_IN_A_PART", 4)
    monkeypatch.setattr(problem_tables, "_MOST_RUNS", 8)
    won = [{"problem": f"p{number}", "cost": 3, "seconds": 2} for number in range(5)]
    lost = [row | {"config": "b", "cost": 4} for row in won]
    lost[0]["status"] = "timeout"
    save(lab.out, *won, *lost)
    listing = problem_tables.by_problem(results.read(lab.out).rows)
    first, second = listing.parts["d"]
    assert second.title == "p2 to p3 (2 lines)"
    timeout, solved = first.groups[0]
    assert timeout == ["p0", "-", "3", "2 s", "out of time", ""]
    assert [cell for cell in solved if isinstance(cell, Best)] == ["3"]
    assert "1 more" in listing.note


def test_expansions_are_shown_by_domain_and_by_problem(lab):
    counted = [{"problem": f"p{count}", "expansions": count} for count in (10, 2000, 90000)]
    lost = {"problem": "q", "status": "timeout", "expansions": 7, "cpu_seconds": 0.25}
    save(lab.out, *counted, lost, {"problem": "p10", "config": "b"})
    assert "d a 1.000 1 s 250 ms 1 s 2,000 - - 0.0%" in cells(sweep.report(lab.out))
    (table,) = problem_tables.by_problem(results.read(lab.out).rows).parts["d"]
    assert table.header[2:] == ["a cost", "time", "expansions", "b cost", "time"]
    assert [line[4] for line in table.groups[0]] == ["10", "2,000", "90,000", "7"]


def test_starved_runs_bring_a_warning(lab):
    calm = [
        {"problem": "idle", "waiting_seconds": 0.1},
        {"problem": "brief", "seconds": 0.002, "waiting_seconds": 0.001},
        {"problem": "of an earlier release"},
    ]
    save(lab.out, *calm)
    assert "starved" not in str(sweep.report(lab.out)).lower()
    assert "starved" not in "".join(Page(lab.out / "report.html").texts).lower()

    late = {"problem": "p", "status": "timeout", "seconds": 9, "waiting_seconds": 6.3}
    save(lab.out, *calm, late, {"problem": "q", "waiting_seconds": 0.3})
    warning = "Warning: 2 of 5 runs were starved of CPU time, and 1 of those ran out of time."
    lines = cells(sweep.report(lab.out))
    assert "d a 2/5 1 50%" in lines
    assert warning in " ".join(lines[-3:])
    assert warning in "".join(Page(lab.out / "report.html").texts)
    assert numbers(measures(lab), "starved") == [2]


def test_the_output_of_a_command_stays_text_and_timeouts_hide_no_crash(lab):
    late = [{"problem": f"p{n}", "status": "timeout", "output": "searching"} for n in range(30)]
    save(lab.out, *late, {"problem": "q", "status": "failed", "output": f"{NAME}\n\x1b[2J"})
    sweep.report(lab.out)
    page = Page(lab.out / "report.html")
    assert "script" not in page.tags
    assert f"{NAME}\n\\x1b[2J" in page.texts
    assert "These are 11 of 31" in "".join(page.texts)


def test_a_scatter_plot_names_the_winners(lab):
    ours = [{"problem": name, "config": "search", "cost": 5} for name in "pqr"]
    theirs = [row | {"config": "lama", "seconds": 2} for row in ours]
    theirs[0] |= {"seconds": 0.5, "cost": 4}
    save(lab.out, *ours, *theirs)
    sweep.report(lab.out, figures=lab.folder)
    times = set(ElementTree.parse(lab.folder / "time-pairs.svg").getroot().itertext())
    costs = set(ElementTree.parse(lab.folder / "cost-pairs.svg").getroot().itertext())
    assert {"search faster on 2", "lama faster on 1"} <= times
    assert {"search better on 0", "lama better on 1"} <= costs


def test_a_killed_sweep_is_reported_from_its_journal(lab):
    lab.write(lab.ferry("", "") + '[[config]]\nname = "a"\ns1 = []\ns2 = "search"')
    sweep.run(lab.file, lab.out, workers=1).unlink()
    journal = lab.out / "rows.jsonl"
    journal.write_bytes(cut := journal.read_bytes()[:-9])
    assert "it has 1 of its 2 runs" in str(sweep.report(lab.out))
    assert journal.read_bytes() == cut


def test_a_wrong_folder_is_refused(lab):
    with pytest.raises(InputError, match="not the folder of a sweep"):
        sweep.report(lab.out)
    save(lab.out, {"problem": "p"})
    path = lab.out / "results.parquet"
    table = parquet.read_table(path)
    for about, message in [({"sofai.format": "2"}, "format version 2"), ({}, "not written by")]:
        parquet.write_table(table.replace_schema_metadata(about), path)
        with pytest.raises(InputError, match=message):
            sweep.report(lab.out)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="is damaged"):
        sweep.report(lab.out)
