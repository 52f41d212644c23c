"""A file is replaced whole or not at all, with the mode and the syncing that were asked for."""

import errno
import os
import stat
from asyncio import CancelledError
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from occam_crawler.errors import StorageError
from occam_crawler.store.atomic import FileMode, Sync, replacing, write_file
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.page_files import PageFiles
from occam_crawler.store.state.sessions import Session, SessionStore

DURABLE = {"mode": FileMode.PRIVATE, "sync": Sync.FILE_AND_FOLDER}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/file").write_bytes(b"old")
    return tmp_path / "own/file"


@pytest.fixture
def steps(monkeypatch):
    """List the syncs and renames, which still take place."""
    seen, fsync, replace = [], os.fsync, os.replace

    def noting_fsync(descriptor):
        fsync(descriptor)
        seen.append("folder" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "file")

    def noting_replace(source, target):
        replace(source, target)
        seen.append("rename")

    monkeypatch.setattr(os, "fsync", noting_fsync)
    monkeypatch.setattr(os, "replace", noting_replace)
    return seen


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def fail_with(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("error", [OSError, ValueError, KeyboardInterrupt, CancelledError])
def test_a_failure_half_way_leaves_the_old_file_and_nothing_else(path, error):
    with pytest.raises(error), replacing(path, **DURABLE) as file:
        file.write(b"new" * 100_000)
        assert path.read_bytes() == b"old"
        raise error
    assert contents(path.parent) == {"file": b"old"}


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_so_does_a_full_disk_at_the_end(path, monkeypatch, call):
    monkeypatch.setattr(os, call, fail_with(errno.ENOSPC))
    with pytest.raises(OSError, match="No space"):
        write_file(path, b"new", **DURABLE)
    assert contents(path.parent) == {"file": b"old"}


def test_what_a_killed_process_left_is_replaced_and_lends_no_mode(path):
    scratch = path.with_name(".partial")
    scratch.write_bytes(b"half of something longer")
    scratch.chmod(0o644)
    with replacing(path, scratch=scratch, **DURABLE) as file:
        assert stat.S_IMODE(scratch.stat().st_mode) == 0o600
        file.write(b"new")
    assert contents(path.parent) == {"file": b"new"}


def test_an_ordinary_file_has_the_mode_of_any_other(path):
    write_file(path.with_name("new"), b"", mode=FileMode.ORDINARY, sync=Sync.NONE)
    assert path.with_name("new").stat().st_mode == path.stat().st_mode


def test_writers_at_once_do_not_mix_their_bytes(path):
    texts = [bytes([letter]) * 50_000 for letter in b"abcdefgh"]
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda text: write_file(path, text, mode=FileMode.PRIVATE, sync=Sync.NONE), texts
            )
        )
    assert contents(path.parent) in [{"file": text} for text in texts]


@pytest.mark.parametrize(
    ("sync", "expected"),
    [
        (Sync.NONE, ["rename"]),
        (Sync.FILE, ["file", "rename"]),
        (Sync.FILE_AND_FOLDER, ["file", "rename", "folder"]),
    ],
)
def test_the_file_is_synced_before_its_rename_and_the_folder_after(path, steps, sync, expected):
    write_file(path, b"new", mode=FileMode.ORDINARY, sync=sync)
    assert steps == expected


def test_a_file_system_that_cannot_sync_folders_is_still_written_to(path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            fail_with(errno.EINVAL)()

    monkeypatch.setattr(os, "fsync", fsync)
    write_file(path, b"new", **DURABLE)
    assert path.read_bytes() == b"new"


def test_a_session_is_synced_and_a_new_page_is_not(tmp_path, steps):
    SessionStore(tmp_path).save(Session("mine", []))
    assert steps == ["file", "rename", "folder"]
    steps.clear()
    with closing(CrawlFolder(tmp_path / "out")) as folder:
        PageFiles(folder).save("http://a.test/", b"<p>Tides", "Tides")
    assert set(steps) == {"rename"}


def test_a_crawls_file_that_cannot_be_written_is_a_storage_error(tmp_path):
    with closing(CrawlFolder(tmp_path / "out")) as folder:
        (folder.path / "report.json").mkdir()
        with pytest.raises(StorageError):
            folder.write_text("report.json", ["{}"])
        assert not list(folder.path.glob(".partial*"))
