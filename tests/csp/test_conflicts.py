"""Why an instance has no solution."""

import json
import random

import pytest
from csp_models import QUEENS
from csp_server import block

from sofai.csp._conflicts import _quick_xplain

SUMS = """
description = 'Two digits that reach instance["least"].'
find = "one"
tests = [{"instance": {"least": 2}}]
def check(instance, pair):
    return sum(pair) >= instance["least"]
"""
WITH_HELPER = """\
from pychoco import Model
def solve(instance):
    model = Model()
    x, y = model.intvars(2, 0, 9)
    def at_most(variable, limit):
        model.arithm(variable, "<=", limit).post()
    at_most(x, 3)  # x is small.
    # y is not
    # much larger.
    model.if_then(model.arithm(x, "<", 9), model.arithm(y, "<", 5))

    at_most(y, 8)
    # This has no part in it.
    model.arithm(x, "!=", 1).post()

    model.arithm(x + y, ">=", instance["least"]).post()
    found = model.get_solver().find_solution()
    return [[found.get_int_val(x), found.get_int_val(y)]] if found else []
"""


@pytest.fixture
def sums(tmp_path):
    (tmp_path / "sums.py").write_text(SUMS)
    return tmp_path / "sums.py"


@pytest.mark.parametrize(
    "model",
    ["roster_model.py", pytest.param("roster_cp_sat.py", marks=pytest.mark.needs("ortools"))],
)
def test_an_impossible_roster_names_the_leave_and_the_seniors(verify, examples, ward, model):
    """The cover cannot be met either, but that takes more constraints to show."""
    nurses = [{"name": name, "senior": name in "AB"} for name in "ABCDE"]
    change = {"nurses": nurses, "days": 3, "leave": [["A", 2], ["E", 1], ["B", 2]], "wishes": []}
    instance = [*ward, change, "cover.early=2", "cover.late=1"]
    report = verify(examples / "roster.py", examples / model, instance=instance, instance_limit=60)
    cases = {each.comment: each.cases for each in report.conflict.constraints}
    cases.pop("A nurse who works has one shift that day.", None)
    assert cases == {
        "Each early shift has a senior.": ["day = 2"],
        "Nobody works on leave.": ["name = 'A', day = 2", "name = 'B', day = 2"],
    }
    assert report.conflict.minimal
    assert 'for name, day in instance["leave"]:' in str(report)


def test_lines_and_comments(verify, sums):
    conflict = verify(sums, source=WITH_HELPER, instance="least=8").conflict
    assert [(each.line, each.comment) for each in conflict.constraints] == [
        (7, "x is small."),
        (10, "y is not much larger."),
        (16, ""),
    ]


def test_nothing_is_blamed_if_the_model_itself_drops_its_solutions(verify, sums):
    source = WITH_HELPER.replace("if found else", "if instance['least'] == 2 else")
    report = verify(sums, source=source, instance="least=3")
    assert (report.solutions, report.conflict) == ([], None)
    assert "no-proof" in [warning.kind for warning in report.warnings]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "    model = Model()",
            "    if instance['least'] > 2:\n        return []\n    model = Model()",
        ),
        ("if found else", "if instance['least'] == 2 else"),
    ],
)
def test_a_model_that_gives_up_does_not_make_an_instance_unsolvable(solve, sums, old, new):
    script = block(WITH_HELPER.replace(old, new)), block(WITH_HELPER)
    result, server = solve(*script, problem=sums, instance="least=3")
    assert (result.status, result.model) == ("solved", WITH_HELPER)
    assert "no search had ruled one out" in server.last_message(1)


def test_a_repeated_forbidden_tuple_loses_no_solution(verify, sums):
    source = """\
from pychoco import Model
def solve(instance):
    model = Model()
    pair = model.intvars(2, 1, 2)
    model.table(pair, [[1, 1], [2, 2]] * (instance["least"] - 1), feasible=False).post()
    found = model.get_solver().find_solution()
    return [[found.get_int_val(digit) for digit in pair]] if found else []
"""
    assert verify(sums, source=source, instance="least=3").solutions in ([[1, 2]], [[2, 1]])


@pytest.mark.needs("ortools")
@pytest.mark.parametrize(
    "last_lines",
    [
        "model.add_assumption(is_small)",
        "model.AddAssumptions([is_small])",
        "model.add(is_small == 1)\n    model = model.clone()",
    ],
)
def test_a_conflict_in_cp_sat_has_all_that_it_needs(verify, sums, last_lines):
    source = f"""\
from ortools.sat.python import cp_model
def solve(instance):
    model = cp_model.CpModel()
    x, is_small = model.new_int_var(0, 9, ""), model.new_bool_var("")
    model.add(x >= instance["least"])
    model.add(x <= 5).only_enforce_if(is_small)
    {last_lines}
    solver = cp_model.CpSolver()
    return [] if solver.solve(model) == cp_model.INFEASIBLE else [[solver.value(x), 0]]
"""
    conflict = verify(sums, source=source, instance="least=7").conflict
    assert [each.line for each in conflict.constraints] == [5, 6, 7]


def test_solve_says_that_the_instance_is_unsolvable(cli, serve, sandbox, tmp_path):
    words = (
        "csp",
        "solve",
        "queens",
        "--memory",
        tmp_path,
        "--sandbox",
        sandbox,
        "--instance",
        "n=2",
    )
    done = cli(*words, "--base-url", serve(block(QUEENS)).url, "--model", "strong")
    assert done.returncode == 1
    assert "the instance is infeasible" in done.stdout
    assert "queens: unsolvable" in done.stdout
    result = json.loads(cli(*words, "--json").stdout)
    assert (result["status"], result["solutions"], result["solver"]) == ("unsolvable", [], "stored")
    assert result["conflict"]["constraints"][0]["line"] > 0


def test_quick_xplain_gives_a_minimal_conflict():
    generator = random.Random(1)
    for _ in range(200):
        cores = [set(generator.sample(range(30), generator.randint(1, 6))) for _ in range(3)]

        def clash(items, cores=cores):
            return any(core <= set(items) for core in cores)

        found = _quick_xplain(list(range(30)), clash)
        assert clash(found)
        assert not any(clash(set(found) - {item}) for item in found)
        # If some proofs run out of time, the set is larger and still a conflict.
        assert clash(
            _quick_xplain(list(range(30)), lambda s: generator.random() < 0.5 and clash(s))
        )
