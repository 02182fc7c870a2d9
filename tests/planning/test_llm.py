"""The solver llm:MODEL, on a scripted server on the loopback interface."""

import json
import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet
import pytest
from csp_server import HANG, TRICKLE, completion, error, says
from small_tasks import roads_task

from sofai import sweep
from sofai.core import Outcome, Status
from sofai.errors import InputError
from sofai.pddl import loads
from sofai.pddl._internal import source_of
from sofai.planning import Planner
from sofai.planning.llm._options import LLM_OPTIONS

ROADS = "ab bc cd de ax xe"
TASK = roads_task(ROADS, "a", "e")
PLAN = ["(go a b)", "(go b c)", "(go c d)", "(go d e)"]
SHORTEST = ["(go a x)", "(go x e)"]
WRONG = [*PLAN[:2], "(go c e)"]
TOKENS = 1100  # what the server counts for each request


def answers(steps):
    return says("Let me think.\n<answer>\n" + "\n".join(steps) + "\n</answer>")


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    for path, text in zip(paths, source_of(TASK), strict=False):
        path.write_text(text)
    return paths


def planner(server, s1="llm:small", s2="none", improve="off", **options):
    return Planner(s1, s2, base_url=server and server.url, improve=improve, **options)


@pytest.mark.parametrize("system", [1, 2])
def test_a_valid_plan_in_the_first_round(serve, system):
    server = serve(answers(PLAN))
    solvers = {"s1": "none", f"s{system}": "llm:qwen3:8b"}
    result = planner(server, **solvers, temperature=0.5, seed=7).solve(TASK)
    assert (result.plan, result.solver, result.system) == (PLAN, "llm:qwen3:8b", system)
    assert (result.rounds, result.tokens, result.warnings) == (1, TOKENS, ())
    [request] = server.requests
    assert (request["model"], request["temperature"], request["seed"]) == ("qwen3:8b", 0.5, 7)
    assert "tools" not in request
    assert all(text in server.last_message(0) for text in source_of(TASK)[:2])


def test_each_kind_of_fault_gets_its_feedback(serve):
    script = [says("Hard to say."), says("(go a", finish="length"), answers(WRONG)]
    server = serve(*script, answers(PLAN[:3]), answers(PLAN))
    result = planner(server).solve(TASK)
    assert (result.plan, result.rounds, result.tokens) == (PLAN, 5, 5 * TOKENS)
    assert "holds no plan" in server.last_message(1)
    assert "cut off" in server.last_message(2)
    assert server.last_message(3).splitlines()[1:5] == [
        "- Step 3, (go c e), cannot be applied: it needs (road c e).",
        "The steps that apply make this true: (at c)",
        "They make this false: (at a)",
        "These goals are not reached before that step: (at e)",
    ]
    assert "does not reach (at e)" in server.last_message(4)


def test_steps_after_the_goal_that_do_not_apply_cost_no_round(serve):
    result = planner(serve(answers([*PLAN, "(go e a)"]))).solve(TASK)
    assert (result.plan, result.rounds) == (PLAN, 1)
    assert "step 5 cannot be applied" in str(result.trace)


@pytest.mark.parametrize(
    ("later", "options", "rounds", "ending"),
    [
        ([answers(["(go a e)"])], {"rounds": 2}, 2, "no round is left"),
        ([answers(WRONG)], {}, 2, "repeated an earlier attempt"),
        ([answers([f"(go a {place})"]) for place in "cde"], {}, 4, "got no further"),
        ([], {"max_tokens": 1200}, 1, "1200 tokens allows no more"),
        ([completion({"refusal": "No."})], {}, 2, "refused"),
        ([error(401, "Who are you?")], {}, 1, "answered 401"),
    ],
)
def test_the_search_completes_the_best_prefix_of_an_llm_that_stops(
    serve, later, options, rounds, ending
):
    result = planner(serve(answers(WRONG), *later), s2="search", **options).solve(TASK)
    assert (result.plan, result.solver, result.rounds) == (SHORTEST, "search", rounds)
    llm, search = result.trace.attempts
    assert ending in llm.note
    assert "completed a prefix of 2 steps" in search.note


def test_a_stronger_llm_starts_from_the_prefix_and_shares_the_tokens(serve, monkeypatch):
    monkeypatch.setenv("SOFAI_FAST_API_KEY", "key-of-the-small")
    small, large = serve(answers(WRONG)), serve(answers(PLAN))
    options = {"fast_base_url": small.url, "api_key": "key-of-the-large", "rounds": 1}
    result = planner(large, s2=["llm:large", "search"], **options).solve(TASK)
    assert (result.solver, result.rounds, result.tokens) == ("llm:large", 2, 2 * TOKENS)
    assert large.requests[0]["messages"][-2]["content"] == "<answer>\n(go a b)\n(go b c)\n</answer>"
    assert (small.keys, large.keys) == (["Bearer key-of-the-small"], ["Bearer key-of-the-large"])

    server = serve(answers(WRONG))
    result = planner(server, s2="llm:large", rounds=1, max_tokens=1200).solve(TASK)
    assert (result.status, len(server.requests)) == (Status.FAILED, 1)


def test_the_agent_improves_an_llms_plan_and_never_asks_it_for_a_cheaper_one(serve):
    server = serve(answers(PLAN))
    result = planner(server, s2="search", improve="full").solve(TASK)
    assert (result.plan, result.optimal) == (SHORTEST, True)
    server = serve(answers(PLAN))
    result = planner(server, s2="llm:large", improve="full").solve(TASK)
    assert (result.plan, len(server.requests)) == (PLAN, 1)


def test_a_failing_server_is_a_warning_even_if_the_search_succeeds(serve):
    result = planner(serve(error(404, "no such model")), s2="search").solve(TASK)
    assert result.status is Status.SOLVED
    assert result.trace.attempts[0].outcome is Outcome.CRASHED
    assert "llm:small: the LLM server answered 404: no such model" in result.warnings[0]


def test_an_llm_that_writes_no_plan_or_has_no_room(serve):
    result = planner(serve(says("No.")), rounds=1).solve(TASK)
    assert result.status is Status.FAILED
    assert "it wrote no plan in 1 round" in str(result.trace)
    server = serve()
    result = planner(server, context_tokens=300).solve(TASK)
    assert ("do not fit" in str(result.trace), server.requests) == (True, [])


@pytest.mark.parametrize("silence", [HANG, TRICKLE])
def test_the_deadline_holds_while_a_request_is_open(serve, silence):
    result = planner(serve(silence)).solve(TASK, 0.3)
    assert result.status is Status.TIMEOUT
    assert result.seconds < 10  # the request would stay open for 300 s


def test_a_stop_ends_an_open_request_and_keeps_the_prefix(serve):
    server, stop = serve(answers(WRONG), HANG), threading.Event()
    with ThreadPoolExecutor() as pool:
        solving = pool.submit(planner(server, min_correctness=0).solve, TASK, 200, stop=stop)
        while len(server.requests) < 2 and not solving.done():
            stop.wait(0.01)
        stop.set()
        result = solving.result(timeout=30)
    assert (result.status, result.plan) == (Status.PARTIAL, PLAN[:2])


def test_solved_problems_in_the_memory_are_examples(serve, tmp_path):
    near, far = roads_task(ROADS, "a", "c"), roads_task("pq", "p", "q")
    others = [roads_task("ab", "b", "a"), roads_task(ROADS, "a", "d", domain="other")]
    for task in (near, far, TASK, *others):
        Planner("none", "search", tmp_path).solve(task)

    def shown(**options):
        server = serve(answers(PLAN))
        planner(server, memory=tmp_path, send_memory=True, **options).solve(TASK)
        return server.last_message(0).split("An example of a problem:")[1:]

    first, second = shown(examples=5)
    assert source_of(far).problem in first
    assert f"{source_of(near).problem}\n\nIts plan:\n<answer>\n(go a b)\n(go b c)\n" in second
    assert shown(examples=1) == [second]
    assert shown(examples=0) == []


def test_a_server_is_shown_only_the_stored_problems_that_it_has_seen(serve, tmp_path):
    domain, near = source_of(TASK).domain, source_of(roads_task(ROADS, "a", "c")).problem
    first, second = serve(*[answers(PLAN)] * 3), serve(answers(PLAN))
    planner(first, s2="search", memory=tmp_path).solve(loads(domain, f"; told to one\n{near}"))
    local = Planner("cases", "search", tmp_path)
    for number in range(40):  # more than the candidates for examples
        local.solve(loads(domain, f"; private {number}\n{near}"))

    file = tmp_path / "run.jsonl"
    for server in (first, second):
        planner(server, memory=tmp_path, transcript=file).solve(TASK)
        assert source_of(TASK).problem in server.requests[-1]["messages"][1]["content"]
        assert "private" not in json.dumps(server.requests) + file.read_text()
    assert "told to one" in json.dumps(first.requests[-1])
    assert "told to one" not in json.dumps(second.requests)


def test_a_transcript_replays_its_problems_in_any_order(serve, tmp_path):
    file, other = tmp_path / "run.jsonl", roads_task("pq", "p", "q")
    server = serve(answers(WRONG), answers(PLAN), says("(go p q) ; secret-key"), *[says("No.")] * 2)
    recording = planner(server, transcript=file, rounds=2, api_key="secret-key")
    recorded = [recording.solve(task) for task in (TASK, other, TASK)]
    assert [result.status for result in recorded] == ["solved", "solved", "failed"]
    assert "secret-key" not in file.read_text()

    replay = planner(None, replay=file)
    for task, number in ((other, 1), (TASK, 0), (TASK, 2)):
        result, then = replay.solve(task), recorded[number]
        assert (result.plan, result.rounds, result.tokens) == (then.plan, then.rounds, then.tokens)
    assert "holds no reply" in replay.solve(roads_task("uv", "u", "v")).warnings[0]

    file.write_text(file.read_text().replace("(go p q)", "(go q p)"))
    assert planner(None, replay=file).solve(other).status is Status.FAILED


def test_a_pickled_planner_leaves_the_transcript_to_the_original(serve, tmp_path):
    file = tmp_path / "run.jsonl"
    original = planner(serve(answers(WRONG), answers(PLAN), answers(PLAN)), transcript=file)
    original.solve(TASK)
    recorded = file.read_text()
    assert pickle.loads(pickle.dumps(original)).solve(TASK).plan == PLAN
    assert file.read_text() == recorded


def test_a_planner_that_shares_an_llm_keeps_its_budget_and_transcript(serve, tmp_path):
    file = tmp_path / "run.jsonl"
    first = planner(serve(answers(PLAN), answers(WRONG), answers(PLAN)), transcript=file)
    first.solve(TASK)
    assert Planner(first.agent.s1, "none").solve(TASK).rounds == 2
    assert file.read_text().count('"event": "result"') == 2


def test_bad_settings(serve, files):
    server = serve()
    with pytest.raises(TypeError, match="unexpected keyword argument 'round'"):
        Planner(round=2)
    for options, message in [
        ({"server": None}, "needs a server"),
        ({"s1": "llm:"}, "name the model"),
        ({"rounds": 0}, "rounds must be over 0"),
        ({"fast_base_url": "localhost"}, "must look like"),
        ({"transcript": files[0]}, "not overwritten"),
        ({"replay": files[0]}, "no transcript of `sofai plan`"),
        ({"replay": files[0], "transcript": files[1]}, "a replay stores nothing"),
    ]:
        with pytest.raises(InputError, match=message):
            planner(**{"server": server} | options)


def test_the_command(serve, files, run_sofai, capsys):
    server = serve(answers(WRONG), error(401, "Who are you?"))
    llm = ["--s1", "llm:small", "--base-url", server.url, "--rounds", "1", "--json"]
    assert run_sofai("plan", *files, *llm, "--s2", "search", "--improve", "off") == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["plan"], printed["rounds"], printed["tokens"]) == (SHORTEST, 1, TOKENS)
    assert run_sofai("plan", *files, *llm, "--s2", "none") == 3

    assert run_sofai("plan", *files, "--rounds", "3") == 2
    assert "--rounds is for an LLM" in capsys.readouterr().err
    assert run_sofai("plan", *files, "--base-ulr", server.url) == 2
    assert "unrecognized arguments: --base-ulr" in capsys.readouterr().err

    run_sofai("plan", "--help")
    shown = capsys.readouterr().out
    flags = [name.replace("_", "-") for name, option in LLM_OPTIONS.items() if option.about.flag]
    assert [flag for flag in flags if f"--{flag} " not in shown] == []


def test_a_sweep_reports_rounds_and_tokens(serve, files, tmp_path):
    server = serve(*[answers(WRONG), answers(PLAN)] * 2)
    file = tmp_path / "sweep.toml"
    file.write_text(f"""
        seeds = [3, 4]
        [[suite]]
        domain = "domain.pddl"
        problems = ["problem.pddl"]
        [[config]]
        name = "llm"
        s1 = ["llm:small"]
        s2 = []
        base_url = "{server.url}"
        rounds = 2
    """)
    results = sweep.run(file, tmp_path / "out", workers=1)
    assert sorted(request["seed"] for request in server.requests) == [3, 3, 4, 4]
    rows = pyarrow.parquet.read_table(results).to_pylist()
    assert [(row["rounds"], row["tokens"]) for row in rows] == [(2, 2 * TOKENS)] * 2
    assert "2200.0" in str(sweep.report(tmp_path / "out"))


@pytest.mark.skipif("SOFAI_TEST_LLM_URL" not in os.environ, reason="SOFAI_TEST_LLM_URL is not set")
def test_a_real_local_llm_hands_over_to_the_search():
    folder = Path(__file__).parents[2] / "examples" / "blocksworld"
    budgets = {"context_tokens": 8192, "rounds": 2, "reply_tokens": 100}
    llm, url = "llm:HuggingFaceTB/SmolLM2-135M-Instruct", os.environ["SOFAI_TEST_LLM_URL"]
    real = Planner(llm, "search", base_url=url, **budgets)
    result = real.solve_files(folder / "domain.pddl", folder / "problem.pddl", 300)
    assert (result.status, result.solver, result.warnings) == (Status.SOLVED, "search", ())
    assert 1 <= result.rounds <= 2


def test_an_earlier_transcript_stays_until_an_llm_is_asked(serve, files, run_sofai, tmp_path):
    file = tmp_path / "run.jsonl"
    server = serve(answers(WRONG), answers(PLAN), answers(PLAN))
    llm = ["--s1", "llm:small", "--s2", "none", "--base-url", server.url, "--transcript", file]
    assert run_sofai("plan", *files, *llm) == 0
    earlier = file.read_text()
    assert run_sofai("plan", files[0], tmp_path / "typo.pddl", *llm) == 2
    assert file.read_text() == earlier
    assert run_sofai("plan", *files, *llm) == 0
    events = [json.loads(line).get("event") for line in file.read_text().splitlines()]
    assert events == [None, "exchange", "result"]
