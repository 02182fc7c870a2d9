"""A process that runs out of memory says so in a line, exits with 4, and does the rest."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space")

DOMAIN = "(define (domain d) (:predicates (p) (g)) (:action a :precondition (p) :effect (g)))"
SPARE_BYTES = 200 << 20

# The limit is set after the imports, so that it does not depend on this machine's libraries.
LIMITED = f"""
import resource, sofai.planning, sofai.cli
pages = int(open("/proc/self/statm").read().split()[0])
limit = pages * resource.getpagesize() + {SPARE_BYTES}
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
sofai.cli.main()
"""


def problem(facts):
    return f"(define (problem p) (:domain d) (:init {'(p)' * facts}) (:goal (g)))"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    files = {"domain": DOMAIN, "small": problem(1), "big": problem(15_000_000), "plan": "(a)"}
    for name, text in files.items():
        (folder / name).write_text(text)

    def call(words, **options):
        command = [sys.executable, "-c", LIMITED, *words.split()]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)

    return call


def test_plan_goes_on_with_the_other_problems(run):
    done = run("plan domain big small --json")
    big, small = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr) == (4, "sofai: big: out of memory\n")
    assert (big["status"], big["error"]) == ("failed", "big: out of memory")
    assert small["plan"] == ["(a)"]


@pytest.mark.parametrize("words", ["validate domain big plan", "learn domain big --memory memory"])
def test_a_command_with_one_task_names_its_file(run, words):
    done = run(words)
    assert (done.returncode, done.stdout, done.stderr) == (4, "", "sofai: big: out of memory\n")


def test_check_goes_on_with_the_other_problems(run):
    done = run("check domain big plan")
    big, other = done.stdout.splitlines()
    assert (done.returncode, done.stderr, big) == (4, "", "big: error: out of memory")
    assert other.startswith("plan:1:")


def test_validate_goes_on_with_the_other_plans(run_sofai, tmp_path, monkeypatch, capsys):
    def read_plan(file):
        if file == "huge":
            raise MemoryError
        return "(a)"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sofai.cli._validate.read_plan", read_plan)
    (tmp_path / "domain").write_text(DOMAIN)
    (tmp_path / "small").write_text(problem(1))
    assert run_sofai("validate", "domain", "small", "huge", "plan", "--json") == 4
    printed = capsys.readouterr()
    huge, other = map(json.loads, printed.out.splitlines())
    assert (huge["cause"], other["valid"]) == ("out-of-memory", True)
    assert printed.err == "sofai: huge: out of memory\n"


def test_serve_answers_with_an_error_and_goes_on(run):
    requests = [
        {"id": facts, "op": "plan", "domain": DOMAIN, "problem": problem(facts)}
        for facts in (5_000_000, 1)
    ]
    done = run("serve --workers 1", input="\n".join(map(json.dumps, requests)))
    big, small = map(json.loads, done.stdout.splitlines())
    assert (big["error"], small["status"]) == ("out of memory", "solved")
    assert (done.returncode, done.stderr) == (0, "")
