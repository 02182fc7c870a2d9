import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sofai._system import files
from sofai.errors import InputError


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_file_is_written_with_its_folders_under_any_legal_name(tmp_path):
    path = tmp_path / "a" / "b" / ("n" * 255)
    files.write_file(path, "é\n")
    assert path.read_bytes() == b"\xc3\xa9\n"
    files.write_file(path, b"\xff")
    assert path.read_bytes() == b"\xff"
    assert names(path.parent) == [path.name]


def test_a_failed_write_names_the_file_and_leaves_no_draft(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match=r"cannot write .*taken: Is a directory"):
        files.write_file(tmp_path / "taken", "text")
    assert names(tmp_path) == ["taken"]


def test_an_error_in_the_block_keeps_the_old_content(tmp_path):
    files.write_file(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt), files.replacing(tmp_path / "file") as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert (tmp_path / "file").read_text() == "old"
    assert names(tmp_path) == ["file"]


def test_a_killed_writer_keeps_the_old_content_and_its_draft_can_be_removed(tmp_path):
    files.write_file(tmp_path / "file", "old")
    code = """
import os, pathlib
from sofai._system.files import replacing
with replacing(pathlib.Path("file")) as draft:
    draft.write_text("new")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -signal.SIGKILL
    assert (tmp_path / "file").read_text() == "old"
    assert sum(map(files.is_draft, tmp_path.iterdir())) == 1
    files.remove_drafts(tmp_path)
    assert names(tmp_path) == ["file"]


def test_a_link_is_replaced_and_what_it_named_is_kept(tmp_path):
    (tmp_path / "original").write_text("old")
    (tmp_path / "link").symlink_to("original")
    files.write_file(tmp_path / "link", "new")
    assert [(tmp_path / name).read_text() for name in ("original", "link")] == ["old", "new"]


def test_writers_in_threads_never_mix_their_content(tmp_path):
    def write_and_read(letter):
        files.write_file(tmp_path / "file", letter * 100_000, sync=False)
        text = (tmp_path / "file").read_text()
        return len(text), len(set(text))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, "abcd" * 10)) == {(100_000, 1)}


@pytest.mark.parametrize(("sync", "synced"), [(True, [False]), (False, [])])
def test_the_content_is_synced_before_the_rename_if_asked(tmp_path, monkeypatch, sync, synced):
    in_place = []
    monkeypatch.setattr(os, "fsync", lambda _: in_place.append((tmp_path / "file").exists()))
    files.write_file(tmp_path / "file", "text", sync=sync)
    assert in_place == synced


def test_the_last_file_of_a_folder_arrives_last(tmp_path, monkeypatch):
    arrived = []
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda old, new: arrived.append(replace(old, new).name))
    (tmp_path / ".sofai-draft").mkdir()
    with files.replacing_files(tmp_path, last="m") as draft:
        for name in "amz":
            (draft / name).write_text(name)
    assert arrived[-1] == "m"
    assert names(tmp_path) == ["a", "m", "z"]


def test_an_error_keeps_the_old_files_of_a_folder(tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(ZeroDivisionError), files.replacing_files(tmp_path, last="m") as draft:
        (draft / "m").write_text("new")
        raise ZeroDivisionError
    assert names(tmp_path) == ["m"]
    assert (tmp_path / "m").read_text() == "old"


def test_a_folder_is_tried_without_leaving_anything(tmp_path):
    files.check_writable(tmp_path / "new")
    assert names(tmp_path / "new") == []
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot write in .*file"):
        files.check_writable(tmp_path / "file")


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755, 0o444])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    file = tmp_path / "file"
    file.touch()
    file.chmod(mode)
    with files.replacing(file) as draft:
        draft.write_text("new")
        assert draft.stat().st_mode & 0o077 == 0
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", mode)

    with files.replacing_files(tmp_path, last="file") as draft:
        (draft / "file").write_text("newer")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("newer", mode)


def test_a_new_file_has_the_usual_mode(tmp_path):
    (tmp_path / "plain").touch()
    files.write_file(tmp_path / "file", "text")
    assert (tmp_path / "file").stat().st_mode == (tmp_path / "plain").stat().st_mode
