"""Checking, from the saved files, that the pages which are marked `trap` are only views."""

from occam_crawler.access.sites.novelty import Novelty
from occam_crawler.access.sites.views import lines_of
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.recording.reanalysis import reanalyse
from occam_crawler.crawl.seen_pages import remember
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Earlier, StoredRecord
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import own_url


async def unmark_own_pages(corpus: Corpus, config: LadderConfig, workers: Workers) -> None:
    """Take the mark off each page that has something which no unmarked page has."""
    marked = [stored.key async for stored in corpus.records.all() if _is_marked(stored)]
    if not marked:
        return
    novelty = Novelty()
    async for stored in corpus.records.all():
        if stored.record.standing and not _is_marked(stored):
            await remember(novelty, corpus, stored)
    for key in marked:
        each = await corpus.records.get(key)
        if each and await _has_more(corpus, config, workers, novelty, each):
            record = each.record.with_saved(trap=None)
            await corpus.history.amend([Amendment(each, record, earlier=Earlier(each.record))])


def _is_marked(stored: StoredRecord) -> bool:
    return bool(stored.record.standing and stored.record.saved.trap)


async def _has_more(
    corpus: Corpus, config: LadderConfig, workers: Workers, novelty: Novelty, stored: StoredRecord
) -> bool:
    capture, line = stored.record.capture, stored.record.saved
    source = corpus.files.source_of(line)
    if not (capture and source):
        return False
    plan, template = config.plans.for_url(line.url), await corpus.records.template(line.site)
    page = await reanalyse(workers, capture, source, plan, template)
    return page is not None and not novelty.see(lines_of(own_url(line), page), line.url).is_view
