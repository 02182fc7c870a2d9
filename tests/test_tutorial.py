"""A reader follows the README and the tutorial: saves the files, runs the code, and compares.

A block with a title is a file to save. A block of `text` is what the block before it prints.
"""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from sofai.pddl import load

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)

# What a solve prints of its time, and of a proof that it had no time for.
CLOCK_DEPENDENT = re.compile(r"[\d.]+ m?s\b|, bound .*")


@dataclass
class Example:
    command: str
    shown: str | None = None


def examples_of(page, folder):
    """Save the page's files in the folder, and return what the reader runs there."""
    examples = []
    for language, file, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
        if file:
            (folder / file).write_text(text)
        elif language == "text":
            examples[-1].shown = text
        elif language == "python":
            examples.append(Example(f"python -c {shlex.quote(text)}"))
        else:
            examples += map(Example, text.splitlines())
    return examples


def run(command, folder):
    """What the command prints. Exit status 1 means no plan or an invalid one, and is no error."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | {"PATH": path}}
    done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
    assert done.returncode == 0 or (done.returncode == 1 and done.stdout), done.stderr
    return done.stdout


def assert_prints_what_is_shown(example, folder):
    """A last line of three dots stands for the rest of the output."""
    printed = CLOCK_DEPENDENT.sub("", run(example.command, folder)).splitlines()
    shown = CLOCK_DEPENDENT.sub("", example.shown or "").splitlines()
    if shown[-1:] == ["..."]:
        shown.pop()
        printed = printed[: len(shown)]
    assert printed == shown


def test_the_readme(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    first_run, tests, *snippets = examples_of("README.md", tmp_path)

    # .ci/run does the installs, and runs the tests.
    assert tests.command.endswith("pip install '.[test]' && .venv/bin/pytest")
    _, first_run.command = first_run.command.split("pip install . && .venv/bin/")

    assert len(snippets) == 3
    for example in [first_run, *snippets]:
        assert_prints_what_is_shown(example, tmp_path)


def test_the_tutorial(tmp_path):
    examples = examples_of("docs/tutorial.md", tmp_path)
    plan, validate, make_problems, search, learn, plan_again, robot, *schedules = examples
    for example in [plan, validate, make_problems, *schedules]:
        assert_prints_what_is_shown(example, tmp_path)

    # The other results depend on the machine's speed, so the test holds them to the page's claims.
    banquet = load(tmp_path / "canteen.pddl", tmp_path / "banquet.pddl")
    assert run(f"{search.command} --threads 1", tmp_path).startswith("; timeout after ")

    def has_learnt(command):
        run(command, tmp_path)
        printed = run(f"{plan_again.command} --explain", tmp_path)
        verdict = banquet.validate(printed)
        too_short, long_enough = run(robot.command, tmp_path).splitlines()
        assert too_short == robot.shown.splitlines()[0]
        is_short_plan = verdict.valid and verdict.value < 1000
        return "plansformer answered" in printed and is_short_plan and " steps" in long_enough

    # A shorter lesson is enough, unless the machine is slow or busy.
    short_lesson = learn.command.replace("--time-limit 20", "--time-limit 5")
    assert has_learnt(short_lesson) or has_learnt(learn.command)
