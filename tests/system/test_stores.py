import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sofai import InputError
from sofai.core._runs import SAMPLE, MemoryRuns, Run, StoredRuns

GROUP = ("kind", "solver", 3)
WRITER = """
import itertools, sys
from sofai.core._runs import Run, StoredRuns
print(flush=True)
sys.stdin.readline()
store = StoredRuns(sys.argv[1])
for n in range(int(sys.argv[3])):
    store.add([Run("kind", sys.argv[2], 3, 1.0, 1, "proposed", 1.0, n, True)])
    print(n, flush=True)
"""


def run(seconds, solver="solver", band=3):
    return Run("kind", solver, band, 1.5, 2, "proposed", 0.5, float(seconds), True)


def sql(folder, script):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as connection:
        connection.executescript(script)


def stored(folder, solver="solver"):
    StoredRuns(folder).close()
    with closing(sqlite3.connect(folder / "runs.sqlite")) as connection:
        rows = connection.execute("SELECT seconds FROM runs WHERE solver = ?", (solver,))
        return sorted(seconds for (seconds,) in rows)


def fill(folder, count=500):
    with closing(StoredRuns(folder)) as store:
        store.add([run(n) for n in range(count)])
    return folder / "runs.sqlite"


def writers(folder, names, count):
    """Processes that open the store at the same moment."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", WRITER, folder]
    started = [subprocess.Popen([*command, name, str(count)], **pipes) for name in names]
    for process in started:
        process.stdout.readline()
    for process in started:
        print(file=process.stdin, flush=True)
    return started


def assert_refused(folder, message):
    def contents():  # the -shm file is an index that SQLite rebuilds
        return {f.name: f.read_bytes() for f in folder.iterdir() if not f.name.endswith("-shm")}

    before = contents()
    with pytest.raises(InputError, match=message) as refusal:
        StoredRuns(folder)
    assert "runs.sqlite" in str(refusal.value)
    assert contents() == before


def test_answers_as_the_store_in_memory_does_and_keeps_everything(tmp_path):
    folder = tmp_path / "new" / "é ?#%20 'memory'"
    store, reference = StoredRuns(folder), MemoryRuns()
    for n in range(30):
        for each in (store, reference):
            each.add([run(n), run(n, "x'; DROP TABLE runs; --"), run(n, "other", n % 2)])
    store.add([])
    for group in (GROUP, ("kind", "other", 1), ("kind", "x'; DROP TABLE runs; --", 3), ("", "", 0)):
        assert store.latest(group) == StoredRuns(folder).latest(group) == reference.latest(group)
    assert store.latest(GROUP)[0].adopted is True
    assert stored(folder) == list(range(30))


def write_version_1(folder):
    sql(
        folder,
        """
        PRAGMA application_id = 1397704306;
        PRAGMA user_version = 1;
        CREATE TABLE runs (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, solver TEXT NOT NULL,
            band INTEGER NOT NULL, difficulty REAL NOT NULL, system INTEGER NOT NULL,
            outcome TEXT NOT NULL, quality REAL NOT NULL, seconds REAL NOT NULL,
            adopted INTEGER NOT NULL);
        CREATE INDEX runs_by_group ON runs (kind, solver, band);
        CREATE TABLE moved (file TEXT PRIMARY KEY) WITHOUT ROWID;
        INSERT INTO runs VALUES (1, 'kind', 'solver', 3, 1.5, 2, 'proposed', 0.5, 7.0, 1);
        INSERT INTO moved VALUES ('1-a.json');
        """,
    )


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_version_1_is_migrated_with_its_backlog(tmp_path, journal):
    write_version_1(tmp_path)
    sql(tmp_path, f"PRAGMA journal_mode = {journal}")
    backlog = tmp_path / "runs.backlog"
    backlog.mkdir()
    (backlog / "1-a.json").write_text('[["kind", "solver", 3, 1.5, 2, "proposed", 0.5, 7.0, true]]')
    (backlog / "2-b.json").write_text('[["kind", "solver", 3, 1.5, 2, "proposed", 0.5, 8.0, true]]')
    store = StoredRuns(tmp_path)
    improved = run(9)._replace(saving=0.25)
    store.add([improved])
    assert store.latest(GROUP) == StoredRuns(tmp_path).latest(GROUP) == [run(7), run(8), improved]
    assert not list(backlog.iterdir())


def test_processes_migrate_a_store_at_the_same_moment(tmp_path):
    write_version_1(tmp_path)
    for process in writers(tmp_path, "abc", 2):
        process.communicate()
        assert process.returncode == 0
    assert [stored(tmp_path, name) for name in ("solver", *"abc")] == [[7], *[[0, 1]] * 3]


@pytest.mark.parametrize("change", ["DROP TABLE runs", "ALTER TABLE runs DROP COLUMN quality"])
def test_a_damaged_store_of_version_1_is_not_migrated(tmp_path, change):
    write_version_1(tmp_path)
    sql(tmp_path, change)
    assert_refused(tmp_path, "damaged")


def test_threads_share_a_store(tmp_path):
    store = StoredRuns(tmp_path)

    def work(n):
        store.add([run(n)])
        return len(store.latest(GROUP))

    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(1000))) == SAMPLE
    store.close()
    assert stored(tmp_path) == list(range(1000))


def test_processes_create_and_share_a_store(tmp_path):
    for process in writers(tmp_path / "new", "abcd", 600):
        process.communicate()
        assert process.returncode == 0
    for name in "abcd":
        assert stored(tmp_path / "new", name) == list(range(600))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_keeps_writing_after_its_parent_has_closed(tmp_path):
    store = StoredRuns(tmp_path)
    fork = multiprocessing.get_context("fork")
    turn = fork.Barrier(2, timeout=30)

    def child():
        store.add([run(1)])
        turn.wait()
        turn.wait()
        store.add([run(2)])

    process = fork.Process(target=child)
    process.start()
    store.add([run(0)])
    turn.wait()
    store.close()
    turn.wait()
    process.join()
    assert stored(tmp_path) == [0, 1, 2]


def test_kill_9_loses_no_finished_record(tmp_path):
    finished = {}
    for name, process in zip("ab", writers(tmp_path, "ab", 10**9), strict=True):
        for _ in range(700):
            process.stdout.readline()
        process.kill()
        finished[name] = 700 + process.stdout.read().count("\n")
        process.communicate()
    for name, count in finished.items():  # only now, as a live writer can hold the backlog up
        assert stored(tmp_path, name) in (list(range(count)), list(range(count + 1)))


def test_a_locked_store_takes_records_without_waiting(tmp_path):
    fill(tmp_path, 1)
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        store = StoredRuns(tmp_path)
        store.add([run(1)])
        assert store.latest(GROUP) == [run(0)]
    store.close()
    assert stored(tmp_path) == [0, 1]


def test_the_log_is_folded_in_as_it_grows(tmp_path):
    store = StoredRuns(tmp_path)
    for n in range(6000):  # 8 KiB of log each
        store.add([run(n)])
    other = StoredRuns(tmp_path)
    store.close()
    assert (tmp_path / "runs.sqlite-wal").stat().st_size < 8 << 20
    other.close()
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["runs.sqlite"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"x",
        lambda data: b"notes, not a database\n" * 50,
        lambda data: data[:50],
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + b"\xff" * 3896 + data[4096:],
        lambda data: data[:-8192] + bytes(4096) + data[-4096:],
    ],
)
def test_a_damaged_store_is_left_untouched(tmp_path, damage):
    file = fill(tmp_path)
    file.write_bytes(damage(file.read_bytes()))
    assert_refused(tmp_path, "damaged")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA user_version = 4", "version 4, newer"),
        ("PRAGMA user_version = 0", "damaged"),
        ("DROP TABLE runs", "damaged"),
    ],
)
def test_an_altered_store_is_left_untouched(tmp_path, change, message):
    fill(tmp_path)
    sql(tmp_path, change)
    assert_refused(tmp_path, message)


def test_a_foreign_database_is_left_untouched(tmp_path):
    sql(tmp_path, "CREATE TABLE runs (miles); PRAGMA user_version = 1")
    assert_refused(tmp_path, "not a sofai store")


def test_an_upgrade_that_is_still_in_the_log_is_noticed(tmp_path):
    store = StoredRuns(tmp_path / "live")
    sql(tmp_path / "live", "PRAGMA user_version = 4")
    shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    assert_refused(tmp_path / "crashed", "newer")
    with pytest.raises(InputError, match="newer"):
        store.add([run(0)])


@pytest.mark.parametrize("text", ["[[1, 2", "[[1, 2]]", '["words"]', "3"])
def test_a_damaged_backlog_is_named(tmp_path, text):
    (tmp_path / "runs.backlog").mkdir()
    (tmp_path / "runs.backlog" / "1-a.json").write_text(text)
    with pytest.raises(InputError, match=r"1-a\.json is damaged"):
        StoredRuns(tmp_path)


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="must be a folder"):
        StoredRuns(tmp_path / "file")
    with pytest.raises(InputError, match="cannot keep memory in"):
        StoredRuns(tmp_path / "file" / "below")
    assert (tmp_path / "file").read_text() == "mine"


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
@pytest.mark.parametrize("existing", [False, True])
def test_an_unwritable_folder(tmp_path, existing):
    if existing:
        fill(tmp_path)
    tmp_path.chmod(0o500)
    with pytest.raises(InputError, match="cannot keep memory in"):
        StoredRuns(tmp_path)
    tmp_path.chmod(0o700)
