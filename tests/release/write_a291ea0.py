"""Write fixtures/ from fixtures/inputs/. Run it with release a291ea0 installed, and no other.

python tests/release/write_a291ea0.py [PART...]

Delete a part's old output first. The first five parts build on each other, in the order of `PARTS`.
"""

import json
import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from sofai.core import Proposal
from sofai.pddl import load
from sofai.planning import Planner

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

from csp_server import Server, block, calls, error  # noqa: E402

DOMAIN = "inputs/couriers/domain.pddl"
PROBLEMS = [f"inputs/couriers/p{number}.pddl" for number in range(1, 9)]
STORES = ("runs", "cases", "episodes")

SWEEP = """\
time_limit = 30
seeds = [0, 3]

[[suite]]
domain = "inputs/couriers/domain.pddl"
problems = "inputs/couriers/p[12].pddl"
reference = "inputs/couriers/reference.json"

[[suite]]
generate = "ferry"
size = [2, 3]

[[suite]]
grids = 1
trajectories = 10
grid_file = "inputs/grid_pass.txt"

[[suite]]
csp = "inputs/change.py"

[[config]]
name = "defaults"
kind = "planning"

[[config]]
name = "learner"
kind = "planning"
s1 = ["cases"]
s2 = ["search"]
time_limit = [20, 40]

[[config]]
name = "learnt"
kind = "planning"
s1 = ["plansformer"]
s2 = []
memory = "memory"

[[config]]
name = "walker"
kind = "grid"
mode = "sofai"

[[config]]
name = "modeller"
kind = "csp"
base_url = "{url}"
model = "strong"
memory = "memory"
sandbox = "none"
"""


def command(*arguments):
    words = [sys.executable, "-m", "sofai", *map(str, arguments)]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def plan(problems, *flags):
    lines = command("plan", DOMAIN, *problems, "--json", *flags).splitlines()
    return [json.loads(line) for line in lines]


def write_model():
    command("learn", DOMAIN, *PROBLEMS[:5], "--memory", "memory", "--time-limit", 90)


class Detour:
    """A fast solver whose plans start with a needless round trip, for reflection to find."""

    name = "detour"

    def solve(self, task, context):
        out = next(step for step in task.applicable_actions(task.initial_state) if "drive" in step)
        van, here, there = out.strip("()").split()[1:]
        steps = Planner("none", "search").solve(task).plan
        return Proposal([out, f"(drive {van} {there} {here})", *steps])


def reflect():
    Planner(Detour(), memory="memory").solve_files(DOMAIN, PROBLEMS[2])
    Planner(memory="memory").reflect(60)


def write_experience():
    plan(PROBLEMS[:2], "--memory", "memory", "--s1", "none", "--s2", "search")
    plan(PROBLEMS[3:-1], "--memory", "memory")
    process = Process(target=reflect)  # its end closes the stores
    process.start()
    process.join()
    plan(PROBLEMS[:1], "--memory", "memory")


def write_backlogs():
    """The last problem finds every store locked."""
    with ExitStack() as locks:
        for store in STORES:
            lock = locks.enter_context(closing(sqlite3.connect(f"memory/{store}.sqlite")))
            lock.execute("BEGIN IMMEDIATE")
        plan(PROBLEMS[-1:], "--memory", "memory")


def write_constraint_models():
    """The transcript has a retry, a wrong model, and a right one in a tool call."""
    right = Path("inputs/change_model.py").read_text()
    wrong = right.replace("maximize=False", "maximize=True")
    revised = right.replace("# `coins` is how many are paid.", "# Count the coins.")
    solve = ("csp", "solve", "inputs/change.py", "--model", "strong", "--memory", "memory")
    with closing(Server(error(503, "busy"), block(wrong), calls(right), block(revised))) as server:
        solve += ("--base-url", server.url)
        result = command(*solve, "--transcript", "transcript.jsonl", "--json")
        Path("transcript_result.json").write_text(result)
        command(*solve, "--revise", "Shorten the second comment.")


def write_sweep():
    references = {Path(each["problem"]).name: each["cost"] for each in plan(PROBLEMS[:2])}
    Path("inputs/couriers/reference.json").write_text(json.dumps(references) + "\n")
    with closing(Server()) as server:  # the memory has the model, so the server is never asked
        Path("sweep.toml").write_text(SWEEP.format(url=server.url))
        command("sweep", "sweep.toml", "--out", "sweep", "--workers", 1)


def write_grid():
    flags = ("--grids", 2, "--trajectories", 40, "--seed", 7, "--json")
    Path("grid_drawn.json").write_text(
        command("grid", "--grid-file", "inputs/grid_pass.txt", *flags)
    )
    Path("grid_random.json").write_text(command("grid", *flags))


def write_t5():
    """A T5 of a few thousand weights, which learns one plan by heart."""
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=300,
        special_tokens=["<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    tokenizer.train([DOMAIN, PROBLEMS[0]], trainer)
    shape = {"d_model": 24, "d_kv": 8, "num_heads": 2, "d_ff": 48, "num_layers": 1}
    config = transformers.T5Config(vocab_size=300, decoder_start_token_id=0, **shape)
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>"
    )
    with TemporaryDirectory() as scratch:
        base, checkpoint = Path(scratch, "base"), Path(scratch, "checkpoint")
        wrapped.save_pretrained(base)
        transformers.T5ForConditionalGeneration(config).save_pretrained(base)
        flags = ("--epochs", 400, "--learning-rate", 1e-2, "--dropout", 0)
        command("t5", "train", DOMAIN, PROBLEMS[0], "--base", base, "--out", checkpoint, *flags)
        command("t5", "export", checkpoint, "--out", "t5")


def write_pickle():
    Path("task.pickle").write_bytes(pickle.dumps(load(DOMAIN, PROBLEMS[2])))


def write_val_output():
    steps = plan(PROBLEMS[:1])[0]["plan"]
    plans = {"inputs/couriers/p1.plan": steps, "inputs/couriers/p1-wrong.plan": steps[-1:]}
    for file, lines in plans.items():
        Path(file).write_text("\n".join(lines) + "\n")
    script, calls_made = Path(sys.executable).with_name("sofai-val"), []
    for flags in ("", "-v", "-v -a", "-s", "-S", "-L", "-t 0.1 -d -g -i -j"):
        arguments = [*flags.split(), DOMAIN, PROBLEMS[0], *plans]
        done = subprocess.run([script, *arguments], capture_output=True, text=True)
        calls_made.append(
            {"arguments": arguments, "status": done.returncode, "output": done.stdout}
        )
    Path("sofai_val.json").write_text(json.dumps(calls_made, indent=1) + "\n")


PARTS = {
    "model": write_model,
    "experience": write_experience,
    "csp": write_constraint_models,
    "backlogs": write_backlogs,
    "sweep": write_sweep,
    "grid": write_grid,
    "t5": write_t5,
    "pickle": write_pickle,
    "val": write_val_output,
}

if __name__ == "__main__":
    os.chdir(HERE / "fixtures")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
