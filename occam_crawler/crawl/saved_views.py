"""Checking, from the saved files, that the pages which are marked `trap` are only views."""

from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.recording.reanalysis import reanalyse
from occam_crawler.crawl.seen_pages import remember
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.policy.sites.novelty import Novelty
from occam_crawler.policy.sites.views import lines_of
from occam_crawler.store.captures import Earlier, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import own_url


async def unmark_own_pages(corpus: Corpus, config: LadderConfig, workers: Workers) -> None:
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
        if each and await _has_more(corpus, config, workers, novelty, each):
            entry = each.entry.with_saved(trap=None)
            await corpus.history.amend([Amendment(each, entry, earlier=Earlier(each.entry))])


def _is_marked(stored: StoredEntry) -> bool:
    return bool(stored.entry.standing and stored.entry.saved.trap)


async def _has_more(
    corpus: Corpus, config: LadderConfig, workers: Workers, novelty: Novelty, stored: StoredEntry
) -> bool:
    capture, line = stored.entry.capture, stored.entry.saved
    source = corpus.files.source_of(line)
    if not (capture and source):
        return False
    plan, template = config.plans.for_url(line.url), await corpus.notes.template(line.site)
    page = await reanalyse(workers, capture, source, plan, template)
    return page is not None and not novelty.see(lines_of(own_url(line), page), line.url).is_view
