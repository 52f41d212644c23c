"""Giving a crawl's unsure values from the places where their sites' other pages have them."""

from contextlib import closing
from dataclasses import replace

from occam_crawler.corpus.records import BATCH, stored_extractions
from occam_crawler.corpus.site_places import SitePlaces
from occam_crawler.corpus.stored import Corpus
from occam_crawler.records.places import Tallies, placed, taken, with_part
from occam_crawler.store.extracted import Extraction


async def place_values(corpus: Corpus) -> None:
    """Settle each page's doubts by the votes of all the pages that its site now has."""
    with closing(SitePlaces()) as sites:
        has_doubts = False
        async for page, extraction in stored_extractions(corpus):
            sites.add(page.entry.line.site, extraction.places)
            has_doubts |= _has_doubts(extraction)
        if has_doubts:
            await _settle(corpus, sites)


def _has_doubts(extraction: Extraction) -> bool:
    return any(each.get("doubts") for each in (extraction.places, extraction.places_before))


async def _settle(corpus: Corpus, sites: SitePlaces) -> None:
    changed: dict[str, Extraction] = {}
    async for page, old in stored_extractions(corpus):
        new = _settled(old, sites.of(page.entry.line.site))
        if new != old:
            changed[page.key] = new
        if len(changed) == BATCH:
            await corpus.extractions.put(changed)
            changed = {}
    await corpus.extractions.put(changed)


def _settled(extraction: Extraction, tallies: Tallies) -> Extraction:
    """Settle a page's earlier copy by the same votes, so that new votes are no change of the page.

    If they say nothing of that copy, as after a redesign, it keeps the value that it was given,
    unless the page by itself gives the same as it did.
    """
    records, before = placed(extraction.records, extraction.places, tallies), extraction.before
    for name, doubt in extraction.places_before.get("doubts", {}).items():
        part = taken(name, doubt, tallies)
        if part is None and [record[name] for record in records] == [doubt["own"][name]]:
            part = doubt["own"]
        if before and part:
            before = with_part(before, part)
    return replace(extraction, records=records, before=before)
