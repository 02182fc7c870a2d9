"""Tables and pictures in a notebook."""

from html.parser import HTMLParser
from itertools import pairwise

import pytest
from library_task import DOMAIN, PROBLEM, changed
from timed_samples import BAKERY

from sofai import InputError
from sofai.core import Attempt, Choice, Outcome, Trace
from sofai.pddl import load, loads
from sofai.planning import Planner

TAGS = {"div", "p", "strong", "table", "thead", "tbody", "tr", "th", "td", "code", "span"}


class Page(HTMLParser):
    """The texts of the cells of each row."""

    def __init__(self, shown):
        super().__init__()
        self.rows, self.tags = [[""]], set()
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.rows[-1][-1] += data.replace("\u2002", "")


def solve(task):
    return Planner(s1="none", s2="search", improve="full").solve(task, 20)


def test_a_task():
    rows = Page(loads(DOMAIN, PROBLEM)).rows
    assert rows[0] == ["Task monday of library"]
    assert ["room", "3", "lobby maps poetry"] in rows
    assert ["Goals", "(shelved atlas) (shelved odyssey)"] in rows
    assert (
        "at 8: (power)"
        in dict(row for row in Page(load(*BAKERY)).rows if len(row) == 2)["Timed literals"]
    )


def test_a_result_with_and_without_a_plan():
    rows = Page(solve(loads(DOMAIN, PROBLEM))).rows
    assert rows[:3] == [["Solved: monday"], ["Cost", "6"], ["Optimal", "yes, by proof"]]
    assert rows[-1] == ["6", "(shelve odyssey poetry)"]
    result = solve(loads(*changed(("(robot-in lobby) (empty)", "(robot-in lobby)"))))
    assert ["Reason", result.reason] in Page(result).rows


def test_a_timed_plan_has_its_times():
    result = Planner(s1="none", s2="search", improve="off").solve(load(*BAKERY))
    rows = Page(result).rows
    assert ["", "Start", "Duration", "Step"] in rows
    _, start, duration, step = rows[-1]
    assert f"{start}: {step} [{duration}]" == result.plan[-1]


def test_a_verdict():
    rows = Page(loads(DOMAIN, PROBLEM).validate("(go lobby maps) (go lobby maps)")).rows
    assert rows[0] == ["The plan is invalid"]
    assert ["Step 2", "(go lobby maps)"] in rows
    assert ["It needs", "(robot-in lobby)"] in rows


def test_a_long_trace_shows_its_two_ends():
    attempt = Attempt("search", 2, Outcome.PROPOSED, 0.002, quality=1.0, cost=7.0)
    rows = Page(Trace((attempt, *[Choice(2, "went on")] * 99))).rows
    assert rows[2] == ["S2 search", "proposed", "2 ms", "1", "7", ""]
    assert rows[32] == ["40 more rows"]
    assert len(rows) == 63


def test_names_stay_text():
    name = '<img/src="x"/onerror="f">&amp'
    task = loads(*changed(("odyssey", name), ("monday", "<b>day"), ("book", "<i>")))
    trace = Trace((Attempt(name, 1, Outcome.CRASHED, 0.0, note=name), Choice(1, name)))
    for shown in (task, solve(task), task.validate(f"(go {name} maps)"), trace):
        page = Page(shown)
        assert page.tags <= TAGS
        assert any(name in cell for row in page.rows for cell in row)


@pytest.mark.needs("matplotlib")
def test_the_ticks_of_a_plot_are_not_rounded():
    label = solve(loads(*changed())).plot().axes[1].xaxis.get_major_formatter()
    labels = [label(seconds) for seconds in (0, 1e-5, 0.1125, 0.1 + 0.2, 1, 1.25, 1500)]
    assert labels == ["0", "10 µs", "112.5 ms", "300 ms", "1 s", "1.25 s", "1,500 s"]


@pytest.mark.needs("matplotlib")
def test_a_result_plots_itself(tmp_path):
    result = solve(loads(*changed(("monday", "$a^$"))))
    figure = result.plot(tmp_path / "plot.svg")
    assert figure.get_suptitle().startswith("$a^$: solved after")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert "$a^$: solved" in (tmp_path / "plot.svg").read_text()
    costs = figure.axes[1].lines[0].get_ydata()
    assert costs[-1] == result.cost
    assert all(earlier >= later for earlier, later in pairwise(costs))
    with pytest.raises(InputError, match="must end in one of"):
        result.plot(tmp_path / "plot.txt")
