"""How a command line is read, whatever the command."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sofai

FLAG = r"--[a-z][\w-]*"
ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "blocksworld"
DOMAIN, PROBLEM = EXAMPLE / "domain.pddl", EXAMPLE / "problem.pddl"
COMMANDS = ["plan", "validate", "check", "serve", "learn", "generate", "grid", "sweep", "report"]
COMMANDS += ["csp verify", "csp solve", "t5 train", "t5 export"]


def help_of(command, run_sofai, capsys):
    assert run_sofai(*command.split(), "--help") == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(
    "words",
    [
        ["--json", "--s2", "search", DOMAIN, PROBLEM, PROBLEM],
        [DOMAIN, "--json", PROBLEM, "--s2", "search", PROBLEM],
        [DOMAIN, PROBLEM, PROBLEM, "--json", "--s2=search", "--time-limit=inf"],
        [DOMAIN, PROBLEM, PROBLEM, "--json", "--time-limit", "0", "--time-limit", "30"],
        ["--json", "--", DOMAIN, PROBLEM, PROBLEM],
    ],
    ids=["flags first", "flags between", "equals signs", "the last wins", "a double dash"],
)
def test_forms_of_a_call(run_sofai, capsys, words):
    assert run_sofai("plan", *words) == 0
    printed = capsys.readouterr().out.splitlines()
    assert [json.loads(line)["problem"] for line in printed] == [str(PROBLEM)] * 2


def test_each_flag_in_the_manuals_commands_and_tables_exists(run_sofai, capsys):
    helps = {command: help_of(command, run_sofai, capsys) for command in COMMANDS}
    flags = {command: set(re.findall(FLAG, text)) for command, text in helps.items()}
    calls = 0
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        text = page.read_text(encoding="utf-8").replace("\\\n", "")
        for command, rest in re.findall(rf"\bsofai ({'|'.join(COMMANDS)}) ([^`|#\n]*)", text):
            calls += 1
            assert set(re.findall(FLAG, rest)) <= flags[command], (page.name, command)
        in_tables = set(re.findall(rf"^\| `({FLAG})", text, re.MULTILINE))
        assert in_tables <= set().union(*flags.values()), page.name
    assert calls > 30


@pytest.mark.parametrize(("command", "system"), [("plan", 1), ("plan", 2), ("serve", 2)])
def test_the_help_lists_the_solvers_that_an_error_offers(run_sofai, capsys, command, system):
    with pytest.raises(sofai.InputError) as raised:
        sofai.planning.Planner(**{f"s{system}": "unheard-of"})
    offered = str(raised.value).partition("choose from ")[2]
    assert "llm:MODEL" in offered
    assert offered.replace(" ", "") in "".join(help_of(command, run_sofai, capsys).split())


def test_the_help_has_the_defaults_and_the_options_of_llms(run_sofai, capsys):
    printed = " ".join(help_of("plan", run_sofai, capsys).split())
    assert "--time-limit S Seconds for each problem. (default: 60.0)" in printed
    assert "--rounds N The most replies from each LLM. (default: 8)" in printed
    assert "(default: None)" not in printed


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("pln", "sofai: argument COMMAND: invalid choice: 'pln'"),
        ("csp sovle", "sofai csp: argument COMMAND: invalid choice: 'sovle'"),
        ("--json plan", "sofai: unrecognized arguments: --json"),
        ("plan d p --time 1", "sofai plan: unrecognized arguments: --time"),
        ("plan d p --url=http://a:word@h/v1", "sofai plan: unrecognized arguments: --url=http://h"),
        ("plan d p --s1", "sofai plan: argument --s1: expected one argument"),
        ("plan d p --threshold x", "sofai plan: argument --threshold: invalid float value: 'x'"),
        ("plan d", "sofai plan: the following arguments are required: PROBLEM"),
        ("learn", "sofai learn: the following arguments are required: --memory"),
        ("report a b", "sofai report: unrecognized arguments: b"),
        ("serve --workers x", "sofai serve: argument --workers: invalid int value: 'x'"),
        (
            "generate ferry --out o --count 0",
            "sofai generate: argument --count: 0 is not in the range from 1 upwards",
        ),
    ],
)
def test_a_wrong_call_exits_2_and_names_the_cause(run_sofai, capsys, call, message):
    assert run_sofai(*call.split()) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith(message)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_has_help(run_sofai, capsys, command):
    *group, name = command.split()
    assert run_sofai(*group, "--help") == 0
    listing = capsys.readouterr().out
    assert f"\n    {name} " in listing
    assert run_sofai(*group) == 2
    assert capsys.readouterr().out == listing
    assert run_sofai(*group, name, "--help") == 0
    assert capsys.readouterr().out.startswith(f"usage: sofai {command} [OPTIONS]")


def test_version(run_sofai, capsys):
    assert run_sofai("--version") == 0
    assert capsys.readouterr().out == f"sofai {sofai.__version__}\n"


def test_ctrl_c_exits_130_without_a_traceback(run_sofai, capsys, monkeypatch):
    def interrupt(arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("sofai.cli._plan.run", interrupt)
    assert run_sofai("plan", "domain", "problem") == 130
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_left_ends_the_command_quietly(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    files = EXAMPLE / "domain.pddl", EXAMPLE / "problem.pddl"
    done = subprocess.run(
        [sys.executable, "-m", "sofai", "plan", *files],
        stdout=writer,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        check=False,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")
