"""Sweeps that ask LLM servers: their outages, their keys and the secrets in their URLs."""

import json

import pytest
from csp_server import block, error, says
from small_tasks import roads_task

from sofai import InputError, sweep
from sofai.pddl._internal import source_of

RIGHT, HALF = says("(go a b)\n(go b c)"), says("(go a b)")
NO_CREDIT = error(429, "no credit left", "insufficient_quota")
SUITE = '[[suite]]\ndomain = "domain.pddl"\nproblems = "p?.pddl"\n'
LLM = '[[config]]\nname = "llm"\ns1 = ["llm:m"]\ns2 = []\n'
SECRET = "MADEUPSECRET"


@pytest.fixture(autouse=True)
def one_problem(lab):
    source = source_of(roads_task("ab bc", "a", "c"))
    (lab.folder / "domain.pddl").write_text(source.domain)
    (lab.folder / "p0.pddl").write_text(source.problem)


def files_with_secret(lab):
    return [path.name for path in lab.out.iterdir() if SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize(("learn", "repeated"), [("false", 1), ("true", 2)])
def test_a_run_in_which_the_server_failed_is_made_again(lab, serve, cli, learn, repeated):
    for name in ("p1.pddl", "p2.pddl"):
        (lab.folder / name).write_text((lab.folder / "p0.pddl").read_text())
    server = serve(RIGHT, HALF, NO_CREDIT, *[RIGHT] * 3)
    lab.write(f'{SUITE}{LLM}base_url = "{server.url}"\nlearn = {learn}\n')
    done = cli("sweep", lab.file, "--out", lab.out, "--workers", 1)
    assert done.returncode == 3
    assert "server failed in 1 of the runs" in done.stderr
    assert [(row["failure"], row["outage"]) for row in lab.rows()] == [
        (None, None),
        ("error", True),
        (None, None),
    ]
    assert "no credit left" in lab.rows()[1]["error"]
    assert "In 1 an LLM's server failed" in str(sweep.report(lab.out))

    for _ in range(2):
        assert cli("sweep", lab.file, "--out", lab.out, "--workers", 1).returncode == 0
        assert len(server.requests) == 4 + repeated
        assert [(row["status"], row["error"]) for row in lab.rows()] == [("solved", None)] * 3


def test_so_is_one_that_the_search_solved_in_the_llms_place(lab, serve):
    server = serve(NO_CREDIT, RIGHT)
    lab.write(SUITE + LLM.replace("[]", '["search"]') + f'base_url = "{server.url}"\n')
    for expected in (("search", True), ("llm:m", None)):
        sweep.run(lab.file, lab.out, workers=1)
        assert [(row["solver"], row["outage"]) for row in lab.rows()] == [expected]


@pytest.mark.needs("pychoco")
def test_so_is_a_constraint_run(lab, serve):
    server = serve(NO_CREDIT, block("nonsense ("))
    lab.write(
        f'[[suite]]\ncsp = "queens"\n[[config]]\nname = "llm"\nbase_url = "{server.url}"\n'
        'model = "m"\nrounds = 1\nsandbox = "none"\n'
    )
    for expected in (("error", True), ("gave up", None)):
        sweep.run(lab.file, lab.out, workers=1)
        assert [(row["failure"], row["outage"]) for row in lab.rows()] == [expected]


@pytest.mark.parametrize("script", [[NO_CREDIT], [HALF, NO_CREDIT]])
def test_so_is_one_of_a_release_that_marked_no_outages(lab, serve, script):
    server = serve(*script, RIGHT)
    lab.write(f'{SUITE}{LLM}base_url = "{server.url}"\n')
    sweep.run(lab.file, lab.out, workers=1)
    journal = lab.out / "rows.jsonl"
    row = json.loads(journal.read_text()) | {"failure": "gave up", "error": None}
    del row["outage"]
    journal.write_text(json.dumps(row) + "\n")
    for _ in range(2):
        sweep.run(lab.file, lab.out, workers=1)
        assert [row["status"] for row in lab.rows()] == ["solved"]
        assert len(server.requests) == len(script) + 1


def test_each_key_goes_only_to_its_own_server(lab, serve, monkeypatch):
    default, named, other = serve(RIGHT), serve(RIGHT), serve(RIGHT, RIGHT)
    variables = {"OPENAI_API_KEY": "usual", "OPENAI_ORG_ID": "my-org", "LAB_KEY": "of-the-lab"}
    for name, value in (variables | {"OPENAI_BASE_URL": default.url}).items():
        monkeypatch.setenv(name, value)
    urls = json.dumps([other.url, named.url, default.url])
    lab.write(f'[api_keys]\n"{named.url}/" = "LAB_KEY"\n{SUITE}{LLM}base_url = {urls}\n')
    sweep.run(lab.file, lab.out, workers=1, only=f"llm[base_url={other.url}]")
    sweep.run(lab.file, lab.out, workers=1)
    servers = (default, named, other)
    assert [each.keys for each in servers] == [
        ["Bearer usual"],
        ["Bearer of-the-lab"],
        ["Bearer none"],
    ]
    assert ["my-org" in each.headers[0] for each in servers] == [True, False, False]

    lab.write(f'{SUITE}{LLM}base_url = "{other.url}"\n')
    sweep.run(lab.file, lab.folder / "alone", workers=1)
    assert other.keys[-1] == "Bearer usual"


@pytest.mark.parametrize(
    ("head", "tail", "message"),
    [
        ("", f'base_url = "http://ann:{SECRET}@127.0.0.1/v1', "not valid TOML"),
        ("", f'base_url = [["http://ann:{SECRET}@127.0.0.1/v1"]]', "must be text"),
        ("", f'base_url = ["ftp://h/v1?key={SECRET}", "ftp://a:{SECRET}@h"]', "must look like"),
        (f'api_keys = {{"http://127.0.0.1/v1" = "sk-{SECRET}"}}', "", "environment variables"),
        (f'api_keys = {{"http://a:{SECRET}@127.0.0.1/v1" = "KEY"}}', "", "no configuration's"),
    ],
)
def test_an_error_in_the_file_shows_no_secret(lab, serve, head, tail, message):
    with pytest.raises(InputError, match=message) as raised:
        sweep.run(lab.write(f"{head}\n{SUITE}{LLM}{tail}\n"), lab.out)
    assert SECRET not in str(raised.value)


def test_no_output_holds_a_password_and_it_may_change(lab, serve):
    server = serve(error(403, f"{SECRET} is wrong"), RIGHT, RIGHT)
    urls = [server.url.replace("//", f"//{user}:{SECRET}@") for user in ("ann", "bob")]
    command = json.dumps(["sh", "-c", 'echo "$0"; exit 1', f"http://a:{SECRET}@h/p?key={SECRET}"])
    text = f'{SUITE}{LLM}base_url = {json.dumps(urls)}\n[[config]]\nname = "c"\ncommand = {command}'
    sweep.run(lab.write(text), lab.out, workers=1)
    report = sweep.report(lab.out, csv=lab.out / "t.csv", latex=lab.out / "t.tex")
    name = f"llm[base_url={server.url}]"
    assert [row["config"] for row in lab.rows()] == [name, f"{name}#2", "c"]
    assert SECRET not in str(report) + repr(lab.rows())
    assert files_with_secret(lab) == []

    sweep.run(lab.write(text.replace(f":{SECRET}@", ":another@")), lab.out, workers=1)
    assert [row["status"] for row in lab.rows()] == ["solved", "solved", "failed"]
    with pytest.raises(InputError, match="the query of a URL has changed"):
        sweep.run(lab.write(text.replace("?key", "?mode")), lab.out)


def test_a_folder_that_holds_a_password_is_reported_and_resumed_without_it(lab, serve):
    first, second = serve(RIGHT), serve(RIGHT)
    whole = first.url.replace("//", f"//ann:{SECRET}@")
    lab.write(f'{SUITE}{LLM}base_url = ["{whole}", "{second.url}"]\n')
    sweep.run(lab.file, lab.out, workers=1, only=f"llm[base_url={whole}]")
    for file in (lab.out / "sweep.json", lab.out / "rows.jsonl"):  # as a release wrote them
        file.write_text(file.read_text().replace(first.url, whole))
    assert SECRET not in str(sweep.report(lab.out))
    assert "report.html" not in files_with_secret(lab)

    sweep.run(lab.file, lab.out, workers=1)
    assert [row["config"] for row in lab.rows()] == [
        f"llm[base_url={each.url}]" for each in (first, second)
    ]
    assert (len(first.requests), files_with_secret(lab)) == (1, [])
