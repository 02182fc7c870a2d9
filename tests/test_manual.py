"""The manual's examples work: its Python runs, and its command lines can be read.

test_tutorial.py follows the README and the tutorial from start to end.
"""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pddl_samples
import pytest

from sofai.cli._commands import find_command
from sofai.cli._parser import Parser

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Examples with these words are only compiled. They need a server or a cluster, or train for long.
NOT_RUN = ("base_url=", "SLURMCluster", "GRPOTrainer", "planner.learn(")

# What the examples of a page take for granted: names, files, and the packages of an extra.
NAMES = {
    "agent.md": """
import runpy
from sofai.core import Budget, Policy
example = runpy.run_path("examples/own_solvers.py")
judge, fast, slow, problem = example["judge"], example["Recall"](), example["TrialDivision"](), 91
""",
    "rl.md": "def my_llm(prompt): return '<answer>(close)</answer>'",
}
BLOCKSWORLD = {
    name: ROOT / "examples/blocksworld" / name for name in ("domain.pddl", "problem.pddl")
}
FILES = {
    "csp.md": {"model.py": ROOT / "src/sofai/csp/_builtin/reference/queens.py"},
    "replies.md": BLOCKSWORLD,
    "solvers.md": BLOCKSWORLD,
    "t5.md": {"t5-onnx": ROOT / "tests/release/fixtures/t5"},
}
PACKAGES = {
    "csp.md": ["pychoco"],
    "notebooks.md": ["matplotlib"],
    "csp-instances.md": ["pychoco"],
    "rl.md": ["gymnasium"],
    "solvers.md": ["unified_planning", "up_fast_downward"],
    "t5.md": ["tokenizers", "onnxruntime"],
}


def blocks_of(page):
    """The language, the attributes and the text of each block of code."""
    return BLOCK.findall(PAGES[page].read_text(encoding="utf-8"))


def python_of(page):
    """A block with a title is a file of the tutorial."""
    return [text for language, title, text in blocks_of(page) if language == "python" and not title]


def pages_with_python():
    for page in filter(python_of, PAGES):
        yield pytest.param(page, marks=pytest.mark.needs(*PACKAGES.get(page, ())))


def run_examples(page, folder):
    """Run the examples of a page in order, as one program, and return what it prints."""
    (folder / "domain.pddl").write_text(pddl_samples.DOMAIN)
    (folder / "problem.pddl").write_text(pddl_samples.PROBLEM)
    for name, source in ({"examples": ROOT / "examples"} | FILES.get(page, {})).items():
        copy = shutil.copytree if source.is_dir() else shutil.copy
        copy(source, folder / name)
    examples = [text for text in python_of(page) if not any(word in text for word in NOT_RUN)]
    program = "\n".join(["import sofai", NAMES.get(page, ""), *examples])
    (folder / "program.py").write_text(program, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "program.py"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", list(pages_with_python()))
def test_the_python_runs(page, tmp_path):
    for text in python_of(page):
        compile(text, page, "exec")
    run_examples(page, tmp_path)


def test_the_readme_links_every_page():
    linked = set(re.findall(r"\]\(docs/([\w.-]+)\)", PAGES["README.md"].read_text("utf-8")))
    assert linked == PAGES.keys() - {"README.md", "index.md"} | {"api.rst"}


def test_the_verdict_reads_as_it_is_shown(tmp_path):
    [shown] = [text for *_, text in blocks_of("validation.md") if text.startswith("The plan is")]
    assert run_examples("validation.md", tmp_path).startswith(shown)


def commands_of(page):
    """The words after `sofai` in each command line. A synopsis, which has brackets, is none."""
    for language, _, text in blocks_of(page):
        if language not in ("", "sh", "bash", "console"):
            continue
        for line in text.replace("\\\n", " ").splitlines():
            for part in line.removeprefix("$ ").split("&&"):
                found = re.fullmatch(r"\s*(?:\w+=\S+ )*(?:\S+/)?sofai (.*)", part)
                if found and "[--" not in part:
                    words = shlex.split(found[1], comments=True)
                    yield before_redirection(words)


def before_redirection(words):
    ends = [place for place, word in enumerate(words) if word in ("|", "<", ">", "&")]
    return words[: min(ends, default=len(words))]


COMMANDS = [(page, words) for page in PAGES for words in commands_of(page)]


def test_the_command_lines_are_found():
    shown = {words[0] for _, words in COMMANDS}
    assert shown >= {"plan", "validate", "check", "serve", "learn", "grid", "sweep", "csp", "t5"}


@pytest.mark.parametrize(
    "words", [words for _, words in COMMANDS], ids=[f"{page}-{w[0]}" for page, w in COMMANDS]
)
def test_a_command_line_can_be_read(words):
    name, command, rest = find_command(words)
    parser = Parser(name)
    import_module(f"sofai.cli.{command.module}").add_arguments(parser)
    assert vars(parser.parse(rest))  # a fault raises SystemExit
