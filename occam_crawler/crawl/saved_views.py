"""Checking, from the saved files, that the pages which are marked `trap` are only views."""

from occam_crawler.config.layers import Plans
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.rereading import reread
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
    novelty = Novelty()
    async for stored in corpus.entries.all():
        if stored.entry.standing and not _is_marked(stored):
            await remember(novelty, corpus, stored)
    for key in marked:
        each = await corpus.entries.get(key)
        if not (each and each.entry.capture):
            continue
        line = each.entry.saved
        page = await reread(corpus, plans, workers, each.entry.capture)
        if page and not novelty.see(lines_of(own_url(line), page), line.url).is_view:
            entry = each.entry.with_saved(trap=None)
            await corpus.history.amend([Amendment(each, entry, earlier=Earlier(each.entry))])


def _is_marked(stored: StoredEntry) -> bool:
    return bool(stored.entry.standing and stored.entry.saved.trap)
