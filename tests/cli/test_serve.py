"""`sofai serve`, as a client sees it."""

import json
import os
import signal
import subprocess
import sys

import pytest
from serve_client import COMMAND, served
from small_tasks import pigeons_task
from warehouses import DOMAIN, warehouse

from sofai.cli._serve.server import MOST_LINE_BYTES
from sofai.planning import Planner

TASK = warehouse(["(robot_at r0 a0)", "(free r0)", "(tote_at t0 a2)"], ["(tote_at t0 a0)"])
TEXTS = {"domain": DOMAIN, "problem": TASK.problem_text}
DATA = {
    "objects": TASK.objects,
    "facts": [fact[1:-1].split() for fact in TASK.initial_state.facts],
    "values": TASK.initial_state.values,
    "goals": TASK.goals,
    "metric": "minimize (total-cost)",
}
PIGEONS = pigeons_task(16)
ENDLESS = {"op": "plan", "domain": PIGEONS.domain_text, "problem": PIGEONS.problem_text}
ENDLESS["time_limit"] = 300


@pytest.fixture(scope="module")
def client():
    with served("--s2", "search") as started:
        yield started


def test_a_plan_has_the_fields_of_the_command(client):
    reply = client.ask({"id": 1, "op": "plan", "time_limit": 60} | TEXTS)
    own = Planner(s2="search", improve="off").solve(TASK).to_json()
    assert reply.keys() == {"id", "problem", "warnings", *own}
    assert (reply["id"], reply["status"], reply["plan"]) == (1, "solved", own["plan"])


def test_a_reply_names_the_worker_behind_the_plan_and_the_shares(client):
    reply = client.ask({"op": "plan", "time_limit": 60} | TEXTS)
    (attempt,) = [event for event in reply["trace"] if event.get("solver") == "search"]
    assert attempt["worker"] == "lookahead"
    assert {"grounding", "lookahead"} <= attempt["shares"].keys()
    assert sum(attempt["shares"].values()) == pytest.approx(1)


def test_a_named_domain_a_problem_as_data_and_a_repair(client):
    reply = client.ask({"id": "a", "op": "domain", "name": "store", "domain": DOMAIN})
    assert reply == {"id": "a", "name": "store", "warnings": []}
    request = {"op": "plan", "domain": "store", "previous": None} | DATA
    plan = client.ask(request)["plan"]
    assert client.ask(request | {"previous": plan})["solver"] == "previous"
    blocked = {"domain": "store"} | DATA | {"facts": [*DATA["facts"], "(blocked a1)"]}
    verdict = client.ask({"op": "validate", "plan": plan} | blocked)
    assert (verdict["valid"], verdict["failed_literals"]) == (False, ["(not (blocked a1))"])
    reply = client.ask({"op": "plan", "previous": plan} | blocked)
    assert reply["solver"] == "repair"
    assert TASK.replace(add=["(blocked a1)"]).validate(reply["plan"]).valid
    assert "did you mean 'store'" in client.ask(request | {"domain": "stor"})["error"]


def test_check(client):
    def severities(request):
        findings = client.ask({"op": "check"} | request)["findings"]
        return {finding["severity"] for finding in findings} - {"note"}

    assert severities({"domain": DOMAIN}) == set()
    assert severities({"domain": DOMAIN[:-3]}) == {"error"}
    assert severities({"domain": DOMAIN} | DATA | {"goals": ["(tote_at t1 a0)"]}) == {"warning"}


def test_better_plans_come_as_they_are_found(client):
    plan = client.ask({"op": "plan"} | TEXTS)["plan"]
    request = {"id": 2, "op": "plan", "improve": "full", "stream": True} | TEXTS
    client.send(request | {"previous": [*plan, "(move r0 a0 a1)"]})
    replies = [client.receive()]
    while replies[-1].get("more"):
        replies.append(client.receive())
    costs = [reply["cost"] for reply in replies]
    assert costs[0] > costs[-1]
    assert costs[:-1] == sorted(set(costs), reverse=True)
    assert {reply["id"] for reply in replies} == {2}
    assert replies[-1]["optimal"]


def test_a_long_request_holds_up_no_other_and_can_be_cancelled(client):
    client.send(ENDLESS | {"id": "long"})
    assert client.ask({"id": "short", "op": "plan"} | TEXTS)["id"] == "short"
    client.send({"id": 3, "op": "cancel", "target": "long"})
    replies = {reply["id"]: reply for reply in (client.receive(), client.receive())}
    assert replies[3]["cancelled"]
    assert replies["long"]["status"] == "timeout"
    assert not client.ask({"op": "cancel", "target": "long"})["cancelled"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"plan please", "not JSON"),
        (b'{"op": "version", "id": NaN}', "not JSON"),
        (b"\xff\xfe{\x00", "not JSON in UTF-8"),
        pytest.param(b"[" * 100_000, "not JSON", id="nested"),
        pytest.param(b" " * MOST_LINE_BYTES + b"[1, 2]", "over the limit", id="oversized"),
        (b"[1]", "a JSON object"),
        ({"op": "solve"}, "one of plan, validate"),
        ({"op": ["plan"]}, "one of plan, validate"),
        ({"op": "version", "version": 2}, "version 1 of the protocol"),
        ({"op": "version", "id": [1]}, "'id' must be"),
        ({"op": "cancel"}, "needs the field 'target'"),
        ({"op": "plan", "domain": DOMAIN}, "needs 'problem'"),
        ({"op": "plan", "timelimit": 1} | TEXTS, "did you mean 'time_limit'"),
        ({"op": "plan", "time_limit": "1"} | TEXTS, "must be a number"),
        ({"op": "plan", "time_limit": -1} | TEXTS, "above 0"),
        ({"op": "plan", "improve": "yes"} | TEXTS, "off, auto or full"),
        ({"op": "plan", "goals": []} | TEXTS, "either"),
        ({"op": "plan", "previous": [1]} | TEXTS, "list of steps"),
        ({"op": "plan"} | TEXTS | {"domain": "domain.pddl"}, "takes PDDL text"),
        ({"op": "plan"} | TEXTS | {"problem": "(define"}, "<problem>:1:1"),
        ({"op": "plan", "domain": DOMAIN, "goals": ["(fre r0)"]}, "did you mean 'free'"),
    ],
)
def test_a_bad_line_gets_an_error_and_the_server_goes_on(client, line, message):
    assert message in client.ask(line)["error"]
    assert client.ask(b'\n\xef\xbb\xbf{"op": "version"}\r')["version"] == 1


def test_it_answers_everything_and_then_ends_with_its_input():
    lines = [json.dumps({"id": number, "op": "plan"} | TEXTS) for number in range(30)]
    done = subprocess.run(
        [*COMMAND, "--s2", "search"], input="\n".join(lines), capture_output=True, text=True
    )
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert {reply["id"]: reply["status"] for reply in replies} == dict.fromkeys(range(30), "solved")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_closed_input_is_named():
    done = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *COMMAND], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == "sofai: cannot read the requests: the input is closed\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it aims a signal at one thread")
def test_it_ends_on_a_signal_that_a_worker_receives():
    psutil = pytest.importorskip("psutil")
    with served("--s1", "none", "--s2", "search", "--workers", "1") as client:
        client.send(ENDLESS)
        client.ask({"op": "version"})
        with pytest.raises(subprocess.TimeoutExpired):
            client.process.wait(0.3)
        worker = psutil.Process(client.process.pid).threads()[-1]
        os.kill(worker.id, signal.SIGTERM)
        assert client.process.wait(20) == 130


@pytest.mark.parametrize("ending", ["the client leaves", "SIGTERM"])
def test_it_ends_at_once_and_leaves_no_child(ending):
    psutil = pytest.importorskip("psutil")
    pytest.importorskip("up_fast_downward")
    with served("--s1", "none", "--s2", "fd", "--workers", "1") as client:
        client.send(ENDLESS)
        server = psutil.Process(client.process.pid)
        while not (children := server.children(recursive=True)):
            with pytest.raises(subprocess.TimeoutExpired):
                client.process.wait(0.05)
        if ending == "SIGTERM":
            client.process.send_signal(signal.SIGTERM)
            assert client.receive()["status"] == "timeout"
        else:
            client.process.stdout.close()
            client.process.stdin.close()
        assert client.process.wait(60) == (130 if ending == "SIGTERM" else 1)
    _, alive = psutil.wait_procs(children, 5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("input_ends", [False, True])
@pytest.mark.parametrize("fields", [{"op": "version"}, {"op": "validate", "plan": [], **TEXTS}])
def test_sigterm_ends_it_while_the_client_reads_nothing(fields, input_ends):
    with served("--s1", "none") as client:
        client.send(fields | {"id": "longer than a pipe holds " * 100_000})
        if input_ends:
            client.process.stdin.close()
        assert os.read(client.process.stdout.fileno(), 1) == b"{"
        client.process.send_signal(signal.SIGTERM)
        assert client.process.wait(30) == 130


def test_stepping_gives_the_state_before_the_first_step_that_fails(client):
    first = TASK.applicable_actions(TASK.initial_state)[0]
    state = TASK.apply(TASK.initial_state, first)
    reply = client.ask({"op": "step", "plan": [first, first, first]} | TEXTS)
    assert (reply["taken"], reply["is_goal"], reply["unmet_goals"]) == (1, False, TASK.goals)
    assert reply["reason"].startswith(f"The step, {first}, cannot be applied")
    assert reply["facts"] == sorted(state.facts)
    assert reply["added"] == sorted(state.facts - TASK.initial_state.facts)
    assert reply["applicable"] == TASK.applicable_actions(state)
