"""Write fixtures/8156e53/ from fixtures/inputs/. Run it with that release installed, and no other.

python tests/release/write_8156e53.py [PART...]

Delete a part's old output first. The sweep needs the memory.
"""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

from csp_server import Server, error, says  # noqa: E402

DOMAIN = "../inputs/couriers/domain.pddl"
PROBLEMS = [f"../inputs/couriers/p{number}.pddl" for number in range(1, 9)]

SWEEP = """\
time_limit = 30
seeds = [0, 3]

[[suite]]
domain = "../inputs/couriers/domain.pddl"
problems = "../inputs/couriers/p[12].pddl"

[[config]]
name = "first"
kind = "planning"
s1 = []
s2 = ["search"]
improve = "off"

[[config]]
name = "learner"
kind = "planning"
s1 = ["cases"]
s2 = ["search"]
learn = true

[[config]]
name = "learnt"
kind = "planning"
s1 = ["plansformer"]
s2 = []
memory = "memory"
"""


def command(*arguments, input=None):
    words = [sys.executable, "-m", "sofai", *map(str, arguments)]
    return subprocess.run(words, input=input, stdout=subprocess.PIPE, text=True, check=True).stdout


def write_memory():
    """The runs of `search` have savings, which version 2 of their store added."""
    command("plan", DOMAIN, *PROBLEMS, "--memory", "memory", "--s1", "none", "--s2", "search")
    command("learn", DOMAIN, *PROBLEMS[:5], "--memory", "memory", "--time-limit", 30)


def write_transcript():
    """It has a retry, a wrong plan, and a right one."""
    steps = Path("../inputs/couriers/p1.plan").read_text().splitlines()
    wrong, right = (says("<answer>\n" + "\n".join(p) + "\n</answer>") for p in (steps[1:], steps))
    with closing(Server(error(503, "busy"), wrong, right)) as server:
        flags = ("--s1", "none", "--s2", "llm:strong", "--base-url", server.url, "--improve", "off")
        flags += ("--seed", 7, "--transcript", "transcript.jsonl", "--json")
        Path("transcript_result.json").write_text(command("plan", DOMAIN, PROBLEMS[0], *flags))


def write_sweep():
    Path("sweep.toml").write_text(SWEEP)
    command("sweep", "sweep.toml", "--out", "sweep", "--workers", 1)


def write_session():
    """Every operation of version 1 of the protocol. Each task has only one plan worth finding."""
    domain = Path(DOMAIN).read_text()
    texts = {"domain": domain, "problem": Path(PROBLEMS[0]).read_text()}
    steps = Path("../inputs/couriers/p1.plan").read_text().splitlines()
    data = {
        "domain": "couriers",
        "objects": {"van": ["v"], "parcel": ["p"], "town": ["a", "b"]},
        "facts": ["(at v a)", "(at p a)", ["road", "a", "b"]],
        "goals": ["(at p b)"],
    }
    requests = [
        {"op": "version"},
        {"op": "domain", "name": "couriers", "domain": domain, "version": 1},
        {"op": "plan", **data, "time_limit": 30},
        {"op": "plan", **data, "stream": True},
        {"op": "plan", **texts, "previous": steps, "improve": "off"},
        {"op": "plan", **data, "previous": "(load p v a) (unload p v b)"},
        {"op": "plan", **data, "goals": ["(at p b)", "(road b a)"]},
        {"op": "validate", **texts, "plan": steps},
        {"op": "validate", **texts, "plan": steps[-1], "tolerance": 0.01},
        {"op": "check", **data, "goals": ["(road b a)"]},
        {"op": "cancel", "target": 99},
        {"op": "validate", "domain": "(define (domain broken)", "problem": "", "plan": ""},
    ]
    lines = "".join(json.dumps({"id": id} | each) + "\n" for id, each in enumerate(requests))
    Path("serve_requests.jsonl").write_text(lines)
    replies = command("serve", "--s2", "search", "--improve", "off", input=lines)
    Path("serve_replies.jsonl").write_text(replies)


PARTS = {
    "memory": write_memory,
    "transcript": write_transcript,
    "sweep": write_sweep,
    "session": write_session,
}

if __name__ == "__main__":
    folder = HERE / "fixtures" / "8156e53"
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
