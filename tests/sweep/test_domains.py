"""Suites that find each problem's domain file, and span many folders."""

import os
from pathlib import Path

import pytest

from sofai import InputError, sweep
from sofai.planning.domains import domain_text, generate
from sofai.sweep._file import load

SEARCH = '[[config]]\nname = "search"\ns1 = []\ns2 = ["search"]\n'
AUTO = '[[suite]]\ndomain = "auto"\nproblems = "**/*.pddl"\n'
BENCHMARKS = Path(__file__).parents[2] / "benchmarks/sweeps"


def put(folder, domain_file, problem_file, domain="ferry"):
    for name, text in ((domain_file, domain_text(domain)), (problem_file, generate(domain, 2))):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"; not (define (domain x))\n{text}")


def problems_of(file):
    problems = load(file).problems["planning"]
    return [problems[index] for index in range(len(problems))]


@pytest.mark.parametrize(
    ("domain", "problem"),
    [
        ("a/p08-domain.pddl", "a/p08.pddl"),
        ("a/p08-domain.pddl", "a/p08-airport2-p3.pddl"),
        ("a/domain-p08.pddl", "a/p08.pddl"),
        ("a/domain_p190_2.pddl", "a/p190_2.pddl"),
        ("a/domains/domain-7.pddl", "a/instances/instance-7.pddl"),
        ("a/domain.pddl", "a/p08.pddl"),
        ("a/domain.pddl", "a/testing/easy/p08.pddl"),
    ],
)
def test_a_problems_own_domain_file_comes_first(lab, domain, problem):
    put(lab.folder, "a/domain.pddl", problem)
    put(lab.folder, domain, problem)
    (found,) = problems_of(lab.write(AUTO + SEARCH))
    assert (found.domain, found.name, found.content.domain_file) == ("a", problem, domain)


def test_each_folder_is_a_domain_wherever_the_data_lies(lab, monkeypatch):
    data = lab.folder / "data"
    put(data, "2002/boats/domain.pddl", "2002/boats/p1.pddl")
    put(data, "2004/boats/p1-domain.pddl", "2004/boats/p1.pddl")
    put(data, "2004/towers/domain.pddl", "2004/towers/p1.pddl", "hanoi")
    monkeypatch.setenv("PROBLEMS", str(data))
    sweep.run(lab.write(AUTO + 'folder = "$PROBLEMS"\n' + SEARCH), lab.out, workers=1)
    rows = lab.rows()
    assert [(row["domain"], row["problem"], row["status"]) for row in rows] == [
        ("2002/boats", "2002/boats/p1.pddl", "solved"),
        ("2004/boats", "2004/boats/p1.pddl", "solved"),
        ("towers", "2004/towers/p1.pddl", "solved"),
    ]
    monkeypatch.setenv("PROBLEMS", str(data.rename(lab.folder / "moved")))
    sweep.run(lab.file, lab.out)
    assert lab.rows() == rows


def test_two_problems_cannot_share_a_name(lab):
    put(lab.folder, "a/d/domain.pddl", "a/d/p1.pddl")
    put(lab.folder, "b/d/domain.pddl", "b/d/p1.pddl", "hanoi")
    suites = f'{AUTO}folder = "a"\n{AUTO}folder = "b"\n'
    with pytest.raises(InputError, match=r"suite 2: .* another problem d/p1\.pddl of the domain d"):
        load(lab.write(suites + SEARCH))
    named = problems_of(lab.write(suites + 'name = "e"\n' + SEARCH))
    assert [problem.domain for problem in named] == ["d", "e"]


def test_a_problem_with_no_domain_file_is_refused(lab):
    put(lab.folder, "a/b/c/p10-domain.pddl", "a/b/c/p100.pddl")
    with pytest.raises(InputError, match=r"p100\.pddl has no domain file"):
        load(lab.write(AUTO + SEARCH))


@pytest.mark.skipif("SOFAI_DATA" not in os.environ, reason="SOFAI_DATA is not set")
@pytest.mark.parametrize(
    ("name", "config", "domains", "count", "learnt"),
    [
        ("classical", "search", 31, 155, 0),
        ("numeric", "search", 10, 50, 0),
        ("autoscale", "search", 8, 48, 8),
        ("ipc2023", "learnt", 10, 296, 10),
        ("optimal", "search-opt", 20, 60, 0),
    ],
)
def test_the_benchmarks_find_their_problems(name, config, domains, count, learnt):
    problems = load(BENCHMARKS / f"{name}.toml", only=[config]).problems["planning"]
    found = [problems[index] for index in range(len(problems))]
    assert (len({problem.domain for problem in found}), len(found)) == (domains, count)
    assert len(problems.training) == learnt
    for problem in found:
        if Path(problem.content.domain_file).name != "domain.pddl":
            problem.content.task(problem.name)  # raises unless the problem fits its own domain
