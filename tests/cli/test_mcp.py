"""`sofai mcp`, through the SDK's own client."""

import asyncio
import json
import os
import re
import sys

import psutil
import pytest
from library_task import DOMAIN, PROBLEM, changed
from small_tasks import pigeons_task
from timed_samples import BAKERY

from sofai import _extras
from sofai.pddl import loads

mcp = pytest.importorskip("mcp")

TEXTS = {"domain": DOMAIN, "problem": PROBLEM}
COUNTER = {
    "domain": """(define (domain counter) (:predicates (at ?a) (next ?a ?b))
      (:action advance :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
        :effect (and (not (at ?a)) (at ?b))))""",
    "problem": "(define (problem far) (:objects {}) (:init (at n0) {}) (:goal (at n600)))".format(
        " ".join(f"n{n}" for n in range(601)), " ".join(f"(next n{n} n{n + 1})" for n in range(600))
    ),
}
LONGEST_RESULT = 6000


class Session:
    """One server for all tests. The client has to be entered and left by one task."""

    def __init__(self):
        self.runner = asyncio.Runner()
        self._opened, self._closing = asyncio.Event(), asyncio.Event()
        others = psutil.Process().children()
        self._keeper = self.runner.get_loop().create_task(self._keep_open())
        self.runner.run(asyncio.wait_for(self._opened.wait(), 120))
        [self.process] = [each for each in psutil.Process().children() if each not in others]

    async def _keep_open(self):
        arguments = ["-m", "sofai", "mcp", "--s2", "search", "--practice", "off", "--threads", "1"]
        server = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env=dict(os.environ)
        )
        async with mcp.Client(server) as self.client:
            self._opened.set()
            await self._closing.wait()

    def call(self, tool, fails=False, **arguments):
        result = self.runner.run(self.client.call_tool(tool, arguments))
        [content] = result.content
        assert result.is_error == fails, content.text
        assert len(content.text) < LONGEST_RESULT
        return content.text

    def close(self):
        self._closing.set()
        self.runner.get_loop().run_until_complete(self._keeper)
        self.runner.close()


@pytest.fixture(scope="module")
def session():
    opened = Session()
    yield opened
    opened.close()


@pytest.mark.smoke
def test_the_tools_are_few_and_short(session):
    tools = session.runner.run(session.client.list_tools()).tools
    assert [tool.name for tool in tools] == ["check", "plan", "validate", "step"]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert len(json.dumps([(tool.description, tool.input_schema) for tool in tools])) < 4000


def test_check_quotes_the_text_of_each_finding(session):
    assert session.call("check", **TEXTS) == session.call("check", domain=DOMAIN) == "No findings."
    domain, problem = changed(("(robot-in ?to)", "(robot-in ?t)"), ("(shelved atlas)", "(shelved)"))
    assert session.call("check", domain=domain, problem=problem).splitlines() == [
        "error in the domain, line 8, at `?t`: undeclared variable '?t'; did you mean '?to'?",
        "error in the problem, line 10, at `(shelved)`: 'shelved' takes 1 argument, not 0",
    ]


def test_a_plan_can_be_validated_as_it_is_given(session):
    heading, *steps = session.call("plan", **TEXTS, best=True).splitlines()
    assert heading == "Status: solved. Steps: 6. Cost: 6, which is optimal."
    verdict = session.call("validate", **TEXTS, plan="\n".join(steps))
    assert verdict == "The plan is valid. Its cost is 6."
    verdict = session.call("validate", **TEXTS, plan="\n".join(steps[1:]))
    assert "Step 2, (shelve atlas maps), cannot be applied: it needs (carried atlas)." in verdict


def test_no_plan_comes_with_its_reason(session):
    _, problem = changed(("(robot-in lobby) (empty)", "(robot-in lobby)"))
    text = session.call("plan", domain=DOMAIN, problem=problem)
    assert text.startswith("No plan: unsolvable.\nThe goals")


def test_a_long_plan_comes_in_pages(session):
    steps, from_step = [], 1
    while from_step:
        text = session.call("plan", **COUNTER, from_step=from_step)
        steps += [line for line in text.splitlines() if line.startswith("(")]
        from_step = int(found[1]) if (found := re.search(r"from_step=(\d+)", text)) else None
    assert len(steps) == 600
    assert loads(*COUNTER.values()).validate(steps).valid


def test_stepping(session):
    text = session.call("step", **TEXTS, steps="(collect atlas lobby)\n(shelve atlas lobby)")
    assert text.startswith("Steps taken: 1. The next one fails. The step, (shelve atlas lobby),")
    assert "The last step deleted: (empty) (lies-in atlas lobby)" in text
    assert "Unmet goals: (shelved atlas) (shelved odyssey)" in text
    assert "Applicable: (go lobby lobby) (go lobby maps) (go lobby poetry)" in text
    assert "more, so narrow the list" in session.call("step", **COUNTER)
    assert session.call("step", **COUNTER, containing="N600").endswith("Facts: (next n599 n600)")


def test_stepping_with_time(session):
    texts = dict(zip(TEXTS, (path.read_text() for path in BAKERY), strict=True))
    _, *steps = session.call("plan", **texts).splitlines()
    assert "\nRunning: (" in session.call("step", **texts, steps=steps[0])
    at_the_last_start = session.call("step", **texts, steps="\n".join(steps))
    assert "The goal holds once the running steps are over." in at_the_last_start


def test_bad_input_is_an_error_that_names_its_cause(session):
    text = session.call("check", fails=True, domain=str(BAKERY[0]))
    assert "domain must be PDDL text. This server reads no files." in text
    assert "never closed" in session.call("plan", fails=True, domain=DOMAIN, problem="(define")
    assert "above 0" in session.call("plan", fails=True, **TEXTS, time_limit=0)
    assert "no long plan" in session.call("plan", fails=True, **TEXTS, from_step=3)


def test_a_cancelled_call_stops_its_search(session):
    pigeons = pigeons_task(16)
    endless = {"domain": pigeons.domain_text, "problem": pigeons.problem_text, "time_limit": 300}

    async def cpu_in(seconds):
        before = session.process.cpu_times().user
        await asyncio.sleep(seconds)
        return session.process.cpu_times().user - before

    async def cancel_a_search():
        call = asyncio.ensure_future(session.client.call_tool("plan", endless))
        while sum([await cpu_in(0.1) for _ in range(3)]) < 0.05:
            pass
        other = await session.client.call_tool("check", TEXTS)
        assert not other.is_error and not call.done()
        call.cancel()
        while await cpu_in(1) > 0.01:
            pass

    session.runner.run(asyncio.wait_for(cancel_a_search(), 60))
    assert session.call("plan", **TEXTS).startswith("Status: solved")


def test_without_the_extra_it_says_what_to_install(run_sofai, capsys, monkeypatch):
    monkeypatch.setattr(_extras, "is_installed", lambda module: False)
    assert run_sofai("mcp") == 2
    assert "pip install '.[mcp]'" in capsys.readouterr().err
