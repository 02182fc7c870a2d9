"""Solving from a description alone."""

import json
from pathlib import Path

import pytest
from csp_models import edit
from csp_server import block, error

from sofai import InputError, csp
from sofai.csp._drafting import survey
from sofai.csp._drafting.file import code_for_file
from sofai.csp._drafting.prompt import EXAMPLE_DRAFT as DRAFT
from sofai.csp._libraries.choco.prompt import EXAMPLE_MODEL
from sofai.csp._libraries.choco.prompt import EXAMPLE_MODEL_FOR_ONE as MODEL

DESCRIPTION = 'Pay 4321 with the fewest coins of 1, 7, 23 and 50. Say """ or \\n if you like.'
MARK = "drafted_by_llm = True\n"


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(survey, "_MOST_CANDIDATES", 500)


@pytest.fixture
def text(tmp_path):
    (tmp_path / "coins.txt").write_text(DESCRIPTION, encoding="utf-8-sig")
    return tmp_path / "coins.txt"


def test_from_a_description_to_an_adopted_problem_file(solve, sandbox, text, tmp_path):
    progress = []
    options = {"memory": tmp_path / "memory", "sandbox": sandbox}
    transcript = tmp_path / "run.jsonl"
    result, server = solve(
        block(DRAFT),
        block(MODEL),
        problem=text,
        transcript=transcript,
        progress=progress.append,
        **options,
    )
    assert (result.status, result.solutions, result.optimal) == ("solved", [[0, 3, 0, 86]], True)
    assert result.checked_against == "drafted checker"
    assert "checked only against a drafted checker, by brute force on 3 instances" in str(result)
    assert "verified" not in json.dumps([str(result), result.to_json(), progress]).lower()
    assert "def check" not in json.dumps(server.requests[1])
    assert "how many coins of each value are paid" in server.last_message(1)

    replayed = csp.solve(text, replay=transcript, sandbox=sandbox)
    assert (replayed.solutions, replayed.draft) == (result.solutions, None)

    draft = Path(result.draft)
    assert draft == tmp_path / "coins_draft.py"
    problem = csp.load(draft)
    assert problem.description.startswith(DESCRIPTION)
    expected = [(1, 2), (0, None), (1, 5), (None, None)]
    assert [(test.count, test.optimum) for test in problem.tests] == expected
    assert "small_instances" not in draft.read_text()
    assert csp.verify(draft, source=MODEL, sandbox=sandbox).status == "agreed"

    draft.write_text(edit(draft.read_text(), MARK, ""))
    adopted = csp.solve(draft, **options)
    assert (adopted.solver, adopted.checked_against) == ("stored", "tests")
    assert (adopted.solutions, adopted.warnings) == (result.solutions, [])


def test_the_users_instance_and_find_come_first(solve, text):
    instance = {"coins": [1, 2, 3], "amount": 4}
    earlier = text.with_name("coins_draft.py")
    earlier.write_text("# my edits")
    script = block(DRAFT), block(EXAMPLE_MODEL)
    result, server = solve(*script, problem=text, instance=instance, find="all")
    assert '"coins": [1, 2, 3]' in server.last_message(0)
    assert (sorted(result.solutions), result.tested) == ([[0, 2, 0], [1, 0, 1]], True)
    assert (earlier.read_text(), Path(result.draft).name) == ("# my edits", "coins_draft_2.py")


def test_a_draft_runs_only_in_the_sandbox(solve, verify, sandbox, text, tmp_path):
    if sandbox == "none":
        pytest.skip("this machine has no sandbox")
    trace = tmp_path / "ran"
    writing = f"try:\n    open({str(trace)!r}, 'w')\nexcept OSError:\n    pass\n"
    result, _ = solve(block(writing + DRAFT), block(MODEL), problem=text)
    assert verify(result.draft, source=MODEL).valid
    with pytest.raises(InputError, match="only in the sandbox"):
        csp.load(result.draft).check({}, [])
    assert not trace.exists()


def test_a_faulty_draft_is_mended(solve, text):
    faults = {
        "line 20: KeyError: 'amont'": edit(
            DRAFT, 'paid == instance["amount"]', 'instance["amont"]'
        ),
        "just the keys": edit(DRAFT, '[2, 4], "amount"', '[2, 4], "total"'),
        "maximize must be": edit(DRAFT, "maximize = False", ""),
        "accepts no candidate": edit(DRAFT, 'paid == instance["amount"]', "False"),
    }
    result, server = solve(*map(block, [*faults.values(), DRAFT, MODEL]), problem=text)
    assert result.status == "solved"
    for number, words in enumerate(faults, 1):
        assert words in server.last_message(number)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("def broken(", "SyntaxError"),
        ("tests = []", "the name tests is taken"),
        ("drafted_by_llm = False", "is taken"),
        ("from pychoco import Model", "plain Python"),
        ("# \x1b[2K", "control characters"),
    ],
)
def test_code_that_is_unfit_for_a_problem_file(line, words):
    with pytest.raises(survey.BadDraft, match=words):
        code_for_file(DRAFT + line)


def test_a_wrong_model_is_caught_by_brute_force(solve, text):
    wrong = block(edit(MODEL, "maximize=False", "maximize=True"))
    result, server = solve(block(DRAFT), wrong, block(DRAFT), problem=text, rounds=1)
    assert (result.status, result.solutions) == ("failed", None)
    assert "its objective is 6, and the optimum is 2" in server.last_message(2)
    assert "either may be wrong" in result.feedback
    assert "verified" not in str(result)
    assert Path(result.draft).exists()


def test_a_wrong_checker_is_caught_by_the_model(solve, text):
    wrong = block(edit(DRAFT, "count >= 0", "count >= 1"))
    result, server = solve(wrong, block(MODEL), block(DRAFT), problem=text, rounds=1)
    assert "pychoco" not in json.dumps(server.requests[2])
    assert (result.status, result.rounds) == ("solved", 3)
    assert "count >= 0" in Path(result.draft).read_text()


def test_with_no_small_instance_the_result_says_so(solve, text, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_CANDIDATES", 2)
    result, server = solve(block(DRAFT), block(DRAFT), block(MODEL), problem=text)
    assert "give smaller instances" in server.last_message(1)
    assert result.solutions == [[0, 3, 0, 86]]
    assert "no instance small enough for brute force" in str(result)


def test_a_checker_that_hangs_ends_with_the_time_limit(solve, text):
    result, _ = solve(block(DRAFT + "while True: pass"), problem=text, time_limit=1.5)
    assert (result.status, result.draft) == ("timeout", None)


def test_a_server_that_fails_while_drafting(solve, text):
    result, _ = solve(error(401, "bad key"), problem=text)
    assert (result.status, result.model, result.draft) == ("failed", None, None)
    assert "bad key" in result.error


def test_bad_input(solve, verify, text):
    with pytest.raises(InputError, match="needs an LLM"):
        solve(problem=text, base_url=None)
    with pytest.raises(InputError, match="exists already"):
        solve(problem=text, draft=text)
    with pytest.raises(InputError, match="this problem has tests"):
        solve(problem="queens", draft=text)
    with pytest.raises(InputError, match="a description with no tests"):
        verify(text, source=MODEL)
    text.write_text(" \n")
    with pytest.raises(InputError, match="is empty"):
        solve(problem=text)


def test_a_problem_file_may_still_end_in_txt(text):
    text.write_text("description = 'Coins'\ntests = [{'count': 1}]")
    assert csp.load(text).tests[0].count == 1
