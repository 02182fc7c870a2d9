"""`sofai-val`, against VAL's known output, and against VAL itself where it is on PATH."""

import json
import re
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from pddl_samples import DOMAIN, PLAN, PROBLEM, tiny_texts, write_files

from sofai.pddl._val import main

VAL = shutil.which("Validate")
needs_val = pytest.mark.skipif(VAL is None, reason="Validate is not on PATH")


@pytest.fixture
def val(tmp_path, monkeypatch, capsys):
    """Runs sofai-val in a folder that has the delivery task and some plans."""
    monkeypatch.chdir(tmp_path)
    write_files(
        tmp_path,
        good=PLAN,
        long=[PLAN[1], "(drive van1 market depot)", *PLAN],
        stuck=["(close)", "(drive van1 market depot)"],
        empty="",
        unknown="(clsoe)",
        prose=[*PLAN, "Plan valid"],
        short="(drive van1)",
    )

    def run(*arguments):
        with pytest.raises(SystemExit) as caught:
            main(list(map(str, arguments)))
        return (caught.value.code, *capsys.readouterr())

    return run


def test_a_task_too_large_for_memory_gets_one_line(val, monkeypatch):
    monkeypatch.setattr("sofai.pddl._val.Task", Mock(side_effect=MemoryError("std::bad_alloc")))
    assert val("domain", "problem", "good") == (255, "", "sofai-val: problem: out of memory\n")


def test_a_plan_too_large_for_memory_is_not_failed_and_the_others_go_on(val, monkeypatch):
    texts = [MemoryError(), "\n".join(PLAN)]
    monkeypatch.setattr("sofai.pddl._val_report.read_plan", Mock(side_effect=texts))
    assert val("-S", "domain", "problem", "long", "good") == (
        255,
        "unknown\n4 \n",
        "sofai-val: long: out of memory\n",
    )


def test_a_valid_plan(val):
    assert val("-t", "0.001", "domain", "problem", "good") == (
        0,
        "Checking plan: good\nPlan executed successfully - checking goal\nPlan valid\n"
        "Final value: 4 \n\nSuccessful plans:\nValue: 4\n good 4 \n\n",
        "",
    )


def test_repair_advice(val):
    status, out, _ = val("-v", "domain", "problem", "stuck")
    assert status == 1
    assert out.split("Plan Repair Advice:\n")[1] == (
        "\n(drive van1 market depot) has an unsatisfied precondition at time 2\n"
        "(Follow each of:\n    (Set (at van1 market) to true)\n    and (Set (closed) to false)\n)\n"
        "\n\nFailed plans:\n stuck \n"
    )
    assert "Advice" not in val("-v", "-a", "domain", "problem", "stuck")[1]


def test_advice_beyond_strips(val, tmp_path):
    domain, problem = tiny_texts(
        extra="(:derived (d) (r)) (:action b :effect (increase (h) 1))",
        pre="(and (d) (or (r) (> (g) 1)))",
        init="(= (g) 0)",
    )
    write_files(tmp_path, domain=domain, problem=problem, a="(a i)", b="(b)")
    status, out, _ = val("-v", "domain", "problem", "a", "b")
    assert status == 2
    assert (
        "(Follow each of:\n    (Satisfy derived predicate (d)!)\n    and \n    (Follow one of:\n"
        "        (Set (r) to true)\n        or (Satisfy (> (g) 1) where (g) = 0)\n    )\n)\n"
    ) in out
    assert "(Its effect on (h) reads (h), which has no value" in out


def test_silent_modes(val):
    assert val("-s", "domain", "problem", "good") == (0, "", "")
    status, out, err = val("-S", "domain", "problem", "good", "absent", "stuck", "prose", "long")
    assert (status, out) == (3, "4 \nfailed\nfailed\nfailed\n6 \n")
    assert "absent: No such file" in err


@pytest.mark.parametrize("flags", [[], ["-v"], ["-s"]])
@pytest.mark.parametrize("plan", ["unknown", "prose", "short"])
def test_a_broken_plan_fails(val, flags, plan):
    status, out, err = val(*flags, "domain", "problem", plan)
    assert status == 1
    assert "Bad plan description!\nStep " in out
    assert "plan valid" not in (out + err).lower()


@pytest.mark.parametrize(("count", "status"), [(254, 254), (255, 254), (256, 254)])
def test_the_status_never_wraps(val, count, status):
    assert val("domain", "problem", *["empty"] * count)[0] == status


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent problem good", "Bad domain file!"),
        ("domain absent good", "Bad problem file!"),
        ("good problem good", "Problem in domain definition!\nsofai-val: good:1:1: "),
        ("domain good good", "in problem specification!\nsofai-val: good:1:1: "),
        ("-t domain problem good", "-t takes a number"),
        ("-l domain problem good", "LaTeX"),
        ("-x domain problem good", "unknown flag -x"),
    ],
)
def test_a_wrong_call_or_task(val, arguments, words):
    status, out, err = val(*arguments.split())
    assert (status, out) == (255, "")
    assert words in err


def test_without_plans_only_the_task_is_checked(val, tmp_path):
    assert val("domain") == val("domain", "problem") == (0, "", "")
    assert (val("-h")[0], val()[0]) == (0, 255)
    write_files(tmp_path, problem=PROBLEM.replace(":domain post", ":domain mail"))
    assert "warning: problem:2:12" in val("domain", "problem")[2]


def test_an_argument_that_can_never_have_its_type_is_refused(val, tmp_path):
    write_files(tmp_path, domain=DOMAIN.replace("(at ?v ?from)", "(at ?from ?v)", 1))
    status, out, err = val("domain", "problem", "good")
    assert (status, out) == (255, "")
    assert err.startswith("Type problem in domain description!\n")
    assert re.search(r"domain:\d+:\d+: .* can never be of type", err)


def test_it_imports_nothing_heavy(val):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "sofai.pddl._val",
        "domain",
        "problem",
        "good",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Plan valid" in result.stdout
    assert not re.search(r"\b(numpy|numba|typer|rich|onnxruntime|argparse)\b", result.stderr)


METRICS = "(:metric minimize (g)) (:metric maximize (h))"
UNDEFINED_WHEN = "(when (not (> (h) 1)) (r))"


@pytest.mark.parametrize(
    ("parts", "plan", "status", "words"),
    [
        ({"init": "(= (g) 3) (= (h) 4)", "metric": METRICS}, "(a i)", 0, "Final value: 3 \n"),
        ({"extra": "(:action b :parameters (?y ?y))"}, "(a i)", 255, "'?y' is listed twice"),
        ({"extra": "(:derived (d) (r))", "init": "(d)"}, "(a i)", 255, "cannot be set in :init"),
        ({"metric": "(:metric minimize (h))"}, "(a i)", 0, "Final value: undefined"),
        ({"effect": UNDEFINED_WHEN, "goal": "(not (r))"}, "(a i)", 0, "Plan valid"),
        (
            {"pre": "(p ?x)", "effect": "(p j)", "init": "(p i)"},
            "5: (a i)\n(a j)",
            0,
            "Plan valid",
        ),
    ],
)
def test_where_it_differs_from_val_on_purpose(val, tmp_path, parts, plan, status, words):
    domain, problem = tiny_texts(**parts)
    write_files(tmp_path, domain=domain, problem=problem, plan=plan)
    actual_status, out, err = val("domain", "problem", "plan")
    assert actual_status == status
    assert words in out + err


@pytest.mark.parametrize(
    ("goal", "metric", "block"),
    [
        ("(preference b (q)) (preference a (q)) (preference b (q))", "", "\ta: 1\n\tb: 2\n"),
        ("(preference a (p))", "(:metric minimize (is-violated a))", ""),
        ("(preference a (p))", "; (is-violated a)\n", None),
    ],
)
def test_violations_follow_the_final_value(val, tmp_path, goal, metric, block):
    domain = """(define (domain d) (:requirements :preferences) (:predicates (p) (q))
        (:action go :parameters () :precondition (and) :effect (p)))"""
    problem = f"(define (problem one) (:domain d) (:init) (:goal (and (p) {goal})) {metric})"
    for name, text in {"domain": domain, "problem": problem, "plan": "(go)"}.items():
        (tmp_path / name).write_text(text)
    expected = "" if block is None else f"Violations:\n{block}"
    assert f" \n{expected}\nSuccessful plans:" in val("-v", "domain", "problem", "plan")[1]
    assert "Violations" not in val("domain", "problem", "plan")[1]


def test_an_object_fluent_loses_only_the_value_that_it_had(val, tmp_path):
    domain = """(define (domain d) (:types place) (:functions (at) - place)
        (:action go :parameters (?p - place) :precondition (and) :effect (assign (at) ?p)))"""
    problem = """(define (problem one) (:domain d) (:objects a b c - place)
        (:init (= (at) a)) (:goal (= (at) b)))"""
    for name, text in {"domain": domain, "problem": problem, "plan": "(go b)"}.items():
        (tmp_path / name).write_text(text)
    out = val("-v", "domain", "problem", "plan")[1]
    assert re.findall("Deleting .*", out) == ["Deleting (= (at) a)"]


def real(*arguments):
    result = subprocess.run([VAL, *arguments], capture_output=True, text=True, check=False)
    return result.returncode, result.stdout


@needs_val
@pytest.mark.parametrize("flags", ["", "-v", "-v -a", "-s", "-S", "-L", "-t 0.01"])
def test_the_output_is_that_of_val(val, flags):
    arguments = [*flags.split(), "domain", "problem", "good", "stuck", "long", "empty", "good"]
    status, out = real(*arguments)
    assert val(*arguments)[:2] == (status, out[max(0, out.find("Checking plan")) :])


@needs_val
def test_the_advice_is_that_of_val_on_public_plans(val, data, tmp_path):
    folder = data / "validation"
    rows = map(json.loads, (folder / "cases.jsonl").read_text().splitlines())
    rows = [row for row in rows if re.match("blocks|logistics|sokoban|tidybot", row["domain"])]
    assert rows
    for row in rows:
        write_files(tmp_path, plan=row["plan"])
        arguments = ["-v", folder / row["domain"], folder / row["problem"], "plan"]
        ours, theirs = (
            (status, re.split("Plan executed|Plan failed because", out)[1])
            for status, out, *_ in (val(*arguments), real(*arguments))
        )
        assert ours == theirs
