"""sofai.llm.Solver under the agent, on a scripted server. The LLM must double a number."""

import json
import re
import runpy
import time
from pathlib import Path

import pytest
from csp_server import HANG, error, says

from sofai import InputError, llm
from sofai.core import Agent, Budget, Judgement, Proposal

EXAMPLE = Path(__file__).parents[2] / "examples" / "graph_colouring.py"


def judge(number, answer, budget):
    note = "" if answer == 2 * number else f"{answer} is not twice {number}"
    return Judgement(answer, float(not note), note)


def doubler(server=None, model="small", **options):
    base_url = server and server.url
    return llm.Solver(model, "Double {}.".format, int, base_url=base_url, **options)


def doubles(request):
    return says(str(2 * int(re.search(r"Double (\d+)", str(request["messages"]))[1])))


def test_the_llm_hears_the_judge_s_note_and_what_could_not_be_read(serve):
    server = serve(says("7"), says("eight"), says("8"))
    decision = Agent(judge, s1=[doubler(server)]).solve(4)
    assert (decision.status, decision.answer, decision.solver) == ("solved", 8, "small")
    assert "Double 4." in server.last_message(0)
    assert "7 is not twice 4" in server.last_message(1)
    assert "cannot be read: ValueError" in server.last_message(2)


def test_a_strong_llm_gets_what_the_cheap_one_learnt(serve):
    cheap, strong = serve(says("7"), says("7")), serve(says("8"))
    decision = Agent(judge, s1=[doubler(cheap)], s2=[doubler(strong, "large")]).solve(4)
    assert (decision.solver, decision.system) == ("large", 2)
    assert "7 is not twice 4" in str(strong.requests[0]["messages"])


def test_the_rounds_are_limited(serve):
    server = serve(*(says(str(number)) for number in range(7)))
    assert Agent(judge, s1=[doubler(server, rounds=2)]).solve(4).status == "failed"
    assert len(server.requests) == 2


def test_tokens_are_paid_for_at_their_prices(serve):
    solver = doubler(serve(says("8", usage=(1000, 100))), input_price=2, output_price=10)
    assert Agent(judge, s1=[solver]).solve(4).money == pytest.approx(0.003)


def test_a_reply_may_be_only_as_long_as_the_money_allows(serve):
    server = serve(says("8", usage=(0, 5)))
    agent = Agent(judge, s1=[doubler(server, output_price=1000)])
    assert agent.solve(4, Budget(60, money=0.0001)).status == "failed"
    assert not server.requests
    assert agent.solve(4, Budget(60, money=1.0)).status == "solved"
    assert server.requests[0]["max_tokens"] <= 1000


def test_requests_that_are_under_way_together_keep_to_the_total(serve):
    def as_long_as_allowed(request):
        time.sleep(0.05)
        return says("8", usage=(0, request["max_tokens"]))

    solver = doubler(serve(*[as_long_as_allowed] * 8), output_price=100, reply_tokens=1000)
    total = Budget(60, money=0.25)
    decisions = Agent(judge, s2=[solver]).solve_all([4] * 8, total=total)
    assert total.money_spent <= 0.25 + 1e-9
    assert sum(decision.status == "solved" for decision in decisions) == 3


def test_one_long_reply_does_not_bar_an_llm_under_a_cap(serve):
    server = serve(says("8", usage=(0, 4000)), says("8", usage=(0, 5)))
    agent = Agent(judge, s2=[doubler(server, output_price=100)])
    agent.solve(4)
    assert agent.solve(4, Budget(60, money=0.1)).status == "solved"


def test_a_request_that_times_out_is_charged_for_its_prompt(serve):
    solver = doubler(serve(HANG), input_price=1000)
    assert Agent(judge, s1=[solver]).solve(4, 0.5).money > 0


def test_printing_the_options_shows_no_secret():
    solver = llm.Solver("m", base_url="http://me:secret1@localhost:1/v1", api_key="secret2")
    assert "secret" not in repr(solver.options)


def test_parse_can_state_a_confidence(serve):
    solver = llm.Solver("m", str, lambda text: Proposal(8, 0.9), base_url=serve(says("8")).url)
    assert Agent(judge, s1=[solver]).solve(4).trace.attempts[0].confidence == 0.9


@pytest.mark.parametrize(("reply", "outcome"), [(HANG, "timeout"), (error(401, "no"), "crashed")])
def test_a_server_that_fails_is_told_of_in_the_trace(serve, reply, outcome):
    decision = Agent(judge, s1=[doubler(serve(reply))]).solve(4, 1 if reply == HANG else 60)
    assert decision.trace.attempts[0].outcome == outcome


def test_problems_solved_at_once_replay_in_any_order_and_no_key_is_stored(serve, tmp_path):
    file, key = tmp_path / "run.jsonl", "sk-madeupmadeupmadeupmadeup"
    recorded = doubler(serve(*[doubles] * 4), transcript=file, api_key=key)
    first = Agent(judge, s2=[recorded]).solve_all([1, 2, 3, 4])
    again = Agent(judge, s2=[doubler(replay=file)]).solve_all([4, 3, 2, 1])
    assert [each.answer for each in first] == [each.answer for each in again][::-1] == [2, 4, 6, 8]
    header = json.loads(file.read_text().splitlines()[0])
    assert (header["format"], header["version"]) == ("sofai-llm-transcript", 1)
    assert key not in file.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a server"),
        ({"base_url": "localhost"}, "must look like"),
        ({"input_price": -1}, "a price must be"),
        ({"prompt": "Double it."}, "prompt must be a function"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        llm.Solver("small", **options)


def test_the_example_colours_every_graph(serve, monkeypatch):
    server = serve(*[says("Let me see.\nR R R R R")] * 200)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    example = runpy.run_path(str(EXAMPLE))
    decisions = [example["agent"].solve(graph) for graph in example["problems"]]
    assert {decision.status for decision in decisions} == {"solved"}
    assert re.search(r"nodes \d and \d are both R", server.last_message(1))
    assert len(EXAMPLE.read_text().splitlines()) < 60
