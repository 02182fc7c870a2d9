import json
from pathlib import Path

import pytest

from sofai import InputError, sweep
from sofai._extras import is_installed
from sofai.sweep._file import load

SEARCH = '[[config]]\nname = "a"\ns1 = []\ns2 = ["search"]\n'
HANOI = '[[suite]]\ngenerate = "hanoi"\nsize = 2\n'
GRID = "[[suite]]\ngrids = 1\n"
NAMED = '[[config]]\nname = "a"\n'
QUEENS = '[[suite]]\ncsp = "queens"\n' + NAMED + 'base_url = "http://127.0.0.1:1/v1"\n'
EXAMPLES = Path(__file__).parents[2] / "examples/sweeps"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_limt = 1\n" + HANOI + SEARCH, "unknown key 'time_limt'; did you mean 'time_limit'"),
        (HANOI + "cont = 3\n" + SEARCH, "suite 1: unknown key 'cont'; did you mean 'count'"),
        (HANOI + SEARCH + "S1 = []\n", "config 'a': unknown key 'S1'; did you mean 's1'"),
        ('[[suite]]\ndomian = "d.pddl"\n' + SEARCH, "unknown key 'domian'; did you mean 'domain'"),
        ('[[suite]]\nproblems = "*"\n' + SEARCH, "exactly one of the keys domain, generate"),
        (HANOI + NAMED + 's2 = ["serch"]', "no S2 solver 'serch'"),
        (HANOI + NAMED + "s1 = []\ns2 = []", "there is no solver"),
        (HANOI + NAMED + "s2 = [1]", "s2 must be a list of names"),
        (HANOI + SEARCH + "threshold = []", "threshold is an empty list"),
        (HANOI + SEARCH + "threshold = [1, 2]", "threshold must be from 0 to 1"),
        (HANOI + SEARCH + "seeds = [1]", "seeds belongs at the top"),
        (HANOI + "time_limit = 5\n" + SEARCH, "suite 1: time_limit belongs at the top"),
        ('[[suite]]\ndomain = "auto"\nproblems = "."\n' + SEARCH, "that is a folder"),
        ("[[suite]]\ndomain = 'auto'\nproblems = 'a\\*'\n" + SEARCH, "write / in paths"),
        (HANOI + SEARCH + SEARCH, "two configurations named 'a'"),
        (HANOI + HANOI + SEARCH, "suite 2: it repeats"),
        (HANOI + "[[config]]\ns1 = []", "config 1: the key 'name' is missing"),
        (HANOI, r"there is no \[\[config\]\]"),
        ("", r"there is no \[\[suite\]\]"),
        ("[[suite]\n", "not valid TOML.*line 1"),
        ("[[config]]\nname = \u201ca\u201d", "line 2.*name = .a.'; use straight quotes"),
        ('[[suite]]\ndomain = "ferry\\domain.pddl"', "line 2.*write / in paths"),
        ("time_limit\u00a0= 1", "no-break"),
        ("time_limit = 1" + "0" * 400 + "\n" + HANOI + SEARCH, "time_limit is too large"),
        ('memory_limit = "4G"\n' + HANOI + SEARCH, 'a whole number of MiB, not "4G"'),
        ('[[suite]]\ndomain = "~nobody-here/d"\n' + SEARCH, "~nobody-here/d: No such file"),
        ("version = 2\nnews = 1", "version 2"),
        (
            'time_limit = "60"\n' + HANOI + SEARCH,
            'time_limit must be a number of seconds, not "60"',
        ),
        (
            "time_limit = true\n" + HANOI + SEARCH,
            "time_limit must be a number of seconds, not true",
        ),
        ("time_limit = nan\n" + HANOI + SEARCH, "time_limit must be a number of seconds"),
        ("memory_limit = 0\n" + HANOI + SEARCH, "memory_limit must be a number of MiB"),
        ("seeds = [1, 1]\n" + HANOI + SEARCH, "seeds must differ"),
        ("seeds = 99_000_000\n" + HANOI + "count = 2\n" + SEARCH, "198,000,000 runs, over"),
        (HANOI + "robots = 2\n" + SEARCH, "hanoi has no robots"),
        (HANOI + "places = [3, 4]\ncount = 1\n" + SEARCH, "count must be from 2"),
        (HANOI + "first_seed = 999_999\ncount = 2\n" + SEARCH, "were trained on seeds"),
        (HANOI + GRID + SEARCH, 'kind must be that of a suite: "planning" or "grid"'),
        (HANOI + GRID + SEARCH + 'kind = "planning"', 'has kind = "grid"'),
        (GRID + NAMED + 'mode = "s3"', "mode must be one of"),
        (GRID + NAMED + "learn = true", "learn does not apply"),
        (GRID + "slip = 2\n" + NAMED, "slip"),
        ('[[suite]]\ncsp = "queens"\n' + NAMED, "'base_url' is missing"),
        ('[[suite]]\ncsp = "queens"\ninstances = { m = 1 }\n' + NAMED, "the instance needs 'n'"),
        (QUEENS + 'sandbox = "bwrap"', "config 'a': sandbox must be one of"),
        (QUEENS + "instance_limit = 0", "config 'a': the instance limit must be"),
        (QUEENS + "memory_limit = 64", "config 'a': the memory limit must be from 128"),
        (HANOI + NAMED + 'improve = "yes"', 'improve must be .*"off".*, not "yes"'),
        (HANOI + NAMED + "training_time = 9", "needs a .*suite.* with training problems"),
        (HANOI + SEARCH + "training_time = 9", 'trains the solver "plansformer"'),
        (HANOI + NAMED + 'command = "sh x"', "command must be a list of text in quotes"),
        (HANOI + NAMED + "command = []", "command must be a list of text in quotes"),
        (HANOI + NAMED + 'command = ["sh", 5]', "command must be a list of text in quotes"),
        (HANOI + NAMED + 'command = ["sh -c x"]', "each argument needs its own quotes"),
        (HANOI + NAMED + 'command = ["./absent"]', 'program "./absent" was not found'),
        (HANOI + NAMED + 'command = ["./sweep.toml"]', "sweep.toml is not executable"),
        (HANOI + NAMED + 'command = ["sh", "{problme}"]', r"did you mean \{problem\}"),
        (HANOI + NAMED + 'command = ["sh", "-t={timelimit}s"]', r"did you mean \{time_limit\}"),
        (HANOI + NAMED + 'command = ["sh", "{package:absent}"]', "package is not installed"),
        (HANOI + SEARCH + 'command = ["sh"]', "s1 is for sofai's own planner"),
        ('[[suite]]\ndomain = "auto"\n' + SEARCH, "the key 'problems' is missing"),
        ('[[suite]]\ndomain = "$UNSET_/d"\n' + SEARCH, "variable UNSET_, which is not set"),
        (HANOI + NAMED + 'provider = "gpu"', "config 'a': there is no provider 'gpu'"),
        (HANOI + NAMED + 's2 = "up:fd"', "config 'a': unified-planning has no planner 'fd'"),
    ],
)
def test_a_wrong_file_is_refused_before_anything_is_written(lab, text, message):
    with pytest.raises(InputError, match=message):
        sweep.run(lab.write(text), lab.out)
    assert not lab.out.exists()


def test_lists_are_crossed_and_named(lab):
    config = NAMED + 's1 = []\ns2 = [["search"], ["search", "fd"]]\ntime_limit = [1, 2.5]\n'
    loaded = load(lab.write("seeds = 3\nmemory_limit = 99\n" + HANOI + config))
    assert [(each.name, each.options["s2"], each.time_limit) for each in loaded.configs] == [
        ("a[s2=search,time_limit=1]", ["search"], 1),
        ("a[s2=search,time_limit=2.5]", ["search"], 2.5),
        ("a[s2=search+fd,time_limit=1]", ["search", "fd"], 1),
        ("a[s2=search+fd,time_limit=2.5]", ["search", "fd"], 2.5),
    ]
    assert {each.memory_limit for each in loaded.configs} == {99}
    assert loaded.runs == 12


def test_the_command_can_replace_the_top_time_limit(lab):
    own = SEARCH.replace('"a"', '"b"') + "time_limit = 7"
    loaded = load(lab.write("time_limit = 60\n" + HANOI + SEARCH + own), 2.0)
    assert [config.time_limit for config in loaded.configs] == [2, 7]


def test_the_folder_of_a_t5_starts_from_the_sweep_file(lab):
    pytest.importorskip("tokenizers")
    with pytest.raises(InputError, match=str(lab.folder / "t5")):
        load(lab.write(HANOI + NAMED + 's1 = "plansformer-t5:t5"'))


def test_a_problem_edited_during_the_sweep_is_refused(lab):
    problems = load(lab.write(lab.ferry("") + SEARCH)).problems["planning"]
    lab.ferry("edited")
    with pytest.raises(InputError, match=r"p0\.pddl has changed since the sweep began"):
        problems[0]


def test_generated_problems_are_dealt_to_the_sizes(lab):
    suite = '[[suite]]\ngenerate = "ferry"\nsize = [2, 3]\nplaces = 4\ncount = 3\nfirst_seed = 7\n'
    problems = load(lab.write(suite + SEARCH)).problems["planning"]
    assert [problems[index].name for index in range(len(problems))] == [
        "ferry size=2 places=4 seed=7",
        "ferry size=3 places=4 seed=8",
        "ferry size=2 places=4 seed=9",
    ]


def test_problems_are_in_natural_order_without_the_domain(lab):
    suite = lab.ferry(*[""] * 11).replace('"ferry/problems/*', f'"{lab.folder}/ferry/**/*')
    problems = load(lab.write(suite + SEARCH)).problems["planning"]
    names = [Path(problems[index].name).stem for index in range(len(problems))]
    assert names == [f"p{number}" for number in range(11)]
    assert problems[0].domain == "ferry"


def test_a_file_from_windows_is_the_same_sweep(lab):
    text = lab.ferry("") + SEARCH
    clean = load(lab.write(text)).identity
    for path in (lab.file, lab.folder / "ferry/problems/p0.pddl"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load(lab.file).identity == clean
    lab.file.write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(lab.file)


def test_faults_in_a_suites_files_are_named(lab):
    suite = lab.ferry("")
    with pytest.raises(InputError, match=r"no file matches .*\*\.pdl"):
        load(lab.write(suite.replace("*.pddl", "*.pdl") + SEARCH))
    (lab.folder / "ferry/domain.pddl").write_text("(define (domain d)\n(:predicates (p)")
    with pytest.raises(InputError, match=r"domain\.pddl:\d+:\d+"):
        load(lab.write(suite + SEARCH))


@pytest.mark.parametrize("key", ["../ferry/problems/p1.pddl", "problems\\p1.pddl", "p1.pddl"])
def test_a_reference_names_problems_by_path(lab, key):
    (lab.folder / "best").mkdir()
    (lab.folder / "best/costs.json").write_text(json.dumps({key: 9, "other/p0.pddl": 5}))
    file = lab.write(lab.ferry("", "") + 'reference = "best/costs.json"\n' + SEARCH)
    problems = load(file).problems["planning"]
    assert [problems[0].reference, problems[1].reference] == [None, 9]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"q.pddl": 1}', "a cost for none of the problems"),
        ('{"p0.pddl": "9"}', "the cost of p0.pddl must be a number"),
        (json.dumps({"p0.pddl": 1 << 64}), "must be a number from 0 to 1e18"),
        ("[9]", "must map problems to costs"),
        ("p0.pddl,9", "not valid JSON"),
    ],
)
def test_a_wrong_reference_is_refused(lab, text, message):
    (lab.folder / "costs.json").write_text(text)
    with pytest.raises(InputError, match=message):
        load(lab.write(lab.ferry("") + 'reference = "costs.json"\n' + SEARCH))


def test_the_published_experiments_have_their_sizes():
    if not is_installed("up_lpg"):
        pytest.skip("LPG is not installed")
    assert {path.stem: load(path).runs for path in EXAMPLES.glob("*.toml")} == {
        "planning": 6 * 6 * 100,
        "planning-quick": 6 * 6 * 2,
        "blocksworld": 2 * 700,
        "blocksworld-quick": 2 * 8,
        "grid": 3 * 10,
        "grid-quick": 3 * 2,
    }
