"""Instances from tables and single values, and solutions as tables."""

import csv
import io
import shutil

import pytest

from sofai import InputError, csp
from sofai.csp._expectations import Test as Case
from sofai.csp._instance import read_instance
from sofai.csp._solution_table import as_csv, as_table

EXAMPLE = {
    "days": 3,
    "rate": 1.5,
    "ward": "7",
    "strict": True,
    "names": ["A"],
    "lengths": [3, 4],
    "leave": [["A", 1]],
    "borders": [["A", "B"]],
    "distances": [[0, 1], [1, 0]],
    "cover": {"E": 1, "N": 1},
    "parts": [{"id": "01", "unit_price": 1.5, "stocked": True}],
    "skills": {"A": [1, 0]},
    "rooms": {"A": {"beds": 2}},
}
PROBLEM = csp.Problem("p", "", (Case(EXAMPLE),))


@pytest.fixture
def read(tmp_path):
    def read_table(name, text, problem=PROBLEM):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_instance(f"{name}={tmp_path / 't.csv'}", problem)[name]

    return read_table


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("names", "Name\nAda\n007\n'=B\n", ["Ada", "007", "=B"]),
        ("names", "names\n", []),
        ("names", "name\nZoe\u0308", ["Zo\u00eb"]),
        ("lengths", "4\n1 000\n", [4, 1000]),
        ("lengths", "minutes\n4.0\n", [4]),
        ("leave", "\ufeffNurse;Day;\r\nAda ; 2;\r\n;;\r\n12;3;\r\n", [["Ada", 2], ["12", 3]]),
        ("leave", "Ada,2\nBao,3", [["Ada", 2], ["Bao", 3]]),
        ("leave", "nurse,day\n", []),
        ("leave", "name,day\nKeys,3", [["Keys", 3]]),
        ("skills", "name,1,2\nAda,1,0", {"Ada": [1, 0]}),
        ("borders", "from\tto\nA\tB\n", [["A", "B"]]),
        ("distances", "0,1,2\n1,0,3\n2,3,0", [[0, 1, 2], [1, 0, 3], [2, 3, 0]]),
        ("distances", ",1,2\n1,0,5\n2,6,0", [[0, 5], [6, 0]]),
        ("distances", "city,Rome,Oslo\nRome,0,5\nOslo,6,0", [[0, 5], [6, 0]]),
        ("cover", "shift,nurses\nE,3\nN,1", {"E": 3, "N": 1}),
        ("cover", "E,N\n3,1", {"E": 3, "N": 1}),
        ("cover", "E,3\nN,1", {"E": 3, "N": 1}),
        (
            "parts",
            'Stocked,ID,Unit price,note\nno,007,2.25,"a, b"',
            [{"stocked": False, "id": "007", "unit_price": 2.25, "note": "a, b"}],
        ),
        ("skills", "name,1,2,3\nAda,1,0,1", {"Ada": [1, 0, 1]}),
        ("rooms", ",beds\nWest,4", {"West": {"beds": 4}}),
    ],
)
def test_a_table_takes_the_form_of_the_tests(read, name, text, value):
    assert repr(read(name, text)) == repr(value)


def test_with_no_tests_a_table_is_a_list_of_dicts(read):
    rows = read("stock", "code,count\n007,2\n12,", csp.Problem("p", "", ()))
    assert rows == [{"code": "007", "count": 2}, {"code": "12", "count": None}]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("names", "Ada\nBao", "'Ada' may be a heading or data"),
        ("skills", "nurse,1,2,3\nAda,1,0,1", "'nurse' may be a heading or data"),
        ("leave", "Leave in May\nnurse,day\nAda,2", "line 1 has only one cell"),
        ("leave", "Keys,3\nAda,2", "'Keys' may be a heading or data"),
        ("cover", "key,1\nmap,2\nrope,3", "'key' may be a heading or data"),
        ("leave", "Ada,2,x", "line 1: leave needs 2 columns"),
        ("leave", "Ada,2\nBao,3\nTotal,5", "line 3 looks like a row of totals"),
        ("leave", "Leave in May,\nnurse,day\nAda,2", "line 1"),
        ("leave", "Ada,2x\nBao,3", "line 1, column 2: '2x' is not a whole number"),
        ("leave", "Bao,3\nAda,", "line 2, column 2: '' is not a whole number"),
        ("lengths", "2.5", "is not a whole number"),
        ("parts", "id;unit_price;stocked\n1;2,5;yes", "2,5 is ambiguous"),
        ("parts", "id,stocked\n1,yes", "no column 'unit_price'"),
        ("parts", "id,ID,unit_price,stocked\n1,1,1,1", "two columns have the same name"),
        ("cover", "shift,nurses\nE,3\nE,1", "'E' has two rows"),
        ("days", "3", "days is a single value"),
        ("leave", "\n", "is empty"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(read, name, text, words):
    with pytest.raises(InputError, match=words):
        read(name, text)


def test_later_parts_override_earlier_ones(tmp_path):
    (tmp_path / "a=b.json").write_text('{"days": 7, "cover": {"E": 2, "N": 1}}')
    (tmp_path / "Leave.csv").write_text("Ada,2")
    parts = [str(tmp_path / "a=b.json"), tmp_path / "Leave.csv", {"rate": 1.0}]
    parts += ["days = 14", "cover.N=2", "ward=12", "strict=no", 'names=["a=b"]']
    assert read_instance(parts, PROBLEM) == {
        "days": 14,
        "cover": {"E": 2, "N": 2},
        "leave": [["Ada", 2]],
        "rate": 1.0,
        "ward": "12",
        "strict": False,
        "names": ["a=b"],
    }


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ("dayz=3", "no 'dayz': use days"),
        ("cover.X=3", "use cover.E or cover.N"),
        ("days=many", "'many' is not a whole number"),
        ("leave=Ada", "needs JSON"),
        ("ward.xlsx", "save each sheet as CSV"),
    ],
)
def test_a_mistyped_value_is_refused(part, words):
    with pytest.raises(InputError, match=words):
        read_instance(part, PROBLEM)


@pytest.mark.parametrize(
    ("solutions", "lines"),
    [
        ([[2, 4], [3, 1]], ["1  2", "2  4", "3  1"]),
        ([{"a": 1, "b": "x"}, {"b": "y", "a": 2}], ["a  b", "1  x", "2  y"]),
        ([{"Ada": "E-", "李": "-N"}], ["key  value", "Ada  E-", "李   -N"]),
        ([{"Ada": ["E", "N"]}], ["key  1  2", "Ada  E  N"]),
        ([[{"job": 1, "on": [1]}]], ["job  on", "1    [1]"]),
        ([[[1]], [[2]]], ["solution  1", "1         1", "2         2"]),
        (["\x1b[2J\n"], ["value", "\\x1b[2J\\n"]),
    ],
)
def test_solutions_as_a_table(solutions, lines):
    assert as_table(solutions).splitlines() == lines


def test_text_stays_text_in_a_spreadsheet():
    texts = ["=1+1", "-EEL", "@x", "\t=A1\nb", "007", "1/2", "Mar-1", "TRUE"]
    content = as_csv([{"=key": [*texts, -3, "Zoë"]}])
    _, row = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert row == ["'=key", *(f"'{text}" for text in texts), "-3", "Zoë"]
    assert content.startswith(b"\xef\xbb\xbf")


def test_the_command_reads_and_writes_tables(cli, sandbox, tmp_path):
    (tmp_path / "borders.csv").write_text("from,to\n=A,B\n")
    words = ["csp", "verify", "coloring", "--sandbox", sandbox]
    for part in ('{"regions": ["=A", "B"], "colors": 9}', tmp_path / "borders.csv", "colors=2"):
        words += ["--instance", part]
    done = cli(*words, "--table", "--csv", tmp_path / "out.csv")
    assert (done.returncode, "=A  B\n" in done.stdout) == (0, True)
    assert sorted((tmp_path / "out.csv").read_text().split()) == ["'=A,B", "1,2", "2,1"]
    done = cli(*words, "--csv", tmp_path / "borders.csv")
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    done = cli(*words, "--instance", "colors=1", "--csv", tmp_path / "none.csv")
    assert ("was not written" in done.stderr, (tmp_path / "none.csv").exists()) == (True, False)


@pytest.mark.parametrize(
    "words",
    [
        "verify desk.py desk_model.py --csv desk_allowed.csv",
        "verify desk.py desk_model.py --instance leave=~/ward/leave.csv --csv ward/leave.csv",
        "solve desk.py --replay ward/ward.json --csv ward/ward.json",
        "solve desk.py --output desk_model.py --csv desk_model.py",
        "solve desk.py --instance ward/ward.json --output ward/ward.json",
        "solve desk.py --output desk_forbidden.csv",
        "solve desk.py --output desk.py",
    ],
)
def test_no_other_file_of_the_run_is_overwritten(cli, examples, tmp_path, monkeypatch, words):
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    done = cli("csp", *words.split())
    assert (done.returncode, "would overwrite" in done.stderr) == (2, True)
    target = words.split()[-1]
    assert (tmp_path / target).read_bytes() == (examples / target).read_bytes()
