"""The memory, transcripts, saved files and the command."""

import json
import os

import pytest
from csp_server import error
from library_replies import INVALID, VALID, draft, drafted, files
from library_task import DESCRIPTION, DOMAIN, PROBLEM, changed

from sofai import InputError, planning

NO_HAND = "(robot-in lobby) (empty)", "(robot-in lobby)"
TUESDAY = DESCRIPTION + " Today is Tuesday."

pytest.importorskip("openai")


def test_a_stored_draft_needs_no_llm_and_keeps_its_kind_of_tests(formalize, tmp_path):
    formalize(drafted(), draft(), drafts_tests=True, memory=tmp_path)
    again = planning.formalize(" ".join(DESCRIPTION.split()), memory=tmp_path)
    assert (again.solver, again.system, again.tokens, again.verified) == ("stored", 1, 0, False)
    assert planning.formalize(DESCRIPTION, memory=tmp_path, valid=[VALID], invalid=INVALID).verified
    assert planning.formalize(DESCRIPTION, memory=tmp_path, invalid=[VALID]).status == "failed"
    with pytest.raises(InputError, match="no LLM is named"):
        planning.formalize(TUESDAY, memory=tmp_path)


def test_a_like_description_gets_a_problem_for_the_stored_domain(formalize, tmp_path):
    _, server = formalize(draft(), files(PROBLEM), draft(), memory=tmp_path)
    same = {"base_url": server.url, "memory": tmp_path, "fast_model": "cheap"}
    result, _ = formalize(description=TUESDAY, **same)
    assert (result.solver, result.system, result.verified) == ("stored-domain", 1, True)
    assert server.requests[1]["model"] == "cheap"
    assert DOMAIN.strip() in server.last_message(1)
    assert formalize(description="Fly two planes home.", **same)[0].solver == "fast-llm"


def test_another_server_is_not_shown_what_is_stored(formalize, tmp_path):
    secret = "shelved", "secret-sauce"
    formalize(draft(secret), memory=tmp_path)
    for options in ({"description": TUESDAY}, {"invalid": [VALID], "valid": []}):
        _, server = formalize(error(401, "no"), memory=tmp_path, **options)
        assert "secret-sauce" not in str(server.requests[0])
        _, server = formalize(*[error(401, "no")] * 2, memory=tmp_path, send_memory=True, **options)
        assert "secret-sauce" in str(server.requests[0])


def test_a_damaged_or_later_memory_is_named(formalize, tmp_path):
    formalize(draft(), memory=tmp_path)
    [path] = tmp_path.glob("formalizations/*.json")
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(InputError, match="has version 2"):
        formalize(memory=tmp_path)
    path.write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        formalize(memory=tmp_path)


def test_a_transcript_replays_without_a_server(formalize, tmp_path):
    path = tmp_path / "run.jsonl"
    options = {"drafts_tests": True, "fast_model": "cheap", "api_key": "sk-very-secret"}
    result, _ = formalize(drafted(), draft(NO_HAND), draft(), transcript=path, **options)
    again = planning.formalize(DESCRIPTION, replay=path)
    assert (again.plan, again.tokens, again.solver) == (result.plan, result.tokens, "repair")
    assert "sk-very-secret" not in path.read_text()
    with pytest.raises(InputError, match="another description"):
        planning.formalize(TUESDAY, replay=path)
    with pytest.raises(InputError, match="another --domain, --valid or --invalid"):
        planning.formalize(DESCRIPTION, replay=path, valid=[VALID])


def test_a_transcript_holds_what_was_recalled(formalize, tmp_path):
    formalize(draft(), memory=tmp_path)
    planning.formalize(DESCRIPTION, memory=tmp_path, transcript=tmp_path / "run.jsonl")
    assert planning.formalize(DESCRIPTION, replay=tmp_path / "run.jsonl").solver == "stored"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"description": " \n"}, "the description is empty"),
        ({"description": "job.txt"}, "for a file, pass Path"),
        ({"valid": VALID}, "valid takes a list of plans"),
        ({"valid": ["go to the lobby"]}, "valid-1, line 1: expected a step"),
        ({"invalid": [VALID.upper()]}, "are the same plan"),
        ({"rounds": 0}, "rounds must be over 0"),
    ],
)
def test_bad_input_is_refused(formalize, options, message):
    with pytest.raises(InputError, match=message):
        formalize(**options)


@pytest.fixture
def command(run_sofai, serve, capsys, tmp_path):
    (tmp_path / "books.txt").write_text(DESCRIPTION)

    def run(script, *flags):
        server = serve(*script)
        llm = "--model", "strong", "--base-url", server.url
        return run_sofai("formalize", tmp_path / "books.txt", *llm, *flags), *capsys.readouterr()

    return run


def test_the_saved_files_can_be_validated_and_the_drafted_tests_adopted(
    command, run_sofai, tmp_path
):
    status, output, progress = command([drafted(), draft()])
    folder = tmp_path / "books_pddl"
    assert (status, progress) == (0, "tests: 1 valid and 2 invalid plans\ndraft: accepted\n")
    assert output == (folder / "report.txt").read_text()
    assert f"The files are in {folder}" in output

    tests = folder / "drafted-tests"
    flags = "--valid", *tests.glob("valid-*"), "--invalid", *tests.glob("invalid-*")
    status, output, _ = command([draft()], *flags, "--json")
    assert (status, json.loads(output)["verified"]) == (0, True)
    assert json.loads(output)["folder"] == f"{folder}_2"
    saved = [folder / name for name in ("domain.pddl", "problem.pddl", "plan.txt")]
    assert run_sofai("validate", *saved) == 0


def test_no_file_is_overwritten(command, tmp_path):
    (tmp_path / "domain.pddl").write_text(DOMAIN)
    status, _, errors = command([], "--out", tmp_path)
    assert (status, "domain.pddl exists already" in errors) == (2, True)
    script = drafted(), files(PROBLEM)
    assert command(script, "--out", tmp_path, "--domain", tmp_path / "domain.pddl")[0] == 0
    assert (tmp_path / "problem.pddl").read_text() == PROBLEM


def test_a_file_that_appears_during_the_run_is_not_overwritten(formalize, tmp_path):
    def reply_after_the_user_has_saved(request):
        (tmp_path / "problem.pddl").write_text("mine")
        return draft()

    result, _ = formalize(reply_after_the_user_has_saved, out=tmp_path)
    assert (tmp_path / "problem.pddl").read_text() == "mine"
    assert result.folder == str(tmp_path / "later")
    assert (tmp_path / "later/problem.pddl").read_text() == PROBLEM


def test_the_files_of_a_piped_description_go_to_the_working_folder(
    run_sofai, serve, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    reading, writing = os.pipe()
    os.write(writing, DESCRIPTION.encode())
    os.close(writing)
    llm = "--model", "strong", "--base-url", serve(drafted(), draft()).url
    status = run_sofai("formalize", f"/dev/fd/{reading}", *llm)
    os.close(reading)
    assert (status, (tmp_path / "pddl/domain.pddl").read_text()) == (0, DOMAIN)


def test_a_failed_run_saves_its_best_draft_and_no_plan(command, tmp_path):
    status, output, _ = command([drafted(), draft(NO_HAND), drafted()], "--rounds", "1")
    assert (status, "Not verified: no draft was accepted" in output) == (1, True)
    assert (tmp_path / "books_pddl/problem.pddl").read_text() == changed(NO_HAND)[1]
    assert not (tmp_path / "books_pddl/plan.txt").exists()
    assert command([error(401, "wrong key")])[0] == 3
    assert not (tmp_path / "books_pddl_2").exists()
