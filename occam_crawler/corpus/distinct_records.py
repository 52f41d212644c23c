"""Giving each thing once, though listings and its own page all have a record of it.

Only records that have one `key`, and what a built-in schema found on a listing, are ever merged.
"""

import json
from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import closing
from typing import NamedTuple

from occam_crawler.corpus.keyed_records import KeyedRecords, OnSharedKey
from occam_crawler.corpus.stale_records import is_stale, original_evidence
from occam_crawler.masking import mask_data
from occam_crawler.page.words import fold
from occam_crawler.records.joining import key_of
from occam_crawler.records.schema import Record
from occam_crawler.store.lines import ManifestLine, to_json
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.urls.parsing import normalise


class PageRecords(NamedTuple):
    asked: str
    """The URL that was asked for, to which a listing links even if it redirects."""
    records: list[Record]
    key: tuple[str, ...] = ()
    """That of the page's schema."""
    in_list: str = ""
    """What it shares with the other pages of its list, if it has any."""
    canonical: str | None = None
    """The page's canonical URL, which a listing may declare in place of its link."""

    @classmethod
    def of(
        cls, line: ManifestLine, records: list[Record], key: tuple[str, ...], in_list: str
    ) -> "PageRecords":
        canonical = line.metadata["canonical"] if line.metadata else None
        return cls(line.url, records, key, in_list, canonical)


_NAMES = "name", "headline", "jobTitle"
_TELLING = *_NAMES, "url", "sku", "price", "jobLocation", "baseSalary"
"""The fields that tell apart the items of one listing that lead to one page."""

_ADD_LISTED = """
    INSERT INTO scratch VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (url, variant, name) DO UPDATE
    SET is_stale = excluded.is_stale, record = excluded.record WHERE excluded.is_stale < is_stale
"""
_LISTED = """
    SELECT record FROM scratch AS one WHERE variant != '' OR NOT (
        url IN own OR is_cut AND EXISTS (
            SELECT 1 FROM scratch WHERE url = one.url AND variant = ''
            AND name > one.name AND name < one.name || char(0x10FFFF)
        )
    ) ORDER BY rowid
"""


def is_listed(record: Record) -> bool:
    """Say whether a built-in schema found it on a listing, which says less than its own page."""
    evidence = original_evidence(record["evidence"].get("url", ""))
    return evidence.startswith(("listed on", "JSON-LD", "microdata"))


async def distinct(
    pages: AsyncIterable[PageRecords], on_shared_key: OnSharedKey = lambda *_: None
) -> AsyncIterator[Record]:
    """Yield the pages' own records, one for each key, and each listed thing whose page gave none.

    Listed records are of one thing if they have one URL and one name, which may be missing or cut
    short by an ellipsis. The first fresh one is kept. Where a listing has several different items
    that lead to one page, such as a product's sizes, each of them is kept.
    """
    columns = "url, variant, name, is_cut, is_stale, record, UNIQUE (url, variant, name)"
    with closing(ScratchTable(columns)) as seen:
        seen.run("CREATE TABLE own (url PRIMARY KEY)")
        keyed = KeyedRecords(seen)
        async for page in pages:
            for record in _set_aside(page, seen, keyed):
                yield mask_data(record)
        for record in keyed.joined(on_shared_key):
            yield mask_data(record)
        for (text,) in seen.run(_LISTED):
            yield mask_data(json.loads(text))


def _set_aside(page: PageRecords, seen: ScratchTable, keyed: KeyedRecords) -> list[Record]:
    """Hold the records of a page that others may be merged with, and return the rest."""
    own = [record for record in page.records if not is_listed(record)]
    for url in {
        url for record in own for url in (record["url"], page.asked, page.canonical) if url
    }:
        seen.run("INSERT OR IGNORE INTO own VALUES (?)", [normalise(url) or url])
    without_key, is_alone = [], len(page.records) == len(own) == 1
    for record in page.records:
        if key := key_of(record, page.key):
            keyed.add(key, record, page.asked, page.in_list or page.asked, is_alone=is_alone)
        else:
            without_key.append(record)
    _add_listed(seen, list(filter(is_listed, without_key)))
    return [record for record in without_key if not is_listed(record)]


def _add_listed(seen: ScratchTable, records: list[Record]) -> None:
    urls = [normalise(record["url"]) or record["url"] for record in records]
    variants = [json.dumps([record.get(name) for name in _TELLING]) for record in records]
    items_at = Counter(url for url, _ in set(zip(urls, variants, strict=True)))
    for record, url, variant in zip(records, urls, variants, strict=True):
        name = fold(next(filter(None, map(record.get, _NAMES)), ""))
        is_cut = not name or name.endswith(("...", "…"))
        key = url, variant if items_at[url] > 1 else "", name.rstrip(".… ")
        seen.run(_ADD_LISTED, [*key, is_cut, is_stale(record), to_json(record)])
