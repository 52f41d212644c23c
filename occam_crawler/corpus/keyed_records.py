"""Joining the records of a crawl's pages that have one key."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from occam_crawler.corpus.stale_records import is_stale
from occam_crawler.masking import mask_urls
from occam_crawler.records.joining import are_copies, filled, without_repeats
from occam_crawler.records.schema import Record
from occam_crawler.records.stamps import FETCHED_AT
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.urls.hosts import registered_domain

_IN_ORDER = """
    SELECT min(rowid) OVER (PARTITION BY domain, key) AS first, key, page, list, record FROM keyed
    ORDER BY first, is_stale, is_alone DESC, is_at_its_url DESC, rowid
"""

OnSharedKey = Callable[[Record, str, str], None]
"""It is given each record whose key a different record has too, the key, and a page with it."""


class _Row(NamedTuple):
    key: str
    page: str
    list: str
    record: Record


class KeyedRecords:
    """Where records differ, a fresh one's value counts, and then that of the thing's own page.

    Two shops may use one SKU for different things, so records of different domains never join.
    Nor do those of a key that one list has for different records.
    """

    def __init__(self, scratch: ScratchTable) -> None:
        self._scratch = scratch
        scratch.run(
            "CREATE TABLE keyed"
            " (domain, key, is_stale, is_alone, is_at_its_url, page, list, record)"
        )

    def add(self, key: str, record: Record, page: str, in_list: str, *, is_alone: bool) -> None:
        """`is_alone` says that the page is about this one thing, and is no list."""
        rank = is_stale(record), is_alone, record["url"] == page
        row = [registered_domain(page), key, *rank, page, in_list, to_json(record)]
        self._scratch.run("INSERT INTO keyed VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def joined(self, on_shared_key: OnSharedKey) -> Iterator[Record]:
        for _, group in groupby(self._scratch.run(_IN_ORDER), key=lambda row: row[0]):
            rows = [_Row(key, page, own, json.loads(text)) for _, key, page, own, text in group]
            if len(rows) == 1 or _are_of_one_thing(rows):
                yield _as_one(rows)
                continue
            for record in without_repeats(row.record for row in rows):
                on_shared_key(record, rows[0].key, rows[0].page)
                yield record


def _are_of_one_thing(rows: Sequence[_Row]) -> bool:
    """A stale record may be an earlier state of a fresh one, so the two are not compared."""
    by_list: dict[tuple[str, bool], list[Record]] = defaultdict(list)
    for row in rows:
        by_list[row.list, is_stale(row.record)].append(row.record)
    return all(map(are_copies, by_list.values()))


def _as_one(rows: Sequence[_Row]) -> Record:
    joined = rows[0].record
    for row in rows[1:]:
        joined = _with_values_of(joined, row.record, row.page)
    return joined


def _with_values_of(record: Record, other: Record, page: str) -> Record:
    """A record that gains a value was last seen whole at the earlier of the two times."""
    joined = filled(record, other, f", on {mask_urls(page)}")
    has_gained = joined["evidence"] != record["evidence"]
    times = [time for each in (record, other) if (time := each.get(FETCHED_AT))]
    if has_gained and times and FETCHED_AT not in joined["evidence"]:
        return joined | {FETCHED_AT: min(times)}
    return joined
