import json
from itertools import product

import pytest
from csp_models import FAULTY, HARD_CODED, QUEENS, RETURN, SCRIPT, after_rows, edit, queens
from csp_server import block, calls, error, says

from sofai import InputError, csp
from sofai.csp import _prompt as prompt
from sofai.csp._libraries import PYCHOCO
from sofai.csp._libraries.choco import prompt as choco_prompt

UNPOSTED = FAULTY["unposted"][1]
REVISED = edit(QUEENS, "No two queens share a row", "Jede Zeile hat eine Dame")


def different_failures(count):
    return [block(after_rows(f"model.invented_{i}()")) for i in range(count)]


def test_first_try(solve):
    result, server = solve(calls(QUEENS))
    assert (result.status, result.solver, result.system) == ("solved", "repair", 2)
    assert (result.model, result.instance, len(result.solutions)) == (QUEENS, {"n": 8}, 92)
    assert (result.rounds, result.messages, result.tool_calls, result.tokens) == (1, 3, 1, 1100)
    assert (server.requests[0]["temperature"], server.requests[0]["seed"]) == (0, 0)
    assert server.last_message(0).count('{"n": ') == 2


@pytest.mark.parametrize(
    ("fault", "send"),
    [
        *product(("missing colon", "Java name", "unposted", "bounds reversed"), [calls]),
        *product(("floods", "returns None", "over-constrained"), [calls]),
        *product(("missing argument", "undefined name", "hoards", "dies"), [block]),
        *product(("rows from 0", "free helper variable", "hard-coded"), [block]),
    ],
)
def test_each_repair_path(solve, send, fault):
    _, source, _, words = FAULTY[fault]
    result, server = solve(send(source), send(QUEENS))
    assert (result.status, result.rounds, result.messages) == ("solved", 2, 5)
    assert words in server.last_message(1)
    said, answer = server.requests[1]["messages"][-2:]
    if send is calls:
        assert answer["tool_call_id"] == said["tool_calls"][0]["id"] == "call_7"
    else:
        assert (said["role"], answer["role"]) == ("assistant", "user")


def test_a_hang_is_repaired(solve):
    result, server = solve(block(after_rows("while n: pass")), block(QUEENS), instance_limit=2)
    assert result.status == "solved"
    assert "time limit of 2 s" in server.last_message(1)


def test_a_made_up_answer_is_never_shown(solve):
    result, server = solve(says("Solutions: [1, 5, 8, 6, 3, 7, 2, 4]"), block(HARD_CODED), rounds=2)
    assert (result.status, result.model, result.solutions) == ("failed", None, None)
    assert "held no model" in server.last_message(1)
    assert "in 2 rounds" in result.feedback


def test_a_model_must_use_the_solver_and_read_the_instance(solve):
    plain = (
        "def solve(instance, p=()):\n    n = instance['n']\n    if len(p) == n: return [p]\n"
        "    free = [r for r in range(1, n + 1)\n"
        "            if all(abs(r - q) not in (0, len(p) - i) for i, q in enumerate(p))]\n"
        "    return [s for r in free for s in solve(instance, (*p, r))]"
    )
    result, server = solve(block(plain), block(edit(SCRIPT, "n = 8", "n = 4 + 4")), block(SCRIPT))
    assert "never runs a Choco search" in server.last_message(1)
    assert "has its data written in" in server.last_message(2)
    assert result.status == "solved"


@pytest.mark.parametrize("line", ["if n == 7: return []", "assert n != 7, instance"])
def test_the_last_unshown_instance_is_never_revealed(solve, line):
    _, server = solve(block(after_rows(line)), block(QUEENS))
    assert "kept from you" in server.last_message(1)
    assert "7" not in server.last_message(1)


def test_a_repeated_attempt_ends_the_loop(solve):
    result, _ = solve(block(UNPOSTED), *different_failures(1), block(UNPOSTED + "# fixed"))
    assert (result.status, result.rounds) == ("failed", 3)
    assert "repeated an earlier attempt" in result.feedback


def test_token_budget(solve):
    result, server = solve(*different_failures(8), max_tokens=5000)
    assert "budget of 5000 tokens" in result.feedback
    assert 0 < result.tokens <= 5000
    assert all(r["max_tokens"] < 5000 - 1100 * i for i, r in enumerate(server.requests))


def test_time_budget_covers_the_model(solve):
    result, _ = solve(block(after_rows("while n: pass")), time_limit=1.5, instance_limit=1000)
    assert (result.status, result.solutions) == ("timeout", None)


def test_old_rounds_are_trimmed(solve):
    result, server = solve(
        *different_failures(6), block(QUEENS), context_tokens=3200, reply_tokens=500
    )
    assert result.status == "solved"
    first, last = server.requests[0]["messages"], server.requests[-1]["messages"]
    assert len(last) < 2 + 2 * 6
    assert last[0] == first[0]
    assert last[1]["content"].startswith(first[1]["content"])
    assert "invented_0" in last[1]["content"]
    assert "invented_5" in last[-1]["content"]


def test_the_next_instance_needs_no_llm(solve, sandbox, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    result = csp.solve("queens", instance={"n": 5}, memory=tmp_path, sandbox=sandbox)
    assert (result.solver, result.system, result.requests) == ("stored", 1, 0)
    assert (len(result.solutions), result.tested) == (10, False)


def test_a_stored_model_is_checked_again(solve, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    (file,) = (tmp_path / "csp").iterdir()
    file.write_text(edit(file.read_text(), "(qs).post()", "(qs)"))
    result, server = solve(block(QUEENS), memory=tmp_path, send_memory=True)
    assert result.system == 2
    assert "never posted" in server.last_message(0)
    assert solve(memory=tmp_path)[0].system == 1


@pytest.mark.parametrize(
    ("text", "words"), [("{", "damaged"), ('{"version": 2, "models": []}', "has version 2")]
)
def test_a_bad_memory_is_left_untouched(solve, tmp_path, text, words):
    solve(block(QUEENS), memory=tmp_path)
    (file,) = (tmp_path / "csp").iterdir()
    file.write_text(text)
    with pytest.raises(InputError, match=words):
        solve(block(QUEENS), memory=tmp_path)
    assert file.read_text() == text


def test_an_instance_that_is_too_big_costs_no_repair(solve, tmp_path):
    result, _ = solve(block(QUEENS), instance={"n": 25}, instance_limit=2, memory=tmp_path)
    assert (result.status, result.model, result.solutions) == ("timeout", QUEENS, None)
    assert solve(memory=tmp_path)[0].solver == "stored"


def test_a_wrong_answer_to_the_asked_instance_is_repaired(solve):
    faulty = queens(RETURN, RETURN + " if n != 5 else [[1] * 5]")
    result, _ = solve(block(faulty), block(QUEENS), instance={"n": 5})
    assert (result.rounds, len(result.solutions)) == (2, 10)


def test_the_cheap_llm_gets_one_try(solve):
    result, server = solve(block(QUEENS), fast_model="cheap")
    assert (result.solver, result.system) == ("fast-llm", 1)
    result, server = solve(block(UNPOSTED), block(QUEENS), fast_model="cheap")
    assert (result.solver, result.tokens) == ("repair", 2200)
    assert [request["model"] for request in server.requests] == ["cheap", "strong"]
    assert "never posted" in server.last_message(1)


def test_the_cheap_llm_may_fail_and_gets_no_key_of_the_strong_one(solve, serve):
    cheap = serve(error(404, "no such model"))
    options = {"fast_model": "cheap", "fast_base_url": cheap.url, "api_key": "sk-strong-only"}
    result, strong = solve(block(QUEENS), **options)
    assert (result.status, result.error) == ("solved", None)
    assert (cheap.keys, strong.keys) == (["Bearer none"], ["Bearer sk-strong-only"])


def test_a_follow_up_revises_the_stored_model(solve, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    script = block(QUEENS), block(UNPOSTED), block(REVISED)
    result, server = solve(*script, memory=tmp_path, revise="Comment in German.")
    assert QUEENS in server.requests[0]["messages"][-2]["content"]
    assert "Comment in German." in server.last_message(0)
    assert "unchanged" in server.last_message(1)
    assert result.model == solve(memory=tmp_path)[0].model == REVISED
    (file,) = (tmp_path / "csp").iterdir()
    assert json.loads(file.read_text())["models"] == [REVISED, QUEENS]


def test_a_failed_revision_keeps_the_stored_model(solve, tmp_path):
    solve(block(QUEENS), memory=tmp_path)
    assert solve(block(UNPOSTED), memory=tmp_path, revise="Shorter.", rounds=1)[0].model is None
    assert solve(memory=tmp_path)[0].model == QUEENS


def test_a_given_model_is_repaired(solve, tmp_path):
    (tmp_path / "draft.py").write_text(UNPOSTED)
    result, server = solve(block(QUEENS), start=tmp_path / "draft.py")
    assert (result.status, result.rounds) == ("solved", 1)
    assert "never posted" in server.last_message(0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"base_url": None}, "no LLM is named"),
        ({"base_url": "localhost:1"}, "base URL must"),
        ({"revise": "Shorter."}, "no model to revise"),
        ({"rounds": 0}, "rounds must be over 0"),
        ({"time_limit": "long"}, "time_limit cannot be"),
        ({"api_key": "sk-\u2026"}, "API key holds"),
    ],
)
def test_bad_options(solve, options, words):
    with pytest.raises(InputError, match=words):
        solve(**options)


def test_the_template_in_the_prompt_is_a_correct_model(verify, tmp_path):
    (tmp_path / "coins.py").write_text(
        "description = 'Coins'\n"
        "tests = [{'instance': {'coins': [1, 3, 4], 'amount': 6}, 'solutions': [[0, 2, 0]]}]"
    )
    assert verify(tmp_path / "coins.py", source=choco_prompt.EXAMPLE_MODEL).valid
    assert choco_prompt.EXAMPLE_MODEL in prompt.system_prompt(PYCHOCO, "all", True)


def test_the_api_sheet_follows_the_installed_package(monkeypatch):
    from pychoco import Model

    assert (
        "element(x: IntVar, table: list[int]|list[IntVar], index: IntVar"
        in choco_prompt.api_sheet()
    )
    monkeypatch.setattr(Model, "element", None)
    assert "element(" not in choco_prompt.api_sheet()
