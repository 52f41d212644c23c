"""Making a corpus's Markdown again from its saved files."""

from collections import Counter
from contextlib import closing

from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.upkeep import check_files, conclude
from occam_crawler.crawl.capturing.reanalysis import rewritten
from occam_crawler.crawl.capturing.reconverting import first_text, ocr_once_read_more, rejudged
from occam_crawler.crawl.concurrency import for_each
from occam_crawler.crawl.rereading import analyse_saved_page
from occam_crawler.crawl.saved_views import unmark_own_pages
from occam_crawler.crawl.templating import Templates
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.sql.scratch import ScratchTable

_AT_ONCE = 32


async def rebuild(corpus: Corpus, config: LadderConfig) -> Counter[str]:
    """Return how many pages came out `different` and the `same`, `failed`, or are `elsewhere`."""
    await check_files(corpus)
    await conclude(corpus)
    with closing(ScratchTable("key PRIMARY KEY, text_hash")) as before:
        async for stored in corpus.entries.all():
            before.run("INSERT INTO scratch VALUES (?, ?)", _text_of(stored))
        with closing(config.new_workers()) as workers:
            counts = await _rebuild_each(corpus, config, workers)
            await Templates(corpus, config.plans, workers).settle(is_crawling=False)
            await unmark_own_pages(corpus, config.plans, workers)
        async for stored in corpus.entries.all():
            sql = "SELECT 1 FROM scratch WHERE key = ? AND text_hash IS NOT ?"
            counts["different"] += len(list(before.run(sql, _text_of(stored))))
    counts["same"] = counts.pop("read", 0) - counts["different"]
    await mark_duplicates(corpus)
    await corpus.rewrite_manifest()
    if (await corpus.history.latest()).is_finished:
        corpus.files.forget_replaced()
    return counts


def _text_of(stored: StoredEntry) -> list[str | None]:
    return [stored.key, stored.entry.saved.text_hash]


async def _rebuild_each(corpus: Corpus, config: LadderConfig, workers: Workers) -> Counter[str]:
    counts = Counter[str]()

    async def rebuild_one(stored: StoredEntry) -> None:
        if stored.entry.capture or stored.entry.line.document_path:
            result = await _rebuild_one(corpus, config, workers, stored)
            counts[result] += 1

    await for_each(corpus.entries.all(), rebuild_one, _AT_ONCE)
    return counts


async def _rebuild_one(
    corpus: Corpus, config: LadderConfig, workers: Workers, stored: StoredEntry
) -> str:
    old, capture = stored.entry, stored.entry.capture or Capture(stored.entry.line)
    line = capture.line
    if line.worker != corpus.worker and not corpus.files.is_intact(line):
        return "elsewhere"
    new = await analyse_saved_page(corpus, config.plans, workers, capture)
    if not new:
        return "failed"
    if not new.outcome.ok and ocr_once_read_more(line.final_access_outcome, new.outcome):
        return "failed"
    if old.capture is None:
        amendment = first_text(corpus, stored, new)
    else:
        amendment = await rewritten(corpus, stored, new, config.plans.for_url(line.url))
        amendment = rejudged(amendment, new) if line.document_path else amendment
    if amendment.entry != old:
        await corpus.history.amend([amendment])
    return "read"
