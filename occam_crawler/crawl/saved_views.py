"""Checking, from the saved files, that the pages which are marked `trap` are only views."""

from occam_crawler.config.layers import Plans
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.rereading import analyse_saved_page
from occam_crawler.crawl.seen_pages import remember
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.policy.traps.novelty import Novelty
from occam_crawler.policy.traps.views import lines_of
from occam_crawler.store.captures import Earlier, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import own_url


async def unmark_own_pages(corpus: Corpus, plans: Plans, workers: Workers) -> None:
    """Take the mark off each page that has something which no unmarked page has."""
    marked = [stored.key async for stored in corpus.entries.all() if _is_marked(stored)]
    if not marked:
        return
    novelty = await _what_unmarked_pages_say(corpus)
    for key in marked:
        stored = await corpus.entries.get(key)
        if not (stored and stored.entry.capture):
            continue
        analysis = await analyse_saved_page(corpus, plans, workers, stored.entry.capture)
        if analysis is None:
            continue
        line = stored.entry.saved
        seen = novelty.see(lines_of(own_url(line), analysis), line.url)
        if not seen.is_view:
            await _unmark(corpus, stored)


async def _what_unmarked_pages_say(corpus: Corpus) -> Novelty:
    novelty = Novelty()
    async for stored in corpus.entries.all():
        if stored.entry.standing and not _is_marked(stored):
            await remember(novelty, corpus, stored)
    return novelty


async def _unmark(corpus: Corpus, stored: StoredEntry) -> None:
    unmarked = stored.entry.with_saved(trap=None)
    await corpus.history.amend([Amendment(stored, unmarked, earlier=Earlier(stored.entry))])


def _is_marked(stored: StoredEntry) -> bool:
    return bool(stored.entry.standing and stored.entry.saved.trap)
