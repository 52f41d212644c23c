"""Migrations, on every back end, and the refusal of what a newer release wrote."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest

from occam_crawler.corpus.search import search
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store import crawls, formats
from occam_crawler.store.folder import CrawlFolder, read_about
from occam_crawler.store.formats import JsonFormat, SqlFormat
from occam_crawler.store.state.sessions import SessionStore
from tests.support.crawling import ROOT
from tests.support.system import run

STEPS = [
    "CREATE TABLE boats (name TEXT);\nINSERT INTO boats VALUES ('Gull');\n",
    "ALTER TABLE boats ADD COLUMN crew INTEGER;\nUPDATE boats SET crew = 2;\n",
    "UPDATE boats SET crew = crew + 1;\n",
]


@pytest.fixture
def boats(open_database, monkeypatch):
    """Return a function that opens one database as a release with some steps would."""
    name = uuid.uuid4().hex

    def read(steps):
        monkeypatch.setattr(crawls, "CRAWL_DB", SqlFormat("crawl", steps))
        with closing(open_database(name)) as database:
            return run(database.transact(lambda t: t.run("SELECT * FROM boats")))

    return read


def test_the_missing_steps_run_in_order_and_once(boats):
    assert [boats(STEPS[:1]), boats(STEPS), boats(STEPS)] == [[("Gull",)], *[[("Gull", 3)]] * 2]


def test_a_step_that_fails_takes_the_others_back(boats):
    boats(STEPS[:1])
    with pytest.raises((BadInput, StorageError), match="missing"):
        boats([*STEPS, "UPDATE missing SET crew = 0;\n"])
    assert boats(STEPS[:1]) == [("Gull",)]


def test_a_newer_database_is_refused_untouched(boats):
    boats(STEPS)
    with pytest.raises(BadInput, match=r"format version 3, from a newer release.*upgrade"):
        boats(STEPS[:2])
    assert boats(STEPS) == [("Gull", 3)]


def test_json_takes_the_steps_after_its_own_version():
    form = JsonFormat([lambda data: {"n": data["count"]}, lambda data: {"n": [data["n"]]}])
    stored = [{"version": 1, "count": 7}, {"version": 2, "n": 7}, form.stamp({"n": [7]})]
    assert [form.read(data, "file") for data in stored] == [{"n": [7]}] * 3


@pytest.mark.parametrize(
    ("stored", "cause"),
    [({"version": 99}, "from a newer release"), ({}, "no format version"), ([], "no format")],
)
def test_a_newer_or_foreign_file_is_refused_by_name(tmp_path, stored, cause):
    (tmp_path / "sessions").mkdir()
    for name in ("crawl.json", "sessions/mine.json"):
        (tmp_path / name).write_text(json.dumps(stored))
    with pytest.raises(BadInput, match=rf"crawl\.json .*{cause}"):
        read_about(tmp_path)
    with pytest.raises(BadInput, match=rf"mine\.json .*{cause}"):
        SessionStore(tmp_path).load("mine")


def test_the_manual_gives_the_present_versions():
    manual = (ROOT / "docs/output.md").read_text()
    stored = {
        "`crawl.db`": formats.CRAWL_DB,
        "`state.db`": formats.STATE_DB,
        "`crawl.json`": formats.CRAWL_JSON,
        "A session": formats.SESSION,
        "A clearance": formats.CLEARANCE,
        "A site's summary": formats.SITE_SUMMARY,
        "`report.json`": formats.REPORT,
        "`access_delayed.pickle` in a `JOBDIR`": formats.DELAYED_REQUESTS,
        "`access_seeds.json` in a `JOBDIR`": formats.JOBDIR_SEEDS,
        "The add-on's meta in a `JOBDIR` request": formats.JOBDIR_META,
        "A verdict or another of the add-on's objects in a `JOBDIR`": formats.JOBDIR_OBJECT,
    }
    assert [
        name for name, form in stored.items() if f"| {name} | {form.version} |" not in manual
    ] == []


def test_too_old_a_sqlite_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    for start in (lambda: CrawlFolder(tmp_path / "out"), lambda: search(tmp_path, "tides", 1)):
        with pytest.raises(BadInput, match=r"SQLite 3\.32\.0 or later is needed"):
            start()
    assert list(tmp_path.iterdir()) == []
