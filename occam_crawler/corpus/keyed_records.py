"""Joining the records of a crawl's pages that have one key."""

import json
from collections.abc import Iterator
from itertools import groupby

from occam_crawler.corpus.stale_records import is_stale
from occam_crawler.masking import mask_urls
from occam_crawler.records.joining import filled
from occam_crawler.records.schema import Record
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.urls.hosts import registered_domain

_IN_ORDER = """
    SELECT min(rowid) OVER (PARTITION BY domain, key) AS first, page, record FROM keyed
    ORDER BY first, is_stale, is_alone DESC, is_at_its_url DESC, rowid
"""


class KeyedRecords:
    """Where records differ, a fresh one's value counts, and then that of the thing's own page.

    Two shops may use one SKU for different things, so records of different domains never join.
    """

    def __init__(self, scratch: ScratchTable) -> None:
        self._scratch = scratch
        scratch.run(
            "CREATE TABLE keyed (domain, key, is_stale, is_alone, is_at_its_url, page, record)"
        )

    def add(self, key: str, record: Record, page: str, *, is_alone: bool) -> None:
        """`is_alone` says that the page is about this one thing, and is no list."""
        rank = is_stale(record), is_alone, record["url"] == page
        row = [registered_domain(page), key, *rank, page, to_json(record)]
        self._scratch.run("INSERT INTO keyed VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def joined(self) -> Iterator[Record]:
        for _, rows in groupby(self._scratch.run(_IN_ORDER), key=lambda row: row[0]):
            joined: Record = {}
            for _, page, text in rows:
                record = json.loads(text)
                joined = _with_values_of(joined, record, page) if joined else record
            yield joined


def _with_values_of(record: Record, other: Record, page: str) -> Record:
    """A record that gains a value was last seen whole at the earlier of the two times."""
    joined = filled(record, other, f", on {mask_urls(page)}")
    has_gained = len(joined["evidence"]) > len(record["evidence"])
    times = [time for each in (record, other) if (time := each.get(FETCHED_AT))]
    if has_gained and times and FETCHED_AT not in joined["evidence"]:
        return joined | {FETCHED_AT: min(times)}
    return joined
