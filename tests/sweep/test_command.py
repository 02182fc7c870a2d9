"""Configurations that run any program as their planner."""

import json
import sys

import psutil
import pytest
from timed_samples import BAKERY, BEST_PLAN

from sofai import InputError, pddl, sweep
from sofai.planning import Planner
from sofai.planning.domains import domain_text, generate

TASK = pddl.loads(domain_text("ferry"), generate("ferry", 3))


@pytest.fixture(scope="module")
def plan():
    return Planner([], "search").solve(TASK).plan


def config(lab, name, plan, code, *arguments):
    """A planner in a script beside the sweep file. It knows a `good` plan and a `longer` one."""
    sail = next(step for step in plan if step.startswith("(sail"))
    _, origin, target = sail.strip("()").split()
    at = plan.index(sail)
    longer = [*plan[:at], sail, f"(sail {target} {origin})", *plan[at:]]
    head = "import os, subprocess, sys, time\nfrom pathlib import Path\n"
    head += f"good, longer = {'~'.join(plan)!r}, {'~'.join(longer)!r}\n".replace("~", "\\n")
    (lab.folder / f"{name}.py").write_text(head + code)
    command = json.dumps(["{python}", "-S", f"{name}.py", *arguments])
    return f'[[config]]\nname = "{name}"\ncommand = {command}\n'


def test_placeholders_are_arguments_and_no_shell_reads_them(lab, plan):
    code = (
        f"seen = Path({str(lab.folder / 'seen')!r})\n"
        "seen.write_text('\\n'.join([os.getcwd(), *sys.argv[3:]]))\n"
        "assert '(domain' in Path(sys.argv[1]).read_text()\n"
        "assert '(problem' in Path(sys.argv[2]).read_text()\n"
        "Path(sys.argv[3]).write_text(good.upper() + '\\n; cost = 1')\n"
        "print('Expanded 12 state(s).')"
    )
    files = ("{domain}", "{problem}", "{plan}")
    arguments = (*files, "--limit={time_limit}s", "{seed}", "$HOME; {x} *")
    head = "time_limit = 30\nseeds = [7]\n"
    lab.write(head + lab.ferry("") + config(lab, "mine", plan, code, *arguments))
    sweep.run(lab.file, lab.out, workers=1)
    (row,) = lab.rows()
    assert (row["status"], row["plan"], row["cost"]) == ("solved", plan, len(plan))
    assert (row["expansions"], row["failure"], row["error"]) == (12, None, None)
    assert 0 < row["first_seconds"] <= row["seconds"]
    folder, _, *others = (lab.folder / "seen").read_text().split("\n")
    assert others == ["--limit=30s", "7", "$HOME; {x} *"]
    assert not (lab.folder / folder).exists()


def test_a_timed_plan_is_recorded_with_its_own_times_and_cost(lab, plan):
    close = [line.replace("5.002", "5.001") for line in BEST_PLAN]
    domain, problem = (json.dumps(str(path)) for path in BAKERY)
    suite = f"[[suite]]\ndomain = {domain}\nproblems = {problem}\n"
    code = f"Path('plan').write_text('\\n'.join({close}))"
    lab.write("time_limit = 30\n" + suite + config(lab, "mine", plan, code))
    sweep.run(lab.file, lab.out, workers=1)
    (row,) = lab.rows()
    assert (row["plan"], row["cost"]) == (close, 48)


def test_the_last_plan_counts_and_each_failure_is_named(lab, plan):
    planners = {
        "anytime": "Path('plan.9').write_text(longer); time.sleep(0.5)\n"
        "Path('plan.10').write_text(good)",
        "wrong": "Path('plan').write_text(good); Path('plan.1').write_text('(fly)')",
        "short": "Path('plan').write_text(good.rsplit('\\n', 1)[0])",
        "binary": "Path('plan').write_bytes(bytes(range(256)))",
        "silent": "",
        "broken": "sys.exit('no licence')",
        "greedy": "ballast = b'x' * (200 << 20); time.sleep(60)",
    }
    configs = "".join(config(lab, name, plan, code) for name, code in planners.items())
    sweep.run(lab.write("memory_limit = 100\n" + lab.ferry("") + configs), lab.out, workers=1)
    rows = {row["config"]: row for row in lab.rows()}
    assert {name: (row["status"], row["failure"], row["plan"]) for name, row in rows.items()} == {
        "anytime": ("solved", None, plan),
        "wrong": ("invalid", "invalid plan", None),
        "short": ("invalid", "invalid plan", None),
        "binary": ("invalid", "invalid plan", None),
        "silent": ("failed", "gave up", None),
        "broken": ("failed", "error", None),
        "greedy": ("failed", "out of memory", None),
    }
    assert rows["anytime"]["first_seconds"] < rows["anytime"]["seconds"]
    assert rows["wrong"]["error"].startswith("the plan is invalid: Step 1")
    assert rows["broken"]["error"].endswith("ended with status 1: no licence")
    assert rows["greedy"]["peak_memory"] > 100 > rows["anytime"]["peak_memory"] > 1


def test_a_failed_command_keeps_the_end_of_its_output(lab, plan):
    planners = {
        "solves": "print('found'); Path('plan').write_text(good)",
        "crashes": "print('.' * 9000, flush=True); sys.exit('first\\nlast')",
        "silent": "",
    }
    configs = "".join(config(lab, name, plan, code) for name, code in planners.items())
    slow = json.dumps(["sh", "-c", "echo translating; sleep 60"])
    configs += f'[[config]]\nname = "slow"\ntime_limit = 1\ncommand = {slow}\n'
    sweep.run(lab.write(lab.ferry("") + configs), lab.out, workers=1)
    solves, crashes, silent, slow = (row["output"] for row in lab.rows())
    assert (solves, silent, slow) == (None, None, "translating\n")
    assert crashes == "." * 3988 + "\nfirst\nlast\n"


def test_no_key_that_a_command_prints_is_stored_or_shown(lab, plan, monkeypatch):
    variables = {
        "OPENAI_API_KEY": "ZebraQuartzMeadow0123456789",
        "hf_token": "Walnut77",
        "LAB": "Falcon-Ember-42",
        "MY_SERVER": "https://me:Gl%40cier9@host/v1",
    }
    for name, value in (variables | {"TOKENIZERS_PARALLELISM": "false"}).items():
        monkeypatch.setenv(name, value)
    planners = {
        "prints": f"for name in {[*variables, 'TOKENIZERS_PARALLELISM']}: print(os.environ[name])\n"
        "print('Gl@cier9', sys.argv[1][-9:], 'Bearer', 'noreH'[::-1] * 3, flush=True)\n"
        "sys.exit('cut short: ' + os.environ['OPENAI_API_KEY'][:14])",
        "writes": "Path('plan').write_text(f\"({os.environ['OPENAI_API_KEY']})\")",
    }
    url = "http://host/?key=Juniper55"
    configs = "".join(config(lab, name, plan, code, url) for name, code in planners.items())
    configs += '[[config]]\nname = "llm"\ns2 = "llm:m"\nbase_url = "http://127.0.0.1/v1"\n'
    lab.write('api_keys = { "http://127.0.0.1/v1" = "LAB" }\n' + lab.ferry("") + configs)
    sweep.run(lab.file, lab.out, workers=1, only=planners)
    prints, writes = lab.rows()
    assert prints["output"].splitlines() == [
        *["[key]"] * 3,
        "https://host/v1",
        "false",
        "[key] [key] Bearer [key]",
        "cut short: [key]",
    ]
    assert "[key]" in writes["error"]
    report = sweep.report(lab.out)
    stored = [(lab.out / name).read_text() for name in ("rows.jsonl", "sweep.json", "report.html")]
    everything = " ".join([*stored, str(report), str(lab.rows())]).lower()
    for secret in ("zebraquartz", "walnut77", "falcon-", "cier9", "juniper55", "heronheron"):
        assert secret not in everything


def test_a_planner_is_killed_at_the_limit_and_its_whole_plans_count(lab, plan):
    (lab.folder / "plan.txt").write_text("\n".join(plan))
    anytime = ["sh", "-c", 'cp "$0" plan.1; echo "(sai" > plan.2; sleep 60', "plan.txt"]
    wrong = ["sh", "-c", 'cp "$0" plan.1; echo "(sail)" > plan.2; sleep 60', "plan.txt"]
    lab.write(
        f"time_limit = 1\n{lab.ferry('')}"
        f'[[config]]\nname = "anytime"\ncommand = {json.dumps(anytime)}\n'
        f'[[config]]\nname = "wrong"\ncommand = {json.dumps(wrong)}\n'
        '[[config]]\nname = "slow"\ncommand = ["sleep", "60"]\n'
    )
    sweep.run(lab.file, lab.out, workers=2)
    anytime, wrong, slow = lab.rows()
    assert wrong["status"] == "invalid"
    assert (anytime["status"], anytime["plan"]) == ("solved", plan)
    assert (slow["status"], slow["failure"], slow["error"]) == ("timeout", "out of time", None)
    assert 0.9 < slow["seconds"] < 30


def test_no_planner_outlives_a_killed_sweep(lab, plan):
    lab.gates.mkdir()
    code = (
        "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        f"Path({str(lab.gates)!r}, str(child.pid)).touch()\n"
        "time.sleep(60)"
    )
    lab.write(lab.ferry("") + config(lab, "mine", plan, code))
    driver = lab.start_sweep("--workers", 1)
    daemon = lab.waiting()
    planner = psutil.Process(daemon.ppid())
    driver.kill()
    lab.until(lambda: lab.gone(daemon) and lab.gone(planner))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can reset a process's peak")
def test_our_own_runs_have_their_peak_memory_and_expansions(lab, faults):
    search = '[[config]]\nname = "search"\ns1 = []\ns2 = ["search"]\n'
    sweep.run(lab.write(lab.ferry("spike", "") + search), lab.out, workers=1)
    large, small = lab.rows()
    assert large["peak_memory"] > small["peak_memory"] + 150
    assert small["expansions"] > 0
    assert 0 < small["first_seconds"] <= small["seconds"]


@pytest.mark.parametrize(
    ("changed", "message"), [("mine.sh", "the program"), ("plan.txt", "file plan.txt")]
)
def test_a_folder_is_refused_once_the_program_or_its_file_changes(lab, plan, changed, message):
    (lab.folder / "plan.txt").write_text("\n".join(plan))
    (lab.folder / "mine.sh").write_text('#!/bin/sh\ncp "$1" plan\ndate >> "$2"\n')
    (lab.folder / "mine.sh").chmod(0o755)
    command = json.dumps(["./mine.sh", "plan.txt", str(lab.folder / "log")])
    lab.write(f'{lab.ferry("")}[[config]]\nname = "mine"\ncommand = {command}\n')
    for _ in range(2):
        sweep.run(lab.file, lab.out, workers=1)
    assert [row["status"] for row in lab.journal()] == ["solved"]

    (lab.folder / changed).write_text("#!/bin/sh\nexit 1\n")
    with pytest.raises(InputError, match=f"{message} has changed"):
        sweep.run(lab.file, lab.out, workers=1)
    sweep.run(lab.file, lab.out, workers=1, discard="mine")
    assert lab.rows()[0]["status"] != "solved"


def test_a_folder_without_digests_resumes_and_watches_the_program_from_then_on(lab, plan):
    lab.write(lab.ferry("") + config(lab, "mine", plan, "Path('plan').write_text(good)"))
    sweep.run(lab.file, lab.out, workers=1)
    manifest = json.loads((lab.out / "sweep.json").read_text())
    facts = manifest["parts"]["config 'mine'"]
    del facts["the program"], facts["the command's file mine.py"]
    (lab.out / "sweep.json").write_text(json.dumps(manifest))
    sweep.run(lab.file, lab.out, workers=1)
    assert len(lab.journal()) == 1
    config(lab, "mine", plan, "")
    with pytest.raises(InputError, match=r"mine\.py has changed"):
        sweep.run(lab.file, lab.out, workers=1)
