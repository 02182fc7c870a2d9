"""Sweeps of a user's own problems and solvers."""

import csv

import pytest
from csp_server import says

from sofai import InputError, sweep

PROGRAM = """
from dataclasses import dataclass

from sofai.core import Agent, Proposal


@dataclass
class Number:
    value: int


class Solver:
    def __init__(self, name, price, knows):
        self.name, self.price, self.knows = name, price, knows

    def solve(self, number, context):
        context.budget.spend(self.price)
        return Proposal(2 * number.value if self.knows(number.value) else -1)


def judge(number, answer, budget):
    return float(answer == 2 * number.value)


problems = [Number(value) for value in range(8)]
cheap, strong = Solver("cheap", 0.01, lambda n: n % 2), Solver("strong", 0.1, lambda n: True)
agent = Agent(judge, s1=[cheap], s2=[strong])
"""


def program(lab, text=PROGRAM):
    (lab.folder / "own.py").write_text(text)
    return lab.folder / "own.py"


def totals(lab, column):
    found = {}
    for row in lab.rows():
        found[row["config"]] = found.get(row["config"], 0) + row[column]
    return found


def test_a_python_file_is_swept_with_the_agent_each_solver_and_the_cascade(lab, cli):
    done = cli("sweep", program(lab), "--out", lab.out, "--workers", 1)
    assert done.returncode == 0, done.stderr
    solved = {"agent": 8, "cheap alone": 4, "strong alone": 8, "cascade": 8}
    assert totals(lab, "correctness") == solved
    assert totals(lab, "money")["cascade"] == pytest.approx(8 * 0.01 + 4 * 0.1)

    report = sweep.report(lab.out, csv=lab.folder / "table.csv", figures=lab.folder)
    assert "Quality, time and money" in str(report)
    assert (lab.folder / "trade-offs.svg").exists()
    with (lab.folder / "table.csv").open(encoding="utf-8-sig") as file:
        money = {row["config"]: float(row["mean_money"]) for row in csv.DictReader(file)}
    assert money["strong alone"] == pytest.approx(0.1)


def test_a_sweep_file_crosses_limits_and_resumes(lab):
    program(lab)
    config = '[[config]]\nname = "capped"\nagent = "own.py"\nmoney_limit = [0.05, 1]\n'
    lab.write(f'[[suite]]\npython = "own.py"\n{config}')
    sweep.run(lab.file, lab.out, workers=1)
    assert sorted(totals(lab, "correctness").values()) == [4, 8]

    rows = lab.journal()
    sweep.run(lab.file, lab.out, workers=1)
    assert lab.journal() == rows
    program(lab, PROGRAM + "problems.append(Number(9))\n")
    with pytest.raises(InputError, match=r"own\.py"):
        sweep.run(lab.file, lab.out, workers=1)


def test_an_agent_with_no_judge_is_scored_by_the_file(lab):
    text = PROGRAM.replace("Agent(judge,", "Agent(None,")
    with pytest.raises(InputError, match=r"must define score\(problem, answer\)"):
        sweep.run(program(lab, text), lab.out, workers=1)
    text += "def score(number, answer):\n    return judge(number, answer, None)\n"
    sweep.run(program(lab, text), lab.out, workers=1, only=["cheap alone"])
    assert totals(lab, "correctness") == {"cheap alone": 4}


def test_an_llm_is_swept_with_each_run_s_seed(lab, serve):
    server = serve(says("2"), says("2"))
    solver = f"llm.Solver('m', str, int, base_url='{server.url}', input_price=1)"
    ending = f"from sofai import llm\nproblems = [Number(1)]\nagent = Agent(judge, s1=[{solver}])\n"
    program(lab, PROGRAM + ending)
    lab.write('seeds = [3, 4]\n[[suite]]\npython = "own.py"\n')
    sweep.run(lab.file, lab.out, workers=1, only=["agent"])
    assert totals(lab, "money") == {"agent": pytest.approx(0.002)}
    assert sorted(request["seed"] for request in server.requests) == [3, 4]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("del agent", "must set `agent`"),
        ("problems = []", "are empty"),
        ("problems = 'p1'", "must set `problems`"),
        ("1 / 0", r"line \d+: ZeroDivisionError"),
    ],
)
def test_a_wrong_file_is_refused_before_anything_runs(lab, ending, message):
    with pytest.raises(InputError, match=message):
        sweep.run(program(lab, PROGRAM + ending), lab.out, workers=1)
    assert not lab.journal()
