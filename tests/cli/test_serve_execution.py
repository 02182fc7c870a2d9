"""`sofai serve` and `sofai plan`: the clock, schedules, dispatchers and alternatives."""

import json

import pytest
from clock_samples import BATTERY, ERRAND, errand
from serve_client import served
from small_tasks import roads_task

TEXTS = {"domain": ERRAND, "problem": errand().problem_text}
PLAN = ["0.000: (walk) [10.000]", "12.000: (buy) [5.000]"]
ROUTES = roads_task("az ab bz ac cd dz", "a", "z")


@pytest.fixture(scope="module")
def client():
    with served("--s2", "search") as started:
        yield started


def texts(steps):
    return [step["text"] for step in steps]


def test_a_clock_is_data(client):
    data = {"domain": BATTERY, "facts": ["(in-time)"], "values": {"(charge)": 20}}
    data |= {"goals": ["(delivered)"], "time": 100, "running": [["(recharge)", 90, 130]]}
    reply = client.ask({"op": "plan", "timed": [[200, ["not", "(in-time)"]]]} | data)
    assert reply["plan"] == ["130.002: (deliver) [60.000]"]
    reply = client.ask({"op": "plan", "timed": [[150, "(not (in-time))"]]} | data)
    assert reply["status"] == "unsolvable"


def test_one_request_absorbs_a_delay(client):
    news = {"after": {"plan": PLAN, "time": 4}, "replace": {"ends": {"(walk)": 14}, "add": None}}
    reply = client.ask({"op": "plan", "previous": PLAN, "schedule": True} | TEXTS | news)
    assert (reply["solver"], reply["plan"]) == ("repair", ["14.002: (buy) [5.000]"])
    assert reply["schedule"][0]["waits_for_running"] == ["(walk)"]


def test_a_later_task_comes_back_in_both_forms(client):
    later = client.ask({"op": "task", "after": {"plan": PLAN, "time": 4}} | TEXTS)
    assert (later["time"], later["running"]) == (4, [["(walk)", 0, 10]])
    text = {"problem": later.pop("problem")}
    for form in (text, later):
        assert client.ask({"op": "validate", "domain": ERRAND, "plan": PLAN[1:]} | form)["valid"]


def test_a_plan_is_dispatched_and_handed_over(client):
    def report(time, **event):
        return client.ask({"op": "report", "name": "day", "time": time} | event)

    reply = client.ask({"op": "dispatch", "name": "day", "plan": PLAN} | TEXTS)
    assert texts(reply["ready"]) == ["(walk)"]
    (walk,) = report(0, started="(walk)")["running"]
    assert (walk["text"], walk["may_end"]) == ("(walk)", True)
    reply = report(3, expect="(walk)", end=16)
    assert texts(reply["late"]) == ["(buy)"]
    assert "(shop-open)" in reply["threat"]

    report(13)
    task = {"dispatcher": "day", "replace": {"timed": []}}  # the shop stays open
    plan = client.ask({"op": "plan"} | task)["plan"]
    report(17, ended="(walk)")  # while the planner was at work
    reply = client.ask({"op": "dispatch", "name": "day", "plan": plan} | task)
    assert (texts(reply["ready"]), reply["threat"]) == (["(buy)"], None)
    report(18, started="(buy)")
    assert report(23, ended="(buy)")["done"]
    reply = client.ask({"op": "task", "dispatcher": "day"})
    assert (reply["history"], reply["remaining"]) == (["18.000: (buy) [5.000]"], [])


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"op": "report", "name": "nihgt"}, "did you mean 'night'"),
        ({"op": "report", "name": "night", "started": "(buy)"}, "needs (at-shop)"),
        ({"op": "report", "name": "night", "expect": "(walk)"}, "go together"),
        ({"op": "report", "name": "night", "started": "a", "ended": "a"}, "at most one of"),
        ({"op": "dispatch", "name": "night", "plan": PLAN[1:]} | TEXTS, "an invalid plan"),
        ({"op": "plan", "dispatcher": "night"} | TEXTS, "has its own task"),
        ({"op": "plan", "replace": {"end": {}}} | TEXTS, "did you mean 'ends'"),
        ({"op": "plan", "replace": {"failed": [3]}} | TEXTS, "step"),
        ({"op": "plan", "after": {"plan": PLAN}} | TEXTS, "'after' needs the field 'time'"),
        ({"op": "plan", "plans": 0} | TEXTS, "the number of plans must be"),
    ],
)
def test_a_mistake_leaves_the_dispatcher_as_it_was(client, request_, message):
    before = client.ask({"op": "dispatch", "name": "night", "plan": PLAN} | TEXTS)
    error = client.ask(request_)["error"]
    assert message in error
    assert "the server failed" not in error
    assert client.ask({"op": "report", "name": "night"}) == before


def test_the_server_gives_alternatives(client):
    task = {"domain": ROUTES.domain_text, "problem": ROUTES.problem_text}
    reply = client.ask({"op": "plan", "plans": 5} | task)
    assert [each["cost"] for each in (reply, *reply["alternatives"])] == [1, 2, 3]


def test_the_command_gives_alternatives(run_sofai, capsys, tmp_path):
    files = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    files[0].write_text(ROUTES.domain_text)
    files[1].write_text(ROUTES.problem_text)
    assert run_sofai("plan", *files, "--plans", 2, "--plan-file", tmp_path / "plan") == 0
    first, second = capsys.readouterr().out.split("; plan 2 of 2\n")
    plans = first, second, (tmp_path / "plan").read_text()
    assert [ROUTES.validate(plan).value for plan in plans] == [1, 2, 1]

    assert run_sofai("plan", *files, "--plans", 2, "--json", "--schedule") == 0
    (other,) = json.loads(capsys.readouterr().out)["alternatives"]
    assert [step["waits_for"] for step in other["schedule"]] == [[], [0]]
    assert run_sofai("plan", *files, "--schedule") == 2
