"""What format 6 of a crawl's database holds is read under the names that format 7 gives it."""

import json
import uuid
from contextlib import closing
from dataclasses import asdict

from occam_crawler.store import crawls
from occam_crawler.store.captures import Entry, Suspect
from occam_crawler.store.entries import Entries
from occam_crawler.store.export_cursors import Cursor
from occam_crawler.store.export_files import ExportFile
from occam_crawler.store.exports import Ledger, RowState
from occam_crawler.store.extracted import Extraction, Extractions
from occam_crawler.store.formats import CRAWL_DB, SqlFormat
from occam_crawler.store.suspects import Suspects
from tests.support.crawling import blank_line
from tests.support.system import run

ENTRY = Entry(blank_line(site="a.test", title="Tides"))
SUSPECT = Suspect("http://a.test/", "gone", "text")
EXTRACTION = Extraction([{"name": "Rope"}], "html", "schema", "code", 1)
EXPORTED = {"url": "http://a.test/", "signature": "s", "rows": {"id": ["hash", 2, 1]}}


def as_format_6(transaction):
    for sql, text in [
        ("records (key, position, site, line) VALUES ('k', 1, 'a.test', ?)", ENTRY.json),
        (
            "doubts VALUES ('k', 'a.test', 1, 'open', '', 0, ?, NULL, NULL)",
            json.dumps(asdict(SUSPECT)),
        ),
        ("extracted (key, entry) VALUES ('k', ?)", json.dumps(asdict(EXTRACTION))),
        ("exported (options, key, entry) VALUES ('o', 'k', ?)", json.dumps(EXPORTED)),
    ]:
        transaction.run(f"INSERT INTO {sql}", [text])


def test_every_renamed_table_and_column_keeps_its_rows(open_database, monkeypatch, tmp_path):
    name = uuid.uuid4().hex
    with monkeypatch.context() as earlier:
        earlier.setattr(crawls, "CRAWL_DB", SqlFormat("crawl", CRAWL_DB.steps[:6]))
        with closing(open_database(name)) as database:
            run(database.transact(as_format_6))

    with closing(open_database(name)) as database:
        assert run(Entries(database).get("k")).json == ENTRY.json
        assert run(Suspects(database, None).still_open()) == [SUSPECT]
        assert run(Extractions(database).of(["k"])) == {"k": EXTRACTION}
        cursor = Cursor(ExportFile(tmp_path / "rows.jsonl", None), "o", 3, 2, 2, [], False)
        exported = run(Ledger(database, cursor).ledger_pages(["k"]))
        assert exported["k"].rows == {"id": RowState("hash", 2, 1)}
